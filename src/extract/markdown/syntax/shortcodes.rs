//! Hugo's shortcodes, such as `{{< ref "page" >}}` and `{{% note %}}…{{% /note %}}`.

use std::ops::Range;

use foldhash::HashMap;

use super::{COMPUTED, NOTED, Rewrite, begins_line, span_of};
use crate::extract::markdown::{Form, Markdown, covers};
use crate::extract::{Link, Role};

/// Shortcodes whose content is not Markdown, in Hugo itself and in the common themes.
const CODE: &[&str] = &[
    "chart",
    "code",
    "codeblock",
    "comment",
    "echarts",
    "goat",
    "highlight",
    "katex",
    "math",
    "mermaid",
    "plantuml",
    "prism",
    "terminal",
    "text",
];
/// Shortcodes that themes give a link to follow.
const CARDS: &[&str] = &["button", "card", "hextra/feature-card", "hextra/hero-button"];

/// One tag, opening or closing.
pub(crate) struct Shortcode<'a> {
    pub name: &'a str,
    /// Each value without its quotes, after its name if it has one.
    pub arguments: Vec<(Option<&'a str>, &'a str)>,
    pub is_closing: bool,
    /// The index of the tag that closes this one.
    pub closed_by: Option<usize>,
    /// Words stand before it on its line.
    pub is_in_sentence: bool,
    /// It is written with `%`, so that Hugo reads its output as Markdown.
    writes_markdown: bool,
    span: Range<usize>,
}

/// The tags of a page, in order. Hugo expands them in code too, unless they are written as
/// `{{</* name */>}}`.
pub(crate) fn shortcodes(text: &str) -> Vec<Shortcode<'_>> {
    let mut tags: Vec<Shortcode<'_>> = Vec::new();
    let mut open_tags: HashMap<&str, Vec<usize>> = HashMap::default();
    let mut passed = 0;
    for start in memchr::memchr_iter(b'{', text.as_bytes()) {
        let closer = match text.get(start..start + 3).filter(|_| start >= passed) {
            Some("{{<") => ">}}",
            Some("{{%") => "%}}",
            _ => continue,
        };
        if text[start + 3..].trim_start().starts_with("/*") {
            let Some(length) = text[start + 3..].find("*/") else { break };
            passed = start + 3 + length;
            continue;
        }
        // Hugo builds nothing if a tag is never finished.
        let Some(tag) = Shortcode::read(text, start, closer) else { break };
        passed = tag.span.end;
        let open = open_tags.entry(tag.name).or_default();
        if !tag.is_closing {
            open.push(tags.len());
        } else if let Some(opener) = open.pop() {
            tags[opener].closed_by = Some(tags.len());
        }
        tags.push(tag);
    }
    tags
}

impl<'a> Shortcode<'a> {
    fn read(text: &'a str, start: usize, closer: &str) -> Option<Self> {
        let inside = text[start + 3..].trim_start();
        let after_slash = inside.strip_prefix('/');
        let (name, mut rest) = take_word(after_slash.unwrap_or(inside).trim_start(), closer);
        let mut arguments = Vec::new();
        loop {
            rest = rest.trim_start();
            if let Some(after) = rest.strip_prefix(closer) {
                return Some(Self {
                    name: name.trim_end_matches('/'),
                    arguments,
                    is_closing: after_slash.is_some(),
                    closed_by: None,
                    is_in_sentence: follows_words(&text[..start]),
                    writes_markdown: closer.starts_with('%'),
                    span: start..text.len() - after.len(),
                });
            }
            let after_key =
                rest.trim_start_matches(|c: char| c.is_alphanumeric() || "_-".contains(c));
            let assigned = after_key.trim_start().strip_prefix('=').map(str::trim_start);
            let key = assigned.map(|_| &rest[..rest.len() - after_key.len()]);
            let (value, after) = take_value(assigned.unwrap_or(rest), closer)?;
            arguments.push((key, value));
            rest = after;
        }
    }

