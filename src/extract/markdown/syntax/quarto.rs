//! Quarto's shortcodes, such as `{{< include _part.qmd >}}`.

use super::{COMPUTED, Rewrite, prose_lines, span_of};
use crate::extract::Role;
use crate::extract::template::tags_in_braces;

/// Shortcodes that add no heading and no anchor.
const PLAIN: [&str; 8] =
    ["video", "pagebreak", "var", "meta", "env", "kbd", "lipsum", "placeholder"];

pub(super) fn shortcodes(text: &str, out: &mut Rewrite) {
    for line in prose_lines(text).filter(|line| line.contains("{{<")) {
        let offset = span_of(text, line).start;
        for tag in tags_in_braces(line).filter(|tag| tag.is_shortcode()) {
            let span = offset + tag.span.start..offset + tag.span.end;
            let is_alone = span.len() == line.len();
            let path = tag.content[tag.name().len()..].trim().trim_matches(['"', '\'']);
            if is_alone && tag.name() == "include" && !path.is_empty() {
                let is_markdown = path.ends_with("md");
                let role = if is_markdown { Role::Include } else { Role::Reference };
                out.note_file(span_of(text, path), role);
                out.notes.has_generated_content |= !is_markdown;
            } else {
                out.notes.has_generated_content |= is_alone && !PLAIN.contains(&tag.name());
            }
            out.replace(span, if is_alone { "" } else { COMPUTED });
        }
    }
}
