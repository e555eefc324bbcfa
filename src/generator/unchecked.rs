//! Generators whose routes are not modelled. Only a link to a file beside the page is judged.

use super::excuses::Excuses;
use super::link::MarkdownLink;
use super::renderer::Renderer;
use super::route::Route;
use super::row::Generator;
use super::source_path::has_capital_name;
use super::source_tree::SourceTree;
use super::start::Start;
use crate::extract::markdown::{Dialect, Templates, front_matter};
use crate::site::FileId;

struct UncheckedRoutes {
    pages: Vec<(FileId, Dialect)>,
    reason: String,
    excuses: Excuses,
}

/// The generator's pages are the Markdown files in `folders`, and those with front matter.
pub(super) fn load(
    tree: &SourceTree<'_>,
    generator: &Generator,
    folders: &[&str],
) -> Box<dyn Renderer> {
    let named = tree.config.text("contentDir");
    let named = named.map(|folder| format!("/{}/", folder.trim_matches(['.', '/'])));
    let mut pages = Vec::new();
    for (path, file) in tree.files_in(&tree.folder) {
        if !tree.is_markdown(file) || path.contains("/.") && !path.ends_with(".mdx") {
            continue;
        }
        let mut folders = folders.iter().copied().chain(named.as_deref());
        if path.ends_with(".mdx") {
            pages.push((file, Dialect { mdx: true, templates: Templates::None, ..Dialect::ANY }));
        } else if folders.any(|folder| path.starts_with(folder)) && !is_for_github(tree, &path)
            || front_matter(&tree.text(file)).0.is_some()
        {
            pages.push((file, Dialect::ANY));
        }
    }
    Box::new(UncheckedRoutes {
        pages,
        reason: format!("to routes of {}", generator.name),
        excuses: Excuses::default(),
    })
}

/// For a project whose generator reads none of its Markdown.
pub(super) fn without_pages() -> Box<dyn Renderer> {
    Box::new(UncheckedRoutes {
        pages: Vec::new(),
        reason: String::new(),
        excuses: Excuses::default(),
    })
}

/// Such as `README.md` or `CODE_OF_CONDUCT.md` in the repository's root.
fn is_for_github(tree: &SourceTree<'_>, path: &str) -> bool {
    tree.folder == "/" && path.rfind('/') == Some(0) && has_capital_name(path)
}

impl Renderer for UncheckedRoutes {
    fn pages(&self) -> Vec<(FileId, Dialect)> {
        self.pages.clone()
    }

    fn routes(&self) -> &[Route] {
        &[]
    }

    fn start<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        let address = link.page_path();
        // `license` and `about.html` may be routes that the generator spells in lower case.
        let names_file = link.names_asset() || link.names_markdown();
        if link.has_no_local_path()
            || names_file && !link.is_absolute() && link.finds_file(&link.repository.site, &address)
        {
            Start::on(link.repository, address)
        } else {
            Start::Unchecked(&self.reason)
        }
    }

    fn excuses(&self) -> &Excuses {
        &self.excuses
    }

    fn excuse_anchor(&self, _: FileId, _: &str) -> Option<&str> {
        Some(&self.reason)
    }
}
