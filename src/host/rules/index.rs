//! From a request to the few rules whose clues it has.

use aho_corasick::AhoCorasick;
use foldhash::HashMap;

use super::clues::{Clues, marked};

/// Each clue has a number. A rule is filed in a tree, along the sorted numbers of its clues, so
/// a search visits only the branches whose clues the request has.
pub(crate) struct RuleIndex {
    /// `None` if the clues are too many for it, and then every rule is filed at the root.
    finder: Option<AhoCorasick>,
    /// From a node and a clue to the node below.
    branches: HashMap<(usize, usize), usize>,
    /// The rules at each node, in order. The first node is the root.
    rules_at: Vec<Vec<usize>>,
}

impl RuleIndex {
    /// Rules are numbered from 0 in the order given.
    pub(crate) fn new(rules: impl Iterator<Item = Clues>) -> Self {
        let mut numbers = HashMap::<String, usize>::default();
        let mut texts = Vec::new();
        let mut branches = HashMap::default();
        let mut rules_at = vec![Vec::new()];
        let mut count = 0;
        for (rule, Clues(alternatives)) in rules.enumerate() {
            count += 1;
            for clues in alternatives {
                let node = sorted(clues.into_iter().map(|clue| {
                    *numbers.entry(clue).or_insert_with_key(|clue| {
                        texts.push(clue.clone());
                        texts.len() - 1
                    })
                }))
                .into_iter()
                .fold(0, |node, clue| {
                    *branches.entry((node, clue)).or_insert_with(|| {
                        rules_at.push(Vec::new());
                        rules_at.len() - 1
                    })
                });
                rules_at[node].push(rule);
            }
        }
        // A path is too short for a search that skips ahead to pay.
        let finder = AhoCorasick::builder().prefilter(false).build(texts).ok();
        if finder.is_none() {
            rules_at[0] = (0..count).collect();
        }
        Self { finder, branches, rules_at }
    }

    /// The rules whose clues are all in `texts`, in order.
    pub(crate) fn candidates<T: AsRef<str>>(
        &self,
        texts: impl IntoIterator<Item = T>,
    ) -> Candidates<'_> {
        let text: String = texts.into_iter().map(|text| marked(text.as_ref())).collect();
        let found = self.finder.iter().flat_map(|finder| finder.find_overlapping_iter(&text));
        let clues = sorted(found.map(|found| found.pattern().as_usize()));
        let mut lists = Vec::new();
        let mut pending = vec![(0, 0)];
        while let Some((node, first_clue)) = pending.pop() {
            lists.push(&self.rules_at[node][..]);
            for (at, &clue) in clues.iter().enumerate().skip(first_clue) {
                pending.extend(self.branches.get(&(node, clue)).map(|&below| (below, at + 1)));
            }
        }
        Candidates { lists, next: 0 }
    }
}

fn sorted(numbers: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut numbers: Vec<_> = numbers.collect();
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

/// Merges sorted lists only as far as it is asked, since the first match mostly ends a search.
pub(crate) struct Candidates<'a> {
    lists: Vec<&'a [usize]>,
    next: usize,
}

impl Candidates<'_> {
    /// The next one that has this number or a higher one.
    pub(crate) fn first_from(&mut self, number: usize) -> Option<usize> {
        let rule = self
            .lists
            .iter()
            .filter_map(|list| list.get(list.partition_point(|&rule| rule < number)).copied())
            .min()?;
        self.next = rule + 1;
        Some(rule)
    }
}

impl Iterator for Candidates<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        self.first_from(self.next)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_of_many_rules_is_a_candidate() {
        for (pattern, path) in [
            (r"^.*/x-N\.html$", "/a/b/X-77.html"),
            (r"^/(.*)/(x-N|y-N)/.*$", "/a/y-77/b"),
            (r"^/p/[^/]+/N$", "/p/a/77"),
        ] {
            let rules = (0..500).map(|n| Clues::of_regex(&pattern.replace('N', &n.to_string())));
            assert_eq!(Vec::from_iter(RuleIndex::new(rules).candidates([path])), [77], "{pattern}");
        }
    }

    #[test]
    fn all_the_clues_of_a_rule_count() {
        let grid = (0..400).map(|n| Clues::of_regex(&format!("^/a{}/.*/b{}$", n / 20, n % 20)));
        assert_eq!(Vec::from_iter(RuleIndex::new(grid).candidates(["/a3/x/b4"])), [64]);
    }

    #[test]
    fn candidates_come_once_and_in_order() {
        let rules = ["b", "z", ".*", "a|b", "^ab$"].into_iter().map(Clues::of_regex);
        assert_eq!(Vec::from_iter(RuleIndex::new(rules).candidates(["ab"])), [0, 2, 3, 4]);
    }
}
