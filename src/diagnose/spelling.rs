//! Names that are one typo away from what was typed.

use std::hash::BuildHasher;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use hashbrown::HashTable;

/// In a shorter name or word, one letter more or less makes another word.
const SHORTEST: usize = 5;
/// Nobody types more, and the index is quadratic in a name's length.
const LONGEST: usize = 255;
/// The index costs about as much as comparing every name this often.
const SEARCHES_WITHOUT_INDEX: usize = 64;

/// Finds, in one list of names, those of which a text may be a typo.
///
/// Two names that are one edit apart become equal if at most one letter is dropped from each. So a
/// list that is searched often is indexed by what its names become with a letter dropped.
#[derive(Default)]
pub(super) struct TypoFinder {
    searches: AtomicUsize,
    /// The hash of each such shortened name, with the name's index.
    shortened: OnceLock<HashTable<(u32, u32)>>,
}

impl TypoFinder {
    /// `names` must be the same list each time. `stem` is the length of `typed` without
    /// an extension.
    pub(super) fn likely_typos<'a, T>(
        &self,
        names: &'a [T],
        name_of: impl Fn(&'a T) -> &'a [u8],
        typed: &[u8],
        stem: usize,
    ) -> Vec<&'a [u8]> {
        if stem < SHORTEST || typed.len() > LONGEST {
            return Vec::new();
        }
        let mut found = self.one_edit_from(names, name_of, typed);
        found.retain(|name| !is_other_word(&typed[..stem], name, typed.len() - stem));
        found
    }

    fn one_edit_from<'a, T>(
        &self,
        names: &'a [T],
        name_of: impl Fn(&'a T) -> &'a [u8],
        typed: &[u8],
    ) -> Vec<&'a [u8]> {
        if self.searches.fetch_add(1, Ordering::Relaxed) < SEARCHES_WITHOUT_INDEX {
            return names.iter().map(name_of).filter(|name| is_one_edit(typed, name)).collect();
        }
        let shortened = self.shortened.get_or_init(|| index_of(names.iter().map(&name_of)));
        let mut found = Vec::new();
        for hash in shortened_hashes(typed) {
            let alike = shortened.iter_hash(spread(hash)).filter(|&&(other, _)| other == hash);
            let alike = alike.map(|&(_, index)| name_of(&names[index as usize]));
            found.extend(alike.filter(|name| is_one_edit(typed, name)));
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

fn index_of<'a>(names: impl Iterator<Item = &'a [u8]> + Clone) -> HashTable<(u32, u32)> {
    let mut shortened = HashTable::with_capacity(names.clone().map(|name| name.len() + 1).sum());
    for (name, index) in names.zip(0..).filter(|(name, _)| name.len() <= 2 * LONGEST) {
        for hash in shortened_hashes(name) {
            shortened.insert_unique(spread(hash), (hash, index), |&(hash, _)| spread(hash));
        }
    }
    shortened
}

/// The table uses both ends of a hash of 64 bits.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// The hashes of the name itself, and of the name without each one of its letters.
fn shortened_hashes(name: &[u8]) -> impl Iterator<Item = u32> {
    let hasher = foldhash::quality::FixedState::default();
    let mut shortened = Vec::new();
    let starts =
        (0..name.len()).filter(|&at| !is_continuation(name[at]) && can_be_typo(&name[at..]));
    let without_a_letter = starts.map(move |at| {
        shortened.clear();
        shortened.extend_from_slice(&name[..at]);
        shortened.extend_from_slice(split_letter(&name[at..]).1);
        hasher.hash_one(shortened.as_slice()) as u32
    });
    without_a_letter.chain([foldhash::quality::FixedState::default().hash_one(name) as u32])
}

