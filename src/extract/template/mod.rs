//! The tags, comments and code samples of Liquid, Jinja, Tera, Nunjucks, Go templates, Handlebars
//! and ERB, which all mark them in much the same way.

pub(crate) mod tokens;

use std::ops::Range;

use foldhash::HashMap;

use crate::extract::spans::CloserFinder;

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

/// TemplateTags that write nothing of their own.
const SILENT: [&str; 15] = [
    "if", "elsif", "elif", "else", "unless", "case", "when", "for", "range", "with", "assign",
    "capture", "set", "block", "define",
];

pub(crate) struct TemplateTag<'a> {
    pub span: Range<usize>,
    whole: &'a str,
    /// Without the marks around it.
    pub content: &'a str,
}

impl<'a> TemplateTag<'a> {
    /// The tag that opens at `start`. A tag holds no second opener and no backtick, so an opener
    /// that is never closed cannot swallow the page.
    pub(crate) fn at(text: &'a str, start: usize) -> Option<Self> {
        let rest = &text[start..];
        let (opener, closer) = TAGS.iter().find(|(opener, _)| rest.starts_with(opener))?;
        let inner = &rest[2..];
        let marks = inner.match_indices(['{', '}', '%', '<', '`']);
        let length = marks
            .map(|(at, _)| at)
            .find(|&at| [*opener, *closer, "`"].iter().any(|mark| inner[at..].starts_with(mark)))?;
        let whole = rest.get(..length + 4).filter(|_| inner[length..].starts_with(closer))?;
        let content = inner[..length].trim_matches(['-', '~', '<', '>', '%', '=']).trim();
        Some(Self { span: start..start + whole.len(), whole, content })
    }

    pub(crate) fn name(&self) -> &'a str {
        self.content.split([' ', '\t', '\r', '\n', '(']).next().unwrap_or_default()
    }

    /// `{% … %}`, and not `{{ … }}`.
    pub(crate) fn is_statement(&self) -> bool {
        self.whole.starts_with("{%")
    }

    /// Hugo's `{{< … >}}` or `{{% … %}}`.
    pub(crate) fn is_shortcode(&self) -> bool {
        self.whole.starts_with("{{<") || self.whole.starts_with("{{%")
    }

    pub(crate) fn is_silent(&self) -> bool {
        SILENT.contains(&self.name())
            || self.ended_block().is_some()
            || self.content.starts_with('#')
            || self.content.contains(":=")
    }

    /// `raw` for `{% endraw %}` and for `{{< /raw >}}`.
    pub(crate) fn ended_block(&self) -> Option<&'a str> {
        self.content.strip_prefix('/').or(self.name().strip_prefix("end")).map(str::trim)
    }

    pub(crate) fn opened_block(&self) -> Option<&'a str> {
        (self.is_shortcode() || self.is_statement()).then(|| self.name())
    }
}

#[derive(Default)]
pub(crate) struct TemplateTags<'a> {
    /// In order.
    pub tags: Vec<TemplateTag<'a>>,
    /// Comments and code samples.
    pub hidden: Vec<Range<usize>>,
    /// What `{% raw %}` shields.
    pub raw: Vec<Range<usize>>,
}

/// Only the tags in braces, in order. In Markdown, `<%` and `{#` mean other things.
pub(crate) fn tags_in_braces(text: &str) -> impl Iterator<Item = TemplateTag<'_>> {
    let mut end = 0;
    text.match_indices('{').filter_map(move |(start, _)| {
        let tag = if start < end { None } else { TemplateTag::at(text, start) }?;
        end = tag.span.end;
        Some(tag)
    })
}

/// Reads the text from the offset `body` on.
pub(crate) fn read(text: &str, body: usize) -> TemplateTags<'_> {
    let mut found = TemplateTags::default();
    let mut closers = CloserFinder::new(text);
    let mut at = body;
    let mut in_raw = false;
    while let Some(start) = text[at..].find(['{', '<']).map(|skipped| at + skipped) {
        let comment = COMMENTS.iter().find(|(opener, _)| text[start..].starts_with(opener));
        let comment = comment.filter(|_| !in_raw && !is_heading_id(&text[start..]));
        if let Some(end) =
            comment.and_then(|(opener, closer)| closers.end(start + opener.len(), closer))
        {
            found.hidden.push(start..end);
            at = end;
        } else if let Some(tag) = TemplateTag::at(text, start) {
            at = tag.span.end;
            in_raw =
                (in_raw || tag.opened_block() == Some("raw")) && tag.ended_block() != Some("raw");
            // Liquid's comment on one line.
            if tag.is_statement() && tag.content.starts_with('#') {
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

impl TemplateTags<'_> {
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
