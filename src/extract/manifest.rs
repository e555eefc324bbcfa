//! Web app manifests.

use jsonc_parser::ast::{Object, StringLit};

use super::escapes::Syntax;
use super::link::{Extracted, Link, Role, Value};
use crate::extract::data;

pub(super) fn parse(document: &str) -> Result<Extracted<'_>, String> {
    let json = data::json(document)?;
    let Some(manifest) = json.as_ref().and_then(|value| value.as_object()) else {
        return Ok(Extracted::default());
    };
    let shortcuts = || json_objects(manifest, "shortcuts");
    let images = json_objects(manifest, "icons")
        .chain(json_objects(manifest, "screenshots"))
        .chain(shortcuts().flat_map(|shortcut| json_objects(shortcut, "icons")))
        .map(|image| (image.get_string("src"), Role::Asset));
    let pages = shortcuts()
        .map(|shortcut| shortcut.get_string("url"))
        .chain([manifest.get_string("start_url")])
        .map(|url| (url, Role::Reference));
    let mut links: Vec<_> = images
        .chain(pages)
        .filter_map(|(url, role)| Some(json_link(document, url?, role)))
        .filter(|link| !link.href.is_empty())
        .collect();
    links.sort_by_key(|link| link.span.start);
    Ok(Extracted { links, ..Extracted::default() })
}

/// The objects in the array under `key`.
pub(crate) fn json_objects<'tree, 'a>(
    parent: &'tree Object<'a>,
    key: &str,
) -> impl Iterator<Item = &'tree Object<'a>> + use<'tree, 'a> {
    let elements = parent.get_array(key).into_iter().flat_map(|array| &array.elements);
    elements.filter_map(|element| element.as_object())
}

pub(crate) fn json_link<'a>(document: &'a str, string: &StringLit<'a>, role: Role) -> Link<'a> {
    let inside_quotes = string.range.start + 1..string.range.end - 1;
    Value::new(document, inside_quotes, string.value.clone(), Syntax::Json).whole_link(role)
}
