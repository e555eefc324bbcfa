//! Rewrites a link to lead to another path of its server, in the link's own style.

use crate::links::{LinkRequest, Lookup};
use crate::resolve::{Href, Imported, ParentSteps, Target, decode_path, encode_path};

/// `None` if the link cannot say that path, as when an import map decides a part of it.
pub(crate) fn respell(
    request: &LinkRequest<'_>,
    lookup: &Lookup<'_>,
    site_path: &[u8],
    steps: ParentSteps,
) -> Option<String> {
    let url_path = lookup.server.base_url.url_path(site_path);
    if let Imported::Prefixed { length, .. } = &lookup.import
        && let Target::Own(old) = &lookup.target
    {
        // An import map turns the link's prefix into a folder. Only the rest of the link can change.
        let (prefix, rest) = request.href.split_at_checked(*length)?;
        let rest = Href::split(rest);
        let mapped_folder = old.strip_suffix(&*decode_path(rest.path))?;
        let new_rest = encode_path(url_path.strip_prefix(mapped_folder)?);
        return Some([prefix, &new_rest, rest.query].concat());
    }
    if matches!(lookup.import, Imported::Exact(_)) {
        return None;
    }
    let href = request.from.base.respell(request.href, &url_path, steps);
    Some(request.with_leading_dot(href))
}
