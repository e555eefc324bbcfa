//! Text that may be a link, such as a string in a script, and that a move has left as it was.

use std::sync::Arc;

use foldhash::HashSet;

use crate::check::Check;
use crate::diagnose::Fault;
use crate::extract::Link;
use crate::links::{ParsedDocument, open};
use crate::model::{Diagnosis, Notice, Problem, Suspicion};
use crate::site::{Buffer, FileId};
use crate::{Finding, Report};

const PLACES_SHOWN: usize = 5;

/// Text that named a file before the move, and no longer does.
pub(super) struct Leftover {
    /// In the new deployment.
    pub file: FileId,
    pub link: LeftoverLink,
    pub target: String,
    pub suggestion: Option<String>,
}

/// A link by its rank in the file, which stays the same when other links are edited.
#[derive(Clone, Copy)]
pub(super) enum LeftoverLink {
    /// Among the file's links and then its ignored links.
    Link(usize),
    /// Among the file's [`possible_links`].
    Possible(usize),
}

/// The document's hints, and then its inert links.
pub(super) fn possible_links<'d>(
    document: &ParsedDocument<'d>,
) -> impl Iterator<Item = &'d Link<'d>> + use<'d> {
    document.found.hints.iter().chain(&document.found.inert)
}

/// Makes each leftover an error in the report of the moved site, and adds what the search found.
pub(super) fn add_to_report(
    check: &Check<'_>,
    leftovers: &[Leftover],
    searched: &[Finding],
    report: &mut Report,
) {
    let by_file = leftovers.chunk_by(|a, b| a.file == b.file);
    let findings: Vec<_> = by_file.filter_map(|it| findings_in_file(check, it)).flatten().collect();
    if findings.is_empty() && searched.is_empty() {
        return;
    }
    let rewritable = findings.iter().filter(|it| it.suggestion().is_some()).take(PLACES_SHOWN);
    let places: Vec<_> =
        rewritable.map(|it| format!("{}:{}", it.file(), it.line().unwrap_or(1))).collect();
    if !places.is_empty() {
        report.notices.push(Notice::MoveLeftText { places });
    }
    // The check itself may have found some of them.
    let taken: HashSet<_> = findings.iter().map(place).collect();
    report.findings.retain(|finding| !taken.contains(&place(finding)));
    report.findings.extend(findings);
    let reported: HashSet<_> = report.findings.iter().map(place).collect();
    report.findings.extend(searched.iter().filter(|it| !reported.contains(&place(it))).cloned());
    report.findings.sort_by_cached_key(place);
}

fn place(finding: &Finding) -> (String, Option<usize>, Option<usize>) {
    (finding.file().to_owned(), finding.line(), finding.column())
}

fn findings_in_file(check: &Check<'_>, leftovers: &[Leftover]) -> Option<Vec<Finding>> {
    let node = check.graph.node(leftovers.first()?.file)?;
    let mut buffer = Buffer::default();
    let findings = open(&check.deployment, node.document, &node.loaders, &mut buffer, |document| {
        let problems = leftovers.iter().filter_map(|leftover| {
            let found = document.found;
            let link = match leftover.link {
                LeftoverLink::Link(rank) => found.links.iter().chain(&found.ignored).nth(rank)?,
                LeftoverLink::Possible(rank) => possible_links(document).nth(rank)?,
            };
            Some((link, leftover.diagnosis(link)))
        });
        check.findings_at(document.document.label(&check.deployment), document.text, problems)
    });
    findings.ok()
}

impl Leftover {
    fn diagnosis(&self, link: &Link<'_>) -> Arc<Diagnosis> {
        let path = self.target.clone();
        let problem = Problem::SuspectPath { path, suspicion: Suspicion::WasServed };
        Fault::guessed(problem, self.suggestion.clone())
            .describe(Some(link.href.to_string()), Some(self.target.clone()))
    }
}
