//! Where a page's anchors are written, and what text lies under its headings.
//!
//! A check needs only the names of anchors. Their places are found here, on request.

use std::ops::Range;

use super::html::outline;
use super::markdown::{self, Dialect};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct PlacedAnchor {
    pub name: String,
    /// The tag, heading or stretch of text that gives the anchor.
    pub span: Range<usize>,
    /// The section whose heading the anchor leads to.
    pub section: Option<HeadingSection>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct HeadingSection {
    /// From 1 to 6.
    pub level: u8,
    pub heading: Range<usize>,
    /// From the heading to the next heading of any level, or to the end of the page.
    pub body: Range<usize>,
}

impl HeadingSection {
    /// `headings` are the levels and spans of all of a page's headings, in order.
    pub(super) fn under_each(headings: &[(u8, Range<usize>)], page_end: usize) -> Vec<Self> {
        let starts = headings.iter().skip(1).map(|(_, span)| span.start).chain([page_end]);
        let sections = headings.iter().zip(starts).map(|((level, heading), next)| Self {
            level: *level,
            heading: heading.clone(),
            body: heading.end..next.max(heading.end),
        });
        sections.collect()
    }
}

/// The anchors in the order in which they are written. The page is Markdown in `dialect`, or HTML
/// if there is none.
pub(crate) fn placed_anchors(text: &str, dialect: Option<&Dialect>) -> Vec<PlacedAnchor> {
    match dialect {
        Some(dialect) => markdown::placed_anchors(text, dialect),
        None => outline::placed_anchors(text),
    }
}

/// The names of the anchors that lead to a heading of an HTML page.
pub(crate) fn heading_anchors(html: &str) -> Vec<String> {
    let anchors = placed_anchors(html, None).into_iter();
    anchors.filter(|anchor| anchor.section.is_some()).map(|anchor| anchor.name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each anchor's name, with its heading and the text below that, or else with its own place.
    fn describe(text: &str, dialect: Option<&Dialect>) -> Vec<String> {
        let anchors = placed_anchors(text, dialect).into_iter();
        let described = anchors.map(|PlacedAnchor { name, span, section }| match section {
            Some(HeadingSection { level, heading, body }) => {
                format!("{name} {level} {} | {}", text[heading].trim(), text[body].trim())
            }
            None => format!("{name} {}", &text[span]),
        });
        described.collect()
    }

    #[test]
    fn an_html_anchor_knows_its_section() {
        let page = "<section id=a><h1>A</h1>one<p id=b><h2>No id</h2>two<h3 id=c>C</h3>three";
        let expected =
            ["a 1 <h1>A</h1> | one<p id=b>", "b <p id=b>", "c 3 <h3 id=c>C</h3> | three"];
        assert_eq!(describe(page, None), expected);
    }

    #[test]
    fn a_markdown_anchor_knows_its_section_in_the_file() {
        let page = "---\na: b\n---\n{% if a %}\n# A\none <i id=b>\n\n## A\ntwo\n";
        let expected = ["a 1 # A | one <i id=b>", "b <i id=b>", "a-1 2 ## A | two"];
        assert_eq!(describe(page, Some(&Dialect::JEKYLL)), expected);
    }

    #[test]
    fn anchors_on_in_and_directly_before_a_heading_lead_to_it() {
        let page = r#"<main id=layout><h1 id="a&amp;b">A</h1>
            <section id=sphinx> <span id=label></span> <h2>B</h2><p id=prose>text</section>
            <div class="sect1" id=docbook><div><H2><a name=inner id=inner></a>C</H2></div></div>
            <p><a name=before></a></p><h3>D</h3>
            <a id=note>text</a><h4>E</h4><section id=empty></section><h5>F</h5>"#;
        assert_eq!(heading_anchors(page), ["a&b", "sphinx", "label", "docbook", "inner", "before"]);
    }
}
