//! The text inside `<style>` and `<script>`, read from the document so that it keeps its place.

use super::collector::LinkCollector;
use super::names::Namespace;
use super::tag;
use crate::extract::link::Excerpt;
use crate::extract::search;

pub(super) fn style(page: &mut LinkCollector<'_>, namespace: Namespace, tag_name: usize) {
    let end = |bytes: &[u8], start| tag::raw_text_end(bytes, start, b"style");
    for css in runs(page, namespace, tag_name, end) {
        page.css(&css);
    }
}

/// In XML a script is usually one CDATA section with comments around it. That section is the code.
pub(super) fn script<'a>(
    page: &LinkCollector<'a>,
    namespace: Namespace,
    tag_name: usize,
) -> Option<Excerpt<'a>> {
    let mut code = runs(page, namespace, tag_name, tag::script_end).filter(is_code);
    code.next().filter(|_| code.next().is_none())
}

/// The element's text: one run in HTML, and in XML its text and CDATA sections up to other markup.
fn runs<'a>(
    page: &LinkCollector<'a>,
    namespace: Namespace,
    tag_name: usize,
    raw_text_end: fn(&[u8], usize) -> usize,
) -> impl Iterator<Item = Excerpt<'a>> + use<'a> {
    let document = page.document;
    let bytes = page.document.as_bytes();
    let (in_html, in_xml) = match tag::read_each(bytes, tag_name, |_| {}) {
        None => (None, Vec::new()),
        Some(tag) if namespace == Namespace::Html && !page.is_xml => {
            (Some(Excerpt::plain(document, tag.end..raw_text_end(bytes, tag.end))), Vec::new())
        }
        Some(tag) => (None, runs_in_xml(document, &tag)),
    };
    in_html.into_iter().chain(in_xml)
}

fn runs_in_xml<'a>(document: &'a str, tag: &tag::HtmlTag) -> Vec<Excerpt<'a>> {
    let bytes = document.as_bytes();
    let mut runs = Vec::new();
    let mut next = Some(tag.end).filter(|_| !tag.self_closing);
    while let Some(text) = next {
        let markup = search::find(bytes, text, b'<').unwrap_or(bytes.len());
        runs.push(Excerpt::markup(document, text..markup));
        next = tag::cdata_end(bytes, markup);
        runs.extend(next.map(|end| Excerpt::plain_part(document, cdata(&document[markup..end]))));
    }
    runs
}

/// A section is often opened and closed inside comments, as in `/*<![CDATA[*/ … /*]]>*/`.
fn cdata(section: &str) -> &str {
    let content = &section["<![CDATA[".len()..];
    let content = content.strip_suffix("]]>").unwrap_or(content).trim_ascii();
    let content = content.strip_prefix("*/").unwrap_or(content);
    content.strip_suffix("/*").unwrap_or(content)
}

/// False for the comment marks that hide a CDATA section from a script.
fn is_code(run: &Excerpt<'_>) -> bool {
    !matches!(run.text.trim_ascii(), "" | "//" | "/*" | "*/")
}
