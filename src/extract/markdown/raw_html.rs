//! The HTML in a Markdown file, set apart for the HTML reader.

use std::ops::Range;

use super::dialect::Dialect;

/// GitHub shows these as text, or removes them.
const FILTERED: &str =
    "title textarea style xmp iframe noembed noframes script plaintext link meta object embed";

/// The name in a start or end tag.
pub(super) fn tag_name(tag: &str) -> &str {
    let name = tag.strip_prefix("</").or(tag.strip_prefix('<')).unwrap_or_default();
    &name[..name.find(|c: char| !c.is_ascii_alphanumeric() && c != '-').unwrap_or(name.len())]
}

/// The text with spaces for all but its HTML, so that offsets stay. Empty if that has no use.
pub(super) fn alone(text: &str, pieces: &[Range<usize>], dialect: &Dialect) -> String {
    let mut html = String::new();
    let may_hold_link = |piece: &str| piece.contains('=') || piece.contains("<style");
    if !pieces.iter().any(|piece| may_hold_link(&text[piece.clone()])) {
        return html;
    }
    for piece in pieces {
        let Some(gap) = piece.start.checked_sub(html.len()) else { continue };
        html += &" ".repeat(gap);
        html += &text[piece.clone()];
        if dialect.filters_html {
            for at in text[piece.clone()].match_indices('<').map(|(at, _)| piece.start + at) {
                let name = tag_name(&text[at..]);
                if FILTERED.split(' ').any(|filtered| name.eq_ignore_ascii_case(filtered)) {
                    html.replace_range(at..=at, " ");
                }
            }
        }
    }
    html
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
