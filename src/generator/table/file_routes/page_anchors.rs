//! The text and anchors of pages, for the few links that need more than their own target.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::extract::Parser;
use crate::extract::markdown::{self, Dialect, Slugs};
use crate::generator::source_tree::text;
use crate::site::{FileId, Site};

pub(super) struct PageAnchors {
    pub text: String,
    anchors: Vec<String>,
    /// The anchors by GitHub's rule.
    on_github: Vec<String>,
}

/// Reads each page at most once.
#[derive(Default)]
pub(super) struct AnchorReader(Mutex<HashMap<FileId, Arc<OnceLock<Arc<PageAnchors>>>>>);

impl AnchorReader {
    pub(super) fn read(&self, site: &Site, page: FileId, dialect: &Dialect) -> Arc<PageAnchors> {
        let known = Arc::clone(
            self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(page).or_default(),
        );
        Arc::clone(known.get_or_init(|| {
            let text = text(site, page);
            let anchors = anchors_in(&text, dialect);
            let on_github = anchors_in(&text, &Dialect { slugs: Slugs::Github, ..*dialect });
            Arc::new(PageAnchors { text, anchors, on_github })
        }))
    }
}

fn anchors_in(text: &str, dialect: &Dialect) -> Vec<String> {
    let found = markdown::parse(text, dialect, Parser::Auto).unwrap_or_default().found;
    found.anchors.iter().map(|anchor| anchor.to_string()).collect()
}

impl PageAnchors {
    pub(super) fn has(&self, wanted: &str) -> bool {
        self.anchors.iter().any(|anchor| anchor == wanted)
    }

    /// Whether some rule for punctuation could make `wanted` from one of the page's headings.
    pub(super) fn has_in_other_spelling(&self, wanted: &str) -> bool {
        let wanted = letters(wanted);
        self.anchors.iter().chain(&self.on_github).any(|anchor| letters(anchor) == wanted)
    }
}

fn letters(anchor: &str) -> String {
    anchor.nfkd().filter(|c| c.is_alphanumeric()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_spelling_differs_only_in_punctuation_and_accents() {
        let page = PageAnchors {
            text: String::new(),
            anchors: vec!["café-v1.2".to_owned()],
            on_github: Vec::new(),
        };
        assert!(page.has_in_other_spelling("cafe--v12"));
        assert!(!page.has_in_other_spelling("cafe-v13"));
        assert!(!page.has_in_other_spelling("Cafe-v12"));
    }
}
