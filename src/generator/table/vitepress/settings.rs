//! What a VitePress project's config and `package.json` say of its pages and links.

use std::path::Path;

use crate::extract::config::{Config, ConfigNode};
use crate::extract::markdown::{Dialect, Maths};
use crate::generator::source_tree::SourceTree;

pub(super) struct VitePressSettings {
    pub source_folder: String,
    pub public_folder: String,
    pub dialect: Dialect,
    pub is_version_2: bool,
    pub has_rewrites: bool,
    /// Links keep their spelling, and get no `.html`.
    pub has_clean_urls: bool,
    /// A link that VitePress takes for dead does not stop the build.
    pub ignores_dead_links: bool,
    pub has_own_slugs: bool,
    /// What the config has in place of the `{` of `{#id}`.
    pub attribute_opener: Option<String>,
    /// `VITE_EXTRA_EXTENSIONS` tells VitePress of more kinds of files.
    pub has_extra_extensions: bool,
    /// A plugin writes `llms.txt` and its kin.
    pub writes_llms_files: bool,
}

impl VitePressSettings {
    pub(super) fn read(tree: &SourceTree<'_>) -> Self {
        let config = &tree.config;
        let source_folder = tree.source_folder("srcDir", ".");
        let public_folder = match config.text("vite.publicDir") {
            Some(folder) if Path::new(folder).has_root() => tree.subfolder(folder),
            folder => tree.subfolder(&format!("{source_folder}{}", folder.unwrap_or("public"))),
        };
        let packages = texts_above(tree, "package.json");
        let mut setup = [packages.clone(), texts_above(tree, ".env")].concat();
        setup.extend(tree.file_of(config).map(|file| tree.text(file)));
        // `markdown.config` may add a plugin for maths.
        let has_maths = is_set(config, "markdown.math") || is_set(config, "markdown.config");
        Self {
            source_folder,
            public_folder,
            dialect: Dialect { maths: Maths::dollars_if(has_maths), ..Dialect::VITEPRESS },
            is_version_2: is_version_2(tree, &packages),
            has_rewrites: config.root().at("rewrites").is_some(),
            has_clean_urls: is_set(config, "cleanUrls"),
            ignores_dead_links: is_set(config, "ignoreDeadLinks"),
            has_own_slugs: is_set(config, "markdown.anchor.slugify"),
            attribute_opener: (["markdown.attrs.leftDelimiter", "markdown.attrs.left"].iter())
                .find_map(|keys| config.text(keys).map(str::to_owned)),
            has_extra_extensions: setup.iter().any(|text| text.contains("VITE_EXTRA_EXTENSIONS")),
            writes_llms_files: setup.iter().any(|text| text.contains("llms")),
        }
    }
}

/// Whether the key has a value other than `false`, or may have one.
fn is_set(config: &Config, keys: &str) -> bool {
    let value = config.root().at(keys);
    config.is_computed(keys)
        || value.is_some_and(|it| !matches!(it, ConfigNode::Null | ConfigNode::Flag(false)))
}

/// The files of this name in the generator's folder and in those above it, the nearest first.
fn texts_above(tree: &SourceTree<'_>, name: &str) -> Vec<String> {
    let folders = tree.folder.rmatch_indices('/').map(|(at, _)| &tree.folder[..=at]);
    let files = folders.filter_map(|folder| tree.file(&[folder, name].concat()));
    files.map(|file| tree.text(file)).collect()
}

/// A version that cannot be told counts as 2, which accepts more links.
fn is_version_2(tree: &SourceTree<'_>, packages: &[String]) -> bool {
    let Some(mut range) = packages.iter().find_map(|text| named_version("package.json", text))
    else {
        return false;
    };
    if range.starts_with("catalog:") {
        let workspaces = texts_above(tree, "pnpm-workspace.yaml");
        range = workspaces.iter().find_map(|it| named_version("a.yaml", it)).unwrap_or(range);
    }
    range != "latest" && !range.trim_start_matches(['^', '~', '=', 'v']).starts_with(['0', '1'])
}

fn named_version(file_name: &str, text: &str) -> Option<String> {
    let mut range = None;
    Config::parse(file_name.as_ref(), text).ok()?.root().for_each_text(|keys, text| {
        if let [list, .., "vitepress"] = keys
            && (list.ends_with("ependencies") || list.starts_with("catalog"))
        {
            range = Some(text.value.clone());
        }
    });
    range
}
