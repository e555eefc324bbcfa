//! Where one project keeps its pages and files, and what its config adds to them.

use foldhash::{HashMap, HashSet};

use super::page_anchors::AnchorExcuse;
use super::routing::{FileRouting, StaticFiles};
use crate::extract::config::{Config, ConfigText};
use crate::generator::excuses::Excuses;
use crate::generator::source_path::folder_and_stem;
use crate::generator::source_tree::SourceTree;
use crate::host::SiteRedirects;
use crate::site::{Entry, FileId};

/// A *route* here is an address without the sub-path, an ending or a final `/`, such as `/a/b`.
/// The home page's is empty. An *edition* is a language or version of the site, and goes by what
/// it puts before each route, such as `/de`.
pub(in crate::generator) struct Layout {
    /// The generator's row, with what the config overrides.
    pub routing: FileRouting,
    /// Of nested folders, the deepest has a file.
    pub content: Vec<ContentFolder>,
    pub static_folders: Vec<String>,
    /// More lines for [`FileRouting::partials`].
    pub partials: Vec<String>,
    /// More lines for [`FileRouting::ignored`].
    pub ignored: Vec<String>,
    /// Pages outside `content`, each with its route. The file is Markdown, or what makes the page.
    pub other_pages: Vec<(String, FileId)>,
    /// Files that are served at exactly this path, such as `/feed.xml`, each with what makes it.
    pub endpoints: Vec<(String, FileId)>,
    /// Pages that are built, but are written for GitHub and are read as it shows them.
    pub for_github: HashSet<FileId>,
    /// The Markdown file whose links say which files are pages.
    pub summary: Option<FileId>,
    /// The site's sub-path, if another file than the generator's config gives it.
    pub base_path: Option<String>,
    pub editions: Editions,
    pub redirects: SiteRedirects,
    pub config_paths: Vec<ConfigPath>,
    pub excuses: Excuses,
    /// Addresses without a final `/` that a build may serve, each with its excuse.
    pub excused_addresses: HashMap<String, &'static str>,
    /// The excuse for a folder that has pages and no index page.
    pub bare_folder_excuse: Option<&'static str>,
    /// Pages that a program of the project adds to, so that they may have any anchor.
    pub filtered_pages: HashSet<FileId>,
    /// A link that is only a fragment is led to whichever page has that anchor.
    pub shares_anchors: bool,
    /// Reads from a page's text which other anchors it may get.
    pub anchor_excuse: fn(&str) -> AnchorExcuse,
    /// What a link is, if the generator does not read it as a path. Takes the link's destination.
    pub special_link: fn(&str) -> Option<&'static str>,
}

/// A path in a config, such as an entry of a menu.
pub(in crate::generator) struct ConfigPath {
    pub file: FileId,
    pub text: ConfigText,
    /// The site path from which it starts if it is relative.
    pub start: String,
}

#[derive(Clone)]
pub(in crate::generator) struct ContentFolder {
    /// A path in the repository that begins and ends with `/`.
    pub folder: String,
    /// The route of the folder's own index page, within its edition.
    pub route: String,
    pub edition: String,
}

#[derive(Default)]
pub(in crate::generator) struct Editions {
    /// The languages that a page's name may end with, as `setup.de.mdx` does.
    pub suffixes: HashSet<String>,
    /// Editions that the config lists, which may have no page of their own yet.
    pub without_pages: Vec<String>,
    /// The language that has no prefix, though links may give it one.
    pub default_language: Option<String>,
    /// The edition whose pages stand in for those that another edition lacks.
    pub fallback: Option<String>,
    /// `/setup` on a German page leads to `/de/setup`.
    pub links_stay_inside: bool,
}

impl Editions {
    /// For a site that sends a link with no language to the visitor's, or else to the default one.
    pub(in crate::generator) fn keep_links_inside(&mut self, default_language: &str) {
        self.default_language = Some(default_language.to_owned());
        self.fallback = Some(String::new());
        self.links_stay_inside = true;
    }

