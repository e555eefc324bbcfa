//! Anchors that the project's own scripts may give to a page.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use crate::extract::markdown::{self, Dialect, Slugs};
use crate::generator::source_tree::{SourceTree, text};
use crate::generator::unclaimed_pages::letters_and_digits;
use crate::site::{FileId, Site};

/// Slug functions differ in signs, accents and letter case, and keep a heading's letters and digits.
pub(super) struct OwnSlugs {
    site: Arc<Site>,
    /// The letters and digits of each heading, read when a page first lacks an anchor.
    headings: HashMap<FileId, OnceLock<HashSet<String>>>,
}

impl OwnSlugs {
    pub(super) fn new(tree: &SourceTree<'_>, pages: &[FileId]) -> Self {
        let headings = pages.iter().map(|&page| (page, OnceLock::new())).collect();
        Self { site: Arc::clone(tree.site), headings }
    }

    pub(super) fn may_give(&self, page: FileId, dialect: &Dialect, anchor: &str) -> bool {
        self.headings.get(&page).is_some_and(|headings| {
            headings.get_or_init(|| self.read(page, dialect)).contains(&letters_and_digits(anchor))
        })
    }

    fn read(&self, page: FileId, dialect: &Dialect) -> HashSet<String> {
        let anchors = markdown::anchors_in(&text(&self.site, page), dialect);
        anchors.iter().map(|anchor| letters_and_digits(anchor)).collect()
    }
}

/// The anchors of the headings that the scripts in `.vitepress` spell out. A plugin there can
/// append such a section to any page.
pub(super) fn of_headings_in_scripts(tree: &SourceTree<'_>) -> HashSet<String> {
    let mut anchors = HashSet::default();
    for (path, file) in tree.files_in(&format!("{}.vitepress/", tree.folder)) {
        let is_script = [".js", ".mjs", ".ts", ".mts"].iter().any(|it| path.ends_with(it));
        if is_script && !path.starts_with("/dist/") && !path.starts_with("/cache/") {
            anchors.extend(headings_in(&tree.text(file)).map(|it| Slugs::VitePress.slug(it)));
        }
    }
    anchors
}

/// A heading ends with its line, its string, an escape or a placeholder.
fn headings_in(code: &str) -> impl Iterator<Item = &str> {
    code.split("## ")
        .skip(1)
        .filter_map(|rest| rest.split(['\n', '\\', '`', '\'', '"', '$']).next())
}

/// Whether the page has `#anchor` after `opener`, as in `%{#anchor}%`.
pub(super) fn has_id_after(page: &str, opener: &str, anchor: &str) -> bool {
    let mut after_anchor = page
        .split(opener)
        .skip(1)
        .filter_map(|attributes| attributes.trim_start().strip_prefix('#')?.strip_prefix(anchor));
    after_anchor.any(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || "-_".contains(c)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_is_found_in_any_kind_of_string() {
        let code = "a += `\\n## Types\\n${b}`; a += '### Change log' + c";
        assert_eq!(Vec::from_iter(headings_in(code)), ["Types", "Change log"]);
    }
}
