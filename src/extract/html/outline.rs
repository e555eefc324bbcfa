//! Questions about a page's shape.

use super::names::{Attribute, Element};
use super::pieces::{Piece, pieces};
use super::tag::Tag;
use crate::extract::escapes::unescape_markup;

/// Whether the text is a page of its own, and not a part for a template to include.
pub(crate) fn is_whole_page(html: &str) -> bool {
    // An inline SVG can have a `<title>` too.
    let mut in_svg = false;
    pieces(html.as_bytes()).any(|piece| match piece {
        Piece::Declaration(span) => {
            html[span].get(..9).is_some_and(|start| start.eq_ignore_ascii_case("<!doctype"))
        }
        Piece::Start(tag) => {
            in_svg |= tag.element == Element::Svg && !tag.self_closing;
            matches!(tag.element, Element::Html | Element::Head | Element::Body | Element::Frameset)
                || (is_named(html, &tag, &["title"]) && !in_svg)
        }
        Piece::End(tag) => {
            in_svg &= tag.element != Element::Svg;
            false
        }
        Piece::Text(_) => false,
    })
}

const HEADINGS: &[&str] = &["h1", "h2", "h3", "h4", "h5", "h6"];

/// The anchors that lead to a heading: its own id, those inside it, and those of the section or
/// the empty `<a>` or `<span>` that comes directly before it.
pub(crate) fn heading_anchors(html: &str) -> Vec<String> {
    let mut anchors = Vec::new();
    // Anchors since the last text, which count if a heading comes next.
    let mut waiting = Vec::new();
    let mut in_heading = false;
    for piece in pieces(html.as_bytes()) {
        match piece {
            Piece::Start(tag) => {
                in_heading |= is_named(html, &tag, HEADINGS);
                if in_heading || is_named(html, &tag, &["a", "span"]) || is_section(html, &tag) {
                    waiting.extend(anchors_of(html, &tag));
                }
                if in_heading {
                    anchors.append(&mut waiting);
                }
            }
            Piece::End(tag) if is_named(html, &tag, HEADINGS) => in_heading = false,
            // Markdown puts a paragraph around an `<a name>` that stands on a line of its own.
            Piece::End(tag) if is_named(html, &tag, &["a", "span", "p"]) => {}
            Piece::Text(span) if html[span.clone()].trim_ascii().is_empty() => {}
            Piece::Declaration(_) => {}
            Piece::End(_) | Piece::Text(_) => waiting.clear(),
        }
    }
    anchors.dedup();
    anchors
}

fn is_named(html: &str, tag: &Tag, names: &[&str]) -> bool {
    names.iter().any(|name| html[tag.name.clone()].eq_ignore_ascii_case(name))
}

/// Before `<section>`, Sphinx and DocBook wrote `<div class="section">` or `<div class="sect1">`.
fn is_section(html: &str, tag: &Tag) -> bool {
    let attributes = &html[tag.name.end..tag.end];
    is_named(html, tag, &["section"])
        || (is_named(html, tag, &["div"])
            && attributes.split_once("class=").is_some_and(|(_, class)| class.contains("sect")))
}

fn anchors_of(html: &str, tag: &Tag) -> impl Iterator<Item = String> {
    let spans = tag.spans(html.as_bytes());
    let name = spans.get(Attribute::Name).filter(|_| tag.element == Element::A);
    let written = [spans.get(Attribute::Id), name].into_iter().flatten();
    written.filter(|span| !span.is_empty()).map(|span| unescape_markup(html, span).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_of_a_template_is_no_whole_page() {
        for page in ["<!DocType html><p>", "<!-- x --> <BODY>", "<meta name=a><title>t</title>"] {
            assert!(is_whole_page(page), "{page}");
        }
        for part in ["", "<header>", "<svg><title>icon</title></svg>", "<!-- <html> --></body>"] {
            assert!(!is_whole_page(part), "{part}");
        }
    }

    #[test]
    fn anchors_on_in_and_directly_before_a_heading_count() {
        let page = r#"<main id=layout><h1 id="a&amp;b">A</h1>
            <section id=sphinx> <span id=label></span> <h2>B</h2><p id=prose>text</section>
            <div class="sect1" id=docbook><div><H2><a name=inner id=inner></a>C</H2></div></div>
            <p><a name=before></a></p><h3>D</h3>
            <a id=note>text</a><h4>E</h4><section id=empty></section><h5>F</h5>"#;
        assert_eq!(heading_anchors(page), ["a&b", "sphinx", "label", "docbook", "inner", "before"]);
    }
}
