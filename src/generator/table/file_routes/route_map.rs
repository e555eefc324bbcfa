//! From a project's layout to the address of each of its files.

use std::collections::BTreeSet;

use foldhash::HashMap;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;
use serde_json::Value;

use super::layout::{ContentFolder, Layout};
use super::routing::{AddressStyle, FileLinks, FileRouting, StaticFiles};
use crate::generator::route::Route;
use crate::generator::source_path::{folder_and_stem, has_capital_name, join};
use crate::generator::source_tree::SourceTree;
use crate::model::{Format, readable};
use crate::site::FileId;

const IGNORED: &str = "the generator makes no page of it";
const DRAFT: &str = "it is a draft";
const NOT_STATIC: &str = "the generator copies only the files in its public folder";

/// What the generator does with a Markdown file.
pub(super) enum PageKind {
    Built(PagePlace),
    /// Pages include it, so its relative links start at them.
    Partial,
    NotBuilt,
}

pub(super) struct PagePlace {
    pub edition: String,
    /// Where a browser shows the page.
    pub address: String,
    /// The source's own path, as if the folder of pages were served as it is.
    pub source_address: String,
}

/// A route within one edition.
struct EditionRoute {
    edition: String,
    route: Route,
    /// It is a further way to reach a file, and not the file's own address.
    is_alias: bool,
}

#[derive(Default)]
pub(super) struct RouteMap {
    pub pages: HashMap<FileId, PageKind>,
    pub editions: BTreeSet<String>,
    /// The routes that every edition has, such as those of images.
    shared: Vec<Route>,
    /// Routes that a program makes, each with that program's file.
    generated: Vec<Route>,
    of_editions: Vec<EditionRoute>,
}

/// A file in a folder of pages.
struct ContentFile<'a> {
    content: &'a ContentFolder,
    /// From that folder, beginning with `/`.
    path: String,
    file: FileId,
}

impl RouteMap {
    pub(super) fn new(tree: &SourceTree<'_>, layout: &Layout) -> Self {
        let routing = &layout.routing;
        let mut map = Self::default();
        let partials = path_rules(routing.partials, &layout.partials);
        let ignored = path_rules(routing.ignored, &layout.ignored);
        let files = content_files(tree, layout);
        let front_matters: Vec<_> = (files.par_iter())
            .map(|it| match reads_front_matter(routing) && is_page(routing, &it.path) {
                true => tree.front_matter(it.file),
                false => Value::Null,
            })
            .collect();
        for (source, front_matter) in files.iter().zip(&front_matters) {
            let is_page = is_page(routing, &source.path);
            let is_copied = routing.static_files == StaticFiles::BesidePages;
            if is_copied || !is_page {
                let address = [&*source.content.route, &source.path].concat();
                let left_out = (!is_copied).then_some(NOT_STATIC);
                map.add(source, Route { address, file: source.file, left_out }, is_page);
            }
            if !is_page {
                continue;
            }
            if matches(&partials, &source.path) {
                map.pages.insert(source.file, PageKind::Partial);
            } else if matches(&ignored, &source.path) || source.path.contains("/.") {
                map.add_page(layout, source, front_matter, Some(IGNORED));
            } else {
                let is_draft = routing.draft_key.is_some_and(|key| front_matter[key] == true);
                map.add_page(layout, source, front_matter, is_draft.then_some(DRAFT));
            }
        }
        map.add_files_outside_content(tree, layout);
        map.pages.retain(|file, _| {
            tree.site.format(*file) == Format::Markdown && !layout.for_github.contains(file)
        });
        map
    }

    fn add(&mut self, source: &ContentFile<'_>, route: Route, is_alias: bool) {
        let edition = source.content.edition.clone();
        self.of_editions.push(EditionRoute { edition, route, is_alias });
    }

