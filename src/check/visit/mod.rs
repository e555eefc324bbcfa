//! Checks the links of one document.
//!
//! A first visit cannot judge what depends on other pages or other sites, so it only notes what it
//! wants to know. The few documents for which an answer is bad are visited again, with the answers.

mod faults;

use std::sync::Arc;

use foldhash::HashMap;

use super::anchors::{Anchors, Wanted};
use super::cache::{Judged, Verdicts};
use super::document::{Document, Opened};
use super::ignore::Ignores;
use super::plan::Plan;
use crate::diagnose::{Judge, Landing, Query, Verdict};
use crate::extract::{Link, Reader, Role};
use crate::model::Counts;
use crate::model::Levels;
use crate::model::Probes;
use crate::model::place::Locator;
use crate::model::{Fault, Written};
use crate::resolve::{Fragment, split_fragment};
use crate::site::{FileId, Format};
use crate::{Failure, Finding, Rule, Severity};

/// What all workers share.
pub(super) struct Checker<'a> {
    pub plan: &'a Plan,
    pub levels: &'a Levels,
    pub judge: Judge<'a>,
    pub ignores: Ignores<'a>,
    pub anchors: Anchors<'a>,
    pub probes_external: bool,
}

/// What a second visit knows.
#[derive(Default)]
pub(super) struct Answers {
    pub sole_holders: HashMap<u64, FileId>,
    pub probes: Probes,
}

#[derive(Default)]
pub(super) struct Visit {
    pub counts: Counts,
    pub reader: Option<Reader>,
    pub findings: Vec<Finding>,
    pub failure: Option<Box<Failure>>,
    pub wanted: Vec<Wanted>,
    pub external: Vec<Arc<str>>,
    /// The manifests that it links to, and for `orphan-file` every file.
    pub reaches: Vec<(FileId, Role)>,
}

/// What one worker keeps from document to document.
#[derive(Default)]
pub(super) struct Scratch {
    buffer: Vec<u8>,
    verdicts: Verdicts,
}

impl Checker<'_> {
    pub(super) fn visit(
        &self,
        document: Document<'_>,
        answers: Option<&Answers>,
        scratch: &mut Scratch,
    ) -> Visit {
        let Scratch { buffer, verdicts } = scratch;
        let visited = self.plan.open(document, buffer, |opened| {
            if let Document::File(file, Format::Html | Format::Xhtml) = document {
                self.anchors.record(file, opened.found, &opened.base);
            }
            let mut visitor = Visitor {
                checker: self,
                opened,
                answers,
                ignores_here: self.ignores.on_page(|| self.plan.label(document)),
                locator: Locator::new(opened.text),
                faults: Vec::new(),
                visit: Visit { reader: Some(opened.reader), ..Visit::default() },
            };
            verdicts.enter(opened.base.folder());
            opened.found.links.iter().for_each(|link| visitor.link(link, verdicts));
            visitor.finish()
        });
        visited
            .unwrap_or_else(|failure| Visit { failure: Some(failure.into()), ..Visit::default() })
    }

    fn judged(&self, link: &Query<'_>) -> Judged {
        let target = link.base.resolve(link.href);
        let ignores = self.ignores.matching(&self.plan.deployment.base_url, &target, link.href);
        Judged { verdict: self.judge.judge(link, &target), ignores }
    }
}

struct Visitor<'a, 'plan> {
    checker: &'a Checker<'plan>,
    opened: &'a Opened<'a>,
    answers: Option<&'a Answers>,
    ignores_here: Vec<bool>,
    locator: Locator<'a>,
    faults: Vec<(Arc<Fault>, Severity, Written)>,
    visit: Visit,
}

