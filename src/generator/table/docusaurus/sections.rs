//! The folders that a config's presets and plugins turn into pages.

use serde_json::Value;

use super::routes;
use crate::generator::doubts::{Doubts, PLUGIN_PAGES};
use crate::generator::source_tree::{SourceTree, plugins};

/// Parts of the names of plugins and themes that add no page.
const HARMLESS: [&str; 12] = [
    "classic",
    "ideal-image",
    "sass",
    "google-",
    "pwa",
    "sitemap",
    "mermaid",
    "codeblock",
    "search",
    "zoom",
    "svgr",
    "analytics",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Docs,
    Blog,
    Pages,
}

pub(super) struct Section {
    pub kind: Kind,
    pub folder: String,
    /// Empty, or a path with no final `/`.
    pub base: String,
}

impl Section {
    pub(super) fn route(&self, path: &str, front_matter: &Value) -> String {
        let route = match self.kind {
            Kind::Docs => routes::doc,
            Kind::Blog => routes::post,
            Kind::Pages => routes::page,
        };
        [&*self.base, &route(path, front_matter)].concat()
    }

    /// The lists and feeds that it has besides its pages.
    pub(super) fn made(&self) -> impl Iterator<Item = String> {
        let paths: &[&str] = match self.kind {
            Kind::Docs => &["/tags", "/tags/*"],
            Kind::Blog => &[
                "",
                "/tags*",
                "/page/*",
                "/archive",
                "/authors*",
                "/rss.*",
                "/atom.*",
                "/feed.json",
            ],
            Kind::Pages => &[],
        };
        paths.iter().map(|path| [&*self.base, path].concat())
    }
}

pub(super) fn read(tree: &SourceTree<'_>, doubts: &mut Doubts) -> Vec<Section> {
    let config = tree.config.values();
    let presets = plugins(&config["presets"]);
    let classic = presets.first().map_or(&Value::Null, |(_, options)| options);
    let mut wanted = vec![
        (Kind::Pages, &classic["pages"]),
        (Kind::Blog, &classic["blog"]),
        (Kind::Docs, &classic["docs"]),
    ];
    let is_computed = |value: &Value| value.get("...").is_some();
    let mut has_more = is_computed(config) || is_computed(classic);
    for (name, options) in
        ["presets", "plugins", "themes"].iter().flat_map(|key| plugins(&config[key]))
    {
        match name.rsplit_once("content-").map(|(_, kind)| kind) {
            Some("docs") => wanted.push((Kind::Docs, options)),
            Some("blog") => wanted.push((Kind::Blog, options)),
            Some("pages") => wanted.push((Kind::Pages, options)),
            _ if HARMLESS.iter().any(|part| name.contains(part)) => {}
            // These write Markdown into the docs before a build.
            _ if name.contains("typedoc")
                || name.contains("remote-content")
                || name.contains("openapi") =>
            {
                doubts.add_unknown_plugin()
            }
            _ => has_more = true,
        }
    }
    wanted.retain(|(_, options)| options.as_bool() != Some(false));
    let section = |(kind, options): (Kind, &Value)| {
        let (folder, base) = match kind {
            Kind::Docs => ("docs", "docs"),
            Kind::Blog => ("blog", "blog"),
            Kind::Pages => ("src/pages", ""),
        };
        let settings = ["path", "routeBasePath"].map(|key| &options[key]);
        has_more |= is_computed(options)
            || settings.iter().any(|it| it.is_object())
            || !options["numberPrefixParser"].is_null();
        let folder = match settings[0].as_str() {
            None if kind == Kind::Docs => tree.source_folder("", folder),
            named => tree.subfolder(named.unwrap_or(folder)),
        };
        let base = format!("/{}", settings[1].as_str().unwrap_or(base).trim_matches('/'));
        Section { kind, folder, base: base.trim_end_matches('/').to_owned() }
    };
    let sections = wanted.into_iter().map(section).collect();
    if has_more {
        doubts.routes = Some(PLUGIN_PAGES);
    }
    sections
}
