//! AsciiDoc: the macros for links and media, cross references, and HTML that is passed through.

use super::html;
use super::mention::{Mention, MentionKind};
use crate::extract::spans::{CloserFinder, span_of};
use crate::model::Format;

/// An address after one of these ends at `[`.
const MACROS: [&str; 6] = ["link:", "xref:", "image::", "image:", "video::", "audio::"];
const SCHEMES: [&str; 2] = ["https://", "http://"];
/// What opens and closes text that is shown as it is.
const LITERALS: [(&str, &str); 5] =
    [("``", "``"), ("`", "`"), ("++", "++"), ("+", "+"), ("pass:[", "]")];

pub(super) fn mentions(text: &str, body: usize) -> Vec<Mention> {
    let mut mentions = Vec::new();
    let mut lines = text[body..].lines().map(str::trim_end).peekable();
    // Whether a line such as `[source]` came before.
    let mut is_code = false;
    while let Some(line) = lines.next() {
        let start = span_of(text, line).start;
        if let Some(delimiter) =
            verbatim_delimiter(line).or((is_code && line == "--").then_some(line))
        {
            let closer = lines.find(|line| *line == delimiter);
            if line.starts_with('+') {
                let end = closer.map_or(text.len(), |closer| span_of(text, closer).start);
                let found = html::mentions(&text[start..end], 0, Format::Html);
                mentions.extend(found.into_iter().map(|mention| mention.shifted(start)));
            }
        } else if line.starts_with('[') && line.ends_with(']') && !line.contains(':')
            || is_code_style(line)
        {
            is_code |= is_code_style(line);
            continue;
        } else if line.is_empty() || line.starts_with("//") || is_code && is_title(line) {
            continue;
        } else if !line.starts_with(':') {
            let mut end = start + line.len();
            while let Some(next) =
                lines.next_if(|next| is_code && !next.is_empty() || goes_on(next))
            {
                end = span_of(text, next).end;
            }
            let is_item = line.trim_start().starts_with(['*', '-', '.']);
            if !is_code && (is_item || !line.starts_with([' ', '\t'])) {
                inline(text, &text[start..end], &mut mentions);
            }
        }
        is_code = false;
    }
    mentions
}

/// The line that closes the listing, literal, comment or passthrough block that `line` opens.
fn verbatim_delimiter(line: &str) -> Option<&str> {
    let is_run = line.len() >= 4
        && ['-', '.', '/', '+'].into_iter().any(|mark| line.chars().all(|c| c == mark));
    let fence = line.starts_with("```").then_some("```");
    fence.or(is_run.then_some(line))
}

fn is_code_style(line: &str) -> bool {
    ["[source", "[listing", "[literal", "[comment", "[,"]
        .iter()
        .any(|style| line.starts_with(style))
}

fn is_title(line: &str) -> bool {
    line.starts_with('.') && !line.starts_with(". ")
}

/// Whether the line belongs to the paragraph before it.
fn goes_on(line: &str) -> bool {
    !line.is_empty()
        && !line.starts_with("//")
        && !line.starts_with(['[', ':'])
        && verbatim_delimiter(line).is_none()
}

fn inline(text: &str, paragraph: &str, mentions: &mut Vec<Mention>) {
    let mut closers = CloserFinder::new(paragraph);
    let mut at = 0;
    while let Some(next) = paragraph[at..].chars().next() {
        let (before, rest) = paragraph.split_at(at);
        let begins_word = !before.ends_with(|c: char| c.is_alphanumeric() || c == '\\');
        let literal = LITERALS.iter().find(|(opener, _)| {
            let inside = rest.strip_prefix(opener);
            inside.is_some_and(|inside| !inside.starts_with(char::is_whitespace))
                && (begins_word || opener.len() == 2)
        });
        if let Some(end) =
            literal.and_then(|(opener, closer)| closers.end(at + opener.len(), closer))
        {
            at = end;
        } else if let Some((address, kind)) = address(rest).filter(|_| begins_word) {
            mentions.extend(kind.map(|kind| Mention::plain(text, span_of(text, address), kind)));
            at = span_of(paragraph, address).end;
        } else {
            at += next.len_utf8();
        }
    }
}

/// The word of the macro that `text` begins with, and its kind if it is an address.
fn address(text: &str) -> Option<(&str, Option<MentionKind>)> {
    let is_url = SCHEMES.iter().any(|scheme| text.starts_with(scheme));
    let (rest, ends) = match text.strip_prefix("<<") {
        Some(rest) => (rest, &[',', '>'][..]),
        None if is_url => (text, &['['][..]),
        None => (MACROS.iter().find_map(|name| text.strip_prefix(name))?, &['['][..]),
    };
    let length = rest.find(|c: char| c.is_whitespace() || ends.contains(&c)).unwrap_or(rest.len());
    let (word, after) = rest.split_at(length);
    Some(match after.starts_with(ends) && !word.is_empty() {
        true => (word, Some(MentionKind::Link)),
        false if is_url => (word.trim_end_matches(['.', ',', ')']), Some(MentionKind::Text)),
        false => (word, None),
    })
}

#[cfg(test)]
mod tests {
    use crate::extract::languages::found;

    #[test]
    fn macros_are_links() {
        let text = "= Title\n:a: link:0[]\n\nlink:1.html[a] xref:2.adoc#a[b] image:3.png[]\n
[.wide]\nimage::4.png[c]\n\n  * <<5.adoc#a,d>> https://a.example/6[e] https://a.example/7.\n
++++\n<img src=\"8.png\">\n++++\n";
        assert_eq!(
            found("a.adoc", text),
            ["1.html", "2.adoc#a", "3.png", "4.png", "5.adoc#a", "https://a.example/6"]
                .into_iter()
                .chain(["Text https://a.example/7", "8.png"])
                .collect::<Vec<_>>()
        );
    }

    #[test]
    fn code_and_comments_hold_none() {
        let text = "a\n-----\nlink:1[]\n----\nlink:2[]\n-----\n\n....\nlink:3[]\n....\n
////\nlink:4[]\n////\n// link:5[]\n\n[source,adoc]\n.Title\nlink:6[]\nlink:7[]\n\n link:8[]\n
```adoc\nlink:9[]\n```\n\n[comment]\n--\na\n\nlink:10[]\n--\n
`link:11[]` +link:12[]+ \\link:13[] link:14 link:15[]";
        assert_eq!(found("a.adoc", text), ["15"]);
    }
}
