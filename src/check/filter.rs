//! A problem at a place to a finding, or to nothing. Levels, ignores and the baseline apply here alone.

use std::sync::Arc;

use super::Baseline;
use super::ignore::Ignores;
use crate::model::{Diagnosis, Levels, Origin, Problem, Written};
use crate::project::Deployment;
use crate::resolve::Target;
use crate::{Error, Finding, Options, Rule};

pub(crate) struct Filter {
    levels: Levels,
    pub(super) ignores: Ignores,
    pub baseline: Option<Baseline>,
}

/// A file that may get findings.
pub(super) struct Findings<'a> {
    filter: &'a Filter,
    deployment: &'a Deployment,
    pub origin: Arc<Origin>,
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

    pub(super) fn findings_in<'a>(
        &'a self,
        deployment: &'a Deployment,
        origin: Origin,
    ) -> Findings<'a> {
        let page_globs = self.ignores.on_page(&origin.label);
        Findings {
            filter: self,
            deployment,
            origin: origin.into(),
            page_globs,
            list: Vec::new(),
            ignored: 0,
        }
    }
}

impl Findings<'_> {
    /// The `target` globs that match, for [`Self::admit`].
    pub(super) fn globs_matching(&self, target: &Target, href: &str) -> Box<[usize]> {
        self.filter.ignores.matching(&self.deployment.own.base_url, target, href)
    }

    /// Whether a link that matches these `target` globs is ignored whatever is wrong with it.
    pub(super) fn ignores_wholly(&self, target_globs: &[usize]) -> bool {
        self.filter.ignores.covers(target_globs, &self.page_globs, None)
    }

    fn is_ignored(&self, diagnosis: &Diagnosis, target_globs: &[usize]) -> bool {
        let rule = diagnosis.problem.rule();
        let covers =
            |globs: &[usize]| self.filter.ignores.covers(globs, &self.page_globs, Some(rule));
        // A missing anchor can also be named with its fragment, as the report has it.
        let with_fragment = diagnosis.target.as_deref().filter(|_| rule == Rule::MissingFragment);
        covers(target_globs)
            || with_fragment
                .is_some_and(|target| covers(&self.globs_matching(&Target::Own(target.into()), "")))
    }

    /// Adds at most one finding for the problems of one link, which come most specific first.
    /// An error beats a warning. `place` is asked only if there is a finding.
    pub(super) fn admit(
        &mut self,
        problems: impl IntoIterator<Item = Arc<Diagnosis>>,
        target_globs: &[usize],
        place: impl FnOnce() -> Option<(usize, Written)>,
    ) {
        let (mut winner, mut is_ignored) = (None, false);
        for diagnosis in problems {
            let level = self.filter.levels.of_problem(&diagnosis.problem);
            let is_skipped = level.is_some() && self.is_ignored(&diagnosis, target_globs);
            is_ignored |= is_skipped;
            match level.filter(|_| !is_skipped) {
                Some(severity) if winner.as_ref().is_none_or(|(best, _)| severity < *best) => {
                    winner = Some((severity, diagnosis))
                }
                // Silencing a broken path does not hand the link to a vaguer rule.
                None if !diagnosis.problem.is_advice()
                    && !matches!(diagnosis.problem, Problem::MissingAnchor { .. }) =>
                {
                    break;
                }
                _ => {}
            }
        }
        let Some((severity, diagnosis)) = winner else {
            self.ignored += usize::from(is_ignored);
            return;
        };
        let is_in_baseline =
            self.filter.baseline.as_ref().is_some_and(|baseline| {
                baseline.has(self.deployment, &self.origin.label, &diagnosis)
            });
        let (link_number, written) = place().unzip();
        let (origin, link_number) = (Arc::clone(&self.origin), link_number.unwrap_or_default());
        self.list.push(Finding {
            diagnosis,
            severity,
            origin,
            written,
            source: None,
            link_number,
            is_in_baseline,
        });
    }
}
