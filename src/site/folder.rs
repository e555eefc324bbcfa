//! One folder of the index.

use std::ffi::OsStr;
use std::hash::BuildHasher;
use std::path::PathBuf;

use hashbrown::HashTable;

use super::fold::{fold_alike, folded_hash};
use super::{Entry, FileId};

/// Up to this many children are searched one by one.
const SMALL_FOLDER: usize = 8;

pub(super) fn hash_name(name: &[u8]) -> u64 {
    foldhash::fast::FixedState::default().hash_one(name)
}

pub(crate) struct Child {
    pub(super) name: Box<OsStr>,
    pub entry: Entry,
}

impl Child {
    pub(crate) fn name(&self) -> &[u8] {
        self.name.as_encoded_bytes()
    }
}

pub(crate) struct Folder {
    pub path: Vec<u8>,
    pub(super) real: PathBuf,
    /// Sorted by name.
    pub children: Vec<Child>,
    /// Each child's index, by the hash of its name. A small folder does without.
    by_name: HashTable<u32>,
    /// Each child's folded hash and its index, sorted.
    folded: Vec<(u32, u32)>,
    pub(super) behind_symlink: bool,
    pub(super) unreadable: bool,
}

impl Folder {
    pub(super) fn new(path: Vec<u8>, real: PathBuf, behind_symlink: bool) -> Self {
        let (children, by_name, folded) = Default::default();
        Self { path, real, children, by_name, folded, behind_symlink, unreadable: false }
    }

    pub(super) fn freeze(&mut self) {
        let children = &mut self.children;
        children.sort_unstable_by(|a, b| a.name().cmp(b.name()));
        children.shrink_to_fit();
        self.folded = children.iter().map(|child| folded_hash(child.name())).zip(0..).collect();
        self.folded.sort_unstable_by_key(|&(hash, index)| u64::from(hash) << 32 | u64::from(index));
        if children.len() > SMALL_FOLDER {
            let hash = |&index: &u32| hash_name(children[index as usize].name());
            self.by_name.reserve(children.len(), hash);
            for index in 0..children.len() as u32 {
                self.by_name.insert_unique(hash(&index), index, hash);
            }
        }
    }

    pub(crate) fn real_path(&self) -> &std::path::Path {
        &self.real
    }

    pub(crate) fn child(&self, name: &[u8]) -> Option<Entry> {
        let children = &self.children;
        let found = if children.len() > SMALL_FOLDER {
            let index = self
                .by_name
                .find(hash_name(name), |&index| children[index as usize].name() == name);
            index.map(|&index| &children[index as usize])
        } else {
            children.iter().find(|child| child.name() == name)
        };
        found.map(|child| child.entry).or(self.unreadable.then_some(Entry::Opaque))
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
    pub(crate) fn children_like<'a, 'n>(
        &'a self,
        name: &'n [u8],
    ) -> impl Iterator<Item = &'a Child> + use<'a, 'n> {
        let folded = &self.folded;
        let wanted = folded_hash(name);
        let first = folded.partition_point(|&(hash, _)| hash < wanted);
        let alike = folded[first..].iter().take_while(move |&&(hash, _)| hash == wanted);
        alike
            .map(|&(_, index)| &self.children[index as usize])
            .filter(move |child| fold_alike(child.name(), name))
    }

    /// False only if no two names are the same in some letter case or normal form.
    pub(crate) fn may_have_names_alike(&self) -> bool {
        self.folded.windows(2).any(|pair| pair[0].0 == pair[1].0)
    }

    pub(super) fn folded_hashes(&self) -> impl Iterator<Item = u32> {
        self.folded.iter().map(|&(hash, _)| hash)
    }
}