    fn add_page(
        &mut self,
        layout: &Layout,
        source: &ContentFile<'_>,
        front_matter: &Value,
        left_out: Option<&'static str>,
    ) {
        let ContentFile { content, path, file } = source;
        let routing = &layout.routing;
        let (folder, whole_stem) = folder_and_stem(path);
        let suffixed = whole_stem.rsplit_once('.');
        let (stem, mut edition) = match suffixed {
            Some((stem, language)) if layout.editions.suffixes.contains(language) => {
                (stem, layout.editions.of_language(language))
            }
            _ => (whole_stem, content.edition.clone()),
        };
        let is_index = routing.index_names.iter().any(|name| name.eq_ignore_ascii_case(stem));
        let inside =
            if is_index { folder[..folder.len() - 1].into() } else { [folder, stem].concat() };
        let route = [&*content.route, &(routing.route_of)(&inside)].concat();
        let mut address = address_of(&route, is_index, routing.address_style);
        let mut aliases = Vec::new();
        if let Some(given) = routing.route_key.and_then(|key| front_matter[key].as_str()) {
            // The given route names the edition too.
            let given = format!("/{}", given.trim_start_matches('/'));
            let within =
                given.strip_prefix(&edition).filter(|it| it.is_empty() || it.starts_with('/'));
            if within.is_none() {
                edition.clear();
            }
            let given = within.unwrap_or(&given);
            let route = given.trim_end_matches(".html").trim_end_matches("/index");
            let is_folder = !given.ends_with(".html");
            let given = address_of(route.trim_end_matches('/'), is_folder, routing.address_style);
            let usual = std::mem::replace(&mut address, given);
            // A generator that rewrites links to sources knows the page by its usual address too.
            aliases.extend((routing.file_links == FileLinks::Stripped).then_some(usual));
        }
        let source_folder = [&*content.route, folder].concat();
        let source_address = [&*content.route, path].concat();
        aliases.extend(listed_aliases(routing, front_matter, &source_folder));
        if left_out.is_none() || routing.static_files != StaticFiles::BesidePages {
            let names = source_names(routing, stem, is_index, &path[folder.len()..]);
            aliases.extend(names.iter().map(|name| [&*source_folder, name].concat()));
        }

        let addresses = aliases.into_iter().map(|it| (it, true)).chain([(address.clone(), false)]);
        self.of_editions.extend(addresses.map(|(address, is_alias)| EditionRoute {
            edition: edition.clone(),
            route: Route { address, file: *file, left_out },
            is_alias,
        }));
        if left_out.is_none() {
            self.editions.insert(edition.clone());
            let address = [&*edition, &address].concat();
            let source_address = [&*edition, &source_address].concat();
            self.pages
                .insert(*file, PageKind::Built(PagePlace { edition, address, source_address }));
        } else if !path.ends_with(".md") || !has_capital_name(path) && !path.contains("/.") {
            self.pages.insert(*file, PageKind::NotBuilt);
        }
    }

    fn add_files_outside_content(&mut self, tree: &SourceTree<'_>, layout: &Layout) {
        for (route, file) in &layout.other_pages {
            let address = address_of(route, false, layout.routing.address_style);
            if tree.is_markdown(*file) {
                let source_address = address.clone();
                let place = PagePlace { edition: String::new(), address, source_address };
                self.shared.push(Route::at(&place.address, *file));
                if layout.routing.file_links == FileLinks::Stripped {
                    let aliases = ["md", "mdx"].map(|it| Route::at(format!("{route}.{it}"), *file));
                    self.generated.extend(aliases);
                }
                self.pages.insert(*file, PageKind::Built(place));
            } else {
                self.generated.push(Route::at(address, *file));
            }
        }
        self.generated.extend(layout.endpoints.iter().map(|(path, file)| Route::at(path, *file)));
        for folder in &layout.static_folders {
            let files = tree.files_in(folder).into_iter();
            self.shared.extend(files.map(|(path, file)| Route::at(path, file)));
        }
        self.editions.extend(layout.content.iter().map(|content| content.edition.clone()));
        self.editions
            .extend(layout.editions.suffixes.iter().map(|it| layout.editions.of_language(it)));
        self.editions.extend(layout.editions.without_pages.iter().cloned());
        self.editions.remove("");
    }

