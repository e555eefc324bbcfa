//! The one judge of a link, whether a file has the link or a script adds it in the browser.
//!
//! A link is judged in two steps. [`LinkJudge::judge_target`] looks at the link without its fragment,
//! and its result holds for every page in one folder, so the scan caches it. Nearly all links are
//! done with after that. The others become a [`PendingLink`], and [`LinkJudge::judge`] gives their
//! [`Verdict`].

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use url::Url;

use super::filter::Filter;
use crate::Failure;
use crate::diagnose::{self, BrokenLink, Diagnoser, EarlierLinks, Fault};
use crate::extract::{Link, Role};
use crate::generator::{self, Generator};
use crate::links::{
    AnchorIndex, AnchorPresence, AnchorRef, Destination, LinkBase, LinkRequest, Lookup,
    ParsedDocument,
};
use crate::model::{Diagnosis, Prober, Probes, Problem, readable};
use crate::project::Deployment;
use crate::resolve::{Target, is_loopback};
use crate::site::FileId;

pub(super) struct LinkJudge<'a> {
    pub deployment: &'a Deployment,
    pub diagnoser: Diagnoser<'a>,
    pub filter: &'a Filter,
    /// Asks other sites, with `--external`.
    pub prober: Option<&'a dyn Prober>,
}

/// What is known of a link without its fragment.
pub(super) struct JudgedTarget {
    /// `Nowhere` if the link is broken.
    pub destination: Destination,
    /// `None` for a link that works, and that is neither ignored nor to be asked of another site.
    pub remarks: Option<Arc<TargetRemarks>>,
    /// True if the link names its file outright, so that no new or deleted file changes the answer.
    pub is_direct: bool,
    /// True if the link leads to another site and all links to that origin pass, so that one
    /// cached result covers them.
    pub can_skip_origin: bool,
}

impl JudgedTarget {
    /// For a link that is known to lead straight to this destination.
    pub(super) fn direct(destination: Destination, remarks: Option<Arc<TargetRemarks>>) -> Self {
        Self { destination, remarks, is_direct: true, can_skip_origin: false }
    }
}

/// Why a link needs the second step, even if it has no fragment.
pub(super) struct TargetRemarks {
    /// Why the link is broken, if it is, and then any advice on it.
    pub problems: Vec<Arc<Diagnosis>>,
    /// The indexes of the ignores' `target` globs that match.
    pub ignore_globs: Box<[usize]>,
}

/// A link that is not known to work.
pub(super) struct PendingLink<'a> {
    /// The whole link, as it is written.
    pub href: &'a str,
    /// `None` for a link that a script adds in the browser.
    pub written: Option<&'a Link<'a>>,
    pub request: LinkRequest<'a>,
    /// With its `#`, or empty.
    pub fragment: &'a str,
    pub destination: Destination,
    pub remarks: Option<Arc<TargetRemarks>>,
    /// The anchor that the link needs, unless the page is known to have it.
    pub anchor: Option<AnchorRef>,
    /// The `integrity` attribute beside the link.
    pub integrity: Option<&'a str>,
}

pub(super) enum Verdict {
    /// What is wrong, the most specific problem first. A link that works has none.
    Problems(Vec<Arc<Diagnosis>>),
    /// The link is dead, but the site's generator writes it into every site, and it harms no one.
    GeneratorsOwn,
    /// Only a build can judge the link, for this reason.
    NeedsBuild(String),
}

/// What is known only after every document is scanned. Until then it is empty.
#[derive(Default)]
pub(super) struct SiteEvidence {
    /// The anchors that links need and that are missing, repeated or unknown.
    pub bad_anchors: HashMap<AnchorRef, AnchorPresence>,
    /// For the hash of a missing anchor, the one other page that has it.
    pub only_page_with: HashMap<u64, FileId>,
    /// What other sites have answered.
    pub probes: Probes,
    /// The pages whose instant refreshes lead back to them.
    pub looping_pages: HashSet<FileId>,
}

/// The document whose links are judged.
pub(super) struct LinkingDocument<'a> {
    pub parsed: &'a ParsedDocument<'a>,
    pub anchors: &'a AnchorIndex,
    pub evidence: &'a SiteEvidence,
    pub label: String,
    /// What kept its links from being judged, such as a target page that cannot be read.
    pub failures: Vec<Failure>,
    /// The generator that made the page. It is looked for when a link first needs it.
    generator: OnceCell<Option<&'static Generator>>,
    earlier_links: EarlierLinks,
}

