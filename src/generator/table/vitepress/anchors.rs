//! Anchors where the config has a slug function of its own.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use crate::extract::Parser;
use crate::extract::markdown::{self, Dialect, Slugs};
use crate::generator::source_tree::{SourceTree, text};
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
        let text = text(&self.site, page);
        let anchors =
            markdown::parse(&text, dialect, Parser::Auto).unwrap_or_default().found.anchors;
        anchors.iter().map(|anchor| letters_and_digits(anchor)).collect()
    }
}

fn letters_and_digits(anchor: &str) -> String {
    Slugs::VitePress.slug(anchor).replace(|c: char| !c.is_alphanumeric(), "")
}
