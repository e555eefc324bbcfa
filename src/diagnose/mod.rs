//! Works out what is wrong with a link, puts that in words, and suggests what to write instead.
//!
//! A *miss* is a request that the host answers with no file. *Advice* is a problem of a link that
//! works. A [`Problem`] holds the facts, a [`Fault`] adds the suggestion, and a [`Diagnosis`] adds
//! the message. `check` gives a diagnosis its place, which makes it a finding.

mod advice;
mod anchor;
mod anchor_names;
mod asset;
mod change;
mod edition;
mod external;
mod guess;
mod hint;
mod mail;
mod malformed;
mod miss;
mod names;
mod outside;
mod respell;
mod slash;
mod spelling;
mod variants;
mod windows_path;
mod words;

use std::sync::Arc;

use self::anchor::KnownAnchors;
pub(crate) use self::anchor::{missing_anchor, with_fragment};
use self::asset::Assets;
use self::change::ChangeCache;
pub(crate) use self::change::{BrokenLink, EarlierLinks, broken_by_change};
pub(crate) use self::external::external;
use self::miss::MissCache;
pub(crate) use self::names::name_problems;
pub(crate) use self::respell::respell;
use self::slash::ShiftedPages;
pub(crate) use self::windows_path::windows_path;
use crate::Rule;
use crate::extract::Role;
use crate::host::Answer;
use crate::links::{LinkRequest, Lookup};
use crate::model::{Diagnosis, Levels, Malformation, Problem, Safety, Suggestion};
use crate::project::Deployment;
use crate::resolve::{Imported, Target, is_loopback};

/// A problem and its suggestion, before they are put in words.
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

    /// Puts the problem in words, for the link `href` to `target`.
    pub(crate) fn describe(self, href: Option<String>, target: Option<String>) -> Arc<Diagnosis> {
        let Self { problem, suggestion } = self;
        Arc::new(Diagnosis { message: words::message(&problem), problem, suggestion, href, target })
    }
}

/// Diagnoses links, and remembers what many of them share.
pub(crate) struct Diagnoser<'a> {
    pub deployment: &'a Deployment,
    levels: &'a Levels,
    /// True if `--external` asks hosts such as `localhost` too, so a link there is not wrong in itself.
    probes_loopback: bool,
    /// True if no browser loads the pages, so the anchors that scripts add stay unknown.
    pub lacks_browser: bool,
    pub misses: MissCache,
    pub assets: Assets,
    pub anchor_names: KnownAnchors,
    shifted_pages: ShiftedPages,
    changes: ChangeCache,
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
            lacks_browser: true,
            misses: MissCache::default(),
            assets: Assets::new(deployment),
            anchor_names: KnownAnchors::default(),
            shifted_pages: ShiftedPages::default(),
            changes: ChangeCache::default(),
        }
    }

    /// What is wrong with a link apart from its fragment: first why it does not work, if it does
    /// not, and then the advice whose rules are on.
    pub(crate) fn diagnose(
        &self,
        request: &LinkRequest<'_>,
        lookup: &Lookup<'_>,
    ) -> Vec<Arc<Diagnosis>> {
        let mut faults = Vec::new();
        match lookup.import {
            // A missing file is reported once, in the map. Only the import shows that it is a script.
            Imported::Exact(_) if request.is_hint => {}
            Imported::Exact(_) => faults.extend(self.mixed_content(request, lookup)),
            _ if request.is_hint => faults.extend(hint::suspect(self.deployment, request, lookup)),
            Imported::Unmapped => {
                return vec![
                    Fault::from(Problem::UnresolvedImport { name: request.href.to_owned() })
                        .describe(Some(request.href.to_owned()), None),
                ];
            }
            _ => {
                faults.extend(
                    self.cause(request, lookup).or_else(|| self.placeholder(request, lookup)),
                );
                if self.levels.is_on(Rule::WrongSlash) {
                    faults.extend(self.shifted_pages.fault(self.deployment, request, lookup));
                }
                advice::add(&mut faults, self.levels, request, lookup);
            }
        }
        faults
            .into_iter()
            .map(|fault| {
                // The path that such a link becomes differs from page to page, and says nothing.
                let is_no_path = fault.problem == Problem::Malformed(Malformation::StrayBeforeUrl);
                let target = if is_no_path { None } else { lookup.label(request.from.server) };
                fault.describe(Some(request.href.to_owned()), target)
            })
            .collect()
    }

    /// True if all links to this URL's origin get the same diagnosis, unless they have a backslash.
    /// False for the site's own domain and for one that begins like it, as in `example.orgabout.html`,
    /// since such a link's path is compared with the site's files.
    pub(crate) fn judges_by_origin(&self, url: &url::Url) -> bool {
        let own = self.deployment.own.base_url.host();
        own.zip(url.host_str()).is_none_or(|(own, host)| !host.starts_with(own))
            && !self.deployment.own.base_url.is_production_host(url)
    }

    fn mixed_content(&self, request: &LinkRequest<'_>, lookup: &Lookup<'_>) -> Option<Fault> {
        if self.levels.is_on(Rule::MixedContent) {
            advice::mixed_content(request, lookup)
        } else {
            None
        }
    }

    /// For a link to a file that is empty, or only stands for the real one.
    fn placeholder(&self, request: &LinkRequest<'_>, lookup: &Lookup<'_>) -> Option<Fault> {
        let Answer::File(file) = lookup.response.as_ref()?.answer else { return None };
        let file = lookup.server.in_graph(file);
        let is_wanted = self.levels.is_on(Rule::EmptyFile)
            || self.levels.is_on(Rule::LfsPointer) && !self.deployment.is_staged();
        // A repository's viewer shows the real file.
        if !is_wanted
            || self.deployment.is_page(file)
            || self.deployment.is_markdown_only && !request.role.is_asset()
        {
            return None;
        }
        self.assets
            .placeholder(self.deployment, file)
            .filter(|problem| self.levels.is_on(problem.rule()))
            .map(Fault::from)
    }

    /// Why the link does not work, if it does not. Of several causes, the first one tested here wins.
    fn cause(&self, request: &LinkRequest<'_>, lookup: &Lookup<'_>) -> Option<Fault> {
        if let Some(fault) =
            malformed::find(request, &lookup.target).or_else(|| self.mixed_content(request, lookup))
        {
            return Some(fault);
        }
        match (&lookup.target, lookup.site_path().zip(lookup.response.as_ref())) {
            (_, Some((path, response))) => {
                if response.answer == Answer::NotFound
                    && let Some(fault) = external::unverified_in_crawl(request, lookup.server, path)
                {
                    return Some(fault);
                }
                let works = match response.answer {
                    Answer::Shell(_) => !request.role.is_asset(),
                    ref answer => answer.works(),
                };
                (!works).then(|| {
                    miss::of_link(self.deployment, &self.misses, request, lookup, (path, response))
                })
            }
            (Target::Own(path), None) => {
                Some(outside::explain(self.deployment, request, lookup, path))
            }
            // Code may well speak of a server on the reader's own machine.
            (Target::Web(_), None) if request.role == Role::Quoted => None,
            (Target::Web(url), None) if is_loopback(url) && !self.probes_loopback => Some(
                Problem::Loopback {
                    origin: url.origin().ascii_serialization(),
                    is_asset: request.role.is_asset(),
                }
                .into(),
            ),
            _ => None,
        }
    }
}
