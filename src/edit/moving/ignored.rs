//! Keeps a move from changing what git ignores. The next `git add -A` would delete a file that has
//! come under an ignore rule, and publish one that has left its rule.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Move, refusal};
use crate::Error;
use crate::model::{Notice, paths};
use crate::site::{IgnoreRule, matching_ignore_rules, relocated, tracked_files};

/// Gives a notice if the user has named an ignored file or folder, and so means to take it out.
pub(super) fn check_ignore_rules(request: &Move) -> Result<Option<Notice>, Error> {
    let Move { from, to } = request;
    let Some(top) = from.parent().and_then(paths::repository_root) else { return Ok(None) };
    if from.ends_with(".gitignore") || to.ends_with(".gitignore") {
        return Err(refusal(from, "the move would change what git ignores"));
    }
    let old_paths = files_in(from);
    let new_paths: Vec<_> = old_paths.iter().filter_map(|it| relocated(it, from, to)).collect();
    // The rules for the two named paths come last. An empty name asks about a folder.
    let to_as_asked = if from.is_dir() { to.join("") } else { to.clone() };
    let mut old_rules = matching_ignore_rules(top, old_paths.iter().chain([from]))?;
    let mut new_rules = matching_ignore_rules(top, new_paths.iter().chain([&to_as_asked]))?;
    let is_from_ignored = old_rules.pop().flatten().is_some_and(|rule| rule.ignores());
    let rule_for_to = new_rules.pop().flatten().filter(IgnoreRule::ignores);
    let tracked = tracked_files(top, from)?;

    let mut notice = None;
    for ((path, old_rule), new_rule) in old_paths.iter().zip(old_rules).zip(new_rules) {
        // A `.gitignore` inside the folder moves along, though git cannot see it at the new place yet.
        let moves_along = old_rule.as_ref().is_some_and(|rule| rule.file.starts_with(from));
        let new_rule =
            if moves_along { rule_for_to.clone().or(old_rule.clone()) } else { new_rule };
        let is_tracked = tracked.contains(path);
        let old_rule = old_rule.filter(|rule| rule.ignores() && !is_tracked);
        match (old_rule, new_rule.filter(IgnoreRule::ignores)) {
            // A change of spelling is recorded in git's index, so the file stays tracked.
            (None, Some(_)) if is_tracked && request.changes_only_spelling() => {}
            (None, Some(rule)) => {
                let cause = format_args!("git would ignore it at its new path, by {rule}");
                return Err(refusal(path, cause));
            }
            (Some(_), None) if is_from_ignored => {
                let file = paths::relative(to, &paths::current_folder());
                notice = Some(Notice::NoLongerIgnored { file });
            }
            (Some(rule), None) => {
                let cause = format_args!(
                    "git ignores it by {rule}, and would not at its new path; add a rule for that first"
                );
                return Err(refusal(path, cause));
            }
            _ => {}
        }
    }
    Ok(notice)
}

/// Everything that moves, including the files that the site does not list.
fn files_in(path: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(path).into_iter().filter_entry(|entry| entry.file_name() != ".git");
    let files = entries.flatten().filter(|entry| !entry.file_type().is_dir());
    let mut files: Vec<_> = files.map(|entry| entry.path().to_owned()).collect();
    files.sort_unstable();
    files
}
