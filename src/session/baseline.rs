//! Reads the baseline for a session, and applies it to a report.

use std::path::PathBuf;

use super::Session;
use crate::check::{Baseline, Check};
use crate::site::own_file::{self, FileVersion};
use crate::{Error, Report};

/// Where the baseline is, or would be.
pub(crate) struct BaselineFile {
    pub path: PathBuf,
    /// A flag or the config names the file, so its absence is an error.
    pub is_named: bool,
    /// `--update-baseline`.
    pub is_updated: bool,
}

impl Session<'_> {
    pub(super) fn read_baseline(&mut self) -> Result<(), Error> {
        let Some(file) = &self.settings.baseline else { return Ok(()) };
        // A pipe gives its content only once.
        if self.setup.filter.baseline.is_some() && own_file::is_open_stream(&file.path) {
            return Ok(());
        }
        // An update rewrites the file on disk, so it must start from that file.
        let version = if !self.settings.options.staged || file.is_updated {
            FileVersion::OnDisk
        } else if file.is_named {
            FileVersion::StagedOrElseOnDisk
        } else {
            FileVersion::Staged
        };
        self.setup.filter.baseline = match own_file::read(&file.path, version, &mut self.notices)? {
            Some(bytes) => Some(Baseline::parse(&file.path, &bytes)?),
            None if file.is_updated && file.path.is_file() => {
                let cause =
                    "this would replace a file whose name has another letter case; rename it";
                return Err(Error::in_file(&file.path, cause));
            }
            None if file.is_updated => Some(Baseline::empty(&file.path)),
            None if file.is_named => {
                let cause = "no such baseline; --update-baseline creates it";
                return Err(Error::in_file(&file.path, cause));
            }
            None => None,
        };
        Ok(())
    }

    /// Updates the baseline or notes its stale entries, and then takes its findings out of the report.
    pub(super) fn apply_baseline(
        &self,
        check: &Check<'_>,
        report: &mut Report,
    ) -> Result<(), Error> {
        if let Some(baseline) = &self.setup.filter.baseline {
            if self.settings.baseline.as_ref().is_some_and(|file| file.is_updated) {
                baseline.update(check, report)?;
            } else {
                baseline.note_stale_entries(check, report);
            }
        }
        remove_accepted_findings(report);
        Ok(())
    }
}

/// Takes out and counts the findings that are in the baseline, and those that `--since` shows to be old.
pub(super) fn remove_accepted_findings(report: &mut Report) {
    let all = report.findings.len();
    report.findings.retain(|finding| !finding.is_in_baseline);
    report.counts.baselined = all - report.findings.len();
    report.findings.retain(|finding| !finding.is_old);
    report.counts.old = all - report.counts.baselined - report.findings.len();
}
