//! The doubtful links of an open document to findings with their places.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::Setup;
use super::filter::Findings;
use super::template;
use crate::diagnose::{self, Diagnoser, Fault};
use crate::extract::Role;
use crate::graph::Document;
use crate::graph::{
    Anchors, Ask, Destination, Doubt, Inspector, Lookup, Opened, Presence, Viewpoint, Wanted,
};
use crate::model::place::Locator;
use crate::model::{
    Diagnosis, Origin, Probes, Problem, Safety, Suggestion, Syntax, Written, limits,
};
use crate::model::{Format, readable};
use crate::project::generators::{self, Generator};
use crate::resolve::Target;
use crate::site::FileId;
use crate::{Failure, Finding, Rule};

/// What is known only once every document is scanned.
#[derive(Default)]
pub(super) struct Evidence {
    pub is_complete: bool,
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
    /// The links to the site itself that are ignored whatever is wrong with them.
    pub ignored_own: usize,
    /// The generator's own harmless dead links.
    pub excused: usize,
    pub failures: Vec<Failure>,
    /// The URLs of other sites that are to be asked.
    pub external_urls: Vec<Arc<str>>,
    /// For each link that was not judged, why not.
    pub unjudged: Vec<&'static str>,
    /// Why the script, or one in the page, could not be read.
    pub unread_script: Option<String>,
    pub looks_like_part: bool,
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
        opened: &Opened<'_>,
        doubts: &[LinkDoubt<'_>],
        anchors: &Anchors,
    ) -> Option<Placed> {
        let unjudged = &opened.viewpoints.unjudged;
        let unread_script = opened.unread.as_ref().or(opened.found.unread_scripts.first()).cloned();
        let strays = self.strays(opened, anchors);
        if doubts.is_empty() && strays.is_empty() && unjudged.is_empty() && unread_script.is_none()
        {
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
            generator: OnceCell::new(),
            findings: self.setup.filter.findings_in(deployment, origin),
            placed: Placed { unjudged: unjudged.clone(), unread_script, ..Placed::default() },
        };
        doubts
            .chunk_by(|a, b| a.number == b.number)
            .for_each(|seen_from_each_page| page.link(seen_from_each_page));
        page.strays(strays);
        page.finish()
    }
}

