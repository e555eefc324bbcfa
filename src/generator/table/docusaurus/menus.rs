//! The links in the config and the sidebars: menus, logos, and the destinations of redirects.

use super::content::PluginFolder;
use super::links::{WITH_PATHNAME, start_route};
use super::plugins::ContentKind;
use super::redirects::ClientRedirects;
use crate::Error;
use crate::extract::Role;
use crate::extract::config::{ConfigNode, ConfigText};
use crate::generator::built_site::BuiltSite;
use crate::generator::config_link::ConfigLink;
use crate::generator::route::Route;
use crate::generator::script_config::link_in_script;
use crate::generator::source_tree::SourceTree;
use crate::generator::start::Start;
use crate::host::{Server, Serving};
use crate::resolve::Href;
use crate::site::Site;

const PICTURES: [&str; 6] = [
    "favicon",
    "themeConfig.image",
    "themeConfig.navbar.logo.src",
    "themeConfig.navbar.logo.srcDark",
    "themeConfig.footer.logo.src",
    "themeConfig.footer.logo.srcDark",
];

#[derive(Default)]
pub(super) struct MenuLinks {
    routes: Vec<(ConfigText, Role)>,
    versions: Vec<DocIds>,
}

/// The docs of one version by their ids, and the strings that name them.
struct DocIds {
    plugin_id: Option<String>,
    /// Serves each doc below `address`, which is the version's route.
    server: Server,
    address: String,
    mentions: Vec<ConfigText>,
}

impl MenuLinks {
    pub(super) fn read(
        tree: &SourceTree<'_>,
        folders: &[PluginFolder<'_>],
        redirects: &ClientRedirects,
    ) -> Result<Self, Error> {
        let mut menus = Self::default();
        for folder in folders.iter().filter(|it| it.plugin.kind == ContentKind::Docs) {
            menus.versions.push(DocIds::new(tree, folder)?);
            folder.sidebars.hrefs.iter().for_each(|href| menus.add_href(href));
        }
        let config = tree.config.root();
        let pictures = PICTURES.iter().filter_map(|keys| config.text_at(keys));
        menus.routes.extend(pictures.map(|text| (text.clone(), Role::Asset)));
        menus.routes.extend(redirects.rules.iter().map(|(_, to)| (to.clone(), Role::Click)));
        for keys in ["themeConfig.navbar.items", "themeConfig.footer.links"] {
            config.at(keys).into_iter().for_each(|items| menus.add_items(items));
        }
        Ok(menus)
    }

    fn add_items(&mut self, items: &ConfigNode) {
        for item in items.list_items() {
            // With a target, the link may lead to another site on the same host.
            if item.at("target").is_none() {
                self.routes.extend(item.text_at("to").map(|to| (to.clone(), Role::Click)));
                item.text_at("href").into_iter().for_each(|href| self.add_href(href));
            }
            if let Some(id) = item.text_at("docId") {
                self.add_doc_id(id, item.text_at("docsPluginId").map(|it| it.value.as_str()));
            }
            for key in ["items", "dropdownItemsBefore", "dropdownItemsAfter"] {
                item.at(key).into_iter().for_each(|items| self.add_items(items));
            }
        }
    }

    /// Unlike `to`, a relative `href` starts at whichever page shows it.
    fn add_href(&mut self, href: &ConfigText) {
        if href.value.starts_with('/') || !Href::split(&href.value).origin.is_empty() {
            self.routes.push((href.clone(), Role::Click));
        }
    }

    /// The navbar takes the doc from any version that has it.
    fn add_doc_id(&mut self, id: &ConfigText, plugin_id: Option<&str>) {
        let plugin_id = plugin_id.filter(|&id| id != "default");
        let versions = self.versions.iter_mut().filter(|it| it.plugin_id.as_deref() == plugin_id);
        if let Some(version) = versions.max_by_key(|version| version.has(&id.value)) {
            version.mentions.push(id.clone());
        }
    }

    pub(super) fn links<'a>(
        &'a self,
        repository: &Site,
        built: &'a BuiltSite,
    ) -> Vec<ConfigLink<'a>> {
        let mut links = Vec::new();
        for (text, role) in &self.routes {
            let href = Href::split(&text.value);
            let start = match href.origin {
                "" => start_route(built, href.path, true),
                origin if origin.starts_with("pathname:") => Start::Unchecked(WITH_PATHNAME),
                _ => Start::on(&built.server, "/"),
            };
            links.extend(link_in_script(repository, text, *role, start));
        }
        for version in &self.versions {
            // An id with these signs would be read as more than a path. Before Docusaurus 3, the
            // ids of an old version began with its name.
            let ids = version.mentions.iter().filter(|id| {
                !id.value.contains(['#', '?', '%', ':']) && !id.value.starts_with("version-")
            });
            for id in ids {
                let start = Start::on(&version.server, version.address.as_str());
                links.extend(link_in_script(repository, id, Role::Click, start));
            }
        }
        links
    }
}

impl DocIds {
    fn new(tree: &SourceTree<'_>, folder: &PluginFolder<'_>) -> Result<Self, Error> {
        let base = &folder.bases[0];
        let docs = folder.files.iter().filter(|doc| doc.has_id());
        let routes = docs.map(|doc| Route::at(format!("{base}{}.html", doc.id), doc.file));
        Ok(Self {
            plugin_id: folder.plugin.id().map(str::to_owned),
            server: tree.serve(&Vec::from_iter(routes), Serving::PagesByName)?,
            address: format!("{base}/"),
            mentions: folder.sidebars.doc_ids.clone(),
        })
    }

    fn has(&self, id: &str) -> bool {
        self.server.serves([&self.address, id].concat().as_bytes())
    }
}
