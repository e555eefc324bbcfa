//! The real file system.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use foldhash::HashSet;
use rayon::prelude::*;
use walkdir::WalkDir;

use super::reader::{self, Buffer};
use super::storage::{
    Kind, ListedName, ListedNames, START_BYTES, Step, Storage, Visitor, read_within_limit,
};
use crate::model::limits;

pub(crate) struct Disk;

/// The disk without some of its files and folders.
#[derive(Default)]
pub(crate) struct DiskWithout {
    pub(super) ignored: HashSet<PathBuf>,
    /// Their content is another repository's, and may not be checked out.
    pub(super) submodules: HashSet<PathBuf>,
}

impl DiskWithout {
    fn is_submodule(&self, path: &Path) -> bool {
        !self.submodules.is_empty() && self.submodules.contains(path)
    }

    fn hides(&self, path: &Path) -> bool {
        !self.ignored.is_empty() && self.ignored.contains(path)
            || !self.submodules.is_empty()
                && path.parent().is_some_and(|folder| self.is_submodule(folder))
    }
}

/// What a walk met, kept until the visitor takes it.
enum Met {
    Entry(usize, Box<OsStr>, Kind),
    Unreadable(PathBuf, String),
}

impl Met {
    fn name(&self) -> Option<&OsStr> {
        match self {
            Self::Entry(_, name, _) => Some(name),
            Self::Unreadable(..) => None,
        }
    }
}

/// Folders down to this depth are listed side by side.
const SPLIT_DEPTH: usize = 12;

/// All below `folder`, which is at `depth`, in runs that follow each other.
fn list(folder: &Path, depth: usize, without: &DiskWithout, room: &AtomicUsize) -> Vec<Vec<Met>> {
    let splits = depth < SPLIT_DEPTH;
    let walk = WalkDir::new(folder).min_depth(1).max_depth(if splits { 1 } else { usize::MAX });
    let entries = walk
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".git" && !without.hides(entry.path()));
    let entries = entries
        .take_while(|_| room.fetch_update(Relaxed, Relaxed, |room| room.checked_sub(1)).is_ok());
    let met = entries.filter_map(|entry| match entry {
        Ok(entry) => Some(Met::Entry(
            depth + entry.depth(),
            entry.file_name().into(),
            if without.is_submodule(entry.path()) { Kind::Opaque } else { kind_of(&entry)? },
        )),
        Err(error) => {
            let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
            Some(Met::Unreadable(error.path().unwrap_or(folder).to_owned(), cause))
        }
    });
    if !splits {
        return vec![met.collect()];
    }
    let (mut folders, mut others): (Vec<_>, Vec<_>) =
        met.partition(|met| matches!(met, Met::Entry(_, _, Kind::Folder)));
    // Files are numbered as they come and read by name, so in this order they lie side by side in memory.
    for entries in [&mut folders, &mut others] {
        entries.sort_unstable_by(|a, b| a.name().cmp(&b.name()));
    }
    let below = folders.into_par_iter().flat_map_iter(|met| {
        let content = match &met {
            Met::Entry(_, name, _) => list(&folder.join(&**name), depth + 1, without, room),
            Met::Unreadable(..) => Vec::new(),
        };
        [vec![met]].into_iter().chain(content)
    });
    let mut runs = vec![others];
    runs.par_extend(below);
    runs
}

/// Whether the folder lists this very name. A disk that folds case would also open other spellings.
pub(crate) fn exists_as_spelled(path: &Path) -> bool {
    let Some((folder, name)) = path.parent().zip(path.file_name()) else { return false };
    path.symlink_metadata().is_ok()
        && folder.read_dir().is_ok_and(|entries| entries.flatten().any(|it| it.file_name() == name))
}

/// `None` for a FIFO or a device, since opening one could block for ever.
fn kind_of(entry: &walkdir::DirEntry) -> Option<Kind> {
    match entry.file_type() {
        file_type if file_type.is_file() => Some(Kind::File),
        file_type if file_type.is_dir() => Some(Kind::Folder),
        file_type => file_type.is_symlink().then_some(Kind::Symlink),
    }
}

