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
    /// Its rank among the file's [`possible_links`].
    pub number: usize,
    pub target: String,
    pub suggestion: Option<String>,
}

/// The document's hints, and then its inert links.
pub(super) fn possible_links<'d>(
    document: &ParsedDocument<'d>,
) -> impl Iterator<Item = &'d Link<'d>> + use<'d> {
    document.found.hints.iter().chain(&document.found.inert)
}

/// Makes each leftover an error in the report of the moved site.
pub(super) fn add_to_report(check: &Check<'_>, leftovers: &[Leftover], report: &mut Report) {
    let by_file = leftovers.chunk_by(|a, b| a.file == b.file);
    let findings: Vec<_> = by_file.filter_map(|it| findings_in_file(check, it)).flatten().collect();
    if findings.is_empty() {
        return;
    }
    let shown = findings.iter().take(PLACES_SHOWN);
    let places = shown.map(|it| format!("{}:{}", it.file(), it.line().unwrap_or(1))).collect();
    report.notices.push(Notice::MoveLeftText { places });
    // The check itself may have found some of them.
    let taken: HashSet<_> = findings.iter().map(place).collect();
    report.findings.retain(|finding| !taken.contains(&place(finding)));
    report.findings.extend(findings);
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
            let link = possible_links(document).nth(leftover.number)?;
            Some((link, leftover.diagnosis(link)))
        });
        check.findings_at(document, problems)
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
