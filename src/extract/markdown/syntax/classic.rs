//! What Python-Markdown and kramdown accept and CommonMark does not.

use super::{FILLER, Rewrite, prose_lines, span_of};

/// `[a](my file.md)` becomes `[a](<my file.md>)`.
pub(super) fn spaced_destinations(text: &str, out: &mut Rewrite) {
    for (opener, _) in text.match_indices("](") {
        let rest = &text[opener + 2..];
        let Some(end) = rest.find([')', '(', '"', '\'', '<', '>', '`', '\n']) else { continue };
        let destination = rest[..end].trim();
        let before_title = rest[end..].starts_with('"') && rest[..end].ends_with(' ');
        if destination.contains(' ') && (rest[end..].starts_with(')') || before_title) {
            let span = span_of(text, destination);
            out.insert(span.start, "<");
            out.insert(span.end, ">");
        }
    }
}

pub(super) fn lines(text: &str, out: &mut Rewrite) {
    for line in prose_lines(text) {
        let span = span_of(text, line);
        if holds_markdown(line) {
            out.insert(span.start, FILLER);
        } else if let Some(title) = line.strip_prefix('#').map(|rest| rest.trim_start_matches('#'))
        {
            // A heading needs no space after its marks.
            if title.starts_with(char::is_alphanumeric)
                && text[..span.start].chars().next_back().is_none_or(|c| c == '\n')
            {
                out.insert(span_of(text, title).start, " ");
            }
        } else if line.starts_with("{:") && line.ends_with('}') {
            // An attribute list ends its block, so a definition may follow at once.
            out.insert(span.end, "\n");
        } else if line.trim_start_matches('-').starts_with("8<-") || line.starts_with(":::") {
            // A snippet, or the reference that mkdocstrings writes.
            out.notes.has_generated_content = true;
        }
    }
}

/// Whether the line begins with a tag such as `<div markdown="1">`.
fn holds_markdown(line: &str) -> bool {
    let tag = line.strip_prefix('<').and_then(|rest| rest.split_once('>'));
    tag.is_some_and(|(tag, _)| {
        tag.split_whitespace().skip(1).any(|attribute| {
            attribute == "markdown"
                || (attribute.starts_with("markdown=") && !attribute.contains('0'))
        })
    })
}