    /// Each file's own address.
    pub(super) fn own_routes(&self) -> Vec<Route> {
        let own = self.of_editions.iter().filter(|it| !it.is_alias);
        own.map(|it| prefixed(&it.edition, &it.route)).chain(self.shared.clone()).collect()
    }

    /// All that the site serves. Of two routes with one address, the later counts.
    pub(super) fn served(&self, layout: &Layout) -> Vec<Route> {
        let editions = &layout.editions;
        let mut routes = Vec::new();
        if let Some(language) = &editions.default_language {
            let prefix = format!("/{language}");
            routes.extend(self.within("").map(|route| prefixed(&prefix, route)));
        }
        for edition in &self.editions {
            let stand_ins = editions.fallback.iter().flat_map(|fallback| self.within(fallback));
            routes.extend(stand_ins.map(|route| prefixed(edition, route)));
        }
        if editions.links_stay_inside {
            let default = editions.default_language.iter().map(|it| format!("/{it}"));
            for edition in self.editions.iter().cloned().chain(default) {
                let everywhere = self.generated.iter().chain(&self.shared);
                let pages = everywhere.filter(|route| route.address.ends_with(".html"));
                routes.extend(pages.map(|route| prefixed(&edition, route)));
            }
        }
        routes.extend(self.generated.iter().cloned());
        routes.extend(self.of_editions.iter().map(|it| prefixed(&it.edition, &it.route)));
        routes.extend(self.shared.iter().cloned());
        with_built_ones_last(routes)
    }

    /// What a link that names no edition finds from a page of `edition`.
    pub(super) fn served_within(&self, layout: &Layout, edition: &str) -> Vec<Route> {
        let stand_ins = layout.editions.fallback.iter().flat_map(|fallback| self.within(fallback));
        let routes = self.generated.iter().chain(stand_ins).chain(self.within(edition));
        with_built_ones_last(routes.chain(&self.shared).cloned().collect())
    }

    /// For each translated page, the page of the fallback edition that it translates.
    pub(super) fn originals(&self, layout: &Layout) -> HashMap<FileId, FileId> {
        let Some(fallback) = &layout.editions.fallback else { return HashMap::default() };
        let by_address: HashMap<_, _> =
            self.within(fallback).map(|route| (&route.address, route.file)).collect();
        let translated = self.of_editions.iter().filter(|it| it.edition != *fallback);
        translated
            .filter_map(|it| Some((it.route.file, *by_address.get(&it.route.address)?)))
            .collect()
    }

    fn within<'a>(&'a self, edition: &'a str) -> impl Iterator<Item = &'a Route> {
        self.of_editions.iter().filter(move |it| it.edition == edition).map(|it| &it.route)
    }
}

fn with_built_ones_last(mut routes: Vec<Route>) -> Vec<Route> {
    routes.sort_by_key(|route| route.left_out.is_none());
    routes
}

fn prefixed(edition: &str, route: &Route) -> Route {
    Route { address: [edition, &route.address].concat(), ..*route }
}

/// Each file of the folders of pages, with the deepest of them that holds it.
fn content_files<'a>(tree: &SourceTree<'_>, layout: &'a Layout) -> Vec<ContentFile<'a>> {
    let mut files = Vec::new();
    for content in &layout.content {
        let folders = layout.content.iter().map(|it| &it.folder).chain(&layout.static_folders);
        let inner: Vec<_> = folders
            .filter_map(|folder| folder.strip_prefix(&content.folder))
            .filter(|inner| !inner.is_empty())
            .collect();
        for (path, file) in tree.files_in(&content.folder) {
            if !inner.iter().any(|inner| path[1..].starts_with(inner)) {
                files.push(ContentFile { content, path, file });
            }
        }
    }
    files
}

