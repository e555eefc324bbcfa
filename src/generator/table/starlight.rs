//! Starlight: the pages of `src/content/docs` on Astro, with no link rewritten.

use serde_json::Value;

use super::file_routes::{
    self, AddressStyle, AnchorExcuse, ContentFolder, FileLinks, FileRouting, ImportedImages,
    Layout, RelativeBase, StaticFiles, is_language_code, outline_of,
};
use crate::extract::config::ScriptOutline;
use crate::extract::markdown::{Dialect, HeadingAttributes, Slugs};
use crate::generator::row::{Generator, MarkdownSupport, Purpose, Recognition};
use crate::generator::source_path::folder_and_stem;
use crate::generator::source_tree::SourceTree;

pub(super) const GENERATOR: Generator = Generator {
    name: "Starlight",
    purpose: Purpose::Theme,
    recognition: Recognition {
        shared_configs: &["astro.config.*"],
        mentions: &["@astrojs/starlight"],
        ..Recognition::SCRIPT
    },
    markdown: MarkdownSupport::Modelled(|tree| file_routes::load(tree, &ROUTING)),
    ..Generator::USUAL
};

const ROUTING: FileRouting = FileRouting {
    dialect: Dialect {
        // `{#id}` needs a plugin, and nobody writes it without one.
        heading_attributes: HeadingAttributes::Id,
        colon_blocks: true,
        filters_html: false,
        ..Dialect::GITHUB
    },
    theme_anchors: &["_top"],
    content_folders: &[],
    page_extensions: &["md", "mdx", "markdown", "mdown", "mkdn", "mkd", "mdwn", "mdoc"],
    partials: &["_*.*"],
    static_files: StaticFiles::InProject("public"),
    writes: &["/404", "/404.html", "/sitemap-*.xml", "/pagefind/**", "/_astro/**"],
    route_of: slugged,
    address_style: AddressStyle::Folder,
    route_key: Some("slug"),
    draft_key: Some("draft"),
    base_key: Some("base"),
    adds_base: false,
    file_links: FileLinks::Broken,
    imported_images: ImportedImages::InMarkdown,
    configure,
    ..FileRouting::USUAL
};

/// Plugins that write pages at these addresses, unless an option moves them.
const PLUGIN_PAGES: [(&str, &[&str]); 5] = [
    ("starlight-blog", &["/blog", "/blog/{[0-9],[0-9][0-9],rss.xml,tags/**,authors/**}"]),
    ("starlight-llms-txt", &["/llms*.txt", "/_llms-txt/**"]),
    ("starlight-page-actions", &["/llms.txt", "/**/*.md"]),
    ("astro-robots-txt", &["/robots.txt"]),
    ("@lunariajs/starlight", &["/lunaria", "/i18n-*"]),
];
/// Plugins that make whole sections, each below the route that one of these options names.
const SECTION_MAKERS: [&str; 6] = [
    "starlight-openapi",
    "starlight-typedoc",
    "starlight-changelogs",
    "starlight-obsidian",
    "starlight-versions",
    "starlight-tags",
];
/// These write nothing outside their `base`. A `base` that begins with `/` may be Astro's own.
const SECTION_MAKERS_WITH_BASE: [&str; 2] = ["starlight-openapi", "starlight-changelogs"];
const SECTION_OPTIONS: [&str; 2] = ["base", "output"];

/// Each name goes through GitHub's rule for headings, so `v1.2 Notes` is `v12-notes`.
fn slugged(path: &str) -> String {
    path.split('/').map(|name| Slugs::Github.slug(name)).collect::<Vec<_>>().join("/")
}

