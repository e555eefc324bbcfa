//! What `vercel.json` and `firebase.json` have in common.

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;

use super::file::Skipped;
use super::reader::{RuleDraft, RuleReader};
use super::rule::Action;
use crate::extract::{data, json_objects};
use crate::model::place::at_line;

pub(crate) const CLEAN_URL_ADVICE: &str = "it would be served with `cleanUrls`";

pub(crate) fn redirect_advice(file: &str, from: &str, to: &str) -> String {
    format!(r#"add to `redirects` in {file}: {{ "source": "{from}", "destination": "{to}" }}"#)
}

pub(crate) fn settings(text: &str) -> Result<Object<'_>, String> {
    match data::json(text)? {
        Some(Value::Object(settings)) => Ok(settings),
        _ => Err("line 1: expected a JSON object".to_owned()),
    }
}

/// `cleanUrls` and `trailingSlash`.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct UrlStyle {
    pub clean: bool,
    pub trailing_slash: Option<bool>,
}

pub(crate) fn url_style(text: &str, settings: &Object<'_>) -> Result<UrlStyle, String> {
    Ok(UrlStyle {
        clean: flag(text, settings, "cleanUrls")? == Some(true),
        trailing_slash: flag(text, settings, "trailingSlash")?,
    })
}

/// Redirects come first and beat files; files beat rewrites.
pub(crate) fn read_rules<'a>(
    text: &str,
    settings: &Object<'a>,
    reader: &mut RuleReader<'_>,
    draft: impl Fn(&Object<'a>, Action, &RuleReader<'_>) -> Result<RuleDraft<'a>, Skipped>,
) -> Result<(), String> {
    reader.modifiers = true;
    for (key, action) in [("redirects", Action::Redirect), ("rewrites", Action::Rewrite)] {
        if let Some(list) = settings.get(key)
            && !list.value.as_array().is_some_and(|list| {
                list.elements.iter().all(|element: &Value<'_>| element.as_object().is_some())
            })
        {
            return Err(at_line(text, list.start(), format!("`{key}` must be a list of objects")));
        }
        for rule in json_objects(settings, key) {
            let span = match rule.get_string("source").or(rule.get_string("regex")) {
                Some(source) => source.start() + 1..source.end() - 1,
                None => rule.start()..rule.end(),
            };
            let forced = action == Action::Redirect;
            let draft = draft(rule, action, reader).map(|draft| RuleDraft { forced, ..draft });
            reader.add(span, draft);
        }
    }
    Ok(())
}

fn flag(text: &str, settings: &Object<'_>, key: &str) -> Result<Option<bool>, String> {
    match settings.get(key).map(|property| &property.value) {
        None => Ok(None),
        Some(Value::BooleanLit(flag)) => Ok(Some(flag.value)),
        Some(other) => Err(at_line(text, other.start(), format!("`{key}` must be true or false"))),
    }
}
