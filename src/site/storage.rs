//! The one seam in front of the file system: the disk, or a snapshot such as git's index.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::{Buffer, IndexDifferences};
use crate::model::limits;

pub(super) const START_BYTES: u64 = 512;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum EntryKind {
    File,
    Folder,
    Symlink,
    /// Something that exists and whose content is not known, such as a submodule.
    Opaque,
}

pub(crate) enum WalkStep {
    Continue,
    SkipFolder,
    Stop,
}

pub(crate) trait Visitor {
    /// The folder's own children have depth 1.
    fn entry(&mut self, depth: usize, name: Box<OsStr>, kind: EntryKind) -> WalkStep;
    fn unreadable(&mut self, path: &Path, cause: String);
}

/// One name in a folder. It may be anything, such as a FIFO or a symbolic link to nothing.
pub(crate) struct ListedName {
    pub name: OsString,
    /// False for a symbolic link to a folder.
    pub is_folder: bool,
}

pub(crate) type ListedNames<'a> = Box<dyn Iterator<Item = ListedName> + 'a>;

/// Paths are absolute, and hold no symbolic link except where `follow` is asked.
pub(crate) trait Storage: Send + Sync {
    /// Visits all below `folder`, each folder before its content, without following links.
    fn walk(&self, folder: &Path, visitor: &mut dyn Visitor);

    /// Where `path` really is, if it leads to a regular file or a folder.
    fn follow(&self, path: &Path) -> Option<(PathBuf, EntryKind)>;

    /// The names in one folder, in no order. A folder that cannot be listed has none.
    /// The path may hold symbolic links.
    fn names_in(&self, folder: &Path) -> ListedNames<'_>;

    /// True if [`Self::names_in`] gives exactly this name, so `Netlify.toml` is no `netlify.toml`.
    fn lists(&self, folder: &Path, name: &OsStr) -> bool;

    /// Replaces the content of `buffer` with the file's.
    fn read(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()>;

    /// The same, for a caller that reads many files of one folder.
    fn read_in(&self, folder: &Path, name: &OsStr, buffer: &mut Buffer) -> io::Result<()> {
        self.read(&folder.join(name), &mut buffer.bytes)
    }

    /// The same, but it may stop after [`START_BYTES`].
    fn read_start(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        self.read(path, buffer)
    }

    /// What the symbolic link at `path` holds in the work tree, if there is one.
    fn link_text(&self, path: &Path) -> Option<PathBuf> {
        path.read_link().ok()
    }

    /// What this storage shows as git's index has it, and not as the disk does.
    fn index_differences(&self) -> Option<&IndexDifferences> {
        None
    }
}

pub(crate) fn read_within_limit(source: impl Read, buffer: &mut Vec<u8>) -> io::Result<()> {
    buffer.clear();
    source.take(limits::FILE_BYTES as u64 + 1).read_to_end(buffer)?;
    if buffer.len() > limits::FILE_BYTES { Err(too_large()) } else { Ok(()) }
}

pub(super) fn too_large() -> io::Error {
    let message = format!("larger than the limit of {} MiB", limits::FILE_BYTES >> 20);
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}
