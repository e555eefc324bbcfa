//! What each document asks for and offers, and so who links where.
//!
//! The graph keeps what, not where. An [`Inspector`] sees each document while it is open, and
//! the few that turn out to have a bad link are opened again.

mod cache;
mod edge;
mod job;
mod list;
mod loaders;
mod scan;
mod update;
mod worker;

use std::num::NonZeroU64;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use url::Url;

pub(crate) use self::edge::{Edge, Uses};
use self::job::Job;
pub(crate) use self::list::list_links;
pub(crate) use self::scan::PendingLink;
use self::worker::Workers;
use crate::Failure;
use crate::extract::Reader;
use crate::links::{
    AnchorIndex, AnchorPresence, AnchorRef, Destination, Document, LinkBase, LinkRequest, Loader,
    Lookup, PageSettings, ParsedDocument, look_up, open,
};
use crate::model::Progress;
use crate::project::{Deployment, format_when_named};
use crate::site::FileId;

/// A thread keeps a run of jobs to itself, so with longer runs the others could be idle at the end.
const JOBS_IN_A_ROW: usize = 16;

/// Looks at the links while they are scanned, and keeps what it needs of each document.
pub(crate) trait Inspector: Sync {
    type Note: Clone + Send;
    type Kept: Send + Sync;

    /// Asked once for each distinct link in a folder. A link without a note costs nothing more.
    fn note(&self, ask: &LinkRequest<'_>, lookup: &Lookup<'_>) -> Option<Self::Note>;

