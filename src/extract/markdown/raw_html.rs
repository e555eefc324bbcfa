//! The HTML in a Markdown file, set apart for the HTML reader.

use std::ops::Range;

use super::dialect::Dialect;
use crate::extract::spans::span_of;
use crate::extract::{Syntax, characters};

/// GitHub shows these as text, or removes them.
const FILTERED: &str =
    "title textarea style xmp iframe noembed noframes script plaintext link meta object embed";

/// Whether `name` is among the words of `list`, in any letter case.
pub(super) fn is_listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| name.eq_ignore_ascii_case(listed))
}

/// The name in a start or end tag.
pub(super) fn tag_name(tag: &str) -> &str {
    let name = tag.strip_prefix("</").or(tag.strip_prefix('<')).unwrap_or_default();
    &name[..name.find(|c: char| !c.is_ascii_alphanumeric() && c != '-').unwrap_or(name.len())]
}

/// The text with spaces for all but its HTML, so that offsets stay. Empty if that has no use.
pub(super) fn alone(text: &str, pieces: &[Range<usize>], dialect: &Dialect) -> String {
    let mut html = String::new();
    if dialect.drops_html || !pieces.iter().any(|piece| may_hold_link(&text[piece.clone()])) {
        return html;
    }
    for piece in pieces {
        let Some(gap) = piece.start.checked_sub(html.len()) else { continue };
        html += &" ".repeat(gap);
        html += &text[piece.clone()];
        if dialect.filters_html {
            for at in text[piece.clone()].match_indices('<').map(|(at, _)| piece.start + at) {
                let name = tag_name(&text[at..]);
                if is_listed(FILTERED, name) {
                    html.replace_range(at..=at, " ");
                }
            }
        }
    }
    html
}

/// The level, the text and the span of each `<h1>` to `<h6>` that opens in `piece`.
pub(super) fn headings(
    text: &str,
    piece: Range<usize>,
) -> impl Iterator<Item = (u8, String, Range<usize>)> {
    const LONGEST: usize = 2_000;
    text[piece.clone()].match_indices('<').filter_map(move |(at, _)| {
        let rest = &text[piece.start + at..];
        let &[b'<', b'h' | b'H', level @ b'1'..=b'6', b'>' | ..=b' ', ..] = rest.as_bytes() else {
            return None;
        };
        let mut words = String::new();
        for tag_and_text in rest[..rest.floor_char_boundary(LONGEST)].split('<').skip(1) {
            match tag_and_text.as_bytes() {
                [b'/', b'h' | b'H', b'1'..=b'6', ..] => {
                    let closer = span_of(text, tag_and_text).start;
                    let end = closer + tag_and_text.find('>').map_or(0, |length| length + 1);
                    return Some((level - b'0', words, piece.start + at..end));
                }
                _ => words.extend(
                    characters(tag_and_text.split_once('>')?.1, Syntax::Markup).map(|it| it.0),
                ),
            }
        }
        None
    })
}

/// A comment that opens in a block of HTML runs on over blank lines, and hides the Markdown there.
pub(super) fn comments(text: &str, pieces: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut comments = Vec::new();
    let mut at = 0;
    for piece in pieces {
        at = piece.start.max(at);
        while let Some(opener) = text.get(at..piece.end).and_then(|rest| rest.find("<!--")) {
            let start = at + opener;
            let Some(length) = text[start + 2..].find("-->") else { return comments };
            at = start + 2 + length + "-->".len();
            comments.push(start..at);
        }
    }
    comments
}

/// The stretches from `<!-- linkproof-off -->` to `<!-- linkproof-on -->` or the end.
pub(super) fn switched_off(text: &str, comments: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut stretches = Vec::new();
    let mut off = None;
    for comment in comments {
        match text[comment.clone()].trim_matches(['<', '!', '-', '>']).trim() {
            "linkproof-off" => off = off.or(Some(comment.end)),
            "linkproof-on" => stretches.extend(off.take().map(|start| start..comment.start)),
            _ => {}
        }
    }
    stretches.extend(off.map(|start| start..text.len()));
    stretches
}

fn may_hold_link(piece: &str) -> bool {
    piece.contains('=') || piece.contains("<style")
}
