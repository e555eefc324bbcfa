//! The files of one version of one content plugin, and the route of each.

use globset::{GlobBuilder, GlobSet};
use rayon::prelude::*;

use super::plugins::{ContentKind, ContentPlugin, PluginList};
use super::sidebars::Sidebars;
use super::slugs;
use super::versions::{self, DocsVersion};
use crate::extract::config::ConfigNode;
use crate::generator::excuses::Excuses;
use crate::generator::source_tree::SourceTree;
use crate::site::FileId;

const EXCLUDED: &str =
    "Docusaurus makes no page of a partial, or of a file that its options leave out";
const DRAFT: &str = "it is a draft";
const USUAL_EXCLUSIONS: [&str; 3] = ["**/_*", "**/_*/**", "**/*.test.{js,jsx,ts,tsx}"];
const SCRIPTS: [&str; 4] = [".js", ".jsx", ".ts", ".tsx"];

pub(super) struct PluginFolder<'a> {
    pub plugin: &'a ContentPlugin<'a>,
    /// Equal for the versions of one plugin.
    pub plugin_index: usize,
    /// `None` for the current docs, and for a plugin that has no versions.
    pub version: Option<String>,
    /// Its path in the repository.
    pub path: String,
    /// The route of the folder, with no final `/`. A second one is a route that it may have too.
    pub bases: Vec<String>,
    pub files: Vec<DocusaurusPage>,
    pub sidebars: Sidebars,
}

#[derive(Clone)]
pub(super) struct DocusaurusPage {
    /// From the content folder, with a `/` in front.
    pub path: String,
    pub file: FileId,
    /// The route from the folder's own.
    pub slug: String,
    /// The name by which sidebars know a doc, with a `/` in front.
    pub id: String,
    pub left_out: Option<&'static str>,
    pub is_mdx: bool,
    has_tags: bool,
}

impl DocusaurusPage {
    /// A sidebar may name a draft, and then drops the entry.
    pub(super) fn has_id(&self) -> bool {
        self.left_out != Some(EXCLUDED)
    }
}

impl<'a> PluginFolder<'a> {
    pub(super) fn read_all(
        tree: &SourceTree<'_>,
        plugins: &'a PluginList<'a>,
        excuses: &mut Excuses,
    ) -> Vec<Self> {
        let mut folders = Vec::new();
        for (plugin_index, plugin) in plugins.content.iter().enumerate() {
            let base = plugin_route(plugin, excuses);
            let versions = match plugin.kind {
                ContentKind::Docs => versions::read(tree, plugin, &base, excuses),
                _ => vec![DocsVersion { name: None, paths: vec![String::new()] }],
            };
            let count = versions.len();
            for (number, DocsVersion { name, paths }) in versions.into_iter().enumerate() {
                let bases = paths
                    .iter()
                    .map(|path| format!("{base}/{path}").trim_end_matches('/').to_owned());
                let mut folder = Self {
                    plugin,
                    plugin_index,
                    path: folder_path(tree, plugin, name.as_deref(), number + 1 == count),
                    version: name,
                    bases: bases.collect(),
                    files: Vec::new(),
                    sidebars: Sidebars::default(),
                };
                folder.files = folder.read_files(tree, &folder.path);
                if plugin.kind == ContentKind::Docs {
                    folder.sidebars = Sidebars::read(tree, &folder);
                }
                folder.add_excuses(excuses);
                folders.push(folder);
            }
        }
        folders
    }

    /// Where a locale's folder has the translations of this folder.
    pub(super) fn translations_in(&self, locale_folder: &str) -> String {
        let id = self.plugin.id().map(|id| format!("-{id}")).unwrap_or_default();
        let version = match (&self.version, self.plugin.kind) {
            (Some(name), _) => format!("version-{name}/"),
            (None, ContentKind::Docs) => "current/".to_owned(),
            (None, _) => String::new(),
        };
        format!(
            "{locale_folder}docusaurus-plugin-content-{}{id}/{version}",
            self.plugin.kind.name()
        )
    }

    /// `top` is the folder's own path, or that of its translations.
    pub(super) fn read_files(&self, tree: &SourceTree<'_>, top: &str) -> Vec<DocusaurusPage> {
        let included = self.globs("include", &["**"]);
        let excluded = self.globs("exclude", &USUAL_EXCLUSIONS);
        let mut files = tree.files_in(top);
        files.retain(|(path, _)| {
            let is_script = SCRIPTS.iter().any(|extension| path.ends_with(extension));
            let is_markdown = path.ends_with(".md") || path.ends_with(".mdx");
            !path.contains("/.")
                && (is_markdown || is_script && self.plugin.kind == ContentKind::Pages)
        });
        let files = files.into_par_iter().map(|(path, file)| {
            let is_excluded = !included.is_match(&path[1..]) || excluded.is_match(&path[1..]);
            self.read_file(tree, path, file, is_excluded)
        });
        files.collect()
    }

