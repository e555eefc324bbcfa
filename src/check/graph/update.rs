//! Forgets what a change makes stale, so that only that is scanned again.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;

use super::{Edge, LinkGraph, ScannedDocument, Uses};
use crate::check::judge::LinkJudge;
use crate::links::{Document, PageSettings, RecordedAnchors};
use crate::project::Deployment;
use crate::site::{FileId, Format, split_name};

/// The files that a document loads, and the settings that it passes on to them.
type LoadedFiles = (Vec<Edge>, Option<Arc<PageSettings>>);

impl LinkGraph {
    /// Scans the files at the `changed` paths again, and the documents that depend on them. Returns
    /// the documents that it scanned.
    pub(in crate::check) fn scan_changed(
        &mut self,
        judge: &LinkJudge<'_>,
        changed: &[PathBuf],
    ) -> Vec<Document> {
        let deployment = judge.deployment;
        let changed = deployment.site().files_stored_at(changed);
        let was_in_an_include = self.is_in_an_include(&changed);
        let loaded_before = self.loaded_files(&changed);
        let anchors_before: Vec<_> =
            changed.iter().map(|&file| self.anchors.pages[file.index()].take()).collect();
        let mut scanned: Vec<_> =
            changed.iter().filter_map(|&file| Some(self.node(file)?.document)).collect();
        self.scan(judge, &scanned, &());

        // An include decides how both of its files are read, so the whole site is scanned again.
        if was_in_an_include || self.is_in_an_include(&changed) {
            *self = Self::new(deployment, self.anchors.notes_repeats);
            return self.scan_new(judge, &());
        }

        let stale = self.stale_documents(deployment, &changed, anchors_before);
        self.scan(judge, &stale, &());
        scanned.extend(stale);

        let depends_on_loaders = scanned
            .iter()
            .filter_map(|document| self.node(document.file()?))
            .any(|node| node.depends.on_loaders || node.depends.on_import_maps);
        if depends_on_loaders || self.loaded_files(&changed) != loaded_before {
            self.forget_loaded_files(deployment);
            scanned.extend(self.scan_new(judge, &()));
        }
        scanned
    }

    /// Forgets the documents whose links lack an anchor, except the `changed` ones, which
    /// [`Self::scan_changed`] compares with their earlier scan.
    pub(in crate::check) fn forget_documents_lacking_anchors(&mut self, changed: &[FileId]) {
        for slot in &mut self.nodes {
            slot.take_if(|node| {
                !node.unconfirmed.is_empty()
                    && node.document.file().is_some_and(|file| !changed.contains(&file))
            });
        }
    }

    fn loaded_files(&self, files: &[FileId]) -> Vec<Option<LoadedFiles>> {
        let nodes = files.iter().map(|&file| self.node(file));
        nodes
            .map(|node| Some((node?.edges_with(Uses::LOADS).collect(), node?.settings.clone())))
            .collect()
    }

    /// The documents whose verdicts can differ now that the sorted files have `changed`.
    fn stale_documents(
        &self,
        deployment: &Deployment,
        changed: &[FileId],
        anchors_before: Vec<Option<RecordedAnchors>>,
    ) -> Vec<Document> {
        let mut with_new_anchors = HashSet::default();
        for (&file, before) in changed.iter().zip(anchors_before) {
            let is_same = match (before, self.anchors.pages[file.index()].get()) {
                (Some(before), Some(now)) => now.offers_the_same_as(&before),
                (before, _) => before.is_none() && !deployment.is_page(file),
            };
            if !is_same {
                with_new_anchors.insert(file);
            }
        }
        self.add_borrowers(&mut with_new_anchors);
        let assets: HashSet<_> =
            changed.iter().copied().filter(|&file| !deployment.is_page(file)).collect();

        let stale = self.nodes().filter(|node| {
            // The message for a missing anchor describes the page, so any change there counts.
            node.unconfirmed.iter().any(|needed| changed.binary_search(&needed.page).is_ok())
                || node.depends_on_anchors_of(&with_new_anchors)
                || self.depends_on_content_of(node, &assets)
        });
        stale.map(|node| node.document).collect()
    }

    /// A verdict can depend on an asset's bytes, as with `integrity` or a Git LFS pointer.
    fn depends_on_content_of(&self, node: &ScannedDocument, assets: &HashSet<FileId>) -> bool {
        !assets.is_empty()
            && node.edges.iter().filter(|edge| assets.contains(&edge.file())).any(|edge| {
                edge.is(Uses::PINNED) || self.node(edge.file()).is_none() || node.report.is_some()
            })
    }

    pub(super) fn has_includes(&self) -> bool {
        self.using(Uses::INCLUDE).next().is_some()
    }

