//! `--since`: checks the site as an earlier commit has it, and tells old findings from new ones.
//!
//! The earlier site is checked only as far as the present findings need. With none, it is not read.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};

use super::{Check, CheckSetup, empty_report, evidence, files};
use crate::model::{Notice, Problem, readable};
use crate::project::{Deployment, EarlierSite, NoEarlierSite};
use crate::site::FileId;
use crate::{Failure, Finding, Report, Rule};

/// What a [`Check`] looks at. A check of the earlier site asks no other site.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum CheckExtent {
    Present,
    EarlierSite,
    /// Only these pages of the earlier site. They are sorted.
    EarlierPages(Vec<FileId>),
}

impl CheckExtent {
    fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::EarlierPages(checked), Self::EarlierPages(wanted)) => {
                wanted.iter().all(|page| checked.binary_search(page).is_ok())
            }
            _ => *self == Self::EarlierSite,
        }
    }
}

/// The check of the earlier site. It is made when it is first needed, and serves all rounds of fixes.
#[derive(Default)]
pub(super) struct EarlierCheck {
    outcome: Mutex<Option<Arc<EarlierOutcome>>>,
    /// How many URLs were not asked, because the earlier site had them.
    old_urls: usize,
}

struct EarlierOutcome {
    extent: CheckExtent,
    findings_by_file: HashMap<String, Vec<Finding>>,
    external_urls: HashSet<Arc<str>>,
}

impl EarlierCheck {
    /// Those of the `urls` that are to be asked: with `--since`, those that the earlier site lacks.
    pub(super) fn new_urls(
        &mut self,
        setup: &CheckSetup<'_>,
        deployment: &Deployment,
        mut urls: Vec<Arc<str>>,
    ) -> Vec<Arc<str>> {
        if setup.options.since.is_some()
            && !urls.is_empty()
            && let Some(Ok(earlier)) = deployment.history().earlier_site()
        {
            let outcome = self.outcome(setup, earlier, CheckExtent::EarlierSite);
            let all = urls.len();
            urls.retain(|url| !outcome.external_urls.contains(url));
            self.old_urls = all - urls.len();
        }
        urls
    }

    /// `report` is that of `check`, with its findings sorted by file.
    pub(super) fn mark_old_findings(&self, check: &Check<'_>, report: &mut Report) {
        if self.old_urls > 0 {
            report.notices.push(Notice::OldUrlsNotAsked { urls: self.old_urls });
        }
        if check.setup.options.since.is_none() || report.findings.iter().all(|it| it.is_in_baseline)
        {
            return;
        }
        let earlier = match check.deployment.history().earlier_site() {
            Some(Ok(earlier)) => earlier,
            Some(Err(NoEarlierSite::NotCheckable(error))) => {
                return report
                    .notices
                    .push(Notice::EarlierSiteUnknown { cause: error.to_string() });
            }
            Some(Err(NoEarlierSite::GitFailed(error))) => {
                let message = format!("cannot tell which findings are new: {error}");
                return report.failures.push(Failure { file: None, message });
            }
            None => return,
        };
        let extent = extent_for(check, &earlier.deployment, &report.findings);
        let outcome = self.outcome(check.setup, earlier, extent);
        for findings in report.findings.chunk_by_mut(|a, b| a.file() == b.file()) {
            let path = former_path(&check.deployment, format!("/{}", findings[0].file()));
            if let Some(old) = outcome.findings_by_file.get(&path[1..]) {
                mark_matches(findings, &check.deployment, old, &earlier.deployment);
            }
        }
    }

    fn outcome(
        &self,
        setup: &CheckSetup<'_>,
        earlier: &EarlierSite,
        extent: CheckExtent,
    ) -> Arc<EarlierOutcome> {
        let mut known = self.outcome.lock().unwrap_or_else(PoisonError::into_inner);
        match &*known {
            Some(outcome) if outcome.extent.covers(&extent) => Arc::clone(outcome),
            _ => Arc::clone(known.insert(check_earlier_site(setup, earlier, extent).into())),
        }
    }
}

fn check_earlier_site(
    setup: &CheckSetup<'_>,
    earlier: &EarlierSite,
    extent: CheckExtent,
) -> EarlierOutcome {
    let deployment = Arc::clone(&earlier.deployment);
    let check = Check::of_extent(setup, earlier.overlay.clone(), deployment, extent, &());
    let mut report = empty_report(&check.deployment);
    let checked = check.graph.nodes().filter(|node| node.is_checked);
    for document in checked.filter_map(|node| node.report.as_ref()) {
        report.findings.extend_from_slice(&document.findings);
    }
    let mut external_urls = HashSet::default();
    if check.extent == CheckExtent::EarlierSite {
        files::check(&check, &mut report);
        if let Some(published) = &setup.published {
            published.check(&check, &mut report);
        }
        if let Some(rendered) = &check.rendered {
            rendered.add_to_report(&check.deployment, &check.template_parts, &mut report);
            external_urls.extend(evidence::urls_to_probe(&check.graph, rendered));
        }
    }
    let mut findings_by_file = HashMap::<_, Vec<_>>::default();
    for finding in report.findings {
        findings_by_file.entry(finding.file().to_owned()).or_default().push(finding);
    }
    EarlierOutcome { extent: check.extent, findings_by_file, external_urls }
}

