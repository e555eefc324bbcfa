//! Directives that put another file's text into the page.

use std::str::Lines;

use super::{FenceTracker, Rewrite, span_of};
use crate::extract::Role;
use crate::extract::markdown::Form;
use crate::extract::markdown::inclusion::{Inclusion, LineRange, Selection};
use crate::extract::template::tags_in_braces;

/// The extensions of files that are written to be a part of a page.
const PROSE_EXTENSIONS: [&str; 9] =
    ["md", "markdown", "mdx", "html", "htm", "txt", "inc", "snippet", "liquid"];

/// Notes a file that the build reads. `inclusion` is `None` where the file is shown as code, and so
/// brings no links or headings.
pub(super) fn note_include(
    text: &str,
    path: &str,
    form: Form,
    inclusion: Option<Inclusion>,
    out: &mut Rewrite,
) {
    let span = span_of(text, path);
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_prose = !path.contains("://")
        && name.rsplit_once('.').is_none_or(|(_, extension)| PROSE_EXTENSIONS.contains(&extension));
    let role = match inclusion {
        Some(inclusion) if is_prose => {
            out.notes.inclusions.push((span.clone(), inclusion));
            Role::Include
        }
        _ => {
            out.notes.has_generated_content |= inclusion.is_some() && !name.ends_with(".svg");
            Role::Reference
        }
    };
    out.note_link(span, role, form);
}

/// Tells whether an offset lies in fenced code. The offsets must come in order.
pub(super) struct FencedCode<'a> {
    text: &'a str,
    lines: Lines<'a>,
    fences: FenceTracker<'a>,
    /// Where the last line that was read ends.
    reached: usize,
    in_code: bool,
}

impl<'a> FencedCode<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self {
            text,
            lines: text.lines(),
            fences: FenceTracker::default(),
            reached: 0,
            in_code: false,
        }
    }

    pub(super) fn holds(&mut self, offset: usize) -> bool {
        while self.reached <= offset
            && let Some(line) = self.lines.next()
        {
            self.in_code = self.fences.is_code(line);
            self.reached = span_of(self.text, line).end;
        }
        self.in_code
    }
}

/// mdBook expands its directives in code too. One that it does not know is a preprocessor's.
pub(super) fn mdbook(text: &str, out: &mut Rewrite) {
    let mut code = FencedCode::new(text);
    for tag in tags_in_braces(text).filter(|tag| !tag.is_statement()) {
        let name = tag.name();
        if !name.starts_with('#') || text[..tag.span.start].ends_with('\\') {
            continue;
        }
        let is_prose = !code.holds(tag.span.start) && name != "#playground";
        match (name, tag.content.split_whitespace().nth(1)) {
            ("#include" | "#rustdoc_include" | "#playground", Some(argument)) => {
                let (path, selection) = mdbook_selection(argument);
                let inclusion = Inclusion { selection, is_rebased: false };
                note_include(text, path, Form::File, is_prose.then_some(inclusion), out);
            }
            ("#title", _) => {}
            // Within a sentence, it stands for a word or a part of an address.
            _ => {
                let before = &text.as_bytes()[..tag.span.start];
                let line_start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
                let may_write_heading =
                    text[line_start..].starts_with('#') || super::begins_line(text, tag.span.start);
                out.notes.has_generated_content |= is_prose && may_write_heading;
            }
        }
        let after = text[tag.span.end..].trim_start_matches([' ', '\t', '\r']);
        let ends_line = after.is_empty() || after.starts_with('\n');
        if is_prose && ends_line && super::begins_line(text, tag.span.start) {
            out.replace(tag.span, "");
        }
    }
}

/// `a.md:3` is one line, `a.md:3:5` a range, and `a.md:intro` lies between two marks.
fn mdbook_selection(argument: &str) -> (&str, Selection) {
    let Some((path, wanted)) = argument.split_once(':') else {
        return (argument, Selection::Whole);
    };
    let (first, last) = wanted.split_once(':').unwrap_or((wanted, wanted));
    match LineRange::parse(first, last) {
        Some(range) => (path, Selection::Lines(vec![range])),
        None => (path, Selection::MdBookAnchor(first.to_owned())),
    }
}
