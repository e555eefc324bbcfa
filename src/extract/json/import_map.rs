//! `<script type="importmap">`.

use jsonc_parser::ast::Object;

use super::json_link;
use crate::extract::data;
use crate::extract::link::{ImportMapping, Link, Role};

/// The entries, and as links those targets that are files.
pub(in crate::extract) fn parse(text: &str) -> Result<(Vec<ImportMapping>, Vec<Link<'_>>), String> {
    let json = data::json(text)?;
    let map = json.as_ref().and_then(|value| value.as_object()).ok_or("not a JSON object")?;
    let scopes = map.get_object("scopes").into_iter().flat_map(|scopes| &scopes.properties);
    let scoped =
        scopes.filter_map(|scope| Some((Some(scope.name.as_str()), scope.value.as_object()?)));
    let tables = map.get_object("imports").map(|imports| (None, imports)).into_iter().chain(scoped);
    let mut mappings = Vec::new();
    let mut links = Vec::new();
    for (scope, Object { properties, .. }) in tables {
        for entry in properties {
            let Some(target) = entry.value.as_string_lit() else { continue };
            mappings.push(ImportMapping {
                scope: scope.map(str::to_owned),
                specifier: entry.name.as_str().to_owned(),
                target: target.value.to_string(),
            });
            if !target.value.is_empty() && !target.value.ends_with('/') {
                links.push(json_link(text, target, Role::Asset));
            }
        }
    }
    Ok((mappings, links))
}
