//! Links and pages that the user has asked to skip.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use globset::{GlobBuilder, GlobSet};

use crate::model::Ignore;
use crate::model::readable;
use crate::resolve::{BaseUrl, Target, encode_path};
use crate::{Error, Rule};

pub(super) struct Globs(GlobSet);

impl Globs {
    /// `*` crosses `/`, so that `*.pdf` and `https://example.org/*` mean what they seem to.
    pub(super) fn new<'a>(patterns: impl IntoIterator<Item = &'a String>) -> Result<Self, Error> {
        let globs = patterns.into_iter().map(|pattern| {
            let pattern = pattern.strip_prefix("./").unwrap_or(pattern);
            GlobBuilder::new(pattern).backslash_escape(true).build()
        });
        let set = globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new);
        set.map(Self).map_err(|error| Error::new(error.to_string()))
    }

    /// The patterns that match a file, or a folder above it.
    pub(super) fn matching_file(&self, label: &str) -> Vec<usize> {
        let rooted = format!("/{label}");
        let folders = rooted.match_indices('/').skip(1).flat_map(|(at, _)| [at, at + 1]);
        let ends = folders.chain([rooted.len()]);
        ends.flat_map(|end| [&rooted[..end], &rooted[1..end]])
            .flat_map(|path| self.0.matches(path))
            .collect()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

pub(super) struct Ignores<'a> {
    list: &'a [Ignore],
    targets: Globs,
    pages: Vec<Globs>,
    used: Vec<AtomicBool>,
}

impl<'a> Ignores<'a> {
    pub(super) fn new(list: &'a [Ignore]) -> Result<Self, Error> {
        Ok(Self {
            list,
            targets: Globs::new(list.iter().map(|ignore| &ignore.target))?,
            pages: list.iter().map(|ignore| Globs::new(&ignore.pages)).collect::<Result<_, _>>()?,
            used: list.iter().map(|_| AtomicBool::new(false)).collect(),
        })
    }

    /// The ignores whose glob matches the target, by any name that a user would give it.
    pub(super) fn matching(&self, base_url: &BaseUrl, target: &Target, href: &str) -> Box<[usize]> {
        if self.list.is_empty() {
            return Box::default();
        }
        let mut names = vec![target.label().unwrap_or_else(|| href.to_owned())];
        match target {
            Target::Own(path) => {
                names.push(encode_path(path));
                names.extend(base_url.origin().map(|origin| origin + &names[0]));
                let in_site = base_url.site_path(path).map(readable);
                names.extend(in_site.iter().flat_map(|path| {
                    let encoded = encode_path(path.as_bytes());
                    [path[1..].to_owned(), encoded[1..].to_owned(), path.to_string(), encoded]
                }));
            }
            _ => names.push(href.to_owned()),
        }
        let spellings = names.into_iter().flat_map(|name| match name.strip_suffix('/') {
            Some(bare) => [bare.to_owned(), name],
            None => [format!("{name}/"), name],
        });
        spellings.flat_map(|name| self.targets.0.matches(name)).collect()
    }

    /// For each ignore, whether it holds on this page.
    pub(super) fn on_page(&self, label: impl Fn() -> String) -> Vec<bool> {
        self.pages
            .iter()
            .map(|pages| pages.is_empty() || !pages.matching_file(&label()).is_empty())
            .collect()
    }

    /// Whether one of `matching` covers the link as a whole, or else its finding under `rule`.
    pub(super) fn covers(&self, matching: &[usize], on_page: &[bool], rule: Option<Rule>) -> bool {
        let mut covers = false;
        for &index in matching.iter().filter(|&&index| on_page[index]) {
            if !self.used[index].load(Relaxed) {
                self.used[index].store(true, Relaxed);
            }
            let rules = &self.list[index].rules;
            covers |= rules.is_empty() || rule.is_some_and(|rule| rules.contains(&rule));
        }
        covers
    }

    pub(super) fn notices(&self) -> impl Iterator<Item = String> {
        let unused = self.list.iter().zip(&self.used).filter(|(_, used)| !used.load(Relaxed));
        unused.map(|(ignore, _)| format!("the ignore `{}` matches no link", ignore.target))
    }
}
