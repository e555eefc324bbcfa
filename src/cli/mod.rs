//! Flags, config, progress and exit status. Nothing outside this module prints.

mod args;
mod browser;
mod config;
mod console;
mod guard;
mod network;
mod output;
mod progress;
mod run;
mod settings;
mod values;
mod watch;

use std::process::ExitCode;
use std::time::Instant;

use clap::{ColorChoice, CommandFactory};

use self::args::Args;
use self::config::Config;
use self::settings::Settings;
use crate::{Error, Report};

const FOUND_ERRORS: u8 = 1;
const INCOMPLETE: u8 = 2;

/// The `linkproof` program.
pub fn run_command_line() -> ExitCode {
    let args = Args::from_command_line().unwrap_or_else(|usage| usage.exit());
    set_colour(args.color);
    run(args).unwrap_or_else(|error| {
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

fn run(args: Args) -> Result<ExitCode, Error> {
    let started = Instant::now();
    if args.man || args.completions.is_some() {
        return print_manual(args.completions).map(|()| ExitCode::SUCCESS);
    }
    let read_settings = || Settings::new(args.clone(), Config::read(args.config.as_deref())?);
    let mut settings = read_settings()?;
    set_colour(settings.color);
    let threads = rayon::ThreadPoolBuilder::new()
        .num_threads(settings.jobs.map_or(0, |jobs| jobs.get().into()));
    threads.build_global().map_err(|error| Error::new(format!("cannot start threads: {error}")))?;
    if settings.list_links {
        return Ok(status(&output::list_links(&settings)?));
    }
    let report = loop {
        guard::refuse_overwrites(&settings)?;
        let prober =
            settings.network.enabled.then(|| network::prober(&settings.network)).transpose()?;
        let setup = run::setup(&settings, prober.as_deref())?;
        match &settings.rename {
            Some(request) => break run::moving(&settings, &setup, request, started)?,
            None if !settings.watch => break run::once(&settings, &setup, started)?,
            None => watch::until_settings_change(&settings, &setup)?,
        }
        drop(setup);
        match read_settings() {
            Ok(changed) => settings = changed,
            Err(error) => console::error(&format!("{error}; the settings stay as they were")),
        }
    };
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
            clap_complete::generate(shell, &mut Args::command(), "linkproof", &mut script);
            out.write_all(&script)
        }
        None => clap_mangen::Man::new(Args::command()).render(out),
    })
}
