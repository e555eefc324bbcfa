//! Flags, config, progress and exit status. Nothing outside this module prints.

mod args;
mod browser;
mod config;
mod config_file;
mod console;
mod guard;
mod import;
mod network;
mod output;
mod own_output;
mod progress;
mod settings;
mod statuses;
mod trust;
mod values;
mod watch;

use std::process::ExitCode;
use std::time::Instant;

use clap::{ColorChoice, CommandFactory};

use self::args::Args;
use self::browser::BrowserTable;
use self::progress::Bar;
use self::settings::{CliSettings, Task};
use crate::session::{Session, notice_if_most_errors_are_old};
use crate::{Error, Report};

const FOUND_ERRORS: u8 = 1;
const INCOMPLETE: u8 = 2;

/// The `linkproof` program.
pub fn run_command_line() -> ExitCode {
    let args = Args::from_command_line().unwrap_or_else(|usage| usage.exit());
    set_colour(args.color);
    run(&args).unwrap_or_else(|error| {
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

fn run(args: &Args) -> Result<ExitCode, Error> {
    let started = Instant::now();
    if args.man || args.completions.is_some() {
        print_manual(args.completions)?;
        return Ok(ExitCode::SUCCESS);
    }
    if !args.import.is_empty() {
        let config = import::config_for(&args.import)?;
        console::to_stdout(false, |out| out.write_all(config.as_bytes()))?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut settings = CliSettings::read(args)?;
    set_colour(settings.printing.color);
    rayon::ThreadPoolBuilder::new()
        .num_threads(settings.jobs.map_or(0, |jobs| jobs.get().into()))
        .build_global()
        .map_err(|error| Error::new(format!("cannot start threads: {error}")))?;
    if settings.sessions().any(|session| session.start_url.is_some()) {
        settings.crawl_sites(&Bar::new(settings.printing.quiet))?;
    }
    if let Some(status) = run_task(&settings, started)? {
        return Ok(status);
    }
    // Only `--watch` gets here, when its settings have changed. An error in them does not end the
    // program, since someone may have saved the config half typed.
    let mut last_error = None;
    loop {
        match CliSettings::read(args) {
            Ok(changed) => settings = changed,
            Err(_) if last_error.is_some() => {}
            Err(error) => console::error(&format!("{error}; the settings stay as they were")),
        }
        let error = run_task(&settings, started).err().map(|error| error.to_string());
        if let Some(message) = &error {
            if error != last_error {
                console::error(&format!("{message}; waiting for a change"));
            }
            std::thread::sleep(watch::RETRY);
        }
        last_error = error;
    }
}

/// The exit status, or `None` if `--watch` has seen the config or the baseline change.
fn run_task(settings: &CliSettings, started: Instant) -> Result<Option<ExitCode>, Error> {
    if let Task::ListLinks = settings.task {
        let mut status = ExitCode::SUCCESS;
        for session in settings.sessions() {
            if !output::list_links(settings, &session.options)?.failures.is_empty() {
                status = INCOMPLETE.into();
            }
        }
        return Ok(Some(status));
    }
    guard::check_own_files(settings)?;
    let prober = settings.external.as_ref().map(network::prober).transpose()?;
    let browsing = settings.browser.as_ref().map(BrowserTable::browsing).transpose()?;
    let mut session = Session::new(&settings.session, prober.as_deref(), browsing)?;
    let quiet = settings.printing.quiet;
    let outcome = match &settings.task {
        Task::Check(mode) => {
            let mut outcome = session.check(*mode, &Bar::new(quiet))?;
            if !quiet {
                let options = &settings.session.options;
                let notice = notice_if_most_errors_are_old(&outcome.report, options);
                outcome.report.notices.extend(notice);
            }
            for further in &settings.further_sessions {
                let browser = settings
                    .browser
                    .as_ref()
                    .filter(|_| !further.options.markdown && further.start_url.is_none());
                let browsing = browser.map(BrowserTable::browsing).transpose()?;
                let session = Session::new(further, prober.as_deref(), browsing)?;
                outcome.merge(session.check(*mode, &Bar::new(quiet))?);
            }
            outcome
        }
        Task::Move(request, mode) => session.move_path(request, *mode, &Bar::new(quiet))?,
        _ => {
            watch::until_settings_change(settings, &session)?;
            return Ok(None);
        }
    };
    output::print_outcome(settings, &outcome, started.elapsed())?;
    let status = exit_status(&outcome.report);
    // The process is about to end, which frees a large check faster than dropping it would.
    std::mem::forget(outcome);
    Ok(Some(status))
}

fn exit_status(report: &Report) -> ExitCode {
    if !report.failures.is_empty() {
        INCOMPLETE.into()
    } else if report.passed() {
        ExitCode::SUCCESS
    } else {
        FOUND_ERRORS.into()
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
