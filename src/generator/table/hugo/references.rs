//! How `ref`, `relref` and the render hooks find a page by its content path.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::config::HugoConfig;
use super::content::{Content, ContentPage, HugoPageKind, key_of_reference, page_key};
use super::routes::{NOT_RENDERED, PLACEHOLDER, SiteRoutes};
use crate::Error;
use crate::generator::route::Route;
use crate::generator::source_path::{file_name, folder_and_stem, join};
use crate::generator::source_tree::SourceTree;
use crate::generator::start::Start;
use crate::host::{Server, Serving};
use crate::model::readable;

/// The content of one language, at its content paths.
pub(super) struct ContentIndex {
    /// It serves a page under every spelling that Hugo takes, and each other file as it is named.
    pub server: Server,
    language_codes: Arc<[String]>,
    keys: HashSet<String>,
    /// The keys of the pages that have no source.
    list_keys: HashSet<String>,
    /// For the last name of each key, the folder of a page that has it.
    folder_by_name: HashMap<String, String>,
}

impl ContentIndex {
    pub(super) fn new(
        tree: &SourceTree<'_>,
        config: &HugoConfig,
        content: &Content,
        routes: &SiteRoutes,
        language: usize,
    ) -> Result<Self, Error> {
        let mut files = Vec::new();
        let mut path_by_key = HashMap::default();
        let mut folder_by_name = HashMap::default();
        for (page, route) in content.pages.iter().zip(&routes.pages) {
            if page.language == language {
                let key = page_key(&page.name);
                let name = file_name(&key);
                folder_by_name.insert(name.to_owned(), key[..key.len() - name.len()].to_owned());
                path_by_key.insert(key, page.path.clone());
                // A page that is not rendered can still be referred to.
                let left_out = route
                    .left_out
                    .filter(|&reason| reason != NOT_RENDERED && reason != PLACEHOLDER);
                files.push(Route { address: page.path.clone(), file: page.file, left_out });
            }
        }
        let resources = content.resources.iter().filter(|it| it.language == language);
        files.extend(resources.map(|resource| Route::at(&resource.path, resource.file)));
        let language_codes: Arc<[_]> = config.languages.iter().map(|it| it.code.clone()).collect();
        let keys = path_by_key.keys().cloned().collect();
        let codes = Arc::clone(&language_codes);
        let mut server = tree.serve(&files, Serving::Files)?;
        server.host.respell_paths(Box::new(move |path| {
            Some(path_by_key.get(&key_of_reference(&readable(path), &codes))?.clone().into_bytes())
        }));
        let lists = routes.list_keys.iter().filter(|(of, _)| *of == language);
        let list_keys = lists.map(|(_, key)| key.clone()).collect();
        Ok(Self { server, language_codes, keys, list_keys, folder_by_name })
    }

    /// Where a link to `path` starts so that it finds the page that Hugo finds, if there is one.
    /// `ref` also takes a page's name alone, wherever that page is, and the hooks do not.
    pub(super) fn find(
        &self,
        from: &ContentPlace,
        path: &str,
        takes_name_alone: bool,
    ) -> Option<Start<'_>> {
        let mut folders = vec![from.folder.as_str()];
        if from.kind == HugoPageKind::LeafBundle && from.folder != "/" && !path.starts_with("..") {
            folders.insert(0, folder_and_stem(from.folder.trim_end_matches('/')).0);
        }
        if !path.starts_with('.') || !takes_name_alone && !path.starts_with("..") {
            folders.push("/");
        }
        if takes_name_alone {
            let name = key_of_reference(path, &self.language_codes);
            folders.extend(self.folder_by_name.get(&name).map(String::as_str));
        }
        folders.into_iter().find_map(|folder| {
            // Above the root, `..` does nothing.
            let target = join(folder.as_bytes(), path.as_bytes())
                .or_else(|| join(b"/", path.trim_start_matches(['.', '/']).as_bytes()))?;
            let key = key_of_reference(&readable(&target), &self.language_codes);
            if self.keys.contains(&key) {
                return Some(Start::on(&self.server, folder));
            }
            self.list_keys.contains(&key).then_some(Start::Elsewhere)
        })
    }

    /// Before version 0.123, `ref` also took `/name` for a page of that name anywhere.
    pub(super) fn has_name(&self, name: &str) -> bool {
        self.folder_by_name.contains_key(&key_of_reference(name, &self.language_codes))
    }
}

/// Where a Markdown file lies in the content.
pub(super) struct ContentPlace {
    pub language: usize,
    /// With its final `/`.
    pub folder: String,
    pub kind: HugoPageKind,
}

impl ContentPlace {
    pub(super) fn of(page: &ContentPage) -> Self {
        Self {
            language: page.language,
            folder: folder_and_stem(&page.path).0.to_owned(),
            kind: page.kind,
        }
    }
}
