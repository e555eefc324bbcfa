//! Checks a site's links, and gives the report. Nothing here prints or exits.
//!
//! `session` calls [`Check::new`], which lists the site's files, and [`Check::run`] orders the steps
//! from there. A link such as `<img src="Obr1.jpg">`, for the file `obr1.jpg`, goes this way:
//!
//! 1. `graph/job.rs` has `links::open` read the document and extract its links, and
//!    `graph/scan.rs` goes through them.
//! 2. `links::look_up` resolves the link to `/Obr1.jpg`, and asks the host what it serves there.
//! 3. `judge.rs` hands that answer to `diagnose`. A link that works leaves only an edge in the graph.
//!    This one misses, and `diagnose/miss.rs` finds the other spelling and suggests `obr1.jpg`.
//! 4. A link that is not known to work is pending. `collector.rs` asks the judge for its verdict, and
//!    `filter.rs` applies levels and ignores, which leaves a finding or nothing.
//! 5. Whether an anchor exists, and what another site answers, is known only when all documents are
//!    scanned. `evidence.rs` gathers that, and the documents that it concerns repeat steps 1 to 4.
//! 6. `summary.rs` gathers the documents' findings into the report.
//! 7. With `--since`, `since.rs` checks the site as it was, and marks the findings that it had then.
//!
//! `session/fixing.rs` then traces the findings to their sources, has `edit` fix them, and takes
//! out those that the baseline accepts. `cli/output.rs` prints the rest through `report`.

mod baseline;
mod collector;
mod coverage;
mod evidence;
mod files;
mod filter;
mod front_matters;
pub(crate) mod graph;
mod ignore;
mod judge;
mod published;
pub(crate) mod rendered;
mod since;
mod summary;
mod template;
mod update;
mod wrong_model;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use self::baseline::Baseline;
use self::filter::Filter;
pub(crate) use self::front_matters::FrontMatters;
use self::graph::{LinkGraph, ScannedDocument, Uses};
#[cfg(feature = "external")]
pub(crate) use self::ignore::Ignores;
use self::judge::LinkJudge;
use self::published::PublishedUrls;
pub(crate) use self::published::public_address;
use self::rendered::{Browsing, RenderedSite};
use self::since::{CheckExtent, EarlierCheck};
pub(crate) use self::summary::empty_report;

use crate::extract::Link;
use crate::model::place::Locator;
use crate::model::{Diagnosis, FindingOrigin, LinkPlace, Prober, Progress};
use crate::project::{self, Deployment, History};
use crate::resolve::Target;
use crate::site::{FileId, Overlay, Site};
use crate::{Error, Failure, Finding, Options, Report, Rule};

#[cfg(any(test, fuzzing))]
pub(crate) fn check_site(site: Site, options: &Options) -> Result<Report, Error> {
    let overlay = Overlay::new(Arc::new(crate::site::Disk));
    Ok(Check::of(&CheckSetup::new(options)?, overlay, Deployment::new(site, options)?, &())
        .report())
}

/// What stays the same however often a site is checked in one run.
pub(crate) struct CheckSetup<'a> {
    pub options: &'a Options,
    pub filter: Filter,
    published: Option<PublishedUrls>,
    pub prober: Option<&'a dyn Prober>,
    pub browsing: Option<Browsing>,
}

impl<'a> CheckSetup<'a> {
    pub(crate) fn new(options: &'a Options) -> Result<Self, Error> {
        let published = options.published.as_deref().map(PublishedUrls::read).transpose()?;
        Ok(Self { options, filter: Filter::new(options)?, published, prober: None, browsing: None })
    }

    fn empty_graph(&self, deployment: &Deployment) -> LinkGraph {
        LinkGraph::new(deployment, self.options.levels.is_on(Rule::AmbiguousFragment))
    }

    fn judge<'d>(&'d self, deployment: &'d Deployment) -> LinkJudge<'d> {
        let mut judge = LinkJudge::new(deployment, &self.filter, self.prober);
        judge.diagnoser.lacks_browser = self.browsing.is_none();
        judge
    }
}

/// A checked site. It can be asked again after some of its files have changed.
pub(crate) struct Check<'a> {
    pub setup: &'a CheckSetup<'a>,
    /// The site is read through this, so that planned edits can be checked before they are written.
    pub overlay: Overlay,
    pub deployment: Arc<Deployment>,
    extent: CheckExtent,
    earlier: EarlierCheck,
    pub graph: LinkGraph,
    /// HTML files that look like parts of a template, whose findings are therefore not reported.
    template_parts: foldhash::HashSet<FileId>,
    /// Why no other site could be asked.
    network_failure: Option<Failure>,
    /// What the browser saw. It is `None` before the first run, and empty without a browser.
    rendered: Option<RenderedSite>,
}

/// Lists the files under `root`, as `overlay` has them, and works out how they will be served.
pub(crate) fn deploy(
    overlay: &Overlay,
    root: &Path,
    options: &Options,
) -> Result<Deployment, Error> {
    Deployment::new(Site::list(Arc::new(overlay.clone()), root)?, options)
}

