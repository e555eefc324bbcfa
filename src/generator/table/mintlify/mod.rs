//! Mintlify: each file is served at its own path, and a page without its extension.

mod api_pages;

use foldhash::HashSet;
use serde_json::Value;

use crate::extract::config::{Config, has_front_matter};
use crate::extract::markdown::{Dialect, HeadingAttributes, Slugs};
use crate::generator::row::{Generator, MarkdownSupport, Purpose, Recognition};
use crate::generator::source_path::{folder_and_stem, join};
use crate::generator::source_tree::SourceTree;
use crate::generator::table::file_routes::{
    self, AnchorExcuse, FileLinks, FileRouting, Layout, RelativeBase, SlugCertainty,
};
use crate::model::readable;
use crate::site::FileId;

pub(super) const GENERATOR: Generator = Generator {
    name: "Mintlify",
    purpose: Purpose::BuildsNoFolder,
    recognition: Recognition {
        shared_configs: &["docs.json", "mint.json"],
        keys: &["navigation"],
        // The `$schema` of `docs.json`, and of the older `mint.json`.
        mentions: &["mintlify.com/docs.json", "mintlify.com/schema.json"],
        ..Recognition::DATA
    },
    markdown: MarkdownSupport::Modelled(|tree| file_routes::load(tree, &ROUTING)),
    ..Generator::USUAL
};

const ROUTING: FileRouting = FileRouting {
    dialect: Dialect {
        slugs: Slugs::Mintlify,
        heading_attributes: HeadingAttributes::Id,
        mdx: true,
        docs_components: true,
        filters_html: false,
        ..Dialect::GITHUB
    },
    slugs: SlugCertainty::Unconfirmed,
    theme_anchors: &["page-title", "content", "content-area"],
    partials: &["/snippets/"],
    ignored: &["node_modules/", "README.md", "LICENSE.md", "CHANGELOG.md", "CONTRIBUTING.md"],
    writes: &[
        "",
        "/llms.txt",
        "/llms-full.txt",
        "/sitemap.xml",
        "/robots.txt",
        "/mcp",
        "/skill.md",
        "/.well-known/**",
        "/**/rss.xml",
    ],
    relative_base: RelativeBase::SourceFolder,
    file_links: FileLinks::Stripped,
    configure,
    ..FileRouting::USUAL
};

/// `$ref` can lead in a circle.
const MAX_CONFIG_FILES: usize = 200;

/// `docs.json`, or a file that it brings in with `$ref`.
struct ConfigPart {
    file: FileId,
    config: Config,
}

fn configure(tree: &SourceTree<'_>, layout: &mut Layout) {
    let parts = config_parts(tree);
    let mut listed = HashSet::default();
    for ConfigPart { file, config } in &parts {
        let values = config.values();
        add_redirects(tree, layout, if values.is_array() { values } else { &values["redirects"] });
        api_pages::add(tree, layout, values, *file);
        layout.add_config_paths(tree, config, |keys, text| is_link(tree, keys, text));
        config.root().for_each_text(|_, text| {
            listed.insert(text.value.trim_start_matches('/').to_owned());
        });
    }
    if let Some(file) = tree.file(&format!("{}.mintignore", tree.folder)) {
        layout.ignored.extend(tree.text(file).lines().map(str::to_owned));
    }
    // The docs often share their folder with code, and with the notes that belong to it.
    for (path, file) in tree.files_in(&tree.folder) {
        if path.strip_suffix(".md").is_some_and(|route| !listed.contains(&route[1..]))
            && !path.starts_with("/snippets/")
            && !has_front_matter(&tree.text(file))
        {
            layout.for_github.insert(file);
        }
    }
    // The sub-path is set in Mintlify's dashboard.
    layout.excuses.has_unknown_prefix = true;
    layout.bare_folder_excuse = Some("to folders, where Mintlify opens the first page");
    layout.anchor_excuse = anchor_excuse;
}

/// `pages` also takes an operation, as in `GET /pets`, and a redirect may have parameters.
fn is_link(tree: &SourceTree<'_>, keys: &[&str], text: &str) -> bool {
    match keys {
        [.., "pages" | "root"] => !text.contains(' '),
        [.., "destination"] => !text.contains([':', '*']) && !is_beside_docs(tree, text),
        [.., "href"] => {
            text.starts_with('/') && !is_beside_docs(tree, text) || text.starts_with("http")
        }
        ["logo" | "favicon"] | ["logo" | "favicon", "light" | "dark"] => true,
        _ => false,
    }
}

fn config_parts(tree: &SourceTree<'_>) -> Vec<ConfigPart> {
    let mut parts = Vec::new();
    let mut pending = Vec::from_iter(tree.file_of(&tree.config));
    let mut seen: HashSet<_> = pending.iter().copied().collect();
    while let Some(file) = pending.pop().filter(|_| parts.len() < MAX_CONFIG_FILES) {
        let path = readable(&tree.site.path(file)).into_owned();
        let Ok(config) = Config::parse(&tree.site.real_path(file), &tree.text(file)) else {
            continue;
        };
        config.root().for_each_text(|keys, text| {
            if keys.last() == Some(&"$ref") {
                let target = join(folder_and_stem(&path).0.as_bytes(), text.value.as_bytes());
                let target = target.and_then(|target| tree.site.find(&target)?.file());
                pending.extend(target.filter(|&target| seen.insert(target)));
            }
        });
        parts.push(ConfigPart { file, config });
    }
    parts
}

/// Besides `:name*`, Mintlify takes a bare `*` at the end of a path.
fn add_redirects(tree: &SourceTree<'_>, layout: &mut Layout, list: &Value) {
    for rule in list.as_array().into_iter().flatten() {
        if let Some((from, to)) = rule["source"].as_str().zip(rule["destination"].as_str()) {
            let to = if to.contains("://") { to.to_owned() } else { named_wildcard(to, ":rest") };
            layout.redirects.add(
                &named_wildcard(from, ":rest(.*)"),
                Some(&*to).filter(|to| !is_beside_docs(tree, to)),
            );
        }
    }
}

/// Whether a path such as `/pricing` may belong to a main site on the same domain. That needs docs
/// with no home page of their own, and with nothing by the path's first name.
fn is_beside_docs(tree: &SourceTree<'_>, path: &str) -> bool {
    let Some(first) = path.split(['/', '#', '?']).nth(1).filter(|_| path.starts_with('/')) else {
        return false;
    };
    let names =
        ["index.mdx".to_owned(), first.to_owned(), format!("{first}.mdx"), format!("{first}.md")];
    !first.starts_with(':') && !names.iter().any(|name| tree.has(&format!("{}{name}", tree.folder)))
}

fn named_wildcard(path: &str, parameter: &str) -> String {
    match path.strip_suffix('*') {
        Some(start) if !start.rsplit('/').next().unwrap_or(start).contains(':') => {
            [start, parameter].concat()
        }
        _ => path.to_owned(),
    }
}

/// A page with `openapi` in its front matter shows the fields of that operation.
fn anchor_excuse(page: &str) -> AnchorExcuse {
    let keys = ["openapi", "openapi-schema", "asyncapi", "api"];
    let shows_api = Config::from_front_matter(page)
        .is_ok_and(|front_matter| keys.iter().any(|key| front_matter.get(key).is_some()));
    Box::new(move |_| {
        shows_api.then_some("to anchors that Mintlify makes from an API's description")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_star_gets_a_name() {
        assert_eq!(named_wildcard("/old/article-*", ":rest"), "/old/article-:rest");
        assert_eq!(named_wildcard("/beta/:slug*", ":rest"), "/beta/:slug*");
    }
}
