//! Which folders of a site have an entry of a given name.

use std::sync::OnceLock;

use foldhash::HashSet;

use super::fold::folded_hash;
use super::{Folder, FolderId, Site};

/// Indexes of all names in the site. Each is built when it is first needed.
#[derive(Default)]
pub(super) struct Names {
    /// The folded hash of every entry's name.
    all: OnceLock<HashSet<u32>>,
    /// The same with the entry's folder, sorted.
    folders: OnceLock<Vec<(u32, FolderId)>>,
}

impl Site {
    fn folded_names(&self) -> impl Iterator<Item = (u32, FolderId)> {
        let folders = self.folders.iter().zip(0..);
        folders
            .flat_map(|(folder, id)| folder.folded_hashes().map(move |hash| (hash, FolderId(id))))
    }

    pub(crate) fn folders_holding(&self, name: &[u8]) -> impl Iterator<Item = &Folder> {
        let entries = self.names.folders.get_or_init(|| {
            let mut entries: Vec<_> = self.folded_names().collect();
            entries.sort_unstable_by_key(|&(hash, folder)| {
                u64::from(hash) << 32 | u64::from(folder.0)
            });
            entries.dedup();
            entries
        });
        let hash = folded_hash(name);
        let first = entries.partition_point(|entry| entry.0 < hash);
        let alike = entries[first..].iter().take_while(move |entry| entry.0 == hash);
        alike.map(|entry| self.folder(entry.1)).filter(move |folder| folder.child(name).is_some())
    }

    /// False only if no entry has this name in any letter case or normal form.
    pub(crate) fn may_have_name_like(&self, name: &[u8]) -> bool {
        let all = self.names.all.get_or_init(|| {
            let mut all = HashSet::with_capacity_and_hasher(self.files.len(), Default::default());
            all.extend(self.folded_names().map(|(hash, _)| hash));
            all
        });
        all.contains(&folded_hash(name))
    }
}
