//! The scanned documents, and the files that each leads to.
//!
//! To save memory, the graph keeps what a document links to, and not where each link stands. The
//! few documents in which an anchor or an external URL turns out to be bad are read again.

mod cache;
mod edge;
mod hint_bases;
mod job;
mod list;
mod loaders;
mod scan;
mod update;
mod worker;

use std::num::NonZeroU64;
use std::sync::Arc;

use rayon::prelude::*;

pub(crate) use self::edge::{Edge, Uses};
use self::job::ScanJob;
pub(crate) use self::list::list_links;
pub(super) use self::scan::WrittenLink;
use self::worker::run_jobs;
use super::collector::DocumentReport;
use super::judge::{LinkJudge, SiteEvidence};
use crate::Failure;
use crate::extract::ParserUsed;
use crate::links::{AnchorIndex, AnchorPresence, AnchorRef, Document, Loader, PageSettings};
use crate::model::Progress;
use crate::project::Deployment;
use crate::site::FileId;

/// What is kept of a document after its scan. It is a node of the graph.
pub(crate) struct ScannedDocument {
    pub document: Document,
    /// False if the document's links are followed but not reported, as for an excluded page.
    pub is_checked: bool,
    /// One edge for each file that the document leads to.
    pub edges: Box<[Edge]>,
    /// The uses of all those edges together.
    uses: Uses,
    pub counts: LinkCounts,
    pub reader: ParserUsed,
    pub has_script: bool,
    /// The anchors that the document's links need, and that no scanned page is known to have.
    pub unconfirmed: Box<[AnchorRef]>,
    /// The pages that load the document, where those decide what its links mean.
    pub loaders: Box<[Loader]>,
    /// The encoding that the document takes from its loaders.
    pub inherited_encoding: Option<&'static encoding_rs::Encoding>,
    settings: Option<Arc<PageSettings>>,
    /// A hash of the page's folder, `<base>`, import map and encoding. Pages with the same hash
    /// resolve a script's URLs alike.
    loader_key: Option<NonZeroU64>,
    /// The same hash without the folder.
    settings_key: u64,
    depends: Dependencies,
    /// Why the document could not be read.
    pub failure: Option<Box<Failure>>,
    pub report: Option<Box<DocumentReport>>,
}

/// A document's share of the report's counts.
#[derive(Default, Clone, Copy)]
pub(crate) struct LinkCounts {
    pub is_page: bool,
    pub links: u32,
    pub external: u32,
}

/// What a document's verdicts depend on, besides the files that it links to. When one of these
/// changes, the document must be scanned again.
#[derive(Default, Clone, Copy)]
struct Dependencies {
    /// The pages that load it, as for `new Worker("a.js")` in a script.
    on_loaders: bool,
    /// It needs its loaders' addresses, and not only their import maps and encodings.
    on_page_address: bool,
    on_import_maps: bool,
    /// Which files exist, as for a link that misses or that a redirect rule answers.
    on_listing: bool,
    /// Other pages' anchors, which the suggestion for a broken link with a fragment looks at.
    on_anchors: bool,
}

pub(crate) struct LinkGraph {
    /// By [`Document::slot`].
    nodes: Vec<Option<ScannedDocument>>,
    pub anchors: AnchorIndex,
}

impl LinkGraph {
    pub(super) fn new(deployment: &Deployment, notes_repeated_anchors: bool) -> Self {
        let slots = deployment.site().file_count() + deployment.own.host.rule_files.len();
        Self {
            nodes: (0..slots).into_par_iter().map(|_| None).collect(),
            anchors: AnchorIndex::new(deployment, notes_repeated_anchors),
        }
    }

    /// Scans the deployment's documents and all that they load, except those that are scanned
    /// already. Returns the documents that it scanned.
    pub(super) fn scan_new(
        &mut self,
        judge: &LinkJudge<'_>,
        progress: &dyn Progress,
    ) -> Vec<Document> {
        let deployment = judge.deployment;
        let mut documents: Vec<_> =
            deployment.documents.iter().map(|&file| Document::of(deployment, file)).collect();
        if deployment.scope.is_whole_site() && !deployment.is_markdown_only {
            documents.extend((0..deployment.own.host.rule_files.len()).map(Document::Rules));
        }
        documents.retain(|&document| self.node_of(deployment, document).is_none());
        progress.begin("files", documents.len());
        self.scan(judge, &documents, progress);
        documents.extend(self.scan_loaded_files(judge));
        documents
    }

    /// Scans only these pages and all that they load. Returns the documents that it scanned.
    pub(super) fn scan_pages(&mut self, judge: &LinkJudge<'_>, pages: &[FileId]) -> Vec<Document> {
        let mut documents: Vec<_> =
            pages.iter().map(|&page| Document::of(judge.deployment, page)).collect();
        self.scan(judge, &documents, &());
        documents.extend(self.scan_loaded_files(judge));
        documents
    }

