//! What `vercel.json` and `firebase.json` have in common.

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;

use super::profile::UrlStyle;
use super::rule_file::{Draft, Reader, Refusal};
use super::rules::Action;
use crate::extract::json_objects;
use crate::model::place::at_line;

pub(super) fn url_style(text: &str, settings: &Object<'_>) -> Result<UrlStyle, String> {
    let flag = |key: &str| match settings.get(key).map(|property| &property.value) {
        None => Ok(None),
        Some(Value::BooleanLit(flag)) => Ok(Some(flag.value)),
        Some(other) => Err(at_line(text, other.start(), format!("`{key}` must be true or false"))),
    };
    Ok(UrlStyle { clean: flag("cleanUrls")? == Some(true), trailing_slash: flag("trailingSlash")? })
}

/// Redirects come first and beat files; files beat rewrites.
pub(super) fn read_rules<'a>(
    text: &str,
    settings: &Object<'a>,
    reader: &mut Reader<'_>,
    draft: impl Fn(&Object<'a>, Action, &Reader<'_>) -> Result<Draft<'a>, Refusal>,
) -> Result<(), String> {
    reader.modifiers = true;
    for (key, action) in [("redirects", Action::Redirect), ("rewrites", Action::Rewrite)] {
        let is_object = |element: &Value<'_>| element.as_object().is_some();
        if let Some(list) = settings.get(key)
            && !list.value.as_array().is_some_and(|list| list.elements.iter().all(is_object))
        {
            return Err(at_line(text, list.start(), format!("`{key}` must be a list of objects")));
        }
        for rule in json_objects(settings, key) {
            let span = match rule.get_string("source").or(rule.get_string("regex")) {
                Some(source) => source.start() + 1..source.end() - 1,
                None => rule.start()..rule.end(),
            };
            let forced = action == Action::Redirect;
            let draft = draft(rule, action, reader).map(|draft| Draft { forced, ..draft });
            reader.add(span, draft);
        }
    }
    Ok(())
}
