//! Orders the steps of a check, and gives its report. It never prints or exits.

mod baseline;
mod coverage;
mod files;
mod filter;
pub(crate) mod graph;
mod ignore;
mod page;
mod place;
mod published;
pub(crate) mod rendered;
mod summary;
mod template;
mod update;
mod wrong_model;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

pub(crate) use self::baseline::Baseline;
use self::filter::Filter;
pub(crate) use self::place::DocumentReport;
use self::place::{Evidence, Placer};
use self::published::Published;
pub(crate) use self::published::public_address;
use self::rendered::{Browsing, Rendered};
pub(crate) use self::summary::empty_report;
use crate::check::graph::{LinkGraph, ScannedDocument, Uses};
use crate::diagnose::Diagnoser;
use crate::extract::Link;
use crate::links::{AnchorPresence, Document, ParsedDocument};
use crate::model::place::Locator;
use crate::model::{Diagnosis, Origin, Probe, Prober, Progress, Written};
use crate::project::{self, Deployment};
use crate::resolve::Target;
use crate::site::{FileId, Overlay, Site};
use crate::{Error, Failure, Finding, Options, Report, Rule};

#[cfg(any(test, fuzzing))]
pub(crate) fn check_site(site: Site, options: &Options) -> Result<Report, Error> {
    let overlay = Overlay::new(Arc::new(crate::site::Disk));
    Ok(Check::of(&Setup::new(options)?, overlay, Deployment::new(site, options)?, &()).report())
}

/// What stays the same however often a site is checked in one run.
pub(crate) struct Setup<'a> {
    pub options: &'a Options,
    pub filter: Filter,
    published: Option<Published>,
    pub prober: Option<&'a dyn Prober>,
    pub browsing: Option<Browsing>,
}

impl<'a> Setup<'a> {
    pub(crate) fn new(options: &'a Options) -> Result<Self, Error> {
        let published = options.published.as_deref().map(Published::read).transpose()?;
        Ok(Self { options, filter: Filter::new(options)?, published, prober: None, browsing: None })
    }

    fn empty_graph(&self, deployment: &Deployment) -> LinkGraph<DocumentReport> {
        LinkGraph::new(deployment, self.options.levels.is_on(Rule::AmbiguousFragment))
    }

    fn diagnoser<'d>(&'d self, deployment: &'d Deployment) -> Diagnoser<'d> {
        let probes_loopback = self.prober.is_some_and(Prober::contacts_private_hosts);
        let mut diagnoser = Diagnoser::new(deployment, &self.options.levels, probes_loopback);
        diagnoser.lacks_browser = self.browsing.is_none();
        diagnoser
    }
}

/// A checked site. It can be asked again after some of its files have changed.
pub(crate) struct Check<'a> {
    pub setup: &'a Setup<'a>,
    /// All of the site is read through this.
    pub overlay: Overlay,
    pub deployment: Deployment,
    pub graph: LinkGraph<DocumentReport>,
    /// HTML files that are not judged as pages.
    template_parts: foldhash::HashSet<FileId>,
    /// Why no other site could be asked.
    network_failure: Option<Failure>,
    /// `None` until the pages have been loaded.
    rendered: Option<Rendered>,
}

/// The site in `root`, as `overlay` has it.
pub(crate) fn deploy(
    overlay: &Overlay,
    root: &Path,
    options: &Options,
) -> Result<Deployment, Error> {
    Deployment::new(Site::list(Arc::new(overlay.clone()), root)?, options)
}

impl<'a> Check<'a> {
    pub(crate) fn new(setup: &'a Setup<'a>, progress: &dyn Progress) -> Result<Self, Error> {
        let root = project::root(setup.options)?;
        let overlay = Overlay::new(project::storage(&root, setup.options)?);
        let deployment = deploy(&overlay, &root, setup.options)?;
        setup
            .published
            .iter()
            .try_for_each(|published| published.prepare(&deployment, setup.options))?;
        Ok(Self::of(setup, overlay, deployment, progress))
    }

    pub(crate) fn of(
        setup: &'a Setup<'a>,
        overlay: Overlay,
        deployment: Deployment,
        progress: &dyn Progress,
    ) -> Self {
        let graph = setup.empty_graph(&deployment);
        let mut check = Self {
            setup,
            overlay,
            deployment,
            graph,
            template_parts: Default::default(),
            network_failure: None,
            rendered: None,
        };
        check.scan(&[], progress);
        check
    }

    /// Adds the documents that are excluded to the graph.
    pub(crate) fn add_skipped(&mut self) {
        let diagnoser = self.setup.diagnoser(&self.deployment);
        let placer =
            Placer { setup: self.setup, diagnoser: &diagnoser, evidence: Evidence::default() };
        self.graph.add_skipped(&self.deployment, &placer);
    }

