//! Checks the links of one document.
//!
//! A first visit cannot judge what depends on other pages or other sites, so it only notes what it
//! wants to know. The few documents for which an answer is bad are visited again, with the answers.

use std::sync::Arc;

use foldhash::HashMap;

use super::anchors::{Anchors, Wanted};
use super::cache::{Judged, Verdicts};
use super::hooks::{Probe, Probes};
use super::ignore::Ignores;
use super::outcome::Counts;
use super::plan::Plan;
use crate::diagnose::{Judge, Landing, Query};
use crate::extract::{self, Extracted, Link, Reader, Role};
use crate::finding::{Content, Fault, Origin, Written, digest};
use crate::host::{Answer, RuleFile};
use crate::place::Locator;
use crate::resolve::{Base, Fragment, split_fragment};
use crate::rule::Levels;
use crate::site::{FileId, Format};
use crate::{Failure, Finding, Rule, Severity, limits, project};

#[derive(Clone, Copy)]
pub(super) enum Document<'a> {
    File(FileId, Format),
    Rules(&'a RuleFile),
}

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

/// A document as it was read.
pub(super) struct Opened<'a> {
    pub document: Document<'a>,
    pub text: &'a str,
    pub found: &'a Extracted<'a>,
    pub base: Base<'a>,
    /// The encoding, if it could not decode every byte.
    failed_encoding: Option<&'static str>,
    floats: bool,
    reader: Reader,
}

impl Plan {
    pub(super) fn label(&self, document: Document<'_>) -> String {
        match document {
            Document::File(file, _) => self.deployment.site.label(file),
            Document::Rules(rules) => project::relative(&rules.path, self.deployment.site.root()),
        }
    }

    pub(super) fn open<T>(
        &self,
        document: Document<'_>,
        buffer: &mut Vec<u8>,
        then: impl FnOnce(&Opened<'_>) -> T,
    ) -> Result<T, Failure> {
        let deployment = &self.deployment;
        let fail = |cause| Failure::new(self.label(document), cause);
        let decoded;
        let (text, (found, reader), address, failed_encoding) = match document {
            Document::File(file, format) => {
                decoded =
                    self.reading.text(&deployment.site, (file, format), buffer).map_err(fail)?;
                let extracted =
                    extract::extract(&decoded.text, format, self.reading.parser).map_err(fail)?;
                let address = deployment.host.address_of(&deployment.site, file);
                (&*decoded.text, extracted, address, decoded.lossy.then(|| decoded.encoding.name()))
            }
            Document::Rules(rules) => {
                let found = Extracted { links: rules.links.clone(), ..Extracted::default() };
                (&*rules.text, (found, Reader::NotHtml), b"/".to_vec(), None)
            }
        };
        let base = Base::new(&deployment.base_url, &address, found.base.as_deref());
        let floats = deployment.host.is_error_page(&address)
            && found
                .base
                .as_deref()
                .is_none_or(|base| crate::resolve::Href::split(base).is_path_relative());
        Ok(then(&Opened { document, text, found: &found, base, failed_encoding, floats, reader }))
    }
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
            Document::File(file, _)
                if href.is_empty()
                    && (opened.found.base.is_none() || link.role == Role::Symbol) =>
            {
                let verdict =
                    crate::diagnose::Verdict { landing: Landing::Document(file), fault: None };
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
        if let Landing::Document(file) | Landing::File(file) = *landing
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
            Landing::Document(_) if fragment.is_empty() => true,
            Landing::Document(page) => self.unsettled(role, fragment, *page).is_none(),
            Landing::External(_) => !self.checker.probes_external,
            Landing::TooFar => false,
            Landing::File(_) | Landing::Nowhere => true,
        }
    }