impl<'a> Check<'a> {
    /// Opens the site that the options name, and checks it.
    pub(crate) fn new(setup: &'a CheckSetup<'a>, progress: &dyn Progress) -> Result<Self, Error> {
        let (root, storage) = project::open(setup.options)?;
        let overlay = Overlay::new(storage);
        let history = History::from_git(&root, setup.options)?;
        let deployment = deploy(&overlay, &root, setup.options)?.with_history(history);
        setup
            .published
            .iter()
            .try_for_each(|published| published.prepare(&deployment, setup.options))?;
        Ok(Self::of(setup, overlay, deployment, progress))
    }

    /// Checks a site that is listed already.
    pub(crate) fn of(
        setup: &'a CheckSetup<'a>,
        overlay: Overlay,
        deployment: Deployment,
        progress: &dyn Progress,
    ) -> Self {
        Self::of_extent(setup, overlay, deployment.into(), CheckExtent::Present, progress)
    }

    fn of_extent(
        setup: &'a CheckSetup<'a>,
        overlay: Overlay,
        deployment: Arc<Deployment>,
        extent: CheckExtent,
        progress: &dyn Progress,
    ) -> Self {
        let graph = setup.empty_graph(&deployment);
        let mut check = Self {
            setup,
            overlay,
            deployment,
            extent,
            earlier: EarlierCheck::default(),
            graph,
            template_parts: Default::default(),
            network_failure: None,
            rendered: None,
        };
        check.run(&[], progress);
        check
    }

    /// Scans the excluded documents too, so that the graph has their links.
    pub(crate) fn add_skipped(&mut self) {
        self.graph.scan_skipped(&self.setup.judge(&self.deployment));
    }

    /// The findings for problems that the caller has found at links in the `text` of a file.
    pub(crate) fn findings_at<'l>(
        &self,
        label: String,
        text: &str,
        problems: impl Iterator<Item = (&'l Link<'l>, Arc<Diagnosis>)>,
    ) -> Vec<Finding> {
        let origin = FindingOrigin { label, content: None };
        let mut findings = self.setup.filter.findings_in(&self.deployment, origin);
        let mut locator = Locator::new(text);
        for (link, diagnosis) in problems {
            let globs =
                findings.patterns_for_target(&Target::Own(diagnosis.subject().into()), &link.href);
            findings.add_finding([diagnosis], &globs, || {
                let place = locator.place(&link.span);
                Some((0, LinkPlace { place, span: link.span.clone(), syntax: link.syntax }))
            });
        }
        findings.list
    }

    /// Has the browser, if there is one, load the pages as they are now. [`Self::refresh`] does not.
    pub(crate) fn browse_again(&mut self, progress: &dyn Progress) {
        if self.setup.browsing.is_some() {
            self.graph = self.setup.empty_graph(&self.deployment);
            self.rendered = None;
            self.run(&[], progress);
        }
    }

    /// Checks the documents that are not scanned yet, and those that the `changed` files affect.
    fn run(&mut self, changed: &[PathBuf], progress: &dyn Progress) {
        let Self { setup, deployment, extent, earlier, graph, rendered, .. } = self;
        let judge = setup.judge(deployment);

        let mut scanned = match extent {
            CheckExtent::EarlierPages(pages) => graph.scan_pages(&judge, pages),
            CheckExtent::Present | CheckExtent::EarlierSite => graph.scan_new(&judge, progress),
        };
        if !changed.is_empty() {
            scanned.extend(graph.scan_changed(&judge, changed));
        }
        if setup.options.levels.is_on(Rule::OrphanFile) {
            graph.scan_skipped(&judge);
        }
        let rendered = rendered.get_or_insert_with(|| match &setup.browsing {
            Some(browsing) => RenderedSite::load(browsing, &judge, graph, progress),
            None => RenderedSite::default(),
        });
        rendered.add_to(graph);
        graph.confirm_anchors(deployment);

        let mut evidence = evidence::gather(&judge, graph, rendered, &scanned);
        if let Some(prober) = setup.prober
            && *extent == CheckExtent::Present
        {
            let urls =
                earlier.new_urls(setup, deployment, evidence::urls_to_probe(graph, rendered));
            match prober.probe(urls, progress) {
                Ok(probes) => evidence.probes = probes,
                Err(message) => self.network_failure = Some(Failure { file: None, message }),
            }
        }

        graph.place_findings(&judge, &scanned, &evidence);
        rendered.judge_links(&judge, graph, &evidence);
        self.template_parts = template::unlinked_parts(graph, deployment);
    }

    /// The documents whose findings are reported.
    fn checked_nodes(&self) -> impl Iterator<Item = &ScannedDocument> {
        self.graph.nodes().filter(|node| {
            let file = node.document.file();
            node.is_checked && !file.is_some_and(|file| self.template_parts.contains(&file))
        })
    }

    /// The findings about links, in no order.
    pub(crate) fn link_findings(&self) -> impl Iterator<Item = &Finding> {
        self.checked_nodes()
            .filter_map(|node| node.report.as_ref())
            .flat_map(|document| &document.findings)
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
        let mut report = summary::report(self);
        self.earlier.mark_old_findings(self, &mut report);
        report
    }
}
