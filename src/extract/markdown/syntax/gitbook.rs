//! GitBook's blocks, such as `{% hint %}`, whose content is plain Markdown.

use super::{Rewrite, prose_lines, span_of};
use crate::extract::Role;
use crate::extract::markdown::Slugs;
use crate::extract::template::tags_in_braces;

/// Blocks that add no heading and no anchor to what they hold.
const PLAIN_BLOCKS: [&str; 13] = [
    "hint",
    "tabs",
    "code",
    "embed",
    "content-ref",
    "page-ref",
    "stepper",
    "step",
    "columns",
    "column",
    "raw",
    "if",
    "else",
];

pub(super) fn blocks(text: &str, out: &mut Rewrite) {
    for line in prose_lines(text).filter(|line| line.contains("{%")) {
        let offset = span_of(text, line).start;
        for tag in tags_in_braces(line).filter(|tag| tag.is_statement()) {
            let is_in_code = line[..tag.span.start].matches('`').count() % 2 == 1;
            if is_in_code {
                continue;
            }
            let argument = tag.content.split(['"', '\'']).nth(1).filter(|it| !it.is_empty());
            let mut replacement = String::new();
            match (tag.name(), argument) {
                ("include", Some(path)) if !path.contains("://") => {
                    out.note_file(span_of(text, path), Role::Include);
                }
                ("file", Some(path)) if !path.contains("://") => {
                    out.note_file(span_of(text, path), Role::Reference);
                }
                ("tab", Some(title)) => {
                    replacement = format!("<a id=\"{}\"></a>\n", Slugs::GitBook.slug(title));
                }
                (name, _) => {
                    out.notes.has_generated_content |=
                        tag.ended_block().is_none() && !PLAIN_BLOCKS.contains(&name);
                }
            }
            out.replace(offset + tag.span.start..offset + tag.span.end, replacement);
        }
    }
}
