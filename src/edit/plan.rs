//! The changes of a fix or a move. Until they are written they lie on the overlay, which shows a
//! check the files as if they had changed.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::replace::{Replacement, batch_size, replace_files};
use crate::model::digest_of_bytes;
use crate::site::{Disk, Overlay, Patch, Storage, atomic};

/// The files that change, and the files that move. A file goes by its path before the move.
pub(crate) struct EditPlan {
    /// The site as the plan would leave it.
    pub(super) overlay: Overlay,
    /// For each edited file, the digest of the bytes that it had on disk when it was read.
    digests: BTreeMap<PathBuf, u64>,
    /// The new path of each file that moves.
    pub(super) new_paths: BTreeMap<PathBuf, PathBuf>,
}

/// A change to one file that the guard has allowed.
pub(super) struct FilePatch {
    pub patch: Patch,
    /// The digest of the bytes that the patch applies to.
    pub digest: u64,
}

/// A file's bytes without and with the plan's edits.
pub(super) struct FileVersions {
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}

impl EditPlan {
    pub(super) fn new(overlay: Overlay) -> Self {
        Self { overlay, digests: BTreeMap::new(), new_paths: BTreeMap::new() }
    }

    pub(super) fn add(&mut self, path: &Path, change: FilePatch) {
        self.digests.entry(path.to_owned()).or_insert(change.digest);
        self.overlay.push(path, change.patch);
    }

    /// Takes back the last [`Self::add`] to the file.
    pub(super) fn undo(&mut self, path: &Path) {
        if self.overlay.pop(path) == 0 {
            self.digests.remove(path);
        }
    }

    /// Leaves the edits in the folder on the overlay, where they are neither written nor shown in a patch.
    pub(super) fn never_write_in(&mut self, folder: &Path) {
        self.digests.retain(|path, _| !path.starts_with(folder));
    }

    pub(crate) fn edited_files(&self) -> impl Iterator<Item = &Path> {
        self.digests.keys().map(PathBuf::as_path)
    }

    pub(super) fn edits(&self, path: &Path) -> bool {
        self.digests.contains_key(path)
    }

    /// The old and the new path of each file that is edited or moved.
    pub(crate) fn paths(&self) -> BTreeMap<&Path, &Path> {
        let moved = self.new_paths.iter().map(|(old, new)| (old.as_path(), new.as_path()));
        self.edited_files().map(|path| (path, path)).chain(moved).collect()
    }

    /// Fails if the file on disk is no longer the one that the plan was made for.
    pub(super) fn versions(&self, path: &Path) -> io::Result<FileVersions> {
        let mut before = Vec::new();
        Disk.read(path, &mut before)?;
        if Some(&digest_of_bytes(&before)) != self.digests.get(path) {
            return Err(io::Error::other(atomic::CHANGED_SINCE_READ));
        }
        let mut after = before.clone();
        self.overlay.apply(path, &mut after)?;
        Ok(FileVersions { before, after })
    }

    /// Writes these files, and returns the cause of each failure. The overlay then shows each file
    /// as the storage has it, written or not.
    pub(super) fn write(&self, paths: &[&Path]) -> BTreeMap<PathBuf, String> {
        let mut failures = BTreeMap::new();
        // Only one batch is in memory at a time.
        for batch in paths.chunks(batch_size()) {
            let versions: Vec<_> = batch.par_iter().map(|path| self.versions(path)).collect();
            let mut edits = Vec::new();
            for (&path, versions) in batch.iter().zip(&versions) {
                self.overlay.clear(path);
                match versions {
                    Ok(versions) => edits.push(versions.edit(path)),
                    Err(error) => {
                        failures.insert(path.to_owned(), error.to_string());
                    }
                }
            }
            for (edit, outcome) in edits.iter().zip(replace_files(&edits)) {
                if let Err(error) = outcome {
                    failures.insert(edit.path.to_owned(), error.to_string());
                }
            }
        }
        failures
    }
}

impl FileVersions {
    pub(super) fn edit<'a>(&'a self, path: &'a Path) -> Replacement<'a> {
        Replacement { path, old: &self.before, new: &self.after }
    }

    /// Takes [`Self::edit`] back.
    pub(super) fn undo<'a>(&'a self, path: &'a Path) -> Replacement<'a> {
        Replacement { path, old: &self.after, new: &self.before }
    }
}
