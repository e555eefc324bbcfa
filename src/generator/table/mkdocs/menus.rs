//! The links in MkDocs' config, and in the menu files of awesome-pages and awesome-nav.

use super::settings::Settings;
use crate::extract::config::{Config, ConfigNode, ConfigText};
use crate::generator::route::Route;
use crate::generator::source_path::{file_name, folder_and_stem};
use crate::generator::source_tree::SourceTree;
use crate::site::FileId;

const ASSET_KEYS: [&str; 4] = ["extra_css", "extra_javascript", "theme.logo", "theme.favicon"];

pub(super) struct MenuLink {
    /// The config in which it is written.
    pub file: FileId,
    pub text: ConfigText,
    pub kind: MenuLinkKind,
}

pub(super) enum MenuLinkKind {
    /// An entry of a menu, which starts at this folder of `docs_dir`.
    Entry(String),
    /// A style sheet, a script or a logo.
    Asset,
    /// The page to which an old address is redirected.
    Redirect,
}

/// `sources` are the files of `docs_dir`.
pub(super) fn read(tree: &SourceTree<'_>, settings: &Settings, sources: &[Route]) -> Vec<MenuLink> {
    let mut links = Vec::new();
    if let Some((file, nav)) = written_at(settings, "nav") {
        add_entries(file, nav, "/", &mut links);
    }
    for (file, node) in ASSET_KEYS.iter().filter_map(|key| written_at(settings, key)) {
        node.for_each_text(|keys, text| {
            if matches!(keys, [] | ["path"]) {
                links.push(MenuLink { file, text: text.clone(), kind: MenuLinkKind::Asset });
            }
        });
    }
    if let Some((file, plugins)) = written_at(settings, "plugins") {
        plugins.for_each_text(|keys, text| {
            if matches!(keys, [.., "redirects", "redirect_maps", _]) {
                links.push(MenuLink { file, text: text.clone(), kind: MenuLinkKind::Redirect });
            }
        });
    }
    for (plugin, usual) in [("awesome-pages", ".pages"), ("awesome-nav", ".nav.yml")] {
        let Some(options) = settings.options(plugin) else { continue };
        let name = options["filename"].as_str().unwrap_or(usual);
        for source in sources.iter().filter(|source| file_name(&source.address) == name) {
            let menu = Config::parse("menu.yml".as_ref(), &tree.text(source.file));
            if let Some(nav) = menu.unwrap_or_default().root().at("nav") {
                add_entries(source.file, nav, folder_and_stem(&source.address).0, &mut links);
            }
        }
    }
    links
}

/// The value that counts, and its file. Another project's config is judged with that project.
fn written_at<'a>(settings: &'a Settings, key: &str) -> Option<(FileId, &'a ConfigNode)> {
    let mut layers = settings.layers.iter().enumerate();
    let (depth, layer, node) =
        layers.find_map(|(depth, layer)| Some((depth, layer, layer.config.root().at(key)?)))?;
    (depth == 0 || !layer.is_project()).then_some((layer.file, node))
}

fn add_entries(file: FileId, nav: &ConfigNode, folder: &str, links: &mut Vec<MenuLink>) {
    nav.for_each_text(|keys, text| {
        // awesome-nav's `glob` comes with options, which are no titles.
        let is_option = matches!(keys, [.., "glob" | "ignore"] | [.., "sort", _]);
        if !is_option && names_one_target(&text.value) {
            let kind = MenuLinkKind::Entry(folder.to_owned());
            links.push(MenuLink { file, text: text.clone(), kind });
        }
    });
}

/// Plugins expand `...`, `*.md`, `!include a/mkdocs.yml`, `$api/a` and `{{ a }}`.
fn names_one_target(entry: &str) -> bool {
    !entry.starts_with("...") && !entry.starts_with(['!', '$']) && !entry.contains(['*', '{', '|'])
}
