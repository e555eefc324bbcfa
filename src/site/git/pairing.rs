//! Finds, for each changed file that is gone, the new files that are most like it.
//!
//! Git's own search does not see untracked files, and it compares every old file with every new
//! one, so it gives up at 1,000 renames. Here each file is read once, and looked up by its phrases.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use foldhash::HashMap;

use super::likeness::phrases;

/// A long file is known by this many of its phrases.
const SAMPLED_PHRASES: usize = 512;
/// A phrase that more new files than this have is boilerplate, and tells nothing.
const MOST_HOLDERS: usize = 4;

/// The new files, by the phrases that they hold.
#[derive(Default)]
pub(super) struct PhraseIndex {
    holders: HashMap<u64, Vec<usize>>,
}

/// A new file that has phrases of an old one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct SimilarFile {
    /// The number that the file was added under.
    pub number: usize,
    pub shared_phrases: usize,
}

impl PhraseIndex {
    pub(super) fn add(&mut self, number: usize, content: &[u8]) {
        for phrase in sample(content) {
            let holders = self.holders.entry(phrase).or_default();
            if holders.len() <= MOST_HOLDERS {
                holders.push(number);
            }
        }
    }

    /// The files that share phrases with `content`, the most similar first.
    pub(super) fn most_like(&self, content: &[u8]) -> Vec<SimilarFile> {
        let mut counts = HashMap::<usize, usize>::default();
        let holders = sample(content).into_iter().filter_map(|phrase| self.holders.get(&phrase));
        for &number in holders.filter(|holders| holders.len() <= MOST_HOLDERS).flatten() {
            *counts.entry(number).or_default() += 1;
        }
        let mut files: Vec<_> = counts
            .into_iter()
            .map(|(number, shared_phrases)| SimilarFile { number, shared_phrases })
            .collect();
        files.sort_unstable_by_key(|file| (Reverse(file.shared_phrases), file.number));
        files
    }
}

/// The smallest hashes of the phrases. Two similar files thus get mostly the same sample.
fn sample(content: &[u8]) -> Vec<u64> {
    let hasher = foldhash::quality::FixedState::default();
    let mut hashes: Vec<_> = phrases(content).map(|phrase| hasher.hash_one(phrase)).collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes.truncate(SAMPLED_PHRASES);
    hashes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_menu_does_not_make_files_similar() {
        let mut index = PhraseIndex::default();
        for (number, fruit) in ["pears", "plums", "figs", "limes", "dates"].iter().enumerate() {
            index.add(number, format!("Home About Shop All about {fruit} and more").as_bytes());
        }
        let similar = index.most_like(b"Home About Shop All about figs and less");
        assert_eq!(similar, [SimilarFile { number: 2, shared_phrases: 2 }]);
    }
}
