//! A link changed to lead to another path of its server.

use crate::extract::Role;
use crate::links::{LinkRequest, Lookup};
use crate::resolve::{self, Imported, Route, Target, encode_path, is_bare};

/// `None` if the link cannot say that path, as when an import map decides a part of it.
pub(crate) fn respell(
    ask: &LinkRequest<'_>,
    lookup: &Lookup<'_>,
    site_path: &[u8],
    route: Route,
) -> Option<String> {
    let (base, base_url) = (&ask.from.base, &lookup.server.base_url);
    let url_path = base_url.url_path(site_path);
    if let (Imported::Prefixed { length, .. }, Target::Own(old)) = (&lookup.import, &lookup.target)
    {
        let (prefix, rest) = ask.href.split_at_checked(*length)?;
        let mapped = old.strip_suffix(&*resolve::decode_path(resolve::Href::split(rest).path))?;
        return Some(
            [
                prefix,
                &encode_path(url_path.strip_prefix(mapped)?),
                resolve::Href::split(rest).query,
            ]
            .concat(),
        );
    }
    if matches!(lookup.import, Imported::Exact(_)) {
        return None;
    }
    let href = base.respell(ask.href, &url_path, route);
    Some(if ask.role == Role::Import && is_bare(&href) { format!("./{href}") } else { href })
}
