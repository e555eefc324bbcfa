//! What each file and path of the site becomes in a move.

use std::collections::BTreeMap;
use std::path::PathBuf;

use foldhash::HashMap;

use super::Move;
use crate::project::{Deployment, History};
use crate::site::{FileId, Folder};

pub(super) struct Relocation<'a> {
    pub old: &'a Deployment,
    pub new: &'a Deployment,
    /// The site paths of the move, without a slash at the end.
    from: Vec<u8>,
    to: Vec<u8>,
}

impl<'a> Relocation<'a> {
    pub(super) fn new(request: &Move, old: &'a Deployment, new: &'a Deployment) -> Self {
        let [from, to] = [&request.from, &request.to]
            .map(|path| old.site().site_path_of(path).unwrap_or_default());
        Self { old, new, from, to }
    }

    /// The new site path for one that is moved, or that lies in the moved folder.
    pub(super) fn moved_path(&self, path: &[u8]) -> Option<Vec<u8>> {
        let rest = path
            .strip_prefix(&*self.from)
            .filter(|rest| rest.is_empty() || rest.starts_with(b"/"))?;
        Some([&self.to, rest].concat())
    }

    /// The file's number in the new deployment.
    pub(super) fn new_file(&self, file: FileId) -> Option<FileId> {
        let old = self.old.site();
        let new = self.new.site();
        if let Some(in_mounts) = file.index().checked_sub(old.file_count()) {
            return Some(FileId::from_index(new.file_count() + in_mounts));
        }
        let path = old.path(file);
        new.find(&self.moved_path(&path).unwrap_or(path))?.file()
    }

    /// The file that moves, unless a folder does.
    pub(super) fn single_file(&self) -> Option<FileId> {
        self.old.site().find(&self.from)?.file()
    }

    fn moved_folders(&self) -> impl Iterator<Item = &Folder> {
        self.old.site().folders().iter().filter(|folder| self.moved_path(&folder.path).is_some())
    }

    /// Each file that moves, with its number in the new deployment.
    pub(super) fn moved_files(&self) -> impl Iterator<Item = (FileId, FileId)> {
        let files =
            self.single_file().into_iter().chain(self.moved_folders().flat_map(Folder::files));
        files.filter_map(|file| Some((file, self.new_file(file)?)))
    }

    /// Whether links can lead to a moved folder itself, as they can where the host lists it.
    pub(super) fn moves_a_listing(&self) -> bool {
        self.moved_folders().any(|folder| {
            let answer = self.old.own.request(&folder.path, "").answer;
            answer.works() && answer.file().is_none()
        })
    }

    /// Each moved file's new path on disk, by its old one.
    pub(super) fn new_disk_paths(&self) -> BTreeMap<PathBuf, PathBuf> {
        self.moved_files()
            .map(|(old, new)| (self.old.site().real_path(old), self.new.site().real_path(new)))
            .collect()
    }

    /// Each moved file's old label, by its new one.
    pub(super) fn old_labels(&self) -> HashMap<String, String> {
        self.moved_files().map(|(old, new)| (self.new.label(new), self.old.label(old))).collect()
    }

    pub(super) fn history(&self) -> History {
        History::new(
            self.moved_files()
                .map(|(old, new)| (self.old.site().path(old), Some(self.new.site().path(new)))),
        )
    }
}
