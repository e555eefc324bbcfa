//! Writes a file whole or not at all.
//!
//! The new content is written to a temporary file, which is then renamed. That file is kept out of
//! the site, since a killed run would leave it there to be published.

use std::fs::{File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempDir, TempPath};

use crate::model::paths;

pub(crate) const CHANGED_SINCE_READ: &str = "it changed since it was read";

/// Whether the path names a device, a pipe or an open descriptor, which cannot be replaced.
/// `/dev/stdout` is one even where the shell has sent it to a file.
pub(crate) fn is_stream(path: &Path) -> bool {
    super::own_file::is_open_stream(path)
        || path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// The `.git` folder of the work tree that holds `folder`. Nothing in it is committed or published.
pub(crate) fn git_folder(folder: &Path) -> Option<PathBuf> {
    let git = paths::repository_root(folder)?.join(".git");
    git.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()).then_some(git)
}

/// Creates or replaces a file. A symbolic link stays one.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if is_stream(path) {
        return File::options().append(true).open(path)?.write_all(bytes);
    }
    let path = paths::canonical(path).or_else(|_| std::path::absolute(path))?;
    std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
    NewContent::prepare(&path, bytes)?.install(None).map(drop)
}

/// Replaces a file that holds `old`. If someone has saved it meanwhile, this fails and keeps the save.
///
/// Returns the old file where the disk can swap two files, since a save may still reach it.
pub(crate) fn replace(path: &Path, old: &[u8], new: &[u8]) -> io::Result<Option<File>> {
    NewContent::prepare(&paths::canonical(path)?, new)?.install(Some(old))
}

/// Renames a file or folder, unless something is at `to`.
pub(crate) fn rename_to_free_path(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE).is_ok() {
            return Ok(());
        }
    }
    // Not every disk can test and rename in one step.
    if to.symlink_metadata().is_ok() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    std::fs::rename(from, to)
}

/// The bytes that are to stand at `path`.
struct NewContent<'a> {
    path: &'a Path,
    folder: &'a Path,
    bytes: &'a [u8],
    replaced: Option<Metadata>,
    /// Linux can write a file that has no name yet. It vanishes with a killed process, and inherits
    /// access rights from the real folder.
    unnamed: Option<File>,
}

impl<'a> NewContent<'a> {
    fn prepare(path: &'a Path, bytes: &'a [u8]) -> io::Result<Self> {
        let folder = path.parent().unwrap_or(path);
        let replaced = path.metadata().ok();
        let content = Self { path, folder, bytes, replaced, unnamed: create_unnamed(folder) };
        if let Some(file) = &content.unnamed {
            content.fill(file)?;
        }
        Ok(content)
    }

    fn fill(&self, mut file: &File) -> io::Result<()> {
        if let Some(replaced) = &self.replaced {
            keep_owner(file, replaced);
            file.set_permissions(replaced.permissions())?;
        }
        file.write_all(self.bytes)?;
        file.sync_all()
    }

    /// Puts the content in place. With `expected`, the file must still hold those bytes.
    fn install(&self, expected: Option<&[u8]>) -> io::Result<Option<File>> {
        // A rename cannot leave its disk, so each of these folders may fail.
        let mut outcome =
            git_folder(self.folder).and_then(|git| self.install_from(&git, "", expected).ok());
        if outcome.is_none() {
            outcome =
                private_folder().and_then(|it| self.install_from(it.path(), "", expected).ok());
        }
        let outcome = match outcome {
            Some(outcome) => outcome,
            None => self.install_from(self.folder, ".", expected)?,
        };
        match outcome {
            Installation::Done { old_file } => Ok(old_file),
            Installation::FileChanged => Err(io::Error::other(CHANGED_SINCE_READ)),
        }
    }

    /// Goes by way of a temporary file in `staging`, whose name begins with `dot`.
    fn install_from(
        &self,
        staging: &Path,
        dot: &str,
        expected: Option<&[u8]>,
    ) -> io::Result<Installation> {
        if let Some(expected) = expected
            && !holds(self.path, expected)
        {
            return Ok(Installation::FileChanged);
        }
        let temporary = self.stage(staging, &format!("{dot}linkproof-"))?;
        if let Some(expected) = expected {
            // After a swap, the replaced file can still be read. So even a save in the last instant is seen.
            if swap(&temporary, self.path) {
                if let Some(old_file) = open_if_it_holds(&temporary, expected) {
                    return Ok(Installation::Done { old_file: Some(old_file) });
                }
                put_in_place(temporary, self.path)?;
                return Ok(Installation::FileChanged);
            }
            if !holds(self.path, expected) {
                return Ok(Installation::FileChanged);
            }
        }
        put_in_place(temporary, self.path)?;
        Ok(Installation::Done { old_file: None })
    }

