//! Writes a move. A journal is written first, so that a run that is killed can be finished.
//!
//! The files are edited where they are, and the rename is the last step.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Move, refusal};
use crate::Error;
use crate::check::CheckSetup;
use crate::edit::guard::WritableArea;
use crate::edit::lock::EditLock;
use crate::edit::plan::{EditPlan, FileVersions};
use crate::edit::replace::{Replacement, replace_files};
use crate::model::{Notice, digest_of_bytes, interrupt, paths};
use crate::site::boundary::ProjectBoundary;
use crate::site::{self, Disk, EntryKind, Patch, Storage, atomic, patched};

const NAME_IN_GIT_FOLDER: &str = "linkproof-move.json";
const NAME_IN_SITE: &str = ".linkproof-move.json";

/// A stored format: `fixtures/released/journal-1.json` must always open.
#[derive(Serialize, Deserialize)]
struct Journal {
    request: Move,
    files: Vec<JournalEntry>,
}

/// One file to rewrite, at the path that it has before the move.
#[derive(Serialize, Deserialize)]
struct JournalEntry {
    path: PathBuf,
    /// The digests of the file's bytes without and with the patch.
    before: u64,
    after: u64,
    patch: Patch,
}

/// Where a new journal is kept: in `.git` if there is one, since nothing there is published.
fn journal_path(root: &Path) -> PathBuf {
    atomic::git_folder(root).map_or(root.join(NAME_IN_SITE), |git| git.join(NAME_IN_GIT_FOLDER))
}

fn find_journal(root: &Path) -> Option<PathBuf> {
    [root.join(NAME_IN_SITE), journal_path(root)].into_iter().find(|path| path.is_file())
}

fn remove_journal(path: &Path) -> Result<(), Error> {
    std::fs::remove_file(path).map_err(|error| Error::in_file(path, error))
}

/// The bytes of a regular file. A journal could name a pipe, which would block for ever.
fn read_regular(path: &Path) -> Option<Vec<u8>> {
    let (real, EntryKind::File) = Disk.follow(path)? else { return None };
    let mut bytes = Vec::new();
    Disk.read(&real, &mut bytes).ok()?;
    Some(bytes)
}

impl Journal {
    fn read(path: &Path) -> Result<Self, Error> {
        // The parser's message could quote the file, which may be a link to someone's secrets.
        let bytes = if path.is_symlink() { None } else { read_regular(path) };
        bytes
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .ok_or_else(|| Error::in_file(path, "this is no journal of a move; delete it"))
    }

    /// True if some links are rewritten and the rename is not done. False if the run was killed
    /// before its first step or after its last, or if the user has restored the files since.
    fn is_half_done(&self) -> bool {
        site::exists_as_spelled(&self.request.from)
            && self.files.iter().any(|entry| {
                read_regular(&entry.path).is_some_and(|it| digest_of_bytes(&it) == entry.after)
            })
    }

    fn notice(&self, path: &Path) -> Notice {
        let current = paths::current_folder();
        Notice::UnfinishedMove {
            journal: paths::relative(path, &current),
            from: paths::relative(&self.request.from, &current),
            to: paths::relative(&self.request.to, &current),
        }
    }

    /// A journal may have come with a stranger's checkout, so it can name any file.
    fn check_places(&self, root: &Path, setup: &CheckSetup<'_>) -> Result<(), Error> {
        self.request.check_places(root, setup.options)?;
        let area = WritableArea::new(root, setup.options, &[]);
        let baseline = setup.filter.baseline.as_ref().map(|baseline| &baseline.path);
        let boundary = ProjectBoundary::of(setup.options);
        for JournalEntry { path, .. } in &self.files {
            let is_baseline = baseline
                .is_some_and(|it| paths::absolute(it) == *path && boundary.check_links(it).is_ok());
            if !is_baseline {
                area.check(path).map_err(|reason| {
                    refusal(path, format_args!("the journal of a move names it, but {reason}"))
                })?;
            }
        }
        Ok(())
    }
}

/// What has become of a file that a journal names.
enum EntryState {
    Edited,
    NotEdited(FileVersions),
    ChangedByUser,
}

impl JournalEntry {
    fn state(&self) -> EntryState {
        let Some(before) = read_regular(&self.path) else { return EntryState::ChangedByUser };
        let digest = digest_of_bytes(&before);
        match patched(&before, &self.patch) {
            Some(after) if digest == self.before => {
                EntryState::NotEdited(FileVersions { before, after })
            }
            _ if digest == self.after => EntryState::Edited,
            _ => EntryState::ChangedByUser,
        }
    }
}

/// Makes the edits that are not made yet. Returns a notice for each file that is left as the user changed it.
fn finish_edits(entries: &[JournalEntry]) -> Result<Vec<Notice>, Error> {
    let states: Vec<_> = entries.iter().map(JournalEntry::state).collect();
    let mut edits = Vec::new();
    let mut notices = Vec::new();
    for (entry, state) in entries.iter().zip(&states) {
        match state {
            EntryState::Edited => {}
            EntryState::NotEdited(versions) => edits.push(versions.edit(&entry.path)),
            EntryState::ChangedByUser => {
                let file = paths::relative(&entry.path, &paths::current_folder());
                notices.push(Notice::ChangedSinceMoveBegan { file });
            }
        }
    }
    write_files(&edits).into_iter().collect::<Result<(), _>>()?;
    Ok(notices)
}

