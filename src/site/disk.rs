//! The real file system.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use foldhash::HashSet;
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::reader::{self, Buffer};
use super::storage::{
    EntryKind, ListedName, ListedNames, START_BYTES, Storage, Visitor, WalkStep, read_within_limit,
};
use crate::model::{limits, paths};

/// Folders down to this depth are listed in parallel.
const PARALLEL_DEPTH: usize = 12;

pub(crate) struct Disk;

/// The disk without some of its files and folders. By default it hides nothing.
#[derive(Default)]
pub(crate) struct DiskWithout {
    pub(super) ignored: HashSet<PathBuf>,
    /// Their content is another repository's, and may not be checked out.
    pub(super) submodules: HashSet<PathBuf>,
    /// The folders that hold tracked files. If they are given, any other folder with a `.git` is
    /// hidden, as it is a clone or a worktree of its own.
    pub(super) tracked_folders: Option<HashSet<PathBuf>>,
    /// The tracked files that a sparse checkout leaves out.
    pub(super) not_checked_out: Vec<PathBuf>,
}

impl DiskWithout {
    fn is_submodule(&self, path: &Path) -> bool {
        !self.submodules.is_empty() && self.submodules.contains(path)
    }

    fn is_nested_repository(&self, entry: &DirEntry) -> bool {
        let Some(tracked_folders) = &self.tracked_folders else { return false };
        entry.file_type().is_dir()
            && !tracked_folders.contains(entry.path())
            && !self.is_submodule(entry.path())
            && entry.path().join(".git").exists()
    }

    fn hides_entry(&self, entry: &DirEntry) -> bool {
        entry.file_name() == ".git" || self.hides(entry.path()) || self.is_nested_repository(entry)
    }

    fn hides(&self, path: &Path) -> bool {
        !self.ignored.is_empty() && self.ignored.contains(path)
            || !self.submodules.is_empty() && path.parent().is_some_and(|it| self.is_submodule(it))
    }

    /// Lists everything below `folder`, which is at `depth`. The lists, one after the other, are in
    /// the order of a walk. `room` is how many more entries may be listed.
    fn list(&self, folder: &Path, depth: usize, room: &AtomicUsize) -> Vec<Vec<WalkEvent>> {
        if depth >= PARALLEL_DEPTH {
            return vec![self.list_levels(folder, depth, usize::MAX, room)];
        }
        let (mut folders, mut others): (Vec<_>, Vec<_>) = self
            .list_levels(folder, depth, 1, room)
            .into_iter()
            .partition(|event| matches!(event, WalkEvent::Entry { kind: EntryKind::Folder, .. }));
        // Files are numbered as they come and read by name, so in this order the files that are
        // read together lie side by side in memory.
        for events in [&mut folders, &mut others] {
            events.sort_unstable_by(|a, b| a.name().cmp(&b.name()));
        }
        let below = folders.into_par_iter().flat_map_iter(|event| {
            let content = event.name().map(|name| self.list(&folder.join(name), depth + 1, room));
            [vec![event]].into_iter().chain(content.unwrap_or_default())
        });
        let mut lists = vec![others];
        lists.par_extend(below);
        lists
    }

    fn list_levels(
        &self,
        folder: &Path,
        depth: usize,
        levels: usize,
        room: &AtomicUsize,
    ) -> Vec<WalkEvent> {
        let mut events = Vec::new();
        let walk = WalkDir::new(folder).min_depth(1).max_depth(levels).into_iter();
        for entry in walk.filter_entry(|entry| !self.hides_entry(entry)) {
            if room.fetch_update(Relaxed, Relaxed, |room| room.checked_sub(1)).is_err() {
                break;
            }
            match entry {
                Ok(entry) => self.add_entry(&entry, depth + entry.depth(), &mut events),
                Err(error) => events.push(WalkEvent::Unreadable {
                    path: error.path().unwrap_or(folder).to_owned(),
                    cause: error.io_error().map_or(error.to_string(), ToString::to_string),
                }),
            }
        }
        events
    }

    fn add_entry(&self, entry: &DirEntry, depth: usize, events: &mut Vec<WalkEvent>) {
        let file_type = entry.file_type();
        let kind = if self.is_submodule(entry.path()) {
            EntryKind::Opaque
        } else if file_type.is_file() {
            EntryKind::File
        } else if file_type.is_dir() {
            EntryKind::Folder
        } else if file_type.is_symlink() {
            match entry.path().metadata() {
                // The link leads into a folder that we may not enter. Its target may well exist.
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                    let path = entry.path().to_owned();
                    events.push(WalkEvent::Unreadable { path, cause: error.to_string() });
                    EntryKind::Opaque
                }
                _ => EntryKind::Symlink,
            }
        } else {
            // Opening a FIFO or a device could block for ever.
            return;
        };
        events.push(WalkEvent::Entry { depth, name: entry.file_name().into(), kind });
    }
}

/// What a walk has met, kept until the visitor takes it.
enum WalkEvent {
    Entry { depth: usize, name: Box<OsStr>, kind: EntryKind },
    Unreadable { path: PathBuf, cause: String },
}

impl WalkEvent {
    fn name(&self) -> Option<&OsStr> {
        match self {
            Self::Entry { name, .. } => Some(name),
            Self::Unreadable { .. } => None,
        }
    }
}

impl Storage for Disk {
    fn walk(&self, folder: &Path, visitor: &mut dyn Visitor) {
        DiskWithout::default().walk(folder, visitor);
    }

    fn follow(&self, path: &Path) -> Option<(PathBuf, EntryKind)> {
        let real = paths::canonical(path).ok()?;
        match real.metadata().ok()? {
            metadata if metadata.is_file() => Some((real, EntryKind::File)),
            metadata if metadata.is_dir() => Some((real, EntryKind::Folder)),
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
        if rules_out_other_spellings(folder, name) {
            return true;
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
        // Windows has no metadata for `NUL`.
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        buffer.reserve(size.min(limits::FILE_BYTES as u64) as usize + 1);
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
        // This is enough to show the visitor that the limit is passed.
        let room = AtomicUsize::new(2 * limits::SITE_ENTRIES);
        let mut skips_below = usize::MAX;
        for event in self.list(folder, 0, &room).into_iter().flatten() {
            match event {
                WalkEvent::Entry { depth, .. } if depth > skips_below => {}
                WalkEvent::Entry { depth, name, kind } => match visitor.entry(depth, name, kind) {
                    WalkStep::Continue => skips_below = usize::MAX,
                    WalkStep::SkipFolder => skips_below = depth,
                    WalkStep::Stop => return,
                },
                WalkEvent::Unreadable { path, cause } => visitor.unreadable(&path, cause),
            }
        }
    }

    fn follow(&self, path: &Path) -> Option<(PathBuf, EntryKind)> {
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
        Disk.read_in(folder, name, buffer)
    }

    fn read_start(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        Disk.read_start(path, buffer)
    }
}

/// For a name that the disk opens: true if one more `stat` shows that the folder does not fold
/// case, so that it must list this very name. Other letters than ASCII also have normal forms.
pub(super) fn rules_out_other_spellings(folder: &Path, name: &OsStr) -> bool {
    let upper = name.to_ascii_uppercase();
    let other = if upper == name { name.to_ascii_lowercase() } else { upper };
    name.is_ascii() && folder.join(other).symlink_metadata().is_err()
}

/// Whether the folder lists this very name. A disk that folds case would also open other spellings.
pub(crate) fn exists_as_spelled(path: &Path) -> bool {
    path.parent().zip(path.file_name()).is_some_and(|(folder, name)| Disk.lists(folder, name))
}
