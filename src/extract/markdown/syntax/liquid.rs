//! Liquid's tags, and those of template languages that look like it.

use std::borrow::Cow;

use super::{COMPUTED, Rewrite, begins_line, span_of};
use crate::extract::Link;
use crate::extract::markdown::{Dialect, Form, Templates};

/// Tags that write nothing of their own.
const SILENT: &[&str] =
    &["if", "elsif", "elif", "else", "unless", "case", "when", "assign", "set", "capture"];

struct Tag<'a> {
    /// With its braces.
    whole: &'a str,
    content: &'a str,
}

impl<'a> Tag<'a> {
    /// The tag that `text` begins with. None holds another's opener, which keeps searches short.
    fn at_start(text: &'a str) -> Option<Self> {
        let closer = match text.get(..2)? {
            "{{" => "}}",
            "{%" => "%}",
            _ => return None,
        };
        let marks =
            text.match_indices(['{', '}', '%', '`']).map(|(at, _)| at).filter(|&at| at >= 2);
        for at in marks {
            let rest = &text[at..];
            if rest.starts_with(closer) {
                let content = text[2..at].trim_matches(['-', '<', '>', '%']).trim();
                return Some(Self { whole: &text[..at + 2], content });
            }
            if rest.starts_with(&text[..2]) || rest.starts_with('`') {
                break;
            }
        }
        None
    }

    fn name(&self) -> &'a str {
        self.content.split_whitespace().next().unwrap_or_default()
    }

    fn is_statement(&self) -> bool {
        self.whole.starts_with("{%")
    }
}

pub(super) fn tags(text: &str, out: &mut Rewrite) {
    let mut all = (text.match_indices('{'))
        .scan(0, |end, (at, _)| {
            let tag = if at < *end { None } else { Tag::at_start(&text[at..]) };
            *end = tag.as_ref().map_or(*end, |tag| at + tag.whole.len());
            Some(tag)
        })
        .flatten();
    while let Some(tag) = all.next() {
        let (span, name) = (span_of(text, tag.whole), tag.name());
        let opens_block = tag.is_statement() || tag.whole.starts_with("{{<");
        if opens_block && matches!(name, "raw" | "comment" | "highlight") {
            let closes = |other: &Tag<'_>| {
                other.name().strip_prefix("end").or(other.name().strip_prefix('/')) == Some(name)
            };
            let closer =
                all.find(closes).map_or(text.len()..text.len(), |it| span_of(text, it.whole));
            if name == "raw" {
                out.replace(span, "");
                out.replace(closer, "");
            } else {
                out.remove_example(span.start..closer.end);
            }
            continue;
        }
        let is_silent = tag.is_statement() && (SILENT.contains(&name) || name.starts_with("end"));
        let is_address = matches!(name, "link" | "post_url");
        let begins_line = begins_line(text, span.start);
        out.notes.has_generated_content |= !is_silent && !is_address && begins_line;
        let stands_for_block = tag.is_statement() && !is_address && begins_line;
        out.replace(span, if stands_for_block { "" } else { COMPUTED });
    }
}

/// The link that a destination with Jekyll's tags always comes to, if there is one.
pub(in crate::extract::markdown) fn constant_link<'a>(
    text: &'a str,
    link: &Link<'_>,
    dialect: &Dialect,
) -> Option<(Link<'a>, Form)> {
    if dialect.templates != Templates::Jekyll {
        return None;
    }
    let mut rest = text.get(link.span.clone())?;
    let mut form = None;
    let mut argument = "";
    while let Some(tag) = Tag::at_start(rest).filter(|_| argument.is_empty()) {
        rest = &rest[tag.whole.len()..];
        let after_name = tag.content[tag.name().len()..].trim();
        (form, argument) = match tag.name() {
            "link" if tag.is_statement() => (Some(Form::LinkTag), after_name),
            "post_url" if tag.is_statement() => (Some(Form::PostTag), after_name),
            _ if tag.content == "site.url" && form.is_none() => (Some(Form::Html), ""),
            _ if tag.content == "site.baseurl" => (Some(Form::Prefixed), ""),
            _ => (Some(Form::Prefixed), prefixed_literal(tag.content)?),
        };
    }
    let is_constant = !rest.contains('{') && !argument.contains('{');
    if !is_constant || (argument.is_empty() && !rest.starts_with('/')) {
        return None;
    }
    let (href, span) = match (argument, rest) {
        (only, "") | ("", only) => (Cow::Borrowed(only), span_of(text, only)),
        _ => ([argument, rest].concat().into(), span_of(text, argument).start..link.span.end),
    };
    Some((Link { href, span, syntax: link.syntax, role: link.role }, form?))
}

/// The path in `"/path" | relative_url`.
fn prefixed_literal(expression: &str) -> Option<&str> {
    let quote = expression.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let (literal, filters) = expression[1..].split_once(quote)?;
    let filters: String = filters.split_whitespace().collect();
    let adds_prefix = matches!(
        filters.trim_end_matches("|prepend:site.url"),
        "|relative_url" | "|absolute_url" | "|prepend:site.baseurl"
    );
    (adds_prefix && !literal.is_empty()).then_some(literal)
}
