//! Forgets what a change makes stale, so that only that is scanned again.

use std::path::PathBuf;
use std::sync::OnceLock;

use foldhash::HashSet;

use super::{Document, Inspector, LinkGraph, ScannedDocument, Uses};
use crate::project::Deployment;
use crate::site::{FileId, Format, split_name};

impl<K: Send + Sync> LinkGraph<K> {
    /// Scans the files at the `changed` paths again, and the documents that rely on what they
    /// offer. Returns what it scanned.
    pub(crate) fn refresh(
        &mut self,
        deployment: &Deployment,
        changed: &[PathBuf],
        inspector: &impl Inspector<Kept = K>,
    ) -> Vec<Document> {
        let changed = deployment.site().files_stored_at(changed);
        let had_parts = self.is_in_an_include(&changed);
        let before: Vec<_> =
            changed.iter().map(|&file| self.anchors.pages[file.index()].take()).collect();
        let loads = |graph: &Self| -> Vec<_> {
            let of = |node: &ScannedDocument<K>| {
                (
                    node.settings.clone(),
                    Vec::from_iter(node.edges.iter().copied().filter(|edge| edge.is(Uses::LOADS))),
                )
            };
            changed.iter().map(|&file| graph.node(file).map(of)).collect()
        };
        let loads_before = loads(self);
        let mut scanned: Vec<_> =
            changed.iter().filter_map(|&file| Some(self.node(file)?.document)).collect();
        self.scan(deployment, &scanned, inspector, &());

        if had_parts || self.is_in_an_include(&changed) {
            *self = Self::new(deployment, self.anchors.notes_repeats);
            return self.complete(deployment, inspector, &());
        }

        let offers_the_same = |(file, before): &(&FileId, Option<_>)| match (
            before,
            self.anchors.pages[file.index()].get(),
        ) {
            (Some(before), Some(now)) => now.offers_the_same_as(before),
            (before, _) => before.is_none() && !deployment.is_page(**file),
        };
        let new_anchors =
            changed.iter().zip(before).filter(|file| !offers_the_same(file)).map(|(&file, _)| file);
        let new_anchors = self.with_borrowers(new_anchors.collect());
        // A link to an asset can depend on its bytes, as one with an `integrity` does.
        let assets: HashSet<_> =
            changed.iter().copied().filter(|&file| !deployment.is_page(file)).collect();
        let is_stale = |node: &&ScannedDocument<K>| {
            let is_affected = |edge: &super::Edge| {
                edge.is(Uses::FRAGMENT) && new_anchors.contains(&edge.file())
                    || assets.contains(&edge.file())
                        && (edge.is(Uses::PINNED)
                            || self.node(edge.file()).is_none()
                            || node.kept.is_some())
            };
            let suggests_anchors = node.depends.on_anchors || !node.unconfirmed.is_empty();
            !new_anchors.is_empty()
                && (suggests_anchors
                    || node.document.file().is_some_and(|file| new_anchors.contains(&file)))
                || node.edges.iter().any(is_affected)
        };
        // The message for a missing anchor tells of its page.
        let misses_an_anchor = |node: &&ScannedDocument<K>| {
            node.unconfirmed.iter().any(|wanted| changed.binary_search(&wanted.page).is_ok())
        };
        let may_reach_others = !new_anchors.is_empty() || !assets.is_empty();
        let stale = self
            .nodes()
            .filter(|node| misses_an_anchor(node) || may_reach_others && is_stale(node));
        let stale: Vec<_> = stale.map(|node| node.document).collect();
        self.scan(deployment, &stale, inspector, &());
        scanned.extend(stale);
        let has_loaders = |document: &Document| {
            document
                .file()
                .and_then(|file| self.node(file))
                .is_some_and(|node| node.depends.on_loaders || node.depends.on_import_maps)
        };
        if loads(self) != loads_before || scanned.iter().any(has_loaders) {
            self.forget_loaded(deployment);
            scanned.extend(self.complete(deployment, inspector, &()));
        }
        scanned
    }

    pub(super) fn has_parts(&self) -> bool {
        self.using(Uses::INCLUDE).next().is_some()
    }

