//! A page as a flat run of tags and text, for questions that need no tree and no exact answer.

use std::ops::Range;

use super::names::Element;
use super::tag::{self, HtmlTag};
use crate::extract::search;

pub(in crate::extract) enum HtmlPiece {
    Start(HtmlTag),
    End(HtmlTag),
    /// A comment or a doctype, with its brackets.
    Declaration(Range<usize>),
    Text(Range<usize>),
}

/// Leaves out the content of `<script>`, `<style>`, `<title>` and the like, which is no markup.
pub(super) fn pieces(bytes: &[u8]) -> impl Iterator<Item = HtmlPiece> {
    pieces_from(bytes, 0)
}

pub(in crate::extract) fn pieces_from(
    bytes: &[u8],
    mut at: usize,
) -> impl Iterator<Item = HtmlPiece> {
    std::iter::from_fn(move || {
        let start = at;
        let tag_at = |name| tag::read_each(bytes, name, |_| {});
        Some(match &bytes[start..] {
            [] => return None,
            [b'<', letter, ..] if letter.is_ascii_alphabetic() => {
                let tag = tag_at(start + 1)?;
                at = match tag.element {
                    Element::Script | Element::Style | Element::RawText => {
                        tag::raw_text_end(bytes, tag.end, &bytes[tag.name.clone()])
                    }
                    _ => tag.end,
                };
                HtmlPiece::Start(tag)
            }
            [b'<', b'/', letter, ..] if letter.is_ascii_alphabetic() => {
                let tag = tag_at(start + 2)?;
                at = tag.end;
                HtmlPiece::End(tag)
            }
            [b'<', b'!' | b'?' | b'/', ..] => {
                at = tag::declaration_end(bytes, start);
                HtmlPiece::Declaration(start..at)
            }
            _ => {
                at = search::find(bytes, start + 1, b'<').unwrap_or(bytes.len());
                HtmlPiece::Text(start..at)
            }
        })
    })
}
