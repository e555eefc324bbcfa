//! Where the paths of snippets and of include tags start. Folders are paths in the repository.

use serde_json::Value;

use super::settings::{Settings, strings};
use crate::extract::config::as_flag;
use crate::extract::markdown::Form;
use crate::generator::source_path::{folder_and_stem, join};
use crate::generator::source_tree::SourceTree;
use crate::site::{FileId, Site};

pub(super) struct IncludePaths {
    snippet_folders: Vec<String>,
    /// `base_path` has a bare `!relative`, which is the folder of each page.
    has_snippets_beside_page: bool,
    tag_folders: Vec<String>,
    /// With include-markdown, `./a.md` and `../a.md` start at the file that has the tag.
    has_relative_tags: bool,
    /// Whether include-markdown rewrites links where a tag does not say.
    pub rebases_links: bool,
    /// The snippets that end every page.
    pub appended: Vec<FileId>,
}

impl IncludePaths {
    pub(super) fn new(tree: &SourceTree<'_>, settings: &Settings, docs: &str) -> Self {
        let snippets = settings.options("snippets").unwrap_or(&Value::Null);
        let mut bases = strings(&snippets["base_path"]);
        bases.extend(
            settings.options("mdx_include").map(|it| it["base_path"].as_str().unwrap_or(".")),
        );
        if bases.is_empty() {
            bases.push(".");
        }
        let include_markdown = settings.options("include-markdown");
        let mut tag_folders = Vec::from_iter(include_markdown.map(|_| docs.to_owned()));
        if let Some(macros) = settings.options("macros") {
            let folder = macros["include_dir"].as_str().filter(|folder| !folder.is_empty());
            tag_folders.extend(base_folders(tree, docs, folder.unwrap_or("$docs_dir")));
        }
        let mut paths = Self {
            snippet_folders: bases.iter().flat_map(|base| base_folders(tree, docs, base)).collect(),
            has_snippets_beside_page: bases.contains(&"")
                || snippets["base_path"].to_string().contains("\"relative\""),
            tag_folders,
            has_relative_tags: include_markdown.is_some(),
            rebases_links: include_markdown
                .is_none_or(|it| as_flag(&it["rewrite_relative_urls"]) != Some(false)),
            appended: Vec::new(),
        };
        paths.appended = (strings(&snippets["auto_append"]).into_iter())
            .filter_map(|path| {
                paths.snippet_folders.iter().find_map(|it| file_in(tree.site, it, path))
            })
            .collect();
        paths
    }

    /// The first folder that has the file, or else the first that is searched. `page` and `source`
    /// are the paths of the page and of the file that has the directive.
    pub(super) fn folder<'a>(
        &'a self,
        site: &Site,
        (page, source): (&'a str, &'a str),
        form: Form,
        path: &str,
    ) -> &'a str {
        let beside_source = folder_and_stem(source).0;
        let mut folders = Vec::new();
        if form == Form::IncludeTag {
            let is_relative = path.starts_with("./") || path.starts_with("../");
            folders.extend((is_relative && self.has_relative_tags).then_some(beside_source));
            folders.extend(self.tag_folders.iter().map(String::as_str));
            // Before version 5, every path started there.
            folders.extend(self.has_relative_tags.then_some(beside_source));
        } else {
            folders.extend(self.has_snippets_beside_page.then(|| folder_and_stem(page).0));
            folders.extend(self.snippet_folders.iter().map(String::as_str));
        }
        let found = folders.iter().find(|folder| file_in(site, folder, path).is_some());
        found.or(folders.first()).copied().unwrap_or(beside_source)
    }
}

/// A plain path starts where MkDocs is run, which is the config's folder or the repository's root.
fn base_folders(tree: &SourceTree<'_>, docs: &str, base: &str) -> Vec<String> {
    if let Some(rest) = base.strip_prefix("$docs_dir") {
        vec![tree.subfolder(&format!("{docs}{rest}"))]
    } else if let Some(rest) = base.strip_prefix("$config_dir") {
        vec![tree.subfolder(&format!(".{rest}"))]
    } else if tree.file(&format!("{}{base}", tree.folder)).is_some() {
        // A file in `base_path` is included by its name.
        vec![tree.subfolder(&format!("./{}", folder_and_stem(base).0))]
    } else {
        let from_root = Some(tree.subfolder(&format!("/{base}"))).filter(|it| tree.has(it));
        [tree.subfolder(&format!("./{base}"))].into_iter().chain(from_root).collect()
    }
}

fn file_in(site: &Site, folder: &str, path: &str) -> Option<FileId> {
    site.find(&join(folder.as_bytes(), path.as_bytes())?)?.file()
}
