//! docsify's options in headings and links.

use super::{Rewrite, prose_lines, span_of};
use crate::extract::markdown::Form;

pub(super) fn options(text: &str, out: &mut Rewrite) {
    for line in prose_lines(text) {
        for (before, after) in line.match_indices("](").map(|(at, _)| line.split_at(at + 2)) {
            if before.matches('`').count() % 2 == 0 {
                link(text, after.split(')').next().unwrap_or(after), out);
            }
        }
        if line.starts_with('#') {
            heading(text, line, out);
        }
    }
}

/// `inside` is what stands between the link's round brackets.
fn link(text: &str, inside: &str, out: &mut Rewrite) {
    let (destination, title) = inside.split_once(' ').unwrap_or((inside, ""));
    if title.contains(":include") {
        out.notes.forms.push((span_of(text, destination), Form::File));
        out.notes.has_generated_content |= destination.contains(".md");
    } else if title.contains(":ignore") {
        out.notes.forms.push((span_of(text, destination), Form::Html));
    } else if let Some(at) = destination.find("?id=").filter(|_| !destination.contains(['#', ':']))
    {
        let start = span_of(text, destination).start + at;
        out.replace(start..start + "?id=".len(), "#");
    }
}

fn heading(text: &str, line: &str, out: &mut Rewrite) {
    let end = span_of(text, line).end;
    if let Some((words, after)) = line.rsplit_once(" :id=") {
        let id = after.split_whitespace().next().unwrap_or_default();
        out.replace(span_of(text, words).end..end, format!(" {{#{}}}", id.to_lowercase()));
    } else if let Some(at) = line.find("<!-- {docsify-ignore").or(line.find("{docsify-ignore")) {
        out.replace(span_of(text, line[..at].trim_end()).end..end, "");
    }
}
