//! `vercel.json`.

use jsonc_parser::ast::Object;

use super::json_rules::{read_rules, url_style};
use super::pattern::{Builder, Pattern, leading_name};
use super::profile::UrlStyle;
use super::rule_file::{Draft, Reader, Refusal, Unbound, dropped, unevaluated};
use super::rules::Action;
use crate::extract::data;
use crate::extract::{Role, json_link};

pub(super) fn read(text: &str, reader: &mut Reader<'_>) -> Result<UrlStyle, String> {
    let json = data::json(text)?;
    let Some(settings) = json.as_ref().and_then(|value| value.as_object()) else {
        return Err("line 1: expected a JSON object".to_owned());
    };
    let style = url_style(text, settings)?;
    reader.unbound = Unbound::IsAnError;
    read_rules(text, settings, reader, |rule, action, reader| {
        draft(text, rule, action, style, reader)
    })?;
    for key in ["routes", "bulkRedirectsPath"] {
        if let Some(other) = settings.get(key) {
            let reason = format!("linkproof does not read `{key}`");
            reader.add(other.range.start..other.range.end, unevaluated(reason));
        }
    }
    Ok(style)
}

fn draft<'a>(
    text: &'a str,
    rule: &Object<'a>,
    action: Action,
    style: UrlStyle,
    reader: &Reader<'_>,
) -> Result<Draft<'a>, Refusal> {
    let (Some(source), Some(to)) = (rule.get_string("source"), rule.get_string("destination"))
    else {
        return dropped("it needs both `source` and `destination`");
    };
    if rule.get("permanent").is_some() && rule.get("statusCode").is_some() {
        return dropped("it has both `permanent` and `statusCode`");
    }
    let pattern = pattern(&reader.site_path(&source.value))?;
    let restyled = |path: &String| super::lookup::restyle(style, path.as_bytes()).is_some();
    if pattern.literal.as_ref().is_some_and(restyled) {
        return dropped(
            "`cleanUrls` or `trailingSlash` redirects its source first, so it never matches",
        );
    }
    let status = rule.get_number("statusCode").and_then(|code| code.value.parse().ok());
    let conditional = rule.get("has").is_some() || rule.get("missing").is_some();
    // `has` can bind names too, and a rewrite to `/api` runs a function.
    let is_opaque =
        conditional && to.value.contains(':') || to.value.split(['/', '?']).nth(1) == Some("api");
    let to = Some(json_link(text, to, Role::Reference));
    Ok(Draft {
        pattern,
        parameters: Vec::new(),
        to: to.filter(|_| !(is_opaque && (conditional || action == Action::Rewrite))),
        action: status.filter(|&code| code >= 400).map_or(action, Action::Refuse),
        forced: false,
        conditional,
    })
}

/// The syntax of path-to-regexp 6.
fn pattern(source: &str) -> Result<Pattern, Refusal> {
    let mut builder = Builder::default();
    let mut rest = source;
    while let Some(c) = rest.chars().next() {
        let prefix = if matches!(c, '/' | '.') { &rest[..1] } else { "" };
        if rest[prefix.len()..].starts_with([':', '(']) {
            rest = parameter(&rest[prefix.len()..], &fancy_regex::escape(prefix), &mut builder)?;
            continue;
        }
        let mut chars = rest.chars();
        match chars.next() {
            Some('{' | '}') => return unevaluated("its source has a `{…}` group"),
            Some('*' | '+' | '?') => return dropped(format!("`{c}` must follow a parameter")),
            Some('\\') => chars.next().into_iter().for_each(|escaped| builder.text(escaped)),
            _ => builder.text(c),
        }
        rest = chars.as_str();
    }
    let pattern = builder.finish(source, None);
    let is_simple = !source.replace("(.*)", "").contains('(');
    if is_simple { Ok(pattern) } else { pattern.compiled().or_else(unevaluated) }
}

/// Reads `:name`, `(regex)` or both, and a modifier. Returns what follows.
fn parameter<'a>(text: &'a str, prefix: &str, builder: &mut Builder) -> Result<&'a str, Refusal> {
    let name = text.strip_prefix(':').map(leading_name);
    if name == Some("") {
        return dropped("a `:` in its source has no name");
    }
    let mut rest = &text[name.map_or(0, |name| name.len() + 1)..];
    let mut one = "[^/]+?";
    if rest.starts_with('(') {
        let Some(end) = closing_parenthesis(rest) else { return dropped("a `(` is not closed") };
        (one, rest) = (&rest[1..end], &rest[end + 1..]);
    }
    let modifier = rest.chars().next().filter(|c| matches!(c, '?' | '*' | '+'));
    builder.regex(&format!("(?:{prefix}"));
    match modifier {
        Some('*' | '+') => {
            builder.capture(name.unwrap_or_default(), &format!("(?:{one})(?:{prefix}(?:{one}))*"))
        }
        _ => builder.capture(name.unwrap_or_default(), one),
    }
    builder.regex(if matches!(modifier, Some('?' | '*')) { ")?" } else { ")" });
    Ok(&rest[modifier.is_some() as usize..])
}

fn closing_parenthesis(text: &str) -> Option<usize> {
    let (mut depth, mut escaped) = (0, false);
    text.bytes().position(|byte| {
        match byte {
            b'(' if !escaped => depth += 1,
            b')' if !escaped => depth -= 1,
            _ => {}
        }
        escaped = byte == b'\\' && !escaped;
        depth == 0
    })
}
