//! Admonitions, tabs and definitions.

use super::{FenceTracker, Rewrite, indentation, prose_lines, span_of};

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

/// Closes a fence that is still open at the `:::` which ends the block around it.
pub(super) fn close_open_fences(text: &str, out: &mut Rewrite) {
    let mut fences = FenceTracker::default();
    let mut fence_indent = "";
    // The indentation and the number of colons of each open block.
    let mut open: Vec<(usize, usize)> = Vec::new();
    for line in text.lines() {
        let indent = indentation(line);
        let content = line.trim();
        let colons = content.len() - content.trim_start_matches(':').len();
        let closes = colons == content.len()
            && open.last().is_some_and(|&(depth, count)| colons >= count && indent.len() <= depth);
        if closes {
            open.pop();
            if let Some(fence) = fences.opener.take() {
                let start = span_of(text, line).start;
                out.replace(start..start, format!("{fence_indent}{fence}\n"));
            }
        } else if fences.opener.is_none() {
            fence_indent = indent;
            if !fences.is_code(line) && colons >= 3 && colons < content.len() {
                open.push((indent.len(), colons));
            }
        } else {
            fences.is_code(line);
        }
    }
}