    fn read_file(
        &self,
        tree: &SourceTree<'_>,
        path: String,
        file: FileId,
        is_excluded: bool,
    ) -> DocusaurusPage {
        let front_matter = tree.front_matter(file);
        let keeps_numbers = self.plugin.is_off("numberPrefixParser");
        let format = front_matter["mdx"]["format"].as_str().or(tree.config.text("markdown.format"));
        DocusaurusPage {
            slug: match self.plugin.kind {
                ContentKind::Docs => slugs::doc(&path, &front_matter, keeps_numbers),
                ContentKind::Blog => slugs::post(&path, &front_matter),
                ContentKind::Pages => slugs::page(&path, &front_matter),
            },
            id: slugs::doc_id(&path, &front_matter, keeps_numbers),
            left_out: if is_excluded {
                Some(EXCLUDED)
            } else {
                (front_matter["draft"] == true).then_some(DRAFT)
            },
            is_mdx: match format {
                Some("detect") => path.ends_with(".mdx"),
                format => format != Some("md"),
            },
            has_tags: !front_matter["tags"].is_null(),
            path,
            file,
        }
    }

    /// The globs of an option. Where the config computes some, the usual ones count too.
    fn globs(&self, key: &str, usual: &[&str]) -> GlobSet {
        let option = self.plugin.options.at(key);
        let texts =
            option.into_iter().flat_map(ConfigNode::list_items).filter_map(ConfigNode::as_text);
        let mut patterns = Vec::from_iter(texts.map(|text| text.value.trim_start_matches("./")));
        // Groups such as `*.+(md|mdx)` are beyond the glob library.
        if option.is_none_or(ConfigNode::has_computed_part)
            || patterns.iter().any(|it| it.contains('('))
        {
            patterns.extend(usual);
        }
        let globs = patterns
            .iter()
            .filter_map(|it| GlobBuilder::new(it).literal_separator(true).build().ok());
        GlobSet::new(globs).unwrap_or_default()
    }

    /// The routes, from the folder's own, of the pages that have no file.
    pub(super) fn lists(&self) -> Vec<&str> {
        match self.plugin.kind {
            ContentKind::Docs => {
                self.sidebars.generated_indexes.iter().map(String::as_str).collect()
            }
            ContentKind::Blog if !self.files.is_empty() => {
                vec!["", "/archive", "/authors", "/rss.xml", "/atom.xml", "/feed.json"]
            }
            _ => Vec::new(),
        }
    }

    fn add_excuses(&self, excuses: &mut Excuses) {
        for base in &self.bases {
            excuses.add_root(&self.path, &format!("{base}/"));
            let base = globset::escape(base);
            if self.files.iter().any(|file| file.has_tags) {
                let tags = globset::escape(self.plugin.text("tagsBasePath").unwrap_or("tags"));
                let glob = format!("{{{base}/{tags},{base}/{tags}/**}}");
                excuses.add_pattern(&glob, "to the pages of tags");
            }
            if self.plugin.kind == ContentKind::Blog && !self.files.is_empty() {
                excuses.add_pattern(&format!("{base}/{{page,authors}}/**"), "to a blog's lists");
            }
            if self.sidebars.may_have_more_indexes {
                let excuse = "to indexes of categories that a script may make";
                excuses.add_pattern(&format!("{base}/category/*"), excuse);
            }
            if self.files.is_empty() && self.plugin.options.at("path").is_some() && !base.is_empty()
            {
                let excuse = "to pages whose folder is not in the repository";
                excuses.add_pattern(&format!("{{{base},{base}/**}}"), excuse);
            }
        }
        if self.plugin.computes("numberPrefixParser") {
            for file in &self.files {
                let excuse = "to docs that `numberPrefixParser` may name otherwise";
                excuses.add_movable_page(&file.path, excuse);
                excuses.add_movable_page(&file.slug, excuse);
            }
        }
    }
}

/// With no final `/`.
fn plugin_route(plugin: &ContentPlugin<'_>, excuses: &mut Excuses) -> String {
    if plugin.computes("routeBasePath") {
        excuses.has_unknown_prefix = true;
        return String::new();
    }
    let usual = if plugin.kind == ContentKind::Pages { "" } else { plugin.kind.name() };
    let route = plugin.text("routeBasePath").unwrap_or(usual).trim_matches(['.', '/']);
    if route.is_empty() { String::new() } else { format!("/{route}") }
}

fn folder_path(
    tree: &SourceTree<'_>,
    plugin: &ContentPlugin<'_>,
    version: Option<&str>,
    is_default: bool,
) -> String {
    let path = own_folder_path(tree, plugin, version);
    // A site that builds no current docs may copy them into its default version before a build.
    let is_copied = plugin.is_off("includeCurrentVersion") && is_default && !tree.has(&path);
    if is_copied { own_folder_path(tree, plugin, None) } else { path }
}

pub(super) fn own_folder_path(
    tree: &SourceTree<'_>,
    plugin: &ContentPlugin<'_>,
    version: Option<&str>,
) -> String {
    match (version, plugin.text("path"), plugin.kind) {
        (Some(name), ..) => {
            versions::plugin_path(tree, plugin, &format!("versioned_docs/version-{name}/"))
        }
        (None, Some(path), _) => tree.subfolder(path),
        (None, None, ContentKind::Docs) => tree.source_folder("", "docs"),
        (None, None, ContentKind::Blog) => tree.subfolder("blog"),
        (None, None, ContentKind::Pages) => tree.subfolder("src/pages"),
    }
}
