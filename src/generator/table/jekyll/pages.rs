//! Which of a site's Markdown files Jekyll reads, and the names by which its tags know files.

use foldhash::HashSet;

use crate::generator::route::Route;
use crate::generator::source_path::{folder_and_stem, has_capital_name};
use crate::generator::source_tree::SourceTree;
use crate::host::Server;
use crate::model::readable;
use crate::site::FileId;

const NOT_PUBLISHED: &str = "Jekyll does not publish it";

#[derive(Default)]
pub(super) struct SiteFiles {
    pub routes: Vec<Route>,
    /// The files at their paths from the folder of the sources.
    pub sources: Vec<Route>,
    /// The Markdown files that become pages.
    pub pages: HashSet<FileId>,
    /// Drafts and includes, which are not written for GitHub either.
    pub parts: Vec<FileId>,
}

/// How the site is built.
#[derive(Clone, Copy)]
pub(super) struct BuildMode {
    /// GitHub Pages builds the whole of what is checked, so no file is there only for GitHub's view.
    pub is_branch: bool,
    pub needs_front_matter: bool,
}

impl SiteFiles {
    /// `served` is the built site.
    pub(super) fn new(
        tree: &SourceTree<'_>,
        files: &[(String, FileId)],
        served: &Server,
        mode: BuildMode,
    ) -> Self {
        let mut all = Self::default();
        for &(ref path, file) in files {
            let Some(own) = served.own_number(file) else { continue };
            let is_published = served.host.publishes(&served.site, own);
            let left_out = (!is_published).then_some(NOT_PUBLISHED);
            let address = readable(&served.host.address_of(&served.site, own)).into_owned();
            let index = if address.ends_with('/') { "index.html" } else { "" };
            all.routes.push(Route { address: format!("{address}{index}"), file, left_out });
            all.sources.push(Route { address: path.clone(), file, left_out });
            if !tree.is_markdown(file) {
                continue;
            }
            let is_configured_index = tree.has_config() && address.ends_with('/');
            let is_for_github = !mode.is_branch && has_capital_name(path) && !is_configured_index;
            let is_rendered = served.host.is_template(&served.site, own)
                || address != *path && !mode.needs_front_matter && !is_for_github;
            if is_published && is_rendered {
                all.pages.insert(file);
            } else if !mode.is_branch && path.contains("/_") {
                all.parts.push(file);
            }
        }
        all
    }
}

/// `post_url` takes a post's name alone, or after the folders above or inside `_posts`.
pub(super) fn posts_by_name(files: &[(String, FileId)]) -> Vec<Route> {
    let mut posts = Vec::new();
    for (path, file) in files {
        let Some((above, inside)) = path.split_once("/_posts/") else { continue };
        let (inner, name) = folder_and_stem(inside);
        let names = [format!("/{name}"), format!("{above}/{name}"), format!("/{inner}{name}")];
        posts.extend(names.map(|name| Route::at(name, *file)));
    }
    posts
}
