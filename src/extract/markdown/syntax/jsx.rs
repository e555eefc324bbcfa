//! A JSX tag as an HTML tag.

use std::ops::Range;

use super::{COMPUTED, Fences, Rewrite, span_of};
use crate::extract::markdown::Form;

/// The pairs of braces outside fenced code, by where they open.
pub(super) struct Braces(Vec<Range<usize>>);

impl Braces {
    pub(super) fn new(text: &str) -> Self {
        let (mut pairs, mut open, mut fences) = (Vec::new(), Vec::new(), Fences::default());
        for line in
            text.lines().filter(|line| line.contains("mdx-code-block") || !fences.is_code(line))
        {
            for (at, brace) in line.match_indices(['{', '}']) {
                let at = span_of(text, line).start + at;
                match brace {
                    "{" => open.push(at),
                    _ => pairs.extend(open.pop().map(|start| start..at + 1)),
                }
            }
        }
        pairs.sort_unstable_by_key(|pair| pair.start);
        Self(pairs)
    }

    /// The offset after the brace that closes the one at `start`.
    pub(super) fn end(&self, start: usize) -> Option<usize> {
        let index = self.0.binary_search_by_key(&start, |pair| pair.start).ok()?;
        Some(self.0[index].end)
    }
}

pub(super) struct Tag<'a> {
    start: usize,
    pub end: usize,
    name: &'a str,
    /// Each name with its value, which still has its quotes or braces.
    attributes: Vec<(&'a str, &'a str)>,
}

/// The tag whose `<` is at `start`.
pub(super) fn tag<'a>(text: &'a str, start: usize, braces: &Braces) -> Option<Tag<'a>> {
    let word = |rest: &'a str, marks: &str| {
        rest.split_at(
            rest.find(|c: char| !c.is_alphanumeric() && !marks.contains(c)).unwrap_or(rest.len()),
        )
    };
    let in_braces = |rest: &'a str| {
        let start = span_of(text, rest).start;
        Some(rest.split_at(braces.end(start)? - start))
    };
    let rest = &text[start + 1..];
    let (name, mut rest) = word(rest.strip_prefix('/').unwrap_or(rest), "-_.");
    let mut attributes = Vec::new();
    if !name.starts_with(char::is_alphabetic) || rest.starts_with(':') {
        return None;
    }
    loop {
        rest = rest.trim_start();
        if let Some(after) = rest.strip_prefix('>').or(rest.strip_prefix("/>")) {
            return Some(Tag { start, end: span_of(text, after).start, name, attributes });
        }
        if rest.starts_with('{') {
            rest = in_braces(rest)?.1;
            continue;
        }
        let (attribute, after) = Some(word(rest, "-_:")).filter(|(word, _)| !word.is_empty())?;
        rest = after;
        if let Some(after) = after.trim_start().strip_prefix('=').map(str::trim_start) {
            let (value, after) = match after.chars().next()? {
                quote @ ('"' | '\'') => after.split_at(after[1..].find(quote)? + 2),
                _ => in_braces(after)?,
            };
            attributes.push((attribute, value));
            rest = after;
        }
    }
}

impl Tag<'_> {
    /// Writes it on one line, and keeps each literal value where it is.
    pub(super) fn write_as_html(&self, text: &str, out: &mut Rewrite) {
        let is_link = self.name == "Link";
        // What a component does with its properties is unknown, though most pass `id` on.
        let is_component =
            self.name.starts_with(char::is_uppercase) || self.name.contains(['.', '_']);
        let name = match self.name {
            _ if is_link => "a",
            _ if is_component => "span",
            name => name,
        };
        let written = &text[self.start..self.end];
        let mut html = format!("{}{name}", if written.starts_with("</") { "</" } else { "<" });
        let mut kept = self.start;
        for &(attribute, value) in &self.attributes {
            let attribute = match attribute {
                "to" | "href" if is_link => "href",
                "id" | "data-linkproof-ignore" => attribute,
                "href" | "src" | "srcSet" | "poster" | "data" | "name" | "rel" if !is_component => {
                    attribute
                }
                _ => continue,
            };
            html += &format!(" {attribute}=");
            match literal(value).map(|literal| span_of(text, literal)) {
                Some(span) => {
                    out.replace(kept..span.start, std::mem::take(&mut html));
                    kept = span.end;
                }
                None => html += &format!("'{COMPUTED}'"),
            }
        }
        html += ">";
        if written.ends_with("/>") && name != "br" {
            html += &format!("</{name}>");
        }
        out.replace(kept..self.end, html);
        if is_link {
            out.notes.forms.push((self.start..self.end, Form::Component));
        }
    }
}

/// `"text"` or `{"text"}`, with the quotes and without the braces.
fn literal(value: &str) -> Option<&str> {
    let quoted = value.strip_prefix('{').map_or(Some(value), |rest| rest.strip_suffix('}'))?.trim();
    let quote = quoted.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let inner = quoted[1..].strip_suffix(quote)?;
    (!inner.contains([quote, '\n'])).then_some(quoted)
}
