//! `--watch`: checks again whenever a file changes, and shows what is new and what is fixed.

mod events;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use self::events::FileEvents;
use super::progress::Bar;
use super::settings::CliSettings;
use super::{console, guard, output};
use crate::model::Format;
use crate::session::{FindingChanges, LiveCheck, Session};
use crate::{Error, Report};

/// How often a site that is gone is looked for, and settings that are wrong are read again.
pub(super) const RETRY: Duration = Duration::from_millis(500);

/// Returns when the config or the baseline changes, so that the caller can read them again.
pub(super) fn until_settings_change(
    settings: &CliSettings,
    session: &Session<'_>,
) -> Result<(), Error> {
    let root = crate::project::real_folder(&settings.session.options.root)?;
    let mut events = FileEvents::new(settings, &root)?;
    let mut live: Option<LiveCheck<'_>> = None;
    let mut shown: Option<Report> = None;
    let mut last_error = None;
    let mut touched = Vec::new();
    loop {
        let started = Instant::now();
        let has_changed = match &mut live {
            Some(check) if !touched.contains(&root) => check.update(&touched),
            _ => events.watch_site().and_then(|()| {
                live = Some(LiveCheck::start(session, &Bar::new(settings.printing.quiet))?);
                Ok(true)
            }),
        };
        match (has_changed, &live) {
            (Ok(true), Some(check)) => {
                events.watch_folders_of(check);
                let report = check.report()?;
                let is_repeat = last_error.is_none()
                    && shown.as_ref().is_some_and(|shown| !is_news(&touched, shown, &report));
                // The report's folder may be the very one that a generator is deleting.
                if !is_repeat
                    && let Err(error) =
                        output::print_update(settings, shown.as_ref(), &report, started.elapsed())
                {
                    console::error(&error.to_string());
                }
                shown = Some(report);
                last_error = None;
            }
            (Ok(_), _) => {}
            (Err(error), _) if shown.is_none() => return Err(error),
            // A generator may have deleted its output, and be about to write it again.
            (Err(error), _) => {
                let message = error.to_string();
                if last_error.as_ref() != Some(&message) {
                    console::note(&format!("{message}; waiting for a change"));
                }
                last_error = Some(message);
                live = None;
            }
        }
        touched = events.next_burst(live.is_none())?;
        if events.has_own_setting(&touched) {
            return Ok(());
        }
        // Another branch may have put a symbolic link or a tracked file where the report goes.
        guard::check_own_files(settings)?;
    }
}

/// Whether the change is worth a line. One to a file that is no document often changes nothing, and
/// that file may be the very log into which the line would go.
fn is_news(touched: &[PathBuf], shown: &Report, report: &Report) -> bool {
    let changes = FindingChanges::between(shown, report);
    !changes.new.is_empty()
        || !changes.gone.is_empty()
        || shown.counts != report.counts
        || shown.failures != report.failures
        || touched
            .iter()
            .any(|path| Format::of(path.as_os_str().as_encoded_bytes()) != Format::Other)
}
