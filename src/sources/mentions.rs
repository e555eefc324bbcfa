//! Finds what looks like a link in a source file of any kind.
//!
//! Template languages wrap each other, so no one grammar reads them. A mention proves nothing by
//! itself: it counts only when it matches a broken link of the built site.

use std::ops::Range;
use std::sync::LazyLock;

use fancy_regex::Regex;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::extract::srcset;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    Markdown,
    Restructured,
    AsciiDoc,
    /// A program, where any string may be a link or may be something else.
    Script,
    /// A template, style sheet or data file.
    Other,
}

impl Language {
    pub(super) fn is_prose(self) -> bool {
        !matches!(self, Self::Script | Self::Other)
    }

    /// `None` for a file that cannot be the source of a link.
    pub(super) fn of(name: &str) -> Option<Self> {
        let extension = name.rsplit('.').next()?.to_ascii_lowercase();
        Some(match extension.as_str() {
            "md" | "markdown" | "mdx" | "qmd" | "rmd" => Self::Markdown,
            "rst" => Self::Restructured,
            "adoc" | "asciidoc" => Self::AsciiDoc,
            "js" | "mjs" | "ts" | "py" => Self::Script,
            "html" | "htm" | "xhtml" | "njk" | "liquid" | "j2" | "jinja" | "jinja2" | "hbs"
            | "tera" | "ejs" | "erb" | "pug" | "astro" | "vue" | "svelte" | "jsx" | "tsx"
            | "css" | "scss" | "sass" | "less" | "yml" | "yaml" | "toml" | "json" | "xml"
            | "webmanifest" => Self::Other,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Holds {
    Link,
    /// Any string, which is taken for a link only if it looks like a path.
    Value,
    Srcset,
}

/// In each pattern, the first group is the mention.
const PATTERNS: &[(&str, Holds)] = &[
    // Markdown: inline links, with and without angle brackets, and definitions.
    (r"\]\(\s*<([^>\r\n]+)>", Holds::Link),
    (r"\]\(\s*((?:[^\s()<]|\([^\s()]*\))+)", Holds::Link),
    (r"(?mR)^\s*\[[^\]\n]+\]:[ \t]*<?([^\s>]+)", Holds::Link),
    // reStructuredText: embedded targets, images and named targets.
    (r"<([^<>`\s]+)>`", Holds::Link),
    (r"(?mR)(?:(?:image|figure)::|:target:|^\s*\.\. _[^:\n]+:)[ \t]+(\S(?:.*\S)?)", Holds::Link),
    // AsciiDoc macros and cross references.
    (r"\b(?:link|xref|image|video|audio)::?([^\s\[]+)\[", Holds::Link),
    (r"<<([^\s,>]+)[,>]", Holds::Value),
    // HTML and CSS.
    (r#"(?i)\b(?:href|src|poster|to)\s*=\s*"([^"\r\n]+)""#, Holds::Link),
    (r#"(?i)\b(?:href|src|poster|to)\s*=\s*'([^'\r\n]+)'"#, Holds::Link),
    (r#"(?i)\b(?:href|src|poster)=([^\s"'>{]+)"#, Holds::Link),
    (r#"(?i)srcset\s*=\s*["']([^"']+)"#, Holds::Srcset),
    (r#"(?i)\burl\(\s*([^\s"')]+)"#, Holds::Link),
    // Strings and values in templates, front matter and data files.
    (r#""([^"\s<>{}]+)""#, Holds::Value),
    (r#"'([^'\s<>{}]+)'"#, Holds::Value),
    (r#"(?mR)^[ \t]*(?:(?:- +)?[\w:. -]+: +|- +)([^\s"'\[<]+)[ \t]*$"#, Holds::Value),
    (r#"[}%]\}([^\s"'<>(){}]+)"#, Holds::Value),
    (r#"(?:^|[\s<])(https?://[^\s<>"'`\[\]()]*[^\s<>"'`\[\]().,;:!?])"#, Holds::Link),
];

fn compiled(pattern: &str) -> Option<Regex> {
    Regex::new(pattern).ok()
}

static REGEXES: LazyLock<Vec<(Regex, Holds)>> = LazyLock::new(|| {
    PATTERNS.iter().filter_map(|&(pattern, holds)| Some((compiled(pattern)?, holds))).collect()
});

/// The spans of the mentions, in order, without those in examples and comments.
pub(super) fn find(text: &str, language: Language) -> Vec<Range<usize>> {
    let mut mentions = Vec::new();
    for (regex, holds) in &*REGEXES {
        for found in regex.captures_iter(text).flatten().filter_map(|captures| captures.get(1)) {
            match holds {
                Holds::Value if !found.as_str().contains(['/', '.', '#']) => {}
                Holds::Link | Holds::Value => mentions.push(found.range()),
                Holds::Srcset => {
                    let urls = srcset::urls(found.as_str()).into_iter();
                    mentions
                        .extend(urls.map(|url| found.start() + url.start..found.start() + url.end));
                }
            }
        }
    }
    mentions.sort_unstable_by_key(|span| (span.start, span.end));
    mentions.dedup();
    let mut inert = vec![false; text.len()];
    inert_spans(text, language).into_iter().for_each(|span| inert[span].fill(true));
    mentions.retain(|span| !inert[span.start]);
    mentions
}

fn inert_spans(text: &str, language: Language) -> Vec<Range<usize>> {
    static COMMENTS: LazyLock<Option<Regex>> = LazyLock::new(|| {
        compiled(r"(?s)<!--.*?-->|\{#\s.*?#\}|\{\{-? ?/\*.*?\*/|(?:^|\s|\{)/\*\s.*?\*/")
    });
    static LITERALS: LazyLock<Option<Regex>> = LazyLock::new(|| compiled(r"``[^`]+``"));
    static LISTINGS: LazyLock<Option<Regex>> = LazyLock::new(|| {
        compiled(r"(?msR)^----$.*?^----$|^\.{4}$.*?^\.{4}$|^////$.*?^////$|^//[^\n]*|`[^`\n]+`")
    });
    let matches = |regex: &Option<Regex>| -> Vec<_> {
        regex
            .iter()
            .flat_map(|regex| regex.find_iter(text).flatten())
            .map(|found| found.range())
            .collect()
    };
    let examples = match language {
        Language::Markdown => (Parser::new(text).into_offset_iter())
            .filter(|(event, span)| match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => {
                    !is_in_container(&text[..span.start])
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => !info.starts_with('{'),
                event => matches!(event, Event::Code(_)),
            })
            .map(|(_, span)| span)
            .collect(),
        Language::Restructured => [literal_blocks(text), matches(&LITERALS)].concat(),
        Language::AsciiDoc => matches(&LISTINGS),
        Language::Script | Language::Other => Vec::new(),
    };
    [examples, matches(&COMMENTS)].concat()
}

/// Admonitions, tabs, components and footnotes indent text that is no example.
fn is_in_container(before: &str) -> bool {
    let opener =
        before.lines().rev().take(200).find(|line| line.starts_with(|c: char| !c.is_whitespace()));
    opener.is_some_and(|line| {
        ["!!!", "???", "===", "<", ":", "[^", "{"].iter().any(|mark| line.starts_with(mark))
    })
}

/// The lines of reStructuredText that are indented under `::` or a code directive.
fn literal_blocks(text: &str) -> Vec<Range<usize>> {
    let (mut blocks, mut start, mut opener_indent) = (Vec::new(), 0, None);
    for line in text.split_inclusive('\n') {
        let (content, indent) = (line.trim(), line.len() - line.trim_start().len());
        if opener_indent.is_some_and(|opener| content.is_empty() || indent > opener) {
            blocks.push(start..start + line.len());
        } else {
            let opens = match content.strip_prefix(".. ") {
                Some(directive) => {
                    directive.starts_with("code") || directive.starts_with("sourcecode")
                }
                None => content.ends_with("::"),
            };
            opener_indent = opens.then_some(indent);
        }
        start += line.len();
    }
    blocks
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_pattern_compiles() {
        assert_eq!(super::REGEXES.len(), super::PATTERNS.len());
    }
}
