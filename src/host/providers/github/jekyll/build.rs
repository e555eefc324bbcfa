//! The files that Jekyll would write for a site, without running it.

use foldhash::HashMap;
use rayon::prelude::*;

use super::addons::Addons;
use super::config::{Config, get};
use super::front_matter::flag;
use super::permalink::{fill, written_file};
use super::source::{Name, Source};
use crate::Error;
use crate::extract::data;
use crate::host::setup::{Setup, is_file, read};
use crate::model::Notice;
use crate::site::Site;

const INDEXES: [&str; 4] = ["index.html", "index.htm", "index.xhtml", "index.xml"];

/// A file that is not a plain copy.
pub(super) enum Output {
    /// With the path of its source.
    Built(String),
    /// A page that sends the browser to a site path or a URL.
    Redirect(String),
    /// A theme or a plugin makes it.
    Added,
}

/// Files are named by path and not by `FileId`, so that it also holds for another listing.
pub(super) struct Build {
    pub config: Config,
    /// By the path from the site's root, without a leading `/`.
    pub sources: HashMap<String, Source>,
    /// By site path.
    pub outputs: HashMap<String, Output>,
    pub addons: Addons,
}

impl Build {
    pub(super) fn new(setup: &mut Setup<'_>) -> Result<Self, Error> {
        let site = setup.site;
        let present = |name: &str| Some(site.root().join(name)).filter(|path| is_file(site, path));
        let path = present("_config.yml").or(present("_config.yaml"));
        let text = path.as_ref().map(|path| read(site, path)).transpose()?.unwrap_or_default();
        let yaml =
            data::yaml(&text).map_err(|cause| Error::in_file(&path.unwrap_or_default(), cause))?;
        let gemfile =
            present("Gemfile").map(|path| read(site, &path)).transpose()?.unwrap_or_default();

        let config = Config::new(yaml.as_ref());
        let sources = sources(site, &config);
        let posts = sources.iter().filter(|(_, source)| source.is_post).count();
        let addons = Addons::new(yaml.as_ref(), &gemfile, posts);
        setup.notices.extend(sources.iter().filter_map(|(path, source)| {
            Some(Notice::UnreadFrontMatter {
                file: path.to_string(),
                reason: source.notice.clone()?,
            })
        }));
        setup.notices.extend(
            addons
                .unknown_theme
                .iter()
                .map(|theme| Notice::UnreadTheme { theme: theme.to_string() }),
        );
        let outputs = outputs(&sources, &addons);
        let mut build = Self { config, sources: sources.into_iter().collect(), outputs, addons };
        let readme_option = |key| get(yaml.as_ref(), &["readme_index", key]).and_then(flag);
        if readme_option("enabled") != Some(false) {
            build.add_readmes(site, readme_option("with_frontmatter") == Some(true));
        }
        Ok(build)
    }

    /// Why the file at a path from the site's root is not published.
    pub(super) fn leaves_out(&self, path: &str) -> Option<&'static str> {
        match self.sources.get(path) {
            Some(source) => source.left_out,
            None => self.config.filter.leaves_out(path),
        }
    }

    /// Whether the file at a path from the site's root is published as it is.
    pub(super) fn copies(&self, path: &str) -> bool {
        match self.sources.get(path) {
            Some(source) => source.is_copied,
            None => self.config.filter.leaves_out(path).is_none(),
        }
    }

    /// A folder without an index page gets its readme as one.
    fn add_readmes(&mut self, site: &Site, with_front_matter: bool) {
        let readmes = site.folders().iter().flat_map(|folder| folder.files()).filter(|&file| {
            site.name(file).get(..7).is_some_and(|start| start.eq_ignore_ascii_case(b"readme."))
        });
        for file in readmes {
            let path = site.label(file);
            let Name { folder, stem, extension, .. } = Name::of(&path);
            let has_index = INDEXES.iter().any(|index| {
                let is_copied = site.folder_of(file).file(index.as_bytes()).is_some()
                    && self.copies(&format!("{folder}{index}"));
                is_copied || self.outputs.contains_key(&format!("/{folder}{index}"))
            });
            let is_copied = self.copies(&path);
            let is_taken =
                is_copied || with_front_matter && self.config.filter.leaves_out(&path).is_none();
            if is_taken && !has_index && stem.len() == 6 && self.config.is_markdown(extension) {
                let address = format!("/{folder}");
                let source = self.sources.entry(path.clone()).or_default();
                for old in source.written.iter().filter(|_| !is_copied) {
                    self.outputs.remove(old);
                }
                self.outputs.insert(written_file(&address, ".html"), Output::Built(path));
                (source.address, source.is_copied) = (Some(address), is_copied);
            }
        }
    }
}

/// Sorted by path.
fn sources(site: &Site, config: &Config) -> Vec<(String, Source)> {
    let source = |file| {
        let path = site.label(file);
        // A file that cannot be read is reported when its links are checked.
        let read = || {
            let mut bytes = Vec::new();
            site.read(file, &mut bytes).map(|()| bytes).unwrap_or_default()
        };
        Source::of(config, &path, read).map(|source| (path, source))
    };
    let mut sources: Vec<_> =
        Vec::from_iter(site.files()).into_par_iter().filter_map(source).collect();
    sources.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    sources
}

fn outputs(sources: &[(String, Source)], addons: &Addons) -> HashMap<String, Output> {
    let mut outputs: HashMap<_, _> =
        addons.files.iter().map(|path| (path.clone(), Output::Added)).collect();
    for (_, source) in sources.iter().filter(|_| addons.has_redirects) {
        let Some(address) = &source.address else { continue };
        for from in source.redirect_from.iter().map(|from| fill(from, |_| None)) {
            let extension =
                Some(Name::of(&from).extension).filter(|it| *it == ".htm").unwrap_or(".html");
            outputs.insert(written_file(&from, extension), Output::Redirect(address.clone()));
        }
    }
    for (path, source) in sources {
        let output = || match source.redirect_to.as_ref().filter(|_| addons.has_redirects) {
            Some(to) => Output::Redirect(to.clone()),
            None => Output::Built(path.clone()),
        };
        outputs.extend(source.written.iter().map(|written| (written.clone(), output())));
    }
    outputs
}
