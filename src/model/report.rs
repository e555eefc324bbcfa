//! The result of a check.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::Notice;
use super::place::Position;
use crate::{Failure, Finding, Severity};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Counts {
    pub pages: usize,
    pub links: usize,
    pub external: usize,
    pub external_are_asked: bool,
    pub ignored: usize,
    pub baselined: usize,
    /// The findings that `--since` leaves out.
    pub old: usize,
    /// The links that only a build can judge.
    pub unchecked: usize,
    /// The links that were asked for, and got no clear answer.
    pub unverified: usize,
}

/// The result of a check.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Report {
    /// Absolute, without symbolic links.
    pub(crate) root: PathBuf,
    pub(crate) base_url: Option<String>,
    /// The decoded sub-path, or `/`.
    pub(crate) prefix: String,
    pub(crate) host: String,
    /// Each setting that was inferred, with its evidence.
    pub(crate) inferred: Vec<String>,
    pub(crate) notices: Vec<Notice>,
    pub(crate) counts: Counts,
    /// How many HTML pages went to html5ever for each reason; `None` is the scanner.
    pub(crate) readers: BTreeMap<Option<&'static str>, usize>,
    /// How many of the findings `--fix` would fix.
    pub(crate) fixable: usize,
    pub(crate) findings: Vec<Finding>,
    pub(crate) failures: Vec<Failure>,
}

impl Report {
    /// The findings, sorted by file, line and column.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// What could not be checked.
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    /// Whether everything was checked, and no finding is an error.
    pub fn passed(&self) -> bool {
        self.failures.is_empty() && self.count(Severity::Error) == 0
    }

    pub(crate) fn without_findings(&self) -> Self {
        Self {
            root: self.root.clone(),
            base_url: self.base_url.clone(),
            prefix: self.prefix.clone(),
            host: self.host.clone(),
            inferred: self.inferred.clone(),
            notices: self.notices.clone(),
            readers: self.readers.clone(),
            findings: Vec::new(),
            failures: self.failures.clone(),
            ..*self
        }
    }

    pub(crate) fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

/// A link as `--list-links` prints it.
pub(crate) struct ListedLink {
    pub position: Position,
    pub href: String,
    /// A path, where the site's origin is not known. `None` if the link does not parse.
    pub url: Option<String>,
}

/// Whether a file that starts with these bytes is an HTML or Markdown report that linkproof wrote.
pub(crate) fn is_own_report(start: &[u8]) -> bool {
    const OPENING: &str = "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">";
    let start = &start[..start.len().min(512)];
    ["### linkproof passed\n", "### linkproof failed\n"]
        .iter()
        .any(|heading| start.starts_with(heading.as_bytes()))
        || start.starts_with(&OPENING.as_bytes()[..15])
            && (contains(start, "<meta name=\"generator\" content=\"linkproof\">")
                || contains(start, "<title>linkproof report</title>") && contains(start, OPENING))
}

fn contains(bytes: &[u8], mark: &str) -> bool {
    memchr::memmem::find(bytes, mark.as_bytes()).is_some()
}
