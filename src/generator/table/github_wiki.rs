//! GitHub's wikis: a page goes by its file's name, in whichever folder it lies.

use super::file_routes::{self, FileRouting, Layout, SlugCertainty};
use crate::extract::markdown::{Dialect, Templates};
use crate::generator::row::{Generator, MarkdownSupport, Marker, Purpose, Recognition};
use crate::generator::source_path::file_name;
use crate::generator::source_tree::SourceTree;
use crate::site::ProjectFiles;

pub(super) const GENERATOR: Generator = Generator {
    name: "GitHub wiki",
    purpose: Purpose::BuildsNoFolder,
    recognition: Recognition { markers: &[Marker::named("Home.md")], ..Recognition::DATA },
    markdown: MarkdownSupport::Modelled(|tree| file_routes::load(tree, &ROUTING)),
    ..Generator::USUAL
};

const ROUTING: FileRouting = FileRouting {
    dialect: Dialect { templates: Templates::Wiki, ..Dialect::GITHUB },
    slugs: SlugCertainty::AnyCase,
    theme_anchors: &["wiki-body", "wiki-wrapper"],
    page_extensions: &[
        "md",
        "markdown",
        "mediawiki",
        "wiki",
        "rst",
        "rest",
        "asciidoc",
        "adoc",
        "textile",
        "org",
        "creole",
        "rdoc",
        "pod",
    ],
    index_names: &[],
    writes: &["", "/_pages", "/_history", "/_new", "/*/_{history,edit}"],
    route_of: |path| format!("/{}", file_name(path)),
    folds_names: true,
    configure,
    ..FileRouting::USUAL
};

fn configure(tree: &SourceTree<'_>, layout: &mut Layout) {
    let has_sidebar = tree.has(&format!("{}_Sidebar.md", tree.folder));
    if tree.has_config() && !has_sidebar && !is_clone_of_wiki(tree) {
        layout.content.clear();
    }
    layout.special_link = |written| {
        let leaves =
            written.starts_with('/') || written.starts_with("../") || written.starts_with("wiki/");
        leaves.then_some("that start above the wiki, on GitHub")
    };
}

fn is_clone_of_wiki(tree: &SourceTree<'_>) -> bool {
    let settings = ProjectFiles::DISK.text(&tree.site.root().join(".git/config"));
    let settings = settings.ok().flatten().unwrap_or_default();
    // A wiki that is a submodule is listed here too, under another heading.
    let mut remotes = settings.split('[').filter(|section| section.starts_with("remote "));
    tree.folder == "/"
        && remotes.any(|remote| {
            remote.lines().any(|line| line.trim_end().trim_end_matches(".git").ends_with(".wiki"))
        })
}
