//! Known findings, recorded so that only new ones fail a run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Check;
use crate::extract::data;
use crate::model::{Diagnosis, Format, Notice, readable};
use crate::project::Deployment;
use crate::resolve::{Base, BaseUrl, Target};
use crate::site::atomic;
use crate::{Error, Finding, Report, Rule};

const VERSION: u64 = 1;
const STALE_ENTRIES_SHOWN: usize = 10;

/// One known finding. It has no line number, so that it survives edits to its page.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
struct BaselineEntry {
    file: String,
    rule: String,
    /// Without the site's sub-path, which a preview build may change.
    target: String,
}

impl BaselineEntry {
    fn new(file: &str, diagnosis: &Diagnosis, base_url: &BaseUrl) -> Self {
        let subject = diagnosis.subject();
        let target = match subject.strip_prefix(&*readable(base_url.prefix())) {
            Some(in_site) => format!("/{in_site}"),
            None => subject.to_owned(),
        };
        Self { file: file.to_owned(), rule: diagnosis.problem.rule().to_string(), target }
    }

    fn of_finding(finding: &Finding, check: &Check<'_>) -> Self {
        Self::new(finding.file(), &finding.diagnosis, &check.deployment.own.base_url)
    }

    /// What the entry may have been before the commit or the move renamed its page or its target.
    fn before_renames(&self, deployment: &Deployment, diagnosis: &Diagnosis) -> Vec<Self> {
        let fragment_start = self.target.find('#').unwrap_or(self.target.len());
        let (path, fragment) = self.target.split_at(fragment_start);
        let former_page = former_path(deployment, &format!("/{}", self.file));

        let mut targets = Vec::new();
        if let Some(former_target) = former_path(deployment, path) {
            targets.push(former_target + fragment);
        }
        // A relative link led elsewhere from the page's old folder.
        if let (Some(page), Some(href)) = (&former_page, &diagnosis.href)
            && let Some(former_target) = target_from(page, href, &deployment.own.base_url)
        {
            targets.push(former_target + fragment);
        }
        targets.push(self.target.clone());

        let file = former_page.as_ref().map_or(&*self.file, |page| &page[1..]);
        targets
            .into_iter()
            .map(|target| Self { file: file.to_owned(), rule: self.rule.clone(), target })
            .filter(|entry| entry != self)
            .collect()
    }

    /// Whether the check would report this finding, if the fault were still there.
    fn is_covered_by(&self, check: &Check<'_>, needs_browser: bool) -> bool {
        (!needs_browser || check.setup.browsing.is_some())
            && self.rule_runs_in(check)
            && self.file_is_read_in(&check.deployment)
    }

    fn rule_runs_in(&self, check: &Check<'_>) -> bool {
        let options = &check.setup.options;
        let Ok(rule) = Rule::from_name(&self.rule) else { return false };
        let is_external = self.target.starts_with("http:") || self.target.starts_with("https:");
        let asks_all_urls = check.setup.prober.is_some() && options.since.is_none();
        let has_its_input = match rule {
            Rule::DeadExternal | Rule::UnverifiedExternal => asks_all_urls,
            Rule::RedirectedLink if is_external => asks_all_urls,
            Rule::RemovedUrl | Rule::RemovedAnchor => options.published.is_some(),
            Rule::UntrackedTarget => options.staged,
            _ => true,
        };
        has_its_input && options.levels.is_on(rule)
    }

    fn file_is_read_in(&self, deployment: &Deployment) -> bool {
        // One baseline can hold the findings of a built site and of its repository's Markdown.
        let reads_such_files = if Format::of(self.file.as_bytes()) == Format::Markdown {
            deployment.markdown.is_some()
        } else {
            !deployment.is_markdown_only
        };
        let scope = &deployment.scope;
        let path = format!("/{}", self.file);
        reads_such_files
            && (scope.is_whole_site() || scope.includes_path(deployment.site(), path.as_bytes()))
    }

    /// The entry with the path that a move has given its page.
    fn with_moved_page(&self, deployment: &Deployment) -> Self {
        match deployment.history().new_path(format!("/{}", self.file).as_bytes()) {
            Some(path) => Self { file: readable(&path[1..]).into_owned(), ..self.clone() },
            None => self.clone(),
        }
    }
}

/// The site path that a file had before the commit or the move renamed it.
fn former_path(deployment: &Deployment, path: &str) -> Option<String> {
    Some(readable(deployment.history().former_path(path.as_bytes())?).into_owned())
}

/// The site path that `href` leads to when it stands in `page`.
fn target_from(page: &str, href: &str, base_url: &BaseUrl) -> Option<String> {
    let Target::Own(path) = Base::new(base_url, page.as_bytes(), None).resolve(href) else {
        return None;
    };
    Some(readable(base_url.site_path(&path)?).into_owned())
}

/// The file's JSON.
#[derive(Deserialize)]
struct StoredBaseline {
    findings: Vec<StoredEntry>,
}

#[derive(Serialize, Deserialize)]
struct StoredEntry {
    #[serde(flatten)]
    entry: BaselineEntry,
    #[serde(default, rename = "browser", skip_serializing_if = "std::ops::Not::not")]
    needs_browser: bool,
}