    /// Scans the documents that are not checked, for questions about the whole site.
    pub(super) fn scan_skipped(&mut self, judge: &LinkJudge<'_>) {
        let deployment = judge.deployment;
        let unscanned = deployment.skipped.iter().filter(|&&file| self.node(file).is_none());
        let documents: Vec<_> =
            unscanned.map(|&file| Document::File(file, deployment.format(file))).collect();
        self.scan(judge, &documents, &());
        self.scan_loaded_files(judge);
    }

    /// A document that was scanned before keeps its loaders.
    fn scan(&mut self, judge: &LinkJudge<'_>, documents: &[Document], progress: &dyn Progress) {
        let deployment = judge.deployment;
        let mut jobs = Vec::with_capacity(documents.len());
        for &document in documents {
            jobs.push(match self.nodes[document.slot(deployment)].take() {
                Some(node) => {
                    ScanJob { document, is_checked: node.is_checked, loaders: node.loaders }
                }
                None => {
                    let is_checked = document
                        .file()
                        .is_none_or(|file| deployment.scope.includes(deployment.site(), file));
                    ScanJob { document, is_checked, loaders: Box::default() }
                }
            });
        }
        self.run_scans(judge, jobs, progress);
    }

    fn run_scans(&mut self, judge: &LinkJudge<'_>, jobs: Vec<ScanJob>, progress: &dyn Progress) {
        let Self { nodes, anchors } = self;
        let deployment = judge.deployment;
        run_jobs(
            deployment,
            jobs,
            |job, worker| {
                let node = job::scan_document(job, judge, anchors, worker);
                progress.advance();
                node
            },
            |node| {
                let slot = node.document.slot(deployment);
                nodes[slot] = Some(node);
            },
        );
    }

    /// Looks for the unconfirmed anchors again, now that all pages are scanned. Those that stay
    /// unconfirmed are missing, repeated, or on a page that cannot be read.
    pub(super) fn confirm_anchors(&mut self, deployment: &Deployment) {
        let Self { nodes, anchors } = self;
        nodes.par_iter_mut().flatten().filter(|node| !node.unconfirmed.is_empty()).for_each(
            |node| {
                let mut unconfirmed = std::mem::take(&mut node.unconfirmed).into_vec();
                unconfirmed
                    .retain(|needed| anchors.find(deployment, needed) != AnchorPresence::Present);
                node.unconfirmed = unconfirmed.into();
            },
        );
    }

    /// Gives a new report to each of the `documents` that the `evidence` concerns.
    pub(super) fn place_findings(
        &mut self,
        judge: &LinkJudge<'_>,
        documents: &[Document],
        evidence: &SiteEvidence,
    ) {
        let deployment = judge.deployment;
        let mut concerned: Vec<_> = documents
            .par_iter()
            .filter_map(|&document| self.node_of(deployment, document))
            .filter(|node| node.is_checked && evidence.concerns(node, &judge.filter.levels))
            .collect();
        concerned.sort_unstable_by_key(|node| node.document.slot(deployment));
        concerned.dedup_by_key(|node| node.document.slot(deployment));
        let mut outcomes = Vec::new();
        run_jobs(
            deployment,
            concerned,
            |node, worker| {
                (node.document, job::place_findings(node, judge, &self.anchors, evidence, worker))
            },
            |outcome| outcomes.push(outcome),
        );
        for (document, outcome) in outcomes {
            let Some(node) = &mut self.nodes[document.slot(deployment)] else { continue };
            match outcome {
                Ok(report) => node.report = report,
                Err(failure) => node.failure = Some(failure.into()),
            }
        }
    }

    /// Adds links that the page has only once its scripts have run.
    pub(super) fn add_links(&mut self, page: FileId, files: &[FileId]) {
        let Some(node) = &mut self.nodes[page.index()] else { return };
        let known: foldhash::HashSet<_> = node.edges.iter().map(|edge| edge.file()).collect();
        let new = files.iter().filter(|file| !known.contains(file));
        let new = new.map(|&file| Edge::new(file, Uses::LINK));
        node.edges = node.edges.iter().copied().chain(new).collect();
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = &ScannedDocument> {
        self.nodes.iter().flatten()
    }

    pub(crate) fn node(&self, file: FileId) -> Option<&ScannedDocument> {
        // A mount's files are numbered after the site's, where the rule files have their slots.
        self.nodes.get(file.index())?.as_ref().filter(|node| node.document.file().is_some())
    }

    fn node_of(&self, deployment: &Deployment, document: Document) -> Option<&ScannedDocument> {
        self.nodes[document.slot(deployment)].as_ref()
    }

    /// The documents that use some file in one of these ways.
    pub(crate) fn using(&self, uses: Uses) -> impl Iterator<Item = &ScannedDocument> {
        self.nodes().filter(move |node| node.uses.has(uses))
    }

    /// The documents that have an edge for which `is_wanted` holds.
    pub(crate) fn linking(&self, is_wanted: impl Fn(Edge) -> bool + Sync) -> Vec<&ScannedDocument> {
        let nodes = self.nodes.par_iter().flatten();
        nodes.filter(|node| node.edges.iter().any(|&edge| is_wanted(edge))).collect()
    }
}
