//! `--browser`: what pages load, link to and offer once their scripts have run.

mod address;
mod browser;
mod browser_link;
mod review;
mod serve;
#[cfg(test)]
mod tests;
mod written;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use url::Url;

use self::address::Addresses;
pub(crate) use self::browser::{Browser, RequestMaker};
#[cfg(any(test, feature = "browser"))]
pub(crate) use self::browser::{PageSnapshot, Reply, Request, RequestPurpose, Visit};
use self::review::{RenderedPage, link_base, review};
use self::written::{LinkSubject, ResolvedLink, applies_in_a_browser, settled_subjects};
use super::collector::DocumentReport;
use super::graph::LinkGraph;
use super::judge::{LinkJudge, LinkingDocument, SiteEvidence, Verdict};
use crate::links::{AnchorRef, Document, open};
use crate::model::{FindingOrigin, Notice, Progress};
use crate::project::{Deployment, Globs};
use crate::site::{Buffer, FileId};
use crate::{Failure, Report, Rule};

/// A browser, and the pages that it is to load.
pub(crate) struct Browsing {
    pub browser: Box<dyn Browser>,
    /// Without any, all.
    pub pages: Globs,
}

/// What the browser saw. It is kept while edits are tried, since loading pages takes long.
#[derive(Default)]
pub(crate) struct RenderedSite {
    pages: BTreeMap<FileId, RenderedPage>,
    /// The verdicts on the pages' links, for the site as it was last checked.
    reports: BTreeMap<FileId, DocumentReport>,
    failures: Vec<Failure>,
    notices: Vec<Notice>,
}

impl RenderedSite {
    /// Loads the pages that have a script.
    pub(super) fn load(
        browsing: &Browsing,
        judge: &LinkJudge<'_>,
        graph: &LinkGraph,
        progress: &dyn Progress,
    ) -> Self {
        let deployment = judge.deployment;
        let mut rendered = Self::default();
        let (files, urls) = rendered.choose_pages(deployment, graph, &browsing.pages);
        if files.is_empty() {
            return rendered;
        }
        progress.begin("pages in the browser", files.len());
        let mut buffer = Buffer::default();
        let outcome = browsing.browser.load(
            &urls,
            &|url| serve::reply(deployment, url),
            &mut |index, visit| {
                let file = files[index];
                let page =
                    open(deployment, Document::of(deployment, file), &[], &mut buffer, |parsed| {
                        review(judge, &graph.anchors, parsed, &urls[index], &visit)
                    });
                match page {
                    Ok(page) => drop(rendered.pages.insert(file, page)),
                    Err(failure) => rendered.failures.push(failure),
                }
                if let Err(cause) = visit.document {
                    rendered.failures.push(Failure::new(deployment.label(file), cause));
                }
                progress.advance();
            },
        );
        rendered.failures.extend(outcome.err().map(|message| Failure { file: None, message }));
        rendered.drop_repeats(judge, graph);
        rendered.note_other_sites();
        rendered
    }

    fn choose_pages(
        &mut self,
        deployment: &Deployment,
        graph: &LinkGraph,
        globs: &Globs,
    ) -> (Vec<FileId>, Vec<Url>) {
        let nodes =
            graph.nodes().filter(|node| node.is_checked && node.has_script && node.counts.is_page);
        let (wanted, unmatched): (Vec<_>, Vec<_>) =
            nodes.filter_map(|node| node.document.file()).partition(|&file| {
                globs.is_empty() || !globs.matching_file(&deployment.label(file)).is_empty()
            });
        let addresses = Addresses::new(deployment, graph, &wanted);
        let mut chosen = Vec::new();
        let mut unserved = Vec::new();
        for file in wanted {
            match addresses.of(file) {
                Some(url) => chosen.push((file, url)),
                None => unserved.push(deployment.label(file)),
            }
        }
        if !unmatched.is_empty() {
            self.notices.push(Notice::BrowserSkippedUnlisted { pages: unmatched.len() });
        }
        if let Some(example) = unserved.first() {
            self.notices.push(Notice::BrowserSkippedUnserved {
                pages: unserved.len(),
                example: example.clone(),
            });
        }
        chosen.into_iter().unzip()
    }

    /// Drops the links that are reported elsewhere: where a file has them in writing, on the page
    /// in a frame that asks for them, or on the first page whose service worker does.
    fn drop_repeats(&mut self, judge: &LinkJudge<'_>, graph: &LinkGraph) {
        let mut own_subjects = HashMap::<FileId, HashSet<LinkSubject>>::default();
        for (&file, page) in &self.pages {
            let own = page
                .links
                .iter()
                .filter(|it| matches!(it.requested_by, None | Some(RequestMaker::Page)));
            own_subjects.insert(file, own.map(|link| link.subject.clone()).collect());
        }
        let mut settled = HashMap::default();
        let mut of_service_workers = HashSet::default();
        for (&file, page) in self.pages.iter_mut().filter(|(_, page)| !page.links.is_empty()) {
            for &part in page.parts.iter().chain([&file]) {
                let Some(node) = graph.node(part) else { continue };
                if node.is_checked {
                    let written =
                        settled.entry(part).or_insert_with(|| settled_subjects(judge, node));
                    page.links.retain(|link| !written.contains(&link.subject));
                }
                if let Some(framed) = own_subjects.get(&part) {
                    page.links.retain(|link| {
                        link.requested_by != Some(RequestMaker::Frame)
                            || !framed.contains(&link.subject)
                    });
                }
            }
            page.links.retain(|link| {
                link.requested_by != Some(RequestMaker::ServiceWorker)
                    || of_service_workers.insert(link.subject.clone())
            });
        }
    }

