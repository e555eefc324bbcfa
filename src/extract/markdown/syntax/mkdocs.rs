//! What MkDocs' plugins and extensions add to Markdown: snippets, include tags and `::: name`.

use std::ops::Range;

use super::includes::{FencedCode, note_include};
use super::{FenceTracker, Rewrite, prose_lines, span_of};
use crate::extract::markdown::inclusion::{Inclusion, LineRange, Selection};
use crate::extract::markdown::{AnchorPattern, Form, ShortText};

/// Which of it is turned on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct MkDocsSyntax {
    /// `--8<-- "path"`.
    pub snippets: bool,
    /// `{!path!}`.
    pub brace_includes: bool,
    /// What opens and closes `{% include "path" %}` and `{% include-markdown "path" %}`.
    pub include_tags: Option<(ShortText, ShortText)>,
    /// `::: a.b` documents a Python object.
    pub python_objects: bool,
}

/// Snippets are expanded in code too. Between two lines that have only the mark, each line is a path.
pub(super) fn snippets(text: &str, out: &mut Rewrite) {
    let mut fences = FenceTracker::default();
    let mut in_block = false;
    for line in text.lines() {
        let in_code = fences.is_code(line);
        let content = line.trim();
        let argument = match after_scissors(content) {
            Some("") => {
                in_block = !in_block;
                None
            }
            Some(rest) if let Some((argument, "")) = quoted(rest) => Some(argument.trim()),
            _ if in_block => Some(content).filter(|it| !it.is_empty() && !it.starts_with(';')),
            _ if line.contains("8<-") && (line.contains("[start:") || line.contains("[end:")) => {
                None
            }
            _ => continue,
        };
        if let Some(argument) = argument {
            let (path, selection) = snippet_selection(argument);
            let inclusion = Inclusion { selection, is_rebased: false };
            note_include(text, path, Form::File, (!in_code).then_some(inclusion), out);
        }
        if !in_code {
            out.replace(span_of(text, content), "");
        }
    }
}

/// What follows the `--8<--` that begins a line.
fn after_scissors(line: &str) -> Option<&str> {
    let rest = line.strip_prefix('-')?.trim_start_matches('-').strip_prefix("8<-")?;
    Some(rest.trim_start_matches('-').trim_start())
}

/// The string in quotes that the text begins with, and the rest.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let inner = &text[1..];
    let (end, _) = inner.match_indices(quote).find(|&(at, _)| !inner[..at].ends_with('\\'))?;
    Some((&inner[..end], &inner[end + 1..]))
}

/// `a.md:3` starts at a line, `a.md:3:5,8:9` gives ranges, and `a.md:intro` names a section.
fn snippet_selection(argument: &str) -> (&str, Selection) {
    let Some((path, wanted)) = argument.split_once(':').filter(|_| !argument.contains("://"))
    else {
        return (argument, Selection::Whole);
    };
    let ranges = wanted.split(',').map(|range| {
        let (first, last) = range.split_once(':').unwrap_or((range, ""));
        LineRange::parse(first, last)
    });
    match ranges.collect::<Option<Vec<_>>>() {
        Some(ranges) => (path, Selection::Lines(ranges)),
        None => (path, Selection::SnippetSection(wanted.to_owned())),
    }
}

/// The directive of markdown-include and mdx_include. Words after the path choose lines.
pub(super) fn brace_includes(text: &str, out: &mut Rewrite) {
    for line in prose_lines(text) {
        let Some(inner) = line.strip_prefix("{!").and_then(|it| it.strip_suffix('}')) else {
            continue;
        };
        let inner = inner.trim_matches(['!', '>', '+', '-', ' ']);
        if inner.contains([' ', '!', '|', '[']) {
            out.notes.has_generated_content = true;
        } else {
            note_include(text, inner, Form::File, Some(Inclusion::default()), out);
        }
        out.replace(span_of(text, line), "");
    }
}

