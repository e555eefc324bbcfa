//! A search index lists every page, and pages in every folder load it. To look each of its strings
//! up from each of those folders would take quadratic time.

use foldhash::HashMap;

use crate::links::LinkBase;
use crate::site::{Entry, Folder, fold};

/// A script's bases, by the subfolders that they have. A hint such as `guide/a.html` can name a
/// file only from a base that has `guide`.
pub(super) struct BasesBySubfolder {
    /// The bases' indexes, by a subfolder's name without letter case.
    by_name: HashMap<Vec<u8>, Vec<usize>>,
    /// The bases whose folders are not the site's own, and may hold anything.
    unlisted: Vec<usize>,
}

impl BasesBySubfolder {
    pub(super) fn new(bases: &[LinkBase<'_>]) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
        let mut unlisted = Vec::new();
        for (index, base) in bases.iter().enumerate() {
            let Some(folder) = folder_of(base) else {
                unlisted.push(index);
                continue;
            };
            for child in folder.children.iter().filter(|it| !matches!(it.entry, Entry::File(_))) {
                by_name.entry(fold(child.name())).or_default().push(index);
            }
        }
        Self { by_name, unlisted }
    }

    /// The indexes of the bases that may have this subfolder in some letter case, in order.
    pub(super) fn with(&self, subfolder: &[u8]) -> Vec<usize> {
        let mut indexes = self.unlisted.clone();
        indexes.extend(self.by_name.get(&fold(subfolder)).into_iter().flatten());
        indexes.sort_unstable();
        indexes.dedup();
        indexes
    }
}

fn folder_of<'a>(base: &LinkBase<'a>) -> Option<&'a Folder> {
    let site = &base.server.site;
    match site.find_folder(base.server.base_url.site_path(base.base.folder()?)?)? {
        Entry::Folder(folder) => Some(site.folder(folder)),
        _ => None,
    }
}
