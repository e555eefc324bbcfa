//! Links from the server's root, on a site whose config does not say under which path it is served.

use super::link::MarkdownLink;
use super::start::Start;
use crate::host::Server;

/// As in `/en/latest/`.
const DEEPEST_PREFIX: usize = 2;

/// For a link such as `/project/guide/`, where the site has `/guide/` and no folder `/project/`.
pub(super) fn start<'a>(site: &Server, link: &MarkdownLink<'_, '_>) -> Option<Start<'a>> {
    if !link.is_absolute() {
        return None;
    }
    let path = link.target(b"/")?;
    let slashes = Vec::from_iter(memchr::memchr_iter(b'/', &path).skip(1).take(DEEPEST_PREFIX));
    let has_prefix = site.site.find(&path[..*slashes.first()?]).is_none()
        && !site.serves(&path)
        && slashes.iter().map(|&at| &path[at..]).any(|rest| rest != b"/" && site.has_file(rest));
    has_prefix.then_some(Start::Unchecked("under a sub-path that the config does not give"))
}
