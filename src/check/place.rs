//! What a check notes of each link while the graph scans it, and what it keeps of each document.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::Setup;
use super::page::Page;
use crate::check::graph::{Inspector, PendingLink};
use crate::diagnose::Diagnoser;
use crate::links::{
    AnchorIndex, AnchorPresence, AnchorRef, LinkBase, LinkRequest, Lookup, ParsedDocument,
};
use crate::model::{Diagnosis, Probes, Problem};
use crate::resolve::Target;
use crate::site::FileId;
use crate::{Failure, Finding, Rule};

/// What is known only once every document is scanned.
#[derive(Default)]
pub(super) struct Evidence {
    pub is_complete: bool,
    /// The anchors that links ask for in vain.
    pub anchors: HashMap<AnchorRef, AnchorPresence>,
    /// For such an anchor's hash, the only page that has it.
    pub only_pages: HashMap<u64, FileId>,
    pub probes: Probes,
}

/// What a check keeps of a document, if there is anything to keep.
#[derive(Default)]
pub(crate) struct DocumentReport {
    pub findings: Vec<Finding>,
    pub ignored: usize,
    /// The links to the site itself that are ignored whatever is wrong with them.
    pub ignored_own: usize,
    /// The generator's own harmless dead links.
    pub excused: usize,
    pub failures: Vec<Failure>,
    /// The URLs of other sites that are to be asked.
    pub external_urls: Vec<Arc<str>>,
    /// For each link that was not judged, why not.
    pub unchecked: Vec<String>,

    pub looks_like_part: bool,
}

/// What holds for a link wherever it is written in one folder.
pub(super) struct Note {
    pub problems: Vec<Arc<Diagnosis>>,
    /// The ignores' `target` globs that match.
    pub globs: Box<[usize]>,
}

pub(super) struct Placer<'a> {
    pub setup: &'a Setup<'a>,
    pub diagnoser: &'a Diagnoser<'a>,
    pub evidence: Evidence,
}

pub(super) type LinkDoubt<'a> = PendingLink<'a, Arc<Note>>;

impl Inspector for Placer<'_> {
    type Note = Arc<Note>;
    type Kept = DocumentReport;

    fn note(&self, ask: &LinkRequest<'_>, lookup: &Lookup<'_>) -> Option<Arc<Note>> {
        let problems = self.diagnoser.diagnose(ask, lookup);
        let globs =
            self.setup.filter.ignores.matching(&lookup.server.base_url, &lookup.target, ask.href);
        let is_probed = self.setup.prober.is_some() && matches!(lookup.target, Target::Web(_));
        let is_noted = !problems.is_empty() || !ask.is_hint && (!globs.is_empty() || is_probed);
        is_noted.then(|| Note { problems, globs }.into())
    }

    fn note_same_page(&self, from: &LinkBase<'_>) -> Option<Arc<Note>> {
        let ignores = Some(&self.setup.filter.ignores).filter(|ignores| !ignores.is_empty())?;
        let globs = ignores.matching(&from.server.base_url, &from.base.resolve(""), "");
        (!globs.is_empty()).then(|| Note { problems: Vec::new(), globs }.into())
    }

    fn judges_by_origin(&self, url: &url::Url) -> bool {
        self.setup.prober.is_none()
            && self.setup.filter.ignores.is_empty()
            && self.diagnoser.judges_by_origin(url)
    }

    fn is_broken(note: &Arc<Note>) -> bool {
        note.problems.first().is_some_and(|diagnosis| !diagnosis.problem.is_advice())
    }

    fn inspect(
        &self,
        opened: &ParsedDocument<'_>,
        doubts: &[LinkDoubt<'_>],
        anchors: &AnchorIndex,
    ) -> Option<DocumentReport> {
        let unchecked = &opened.bases.unchecked;
        let unread_script = opened.unread.as_ref().or(opened.found.unread_scripts.first()).cloned();
        let strays = self.strays(opened, anchors);
        if doubts.is_empty() && strays.is_empty() && unchecked.is_empty() && unread_script.is_none()
        {
            return None;
        }
        let mut page = Page::new(self, opened, anchors, DocumentReport::default());
        doubts
            .chunk_by(|a, b| a.number == b.number)
            .for_each(|seen_from_each_page| page.link(seen_from_each_page));
        page.strays(strays);
        for (span, reason) in unchecked {
            page.unchecked(span.clone(), reason);
        }
        if let Some(cause) = unread_script {
            page.unread(cause);
        }
        page.finish()
    }
}

impl Placer<'_> {
    /// The problems at places that are no links of the document, or that no look-up shows.
    fn strays(
        &self,
        opened: &ParsedDocument<'_>,
        anchors: &AnchorIndex,
    ) -> Vec<(Range<usize>, Problem)> {
        let mut strays = opened.rules().map(|rules| rules.problems()).unwrap_or_default();
        let undefined = opened.markdown.iter().flat_map(|markdown| &markdown.undefined);
        strays.extend(undefined.map(|span| (span.clone(), Problem::UndefinedReference)));
        if self.setup.options.levels.is_on(Rule::EmptyLink) {
            strays.extend(
                opened.found.empty.iter().map(|&offset| (offset..offset, Problem::EmptyLink)),
            );
        }
        // A refresh to a fragment of the same page only scrolls.
        if let (Some(link), Some(page)) = (&opened.found.forward, opened.document.file())
            && self.evidence.is_complete
            && anchors.refreshes_in_a_loop(page)
            && !(link.href.contains('#')
                && opened.bases.shared().is_some_and(|from| {
                    from.server.follow(&from.base, &link.href).and_then(|answer| answer.file())
                        == Some(page)
                }))
        {
            let own = &opened.deployment.own;
            strays.push((
                link.span.clone(),
                Problem::RefreshLoop { page: own.show(&own.site.path(page)) },
            ));
        }
        strays
    }
}
