//! The doubtful links of an open document to findings with their places.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::Setup;
use super::filter::Findings;
use crate::diagnose::{self, Diagnoser, Fault};
use crate::graph::{
    Anchors, Ask, Destination, Doubt, Inspector, Lookup, Opened, Presence, Viewpoint, Wanted,
};
use crate::model::place::Locator;
use crate::model::{
    Diagnosis, Origin, Probe, Probes, Problem, Safety, Suggestion, Syntax, Written, limits,
};
use crate::resolve::{Href, Target};
use crate::site::FileId;
use crate::{Failure, Finding};

/// What is known only once every document is scanned.
#[derive(Default)]
pub(super) struct Evidence {
    /// The anchors that links ask for in vain.
    pub anchors: HashMap<Wanted, Presence>,
    /// For such an anchor's hash, the only page that has it.
    pub only_pages: HashMap<u64, FileId>,
    pub probes: Probes,
}

/// What a check keeps of a document, if there is anything to keep.
#[derive(Default)]
pub(crate) struct Placed {
    pub findings: Vec<Finding>,
    pub ignored: usize,
    pub failures: Vec<Failure>,
    /// The URLs of other sites that are to be asked.
    pub external_urls: Vec<Arc<str>>,
    /// For each link that was not judged, why not.
    pub unjudged: Vec<&'static str>,
}

/// What holds for a link wherever it is written in one folder.
pub(super) struct Note {
    problems: Vec<Arc<Diagnosis>>,
    /// The ignores' `target` globs that match.
    globs: Box<[usize]>,
}

pub(super) struct Placer<'a> {
    pub setup: &'a Setup<'a>,
    pub diagnoser: &'a Diagnoser<'a>,
    pub evidence: Evidence,
}

type LinkDoubt<'a> = Doubt<'a, Arc<Note>>;

impl Inspector for Placer<'_> {
    type Note = Arc<Note>;
    type Kept = Placed;

    fn note(&self, ask: &Ask<'_>, lookup: &Lookup<'_>) -> Option<Arc<Note>> {
        let problems = self.diagnoser.diagnose(ask, lookup);
        let globs =
            self.setup.filter.ignores.matching(&lookup.server.base_url, &lookup.target, ask.href);
        let is_probed = self.setup.prober.is_some() && matches!(lookup.target, Target::Web(_));
        let is_noted = !problems.is_empty() || !ask.is_hint && (!globs.is_empty() || is_probed);
        is_noted.then(|| Note { problems, globs }.into())
    }

    fn note_same_page(&self, from: &Viewpoint<'_>) -> Option<Arc<Note>> {
        let ignores = Some(&self.setup.filter.ignores).filter(|ignores| !ignores.is_empty())?;
        let globs = ignores.matching(&from.server.base_url, &from.base.resolve(""), "");
        (!globs.is_empty()).then(|| Note { problems: Vec::new(), globs }.into())
    }

    fn is_broken(note: &Arc<Note>) -> bool {
        note.problems.first().is_some_and(|diagnosis| !diagnosis.problem.is_advice())
    }

    fn inspect(
        &self,
        opened: &Opened<'_>,
        doubts: &[LinkDoubt<'_>],
        anchors: &Anchors,
    ) -> Option<Placed> {
        let unjudged = &opened.viewpoints.unjudged;
        if doubts.is_empty() && opened.rules().is_none() && unjudged.is_empty() {
            return None;
        }
        let deployment = opened.deployment;
        let origin = Origin {
            label: opened.document.label(deployment),
            content: Some(opened.content(false)),
        };
        let mut page = Page {
            placer: self,
            opened,
            anchors,
            locator: Locator::new(opened.text),
            findings: self.setup.filter.findings_in(&deployment.own.base_url, origin),
            placed: Placed { unjudged: unjudged.clone(), ..Placed::default() },
        };
        doubts
            .chunk_by(|a, b| a.number == b.number)
            .for_each(|seen_from_each_page| page.link(seen_from_each_page));
        page.dropped_rules();
        page.finish()
    }
}

