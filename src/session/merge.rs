//! One report for several checks, such as that of a built site and that of its repository's Markdown.

use std::path::Path;
use std::sync::Arc;

use super::SessionOutcome;
use crate::model::{Counts, FindingOrigin, Notice, paths};
use crate::{Failure, Finding, Report};

impl SessionOutcome<'_> {
    /// Adds another check's outcome. Files are then named from the folder that holds both roots.
    pub(crate) fn merge(&mut self, mut other: SessionOutcome<'_>) {
        let mut above = self.report.root.ancestors();
        let root = above
            .find(|it| other.report.root.starts_with(it))
            .unwrap_or(&self.report.root)
            .to_owned();
        self.start_labels_at(&root);
        other.start_labels_at(&root);
        if let Some(fixed) = other.fixed {
            self.fixed.get_or_insert_default().extend(fixed);
        }
        add_report(&mut self.report, other.report);
    }

    fn start_labels_at(&mut self, root: &Path) {
        let report = &mut self.report;
        let old_root = std::mem::replace(&mut report.root, root.to_owned());
        let findings = report.findings.iter_mut().chain(self.fixed.iter_mut().flatten());
        for Finding { origin, .. } in findings {
            let label = relabelled(&origin.label, &old_root, root);
            *origin = Arc::new(FindingOrigin { label, content: origin.content.clone() });
        }
        for Failure { file, .. } in &mut report.failures {
            *file = file.as_deref().map(|label| relabelled(label, &old_root, root));
        }
    }
}

fn relabelled(label: &str, old_root: &Path, new_root: &Path) -> String {
    paths::relative(&paths::join(old_root, label), new_root)
}

fn add_report(report: &mut Report, other: Report) {
    // A glob is unused only if no check had a use for it.
    report.notices.retain(|notice| !is_about_unused_glob(notice) || other.notices.contains(notice));
    for notice in other.notices {
        if !is_about_unused_glob(&notice) && !report.notices.contains(&notice) {
            report.notices.push(notice);
        }
    }
    report.inferred.extend(other.inferred);
    report.counts = sum(report.counts, other.counts);
    report.fixable += other.fixable;
    for (reason, pages) in other.readers {
        *report.readers.entry(reason).or_default() += pages;
    }
    report.findings.extend(other.findings);
    report.findings.sort_by(|a, b| a.file().cmp(b.file()));
    report.failures.extend(other.failures);
    report.failures.sort_unstable();
    report.failures.dedup();
}

fn is_about_unused_glob(notice: &Notice) -> bool {
    matches!(notice, Notice::UnusedExclude { .. } | Notice::UnusedIgnore { .. })
}

fn sum(a: Counts, b: Counts) -> Counts {
    Counts {
        pages: a.pages + b.pages,
        links: a.links + b.links,
        external: a.external + b.external,
        ignored: a.ignored + b.ignored,
        baselined: a.baselined + b.baselined,
        old: a.old + b.old,
        unchecked: a.unchecked + b.unchecked,
        unverified: a.unverified + b.unverified,
        external_are_asked: a.external_are_asked || b.external_are_asked,
    }
}
