//! The link as written, cut into parts without changing any.

use crate::extract::position;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Href<'a> {
    /// The scheme and host, where the link names them.
    pub origin: &'a str,
    pub path: &'a str,
    /// With its `?`.
    pub query: &'a str,
    /// With its `#`.
    pub fragment: &'a str,
}

const SLASHES: [char; 2] = ['/', '\\'];

/// The link without its fragment, and the fragment with its `#`.
#[inline(always)]
pub(crate) fn split_fragment(href: &str) -> (&str, &str) {
    match href.starts_with('#') {
        true => ("", href),
        false => href.split_at(position(href.as_bytes(), b'#').unwrap_or(href.len())),
    }
}

impl<'a> Href<'a> {
    pub(crate) fn split(href: &'a str) -> Self {
        let (rest, fragment) = split_fragment(href);
        let (rest, query) = rest.split_at(rest.find('?').unwrap_or(rest.len()));
        let after_scheme = &rest[scheme(rest).map_or(0, |scheme| scheme.len() + 1)..];
        let host = after_scheme.strip_prefix(SLASHES).and_then(|rest| rest.strip_prefix(SLASHES));
        let path = match host.map(|host| host.trim_start_matches(SLASHES)) {
            Some(host) => &host[host.find(SLASHES).unwrap_or(host.len())..],
            None => after_scheme,
        };
        Self { origin: &rest[..rest.len() - path.len()], path, query, fragment }
    }

    /// Whether where it leads depends on the folder of the page.
    pub(crate) fn is_path_relative(&self) -> bool {
        self.origin.is_empty() && !self.path.starts_with(SLASHES)
    }
}

pub(crate) fn scheme(href: &str) -> Option<&str> {
    let end = href.find(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '+' | '-' | '.'))?;
    let starts_with_letter = href.starts_with(|c: char| c.is_ascii_alphabetic());
    (starts_with_letter && href[end..].starts_with(':')).then(|| &href[..end])
}
