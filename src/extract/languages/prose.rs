//! Tells the text of a file that is only read by people from the text that a program acts on.

use std::ops::Range;

use super::{SourceLanguage, mentions};
use crate::extract::config::body_start;
use crate::extract::markdown::{self, Dialect};
use crate::extract::spans::{CloserFinder, SpanSet, masked, span_of};
use crate::extract::{Parser, template};
use crate::model::Format;

const PROSE_EXTENSIONS: [&str; 8] = ["po", "pot", "log", "diff", "patch", "snap", "ipynb", "org"];
const COMMENT_MARKS: [&str; 6] = ["#", "//", "/*", "* ", "<!--", ";"];

/// Prose here is running text, a code sample or a comment.
pub(crate) struct ProseFinder {
    /// The rest of the file.
    active: SpanSet,
}

impl ProseFinder {
    pub(crate) fn new(name: &str, text: &str) -> Self {
        let mut active = match SourceLanguage::of(name) {
            Some(language @ (SourceLanguage::Markdown | SourceLanguage::Mdx)) => {
                in_markdown(name, text, language)
            }
            Some(language @ (SourceLanguage::Restructured | SourceLanguage::AsciiDoc)) => {
                let mut spans = mention_spans(name, text, language);
                spans.extend(lines(text, |line| line.starts_with(".. ") || line.contains("::")));
                spans
            }
            Some(SourceLanguage::Html | SourceLanguage::Component) => in_markup(text),
            Some(SourceLanguage::Text) if !name.starts_with(char::is_lowercase) => Vec::new(),
            None if is_named_like_prose(name) => Vec::new(),
            _ => lines(text, |line| !is_comment(name, line)),
        };
        active.push(0..body_start(text));
        Self { active: SpanSet::new(active) }
    }

    pub(crate) fn is_prose(&self, offset: usize) -> bool {
        !self.active.covers(offset)
    }
}

/// As `NEWS` and `de.po` are.
fn is_named_like_prose(name: &str) -> bool {
    match name.rsplit_once('.') {
        Some((_, extension)) => PROSE_EXTENSIONS.contains(&extension),
        None => !name.contains(char::is_lowercase) && name != "CODEOWNERS",
    }
}

fn is_comment(name: &str, line: &str) -> bool {
    // In a style sheet, `#` and `*` begin selectors.
    let is_selector = line.contains('{') && Format::of(name.as_bytes()) == Format::Css;
    !is_selector && COMMENT_MARKS.iter().any(|mark| line.starts_with(mark))
}

/// The lines that `is_active` accepts. It is given each without its indentation.
fn lines(text: &str, is_active: impl Fn(&str) -> bool) -> Vec<Range<usize>> {
    text.lines().filter(|line| is_active(line.trim_start())).map(|it| span_of(text, it)).collect()
}

fn mention_spans(name: &str, text: &str, language: SourceLanguage) -> Vec<Range<usize>> {
    mentions(name, text, language).into_iter().map(|mention| mention.span).collect()
}

fn in_markdown(name: &str, text: &str, language: SourceLanguage) -> Vec<Range<usize>> {
    let dialect = Dialect { mdx: language == SourceLanguage::Mdx, ..Dialect::ANY };
    let page = markdown::parse(text, &dialect, Parser::Auto).unwrap_or_default();
    let shown = masked(text, page.examples.into_iter().map(|span| (span, b' ')));
    let mut spans = in_markup(&shown);
    spans.extend(page.computed);
    spans.extend(mention_spans(name, text, language));
    let directives = ["import ", "export ", "--8<--", "<<< ", ":::"];
    spans.extend(lines(&shown, |line| directives.iter().any(|start| line.starts_with(start))));
    spans
}

/// HTML's tags, its scripts and styles, and the tags of templates.
fn in_markup(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::from_iter(template::tags_in_braces(text).map(|tag| tag.span));
    let lower = text.to_ascii_lowercase();
    let mut closers = CloserFinder::new(&lower);
    let mut at = 0;
    while let Some(start) = lower[at..].find('<').map(|skipped| at + skipped) {
        let rest = &lower[start + 1..];
        // A server-side include is written as a comment.
        let is_comment = rest.starts_with("!--") && !rest.starts_with("!--#");
        let closer = match rest {
            _ if is_comment => "-->",
            _ if rest.starts_with("script") => "</script",
            _ if rest.starts_with("style") => "</style",
            _ if rest.starts_with(|c: char| c.is_ascii_alphabetic() || "!?%".contains(c)) => ">",
            _ => {
                at = start + 1;
                continue;
            }
        };
        at = closers.end(start, closer).unwrap_or(start + 1);
        if !is_comment {
            spans.push(start..at);
        }
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For each `@` in the text, `p` if it stands in prose and `-` if not.
    fn marks(name: &str, text: &str) -> String {
        let finder = ProseFinder::new(name, text);
        text.match_indices('@').map(|(at, _)| if finder.is_prose(at) { 'p' } else { '-' }).collect()
    }

    #[test]
    fn markdown_is_prose_outside_its_front_matter_links_and_tags() {
        let text = "---\na: x@\n---\nSee @ and `<a b=@>`, [a](b/@) <Card c=\"@\"/> {% d @ %}";
        assert_eq!(marks("a.md", text), "-pp---");
    }

    #[test]
    fn a_page_is_prose_between_its_tags() {
        assert_eq!(marks("a.html", "<a b=@>@</a><!-- @ --><script>a > @</script>@"), "-pp-p");
    }

    #[test]
    fn a_program_is_prose_only_in_its_comments() {
        assert_eq!(marks("build.sh", "# @\ncp @"), "p-");
        assert_eq!(marks("NEWS", "cp @"), "p");
    }
}
