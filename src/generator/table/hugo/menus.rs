//! The entries of the menus in Hugo's config.

use foldhash::HashSet;

use super::config::{HugoConfig, entries};
use super::content::Content;
use crate::extract::config::{ConfigNode, ConfigText};
use crate::site::FileId;

pub(super) struct HugoMenuEntry {
    pub file: FileId,
    pub target: ConfigText,
    /// The target is a content path from `pageRef`, and not an address from `url`.
    pub is_page_ref: bool,
}

/// Many layouts show an entry that has children as a plain heading, so those are left out.
pub(super) fn menu_entries(config: &HugoConfig, content: &Content) -> Vec<HugoMenuEntry> {
    let mut items = Vec::new();
    for part in &config.files {
        let keys = Vec::from_iter(part.keys.iter().map(String::as_str));
        items.extend(
            items_below(part.config.root(), &keys).into_iter().map(|item| (part.file, item)),
        );
    }
    let mut parents: HashSet<_> =
        items.iter().filter_map(|(_, item)| text_at(item, "parent")).collect();
    for page in &content.pages {
        let menus = entries(&page.front_matter["menu"]).chain(entries(&page.front_matter["menus"]));
        parents.extend(menus.filter_map(|(_, entry)| entry["parent"].as_str()));
    }
    items.retain(|(_, item)| {
        let name = text_at(item, "identifier").or(text_at(item, "name"));
        name.is_none_or(|name| !parents.contains(name))
    });
    items.into_iter().filter_map(|(file, item)| entry(file, item)).collect()
}

/// `keys` lead to `node` from the top of the whole config.
fn items_below<'a>(node: &'a ConfigNode, keys: &[&str]) -> Vec<&'a ConfigNode> {
    let inside = if let ["languages", _, inside @ ..] = keys { inside } else { keys };
    match (inside, node) {
        (["menu" | "menus", _], ConfigNode::List(items)) => items.iter().collect(),
        ([] | ["languages" | "menu" | "menus"], ConfigNode::Table(table)) => table
            .entries()
            .flat_map(|(key, value)| {
                items_below(value, &[keys, &[&key.value.to_lowercase()]].concat())
            })
            .collect(),
        _ => Vec::new(),
    }
}

fn text_at<'a>(item: &'a ConfigNode, key: &str) -> Option<&'a str> {
    Some(&item.at(key)?.as_text()?.value)
}

/// An entry that has both takes the `url` where the page is missing, so neither is sure to be used.
fn entry(file: FileId, item: &ConfigNode) -> Option<HugoMenuEntry> {
    let (target, is_page_ref) = match (item.at("pageRef"), item.at("url")) {
        (Some(target), None) => (target, true),
        (None, Some(target)) => (target, false),
        _ => return None,
    };
    Some(HugoMenuEntry { file, target: target.as_text()?.clone(), is_page_ref })
}
