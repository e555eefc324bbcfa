//! A tree of files held in memory, with symbolic links resolved there.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Component, Path, PathBuf};

use super::storage::{EntryKind, ListedName, ListedNames, Storage, Visitor, WalkStep};

/// Where Linux gives up on a chain of symbolic links.
const LINK_HOPS: usize = 40;

pub(crate) trait SnapshotContent: Send + Sync {
    fn read(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()>;

    fn read_start(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        self.read(path, buffer)
    }
}

pub(crate) enum Node<C> {
    File(C),
    Symlink(PathBuf),
    Opaque,
    Folder,
}

pub(crate) struct Snapshot<C> {
    folders: foldhash::HashMap<PathBuf, BTreeMap<OsString, Node<C>>>,
}

impl<C> Snapshot<C> {
    pub(crate) fn new() -> Self {
        Self { folders: Default::default() }
    }

    /// Adds the folders above `path` too.
    pub(crate) fn insert(&mut self, path: &Path, node: Node<C>) {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return };
        if !self.folders.contains_key(parent) {
            self.insert(parent, Node::Folder);
        }
        self.folders.entry(parent.to_owned()).or_default().insert(name.to_owned(), node);
    }

    /// Walks as [`Storage::walk`] does.
    pub(super) fn visit(&self, folder: &Path, visitor: &mut dyn Visitor) {
        let mut open = vec![(self.entries_of(folder), folder.to_owned())];
        while let (depth, Some((entries, path))) = (open.len(), open.last_mut()) {
            let Some((name, node)) = entries.next() else {
                open.pop();
                continue;
            };
            match (visitor.entry(depth, name.as_os_str().into(), node.kind()), node) {
                (WalkStep::Stop, _) => return,
                (WalkStep::Continue, Node::Folder) => {
                    let inner = path.join(name);
                    open.push((self.entries_of(&inner), inner));
                }
                _ => {}
            }
        }
    }

    fn entries_of<'s>(
        &'s self,
        folder: &Path,
    ) -> impl Iterator<Item = (&'s OsString, &'s Node<C>)> + use<'s, C> {
        self.folders.get(folder).into_iter().flatten()
    }

    fn node(&self, path: &Path) -> Option<&Node<C>> {
        self.folders.get(path.parent()?)?.get(path.file_name()?)
    }

    fn children(&self, folder: &Path) -> Option<&BTreeMap<OsString, Node<C>>> {
        self.folders.get(&self.resolve(folder, &mut { LINK_HOPS })?)
    }

    fn resolve(&self, path: &Path, hops: &mut usize) -> Option<PathBuf> {
        let mut real = PathBuf::new();
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(real.pop()),
                Component::Prefix(_) | Component::RootDir => real.push(component),
                Component::Normal(name) => match self.node(&real.join(name))? {
                    Node::Symlink(target) => {
                        *hops = hops.checked_sub(1)?;
                        real = self.resolve(&real.join(target), hops)?;
                    }
                    Node::Opaque => return Some(real.join(name)),
                    Node::File(_) | Node::Folder => real.push(name),
                },
            }
        }
        Some(real)
    }
}

impl Node<()> {
    /// For a tree that is only walked, and never read.
    pub(super) fn without_content(kind: EntryKind) -> Self {
        match kind {
            EntryKind::File => Self::File(()),
            EntryKind::Folder => Self::Folder,
            EntryKind::Symlink => Self::Symlink(PathBuf::new()),
            EntryKind::Opaque => Self::Opaque,
        }
    }
}

impl<C> Node<C> {
    fn kind(&self) -> EntryKind {
        match self {
            Self::File(_) => EntryKind::File,
            Self::Symlink(_) => EntryKind::Symlink,
            Self::Opaque => EntryKind::Opaque,
            Self::Folder => EntryKind::Folder,
        }
    }
}

impl<C: SnapshotContent> Storage for Snapshot<C> {
    fn walk(&self, folder: &Path, visitor: &mut dyn Visitor) {
        self.visit(folder, visitor);
    }

    fn follow(&self, path: &Path) -> Option<(PathBuf, EntryKind)> {
        let real = self.resolve(path, &mut { LINK_HOPS })?;
        let kind = self.node(&real).map_or(EntryKind::Folder, Node::kind);
        Some((real, kind))
    }

    fn names_in(&self, folder: &Path) -> ListedNames<'_> {
        Box::new(self.children(folder).into_iter().flatten().map(|(name, node)| ListedName {
            name: name.clone(),
            is_folder: matches!(node, Node::Folder),
        }))
    }

    fn lists(&self, folder: &Path, name: &OsStr) -> bool {
        self.children(folder).is_some_and(|children| children.contains_key(name))
    }

    fn read(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        match self.node(path) {
            Some(Node::File(content)) => content.read(path, buffer),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn read_start(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        match self.node(path) {
            Some(Node::File(content)) => content.read_start(path, buffer),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }
}
