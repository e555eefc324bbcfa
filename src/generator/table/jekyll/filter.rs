//! Which files Jekyll reads at all.

use foldhash::HashSet;
use globset::{Glob, GlobSet};

const SPECIAL_NAME: &str =
    "Jekyll leaves out such names; add a `.nojekyll` file to turn Jekyll off";
const EXCLUDED_BY_DEFAULT: &str =
    "Jekyll leaves out Ruby's and Node's packages; add a `.nojekyll` file to turn Jekyll off";
const EXCLUDED: &str = "it is under `exclude` in _config.yml";

const DEFAULT_EXCLUDES: [&str; 6] =
    ["Gemfile", "node_modules", "vendor/bundle/", "vendor/cache/", "vendor/gems/", "vendor/ruby/"];

pub(super) struct FileFilter {
    include: Patterns,
    exclude: Patterns,
    default_exclude: Patterns,
}

impl FileFilter {
    pub(super) fn new(include: &[String], exclude: &[String]) -> Self {
        let included: HashSet<_> = include.iter().map(String::as_str).collect();
        let is_in_force = |pattern: &&str| !included.contains(pattern);
        Self {
            include: Patterns::new(include.iter().map(|pattern| pattern.trim_end_matches('/'))),
            exclude: Patterns::new(exclude.iter().map(String::as_str).filter(is_in_force)),
            default_exclude: Patterns::new(DEFAULT_EXCLUDES.into_iter().filter(is_in_force)),
        }
    }

    pub(super) fn includes(&self, path: &str) -> bool {
        self.include.matches(path) || self.include.matches(last_name(path))
    }

    /// Why Jekyll's walk from the root does not reach a file. `path` has no leading `/`.
    pub(super) fn leaves_out(&self, path: &str) -> Option<&'static str> {
        if self.include.beginnings.contains(path) {
            return None;
        }
        let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
        ends.map(|end| &path[..end]).find_map(|entry| self.refuses(entry, last_name(entry)))
    }

    /// The same for a file of a collection, which is at `inner` in the collection's folder.
    pub(super) fn refuses(&self, path: &str, inner: &str) -> Option<&'static str> {
        let is_special = |name: &str| name.starts_with(['_', '.', '#', '~']);
        if self.includes(inner) {
            None
        } else if is_special(inner) || is_special(last_name(inner)) || inner.ends_with(['~', '.']) {
            Some(SPECIAL_NAME)
        } else if self.default_exclude.matches(path) {
            Some(EXCLUDED_BY_DEFAULT)
        } else {
            self.exclude.matches(path).then_some(EXCLUDED)
        }
    }
}

fn last_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// An entry matches as a glob in which `*` crosses folders, or as the beginning of a path:
/// `test` also matches `testimonials.html`.
struct Patterns {
    beginnings: HashSet<String>,
    globs: GlobSet,
}

impl Patterns {
    fn new<'a>(patterns: impl Iterator<Item = &'a str>) -> Self {
        let beginnings: HashSet<_> =
            patterns.map(|it| it.trim_start_matches('/').to_owned()).collect();
        let glob = |pattern: &String| {
            // Ruby's `fnmatch` reads `**` as `*`, and has no `{a,b}`.
            let mut chars: Vec<_> = pattern.chars().collect();
            chars.dedup_by(|a, b| *a == '*' && *b == '*');
            Glob::new(&String::from_iter(chars).replace('{', "[{]").replace('}', "[}]")).ok()
        };
        let globs = beginnings.iter().filter(|it| it.contains(['*', '?', '['])).filter_map(glob);
        Self { globs: GlobSet::new(globs).unwrap_or_default(), beginnings }
    }

    fn matches(&self, path: &str) -> bool {
        let mut beginnings = (1..=path.len()).filter_map(|end| path.get(..end));
        !self.beginnings.is_empty()
            && (beginnings.any(|it| self.beginnings.contains(it)) || self.globs.is_match(path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_match_as_globs_and_as_beginnings() {
        let list = |entries: &[&str]| Vec::from_iter(entries.iter().map(|&it| it.to_owned()));
        let filter =
            FileFilter::new(&list(&["_static"]), &list(&["*.psd", "test", "old/", "{a,b}*"]));
        for (path, reason) in [
            ("img/deep/a.psd", Some(EXCLUDED)),
            ("tests.html", Some(EXCLUDED)),
            ("docs/test/a.html", None),
            ("old/a.html", Some(EXCLUDED)),
            ("older.html", None),
            ("a.html", None),
            ("v1/_static/a.css", None),
            ("_static/_a.css", Some(SPECIAL_NAME)),
            ("vendor/a.js", None),
            ("vendor/gems/a.js", Some(EXCLUDED_BY_DEFAULT)),
        ] {
            assert_eq!(filter.leaves_out(path), reason, "{path}");
        }
    }
}
