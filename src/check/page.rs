//! The doubtful links of one open document to findings with their places.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use super::filter::Findings;
use super::place::{DocumentReport, LinkDoubt, Placer};
use super::template;
use crate::check::graph::PendingLink;
use crate::diagnose::{self, Fault};
use crate::extract::Role;
use crate::generator::{self, Generator};
use crate::links::{AnchorIndex, AnchorPresence, AnchorRef, Destination, Document, ParsedDocument};
use crate::model::place::Locator;
use crate::model::{
    Diagnosis, Format, Origin, Problem, Safety, Suggestion, Syntax, Written, limits, readable,
};
use crate::resolve::Target;
use crate::site::FileId;
use crate::{Failure, Rule};

/// One document while its findings are placed.
pub(super) struct Page<'a> {
    placer: &'a Placer<'a>,
    opened: &'a ParsedDocument<'a>,
    anchors: &'a AnchorIndex,
    locator: Locator<'a>,
    /// The generator that made it, if that is known.
    generator: OnceCell<Option<&'static Generator>>,
    findings: Findings<'a>,
    placed: DocumentReport,
}

impl<'a> Page<'a> {
    pub(super) fn new(
        placer: &'a Placer<'a>,
        opened: &'a ParsedDocument<'a>,
        anchors: &'a AnchorIndex,
        placed: DocumentReport,
    ) -> Self {
        let deployment = opened.deployment;
        let origin = Origin {
            label: opened.document.label(deployment),
            content: Some(opened.content(false)),
        };
        let (locator, findings) =
            (Locator::new(opened.text), placer.setup.filter.findings_in(deployment, origin));
        Self { placer, opened, anchors, locator, generator: OnceCell::new(), findings, placed }
    }

    /// One link. It has a doubt for each page that loads the document and for which it may not work.
    pub(super) fn link(&mut self, doubts: &[LinkDoubt<'_>]) {
        fn globs<'d>(doubt: &'d LinkDoubt<'_>) -> &'d [usize] {
            doubt.note.as_ref().map_or(&[], |note| &note.globs)
        }
        let (link, number) = (doubts[0].link, doubts[0].number);
        let (mut first, mut agreeing, mut is_ignored) = (None::<(Vec<_>, _)>, 0, false);
        let mut excuse = None;
        for doubt in doubts {
            if self.findings.ignores_wholly(globs(doubt)) {
                is_ignored = true;
                continue;
            }
            let problems = self.problems(doubt);
            if let Some(Problem::Unchecked { reason }) = problems.first().map(|it| &it.problem) {
                excuse = Some(reason.clone());
                continue;
            }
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
            if let Some(reason) = excuse.filter(|_| !doubts[0].ask.is_hint) {
                return self.unchecked(link.span.clone(), &reason);
            }
            let is_ignored = is_ignored && !doubts[0].ask.is_hint;
            self.findings.ignored += usize::from(is_ignored);
            self.placed.ignored_own += usize::from(
                is_ignored && !matches!(doubts[0].destination, Destination::External(_)),
            );
            return;
        };
        if agreeing < self.opened.bases.of(link).len() {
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
        let PendingLink { link, ask, fragment, .. } = doubt;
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
                if self.opened.integrity_of(link).is_some() =>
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
            problems = vec![Fault::from(Problem::Unchecked { reason }).describe(None, None)];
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
        let generator = || generator::of_page(self.opened.text).or(deployment.generator);
        generator::any_excuses(page, href, &site_path)
            && self
                .generator
                .get_or_init(generator)
                .is_some_and(|it| it.excuses(page, href, &site_path))
    }

    /// Why a problem of a link in Markdown may be none once the site is built.
    fn needs_a_build(&self, doubt: &LinkDoubt<'_>, problem: &Problem) -> Option<String> {
        let renderers = self.opened.deployment.markdown.as_ref()?;
        let is_config = self.opened.document.file().is_some_and(|file| renderers.is_config(file));
        if self.opened.markdown.is_none() && !is_config {
            return None;
        }
        renderers
            .excuse(
                doubt.ask.from.server,
                doubt.ask.from.page?,
                doubt.destination.file(),
                problem,
                &|path| self.opened.deployment.history().had(path),
            )
            .map(str::to_owned)
    }

    fn anchor(&mut self, doubt: &LinkDoubt<'_>, wanted: &AnchorRef) -> Option<Arc<Diagnosis>> {
        let Placer { diagnoser, evidence, .. } = self.placer;
        match evidence.anchors.get(wanted)? {
            AnchorPresence::Absent => {
                let only_page = evidence.only_pages.get(&wanted.anchor).copied();
                Some(diagnose::missing_anchor(
                    diagnoser,
                    (&doubt.ask, doubt.fragment),
                    wanted.page,
                    only_page,
                ))
            }
            AnchorPresence::Unknown => {
                self.placed.failures.extend(self.anchors.failure(wanted.page).cloned());
                None
            }
            AnchorPresence::Repeated => {
                let (server, page) = self.opened.deployment.holder(wanted.page);
                let (page, anchor) =
                    (server.show(&server.site.path(page)), doubt.fragment[1..].to_owned());
                let target = format!("{page}#{anchor}");
                Some(
                    Fault::from(Problem::AmbiguousAnchor { page, anchor })
                        .describe(Some(doubt.link.href.to_string()), Some(target)),
                )
            }
            AnchorPresence::Present => None,
        }
    }

    fn integrity(&self, doubt: &LinkDoubt<'_>, file: FileId) -> Option<Arc<Diagnosis>> {
        let problem = self.placer.diagnoser.assets.integrity(
            self.opened.deployment,
            file,
            self.opened.integrity_of(doubt.link)?,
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

    /// Counts a link that only a build can judge, and reports it if `unchecked-link` is on.
    pub(super) fn unchecked(&mut self, span: Range<usize>, reason: &str) {
        self.placed.unchecked.push(reason.to_owned());
        if self.placer.setup.options.levels.is_on(Rule::UncheckedLink) {
            self.strays(vec![(span, Problem::Unchecked { reason: reason.to_owned() })]);
        }
    }

    pub(super) fn strays(&mut self, strays: Vec<(Range<usize>, Problem)>) {
        let found = self.opened.found;
        for ((span, problem), number) in
            strays.into_iter().zip(found.links.len() + found.hints.len()..)
        {
            let Some(href) = self.opened.text.get(span.clone()) else { continue };
            let target = match self.opened.bases.shared() {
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

    pub(super) fn unread(&mut self, cause: String) {
        let own = &self.opened.deployment.own;
        let Some(file) = self.opened.document.file() else { return };
        let target = Target::Own(own.base_url.url_path(&own.site.path(file)));
        let globs = self.findings.globs_matching(&target, "");
        let diagnosis = Fault::from(Problem::UnreadFile { cause }).describe(None, target.label());
        self.findings.admit([diagnosis], &globs, || None);
    }

    pub(super) fn finish(self) -> Option<DocumentReport> {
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
        let mut placed = DocumentReport { findings, ignored, looks_like_part, ..self.placed };
        placed.external_urls.sort_unstable();
        placed.external_urls.dedup();
        let DocumentReport { findings, failures, external_urls, unchecked, .. } = &placed;
        let is_empty = findings.is_empty()
            && failures.is_empty()
            && external_urls.is_empty()
            && unchecked.is_empty();
        (!is_empty || ignored + placed.excused > 0).then_some(placed)
    }
}
