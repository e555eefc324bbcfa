//! Where a link's destination is written. pulldown-cmark gives only the span of the whole link.

use std::borrow::Cow;

use crate::extract::{Link, Role, Syntax, characters};

/// The link of `[text](destination)`, whose text ends at or just after `text_end`.
pub(super) fn inline<'a>(text: &'a str, text_end: usize, href: &str, role: Role) -> Link<'a> {
    let opener = text.as_bytes()[text_end..].windows(2).position(|pair| pair == b"](");
    let opener = opener.map_or(text_end, |at| text_end + at + 2);
    after(text, opener, href, role)
}

/// The link of `[label]: destination`, which begins at `start`.
pub(super) fn defined<'a>(text: &'a str, start: usize, href: &str, role: Role) -> Link<'a> {
    after(text, after_label(text, start), href, role)
}

/// The offset after the `[label]:` that begins at `start`.
pub(super) fn after_label(text: &str, start: usize) -> usize {
    let bytes = text.as_bytes();
    let mut at = start;
    while at < bytes.len() && bytes[at] != b']' {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    text.ceil_char_boundary(at + "]:".len())
}

fn after<'a>(text: &'a str, opener: usize, href: &str, role: Role) -> Link<'a> {
    let mut rest = text[opener..].trim_start_matches([' ', '\t']);
    if rest.starts_with(['\r', '\n']) {
        // The next line may begin with the marks of the quotations that the link is in.
        rest = rest.trim_start_matches(['\r', '\n', ' ', '\t', '>']);
    }
    let rest = rest.strip_prefix('<').map_or(rest, |inner| inner.trim_start_matches(' '));
    let start = text.len() - rest.len();
    let href = href.trim_matches(' ');
    let (href, length) =
        if rest.starts_with(href) && memchr::memchr2(b'&', b'\\', href.as_bytes()).is_none() {
            (Cow::Borrowed(&rest[..href.len()]), href.len())
        } else {
            let spelling = characters(rest, Syntax::Markdown).take(href.chars().count());
            (Cow::Owned(href.to_owned()), spelling.last().map_or(0, |(_, span)| span.end))
        };
    Link { href, span: start..start + length, syntax: Syntax::Markdown, role }
}
