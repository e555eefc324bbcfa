//! Links from the server's root, on a site whose config does not say under which path it is served.

use std::sync::Arc;

use super::link::MarkdownLink;
use super::repository_urls::RepositoryUrls;
use super::source_path::{file_name, join};
use super::start::Start;
use crate::host::{Numbering, Server};
use crate::model::decode_path;
use crate::resolve::Href;
use crate::site::{Entry, Site, segments};

/// Why such a link is not checked.
pub(crate) const UNDER_UNKNOWN_PREFIX: &str = "under a sub-path that the config does not give";
const UNDER_PREFIX: Start<'_> = Start::Unchecked(UNDER_UNKNOWN_PREFIX);
/// As in `/en/latest/`.
const DEEPEST_PREFIX: usize = 2;

/// For a link such as `/project/guide/`, where the site has `/guide/` and no folder `/project/`.
pub(super) fn start<'a>(site: &Server, link: &MarkdownLink<'_, '_>) -> Option<Start<'a>> {
    has_prefix(site, &link.repository.site, link.href).then_some(UNDER_PREFIX)
}

/// The same for a link that a renderer has placed already. A path among the sources has no prefix.
pub(super) fn in_place_of<'a>(
    start: &Start<'_>,
    repository: &Arc<Site>,
    href: Href<'_>,
) -> Option<Start<'a>> {
    let Start::On { server, .. } = start else { return None };
    let is_built = matches!(server.numbering, Numbering::Originals { .. });
    (is_built && has_prefix(server, repository, href)).then_some(UNDER_PREFIX)
}

fn has_prefix(site: &Server, repository: &Arc<Site>, href: Href<'_>) -> bool {
    if !href.origin.is_empty() || !href.path.starts_with('/') {
        return false;
    }
    let Some(path) = join(b"/", &decode_path(href.path)) else { return false };
    let Some(first) = segments(&path).next() else { return false };
    if has_top_name(&site.site, first) || site.serves(&path) {
        return false;
    }
    // Any `/name/` would work as the home page, so that name must be the repository's.
    if segments(&path).count() == 1 {
        let name = RepositoryUrls::of(repository).name;
        return name.is_some_and(|name| file_name(&name).as_bytes() == first);
    }
    let slashes = memchr::memchr_iter(b'/', &path).skip(1).take(DEEPEST_PREFIX);
    slashes.map(|at| &path[at..]).any(|rest| rest != b"/" && site.has_file(rest))
}

/// In any letter case.
fn has_top_name(site: &Site, name: &[u8]) -> bool {
    let Some(Entry::Folder(root)) = site.find(b"/") else { return false };
    let root = site.folder(root);
    root.child(name).is_some() || root.children_like(name).next().is_some()
}
