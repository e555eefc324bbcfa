//! Findings grouped by cause, so that one missing file or folder is one entry.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::folders::crowded_folders;
use crate::model::wording::count;
use crate::model::{Clue, Group};
use crate::{Finding, Report, Rule};

/// Fewer targets than this are clearer one by one.
const GROUP_SIZE: usize = 3;
/// What stands between a message's statement and each of its clues.
const BETWEEN_CLAUSES: &str = "; ";

pub(super) struct Cause<'a> {
    /// What is true of all the findings.
    pub title: String,
    /// In the report's order, and never empty.
    pub findings: Vec<&'a Finding>,
    pub targets: usize,
    /// The first finding's message has a clue that the title lacks.
    pub first_says_more: bool,
}

impl<'a> Cause<'a> {
    /// The cause, with no findings in it yet. `samples` has one finding for each of its diagnoses.
    fn new(group: Option<Group<'_>>, samples: &[&Finding]) -> Self {
        let first = samples[0];
        let findings = Vec::new();
        let Some(group) = group else {
            let messages = samples.iter().map(|finding| finding.message());
            let shared = messages.reduce(shared_clauses).filter(|shared| !shared.is_empty());
            let title = shared.unwrap_or(first.subject()).to_owned();
            return Self { first_says_more: title != first.message(), title, findings, targets: 1 };
        };
        let (shared, own): (Vec<_>, Vec<_>) = clues(first)
            .iter()
            .partition(|clue| samples.iter().all(|finding| clues(finding).contains(clue)));
        let title = shared.iter().fold(group.title(first.message()), |title, clue| {
            format!("{title}{BETWEEN_CLAUSES}{clue}")
        });
        let targets = HashSet::from_iter(samples.iter().map(|finding| finding.subject())).len();
        Self { title, findings, targets, first_says_more: !own.is_empty() }
    }

    pub(super) fn first(&self) -> &'a Finding {
        self.findings[0]
    }

    /// `4,000 links in 3,990 files, to 12 targets`, unless there is just one.
    pub(super) fn extent(&self) -> Option<String> {
        let files = self
            .findings
            .chunk_by(|a, b| Arc::ptr_eq(&a.origin, &b.origin) || a.file() == b.file())
            .count();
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

fn clues(finding: &Finding) -> &[Clue] {
    finding.diagnosis.problem.clues()
}

fn missing_file(finding: &Finding) -> Option<&str> {
    finding.diagnosis.problem.missing_file()
}

/// The clauses that both messages start with.
fn shared_clauses<'a>(one: &'a str, other: &str) -> &'a str {
    let pairs = one.split(BETWEEN_CLAUSES).zip(other.split(BETWEEN_CLAUSES));
    let same = pairs.take_while(|(a, b)| a == b);
    let length: usize = same.map(|(clause, _)| clause.len() + BETWEEN_CLAUSES.len()).sum();
    &one[..length.saturating_sub(BETWEEN_CLAUSES.len())]
}

/// Errors come first, then the causes with the most findings.
pub(super) fn causes<'a>(report: &'a Report) -> Vec<Cause<'a>> {
    // Many findings share a diagnosis, and that decides their cause.
    let mut samples = Vec::new();
    let mut sample_numbers = HashMap::default();
    let mut sample_of_each = Vec::with_capacity(report.findings.len());
    for finding in &report.findings {
        let number = sample_numbers.entry(Arc::as_ptr(&finding.diagnosis)).or_insert_with(|| {
            samples.push(finding);
            samples.len() - 1
        });
        sample_of_each.push(*number);
    }

    // For each cause, its group if it has one, and its samples.
    let mut members: Vec<(_, Vec<_>)> = Vec::new();
    let mut cause_numbers = HashMap::default();
    let mut cause_of_each = Vec::new();
    for (&sample, group) in samples.iter().zip(groups(&samples, &report.prefix)) {
        let key = (sample.rule(), group.ok_or(sample.subject()));
        let number = *cause_numbers.entry(key).or_insert(members.len());
        if number == members.len() {
            members.push((group, Vec::new()));
        }
        members[number].1.push(sample);
        cause_of_each.push(number);
    }

    let mut causes: Vec<_> =
        members.iter().map(|(group, samples)| Cause::new(*group, samples)).collect();
    for (finding, sample) in report.findings.iter().zip(sample_of_each) {
        causes[cause_of_each[sample]].findings.push(finding);
    }
    causes.sort_by_key(|cause| (cause.first().severity, Reverse(cause.findings.len())));
    causes
}

/// For each finding, the group that it is shown in.
fn groups<'a>(findings: &[&'a Finding], prefix: &str) -> Vec<Option<Group<'a>>> {
    // For each group, enough of its targets to show whether it is large.
    let mut targets: HashMap<(Rule, Group<'_>), Vec<&str>> = HashMap::default();
    for finding in findings {
        let Some(group) = finding.group() else { continue };
        let known = targets.entry((finding.rule(), group)).or_default();
        if known.len() < GROUP_SIZE && !known.contains(&finding.subject()) {
            known.push(finding.subject());
        }
    }
    let mut groups = Vec::new();
    let mut missing = HashSet::default();
    for &finding in findings {
        let large_group =
            finding.group().filter(|&group| targets[&(finding.rule(), group)].len() >= GROUP_SIZE);
        if large_group.is_none() {
            missing.extend(missing_file(finding));
        }
        groups.push(large_group);
    }
    // The other missing files are grouped by their folder, where one folder lacks many.
    let folders = crowded_folders(missing.into_iter(), prefix);
    for (group, &finding) in groups.iter_mut().zip(findings) {
        if group.is_none()
            && let Some(file) = missing_file(finding)
            && let Some(folder) = folders.get(file)
        {
            *group = Some(Group::MissingFiles { folder });
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::shared_clauses;

    #[test]
    fn two_messages_share_whole_clauses_only() {
        assert_eq!(shared_clauses("gone; one clue", "gone; one more"), "gone");
        assert_eq!(shared_clauses("gone; a clue", "gone; a clue"), "gone; a clue");
        assert_eq!(shared_clauses("gone", "gone; a clue"), "gone");
        assert_eq!(shared_clauses("/a is gone", "/b is gone"), "");
    }
}