impl Placer<'_> {
    /// The problems at places that are no links of the document, or that no look-up shows.
    fn strays(&self, opened: &Opened<'_>, anchors: &Anchors) -> Vec<(Range<usize>, Problem)> {
        let dropped = opened.rules().into_iter().flat_map(|rules| &rules.dropped);
        let mut strays: Vec<_> = dropped
            .map(|(span, reason)| (span.clone(), Problem::DroppedRule { reason: reason.clone() }))
            .collect();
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
                && opened.viewpoints.shared().is_some_and(|from| {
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

/// One document while its findings are placed.
struct Page<'a> {
    placer: &'a Placer<'a>,
    opened: &'a Opened<'a>,
    anchors: &'a Anchors,
    locator: Locator<'a>,
    /// The generator that made it, if that is known.
    generator: OnceCell<Option<&'static Generator>>,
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
            let is_ignored = is_ignored && !doubts[0].ask.is_hint;
            self.findings.ignored += usize::from(is_ignored);
            self.placed.ignored_own += usize::from(
                is_ignored && !matches!(doubts[0].destination, Destination::External(_)),
            );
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
        // The error page is served at every missing address, so the one that it claims is made up.
        let is_own_address = matches!(link.role, Role::Canonical | Role::Alternate);
        if ask.from.is_error_page && is_own_address {
            return Vec::new();
        }
        let late = match &doubt.destination {
            Destination::Document(file, _) | Destination::File(file)
                if self.opened.pin_of(link).is_some() =>
            {
                self.integrity(doubt, *file)
            }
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
        let Some(first) = problems.first() else { return problems };
        if self.is_generators_own(doubt, first) {
            self.placed.excused += 1;
            problems.clear();
        } else if let Some(reason) = self.needs_a_build(doubt, &first.problem) {
            self.placed.unjudged.push(reason);
            problems.clear();
        }
        problems
    }

    /// Whether it is one of the harmless dead links that a generator writes into every site.
    fn is_generators_own(&self, doubt: &LinkDoubt<'_>, diagnosis: &Diagnosis) -> bool {
        let deployment = self.opened.deployment;
        let resolved;
        let path = match &diagnosis.problem {
            Problem::Misspelled { .. } => return false,
            Problem::Missing { path, .. } => path.path.as_bytes(),
            _ => {
                let Target::Own(path) = doubt.ask.from.base.resolve(doubt.ask.href) else {
                    return false;
                };
                resolved = path;
                &resolved
            }
        };
        let site_path = readable(deployment.own.base_url.site_path(path).unwrap_or(path));
        let (page, href) = (&self.findings.origin.label, &doubt.link.href);
        // To find the page's generator costs more than to ask them all.
        let generator = || generators::of_page(self.opened.text).or(deployment.generator);
        generators::any_excuses(page, href, &site_path)
            && self
                .generator
                .get_or_init(generator)
                .is_some_and(|it| it.excuses(page, href, &site_path))
    }

    /// Why a problem of a link in Markdown may be none once the site is built.
    fn needs_a_build(&self, doubt: &LinkDoubt<'_>, problem: &Problem) -> Option<&'static str> {
        let renderers =
            self.opened.deployment.markdown.as_ref().filter(|_| self.opened.markdown.is_some())?;
        renderers.doubt(
            doubt.ask.from.server,
            doubt.ask.from.page?,
            doubt.destination.file(),
            problem,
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
            Presence::Repeated => {
                let (server, page) = self.opened.deployment.holder(wanted.page);
                let (page, anchor) =
                    (server.show(&server.site.path(page)), doubt.fragment[1..].to_owned());
                let target = format!("{page}#{anchor}");
                Some(
                    Fault::from(Problem::AmbiguousAnchor { page, anchor })
                        .describe(Some(doubt.link.href.to_string()), Some(target)),
                )
            }
            Presence::Present => None,
        }
    }

    fn integrity(&self, doubt: &LinkDoubt<'_>, file: FileId) -> Option<Arc<Diagnosis>> {
        let problem = self.placer.diagnoser.assets.integrity(
            self.opened.deployment,
            file,
            self.opened.pin_of(doubt.link)?,
        )?;
        let target = doubt.ask.from.base.resolve(doubt.ask.href).label();
        Some(Fault::from(problem).describe(Some(doubt.link.href.to_string()), target))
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
        diagnose::external(url, probe?, &doubt.link.href)
    }

    fn strays(&mut self, strays: Vec<(Range<usize>, Problem)>) {
        let found = self.opened.found;
        for ((span, problem), number) in
            strays.into_iter().zip(found.links.len() + found.hints.len()..)
        {
            let Some(href) = self.opened.text.get(span.clone()) else { continue };
            let target = match self.opened.viewpoints.shared() {
                Some(from) => from.base.resolve(href),
                None => Target::Invalid(url::ParseError::EmptyHost),
            };
            let globs = self.findings.globs_matching(&target, href);
            self.admit(
                vec![Fault::from(problem).describe(Some(href.to_owned()), None)],
                &globs,
                number,
                (span, Syntax::Plain),
            );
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
        let is_html = matches!(self.opened.document, Document::File(_, Format::Html));
        let looks_like_part = is_html
            && !findings.is_empty()
            && template::looks_like_part(&origin.label, self.opened.text);
        let mut placed = Placed { findings, ignored, looks_like_part, ..self.placed };
        placed.external_urls.sort_unstable();
        placed.external_urls.dedup();
        let Placed { findings, failures, external_urls, unjudged, .. } = &placed;
        let is_empty = findings.is_empty()
            && failures.is_empty()
            && external_urls.is_empty()
            && unjudged.is_empty();
        (!is_empty || ignored + placed.excused > 0 || placed.unread_script.is_some())
            .then_some(placed)
    }
}
