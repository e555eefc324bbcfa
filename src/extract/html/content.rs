//! The text inside `<style>` and `<script>`, read from the document so that it keeps its place.

use super::collector::Collector;
use super::names::Namespace;
use super::tag;
use crate::extract::link::Value;
use crate::extract::search;

pub(super) fn style(page: &mut Collector<'_>, namespace: Namespace, tag_name: usize) {
    let end = |bytes: &[u8], start| tag::raw_text_end(bytes, start, b"style");
    for css in runs(page, namespace, tag_name, end) {
        page.css(&css);
    }
}

/// In XML a script is usually one CDATA section with comments around it. That section is the code.
pub(super) fn script<'a>(
    page: &Collector<'a>,
    namespace: Namespace,
    tag_name: usize,
) -> Option<Value<'a>> {
    let runs = runs(page, namespace, tag_name, tag::script_end);
    let is_code = |run: &Value<'_>| !matches!(run.text.trim_ascii(), "" | "//" | "/*" | "*/");
    let mut code = runs.into_iter().filter(is_code);
    code.next().filter(|_| code.next().is_none())
}

/// The element's text: one run in HTML, and in XML its text and CDATA sections up to other markup.
fn runs<'a>(
    page: &Collector<'a>,
    namespace: Namespace,
    tag_name: usize,
    raw_text_end: impl Fn(&[u8], usize) -> usize,
) -> Vec<Value<'a>> {
    let (document, bytes) = (page.document, page.document.as_bytes());
    let Some(tag) = tag::read_each(bytes, tag_name, |_| {}) else { return Vec::new() };
    if namespace == Namespace::Html && !page.is_xml {
        return vec![Value::plain(document, tag.end..raw_text_end(bytes, tag.end))];
    }
    let mut runs = Vec::new();
    let mut next = Some(tag.end).filter(|_| !tag.self_closing);
    while let Some(text) = next {
        let markup = search::find(bytes, text, b'<').unwrap_or(bytes.len());
        runs.push(Value::markup(document, text..markup));
        next = tag::cdata_end(bytes, markup);
        runs.extend(next.map(|end| Value::plain_part(document, cdata(&document[markup..end]))));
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
