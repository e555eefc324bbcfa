//! A project's own links test our model of it. Where most of them miss, the model is wrong and the
//! links are not, as when a generator that we do not know builds the Markdown.

use std::collections::{BTreeMap, BTreeSet};

use super::Check;
use crate::model::Problem;
use crate::model::wording::grouped;
use crate::site::FileId;
use crate::{Failure, Finding, Report, Severity};

/// With fewer different targets that are missing, the errors are few enough to be read, and may
/// well be real.
const FEWEST_MISSING_TARGETS: usize = 50;

/// Markdown files that are read in one way.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Section {
    /// The generator's folder or, for what GitHub shows, a folder at the top of the repository.
    folder: String,
    reader: &'static str,
}

#[derive(Default)]
struct SectionLinks<'a> {
    /// How many lead to the project itself.
    local: usize,
    misses: Vec<&'a Finding>,
}

/// Replaces the misses of each section where most links miss by one failure.
pub(super) fn replace_misses(check: &Check<'_>, report: &mut Report) {
    // The user who names a flavor has said how the files are read, and wants every error.
    let is_inferred = check.deployment.is_markdown_only && check.setup.options.flavor.is_none();
    if !is_inferred || report.findings.len() < FEWEST_MISSING_TARGETS {
        return;
    }
    let mut sections = BTreeMap::<_, SectionLinks<'_>>::new();
    for node in check.checked_nodes() {
        let Some(file) = node.document.file() else { continue };
        let links = sections.entry(section_of(check, file)).or_default();
        links.local += node.counts.links.saturating_sub(node.counts.external) as usize;
        let findings = node.report.iter().flat_map(|report| &report.findings);
        links.misses.extend(findings.filter(|finding| is_unexplained_miss(finding)));
    }
    for (section, SectionLinks { local, misses }) in sections {
        let targets = BTreeSet::from_iter(misses.iter().map(|finding| finding.subject()));
        if targets.len() < FEWEST_MISSING_TARGETS || misses.len() * 2 <= local {
            continue;
        }
        let files = BTreeSet::from_iter(misses.iter().map(|finding| finding.file()));
        report.findings.retain(|it| !(is_unexplained_miss(it) && files.contains(it.file())));
        report.failures.push(failure(&section, misses.len(), local));
    }
}

fn section_of(check: &Check<'_>, file: FileId) -> Section {
    let generator = check.deployment.markdown.as_ref().and_then(|it| it.generator_of(file));
    match generator {
        Some((reader, folder)) => Section { folder: folder[1..].to_owned(), reader },
        None => {
            let mut folder = check.deployment.label(file);
            folder.truncate(folder.find('/').map_or(0, |slash| slash + 1));
            Section { folder, reader: "GitHub" }
        }
    }
}

/// A miss that a rename explains is a real one.
fn is_unexplained_miss(finding: &Finding) -> bool {
    let problem = &finding.diagnosis.problem;
    let is_miss = matches!(
        problem,
        Problem::Missing { .. }
            | Problem::NoIndex { .. }
            | Problem::NotDeployed { .. }
            | Problem::LacksPrefix { .. }
    );
    is_miss
        && finding.severity == Severity::Error
        && !finding.is_in_baseline
        && !problem.follows_change()
}

fn failure(Section { folder, reader }: &Section, misses: usize, local: usize) -> Failure {
    let flavor = reader.to_lowercase().replace(' ', "-");
    let message = format!(
        "{} of {} local links lead nowhere when the Markdown is read as {reader} reads it, so it is \
         probably built in another way. Pass --flavor or --base-url to say how, or pass \
         --exclude '{folder}**' and check the built site. To see every error, pass --flavor {flavor}",
        grouped(misses),
        grouped(local),
    );
    Failure { file: (!folder.is_empty()).then(|| folder.clone()), message }
}
