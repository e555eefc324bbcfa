//! The two passes over one document: the scan that every document gets, and the placing of the
//! findings that only the whole site's evidence shows.

use std::hash::BuildHasher;
use std::num::NonZeroU64;

use super::scan::{refresh_target, scan_links};
use super::worker::Worker;
use super::{Dependencies, LinkCounts, ScannedDocument, Uses};
use crate::Failure;
use crate::check::collector::{DocumentReport, collect_findings};
use crate::check::judge::{LinkJudge, SiteEvidence};
use crate::extract::ParserUsed;
use crate::links::{AnchorIndex, Document, Loader, ParsedDocument, open};

/// A document that is to be scanned. The fields are those of [`ScannedDocument`].
pub(super) struct ScanJob {
    pub document: Document,
    pub is_checked: bool,
    pub loaders: Box<[Loader]>,
}

/// Reads the document, records its anchors, and notes where its links lead. The findings that need
/// no other document are collected at once, so that most documents are read only this one time.
pub(super) fn scan_document(
    job: ScanJob,
    judge: &LinkJudge<'_>,
    anchors: &AnchorIndex,
    worker: &mut Worker,
) -> ScannedDocument {
    let ScanJob { document, is_checked, loaders } = job;
    let Worker { buffer, memory } = worker;
    let mut node = ScannedDocument {
        document,
        is_checked,
        edges: Box::default(),
        uses: Uses::LINK,
        counts: LinkCounts::default(),
        reader: ParserUsed::NotHtml,
        has_script: false,
        unconfirmed: Box::default(),
        loaders: Box::default(),
        inherited_encoding: None,
        settings: None,
        loader_key: None,
        settings_key: 0,
        depends: Dependencies::default(),
        failure: None,
        report: None,
    };
    let outcome = open(judge.deployment, document, &loaders, buffer, |parsed| {
        if let Document::File(file, format) = document
            && format.is_page_or_markdown()
        {
            anchors.record(file, parsed, refresh_target(parsed, judge, &mut memory.cache));
        }
        let links = scan_links(parsed, judge, anchors, memory);
        node.uses = Uses::of_all(&links.edges);
        node.edges = links.edges;
        node.counts = links.counts;
        node.depends = links.depends;
        node.reader = parsed.reader;
        node.has_script = parsed.found.has_script;
        node.inherited_encoding = (!loaders.is_empty()).then_some(parsed.encoding);
        node.settings = parsed.settings.clone();
        node.loader_key = loader_key(parsed);
        node.settings_key = foldhash::quality::FixedState::default().hash_one(&parsed.settings);
        if is_checked {
            node.unconfirmed = links.unconfirmed;
            let no_evidence = SiteEvidence::default();
            node.report = collect_findings(judge, parsed, &links.pending, anchors, &no_evidence);
        }
    });
    ScannedDocument { failure: outcome.err().map(Box::new), loaders, ..node }
}

/// Reads a scanned document again, and gives all its findings in the light of the `evidence`. The
/// graph does not keep where each link stands, so only the document's text can tell.
pub(super) fn place_findings(
    node: &ScannedDocument,
    judge: &LinkJudge<'_>,
    anchors: &AnchorIndex,
    evidence: &SiteEvidence,
    worker: &mut Worker,
) -> Result<Option<Box<DocumentReport>>, Failure> {
    open(judge.deployment, node.document, &node.loaders, &mut worker.buffer, |parsed| {
        let links = scan_links(parsed, judge, anchors, &mut worker.memory);
        collect_findings(judge, parsed, &links.pending, anchors, evidence)
    })
}

/// See the field of this name in [`ScannedDocument`].
fn loader_key(parsed: &ParsedDocument<'_>) -> Option<NonZeroU64> {
    let folder = parsed.bases.shared()?.base.folder()?;
    NonZeroU64::new(foldhash::quality::FixedState::default().hash_one((folder, &parsed.settings)))
}
