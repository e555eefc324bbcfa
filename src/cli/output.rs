//! Sends a report to standard output, to `--output` and to GitHub's step summary.

use std::fs::File;
use std::io::{IsTerminal, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anstyle::AnsiColor;

use super::console::{self, to_stdout};
use super::settings::Settings;
use crate::Finding;
use crate::edit::{Changes, write_patch};
use crate::model::paths;
use crate::model::wording::{count, grouped};
use crate::report::{Format, View, links, step_summary, visible};
use crate::site::{Site, atomic};
use crate::{Error, Report, check, project};

const MENDED_SHOWN: usize = 20;

/// All that a run has to show.
pub(super) struct Outcome<'a> {
    pub report: &'a Report,
    /// What `--fix` mended, if it was asked to.
    pub fixed: Option<&'a [Finding]>,
    /// It takes the report's place on standard output.
    pub patch: Option<Changes<'a>>,
    pub started: Instant,
}

pub(super) fn print(settings: &Settings, outcome: &Outcome<'_>) -> Result<(), Error> {
    let view = View::new(outcome.report, outcome.fixed, outcome.started.elapsed(), settings.quiet);
    notices(settings, &view);
    report(settings, &view, outcome.patch.as_ref())
}

/// For `--watch`: the findings that are `new` and `mended` since the report `before`, and the verdict.
/// The formats for programs get the whole report again.
pub(super) fn print_changes(
    settings: &Settings,
    outcome: &Outcome<'_>,
    before: &Report,
    [new, mended]: [Vec<Finding>; 2],
) -> Result<(), Error> {
    let (format, now) = (settings.stdout_format, outcome.report);
    if !format.is_styled() {
        return print(settings, outcome);
    }
    let notices =
        now.notices.iter().filter(|notice| !before.notices.contains(notice)).cloned().collect();
    let inferred = if now.inferred == before.inferred { Vec::new() } else { now.inferred.clone() };
    let changes = Report { findings: new, notices, inferred, ..now.without_findings() };
    let view = |report, quiet| View::new(report, None, outcome.started.elapsed(), quiet);
    notices_of_report(settings, &view(&changes, settings.quiet), None);
    to_stdout(true, |out| {
        let (green, red) =
            (AnsiColor::Green.on_default().bold(), AnsiColor::Red.on_default().bold());
        writeln!(out)?;
        for finding in mended.iter().take(MENDED_SHOWN) {
            writeln!(
                out,
                "{green}mended[{}]{green:#} {}",
                finding.rule(),
                visible(&format!("{}: {}", finding.file(), finding.subject()))
            )?;
        }
        format.write(out, &view(&changes, true))?;
        let (style, verdict) = if now.passed() { (green, "Passed") } else { (red, "Failed") };
        let [new, mended] = [changes.findings.len(), mended.len()].map(grouped);
        writeln!(
            out,
            "{style}{verdict}.{style:#} {new} new, {mended} mended. {}",
            view(now, false).summary()
        )
    })?;
    write_file(settings, &view(now, settings.quiet))
}

/// What goes to standard error before the report.
fn notices(settings: &Settings, view: &View<'_>) {
    let report = view.report;
    if settings.verbose {
        if let Some(config) = &settings.config {
            console::note(&format!("settings from {}", config.display()));
        }
        let scanned = report.readers.get(&None).copied().unwrap_or(0);
        let parsed = report.readers.values().sum::<usize>() - scanned;
        console::note(&format!(
            "the scanner read {}, and html5ever {}",
            count(scanned, "page"),
            count(parsed, "page")
        ));
        for (reason, &pages) in
            report.readers.iter().filter_map(|(reason, pages)| Some(((*reason)?, pages)))
        {
            console::note(&format!("html5ever read {} for {reason}", count(pages, "page")));
        }
    }
    notices_of_report(settings, view, settings.discovery.as_ref());
}

