//! Pages that are written for a site, though no known generator takes them: a script copies them
//! into the site, another repository builds them, or they are a template for new projects.

use super::discover::FoundRenderer;
use super::link::MarkdownLink;
use super::source_path::{folder_and_stem, has_capital_name};
use super::source_tree::text;
use super::start::Start;
use crate::extract::config::Config;
use crate::model::{MarkdownKind, readable};
use crate::site::{FileId, Site};

const ROUTE: Start<'_> = Start::Unchecked("to a site's routes, from pages of no known generator");
/// What a route lacks of its source's path.
const SOURCE_ENDINGS: [&str; 7] =
    [".md", ".mdx", ".qmd", "/index.md", "/index.mdx", "/_index.md", "/README.md"];
const STATIC_FOLDERS: [&str; 3] = ["", "/public", "/static"];

/// For a link that leads nowhere on GitHub, and that works as a route of a site.
pub(super) fn start<'a>(link: &MarkdownLink<'_, '_>, sites: &[FoundRenderer]) -> Option<Start<'a>> {
    let names_file = link.names_markdown() || link.names_asset();
    let site = &link.repository.site;
    let is_pandoc = MarkdownKind::of(site.name(link.page)) == Some(MarkdownKind::Pandoc);
    if is_pandoc && link.href.origin.is_empty() && link.href.path.starts_with(['`', '@']) {
        return Some(Start::Unchecked("that a filter or a script resolves"));
    }
    if link.has_no_local_path() || names_file && !link.is_absolute() {
        return None;
    }
    let page = link.page_path();
    let target = link.target(&page)?;
    if site.find(&target).is_some() || link.finds_file(site, &page) {
        return None;
    }
    let page = readable(&page);
    let target = readable(&target);
    let is_for_site = is_written_for_site(site, link.page);
    let works = if link.is_absolute() {
        let may_be_route = is_for_site || !names_file && !has_capital_name(&page);
        let mut roots = page.match_indices('/').map(|(at, _)| &page[..at]);
        // Only a build of Quarto or R Markdown shows where its root is.
        is_pandoc
            || may_be_route
                && (roots.any(|root| (is_for_site || !root.is_empty()) && has(site, root, &target))
                    || is_address_in(sites, &target))
    } else {
        let (folder, stem) = folder_and_stem(&page);
        let from_address = link.target(format!("{folder}{stem}/").as_bytes());
        is_for_site
            && (has_source(site, &target)
                || from_address.is_some_and(|it| has_source(site, &readable(&it))))
    };
    works.then_some(ROUTE)
}

/// GitHub shows `{#id}` after a heading as text, and nearly every generator makes it the anchor.
pub(super) fn excuse_anchor(site: &Site, page: FileId, anchor: &str) -> Option<&'static str> {
    if page.index() >= site.file_count() {
        return None;
    }
    let id = format!("{{#{anchor}}}");
    let is_set = text(site, page).lines().any(|line| line.starts_with('#') && line.contains(&id));
    (is_set && is_written_for_site(site, page))
        .then_some("to the ids of headings, in pages of no known generator")
}

fn is_written_for_site(site: &Site, page: FileId) -> bool {
    site.name(page).ends_with(b".mdx")
        || Config::from_front_matter(&text(site, page)).is_ok_and(|it| it.get("title").is_some())
}

/// Whether a site whose sources lie in `root` would serve the path.
fn has(site: &Site, root: &str, path: &str) -> bool {
    has_source(site, &[root, path].concat())
        || STATIC_FOLDERS.iter().any(|folder| is_file(site, &[root, folder, path].concat()))
}

fn has_source(site: &Site, path: &str) -> bool {
    SOURCE_ENDINGS.iter().any(|ending| is_file(site, &[route_of(path), ending].concat()))
}

fn is_file(site: &Site, path: &str) -> bool {
    site.find(path.as_bytes()).is_some_and(|entry| entry.file().is_some())
}

fn is_address_in(sites: &[FoundRenderer], path: &str) -> bool {
    let mut routes = sites.iter().flat_map(|site| site.renderer.routes());
    routes.any(|it| it.left_out.is_none() && route_of(&it.address) == route_of(path))
}

/// `/a` for `/a/`, `/a.html` and `/a/index.html`.
fn route_of(address: &str) -> &str {
    address.trim_end_matches(".html").trim_end_matches("/index").trim_end_matches('/')
}
