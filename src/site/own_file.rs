//! Reads linkproof's own files, the config and the baseline, from the disk or from git's index.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::git::staged_content;
use super::listed_names::openable;
use super::{Disk, ProjectFiles, Storage};
use crate::Error;
use crate::model::{Notice, paths};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileVersion {
    OnDisk,
    /// As git would commit it. A file that was never added does not exist.
    Staged,
    /// For a file that the user named, which may lie outside the repository.
    StagedOrElseOnDisk,
}

/// The file's content, or `None` if there is no such file. Adds a notice if the disk has another version.
pub(crate) fn read(
    path: &Path,
    version: FileVersion,
    notices: &mut Vec<Notice>,
) -> Result<Option<Vec<u8>>, Error> {
    let on_disk = read_from_disk(path, notices)?;
    if version == FileVersion::OnDisk || is_open_stream(path) {
        return Ok(on_disk);
    }
    let Some(repository) = repository_of(path) else { return Ok(on_disk) };
    let staged = staged_content(&repository, path)?;
    let path = path.to_owned();
    match (staged, on_disk) {
        (None, None) => Ok(None),
        (None, Some(on_disk)) if version == FileVersion::StagedOrElseOnDisk => {
            notices.push(Notice::NotAsStaged { path });
            Ok(Some(on_disk))
        }
        (None, Some(_)) => {
            notices.push(Notice::UnstagedFileUnused { path });
            Ok(None)
        }
        (Some(staged), on_disk) => {
            if !on_disk.is_some_and(|on_disk| has_same_lines(&on_disk, &staged)) {
                notices.push(Notice::UnstagedChangesUnused { path });
            }
            Ok(Some(staged))
        }
    }
}

fn repository_of(file: &Path) -> Option<PathBuf> {
    let file = paths::absolute(file);
    paths::repository_root(&file).map(Path::to_owned)
}

/// On Windows, a checkout usually has CRLF where git's index has LF.
fn has_same_lines(a: &[u8], b: &[u8]) -> bool {
    a.iter().filter(|&&byte| byte != b'\r').eq(b.iter().filter(|&&byte| byte != b'\r'))
}

fn read_from_disk(path: &Path, notices: &mut Vec<Notice>) -> Result<Option<Vec<u8>>, Error> {
    if !is_open_stream(path)
        && let Some((folder, name)) = path.parent().zip(path.file_name())
        && !Disk.lists(openable(folder), name)
    {
        if let Some(found) = ProjectFiles::DISK.folder(openable(folder)).other_spelling(name) {
            let current = paths::current_folder();
            let notice = Notice::MisspelledConfig {
                found: paths::relative(&paths::join(&current, found), &current),
                expected: name.display().to_string(),
            };
            if !notices.contains(&notice) {
                notices.push(notice);
            }
        }
        return Ok(None);
    }
    refuse_special_file(path)?;
    let mut bytes = Vec::new();
    match Disk.read(path, &mut bytes) {
        Ok(()) => Ok(Some(bytes)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error::in_file(path, error)),
    }
}

/// Refuses a FIFO or a device, since reading one may never end.
pub(crate) fn refuse_special_file(path: &Path) -> Result<(), Error> {
    let is_special = path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
    if is_special && !is_open_stream(path) {
        return Err(Error::in_file(path, "not a regular file, but a FIFO, a socket or a device"));
    }
    Ok(())
}

pub(crate) fn is_windows_nul(path: &Path) -> bool {
    cfg!(windows) && path.as_os_str().eq_ignore_ascii_case("NUL")
}

/// True for `/dev/null` and Windows' `NUL`, and for a descriptor that the shell has opened, as with `<(git show …)`.
pub(crate) fn is_open_stream(path: &Path) -> bool {
    const NAMED: [&str; 4] = ["/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr"];
    const FOLDERS: [&str; 2] = ["/dev/fd", "/proc/self/fd"];
    NAMED.iter().any(|name| path == Path::new(name))
        || is_windows_nul(path)
        || FOLDERS.iter().any(|folder| path.parent() == Some(Path::new(folder)))
}
