//! Warnings and opt-in advice about links that work.

use super::Fault;
use super::respell::respell;
use crate::Rule;
use crate::extract::Role;
use crate::host::Answer;
use crate::links::{LinkRequest, Lookup};
use crate::model::{Levels, Problem, Safety, readable};
use crate::resolve::{Href, Imported, ParentSteps, Target, encode_path, push_encoded};

/// Adds each fault that applies and whose rule is on, the weightiest first.
pub(super) fn add(
    faults: &mut Vec<Fault>,
    levels: &Levels,
    request: &LinkRequest<'_>,
    lookup: &Lookup<'_>,
) {
    if levels.is_on(Rule::Backslash) && matches!(lookup.target, Target::Own(_) | Target::Web(_)) {
        faults.extend(
            with_slashes(request.href)
                .map(|href| Fault::new(Problem::Backslash, Some(href), Safety::Safe)),
        );
    }
    if levels.is_on(Rule::InsecureLink) && is_http(request.href) && is_public(request.href) {
        faults.push(Fault::guessed(Problem::Insecure, Some(over_https(request.href))));
    }
    if let Target::Web(url) = &lookup.target {
        faults.extend(super::outside::beside_prefix(request, lookup, url));
    }
    let Target::Own(path) = &lookup.target else { return };
    if levels.is_on(Rule::RelativeIn404) && request.from.served_at_any_depth {
        faults.extend(relative_in_error_page(request.href, path));
    }
    if levels.is_on(Rule::AbsoluteSelfLink) && request.role == Role::Click {
        faults.extend(absolute_self_link(request.href));
    }
    if levels.is_on(Rule::UnencodedCharacter) {
        faults.extend(unencoded(request.href));
    }
    if levels.is_on(Rule::RedirectedLink) {
        faults.extend(redirected(request, lookup, path));
    }
}

fn is_http(href: &str) -> bool {
    href.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("http:"))
}

fn over_https(href: &str) -> String {
    format!("https:{}", &href[5..])
}

fn is_public(href: &str) -> bool {
    const LOCAL_ENDINGS: [&str; 6] =
        [".local", ".localhost", ".lan", ".internal", ".home.arpa", ".onion"];
    match url::Url::parse(href).as_ref().map(url::Url::host) {
        Ok(Some(url::Host::Domain(name))) => {
            name.contains('.') && !LOCAL_ENDINGS.iter().any(|ending| name.ends_with(ending))
        }
        Ok(Some(url::Host::Ipv4(ip))) => {
            !(ip.is_private() || ip.is_loopback() || ip.is_link_local() || ip.is_unspecified())
        }
        Ok(Some(url::Host::Ipv6(ip))) => {
            !(ip.is_loopback() || ip.is_unique_local() || ip.is_unicast_link_local())
        }
        _ => false,
    }
}

/// Browsers upgrade images and media to https, and refuse the rest.
pub(super) fn mixed_content(request: &LinkRequest<'_>, lookup: &Lookup<'_>) -> Option<Fault> {
    let (href, is_as_written) = match &lookup.import {
        Imported::Exact(url) | Imported::Prefixed { url, .. } => (url.as_str(), false),
        _ => (request.href, true),
    };
    use Role::{Font, Frame, Import, PageScript, PageWorker, Script, Style, Worker};
    let is_refused = matches!(
        request.role,
        Script | Import | PageScript | Worker | PageWorker | Style | Font | Frame
    ) && is_http(href)
        && request.from.server.base_url.origin().is_some_and(|origin| origin.starts_with("https:"))
        && url::Url::parse(href).is_ok_and(|url| !crate::resolve::is_loopback(&url));
    is_refused.then(|| {
        Fault::guessed(
            Problem::MixedContent { url: href.to_owned() },
            is_as_written.then(|| over_https(href)),
        )
    })
}

/// The link with a slash for each backslash before its query, if it has any.
pub(super) fn with_slashes(href: &str) -> Option<String> {
    memchr::memchr(b'\\', href.as_bytes())?;
    let (before, query) = href.split_at(href.len() - Href::split(href).query.len());
    before.contains('\\').then(|| before.replace('\\', "/") + query)
}

fn relative_in_error_page(href: &str, url_path: &[u8]) -> Option<Fault> {
    let href = Href::split(href);
    (href.is_path_relative() && !href.path.is_empty()).then(|| {
        Fault::guessed(Problem::RelativeInErrorPage, Some(encode_path(url_path) + href.query))
    })
}

fn absolute_self_link(href: &str) -> Option<Fault> {
    let Href { origin, path, query, .. } = Href::split(href);
    let suggestion = format!("/{}{query}", path.trim_start_matches('/'));
    (!origin.is_empty()).then(|| Fault::guessed(Problem::AbsoluteSelfLink, Some(suggestion)))
}

fn unencoded(href: &str) -> Option<Fault> {
    let Href { origin, path, query, .. } = Href::split(href);
    let mut encoded = String::new();
    for byte in path.bytes() {
        if byte == b' ' || !byte.is_ascii() {
            push_encoded(&mut encoded, &[byte])
        } else {
            encoded.push(byte.into())
        }
    }
    (encoded != path)
        .then(|| Fault::guessed(Problem::Unencoded, Some([origin, &encoded, query].concat())))
}

fn redirected(request: &LinkRequest<'_>, lookup: &Lookup<'_>, url_path: &[u8]) -> Option<Fault> {
    let response = lookup.response.as_ref().filter(|response| response.answer.works())?;
    let (to, suggestion) = match &response.answer {
        Answer::Elsewhere(url) => (url.clone(), Some(url.clone())),
        _ => {
            // `/blog` is redirected to `/blog/`.
            let adds_slash =
                (url_path.len() < lookup.server.base_url.prefix().len()).then_some(&b"/"[..]);
            let to = response.redirected_to.as_deref().or(adds_slash)?;
            (lookup.server.show(to), respell(request, lookup, to, ParentSteps::Shortest))
        }
    };
    Some(Fault::guessed(
        Problem::Redirected { path: readable(url_path).into_owned(), to },
        suggestion,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suggested(fault: Option<Fault>) -> Option<String> {
        Some(fault?.suggestion?.href)
    }

    #[test]
    fn a_query_keeps_its_backslashes_and_spaces() {
        assert_eq!(with_slashes(r"a\b?c\d").as_deref(), Some(r"a/b?c\d"));
        assert_eq!(with_slashes(r"a?c\d"), None);
        assert_eq!(suggested(unencoded("é b?c d")).as_deref(), Some("%C3%A9%20b?c d"));
    }
}
