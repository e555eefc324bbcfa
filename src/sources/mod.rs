//! Points findings at the source lines that they were built from. In doubt, at none.

mod files;
mod matcher;
mod mentions;
mod shape;

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use self::files::{SourceFile, SourceFiles};
use self::matcher::Matcher;
use self::shape::Shape;

use crate::extract::{self, Syntax};
use crate::model::place::Locator;
use crate::model::{Content, Source, Written, digest};
use crate::resolve::Href;
use crate::site::{Disk, Format, Storage};
use crate::{Finding, Report};

type Key = (String, String);

struct Mention {
    file: usize,
    shape: Shape,
    source: Source,
}

pub(crate) fn attach(
    report: &mut Report,
    folders: &[PathBuf],
    encoding: Option<&'static Encoding>,
) {
    trace(report, &Disk, folders, encoding);
}

/// Gives each finding its source, where the files in `folders` leave no doubt about it.
pub(crate) fn trace(
    report: &mut Report,
    storage: &dyn Storage,
    folders: &[PathBuf],
    encoding: Option<&'static Encoding>,
) {
    if folders.is_empty() {
        return;
    }
    let is_built = |finding: &Finding| {
        finding
            .origin
            .content
            .as_ref()
            .is_some_and(|content| !matches!(content.format, Format::Markdown | Format::Other))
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
    if groups.is_empty() {
        return;
    }
    let files = SourceFiles::list(storage, folders, &report.root);
    let keys: HashSet<Key> = groups.keys().map(|(_, href)| Shape::of(href).key()).collect();
    let found = files
        .files
        .par_iter()
        .enumerate()
        .flat_map_iter(|(number, file)| read_mentions(storage, number, file, &keys, encoding));
    let found = found.collect();
    let matcher = Matcher::new(report, storage, files, found);
    let mut placed = Vec::new();
    for numbers in groups.values() {
        let sources = matcher.place(&report.findings[numbers[0]], numbers.len());
        placed.extend(numbers.iter().copied().zip(sources));
    }
    for (number, source) in placed {
        report.findings[number].source = Some(source.into());
    }
    place_copies(&mut report.findings);
    for finding in &mut report.findings {
        let mended =
            || shape::mend(&finding.source.as_ref()?.href, finding.href()?, finding.suggestion()?);
        if let (mended, Some(source)) = (mended(), &mut finding.source) {
            source.suggestion = mended;
        }
    }
}

fn read(storage: &dyn Storage, path: &Path) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    storage.read(path, &mut bytes).ok().map(|()| bytes)
}

fn read_mentions(
    storage: &dyn Storage,
    number: usize,
    file: &SourceFile,
    keys: &HashSet<Key>,
    encoding: Option<&'static Encoding>,
) -> Vec<Mention> {
    let Some(bytes) = read(storage, &file.path) else { return Vec::new() };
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
                suggestion: None,
                certain: false,
            },
        })
    };
    mentions::find(&text, file.language).into_iter().filter_map(mention).collect()
}

/// A list page repeats the start of a post: the same link, followed by the same text.
fn place_copies(findings: &mut [Finding]) {
    let identity = |finding: &Finding| {
        let excerpt = &finding.written.as_ref()?.place.excerpt;
        excerpt.text_after_tag()?;
        Some((finding.href()?.to_owned(), excerpt.parts()[2].to_owned()))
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
