//! Questions about a page's shape.

use super::names::{Attribute, Element};
use super::pieces::{HtmlPiece, pieces};
use super::tag::HtmlTag;
use crate::extract::anchor::{HeadingSection, PlacedAnchor};
use crate::extract::escapes::unescape_markup;

/// Whether the text is a page of its own, and not a part for a template to include.
pub(crate) fn is_whole_page(html: &str) -> bool {
    // An inline SVG can have a `<title>` too.
    let mut in_svg = false;
    pieces(html.as_bytes()).any(|piece| match piece {
        HtmlPiece::Declaration(span) => {
            html[span].get(..9).is_some_and(|start| start.eq_ignore_ascii_case("<!doctype"))
        }
        HtmlPiece::Start(tag) => {
            in_svg |= tag.element == Element::Svg && !tag.self_closing;
            matches!(tag.element, Element::Html | Element::Head | Element::Body | Element::Frameset)
                || (is_named(html, &tag, &["title"]) && !in_svg)
        }
        HtmlPiece::End(tag) => {
            in_svg &= tag.element != Element::Svg;
            false
        }
        HtmlPiece::Text(_) => false,
    })
}

const HEADINGS: &[&str] = &["h1", "h2", "h3", "h4", "h5", "h6"];

/// An anchor leads to a heading if it is on the heading or inside it, or on the section or the empty
/// `<a>` or `<span>` that comes directly before it.
pub(in crate::extract) fn placed_anchors(html: &str) -> Vec<PlacedAnchor> {
    let mut anchors = Vec::new();
    let mut headings = Vec::new();
    // The numbers of the anchors since the last text, which lead to a heading if one comes next.
    let mut waiting = Vec::new();
    // Pairs of an anchor's number and its heading's number.
    let mut pairs = Vec::new();
    let mut in_heading = false;
    for piece in pieces(html.as_bytes()) {
        match piece {
            HtmlPiece::Start(tag) => {
                let span = tag.name.start - 1..tag.end;
                if is_named(html, &tag, HEADINGS) {
                    in_heading = true;
                    headings.push((html.as_bytes()[tag.name.end - 1] - b'0', span.clone()));
                }
                let first = anchors.len();
                for name in anchors_of(html, &tag) {
                    anchors.push(PlacedAnchor { name, span: span.clone(), section: None });
                }
                if in_heading || is_named(html, &tag, &["a", "span"]) || is_section(html, &tag) {
                    waiting.extend(first..anchors.len());
                }
                if in_heading {
                    pairs.extend(waiting.drain(..).map(|anchor| (anchor, headings.len() - 1)));
                }
            }
            HtmlPiece::End(tag) if is_named(html, &tag, HEADINGS) => {
                if in_heading && let Some((_, heading)) = headings.last_mut() {
                    heading.end = tag.end;
                }
                in_heading = false;
            }
            // Markdown puts a paragraph around an `<a name>` that stands on a line of its own.
            HtmlPiece::End(tag) if is_named(html, &tag, &["a", "span", "p"]) => {}
            HtmlPiece::Text(span) if html[span.clone()].trim_ascii().is_empty() => {}
            HtmlPiece::Declaration(_) => {}
            HtmlPiece::End(_) | HtmlPiece::Text(_) => waiting.clear(),
        }
    }
    let sections = HeadingSection::under_each(&headings, html.len());
    for (anchor, heading) in pairs {
        anchors[anchor].section = Some(sections[heading].clone());
    }
    anchors.dedup_by(|next, last| next.name == last.name && next.section == last.section);
    anchors
}

/// The `name` of every element. On GitHub a fragment finds those too.
pub(in crate::extract) fn element_names(html: &str) -> impl Iterator<Item = String> {
    pieces(html.as_bytes()).filter_map(|piece| {
        let HtmlPiece::Start(tag) = piece else { return None };
        let name = tag.spans(html.as_bytes()).get(Attribute::Name)?;
        Some(unescape_markup(html, name).into_owned())
    })
}

/// The runs of text inside `<pre>` and `<code>`.
pub(in crate::extract) fn code_text(html: &str) -> Vec<std::ops::Range<usize>> {
    const CODE: &[&str] = &["pre", "code"];
    let mut runs = Vec::new();
    let mut depth = 0_usize;
    for piece in pieces(html.as_bytes()) {
        match piece {
            HtmlPiece::Start(tag) if is_named(html, &tag, CODE) => depth += 1,
            HtmlPiece::End(tag) if is_named(html, &tag, CODE) => depth = depth.saturating_sub(1),
            HtmlPiece::Text(span) if depth > 0 => runs.push(span),
            _ => {}
        }
    }
    runs
}

fn is_named(html: &str, tag: &HtmlTag, names: &[&str]) -> bool {
    names.iter().any(|name| html[tag.name.clone()].eq_ignore_ascii_case(name))
}

/// Before `<section>`, Sphinx and DocBook wrote `<div class="section">` or `<div class="sect1">`.
fn is_section(html: &str, tag: &HtmlTag) -> bool {
    let attributes = &html[tag.name.end..tag.end];
    is_named(html, tag, &["section"])
        || (is_named(html, tag, &["div"])
            && attributes.split_once("class=").is_some_and(|(_, class)| class.contains("sect")))
}

fn anchors_of(html: &str, tag: &HtmlTag) -> impl Iterator<Item = String> {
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
}
