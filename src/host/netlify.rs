//! `netlify.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::redirects_file::netlify_rule;
use super::rule_file::{Draft, Reader, dropped};
use crate::extract::data;
use crate::extract::{Link, Role, Syntax};

#[derive(Deserialize)]
struct Settings {
    #[serde(default)]
    redirects: Vec<Spanned<Redirect>>,
    build: Option<toml::Value>,
}

#[derive(Deserialize)]
struct Redirect {
    #[serde(alias = "origin")]
    from: Option<Spanned<String>>,
    #[serde(alias = "destination")]
    to: Option<Spanned<String>>,
    status: Option<u16>,
    #[serde(default)]
    force: bool,
    #[serde(default, alias = "params", alias = "parameters")]
    query: BTreeMap<String, String>,
    #[serde(default)]
    conditions: toml::Table,
}

/// Returns whether Pretty URLs is on.
pub(super) fn read(text: &str, reader: &mut Reader<'_>) -> Result<bool, String> {
    let settings: Settings = data::toml(text)?;
    for redirect in settings.redirects {
        let table = redirect.span();
        let Redirect { from, to, status, force, query, conditions } = redirect.into_inner();
        let (Some(from), Some(to)) = (from, to) else {
            reader.add(table, dropped("it needs both `from` and `to`"));
            continue;
        };
        let (syntax, role) = (Syntax::Json, Role::Reference);
        let to = Link { span: inside_quotes(&to), href: to.into_inner().into(), syntax, role };
        let draft = netlify_rule(from.get_ref(), to, status, reader).map(|draft| Draft {
            parameters: query.into_iter().collect(),
            forced: force,
            conditional: !conditions.is_empty(),
            ..draft
        });
        reader.add(inside_quotes(&from), draft);
    }
    let pretty_urls =
        || settings.build?.get("processing")?.get("html")?.get("pretty_urls")?.as_bool();
    Ok(pretty_urls().unwrap_or(true))
}

fn inside_quotes(string: &Spanned<String>) -> std::ops::Range<usize> {
    string.span().start + 1..string.span().end - 1
}
