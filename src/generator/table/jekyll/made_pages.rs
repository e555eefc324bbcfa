//! What a site's plugins and theme may make, beyond the files that `addons` is sure of.

use super::archives;
use super::gems::Gems;
use super::theme::Theme;
use crate::extract::quoted::quoted_strings;
use crate::generator::excuses::Excuses;
use crate::generator::source_path::file_name;
use crate::generator::source_tree::SourceTree;

/// Parts of the names of gems that make pages at addresses which only a build shows.
const PAGE_MAKERS: [&str; 8] = [
    "paginate-v2",
    "archives-v2",
    "polyglot",
    "multiple-languages",
    "scholar",
    "datapage",
    "tagging",
    "jupyter",
];
/// With these, a plugin in `_plugins` adds a file to the site.
const ADDING_FILES: [&str; 6] =
    ["pages <<", "pages.push", "pages.concat", "static_files", "docs <<", "File.write"];

/// A plugin that has none of these, and names files of another kind, writes only such files.
const SIGNS_OF_PAGES: [&str; 6] =
    ["pages <<", "pages.push", "pages.concat", "docs <<", "index.html", "<html"];

/// The extensions of data files with which a string of the plugin ends.
fn named_extensions(code: &str) -> impl Iterator<Item = &'static str> {
    [".txt", ".json", ".xml", ".md", ".ics", ".csv"].into_iter().filter(|extension| {
        code.contains(&format!("{extension}\"")) || code.contains(&format!("{extension}'"))
    })
}

/// The folders that a plugin names where it makes a page, as in `Page.new(site, site.source, "shop", name)`.
fn page_folders(code: &str) -> impl Iterator<Item = &str> {
    let calls = code.lines().filter_map(|line| Some(line.split_once(".new(site")?.1));
    let strings = calls.flat_map(|arguments| quoted_strings(arguments, &['"', '\'']));
    strings.map(|path| path.trim_matches('/')).filter(|path| {
        !path.is_empty() && path.chars().all(|c| c.is_alphanumeric() || "/_-".contains(c))
    })
}

/// `folder` is that of the sources.
pub(super) fn add_excuses(
    tree: &SourceTree<'_>,
    folder: &str,
    gems: &Gems,
    theme: &Theme,
    excuses: &mut Excuses,
) {
    for name in PAGE_MAKERS.iter().filter(|name| gems.has(name)) {
        excuses.add_page_maker(&format!("the plugin `{name}`"));
    }
    if gems.has("paginate-v2") {
        excuses.add_pattern("**/{,page}[0-9]*", "to pages that the plugin `paginate-v2` may make");
    }
    for glob in archives::other_pages(&tree.config, gems) {
        excuses.add_pattern(&glob, "to pages that jekyll-archives may make");
    }
    let plugins = tree.config.text("plugins_dir").unwrap_or("_plugins").trim_matches(['.', '/']);
    for (path, file) in tree.files_in(&format!("{folder}{plugins}/")) {
        let text = tree.text(file);
        if !ADDING_FILES.iter().any(|call| text.contains(call)) {
            continue;
        }
        let name = format!("the plugin `{}`", file_name(&path));
        let extensions = Vec::from_iter(named_extensions(&text));
        for extension in &extensions {
            // A link to a Markdown file mostly means the source of a page.
            if *extension != ".md" {
                excuses.add_pattern(
                    &format!("**/*{extension}"),
                    format!("to files that {name} may make"),
                );
            }
        }
        for folder in page_folders(&text) {
            excuses.add_pattern(&format!("/{folder}/**"), format!("to pages that {name} may make"));
        }
        if extensions.is_empty() || SIGNS_OF_PAGES.iter().any(|sign| text.contains(sign)) {
            excuses.add_page_maker(&name);
        }
    }
    if theme.is_chirpy {
        excuses
            .add_pattern("/{404.html,assets/img/favicons/*}", "to files that the theme may have");
    }
}
