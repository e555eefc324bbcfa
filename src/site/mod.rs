//! The frozen index of a site's files.
//!
//! Existence is a look-up by exact name here, never a `stat`, which makes every verdict
//! case-exact on every operating system. A *site path* is the bytes of a decoded URL path from
//! the site's root: it starts with `/`, and a folder's ends with `/`.

mod fold;
mod format;
mod git;
mod listing;
mod snapshot;
mod storage;

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fmt::Write;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

pub(crate) use self::fold::{differ_only_in_normal_form, fold};
pub(crate) use self::format::Format;
pub(crate) use self::git::staged;
#[cfg(test)]
pub(crate) use self::snapshot::{Content, Node, Snapshot};
pub(crate) use self::storage::{Disk, Kind, Storage, read_within_limit};
use crate::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileId(u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FolderId(u32);

impl FileId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl FolderId {
    pub(crate) const ROOT: Self = Self(0);

    fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entry {
    File(FileId),
    Folder(FolderId),
    /// Something whose content is not known.
    Opaque,
}

impl Entry {
    pub(crate) fn file(self) -> Option<FileId> {
        match self {
            Self::File(file) => Some(file),
            Self::Folder(_) | Self::Opaque => None,
        }
    }
}

pub(crate) struct Child {
    name: Box<OsStr>,
    pub entry: Entry,
}

impl Child {
    pub(crate) fn name(&self) -> &[u8] {
        self.name.as_encoded_bytes()
    }
}

pub(crate) struct Folder {
    pub path: Vec<u8>,
    real: PathBuf,
    /// Sorted by name.
    pub children: Vec<Child>,
    /// Each child's folded name and its index, sorted.
    folded: OnceLock<Vec<(Vec<u8>, usize)>>,
    behind_symlink: bool,
    unreadable: bool,
}

impl Folder {
    fn new(path: Vec<u8>, real: PathBuf, behind_symlink: bool) -> Self {
        let (children, folded) = Default::default();
        Self { path, real, children, folded, behind_symlink, unreadable: false }
    }

    pub(crate) fn child(&self, name: &[u8]) -> Option<Entry> {
        match self.children.binary_search_by(|child| child.name().cmp(name)) {
            Ok(index) => Some(self.children[index].entry),
            Err(_) => self.unreadable.then_some(Entry::Opaque),
        }
    }

    pub(crate) fn file(&self, name: &[u8]) -> Option<FileId> {
        self.child(name)?.file()
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = FileId> {
        self.children.iter().filter_map(|child| child.entry.file())
    }

    pub(crate) fn children_starting_with(&self, prefix: &[u8]) -> impl Iterator<Item = &Child> {
        let first = self.children.partition_point(|child| child.name() < prefix);
        self.children[first..].iter().take_while(move |child| child.name().starts_with(prefix))
    }

    /// The children that have this name in some letter case or normal form.
    pub(crate) fn children_like(&self, name: &[u8]) -> impl Iterator<Item = &Child> + use<'_> {
        let folded = self.folded.get_or_init(|| {
            let names = self.children.iter().map(|child| fold(child.name()));
            let mut folded: Vec<_> = names.zip(0..).collect();
            folded.sort_unstable();
            folded
        });
        let wanted = fold(name);
        let first = folded.partition_point(|(name, _)| *name < wanted);
        let alike = folded[first..].iter().take_while(move |(name, _)| *name == wanted);
        alike.map(|&(_, index)| &self.children[index])
    }
}

struct File {
    folder: FolderId,
    /// Its index among the folder's children.
    child: u32,
    format: Format,
    link_target: Option<Box<Path>>,
}

pub(crate) struct Site {
    storage: Arc<dyn Storage>,
    folders: Vec<Folder>,
    files: Vec<File>,
    /// Folders that could not be listed, and why.
    pub unreadable: Vec<(PathBuf, String)>,
}

impl Site {
    /// `root` is absolute and holds no symbolic link.
    pub(crate) fn list(storage: Arc<dyn Storage>, root: &Path) -> Result<Self, Error> {
        let listing::Listing { mut folders, mut files, unreadable } =
            listing::list(&*storage, root)?;
        folders.par_iter_mut().for_each(|folder| {
            folder.children.sort_unstable_by(|a, b| a.name().cmp(b.name()));
            folder.children.shrink_to_fit();
        });
        for (child, index) in folders.iter().flat_map(|folder| folder.children.iter().zip(0..)) {
            if let Entry::File(file) = child.entry {
                files[file.index()].child = index;
            }
        }
        Ok(Self { storage, folders, files, unreadable })
    }

    pub(crate) fn root(&self) -> &Path {
        &self.folder(FolderId::ROOT).real
    }

    pub(crate) fn storage(&self) -> &dyn Storage {
        &*self.storage
    }

    pub(crate) fn folder(&self, id: FolderId) -> &Folder {
        &self.folders[id.index()]
    }

    pub(crate) fn folders(&self) -> &[Folder] {
        &self.folders
    }

    pub(crate) fn file_count(&self) -> usize {
        self.files.len()
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = FileId> {
        (0..self.files.len() as u32).map(FileId)
    }

    /// What is at a site path. Empty segments are passed over.
    pub(crate) fn find(&self, path: &[u8]) -> Option<Entry> {
        segments(path).try_fold(Entry::Folder(FolderId::ROOT), |entry, name| match entry {
            Entry::Folder(folder) => self.folder(folder).child(name),
            Entry::Opaque => Some(Entry::Opaque),
            Entry::File(_) => None,
        })
    }

    pub(crate) fn folder_of(&self, id: FileId) -> &Folder {
        self.folder(self.files[id.index()].folder)
    }

    fn child_of(&self, id: FileId) -> &Child {
        &self.folder_of(id).children[self.files[id.index()].child as usize]
    }

    pub(crate) fn name(&self, id: FileId) -> &[u8] {
        self.child_of(id).name()
    }

    pub(crate) fn path(&self, id: FileId) -> Vec<u8> {
        [&self.folder_of(id).path, self.name(id)].concat()
    }

    /// The file's path as reports give it.
    pub(crate) fn label(&self, id: FileId) -> String {
        readable(&self.path(id)[1..]).into_owned()
    }

    pub(crate) fn format(&self, id: FileId) -> Format {
        self.files[id.index()].format
    }

    pub(crate) fn is_behind_symlink(&self, id: FileId) -> bool {
        self.files[id.index()].link_target.is_some() || self.folder_of(id).behind_symlink
    }

    /// Where the content is, after all symbolic links.
    pub(crate) fn real_path(&self, id: FileId) -> PathBuf {
        match &self.files[id.index()].link_target {
            Some(target) => target.to_path_buf(),
            None => self.folder_of(id).real.join(&*self.child_of(id).name),
        }
    }

    pub(crate) fn read(&self, id: FileId, buffer: &mut Vec<u8>) -> io::Result<()> {
        self.storage.read(&self.real_path(id), buffer)
    }
}

pub(crate) fn segments(path: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    path.split(|&byte| byte == b'/').filter(|segment| !segment.is_empty())
}

/// The path up to and with its last `/`, and what follows.
pub(crate) fn split_name(path: &[u8]) -> (&[u8], &[u8]) {
    path.split_at(path.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1))
}

/// A name as text, with bytes that are not UTF-8 percent-encoded as a link would have them.
pub(crate) fn readable(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = std::str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "%{byte:02X}");
        }
    }
    text.into()
}
