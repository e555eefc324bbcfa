//! Changes links in files, for `--fix`, `--diff` and `--move`.
//!
//! `fixing` and `moving` only decide which links get which text. Both then take the same steps:
//!
//! 1. `guard` tells whether a file may be edited, and `splice` turns its edits into a patch of its
//!    bytes.
//! 2. `plan` lays the patches over the site, where a check can read them.
//! 3. `verify` lists the links that work on disk and are broken with the plan.
//! 4. `plan` writes each file, unless it has changed on disk. Or `diff` prints the plan.
//!
//! A run that writes holds the project's `lock` from before it reads the site.

mod baseline;
mod diff;
mod fixing;
mod guard;
mod lock;
pub(crate) mod moving;
mod plan;
mod replace;
mod splice;
mod verify;

pub(crate) use self::baseline::follow_renames_in_baseline;
pub(crate) use self::diff::write_diff;
pub(crate) use self::fixing::{FixPlan, FixPolicy, plan_fixes};
pub(crate) use self::lock::EditLock;
pub(crate) use self::plan::EditPlan;
