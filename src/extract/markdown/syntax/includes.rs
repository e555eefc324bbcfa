//! Directives that put another file's text into the page.

use super::{FenceTracker, Rewrite, span_of};
use crate::extract::Role;

/// mdBook expands its directives in code too, where they bring no links or headings.
pub(super) fn mdbook(text: &str, out: &mut Rewrite) {
    let mut fences = FenceTracker::default();
    let mut lines = text.lines();
    let mut passed = 0;
    for opener in memchr::memmem::find_iter(text.as_bytes(), "{{") {
        let mut rest = "";
        let mut in_code = false;
        while passed <= opener
            && let Some(line) = lines.next()
        {
            (rest, in_code, passed) = (line, fences.is_code(line), span_of(text, line).end);
        }
        while let Some((before, after)) = rest.split_once("{{") {
            let Some((directive, after)) = after.split_once("}}") else { break };
            rest = after;
            let mut words = directive.split_whitespace();
            let (Some(name), Some(argument)) = (words.next(), words.next()) else { continue };
            if before.ends_with('\\') || !name.starts_with('#') {
                continue;
            }
            let path = argument.split(':').next().unwrap_or(argument);
            let is_prose = !in_code && name != "#playground";
            match name {
                "#include" if is_prose && path == argument => {
                    out.note_file(span_of(text, path), Role::Include);
                }
                "#include" | "#rustdoc_include" | "#playground" => {
                    out.note_file(span_of(text, path), Role::Reference);
                    out.notes.has_generated_content |= is_prose;
                }
                "#title" => {}
                _ => out.notes.has_generated_content |= is_prose,
            }
            if is_prose && before.trim().is_empty() && after.trim().is_empty() {
                let inner = span_of(text, directive);
                out.replace(inner.start - 2..inner.end + 2, "");
            }
        }
    }
}
