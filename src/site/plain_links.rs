//! Symbolic links that git has checked out as plain files.
//!
//! With `core.symlinks` off, as is usual on Windows, such a file holds the path of its target. The
//! commit, and so the deployed site, has the link.

use std::ffi::OsStr;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::boundary::MOST_LINKS;
use super::disk::Disk;
use super::git::path_from_bytes;
use super::storage::{EntryKind, ListedNames, Storage, Visitor, WalkStep};
use super::{Buffer, IndexDifferences};

/// `storage`, in which those of the `tracked_links` that are plain files count as links.
pub(super) fn with_plain_links(
    storage: Arc<dyn Storage>,
    tracked_links: Vec<PathBuf>,
) -> Arc<dyn Storage> {
    let mut targets = HashMap::default();
    for link in tracked_links {
        let mut target = Vec::new();
        let is_plain = link.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
        if is_plain && Disk.read(&link, &mut target).is_ok() {
            targets.insert(link, path_from_bytes(&target));
        }
    }
    if targets.is_empty() { storage } else { Arc::new(PlainLinks { storage, targets }) }
}

struct PlainLinks {
    storage: Arc<dyn Storage>,
    /// Where each link leads, from its own folder.
    targets: HashMap<PathBuf, PathBuf>,
}

impl PlainLinks {
    /// The path without plain links. `None` if a target is missing or the links form a loop.
    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        let mut links_left = MOST_LINKS;
        self.resolve_from(PathBuf::new(), path, &mut links_left)
    }

    fn resolve_from(
        &self,
        mut real: PathBuf,
        path: &Path,
        links_left: &mut usize,
    ) -> Option<PathBuf> {
        let is_target = !real.as_os_str().is_empty();
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(real.pop()),
                Component::Prefix(_) | Component::RootDir => real.push(component),
                Component::Normal(name) => match self.targets.get(&real.join(name)) {
                    Some(target) => {
                        *links_left = links_left.checked_sub(1)?;
                        real = self.resolve_from(real, target, links_left)?;
                    }
                    // This disk may open a target in the wrong letter case, and the server will not.
                    None if is_target && !self.storage.lists(&real, name) => return None,
                    None => real.push(name),
                },
            }
        }
        Some(real)
    }
}

impl Storage for PlainLinks {
    fn walk(&self, folder: &Path, visitor: &mut dyn Visitor) {
        let mut marker = LinkMarker { targets: &self.targets, open: vec![folder.into()], visitor };
        self.storage.walk(folder, &mut marker);
    }

    fn follow(&self, path: &Path) -> Option<(PathBuf, EntryKind)> {
        self.storage.follow(&self.resolve(path)?)
    }

    fn names_in(&self, folder: &Path) -> ListedNames<'_> {
        match self.resolve(folder) {
            Some(real) => self.storage.names_in(&real),
            None => Box::new(std::iter::empty()),
        }
    }

    fn lists(&self, folder: &Path, name: &OsStr) -> bool {
        self.resolve(folder).is_some_and(|real| self.storage.lists(&real, name))
    }

    fn read(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        self.storage.read(path, buffer)
    }

    fn read_in(&self, folder: &Path, name: &OsStr, buffer: &mut Buffer) -> io::Result<()> {
        self.storage.read_in(folder, name, buffer)
    }

    fn read_start(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        self.storage.read_start(path, buffer)
    }

    fn link_text(&self, path: &Path) -> Option<PathBuf> {
        let link = self.resolve(path.parent()?)?.join(path.file_name()?);
        self.targets.get(&link).cloned().or_else(|| self.storage.link_text(&link))
    }

    fn index_differences(&self) -> Option<&IndexDifferences> {
        self.storage.index_differences()
    }
}

/// Passes a walk on, with each plain link as a symbolic link.
struct LinkMarker<'a> {
    targets: &'a HashMap<PathBuf, PathBuf>,
    /// The paths from the walk's folder down to the last entry.
    open: Vec<PathBuf>,
    visitor: &'a mut dyn Visitor,
}

impl Visitor for LinkMarker<'_> {
    fn entry(&mut self, depth: usize, name: Box<OsStr>, kind: EntryKind) -> WalkStep {
        self.open.truncate(depth);
        let Some(parent) = self.open.last() else { return WalkStep::Stop };
        let path = parent.join(&*name);
        let is_link = kind == EntryKind::File && self.targets.contains_key(&path);
        self.open.push(path);
        self.visitor.entry(depth, name, if is_link { EntryKind::Symlink } else { kind })
    }

    fn unreadable(&mut self, path: &Path, cause: String) {
        self.visitor.unreadable(path, cause);
    }
}