fn configure(tree: &SourceTree<'_>, layout: &mut Layout) {
    let config = &tree.config;
    let source = tree.subfolder(config.text("srcDir").unwrap_or("src"));
    if let Some(folder) = config.text("publicDir") {
        layout.static_folders = vec![tree.subfolder(folder)];
    }
    match config.text("build.format") {
        Some("file") => layout.routing.address_style = AddressStyle::Bare,
        Some("preserve") => layout.routing.address_style = AddressStyle::Html,
        _ => {}
    }
    let names =
        ["content.config.ts", "content.config.mjs", "content.config.js", "content/config.ts"];
    let collections = names.iter().find_map(|name| tree.file(&format!("{source}{name}")));
    let collections = collections.map(|file| outline_of(tree, file)).unwrap_or_default();
    // A function of the project's own may give a page any address, so its pages stay Astro's.
    if collections.variables.iter().any(|it| it.property("generateId").is_some()) {
        return;
    }
    layout.content.push(ContentFolder::new(format!("{source}content/docs/"), ""));
    add_languages(tree, layout);
    add_astro_pages(tree, layout, &source);
    add_redirects(tree, layout, &source);
    let outline = tree.file_of(&tree.config).map(|file| outline_of(tree, file)).unwrap_or_default();
    add_plugins(layout, &outline, &collections);
    // A `link` gets the language before it, and a `slug` is found in the default language.
    let has_root_language = layout.editions.fallback.as_deref().is_none_or(str::is_empty);
    layout.add_config_paths(tree, config, |keys, text| match keys {
        ["integrations", "sidebar", .., "items" | "slug"] | ["integrations", "sidebar"] => {
            text != "index"
        }
        ["integrations", "sidebar", .., "link"] => has_root_language,
        _ => false,
    });
    layout.anchor_excuse = anchor_excuse;
}

/// The argument of `starlight({…})`, or `Null` if it cannot be read.
fn options<'a>(tree: &'a SourceTree<'_>) -> &'a Value {
    let mut integrations = tree.config.values()["integrations"].as_array().into_iter().flatten();
    let keys = ["title", "sidebar", "locales"];
    integrations.find(|it| keys.iter().any(|key| it.get(key).is_some())).unwrap_or(&Value::Null)
}

fn add_languages(tree: &SourceTree<'_>, layout: &mut Layout) {
    let options = options(tree);
    let locales = options["locales"].as_object();
    if locales.is_none() && !options.is_null() {
        return;
    }
    // Where the list is computed, the names of the folders tell.
    let is_listed = locales.is_some_and(|it| it.values().all(|locale| !locale.is_null()));
    layout.add_language_folders(tree, |name| {
        locales.is_some_and(|it| it.contains_key(name)) || !is_listed && is_language_code(name)
    });
    let names = locales.into_iter().flatten().filter(|(_, locale)| !locale.is_null());
    let untranslated = names.map(|(name, _)| name).filter(|name| *name != "root");
    layout.editions.without_pages = untranslated.map(|name| format!("/{name}")).collect();
    let has_english = layout.content.iter().any(|it| it.edition == "/en");
    layout.editions.fallback = Some(match options["defaultLocale"].as_str() {
        Some("root") => String::new(),
        Some(_) if locales.is_some_and(|it| it.contains_key("root")) => String::new(),
        Some(language) => format!("/{language}"),
        None => if has_english { "/en" } else { "" }.to_owned(),
    });
}

fn add_astro_pages(tree: &SourceTree<'_>, layout: &mut Layout, source: &str) {
    for (path, file) in tree.files_in(&format!("{source}pages/")) {
        if path.contains("/_") {
            continue;
        }
        let (folder, stem) = folder_and_stem(&path);
        let route = [folder, if stem == "index" { "" } else { stem }].concat();
        let route = route.trim_end_matches('/').to_owned();
        let is_endpoint = [".ts", ".js", ".mjs"].iter().any(|ending| path.ends_with(ending));
        if route.contains('[') {
            layout.add_dynamic_route(&route);
        } else if is_endpoint && stem.contains('.') {
            layout.endpoints.push((route, file));
        } else {
            layout.other_pages.push((route, file));
        }
    }
}

fn add_redirects(tree: &SourceTree<'_>, layout: &mut Layout, source: &str) {
    let mut is_computed =
        tree.config.is_computed("redirects") || tree.config.values()["redirects"].is_array();
    for (from, to) in tree.config.values()["redirects"].as_object().into_iter().flatten() {
        match to.as_str().or(to["destination"].as_str()) {
            Some(to) => layout.redirects.add(&with_colons(from), Some(&with_colons(to))),
            None if from.starts_with('/') => layout.redirects.add(&with_colons(from), None),
            None => is_computed = true,
        }
    }
    if let Some(file) = tree.file_of(&tree.config).filter(|_| is_computed) {
        layout.add_computed_redirects(tree, file);
    }
    for name in ["middleware.ts", "middleware.js", "middleware/index.ts"] {
        if let Some(file) = tree.file(&format!("{source}{name}")) {
            layout.add_paths_in_code(tree, file);
        }
    }
    layout.add_host_redirects(tree);
}

