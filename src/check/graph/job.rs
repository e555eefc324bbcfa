//! One document, from its bytes to its node.

use std::hash::BuildHasher;
use std::num::NonZeroU64;

use super::scan::{self, Scan};
use super::worker::Worker;
use super::{
    AnchorIndex, Counts, Depends, Document, Inspector, Loader, ScannedDocument, Uses, open,
};
use crate::extract::Reader;
use crate::project::Deployment;

pub(super) struct Job {
    pub document: Document,
    pub is_checked: bool,
    pub loaders: Box<[Loader]>,
}

impl Job {
    pub(super) fn run<I: Inspector>(
        self,
        deployment: &Deployment,
        anchors: &AnchorIndex,
        inspector: &I,
        worker: &mut Worker<I::Note>,
    ) -> ScannedDocument<I::Kept> {
        let Self { document, is_checked, loaders } = self;
        let mut node = ScannedDocument {
            document,
            is_checked,
            edges: Box::default(),
            uses: Uses::LINK,
            counts: Counts::default(),
            reader: Reader::NotHtml,
            has_script: false,
            unconfirmed: Box::default(),
            loaders: Box::default(),
            inherited_encoding: None,
            settings: None,
            loader_key: None,
            depends: Depends::default(),
            failure: None,
            kept: None,
        };
        let scanned = open(deployment, document, &loaders, &mut worker.buffer, |opened| {
            if let Document::File(file, format) = document
                && format.is_page_or_markdown()
            {
                anchors.record(
                    file,
                    opened,
                    scan::forwards_to(opened, inspector, &mut worker.memory),
                );
            }
            let Scan { edges, unconfirmed, doubts, counts, depends } =
                scan::scan(opened, anchors, inspector, &mut worker.memory);
            node.uses = Uses::of_all(&edges);
            (node.edges, node.counts, node.depends) = (edges, counts, depends);
            (node.reader, node.has_script) = (opened.reader, opened.found.has_script);
            node.inherited_encoding = (!loaders.is_empty()).then_some(opened.encoding);
            node.settings = opened.settings.clone();
            let folder = opened.bases.shared().and_then(|from| from.base.folder());
            let hasher = foldhash::quality::FixedState::default();
            node.loader_key = folder
                .and_then(|folder| NonZeroU64::new(hasher.hash_one((folder, &node.settings))));
            if is_checked {
                node.unconfirmed = unconfirmed;
                node.kept = inspector.inspect(opened, &doubts, anchors).map(Box::new);
            }
        });
        ScannedDocument { failure: scanned.err().map(Box::new), loaders, ..node }
    }
}
