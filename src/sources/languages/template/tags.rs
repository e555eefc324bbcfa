//! Where a template's tags, comments and code samples are.

use std::ops::Range;

use foldhash::HashMap;

use crate::sources::languages::spans::Closers;

const TAGS: [(&str, &str); 3] = [("{{", "}}"), ("{%", "%}"), ("<%", "%>")];

/// What opens a comment, or a JSX string that may hold markup, and what closes it.
const COMMENTS: [(&str, &str); 11] = [
    ("{#", "#}"),
    ("{/*", "*/"),
    ("{{/*", "*/"),
    ("{{- /*", "*/"),
    ("{{</*", "*/"),
    ("{{%/*", "*/"),
    ("{{!--", "--}}"),
    ("{{!", "}}"),
    ("<%#", "%>"),
    ("{::comment}", "{:/"),
    ("{`", "`}"),
];

/// Tags that write nothing of their own.
const SILENT: [&str; 14] = [
    "if", "elsif", "elif", "else", "unless", "case", "when", "for", "range", "with", "assign",
    "set", "block", "define",
];

pub(super) struct Tag<'a> {
    pub span: Range<usize>,
    whole: &'a str,
    /// Without the marks around it.
    pub content: &'a str,
}

impl<'a> Tag<'a> {
    /// None holds another's opener or a backtick, which keeps an unclosed one from eating the page.
    fn at(text: &'a str, start: usize) -> Option<Self> {
        let rest = &text[start..];
        let (opener, closer) = TAGS.iter().find(|(opener, _)| rest.starts_with(opener))?;
        let inner = &rest[2..];
        let stops = |(at, _): &(usize, &str)| {
            [opener, closer, &"`"].iter().any(|mark| inner[*at..].starts_with(**mark))
        };
        let (length, _) = inner.match_indices(['{', '}', '%', '<', '`']).find(stops)?;
        let whole = rest.get(..length + 4).filter(|_| inner[length..].starts_with(closer))?;
        let content = inner[..length].trim_matches(['-', '~', '<', '>', '%', '=']).trim();
        Some(Self { span: start..start + whole.len(), whole, content })
    }

    pub(super) fn name(&self) -> &'a str {
        self.content.split([' ', '\t', '\r', '\n', '(']).next().unwrap_or_default()
    }

    pub(super) fn is_shortcode(&self) -> bool {
        self.whole.starts_with("{{<") || self.whole.starts_with("{{%")
    }

    pub(super) fn is_silent(&self) -> bool {
        SILENT.contains(&self.name())
            || self.ended_block().is_some()
            || self.content.starts_with('#')
            || self.content.contains(":=")
    }

    fn ended_block(&self) -> Option<&'a str> {
        self.content.strip_prefix('/').or(self.name().strip_prefix("end")).map(str::trim)
    }

    fn opened_block(&self) -> Option<&'a str> {
        (self.is_shortcode() || self.whole.starts_with("{%")).then(|| self.name())
    }
}

#[derive(Default)]
pub(super) struct Tags<'a> {
    /// In order.
    pub tags: Vec<Tag<'a>>,
    /// Comments and code samples.
    pub hidden: Vec<Range<usize>>,
    /// What `{% raw %}` shields.
    pub raw: Vec<Range<usize>>,
}

pub(super) fn read(text: &str, body: usize) -> Tags<'_> {
    let (mut found, mut closers) = (Tags::default(), Closers::new(text));
    let (mut at, mut in_raw) = (body, false);
    while let Some(start) = text[at..].find(['{', '<']).map(|skipped| at + skipped) {
        let comment = COMMENTS.iter().find(|(opener, _)| text[start..].starts_with(opener));
        let comment = comment.filter(|_| !in_raw && !is_heading_id(&text[start..]));
        if let Some(end) =
            comment.and_then(|(opener, closer)| closers.end(start + opener.len(), closer))
        {
            found.hidden.push(start..end);
            at = end;
        } else if let Some(tag) = Tag::at(text, start) {
            at = tag.span.end;
            in_raw =
                (in_raw || tag.opened_block() == Some("raw")) && tag.ended_block() != Some("raw");
            // Liquid's comment on one line.
            if tag.whole.starts_with("{%") && tag.content.starts_with('#') {
                found.hidden.push(tag.span.clone());
            }
            found.tags.push(tag);
        } else {
            at = start + 1;
        }
    }
    found.add_blocks();
    found
}

/// `{#id}` after a heading, or Svelte's `{#if a}`, and not Jinja's `{#text#}`.
fn is_heading_id(text: &str) -> bool {
    let Some(rest) = text.strip_prefix("{#") else { return false };
    let end = rest.find(['{', '}', '\n']).map_or(rest, |end| &rest[..=end]);
    rest.starts_with(char::is_alphanumeric) && end.ends_with('}') && !end.ends_with("#}")
}

impl Tags<'_> {
    fn add_blocks(&mut self) {
        let mut open = HashMap::default();
        for tag in &self.tags {
            let Some(name) = tag.ended_block() else {
                if let Some(name) = tag.opened_block() {
                    open.entry(name).or_insert(tag.span.start);
                }
                continue;
            };
            let Some(start) = open.remove(name) else { continue };
            if matches!(name, "raw" | "verbatim") {
                self.raw.push(start..tag.span.end);
            } else if ["comment", "highlight", "code", "example"]
                .iter()
                .any(|word| name.contains(word))
            {
                self.hidden.push(start..tag.span.end);
            }
        }
    }
}
