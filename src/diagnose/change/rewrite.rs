//! Writes a broken link anew, in its own style. A text counts only if it works in the present site.

use super::earlier_target::EarlierFile;
use super::{BrokenLink, SiteVersions};
use crate::diagnose::respell;
use crate::extract::Link;
use crate::host::Answer;
use crate::links::{LinkBase, LinkRequest, Lookup, look_up};
use crate::project::Server;
use crate::resolve::{Base, Href, ParentSteps, addresses_like, decode_path};
use crate::site::{FileId, split_name};

/// The link without its fragment, leading to `file`. That file must have the anchor for `fragment`.
pub(super) fn to_file(
    link: &BrokenLink<'_>,
    sites: SiteVersions<'_>,
    earlier: &EarlierFile,
    file: FileId,
    fragment: &str,
) -> Option<String> {
    let deployment = sites.now;
    let request = &link.request;
    if stays_in(request, file) {
        return link.finds_anchor(request, file, fragment).then(String::new);
    }
    let mut candidates = vec![request.href.to_owned()];
    // A generator may serve the file at an address too, but a link to a source should stay one.
    if names_source_file(link, sites.earlier.site().name(earlier.file)) {
        candidates.extend(from_source_to(link, &deployment.site().path(file)));
    }
    let lookup = look_up(deployment, request);
    if let Some(served) = lookup.server.own_number(file) {
        for address in addresses_in_style(earlier, lookup.server, served) {
            candidates.extend(respell(request, &lookup, &address, ParentSteps::Shortest));
        }
    }
    candidates.into_iter().find(|href| {
        let arrives = look_up_as(link, href, fragment, |request, lookup| {
            is_answered_by(lookup, file) && link.finds_anchor(request, file, fragment)
        });
        arrives == Some(true)
    })
}

/// Whether the link leads to `file` as it is written, whatever its fragment.
pub(super) fn reaches(link: &BrokenLink<'_>, file: FileId) -> bool {
    stays_in(&link.request, file)
        || is_answered_by(&look_up(link.document.deployment, &link.request), file)
}

/// Whether the link is only a fragment, in `page`.
fn stays_in(request: &LinkRequest<'_>, page: FileId) -> bool {
    request.href.is_empty() && !request.from.has_base_element && request.from.page == Some(page)
}

fn is_answered_by(lookup: &Lookup<'_>, file: FileId) -> bool {
    let answer = lookup.response.as_ref().map(|response| &response.answer);
    matches!(answer, Some(&Answer::File(served)) if lookup.server.in_graph(served) == file)
}

/// The addresses that the file `served` may have on `server`, those most like the old link first.
fn addresses_in_style(earlier: &EarlierFile, server: &Server, served: FileId) -> Vec<Vec<u8>> {
    let path = server.site.path(served);
    let address = server.host.address_of(&server.site, served);
    let mut addresses = addresses_like(&earlier.asked, &earlier.served, &path);
    addresses.extend(addresses_like(&earlier.asked, &earlier.address, &address));
    // A link that did not name the file outright does so only as a last resort.
    if earlier.asked != earlier.served {
        addresses.sort_by_key(|address| *address == path);
    }
    addresses
}

/// The link without its fragment, leading to the folder at `site_path` of the site's own files.
pub(super) fn to_folder(link: &BrokenLink<'_>, site_path: &[u8]) -> Option<String> {
    let lookup = look_up(link.document.deployment, &link.request);
    let href = respell(&link.request, &lookup, site_path, ParentSteps::Shortest)?;
    let arrives = look_up_as(link, &href, "", |_, lookup| {
        lookup.site_path() == Some(site_path)
            && lookup.response.as_ref().is_some_and(|response| response.answer.works())
    });
    arrives?.then_some(href)
}

/// Where the link leads if it is written as `href`, as messages give it.
pub(super) fn shown_target(link: &BrokenLink<'_>, href: &str) -> String {
    let label = look_up_as(link, href, "", |request, lookup| lookup.label(request.from.server));
    label.flatten().unwrap_or_else(|| href.to_owned())
}

/// Whether the link is a path from its Markdown file to another file, as `../img/a.png` is and the
/// route `../setup/` is not. A link that is only a fragment may become such a path.
fn names_source_file(link: &BrokenLink<'_>, target_name: &[u8]) -> bool {
    let href = Href::split(link.request.href);
    let path = decode_path(href.path);
    link.document.markdown.is_some()
        && href.is_path_relative()
        && (path.is_empty() || split_name(&path).1 == target_name)
}

/// The link as a path from its own file to the file at `site_path`.
fn from_source_to(link: &BrokenLink<'_>, site_path: &[u8]) -> Option<String> {
    let own = &link.document.deployment.own;
    let source = own.site.path(link.document.document.file()?);
    let base = Base::new(&own.base_url, source, None);
    let href =
        base.respell(link.request.href, &own.base_url.url_path(site_path), ParentSteps::Shortest);
    Some(link.request.with_leading_dot(href))
}

/// Looks the link up as if it were written as `href`. `None` if only a build could judge that.
fn look_up_as<T>(
    link: &BrokenLink<'_>,
    href: &str,
    fragment: &str,
    then: impl FnOnce(&LinkRequest<'_>, &Lookup<'_>) -> T,
) -> Option<T> {
    let deployment = link.document.deployment;
    let mut from = link.request.from;
    let rendered;
    // A renderer chooses a link's base by the link's text, so it is asked again.
    if let Some(markdown) = link.document.markdown {
        let written = Link { href: [href, fragment].concat().into(), ..link.written.clone() };
        let file = link.document.document.file()?;
        let renderers = deployment.markdown.as_ref()?;
        let page = from.page?;
        let start = renderers.start(&deployment.own, page, file, markdown, &written);
        rendered = LinkBase::of_start(page, start)?;
        from = &rendered;
    }
    let request = LinkRequest { href, role: link.request.role, is_hint: false, from };
    Some(then(&request, &look_up(deployment, &request)))
}
