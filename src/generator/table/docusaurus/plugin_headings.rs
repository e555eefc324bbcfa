//! Headings that the project's own remark and rehype plugins may add to a page.

use std::sync::{Arc, OnceLock};

use foldhash::HashSet;

use crate::extract::markdown::Slugs;
use crate::extract::quoted::quoted_strings;
use crate::generator::source_tree::{SourceTree, text};
use crate::site::{FileId, Site};

const SCRIPT_ENDINGS: [&str; 5] = [".js", ".mjs", ".cjs", ".ts", ".mts"];
/// One of these is in the path of a plugin's script.
const PATH_WORDS: [&str; 4] = ["remark", "rehype", "plugin", "docusaurus.config"];

pub(super) struct PluginHeadings {
    site: Arc<Site>,
    scripts: Vec<FileId>,
    /// They are read when a page first lacks an anchor.
    anchors: OnceLock<HashSet<String>>,
}

impl PluginHeadings {
    pub(super) fn new(tree: &SourceTree<'_>) -> Self {
        let scripts = tree.files_in(&tree.folder).into_iter().filter(|(path, _)| {
            SCRIPT_ENDINGS.iter().any(|ending| path.ends_with(ending))
                && PATH_WORDS.iter().any(|word| path.contains(word))
        });
        Self {
            site: Arc::clone(tree.site),
            scripts: scripts.map(|(_, file)| file).collect(),
            anchors: OnceLock::new(),
        }
    }

    pub(super) fn may_give(&self, anchor: &str) -> bool {
        self.anchors.get_or_init(|| self.read()).contains(anchor)
    }

    fn read(&self) -> HashSet<String> {
        self.scripts.iter().flat_map(|&file| anchors_in(&text(&self.site, file))).collect()
    }
}

/// A script that makes a heading's node may give it any of its strings as its text.
fn anchors_in(code: &str) -> Vec<String> {
    if !["type: 'heading'", "type: \"heading\"", "## "].iter().any(|sign| code.contains(sign)) {
        return Vec::new();
    }
    let strings = code.lines().flat_map(|line| quoted_strings(line, &['"', '\'', '`']));
    let lines = strings.flat_map(|string| string.split("\\n"));
    let in_templates = code.lines().filter(|line| line.starts_with("##"));
    let titles = lines.chain(in_templates).map(|line| line.trim_start_matches('#').trim());
    titles.map(|title| Slugs::Github.slug(title)).collect()
}