    /// What the fragment wants, if that is known to be missing. A first visit only notes it down.
    #[inline(always)]
    fn unsettled(&mut self, role: Role, fragment: &str, page: FileId) -> Option<Wanted> {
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

    #[inline(never)]
    fn examine(&mut self, link: &Link<'_>, query: &Query<'_>, fragment: &str, judged: &Judged) {
        let Checker { ignores, levels, .. } = self.checker;
        let landing = &judged.verdict.landing;
        let undecodable = self.undecodable(link);
        let deferred = match landing {
            _ if undecodable.is_some() => None,
            Landing::Document(page) => self.fragment(query, fragment, *page),
            Landing::External(url) if self.checker.probes_external => self.external(link, url),
            Landing::TooFar => {
                let cause = format!(
                    "`{}` takes more than the limit of {} redirects",
                    link.href,
                    limits::REDIRECTS
                );
                self.visit.failure =
                    Some(Failure::new(self.checker.plan.label(self.opened.document), cause).into());
                None
            }
            _ => None,
        };
        if undecodable.is_none() && deferred.is_none() && judged.verdict.fault.is_none() {
            return;
        }
        let own = judged.verdict.fault.as_ref().filter(|_| undecodable.is_none());
        let own = own.map(|fault| self.with_fragment(fault, query, fragment));
        let faults = undecodable.or(deferred).map(Arc::new).into_iter().chain(own);
        let (ignored, reported): (Vec<_>, Vec<_>) =
            faults.filter_map(|fault| Some((levels.of(fault.rule)?, fault))).partition(
                |(_, fault)| ignores.covers(&judged.ignores, &self.ignores_here, Some(fault.rule)),
            );
        match reported.into_iter().min_by_key(|(severity, _)| *severity) {
            Some((severity, fault)) => self.report(fault, severity, link),
            None => self.visit.counts.ignored += !ignored.is_empty() as usize,
        }
    }

    #[inline]
    fn undecodable(&self, link: &Link<'_>) -> Option<Fault> {
        let encoding = self.opened.failed_encoding.filter(|_| link.href.contains('\u{fffd}'))?;
        let message = format!(
            "the link is not valid {encoding}; declare the file's encoding with <meta charset> or --encoding"
        );
        Some(Fault {
            href: Some(link.href.to_string()),
            ..Fault::new(Rule::InvalidEncoding, &message).in_family(message)
        })
    }

    #[inline(always)]
    fn wanted(&self, role: Role, fragment: &str, page: FileId) -> Option<Wanted> {
        let parsed = Fragment::parse(fragment)?;
        let is_checked = match self.checker.plan.deployment.site.format(page) {
            Format::Svg => role == Role::Symbol,
            format => format.is_page() && role != Role::Asset,
        };
        (is_checked && self.checker.levels.is_on(Rule::MissingFragment))
            .then(|| Wanted::new(page, &parsed))
    }

    fn fragment(&mut self, query: &Query<'_>, fragment: &str, page: FileId) -> Option<Fault> {
        let Checker { anchors, judge, .. } = self.checker;
        let wanted = self.unsettled(query.role, fragment, page)?;
        let holder = self.answers?.sole_holders.get(&wanted.anchor).copied();
        Some(judge.missing_fragment(query, fragment, (page, anchors.names(page)), holder))
    }

    fn external(&mut self, link: &Link<'_>, url: &Arc<str>) -> Option<Fault> {
        let Some(answers) = self.answers else {
            self.visit.external.push(Arc::clone(url));
            return None;
        };
        let fault = match answers.probes.get(url)? {
            Probe::Works => return None,
            Probe::Moved(to) => {
                Fault::new(Rule::RedirectedLink, format!("{url} has moved to {to}"))
                    .guessing(Some([to, split_fragment(&link.href).1].concat()))
            }
            Probe::Dead(cause) => Fault::new(Rule::DeadExternal, format!("{url}: {cause}")),
            Probe::Unverified(cause) => {
                let host = crate::resolve::Href::split(url).origin;
                Fault::new(Rule::UnverifiedExternal, format!("{url}: {cause}"))
                    .in_family(format!("{host}: {cause}"))
            }
        };
        Some(Fault { href: Some(link.href.to_string()), target: Some(url.to_string()), ..fault })
    }

    /// Verdicts are kept without the fragment. Its letter case is mended along with the path.
    fn with_fragment(&self, fault: &Arc<Fault>, query: &Query<'_>, fragment: &str) -> Arc<Fault> {
        if fragment.is_empty() {
            return Arc::clone(fault);
        }
        let Checker { anchors, plan, .. } = self.checker;
        let suggestion = fault.suggestion.as_deref().and_then(|path| {
            let lacking = match plan.deployment.follow(query.base, path) {
                Some(Answer::File(page)) => {
                    self.wanted(query.role, fragment, page).filter(|wanted| !anchors.has(wanted))
                }
                _ => None,
            };
            match lacking.map(|wanted| anchors.names(wanted.page).respell(fragment)) {
                Some(Some(respelled)) => Some([path, &respelled].concat()),
                Some(None) if fault.speculative => None,
                _ => Some([path, fragment].concat()),
            }
        });
        Arc::new(Fault {
            href: Some([query.href, fragment].concat()),
            suggestion,
            ..Fault::clone(fault)
        })
    }

    fn report(&mut self, fault: Arc<Fault>, severity: Severity, link: &Link<'_>) {
        let place = self.locator.place(&link.span);
        self.faults.push((
            fault,
            severity,
            Written { span: link.span.clone(), syntax: link.syntax, place },
        ));
    }

    fn take_findings(&mut self) -> Vec<Finding> {
        let (plan, Opened { document, text, .. }) = (self.checker.plan, self.opened);
        let (path, format) = match *document {
            _ if self.faults.is_empty() => return Vec::new(),
            Document::File(file, format) => (plan.deployment.site.real_path(file), format),
            Document::Rules(rules) => (rules.path.clone(), Format::Other),
        };
        let is_mendable = self.faults.iter().any(|(fault, ..)| fault.suggestion.is_some());
        let content = Content { path, format, digest: is_mendable.then(|| digest(text)) };
        let origin = Arc::new(Origin { label: plan.label(*document), content: Some(content) });
        let finding = |(fault, severity, written)| Finding {
            fault,
            severity,
            origin: Arc::clone(&origin),
            written: Some(written),
            source: None,
        };
        self.faults.drain(..).map(finding).collect()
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

    fn dropped_rules(&mut self, rules: &RuleFile) {
        let Some(severity) = self.checker.levels.of(Rule::IgnoredRedirect) else { return };
        let opened = self.opened;
        for (span, reason) in &rules.dropped {
            let href = opened.text.get(span.clone()).unwrap_or_default();
            let link = Link {
                href: href.into(),
                span: span.clone(),
                syntax: extract::Syntax::Plain,
                role: Role::Reference,
            };
            let ignores = &self.checker.ignores;
            let matching = ignores.matching(
                &self.checker.plan.deployment.base_url,
                &opened.base.resolve(href),
                href,
            );
            if ignores.covers(&matching, &self.ignores_here, Some(Rule::IgnoredRedirect)) {
                self.visit.counts.ignored += 1;
                continue;
            }
            let fault =
                Fault::new(Rule::IgnoredRedirect, format!("the host drops this rule: {reason}"))
                    .in_family(format!("the host drops rules: {reason}"));
            self.report(Arc::new(Fault { href: Some(href.to_owned()), ..fault }), severity, &link);
        }
    }
}
