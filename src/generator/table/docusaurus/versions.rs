//! The versions of a docs plugin, and the address of each.

use super::plugins::ContentPlugin;
use crate::extract::config::{Config, ConfigNode};
use crate::generator::excuses::Excuses;
use crate::generator::source_tree::SourceTree;

const CURRENT: &str = "current";

pub(super) struct DocsVersion {
    /// `None` for the current docs, and for a plugin that has no versions.
    pub name: Option<String>,
    /// The folder that it adds to the plugin's route, which may be empty. Where the config
    /// computes which version is the default, there are two, the likelier first.
    pub paths: Vec<String>,
}

/// The default version comes last. `base` is the plugin's route.
pub(super) fn read(
    tree: &SourceTree<'_>,
    plugin: &ContentPlugin<'_>,
    base: &str,
    excuses: &mut Excuses,
) -> Vec<DocsVersion> {
    let released = released_names(tree, plugin);
    let mut names = released.clone();
    if plugin.options.at("disableVersioning") == Some(&ConfigNode::Flag(true)) {
        names.clear();
    }
    if !plugin.is_off("includeCurrentVersion") && !names.iter().any(|name| name == CURRENT) {
        names.insert(0, CURRENT.to_owned());
    }
    if let Some(wanted @ ConfigNode::List(items)) = plugin.options.at("onlyIncludeVersions")
        && !wanted.has_computed_part()
    {
        names.retain(|name| {
            items.iter().filter_map(ConfigNode::as_text).any(|it| it.value == *name)
        });
    }
    let newest = names.iter().map(String::as_str).find(|&name| name != CURRENT);
    let default = plugin.text("lastVersion").or(newest).unwrap_or(CURRENT).to_owned();

    // A version that has settings and no folder is cut when the site is deployed.
    let configured = plugin.options.at("versions").and_then(ConfigNode::as_table);
    let mut is_default_unsure = plugin.computes("lastVersion") || plugin.computes("versions");
    for (name, _) in configured.into_iter().flat_map(|table| table.entries()) {
        if name.value != CURRENT && !released.contains(&name.value) {
            is_default_unsure = true;
            let glob = globset::escape(&format!("{base}/{}", name.value)) + "/**";
            excuses.add_pattern(&glob, "to a version of the docs that is not in the repository");
        }
    }
    if plugin.computes("versions") {
        excuses.add_page_maker("the versions that the config computes");
    }
    names.sort_by_key(|name| *name == default);
    let versions = names.into_iter().map(|name| {
        let own_path = configured.and_then(|table| table.get(&name)?.text_at("path"));
        let paths = match own_path {
            Some(path) => vec![path.value.trim_matches('/').to_owned()],
            None => usual_paths(&name, name == default, is_default_unsure),
        };
        DocsVersion { name: (name != CURRENT).then_some(name), paths }
    });
    versions.collect()
}

fn usual_paths(name: &str, is_default: bool, is_default_unsure: bool) -> Vec<String> {
    let named = if name == CURRENT { "next" } else { name };
    let paths = if is_default { ["", named] } else { [named, ""] };
    let count = if is_default_unsure && (is_default || name == CURRENT) { 2 } else { 1 };
    paths[..count].iter().map(|&path| path.to_owned()).collect()
}

/// The path in the repository of `versions.json` or its kin. A plugin's id goes before the name.
pub(super) fn plugin_path(tree: &SourceTree<'_>, plugin: &ContentPlugin<'_>, name: &str) -> String {
    match plugin.id() {
        Some(id) => format!("{}{id}_{name}", tree.folder),
        None => format!("{}{name}", tree.folder),
    }
}

fn released_names(tree: &SourceTree<'_>, plugin: &ContentPlugin<'_>) -> Vec<String> {
    let Some(file) = tree.file(&plugin_path(tree, plugin, "versions.json")) else {
        return Vec::new();
    };
    let list = Config::parse("versions.json".as_ref(), &tree.text(file)).unwrap_or_default();
    let names = list.root().list_items().iter().filter_map(ConfigNode::as_text);
    names.map(|name| name.value.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_default_version_has_no_folder() {
        assert_eq!(usual_paths("2.0", true, false), [""]);
        assert_eq!(usual_paths("1.0", false, true), ["1.0"]);
        assert_eq!(usual_paths(CURRENT, false, false), ["next"]);
        assert_eq!(usual_paths(CURRENT, true, true), ["", "next"]);
    }
}