fn walk(folder: &Path, without: &DiskWithout, visitor: &mut dyn Visitor) {
    // Enough to show the visitor that the limit is passed.
    let room = AtomicUsize::new(2 * limits::SITE_ENTRIES);
    let mut skips_below = usize::MAX;
    for met in list(folder, 0, without, &room).into_iter().flatten() {
        match met {
            Met::Entry(depth, ..) if depth > skips_below => {}
            Met::Entry(depth, name, kind) => match visitor.entry(depth, name, kind) {
                Step::Continue => skips_below = usize::MAX,
                Step::SkipFolder => skips_below = depth,
                Step::Stop => return,
            },
            Met::Unreadable(path, cause) => visitor.unreadable(&path, cause),
        }
    }
}

impl Storage for Disk {
    fn walk(&self, folder: &Path, visitor: &mut dyn Visitor) {
        walk(folder, &DiskWithout::default(), visitor);
    }

    fn follow(&self, path: &Path) -> Option<(PathBuf, Kind)> {
        let real = dunce::canonicalize(path).ok()?;
        match real.metadata().ok()? {
            metadata if metadata.is_file() => Some((real, Kind::File)),
            metadata if metadata.is_dir() => Some((real, Kind::Folder)),
            _ => None,
        }
    }

    fn names_in(&self, folder: &Path) -> ListedNames<'_> {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        Box::new(entries.map(|entry| ListedName {
            is_folder: entry.file_type().is_ok_and(|file_type| file_type.is_dir()),
            name: entry.file_name(),
        }))
    }

    fn lists(&self, folder: &Path, name: &OsStr) -> bool {
        // Most names that are asked for are absent, and one `stat` shows that on any disk. Only a
        // hit needs the listing, because a disk that ignores letter case also finds other spellings.
        if folder.join(name).symlink_metadata().is_err() {
            return false;
        }
        match std::fs::read_dir(folder) {
            Ok(entries) => entries.flatten().any(|entry| entry.file_name() == name),
            // A folder may let its files be opened, and still refuse to be listed.
            Err(_) => true,
        }
    }

    fn read(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        let file = File::open(path)?;
        buffer.clear();
        buffer.reserve(file.metadata()?.len().min(limits::FILE_BYTES as u64) as usize + 1);
        read_within_limit(file, buffer)
    }

    fn read_in(&self, folder: &Path, name: &OsStr, buffer: &mut Buffer) -> io::Result<()> {
        reader::read(folder, name, buffer)
    }

    fn read_start(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        buffer.reserve(START_BYTES as usize);
        read_within_limit(File::open(path)?.take(START_BYTES), buffer)
    }
}

impl Storage for DiskWithout {
    fn walk(&self, folder: &Path, visitor: &mut dyn Visitor) {
        walk(folder, self, visitor);
    }

    fn follow(&self, path: &Path) -> Option<(PathBuf, Kind)> {
        Disk.follow(path)
            .filter(|(real, _)| !real.ancestors().any(|above| self.ignored.contains(above)))
    }

    fn names_in(&self, folder: &Path) -> ListedNames<'_> {
        let folder = folder.to_owned();
        let names = Disk.names_in(&folder);
        Box::new(names.filter(move |listed| !self.hides(&folder.join(&listed.name))))
    }

    fn lists(&self, folder: &Path, name: &OsStr) -> bool {
        Disk.lists(folder, name) && !folder.join(name).ancestors().any(|path| self.hides(path))
    }

    fn read(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        Disk.read(path, buffer)
    }

    fn read_in(&self, folder: &Path, name: &OsStr, buffer: &mut Buffer) -> io::Result<()> {
        reader::read(folder, name, buffer)
    }

    fn read_start(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        Disk.read_start(path, buffer)
    }
}
