//! The disk as git sees it: tracked files have the names that git's index gives them, its
//! symbolic links are links, and the files outside a sparse checkout exist.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::disk::DiskWithout;
use super::git::IndexSpellings;
use super::git::checkout::CheckoutDifferences;
use super::plain_links::with_plain_links;
use super::snapshot::{Node, Snapshot};
use super::storage::{EntryKind, ListedName, ListedNames, Storage, Visitor, WalkStep};
use crate::Error;
use crate::model::{Notice, paths};

const RENAMES_SHOWN: usize = 5;

/// How git's index differs from the disk, in ways that `git status` does not show.
pub(crate) struct IndexDifferences {
    pub spellings: IndexSpellings,
    /// Why git could not be asked for its spellings.
    git_failure: Option<Error>,
    /// The tracked files that a sparse checkout leaves out.
    not_checked_out: Vec<PathBuf>,
}

impl IndexDifferences {
    pub(crate) fn notices(&self) -> Vec<Notice> {
        let mut notices = Vec::new();
        let current = paths::current_folder();
        let renamed = self.spellings.renamed_files();
        for (in_git, on_disk) in renamed.iter().take(RENAMES_SHOWN) {
            notices.push(Notice::RenamedOnlyOnDisk {
                in_git: paths::relative(in_git, &current),
                on_disk: paths::relative(on_disk, &current),
            });
        }
        if renamed.len() > RENAMES_SHOWN {
            notices.push(Notice::MoreRenamedOnlyOnDisk { files: renamed.len() - RENAMES_SHOWN });
        }
        if let Some(error) = &self.git_failure {
            notices.push(Notice::GitNamesUnknown { cause: error.to_string() });
        }
        if !self.not_checked_out.is_empty() {
            notices.push(Notice::SparseCheckout { files: self.not_checked_out.len() });
        }
        notices
    }
}

/// The storage for a check of the disk below `root`. Mostly git and the disk agree, and that is
/// `disk` itself.
pub(crate) fn work_tree(root: &Path, mut disk: DiskWithout) -> Arc<dyn Storage> {
    let (checkout, git_failure) = match CheckoutDifferences::around(root) {
        Ok(checkout) => (checkout, None),
        Err(error) => (CheckoutDifferences::default(), Some(error)),
    };
    let CheckoutDifferences { spellings, plain_links } = checkout;
    let not_checked_out = std::mem::take(&mut disk.not_checked_out);
    if spellings.is_empty() && git_failure.is_none() && not_checked_out.is_empty() {
        return with_plain_links(Arc::new(disk), plain_links);
    }
    let differences = IndexDifferences { spellings, git_failure, not_checked_out };
    with_plain_links(Arc::new(WorkTree { disk, differences }), plain_links)
}

struct WorkTree {
    disk: DiskWithout,
    differences: IndexDifferences,
}

impl Storage for WorkTree {
    fn walk(&self, folder: &Path, visitor: &mut dyn Visitor) {
        let spellings = &self.differences.spellings;
        let on_disk = spellings.path_on_disk(folder);
        let mut renamer = Renamer {
            spellings,
            path: vec![on_disk.to_path_buf()],
            tree: Snapshot::new(),
            visitor,
        };
        for file in &self.differences.not_checked_out {
            renamer.tree.insert(file, Node::Opaque);
        }
        self.disk.walk(&on_disk, &mut renamer);
        renamer.tree.visit(folder, renamer.visitor);
    }

    fn names_in(&self, folder: &Path) -> ListedNames<'_> {
        let spellings = &self.differences.spellings;
        let on_disk = spellings.path_on_disk(folder);
        let mut names = Vec::new();
        for ListedName { name, is_folder } in self.disk.names_in(&on_disk) {
            for in_git in spellings.all_paths_in_git(&on_disk.join(name)) {
                names.extend(
                    in_git.file_name().map(|name| ListedName { name: name.into(), is_folder }),
                );
            }
        }
        Box::new(names.into_iter())
    }

    fn lists(&self, folder: &Path, name: &OsStr) -> bool {
        let path = folder.join(name);
        let spellings = &self.differences.spellings;
        let on_disk = spellings.path_on_disk(&path);
        let Some((folder, name)) = on_disk.parent().zip(on_disk.file_name()) else { return false };
        self.disk.lists(folder, name) && spellings.all_paths_in_git(&on_disk).contains(&path)
    }

    fn follow(&self, path: &Path) -> Option<(PathBuf, EntryKind)> {
        let spellings = &self.differences.spellings;
        let (real, kind) = self.disk.follow(&spellings.path_on_disk(path))?;
        Some((spellings.path_in_git(&real).into_owned(), kind))
    }

    fn read(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        self.disk.read(&self.differences.spellings.path_on_disk(path), buffer)
    }

    fn read_start(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        self.disk.read_start(&self.differences.spellings.path_on_disk(path), buffer)
    }

    fn index_differences(&self) -> Option<&IndexDifferences> {
        Some(&self.differences)
    }
}

/// Gathers a walk of the disk into a tree that has git's spellings.
struct Renamer<'a> {
    spellings: &'a IndexSpellings,
    /// The paths on disk from the walk's folder down to the last entry.
    path: Vec<PathBuf>,
    tree: Snapshot<()>,
    visitor: &'a mut dyn Visitor,
}

impl Visitor for Renamer<'_> {
    fn entry(&mut self, depth: usize, name: Box<OsStr>, kind: EntryKind) -> WalkStep {
        self.path.truncate(depth);
        let Some(parent) = self.path.last() else { return WalkStep::Stop };
        let on_disk = parent.join(&*name);
        for in_git in self.spellings.all_paths_in_git(&on_disk) {
            self.tree.insert(&in_git, Node::without_content(kind));
        }
        self.path.push(on_disk);
        WalkStep::Continue
    }

    fn unreadable(&mut self, path: &Path, cause: String) {
        // Links into the folder get no verdict.
        self.tree.insert(&self.spellings.path_in_git(path), Node::Opaque);
        self.visitor.unreadable(path, cause);
    }
}
