//! A page's anchors as text, and which of them a missing fragment may have meant.

use std::sync::OnceLock;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::spelling::TypoFinder;
use crate::resolve::{Fragment, spell_like, without_directive};
use crate::site::fold;

/// Each missing fragment is compared with every heading, so larger pages get no guess at a rewording.
const MOST_COMPARED_HEADINGS: usize = 2_000;
/// Fewer letters than this are part of many headings.
const FEWEST_SHARED_LETTERS: usize = 4;
/// These make another form of the same word, as in `install` and `installation`.
const WORD_ENDINGS: [&str; 6] = ["s", "es", "ed", "ing", "ion", "ation"];
/// A heading that gains or loses one of these words is about the opposite.
const NEGATIONS: [&str; 7] = ["no", "non", "not", "un", "without", "dont", "never"];

/// Only the pages that a missing fragment points at are read for their anchors' names.
pub(crate) struct AnchorNames {
    sorted: Vec<String>,
    /// The indexes of the names, by their spelling without letter case.
    by_folded: HashMap<Vec<u8>, Vec<usize>>,
    /// The words of each name.
    words: OnceLock<Vec<Vec<String>>>,
    typos: TypoFinder,
}

/// The anchors of a page that resemble a missing fragment.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum SimilarAnchors {
    None,
    /// As a whole fragment, in the style of the missing one.
    One(String),
    Several,
}

impl AnchorNames {
    pub(crate) fn new(mut names: Vec<String>) -> Self {
        names.sort_unstable();
        names.dedup();
        let mut by_folded: HashMap<_, Vec<_>> = HashMap::default();
        for (index, name) in names.iter().enumerate() {
            by_folded.entry(fold(name.as_bytes())).or_default().push(index);
        }
        Self { sorted: names, by_folded, words: OnceLock::new(), typos: TypoFinder::default() }
    }

    /// The one anchor that is the fragment `written` in another letter case, as a whole fragment.
    pub(crate) fn respell(&self, written: &str) -> Option<String> {
        match self.by_folded.get(&fold(Fragment::parse(written)?.decoded.as_bytes()))?[..] {
            [index] => Some(as_fragment(written, self.sorted[index].as_bytes())),
            _ => None,
        }
    }

    /// `wanted` is the fragment `written`, decoded. If the anchors `are_headings`, a rewording
    /// counts as well as a typo.
    pub(super) fn similar(
        &self,
        written: &str,
        wanted: &str,
        are_headings: bool,
    ) -> SimilarAnchors {
        let mut names = Vec::new();
        let wanted_words = words(wanted);
        let compares_words =
            are_headings && !wanted_words.is_empty() && self.sorted.len() <= MOST_COMPARED_HEADINGS;
        if compares_words {
            // Another renderer may put the same letters together in another way.
            let letters = wanted_words.concat();
            names = self.names_whose_words(|words| words.concat() == letters);
            // A numbered heading gets another number when one is added before it.
            let title = without_number(&wanted_words);
            if names.is_empty() && title.concat().len() >= FEWEST_SHARED_LETTERS {
                names = self.names_whose_words(|words| without_number(words) == title);
            }
        }
        if names.is_empty() {
            names = self.typos.likely_typos(
                &self.sorted,
                String::as_bytes,
                wanted.as_bytes(),
                wanted.len(),
            );
            if compares_words {
                names.extend(self.names_whose_words(|words| {
                    is_extension(words, &wanted_words) || is_extension(&wanted_words, words)
                }));
            }
            names.sort_unstable();
            names.dedup();
        }
        match names[..] {
            [] => SimilarAnchors::None,
            [name] => SimilarAnchors::One(as_fragment(written, name)),
            _ => SimilarAnchors::Several,
        }
    }

    fn names_whose_words(&self, fit: impl Fn(&[String]) -> bool) -> Vec<&[u8]> {
        let all = self.words.get_or_init(|| self.sorted.iter().map(|name| words(name)).collect());
        let fitting = all.iter().zip(&self.sorted).filter(|(words, _)| fit(words));
        fitting.map(|(_, name)| name.as_bytes()).collect()
    }
}

