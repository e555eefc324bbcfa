//! Points to `--since` where a run fails with many errors that the change at hand did not cause.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::model::{Notice, paths};
use crate::site::{Comparison, tracked_files};
use crate::{Finding, Options, Report, Severity};

/// Fewer errors than this can be read and fixed, and are not worth a call to git.
const MANY_ERRORS: usize = 20;

/// This checks nothing again. It takes an error for old if git has its file unchanged on the
/// default branch, and no changed file is named like its target.
pub(crate) fn notice_if_most_errors_are_old(report: &Report, options: &Options) -> Option<Notice> {
    let errors = report.count(Severity::Error);
    if options.since.is_some() || options.crawl.is_some() || errors < MANY_ERRORS {
        return None;
    }
    let top = paths::repository_root(&report.root)?;
    let mut unchanged = tracked_files(top, &report.root).ok().filter(|it| !it.is_empty())?;
    let (comparison, branch) = Comparison::since_default_branch(top, options.staged)?;
    let changed = comparison.changed_paths().ok()?;
    for path in &changed {
        unchanged.remove(path);
    }
    let changed_names = changed.iter().filter_map(|path| page_name(path)).collect();
    let old = report.findings.iter().filter(|finding| {
        finding.severity == Severity::Error
            && is_untouched(finding, &report.root, &unchanged, &changed_names)
    });
    let old = old.count();
    (old >= MANY_ERRORS && old * 2 > errors)
        .then_some(Notice::MostErrorsAreOld { errors: old, branch })
}

fn is_untouched(
    finding: &Finding,
    root: &Path,
    unchanged: &HashSet<PathBuf>,
    changed_names: &HashSet<&str>,
) -> bool {
    let target = finding.subject().split('#').next().unwrap_or_default();
    unchanged.contains(&root.join(finding.file()))
        && page_name(Path::new(target)).is_none_or(|name| !changed_names.contains(name))
}

/// What a file and its addresses have in common: `setup` for `setup.md` and `setup/index.html`.
fn page_name(path: &Path) -> Option<&str> {
    match path.file_stem()?.to_str()? {
        "index" | "_index" | "README" => path.parent()?.file_name()?.to_str(),
        stem => Some(stem),
    }
}