impl<'a> LinkingDocument<'a> {
    pub(super) fn new(
        parsed: &'a ParsedDocument<'a>,
        anchors: &'a AnchorIndex,
        evidence: &'a SiteEvidence,
    ) -> Self {
        let label = parsed.document.label(parsed.deployment);
        Self {
            parsed,
            anchors,
            evidence,
            label,
            failures: Vec::new(),
            generator: OnceCell::new(),
            earlier_links: EarlierLinks::default(),
        }
    }

    fn generator(&self) -> Option<&'static Generator> {
        *self.generator.get_or_init(|| {
            generator::of_page(self.parsed.text).or(self.parsed.deployment.generator)
        })
    }
}

impl<'a> LinkJudge<'a> {
    pub(super) fn new(
        deployment: &'a Deployment,
        filter: &'a Filter,
        prober: Option<&'a dyn Prober>,
    ) -> Self {
        let probes_loopback = prober.is_some_and(Prober::contacts_private_hosts);
        let diagnoser = Diagnoser::new(deployment, &filter.levels, probes_loopback);
        Self { deployment, diagnoser, filter, prober }
    }

    /// The first step, which judges the link without its fragment. `lookup` is the host's answer to the request.
    pub(super) fn judge_target(
        &self,
        request: &LinkRequest<'_>,
        lookup: &Lookup<'_>,
    ) -> JudgedTarget {
        let problems = self.diagnoser.diagnose(request, lookup);
        let is_broken = problems.first().is_some_and(|first| !first.problem.is_advice());
        let destination = if is_broken {
            Destination::Nowhere
        } else {
            lookup.destination(self.deployment, request.role)
        };
        let ignore_globs =
            self.filter.ignores.matching(&lookup.server.base_url, &lookup.target, request.href);
        let is_probed = self.prober.is_some() && matches!(lookup.target, Target::Web(_));
        let has_remarks =
            !problems.is_empty() || !request.is_hint && (!ignore_globs.is_empty() || is_probed);
        let can_skip_origin =
            !has_remarks && matches!(&lookup.target, Target::Web(url) if self.can_skip_origin(url));
        JudgedTarget {
            destination,
            remarks: has_remarks.then(|| Arc::new(TargetRemarks { problems, ignore_globs })),
            is_direct: lookup.is_direct(),
            can_skip_origin,
        }
    }

    fn can_skip_origin(&self, url: &Url) -> bool {
        self.prober.is_none()
            && !self.filter.ignores.has_globs()
            && !self.deployment.has_mount_on(url)
            && self.diagnoser.judges_by_origin(url)
    }

    /// The first step for links that are only a fragment. Their page exists, but may be ignored.
    pub(super) fn remarks_on_own_page(&self, base: &LinkBase<'_>) -> Option<Arc<TargetRemarks>> {
        let ignores = &self.filter.ignores;
        if !ignores.has_globs() {
            return None;
        }
        let ignore_globs = ignores.matching(&base.server.base_url, &base.base.resolve(""), "");
        (!ignore_globs.is_empty())
            .then(|| Arc::new(TargetRemarks { problems: Vec::new(), ignore_globs }))
    }

    /// The URL that another site must be asked for before the link can be judged, if there is one.
    pub(super) fn url_to_probe(&self, link: &PendingLink<'_>) -> Option<Arc<str>> {
        let prober = self.prober?;
        let Destination::External(url) = &link.destination else { return None };
        if link.request.is_hint {
            return None;
        }
        if link.request.role == Role::Quoted
            && !prober.contacts_private_hosts()
            && Url::parse(url).is_ok_and(|url| is_loopback(&url))
        {
            return None;
        }
        if prober.checks_fragments()
            && !link.fragment.is_empty()
            && !link.request.role.is_asset()
            && let Ok(whole) = Url::parse(url).and_then(|url| url.join(link.fragment))
        {
            return Some(whole.as_str().into());
        }
        Some(Arc::clone(url))
    }

    /// The second step, which adds what depends on the link's fragment and on its document.
    pub(super) fn judge(
        &self,
        link: &PendingLink<'_>,
        document: &mut LinkingDocument<'_>,
    ) -> Verdict {
        let PendingLink { href, request, fragment, .. } = link;
        if document.parsed.is_lossy && href.contains('\u{fffd}') && !request.is_hint {
            let problem = Problem::Undecodable { encoding: document.parsed.encoding.name() };
            return Verdict::Problems(vec![
                Fault::from(problem).describe(Some(href.to_string()), None),
            ]);
        }
        // The error page is served at every missing address, so the address that it claims is made up.
        if request.from.is_error_page && matches!(request.role, Role::Canonical | Role::Alternate) {
            return Verdict::Problems(Vec::new());
        }

        let mut problems = Vec::from_iter(self.problem_at_destination(link, document));
        for problem in link.remarks.iter().flat_map(|remarks| &remarks.problems) {
            problems.push(diagnose::with_fragment(
                &self.diagnoser,
                document.anchors,
                (request, fragment),
                problem,
            ));
        }
        if let Some(first) = problems.first() {
            // A link that worked before the change under review is reported, whatever might excuse it.
            if let Some(diagnosis) = self.broken_by_change(link, first, document) {
                problems[0] = diagnosis;
                return Verdict::Problems(problems);
            }
            if self.is_generators_own(link, &first.problem, document) {
                return Verdict::GeneratorsOwn;
            }
            if let Some(reason) = self.why_a_build_is_needed(link, &first.problem, document) {
                return Verdict::NeedsBuild(reason);
            }
        }
        Verdict::Problems(problems)
    }

