//! `_toc.yml`, which stands in for toctrees in Jupyter Book and with sphinx-external-toc.

use crate::extract::config::{Config, ConfigText};
use crate::generator::source_tree::SourceTree;
use crate::site::FileId;

pub(super) struct TableOfContents {
    pub file: FileId,
    /// Paths from the source folder, with or without their suffixes.
    pub documents: Vec<ConfigText>,
    pub globs: Vec<String>,
}

impl TableOfContents {
    pub(super) fn read(tree: &SourceTree<'_>, path: &str) -> Option<Self> {
        let file = tree.file(&format!("{}{path}", tree.folder))?;
        let config = Config::parse("_toc.yml".as_ref(), &tree.text(file)).ok()?;
        let mut toc = Self { file, documents: Vec::new(), globs: Vec::new() };
        config.root().for_each_text(|keys, text| match keys.last() {
            Some(&("file" | "root")) => toc.documents.push(text.clone()),
            Some(&"glob") => toc.globs.push(text.value.clone()),
            _ => {}
        });
        Some(toc)
    }
}
