//! Compares a check before some edits with the check after them.

use foldhash::{HashMap, HashSet};

use crate::Finding;
use crate::check::Check;

/// A link's file and its number in that file. Both stay the same when links are edited.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct LinkId {
    file: String,
    number: usize,
}

impl LinkId {
    pub(super) fn of(finding: &Finding) -> Self {
        Self { file: finding.file().to_owned(), number: finding.link_number }
    }
}

/// The findings about links that do not work, as opposed to advice.
pub(super) fn broken_links<'c>(check: &'c Check<'_>) -> impl Iterator<Item = &'c Finding> {
    check.link_findings().filter(|finding| !finding.diagnosis.problem.is_advice())
}

/// The labels of the files that a generator builds.
fn built_files(check: &Check<'_>) -> HashSet<String> {
    let maps = check.deployment.markdown.iter().flat_map(|renderers| renderers.route_maps());
    let built = maps.flatten().filter(|route| route.left_out.is_none());
    built.map(|route| check.deployment.label(route.file)).collect()
}

/// The labels of the pages that are neither built nor included, and whose links were left unchecked.
fn unbuilt_files(check: &Check<'_>) -> HashSet<String> {
    let built = built_files(check);
    let unchecked = check.graph.nodes().filter(|node| {
        node.loaders.is_empty() && node.report.as_ref().is_some_and(|it| !it.unchecked.is_empty())
    });
    let labels = unchecked.map(|node| node.document.label(&check.deployment));
    labels.filter(|label| !built.contains(label)).collect()
}

/// What a check said before the edits.
pub(super) struct Verifier {
    broken: HashSet<LinkId>,
    /// How many links each scanned document had, by its label.
    link_counts: HashMap<String, u32>,
    /// The labels of the files that no generator built, so that a break in them may be an old one.
    unbuilt: HashSet<String>,
    /// For each file that moves, the label that it has afterwards and the one that it had.
    old_labels: HashMap<String, String>,
}

impl Verifier {
    pub(super) fn new(before: &Check<'_>, old_labels: HashMap<String, String>) -> Self {
        let link_counts = before
            .graph
            .nodes()
            .map(|node| (node.document.label(&before.deployment), node.counts.links))
            .collect();
        let broken = broken_links(before).map(LinkId::of).collect();
        Self { broken, link_counts, unbuilt: unbuilt_files(before), old_labels }
    }

    /// The links that worked and are now broken. A second fault in a link that was broken already
    /// does not count, and neither does a fault in a file that only now loads or is built.
    pub(super) fn new_breaks<'c>(&self, after: &'c Check<'_>) -> Vec<&'c Finding> {
        let mut breaks = Vec::from_iter(broken_links(after).filter(|finding| self.worked(finding)));
        if !breaks.is_empty() {
            let built = built_files(after);
            breaks.retain(|it| {
                !self.unbuilt.contains(self.old_label(it.file())) || !built.contains(it.file())
            });
        }
        breaks
    }

    fn worked(&self, finding: &Finding) -> bool {
        let file = self.old_label(finding.file());
        let link = LinkId { file: file.to_owned(), number: finding.link_number };
        self.link_counts.contains_key(file) && !self.broken.contains(&link)
    }

    /// True if the finding's file now has more or fewer links, so an edit has damaged its syntax.
    pub(super) fn has_changed_link_count(&self, after: &Check<'_>, finding: &Finding) -> bool {
        let content = finding.origin.content.as_ref();
        let file = content.and_then(|content| after.deployment.site().file_at(&content.path));
        file.and_then(|file| after.graph.node(file)).is_some_and(|node| {
            let label = node.document.label(&after.deployment);
            self.link_counts.get(self.old_label(&label)) != Some(&node.counts.links)
        })
    }

    fn old_label<'l>(&'l self, label: &'l str) -> &'l str {
        self.old_labels.get(label).map_or(label, String::as_str)
    }
}
