//! Chooses, among the mentions that are like a built link, those that it came from.

use std::cell::OnceCell;
use std::path::Path;

use foldhash::HashMap;

use super::files::SourceFiles;
use super::mentions::Language;
use super::shape::{self, Shape};
use super::{Key, Mention};
use crate::extract::{self, Parser};
use crate::model::Source;
use crate::site::Storage;
use crate::{Finding, Report};

/// How a mention matches a built link, the closest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Same,
    /// With another extension, more or fewer `../`, or the site's prefix.
    Rewritten,
    /// Made absolute from the folder of its own source.
    Resolved,
}

/// With more mentions than this to spare, a link is too common to tell where a page got it.
const MOST_RIVALS: usize = 64;

fn link_of(finding: &Finding) -> (&str, &str) {
    (finding.href().unwrap_or_default(), finding.target().unwrap_or_default())
}

pub(super) struct Matcher<'a> {
    files: SourceFiles,
    has_page: Vec<OnceCell<bool>>,
    /// In the order of the files, and of their text.
    mentions: HashMap<Key, Vec<Mention>>,
    storage: &'a dyn Storage,
    root: &'a Path,
    /// For each link and its target, the mentions that any page can have included.
    includable: HashMap<(&'a str, &'a str), Vec<usize>>,
    /// The names in the site's sub-path.
    prefix: Vec<String>,
    /// For each link, how many findings have it.
    uses: HashMap<&'a str, usize>,
    /// The links of the built pages that had to be read again.
    page_links: HashMap<&'a str, OnceCell<Vec<String>>>,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(
        report: &'a Report,
        storage: &'a dyn Storage,
        files: SourceFiles,
        found: Vec<Mention>,
    ) -> Self {
        let mut mentions: HashMap<Key, Vec<Mention>> = HashMap::default();
        found
            .into_iter()
            .for_each(|mention| mentions.entry(mention.shape.key()).or_default().push(mention));
        let mut uses = HashMap::default();
        report
            .findings
            .iter()
            .filter_map(Finding::href)
            .for_each(|href| *uses.entry(href).or_default() += 1);
        let mut matcher = Self {
            has_page: files.files.iter().map(|_| OnceCell::new()).collect(),
            files,
            mentions,
            storage,
            root: &report.root,
            includable: HashMap::default(),
            prefix: shape::names(&report.prefix),
            uses,
            page_links: report
                .findings
                .iter()
                .map(|finding| (finding.file(), OnceCell::new()))
                .collect(),
        };
        for finding in &report.findings {
            if !matcher.includable.contains_key(&link_of(finding)) {
                let includable = matcher.find_includable(link_of(finding));
                matcher.includable.insert(link_of(finding), includable);
            }
        }
        matcher
    }

    fn find_includable(&self, (href, target): (&str, &str)) -> Vec<usize> {
        let (built, target) = (Shape::of(href), Shape::of(target).names);
        let is_includable = |mention: &Mention| {
            let file = &self.files.files[mention.file];
            let has_page = || file.has_page_in(self.storage, self.root);
            self.likeness(&mention.shape, &built, &target)
                .is_some_and(|likeness| likeness != Likeness::Resolved)
                && !self.has_page[mention.file].get_or_init(has_page)
        };
        let mentions = self.mentions.get(&built.key()).into_iter().flatten().enumerate();
        let found = mentions.filter(|(_, mention)| is_includable(mention));
        found.map(|(number, _)| number).collect()
    }

    /// The sources of the `count` links in a page that are written like `finding`'s, or none.
    pub(super) fn place(&self, finding: &Finding, count: usize) -> Vec<Source> {
        let built = Shape::of(finding.href().unwrap_or_default());
        let target = Shape::of(finding.target().unwrap_or_default()).names;
        let likeness = |mention: &Mention| self.likeness(&mention.shape, &built, &target);
        let mentions = self.mentions.get(&built.key()).map_or(&[][..], Vec::as_slice);
        let own_file = self.files.origin_of(self.storage, self.root, finding.file());
        let first_own = mentions.partition_point(|mention| Some(mention.file) < own_file);
        let own = mentions[first_own..].iter().take_while(|mention| Some(mention.file) == own_file);
        let own = self.closest(
            finding,
            &built,
            own.filter_map(|mention| Some((likeness(mention)?, mention))).collect(),
        );
        let sources = |mentions: &[&Mention], is_sure: bool| {
            let source = |mention: &&Mention| {
                let certain =
                    is_sure && self.files.files[mention.file].language != Language::Script;
                Source { certain, ..mention.source.clone() }
            };
            mentions.iter().map(source).cycle().take(count).collect()
        };
        if own.len() == count {
            return sources(&own, true);
        }
        let includable = &self.includable[&link_of(finding)];
        if includable.len() > count + MOST_RIVALS {
            return Vec::new();
        }
        let shared: Vec<_> = (includable.iter().map(|&number| &mentions[number]))
            .filter(|mention| {
                Some(mention.file) != own_file && self.may_be_included(mention, finding, count)
            })
            .collect();
        let in_one_file = shared.windows(2).all(|pair| pair[0].file == pair[1].file);
        match (own.len(), shared.len()) {
            (1, 0) => sources(&own, true),
            // In a template, a relative link that is wrong on this page may be right on others.
            (0, found) if found == 1 || found == count && in_one_file => {
                sources(&shared, !built.is_relative)
            }
            _ => Vec::new(),
        }
    }

    /// The best of the rated mentions in the page's own source.
    fn closest<'m>(
        &self,
        finding: &Finding,
        built: &Shape,
        mut rated: Vec<(Likeness, &'m Mention)>,
    ) -> Vec<&'m Mention> {
        // A mention that stands unchanged in the page has given that link, and not this one.
        rated.retain(|(likeness, mention)| {
            *likeness == Likeness::Same
                || built.is_relative
                || !self.links_in(finding).contains(&mention.shape.decoded)
        });
        let best = rated.iter().map(|(likeness, _)| *likeness).min();
        // A generator that adds `../` turns one relative link into the very text of another.
        let bar =
            best.map(|best| if built.is_relative { best.max(Likeness::Rewritten) } else { best });
        rated
            .into_iter()
            .filter(|(likeness, _)| Some(*likeness) <= bar)
            .map(|(_, mention)| mention)
            .collect()
    }

    fn links_in(&self, finding: &Finding) -> &[String] {
        let read = || {
            let content = finding.origin.content.as_ref()?;
            let bytes = super::read(self.storage, &content.path)?;
            let text = extract::decode(&bytes, content.format, None).text;
            let (found, _) = extract::extract(&text, content.format, Parser::Auto).ok()?;
            Some(found.links.iter().map(|link| shape::decoded(&link.href)).collect())
        };
        self.page_links
            .get(finding.file())
            .map_or(&[], |links| links.get_or_init(|| read().unwrap_or_default()))
    }

    /// Whether a file other than the page's own source can have put the link there.
    fn may_be_included(&self, mention: &Mention, finding: &Finding, count: usize) -> bool {
        let file = &self.files.files[mention.file];
        // A link that many pages have comes from a template, unless its text says otherwise.
        let is_only_here = || finding.href().and_then(|href| self.uses.get(href)) == Some(&count);
        let has_same_text = || {
            let text =
                finding.written.as_ref().and_then(|written| written.place.excerpt.text_after_tag());
            text.is_some_and(|text| mention.source.written.place.excerpt.parts()[0].contains(text))
        };
        !file.language.is_prose() || is_only_here() || has_same_text()
    }

    fn likeness(&self, source: &Shape, built: &Shape, target: &[String]) -> Option<Likeness> {
        if source.decoded == built.decoded {
            return Some(Likeness::Same);
        }
        // A link that lacks the prefix, or names another site, was not rewritten.
        let in_site = target.strip_prefix(&self.prefix[..]).filter(|_| source.origin.is_empty())?;
        if source.names.is_empty() && source.tail.is_empty() {
            None
        } else if source.names == in_site
            || source.is_relative && built.is_relative && source.names == built.names
        {
            Some(Likeness::Rewritten)
        } else {
            (source.is_relative && !source.names.is_empty() && in_site.ends_with(&source.names))
                .then_some(Likeness::Resolved)
        }
    }
}
