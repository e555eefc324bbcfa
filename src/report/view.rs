//! A report as the formats see it: with paths, places and totals worked out.

use std::path::{Path, PathBuf};
use std::time::Duration;

use foldhash::HashMap;
use sha2::{Digest, Sha256};

use crate::model::paths;
use crate::model::place::Place;
use crate::model::wording::{count, grouped};
use crate::{Failure, Finding, Report, Severity};

pub(crate) struct View<'a> {
    pub report: &'a Report,
    /// What `--fix` mended, if it was asked to.
    pub fixed: Option<&'a [Finding]>,
    pub elapsed: Duration,
    pub quiet: bool,
    pub current: PathBuf,
    /// The current folder, outside a repository.
    pub repository: PathBuf,
}

/// Where a person should look: in the source if that is known, else in the built file.
pub(super) struct Location<'a> {
    pub path: String,
    pub place: Option<&'a Place>,
}

impl Location<'_> {
    /// A finding about a whole file is put at its start.
    pub(super) fn line_and_column(&self) -> (usize, usize) {
        self.place.map_or((1, 1), |place| (place.position.line, place.position.column))
    }

    pub(super) fn end_column(&self) -> usize {
        self.line_and_column().1
            + self.place.map_or(0, |place| place.excerpt.parts()[1].chars().count())
    }
}

impl std::fmt::Display for Location<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (line, column) = self.line_and_column();
        write!(formatter, "{}:{line}:{column}", super::visible(&self.path))
    }
}

impl<'a> View<'a> {
    pub(crate) fn new(
        report: &'a Report,
        fixed: Option<&'a [Finding]>,
        elapsed: Duration,
        quiet: bool,
    ) -> Self {
        let current = paths::current_folder();
        let repository = paths::repository_root(&current).or(paths::repository_root(&report.root));
        let repository = repository.unwrap_or(&current).to_owned();
        Self { report, fixed, elapsed, quiet, current, repository }
    }

    pub(crate) fn path_of(&self, label: &str, from: &Path) -> String {
        paths::relative(&paths::join(&self.report.root, label), from)
    }

    pub(crate) fn describe(&self, failure: &Failure, from: &Path) -> String {
        match failure.file() {
            Some(file) => format!("{}: {}", self.path_of(file, from), failure.message()),
            None => failure.message().to_owned(),
        }
    }

    pub(super) fn locate<'f>(&self, finding: &'f Finding, from: &Path) -> Location<'f> {
        match &finding.source {
            Some(source) => Location {
                path: paths::relative(&source.content.path, from),
                place: Some(&source.written.place),
            },
            None => Location {
                path: self.path_of(finding.file(), from),
                place: finding.written.as_ref().map(|written| &written.place),
            },
        }
    }

    /// Each finding with a value that is its own, and that stays when lines move.
    pub(super) fn fingerprinted(&self) -> impl Iterator<Item = (&'a Finding, String)> {
        let root = paths::relative(&self.report.root, &self.repository);
        let mut seen: HashMap<_, usize> = HashMap::default();
        self.report.findings.iter().map(move |finding| {
            let key = (finding.rule().name(), finding.file(), finding.subject());
            let occurrence = seen.entry(key).and_modify(|count| *count += 1).or_default();
            (finding, fingerprint(&[&root, key.0, key.1, key.2, &occurrence.to_string()]))
        })
    }

    /// `12 pages, 340 links (20 external): 1 error, 0 warnings in 0.02 s`.
    pub(crate) fn summary(&self) -> String {
        let Report { counts, failures, .. } = self.report;
        let if_any = |number, what| (number > 0).then(|| format!("{} {what}", grouped(number)));
        let kinds: Vec<_> =
            [if_any(counts.external, "external"), if_any(counts.ignored, "ignored")]
                .into_iter()
                .flatten()
                .collect();
        let kinds =
            if kinds.is_empty() { String::new() } else { format!(" ({})", kinds.join(", ")) };
        let outcome = [
            Some(count(self.report.count(Severity::Error), "error")),
            Some(count(self.report.count(Severity::Warning), "warning")),
            if_any(counts.baselined, "in the baseline"),
            self.fixed.map(|fixed| format!("{} fixed", grouped(fixed.len()))),
            (!failures.is_empty())
                .then(|| format!("incomplete after {}", count(failures.len(), "failure"))),
        ];
        format!(
            "{}, {}{kinds}: {} in {:.2} s",
            count(counts.pages, "page"),
            count(counts.links, "link"),
            outcome.into_iter().flatten().collect::<Vec<_>>().join(", "),
            self.elapsed.as_secs_f64(),
        )
    }
}

pub(super) fn fingerprint(parts: &[&str]) -> String {
    Sha256::digest(parts.join("\0"))[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The message, and the suggestion if there is one.
pub(super) fn advice(finding: &Finding) -> String {
    match finding.edit() {
        Some(suggestion) if finding.is_certain() => {
            format!("{}; write `{suggestion}`", finding.message())
        }
        Some(suggestion) => format!("{}; did you mean `{suggestion}`?", finding.message()),
        None => finding.message().to_owned(),
    }
}
