//! Known findings, recorded so that only new ones fail a run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Check;
use crate::extract::data;
use crate::model::{Diagnosis, Format, Notice, readable};
use crate::project::Deployment;
use crate::resolve::{Base, BaseUrl, Target};
use crate::site::atomic;
use crate::{Error, Report, Rule};

const VERSION: u64 = 1;
const STALE_ENTRIES_SHOWN: usize = 10;

/// No line number, so that an entry survives edits to its page.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
struct Entry {
    file: String,
    rule: String,
    target: String,
}

impl Entry {
    /// The target is without the site's sub-path, which a preview build may change.
    fn new(file: &str, diagnosis: &Diagnosis, base_url: &BaseUrl) -> Self {
        let subject = diagnosis.subject();
        let in_site =
            subject.strip_prefix(&*readable(base_url.prefix())).map(|rest| format!("/{rest}"));
        let target = in_site.unwrap_or_else(|| subject.to_owned());
        Self { file: file.to_owned(), rule: diagnosis.problem.rule().to_string(), target }
    }

    /// What the entry may have been before the commit or the move renamed its page or its target.
    fn before_renames(&self, deployment: &Deployment, diagnosis: &Diagnosis) -> Vec<Self> {
        let former = |path: &str| {
            deployment
                .history()
                .former_path(path.as_bytes())
                .map(|path| readable(path).into_owned())
        };
        let (path, fragment) =
            self.target.split_at(self.target.find('#').unwrap_or(self.target.len()));
        let former_page = former(&format!("/{}", self.file));
        // A relative link led elsewhere from the page's old folder.
        let from_former_page =
            former_page.as_ref().zip(diagnosis.href.as_ref()).and_then(|(page, href)| {
                let base_url = &deployment.own.base_url;
                let Target::Own(path) = Base::new(base_url, page.as_bytes(), None).resolve(href)
                else {
                    return None;
                };
                Some(readable(base_url.site_path(&path)?).into_owned())
            });
        let targets =
            [former(path), from_former_page].into_iter().flatten().map(|path| path + fragment);
        let file = former_page.map_or(self.file.clone(), |page| page[1..].to_owned());
        let entries = targets.chain([self.target.clone()]).map(|target| Self {
            file: file.clone(),
            rule: self.rule.clone(),
            target,
        });
        entries.filter(|entry| entry != self).collect()
    }

    /// Whether the check would find it, if it were still there.
    fn is_covered_by(&self, check: &Check<'_>) -> bool {
        let (options, deployment) = (check.setup.options, &check.deployment);
        let is_external = self.target.starts_with("http:") || self.target.starts_with("https:");
        let rule_runs = |rule| match rule {
            Rule::DeadExternal | Rule::UnverifiedExternal => check.setup.prober.is_some(),
            Rule::RedirectedLink if is_external => check.setup.prober.is_some(),
            Rule::RemovedUrl | Rule::RemovedAnchor => options.published.is_some(),
            Rule::UntrackedTarget => options.staged,
            _ => true,
        };
        // One baseline can hold the findings of a built site and of its repository's Markdown.
        let is_markdown = Format::of(self.file.as_bytes()) == Format::Markdown;
        let file_is_read =
            if is_markdown { deployment.markdown.is_some() } else { !deployment.is_markdown_only };
        let is_named = || {
            deployment.scope.includes_path(deployment.site(), format!("/{}", self.file).as_bytes())
        };
        Rule::from_name(&self.rule).is_ok_and(|rule| options.levels.is_on(rule) && rule_runs(rule))
            && file_is_read
            && (deployment.scope.is_whole_site() || is_named())
    }
}

