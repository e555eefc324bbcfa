//! Decides whether a problem becomes a finding. Levels and ignores apply only here. A finding that
//! the baseline accepts is marked here, and the session takes it out of the report.

use std::sync::Arc;

use super::Baseline;
use super::ignore::Ignores;
use super::judge::PendingLink;
use crate::links::Destination;
use crate::model::{Diagnosis, FindingOrigin, Levels, LinkPlace, Problem};
use crate::project::Deployment;
use crate::resolve::Target;
use crate::{Error, Finding, Options, Rule, Severity};

pub(crate) struct Filter {
    pub(super) levels: Levels,
    pub(super) ignores: Ignores,
    pub baseline: Option<Baseline>,
}

/// Gathers one file's findings.
pub(super) struct FileFindings<'a> {
    filter: &'a Filter,
    deployment: &'a Deployment,
    origin: Arc<FindingOrigin>,
    /// The `pages` globs that match the file.
    page_globs: Vec<usize>,
    pub list: Vec<Finding>,
    pub ignored: usize,
}

impl Filter {
    pub(super) fn new(options: &Options) -> Result<Self, Error> {
        Ok(Self {
            levels: options.levels.clone(),
            ignores: Ignores::new(&options.ignore)?,
            baseline: None,
        })
    }

    /// A filter with every rule off.
    pub(super) fn silent() -> Self {
        let mut levels = Levels::default();
        for &rule in Rule::ALL {
            levels.set(rule, None);
        }
        Self { levels, ignores: Ignores::default(), baseline: None }
    }

    pub(super) fn findings_in<'a>(
        &'a self,
        deployment: &'a Deployment,
        origin: FindingOrigin,
    ) -> FileFindings<'a> {
        let page_globs = self.ignores.on_page(&origin.label);
        FileFindings {
            filter: self,
            deployment,
            origin: origin.into(),
            page_globs,
            list: Vec::new(),
            ignored: 0,
        }
    }
}

impl FileFindings<'_> {
    /// The numbers of the ignores' globs and regexes that match the target, for [`Self::add_finding`].
    pub(super) fn patterns_for_target(&self, target: &Target, href: &str) -> Vec<usize> {
        let ignores = &self.filter.ignores;
        let base_url = &self.deployment.own.base_url;
        let mut patterns = ignores.matching(base_url, target, href).into_vec();
        if ignores.has_regexes() {
            patterns.extend(ignores.matching_whole_link(base_url, target, href));
        }
        patterns
    }

    /// The same for a link whose target has been judged.
    pub(super) fn patterns_for_link(&self, link: &PendingLink<'_>) -> Vec<usize> {
        let ignores = &self.filter.ignores;
        let mut patterns = link.remarks.as_ref().map_or(Vec::new(), |it| it.ignore_globs.to_vec());
        let has_remote_anchor =
            !link.fragment.is_empty() && matches!(link.destination, Destination::External(_));
        if ignores.has_regexes() || has_remote_anchor && ignores.has_globs() {
            let base = link.request.from;
            let target = base.base.resolve(link.request.href);
            patterns.extend(ignores.matching_whole_link(&base.server.base_url, &target, link.href));
        }
        patterns
    }

    /// Whether a link that matches these `target` globs is ignored whatever is wrong with it.
    pub(super) fn ignores_every_rule(&self, target_globs: &[usize]) -> bool {
        self.filter.ignores.covers(target_globs, &self.page_globs, None)
    }

    fn is_ignored(&self, diagnosis: &Diagnosis, target_globs: &[usize]) -> bool {
        let rule = diagnosis.problem.rule();
        let ignores = &self.filter.ignores;
        if ignores.covers(target_globs, &self.page_globs, Some(rule)) {
            return true;
        }
        // A missing anchor can also be named with its fragment, as the report has it.
        match diagnosis.target.as_deref() {
            Some(target) if rule == Rule::MissingFragment => {
                let with_fragment = self.patterns_for_target(&Target::Own(target.into()), "");
                ignores.covers(&with_fragment, &self.page_globs, Some(rule))
            }
            _ => false,
        }
    }

    /// Adds at most one finding for the `problems` of one link, which come most specific first.
    /// `place` gives the link's number and place, and is called only if there is a finding.
    pub(super) fn add_finding(
        &mut self,
        problems: impl IntoIterator<Item = Arc<Diagnosis>>,
        target_globs: &[usize],
        place: impl FnOnce() -> Option<(usize, LinkPlace)>,
    ) {
        let Some((severity, diagnosis)) = self.choose(problems, target_globs) else { return };
        let baseline = self.filter.baseline.as_ref();
        let is_in_baseline =
            baseline.is_some_and(|it| it.has(self.deployment, &self.origin.label, &diagnosis));
        let (link_number, written) = place().unzip();
        self.list.push(Finding {
            diagnosis,
            severity,
            origin: Arc::clone(&self.origin),
            written,
            source: None,
            link_number: link_number.unwrap_or_default(),
            is_from_browser: false,
            is_in_baseline,
            is_old: false,
        });
    }

    /// The first error, or else the first warning. If ignores leave neither, the link counts as ignored.
    fn choose(
        &mut self,
        problems: impl IntoIterator<Item = Arc<Diagnosis>>,
        target_globs: &[usize],
    ) -> Option<(Severity, Arc<Diagnosis>)> {
        let mut chosen: Option<(Severity, _)> = None;
        let mut is_any_ignored = false;
        for diagnosis in problems {
            let mut level = self.filter.levels.of_problem(&diagnosis.problem);
            if level.is_some() && self.is_ignored(&diagnosis, target_globs) {
                is_any_ignored = true;
                level = None;
            }
            match level {
                Some(severity) if chosen.as_ref().is_none_or(|(best, _)| severity < *best) => {
                    chosen = Some((severity, diagnosis))
                }
                // If the rule for a broken path is off or ignored, no later problem takes its place.
                None if !diagnosis.problem.is_advice()
                    && !matches!(diagnosis.problem, Problem::MissingAnchor { .. }) =>
                {
                    break;
                }
                _ => {}
            }
        }
        self.ignored += usize::from(chosen.is_none() && is_any_ignored);
        chosen
    }
}
