//! Points findings at the source lines that they were built from. In doubt, at none.
//!
//! `files` lists the sources, and `origins` pairs them with built files: by the generator's route
//! map (`generator_routes`) or, where there is none, by their paths (`address`).
//! `extract::languages` finds the mentions of links in each, `matcher` chooses those that a broken
//! link came from, and `carry_over` gives its suggestion the source's form.

mod address;
mod carry_over;
mod catalog;
mod files;
mod generator_routes;
mod index;
mod likeness;
mod matcher;
mod origins;
mod page_links;
mod shape;
mod summaries;
mod tracer;

use std::collections::BTreeMap;
use std::path::PathBuf;

use encoding_rs::Encoding;
use foldhash::HashMap;
use rayon::prelude::*;

use self::catalog::{Reader, Sources};
use self::index::Index;
use self::likeness::BuiltLink;
use self::matcher::{Matcher, SameLinkFindings};
use self::tracer::{Trace, Tracer};
use crate::extract::languages::SourceLanguage;
use crate::model::Format;
use crate::site::Storage;
use crate::{Finding, Report};

/// Whether a file of this name is of a kind that is read as a source.
pub(crate) fn can_be_source(name: &str) -> bool {
    SourceLanguage::of(name).is_some_and(|language| language != SourceLanguage::Text)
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
    let numbers = by_file_and_link(&report.findings);
    if numbers.is_empty() {
        return;
    }
    let reader = Reader { storage, encoding };
    let sources = Sources::new(reader, folders, &report.root, numbers.keys().copied());
    let prefix = shape::names(&report.prefix);

    let mut files_with_link: HashMap<&str, usize> = HashMap::default();
    for href in numbers.values().flat_map(BTreeMap::keys) {
        *files_with_link.entry(href).or_default() += 1;
    }
    let mut groups = Vec::new();
    for links in numbers.values() {
        let mut in_file = Vec::new();
        for (href, numbers) in links {
            let findings = Vec::from_iter(numbers.iter().map(|&number| &report.findings[number]));
            let link = BuiltLink::new(findings[0], &sources, &prefix);
            in_file.push(SameLinkFindings {
                findings,
                link,
                is_only_here: files_with_link[href] == 1,
            });
        }
        groups.push(in_file);
    }
    let wanted = groups.iter().flatten().flat_map(|group| group.link.keys()).collect();
    let index = Index::new(&sources, reader, &wanted);

    let tracer =
        Tracer { matcher: Matcher { sources: &sources, index: &index }, reader, prefix: &prefix };
    let traces: Vec<_> = groups.par_iter().flat_map_iter(|groups| tracer.file(groups)).collect();
    let numbers = Vec::from_iter(numbers.into_values().flat_map(BTreeMap::into_values).flatten());
    let mut untraced = Vec::new();
    for (number, trace) in numbers.into_iter().zip(traces) {
        match trace {
            Trace::To(source) => {
                report.findings[number].source = Some(source);
                sources.routes.suggest(&mut report.findings[number], &report.prefix);
            }
            Trace::Unknown => untraced.push(number),
            Trace::Unclear => {}
        }
    }
    summaries::trace(&mut report.findings, &untraced);
}

/// The numbers of the findings that are links in built files.
fn by_file_and_link(findings: &[Finding]) -> BTreeMap<&str, BTreeMap<&str, Vec<usize>>> {
    let mut numbers: BTreeMap<_, BTreeMap<_, Vec<_>>> = BTreeMap::new();
    for (number, finding) in findings.iter().enumerate() {
        let format = finding.origin.content.as_ref().map(|content| content.format);
        if let (Some(format), Some(href)) = (format, finding.href())
            && format != Format::Other
        {
            numbers.entry(finding.file()).or_default().entry(href).or_default().push(number);
        }
    }
    numbers
}
