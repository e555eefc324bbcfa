//! Turns the pending links of one document into findings, each with its line and column.

use std::ops::Range;
use std::sync::Arc;

use super::filter::FileFindings;
use super::graph::WrittenLink;
use super::judge::{LinkJudge, LinkingDocument, SiteEvidence, Verdict};
use super::template;
use crate::diagnose::{Fault, windows_path};
use crate::links::{AnchorIndex, Destination, Document, ParsedDocument};
use crate::model::place::Locator;
use crate::model::{Diagnosis, FindingOrigin, Format, LinkPlace, Problem, Safety, Syntax};
use crate::resolve::Target;
use crate::{Failure, Finding, Rule};

/// One document's share of the report. A document whose links all work has none.
#[derive(Default)]
pub(crate) struct DocumentReport {
    pub findings: Vec<Finding>,
    pub failures: Vec<Failure>,
    pub ignored: usize,
    /// How many of the ignored links lead to the site itself, and are ignored under every rule.
    pub ignored_own: usize,
    /// How many links are the generator's own harmless dead links.
    pub excused: usize,
    /// How many links were asked for, and got no clear answer.
    pub unverified: usize,
    /// The URLs that other sites are to be asked for.
    pub external_urls: Vec<Arc<str>>,
    /// For each link that was not judged, why not.
    pub unchecked: Vec<String>,
    /// True if the document has findings, and may be a part of a template rather than a page.
    pub looks_like_part: bool,
}

impl DocumentReport {
    fn is_empty(&self) -> bool {
        self.findings.is_empty()
            && self.failures.is_empty()
            && self.external_urls.is_empty()
            && self.unchecked.is_empty()
            && self.ignored + self.excused + self.unverified == 0
    }
}

/// Judges the document's `pending` links, and adds the problems that it has apart from its links.
pub(super) fn collect_findings(
    judge: &LinkJudge<'_>,
    parsed: &ParsedDocument<'_>,
    pending: &[WrittenLink<'_>],
    anchors: &AnchorIndex,
    evidence: &SiteEvidence,
) -> Option<Box<DocumentReport>> {
    let unread = parsed.unread.as_ref().or(parsed.found.unread_scripts.first());
    let other_problems = problems_beside_links(judge, parsed, evidence);
    if pending.is_empty()
        && other_problems.is_empty()
        && unread.is_none()
        && parsed.bases.unchecked.is_empty()
    {
        return None;
    }
    let mut collector =
        FindingCollector::new(judge, LinkingDocument::new(parsed, anchors, evidence));
    for same_link in pending.chunk_by(|a, b| a.number == b.number) {
        collector.add_link(same_link);
    }
    let next_number = parsed.found.links.len() + parsed.found.hints.len();
    for ((span, problem), number) in other_problems.into_iter().zip(next_number..) {
        collector.add_problem_at(span, number, problem);
    }
    for (span, reason) in &parsed.bases.unchecked {
        collector.add_unchecked(span.clone(), next_number, reason.to_string());
    }
    if let Some(cause) = unread {
        collector.add_unread_file(cause.clone());
    }
    let report = collector.finish();
    (!report.is_empty()).then(|| Box::new(report))
}

/// The problems that no look-up of a link shows, each with its span.
fn problems_beside_links(
    judge: &LinkJudge<'_>,
    parsed: &ParsedDocument<'_>,
    evidence: &SiteEvidence,
) -> Vec<(Range<usize>, Problem)> {
    let mut problems = parsed.rules().map(|rules| rules.problems()).unwrap_or_default();
    problems.extend(parsed.unrendered_links());
    if judge.filter.levels.is_on(Rule::EmptyLink) {
        problems.extend(parsed.found.empty.iter().map(|&at| (at..at, Problem::EmptyLink)));
    }
    problems.extend(refresh_loop(parsed, evidence));
    problems
}

fn refresh_loop(
    parsed: &ParsedDocument<'_>,
    evidence: &SiteEvidence,
) -> Option<(Range<usize>, Problem)> {
    let refresh = parsed.found.forward.as_ref()?;
    let page = parsed.document.file().filter(|page| evidence.looping_pages.contains(page))?;
    // A refresh to a fragment of the same page only scrolls.
    if refresh.href.contains('#')
        && let Some(base) = parsed.bases.shared()
        && base.server.follow(&base.base, &refresh.href).and_then(|it| it.file()) == Some(page)
    {
        return None;
    }
    let own = &parsed.deployment.own;
    Some((refresh.span.clone(), Problem::RefreshLoop { page: own.show(&own.site.path(page)) }))
}

struct FindingCollector<'a> {
    judge: &'a LinkJudge<'a>,
    document: LinkingDocument<'a>,
    locator: Locator<'a>,
    findings: FileFindings<'a>,
    report: DocumentReport,
}

impl<'a> FindingCollector<'a> {
    fn new(judge: &'a LinkJudge<'a>, document: LinkingDocument<'a>) -> Self {
        let parsed = document.parsed;
        let origin =
            FindingOrigin { label: document.label.clone(), content: Some(parsed.content(false)) };

        Self {
            judge,
            document,
            locator: Locator::new(parsed.text),
            findings: judge.filter.findings_in(judge.deployment, origin),
            report: DocumentReport::default(),
        }
    }

