//! Runs the stages in parallel and returns a report. Never prints or exits.

mod anchors;
mod baseline;
mod cache;
mod document;
mod files;
mod ignore;
mod list;
mod plan;
mod published;
mod visit;

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use self::anchors::Anchors;
pub(crate) use self::baseline::Baseline;
use self::document::Document;
use self::ignore::Ignores;
pub(crate) use self::list::list_links;
use self::plan::Plan;
use self::visit::{Answers, Checker, Scratch, Visit};
use crate::diagnose::Judge;
use crate::extract::{Reader, Role};
use crate::model::paths;
use crate::model::{Probe, Prober, Progress, Report};
use crate::site::Format;
use crate::{Error, Failure, Options, Rule};

/// Checks the links of a built site. It reads files, and neither writes nor uses the network.
///
/// # Errors
///
/// If nothing can be checked: the folder is missing or has no pages, or a setting or a host's
/// config file is malformed. A single unreadable file is a [`Failure`] in the report instead.
pub fn check(options: &Options) -> Result<Report, Error> {
    check_with(options, &(), None)
}

pub(crate) fn check_with(
    options: &Options,
    progress: &dyn Progress,
    prober: Option<&dyn Prober>,
) -> Result<Report, Error> {
    run(&Plan::new(options)?, options, progress, prober)
}

#[cfg(any(test, fuzzing))]
pub(crate) fn check_site(site: crate::site::Site, options: &Options) -> Result<Report, Error> {
    run(&Plan::on(site, options)?, options, &(), None)
}

fn run(
    plan: &Plan,
    options: &Options,
    progress: &dyn Progress,
    prober: Option<&dyn Prober>,
) -> Result<Report, Error> {
    let probes_loopback = prober.is_some_and(Prober::contacts_private_hosts);
    let checker = Checker {
        plan,
        levels: &options.levels,
        judge: Judge::new(&plan.deployment, &options.levels, probes_loopback),
        ignores: Ignores::new(&options.ignore)?,
        anchors: Anchors::new(plan),
        probes_external: prober.is_some(),
    };
    let mut report = plan.empty_report();
    if let Some(published) = &options.published {
        checker.check_published(published, &mut report)?;
    }

    let documents: Vec<_> = plan.all_documents().collect();
    progress.begin("files", documents.len());
    let mut visits = checker.first_visits(documents, progress);
    visits.extend(checker.first_visits(checker.linked_manifests(&visits), &()));

    let mut answers =
        Answers { sole_holders: checker.settle_fragments(&mut visits), ..Answers::default() };
    if let Some(prober) = prober {
        let urls: BTreeSet<_> =
            visits.iter().flat_map(|(_, visit)| &visit.external).cloned().collect();
        match prober.probe(urls.into_iter().collect(), progress) {
            Ok(probes) => answers.probes = probes,
            Err(message) => report.failures.push(Failure { file: None, message }),
        }
    }
    checker.second_visits(&mut visits, &answers);

    let (findings, ignored) = checker.file_findings(&visits);
    report.findings.extend(findings);
    report.counts.ignored += ignored;
    report.failures.extend(checker.anchors.take_failures());
    report.notices.extend(checker.ignores.notices());
    // Freeing the anchors of a large site takes as long as gathering its findings.
    rayon::join(|| report.absorb(visits.into_iter().map(|(_, visit)| visit)), || drop(checker));
    report.failures.sort_unstable();
    // Findings come in long sorted runs, which this sort only merges.
    report.findings.sort_by(|a, b| {
        let files = if Arc::ptr_eq(&a.origin, &b.origin) {
            Ordering::Equal
        } else {
            a.file().cmp(b.file())
        };
        files.then_with(|| (a.line(), a.column()).cmp(&(b.line(), b.column())))
    });
    plan.count_shared_files(&mut report);
    Ok(report)
}

type Visits<'a> = Vec<(Document<'a>, Visit)>;

