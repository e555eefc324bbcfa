//! A single check, with its fixes counted, planned or written.

use super::{Session, SessionOutcome};
use crate::check::Check;
use crate::edit::{self, EditLock, FixPlan, FixPolicy};
use crate::model::{Notice, Progress, paths};
use crate::{Error, Finding, Report};

/// What becomes of the fixes, or of a move's edits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum EditMode {
    /// They are not worked out at all.
    Skip,
    /// The report says how many findings `--fix` would fix.
    Count,
    /// `--diff`.
    Plan,
    /// `--fix`, or a move.
    Write,
}

impl Session<'_> {
    /// Checks the site, traces the findings to their sources, works out the fixes as far as `mode`
    /// asks, and applies the baseline.
    pub(crate) fn check(
        &self,
        mode: EditMode,
        progress: &dyn Progress,
    ) -> Result<SessionOutcome<'_>, Error> {
        // A server's pages can be fixed only in their sources.
        let is_fixable = self.settings.options.crawl.is_none() || !self.settings.sources.is_empty();
        let mode = if is_fixable { mode } else { EditMode::Skip };
        let lock = self.lock_if_writing(mode)?;
        let mut check = Check::new(&self.setup, progress)?;
        let mut report = self.traced_report(&check);
        let needs_fixes = match mode {
            EditMode::Skip => false,
            EditMode::Count => report.findings.iter().any(is_new_and_certain),
            EditMode::Plan | EditMode::Write => true,
        };
        if !needs_fixes {
            self.finish_report(&check, &mut report)?;
            return Ok(SessionOutcome { report, fixed: None, planned: None, _check: check });
        }

        let policy = FixPolicy {
            safety: self.settings.safety,
            sources: &self.settings.sources,
            traced: &|check| self.traced_report(check),
        };
        let mut fixes = edit::plan_fixes(&mut check, &policy)?;
        let is_baseline_updated = self.settings.baseline.as_ref().is_some_and(|it| it.is_updated);
        if mode != EditMode::Count && !is_baseline_updated {
            fixes.notices.extend(edit::follow_renames_in_baseline(&check, &mut fixes.edits));
        }
        let mut fixed = None;
        if let Some(lock) = &lock {
            fixed = Some(self.write_fixes(&fixes, lock, &mut check, &mut report, progress)?);
        }
        if mode != EditMode::Count {
            report.notices.extend_from_slice(&fixes.notices);
        }
        self.finish_report(&check, &mut report)?;
        if report.notices.iter().any(|it| matches!(it, Notice::BaselineFollowsRenames { .. })) {
            report.notices.retain(|it| !matches!(it, Notice::BaselineHasOldNames { .. }));
        }
        report.fixable = fixes.count_in(&report);
        if mode == EditMode::Count && report.fixable > 0 {
            report.notices.extend(self.how_to_fix_staged());
        }
        let planned = (mode == EditMode::Plan).then_some(fixes.edits);
        Ok(SessionOutcome { report, fixed, planned, _check: check })
    }

    /// Whoever is stopped by a hook does not see its flags. And after `git commit -a` has failed,
    /// nothing is staged.
    fn how_to_fix_staged(&self) -> Option<Notice> {
        let options = &self.settings.options;
        let subject = if options.markdown {
            "--markdown".to_owned()
        } else {
            paths::relative(&paths::absolute(&options.root), &paths::current_folder())
        };
        options.staged.then_some(Notice::HowToFixStaged { subject })
    }

    pub(super) fn lock_if_writing(&self, mode: EditMode) -> Result<Option<EditLock>, Error> {
        (mode == EditMode::Write).then(|| EditLock::acquire(&self.settings.options)).transpose()
    }

    /// Writes the files, brings the report up to date, and returns the findings that are fixed.
    fn write_fixes(
        &self,
        fixes: &FixPlan,
        lock: &EditLock,
        check: &mut Check<'_>,
        report: &mut Report,
        progress: &dyn Progress,
    ) -> Result<Vec<Finding>, Error> {
        let (fixed, failures) = fixes.write(check, lock)?;
        if self.settings.options.staged {
            // The report is about git's index, which stays as it was until the files are added.
            if failures.is_empty() {
                let current = paths::current_folder();
                let files = fixes.edits.edited_files().map(|path| paths::relative(path, &current));
                report.notices.extend(files.map(|file| Notice::FixNotStaged { file }));
            }
        } else if !fixed.is_empty() {
            check.browse_again(progress);
            *report = self.traced_report(check);
        }
        if let Some(generator) = check.deployment.generator
            && generator.hydrates
            && !fixed.is_empty()
        {
            report.notices.push(Notice::FixNeedsRebuild { generator: generator.name });
        }
        report.failures.extend(failures);
        Ok(fixed)
    }
}

fn is_new_and_certain(finding: &Finding) -> bool {
    finding.is_certain() && !finding.is_in_baseline && !finding.is_old
}
