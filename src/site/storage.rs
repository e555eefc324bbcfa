//! The one seam in front of the file system: the disk, or a snapshot such as git's index.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::limits;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    File,
    Folder,
    Symlink,
    /// A folder whose content is not known, such as a submodule.
    Opaque,
}

pub(crate) enum Step {
    Continue,
    SkipFolder,
    Stop,
}

pub(crate) trait Visitor {
    /// The folder's own children have depth 1.
    fn entry(&mut self, depth: usize, name: &OsStr, kind: Kind) -> Step;
    fn unreadable(&mut self, path: &Path, cause: String);
}

/// Paths are absolute, and hold no symbolic link except where `follow` is asked.
pub(crate) trait Storage: Send + Sync {
    /// Visits all below `folder`, each folder before its content, without following links.
    fn walk(&self, folder: &Path, visitor: &mut dyn Visitor);

    /// Where `path` really is, if it leads to a regular file or a folder.
    fn follow(&self, path: &Path) -> Option<(PathBuf, Kind)>;

    /// Replaces the content of `buffer` with the file's.
    fn read(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()>;
}

pub(crate) struct Disk;

impl Storage for Disk {
    fn walk(&self, folder: &Path, visitor: &mut dyn Visitor) {
        let mut entries = WalkDir::new(folder).min_depth(1).into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
                    visitor.unreadable(error.path().unwrap_or(folder), cause);
                    continue;
                }
            };
            let kind = match entry.file_type() {
                file_type if file_type.is_file() => Kind::File,
                file_type if file_type.is_dir() => Kind::Folder,
                file_type if file_type.is_symlink() => Kind::Symlink,
                // Opening a FIFO or a device could block for ever.
                _ => continue,
            };
            match visitor.entry(entry.depth(), entry.file_name(), kind) {
                Step::SkipFolder if kind == Kind::Folder => entries.skip_current_dir(),
                Step::Stop => return,
                Step::Continue | Step::SkipFolder => {}
            }
        }
    }

    fn follow(&self, path: &Path) -> Option<(PathBuf, Kind)> {
        let real = dunce::canonicalize(path).ok()?;
        match real.metadata().ok()? {
            metadata if metadata.is_file() => Some((real, Kind::File)),
            metadata if metadata.is_dir() => Some((real, Kind::Folder)),
            _ => None,
        }
    }

    fn read(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        read_within_limit(File::open(path)?, buffer)
    }
}

pub(crate) fn read_within_limit(source: impl Read, buffer: &mut Vec<u8>) -> io::Result<()> {
    buffer.clear();
    source.take(limits::FILE_BYTES as u64 + 1).read_to_end(buffer)?;
    if buffer.len() > limits::FILE_BYTES {
        let message = format!("larger than the limit of {} MiB", limits::FILE_BYTES >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(())
}
