//! Writes a move. A journal is written first, so that a run that is killed can be finished.

use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Move;
use crate::Error;
use crate::edit::Draft;
use crate::model::{digest_of_bytes, paths};
use crate::site::{self, Disk, Patch, Storage, atomic, patched};

const FILE_NAME: &str = ".linkproof-move.json";

#[derive(Serialize, Deserialize)]
struct Journal {
    request: Move,
    files: Vec<Step>,
}

/// One file to rewrite, where it is before the move.
#[derive(Serialize, Deserialize)]
struct Step {
    path: PathBuf,
    /// The digests of its bytes.
    before: u64,
    after: u64,
    patch: Patch,
}

pub(super) fn carry_out(root: &Path, request: &Move, draft: &Draft) -> Result<(), Error> {
    let paths: Vec<_> = draft.paths().collect();
    let read = |&path: &&Path| {
        draft
            .before_and_after(path)
            .map_err(|error| Error::in_file(path, format_args!("{error}; nothing is moved")))
    };
    let contents = paths.par_iter().map(read).collect::<Result<Vec<_>, _>>()?;
    let files = paths.iter().zip(&contents).map(|(&path, [before, after])| Step {
        path: path.to_owned(),
        before: digest_of_bytes(before),
        after: digest_of_bytes(after),
        patch: draft.overlay.last_patch(path),
    });
    let (journal, journal_path) =
        (Journal { request: request.clone(), files: files.collect() }, root.join(FILE_NAME));
    let saved = serde_json::to_vec(&journal)
        .map_err(io::Error::other)
        .and_then(|bytes| atomic::write(&journal_path, &bytes));
    saved.map_err(|error| {
        Error::in_file(&journal_path, format_args!("{error}; nothing is moved"))
    })?;

    let write_all = |side: usize, only: &(dyn Fn(usize) -> bool + Sync)| -> Vec<_> {
        let jobs = paths.par_iter().zip(&contents).enumerate().filter(|(number, _)| only(*number));
        jobs.filter_map(|(number, (path, sides))| {
            Some((number, Error::in_file(path, atomic::write(path, &sides[side]).err()?)))
        })
        .collect()
    };
    let failed = write_all(1, &|_| true);
    let Some(cause) =
        failed.first().map(|(_, error)| error.clone()).or_else(|| rename(request).err())
    else {
        return conclude(request, &journal_path);
    };
    let untouched: foldhash::HashSet<_> = failed.iter().map(|(number, _)| *number).collect();
    match write_all(0, &|number| !untouched.contains(&number)).first() {
        Some((_, second)) => Err(Error::new(format!(
            "{cause}; and {second}; run the same command again to finish the move"
        ))),
        None => {
            std::fs::remove_file(&journal_path)
                .map_err(|error| Error::in_file(&journal_path, error))?;
            Err(Error::new(format!("{cause}; all files are put back, and nothing is moved")))
        }
    }
}

/// Finishes the move if an earlier run began it. Returns whether one did.
pub(crate) fn finish_interrupted(root: &Path, request: &Move) -> Result<bool, Error> {
    let (path, mut bytes) = (root.join(FILE_NAME), Vec::new());
    if Disk.read(&path, &mut bytes).is_err() {
        return Ok(false);
    }
    let journal: Journal =
        serde_json::from_slice(&bytes).map_err(|error| Error::in_file(&path, error))?;
    if journal.request != *request {
        let [from, to] = [&journal.request.from, &journal.request.to]
            .map(|path| paths::relative(path, &paths::current_folder()));
        return Err(Error::in_file(
            &path,
            format_args!("a move was interrupted; finish it first, with `--move {from} {to}`"),
        ));
    }
    // The rename is the last step.
    if request.from.symlink_metadata().is_ok() {
        for Step { path, before, after, patch } in &journal.files {
            let mut finish = || {
                Disk.read(path, &mut bytes)?;
                match (digest_of_bytes(&bytes), patched(&bytes, patch)) {
                    (digest, _) if digest == *after => Ok(()),
                    (digest, Some(changed)) if digest == *before => atomic::write(path, &changed),
                    _ => Err(io::Error::other(format!(
                        "it changed since the move began; delete {FILE_NAME}, and mend the rest with --fix"
                    ))),
                }
            };
            finish().map_err(|error| Error::in_file(path, error))?;
        }
        rename(request)?;
    }
    conclude(request, &path).map(|()| true)
}

fn rename(request: &Move) -> Result<(), Error> {
    let Move { from, to } = request;
    let new_folders: Vec<_> =
        to.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
    let renamed = match to.symlink_metadata() {
        Ok(_) if !request.changes_only_spelling() => Err(io::ErrorKind::AlreadyExists.into()),
        _ => new_folders
            .first()
            .map_or(Ok(()), std::fs::create_dir_all)
            .and_then(|()| std::fs::rename(from, to)),
    };
    renamed.map_err(|error| {
        // An empty folder that stays behind does no harm.
        new_folders.into_iter().for_each(|folder| drop(std::fs::remove_dir(folder)));
        Error::in_file(to, error)
    })
}

fn conclude(request: &Move, journal: &Path) -> Result<(), Error> {
    if request.changes_only_spelling() {
        site::record_rename(&request.from, &request.to)?;
    }
    std::fs::remove_file(journal).map_err(|error| Error::in_file(journal, error))
}
