//! Reads one file after another from disk. Those of one folder are opened relative to it, which
//! spares the system the walk down the whole path.

use std::ffi::OsStr;
use std::io;
use std::path::Path;

/// What a worker keeps from one file to the next. It must not outlive one pass over a site,
/// since the folder that it holds open may be replaced.
#[derive(Default)]
pub(crate) struct Buffer {
    pub bytes: Vec<u8>,
    #[cfg(unix)]
    folder: Option<(std::path::PathBuf, std::os::fd::OwnedFd)>,
}

#[cfg(unix)]
pub(super) fn read(folder: &Path, name: &OsStr, buffer: &mut Buffer) -> io::Result<()> {
    use rustix::fs::{Mode, OFlags};

    /// Enough for nearly every page to come in one read.
    const ROOM: usize = 256 << 10;
    let flags = OFlags::RDONLY | OFlags::CLOEXEC;
    let (_, handle) = match &mut buffer.folder {
        Some(open) if open.0.as_os_str() == folder.as_os_str() => open,
        other => other.insert((folder.to_owned(), rustix::fs::open(folder, flags, Mode::empty())?)),
    };
    let file = rustix::fs::openat(handle, name, flags, Mode::empty())?;
    let bytes = &mut buffer.bytes;
    bytes.clear();
    bytes.reserve(ROOM);
    while bytes.len() <= crate::model::limits::FILE_BYTES {
        bytes.reserve(1);
        if rustix::io::retry_on_intr(|| {
            rustix::io::read(&file, rustix::buffer::spare_capacity(bytes))
        })? == 0
        {
            return Ok(());
        }
    }
    Err(super::storage::too_large())
}

#[cfg(not(unix))]
pub(super) fn read(folder: &Path, name: &OsStr, buffer: &mut Buffer) -> io::Result<()> {
    super::read_within_limit(std::fs::File::open(folder.join(name))?, &mut buffer.bytes)
}