fn write_files(replacements: &[Replacement<'_>]) -> Vec<Result<(), Error>> {
    (replacements.iter().zip(replace_files(replacements)))
        .map(|(file, outcome)| outcome.map_err(|error| Error::in_file(file.path, error)))
        .collect()
}

/// For any check of the site in `root`: a move that was cut off explains its broken links.
pub(crate) fn notice_if_unfinished(root: &Path) -> Option<Notice> {
    let path = find_journal(root)?;
    let journal = Journal::read(&path).ok()?;
    // Even a journal with nothing left to do must not be published with the site.
    (path.ends_with(NAME_IN_SITE) || journal.is_half_done()).then(|| journal.notice(&path))
}

/// Other edits would keep the journal's patches from fitting.
pub(crate) fn refuse_if_unfinished(root: &Path) -> Result<(), Error> {
    let Some(path) = find_journal(root) else { return Ok(()) };
    match Journal::read(&path) {
        Ok(journal) if journal.is_half_done() => Err(Error::new(journal.notice(&path).to_string())),
        _ => Ok(()),
    }
}

/// Finishes the move if an earlier run began it, and then returns what the user must be told.
pub(crate) fn finish_interrupted(
    root: &Path,
    setup: &CheckSetup<'_>,
    request: &Move,
    _lock: &EditLock,
) -> Result<Option<Vec<Notice>>, Error> {
    let Some(path) = find_journal(root) else { return Ok(None) };
    let journal = Journal::read(&path)?;
    let is_same_move = journal.request == *request;
    let is_renamed =
        !site::exists_as_spelled(&request.from) && site::exists_as_spelled(&request.to);
    if !(journal.is_half_done() || is_same_move && is_renamed) {
        remove_journal(&path)?;
        return Ok(None);
    }
    if !is_same_move {
        return Err(Error::new(journal.notice(&path).to_string()));
    }
    journal.check_places(root, setup)?;
    let _finish_before_ctrl_c = interrupt::guard();
    let mut notices = Vec::new();
    if !is_renamed {
        notices = finish_edits(&journal.files)?;
        request.rename()?;
    }
    conclude(request, &path)?;
    Ok(Some(notices))
}

pub(super) fn carry_out(root: &Path, request: &Move, plan: &EditPlan) -> Result<(), Error> {
    let paths: Vec<_> = plan.edited_files().collect();
    let files = paths
        .into_par_iter()
        .map(|path| Ok((path, plan.versions(path).map_err(|error| refusal(path, error))?)))
        .collect::<Result<Vec<_>, Error>>()?;
    let _finish_before_ctrl_c = interrupt::guard();
    let journal_path = journal_path(root);
    write_journal(&journal_path, request, plan, &files)?;

    let edits: Vec<_> = files.iter().map(|(path, versions)| versions.edit(path)).collect();
    let outcomes = write_files(&edits);
    let first_error = outcomes.iter().find_map(|outcome| outcome.clone().err());
    let Some(cause) = first_error.or_else(|| request.rename().err()) else {
        return conclude(request, &journal_path);
    };

    let written = files.iter().zip(&outcomes).filter(|(_, outcome)| outcome.is_ok());
    let undone: Vec<_> = written.map(|((path, versions), _)| versions.undo(path)).collect();
    if let Some(second) = write_files(&undone).into_iter().find_map(Result::err) {
        return Err(Error::new(format!(
            "{cause}; and {second}; run the same command again to finish the move"
        )));
    }
    remove_journal(&journal_path)?;
    Err(Error::new(format!("{cause}; all files are put back, and nothing is moved")))
}

fn write_journal(
    path: &Path,
    request: &Move,
    plan: &EditPlan,
    files: &[(&Path, FileVersions)],
) -> Result<(), Error> {
    // A write would follow the link, wherever it leads.
    if path.is_symlink() {
        return Err(refusal(path, "this is a symbolic link, where the move keeps its journal"));
    }
    let entries = files.iter().map(|(path, versions)| JournalEntry {
        path: path.to_path_buf(),
        before: digest_of_bytes(&versions.before),
        after: digest_of_bytes(&versions.after),
        patch: plan.overlay.last_patch(path),
    });
    let journal = Journal { request: request.clone(), files: entries.collect() };
    let bytes = serde_json::to_vec(&journal).map_err(|error| refusal(path, error))?;
    atomic::write(path, &bytes).map_err(|error| refusal(path, error))
}

fn conclude(request: &Move, journal_path: &Path) -> Result<(), Error> {
    if request.changes_only_spelling() {
        site::record_rename(&request.from, &request.to)?;
    }
    remove_journal(journal_path)
}