#[derive(PartialEq, Eq)]
pub(crate) struct Baseline {
    pub path: PathBuf,
    /// For each entry, whether only `--browser` finds it.
    entries: BTreeMap<BaselineEntry, bool>,
}

impl Baseline {
    pub(crate) fn empty(path: &Path) -> Self {
        Self { path: path.to_owned(), entries: BTreeMap::new() }
    }

    /// `bytes` are the content of the file at `path`.
    pub(crate) fn parse(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        let stored: StoredBaseline = data::versioned(&data::text(bytes), "baseline", VERSION)
            .map_err(|cause| Error::in_file(path, cause))?;
        let entries = stored.findings.into_iter().map(|it| (it.entry, it.needs_browser));
        Ok(Self { path: path.to_owned(), entries: entries.collect() })
    }

    pub(super) fn has(&self, deployment: &Deployment, file: &str, diagnosis: &Diagnosis) -> bool {
        let entry = BaselineEntry::new(file, diagnosis, &deployment.own.base_url);
        self.entries.contains_key(&entry)
            || entry
                .before_renames(deployment, diagnosis)
                .iter()
                .any(|entry| self.entries.contains_key(entry))
    }

    /// Records the report's findings, and marks them so. Entries that the check does not cover stay.
    pub(crate) fn update(&self, check: &Check<'_>, report: &mut Report) -> Result<(), Error> {
        if !report.failures.is_empty() {
            report.notices.push(Notice::BaselineNotUpdated { path: self.path.clone() });
            return Ok(());
        }
        let mut entries = self.entries.clone();
        entries.retain(|entry, &mut needs_browser| !entry.is_covered_by(check, needs_browser));
        for finding in &report.findings {
            entries.insert(BaselineEntry::of_finding(finding, check), finding.is_from_browser);
        }
        let updated = Self { path: self.path.clone(), entries };
        atomic::write(&self.path, updated.text().as_bytes())
            .map_err(|error| Error::in_file(&self.path, error))?;
        for finding in &mut report.findings {
            finding.is_in_baseline = true;
        }
        let findings = report.findings.len();
        report.notices.push(Notice::BaselineRecorded { path: self.path.clone(), findings });
        Ok(())
    }

    /// The file's content, with an entry to a line.
    pub(crate) fn text(&self) -> String {
        let lines = self.entries.iter().flat_map(|(entry, &needs_browser)| {
            let line = serde_json::to_string(&StoredEntry { entry: entry.clone(), needs_browser });
            line.map(|line| format!("\n    {line}"))
        });
        format!(
            "{{\n  \"version\": {VERSION},\n  \"findings\": [{}\n  ]\n}}\n",
            Vec::from_iter(lines).join(",")
        )
    }

    /// The entries that the report has under a new name, each as the old entry and the new one.
    fn renamed_entries(
        &self,
        check: &Check<'_>,
        report: &Report,
    ) -> Vec<(BaselineEntry, BaselineEntry)> {
        let mut renamed = Vec::new();
        for finding in report.findings.iter().filter(|finding| finding.is_in_baseline) {
            let new = BaselineEntry::of_finding(finding, check);
            if self.entries.contains_key(&new) {
                continue;
            }
            let candidates = new.before_renames(&check.deployment, &finding.diagnosis);
            if let Some(old) = candidates.into_iter().find(|old| self.entries.contains_key(old)) {
                renamed.push((old, new));
            }
        }
        renamed
    }

    /// The baseline after the renames in the check's history. `None` if they change no entry.
    pub(crate) fn after_move(&self, check: &Check<'_>, report: &Report) -> Option<Self> {
        let renamed = foldhash::HashMap::from_iter(self.renamed_entries(check, report));
        let mut entries = BTreeMap::new();
        for (entry, &needs_browser) in &self.entries {
            let moved = match renamed.get(entry) {
                Some(new) => new.clone(),
                // Entries that this run does not find, such as those of `--external`, follow their page too.
                None => entry.with_moved_page(&check.deployment),
            };
            entries.insert(moved, needs_browser);
        }
        (entries != self.entries).then(|| Self { path: self.path.clone(), entries })
    }

    /// Adds notices for the entries that no longer occur, or that occur under a new name.
    pub(crate) fn note_stale_entries(&self, check: &Check<'_>, report: &mut Report) {
        let mut found: foldhash::HashSet<_> =
            report.findings.iter().map(|it| BaselineEntry::of_finding(it, check)).collect();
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
            .filter(|&(entry, &needs_browser)| {
                !found.contains(entry) && entry.is_covered_by(check, needs_browser)
            })
            .map(|(entry, _)| entry)
            .collect();
        if stale.is_empty() || !report.failures.is_empty() {
            return;
        }
        report.notices.push(Notice::BaselineHasStaleEntries {
            path: self.path.clone(),
            entries: stale.len(),
        });
        let shown = stale.iter().take(STALE_ENTRIES_SHOWN);
        report.notices.extend(shown.map(|BaselineEntry { file, rule, target }| {
            Notice::StaleBaselineEntry {
                file: file.clone(),
                rule: rule.clone(),
                target: target.clone(),
            }
        }));
    }
}
