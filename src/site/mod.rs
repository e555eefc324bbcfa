//! The frozen index of a site's files.
//!
//! Existence is a look-up by exact name here, never a `stat`, which makes every verdict
//! case-exact on every operating system. A *site path* is the bytes of a decoded URL path from
//! the site's root: it starts with `/`, and a folder's ends with `/`.

pub(crate) mod atomic;
pub(crate) mod boundary;
mod crawled;
mod disk;
mod fold;
mod folder;
mod git;
mod glob;
mod ignore_rules;
mod listed_names;
mod listing;
mod names;
mod overlay;
pub(crate) mod own_file;
mod plain_links;
mod project_files;
mod reader;
mod snapshot;
mod storage;
mod view;
mod work_tree;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::HashTable;
use rayon::prelude::*;

pub(crate) use self::crawled::CrawledStorage;
pub(crate) use self::disk::{Disk, DiskWithout, exists_as_spelled};
pub(crate) use self::fold::{differ_only_in_normal_form, fold};
pub(crate) use self::folder::{Child, Folder};
pub(crate) use self::git::ignores::{IgnoreRule, matching_ignore_rules, tracked_files};
pub(crate) use self::git::remote::Remote;
pub(crate) use self::git::repository::Repository;
pub(crate) use self::git::{
    ChangedFiles, Comparison, NameSettings, Successor, is_tracked, record_rename, staged, unignored,
};
pub(crate) use self::glob::{expand_glob, is_glob};
pub(crate) use self::ignore_rules::IgnoreRules;
pub(crate) use self::listed_names::{DiskSpeller, path_in_storage};
pub(crate) use self::overlay::{Overlay, Patch, patched, relocated};
pub(crate) use self::project_files::{ProjectFiles, ProjectFolder};
pub(crate) use self::reader::Buffer;
#[cfg(any(test, fuzzing))]
pub(crate) use self::snapshot::{Node, Snapshot, SnapshotContent};
pub(crate) use self::storage::{EntryKind, Storage, read_within_limit};
pub(crate) use self::work_tree::{IndexDifferences, work_tree};
use crate::Error;
use crate::model::readable;
pub(crate) use crate::model::{Format, PAGE_EXTENSIONS};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileId(u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FolderId(u32);

impl FileId {
    pub(crate) fn from_index(index: usize) -> Self {
        Self(index as u32)
    }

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

struct File {
    folder: FolderId,
    /// Its index among the folder's children.
    child: u32,
    format: Format,
    link_target: Option<Box<Path>>,
}

pub(crate) struct Site {
    storage: Arc<dyn Storage>,
    /// The folder of `linkproof.toml`, if there is one. See [`boundary::ProjectBoundary`].
    pub project_folder: Option<PathBuf>,
    folders: Vec<Folder>,
    by_path: HashTable<FolderId>,
    files: Vec<File>,
    names: names::Names,
    /// True if some folder may have two names that differ only in letter case or normal form.
    pub may_have_names_alike: bool,
    /// Folders that could not be listed, and why.
    pub unreadable: Vec<(PathBuf, String)>,
    /// The site path of each symbolic link that git tracks and that leads out of the project.
    pub unfollowed_links: Vec<Vec<u8>>,
}

impl Site {
    /// `root` is absolute and holds no symbolic link.
    pub(crate) fn list(storage: Arc<dyn Storage>, root: &Path) -> Result<Self, Error> {
        let listing::Listing { mut folders, mut files, unreadable, unfollowed_links } =
            listing::list(&*storage, root)?;
        folders.par_iter_mut().for_each(Folder::freeze);
        for (child, index) in folders.iter().flat_map(|folder| folder.children.iter().zip(0..)) {
            if let Entry::File(file) = child.entry {
                files[file.index()].child = index;
            }
        }
        let mut by_path = HashTable::with_capacity(folders.len());
        let hash = |id: &FolderId| folder::hash_name(&folders[id.index()].path);
        for id in (0..folders.len() as u32).map(FolderId) {
            by_path.insert_unique(hash(&id), id, hash);
        }
        let may_have_names_alike = folders.iter().any(Folder::may_have_names_alike);
        Ok(Self {
            may_have_names_alike,
            storage,
            project_folder: None,
            folders,
            by_path,
            files,
            names: Default::default(),
            unreadable,
            unfollowed_links,
        })
    }

    pub(crate) fn root(&self) -> &Path {
        &self.folder(FolderId::ROOT).real
    }

    pub(crate) fn storage(&self) -> &dyn Storage {
        &*self.storage
    }

    /// The files in and around the site, from the same storage.
    pub(crate) fn project_files(&self) -> ProjectFiles<'_> {
        ProjectFiles::new(self.storage(), self.project_folder.as_deref().unwrap_or(self.root()))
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

    /// The same as [`Self::find`] for a path that ends with `/`, mostly in one step.
    pub(crate) fn find_folder(&self, path: &[u8]) -> Option<Entry> {
        let known = self.by_path.find(folder::hash_name(path), |&id| self.folder(id).path == path);
        known.map(|&id| Entry::Folder(id)).or_else(|| self.find(path))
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
            None => {
                let folder = &self.folder_of(id).real;
                let name = &*self.child_of(id).name;
                let mut path = PathBuf::with_capacity(folder.as_os_str().len() + 1 + name.len());
                path.extend([folder.as_os_str(), name]);
                path
            }
        }
    }

    pub(crate) fn read(&self, id: FileId, buffer: &mut Vec<u8>) -> io::Result<()> {
        self.storage.read(&self.real_path(id), buffer)
    }

    /// The same as [`Self::read`], and faster for one file after another.
    pub(crate) fn read_next(&self, id: FileId, buffer: &mut Buffer) -> io::Result<()> {
        // To open the folder first pays only if more of its files follow.
        const FEW: usize = 3;
        match self.folder_of(id) {
            folder
                if folder.children.len() <= FEW || self.files[id.index()].link_target.is_some() =>
            {
                self.read(id, &mut buffer.bytes)
            }
            folder => self.storage.read_in(&folder.real, &self.child_of(id).name, buffer),
        }
    }

    pub(crate) fn read_start(&self, id: FileId, buffer: &mut Vec<u8>) -> io::Result<()> {
        self.storage.read_start(&self.real_path(id), buffer)
    }

    /// The site path of an absolute path in the site's folder. If the site has git's spelling of a
    /// name, the disk's spelling leads to it too.
    pub(crate) fn site_path_of(&self, path: &Path) -> Option<Vec<u8>> {
        let as_given = self.literal_site_path(path)?;
        match self.storage.index_differences() {
            Some(differences) if self.find(&as_given).is_none() => {
                self.literal_site_path(&differences.spellings.path_in_git(path))
            }
            _ => Some(as_given),
        }
    }

    fn literal_site_path(&self, path: &Path) -> Option<Vec<u8>> {
        let names = path.strip_prefix(self.root()).ok()?.iter();
        Some(names.flat_map(|name| [b"/", name.as_encoded_bytes()].concat()).collect())
    }

    pub(crate) fn file_at(&self, path: &Path) -> Option<FileId> {
        self.find(&self.site_path_of(path)?)?.file()
    }

    /// The file of this site that has the path which `file` has in `other`.
    pub(crate) fn same_file(&self, other: &Self, file: FileId) -> Option<FileId> {
        let Entry::Folder(folder) = self.find_folder(&other.folder_of(file).path)? else {
            return None;
        };
        self.folder(folder).file(other.name(file))
    }

    /// The files whose content is at one of the `paths`, under each of their URLs.
    pub(crate) fn files_stored_at(&self, paths: &[PathBuf]) -> Vec<FileId> {
        let wanted: foldhash::HashSet<_> = paths.iter().collect();
        let linked = self
            .files()
            .filter(|&file| self.is_behind_symlink(file) && wanted.contains(&self.real_path(file)));
        let mut files: Vec<_> =
            paths.iter().filter_map(|path| self.file_at(path)).chain(linked).collect();
        files.sort_unstable();
        files.dedup();
        files
    }
}

pub(crate) fn segments(path: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    path.split(|&byte| byte == b'/').filter(|segment| !segment.is_empty())
}

/// The path up to and with its last `/`, and what follows.
pub(crate) fn split_name(path: &[u8]) -> (&[u8], &[u8]) {
    path.split_at(path.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1))
}
