//! Flags, config, progress and exit status. Nothing outside this module prints.

mod config;
mod console;
mod flags;
mod mending;
mod network;
mod output;
mod progress;
mod settings;
mod values;

use std::process::ExitCode;
use std::time::Instant;

use clap::{ColorChoice, CommandFactory};

use self::flags::Flags;
use self::progress::Bar;
use self::settings::Settings;
use crate::report::View;
use crate::{Error, Report, check, site, sources};

const FOUND_ERRORS: u8 = 1;
const INCOMPLETE: u8 = 2;

/// The `linkproof` program.
pub fn run_command_line() -> ExitCode {
    let flags = Flags::from_command_line().unwrap_or_else(|usage| usage.exit());
    set_colour(flags.color);
    run(flags).unwrap_or_else(|error| {
        console::error(&error.to_string());
        INCOMPLETE.into()
    })
}

fn set_colour(choice: Option<ColorChoice>) {
    match choice {
        Some(ColorChoice::Always) => anstream::ColorChoice::Always.write_global(),
        Some(ColorChoice::Never) => anstream::ColorChoice::Never.write_global(),
        Some(ColorChoice::Auto) | None => {}
    }
}

fn run(flags: Flags) -> Result<ExitCode, Error> {
    let started = Instant::now();
    if flags.man || flags.completions.is_some() {
        return print_manual(flags.completions).map(|()| ExitCode::SUCCESS);
    }
    let settings = Settings::new(config::with_config(flags)?)?;
    let flags = &settings.flags;
    set_colour(flags.color);
    let threads =
        rayon::ThreadPoolBuilder::new().num_threads(flags.jobs.map_or(0, |jobs| jobs.get().into()));
    threads.build_global().map_err(|error| Error::new(format!("cannot start threads: {error}")))?;
    if flags.list_links {
        let report = output::list_links(&settings)?;
        output::notices(&settings, &View::new(&report, None, started.elapsed(), flags.quiet));
        return Ok(status(&report));
    }

    let mut baseline = settings.baseline()?;
    let prober = flags.external.then(|| network::prober(&flags.network)).transpose()?;
    let check = || {
        let mut report =
            check::check_with(&settings.options, &Bar::new(flags.quiet), prober.as_deref())?;
        sources::attach(&mut report, &settings.sources, settings.encoding);
        Ok(report)
    };
    let mut report = check()?;
    let patch = flags.diff.then(|| mending::prepare(&settings, &mut report));
    let fixed = (flags.fix && !flags.diff)
        .then(|| mending::apply(&settings, &mut report, &check))
        .transpose()?;
    report.notices.extend(prober.iter().flat_map(|prober| prober.notices()));
    let own_files = flags.config.iter().chain(baseline.as_ref().map(|baseline| &baseline.path));
    for path in own_files.filter(|path| flags.staged && site::is_unstaged(path)) {
        report.notices.push(format!(
            "{} is used as it is on disk, which is not what is staged",
            path.display()
        ));
    }
    if let Some(baseline) = &mut baseline {
        let covers = |rule| settings.covers(rule);
        if flags.update_baseline && !flags.diff {
            baseline.update(&mut report, &covers)?;
        }
        baseline.apply(&mut report, &covers);
    }

    let view = View::new(&report, fixed.as_deref(), started.elapsed(), flags.quiet);
    output::notices(&settings, &view);
    output::report(&settings, &view, patch.as_deref())?;
    let status = status(&report);
    // The process is about to end, which frees a large report faster than dropping it would.
    std::mem::forget(report);
    Ok(status)
}

fn status(report: &Report) -> ExitCode {
    match report.passed() {
        true => ExitCode::SUCCESS,
        false if report.failures.is_empty() => FOUND_ERRORS.into(),
        false => INCOMPLETE.into(),
    }
}

fn print_manual(shell: Option<clap_complete::Shell>) -> Result<(), Error> {
    console::to_stdout(false, |out| match shell {
        Some(shell) => {
            // `generate` would panic on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Flags::command(), "linkproof", &mut script);
            out.write_all(&script)
        }
        None => clap_mangen::Man::new(Flags::command()).render(out),
    })
}
