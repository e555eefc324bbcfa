//! Sends a report to standard output, to `--output` and to GitHub's step summary.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::time::Duration;

use anstyle::{AnsiColor, Style};

use super::console::{self, to_stdout};
use super::settings::{CliSettings, ReportFile};
use crate::edit::{EditPlan, write_diff};
use crate::model::paths;
use crate::model::wording::{count, grouped};
use crate::report::{ReportFormat, View, links, step_summary, visible};
use crate::session::{self, FindingChanges, SessionOutcome};
use crate::site::atomic;
use crate::{Error, Options, Report};

const GONE_FINDINGS_SHOWN: usize = 20;
const GREEN: Style = AnsiColor::Green.on_default().bold();
const RED: Style = AnsiColor::Red.on_default().bold();

/// Planned edits are printed as a patch, which takes the report's place on standard output.
pub(super) fn print_outcome(
    settings: &CliSettings,
    outcome: &SessionOutcome<'_>,
    elapsed: Duration,
) -> Result<(), Error> {
    let fixed = outcome.fixed.as_deref();
    let view = View::new(&outcome.report, fixed, elapsed, settings.printing.quiet);
    print_view(settings, &view, outcome.planned.as_ref())
}

/// For `--watch`: the findings that are new and gone since the report `before`, and the verdict.
/// The first report is printed whole, and so is each one in a format for programs.
pub(super) fn print_update(
    settings: &CliSettings,
    before: Option<&Report>,
    now: &Report,
    elapsed: Duration,
) -> Result<(), Error> {
    let format = settings.printing.stdout_format;
    let whole = View::new(now, None, elapsed, settings.printing.quiet);
    let before = match before {
        Some(before) if format.is_styled() => before,
        _ => return print_view(settings, &whole, None),
    };
    let FindingChanges { new, gone } = FindingChanges::between(before, now);
    let mut news = Report { findings: new, ..now.without_findings() };
    news.notices.retain(|notice| !before.notices.contains(notice));
    if news.inferred == before.inferred {
        news.inferred.clear();
    }
    let news_view = View::new(&news, None, elapsed, true);
    print_notices(settings, &news_view, None);
    to_stdout(true, |out| {
        writeln!(out)?;
        for finding in gone.iter().take(GONE_FINDINGS_SHOWN) {
            let place = format!("{}: {}", finding.file(), finding.subject());
            writeln!(out, "{GREEN}fixed[{}]{GREEN:#} {}", finding.rule(), visible(&place))?;
        }
        format.write(out, &news_view)?;
        let (style, verdict) = if now.passed() { (GREEN, "Passed") } else { (RED, "Failed") };
        writeln!(
            out,
            "{style}{verdict}.{style:#} {} new, {} fixed. {}",
            grouped(news.findings.len()),
            grouped(gone.len()),
            whole.summary()
        )
    })?;
    write_report_file(settings, &whole)
}

fn print_view(
    settings: &CliSettings,
    view: &View<'_>,
    planned: Option<&EditPlan>,
) -> Result<(), Error> {
    print_details(settings, view.report);
    print_notices(settings, view, settings.discovery.as_ref());
    let format = settings.printing.stdout_format;
    // The files are written even if standard output fails.
    let printed = match planned {
        Some(planned) => print_patch(view, planned),
        None => to_stdout(format.is_styled(), |out| format.write(out, view)),
    };
    if (planned.is_some() || format == ReportFormat::Concise) && !view.quiet {
        console::note(&view.summary());
    }
    write_report_file(settings, view)?;
    if format == ReportFormat::Github
        && planned.is_none()
        && let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY")
        && !path.is_empty()
        && let Err(error) = append_step_summary(path.as_ref(), view)
    {
        console::note(&format!("cannot write the step summary: {error}"));
    }
    printed
}

