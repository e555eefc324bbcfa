//! Points findings at the source lines that they were built from. In doubt, at none.

mod files;
mod mentions;
mod shape;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use self::files::{SourceFile, SourceFiles};
use self::shape::Shape;
pub(crate) use self::shape::mend;
use crate::extract::{self, Syntax};
use crate::finding::{Content, Source, Written, digest};
use crate::place::Locator;
use crate::resolve::Href;
use crate::site::Format;
use crate::{Finding, Report};

type Key = (String, String);

struct Mention {
    file: usize,
    shape: Shape,
    source: Source,
}

/// How a mention matches a built link, the closest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Same,
    /// With another extension, more or fewer `../`, or the site's prefix.
    Rewritten,
    /// Made absolute from the folder of its own source.
    Resolved,
}

pub(crate) fn attach(
    report: &mut Report,
    folders: &[PathBuf],
    encoding: Option<&'static Encoding>,
) {
    let is_built = |finding: &Finding| {
        finding.origin.content.as_ref().is_some_and(|content| content.format != Format::Other)
    };
    let built = report.findings.iter().enumerate().filter(|(_, finding)| is_built(finding));
    // The findings of one page that have one link.
    let mut groups: HashMap<(&str, &str), Vec<usize>> = HashMap::default();
    for (number, finding) in built {
        groups
            .entry((finding.file(), finding.href().unwrap_or_default()))
            .or_default()
            .push(number);
    }
    if groups.is_empty() || folders.is_empty() {
        return;
    }
    let files = SourceFiles::list(folders, &report.root);
    let keys: HashSet<Key> = groups.keys().map(|(_, href)| Shape::of(href).key()).collect();
    let found = files
        .files
        .par_iter()
        .enumerate()
        .flat_map_iter(|(number, file)| read_mentions(number, file, &keys, encoding));
    let mut mentions: HashMap<Key, Vec<Mention>> = HashMap::default();
    for mention in found.collect::<Vec<_>>() {
        mentions.entry(mention.shape.key()).or_default().push(mention);
    }
    let base = Href::split(report.base_url.as_deref().unwrap_or("/"));
    let matcher = Matcher {
        has_page: files.files.iter().map(|_| OnceCell::new()).collect(),
        files,
        mentions,
        root: &report.root,
        prefix: shape::names(&shape::decoded(base.path)),
    };
    let mut placed = Vec::new();
    for numbers in groups.values() {
        let sources = matcher.place(&report.findings[numbers[0]], numbers.len());
        placed.extend(numbers.iter().copied().zip(sources));
    }
    for (number, source) in placed {
        report.findings[number].source = Some(source.into());
    }
    place_copies(&mut report.findings);
}

fn read_mentions(
    number: usize,
    file: &SourceFile,
    keys: &HashSet<Key>,
    encoding: Option<&'static Encoding>,
) -> Vec<Mention> {
    let Ok(bytes) = std::fs::read(&file.path) else { return Vec::new() };
    let format = Format::of(file.path.as_os_str().as_encoded_bytes());
    let text = extract::decode(&bytes, format, encoding).text;
    let content = Content { path: file.path.clone(), format, digest: Some(digest(&text)) };
    let mut locator = Locator::new(&text);
    let mention = |span: std::ops::Range<usize>| {
        let href = &text[span.clone()];
        let shape = Some(Shape::of(href)).filter(|shape| keys.contains(&shape.key()))?;
        let written = Written { place: locator.place(&span), span, syntax: Syntax::Plain };
        Some(Mention {
            file: number,
            shape,
            source: Source {
                content: content.clone(),
                written,
                href: href.to_owned(),
                certain: false,
            },
        })
    };
    mentions::find(&text, file.language).into_iter().filter_map(mention).collect()
}

struct Matcher<'a> {
    files: SourceFiles,
    has_page: Vec<OnceCell<bool>>,
    /// In the order of the files, and of their text.
    mentions: HashMap<Key, Vec<Mention>>,
    root: &'a Path,
    /// The names in the site's sub-path.
    prefix: Vec<String>,
}

impl Matcher<'_> {
    /// The sources of the `count` links in a page that are written like `finding`'s, or none.
    fn place(&self, finding: &Finding, count: usize) -> Vec<Source> {
        let built = Shape::of(finding.href().unwrap_or_default());
        let target = Shape::of(finding.target().unwrap_or_default()).names;
        let own_file = self.files.origin_of(finding.file());
        let mentions = self.mentions.get(&built.key()).map_or(&[][..], Vec::as_slice);
        let closest = |candidates: &mut dyn Iterator<Item = &'_ Mention>,
                       farthest|
         -> Vec<Source> {
            let rated = candidates.filter_map(|mention| {
                Some((self.likeness(&mention.shape, &built, &target)?, mention))
            });
            let rated: Vec<_> = rated.filter(|(likeness, _)| *likeness <= farthest).collect();
            let best = rated.iter().map(|(likeness, _)| *likeness).min();
            // A generator that adds `../` turns one relative link into the very text of another.
            let bar = best
                .map(|best| if built.is_relative { best.max(Likeness::Rewritten) } else { best });
            rated
                .iter()
                .filter(|(likeness, _)| Some(*likeness) <= bar)
                .map(|(_, mention)| mention.source.clone())
                .collect()
        };
        let first_own = mentions.partition_point(|mention| Some(mention.file) < own_file);
        let own = closest(
            &mut mentions[first_own..].iter().take_while(|mention| Some(mention.file) == own_file),
            Likeness::Resolved,
        );
        let certain = |sources: Vec<Source>, certain| {
            sources.into_iter().map(|source| Source { certain, ..source }).collect()
        };
        if own.len() == count {
            return certain(own, true);
        }
        let is_shared = |mention: &&Mention| {
            let has_page = || self.files.files[mention.file].has_page_in(self.root);
            Some(mention.file) != own_file && !self.has_page[mention.file].get_or_init(has_page)
        };
        let shared = closest(&mut mentions.iter().filter(is_shared), Likeness::Rewritten);
        let in_one_file = shared.windows(2).all(|pair| pair[0].content == pair[1].content);
        match (&own[..], &shared[..]) {
            ([only], []) => certain(vec![only.clone(); count], true),
            // In a template, a relative link that is wrong on this page may be right on others.
            ([], [only]) => certain(vec![only.clone(); count], !built.is_relative),
            ([], _) if shared.len() == count && in_one_file => certain(shared, !built.is_relative),
            _ => Vec::new(),
        }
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

/// A list page repeats the start of a post: the same link, followed by the same text.
fn place_copies(findings: &mut [Finding]) {
    let identity = |finding: &Finding| {
        let after = finding.written.as_ref()?.place.excerpt.parts()[2];
        let has_text =
            after.split('>').nth(1).is_some_and(|text| text.starts_with(char::is_alphanumeric));
        Some((finding.href()?.to_owned(), after.to_owned())).filter(|_| has_text)
    };
    let mut originals: HashMap<_, Option<Box<Source>>> = HashMap::default();
    for finding in findings.iter() {
        if let (Some(source), Some(identity)) = (&finding.source, identity(finding)) {
            let known = originals.entry(identity).or_insert_with(|| Some(source.clone()));
            known.take_if(|known| {
                known.content != source.content || known.written.span != source.written.span
            });
        }
    }
    for finding in findings.iter_mut().filter(|finding| finding.source.is_none()) {
        let is_relative = finding.href().is_some_and(|href| Href::split(href).is_path_relative());
        finding.source = identity(finding)
            .filter(|_| !is_relative)
            .and_then(|identity| originals.get(&identity)?.clone());
    }
}
