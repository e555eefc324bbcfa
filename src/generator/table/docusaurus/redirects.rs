//! The pages that the plugin for client redirects writes at old addresses.

use super::content::PluginFolder;
use super::plugins::PluginList;
use crate::extract::config::{ConfigNode, ConfigText};
use crate::generator::excuses::Excuses;

#[derive(Default)]
pub(super) struct ClientRedirects {
    /// Each old route, without a final `/`, and where it leads.
    pub rules: Vec<(String, ConfigText)>,
    /// Every route is also reached with each of these extensions.
    pub extensions: Vec<String>,
}

impl ClientRedirects {
    pub(super) fn read(
        plugins: &PluginList<'_>,
        folders: &[PluginFolder<'_>],
        excuses: &mut Excuses,
    ) -> Self {
        let mut redirects = Self::default();
        for plugin in plugins.others.iter().filter(|it| it.name.contains("client-redirects")) {
            let options = plugin.options;
            for rule in options.at("redirects").into_iter().flat_map(ConfigNode::list_items) {
                if let Some((old_routes, to)) = rule.at("from").zip(rule.text_at("to")) {
                    old_routes.for_each_text(|_, from| {
                        redirects
                            .rules
                            .push((from.value.trim_end_matches('/').to_owned(), to.clone()));
                    });
                }
            }
            if let Some(extensions) = options.at("fromExtensions") {
                extensions.for_each_text(|_, it| redirects.extensions.push(it.value.clone()));
            }
            if options.has_computed_part() || options.at("createRedirects").is_some() {
                excuses.add_page_maker("the redirects that the config computes");
                for file in folders.iter().flat_map(|folder| &folder.files) {
                    excuses
                        .add_movable_page(&file.slug, "to addresses that the config may redirect");
                }
            }
        }
        redirects
    }
}
