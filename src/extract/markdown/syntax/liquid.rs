//! Liquid's tags, and those of template languages that look like it.

use std::borrow::Cow;

use super::includes::{FencedCode, note_include};
use super::{COMPUTED, Rewrite, begins_line, span_of};
use crate::extract::markdown::{Dialect, Form, Inclusion, Templates};
use crate::extract::template::{TemplateTag, tags_in_braces};
use crate::extract::{Link, Syntax};

pub(super) fn tags(text: &str, out: &mut Rewrite) {
    let mut all = tags_in_braces(text);
    let mut code = FencedCode::new(text);
    let mut is_captured = false;
    while let Some(tag) = all.next() {
        let span = tag.span.clone();
        let name = tag.name();
        if matches!(tag.opened_block(), Some("raw" | "comment" | "highlight")) {
            let closer = all.find(|other| other.ended_block() == Some(name));
            let closer = closer.map_or(text.len()..text.len(), |closer| closer.span);
            if name == "raw" {
                out.replace(span, "");
                out.replace(closer, "");
            } else {
                out.remove_example(span.start..closer.end);
            }
            continue;
        }
        is_captured = name == "capture" || is_captured && name != "endcapture";
        let included = included_path(&tag).filter(|_| out.dialect.templates == Templates::Jekyll);
        if let Some((path, form)) = included {
            // Captured text is shown elsewhere, and often after filters have changed it.
            let is_shown = !is_captured && !code.holds(span.start);
            note_include(text, path, form, is_shown.then(Inclusion::default), out);
        }
        // A loop can repeat a heading, and a block can take its content from another template.
        let is_silent = tag.is_statement()
            && tag.is_silent()
            && name != "block"
            && !(name == "for" && repeats_heading(&text[span.end..]));
        let is_address = matches!(name, "link" | "post_url");
        let begins_line = begins_line(text, span.start);
        out.notes.has_generated_content |= !is_silent
            && !is_address
            && included.is_none()
            && begins_line
            && !code.holds(span.start);
        let stands_for_block = tag.is_statement() && !is_address && begins_line;
        out.replace(span, if stands_for_block { "" } else { COMPUTED });
    }
}

/// Whether a heading stands in the loop that has just begun, before any other loop's tag.
fn repeats_heading(body: &str) -> bool {
    let end = tags_in_braces(body).find(|tag| matches!(tag.name(), "for" | "endfor"));
    match end.filter(|tag| tag.name() == "endfor") {
        Some(end) => body[..end.span.start].lines().map(str::trim_start).any(|line| {
            line.starts_with(['#', '=']) || line.starts_with("---") || line.starts_with("<h")
        }),
        None => true,
    }
}

/// The destination with each `{{ expression }}` replaced, if all of them have a `constant` value.
pub(in crate::extract::markdown) fn with_constants<'v>(
    written: &str,
    constant: &dyn Fn(&str) -> Option<&'v str>,
) -> Option<String> {
    let mut href = String::new();
    let mut kept = 0;
    for tag in tags_in_braces(written) {
        href += &written[kept..tag.span.start];
        href += constant(tag.content).filter(|_| !tag.is_statement())?;
        kept = tag.span.end;
    }
    href += &written[kept..];
    (kept > 0 && !href.is_empty() && !href.contains(['{', '\\', '&'])).then_some(href)
}

/// The file of one of Jekyll's include tags, unless its name is computed.
fn included_path<'a>(tag: &TemplateTag<'a>) -> Option<(&'a str, Form)> {
    let form = match tag.name() {
        "include" | "include_cached" => Form::IncludeTag,
        "include_relative" => Form::File,
        _ => return None,
    };
    // Jekyll joins the path to the folder, so a leading slash changes nothing.
    let path = tag.content.split_whitespace().nth(1)?.trim_start_matches('/');
    (tag.is_statement() && !path.is_empty() && !path.contains('{')).then_some((path, form))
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
    while let Some(tag) = TemplateTag::at(rest, 0).filter(|_| argument.is_empty()) {
        rest = &rest[tag.span.end..];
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
    // Jekyll reads a tag's path before Markdown does, and takes it as it is written.
    let names_file = matches!(form, Some(Form::LinkTag | Form::PostTag));
    let syntax = if names_file { Syntax::Plain } else { link.syntax };
    Some((Link { href, span, syntax, role: link.role }, form?))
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
