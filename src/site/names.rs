//! Which folders of a site have an entry of a given name.

use std::hash::BuildHasher;

use super::{Folder, FolderId, Site, fold};

/// The hash of each entry's folded name and the entry's folder, sorted.
pub(super) struct Names(Vec<(u32, FolderId)>);

fn folded_hash(name: &[u8]) -> u32 {
    let hasher = foldhash::fast::FixedState::default();
    let mut buffer = [0; 128];
    match buffer.get_mut(..name.len()).filter(|_| name.is_ascii()) {
        Some(lowercase) => {
            lowercase.copy_from_slice(name);
            lowercase.make_ascii_lowercase();
            hasher.hash_one(&*lowercase) as u32
        }
        None => hasher.hash_one(&*fold(name)) as u32,
    }
}

impl Names {
    fn new(folders: &[Folder]) -> Self {
        let entries = folders.iter().zip(0..).flat_map(|(folder, id)| {
            folder.children.iter().map(move |child| (folded_hash(child.name()), FolderId(id)))
        });
        let mut entries: Vec<_> = entries.collect();
        entries.sort_unstable_by_key(|&(hash, folder)| u64::from(hash) << 32 | u64::from(folder.0));
        entries.dedup();
        Self(entries)
    }
}

impl Site {
    fn folders_with_hash(&self, hash: u32) -> impl Iterator<Item = &Folder> {
        let Names(entries) = self.names.get_or_init(|| Names::new(&self.folders));
        let first = entries.partition_point(|entry| entry.0 < hash);
        entries[first..]
            .iter()
            .take_while(move |entry| entry.0 == hash)
            .map(|entry| self.folder(entry.1))
    }

    pub(crate) fn folders_holding(&self, name: &[u8]) -> impl Iterator<Item = &Folder> {
        self.folders_with_hash(folded_hash(name)).filter(move |folder| folder.child(name).is_some())
    }

    /// False only if no entry has this name in any letter case or normal form.
    pub(crate) fn may_have_name_like(&self, name: &[u8]) -> bool {
        self.folders_with_hash(folded_hash(name)).next().is_some()
    }
}
