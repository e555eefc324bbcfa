//! Findings grouped by cause, so that one missing file or folder is one entry.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use crate::model::Group;
use crate::model::wording::count;
use crate::{Finding, Rule};

/// Fewer targets than this are clearer one by one.
const GROUP_SIZE: usize = 3;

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
    fn group(finding: &Finding) -> Option<(Rule, Group<'_>)> {
        Some((finding.rule(), finding.group()?))
    }
    let mut members: HashMap<_, HashSet<&str>> = HashMap::default();
    for finding in findings {
        if let Some(group) = group(finding) {
            members.entry(group).or_default().insert(finding.subject());
        }
    }
    let mut causes: Vec<Cause<'_>> = Vec::new();
    let mut numbers = HashMap::default();
    for finding in findings {
        let group = group(finding).map(|group| (group.1, members[&group].len()));
        let group = group.filter(|(_, targets)| *targets >= GROUP_SIZE);
        let key = group.map(|(group, _)| group).ok_or(finding.subject());
        let number = *numbers.entry((finding.rule(), key)).or_insert(causes.len());
        if number == causes.len() {
            let (title, targets) = match group {
                Some((_, targets)) => (finding.group_title(), targets),
                None => (finding.message(), 1),
            };
            causes.push(Cause { title, findings: Vec::new(), targets });
        }
        causes[number].findings.push(finding);
    }
    causes.sort_by_key(|cause| (cause.first().severity, Reverse(cause.findings.len())));
    causes
}