/// In lower case, and without accents.
fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = name
        .split(['-', '_', ' ', '.'])
        .map(|word| {
            word.nfkd().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
        })
        .collect();
    words.retain(|word| !word.is_empty());
    words
}

/// The words of a heading, after those that only number it, as in `2-1-usage`.
fn without_number(words: &[String]) -> &[String] {
    let numbers = words.iter().take_while(|word| word.bytes().all(|byte| byte.is_ascii_digit()));
    &words[numbers.count()..]
}

/// Whether the heading `long` is `short` with more words at one end, or with another word ending.
/// `setting-up` extends `setting`. `uninstall` does not extend `install`, nor `step-10` `step-1`.
fn is_extension(long: &[String], short: &[String]) -> bool {
    if short.iter().map(String::len).sum::<usize>() < FEWEST_SHARED_LETTERS {
        return false;
    }
    if let Some(added) = long.strip_prefix(short).or(long.strip_suffix(short)) {
        return added.iter().any(|word| word.contains(char::is_alphabetic))
            && !added.iter().any(|word| NEGATIONS.contains(&word.as_str()));
    }
    let (Some((long_last, long_rest)), Some((short_last, short_rest))) =
        (long.split_last(), short.split_last())
    else {
        return false;
    };
    long_rest == short_rest
        && short_last != "http"
        && long_last.strip_prefix(short_last).is_some_and(|ending| WORD_ENDINGS.contains(&ending))
}

/// The fragment for the anchor `name`, escaped like `written` and with its text directive.
pub(super) fn as_fragment(written: &str, name: &[u8]) -> String {
    let anchor = without_directive(written);
    format!("#{}{}", spell_like(name, anchor), &written[anchor.len()..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn similar(names: &str, wanted: &str) -> SimilarAnchors {
        let names = AnchorNames::new(names.split(' ').map(String::from).collect());
        names.similar(&format!("#{wanted}"), wanted, true)
    }

    #[test]
    fn a_heading_with_another_number_is_similar_if_it_is_the_only_one() {
        assert_eq!(similar("2-setup 3-usage", "2-usage"), SimilarAnchors::One("#3-usage".into()));
        assert_eq!(similar("3-usage 4-usage", "2-usage"), SimilarAnchors::Several);
    }

    #[test]
    fn an_anchor_is_respelled_only_where_one_fits() {
        let names = AnchorNames::new(["Café", "Twice", "twICE"].map(String::from).into());
        assert_eq!(names.respell("#caf%C3%A9:~:text=x").as_deref(), Some("#Caf%C3%A9:~:text=x"));
        assert_eq!(names.respell("#twice"), None);
    }

    #[test]
    fn a_typo_or_a_reworded_heading_is_guessed() {
        for (names, wanted, expected) in [
            ("install", "instal", "#install"),
            ("cafe-tea", "café--tea", "#cafe-tea"),
            ("setting-up", "setting", "#setting-up"),
            ("installation uninstall", "install", "#installation"),
            ("tcl-transport tcp-transport-in-detail", "tcp-transport", "#tcp-transport-in-detail"),
        ] {
            assert_eq!(similar(names, wanted), SimilarAnchors::One(expected.to_owned()));
        }
        assert_eq!(similar("usage-a usage-b", "usage"), SimilarAnchors::Several);
    }

    #[test]
    fn a_heading_about_something_else_is_not_guessed() {
        for (name, wanted) in [
            ("uninstall", "install"),
            ("install", "uninstall"),
            ("javascript", "java"),
            ("non-blocking", "blocking"),
            ("step-10", "step-1"),
            ("tcl-transport", "tcp-transport"),
            ("over-https", "over-http"),
        ] {
            assert_eq!(similar(name, wanted), SimilarAnchors::None, "{wanted}");
        }
    }
}
