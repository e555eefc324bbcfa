//! What Python-Markdown and kramdown accept and CommonMark does not.

use super::html_blocks::asks_for_markdown;
use super::{FILLER, Rewrite, prose_lines, span_of};
use crate::extract::markdown::malformed::{in_parentheses, without_title};

/// `[a](my file.md)` becomes `[a](<my file.md>)`.
pub(super) fn spaced_destinations(text: &str, out: &mut Rewrite) {
    for (opener, _) in text.match_indices("](") {
        let Some((inside, _)) = in_parentheses(text, opener + 2) else { continue };
        let destination = without_title(inside);
        if destination.contains(' ') && !destination.contains(['"', '<', '>', '`', ']']) {
            let span = span_of(text, destination);
            out.insert(span.start, "<");
            out.insert(span.end, ">");
        }
    }
}

pub(super) fn lines(text: &str, out: &mut Rewrite) {
    for line in prose_lines(text) {
        let span = span_of(text, line);
        if let Some(title) = line.strip_prefix('#').map(|rest| rest.trim_start_matches('#')) {
            // A heading needs no space after its marks.
            if title.starts_with(char::is_alphanumeric)
                && text[..span.start].chars().next_back().is_none_or(|c| c == '\n')
            {
                out.insert(span_of(text, title).start, " ");
            }
        } else if line.starts_with("{:") && line.ends_with('}') {
            // An attribute list ends its block, so a definition may follow at once.
            out.insert(span.end, "\n");
        }
    }
}

/// Puts a blank line before each `[label]: destination`, so that it is no part of a paragraph.
pub(super) fn definitions(text: &str, out: &mut Rewrite) {
    for line in prose_lines(text).filter(|line| line.starts_with('[')) {
        let Some((label, rest)) = line[1..].split_once("]:") else { continue };
        if !label.contains(['[', ']']) && !without_title(rest).contains(' ') {
            let line_start = text[..span_of(text, line).start].trim_end_matches([' ', '\t']).len();
            out.insert(line_start, "\n");
        }
    }
}

/// For an unknown renderer: `<div markdown>` holds Markdown, and other HTML is as in CommonMark.
pub(super) fn markdown_attributes(text: &str, out: &mut Rewrite) {
    for line in prose_lines(text) {
        let tag = line.strip_prefix('<').and_then(|rest| rest.split_once('>'));
        if tag.is_some_and(|(tag, _)| asks_for_markdown(tag)) {
            out.insert(span_of(text, line).start, FILLER);
        }
    }
}