    /// The note for links that are only a fragment.
    fn note_same_page(&self, from: &LinkBase<'_>) -> Option<Self::Note>;

    /// Whether the note on a link to this other site would be the same for any path without a backslash.
    fn judges_by_origin(&self, url: &Url) -> bool;

    /// Whether the link leads nowhere, whatever its look-up says.
    fn is_broken(note: &Self::Note) -> bool;

    fn inspect(
        &self,
        opened: &ParsedDocument<'_>,
        doubts: &[PendingLink<'_, Self::Note>],
        anchors: &AnchorIndex,
    ) -> Option<Self::Kept>;
}

/// For a document that is only followed.
impl Inspector for () {
    type Note = ();
    type Kept = ();

    fn note(&self, _: &LinkRequest<'_>, _: &Lookup<'_>) -> Option<()> {
        None
    }

    fn note_same_page(&self, _: &LinkBase<'_>) -> Option<()> {
        None
    }

    fn judges_by_origin(&self, _: &Url) -> bool {
        true
    }

    fn is_broken(_: &()) -> bool {
        false
    }

    fn inspect(
        &self,
        _: &ParsedDocument<'_>,
        _: &[PendingLink<'_, ()>],
        _: &AnchorIndex,
    ) -> Option<()> {
        None
    }
}

/// A document after its scan.
pub(crate) struct ScannedDocument<K = super::DocumentReport> {
    pub document: Document,
    /// False for a document that is only followed, such as an excluded page.
    pub is_checked: bool,
    /// Each file that it leads to, once.
    pub edges: Box<[Edge]>,
    /// All the uses that its edges have.
    uses: Uses,
    pub counts: Counts,
    pub reader: Reader,
    pub has_script: bool,
    /// The anchors that it asks for and that no scanned page is known to have.
    pub unconfirmed: Box<[AnchorRef]>,
    /// The pages that load it, where those decide what its links mean.
    pub loaders: Box<[Loader]>,
    /// The encoding that it has from them.
    pub inherited_encoding: Option<&'static encoding_rs::Encoding>,
    settings: Option<Arc<PageSettings>>,
    /// Equal for the pages that pass the same on to their scripts.
    loader_key: Option<NonZeroU64>,
    depends: Depends,
    pub failure: Option<Box<Failure>>,
    pub kept: Option<Box<K>>,
}

/// A document's share of the report's counts.
#[derive(Default, Clone, Copy)]
pub(crate) struct Counts {
    pub is_page: bool,
    pub links: u32,
    pub external: u32,
}

/// What a document's verdicts rest on, besides the files that it links to.
#[derive(Default, Clone, Copy)]
struct Depends {
    on_loaders: bool,
    on_import_maps: bool,
    /// It has a miss, or a link that a rule answers, so any new or deleted file could matter.
    on_listing: bool,
    /// It has a miss with a fragment, whose suggestion looks at other pages' anchors.
    on_anchors: bool,
}

pub(crate) struct LinkGraph<K> {
    /// By file, and then one for each file of rules.
    nodes: Vec<Option<ScannedDocument<K>>>,
    pub anchors: AnchorIndex,
}

impl<K: Send + Sync> LinkGraph<K> {
    pub(crate) fn new(deployment: &Deployment, notes_repeated_anchors: bool) -> Self {
        let slots = deployment.site().file_count() + deployment.own.host.rule_files.len();
        Self {
            nodes: (0..slots).into_par_iter().map(|_| None).collect(),
            anchors: AnchorIndex::new(deployment, notes_repeated_anchors),
        }
    }

    /// Scans the deployment's documents, and all that they load, unless they are scanned already.
    /// Returns those that it scanned.
    pub(crate) fn complete(
        &mut self,
        deployment: &Deployment,
        inspector: &impl Inspector<Kept = K>,
        progress: &dyn Progress,
    ) -> Vec<Document> {
        let files = deployment
            .documents
            .iter()
            .map(|&file| Document::File(file, format_when_named(deployment.site(), file)));
        let reads_rules = deployment.scope.is_whole_site() && !deployment.is_markdown_only;
        let rules =
            (0..deployment.own.host.rule_files.len()).filter(|_| reads_rules).map(Document::Rules);
        let mut scanned = self.unscanned(deployment, files.chain(rules));
        progress.begin("files", scanned.len());
        self.scan(deployment, &scanned, inspector, progress);
        scanned.extend(self.follow_loads(deployment, inspector));
        scanned
    }

    /// Adds the documents that are not checked, for questions about the whole site.
    pub(crate) fn add_skipped(
        &mut self,
        deployment: &Deployment,
        inspector: &impl Inspector<Kept = K>,
    ) {
        let skipped =
            deployment.skipped.iter().map(|&file| Document::File(file, deployment.format(file)));
        self.scan(deployment, &self.unscanned(deployment, skipped), inspector, &());
        self.follow_loads(deployment, inspector);
    }

    fn unscanned(
        &self,
        deployment: &Deployment,
        documents: impl Iterator<Item = Document>,
    ) -> Vec<Document> {
        documents.filter(|document| self.nodes[document.slot(deployment)].is_none()).collect()
    }

    /// Scans documents, in parallel. One that was scanned before keeps its loaders.
    pub(crate) fn scan(
        &mut self,
        deployment: &Deployment,
        documents: &[Document],
        inspector: &impl Inspector<Kept = K>,
        progress: &dyn Progress,
    ) {
        let jobs = documents.iter().map(|&document| {
            let (is_checked, loaders) =
                match (self.nodes[document.slot(deployment)].take(), document) {
                    (Some(node), _) => (node.is_checked, node.loaders),
                    (None, Document::File(file, _)) => {
                        (deployment.scope.includes(deployment.site(), file), Box::default())
                    }
                    (None, Document::Rules(_)) => (true, Box::default()),
                };
            Job { document, is_checked, loaders }
        });
        let jobs = jobs.collect();
        self.run(deployment, jobs, inspector, progress);
    }

    fn run<I: Inspector<Kept = K>>(
        &mut self,
        deployment: &Deployment,
        jobs: Vec<Job>,
        inspector: &I,
        progress: &dyn Progress,
    ) {
        let (anchors, slots) = (&self.anchors, Mutex::new(&mut self.nodes));
        let workers = Workers::new(deployment);
        let in_a_row = (jobs.len() / 256).clamp(1, JOBS_IN_A_ROW);
        jobs.into_par_iter().chunks(in_a_row).with_max_len(1).for_each(|jobs| {
            let mut lent = workers.lend();
            let run = |job: Job| job.run(deployment, anchors, inspector, lent.worker());
            let nodes: Vec<_> = jobs.into_iter().map(run).inspect(|_| progress.advance()).collect();
            // One lock for the whole run, since threads that take turns at it slow each other down.
            let mut slots = slots.lock().unwrap_or_else(PoisonError::into_inner);
            for node in nodes {
                let slot = node.document.slot(deployment);
                slots[slot] = Some(node);
            }
        });
    }

    /// Looks for the unconfirmed anchors again, now that all pages are scanned. What stays is missing.
    pub(crate) fn confirm_anchors(&mut self, deployment: &Deployment) {
        let anchors = &self.anchors;
        self.nodes.par_iter_mut().flatten().filter(|node| !node.unconfirmed.is_empty()).for_each(
            |node| {
                let is_in_doubt = |wanted: &&AnchorRef| {
                    anchors.find(deployment, wanted) != AnchorPresence::Present
                };
                node.unconfirmed = node.unconfirmed.iter().filter(is_in_doubt).cloned().collect();
            },
        );
    }

    /// Adds links that the page has only once its scripts have run.
    pub(crate) fn add_links(&mut self, page: FileId, files: &[FileId]) {
        let Some(node) = &mut self.nodes[page.index()] else { return };
        let known: foldhash::HashSet<_> = node.edges.iter().map(|edge| edge.file()).collect();
        let new = files.iter().filter(|file| !known.contains(file));
        let new = new.map(|&file| Edge::new(file, Uses::LINK));
        node.edges = node.edges.iter().copied().chain(new).collect();
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = &ScannedDocument<K>> {
        self.nodes.iter().flatten()
    }

    pub(crate) fn node(&self, file: FileId) -> Option<&ScannedDocument<K>> {
        self.nodes.get(file.index())?.as_ref().filter(|node| node.document.file().is_some())
    }

    pub(crate) fn node_of(
        &self,
        deployment: &Deployment,
        document: Document,
    ) -> Option<&ScannedDocument<K>> {
        self.nodes[document.slot(deployment)].as_ref()
    }

    /// The documents that use some file in one of these ways.
    pub(crate) fn using(&self, uses: Uses) -> impl Iterator<Item = &ScannedDocument<K>> {
        self.nodes().filter(move |node| node.uses.has(uses))
    }

    /// Who links here: the documents that have an edge that `is_wanted`.
    pub(crate) fn linking(
        &self,
        is_wanted: impl Fn(Edge) -> bool + Sync,
    ) -> Vec<&ScannedDocument<K>> {
        let nodes = self.nodes.par_iter().flatten();
        nodes.filter(|node| node.edges.iter().any(|&edge| is_wanted(edge))).collect()
    }
}
