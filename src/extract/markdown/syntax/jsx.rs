//! Writes a JSX tag as an HTML tag on one line, and keeps each literal value where it is.

use super::imports::note_required_file;
use super::{COMPUTED, Rewrite, span_of};
use crate::extract::jsx::{BracePairs, JsxAttribute, JsxTag};
use crate::extract::markdown::Form;

pub(super) fn write_as_html(text: &str, tag: &JsxTag<'_>, braces: &BracePairs, out: &mut Rewrite) {
    let mut writer = HtmlWriter { text, out, pending: String::new(), kept: tag.span.start };
    writer.open(tag);
    for attribute in &tag.attributes {
        writer.attribute(tag, attribute);
        // HTML has no tags inside tags, so the outer tag is ended before these and begun again.
        for nested in attribute.nested_tags(text, braces) {
            writer.pending += ">";
            writer.open(&nested);
            nested.attributes.iter().for_each(|attribute| writer.attribute(&nested, attribute));
            writer.close(&nested);
            writer.open(tag);
        }
    }
    writer.close(tag);
    writer.flush(tag.span.end, tag.span.end);
}

struct HtmlWriter<'a> {
    text: &'a str,
    out: &'a mut Rewrite,
    /// What is to replace the text from `kept` up to the next literal value.
    pending: String,
    kept: usize,
}

impl HtmlWriter<'_> {
    fn open(&mut self, tag: &JsxTag<'_>) {
        self.pending += if self.text[tag.span.clone()].starts_with("</") { "</" } else { "<" };
        self.pending += html_name(tag);
    }

    fn close(&mut self, tag: &JsxTag<'_>) {
        self.pending += ">";
        if self.text[tag.span.clone()].ends_with("/>") && tag.name != "br" {
            self.pending += &format!("</{}>", html_name(tag));
        }
    }

    fn attribute(&mut self, tag: &JsxTag<'_>, attribute: &JsxAttribute<'_>) {
        // webpack finds that file, so the attribute is no link of its own.
        if note_required_file(self.text, attribute.value, self.out) {
            return;
        }
        // What a component does with its properties is unknown, though most pass `id` on.
        let name = match attribute.name {
            "to" | "href" if is_link(tag) => "href",
            "id" | "data-linkproof-ignore" => attribute.name,
            "href" | "src" | "srcSet" | "poster" | "data" | "name" | "rel"
                if !tag.is_component() =>
            {
                attribute.name
            }
            _ => return,
        };
        self.pending += &format!(" {name}=");
        let is_bare = !attribute.value.starts_with(['{', '"', '\'']);
        let Some(literal) = attribute.quoted().or(is_bare.then_some(attribute.value)) else {
            self.pending += &format!("'{COMPUTED}'");
            return;
        };
        let span = span_of(self.text, literal);
        self.flush(span.start, span.end);
        if is_link(tag) {
            self.out.notes.forms.push((span, Form::Component));
        }
    }

    /// Writes what is pending in place of the text up to `end`, and keeps the text up to `resume`.
    fn flush(&mut self, end: usize, resume: usize) {
        self.out.replace(self.kept..end, std::mem::take(&mut self.pending));
        self.kept = resume;
    }
}

fn is_link(tag: &JsxTag<'_>) -> bool {
    const LINKS: [&str; 7] =
        ["Link", "NextLink", "Card", "Cards.Card", "LinkCard", "LinkButton", "Tile"];
    LINKS.contains(&tag.name)
}

fn html_name<'a>(tag: &JsxTag<'a>) -> &'a str {
    if is_link(tag) {
        "a"
    } else if tag.is_component() {
        "span"
    } else {
        tag.name
    }
}