    pub(in crate::generator) fn of_language(&self, language: &str) -> String {
        match self.default_language.as_deref() == Some(language) {
            true => String::new(),
            false => format!("/{language}"),
        }
    }
}

impl ContentFolder {
    pub(in crate::generator) fn new(folder: String, route: &str) -> Self {
        let route = format!("/{}", route.trim_matches('/')).trim_end_matches('/').to_owned();
        Self { folder, route, edition: String::new() }
    }

    /// Whether an address lies among this folder's pages. A menu may also lead to another site on
    /// the same domain.
    pub(in crate::generator) fn has_place_for(&self, tree: &SourceTree<'_>, path: &str) -> bool {
        let inside = path.strip_prefix(&self.route).and_then(|it| it.strip_prefix('/'));
        inside.is_some_and(|inside| match inside.split_once('/') {
            _ if !self.route.is_empty() => true,
            Some((first, _)) => !first.is_empty() && tree.has(&format!("{}{first}/", self.folder)),
            None => false,
        })
    }
}

impl Layout {
    pub(super) fn new(tree: &SourceTree<'_>, routing: &FileRouting) -> Self {
        let named = routing.content_key.and_then(|key| tree.config.text(key));
        let mut usual = routing.content_folders.iter().map(|folder| tree.subfolder(folder));
        let content = named.map(|it| tree.subfolder(it)).or_else(|| usual.find(|it| tree.has(it)));
        let static_folder = match routing.static_files {
            StaticFiles::BesidePages => None,
            StaticFiles::InProject(name) => Some(tree.subfolder(name)),
            StaticFiles::InContent(name) => content.as_ref().map(|it| format!("{it}{name}/")),
        };
        let mut layout = Self {
            routing: *routing,
            content: Vec::from_iter(content.map(|folder| ContentFolder::new(folder, ""))),
            static_folders: Vec::from_iter(static_folder),
            partials: Vec::new(),
            ignored: Vec::new(),
            other_pages: Vec::new(),
            endpoints: Vec::new(),
            for_github: HashSet::default(),
            summary: None,
            base_path: None,
            editions: Editions::default(),
            redirects: SiteRedirects::default(),
            config_paths: Vec::new(),
            excuses: Excuses::default(),
            excused_addresses: HashMap::default(),
            bare_folder_excuse: None,
            filtered_pages: HashSet::default(),
            shares_anchors: false,
            anchor_excuse: |_| Box::new(|_| None),
            special_link: |_| None,
        };
        (routing.configure)(tree, &mut layout);
        layout
    }

    /// Takes each string of a config for a link if `is_link`, given the keys above it and its text.
    pub(in crate::generator) fn add_config_paths(
        &mut self,
        tree: &SourceTree<'_>,
        config: &Config,
        is_link: impl Fn(&[&str], &str) -> bool,
    ) {
        let Some(file) = tree.file_of(config) else { return };
        let start = format!("{}/", self.editions.fallback.as_deref().unwrap_or_default());
        config.root().for_each_text(|keys, text| {
            if is_link(keys, &text.value) {
                self.config_paths.push(ConfigPath {
                    file,
                    text: text.clone(),
                    start: start.clone(),
                });
            }
        });
    }

    /// The files of menus among the pages, such as `meta.json`, that can be read.
    pub(in crate::generator) fn menu_files(
        &self,
        tree: &SourceTree<'_>,
        stem: &str,
    ) -> Vec<Config> {
        let files = self.content.iter().flat_map(|content| tree.files_in(&content.folder));
        let files = files.filter(|(path, _)| folder_and_stem(path).1 == stem);
        let files = HashSet::from_iter(files.map(|(_, file)| file));
        let configs =
            files.into_iter().map(|it| Config::parse(&tree.site.real_path(it), &tree.text(it)));
        configs.flatten().collect()
    }

