//! Text that is written like a link, and that the renderer shows as it is.
//!
//! Prose has many brackets. So these are only candidates, which count if they name a file.

use std::ops::Range;

use super::raw_html::is_listed;
use crate::extract::html::pieces::{HtmlPiece, pieces_from};
use crate::model::LinkFlaw;

/// No link's text or destination is searched for further than this.
const LONGEST_PART: usize = 512;
const CODE_ELEMENTS: &str = "pre code kbd samp tt";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct MalformedLink {
    /// The would-be link, from its first bracket to its last.
    pub span: Range<usize>,
    pub destination: String,
    pub flaw: LinkFlaw,
}

/// Searches a stretch of `text` in which the parser found no markup.
pub(super) fn in_prose(text: &str, prose: Range<usize>, found: &mut Vec<MalformedLink>) {
    for offset in memchr::memchr_iter(b']', text[prose.clone()].as_bytes()) {
        found.extend(around_bracket(&text[..prose.end], prose.start + offset));
    }
}

/// Searches a block of HTML, in which even a well-formed Markdown link stays text.
pub(super) fn in_html_block(text: &str, block: Range<usize>, found: &mut Vec<MalformedLink>) {
    if !text[block.clone()].contains("](") {
        return;
    }
    let mut open_code_elements = 0_usize;
    for piece in pieces_from(&text.as_bytes()[..block.end], block.start) {
        match piece {
            HtmlPiece::Start(tag) if is_listed(CODE_ELEMENTS, &text[tag.name.clone()]) => {
                open_code_elements += 1;
            }
            HtmlPiece::End(tag) if is_listed(CODE_ELEMENTS, &text[tag.name.clone()]) => {
                open_code_elements = open_code_elements.saturating_sub(1);
            }
            HtmlPiece::Text(span) if open_code_elements == 0 => in_html_text(text, span, found),
            _ => {}
        }
    }
}

fn in_html_text(text: &str, span: Range<usize>, found: &mut Vec<MalformedLink>) {
    let words = &text[span.clone()];
    // Backticks show that the author meant a sample.
    if words.contains('`') {
        return;
    }
    for (offset, _) in words.match_indices("](") {
        let bracket = span.start + offset;
        if let Some(start) = opener_before(text, bracket, '[')
            && let Some((inside, end)) = in_parentheses(&text[..span.end], bracket + 2)
        {
            let destination = without_title(inside).to_owned();
            found.push(MalformedLink {
                span: start..end,
                destination,
                flaw: LinkFlaw::InHtmlBlock,
            });
        }
    }
}

/// The would-be link that has a `]` at `bracket`.
fn around_bracket(text: &str, bracket: usize) -> Option<MalformedLink> {
    let start = opener_before(text, bracket, '[')?;
    let after = &text[bracket + 1..text.floor_char_boundary(bracket + LONGEST_PART)];
    let gap = after.len() - after.trim_start().len();
    let (span, destination, flaw) = if after[gap..].starts_with('(') {
        let inside_start = bracket + gap + 2;
        match in_parentheses(text, inside_start) {
            Some((inside, end)) if gap > 0 => (start..end, inside, LinkFlaw::Gap),
            Some((inside, end)) if without_title(inside).contains(' ') => {
                (start..end, inside, LinkFlaw::SpaceInDestination)
            }
            None if gap == 0 => {
                let word = after[1..].split(char::is_whitespace).next()?;
                let word = word.trim_end_matches(['.', ',', ']']);
                (start..inside_start + word.len(), word, LinkFlaw::Unclosed)
            }
            _ => return None,
        }
    } else if text[..start].ends_with(')') {
        let opener = opener_before(text, start - 1, '(')?;
        (opener..bracket + 1, &text[start + 1..bracket], LinkFlaw::Reversed)
    } else {
        return None;
    };
    Some(MalformedLink { span, destination: without_title(destination).to_owned(), flaw })
}

/// The nearest `opener` before the bracket at `closer`, unless a backslash escapes either.
fn opener_before(text: &str, closer: usize, opener: char) -> Option<usize> {
    let earliest = text.ceil_char_boundary(closer.saturating_sub(LONGEST_PART));
    let start = earliest + text[earliest..closer].rfind(opener)?;
    let is_escaped = text[..start].ends_with('\\') || text[..closer].ends_with('\\');
    (!is_escaped).then_some(start)
}

/// The text from `start` to the `)` that closes it on the same line, and the offset after that.
pub(super) fn in_parentheses(text: &str, start: usize) -> Option<(&str, usize)> {
    let rest = &text[start..text.floor_char_boundary(start + LONGEST_PART)];
    let mut depth = 0_usize;
    for (at, mark) in rest.match_indices(['(', ')', '\n']) {
        match mark {
            "(" => depth += 1,
            ")" if depth == 0 => return Some((&rest[..at], start + at + 1)),
            ")" => depth -= 1,
            _ => break,
        }
    }
    None
}

/// `a.md "Title"` gives `a.md`.
pub(super) fn without_title(inside: &str) -> &str {
    let inside = inside.trim();
    let title = match inside.chars().next_back() {
        Some('"') => inside.find(" \""),
        Some('\'') => inside.find(" '"),
        _ => None,
    };
    inside[..title.unwrap_or(inside.len())].trim_end()
}