impl<'a> Checker<'a> {
    fn first_visits(&self, documents: Vec<Document<'a>>, progress: &dyn Progress) -> Visits<'a> {
        let visits = documents.into_par_iter().map_init(Scratch::default, |scratch, document| {
            let visit = self.visit(document, None, scratch);
            progress.advance();
            (document, visit)
        });
        visits.collect()
    }

    /// A `manifest.json` is known for a web manifest only by the link to it.
    fn linked_manifests(&self, visits: &Visits<'a>) -> Vec<Document<'a>> {
        let site = &self.plan.deployment.site;
        let links = visits.iter().flat_map(|(_, visit)| &visit.reaches);
        let files: BTreeSet<_> =
            links.filter(|link| link.1 == Role::Manifest).map(|link| link.0).collect();
        let unread = |&file: &_| {
            site.format(file) == Format::Other && self.plan.is_in_scope(&site.path(file))
        };
        files
            .into_iter()
            .filter(unread)
            .map(|file| Document::File(file, Format::Manifest))
            .collect()
    }

    /// Keeps only the fragments that are missing, and finds the pages that have them instead.
    fn settle_fragments(
        &self,
        visits: &mut Visits<'a>,
    ) -> foldhash::HashMap<u64, crate::site::FileId> {
        visits.par_iter_mut().for_each(|(_, visit)| {
            visit.wanted =
                visit.wanted.iter().filter(|wanted| !self.anchors.has(wanted)).cloned().collect();
        });
        let missing = visits.iter().flat_map(|(_, visit)| &visit.wanted);
        self.anchors.sole_holders(&missing.map(|wanted| wanted.anchor).collect::<HashSet<_>>())
    }

    fn second_visits(&self, visits: &mut Visits<'a>, answers: &Answers) {
        let is_news = |url: &Arc<str>| match answers.probes.get(url) {
            None | Some(Probe::Works) => false,
            Some(Probe::Moved(_)) => self.levels.is_on(Rule::RedirectedLink),
            Some(Probe::Dead(_) | Probe::Unverified(_)) => true,
        };
        let mut again: Vec<_> = visits.iter_mut().collect();
        again.retain(|(_, visit)| !visit.wanted.is_empty() || visit.external.iter().any(is_news));
        again.into_par_iter().for_each_init(Scratch::default, |scratch, (document, visit)| {
            *visit = self.visit(*document, Some(answers), scratch);
        });
    }
}

impl Plan {
    fn all_documents(&self) -> impl Iterator<Item = Document<'_>> {
        let files = self
            .documents
            .iter()
            .map(|&file| Document::File(file, self.deployment.site.format(file)));
        files.chain(self.deployment.host.rule_files.iter().map(Document::Rules))
    }

    fn empty_report(&self) -> Report {
        let (site, base_url) = (&self.deployment.site, self.deployment.base_url.to_string());
        let unlisted = |(path, cause): &(std::path::PathBuf, _)| {
            Failure::new(paths::relative(path, site.root()), cause)
        };
        Report {
            root: site.root().to_owned(),
            base_url: Some(base_url).filter(|url| self.deployment.base_url_given || url != "/"),
            prefix: crate::model::readable(self.deployment.base_url.prefix()).into_owned(),
            host: self.deployment.host.name.to_string(),
            inferred: self.inferred.clone(),
            notices: self.notices.clone(),
            counts: Default::default(),
            readers: Default::default(),
            shared_files: Default::default(),
            findings: Vec::new(),
            failures: site.unreadable.iter().map(unlisted).collect(),
        }
    }

    fn count_shared_files(&self, report: &mut Report) {
        let site = &self.deployment.site;
        let is_mendable = |finding: &crate::Finding| finding.suggestion().is_some();
        if site.files().any(|file| site.is_behind_symlink(file))
            && report.findings.iter().any(is_mendable)
        {
            for file in site.files().filter(|&file| site.is_behind_symlink(file)) {
                let path = site.real_path(file);
                let has_own_url = path.starts_with(site.root());
                *report.shared_files.entry(path).or_insert(has_own_url as usize) += 1;
            }
        }
    }
}

impl Report {
    fn absorb(&mut self, visits: impl Iterator<Item = Visit>) {
        let mut lists = Vec::new();
        for visit in visits {
            self.counts.pages += visit.counts.pages;
            self.counts.links += visit.counts.links;
            self.counts.external += visit.counts.external;
            self.counts.ignored += visit.counts.ignored;
            match visit.reader {
                Some(Reader::Scanner) => *self.readers.entry(None).or_default() += 1,
                Some(Reader::Html5ever(reason)) => {
                    *self.readers.entry(Some(reason)).or_default() += 1
                }
                Some(Reader::NotHtml) | None => {}
            }
            self.failures.extend(visit.failure.map(|failure| *failure));
            lists.extend(Some(visit.findings).filter(|findings| !findings.is_empty()));
        }
        lists.sort_by(|a, b| a[0].file().cmp(b[0].file()));
        self.findings.reserve(lists.iter().map(Vec::len).sum());
        self.findings.extend(lists.into_iter().flatten());
    }
}
