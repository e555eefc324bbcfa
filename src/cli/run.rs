//! One check from the command line: its report, its fixes and its baseline.

use std::sync::Arc;
use std::time::Instant;

use super::console;
use super::output::{self, Outcome};
use super::progress::Bar;
use super::settings::{Edits, Settings};
use crate::check::{Check, Setup};
use crate::edit::moving::{self, Move};
use crate::edit::{self, Changes, Policy};
use crate::model::{Notice, Prober, paths};
use crate::report::Format;
use crate::site::{self, Disk};
use crate::{Error, Report, project, sources};

pub(super) fn setup<'a>(
    settings: &'a Settings,
    prober: Option<&'a dyn Prober>,
) -> Result<Setup<'a>, Error> {
    let mut setup = Setup::new(&settings.options)?;
    setup.prober = prober;
    setup.browsing = settings.browser.browsing()?;
    setup.filter.baseline = settings.read_baseline()?;
    Ok(setup)
}

/// The check's report, with each finding traced to its source.
pub(super) fn traced_report(settings: &Settings, check: &Check<'_>) -> Report {
    let mut report = check.report();
    let storage = check.overlay.over(Arc::new(Disk));
    sources::trace(&mut report, &storage, &settings.sources, check.deployment.reading.encoding);
    report
}

pub(super) fn once(
    settings: &Settings,
    setup: &Setup<'_>,
    started: Instant,
) -> Result<Report, Error> {
    let mut check = Check::new(setup, &Bar::new(settings.quiet))?;
    let mut report = traced_report(settings, &check);
    let traced = |check: &Check<'_>| traced_report(settings, check);
    let policy = Policy { safety: settings.safety, sources: &settings.sources, traced: &traced };
    let has_count_line = !settings.quiet
        && settings.formats().any(|format| matches!(format, Format::Text | Format::Github));
    let is_wanted = match settings.edits {
        Edits::Count => {
            has_count_line
                && report
                    .findings
                    .iter()
                    .any(|finding| finding.is_certain() && !finding.is_in_baseline)
        }
        Edits::Print | Edits::Write => true,
    };
    let mending = is_wanted.then(|| edit::mend(&mut check, &policy)).transpose()?;

    let mut fixed = None;
    if let Some(mending) = mending.as_ref().filter(|_| settings.edits != Edits::Count) {
        if settings.edits == Edits::Write {
            let (mended, failures) = mending.write(&mut check)?;
            // What is staged stays as it was until it is added.
            if settings.options.staged {
                let current = paths::current_folder();
                let written = mending
                    .draft
                    .paths()
                    .filter(|_| failures.is_empty())
                    .map(|path| paths::relative(path, &current));
                report.notices.extend(written.map(|file| Notice::FixNotStaged { file }));
            } else if !mended.is_empty() {
                check.browse_again(&Bar::new(settings.quiet));
                report = traced(&check);
            }
            if let Some(generator) = check
                .deployment
                .generator
                .filter(|generator| generator.hydrates && !mended.is_empty())
            {
                report.notices.push(Notice::FixNeedsRebuild { generator: generator.name });
            }
            report.failures.extend(failures);
            fixed = Some(mended);
        }
        report.notices.extend_from_slice(&mending.notices);
    }
    finish(settings, &check, &mut report)?;
    report.mendable = mending.as_ref().map_or(0, |mending| mending.count_in(&report));
    let no_moves = Default::default();
    let patch = mending
        .as_ref()
        .filter(|_| settings.edits == Edits::Print)
        .map(|mending| Changes { draft: &mending.draft, moves: &no_moves });
    output::print(settings, &Outcome { report: &report, fixed: fixed.as_deref(), patch, started })?;
    // The process is about to end, which frees a large graph faster than dropping it would.
    std::mem::forget(check);
    Ok(report)
}

pub(super) fn moving(
    settings: &Settings,
    setup: &Setup<'_>,
    request: &Move,
    started: Instant,
) -> Result<Report, Error> {
    let (root, current) = (project::root(&settings.options)?, paths::current_folder());
    let [from, to] = [&request.from, &request.to].map(|path| paths::relative(path, &current));
    if settings.edits == Edits::Write && moving::finish_interrupted(&root, request)? {
        console::note(&format!("finished the interrupted move of {from} to {to}"));
        let setup = self::setup(settings, None)?;
        let check = Check::new(&setup, &Bar::new(settings.quiet))?;
        let mut report = check.report();
        finish(settings, &check, &mut report)?;
        return output::print(
            settings,
            &Outcome { report: &report, fixed: None, patch: None, started },
        )
        .map(|()| report);
    }
    let mut moved =
        moving::plan(Check::new(setup, &Bar::new(settings.quiet))?, request, settings.safety)?;
    let mut report = moved.report()?;
    if settings.edits == Edits::Write {
        moved.write()?;
        let files = moved.draft.paths().count();
        report.notices.insert(
            0,
            Notice::Moved { from: from.to_string(), to: to.to_string(), links: moved.links, files },
        );
    }
    set_aside_accepted(&mut report);
    let patch = (settings.edits == Edits::Print)
        .then_some(Changes { draft: &moved.draft, moves: &moved.files });
    output::print(settings, &Outcome { report: &report, fixed: None, patch, started })?;
    Ok(report)
}

/// Adds the run's own notices, and takes out the findings that the baseline accepts.
pub(super) fn finish(
    settings: &Settings,
    check: &Check<'_>,
    report: &mut Report,
) -> Result<(), Error> {
    let setup = check.setup;
    report.notices.extend_from_slice(&settings.notices);
    report.notices.extend(setup.prober.iter().flat_map(|prober| prober.notices()));
    let own_files =
        settings.config.iter().chain(setup.filter.baseline.as_ref().map(|baseline| &baseline.path));
    for path in own_files.filter(|path| settings.options.staged && site::is_unstaged(path)) {
        report.notices.push(Notice::NotAsStaged { path: path.clone() });
    }
    match &setup.filter.baseline {
        Some(baseline) if settings.update_baseline => baseline.update(check, report)?,
        Some(baseline) => baseline.note_stale_entries(check, report),
        None => {}
    }
    set_aside_accepted(report);
    Ok(())
}

fn set_aside_accepted(report: &mut Report) {
    let before = report.findings.len();
    report.findings.retain(|finding| !finding.is_in_baseline);
    report.counts.baselined = before - report.findings.len();
}