/// The tags of include-markdown, and Jinja's `include`.
pub(super) fn include_tags(text: &str, out: &mut Rewrite) {
    let Some((opener, closer)) = out.dialect.mkdocs.and_then(|it| it.include_tags) else { return };
    let mut code = FencedCode::new(text);
    let mut is_raw = false;
    let mut at = 0;
    while let Some(span) = next_tag(text, at, opener.as_str(), closer.as_str()) {
        at = span.end;
        let content = &text[span.start + opener.as_str().len()..span.end - closer.as_str().len()];
        let content = content.trim_matches('-').trim();
        let (name, arguments) = content.split_once(char::is_whitespace).unwrap_or((content, ""));
        is_raw = name == "raw" || is_raw && name != "endraw";
        if is_raw || !matches!(name, "include" | "include-markdown") {
            continue;
        }
        let Some((path, options)) = quoted(arguments.trim_start()) else { continue };
        let in_code = code.holds(span.start);
        let is_one_file = !path.contains(['*', '?', '[', '{'])
            && !options.trim_start().starts_with(['~', '+'])
            && !options.contains("ignore missing");
        if is_one_file {
            let inclusion = (!in_code).then(|| tag_inclusion(name, options));
            note_include(text, path, Form::IncludeTag, inclusion, out);
        } else {
            out.notes.has_generated_content |= !in_code;
        }
        out.replace(span, "");
    }
}

fn next_tag(text: &str, from: usize, opener: &str, closer: &str) -> Option<Range<usize>> {
    let inside = from + text[from..].find(opener)? + opener.len();
    let end = inside + text[inside..].find(closer)?;
    // An opener that is never closed must not take the next tag's closer.
    let start = from + text[from..end].rfind(opener)?;
    Some(start..end + closer.len())
}

fn tag_inclusion(name: &str, options: &str) -> Inclusion {
    let start = text_option(options, "start=");
    let end = text_option(options, "end=");
    let is_whole = start.is_empty() && end.is_empty();
    Inclusion {
        selection: if is_whole { Selection::Whole } else { Selection::Between { start, end } },
        is_rebased: name == "include-markdown" && !options.contains("rewrite-relative-urls=false"),
    }
}

fn text_option(options: &str, key: &str) -> String {
    let value = options.match_indices(key).find_map(|(at, _)| quoted(&options[at + key.len()..]));
    let written = value.map_or("", |(value, _)| value);
    written.replace("\\n", "\n").replace("\\\"", "\"").replace("\\'", "'")
}

/// `::: name` has a plugin write the reference of an object or of a command.
pub(super) fn note_references(text: &str, out: &mut Rewrite) {
    for line in prose_lines(text) {
        let Some(name) = line.trim_start_matches(['#', ' ']).strip_prefix(":::") else { continue };
        let name = name.trim();
        let is_python = name.chars().all(|c| c.is_alphanumeric() || "._".contains(c));
        if is_python && out.dialect.mkdocs.is_some_and(|it| it.python_objects) {
            let package = name.split('.').next().unwrap_or(name);
            out.notes.anchor_patterns.push(AnchorPattern::PythonPackage(package.to_owned()));
        } else {
            out.notes.has_generated_content |= !name.is_empty();
        }
    }
}

/// A tab's anchor is a slug of its title, without the icons in it.
pub(super) fn note_tabs(text: &str, out: &mut Rewrite) {
    for line in prose_lines(text).map(|line| line.trim_start_matches(['>', ' '])) {
        let title = if line.starts_with("===") {
            line.split_once('"').map(|(_, title)| title.trim_end_matches('"'))
        } else if line.starts_with("///") {
            line.split_once("tab |").map(|(_, title)| title)
        } else {
            None
        };
        let Some(title) = title else { continue };
        let words = title.split_whitespace().filter(|word| !word.starts_with(':'));
        out.notes.anchor_patterns.push(AnchorPattern::EndsWithWords(words.collect()));
    }
}
