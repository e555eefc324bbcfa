//! Next: the routes of `app` and `pages`, on which Nextra and Fumadocs build.

use serde_json::Value;

use super::file_routes::{AddressStyle, Layout};
use crate::extract::config::Config;
use crate::generator::row::{AddressKeys, Generator, MarkdownSupport, OutputFolder, Recognition};
use crate::generator::source_path::folder_and_stem;
use crate::generator::source_tree::SourceTree;
use crate::site::FileId;

pub(super) const GENERATOR: Generator = Generator {
    name: "Next",
    hydrates: true,
    recognition: Recognition {
        configs: &["next.config.*"],
        package: Some("next"),
        inputs: &["app", "pages", "src", "public"],
        marks: &["_next"],
        ..Recognition::SCRIPT
    },
    output: OutputFolder {
        keys_apply: exports_to_dist_dir,
        ..OutputFolder::new(&["distDir"], &["out"])
    },
    address: AddressKeys::origin_and_path(&[], &["basePath"]),
    needs_clean_urls: |config| config.flag("trailingSlash") != Some(true),
    markdown: MarkdownSupport::Unchecked(&[
        "/app/",
        "/pages/",
        "/content/",
        "/src/app/",
        "/src/pages/",
        "/src/content/",
    ]),
    ..Generator::USUAL
};

const SCRIPTS: [&str; 6] = ["js", "jsx", "ts", "tsx", "mjs", "mts"];
/// The usual names of the parameter that holds the page's language.
const LANGUAGE_PARAMETERS: [&str; 3] = ["[lang]", "[locale]", "[lng]"];

/// Without an export, `distDir` holds the files of Next's own server.
fn exports_to_dist_dir(config: &Config) -> bool {
    config.text("output") == Some("export") && config.text("distDir") != Some(".next")
}

/// A page with parameters in its route, such as `/docs/[[...slug]]`.
pub(super) struct DynamicPage {
    pub route: String,
    pub file: FileId,
}

impl DynamicPage {
    /// The route above its parameter, if that is its last name and takes any path.
    pub(super) fn catches_all_below(&self) -> Option<&str> {
        let (above, last) = self.route.rsplit_once('/')?;
        (last.contains("[...") && !above.contains('[')).then_some(above)
    }

    pub(super) fn is_directly_below(&self, route: &str) -> bool {
        self.route.rsplit_once('/').is_some_and(|(above, _)| above == route)
    }
}

pub(super) struct NextApp {
    /// The caller knows which of them show its own pages. The others are excuses.
    pub dynamic_pages: Vec<DynamicPage>,
    pub has_language_parameter: bool,
}

/// Adds the app's own pages, its redirects and its settings to the layout.
pub(super) fn read_app(tree: &SourceTree<'_>, layout: &mut Layout) -> NextApp {
    let mut app = NextApp { dynamic_pages: Vec::new(), has_language_parameter: false };
    for root in ["", "src/"] {
        for (path, file) in tree.files_in(&format!("{}{root}app/", tree.folder)) {
            app.add_app_file(layout, &path, file);
        }
        for (path, file) in tree.files_in(&format!("{}{root}pages/", tree.folder)) {
            let (folder, stem) = folder_and_stem(&path);
            if is_script(&path) && !stem.starts_with('_') {
                let route = [folder, if stem == "index" { "" } else { stem }].concat();
                app.add_page(layout, &route, file);
            }
        }
        for name in ["middleware", "proxy"] {
            if let Some(file) = script_named(tree, &format!("{root}{name}")) {
                layout.add_paths_in_code(tree, file);
            }
        }
    }
    if let Some(file) = script_named(tree, "next.config") {
        read_config(tree, layout, file);
    }
    layout.add_host_redirects(tree);
    app
}

/// `name` has no extension, and starts at the generator's folder.
fn script_named(tree: &SourceTree<'_>, name: &str) -> Option<FileId> {
    let mut extensions = SCRIPTS.iter().chain(&["cjs"]);
    extensions.find_map(|extension| tree.file(&format!("{}{name}.{extension}", tree.folder)))
}

fn is_script(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| SCRIPTS.contains(&extension))
}

fn read_config(tree: &SourceTree<'_>, layout: &mut Layout, file: FileId) {
    let path = tree.site.real_path(file);
    let config = Config::parse(&path, &tree.text(file)).unwrap_or_else(|_| Config::unknown());
    if config.flag("trailingSlash") == Some(true) {
        layout.routing.address_style = AddressStyle::Folder;
    }
    layout.base_path = config.text("basePath").map(str::to_owned);
    let values = config.values();
    layout.add_redirects(&values["redirects"]);
    let rewrites = &values["rewrites"];
    for list in [rewrites, &rewrites["beforeFiles"], &rewrites["afterFiles"], &rewrites["fallback"]]
    {
        layout.add_rewrites(list);
    }
    let keys = ["redirects", "rewrites"];
    if keys.iter().any(|key| config.is_computed(key) || has_computed_rule(&values[key])) {
        layout.add_computed_redirects(tree, file);
    }
}

/// `names.map((name) => ({source: …}))` is read as its one rule, and not as a list.
fn has_computed_rule(value: &Value) -> bool {
    match value {
        Value::Array(rules) => rules.iter().any(|rule| !rule["source"].is_string()),
        Value::Object(lists) => lists.values().any(|it| !it.is_array() || has_computed_rule(it)),
        _ => false,
    }
}

impl NextApp {
    fn add_app_file(&mut self, layout: &mut Layout, path: &str, file: FileId) {
        let (folder, stem) = folder_and_stem(path);
        // A folder that begins with `_` is private.
        if folder.contains("/_") {
            return;
        }
        let is_markdown = path.ends_with(".md") || path.ends_with(".mdx");
        let route = self.route_of(folder);
        match stem {
            "page" if is_markdown || is_script(path) => self.add_page(layout, folder, file),
            "route" if route.contains('[') => layout.add_dynamic_route(&route),
            "route" if !route.is_empty() => layout.endpoints.push((route, file)),
            "sitemap" => layout.endpoints.push((format!("{route}/sitemap.xml"), file)),
            "robots" => layout.endpoints.push((format!("{route}/robots.txt"), file)),
            "favicon" | "icon" | "apple-icon" | "opengraph-image" | "twitter-image" => {
                layout.endpoints.push((format!("{route}/{}", &path[folder.len()..]), file));
            }
            _ => {}
        }
    }

    fn add_page(&mut self, layout: &mut Layout, path: &str, file: FileId) {
        match self.route_of(path) {
            route if route.contains('[') => self.dynamic_pages.push(DynamicPage { route, file }),
            route => layout.other_pages.push((route, file)),
        }
    }

    /// Groups such as `(home)`, slots such as `@modal` and the language are no part of a route.
    fn route_of(&mut self, path: &str) -> String {
        let mut route = String::new();
        for name in path.split('/').filter(|name| !name.is_empty()) {
            if LANGUAGE_PARAMETERS.contains(&name) {
                self.has_language_parameter = true;
            } else if !name.starts_with(['(', '@']) {
                route.extend(["/", name]);
            }
        }
        route
    }
}
