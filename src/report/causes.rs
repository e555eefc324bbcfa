//! Findings grouped by cause, so that one missing file or folder is one entry.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use crate::model::wording::count;
use crate::{Finding, Rule};

/// Fewer targets than this are clearer one by one.
const FAMILY_SIZE: usize = 3;

pub(super) struct Cause<'a> {
    pub title: &'a str,
    /// In the report's order, and never empty.
    pub findings: Vec<&'a Finding>,
    pub targets: usize,
}

impl<'a> Cause<'a> {
    pub(super) fn first(&self) -> &'a Finding {
        self.findings[0]
    }

    /// `4,000 links in 3,990 files, to 12 targets`, unless there is just one.
    pub(super) fn extent(&self) -> Option<String> {
        let files = self.findings.chunk_by(|a, b| a.file() == b.file()).count();
        let mut extent = match self.first().written {
            Some(_) => {
                format!("{} in {}", count(self.findings.len(), "link"), count(files, "file"))
            }
            None => return (files > 1).then(|| count(files, "file")),
        };
        if self.targets > 1 {
            extent += &format!(", to {}", count(self.targets, "target"));
        }
        (self.findings.len() > 1).then_some(extent)
    }
}

/// Errors come first, then the causes with the most findings.
pub(super) fn causes(findings: &[Finding]) -> Vec<Cause<'_>> {
    fn family(finding: &Finding) -> Option<(Rule, &str)> {
        Some((finding.rule(), finding.fault.family.as_deref()?))
    }
    let mut members: HashMap<_, HashSet<&str>> = HashMap::default();
    for finding in findings {
        if let Some(family) = family(finding) {
            members.entry(family).or_default().insert(finding.subject());
        }
    }
    let mut causes: Vec<Cause<'_>> = Vec::new();
    let mut numbers = HashMap::default();
    for finding in findings {
        let family = family(finding).map(|family| (family.1, members[&family].len()));
        let (key, title, targets) = match family.filter(|(_, targets)| *targets >= FAMILY_SIZE) {
            Some((family, targets)) => (family, family, targets),
            None => (finding.subject(), finding.message(), 1),
        };
        let number = *numbers.entry((finding.rule(), key)).or_insert(causes.len());
        if number == causes.len() {
            causes.push(Cause { title, findings: Vec::new(), targets });
        }
        causes[number].findings.push(finding);
    }
    causes.sort_by_key(|cause| (cause.first().severity, Reverse(cause.findings.len())));
    causes
}