    fn note_other_sites(&mut self) {
        let refused = self.pages.values_mut().flat_map(|page| std::mem::take(&mut page.refused));
        let origins = BTreeSet::from_iter(refused);
        if let Some(example) = origins.first() {
            self.notices.push(Notice::BrowserKeptFromSites {
                sites: origins.len(),
                example: example.clone(),
            });
        }
    }

    /// Adds the anchors and the links that scripts make to the graph.
    pub(super) fn add_to(&self, graph: &mut LinkGraph) {
        for (&file, page) in &self.pages {
            graph.anchors.add(file, &page.anchors);
            graph.add_links(file, &page.files);
        }
    }

    pub(super) fn external_urls(&self) -> impl Iterator<Item = &Arc<str>> {
        let links = self.pages.values().flat_map(|page| &page.links);
        links.filter_map(|link| link.external_url.as_ref())
    }

    pub(super) fn needed_anchors(&self) -> impl Iterator<Item = &AnchorRef> {
        self.pages.values().flat_map(|page| &page.links).filter_map(|link| match &link.subject {
            LinkSubject::Anchor(needed) => Some(needed),
            _ => None,
        })
    }

    /// Has the judge look at each link that is not known to work.
    pub(super) fn judge_links(
        &mut self,
        judge: &LinkJudge<'_>,
        graph: &LinkGraph,
        evidence: &SiteEvidence,
    ) {
        let deployment = judge.deployment;
        let mut buffer = Buffer::default();
        for (&file, page) in self.pages.iter().filter(|(_, page)| !page.links.is_empty()) {
            let report =
                open(deployment, Document::of(deployment, file), &[], &mut buffer, |parsed| {
                    judge_page(judge, page, LinkingDocument::new(parsed, &graph.anchors, evidence))
                });
            let report = report.unwrap_or_else(|failure| DocumentReport {
                failures: vec![failure],
                ..DocumentReport::default()
            });
            self.reports.insert(file, report);
        }
    }

    pub(super) fn add_to_report(
        &self,
        deployment: &Deployment,
        template_parts: &HashSet<FileId>,
        report: &mut Report,
    ) {
        let pages = self.pages.iter().filter(|(_, page)| !page.replaced.is_empty());
        let replaced: HashMap<_, _> =
            pages.map(|(&file, page)| (deployment.label(file), &page.replaced)).collect();
        report.findings.retain(|finding| {
            let in_page = replaced.get(finding.file()).zip(finding.href());
            !in_page.is_some_and(|(replaced, href)| replaced.contains(href))
        });
        let mut findings = Vec::new();
        for (_, page) in self.reports.iter().filter(|(file, _)| !template_parts.contains(file)) {
            findings.extend_from_slice(&page.findings);
            report.failures.extend_from_slice(&page.failures);
            report.counts.ignored += page.ignored;
        }
        // What was only suspected of a string in a script is now known of a request.
        let proven: HashSet<_> = findings.iter().map(|finding| finding.subject()).collect();
        report
            .findings
            .retain(|it| it.rule() != Rule::SuspectPath || !proven.contains(it.subject()));
        report.findings.extend(findings);
        report.failures.extend_from_slice(&self.failures);
        report.notices.extend_from_slice(&self.notices);
    }
}

fn judge_page(
    judge: &LinkJudge<'_>,
    page: &RenderedPage,
    mut document: LinkingDocument<'_>,
) -> DocumentReport {
    let origin = FindingOrigin { label: document.label.clone(), content: None };
    let mut findings = judge.filter.findings_in(judge.deployment, origin);
    for link in &page.links {
        let base = link_base(judge.deployment, &page.url, link.base.as_deref());
        let pending = ResolvedLink::new(judge, &link.href, link.role, &base).pending;
        let Verdict::Problems(mut problems) = judge.judge(&pending, &mut document) else {
            continue;
        };
        problems.retain(|diagnosis| applies_in_a_browser(&diagnosis.problem));
        let explained = problems.iter().map(|diagnosis| link.explain(diagnosis));
        let patterns = findings.patterns_for_link(&pending);
        findings.add_finding(explained, &patterns, || Some((usize::MAX, link.written.clone()?)));
    }
    for finding in &mut findings.list {
        finding.is_from_browser = true;
    }
    DocumentReport {
        findings: findings.list,
        ignored: findings.ignored,
        failures: document.failures,
        ..DocumentReport::default()
    }
}
