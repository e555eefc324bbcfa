//! The globs of ignores and excludes. A look-up does not grow with their number.

use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use foldhash::HashMap;
use globset::{Glob, GlobBuilder, GlobMatcher};

use crate::Error;

/// `*` crosses `/`, so that `*.pdf` and `https://example.org/*` mean what they seem to.
#[derive(Default)]
pub(crate) struct Globs {
    /// Each is compiled when a text first has its keyword, which most of thousands never see.
    globs: Vec<(Glob, OnceLock<GlobMatcher>)>,
    /// Finds the keywords. A glob's keyword is a part that every text that it matches must have.
    keywords: Option<AhoCorasick>,
    by_keyword: Vec<Vec<usize>>,
    without_keyword: Vec<usize>,
    /// For each glob, the number of the pattern that it is a reading of.
    pattern_numbers: Vec<usize>,
}

/// The pattern with `/` for each backslash that does not escape a bracket, as in `\[slug\]`.
fn with_slashes(pattern: &str) -> String {
    let mut text = String::new();
    for (at, character) in pattern.char_indices() {
        let is_separator =
            character == '\\' && !pattern[at + 1..].starts_with(['[', ']', '{', '}']);
        text.push(if is_separator { '/' } else { character });
    }
    text
}

/// The runs of plain characters outside `[…]` and `{…}`. Slashes at their ends are left off,
/// since `**/` can match nothing.
fn fixed_parts(pattern: &str) -> Vec<&str> {
    let end = pattern.find(['[', '{', '\\']).unwrap_or(pattern.len());
    let start = pattern.rfind([']', '}']).filter(|_| !pattern.contains('\\'));
    let tail = start.filter(|&start| start >= end).map_or("", |start| &pattern[start + 1..]);
    let parts = [&pattern[..end], tail].into_iter().flat_map(|text| text.split(['*', '?']));
    parts.map(|part| part.trim_matches('/')).filter(|part| !part.is_empty()).collect()
}

impl Globs {
    pub(crate) fn new<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Result<Self, Error> {
        let patterns: Vec<_> = patterns
            .into_iter()
            .map(|pattern| pattern.strip_prefix("./").unwrap_or(pattern))
            .collect();
        let mut uses: HashMap<&str, usize> = HashMap::default();
        for part in patterns.iter().flat_map(|pattern| fixed_parts(pattern)) {
            *uses.entry(part).or_default() += 1;
        }
        let mut globs = Vec::new();
        let mut without_keyword = Vec::new();
        let mut by_keyword: HashMap<&str, Vec<usize>> = HashMap::default();
        for (number, pattern) in patterns.iter().enumerate() {
            let glob = GlobBuilder::new(pattern).backslash_escape(true).build();
            globs.push((glob.map_err(|error| Error::new(error.to_string()))?, OnceLock::new()));
            let rarest = fixed_parts(pattern)
                .into_iter()
                .min_by_key(|part| (uses[part], usize::MAX - part.len()));
            rarest
                .map_or(&mut without_keyword, |part| by_keyword.entry(part).or_default())
                .push(number);
        }
        let (keywords, by_keyword): (Vec<_>, Vec<_>) = by_keyword.into_iter().unzip();
        let keywords = (!keywords.is_empty()).then(|| AhoCorasick::new(keywords)).transpose();
        let keywords = keywords.map_err(|error| Error::new(error.to_string()))?;
        let pattern_numbers = (0..globs.len()).collect();
        Ok(Self { globs, keywords, by_keyword, without_keyword, pattern_numbers })
    }

    /// For patterns that name files. A backslash may be an escape or, as on Windows, a separator,
    /// so a pattern matches what either reading does.
    pub(crate) fn of_paths<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Result<Self, Error> {
        let mut readings = Vec::new();
        for (number, pattern) in patterns.into_iter().enumerate() {
            readings.push((with_slashes(pattern), number));
            if pattern.contains('\\') && !pattern.ends_with('\\') {
                readings.push((pattern.to_owned(), number));
            }
        }
        let globs = Self::new(readings.iter().map(|(reading, _)| reading.as_str()))?;
        Ok(Self { pattern_numbers: readings.iter().map(|&(_, number)| number).collect(), ..globs })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.globs.is_empty()
    }

    /// The numbers of the globs that match. One may come more than once.
    pub(crate) fn matching(&self, text: &str) -> impl Iterator<Item = usize> {
        let found =
            self.keywords.iter().flat_map(move |keywords| keywords.find_overlapping_iter(text));
        let candidates = found.flat_map(|keyword| &self.by_keyword[keyword.pattern()]);
        let matched = candidates.chain(&self.without_keyword).copied().filter(move |&number| {
            let (glob, matcher) = &self.globs[number];
            matcher.get_or_init(|| glob.compile_matcher()).is_match(text)
        });
        matched.map(|number| self.pattern_numbers[number])
    }

    /// The globs that match a file or a folder above it, with or without a slash at either end.
    pub(crate) fn matching_file(&self, label: &str) -> Vec<usize> {
        if self.is_empty() {
            return Vec::new();
        }
        let rooted = format!("/{label}");
        let folders = rooted.match_indices('/').skip(1).flat_map(|(at, _)| [at, at + 1]);
        let paths = folders.chain([rooted.len()]).flat_map(|end| [&rooted[..end], &rooted[1..end]]);
        let mut numbers: Vec<_> = paths.flat_map(|path| self.matching(path)).collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keywords_change_no_answer() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = |pieces: &[&str]| {
            String::from_iter((0..random.usize(1..6)).map(|_| *random.choice(pieces).unwrap()))
        };
        let pieces = ["a", "b", "/", "*", "**", "/**/", "?", "[ab]", "[]a]", "{a,b/}", "\\*", "]"];
        let patterns: Vec<_> = (0..300).map(|_| text(&pieces)).collect();
        let globs = Globs::new(patterns.iter().map(String::as_str)).unwrap();
        let matchers: Vec<_> = globs.globs.iter().map(|(glob, _)| glob.compile_matcher()).collect();
        for path in (0..300).map(|_| text(&["a", "b", "/", "*", "]"])) {
            let found = std::collections::BTreeSet::from_iter(globs.matching(&path));
            let all = (0..matchers.len()).filter(|&number| matchers[number].is_match(&path));
            assert_eq!(found, all.collect(), "{path}");
        }
    }

    #[test]
    fn a_backslash_separates_or_escapes() {
        let globs = Globs::of_paths([r".\a\b\", r"c\*.html", r"\[id\].html", r"*\.pdf"]).unwrap();
        for (path, number) in [("a/b/x.html", 0), ("c/x.html", 1), ("[id].html", 2), ("x.pdf", 3)] {
            assert_eq!(globs.matching_file(path), [number], "{path}");
        }
        assert!(globs.matching_file("i.html").is_empty());
    }

    #[test]
    fn a_folder_covers_what_is_in_it() {
        let globs = Globs::new(["drafts", "./old/", "/a/*.html", "raft"]).unwrap();
        assert_eq!(globs.matching_file("drafts/x/y.html"), [0]);
        assert_eq!(globs.matching_file("old/y.html"), [1]);
        assert_eq!(globs.matching_file("a/b/y.html"), [2]);
    }
}