impl Visitor<'_, '_> {
    #[inline]
    fn link(&mut self, link: &Link<'_>, verdicts: &mut Verdicts) {
        let (checker, opened) = (self.checker, self.opened);
        let (href, fragment) = split_fragment(&link.href);
        let query = Query { href, role: link.role, base: &opened.base, floats: opened.floats };
        match opened.document {
            // `<use href="#id">` stays in its document, whatever the base.
            Document::File(file, format)
                if href.is_empty()
                    && (opened.found.base.is_none() || link.role == Role::Symbol) =>
            {
                let verdict = Verdict { landing: Landing::Document(file, format), fault: None };
                let ignores = if self.ignores_here.is_empty() {
                    Box::default()
                } else {
                    checker.judged(&query).ignores
                };
                self.conclude(link, &query, fragment, &Judged { verdict, ignores });
            }
            _ => verdicts.with(
                &query,
                || checker.judged(&query),
                |judged| self.conclude(link, &query, fragment, judged),
            ),
        }
    }

    #[inline]
    fn conclude(&mut self, link: &Link<'_>, query: &Query<'_>, fragment: &str, judged: &Judged) {
        let Checker { ignores, levels, .. } = self.checker;
        let landing = &judged.verdict.landing;
        if let Landing::Document(file, _) | Landing::File(file) = *landing
            && (link.role == Role::Manifest || levels.is_on(Rule::OrphanFile))
        {
            self.visit.reaches.push((file, link.role));
        }
        self.visit.counts.external += matches!(landing, Landing::External(_)) as usize;
        if ignores.covers(&judged.ignores, &self.ignores_here, None) {
            self.visit.counts.ignored += 1;
            return;
        }
        if judged.verdict.fault.is_some() || !self.is_settled(link.role, fragment, landing) {
            self.examine(link, query, fragment, judged);
        }
    }

    /// True for nearly every link, which then costs nothing more.
    #[inline(always)]
    fn is_settled(&mut self, role: Role, fragment: &str, landing: &Landing) -> bool {
        match landing {
            _ if self.opened.failed_encoding.is_some() => false,
            Landing::Document(..) if fragment.is_empty() => true,
            &Landing::Document(page, format) => {
                self.unsettled(role, fragment, (page, format)).is_none()
            }
            Landing::External(_) => !self.checker.probes_external,
            Landing::TooFar => false,
            Landing::File(_) | Landing::Nowhere => true,
        }
    }

    /// What the fragment wants, if that is known to be missing. A first visit only notes it down.
    #[inline(always)]
    fn unsettled(&mut self, role: Role, fragment: &str, page: (FileId, Format)) -> Option<Wanted> {
        let anchors = &self.checker.anchors;
        let wanted = self.wanted(role, fragment, page)?;
        if anchors.surely_has(&wanted) {
            return None;
        }
        if self.answers.is_none() {
            self.visit.wanted.push(wanted);
            return None;
        }
        (!anchors.has(&wanted)).then_some(wanted)
    }

    #[inline(always)]
    fn wanted(
        &self,
        role: Role,
        fragment: &str,
        (page, format): (FileId, Format),
    ) -> Option<Wanted> {
        let parsed = Fragment::parse(fragment)?;
        let is_checked = match format {
            Format::Svg => role == Role::Symbol,
            format => format.is_page() && role != Role::Asset,
        };
        (is_checked && self.checker.levels.is_on(Rule::MissingFragment))
            .then(|| Wanted::new(page, &parsed))
    }

    fn finish(mut self) -> Visit {
        if let Document::Rules(rules) = self.opened.document {
            self.dropped_rules(rules);
        }
        self.visit.findings = self.take_findings();
        let Visit { counts, wanted, external, reaches, .. } = &mut self.visit;
        counts.links = self.opened.found.links.len();
        counts.pages =
            matches!(self.opened.document, Document::File(_, format) if format.is_page()) as usize;
        wanted.sort_unstable();
        wanted.dedup();
        wanted.shrink_to_fit();
        external.sort_unstable();
        external.dedup();
        reaches.dedup();
        self.visit
    }
}
