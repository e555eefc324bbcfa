//! `--watch`: checks again whenever a file changes, and shows what is new and what is mended.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::progress::Bar;
use super::settings::CliSettings;
use super::{config_file, console, guard, output};
use crate::model::paths;
use crate::session::{LiveCheck, Session};
use crate::{Error, Report};

/// Editors and generators write in bursts. A check starts after this long without an event.
const QUIET: Duration = Duration::from_millis(150);
/// How often a site that is gone is looked for.
const RETRY: Duration = Duration::from_millis(500);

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
                // The report's folder may be the very one that a generator is deleting.
                if let Err(error) =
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
        if touched.iter().any(|path| events.own_settings.contains(path)) {
            return Ok(());
        }
        // Another branch may have put a symbolic link or a tracked file where the report goes.
        guard::check_own_files(settings)?;
    }
}

/// The system's reports of changed files, less those that do not matter to the check.
struct FileEvents {
    watcher: RecommendedWatcher,
    receiver: Receiver<notify::Result<Event>>,
    root: PathBuf,
    /// A repository has folders that git ignores, which may be huge, so its folders are watched one by one.
    is_recursive: bool,
    /// The config and the baseline, or where they would be.
    own_settings: Vec<PathBuf>,
    /// The report and the cache, which linkproof writes itself.
    own_output: Vec<PathBuf>,
    /// The host's files of rules, which may lie above the site.
    rule_files: Vec<PathBuf>,
}

fn cannot_watch(error: notify::Error) -> Error {
    Error::new(format!("cannot watch the site: {error}"))
}

impl FileEvents {
    fn new(settings: &CliSettings, root: &Path) -> Result<Self, Error> {
        let (sender, receiver) = mpsc::channel();
        let config = settings.config.clone().unwrap_or_else(|| config_file::FILE_NAME.into());
        let baseline = settings.session.baseline.as_ref().map(|file| &file.path);
        let own_settings = baseline.into_iter().chain([&config]);
        let report = settings.printing.report_file.as_ref().map(|file| &file.path);
        let own_output = report.into_iter().chain(settings.cache());
        Ok(Self {
            watcher: notify::recommended_watcher(sender).map_err(cannot_watch)?,
            receiver,
            root: root.to_owned(),
            is_recursive: !settings.session.options.markdown,
            own_settings: own_settings.map(|path| paths::absolute(path)).collect(),
            own_output: own_output.map(|path| paths::absolute(path)).collect(),
            rule_files: Vec::new(),
        })
    }

    /// A watch ends with the folder that it is on, so this is called again for a new one.
    fn watch_site(&mut self) -> Result<(), Error> {
        let mode =
            if self.is_recursive { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        self.watcher.watch(&self.root, mode).map_err(cannot_watch)?;
        self.watch_above(
            [self.root.clone()].into_iter().chain(self.own_settings.clone()).collect(),
        );
        Ok(())
    }

    fn watch_folders_of(&mut self, check: &LiveCheck<'_>) {
        if !self.is_recursive {
            for folder in check.folders() {
                // A folder that has just vanished gives an event in the folder above.
                let _ = self.watcher.watch(folder, RecursiveMode::NonRecursive);
            }
        }
        self.rule_files = check.rule_files();
        self.watch_above(self.rule_files.clone());
    }

    /// Watches the folders that hold these paths, since a file that is replaced takes its own watch along.
    fn watch_above(&mut self, paths: Vec<PathBuf>) {
        for folder in paths
            .iter()
            .filter_map(|path| path.parent())
            .filter(|folder| !folder.starts_with(&self.root))
        {
            // The site itself is watched all the same.
            let _ = self.watcher.watch(folder, RecursiveMode::NonRecursive);
        }
    }

    fn matters(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_temporary =
            name.starts_with(".linkproof-") || name.ends_with(".swp") || name.ends_with(".swx");
        let in_site = path
            .strip_prefix(&self.root)
            .is_ok_and(|inside| inside.iter().all(|name| name != ".git"));
        let is_settings =
            self.own_settings.iter().chain(&self.rule_files).any(|known| known == path);
        (in_site || is_settings) && !is_temporary && !self.own_output.iter().any(|own| own == path)
    }

    /// Waits for a change and then for quiet, and returns the paths that were touched.
    /// With `is_polling`, it also returns now and then without one.
    fn next_burst(&self, is_polling: bool) -> Result<Vec<PathBuf>, Error> {
        let mut touched = BTreeSet::new();
        let mut deadline = is_polling.then(|| Instant::now() + RETRY);
        loop {
            let patience = deadline.map_or(Duration::MAX, |deadline| {
                deadline.saturating_duration_since(Instant::now())
            });
            let paths = match self.receiver.recv_timeout(patience) {
                Ok(Ok(event)) if event.kind.is_access() => continue,
                Ok(Ok(event)) if !event.need_rescan() => event.paths,
                // Events were lost, so anything may have changed.
                Ok(_) => vec![self.root.clone()],
                Err(RecvTimeoutError::Timeout) => return Ok(touched.into_iter().collect()),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::new("the system stopped reporting changes"));
                }
            };
            for path in paths.into_iter().filter(|path| self.matters(path)) {
                touched.insert(path);
                deadline = Some(Instant::now() + QUIET);
            }
        }
    }
}
