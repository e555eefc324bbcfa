//! HTML, XML and CSS, read as a built file is once the template's tags are masked.

use std::ops::Range;

use super::mention::{Mention, MentionKind};
use super::template::TemplateSource;
use crate::extract::spans::CloserFinder;
use crate::extract::{self, Extracted, Link, Parser, Syntax};
use crate::model::Format;

/// Elements whose content is code. `CodeBlock` and the like are components.
const CODE_ELEMENTS: [&str; 8] =
    ["pre", "code", "codeblock", "samp", "kbd", "xmp", "textarea", "script"];

pub(super) fn mentions(text: &str, body: usize, format: Format) -> Vec<Mention> {
    mentions_with(TemplateSource::read(text, body), format, Vec::new())
}

/// With `more`, which another reader found in the same text.
pub(super) fn mentions_with(
    template: TemplateSource<'_>,
    format: Format,
    mut more: Vec<Mention>,
) -> Vec<Mention> {
    let masked = template.masked();
    // An XML declaration must come first, and front matter may stand before it.
    let start = if format.is_page() { 0 } else { masked.len() - masked.trim_start().len() };
    let read = extract::extract(&masked[start..], format, Parser::Auto);
    let Extracted { links, inert, hints, .. } = read.map(|(found, _)| found).unwrap_or_default();
    more.extend(links.into_iter().chain(inert).chain(hints).filter_map(|link| {
        let span = start + link.span.start..start + link.span.end;
        let kind = kind_of(&link);
        template.link(Link { span, ..link }, kind)
    }));
    let CodeRegions { comments, elements } = CodeRegions::find(&masked);
    template.finish(more, comments, elements)
}

/// A script's strings are never edited.
pub(super) fn kind_of(link: &Link<'_>) -> MentionKind {
    use Syntax::{Css, CssInMarkup, Markdown, Markup, Plain};
    match link.syntax {
        Markup | Markdown | Css | CssInMarkup | Plain => MentionKind::Link,
        _ => MentionKind::Text,
    }
}

/// The comments in some markup, and the content of its elements for code.
#[derive(Default)]
pub(super) struct CodeRegions {
    pub comments: Vec<Range<usize>>,
    pub elements: Vec<Range<usize>>,
}

impl CodeRegions {
    pub(super) fn find(markup: &str) -> Self {
        let lower = markup.to_ascii_lowercase();
        let mut code = Self::default();
        let mut closers = CloserFinder::new(&lower);
        let mut at = 0;
        while let Some(skipped) = lower[at..].find('<') {
            at += skipped + 1;
            let rest = &lower[at..];
            let name = &rest[..rest
                .find(|c: char| !c.is_ascii_alphanumeric() && c != '-')
                .unwrap_or(rest.len())];
            // A server-side include is written as a comment.
            if rest.starts_with("!--") && !rest.starts_with("!--#") {
                let end = closers.end(at, "-->").unwrap_or(lower.len());
                code.comments.push(at..end);
                at = end;
            } else if CODE_ELEMENTS.contains(&name)
                && let Some(content) = closers.end(at, ">")
            {
                at = content;
                if !lower[..content].ends_with("/>") {
                    at = closers.end(content, &format!("</{name}")).unwrap_or(lower.len());
                    code.elements.push(content..at);
                }
            }
        }
        code
    }
}

#[cfg(test)]
mod tests {
    use crate::extract::languages::found;

    #[test]
    fn only_attributes_and_styles_hold_links() {
        let text = "---\nlayout: <a href=/0>\n---\n<a title='/1' href='/2?a&amp;b'>href=\"/3\"</a>
            &lt;img src=\"/4\"&gt; <img srcset='/5 2x, /6 3x' style='b:url(/7)'>
            <script src=/8>write('<a href=/9>')</script><textarea><a href=/10></textarea>";
        assert_eq!(found("a.html", text), ["/2?a&b", "/5", "/6", "/7", "/8"]);
    }

    #[test]
    fn an_element_in_a_sample_is_not_edited() {
        let text =
            "<PRE><img src=/1></PRE><a href=/2><code class=a><a href=/3></code></a><img src=/4>";
        assert_eq!(found("a.html", text), ["Text /1", "/2", "Text /3", "/4"]);
    }

    #[test]
    fn a_feed_can_be_a_template() {
        let text = "---\n---\n<?xml version=\"1.0\"?><feed xmlns=\"http://www.w3.org/2005/Atom\">
            <link href=\"{{ \"/1\" | absolute_url }}\"/><title>/2</title></feed>";
        assert_eq!(found("feed.xml", text), ["FromRoot /1"]);
    }
}
