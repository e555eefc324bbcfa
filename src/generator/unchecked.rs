//! Generators whose routes are not modelled. A link is judged only if it names a file beside the
//! page, or a source or an image that the repository has nowhere.

use std::sync::OnceLock;

use foldhash::HashSet;

use super::excuses::Excuses;
use super::link::MarkdownLink;
use super::renderer::Renderer;
use super::route::Route;
use super::row::Generator;
use super::source_path::{file_name, folder_and_stem, has_capital_name};
use super::source_tree::{SourceTree, text};
use super::start::Start;
use crate::extract::Role;
use crate::extract::config::has_front_matter;
use crate::extract::markdown::{Dialect, Form, Templates};
use crate::model::readable;
use crate::site::FileId;

struct UncheckedRoutes {
    pages: Vec<(FileId, Dialect)>,
    reason: String,
    /// The generator's config, which may copy or write files.
    config_text: String,
    /// The names of the repository's files, in lower case and up to their first dot.
    known_names: OnceLock<HashSet<String>>,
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
            || has_front_matter(&tree.text(file))
        {
            pages.push((file, Dialect::ANY));
        }
    }
    Box::new(UncheckedRoutes {
        pages,
        reason: format!("to routes of {}", generator.name),
        config_text: tree.file_of(&tree.config).map(|file| tree.text(file)).unwrap_or_default(),
        known_names: OnceLock::new(),
        excuses: Excuses::default(),
    })
}

/// For a project whose generator reads none of its Markdown.
pub(super) fn without_pages() -> Box<dyn Renderer> {
    Box::new(UncheckedRoutes {
        pages: Vec::new(),
        reason: String::new(),
        config_text: String::new(),
        known_names: OnceLock::new(),
        excuses: Excuses::default(),
    })
}

/// Such as `README.md` or `CODE_OF_CONDUCT.md` in the repository's root.
fn is_for_github(tree: &SourceTree<'_>, path: &str) -> bool {
    tree.folder == "/" && path.rfind('/') == Some(0) && has_capital_name(path)
}

fn short_name(path: &str) -> String {
    file_name(path).split('.').next().unwrap_or_default().to_lowercase()
}

impl UncheckedRoutes {
    /// Whether the link names a source or an image, in a folder that exists, that no generator could
    /// find or make: no file has such a name, and neither the config nor the page's code mentions it.
    fn names_lost_file(&self, link: &MarkdownLink<'_, '_>) -> bool {
        let site = &link.repository.site;
        let Some(target) = link.target(&link.page_path()) else { return false };
        let target = readable(&target);
        let is_image = link.role == Role::Asset && link.form == Form::Markdown;
        if !link.names_markdown() && !is_image
            || link.href.path.starts_with(['@', '~', '$', '{', '|', ':'])
            || site.find(folder_and_stem(&target).0.as_bytes()).is_none()
        {
            return false;
        }
        let known_names = self
            .known_names
            .get_or_init(|| site.files().map(|file| short_name(&site.label(file))).collect());
        let name = short_name(&target);
        let page = text(site, link.page);
        let is_written_by_page =
            is_image && (page.contains("```@") || page.matches(file_name(&target)).count() > 1);
        !known_names.contains(&name)
            && !self.config_text.to_lowercase().contains(&name)
            && !is_written_by_page
    }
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
        if link.href.origin == "xref:" {
            Start::Unchecked(&self.reason)
        } else if link.has_no_local_path()
            || names_file
                && !link.is_absolute()
                && (link.finds_file(&link.repository.site, &address) || self.names_lost_file(link))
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

    fn reads_page_bodies(&self) -> bool {
        false
    }
}
