//! Reads one file after another from disk. Those of one folder are opened relative to it, which
//! spares the system the walk down the whole path.

use std::ffi::OsStr;
use std::io;
use std::path::Path;

/// The bytes of the last file that was read, and its open folder. Use a new buffer for each pass over
/// a site, since the folder may be replaced between two passes.
#[derive(Default)]
pub(crate) struct Buffer {
    pub bytes: Vec<u8>,
    #[cfg(unix)]
    folder: Option<(std::path::PathBuf, std::os::fd::OwnedFd)>,
}

#[cfg(unix)]
pub(super) fn read(folder: &Path, name: &OsStr, buffer: &mut Buffer) -> io::Result<()> {
    use rustix::fs::{Mode, OFlags};

    use crate::model::limits::FILE_BYTES;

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
    // Give back the memory that one huge page needed.
    if bytes.capacity() > 16 * ROOM {
        *bytes = Vec::new();
    }
    bytes.reserve(ROOM);
    while bytes.len() <= FILE_BYTES {
        if bytes.len() == bytes.capacity() {
            // To grow in steps would touch twice the memory.
            let size = usize::try_from(rustix::fs::fstat(&file)?.st_size).unwrap_or(FILE_BYTES);
            bytes.reserve(size.min(FILE_BYTES).saturating_sub(bytes.len()) + 1);
        }
        let start = bytes.len() as u64;
        let read = rustix::io::retry_on_intr(|| {
            rustix::io::pread(&file, rustix::buffer::spare_capacity(bytes), start)
        })?;
        // Only an empty read marks the end. Network and FUSE disks can stop short anywhere.
        if read == 0 {
            return Ok(());
        }
    }
    Err(super::storage::too_large())
}

#[cfg(not(unix))]
pub(super) fn read(folder: &Path, name: &OsStr, buffer: &mut Buffer) -> io::Result<()> {
    super::read_within_limit(std::fs::File::open(folder.join(name))?, &mut buffer.bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_whole_whatever_its_size() {
        let (folder, mut buffer) = (tempfile::tempdir().unwrap(), Buffer::default());
        for size in [0, 1, 512, (256 << 10) - 1, 256 << 10, 1_000_001, 7] {
            let content: Vec<_> = (0..size).map(|at| (at % 251) as u8).collect();
            std::fs::write(folder.path().join("page"), &content).unwrap();
            read(folder.path(), "page".as_ref(), &mut buffer).unwrap();
            assert!(buffer.bytes == content, "{size} bytes");
        }
    }
}
