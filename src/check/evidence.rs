//! Answers the questions that no single document can: which anchors are missing, which refreshes
//! loop, and what other sites say.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;

use super::graph::{LinkGraph, ScannedDocument};
use super::judge::{LinkJudge, SiteEvidence};
use super::rendered::RenderedSite;
use crate::Rule;
use crate::links::{AnchorPresence, Document};
use crate::model::{Levels, Probe};

/// Everything but the answers of other sites. `scanned` are the documents that were just scanned.
pub(super) fn gather(
    judge: &LinkJudge<'_>,
    graph: &LinkGraph,
    rendered: &RenderedSite,
    scanned: &[Document],
) -> SiteEvidence {
    let reports_missing = judge.filter.levels.is_on(Rule::MissingFragment);
    let unconfirmed = graph.nodes().flat_map(|node| &node.unconfirmed);
    let mut bad_anchors = HashMap::default();
    for needed in unconfirmed.chain(rendered.needed_anchors()) {
        let presence = graph.anchors.find(judge.deployment, needed);
        if presence == AnchorPresence::Repeated
            || presence != AnchorPresence::Present && reports_missing
        {
            bad_anchors.insert(needed.clone(), presence);
        }
    }
    let hashes = bad_anchors.keys().map(|needed| needed.anchor).collect();
    let pages = scanned.iter().filter_map(|document| document.file());
    SiteEvidence {
        only_page_with: graph.anchors.only_pages_with(judge.deployment, &hashes),
        bad_anchors,
        probes: Default::default(),
        looping_pages: pages.filter(|&page| graph.anchors.refreshes_in_a_loop(page)).collect(),
    }
}

/// The URLs that other sites are to be asked for, sorted, and each once.
pub(super) fn urls_to_probe(graph: &LinkGraph, rendered: &RenderedSite) -> Vec<Arc<str>> {
    let reports = graph.nodes().filter_map(|node| node.report.as_ref());
    let written = reports.flat_map(|report| &report.external_urls);
    BTreeSet::from_iter(written.chain(rendered.external_urls())).into_iter().cloned().collect()
}

impl SiteEvidence {
    /// Whether the evidence may give the document a finding that its scan could not.
    pub(super) fn concerns(&self, node: &ScannedDocument, levels: &Levels) -> bool {
        let mut urls = node.report.iter().flat_map(|report| &report.external_urls);
        node.document.file().is_some_and(|page| self.looping_pages.contains(&page))
            || node.unconfirmed.iter().any(|needed| self.bad_anchors.contains_key(needed))
            || urls.any(|url| match self.probes.get(url) {
                None | Some(Probe::Works) => false,
                Some(Probe::Moved(_)) => levels.is_on(Rule::RedirectedLink),
                Some(Probe::Dead(_) | Probe::Unverified(_)) => true,
            })
    }
}