/// `/a/[b]/[...c]` as `/a/:b/:c*`.
fn with_colons(route: &str) -> String {
    let names = route.split('/').map(|name| {
        match name.strip_prefix('[').and_then(|name| name.strip_suffix(']')) {
            Some(name) => {
                name.strip_prefix("...").map_or(format!(":{name}"), |it| format!(":{it}*"))
            }
            None => name.to_owned(),
        }
    });
    names.collect::<Vec<_>>().join("/")
}

fn add_plugins(layout: &mut Layout, config: &ScriptOutline, collections: &ScriptOutline) {
    for name in &config.imports {
        let excuse = format!("to pages that `{name}` may make");
        if let Some((_, globs)) = PLUGIN_PAGES.iter().find(|(plugin, _)| plugin == name) {
            let prefix = config.texts_of("prefix").next().unwrap_or("blog");
            for glob in *globs {
                excuse_in_each_language(layout, &glob.replace("blog", prefix), &excuse);
            }
        } else if SECTION_MAKERS.contains(&&**name) {
            let mut bases = config.texts_of("base").chain(collections.texts_of("base"));
            if !SECTION_MAKERS_WITH_BASE.contains(&&**name) || bases.all(|it| it.starts_with('/')) {
                layout.excuses.add_page_maker(&format!("`{name}`"));
            }
            for option in SECTION_OPTIONS {
                let routes = config.texts_of(option).chain(collections.texts_of(option));
                for route in routes.map(|it| it.trim_matches('/')).filter(|it| !it.is_empty()) {
                    let route = globset::escape(route);
                    excuse_in_each_language(layout, &format!("/{route}"), &excuse);
                    excuse_in_each_language(layout, &format!("/{route}/**"), &excuse);
                }
            }
        } else if may_rewrite_links(name) {
            layout.routing.adds_base = true;
            layout.routing.file_links = FileLinks::Stripped;
            layout.routing.relative_base = RelativeBase::SourceFolder;
        }
    }
}

fn excuse_in_each_language(layout: &mut Layout, glob: &str, excuse: &str) {
    layout.excuses.add_pattern(glob, excuse);
    if layout.editions.fallback.is_some() {
        layout.excuses.add_pattern(&format!("/{{??,??-*}}{glob}"), excuse);
    }
}

/// Whether the config's import is a plugin that puts the sub-path before links, or resolves `x.md`.
fn may_rewrite_links(specifier: &str) -> bool {
    let name = specifier.to_lowercase();
    let is_plugin = ["remark", "rehype", "plugin"].iter().any(|word| name.contains(word));
    let is_harmless =
        ["node:", "autolink", "external", "validator", "card"].iter().any(|it| name.contains(it));
    let is_about_links = ["link", "base", "-url"].iter().any(|word| name.contains(word));
    name == "unist-util-visit"
        || !is_harmless && (is_about_links || is_plugin && name.starts_with('.'))
}

fn anchor_excuse(_page: &str) -> AnchorExcuse {
    Box::new(|anchor| {
        let is_themes = anchor.starts_with("tab-panel-") || anchor.starts_with("starlight__");
        is_themes.then_some("to anchors of Starlight's theme")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_of_a_path_is_slugged() {
        assert_eq!(slugged("/Guides/v1.2 Notes"), "/guides/v12-notes");
    }

    #[test]
    fn parameters_in_brackets_get_colons() {
        assert_eq!(with_colons("/a/[b]/[...c]"), "/a/:b/:c*");
    }

    #[test]
    fn a_plugin_that_only_checks_or_decorates_links_rewrites_none() {
        let names = ["astro-rehype-relative-markdown-links", "./src/plugins/base.js"];
        assert!(names.into_iter().all(may_rewrite_links));
        let names =
            ["starlight-links-validator", "rehype-external-links", "remark-math", "node:url"];
        assert!(!names.into_iter().any(may_rewrite_links));
    }
}
