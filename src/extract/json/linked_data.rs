//! JSON-LD: the images and breadcrumbs that search engines fetch. An `@id` is only a name.

use jsonc_parser::ast::{Object, Value};

use super::json_link;
use crate::extract::data;
use crate::extract::link::{Link, Role};

pub(in crate::extract) fn parse(text: &str) -> Result<Vec<Link<'_>>, String> {
    let json = data::json(text)?;
    let mut links = Vec::new();
    // Each value, with its role if it stands for an address, and whether it is in a breadcrumb.
    let mut pending = Vec::from_iter(json.iter().map(|root| (root, None, false)));
    while let Some((value, role, in_breadcrumbs)) = pending.pop() {
        match value {
            Value::StringLit(string) => {
                links.extend(role.map(|role| json_link(text, string, role)))
            }
            Value::Array(array) => {
                pending.extend(array.elements.iter().map(|item| (item, role, in_breadcrumbs)));
            }
            Value::Object(object) => {
                let in_breadcrumbs = in_breadcrumbs || is_breadcrumb_list(object);
                for property in &object.properties {
                    let role = match property.name.as_str() {
                        // It defines the keys, as in `"image": "schema:image"`.
                        "@context" => continue,
                        "image" | "logo" | "thumbnailUrl" | "contentUrl" => Some(Role::Asset),
                        "item" if in_breadcrumbs => Some(Role::Reference),
                        // `"logo": {"@type": "ImageObject", "url": "…"}`.
                        "url" => role,
                        _ => None,
                    };
                    pending.push((&property.value, role, in_breadcrumbs));
                }
            }
            _ => {}
        }
    }
    // `#logo` and `_:logo` refer to another node of the same data.
    links.retain(|link| {
        !link.href.is_empty() && !link.href.starts_with('#') && !link.href.starts_with("_:")
    });
    Ok(links)
}

fn is_breadcrumb_list(object: &Object<'_>) -> bool {
    object.get("@type").is_some_and(|types| match &types.value {
        Value::Array(array) => array.elements.iter().any(names_breadcrumb_list),
        name => names_breadcrumb_list(name),
    })
}

fn names_breadcrumb_list(value: &Value<'_>) -> bool {
    value.as_string_lit().is_some_and(|name| name.value.ends_with("BreadcrumbList"))
}
