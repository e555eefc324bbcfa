//! A page as a flat run of tags and text, for questions that need no tree and no exact answer.

use std::ops::Range;

use super::names::Element;
use super::tag::{self, Tag};
use crate::extract::search;

pub(super) enum Piece {
    Start(Tag),
    End(Tag),
    /// A comment or a doctype, with its brackets.
    Declaration(Range<usize>),
    Text(Range<usize>),
}

/// Leaves out the content of `<script>`, `<style>`, `<title>` and the like, which is no markup.
pub(super) fn pieces(bytes: &[u8]) -> impl Iterator<Item = Piece> {
    let mut at = 0;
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
                Piece::Start(tag)
            }
            [b'<', b'/', letter, ..] if letter.is_ascii_alphabetic() => {
                let tag = tag_at(start + 2)?;
                at = tag.end;
                Piece::End(tag)
            }
            [b'<', b'!' | b'?' | b'/', ..] => {
                at = tag::declaration_end(bytes, start);
                Piece::Declaration(start..at)
            }
            _ => {
                at = search::find(bytes, start + 1, b'<').unwrap_or(bytes.len());
                Piece::Text(start..at)
            }
        })
    })
}