    /// Whether one of the sorted `files` includes or is included. That changes what both files are,
    /// so the site is then scanned again whole.
    fn is_in_an_include(&self, files: &[FileId]) -> bool {
        self.using(Uses::INCLUDE).any(|node| {
            let parts =
                node.edges.iter().filter(|edge| edge.is(Uses::INCLUDE)).map(|edge| edge.file());
            parts.chain(node.document.file()).any(|file| files.binary_search(&file).is_ok())
        })
    }

    /// `pages`, and those that refresh to one of them.
    fn with_borrowers(&self, mut pages: HashSet<FileId>) -> HashSet<FileId> {
        let mut known = 0;
        while std::mem::replace(&mut known, pages.len()) < pages.len() {
            for (index, page) in self.anchors.pages.iter().enumerate() {
                if page
                    .get()
                    .is_some_and(|page| page.borrows_from().any(|other| pages.contains(&other)))
                {
                    pages.insert(FileId::from_index(index));
                }
            }
        }
        pages
    }

    /// Forgets the documents that are read only as long as something loads them, or as it does.
    fn forget_loaded(&mut self, deployment: &Deployment) {
        for slot in &mut self.nodes {
            let is_loaded = |node: &mut ScannedDocument<K>| match node.document {
                Document::File(file, format) => {
                    !node.loaders.is_empty()
                        || format != deployment.format(file)
                        || format == Format::Script
                }
                Document::Rules(_) => false,
            };
            slot.take_if(is_loaded);
        }
    }

    /// The graph for a deployment with the same settings as `old`, in which files have come and gone.
    /// It keeps the documents that cannot be affected, and [`Self::complete`] scans the others.
    pub(crate) fn carried_over(mut self, old: &Deployment, new: &Deployment) -> Self {
        if self.has_parts() {
            return Self::new(new, self.anchors.notes_repeats);
        }
        let (old_site, new_site) = (old.site(), new.site());
        let mut numbers: Vec<_> =
            old_site.files().map(|file| new_site.same_file(old_site, file)).collect();
        // A new `x.html` or `x/index.html` can take over an address that another file had.
        for added in new_site.files().filter(|&file| old_site.same_file(new_site, file).is_none()) {
            let path = new_site.path(added);
            let (folder, name) = split_name(&path);
            let stem = &path[..folder.len()
                + name.iter().rposition(|&byte| byte == b'.').unwrap_or(name.len())];
            let is_index =
                !name.contains(&b'.') || new.own.request(folder, "").answer.file() == Some(added);
            let addresses =
                [&path, stem, &[stem, b"/"].concat(), folder, &folder[..folder.len() - 1]];
            for address in &addresses[..if is_index { 5 } else { 3 }] {
                if let Some(taken) = old.own.request(address, "").answer.file() {
                    numbers[taken.index()] = None;
                }
            }
        }
        self.forget_loaded(old);
        let is_plain = |file: FileId| {
            self.anchors.pages[file.index()].get().is_none_or(|page| page.is_plain())
        };
        let renumbered =
            |file: FileId| numbers.get(file.index()).copied().flatten().filter(|_| is_plain(file));
        let mut graph = Self::new(new, self.anchors.notes_repeats);
        for node in std::mem::take(&mut self.nodes).into_iter().flatten() {
            let Document::File(file, format) = node.document else { continue };
            let edges: Option<_> = node
                .edges
                .iter()
                .map(|edge| Some(edge.leading_to(renumbered(edge.file())?)))
                .collect();
            let is_settled = !node.depends.on_listing
                && node.kept.is_none()
                && node.unconfirmed.is_empty()
                && node.failure.is_none();
            if let (Some(file), Some(edges), true) = (renumbered(file), edges, is_settled) {
                graph.nodes[file.index()] =
                    Some(ScannedDocument { document: Document::File(file, format), edges, ..node });
            }
        }
        for (page, number) in self.anchors.pages.into_iter().zip(numbers) {
            if let Some((page, file)) = page.into_inner().filter(|page| page.is_plain()).zip(number)
            {
                graph.anchors.pages[file.index()] = OnceLock::from(page);
            }
        }
        graph
    }
}