fn notices_of_report(settings: &Settings, view: &View<'_>, discovery: Option<&String>) {
    let report = view.report;
    if !settings.quiet {
        let inferred: Vec<_> =
            discovery.into_iter().chain(&report.inferred).map(String::as_str).collect();
        if !inferred.is_empty() {
            console::note(&format!("inferred {}", inferred.join("; ")));
        }
        report.notices.iter().for_each(|notice| console::note(&notice.to_string()));
    }
    for failure in &report.failures {
        console::error(&view.describe(failure, &view.current));
    }
}

fn report(settings: &Settings, view: &View<'_>, patch: Option<&Changes<'_>>) -> Result<(), Error> {
    let format = settings.stdout_format;
    let shown = match patch {
        Some(changes) => print_patch(view, changes),
        None => to_stdout(format.is_styled(), |out| format.write(out, view)),
    };
    if (patch.is_some() || format == Format::Concise) && !view.quiet {
        console::note(&view.summary());
    }
    write_file(settings, view)?;
    if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty())
        && format == Format::Github
        && patch.is_none()
        && let Err(error) = append_summary(path.as_ref(), view)
    {
        console::note(&format!("cannot write the step summary: {error}"));
    }
    shown
}

fn write_file(settings: &Settings, view: &View<'_>) -> Result<(), Error> {
    if let Some((path, format)) = &settings.output {
        let mut bytes = Vec::new();
        let written = format.write(&mut bytes, view).and_then(|()| match format.is_styled() {
            true => atomic::write(path, &anstream::adapter::strip_bytes(&bytes).into_vec()),
            false => atomic::write(path, &bytes),
        });
        written.map_err(|error| {
            Error::in_file(path, format_args!("cannot write the report: {error}"))
        })?;
    }
    Ok(())
}

fn append_summary(path: &Path, view: &View<'_>) -> std::io::Result<()> {
    let mut file = File::options().create(true).append(true).open(path)?;
    let used = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX / 2);
    file.write_all(step_summary(view, used).as_bytes())
}

fn print_patch(view: &View<'_>, changes: &Changes<'_>) -> Result<(), Error> {
    // `git apply` takes no path that climbs out of the folder that it runs in.
    let holds_all = |folder: &&Path| {
        changes.paths().iter().all(|(old, new)| old.starts_with(folder) && new.starts_with(folder))
    };
    let near = [&*view.current, &view.repository, &view.report.root];
    let folder =
        near.into_iter().chain(view.current.ancestors()).find(holds_all).unwrap_or(&view.current);
    if folder != view.current {
        console::note(&format!("apply the patch in {}", paths::relative(folder, &view.current)));
    }
    let is_terminal = std::io::stdout().is_terminal();
    to_stdout(false, |out| {
        let mut patch = Vec::new();
        write_patch(&mut patch, changes, folder)?;
        if !is_terminal {
            return out.write_all(&patch);
        }
        String::from_utf8_lossy(&patch)
            .lines()
            .try_for_each(|line| writeln!(out, "{}", visible(line)))
    })
}

pub(super) fn list_links(settings: &Settings) -> Result<Report, Error> {
    let (options, current) = (&settings.options, paths::current_folder());
    let root = project::root(options)?;
    let deployment =
        project::Deployment::new(Site::list(project::storage(&root, options)?, &root)?, options)?;
    let mut report = check::empty_report(&deployment);
    to_stdout(false, |out| {
        let mut written = Ok(());
        report.failures.extend(check::graph::list_links(&deployment, |file, found| {
            let path = paths::relative(&paths::join(&root, file), &current);
            if written.is_ok() {
                written = found.iter().try_for_each(|link| match settings.stdout_format {
                    Format::Json => links::write_json(out, file, link),
                    _ => links::write_text(out, &path, link),
                });
            }
        }));
        written
    })?;
    notices(settings, &View::new(&report, None, Duration::ZERO, settings.quiet));
    Ok(report)
}
