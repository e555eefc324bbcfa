//! `--browser`: what pages load, link to and offer once their scripts have run.

mod address;
mod browser;
mod review;
mod serve;
mod suspect;
#[cfg(test)]
mod tests;
mod written;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use url::Url;

use self::address::Addresses;
pub(crate) use self::browser::{Browser, Maker};
#[cfg(any(test, feature = "browser"))]
pub(crate) use self::browser::{Purpose, Reply, Request, Snapshot, Visit};
use self::review::{Review, Reviewer};
use self::suspect::Suspect;
use self::written::{Subject, settled_subjects};
use super::Setup;
use super::place::DocumentReport;
use crate::check::graph::LinkGraph;
use crate::diagnose::{self, Diagnoser};
use crate::links::{AnchorPresence, Document, open};
use crate::model::{Notice, Origin, Probes, Progress};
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
pub(crate) struct Rendered {
    pages: BTreeMap<FileId, Review>,
    failures: Vec<Failure>,
    notices: Vec<Notice>,
    /// What other sites said of the links that scripts add.
    probes: Probes,
}

impl Rendered {
    /// Loads the pages that have a script, if the check has a browser.
    pub(super) fn load(
        setup: &Setup<'_>,
        diagnoser: &Diagnoser<'_>,
        graph: &LinkGraph<DocumentReport>,
        progress: &dyn Progress,
    ) -> Self {
        let (mut rendered, deployment) = (Self::default(), diagnoser.deployment);
        let Some(browsing) = &setup.browsing else { return rendered };
        let (files, urls) = rendered.choose_pages(deployment, graph, &browsing.pages);
        if files.is_empty() {
            return rendered;
        }
        progress.begin("pages in the browser", files.len());
        let (reviewer, mut buffer) =
            (Reviewer { setup, diagnoser, anchors: &graph.anchors }, Buffer::default());
        let answer = |url: &Url| serve::reply(deployment, url);
        let outcome = browsing.browser.load(&urls, &answer, &mut |number, visit| {
            let (file, url) = (files[number], &urls[number]);
            let review =
                open(deployment, Document::of(deployment, file), &[], &mut buffer, |opened| {
                    reviewer.review(opened, url, &visit)
                });
            match review {
                Ok(review) => drop(rendered.pages.insert(file, review)),
                Err(failure) => rendered.failures.push(failure),
            }
            let failure =
                visit.document.err().map(|cause| Failure::new(deployment.label(file), cause));
            rendered.failures.extend(failure);
            progress.advance();
        });
        rendered.failures.extend(outcome.err().map(|message| Failure { file: None, message }));
        rendered.drop_repeats(diagnoser, graph);
        rendered.note_other_sites();
        rendered
    }

    fn choose_pages(
        &mut self,
        deployment: &Deployment,
        graph: &LinkGraph<DocumentReport>,
        globs: &Globs,
    ) -> (Vec<FileId>, Vec<Url>) {
        let nodes =
            graph.nodes().filter(|node| node.is_checked && node.has_script && node.counts.is_page);
        let is_wanted = |&file: &FileId| {
            globs.is_empty() || !globs.matching_file(&deployment.label(file)).is_empty()
        };
        let (wanted, unmatched): (Vec<_>, Vec<_>) =
            nodes.filter_map(|node| node.document.file()).partition(is_wanted);
        let addresses = Addresses::new(deployment, graph, &wanted);
        let (mut chosen, mut unserved) = (Vec::new(), Vec::new());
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

    /// Drops the suspects that are reported elsewhere.
    fn drop_repeats(&mut self, diagnoser: &Diagnoser<'_>, graph: &LinkGraph<DocumentReport>) {
        let of_page = |(&file, page): (&FileId, &Review)| {
            let own = page.suspects.iter().filter(|suspect| suspect.maker == Maker::Page);
            (file, own.map(|suspect| suspect.subject.clone()).collect())
        };
        let own_subjects: HashMap<FileId, HashSet<Subject>> =
            self.pages.iter().map(of_page).collect();
        let (mut settled, mut by_service_workers) = (HashMap::default(), HashSet::default());
        for (&file, page) in self.pages.iter_mut().filter(|(_, page)| !page.suspects.is_empty()) {
            let documents = page.parts.iter().chain([&file]);
            for (part, node) in documents.filter_map(|&part| Some((part, graph.node(part)?))) {
                if node.is_checked {
                    let known =
                        settled.entry(part).or_insert_with(|| settled_subjects(diagnoser, node));
                    page.suspects.retain(|suspect| !known.contains(&suspect.subject));
                }
                if let Some(framed) = own_subjects.get(&part) {
                    page.suspects.retain(|suspect| {
                        suspect.maker != Maker::Frame || !framed.contains(&suspect.subject)
                    });
                }
            }
            page.suspects.retain(|suspect| {
                suspect.maker != Maker::ServiceWorker
                    || by_service_workers.insert(suspect.subject.clone())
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
    pub(super) fn join(&self, graph: &mut LinkGraph<DocumentReport>) {
        for (&file, page) in &self.pages {
            graph.anchors.add(file, &page.anchors);
            graph.add_links(file, &page.files);
        }
    }

    pub(super) fn external_urls(&self) -> impl Iterator<Item = &Arc<str>> {
        self.pages
            .values()
            .flat_map(|page| &page.suspects)
            .filter_map(|suspect| suspect.external_url.as_ref())
    }

    pub(super) fn keep_probes(&mut self, probes: &Probes) {
        let known = self
            .external_urls()
            .filter_map(|url| Some((Arc::clone(url), probes.get(url)?.clone())));
        self.probes = known.collect();
    }

    pub(super) fn report(&self, check: &super::Check<'_>, report: &mut Report) {
        let super::Check { setup, deployment, graph, .. } = check;
        let stands = |suspect: &&Suspect| match &suspect.subject {
            Subject::Anchor(wanted) => {
                graph.anchors.find(deployment, wanted) == AnchorPresence::Absent
            }
            _ => true,
        };
        let mut proven = HashSet::default();
        let mut found = Vec::new();
        let pages = self.pages.iter().filter(|(file, _)| !check.template_parts.contains(file));
        for (&file, page) in pages.filter(|(_, page)| !page.suspects.is_empty()) {
            let origin = Origin { label: deployment.label(file), content: None };
            let mut findings = setup.filter.findings_in(deployment, origin);
            for suspect in page.suspects.iter().filter(stands) {
                let external = suspect
                    .external_url
                    .as_ref()
                    .and_then(|url| diagnose::external(url, self.probes.get(url)?, &suspect.href));
                let problems =
                    suspect.problems.iter().chain(&external).map(|known| suspect.explain(known));
                findings.admit(problems, &suspect.globs, || {
                    Some((usize::MAX, suspect.written.clone()?))
                });
            }
            report.counts.ignored += findings.ignored;
            proven.extend(findings.list.iter().map(|finding| finding.subject().to_owned()));
            found.extend(findings.list);
        }
        // What was only suspected of a string is now known of a request.
        report.findings.retain(|finding| {
            finding.rule() != Rule::SuspectPath || !proven.contains(finding.subject())
        });
        report.findings.extend(found);
        report.failures.extend_from_slice(&self.failures);
        report.notices.extend_from_slice(&self.notices);
    }
}
