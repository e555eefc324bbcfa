//! Warnings and opt-in advice about links that work.

use super::{Judge, Query};
use crate::Rule;
use crate::extract::Role;
use crate::model::Fault;
use crate::model::readable;
use crate::resolve::{Href, Route, Target, encode_path, push_encoded};

/// Where a link is redirected to.
pub(super) enum Destination {
    Path(Vec<u8>),
    Url(String),
}

impl Judge<'_> {
    /// Each fault that applies and whose rule is on, the weightiest first.
    pub(super) fn advice(
        &self,
        link: &Query<'_>,
        target: &Target,
        redirect: Option<Destination>,
    ) -> Vec<Fault> {
        let is_on = |rule| self.levels.is_on(rule);
        let mut faults = Vec::new();
        if is_on(Rule::Backslash) && matches!(target, Target::Own(_) | Target::Web(_)) {
            faults.extend(backslash(link.href));
        }
        let Target::Own(path) = target else { return faults };
        if is_on(Rule::RelativeIn404) && link.floats {
            faults.extend(relative_in_error_page(link.href, path));
        }
        if is_on(Rule::AbsoluteSelfLink) && link.role == Role::Click {
            faults.extend(absolute_self_link(link.href));
        }
        if is_on(Rule::UnencodedCharacter) {
            faults.extend(unencoded(link.href));
        }
        if let Some(destination) = redirect.filter(|_| is_on(Rule::RedirectedLink)) {
            let (shown, suggestion) = match destination {
                Destination::Path(path) => {
                    (self.show(&path), self.respell(link, &path, Route::Shortest))
                }
                Destination::Url(url) => (url.clone(), url),
            };
            let message = format!("{} redirects to {shown}", readable(path));
            faults.push(Fault::new(Rule::RedirectedLink, message).guessing(Some(suggestion)));
        }
        faults
    }
}

fn general(rule: Rule, message: &str, suggestion: String) -> Fault {
    Fault::new(rule, message).in_family(message).guessing(Some(suggestion))
}

fn backslash(href: &str) -> Option<Fault> {
    memchr::memchr(b'\\', href.as_bytes())?;
    let (before, query) = href.split_at(href.len() - Href::split(href).query.len());
    let message = "browsers read `\\` as `/`, and other clients do not";
    let fault = general(Rule::Backslash, message, before.replace('\\', "/") + query);
    before.contains('\\').then_some(Fault { certain: true, ..fault })
}

fn relative_in_error_page(href: &str, url_path: &[u8]) -> Option<Fault> {
    let href = Href::split(href);
    let message = "the error page is served at any depth, where a relative path leads elsewhere";
    (href.is_path_relative() && !href.path.is_empty())
        .then(|| general(Rule::RelativeIn404, message, encode_path(url_path) + href.query))
}

fn absolute_self_link(href: &str) -> Option<Fault> {
    let Href { origin, path, query, .. } = Href::split(href);
    let message = "the link names the site's own domain, and would not follow the site to another";
    let suggestion = format!("/{}{query}", path.trim_start_matches('/'));
    (!origin.is_empty()).then(|| general(Rule::AbsoluteSelfLink, message, suggestion))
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
    let message = "the path has a raw space or non-ASCII letter";
    (encoded != path)
        .then(|| general(Rule::UnencodedCharacter, message, [origin, &encoded, query].concat()))
}
