//! Addresses in running text, as GitHub Flavored Markdown finds them.

use std::borrow::Cow;

use super::dialect::Dialect;
use crate::extract::{Link, Role, Syntax};

/// Adds the addresses in `prose`, a slice of `text` with no markup.
pub(super) fn collect<'a>(
    text: &'a str,
    prose: &'a str,
    dialect: &Dialect,
    links: &mut Vec<Link<'a>>,
) {
    if !prose.contains("://") && !prose.contains("www.") {
        return;
    }
    for address in prose.split_whitespace().flat_map(addresses_in) {
        if dialect.bare_urls_need_domain && !has_domain(address) {
            continue;
        }
        let href = match address.starts_with("www.") {
            true => Cow::Owned(format!("http://{address}")),
            false => Cow::Borrowed(address),
        };
        let span = Link::bare(text, address).span;
        links.push(Link { href, span, syntax: Syntax::Markdown, role: Role::Click });
    }
}

fn has_domain(address: &str) -> bool {
    let after_scheme = address.split_once("://").map_or(address, |(_, rest)| rest);
    let host = after_scheme.split([':', '/', '?', '#']).next().unwrap_or_default();
    host.rsplit_once('.').is_some_and(|(_, end)| end.starts_with(|c: char| c.is_ascii_lowercase()))
}

/// A `<` ends an address. An address after `<` needs its scheme, so `<www.a.example>` is only text.
fn addresses_in(word: &str) -> impl Iterator<Item = &str> {
    let parts = word.split('<').enumerate();
    parts.filter_map(|(index, part)| {
        address_in(part).filter(|address| index == 0 || !address.starts_with("www."))
    })
}

fn address_in(word: &str) -> Option<&str> {
    let unmarked = word.trim_start_matches(['*', '_', '~', '(']);
    let (start, host) = if let Some(host) = unmarked.strip_prefix("www.") {
        (word.len() - unmarked.len(), host)
    } else {
        let (before, host) = word.split_once("://")?;
        let start = before.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len();
        let is_web = ["http", "https"].iter().any(|web| before[start..].eq_ignore_ascii_case(web));
        is_web.then_some((start, host))?
    };
    host.starts_with(char::is_alphanumeric).then(|| without_punctuation(&word[start..]))
}

/// Drops what belongs to the sentence: final marks, and brackets that the address did not open.
pub(in crate::extract) fn without_punctuation(mut address: &str) -> &str {
    let mut unopened = address.matches(')').count().saturating_sub(address.matches('(').count());
    loop {
        address = address.trim_end_matches(['?', '!', '.', ',', ':', '*', '_', '~', '\'', '"']);
        if let Some(rest) = address.strip_suffix(';') {
            let before_name = rest.trim_end_matches(|c: char| c.is_ascii_alphabetic());
            address = before_name.strip_suffix('&').unwrap_or(rest);
        } else if let Some(rest) = address.strip_suffix(')').filter(|_| unopened > 0) {
            (address, unopened) = (rest, unopened - 1);
        } else {
            return address;
        }
    }
}