/// Whether the names differ by one letter added, dropped, changed or swapped. A digit is no letter:
/// `page-3` does not suggest `page-2`.
fn is_one_edit(typed: &[u8], name: &[u8]) -> bool {
    let mut same = typed.iter().zip(name).take_while(|(a, b)| a == b).count();
    while same > 0 && typed.get(same).is_some_and(|&byte| is_continuation(byte)) {
        same -= 1;
    }
    let (typed_letter, typed_rest) = split_letter(&typed[same..]);
    let (letter, rest) = split_letter(&name[same..]);
    let is_added = can_be_typo(typed_letter) && typed_rest == &name[same..];
    let is_dropped = can_be_typo(letter) && rest == &typed[same..];
    let is_changed = typed_rest == rest;
    let is_swapped = typed_rest
        .strip_prefix(letter)
        .is_some_and(|it| rest.strip_prefix(typed_letter) == Some(it));
    is_added
        || is_dropped
        || can_be_typo(typed_letter) && can_be_typo(letter) && (is_changed || is_swapped)
}

/// Whether the one edit between `stem` and `name` more likely makes another word than a typo: `tcp`
/// and `tcl`, `http` and `https`, `getter` and `setter`. `name` has an extension of about this length.
fn is_other_word(stem: &[u8], name: &[u8], extension_length: usize) -> bool {
    let typed = words(stem);
    let known = words(&name[..name.len().saturating_sub(extension_length)]);
    // The edit is in the extension, or in what separates the words.
    if extension_length > 0 && name.starts_with(&[stem, b"."].concat())
        || typed.len() != known.len()
    {
        return false;
    }
    let Some((typed, known)) = typed.iter().zip(&known).find(|(typed, known)| typed != known)
    else {
        return false;
    };
    if sorted_letters(typed) == sorted_letters(known) {
        return false;
    }
    let shorter = typed.len().min(known.len());
    let longer = typed.len().max(known.len());
    let needed = if typed.last() == known.last() { longer } else { shorter };
    needed < SHORTEST || typed.first() != known.first()
}

fn words(name: &[u8]) -> Vec<Vec<char>> {
    let name = String::from_utf8_lossy(name).to_lowercase();
    name.split(|c: char| !c.is_alphanumeric()).map(|word| word.chars().collect()).collect()
}

fn sorted_letters(word: &[char]) -> Vec<char> {
    let mut letters = word.to_vec();
    letters.sort_unstable();
    letters
}

fn can_be_typo(letter: &[u8]) -> bool {
    letter.first().is_some_and(|byte| !byte.is_ascii_digit())
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

/// The first UTF-8 character, and the rest.
fn split_letter(text: &[u8]) -> (&[u8], &[u8]) {
    let continuation = text.iter().skip(1).take_while(|&&byte| is_continuation(byte)).count();
    text.split_at(text.len().min(1 + continuation))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_word(random: &mut fastrand::Rng) -> String {
        (0..random.usize(5..8)).filter_map(|_| random.choice(['a', 'b', 'é', 'ë'])).collect()
    }

    #[test]
    fn it_finds_the_names_at_an_edit_distance_of_one_with_and_without_the_index() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut names: Vec<_> = (0..500).map(|_| random_word(&mut random)).collect();
        names.sort_unstable();
        names.dedup();
        let finder = TypoFinder::default();
        for typed in (0..2 * SEARCHES_WITHOUT_INDEX).map(|_| random_word(&mut random)) {
            let near = names.iter().filter(|name| strsim::osa_distance(name, &typed) == 1);
            let found = finder.one_edit_from(&names, String::as_bytes, typed.as_bytes());
            assert_eq!(found, Vec::from_iter(near.map(String::as_bytes)), "{typed}");
        }
        assert!(finder.shortened.get().is_some());
    }

    #[test]
    fn another_word_is_no_typo() {
        for (typed, name, is_typo) in [
            ("quik-start.md", "quick-start.md", true),
            ("hte-end.md", "the-end.md", true),
            ("quickstart.md", "quick-start.md", true),
            ("contact.htlm", "contact.html", true),
            ("contact.htm", "contact.html", true),
            ("tcp-transport.md", "tcl-transport.md", false),
            ("http-proxy.md", "https-proxy.md", false),
            ("page-3.md", "page-2.md", false),
            ("getter.md", "setter.md", false),
            ("sync-api.md", "async-api.md", false),
        ] {
            let names = [name.to_owned()];
            let finder = TypoFinder::default();
            let found = finder.likely_typos(
                &names,
                String::as_bytes,
                typed.as_bytes(),
                typed.find('.').unwrap(),
            );
            assert_eq!(!found.is_empty(), is_typo, "{typed}");
        }
    }
}