    pub(crate) fn argument(&self, name: &str) -> Option<&'a str> {
        Some(self.arguments.iter().find(|(key, _)| *key == Some(name))?.1)
    }

    /// The page that `ref` or `relref` names, unless it asks for another language or format.
    fn referred_page(&self) -> Option<&'a str> {
        let is_ref = ["ref", "relref"].iter().any(|name| name.eq_ignore_ascii_case(self.name));
        match self.arguments[..] {
            [(None | Some("path"), path)] if is_ref => Some(path),
            _ => None,
        }
    }

    /// Docsy's tabs hold code, unless the tab or its pane says `text=true`.
    fn holds_code(&self, is_in_code_pane: bool) -> bool {
        let is_code_tab = self.name == "tab"
            && (self.argument("codelang").is_some()
                || is_in_code_pane && !self.writes_markdown && !self.says_text());
        is_code_tab || CODE.contains(&self.name) || self.name.ends_with(".inline")
    }

    fn says_text(&self) -> bool {
        self.argument("text") == Some("true") || self.argument("code") == Some("false")
    }
}

/// List markers, HTML tags and other shortcodes are no words.
fn follows_words(before: &str) -> bool {
    let last = before.chars().rev().find(|c| !" \t".contains(*c));
    let mut line = before.chars().rev().take_while(|&c| c != '\n');
    !matches!(last, Some('>' | '}')) && line.any(|c| c.is_alphabetic() || "#|[".contains(c))
}

fn take_word<'a>(text: &'a str, closer: &str) -> (&'a str, &'a str) {
    let end =
        text.char_indices().find(|&(at, c)| c.is_whitespace() || text[at..].starts_with(closer));
    text.split_at(end.map_or(text.len(), |(at, _)| at))
}

/// The value that `text` begins with, and the text after it.
fn take_value<'a>(text: &'a str, closer: &str) -> Option<(&'a str, &'a str)> {
    if let Some(raw) = text.strip_prefix('`') {
        return raw.split_once('`');
    }
    if let Some(quoted) = text.strip_prefix('"') {
        let (end, _) = quoted.match_indices('"').find(|&(at, _)| !quoted[..at].ends_with('\\'))?;
        return Some((&quoted[..end], &quoted[end + 1..]));
    }
    (!text.is_empty()).then(|| take_word(text, closer))
}

pub(super) fn rewrite(text: &str, out: &mut Rewrite) {
    let tags = shortcodes(text);
    let mut passed = 0;
    let mut is_in_code_pane = false;
    for tag in &tags {
        if tag.span.start < passed {
            continue;
        }
        if tag.name == "tabpane" {
            is_in_code_pane = !tag.is_closing && !tag.says_text();
        }
        if let Some(page) = tag.referred_page() {
            passed = note_page_ref(text, tag, page, out);
        } else if let Some(closer) = tag.closed_by.filter(|_| tag.holds_code(is_in_code_pane)) {
            passed = tags[closer].span.end;
            out.remove_example(tag.span.start..passed);
        } else {
            note_arguments(text, tag, out);
            let after = text[tag.span.end..].trim_start_matches([' ', '\t']);
            let is_alone = begins_line(text, tag.span.start)
                && (after.is_empty() || after.starts_with(['\r', '\n']));
            let only_wraps = tag.is_closing || tag.closed_by.is_some();
            out.replace(tag.span.clone(), if is_alone || only_wraps { "" } else { COMPUTED });
        }
    }
}

/// Returns where the link ends, which is after the fragment in `{{< ref "page" >}}#part`.
fn note_page_ref(text: &str, tag: &Shortcode<'_>, page: &str, out: &mut Rewrite) -> usize {
    let mut link = span_of(text, page);
    let mut end = tag.span.end;
    if text[end..].starts_with('#') && !page.contains('#') {
        let rest = &text[end..];
        let length = rest.find(|c: char| c.is_whitespace() || ")\"'<>{".contains(c));
        let length = length.unwrap_or(rest.len());
        if !rest[length..].starts_with('{') {
            end += length;
            link.end = end;
        }
    }
    if !page.is_empty() {
        out.note_link(link, Role::Click, Form::PageRef);
    }
    out.replace(tag.span.start..end, NOTED);
    end
}

