//! What a site's layouts do to a page, whether they are its own or a theme's.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::config::setting;
use crate::Error;
use crate::extract::Role;
use crate::extract::config::Config;
use crate::generator::layout_ids::layout_ids;
use crate::generator::link::MarkdownLink;
use crate::generator::route::Route;
use crate::generator::source_tree::SourceTree;
use crate::generator::start::Start;
use crate::host::{Server, Serving};
use crate::site::FileId;

/// Ids in the layouts of Just the Docs, Minimal Mistakes, Chirpy and GitHub's themes.
const THEME_IDS: [&str; 12] = [
    "main",
    "main-content",
    "main_content",
    "content",
    "main-header",
    "site-nav",
    "search-input",
    "page-title",
    "back-to-top",
    "footer",
    "comments",
    "disqus_thread",
];

pub(super) struct Theme {
    /// The config names a theme, whose files are not in the checkout.
    pub is_absent: bool,
    pub is_chirpy: bool,
    layout_ids: HashSet<String>,
}

impl Theme {
    /// `files` are the site's sources.
    pub(super) fn of(tree: &SourceTree<'_>, files: &[(String, FileId)]) -> Self {
        let name = setting(&tree.config, "remote_theme").or(setting(&tree.config, "theme"));
        let layouts = files.iter().filter(|(path, _)| Self::is_layout(path));
        Self {
            is_absent: name.is_some(),
            is_chirpy: name.is_some_and(|name| name.contains("chirpy"))
                || files.iter().any(|(path, _)| path == "/_includes/refactor-content.html"),
            layout_ids: layout_ids(tree, layouts.map(|&(_, file)| file)),
        }
    }

    pub(super) fn is_layout(path: &str) -> bool {
        path.starts_with("/_layouts/") || path.starts_with("/_includes/")
    }

    /// kramdown gives the ids that begin with `markdown-toc` to the list that `{:toc}` asks for.
    pub(super) fn may_have_anchor(&self, anchor: &str) -> bool {
        anchor.starts_with("markdown-toc")
            || self.layout_ids.contains(anchor)
            || self.is_absent && THEME_IDS.contains(&anchor)
    }
}

/// Chirpy puts the site's sub-path and the page's `media_subpath` before the path of each image.
pub(super) struct ChirpyImages {
    /// The `media_subpath` of each page that has one, without slashes at its ends.
    subpaths: HashMap<FileId, String>,
    /// The files below each such path.
    folders: HashMap<String, Server>,
    is_on_cdn: bool,
}

impl ChirpyImages {
    pub(super) fn new(
        tree: &SourceTree<'_>,
        pages: impl Iterator<Item = FileId>,
        routes: &[Route],
    ) -> Result<Self, Error> {
        let subpaths: HashMap<_, _> =
            pages.filter_map(|it| Some((it, subpath(tree, it)?))).collect();
        let mut folders = HashMap::default();
        for subpath in BTreeSet::from_iter(subpaths.values()) {
            let folder = format!("/{subpath}/");
            let inside = routes.iter().filter_map(|route| {
                Some(Route {
                    address: format!("/{}", route.address.strip_prefix(&folder)?),
                    ..*route
                })
            });
            folders.insert(subpath.clone(), tree.serve(&Vec::from_iter(inside), Serving::Files)?);
        }
        let mut cdn = ["cdn", "img_cdn"].into_iter().filter_map(|key| tree.config.text(key));
        Ok(Self { subpaths, folders, is_on_cdn: cdn.any(|url| !url.is_empty()) })
    }

    /// `None` for a link that the theme leaves as it is.
    pub(super) fn start<'a>(
        &'a self,
        built: &'a Server,
        link: &MarkdownLink<'_, '_>,
    ) -> Option<Start<'a>> {
        if link.role != Role::Asset || link.has_no_local_path() || !is_image(link.href.path) {
            return None;
        }
        Some(match self.subpaths.get(&link.page) {
            _ if self.is_on_cdn => Start::Unchecked("to images that the theme loads from a CDN"),
            Some(url) if url.contains(':') => {
                Start::Unchecked("to images that the theme loads from a CDN")
            }
            Some(subpath) if link.is_absolute() => Start::on(&self.folders[subpath], "/"),
            Some(subpath) => Start::on(built, format!("/{subpath}/")),
            None => Start::on(built, "/").with_prefix(),
        })
    }
}

/// Before version 7, the key was `img_path`.
fn subpath(tree: &SourceTree<'_>, page: FileId) -> Option<String> {
    let front_matter = Config::from_front_matter(&tree.text(page)).ok()?;
    let path = front_matter.text("media_subpath").or(front_matter.text("img_path"))?;
    Some(path.trim_matches('/').to_owned()).filter(|path| !path.is_empty())
}

fn is_image(path: &str) -> bool {
    const EXTENSIONS: [&str; 7] = ["png", "jpg", "jpeg", "gif", "svg", "webp", "avif"];
    let extension = path.rsplit('.').next().unwrap_or_default();
    EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}
