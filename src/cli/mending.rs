//! Applies fixes, and checks again to see what remains.

use foldhash::HashSet;
use rayon::prelude::*;

use super::settings::Settings;
use crate::fix::{self, Mended, Policy};
use crate::model::paths;
use crate::{Error, Failure, Finding, Report};

/// A guess can uncover a further fault, such as a moved page's renamed heading.
const ROUNDS: usize = 4;

pub(super) fn prepare(settings: &Settings, report: &mut Report) -> Vec<Mended> {
    let policy = Policy {
        guesses: settings.flags.unsafe_fixes,
        encoding: settings.encoding,
        sources: &settings.sources,
        staged: settings.flags.staged,
    };
    let fixes = fix::prepare(report, &policy);
    report.notices.extend(fixes.notices);
    fixes.files
}

/// Returns the findings that were mended, and leaves those that remain in `report`.
pub(super) fn apply(
    settings: &Settings,
    report: &mut Report,
    check: &dyn Fn() -> Result<Report, Error>,
) -> Result<Vec<Finding>, Error> {
    let mut fixed = Vec::new();
    for _ in 0..ROUNDS {
        let files = prepare(settings, report);
        let outcomes: Vec<_> = files.par_iter().map(Mended::write).collect();
        let (mut mended, mut failed) = <(HashSet<usize>, HashSet<usize>)>::default();
        let mut failures = Vec::new();
        for (file, outcome) in files.iter().zip(outcomes) {
            match outcome {
                Ok(()) => mended.extend(&file.findings),
                Err(error) => {
                    failed.extend(file.findings.iter().copied());
                    failures.push(Failure::new(
                        paths::relative(&file.path, &report.root),
                        format_args!("not fixed: {error}"),
                    ));
                    continue;
                }
            }
            if settings.flags.staged {
                let path = paths::relative(&file.path, &paths::current_folder());
                report
                    .notices
                    .push(format!("{path} is fixed in the working tree, and needs `git add`"));
            }
        }
        let is_mended =
            |(number, _): &(usize, &Finding)| mended.contains(number) && !failed.contains(number);
        fixed.extend(
            report
                .findings
                .iter()
                .enumerate()
                .filter(is_mended)
                .map(|(_, finding)| finding.clone()),
        );
        // What is staged stays as it was until it is added.
        let is_last = mended.is_empty() || settings.flags.staged;
        if !is_last {
            *report = check()?;
        }
        if is_last || !failures.is_empty() {
            report.failures.extend(failures);
            break;
        }
    }
    Ok(fixed)
}
