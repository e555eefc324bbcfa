//! Known findings, recorded so that only new ones fail a run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::extract::data;
use crate::model::wording::{count, grouped};
use crate::site::atomic;
use crate::{Error, Finding, Report, Rule};

const VERSION: u64 = 1;
const STALE_ENTRIES_SHOWN: usize = 10;

/// No line number, so that an entry survives edits to its page.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    file: String,
    rule: String,
    target: String,
}

impl Entry {
    /// The target is without the site's sub-path, which a preview build may change.
    fn of(finding: &Finding, prefix: &str) -> Self {
        let in_site = finding.subject().strip_prefix(prefix).map(|rest| format!("/{rest}"));
        let (file, target) =
            (finding.file().to_owned(), in_site.unwrap_or_else(|| finding.subject().to_owned()));
        Self { file, rule: finding.rule().to_string(), target }
    }
}

#[derive(Deserialize)]
struct Stored {
    findings: BTreeSet<Entry>,
}

pub(crate) struct Baseline {
    pub path: PathBuf,
    entries: BTreeSet<Entry>,
}

impl Baseline {
    pub(crate) fn empty(path: &Path) -> Self {
        Self { path: path.to_owned(), entries: BTreeSet::new() }
    }

    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        let stored: Stored = data::versioned(&data::read(path)?, "baseline", VERSION)
            .map_err(|cause| Error::in_file(path, cause))?;
        Ok(Self { path: path.to_owned(), entries: stored.findings })
    }

    /// Records the report's findings. Entries of rules that this run did not `cover` stay.
    pub(crate) fn update(
        &mut self,
        report: &mut Report,
        covers: &dyn Fn(Rule) -> bool,
    ) -> Result<(), Error> {
        let name = self.path.display();
        if !report.failures.is_empty() {
            report
                .notices
                .push(format!("{name} is left as it was, since not everything could be checked"));
            return Ok(());
        }
        self.entries.retain(|entry| !is_covered(entry, covers));
        self.entries
            .extend(report.findings.iter().map(|finding| Entry::of(finding, &report.prefix)));
        let lines = self
            .entries
            .iter()
            .map(|entry| serde_json::to_string(entry).map(|line| format!("\n    {line}")));
        let lines = lines
            .collect::<Result<Vec<_>, _>>()
            .map_err(|error| Error::in_file(&self.path, error))?;
        let text = format!(
            "{{\n  \"version\": {VERSION},\n  \"findings\": [{}\n  ]\n}}\n",
            lines.join(",")
        );
        atomic::write(&self.path, text.as_bytes())
            .map_err(|error| Error::in_file(&self.path, error))?;
        report
            .notices
            .push(format!("recorded {} in {name}", count(report.findings.len(), "finding")));
        Ok(())
    }

    /// Takes the known findings out of the report, and tells of entries that no longer occur.
    pub(crate) fn apply(&self, report: &mut Report, covers: &dyn Fn(Rule) -> bool) {
        let mut stale: BTreeSet<_> =
            self.entries.iter().filter(|entry| is_covered(entry, covers)).collect();
        let before = report.findings.len();
        report.findings.retain(|finding| {
            let entry = Entry::of(finding, &report.prefix);
            stale.remove(&entry);
            !self.entries.contains(&entry)
        });
        report.counts.baselined = before - report.findings.len();
        if stale.is_empty() || !report.failures.is_empty() {
            return;
        }
        report.notices.push(format!(
            "{}: {} of its entries no longer occur; --update-baseline removes them",
            self.path.display(),
            grouped(stale.len()),
        ));
        let shown = stale.iter().take(STALE_ENTRIES_SHOWN);
        report.notices.extend(shown.map(|Entry { file, rule, target }| {
            format!("no longer occurs: {file}: {rule} {target}")
        }));
    }
}

fn is_covered(entry: &Entry, covers: &dyn Fn(Rule) -> bool) -> bool {
    Rule::from_name(&entry.rule).is_ok_and(covers)
}
