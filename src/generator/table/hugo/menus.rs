//! The entries of the menus in Hugo's config.

use crate::extract::config::{ConfigNode, ConfigText};
use crate::site::FileId;

use super::config::HugoConfig;

pub(super) struct MenuEntry {
    pub file: FileId,
    pub target: ConfigText,
    /// The target is a content path from `pageRef`, and not an address from `url`.
    pub is_page_ref: bool,
}

pub(super) fn menu_entries(config: &HugoConfig) -> Vec<MenuEntry> {
    let mut entries = Vec::new();
    for part in &config.files {
        let keys = Vec::from_iter(part.keys.iter().map(String::as_str));
        collect(part.file, part.config.root(), &keys, &mut entries);
    }
    entries
}

/// `keys` lead to `node` from the top of the whole config.
fn collect(file: FileId, node: &ConfigNode, keys: &[&str], entries: &mut Vec<MenuEntry>) {
    let inside = if let ["languages", _, inside @ ..] = keys { inside } else { keys };
    match (inside, node) {
        (["menu" | "menus", _], ConfigNode::List(items)) => {
            entries.extend(items.iter().filter_map(|item| entry(file, item)));
        }
        ([] | ["languages" | "menu" | "menus"], ConfigNode::Table(table)) => {
            for (key, value) in table.entries() {
                collect(file, value, &[keys, &[&key.value.to_lowercase()]].concat(), entries);
            }
        }
        _ => {}
    }
}

/// An entry that has both takes the `url` where the page is missing, so neither is sure to be used.
fn entry(file: FileId, item: &ConfigNode) -> Option<MenuEntry> {
    match (item.at("pageRef"), item.at("url")) {
        (Some(target), None) => {
            Some(MenuEntry { file, target: target.as_text()?.clone(), is_page_ref: true })
        }
        (None, Some(target)) => {
            Some(MenuEntry { file, target: target.as_text()?.clone(), is_page_ref: false })
        }
        _ => None,
    }
}