    /// Makes an edition of each folder at the top of the pages whose name `is_language`.
    pub(in crate::generator) fn add_language_folders(
        &mut self,
        tree: &SourceTree<'_>,
        is_language: impl Fn(&str) -> bool,
    ) {
        for outer in self.content.clone() {
            let Some(Entry::Folder(id)) = tree.site.find(outer.folder.as_bytes()) else { continue };
            let children = tree.site.folder(id).children.iter();
            let folders = children.filter(|child| matches!(child.entry, Entry::Folder(_)));
            let names = folders.filter_map(|child| std::str::from_utf8(child.name()).ok());
            for name in names.filter(|name| is_language(name)) {
                self.content.push(ContentFolder {
                    folder: format!("{}{name}/", outer.folder),
                    route: outer.route.clone(),
                    edition: [&*outer.edition, &self.editions.of_language(name)].concat(),
                });
            }
        }
    }

    /// Makes an edition of each language that ends the name of a page, as in `setup.de.mdx`.
    pub(in crate::generator) fn add_language_suffixes(&mut self, tree: &SourceTree<'_>) {
        for (path, file) in self.content.iter().flat_map(|it| tree.files_in(&it.folder)) {
            if let Some((_, suffix)) = folder_and_stem(&path).1.rsplit_once('.')
                && tree.is_markdown(file)
                && is_language_code(suffix)
            {
                self.editions.suffixes.insert(suffix.to_owned());
            }
        }
    }

    /// For a route with parameters in brackets, such as `/blog/[slug]`, whose pages a program lists.
    pub(in crate::generator) fn add_dynamic_route(&mut self, route: &str) {
        let names: Vec<_> = route.split('/').skip(1).collect();
        // A route that takes every path would excuse every link.
        if names.iter().all(|name| name.starts_with('[') && name.ends_with(']')) {
            return self.excuses.add_page_maker(&format!("the route `{route}`"));
        }
        let excuse = format!("to pages that the route `{route}` may make");
        for glob in globs_of_route(&names) {
            self.excuses.add_pattern(&glob, &excuse);
        }
    }
}

/// `[a]` stands for one name, and `[...a]` or `[[...a]]` for any number, none included.
fn globs_of_route(names: &[&str]) -> Vec<String> {
    let mut globs = vec![String::new()];
    for name in names {
        let parameter = name.find('[').zip(name.rfind(']')).filter(|(open, close)| open < close);
        let endings = match parameter {
            None => vec![format!("/{}", globset::escape(name))],
            Some((open, close)) => {
                let before = globset::escape(&name[..open]);
                let after = globset::escape(&name[close + 1..]);
                match name.contains("[...") {
                    false => vec![format!("/{before}*{after}")],
                    true if before.is_empty() && after.is_empty() && globs.len() < 4 => {
                        vec![String::new(), "/**".to_owned()]
                    }
                    true => vec![format!("/**/{before}*{after}")],
                }
            }
        };
        globs = (globs.iter())
            .flat_map(|start| endings.iter().map(move |ending| format!("{start}{ending}")))
            .collect();
    }
    globs
}

/// Such as `de`, `pt-BR` or `zh-hans`.
pub(in crate::generator) fn is_language_code(name: &str) -> bool {
    let (language, region) = name.split_once(['-', '_']).unwrap_or((name, "us"));
    language.len() == 2
        && language.bytes().all(|byte| byte.is_ascii_lowercase())
        && matches!(region.len(), 2 | 4)
        && region.bytes().all(|byte| byte.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parameters_become_wildcards() {
        assert_eq!(globs_of_route(&["blog", "[slug]"]), ["/blog/*"]);
        assert_eq!(globs_of_route(&["docs", "[[...all]]"]), ["/docs", "/docs/**"]);
        assert_eq!(globs_of_route(&["og", "[...path].png"]), ["/og/**/*.png"]);
    }

    #[test]
    fn a_language_has_two_letters_and_maybe_a_region() {
        let names = ["de", "pt-BR", "zh-hans", "api", "v2", "to-do-list"];
        assert_eq!(names.map(is_language_code), [true, true, true, false, false, false]);
    }
}
