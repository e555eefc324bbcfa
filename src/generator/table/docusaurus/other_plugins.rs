//! What the plugins that have no folder of Markdown may add to the site.

use super::plugins::{OtherPlugin, PluginList};
use crate::generator::excuses::Excuses;
use crate::generator::source_tree::SourceTree;

/// Parts of the names of plugins that write docs or add routes.
const PAGE_MAKERS: [&str; 10] = [
    "typedoc",
    "openapi",
    "redoc",
    "scalar",
    "graphql",
    "remote-content",
    "protobuffet",
    "docgen",
    "asyncapi",
    "api-extractor",
];
/// What the code of a plugin calls to add a page.
const MAKING_CALLS: [&str; 3] = ["addRoute", "writeFile", "outputFile"];
/// The options in which plugins take the address of their pages.
const ROUTE_KEYS: [&str; 3] = ["route", "routeBasePath", "routePath"];

pub(super) fn add_excuses(tree: &SourceTree<'_>, plugins: &PluginList<'_>, excuses: &mut Excuses) {
    for plugin in &plugins.others {
        add_plugin(plugin, excuses);
    }
    let config = tree.file_of(&tree.config).map(|file| tree.text(file)).unwrap_or_default();
    if MAKING_CALLS.iter().any(|call| config.contains(call)) {
        excuses.add_page_maker("a plugin in the config");
    }
    if plugins.is_incomplete {
        excuses.add_page_maker("the plugins that the config computes");
    }
    if config.contains("llms") {
        excuses.add_pattern("**/llms*.txt", "to files that a plugin writes for language models");
    }
    if tree.config.root().at("markdown.parseFrontMatter").is_some() {
        excuses.add_page_maker("`parseFrontMatter`");
    }
}

fn add_plugin(plugin: &OtherPlugin<'_>, excuses: &mut Excuses) {
    let name =
        if plugin.name.is_empty() { "a plugin".to_owned() } else { format!("`{}`", plugin.name) };
    let mut has_route = false;
    plugin.options.for_each_text(|keys, text| {
        let route = text.value.trim_matches('/');
        let is_route = keys.last().is_some_and(|key| ROUTE_KEYS.contains(key));
        let is_of_content = matches!(keys, ["docs" | "blog" | "pages", ..]);
        if is_route && !is_of_content && !route.is_empty() && !plugin.name.contains("search") {
            has_route = true;
            let route = globset::escape(route);
            excuses.add_pattern(
                &format!("{{/{route},/{route}/**}}"),
                format!("to pages that {name} makes"),
            );
        }
    });
    let is_known = PAGE_MAKERS.iter().any(|part| plugin.name.contains(part));
    let adds_routes =
        MAKING_CALLS.iter().any(|call| plugin.code.contains(call)) || plugin.loads_content;
    if !has_route && (is_known || adds_routes) {
        excuses.add_page_maker(&name);
    }
}
