//! Writes a file whole or not at all.

use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::path::Path;

/// Whether the path names a device, a pipe or an open descriptor, which cannot be replaced.
/// `/dev/stdout` is one even where the shell has sent it to a file.
pub(crate) fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"]
        .iter()
        .any(|stream| path.starts_with(stream))
        || path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// Writes a temporary file beside the real one and renames it. A symbolic link stays one.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = path.metadata().ok();
    if is_stream(path) {
        return File::options().append(true).open(path)?.write_all(bytes);
    }
    let path = dunce::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder)?;
    let mut temporary = tempfile::Builder::new()
        .prefix(".linkproof-")
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        keep_owner(temporary.as_file(), &old);
        temporary.as_file().set_permissions(old.permissions())?;
    }
    temporary.as_file_mut().write_all(bytes)?;
    temporary.as_file().sync_all()?;
    temporary.persist(&path).map(drop).map_err(|failed| failed.error)
}

#[cfg(unix)]
fn keep_owner(file: &File, old: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    // Only root may give a file away, and only then does it matter.
    let _ = fchown(file, Some(old.uid()), Some(old.gid()));
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &Metadata) {}