fn path_rules(of_generator: &[&str], of_project: &[String]) -> Gitignore {
    let mut rules = GitignoreBuilder::new("");
    for line in of_generator.iter().copied().chain(of_project.iter().map(String::as_str)) {
        rules.add_line(None, line).ok();
    }
    rules.build().unwrap_or_else(|_| Gitignore::empty())
}

fn matches(rules: &Gitignore, path: &str) -> bool {
    rules.matched_path_or_any_parents(&path[1..], false).is_ignore()
}

fn is_page(routing: &FileRouting, path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    routing.page_extensions.iter().any(|it| it.eq_ignore_ascii_case(extension))
}

fn reads_front_matter(routing: &FileRouting) -> bool {
    routing.route_key.or(routing.aliases_key).or(routing.draft_key).is_some()
}

/// The file that a static build writes for a route. Relative links start from its folder.
fn address_of(route: &str, is_index: bool, style: AddressStyle) -> String {
    let is_folder = match style {
        AddressStyle::Bare => route.is_empty(),
        AddressStyle::Html => is_index || route.is_empty(),
        AddressStyle::Folder => true,
    };
    format!("{route}{}.html", if is_folder { "/index" } else { "" })
}

/// The names by which a link may mean a page's source, in the source's folder.
fn source_names(routing: &FileRouting, stem: &str, is_index: bool, own_name: &str) -> Vec<String> {
    let extension = own_name.rsplit('.').next().unwrap_or_default();
    match routing.file_links {
        FileLinks::Broken => Vec::new(),
        FileLinks::Resolved => vec![own_name.to_owned(), format!("{stem}.{extension}")],
        FileLinks::Stripped => {
            let others = if is_index { routing.index_names } else { &[] };
            let stems = others.iter().copied().chain([stem]);
            let extensions =
                routing.page_extensions.iter().filter(|it| matches!(**it, "md" | "mdx"));
            let mut names: Vec<_> = stems
                .flat_map(|stem| extensions.clone().map(move |it| format!("{stem}.{it}")))
                .collect();
            names.push(own_name.to_owned());
            // `/guide/index` works wherever `/guide/index.md` does.
            names.extend(is_index.then(|| "index.html".to_owned()));
            names
        }
    }
}

/// The addresses that a page's front matter lists for it.
fn listed_aliases(routing: &FileRouting, front_matter: &Value, folder: &str) -> Vec<String> {
    let listed = routing.aliases_key.and_then(|key| front_matter[key].as_array());
    let paths = listed.into_iter().flatten().filter_map(Value::as_str);
    let paths = paths.filter_map(|path| join(folder.as_bytes(), path.as_bytes()));
    paths
        .map(|path| match readable(&path).into_owned() {
            path if path.ends_with(".html") => path,
            path => format!("{}/index.html", path.trim_end_matches('/')),
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_style_decides_which_folder_a_page_is_in() {
        for (style, page, index) in [
            (AddressStyle::Bare, "/a/b.html", "/a.html"),
            (AddressStyle::Html, "/a/b.html", "/a/index.html"),
            (AddressStyle::Folder, "/a/b/index.html", "/a/index.html"),
        ] {
            assert_eq!(address_of("/a/b", false, style), page);
            assert_eq!(address_of("/a", true, style), index);
            assert_eq!(address_of("", true, style), "/index.html");
        }
    }

    #[test]
    fn a_dropped_extension_lets_either_one_name_the_page() {
        let routing = FileRouting { file_links: FileLinks::Stripped, ..FileRouting::USUAL };
        assert!(source_names(&routing, "a", false, "a.mdx").contains(&"a.md".to_owned()));
        assert!(!source_names(&FileRouting::USUAL, "a", false, "a.mdx").contains(&"a.md".into()));
    }
}
