//! The repository as git would commit it, asked of the `git` program in batch.

mod blobs;
pub(super) mod checkout;
mod comparison;
pub(super) mod ignores;
mod index;
mod likeness;
pub(super) mod outward_links;
mod pairing;
mod program;
pub(super) mod remote;
mod renames;
pub(super) mod repository;
mod settings;
mod single_file;
mod spellings;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use self::blobs::Blobs;
pub(crate) use self::comparison::{ChangedFiles, Comparison};
use self::index::IndexEntry;
use self::program::{feed, finish, start};
pub(crate) use self::renames::{Successor, record_rename};
pub(crate) use self::settings::NameSettings;
pub(crate) use self::single_file::{is_tracked, staged_content};
pub(super) use self::spellings::IndexSpellings;
use super::disk::{Disk, DiskWithout};
use super::snapshot::{Node, Snapshot, SnapshotContent};
use super::storage::Storage;
use crate::Error;
use crate::model::paths;

/// Where the content of a file in git's index or in a commit is read from.
pub(crate) enum GitContent {
    SameAsDisk,
    Blob(String, Arc<Blobs>),
    /// A checkout passes it through a filter, such as that of Git LFS.
    Filtered(String, Arc<Blobs>),
}

impl SnapshotContent for GitContent {
    fn read(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        match self {
            Self::SameAsDisk => Disk.read(path, buffer),
            Self::Blob(object, blobs) => blobs.read(object, buffer),
            Self::Filtered(object, blobs) => blobs.read_filtered(object, path, buffer),
        }
    }

    fn read_start(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        match self {
            Self::SameAsDisk => Disk.read_start(path, buffer),
            // A filter could download the file.
            Self::Blob(object, blobs) | Self::Filtered(object, blobs) => blobs.read(object, buffer),
        }
    }
}

/// The index of the repository that holds `folder`.
pub(crate) fn staged(folder: &Path) -> Result<Snapshot<GitContent>, Error> {
    let top = paths::repository_root(folder).ok_or_else(|| {
        Error::in_file(folder, "--staged needs a git repository, and this folder is not in one")
    })?;
    // Both start before either is read, so that they run side by side.
    let listing = start(top, &["ls-files", "--stage", "-v", "-z"]);
    let changes = start(top, &["diff-files", "--name-status", "--ignore-submodules", "-z"]);
    let listing = finish(listing);
    let changes = finish(changes);
    let listing = listing?;
    let changes = changes?;
    let changes: Vec<_> = changes.split(|&byte| byte == 0).collect();
    let changes: HashMap<_, _> = changes.chunks_exact(2).map(|pair| (pair[1], pair[0])).collect();

    let announced = if changes.values().any(|status| *status == b"D") {
        only_announced(top)?
    } else {
        HashSet::default()
    };
    let blobs = Arc::new(Blobs::new(top));
    let mut stored = Vec::new();
    let mut snapshot = Snapshot::new();
    for (tag, entry) in index::tagged_entries(&listing) {
        let IndexEntry { mode, object, stage, path: name } = entry;
        let object = String::from_utf8_lossy(object);
        let path = top.join(path_from_bytes(name));
        if stage != b"0" {
            return Err(Error::in_file(&path, "has a merge conflict; resolve it first"));
        }
        let node = match (mode, changes.get(name).copied()) {
            // `git add --intent-to-add` lists a file that the commit will not hold.
            (_, Some(b"A")) => continue,
            (_, Some(b"D")) if announced.contains(name) => continue,
            (index::SUBMODULE, _) => Node::Opaque,
            (index::SYMLINK, _) => {
                let mut target = Vec::new();
                blobs.read(&object, &mut target).map_err(|error| Error::in_file(&path, error))?;
                Node::Symlink(path_from_bytes(&target))
            }
            // Under any other tag, git has been told not to look at the working file.
            (_, None) if tag == index::UP_TO_DATE => Node::File(GitContent::SameAsDisk),
            _ => {
                stored.push((name, object.into_owned()));
                continue;
            }
        };
        snapshot.insert(&path, node);
    }
    let filtered = filtered(top, stored.iter().map(|(name, _)| *name))?;
    for (name, object) in stored {
        let content = if filtered.contains(name) { GitContent::Filtered } else { GitContent::Blob };
        snapshot.insert(
            &top.join(path_from_bytes(name)),
            Node::File(content(object, Arc::clone(&blobs))),
        );
    }
    Ok(snapshot)
}

fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|field| !field.is_empty())
}

/// The files of `git add --intent-to-add`. Once one is deleted, only this comparison shows it.
fn only_announced(top: &Path) -> Result<HashSet<Vec<u8>>, Error> {
    let with = list_added(top, "--ita-visible-in-index");
    let without = list_added(top, "--ita-invisible-in-index");
    let [with, without] = [with, without].map(finish);
    let with = with?;
    let without = without?;
    let staged: HashSet<_> = fields(&without).collect();
    Ok(fields(&with).filter(|name| !staged.contains(name)).map(<[u8]>::to_vec).collect())
}

fn list_added(top: &Path, visibility: &str) -> io::Result<std::process::Child> {
    start(
        top,
        &["diff", "--cached", "--no-renames", "--name-only", "--diff-filter=A", "-z", visibility],
    )
}

/// Those of the files that a checkout converts.
fn filtered<'a>(
    top: &Path,
    names: impl Iterator<Item = &'a [u8]>,
) -> Result<HashSet<Vec<u8>>, Error> {
    let names: Vec<_> = names.flat_map(|name| [name, b"\0"].concat()).collect();
    if names.is_empty() {
        return Ok(HashSet::default());
    }
    let answer =
        feed(top, &["check-attr", "--stdin", "-z", "filter", "working-tree-encoding"], &names)?;
    let answer: Vec<_> = answer.split(|&byte| byte == 0).collect();
    let set = answer.chunks_exact(3).filter(|row| !matches!(row[2], b"unspecified" | b"unset"));
    Ok(set.map(|row| row[0].to_vec()).collect())
}

/// The disk without what is no part of the repository that holds `folder`: ignored files, and
/// other repositories inside it. Outside a repository, that is the whole disk.
pub(crate) fn unignored(folder: &Path) -> Result<DiskWithout, Error> {
    let Some(top) = paths::repository_root(folder) else {
        return Ok(DiskWithout::default());
    };
    let tracked = start(top, &["ls-files", "--stage", "-t", "-z"]);
    let listing = finish(start(
        top,
        &["ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"],
    ))?;
    let names = fields(&listing);
    // A folder that is ignored and is asked for by name is read all the same.
    let ignored =
        names.map(|name| top.join(path_from_bytes(name))).filter(|path| !folder.starts_with(path));
    let mut disk = DiskWithout { ignored: ignored.collect(), ..DiskWithout::default() };
    let mut tracked_folders = HashSet::default();
    let tracked = finish(tracked)?;
    for (tag, entry) in index::tagged_entries(&tracked) {
        let path = top.join(path_from_bytes(entry.path));
        for folder in path.ancestors().skip(1) {
            if tracked_folders.contains(folder) {
                break;
            }
            tracked_folders.insert(folder.to_owned());
        }
        if entry.mode == index::SUBMODULE {
            disk.submodules.insert(path.clone());
        }
        if tag == index::SKIP_WORKTREE && !path.exists() {
            disk.not_checked_out.push(path);
        }
    }
    disk.tracked_folders = Some(tracked_folders);
    Ok(disk)
}

#[cfg(unix)]
pub(super) fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
pub(super) fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}
