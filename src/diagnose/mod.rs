//! A link that misses to its [`Problem`], and a problem to its words and its suggestion.

mod advice;
mod anchor;
mod guess;
mod malformed;
mod miss;
mod names;
mod outside;
mod respell;
mod spelling;
mod variants;
mod words;

use std::sync::Arc;

use self::anchor::KnownAnchors;
pub(crate) use self::anchor::{missing_anchor, with_fragment};
use self::miss::Misses;
pub(crate) use self::names::name_problems;
use crate::graph::{Ask, Lookup};
use crate::host::Answer;
use crate::model::{Diagnosis, Levels, Problem, Safety, Suggestion};
use crate::project::Deployment;
use crate::resolve::{Target, is_loopback};

/// A problem, and what to write instead.
#[derive(Debug, Clone)]
pub(crate) struct Fault {
    pub problem: Problem,
    pub suggestion: Option<Suggestion>,
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Self { problem, suggestion: None }
    }
}

impl Fault {
    pub(crate) fn new(problem: Problem, href: Option<String>, safety: Safety) -> Self {
        Self { problem, suggestion: href.map(|href| Suggestion { href, safety }) }
    }

    pub(crate) fn guessed(problem: Problem, href: Option<String>) -> Self {
        Self::new(problem, href, Safety::Guess)
    }

    /// Puts it in words, for the link `href` to `target`.
    pub(crate) fn describe(self, href: Option<String>, target: Option<String>) -> Arc<Diagnosis> {
        let Self { problem, suggestion } = self;
        Arc::new(Diagnosis {
            message: words::message(&problem),
            problem,
            suggestion,
            href,
            target,
            group_title: Default::default(),
        })
    }
}

/// Diagnoses links, and remembers what many of them share.
pub(crate) struct Diagnoser<'a> {
    pub deployment: &'a Deployment,
    levels: &'a Levels,
    /// Loopback hosts are asked like any other.
    probes_loopback: bool,
    pub misses: Misses,
    pub anchor_names: KnownAnchors,
}

impl<'a> Diagnoser<'a> {
    pub(crate) fn new(
        deployment: &'a Deployment,
        levels: &'a Levels,
        probes_loopback: bool,
    ) -> Self {
        Self {
            deployment,
            levels,
            probes_loopback,
            misses: Misses::default(),
            anchor_names: KnownAnchors::default(),
        }
    }

    /// What is wrong with a link apart from its fragment: first why it does not work, if it does
    /// not, and then the advice whose rules are on.
    pub(crate) fn diagnose(&self, ask: &Ask<'_>, lookup: &Lookup<'_>) -> Vec<Arc<Diagnosis>> {
        if ask.is_hint {
            return Vec::new();
        }
        let mut faults = Vec::from_iter(self.cause(ask, lookup));
        advice::add(&mut faults, self.levels, ask, lookup);
        let describe =
            |fault: Fault| fault.describe(Some(ask.href.to_owned()), lookup.label(ask.from.server));
        faults.into_iter().map(describe).collect()
    }

    /// The order here decides which cause wins.
    fn cause(&self, ask: &Ask<'_>, lookup: &Lookup<'_>) -> Option<Fault> {
        if let Some(fault) = malformed::find(ask, &lookup.target) {
            return Some(fault);
        }
        match (&lookup.target, lookup.site_path().zip(lookup.response.as_ref())) {
            (_, Some((path, response))) => {
                let works = match response.answer {
                    Answer::Shell(_) => !ask.role.is_asset(),
                    ref answer => answer.works() || *answer == Answer::TooManyRedirects,
                };
                (!works).then(|| {
                    miss::of_link(self.deployment, &self.misses, ask, lookup, (path, response))
                })
            }
            (Target::Own(path), None) => Some(outside::explain(self.deployment, ask, lookup, path)),
            (Target::Web(url), None) if is_loopback(url) && !self.probes_loopback => Some(
                Problem::Loopback {
                    origin: url.origin().ascii_serialization(),
                    is_asset: ask.role.is_asset(),
                }
                .into(),
            ),
            _ => None,
        }
    }
}
