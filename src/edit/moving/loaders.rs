//! A script's relative addresses start at the page that loads it, its *loader*.
//! This works out what a document's loaders become in a move.

use foldhash::HashSet;

use super::relocation::Relocation;
use crate::check::Check;
use crate::check::graph::{ScannedDocument, Uses};
use crate::links::Loader;
use crate::site::FileId;

/// A document's loaders before the move, and at the same index what each becomes.
#[derive(Default)]
pub(super) struct LoaderPairs {
    pub old: Vec<Loader>,
    pub new: Vec<Loader>,
}

/// A single page that moves to another folder. All pages of a folder share one loader, and the move
/// parts this page from the others.
pub(super) struct MovedPage {
    old_folder: Vec<u8>,
    new_folder: Vec<u8>,
    scripts: HashSet<FileId>,
    /// The scripts of the pages that stay in its folder.
    scripts_of_others: HashSet<FileId>,
}

impl MovedPage {
    pub(super) fn find(before: &Check<'_>, relocation: &Relocation<'_>) -> Option<Self> {
        let Relocation { old, new, .. } = relocation;
        let page = relocation.single_file().filter(|&file| old.is_page(file))?;
        let folder = old.site().folder_of(page);
        let others = folder.files().filter(|&file| file != page && old.is_page(file));
        Some(Self {
            old_folder: folder.path.clone(),
            new_folder: new.site().folder_of(relocation.new_file(page)?).path.clone(),
            scripts: scripts_loaded_by(before, vec![page]),
            scripts_of_others: scripts_loaded_by(before, others.collect()),
        })
    }
}

/// Directly, or through other scripts.
fn scripts_loaded_by(check: &Check<'_>, pages: Vec<FileId>) -> HashSet<FileId> {
    let mut scripts = HashSet::default();
    let mut pending = pages;
    while let Some(file) = pending.pop() {
        for edge in check.graph.node(file).into_iter().flat_map(|node| &node.edges) {
            if edge.is(Uses::SCRIPT) && scripts.insert(edge.file()) {
                pending.push(edge.file());
            }
        }
    }
    scripts
}

impl LoaderPairs {
    pub(super) fn of(
        node: &ScannedDocument,
        relocation: &Relocation<'_>,
        moved_page: Option<&MovedPage>,
    ) -> Self {
        let mut pairs = Self::default();
        for loader in &node.loaders {
            if let Some((page, script)) = moved_page.zip(node.document.file())
                && loader.page.is_none()
                && loader.address == page.old_folder
                && page.scripts.contains(&script)
            {
                pairs.push(loader, Loader { address: page.new_folder.clone(), ..loader.clone() });
                if !page.scripts_of_others.contains(&script) {
                    continue;
                }
            }
            let address = relocation.moved_path(&loader.address).unwrap_or(loader.address.clone());
            let page = loader.page.and_then(|page| relocation.new_file(page));
            pairs.push(loader, Loader { address, page, ..loader.clone() });
        }
        pairs
    }

    fn push(&mut self, old: &Loader, new: Loader) {
        self.old.push(old.clone());
        self.new.push(new);
    }
}
