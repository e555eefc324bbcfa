//! Names that are one typo away from what was typed, found by walking a sorted list as a trie.

use std::ops::Range;

/// In a shorter name or word, one letter more or less makes another word.
const SHORTEST: usize = 5;
/// Nobody types more, and the walk is quadratic in a name's length.
const LONGEST: usize = 255;

/// The names in `sorted` of which `typed` may be a typo. `stem` is its length without an extension.
pub(super) fn likely_typos<'a, T>(
    sorted: &'a [T],
    name_of: impl Fn(&'a T) -> &'a [u8],
    typed: &[u8],
    stem: usize,
) -> Vec<&'a [u8]> {
    if stem < SHORTEST || typed.len() > LONGEST {
        return Vec::new();
    }
    let mut names = SortedNames { sorted, name_of }.one_edit_from(typed);
    names.retain(|name| !is_other_word(&typed[..stem], name, typed.len() - stem));
    names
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

struct SortedNames<'a, T, F> {
    sorted: &'a [T],
    name_of: F,
}

impl<'a, T, F: Fn(&'a T) -> &'a [u8]> SortedNames<'a, T, F> {
    fn name(&self, index: usize) -> &'a [u8] {
        (self.name_of)(&self.sorted[index])
    }

    /// The first index in `range` whose name does not satisfy `is_before`.
    fn search(&self, mut range: Range<usize>, is_before: impl Fn(&[u8]) -> bool) -> usize {
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            if is_before(self.name(middle)) { range.start = middle + 1 } else { range.end = middle }
        }
        range.start
    }

    /// The names that differ from `typed` by one letter added, dropped, changed or swapped.
    /// A digit is no letter: `page-3` does not suggest `page-2`.
    fn one_edit_from(&self, typed: &[u8]) -> Vec<&'a [u8]> {
        let mut found = Vec::new();
        // `sharing` holds the names that begin with `typed[..at]`.
        let mut sharing = 0..self.sorted.len();
        let mut at = 0;
        while !sharing.is_empty() {
            let letter = split_letter(&typed[at..]).0;
            // Where all names go on with the typed letter, the edit comes later.
            let ends = [sharing.start, sharing.end - 1].map(|index| &self.name(index)[at..]);
            if !letter.is_empty() && ends.iter().all(|name| name.starts_with(letter)) {
                at += letter.len();
                continue;
            }
            for (among, tail) in self.edited_tails(sharing.clone(), typed, at) {
                let index = self.search(among.clone(), |name| name[at..] < *tail);
                if index < among.end && self.name(index)[at..] == *tail {
                    found.push(self.name(index));
                }
            }
            if letter.is_empty() {
                break;
            }
            sharing.start = self.search(sharing.clone(), |name| name[at..] < *letter);
            sharing.end = self.search(sharing.clone(), |name| name[at..].starts_with(letter));
            at += letter.len();
        }
        found.sort_unstable();
        found.dedup();
        found.retain(|name| *name != typed);
        found
    }

    /// `typed[at..]` with each edit of its first letter that could give one of the `sharing` names,
    /// and the names among which it would be.
    fn edited_tails(
        &self,
        sharing: Range<usize>,
        typed: &[u8],
        at: usize,
    ) -> Vec<(Range<usize>, Vec<u8>)> {
        let (first, rest) = split_letter(&typed[at..]);
        let (second, after_second) = split_letter(rest);
        let mut tails = Vec::new();
        if can_be_typo(first) {
            tails.push((sharing.clone(), rest.to_vec()));
            if can_be_typo(second) {
                tails.push((sharing.clone(), [second, first, after_second].concat()));
            }
        }
        // Only a letter that some name has at this place is worth inserting.
        let mut index = sharing.start;
        while index < sharing.end {
            let letter = split_letter(&self.name(index)[at..]).0;
            let end =
                self.search(index + 1..sharing.end, |name| split_letter(&name[at..]).0 == letter);
            if can_be_typo(letter) {
                tails.push((index..end, [letter, first, rest].concat()));
                if can_be_typo(first) {
                    tails.push((index..end, [letter, rest].concat()));
                }
            }
            index = end;
        }
        tails
    }
}

fn can_be_typo(letter: &[u8]) -> bool {
    letter.first().is_some_and(|byte| !byte.is_ascii_digit())
}

/// The first UTF-8 character, and the rest.
fn split_letter(text: &[u8]) -> (&[u8], &[u8]) {
    let continuation = text.iter().skip(1).take_while(|&&byte| byte & 0xc0 == 0x80).count();
    text.split_at(text.len().min(1 + continuation))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_word(random: &mut fastrand::Rng) -> String {
        (0..random.usize(5..8)).filter_map(|_| random.choice(['a', 'b', 'é', 'ë'])).collect()
    }

    #[test]
    fn the_walk_finds_what_comparing_every_name_finds() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut names: Vec<_> = (0..500).map(|_| random_word(&mut random)).collect();
        names.sort_unstable();
        names.dedup();
        let sorted = SortedNames { sorted: &names, name_of: String::as_bytes };
        for typed in (0..100).map(|_| random_word(&mut random)) {
            let near = names.iter().filter(|name| strsim::osa_distance(name, &typed) == 1);
            let found = sorted.one_edit_from(typed.as_bytes());
            assert_eq!(found, Vec::from_iter(near.map(String::as_bytes)), "{typed}");
        }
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
            ("getter.md", "setter.md", false),
            ("sync-api.md", "async-api.md", false),
        ] {
            let names = [name.to_owned()];
            let found =
                likely_typos(&names, String::as_bytes, typed.as_bytes(), typed.find('.').unwrap());
            assert_eq!(!found.is_empty(), is_typo, "{typed}");
        }
    }
}
