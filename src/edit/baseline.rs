//! With `--fix`, the entries of the baseline follow the files that git shows to be renamed.

use super::guard::{RefusalReason, baseline_patch};
use super::plan::EditPlan;
use crate::check::{Baseline, Check};
use crate::model::{Notice, paths};
use crate::site::{Disk, Storage};

/// Adds the baseline's new content to the plan, if a rename changes it. `check` has all fixes.
pub(crate) fn follow_renames_in_baseline(check: &Check<'_>, plan: &mut EditPlan) -> Option<Notice> {
    let baseline = check.setup.filter.baseline.as_ref()?;
    // A baseline can also come through a pipe.
    if !check.deployment.history().has_removals() || !baseline.path.is_file() {
        return None;
    }
    let renamed = baseline.after_move(check, &check.report())?;
    let path = paths::absolute(&baseline.path);
    let patch = if is_as_on_disk(baseline) {
        baseline_patch(&baseline.path, check.setup.options, renamed.text().into_bytes())
    } else if check.setup.options.staged {
        Err(RefusalReason::DiffersFromStaged)
    } else {
        Err(RefusalReason::ChangedSinceRead)
    };
    Some(match patch {
        Ok(patch) => {
            plan.add(&path, patch);
            Notice::BaselineFollowsRenames { path: baseline.path.clone() }
        }
        Err(reason) => Notice::NotFixed {
            file: paths::relative(&path, &paths::current_folder()),
            reason: reason.to_string(),
        },
    })
}

/// With `--staged` the entries come from git's index, and the file on disk may have others.
fn is_as_on_disk(baseline: &Baseline) -> bool {
    let mut bytes = Vec::new();
    Disk.read(&baseline.path, &mut bytes).is_ok()
        && Baseline::parse(&baseline.path, &bytes).is_ok_and(|on_disk| on_disk == *baseline)
}
