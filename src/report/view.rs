//! A report as the formats see it: with paths, places and totals worked out.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::Duration;

use foldhash::HashMap;
use sha2::{Digest, Sha256};

use super::escape::harmless;
use super::invisible::revealed;
use crate::model::paths;
use crate::model::place::Place;
use crate::model::wording::{count, grouped};
use crate::{Failure, Finding, Report, Rule, Severity};

pub(crate) struct View<'a> {
    pub report: &'a Report,
    /// What `--fix` fixed, if it was asked to.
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
        write!(formatter, "{}:{line}:{column}", harmless(&self.path))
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

    fn in_site(&self, label: &str) -> PathBuf {
        paths::join(&self.report.root, label)
    }

    pub(crate) fn path_of(&self, label: &str, from: &Path) -> String {
        paths::relative(&self.in_site(label), from)
    }

    pub(super) fn path_for_people(&self, label: &str, from: &Path) -> String {
        shown_path(&self.in_site(label), from)
    }

    pub(crate) fn describe(&self, failure: &Failure, from: &Path) -> String {
        match failure.file() {
            Some(file) => format!("{}: {}", self.path_for_people(file, from), failure.message()),
            None => failure.message().to_owned(),
        }
    }

    /// For programs, which are promised a path relative to `from`.
    pub(super) fn locate<'f>(&self, finding: &'f Finding, from: &Path) -> Location<'f> {
        let (path, place) = self.where_to_edit(finding);
        Location { path: paths::relative(&path, from), place }
    }

    pub(super) fn locate_for_people<'f>(&self, finding: &'f Finding, from: &Path) -> Location<'f> {
        let (path, place) = self.where_to_edit(finding);
        Location { path: shown_path(&path, from), place }
    }

    fn where_to_edit<'f>(&self, finding: &'f Finding) -> (PathBuf, Option<&'f Place>) {
        match &finding.source {
            Some(source) => (source.content.path.clone(), Some(&source.written.place)),
            None => (
                self.in_site(finding.file()),
                finding.written.as_ref().map(|written| &written.place),
            ),
        }
    }

    pub(super) fn verdict(&self) -> &'static str {
        if self.report.passed() { "passed" } else { "failed" }
    }

    /// Errors first, then the rule with the most findings.
    pub(super) fn counts_by_rule(&self) -> Vec<(Rule, Severity, usize)> {
        let mut counts: HashMap<_, usize> = HashMap::default();
        for finding in &self.report.findings {
            *counts.entry((finding.rule(), finding.severity)).or_default() += 1;
        }
        let mut counts: Vec<_> =
            counts.into_iter().map(|((rule, severity), count)| (rule, severity, count)).collect();
        counts.sort_by_key(|&(rule, severity, count)| (severity, Reverse(count), rule.name()));
        counts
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

    /// `25 links not checked`, for the formats that have no line for the verdict.
    pub(super) fn unchecked_links(&self) -> Option<String> {
        let links = self.report.counts.unchecked;
        (links > 0).then(|| format!("{} not checked", count(links, "link")))
    }

    /// `3 old findings left out by --since`, for the formats that have no line for the verdict.
    pub(super) fn old_findings(&self) -> Option<String> {
        let findings = self.report.counts.old;
        (findings > 0).then(|| format!("{} left out by --since", count(findings, "old finding")))
    }

    /// `12 pages, 340 links (20 external): 1 error, 0 warnings in 0.02 s`.
    pub(crate) fn summary(&self) -> String {
        let Report { counts, failures, .. } = self.report;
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
            if_any(counts.old, "old"),
            self.fixed.map(|fixed| format!("{} fixed", grouped(fixed.len()))),
            (!failures.is_empty())
                .then(|| format!("incomplete after {}", count(failures.len(), "failure"))),
            if_any(counts.unverified, "unverified"),
            if_any(counts.unchecked, "not checked"),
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

/// `20 external`, or nothing if there are none.
fn if_any(number: usize, what: &str) -> Option<String> {
    (number > 0).then(|| format!("{} {what}", grouped(number)))
}

/// Relative inside `from`. Outside it, the whole path is easier to read than `../../..`.
pub(super) fn shown_path(path: &Path, from: &Path) -> String {
    match path.starts_with(from) {
        true => paths::relative(path, from),
        false => paths::with_slashes(path),
    }
}

/// The text before a link, the link with its invisible characters shown, and the text after it.
pub(super) fn excerpt(place: &Place) -> [String; 3] {
    let [before, link, after] = place.excerpt.parts().map(|part| part.replace('\t', " "));
    [before, revealed(&link).into_owned(), after]
}

pub(super) fn fingerprint(parts: &[&str]) -> String {
    Sha256::digest(parts.join("\0"))[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The message, and the suggestion if there is one.
pub(super) fn advice(finding: &Finding) -> String {
    match finding.suggestion_for_author() {
        Some(suggestion) if finding.is_certain() => {
            format!("{}; write `{suggestion}`", finding.message())
        }
        Some(suggestion) => format!("{}; did you mean `{suggestion}`?", finding.message()),
        None => finding.message().to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_outside_the_folder_is_shown_whole() {
        let shown = |path: &str| shown_path(Path::new(path), Path::new("/home/me"));
        assert_eq!(shown("/home/me/site/a.html"), "site/a.html");
        assert_eq!(shown("/home/me"), ".");
        assert_eq!(shown("/home/meg/a.html"), "/home/meg/a.html");
    }

    #[test]
    fn a_fingerprint_tells_where_one_part_ends() {
        assert_ne!(fingerprint(&["ab", "c"]), fingerprint(&["a", "bc"]));
    }
}
