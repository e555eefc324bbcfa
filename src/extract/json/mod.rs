//! The formats that are JSON: web app manifests, import maps and JSON-LD.

pub(super) mod import_map;
pub(super) mod linked_data;
pub(super) mod manifest;

use jsonc_parser::ast::{Object, StringLit};

use super::escapes::Syntax;
use super::link::{Excerpt, Link, Role};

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
    Excerpt::new(document, inside_quotes, string.value.clone(), Syntax::Json).whole_link(role)
}
