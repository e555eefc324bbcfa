//! `--move`, planned or written, and the report of the site as the move leaves it.

use super::baseline::remove_accepted_findings;
use super::{EditMode, Session, SessionOutcome};
use crate::check::Check;
use crate::edit::moving::{self, Move};
use crate::model::{Notice, Progress, paths};
use crate::{Error, project};

impl Session<'_> {
    /// Writes only in [`EditMode::Write`].
    pub(crate) fn move_path<'a>(
        &'a mut self,
        request: &'a Move,
        mode: EditMode,
        progress: &dyn Progress,
    ) -> Result<SessionOutcome<'a>, Error> {
        let root = project::root(&self.settings.options)?;
        let current = paths::current_folder();
        let from = paths::relative(&request.from, &current);
        let to = paths::relative(&request.to, &current);
        let lock = self.lock_if_writing(mode)?;
        // Another move may have rewritten the baseline while this one waited for the lock.
        self.read_baseline()?;
        if let Some(lock) = &lock
            && let Some(notices) = moving::finish_interrupted(&root, &self.setup, request, lock)?
        {
            // The move may have rewritten the baseline.
            self.read_baseline()?;
            let mut outcome = self.check(EditMode::Skip, progress)?;
            outcome.report.notices.insert(0, Notice::InterruptedMoveFinished { from, to });
            outcome.report.notices.extend(notices);
            return Ok(outcome);
        }

        let before = Check::new(&self.setup, progress)?;
        let mut moved = moving::plan(before, request, self.settings.safety)?;
        let mut report = moved.report()?;
        remove_accepted_findings(&mut report);
        let planned = if let Some(lock) = &lock {
            moved.write(lock)?;
            let files = moved.edits.edited_files().count();
            report
                .notices
                .insert(0, Notice::Moved { from, to, links: moved.rewritten_links, files });
            None
        } else {
            Some(moved.edits)
        };
        Ok(SessionOutcome { report, fixed: None, planned, _check: moved.check })
    }
}
