//! A generator's folder in the repository, and the servers that can be made of its files.

use std::sync::Arc;

use serde_json::Value;

use super::route::Route;
use super::source_path::join;
use crate::extract::config::Config;
use crate::extract::data;
use crate::host::{Host, Numbering, Server, Serving};
use crate::model::{MarkdownKind, paths, readable};
use crate::resolve::{BaseUrl, Href};
use crate::site::{Entry, FileId, Site};
use crate::{Error, Options};

/// Folders here are paths in the repository that begin and end with `/`.
pub(super) struct SourceTree<'a> {
    /// The whole repository.
    pub site: &'a Arc<Site>,
    /// The folder in which the generator is run.
    pub folder: String,
    pub config: Config,
    /// The address that the user gave.
    pub base_url: Option<&'a str>,
}

impl<'a> SourceTree<'a> {
    pub(super) fn new(
        site: &'a Arc<Site>,
        folder: &str,
        config: Config,
        options: &'a Options,
    ) -> Self {
        Self { site, folder: folder.to_owned(), config, base_url: options.base_url.as_deref() }
    }

    /// A folder that is named from the generator's.
    pub(super) fn subfolder(&self, path: &str) -> String {
        let root = paths::with_slashes(self.site.root());
        let path = format!("{}/", path.strip_prefix(&root).unwrap_or(path));
        let joined = join(self.folder.as_bytes(), path.as_bytes());
        joined.map_or(path, |joined| readable(&joined).into_owned())
    }

    /// The folder that `key` names, or else the usual one. With `--flavor` and no config, the
    /// sources may also lie in the generator's folder itself.
    pub(super) fn source_folder(&self, key: &str, usual: &str) -> String {
        let folder = self.subfolder(self.config.text(key).unwrap_or(usual));
        if self.has(&folder) || self.has_config() { folder } else { self.folder.clone() }
    }

    /// False where only `--flavor` says which generator it is.
    pub(super) fn has_config(&self) -> bool {
        self.config.path.is_absolute()
    }

    pub(super) fn has(&self, path: &str) -> bool {
        self.site.find(path.as_bytes()).is_some()
    }

    pub(super) fn file(&self, path: &str) -> Option<FileId> {
        self.site.find(path.as_bytes())?.file()
    }

    /// The file that a config was read from, if it is in the repository.
    pub(super) fn file_of(&self, config: &Config) -> Option<FileId> {
        self.site.file_at(&config.path)
    }

    /// All files below a folder, each with its path from there, which begins with `/`.
    pub(super) fn files_in(&self, top: &str) -> Vec<(String, FileId)> {
        let mut files = Vec::new();
        for folder in self.site.folders().iter().filter(|it| it.path.starts_with(top.as_bytes())) {
            let path = readable(&folder.path[top.len() - 1..]);
            files.extend(folder.children.iter().filter_map(|child| {
                Some(([&*path, &readable(child.name())].concat(), child.entry.file()?))
            }));
        }
        files
    }

    /// False for notebooks, Quarto and R Markdown, which most generators only copy.
    pub(super) fn is_markdown(&self, file: FileId) -> bool {
        MarkdownKind::is_plain(self.site.name(file))
    }

    pub(super) fn text(&self, file: FileId) -> String {
        text(self.site, file)
    }

    /// The values in a page's front matter.
    pub(super) fn front_matter(&self, file: FileId) -> Value {
        Config::from_front_matter(&self.text(file)).unwrap_or_default().values().clone()
    }

    /// Where the site is served, if the user or `key` says so. Of a config's URL only the path
    /// counts, since links to its domain may mean other versions of the site.
    pub(super) fn address(&self, key: &str) -> Result<Option<BaseUrl>, Error> {
        if let Some(given) = self.base_url {
            return BaseUrl::parse(given).map(Some);
        }
        Ok(self.config.text(key).and_then(|url| {
            let path = Href::split(url).path.trim_start_matches(['.', '/']);
            BaseUrl::parse(&format!("/{path}")).ok()
        }))
    }

    /// Serves the repository's files at their own paths, for links that name a source file.
    /// `leaves_out` says why the generator does not build a file.
    pub(super) fn sources(
        &self,
        leaves_out: impl Fn(&Site, FileId) -> Option<&'static str> + Send + Sync + 'static,
    ) -> Result<Server, Error> {
        Ok(Server {
            site: Arc::clone(self.site),
            host: Host::of_renderer(Serving::Files, Box::new(leaves_out)),
            base_url: BaseUrl::parse("/")?,
            numbering: Numbering::After(0),
        })
    }

    /// Serves each file at its route's address. Of two files at one address, the later is served.
    pub(super) fn serve(&self, routes: &[Route], serving: Serving) -> Result<Server, Error> {
        let paths = routes.iter().map(|route| (route.address.clone().into_bytes(), route.file));
        let (site, originals) = self.site.view(paths.collect())?;
        let mut reasons = vec![None; originals.len()];
        for route in routes.iter().filter(|route| route.left_out.is_some()) {
            let shown = site.find(route.address.as_bytes()).and_then(Entry::file);
            if let Some(shown) = shown.filter(|shown| originals[shown.index()] == route.file) {
                reasons[shown.index()] = route.left_out;
            }
        }
        Ok(Server {
            site: Arc::new(site),
            host: Host::of_renderer(serving, Box::new(move |_, file| reasons[file.index()])),
            base_url: BaseUrl::parse("/")?,
            numbering: Numbering::of_view(originals),
        })
    }
}

/// Empty for a file that cannot be read, which the check reports if the file is a page.
pub(super) fn text(site: &Site, file: FileId) -> String {
    let mut bytes = Vec::new();
    site.read(file, &mut bytes).map(|()| data::text(&bytes).into_owned()).unwrap_or_default()
}

/// The names in a list of plugins with their options: `[a, {b: …}]`, `[a, [b, …]]` or `{a: …}`.
pub(super) fn plugins(list: &Value) -> Vec<(&str, &Value)> {
    match list.as_array() {
        Some(items) => items.iter().flat_map(named_options).collect(),
        None => named_options(list),
    }
}

fn named_options(item: &Value) -> Vec<(&str, &Value)> {
    match item {
        Value::String(name) => vec![(name, &Value::Null)],
        Value::Array(_) => vec![(item[0].as_str().unwrap_or("..."), &item[1])],
        Value::Object(map) => map.iter().map(|(name, options)| (&**name, options)).collect(),
        _ => Vec::new(),
    }
}