/// What `--verbose` adds.
fn print_details(settings: &CliSettings, report: &Report) {
    if !settings.printing.verbose {
        return;
    }
    if let Some(config) = &settings.config {
        console::note(&format!("settings from {}", paths::with_slashes(config)));
    }
    let scanned = report.readers.get(&None).copied().unwrap_or(0);
    let parsed = report.readers.values().sum::<usize>() - scanned;
    console::note(&format!(
        "the scanner read {}, and html5ever {}",
        count(scanned, "page"),
        count(parsed, "page")
    ));
    for (reason, &pages) in &report.readers {
        if let Some(reason) = reason {
            console::note(&format!("html5ever read {} for {reason}", count(pages, "page")));
        }
    }
}

/// Prints what was inferred, the notices and the failures on standard error.
fn print_notices(settings: &CliSettings, view: &View<'_>, discovery: Option<&String>) {
    let report = view.report;
    if !settings.printing.quiet {
        let inferred: Vec<_> =
            discovery.into_iter().chain(&report.inferred).map(String::as_str).collect();
        if !inferred.is_empty() {
            console::note(&format!("inferred {}", inferred.join("; ")));
        }
        for notice in &report.notices {
            console::note(&notice.to_string());
        }
    }
    for failure in &report.failures {
        console::error(&view.describe(failure, &view.current));
    }
}

fn write_report_file(settings: &CliSettings, view: &View<'_>) -> Result<(), Error> {
    let Some(file) = &settings.printing.report_file else { return Ok(()) };
    write_without_colours(file, view).map_err(|error| {
        Error::in_file(&file.path, format_args!("cannot write the report: {error}"))
    })
}

fn write_without_colours(file: &ReportFile, view: &View<'_>) -> io::Result<()> {
    let mut bytes = Vec::new();
    file.format.write(&mut bytes, view)?;
    if file.format.is_styled() {
        bytes = anstream::adapter::strip_bytes(&bytes).into_vec();
    }
    atomic::write(&file.path, &bytes)
}

fn append_step_summary(path: &Path, view: &View<'_>) -> io::Result<()> {
    let mut file = File::options().create(true).append(true).open(path)?;
    let used = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX / 2);
    file.write_all(step_summary(view, used).as_bytes())
}

fn print_patch(view: &View<'_>, changes: &EditPlan) -> Result<(), Error> {
    let folder = patch_folder(view, changes);
    if folder != view.current {
        console::note(&format!("apply the patch in {}", paths::relative(folder, &view.current)));
    }
    let is_terminal = io::stdout().is_terminal();
    to_stdout(false, |out| {
        let mut patch = Vec::new();
        write_diff(&mut patch, changes, folder)?;
        if !is_terminal {
            return out.write_all(&patch);
        }
        // A page's control characters must not reach the terminal.
        for line in String::from_utf8_lossy(&patch).lines() {
            writeln!(out, "{}", visible(line))?;
        }
        Ok(())
    })
}

/// The nearest folder that holds every changed file, since `git apply` takes no path with `..`.
fn patch_folder<'a>(view: &'a View<'_>, changes: &EditPlan) -> &'a Path {
    let changed = changes.paths();
    let nearby = [&*view.current, &view.repository, &view.report.root];
    let mut candidates = nearby.into_iter().chain(view.current.ancestors());
    candidates
        .find(|folder| {
            changed.iter().all(|(old, new)| old.starts_with(folder) && new.starts_with(folder))
        })
        .unwrap_or(&view.current)
}

pub(super) fn list_links(settings: &CliSettings, options: &Options) -> Result<Report, Error> {
    let current = paths::current_folder();
    let mut out = console::Stdout::new(false);
    let mut written = Ok(());
    let report = session::list_links(options, |file, path, found| {
        let path = paths::relative(path, &current);
        if written.is_ok() {
            written = found.iter().try_for_each(|link| match settings.printing.stdout_format {
                ReportFormat::Json => links::write_json(out.writer(), file, link),
                _ => links::write_text(out.writer(), &path, link),
            });
        }
    })?;
    out.finish(written)?;
    print_details(settings, &report);
    let view = View::new(&report, None, Duration::ZERO, settings.printing.quiet);
    print_notices(settings, &view, settings.discovery.as_ref());
    Ok(report)
}
