//! Which files of `docs_dir` MkDocs publishes, and where.

use globset::{Glob, GlobSet};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;

use super::blog::{Blog, BlogFile};
use super::settings::{Settings, strings};
use super::translations::Translations;
use crate::Error;
use crate::extract::config::as_flag;
use crate::generator::route::Route;
use crate::generator::source_path::folder_and_stem;
use crate::generator::source_tree::SourceTree;

const EXCLUDED: &str = "MkDocs excludes it";
const SHADOWED: &str = "MkDocs leaves out a README.md that has an index.md beside it";
const DRAFT: &str = "it is a draft";
const PAGE_EXTENSIONS: [&str; 5] = [".md", ".markdown", ".mdown", ".mkdn", ".mkd"];

/// How a source's path becomes an address.
pub(super) struct Addressing {
    has_folder_urls: bool,
    /// A plugin makes pages of notebooks.
    has_notebooks: bool,
}

impl Addressing {
    pub(super) fn of(settings: &Settings) -> Self {
        let offline = settings.options("offline").map(|options| &options["enabled"]);
        let is_offline = offline.is_some_and(|it| it.is_null() || as_flag(it) == Some(true));
        Self {
            has_folder_urls: settings.config.flag("use_directory_urls") != Some(false)
                && !is_offline,
            has_notebooks: settings.has_any(&["mkdocs-jupyter", "mknotebooks", "nbconvert"]),
        }
    }

    pub(super) fn is_page(&self, path: &str) -> bool {
        PAGE_EXTENSIONS.iter().any(|extension| path.ends_with(extension))
            || self.has_notebooks && path.ends_with(".ipynb")
    }

    /// The site path of the file that is written for a source.
    pub(super) fn address(&self, path: &str) -> String {
        match folder_and_stem(path) {
            _ if !self.is_page(path) => path.to_owned(),
            (folder, "index" | "README") => format!("{folder}index.html"),
            (folder, stem) if self.has_folder_urls => format!("{folder}{stem}/index.html"),
            (folder, stem) => format!("{folder}{stem}.html"),
        }
    }

    fn route(&self, prefix: &str, source: &Route) -> Route {
        Route { address: [prefix, &self.address(&source.address)].concat(), ..*source }
    }
}

/// Each file of `docs` at its path from there.
pub(super) fn source_files(
    tree: &SourceTree<'_>,
    settings: &Settings,
    docs: &str,
) -> Result<Vec<Route>, Error> {
    let exclusions =
        exclusions(settings).map_err(|cause| Error::in_file(&tree.config.path, cause))?;
    let globs = settings.options("exclude").map_or(Vec::new(), |it| strings(&it["glob"]));
    let globs =
        GlobSet::new(globs.into_iter().filter_map(|it| Glob::new(it).ok())).unwrap_or_default();
    let sources = tree.files_in(docs).into_iter().map(|(path, file)| {
        let index =
            path.strip_suffix("/README.md").map(|folder| format!("{docs}{folder}/index.md"));
        let is_excluded = globs.is_match(&path[1..])
            || exclusions.matched_path_or_any_parents(&path[1..], false).is_ignore();
        let left_out = match index {
            _ if is_excluded => Some(EXCLUDED),
            Some(index) if tree.has(&index) => Some(SHADOWED),
            _ => None,
        };
        Route { address: path, file, left_out }
    });
    Ok(sources.collect())
}

fn exclusions(settings: &Settings) -> Result<Gitignore, ignore::Error> {
    let mut exclusions = GitignoreBuilder::new("/");
    let patterns =
        ["exclude_docs", "draft_docs"].into_iter().filter_map(|it| settings.config.text(it));
    for line in [".*", "/templates/"].into_iter().chain(patterns.flat_map(str::lines)) {
        exclusions.add_line(None, line.split(" #").next().unwrap_or(line).trim())?;
    }
    exclusions.build()
}

/// The sources at the paths from which they are built. Marks the drafts among `sources`.
pub(super) fn with_posts_moved(
    tree: &SourceTree<'_>,
    blogs: &[Blog<'_>],
    sources: &mut [Route],
) -> Vec<Route> {
    let moved = sources.par_iter_mut().map(|source| {
        let path = &source.address;
        let placed = blogs.iter().find(|blog| blog.holds(path)).map(|blog| {
            if path.ends_with(".md") {
                blog.place_post(path, &tree.text(source.file))
            } else {
                blog.place_asset(path)
            }
        });
        match placed {
            Some(BlogFile::Moved(address)) => return Route { address, ..*source },
            Some(BlogFile::Draft) => source.left_out = Some(DRAFT),
            None => {}
        }
        source.clone()
    });
    moved.filter(|source| source.left_out != Some(SHADOWED)).collect()
}

/// A file that several languages show has its own address last.
pub(super) fn routes(
    addressing: &Addressing,
    translations: Option<&Translations>,
    sources: &[Route],
) -> Vec<Route> {
    let Some(translations) = translations else {
        return sources.iter().map(|source| addressing.route("", source)).collect();
    };
    let mut routes = Vec::new();
    for language in (0..translations.locales.len()).rev() {
        let prefix = translations.prefix(language);
        let files = translations.files_of(language, sources);
        routes.extend(files.iter().map(|source| addressing.route(&prefix, source)));
    }
    routes
}
