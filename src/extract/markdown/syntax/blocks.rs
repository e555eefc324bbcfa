//! Admonitions, tabs and definitions.

use super::{Rewrite, prose_lines, span_of};

/// Each opener becomes a list item, whose content is indented in the same way.
pub(super) fn indented(text: &str, out: &mut Rewrite) {
    for line in prose_lines(text) {
        let line = line.trim_start_matches(['>', ' ']);
        let start = span_of(text, line).start;
        let title = ["!!!", "???+", "???"].iter().find_map(|mark| line.strip_prefix(mark));
        let tab = line.strip_prefix("===").map(|rest| rest.trim_start_matches(['!', '+']));
        let tab = tab.filter(|rest| rest.trim_start().starts_with('"'));
        if let Some(title) = title.or(tab).map(str::trim_start).filter(|title| !title.is_empty()) {
            out.replace(start..span_of(text, title).start, "-   ");
        } else if line.starts_with(": ") || line.starts_with(":\t") {
            out.replace(start..start + 1, "-");
        }
    }
}

/// A blank line after `::: tip` keeps the next line from joining it in one paragraph.
pub(super) fn colons(text: &str, out: &mut Rewrite) {
    for line in prose_lines(text).filter(|line| line.starts_with(":::")) {
        out.insert(span_of(text, line).end, "\n");
    }
}