    fn stage(&self, staging: &Path, prefix: &str) -> io::Result<TempPath> {
        let mut builder = Builder::new();
        builder.prefix(prefix);
        if let Some(file) = &self.unnamed
            && let Ok(named) = builder.make_in(staging, |path| give_name(file, path))
        {
            return Ok(named.into_temp_path());
        }
        if !is_on_same_disk(staging, self.folder) {
            return Err(io::ErrorKind::CrossesDevices.into());
        }
        let created = builder.make_in(staging, |path| File::create_new(path))?;
        self.fill(created.as_file())?;
        Ok(created.into_temp_path())
    }
}

enum Installation {
    Done { old_file: Option<File> },
    FileChanged,
}

/// On Windows, `TempPath::persist` would fail for a path of over 260 characters.
fn put_in_place(mut temporary: TempPath, path: &Path) -> io::Result<()> {
    std::fs::rename(&temporary, path)?;
    temporary.disable_cleanup(true);
    Ok(())
}

fn holds(path: &Path, expected: &[u8]) -> bool {
    open_if_it_holds(path, expected).is_some()
}

fn open_if_it_holds(path: &Path, expected: &[u8]) -> Option<File> {
    let mut options = File::options();
    #[cfg(windows)]
    {
        // Without `FILE_SHARE_WRITE`, the call fails while another program is saving the file.
        const SHARE_READ_AND_DELETE: u32 = 0x1 | 0x4;
        std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, SHARE_READ_AND_DELETE);
    }
    let file = options.read(true).open(path).ok()?;
    let mut bytes = Vec::with_capacity(expected.len() + 1);
    (&file).take(expected.len() as u64 + 1).read_to_end(&mut bytes).ok()?;
    (bytes == expected).then_some(file)
}

#[cfg(target_os = "linux")]
fn create_unnamed(folder: &Path) -> Option<File> {
    use rustix::fs::{Mode, OFlags, open};
    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    open(folder, flags, Mode::from_raw_mode(0o666)).ok().map(File::from)
}

#[cfg(not(target_os = "linux"))]
fn create_unnamed(_: &Path) -> Option<File> {
    None
}

#[cfg(target_os = "linux")]
fn give_name(file: &File, path: &Path) -> io::Result<()> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, linkat};
    let descriptor = format!("/proc/self/fd/{}", file.as_raw_fd());
    Ok(linkat(CWD, descriptor, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
fn give_name(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Gives two files each other's names in one step. False if the system or the disk cannot.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn swap(first: &Path, second: &Path) -> bool {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    renameat_with(CWD, first, CWD, second, RenameFlags::EXCHANGE).is_ok()
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn swap(_: &Path, _: &Path) -> bool {
    false
}

/// A temporary folder that other users cannot read.
#[cfg(unix)]
fn private_folder() -> Option<TempDir> {
    use std::os::unix::fs::PermissionsExt;
    Builder::new().prefix("linkproof-").permissions(PermissionsExt::from_mode(0o700)).tempdir().ok()
}

/// On Windows, a file from the temporary folder would keep that folder's private access rights.
#[cfg(not(unix))]
fn private_folder() -> Option<TempDir> {
    None
}

#[cfg(unix)]
fn is_on_same_disk(first: &Path, second: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    first.metadata().ok().map(|it| it.dev()) == second.metadata().ok().map(|it| it.dev())
}

/// The rename will tell.
#[cfg(not(unix))]
fn is_on_same_disk(_: &Path, _: &Path) -> bool {
    true
}

#[cfg(unix)]
fn keep_owner(file: &File, old: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    // Only root may give a file away. Others can still keep its group.
    if fchown(file, Some(old.uid()), Some(old.gid())).is_err() {
        let _ = fchown(file, None, Some(old.gid()));
    }
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &Metadata) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_was_saved_meanwhile_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.html");
        write(&path, b"one").unwrap();
        replace(&path, b"one", b"two").unwrap();
        for stale in [&b"one"[..], b"tw", b"two and more"] {
            assert_eq!(replace(&path, stale, b"x").unwrap_err().to_string(), CHANGED_SINCE_READ);
        }
        assert_eq!(std::fs::read(&path).unwrap(), b"two");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn a_rename_replaces_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let [first, second] = ["a", "b"].map(|name| folder.path().join(name));
        write(&first, b"first").unwrap();
        write(&second, b"second").unwrap();
        assert!(rename_to_free_path(&first, &second).is_err());
        assert_eq!(std::fs::read(&second).unwrap(), b"second");
    }
}
