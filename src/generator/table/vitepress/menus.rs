//! The links in VitePress' `nav`, `sidebar` and `logo`, for every locale.

use super::VitePress;
use super::settings::VitePressSettings;
use crate::extract::Role;
use crate::extract::config::{ConfigNode, ConfigText};
use crate::generator::config_link::ConfigLink;
use crate::generator::script_config::link_in_script;
use crate::generator::source_path::file_name;
use crate::generator::source_tree::SourceTree;
use crate::generator::start::Start;
use crate::resolve::Href;
use crate::site::Site;

/// In version 2, such a file in any folder of pages holds the settings for that folder.
const FOLDER_CONFIGS: [&str; 4] = ["config.js", "config.mjs", "config.ts", "config.mts"];

pub(super) struct VitePressMenuEntry {
    text: ConfigText,
    role: Role,
    /// What a sidebar puts before the link.
    base: String,
    /// With a `target`, the browser follows the link, and may find another site on the same host.
    has_target: bool,
}

pub(super) fn read(tree: &SourceTree<'_>, settings: &VitePressSettings) -> Vec<VitePressMenuEntry> {
    let mut entries = Vec::new();
    let root = tree.config.root();
    add_theme(root, &mut entries);
    let locales = root.at("locales").and_then(ConfigNode::as_table);
    for (_, locale) in locales.into_iter().flat_map(|table| table.entries()) {
        add_theme(locale, &mut entries);
    }
    if settings.is_version_2 {
        for (path, file) in tree.files_in(&settings.source_folder) {
            if FOLDER_CONFIGS.contains(&file_name(&path)) && !path.contains("/.") {
                add_theme(tree.read_with_imports(file).root(), &mut entries);
            }
        }
    }
    entries
}

fn add_theme(config: &ConfigNode, entries: &mut Vec<VitePressMenuEntry>) {
    let Some(theme) = config.at("themeConfig") else { return };
    let logos = ["logo", "logo.src", "logo.light", "logo.dark"];
    for text in logos.iter().filter_map(|keys| theme.text_at(keys)) {
        let text = text.clone();
        entries.push(VitePressMenuEntry {
            text,
            role: Role::Asset,
            base: String::new(),
            has_target: false,
        });
    }
    for menu in ["nav", "sidebar"].iter().filter_map(|key| theme.at(key)) {
        match menu.as_table() {
            Some(by_folder) => by_folder.entries().for_each(|(_, it)| add_items(it, "", entries)),
            None => add_items(menu, "", entries),
        }
    }
}

/// `node` is a list of items, or one item with perhaps more below it.
fn add_items(node: &ConfigNode, inherited_base: &str, entries: &mut Vec<VitePressMenuEntry>) {
    for item in node.list_items() {
        add_items(item, inherited_base, entries);
    }
    let base = match node.at("base") {
        Some(ConfigNode::Text(base)) if !base.value.is_empty() => &base.value,
        Some(ConfigNode::Table(_)) => return,
        _ => inherited_base,
    };
    if let Some(text) = node.text_at("link") {
        let has_target = node.at("target").is_some();
        entries.push(VitePressMenuEntry {
            text: text.clone(),
            role: Role::Click,
            base: base.to_owned(),
            has_target,
        });
    }
    if let Some(items) = node.at("items") {
        add_items(items, base, entries);
    }
}

impl VitePress {
    pub(super) fn menu_link<'a>(
        &'a self,
        repository: &Site,
        entry: &'a VitePressMenuEntry,
    ) -> Option<ConfigLink<'a>> {
        let href = Href::split(&entry.text.value);
        let start = self.start_menu_entry(entry, &href);
        let mut found = link_in_script(repository, &entry.text, entry.role, start)?;
        // After a base, a slash only parts two names.
        if !entry.base.is_empty()
            && href.origin.is_empty()
            && href.path.len() > 1
            && href.path.starts_with('/')
        {
            found.link.href = entry.text.value[1..].into();
            found.link.span.start += 1;
        }
        Some(found)
    }

    fn start_menu_entry(&self, entry: &VitePressMenuEntry, href: &Href<'_>) -> Start<'_> {
        let server = match href.path {
            _ if entry.role == Role::Asset || entry.has_target => &self.built.server,
            path if path.ends_with(".md") => &self.by_file,
            _ => &self.site_for_routes(false).server,
        };
        if !href.origin.is_empty() {
            return Start::on(&self.rewritten.server, "/");
        }
        let whole = format!("/{}{}", entry.base, href.path).replace("//", "/");
        let base = entry.base.trim_matches('/');
        // VitePress starts `a/b` at the root, and leaves `./b`, `a/` and `a/b.html` to the browser.
        let starts_at_page = !entry.base.starts_with('/')
            && !href.path.starts_with('/')
            && (whole.starts_with("/.")
                || whole.ends_with('/')
                || whole.contains(".htm")
                || entry.role == Role::Asset);
        let is_own_name = entry.base.is_empty()
            || href.path != "/" && (entry.base.ends_with('/') || href.path.starts_with('/'));
        if starts_at_page {
            Start::Unchecked("in menus, which start at whichever page shows them")
        } else if entry.has_target && !server.serves(whole.as_bytes()) {
            Start::Unchecked("in menus, with a `target` that may be deployed apart")
        } else if is_own_name {
            Start::on(server, format!("/{base}/").replace("//", "/")).with_prefix()
        } else if server.serves(whole.as_bytes()) {
            Start::Elsewhere
        } else {
            Start::Unchecked("in menus, whose `base` is a part of a name")
        }
    }
}
