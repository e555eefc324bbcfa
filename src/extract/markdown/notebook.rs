//! The Markdown cells of a Jupyter notebook, with spans in the notebook's JSON.

use std::ops::Range;

use jsonc_parser::ast::{Object, StringLit, Value};

use super::malformed::MalformedLink;
use super::{Dialect, Markdown};
use crate::extract::{Link, Parser, Syntax, characters, data, json_objects};

/// The text of one cell.
struct MarkdownCell {
    text: String,
    /// For each byte of `text`, the bytes of the notebook that spell its character.
    origins: Vec<Range<usize>>,
}

/// Each cell is rendered by itself, so a fence that is left open ends with its cell.
pub(super) fn parse<'a>(
    notebook: &'a str,
    dialect: &Dialect,
    parser: Parser,
) -> Result<Markdown<'a>, String> {
    let mut whole = Markdown::default();
    let json = match data::json(notebook) {
        Ok(json) => json,
        Err(cause) => {
            whole.found.unread = Some(cause);
            return Ok(whole);
        }
    };
    let Some(Value::Object(top)) = &json else { return Ok(whole) };
    // Format 3 keeps its cells in worksheets.
    let holders = json_objects(top, "worksheets").chain([top]);
    for cell in holders.flat_map(|holder| json_objects(holder, "cells")) {
        if cell.get_string("cell_type").is_some_and(|kind| kind.value == "markdown") {
            let cell = MarkdownCell::new(notebook, cell);
            cell.add_to(&mut whole, super::parse_text(&cell.text, dialect, parser)?);
        }
    }
    // Jupyter gives repeated headings the same anchor, and that is no fault of the page.
    whole.found.anchors.sort_unstable();
    whole.found.anchors.dedup();
    Ok(whole)
}

impl MarkdownCell {
    fn new(notebook: &str, cell: &Object<'_>) -> Self {
        let lines: Vec<&StringLit<'_>> = match cell.get_array("source") {
            Some(lines) => lines.elements.iter().filter_map(Value::as_string_lit).collect(),
            None => cell.get_string("source").into_iter().collect(),
        };
        let mut text = String::new();
        let mut origins = Vec::new();
        for line in lines {
            let start = line.range.start + 1;
            for (c, span) in characters(&notebook[start..line.range.end - 1], Syntax::Json) {
                text.push(c);
                origins.resize(text.len(), start + span.start..start + span.end);
            }
        }
        Self { text, origins }
    }

    fn in_notebook(&self, span: Range<usize>) -> Range<usize> {
        let cell_end = self.origins.last().map_or(0, |origin| origin.end);
        let start = self.origins.get(span.start).map_or(cell_end, |origin| origin.start);
        start..self.origins[span].last().map_or(start, |origin| origin.end)
    }

    fn link(&self, link: Link<'_>) -> Link<'static> {
        Link {
            span: self.in_notebook(link.span.clone()),
            syntax: Syntax::Json,
            ..link.into_owned()
        }
    }

    fn add_to(&self, whole: &mut Markdown<'_>, mut cell: Markdown<'_>) {
        // `attachment:a.png` is an image that the notebook itself holds.
        cell.found.links.retain(|link| !link.href.starts_with("attachment:"));
        for link in cell.found.links.iter().chain(&cell.found.ignored).chain(&cell.found.inert) {
            whole.forms.push((self.in_notebook(link.span.clone()), cell.form(link)));
        }
        let added = whole.forms.len()
            - cell.found.links.len()
            - cell.found.ignored.len()
            - cell.found.inert.len();
        whole.forms[added..].sort_by_key(|(span, _)| span.start);

        let found = &mut whole.found;
        found.links.extend(cell.found.links.into_iter().map(|link| self.link(link)));
        found.ignored.extend(cell.found.ignored.into_iter().map(|link| self.link(link)));
        found.inert.extend(cell.found.inert.into_iter().map(|link| self.link(link)));
        found.anchors.extend(cell.found.anchors.into_iter().map(|id| id.into_owned().into()));
        whole.undefined.extend(cell.undefined.into_iter().map(|span| self.in_notebook(span)));
        whole.computed.extend(cell.computed.into_iter().map(|span| self.in_notebook(span)));
        whole.examples.extend(cell.examples.into_iter().map(|span| self.in_notebook(span)));
        whole.malformed.extend(cell.malformed.into_iter().map(|malformed| MalformedLink {
            span: self.in_notebook(malformed.span.clone()),
            ..malformed
        }));
    }
}
