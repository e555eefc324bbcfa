//! Sass and Less, which are read as CSS once their `//` comments are gone.

use super::html;
use super::mention::Mention;
use crate::extract::spans::{masked, span_of};
use crate::model::Format;

pub(super) fn sass_mentions(text: &str, body: usize) -> Vec<Mention> {
    let comments = text[body..].lines().filter_map(line_comment);
    let css = masked(text, comments.map(|comment| (span_of(text, comment), b' ')));
    html::mentions(&css, body, Format::Css)
}

/// The `//` in an address follows a scheme, a quote or a parenthesis.
fn line_comment(line: &str) -> Option<&str> {
    let mut starts = line.match_indices("//").map(|(at, _)| at);
    let start = starts.find(|&at| !line[..at].ends_with([':', '(', '"', '\'']))?;
    // The end of a block comment must stay, or that would run on.
    Some(&line[start..]).filter(|comment| !comment.contains("*/") || comment.contains("/*"))
}

#[cfg(test)]
mod tests {
    use crate::extract::languages::found;

    #[test]
    fn a_style_sheet_has_links_in_urls_alone() {
        let text = "/* url(/1) */ a { content: '/2'; b: url('/3'), url({{ site.baseurl }}/4) }";
        assert_eq!(found("a.css", text), ["/3", "FromRoot /4"]);
    }

    #[test]
    fn sass_has_comments_of_its_own() {
        let text = "// it's url(/1)\n$a: url(//b.example/2); // url(/3)\np { a { b: url(/4) } }";
        assert_eq!(found("a.scss", text), ["//b.example/2", "/4"]);
    }
}