    /// Adds at most one finding for a link. A link in a script or an included part is resolved from
    /// each page that loads it, so `readings` has one entry for each base from which it is pending.
    fn add_link(&mut self, readings: &[WrittenLink<'_>]) {
        let WrittenLink { link, number, pending: first_reading } = &readings[0];
        let mut is_ignored = false;
        let mut why_unchecked = None;
        let mut broken = Vec::new();
        for WrittenLink { pending, .. } in readings {
            let patterns = self.findings.patterns_for_link(pending);
            if self.findings.ignores_every_rule(&patterns) {
                is_ignored = true;
                continue;
            }
            self.report.external_urls.extend(self.judge.url_to_probe(pending));
            match self.judge.judge(pending, &mut self.document) {
                Verdict::Problems(problems) if problems.is_empty() => {}
                Verdict::Problems(problems) => broken.push((problems, patterns)),
                Verdict::GeneratorsOwn => self.report.excused += 1,
                Verdict::NeedsBuild(reason) => why_unchecked = Some(reason),
            }
        }

        let Some((first_problems, _)) = broken.first() else {
            if first_reading.request.is_hint {
                return;
            }
            if let Some(reason) = why_unchecked {
                self.add_unchecked(link.span.clone(), *number, reason);
            } else if is_ignored {
                self.findings.ignored += 1;
                let is_own = !matches!(first_reading.destination, Destination::External(_));
                self.report.ignored_own += usize::from(is_own);
            }
            return;
        };
        // An edit is right only if it is the fix from every base.
        let agreeing =
            broken.iter().filter(|(it, _)| it[0].suggestion == first_problems[0].suggestion);
        let is_fix_for_all = agreeing.count() >= self.document.parsed.bases.of(link).len();
        let (mut problems, ignore_globs) = broken.swap_remove(0);
        if !is_fix_for_all {
            for problem in &mut problems {
                if let Some(suggestion) = &mut Arc::make_mut(problem).suggestion {
                    suggestion.safety = Safety::Manual;
                }
            }
        }
        if let Some(fault) = windows_path(self.document.parsed, link, &problems[0].problem) {
            problems[0] = fault.describe(problems[0].href.clone(), problems[0].target.clone());
        }
        self.report.unverified +=
            usize::from(problems[0].problem.rule() == Rule::UnverifiedExternal);
        self.add_finding(problems, &ignore_globs, *number, link.span.clone(), link.syntax);
    }

    /// Counts a link that only a build can judge, and reports it if `unchecked-link` is on.
    fn add_unchecked(&mut self, span: Range<usize>, number: usize, reason: String) {
        if self.judge.filter.levels.is_on(Rule::UncheckedLink) {
            self.add_problem_at(span, number, Problem::Unchecked { reason: reason.clone() });
        }
        self.report.unchecked.push(reason);
    }

    fn add_problem_at(&mut self, span: Range<usize>, number: usize, problem: Problem) {
        let parsed = self.document.parsed;
        let Some(href) = parsed.text.get(span.clone()) else { return };
        let target = match parsed.bases.shared() {
            Some(base) => base.base.resolve(href),
            None => Target::Invalid(url::ParseError::EmptyHost),
        };
        let ignore_globs = self.findings.patterns_for_target(&target, href);
        let diagnosis = Fault::from(problem).describe(Some(href.to_owned()), None);
        self.add_finding(vec![diagnosis], &ignore_globs, number, span, Syntax::Plain);
    }

    fn add_finding(
        &mut self,
        problems: Vec<Arc<Diagnosis>>,
        ignore_globs: &[usize],
        number: usize,
        span: Range<usize>,
        syntax: Syntax,
    ) {
        self.findings.add_finding(problems, ignore_globs, || {
            Some((number, LinkPlace { place: self.locator.place(&span), span, syntax }))
        });
    }

    /// The finding's target is the file's own address, so that an ignore can name the file.
    fn add_unread_file(&mut self, cause: String) {
        let Some(file) = self.document.parsed.document.file() else { return };
        let own = &self.judge.deployment.own;
        let target = Target::Own(own.base_url.url_path(&own.site.path(file)));
        let ignore_globs = self.findings.patterns_for_target(&target, "");
        let diagnosis = Fault::from(Problem::UnreadFile { cause }).describe(None, target.label());
        self.findings.add_finding([diagnosis], &ignore_globs, || None);
    }

    fn finish(self) -> DocumentReport {
        let LinkingDocument { parsed, label, failures, .. } = self.document;
        let FileFindings { list: mut findings, ignored, .. } = self.findings;
        let looks_like_part = matches!(parsed.document, Document::File(_, Format::Html))
            && !findings.is_empty()
            && template::looks_like_part(&label, parsed.text);
        // Before a fix is written, the digest shows whether the file has changed since this check.
        if !findings.is_empty() {
            let origin = Arc::new(FindingOrigin { label, content: Some(parsed.content(true)) });
            for finding in &mut findings {
                finding.origin = Arc::clone(&origin);
            }
        }
        let mut report =
            DocumentReport { findings, failures, ignored, looks_like_part, ..self.report };
        report.external_urls.sort_unstable();
        report.external_urls.dedup();
        report
    }
}
