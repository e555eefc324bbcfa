//! The system's reports of changed files, less those that cannot matter to the check.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::RETRY;
use crate::Error;
use crate::cli::config_file;
use crate::cli::settings::CliSettings;
use crate::model::paths;
use crate::session::{LiveCheck, OutsideInputs};

/// Editors and generators write in bursts. A check starts after this long without an event.
const QUIET: Duration = Duration::from_millis(150);
/// A file that is still being written this long after its first event, as a log is, no longer
/// holds the check back.
const LONGEST_WRITE: Duration = Duration::from_millis(400);

pub(super) struct FileEvents {
    watcher: RecommendedWatcher,
    receiver: Receiver<notify::Result<Event>>,
    root: PathBuf,
    /// A repository has folders that git ignores, which may be huge, so its folders are watched one by one.
    is_recursive: bool,
    /// What is read before the check begins: the config, the baseline, the list of published
    /// URLs, and a symbolic link that leads to the site.
    own_settings: Vec<PathBuf>,
    /// The report and the cache, which linkproof writes itself.
    own_output: Vec<PathBuf>,
    outside: OutsideInputs,
}

fn cannot_watch(error: notify::Error) -> Error {
    Error::new(format!("cannot watch the site: {error}"))
}

impl FileEvents {
    pub(super) fn new(settings: &CliSettings, root: &Path) -> Result<Self, Error> {
        let (sender, receiver) = mpsc::channel();
        let options = &settings.session.options;
        let config = settings.config.clone().unwrap_or_else(|| config_file::FILE_NAME.into());
        let baseline = settings.session.baseline.as_ref().map(|file| &file.path);
        let links_to_root = options.root.ancestors().filter(|path| path.is_symlink());
        let own_settings = baseline.into_iter().chain([&config]).chain(&options.published);
        let own_settings = own_settings.map(PathBuf::as_path).chain(links_to_root);
        let report = settings.printing.report_file.as_ref().map(|file| &file.path);
        let own_output = report.into_iter().chain(settings.cache());
        Ok(Self {
            watcher: notify::recommended_watcher(sender).map_err(cannot_watch)?,
            receiver,
            root: root.to_owned(),
            is_recursive: !options.markdown,
            own_settings: own_settings.map(paths::absolute).collect(),
            own_output: own_output.map(|path| paths::absolute(path)).collect(),
            outside: OutsideInputs::default(),
        })
    }

    /// A watch ends with the folder that it is on, so this is called again for a new one.
    pub(super) fn watch_site(&mut self) -> Result<(), Error> {
        let mode =
            if self.is_recursive { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        // The old watch may be on a folder that has been renamed since.
        let _ = self.watcher.unwatch(&self.root);
        self.watcher.watch(&self.root, mode).map_err(cannot_watch)?;
        // A file that is replaced takes its own watch along, so the folder above it is watched.
        for path in [&self.root].into_iter().chain(&self.own_settings) {
            if let Some(folder) = path.parent().filter(|folder| !folder.starts_with(&self.root)) {
                let _ = self.watcher.watch(folder, RecursiveMode::NonRecursive);
            }
        }
        Ok(())
    }

    /// Adds the folders that only the check knows of. One that cannot be watched has just vanished,
    /// which gives an event in the folder above.
    pub(super) fn watch_folders_of(&mut self, check: &LiveCheck<'_>) {
        if !self.is_recursive {
            for folder in check.folders() {
                let _ = self.watcher.watch(folder, RecursiveMode::NonRecursive);
            }
        }
        self.outside = check.outside_inputs();
        for folder in self.outside.folders().filter(|folder| !folder.starts_with(&self.root)) {
            let _ = self.watcher.watch(folder, RecursiveMode::NonRecursive);
        }
    }

    pub(super) fn has_own_setting(&self, touched: &[PathBuf]) -> bool {
        touched.iter().any(|path| self.own_settings.contains(path))
    }

    fn matters(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_temporary =
            name.starts_with(".linkproof-") || name.ends_with(".swp") || name.ends_with(".swx");
        let is_input = match path.strip_prefix(&self.root) {
            Ok(inside) => inside.iter().all(|name| name != ".git"),
            Err(_) => self.outside.holds(path) || self.own_settings.iter().any(|it| it == path),
        };
        is_input && !is_temporary && !self.own_output.iter().any(|own| own == path)
    }

    /// Waits for a change and then for quiet, and returns the paths that were touched.
    /// With `is_polling`, it also returns now and then without one.
    pub(super) fn next_burst(&self, is_polling: bool) -> Result<Vec<PathBuf>, Error> {
        let mut first_events = BTreeMap::new();
        let mut deadline = is_polling.then(|| Instant::now() + RETRY);
        loop {
            let patience = deadline.map_or(Duration::MAX, |deadline| {
                deadline.saturating_duration_since(Instant::now())
            });
            if patience.is_zero() {
                return Ok(first_events.into_keys().collect());
            }
            let paths = match self.receiver.recv_timeout(patience) {
                Ok(Ok(event)) if event.kind.is_access() => continue,
                Ok(Ok(event)) if !event.need_rescan() => event.paths,
                // Events were lost, so anything may have changed.
                Ok(_) => vec![self.root.clone()],
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::new("the system stopped reporting changes"));
                }
            };
            for path in paths.into_iter().filter(|path| self.matters(path)) {
                if first_events.entry(path).or_insert_with(Instant::now).elapsed() < LONGEST_WRITE {
                    deadline = Some(Instant::now() + QUIET);
                }
            }
        }
    }
}