fn entries_of<'a>(report: &'a Report, check: &'a Check<'_>) -> impl Iterator<Item = Entry> {
    report.findings.iter().map(|finding| {
        Entry::new(finding.file(), &finding.diagnosis, &check.deployment.own.base_url)
    })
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

    /// `bytes` are the content of the file at `path`.
    pub(crate) fn parse(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        let stored: Stored = data::versioned(&data::text(bytes), "baseline", VERSION)
            .map_err(|cause| Error::in_file(path, cause))?;
        Ok(Self { path: path.to_owned(), entries: stored.findings })
    }

    pub(super) fn has(&self, deployment: &Deployment, file: &str, diagnosis: &Diagnosis) -> bool {
        let entry = Entry::new(file, diagnosis, &deployment.own.base_url);
        self.entries.contains(&entry)
            || entry
                .before_renames(deployment, diagnosis)
                .iter()
                .any(|entry| self.entries.contains(entry))
    }

    /// Records the report's findings, and marks them so. Entries that the check does not cover stay.
    pub(crate) fn update(&self, check: &Check<'_>, report: &mut Report) -> Result<(), Error> {
        if !report.failures.is_empty() {
            report.notices.push(Notice::BaselineNotUpdated { path: self.path.clone() });
            return Ok(());
        }
        let kept = self.entries.iter().filter(|entry| !entry.is_covered_by(check)).cloned();
        let updated = Self {
            path: self.path.clone(),
            entries: kept.chain(entries_of(report, check)).collect(),
        };
        atomic::write(&self.path, updated.text().as_bytes())
            .map_err(|error| Error::in_file(&self.path, error))?;
        report.findings.iter_mut().for_each(|finding| finding.is_in_baseline = true);
        let findings = report.findings.len();
        report.notices.push(Notice::BaselineRecorded { path: self.path.clone(), findings });
        Ok(())
    }

    /// The file's content, with an entry to a line.
    pub(crate) fn text(&self) -> String {
        let lines =
            self.entries.iter().flat_map(serde_json::to_string).map(|line| format!("\n    {line}"));
        format!(
            "{{\n  \"version\": {VERSION},\n  \"findings\": [{}\n  ]\n}}\n",
            Vec::from_iter(lines).join(",")
        )
    }

    /// Each entry that a finding of the report had before a rename, and the one that it has now.
    fn renamed_entries(&self, check: &Check<'_>, report: &Report) -> Vec<(Entry, Entry)> {
        let accepted = entries_of(report, check)
            .zip(&report.findings)
            .filter(|(entry, finding)| finding.is_in_baseline && !self.entries.contains(entry));
        let with_old = |(entry, finding): (Entry, &crate::Finding)| {
            let old = entry
                .before_renames(&check.deployment, &finding.diagnosis)
                .into_iter()
                .find(|old| self.entries.contains(old));
            Some((old?, entry))
        };
        accepted.filter_map(with_old).collect()
    }

    /// The baseline after a move that the check has made, unless that changes nothing in it.
    pub(crate) fn after_move(&self, check: &Check<'_>, report: &Report) -> Option<Self> {
        let history = check.deployment.history();
        let renamed: foldhash::HashMap<_, _> =
            self.renamed_entries(check, report).into_iter().collect();
        // Entries that this run does not find, such as those of `--external`, follow their page too.
        let follow = |entry: &Entry| {
            renamed.get(entry).cloned().unwrap_or_else(|| {
                let file = history
                    .new_path(format!("/{}", entry.file).as_bytes())
                    .map(|path| readable(&path[1..]).into_owned());
                Entry { file: file.unwrap_or_else(|| entry.file.clone()), ..entry.clone() }
            })
        };
        let entries: BTreeSet<_> = self.entries.iter().map(follow).collect();
        (entries != self.entries).then(|| Self { path: self.path.clone(), entries })
    }

    pub(crate) fn note_stale_entries(&self, check: &Check<'_>, report: &mut Report) {
        let mut found: foldhash::HashSet<_> = entries_of(report, check).collect();
        let renamed = self.renamed_entries(check, report);
        if !renamed.is_empty() {
            report.notices.push(Notice::BaselineHasOldNames {
                path: self.path.clone(),
                findings: renamed.len(),
            });
        }
        found.extend(renamed.into_iter().map(|(old, _)| old));
        let stale: Vec<_> = self
            .entries
            .iter()
            .filter(|entry| !found.contains(entry) && entry.is_covered_by(check))
            .collect();
        if stale.is_empty() || !report.failures.is_empty() {
            return;
        }
        report.notices.push(Notice::BaselineHasStaleEntries {
            path: self.path.clone(),
            entries: stale.len(),
        });
        let shown = stale.iter().take(STALE_ENTRIES_SHOWN);
        report.notices.extend(shown.map(|Entry { file, rule, target }| {
            Notice::StaleBaselineEntry {
                file: file.clone(),
                rule: rule.clone(),
                target: target.clone(),
            }
        }));
    }
}