    fn broken_by_change(
        &self,
        link: &PendingLink<'_>,
        diagnosis: &Diagnosis,
        document: &LinkingDocument<'_>,
    ) -> Option<Arc<Diagnosis>> {
        let broken = BrokenLink {
            document: document.parsed,
            written: link.written?,
            request: link.request,
            fragment: link.fragment,
            anchors: document.anchors,
        };
        diagnose::broken_by_change(&self.diagnoser, &broken, &document.earlier_links, diagnosis)
    }

    /// What is wrong with the file, the anchor or the other site that the link arrives at.
    fn problem_at_destination(
        &self,
        link: &PendingLink<'_>,
        document: &mut LinkingDocument<'_>,
    ) -> Option<Arc<Diagnosis>> {
        if let Some((file, integrity)) = link.destination.file().zip(link.integrity) {
            let problem = self.diagnoser.assets.integrity(self.deployment, file, integrity)?;
            let target = link.request.from.base.resolve(link.request.href).label();
            return Some(Fault::from(problem).describe(Some(link.href.to_owned()), target));
        }
        match &link.destination {
            Destination::Document(..) => self.anchor_problem(link, document),
            Destination::External(url) => {
                let probe = document.evidence.probes.get(&self.url_to_probe(link)?)?;
                diagnose::external(url, probe, link.href)
            }
            Destination::File(_) | Destination::Nowhere => None,
        }
    }

    fn anchor_problem(
        &self,
        link: &PendingLink<'_>,
        document: &mut LinkingDocument<'_>,
    ) -> Option<Arc<Diagnosis>> {
        let needed = link.anchor.as_ref()?;
        match document.evidence.bad_anchors.get(needed)? {
            AnchorPresence::Present => None,
            AnchorPresence::Absent => Some(diagnose::missing_anchor(
                &self.diagnoser,
                (&link.request, link.fragment),
                needed.page,
                document.evidence.only_page_with.get(&needed.anchor).copied(),
            )),
            AnchorPresence::Repeated => {
                let (server, file) = self.deployment.holder(needed.page);
                let page = server.show(&server.site.path(file));
                let anchor = link.fragment[1..].to_owned();
                let target = format!("{page}#{anchor}");
                let fault = Fault::from(Problem::AmbiguousAnchor { page, anchor });
                Some(fault.describe(Some(link.href.to_owned()), Some(target)))
            }
            AnchorPresence::Unknown => {
                document.failures.extend(document.anchors.failure(needed.page).cloned());
                None
            }
        }
    }

    fn is_generators_own(
        &self,
        link: &PendingLink<'_>,
        problem: &Problem,
        document: &LinkingDocument<'_>,
    ) -> bool {
        let resolved;
        let url_path = match problem {
            Problem::Misspelled { .. } => return false,
            Problem::Missing { path, .. } => path.path.as_bytes(),
            _ => {
                resolved = link.request.from.base.resolve(link.request.href);
                let Target::Own(path) = &resolved else { return false };
                path
            }
        };
        let site_path =
            readable(self.deployment.own.base_url.site_path(url_path).unwrap_or(url_path));
        // Finding the page's generator costs more than asking all generators, so that comes second.
        generator::any_excuses(&document.label, link.href, &site_path)
            && document
                .generator()
                .is_some_and(|it| it.excuses(&document.label, link.href, &site_path))
    }

    /// Why the problem of a link in Markdown may be gone once the site is built.
    fn why_a_build_is_needed(
        &self,
        link: &PendingLink<'_>,
        problem: &Problem,
        document: &LinkingDocument<'_>,
    ) -> Option<String> {
        let renderers = self.deployment.markdown.as_ref()?;
        let is_config =
            document.parsed.document.file().is_some_and(|file| renderers.is_config(file));
        if document.parsed.markdown.is_none() && !is_config {
            return None;
        }
        let base = link.request.from;
        let reason = renderers.excuse(
            base.server,
            base.page?,
            link.destination.file(),
            problem,
            &|path| self.deployment.history().had(path),
        )?;
        Some(reason.to_owned())
    }
}
