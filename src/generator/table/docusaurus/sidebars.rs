//! What the sidebars of one version link to, and the index pages that they have Docusaurus make.

use super::content::PluginFolder;
use super::slugs::without_number;
use super::versions::plugin_path;
use crate::extract::config::{Config, ConfigNode, ConfigText};
use crate::extract::markdown::Slugs;
use crate::generator::source_path::{file_name, folder_and_stem};
use crate::generator::source_tree::SourceTree;

#[derive(Default)]
pub(super) struct Sidebars {
    pub doc_ids: Vec<ConfigText>,
    pub hrefs: Vec<ConfigText>,
    /// Routes from the version's own.
    pub generated_indexes: Vec<String>,
    /// A script computes a part of the sidebars.
    pub may_have_more_indexes: bool,
}

impl Sidebars {
    pub(super) fn read(tree: &SourceTree<'_>, folder: &PluginFolder<'_>) -> Self {
        let plugin = folder.plugin;
        let mut sidebars = Self {
            may_have_more_indexes: plugin.computes("sidebarPath")
                || plugin.options.at("sidebarItemsGenerator").is_some(),
            ..Self::default()
        };
        let path = match &folder.version {
            Some(name) => Some(plugin_path(
                tree,
                plugin,
                &format!("versioned_sidebars/version-{name}-sidebars.json"),
            )),
            None => plugin.text("sidebarPath").map(|path| tree.subfolder(path)),
        };
        if let Some(path) = path {
            let mut paths = ["", ".js", ".ts", ".json"]
                .iter()
                .map(|it| [path.trim_end_matches('/'), it].concat());
            if let Some(file) = paths.find_map(|path| tree.file(&path)) {
                let config = tree.read_with_imports(file);
                sidebars.may_have_more_indexes |= config.root().has_computed_part();
                sidebars.add_items(config.root());
            }
        }
        for (path, file) in tree.files_in(&folder.path) {
            if let (category_folder, "_category_") = folder_and_stem(&path)
                && let Ok(category) = Config::parse(path.as_ref(), &tree.text(file))
            {
                let name = without_number(file_name(category_folder.trim_end_matches('/')));
                sidebars.add_generated_index(category.root(), name);
            }
        }
        sidebars
    }

    /// `node` is a list of items, or the short form `{ "Label": [items] }`.
    fn add_items(&mut self, node: &ConfigNode) {
        for item in node.list_items() {
            self.add_item(item);
        }
        for (_, items) in node.as_table().into_iter().flat_map(|table| table.entries()) {
            self.add_items(items);
        }
    }

    fn add_item(&mut self, item: &ConfigNode) {
        if let Some(id) = item.as_text() {
            return self.doc_ids.push(id.clone());
        }
        match item.text_at("type").map(|kind| kind.value.as_str()) {
            Some("doc" | "ref") => self.doc_ids.extend(item.text_at("id").cloned()),
            Some("link") => self.hrefs.extend(item.text_at("href").cloned()),
            Some("category") => {
                self.doc_ids.extend(item.text_at("link.id").cloned());
                self.add_generated_index(item, "");
                item.at("items").into_iter().for_each(|items| self.add_items(items));
            }
            None if !item.has_computed_part() => self.add_items(item),
            _ => {}
        }
    }

    fn add_generated_index(&mut self, category: &ConfigNode, usual_label: &str) {
        if category.text_at("link.type").is_none_or(|kind| kind.value != "generated-index") {
            return;
        }
        if let Some(slug) = category.text_at("link.slug") {
            let route = format!("/{}", slug.value.trim_matches('/'));
            return self.generated_indexes.push(route.trim_end_matches('/').to_owned());
        }
        let label = category.text_at("label").map_or(usual_label, |label| &label.value);
        let first = format!("/category/{}", Slugs::Github.slug(label));
        // Categories with the same label are numbered.
        let mut route = first.clone();
        let mut repeats = 0;
        while self.generated_indexes.contains(&route) {
            repeats += 1;
            route = format!("{first}-{repeats}");
        }
        self.generated_indexes.push(route);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_item_is_read() {
        let text = "export default { main: ['a', { Short: ['b'] }, { type: 'ref', id: 'c' },
            { type: 'category', label: 'Q & A', link: { type: 'generated-index' }, items: ['d'] },
            { type: 'category', label: 'Q & A', link: { type: 'generated-index' }, items: [] },
            { type: 'link', href: '/e' }, { type: 'html', value: 'no' }] }";
        let mut sidebars = Sidebars::default();
        sidebars.add_items(Config::parse("a.js".as_ref(), text).unwrap().root());
        assert_eq!(
            Vec::from_iter(sidebars.doc_ids.iter().map(|id| &*id.value)),
            ["a", "b", "c", "d"]
        );
        assert_eq!(sidebars.hrefs[0].value, "/e");
        assert_eq!(sidebars.generated_indexes, ["/category/q--a", "/category/q--a-1"]);
    }
}
