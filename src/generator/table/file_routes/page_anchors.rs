//! The anchors of pages, for the few links that need more than their own target.

use foldhash::HashSet;
use unicode_normalization::UnicodeNormalization;

use crate::extract::markdown::{self, Dialect, Slugs};

/// Given an anchor that one page's text lacks, tells why the built page may have it.
pub(in crate::generator) type AnchorExcuse =
    Box<dyn Fn(&str) -> Option<&'static str> + Send + Sync>;

pub(super) struct PageAnchors {
    anchors: HashSet<String>,
    /// The [`letters`] of the anchors, and of those by GitHub's rule.
    letters: HashSet<String>,
    pub excuse: AnchorExcuse,
}

impl PageAnchors {
    pub(super) fn read(text: &str, dialect: &Dialect, excuse: AnchorExcuse) -> Self {
        let anchors = HashSet::from_iter(markdown::anchors_in(text, dialect));
        let on_github = markdown::anchors_in(text, &Dialect { slugs: Slugs::Github, ..*dialect });
        let letters = anchors.iter().chain(&on_github).map(|anchor| letters(anchor)).collect();
        Self { anchors, letters, excuse }
    }

    pub(super) fn has(&self, wanted: &str) -> bool {
        self.anchors.contains(wanted)
    }

    /// Whether some rule for punctuation could make `wanted` from one of the page's headings.
    pub(super) fn has_in_other_spelling(&self, wanted: &str) -> bool {
        self.letters.contains(&letters(wanted))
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
        let page = PageAnchors::read("# Café v1.2", &Dialect::GITHUB, Box::new(|_| None));
        assert!(page.has_in_other_spelling("cafe--v12"));
        assert!(!page.has_in_other_spelling("cafe-v13"));
        assert!(!page.has_in_other_spelling("Cafe-v12"));
    }
}