    /// The findings for problems that the caller has found at links of an open document.
    pub(crate) fn findings_at<'l>(
        &self,
        opened: &ParsedDocument<'_>,
        problems: impl Iterator<Item = (&'l Link<'l>, Arc<Diagnosis>)>,
    ) -> Vec<Finding> {
        let origin = Origin { label: opened.document.label(&self.deployment), content: None };
        let (mut findings, mut locator) =
            (self.setup.filter.findings_in(&self.deployment, origin), Locator::new(opened.text));
        for (link, diagnosis) in problems {
            let globs =
                findings.globs_matching(&Target::Own(diagnosis.subject().into()), &link.href);
            let (span, syntax) = (link.span.clone(), link.syntax);
            findings.admit([diagnosis], &globs, || {
                Some((0, Written { place: locator.place(&span), span, syntax }))
            });
        }
        findings.list
    }

    /// Has the browser, if there is one, load the pages as they are now. [`Self::refresh`] does not.
    pub(crate) fn browse_again(&mut self, progress: &dyn Progress) {
        if self.setup.browsing.is_some() {
            (self.graph, self.rendered) = (self.setup.empty_graph(&self.deployment), None);
            self.scan(&[], progress);
        }
    }

    /// Scans what is new or `changed`. Then it answers what no one document can, and places those answers.
    fn scan(&mut self, changed: &[PathBuf], progress: &dyn Progress) {
        let Self { setup, deployment, graph, rendered, .. } = self;
        let diagnoser = setup.diagnoser(deployment);
        let mut placer = Placer { setup, diagnoser: &diagnoser, evidence: Evidence::default() };
        let mut scanned = graph.complete(deployment, &placer, progress);
        if !changed.is_empty() {
            scanned.extend(graph.refresh(deployment, changed, &placer));
        }
        if setup.options.levels.is_on(Rule::OrphanFile) {
            graph.add_skipped(deployment, &placer);
        }
        let rendered =
            rendered.get_or_insert_with(|| Rendered::load(setup, &diagnoser, graph, progress));
        rendered.join(graph);
        graph.confirm_anchors(deployment);
        placer.evidence = missing_anchors(graph, deployment, setup);
        if let Some(prober) = setup.prober {
            let urls = graph
                .nodes()
                .filter_map(|node| node.kept.as_ref())
                .flat_map(|placed| &placed.external_urls)
                .chain(rendered.external_urls());
            match prober.probe(BTreeSet::from_iter(urls.cloned()).into_iter().collect(), progress) {
                Ok(probes) => placer.evidence.probes = probes,
                Err(message) => self.network_failure = Some(Failure { file: None, message }),
            }
            rendered.keep_probes(&placer.evidence.probes);
        }

        let is_reportable = |url: &Arc<str>| match placer.evidence.probes.get(url) {
            None | Some(Probe::Works) => false,
            Some(Probe::Moved(_)) => setup.options.levels.is_on(Rule::RedirectedLink),
            Some(Probe::Dead(_) | Probe::Unverified(_)) => true,
        };
        let has_bad_answer = |document: &Document| {
            graph.node_of(deployment, *document).is_some_and(|node| {
                let loops = node
                    .document
                    .file()
                    .is_some_and(|page| graph.anchors.refreshes_in_a_loop(page));
                loops
                    || node
                        .unconfirmed
                        .iter()
                        .any(|wanted| placer.evidence.anchors.contains_key(wanted))
                    || node
                        .kept
                        .as_ref()
                        .is_some_and(|placed| placed.external_urls.iter().any(is_reportable))
            })
        };
        let mut scanned: Vec<_> = scanned.into_par_iter().filter(has_bad_answer).collect();
        scanned.sort_unstable_by_key(|document| document.slot(deployment));
        scanned.dedup_by_key(|document| document.slot(deployment));
        graph.scan(deployment, &scanned, &placer, &());
        graph.confirm_anchors(deployment);
        self.template_parts = template::unlinked_parts(graph, deployment);
    }

    /// The documents whose findings are wanted.
    fn checked_nodes(&self) -> impl Iterator<Item = &ScannedDocument<DocumentReport>> {
        let is_part = |node: &ScannedDocument<DocumentReport>| {
            node.document.file().is_some_and(|file| self.template_parts.contains(&file))
        };
        self.graph.nodes().filter(move |node| {
            node.is_checked && (self.template_parts.is_empty() || !is_part(node))
        })
    }

    /// The findings about links, in no order.
    pub(crate) fn link_findings(&self) -> impl Iterator<Item = &Finding> {
        self.checked_nodes()
            .filter_map(|node| node.kept.as_ref())
            .flat_map(|placed| &placed.findings)
    }

    /// The files whose content some page pins with `integrity`.
    pub(crate) fn pinned_files(&self) -> foldhash::HashSet<PathBuf> {
        let pinned = self
            .graph
            .using(Uses::PINNED)
            .flat_map(|node| &node.edges)
            .filter(|edge| edge.is(Uses::PINNED));
        pinned
            .map(|edge| self.deployment.holder(edge.file()))
            .map(|(server, file)| server.site.real_path(file))
            .collect()
    }

    /// The encoding that the file at `path` is read in, unless that is the one it declares.
    pub(crate) fn encoding_at(&self, path: &Path) -> Option<&'static encoding_rs::Encoding> {
        let node = self.deployment.site().file_at(path).and_then(|file| self.graph.node(file));
        self.deployment.reading.encoding.or(node.and_then(|node| node.inherited_encoding))
    }

    pub(crate) fn report(&self) -> Report {
        summary::report(self)
    }
}

fn missing_anchors(
    graph: &LinkGraph<DocumentReport>,
    deployment: &Deployment,
    setup: &Setup<'_>,
) -> Evidence {
    let unconfirmed = graph.nodes().flat_map(|node| &node.unconfirmed);
    let mut anchors: foldhash::HashMap<_, _> = unconfirmed
        .map(|wanted| (wanted.clone(), graph.anchors.find(deployment, wanted)))
        .collect();
    anchors.retain(|_, presence| {
        *presence == AnchorPresence::Repeated || setup.options.levels.is_on(Rule::MissingFragment)
    });
    let only_pages = graph
        .anchors
        .only_pages_with(deployment, &anchors.keys().map(|wanted| wanted.anchor).collect());
    Evidence { is_complete: true, anchors, only_pages, ..Evidence::default() }
}