/// Takes the end of the tag out of a link that goes on after it: `page" >}}#part` is `page#part`.
pub(in crate::extract::markdown) fn join_fragment(link: &mut Link<'_>) {
    let parts = link.href.split_once(">}}#").or_else(|| link.href.split_once("%}}#"));
    if let Some((page, fragment)) = parts {
        link.href = format!("{}#{fragment}", page.trim_end().trim_end_matches(['"', '`'])).into();
    }
}

/// Hugo expands a `figure` in code or in a comment too, but no visitor then gets its image. A `ref`
/// that leads nowhere stops the build wherever it is.
pub(in crate::extract::markdown) fn drop_links_in_examples(markdown: &mut Markdown<'_>) {
    let mut links = std::mem::take(&mut markdown.found.links);
    links.retain(|link| {
        !matches!(markdown.form(link), Form::Figure | Form::Card | Form::Argument)
            || !covers(&markdown.examples, link.span.start)
    });
    // No visitor follows such a `ref`, so its fragment does not matter.
    for link in &mut links {
        if markdown.form(link) == Form::PageRef
            && covers(&markdown.examples, link.span.start)
            && let Some((page, _)) = link.href.split_once('#')
        {
            link.span.end = link.span.start + page.len();
            link.href = page.to_owned().into();
        }
    }
    links.retain(|link| !link.href.is_empty() || markdown.form(link) != Form::PageRef);
    markdown.found.links = links;
}

fn note_arguments(text: &str, tag: &Shortcode<'_>, out: &mut Rewrite) {
    for &(key, value) in &tag.arguments {
        let role = match key {
            Some("src" | "image") => Role::Asset,
            Some("link" | "href" | "url" | "relref") => Role::Click,
            _ => continue,
        };
        let form = match role {
            _ if tag.name == "figure" => Form::Figure,
            Role::Click if CARDS.contains(&tag.name) => Form::Card,
            _ if value.contains(['/', '.']) => Form::Argument,
            _ => continue,
        };
        if !value.is_empty() && !value.contains(['\n', '\\']) {
            out.note_link(span_of(text, value), role, form);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::Parser;
    use crate::extract::markdown::{Dialect, parse};

    fn links(text: &str) -> Vec<(String, Form)> {
        let markdown = parse(text, &Dialect::HUGO, Parser::Auto).unwrap();
        markdown.found.links.iter().map(|it| (it.href.to_string(), markdown.form(it))).collect()
    }

    #[test]
    fn arguments_may_be_bare_quoted_or_raw() {
        let tags = shortcodes("{{< a/b one k = \"x >}} \\\" y\" r=`\n`>}}{{%/ a/b %}}");
        assert_eq!(tags[0].name, "a/b");
        assert_eq!(
            tags[0].arguments,
            [(None, "one"), (Some("k"), "x >}} \\\" y"), (Some("r"), "\n")]
        );
        assert_eq!(tags[0].closed_by, Some(1));
    }

    #[test]
    fn a_ref_is_one_link_with_the_fragment_after_it() {
        for text in [
            "[a]({{< ref \"b.md#c\" >}})",
            "[a]({{% relref path=\"b.md\" %}}#c)",
            "[a]\n\n[a]: {{<ref b.md>}}#c",
            "<a href=\"{{< relref `b.md` >}}#c\">a</a>",
        ] {
            assert_eq!(links(text), [("b.md#c".to_owned(), Form::PageRef)], "{text}");
        }
    }

    #[test]
    fn samples_hold_no_links() {
        for text in [
            "{{</* ref \"a\" */>}}",
            "{{< highlight md >}}\n[a](b)\n{{< /highlight >}}",
            "{{< tabpane >}}\n{{< tab >}}\n[a](b)\n{{< /tab >}}\n{{< /tabpane >}}",
            "<!--\n{{< figure src=\"a.png\" >}}\n-->",
        ] {
            assert_eq!(links(text), [], "{text}");
        }
    }
}