    /// Whether one of the sorted `files` includes another file, or is included.
    fn is_in_an_include(&self, files: &[FileId]) -> bool {
        self.using(Uses::INCLUDE).any(|node| {
            let parts = node.edges_with(Uses::INCLUDE).map(Edge::file);
            parts.chain(node.document.file()).any(|file| files.binary_search(&file).is_ok())
        })
    }

    /// Adds the pages that refresh to one of the `pages`, and so offer the same anchors.
    fn add_borrowers(&self, pages: &mut HashSet<FileId>) {
        let mut count_before = 0;
        while count_before < pages.len() {
            count_before = pages.len();
            for (index, page) in self.anchors.pages.iter().enumerate() {
                let Some(page) = page.get() else { continue };
                if page.borrows_from().any(|other| pages.contains(&other)) {
                    pages.insert(FileId::from_index(index));
                }
            }
        }
    }

    /// Forgets the documents that are read only because a page loads them, or in the way it does.
    fn forget_loaded_files(&mut self, deployment: &Deployment) {
        for slot in &mut self.nodes {
            slot.take_if(|node| match node.document {
                Document::File(file, format) => {
                    !node.loaders.is_empty()
                        || format != deployment.format(file)
                        || format == Format::Script
                }
                Document::Rules(_) => false,
            });
        }
    }

    /// The graph for the `new` deployment, which has the settings of the `old` one but other files.
    /// It keeps the documents that cannot be affected, and [`Self::scan_new`] scans the others.
    pub(in crate::check) fn carried_over(mut self, old: &Deployment, new: &Deployment) -> Self {
        let mut graph = Self::new(new, self.anchors.notes_repeats);
        if self.has_includes() {
            return graph;
        }
        self.forget_loaded_files(old);
        let mut new_ids = new_file_ids(old, new);
        for (page, new_id) in self.anchors.pages.into_iter().zip(&mut new_ids) {
            match (page.into_inner(), *new_id) {
                (Some(page), Some(file)) if page.is_plain() => {
                    graph.anchors.pages[file.index()] = OnceLock::from(page);
                }
                // The page takes anchors from other files, which may be gone.
                (Some(_), _) => *new_id = None,
                (None, _) => {}
            }
        }
        for node in self.nodes.into_iter().flatten() {
            if let Some(node) = node.renumbered(&new_ids) {
                let slot = node.document.slot(new);
                graph.nodes[slot] = Some(node);
            }
        }
        graph
    }
}

impl ScannedDocument {
    fn depends_on_anchors_of(&self, pages: &HashSet<FileId>) -> bool {
        if pages.is_empty() {
            return false;
        }
        // A suggestion can point to an anchor on any page.
        self.depends.on_anchors
            || !self.unconfirmed.is_empty()
            || self.document.file().is_some_and(|file| pages.contains(&file))
            || self.edges_with(Uses::FRAGMENT).any(|edge| pages.contains(&edge.file()))
    }

    /// The node with its files' new ids, or `None` if it must be scanned again.
    fn renumbered(self, new_ids: &[Option<FileId>]) -> Option<Self> {
        let Document::File(file, format) = self.document else { return None };
        if self.depends.on_listing
            || self.report.is_some()
            || !self.unconfirmed.is_empty()
            || self.failure.is_some()
        {
            return None;
        }
        let document = Document::File((*new_ids.get(file.index())?)?, format);
        let edges = self
            .edges
            .iter()
            .map(|edge| Some(edge.leading_to((*new_ids.get(edge.file().index())?)?)));
        Some(Self { document, edges: edges.collect::<Option<_>>()?, ..self })
    }
}

/// For each file of the `old` site, its id in the `new` one. A file has none if it is gone, or if
/// a new file may have taken one of its addresses, as `a.html` takes `/a` from `a/index.html`.
fn new_file_ids(old: &Deployment, new: &Deployment) -> Vec<Option<FileId>> {
    let mut ids: Vec<_> =
        old.site().files().map(|file| new.site().same_file(old.site(), file)).collect();
    for added in new.site().files().filter(|&file| old.site().same_file(new.site(), file).is_none())
    {
        for address in possible_addresses(new, added) {
            if let Some(displaced) = old.own.request(&address, "").answer.file() {
                ids[displaced.index()] = None;
            }
        }
    }
    ids
}

/// The site paths at which some host would serve the file.
fn possible_addresses(deployment: &Deployment, file: FileId) -> Vec<Vec<u8>> {
    let path = deployment.site().path(file);
    let (folder, name) = split_name(&path);
    let dot = name.iter().rposition(|&byte| byte == b'.');
    let stem = &path[..folder.len() + dot.unwrap_or(name.len())];
    let mut addresses = vec![path.clone(), stem.to_vec(), [stem, b"/"].concat()];
    if dot.is_none() || deployment.own.request(folder, "").answer.file() == Some(file) {
        addresses.extend([folder.to_vec(), folder[..folder.len() - 1].to_vec()]);
    }
    addresses
}
