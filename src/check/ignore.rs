//! Links that the user has asked to skip.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::HashMap;

use crate::model::{Ignore, Notice, readable};
use crate::project::Globs;
use crate::resolve::{BaseUrl, Target, encode_path};
use crate::{Error, Rule};

#[derive(Default)]
pub(super) struct Ignores {
    list: Vec<Ignore>,
    /// Each distinct `target` glob.
    patterns: Vec<String>,
    targets: Globs,
    pages: Globs,
    /// The ignores that have a `target` glob and a `pages` glob, or no `pages`.
    by_globs: HashMap<(usize, Option<usize>), Vec<usize>>,
    used: Vec<AtomicBool>,
}

/// Gives each distinct pattern a number.
#[derive(Default)]
struct Distinct<'a> {
    list: Vec<&'a str>,
    numbers: HashMap<&'a str, usize>,
}

impl<'a> Distinct<'a> {
    fn number(&mut self, pattern: &'a str) -> usize {
        *self.numbers.entry(pattern).or_insert_with(|| {
            self.list.push(pattern);
            self.list.len() - 1
        })
    }
}

/// `name` with and without a slash at its end.
fn spellings(name: String) -> [String; 2] {
    [name.strip_suffix('/').map_or_else(|| format!("{name}/"), str::to_owned), name]
}

impl Ignores {
    pub(super) fn new(list: &[Ignore]) -> Result<Self, Error> {
        let (mut targets, mut pages) = <(Distinct<'_>, Distinct<'_>)>::default();
        let mut by_globs: HashMap<_, Vec<_>> = HashMap::default();
        for (number, ignore) in list.iter().enumerate() {
            let target = targets.number(&ignore.target);
            let listed = ignore.pages.iter().flatten().map(|glob| Some(pages.number(glob)));
            for page in listed.chain(ignore.pages.is_none().then_some(None)) {
                by_globs.entry((target, page)).or_default().push(number);
            }
        }
        Ok(Self {
            list: list.to_vec(),
            patterns: targets.list.iter().map(|&pattern| pattern.to_owned()).collect(),
            targets: Globs::new(targets.list)?,
            pages: Globs::new(pages.list)?,
            by_globs,
            used: list.iter().map(|_| AtomicBool::new(false)).collect(),
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// The `target` globs that match, by any name that a user would give the target.
    pub(super) fn matching(&self, base_url: &BaseUrl, target: &Target, href: &str) -> Box<[usize]> {
        if self.is_empty() {
            return Box::default();
        }
        let label = target.label().unwrap_or_else(|| href.to_owned());
        let (mut names, mut found) = (Vec::new(), Vec::new());
        if let Target::Own(path) = target {
            names.push(encode_path(path));
            if let Some(path) = base_url.site_path(path).map(readable) {
                let encoded = encode_path(path.as_bytes());
                names.extend([
                    path[1..].to_owned(),
                    encoded[1..].to_owned(),
                    path.to_string(),
                    encoded,
                ]);
            }
            // `https://*` means other sites. Only a glob that names this one reaches it by its URL.
            if let Some((origin, host)) = base_url.origin().zip(base_url.host()) {
                for url in spellings(origin + &label) {
                    found.extend(
                        self.targets
                            .matching(&url)
                            .filter(|&glob| self.patterns[glob].contains(host)),
                    );
                }
            }
        } else {
            names.push(href.to_owned());
        }
        names.push(label);
        names.sort_unstable();
        names.dedup();
        names
            .into_iter()
            .flat_map(spellings)
            .for_each(|name| found.extend(self.targets.matching(&name)));
        found.sort_unstable();
        found.dedup();
        found.into()
    }

    /// The `pages` globs that match a file.
    pub(super) fn on_page(&self, label: &str) -> Vec<usize> {
        self.pages.matching_file(label)
    }

    /// Whether an ignore covers the link as a whole, or else its finding under `rule`.
    pub(super) fn covers(
        &self,
        target_globs: &[usize],
        page_globs: &[usize],
        rule: Option<Rule>,
    ) -> bool {
        let pages = || page_globs.iter().copied().map(Some).chain([None]);
        let pairs = target_globs.iter().flat_map(|&target| pages().map(move |page| (target, page)));
        let mut covers = false;
        for &number in pairs.filter_map(|pair| self.by_globs.get(&pair)).flatten() {
            if !self.used[number].load(Relaxed) {
                self.used[number].store(true, Relaxed);
            }
            let rules = &self.list[number].rules;
            covers |= rules.is_empty() || rule.is_some_and(|rule| rules.contains(&rule));
        }
        covers
    }

    pub(super) fn notices(&self) -> impl Iterator<Item = Notice> {
        let unused = self.list.iter().zip(&self.used).filter(|(_, used)| !used.load(Relaxed));
        unused.map(|(ignore, _)| Notice::UnusedIgnore { target: ignore.target.clone() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(ignore: Ignore, path: &str, page: &str, rule: Option<Rule>) -> bool {
        let ignores = Ignores::new(&[ignore]).unwrap();
        let base_url = BaseUrl::parse("https://own.example/v/").unwrap();
        ignores.covers(
            &ignores.matching(&base_url, &Target::Own(path.into()), ""),
            &ignores.on_page(page),
            rule,
        )
    }

    #[test]
    fn an_own_link_is_matched_by_its_path_or_by_a_url_with_the_own_host() {
        let matches =
            |glob: &str| covers(Ignore::everywhere(glob.into()), "/v/api/a b/", "x.html", None);
        for glob in [
            "/v/api/*",
            "/api/*",
            "api/a b",
            "api/a%20b/",
            "https://own.example/v/api/*",
            "*own.example*",
        ] {
            assert!(matches(glob), "{glob}");
        }
        for glob in ["https://*", "http*", "*example*", "https://*/api/*", "/api"] {
            assert!(!matches(glob), "{glob}");
        }
    }

    #[test]
    fn pages_and_rules_narrow_an_ignore() {
        let scoped = |pages: &[&str]| Ignore {
            target: "**".into(),
            rules: vec![Rule::Backslash],
            pages: Some(pages.iter().map(|&page| page.into()).collect()),
        };
        assert!(covers(scoped(&["old"]), "/v/a", "old/x.html", Some(Rule::Backslash)));
        assert!(!covers(scoped(&["old"]), "/v/a", "new/x.html", Some(Rule::Backslash)));
        assert!(!covers(scoped(&["old"]), "/v/a", "old/x.html", None));
        assert!(!covers(scoped(&[]), "/v/a", "old/x.html", Some(Rule::Backslash)));
    }
}
