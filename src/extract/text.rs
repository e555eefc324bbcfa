//! Whole URLs in text that has no links of its own: source code, and the code in a page.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;

use super::markdown::without_punctuation;
use super::{Extracted, Link, Role, Syntax};

pub(crate) fn parse(text: &str) -> Extracted<'_> {
    Extracted { links: urls_in(text, 0..text.len(), Syntax::Plain), ..Extracted::default() }
}

/// Adds the URLs in a Markdown page's `examples`, apart from those that are comments.
pub(crate) fn add_urls_in_examples<'a>(
    text: &'a str,
    examples: &[Range<usize>],
    links: &mut Vec<Link<'a>>,
) {
    let code = examples.iter().filter(|span| {
        text.get(span.start..span.end)
            .is_some_and(|it| !it.starts_with("<!--") && !it.starts_with("{/*"))
    });
    merge(links, code.flat_map(|span| urls_in(text, span.clone(), Syntax::Plain)).collect());
}

/// Adds the URLs in the text of a page's `<pre>` and `<code>` elements.
pub(crate) fn add_urls_in_code_elements<'a>(html: &'a str, links: &mut Vec<Link<'a>>) {
    let mut urls = Vec::new();
    for run in super::html::outline::code_text(html) {
        urls.extend(urls_in(html, run, Syntax::Markup));
    }
    merge(links, urls);
}

/// Keeps the links in the order in which they are written, each once.
fn merge<'a>(links: &mut Vec<Link<'a>>, mut urls: Vec<Link<'a>>) {
    let taken: foldhash::HashSet<_> = links.iter().map(|link| link.span.start).collect();
    urls.retain(|url| !taken.contains(&url.span.start));
    if !urls.is_empty() {
        links.append(&mut urls);
        links.sort_by_key(|link| link.span.start);
    }
}

/// With [`Syntax::Markup`], the text has character references.
fn urls_in(text: &str, part: Range<usize>, syntax: Syntax) -> Vec<Link<'_>> {
    let mut links = Vec::new();
    let mut done = part.start;
    for colon in memmem::find_iter(&text.as_bytes()[part.clone()], "://") {
        let Some(before) = text.get(done..part.start + colon) else { continue };
        // `git+https://…` is no web address, and `\nhttps://…` in a string is one.
        let Some(lead) = before.strip_suffix("https").or(before.strip_suffix("http")) else {
            continue;
        };
        if lead.ends_with('+') {
            continue;
        }
        let start = done + lead.len();
        let (word, after) = split_word(&text[start..part.end], syntax);
        done = start + word.len();
        let url = without_punctuation(word);
        if is_whole(word, after) && is_address(url) {
            let href = match syntax {
                Syntax::Markup if url.contains("&amp;") => Cow::Owned(url.replace("&amp;", "&")),
                _ => Cow::Borrowed(url),
            };
            links.push(Link { href, span: start..start + url.len(), syntax, role: Role::Quoted });
        }
    }
    links
}

/// Splits the text where the URL at its start ends: at a space, a quote, or a bracket that it did not open.
fn split_word(text: &str, syntax: Syntax) -> (&str, &str) {
    let mut open_brackets = 0;
    for (offset, character) in text.char_indices() {
        let is_end = match character {
            '(' | '[' => {
                open_brackets += 1;
                false
            }
            ')' | ']' => {
                open_brackets -= 1;
                open_brackets < 0
            }
            '&' if syntax == Syntax::Markup => ["&quot;", "&lt;", "&gt;", "&apos;", "&#"]
                .iter()
                .any(|it| text[offset..].starts_with(it)),
            '"' | '\'' | '`' | '<' | '>' | '{' | '}' | '|' | '\\' | '^' => true,
            other => !other.is_ascii_graphic() && !other.is_alphanumeric(),
        };
        if is_end {
            return text.split_at(offset);
        }
    }
    (text, "")
}

/// False if a program fills in part of the URL, or if it is a pattern: `/users/{id}`, `/$VERSION/`, `/%s`.
fn is_whole(word: &str, after: &str) -> bool {
    let has_gap = after.starts_with('{')
        || after.starts_with("\\.")
        || after.starts_with("&lt;") && !after.starts_with("&lt;/")
        || after.starts_with('<')
            && !after.starts_with("</")
            && word.ends_with(['/', '=', '-', '.']);
    let is_format = word.split('%').skip(1).any(|rest| {
        !rest.as_bytes().get(..2).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
    });
    !has_gap
        && !is_format
        && !word.contains(['$', '*'])
        && !word.contains("/:")
        && !word.contains("/...")
}

/// False for a stand-in such as `http://host:port` or `https://server/`.
fn is_address(url: &str) -> bool {
    url::Url::parse(url).is_ok_and(|url| url.domain().is_none_or(|name| name.contains('.')))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hrefs(links: Vec<Link<'_>>) -> Vec<String> {
        links.into_iter().map(|link| link.href.into_owned()).collect()
    }

    #[test]
    fn a_url_ends_before_the_punctuation_around_it() {
        for text in [
            "// See https://a.example/b_(c).",
            "(https://a.example/b_(c)), then",
            "x = \"\\nhttps://a.example/b_(c)\\n\";",
            "[text](https://a.example/b_(c))more",
            "<url>https://a.example/b_(c)</url>",
            "urls = [https://a.example/b_(c)]",
            "见https://a.example/b_(c)。",
        ] {
            assert_eq!(hrefs(parse(text).links), ["https://a.example/b_(c)"], "{text}");
        }
    }

    #[test]
    fn a_url_that_a_program_completes_is_no_link() {
        let text = r"https://a.example/{id} https://a.example/${x} https://a.example/%s https://a.example/<name>
            https://a\.example http://host:port https://a.example/* git+https://a.example/b https:// https://a.example/:id";
        assert_eq!(hrefs(parse(text).links), [""; 0]);
    }

    #[test]
    fn only_the_text_of_code_elements_is_read() {
        let html = "https://a.example/0 <pre title='https://a.example/1'>get &quot;https://a.example/2?a&amp;b&quot;</pre>\
                    <!-- <code>https://a.example/3</code> --> https://a.example/4";
        let mut links = Vec::new();
        add_urls_in_code_elements(html, &mut links);
        assert_eq!(hrefs(links), ["https://a.example/2?a&b"]);
    }
}