/// A page's links can be judged without scanning any other page. The findings of a script, of an
/// included part or of a whole file depend on the pages that use it, so those need the whole site.
fn extent_for(check: &Check<'_>, earlier: &Deployment, findings: &[Finding]) -> CheckExtent {
    let now = &check.deployment;
    if check.setup.browsing.is_some() || check.setup.options.published.is_some() {
        return CheckExtent::EarlierSite;
    }
    let documents: HashSet<_> = earlier.documents.iter().chain(&earlier.skipped).collect();
    let mut pages = Vec::new();
    for findings in findings.chunk_by(|a, b| a.file() == b.file()) {
        let path = format!("/{}", findings[0].file());
        let stands_alone = file_at(now, &path).is_some_and(|file| {
            now.is_page(file) && check.graph.node(file).is_some_and(|node| node.loaders.is_empty())
        });
        if !stands_alone || findings.iter().any(|finding| finding.written.is_none()) {
            return CheckExtent::EarlierSite;
        }
        let former = file_at(earlier, &former_path(now, path));
        pages.extend(former.filter(|page| documents.contains(page)));
    }
    pages.sort_unstable();
    pages.dedup();
    CheckExtent::EarlierPages(pages)
}

fn file_at(deployment: &Deployment, site_path: &str) -> Option<FileId> {
    deployment.site().find(site_path.as_bytes())?.file()
}

/// The site path that a file had before the change. Mostly that is the same path.
fn former_path(deployment: &Deployment, site_path: String) -> String {
    match deployment.history().former_path(site_path.as_bytes()) {
        Some(former) => readable(former).into_owned(),
        None => site_path,
    }
}

/// What two findings of one rule must share to be the same, from the most telling to the least.
#[derive(Clone, Copy)]
enum SharedTrait {
    /// The link and the text around it. This tells a second link to a missing page from the first.
    Excerpt,
    /// The link as written. Its target differs if the page has changed folder.
    Href,
    /// The target. The link differs if it was rewritten to follow a move.
    Target,
}

/// Marks the `findings` of one file that are among its `old` ones. An old one counts only once.
fn mark_matches(findings: &mut [Finding], now: &Deployment, old: &[Finding], earlier: &Deployment) {
    let mut unmatched: Vec<_> = old.iter().collect();
    for shared in [SharedTrait::Excerpt, SharedTrait::Href, SharedTrait::Target] {
        let mut by_key = HashMap::<_, Vec<_>>::default();
        for finding in unmatched {
            by_key.entry(key(finding, shared, earlier)).or_default().push(finding);
        }
        for finding in findings.iter_mut().filter(|finding| !finding.is_old) {
            let equal = by_key.get_mut(&key(finding, shared, now));
            finding.is_old = equal.and_then(Vec::pop).is_some();
        }
        unmatched = by_key.into_values().flatten().collect();
    }
}

fn key(finding: &Finding, shared: SharedTrait, deployment: &Deployment) -> u64 {
    // A commit knows no untracked file, so such a target was simply missing there.
    let rule = match finding.rule() {
        Rule::UntrackedTarget => Rule::MissingTarget,
        rule => rule,
    };
    let hasher = foldhash::quality::FixedState::default();
    let kind = (rule.name(), finding.severity.name());
    match (shared, &finding.written, finding.href()) {
        (SharedTrait::Excerpt, Some(written), Some(href)) => {
            hasher.hash_one((kind, href, written.place.excerpt.parts()))
        }
        (SharedTrait::Href, _, Some(href)) => hasher.hash_one((kind, href)),
        _ => hasher.hash_one((kind, former_target(finding, deployment))),
    }
}

/// The finding's target as it was before any rename and without the site's sub-path, and the
/// anchor that it lacks.
fn former_target<'f>(finding: &'f Finding, deployment: &Deployment) -> (String, &'f str) {
    let (target, anchor) = match &finding.diagnosis.problem {
        Problem::MissingAnchor { page, anchor, .. } => (page.as_str(), anchor.as_str()),
        _ => (finding.subject(), ""),
    };
    let target = match deployment.own.base_url.site_path(target.as_bytes()) {
        Some(site_path) => former_path(deployment, readable(site_path).into_owned()),
        None => target.to_owned(),
    };
    (target, anchor)
}
