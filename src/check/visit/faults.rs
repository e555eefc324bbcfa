//! The slow path of a visit: a link that may be wrong, to at most one finding.

use std::sync::Arc;

use super::{Checker, Visitor};
use crate::check::cache::Judged;
use crate::check::document::{Document, Opened};
use crate::diagnose::{Landing, Query};
use crate::extract::Link;
use crate::host::{Answer, RuleFile};
use crate::model::Probe;
use crate::model::limits;
use crate::model::{Content, Fault, Origin, Written, digest};
use crate::resolve::{Href, Target, split_fragment};
use crate::site::{FileId, Format};
use crate::{Failure, Finding, Rule, Severity};

impl Visitor<'_, '_> {
    #[inline(never)]
    pub(super) fn examine(
        &mut self,
        link: &Link<'_>,
        query: &Query<'_>,
        fragment: &str,
        judged: &Judged,
    ) {
        let levels = self.checker.levels;
        let landing = &judged.verdict.landing;
        let undecodable = self.undecodable(link);
        let deferred = match landing {
            _ if undecodable.is_some() => None,
            &Landing::Document(page, format) => self.fragment(query, fragment, (page, format)),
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
        let (ignored, reported): (Vec<_>, Vec<_>) = faults
            .filter_map(|fault| Some((levels.of(fault.rule)?, fault)))
            .partition(|(_, fault)| self.is_ignored(fault, judged));
        match reported.into_iter().min_by_key(|(severity, _)| *severity) {
            Some((severity, fault)) => self.report(fault, severity, link),
            None => self.visit.counts.ignored += !ignored.is_empty() as usize,
        }
    }

    fn is_ignored(&self, fault: &Fault, judged: &Judged) -> bool {
        let Checker { ignores, plan, .. } = self.checker;
        let covers =
            |matching: &[usize]| ignores.covers(matching, &self.ignores_here, Some(fault.rule));
        // A missing anchor can also be named with its fragment, as the report has it.
        let with_fragment = fault.target.as_deref().filter(|_| fault.rule == Rule::MissingFragment);
        covers(&judged.ignores)
            || with_fragment.is_some_and(|target| {
                let href = fault.href.as_deref().unwrap_or_default();
                covers(&ignores.matching(
                    &plan.deployment.base_url,
                    &Target::Own(target.into()),
                    href,
                ))
            })
    }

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

    fn fragment(
        &mut self,
        query: &Query<'_>,
        fragment: &str,
        page: (FileId, Format),
    ) -> Option<Fault> {
        let Checker { anchors, judge, .. } = self.checker;
        let wanted = self.unsettled(query.role, fragment, page)?;
        let holder = self.answers?.sole_holders.get(&wanted.anchor).copied();
        Some(judge.missing_fragment(query, fragment, (page.0, anchors.names(page.0)), holder))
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
                let host = Href::split(url).origin;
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
        let Checker { anchors, judge, plan, .. } = self.checker;
        let href = Some([query.href, fragment].concat());
        // A family is a missing folder, where no name can match.
        if fault.rule == Rule::MissingTarget
            && fault.family.is_none()
            && let Some((hint, encoded)) = judge.guess_from_fragment(query, fragment)
        {
            let whole = Fault::new(fault.rule, format!("{}; {hint}", fault.message));
            let target = fault.target.clone();
            return Arc::new(Fault { href, target, ..whole.guessing(Some(encoded)) });
        }
        let suggestion = fault.suggestion.as_deref().and_then(|path| {
            let lacking = match plan.deployment.follow(query.base, path) {
                Some(Answer::File(page)) => self
                    .wanted(query.role, fragment, (page, plan.deployment.site.format(page)))
                    .filter(|wanted| !anchors.has(wanted)),
                _ => None,
            };
            match lacking.map(|wanted| anchors.names(wanted.page).respell(fragment)) {
                Some(Some(respelled)) => Some([path, &respelled].concat()),
                Some(None) if fault.speculative => None,
                _ => Some([path, fragment].concat()),
            }
        });
        Arc::new(Fault { href, suggestion, ..Fault::clone(fault) })
    }

    fn report(&mut self, fault: Arc<Fault>, severity: Severity, link: &Link<'_>) {
        let place = self.locator.place(&link.span);
        self.faults.push((
            fault,
            severity,
            Written { span: link.span.clone(), syntax: link.syntax, place },
        ));
    }

    pub(super) fn take_findings(&mut self) -> Vec<Finding> {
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

    pub(super) fn dropped_rules(&mut self, rules: &RuleFile) {
        let Some(severity) = self.checker.levels.of(Rule::IgnoredRedirect) else { return };
        let opened = self.opened;
        for (span, reason) in &rules.dropped {
            let Some(href) = opened.text.get(span.clone()) else { continue };
            let link = Link::bare(opened.text, href);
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
