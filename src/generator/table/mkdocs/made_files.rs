//! The files that MkDocs, its themes, its plugins and a project's scripts make without a source.
//! A plugin that is not named here excuses nothing.

use serde_json::Value;

use super::scripts::BuildScript;
use super::settings::Settings;
use crate::generator::excuses::Excuses;
use crate::generator::source_path::{file_name, folder_and_stem};
use crate::generator::source_tree::{SourceTree, plugins};

/// What every site has. A final `*` stands for any text.
const ALWAYS: [&str; 6] = [
    "/404.html",
    "/sitemap.xml*",
    "/search.html",
    "/search/*",
    "/objects.inv",
    "/assets/images/favicon.png",
];
/// The files of MkDocs' own two themes that a project may name.
const OF_OWN_THEMES: [&str; 5] =
    ["/img/favicon.ico", "/css/base.css", "/css/theme.css", "/css/theme_extra.css", "/js/theme.js"];
/// Plugins that make pages at addresses which their settings do not show.
const PAGE_MAKERS: [&str; 14] = [
    "mkapi",
    "mkdoxy",
    "doxygen",
    "gallery",
    "monorepo",
    "techdocs-core",
    "multirepo",
    "projects",
    "simple",
    "mktheapidocs",
    "schema_reader",
    "blogging",
    "external-markdown",
    "mknodes",
];

/// The site paths that are sure to be served.
pub(super) fn certain(settings: &Settings) -> Vec<&'static str> {
    let mut paths = ALWAYS.to_vec();
    if matches!(settings.theme(), None | Some("mkdocs" | "readthedocs")) {
        paths.extend(OF_OWN_THEMES);
    }
    paths
}

/// `docs` is the folder of the sources.
pub(super) fn excuses(
    tree: &SourceTree<'_>,
    settings: &Settings,
    scripts: &[BuildScript],
    docs: &str,
) -> Excuses {
    let mut excuses = Excuses::default();
    excuses.add_root(docs, "/");
    for (name, options) in settings.plugins() {
        if PAGE_MAKERS.contains(&name) {
            excuses.add_page_maker(&format!("`{name}`"));
        }
        for glob in made_by_plugin(name, options) {
            excuses.add_pattern(&glob, format!("to files that `{name}` may make"));
        }
    }
    for script in scripts.iter().filter(|script| script.adds_files) {
        excuses.add_page_maker(&script.name);
        for glob in script.paths().iter().flat_map(|path| made_at(tree, docs, path)) {
            excuses.add_pattern(&glob, format!("to files that {} may make", script.name));
        }
    }
    if let Some(theme) = settings.theme()
        && !["material", "mkdocs", "readthedocs"].contains(&theme)
    {
        excuses.add_pattern(
            "/{assets,static,css,js,fonts}/**/*.{css,js,woff,woff2}",
            format!("to files that the theme `{theme}` may have"),
        );
    }
    if settings.is_incomplete {
        excuses.add_page_maker("a config that is not in the checkout");
    }
    excuses
}

/// Globs for the addresses, and for the source files where the plugin adds those.
fn made_by_plugin(name: &str, options: &Value) -> Vec<String> {
    let globs: &[&str] = match name {
        "api-autonav" => return section(options, "api_root_uri", "reference"),
        "mkdocs-autoapi" => return section(options, "autoapi_root", "autoapi"),
        "coverage" => return section(options, "page_path", "coverage"),
        "print-site" => return section(options, "print_page_basename", "print_page"),
        "mkdoxy" => {
            let projects = plugins(&options["projects"]);
            return projects.iter().map(|(project, _)| format!("/{project}/**")).collect();
        }
        "gallery" => {
            let folders = super::settings::strings(&options["gallery_dirs"]);
            return folders.iter().map(|it| format!("**/{}/**", file_name(it))).collect();
        }
        "llmstxt" => &["/llms*.txt"],
        "rss" => &["/feed_*.{xml,json}", "/rss*.{xml,xsl}"],
        "with-pdf" | "to-pdf" | "pdf-export" | "exporter" | "page-to-pdf" => &["**/*.pdf"],
        "tags" => &["/tags.json"],
        "social" => &["/assets/images/social/**"],
        "privacy" => &["/assets/external/**"],
        "mkdocstrings" => &["/assets/_mkdocstrings.css"],
        "markdown-exec" => &["/assets/_markdown_exec_*"],
        "git-revision-date-localized" => &["/{css,js}/timeago*"],
        _ => &[],
    };
    globs.iter().map(|&glob| glob.to_owned()).collect()
}

fn section(options: &Value, key: &str, usual: &str) -> Vec<String> {
    let folder = options[key].as_str().unwrap_or(usual).trim_matches('/');
    vec![format!("/{folder}{{.md,.html}}"), format!("/{folder}"), format!("/{folder}/**")]
}

/// Globs for what a script may mean by one of its strings: a file anywhere, or a folder of `docs`.
fn made_at(tree: &SourceTree<'_>, docs: &str, path: &str) -> Vec<String> {
    let docs_name = format!("{}/", file_name(docs.trim_end_matches('/')));
    let path = path.split_once(&docs_name).map_or(path, |(_, inside)| inside);
    if let Some(page) = path.strip_suffix(".md") {
        let (folder, stem) = folder_and_stem(path);
        return match stem {
            // Any folder may have one, so the name alone tells only of the home page.
            "index" => vec![format!("/{path}"), format!("/{}", folder.trim_end_matches('/'))],
            _ => vec![format!("**/{page}{{.md,.html}}"), format!("**/{page}")],
        };
    }
    if tree.has(&format!("{docs}{path}/")) {
        return vec![format!("/{path}/**")];
    }
    Vec::from_iter(file_name(path).contains('.').then(|| format!("**/{path}")))
}