/// One document while its findings are placed.
struct Page<'a> {
    placer: &'a Placer<'a>,
    opened: &'a Opened<'a>,
    anchors: &'a Anchors,
    locator: Locator<'a>,
    findings: Findings<'a>,
    placed: Placed,
}

impl Page<'_> {
    /// One link. It has a doubt for each page that loads the document and for which it may not work.
    fn link(&mut self, doubts: &[LinkDoubt<'_>]) {
        fn globs<'a>(doubt: &'a LinkDoubt<'_>) -> &'a [usize] {
            doubt.note.as_ref().map_or(&[], |note| &note.globs)
        }
        let (link, number) = (doubts[0].link, doubts[0].number);
        let (mut first, mut agreeing, mut is_ignored) = (None::<(Vec<_>, _)>, 0, false);
        for doubt in doubts {
            if self.findings.ignores_wholly(globs(doubt)) {
                is_ignored = true;
                continue;
            }
            let problems = self.problems(doubt);
            let suggestion =
                |problems: &[Arc<Diagnosis>]| Some(problems.first()?.suggestion.clone());
            match &first {
                _ if problems.is_empty() => {}
                Some((known, _)) => {
                    agreeing += usize::from(suggestion(known) == suggestion(&problems))
                }
                None => (first, agreeing) = (Some((problems, globs(doubt))), 1),
            }
        }
        let Some((mut problems, globs)) = first else {
            self.findings.ignored += usize::from(is_ignored && !doubts[0].ask.is_hint);
            return;
        };
        if agreeing < self.opened.viewpoints.of(link).len() {
            for Suggestion { safety, .. } in
                problems.iter_mut().filter_map(|problem| Arc::make_mut(problem).suggestion.as_mut())
            {
                *safety = Safety::Manual;
            }
        }
        self.admit(problems, globs, number, (link.span.clone(), link.syntax));
    }

    fn admit(
        &mut self,
        problems: Vec<Arc<Diagnosis>>,
        globs: &[usize],
        number: usize,
        (span, syntax): (Range<usize>, Syntax),
    ) {
        let locator = &mut self.locator;
        self.findings.admit(problems, globs, || {
            Some((number, Written { place: locator.place(&span), span, syntax }))
        });
    }

    /// The most specific first.
    fn problems(&mut self, doubt: &LinkDoubt<'_>) -> Vec<Arc<Diagnosis>> {
        let Doubt { link, ask, fragment, .. } = doubt;
        if self.opened.is_lossy && link.href.contains('\u{fffd}') && !ask.is_hint {
            let problem = Problem::Undecodable { encoding: self.opened.encoding.name() };
            return vec![Fault::from(problem).describe(Some(link.href.to_string()), None)];
        }
        let late = match &doubt.destination {
            Destination::Document(..) => {
                doubt.anchor.as_ref().and_then(|wanted| self.anchor(doubt, wanted))
            }
            Destination::External(url) if !ask.is_hint => self.external(doubt, url),
            Destination::TooFar => {
                let cause = format!(
                    "`{}` takes more than the limit of {} redirects",
                    link.href,
                    limits::REDIRECTS
                );
                self.placed.failures.push(Failure::new(self.findings.origin.label.clone(), cause));
                None
            }
            _ => None,
        };
        let noted = doubt.note.iter().flat_map(|note| &note.problems);
        let noted = noted.map(|known| {
            diagnose::with_fragment(self.placer.diagnoser, self.anchors, (ask, fragment), known)
        });
        let mut problems: Vec<_> = late.into_iter().chain(noted).collect();
        if let Some(reason) = problems.first().and_then(|diagnosis| self.excuse(doubt, diagnosis)) {
            self.placed.unjudged.push(reason);
            problems.clear();
        }
        problems
    }

    /// Why a problem is none on the live site, or may be none.
    fn excuse(&self, doubt: &LinkDoubt<'_>, diagnosis: &Diagnosis) -> Option<&'static str> {
        let renderers =
            self.opened.deployment.markdown.as_ref().filter(|_| self.opened.markdown.is_some())?;
        renderers.doubt(
            doubt.ask.from.server,
            doubt.ask.from.page?,
            doubt.destination.file(),
            &diagnosis.problem,
        )
    }

    fn anchor(&mut self, doubt: &LinkDoubt<'_>, wanted: &Wanted) -> Option<Arc<Diagnosis>> {
        let Placer { diagnoser, evidence, .. } = self.placer;
        match evidence.anchors.get(wanted)? {
            Presence::Absent => {
                let only_page = evidence.only_pages.get(&wanted.anchor).copied();
                Some(diagnose::missing_anchor(
                    diagnoser,
                    (&doubt.ask, doubt.fragment),
                    wanted.page,
                    only_page,
                ))
            }
            Presence::Unknown => {
                self.placed.failures.extend(self.anchors.failure(wanted.page).cloned());
                None
            }
            Presence::Present | Presence::Repeated => None,
        }
    }

    fn external(&mut self, doubt: &LinkDoubt<'_>, url: &Arc<str>) -> Option<Arc<Diagnosis>> {
        let with_fragment = self.placer.setup.prober?.checks_fragments()
            && !doubt.fragment.is_empty()
            && !doubt.ask.role.is_asset();
        let asked = match url::Url::parse(url).and_then(|url| url.join(doubt.fragment)) {
            Ok(whole) if with_fragment => whole.as_str().into(),
            _ => Arc::clone(url),
        };
        let probe = self.placer.evidence.probes.get(&asked);
        self.placed.external_urls.push(asked);
        let url = url.to_string();
        let fault = match probe?.clone() {
            Probe::Works => return None,
            Probe::Moved(to) => {
                let suggestion = [&to, doubt.fragment].concat();
                Fault::guessed(Problem::ExternalMoved { url: url.clone(), to }, Some(suggestion))
            }
            Probe::Dead(cause) => Problem::ExternalDead { url: url.clone(), cause }.into(),
            Probe::Unverified(cause) => Problem::ExternalUnverified {
                origin: Href::split(&url).origin.to_owned(),
                url: url.clone(),
                cause,
            }
            .into(),
        };
        Some(fault.describe(Some(doubt.link.href.to_string()), Some(url)))
    }

    fn dropped_rules(&mut self) {
        let Some((rules, from)) = self.opened.rules().zip(self.opened.viewpoints.shared()) else {
            return;
        };
        for ((span, reason), number) in rules.dropped.iter().zip(rules.links.len()..) {
            let Some(href) = self.opened.text.get(span.clone()) else { continue };
            let problem = Fault::from(Problem::DroppedRule { reason: reason.clone() })
                .describe(Some(href.to_owned()), None);
            let globs = self.findings.globs_matching(&from.base.resolve(href), href);
            self.admit(vec![problem], &globs, number, (span.clone(), Syntax::Plain));
        }
    }

    fn finish(self) -> Option<Placed> {
        let Findings { list: mut findings, ignored, origin, .. } = self.findings;
        if findings.iter().any(|finding| finding.suggestion().is_some()) {
            let origin = Arc::new(Origin {
                label: origin.label.clone(),
                content: Some(self.opened.content(true)),
            });
            findings.iter_mut().for_each(|finding| finding.origin = Arc::clone(&origin));
        }
        let mut placed = Placed { findings, ignored, ..self.placed };
        placed.external_urls.sort_unstable();
        placed.external_urls.dedup();
        let Placed { findings, failures, external_urls, unjudged, .. } = &placed;
        let is_empty = findings.is_empty()
            && failures.is_empty()
            && external_urls.is_empty()
            && unjudged.is_empty();
        (!is_empty || ignored > 0).then_some(placed)
    }
}
