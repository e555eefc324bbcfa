//! `_toc.yml`, which stands in for toctrees in Jupyter Book and with sphinx-external-toc.

use crate::Error;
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
    /// `None` if the project has none.
    pub(super) fn read(tree: &SourceTree<'_>, path: &str) -> Result<Option<Self>, Error> {
        let Some(file) = tree.file(&format!("{}{path}", tree.folder)) else { return Ok(None) };
        let config = Config::parse("_toc.yml".as_ref(), &tree.text(file))
            .map_err(|cause| Error::in_file(&tree.site.real_path(file), cause))?;
        let mut toc = Self { file, documents: Vec::new(), globs: Vec::new() };
        config.root().for_each_text(|keys, text| match keys.last() {
            Some(&("file" | "root")) => toc.documents.push(text.clone()),
            Some(&"glob") => toc.globs.push(text.value.clone()),
            _ => {}
        });
        Ok(Some(toc))
    }
}
