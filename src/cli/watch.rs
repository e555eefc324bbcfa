//! `--watch`: checks again whenever a file changes, and shows what is new and what is mended.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::output::{self, Outcome};
use super::progress::Bar;
use super::settings::Settings;
use super::{console, run};
use crate::check::{Check, Setup};
use crate::model::paths;
use crate::{Error, Finding, Report};

/// Editors and generators write in bursts. A check starts after this long without an event.
const QUIET: Duration = Duration::from_millis(150);
/// How often a site that is gone is looked for.
const RETRY: Duration = Duration::from_millis(500);

/// The caller reads the config and the baseline again when one of them changes.
pub(super) fn until_settings_change(settings: &Settings, setup: &Setup<'_>) -> Result<(), Error> {
    let root = crate::project::real_folder(&settings.options.root)?;
    let mut events = Events::new(settings, &root)?;
    let (mut check, mut shown) = (None::<Check<'_>>, None::<Report>);
    let (mut touched, mut last_error) = (Vec::new(), None);
    loop {
        let started = Instant::now();
        let outcome = match &mut check {
            Some(check) if !touched.contains(&root) => check.update(&touched),
            _ => events
                .watch_site()
                .and_then(|()| Check::new(setup, &Bar::new(settings.quiet)))
                .map(|new| check = Some(new))
                .map(|()| true),
        };
        match (outcome, &check) {
            (Ok(true), Some(check)) => {
                events.watch_folders_of(check);
                let mut report = run::traced_report(settings, check);
                run::finish(settings, check, &mut report)?;
                // The report's folder may be the very one that a generator is deleting.
                if let Err(error) = show(settings, shown.as_ref(), &report, started) {
                    console::error(&error.to_string());
                }
                (shown, last_error) = (Some(report), None);
            }
            (Ok(_), _) => {}
            (Err(error), _) if shown.is_none() => return Err(error),
            // A generator may have deleted its output, and be about to write it again.
            (Err(error), _) => {
                if last_error.replace(error.to_string()) != Some(error.to_string()) {
                    console::note(&format!("{error}; waiting for a change"));
                }
                check = None;
            }
        }
        touched = events.next_burst(check.is_none())?;
        if touched.iter().any(|path| events.own_settings.contains(path)) {
            return Ok(());
        }
    }
}

fn show(
    settings: &Settings,
    before: Option<&Report>,
    now: &Report,
    started: Instant,
) -> Result<(), Error> {
    let outcome = Outcome { report: now, fixed: None, patch: None, started };
    match before {
        Some(before) => output::print_changes(
            settings,
            &outcome,
            before,
            [only_in(&now.findings, &before.findings), only_in(&before.findings, &now.findings)],
        ),
        None => output::print(settings, &outcome),
    }
}

/// The findings of `these` that `those` lack, wherever in their file they stand. Both are sorted by file.
fn only_in(these: &[Finding], mut those: &[Finding]) -> Vec<Finding> {
    let is_same_file =
        |a: &Finding, b: &Finding| Arc::ptr_eq(&a.origin, &b.origin) || a.file() == b.file();
    let mut only = Vec::new();
    for in_file in these.chunk_by(is_same_file) {
        let is_earlier = |other: &&Finding| {
            !is_same_file(other, &in_file[0]) && other.file() < in_file[0].file()
        };
        those = &those[those.iter().take_while(is_earlier).count()..];
        let others;
        (others, those) = those
            .split_at(those.iter().take_while(|other| is_same_file(other, &in_file[0])).count());
        // A file that was not scanned again has the very same findings.
        if others.len() == in_file.len()
            && others.iter().zip(in_file).all(|(a, b)| Arc::ptr_eq(&a.diagnosis, &b.diagnosis))
        {
            continue;
        }
        let mut known: HashMap<_, usize> = HashMap::default();
        others
            .iter()
            .for_each(|other| *known.entry((other.rule(), other.subject())).or_default() += 1);
        for finding in in_file {
            match known.get_mut(&(finding.rule(), finding.subject())).filter(|left| **left > 0) {
                Some(left) => *left -= 1,
                None => only.push(finding.clone()),
            }
        }
    }
    only
}

struct Events {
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

impl Events {
    fn new(settings: &Settings, root: &Path) -> Result<Self, Error> {
        let (sender, receiver) = mpsc::channel();
        let config = settings.config.clone().unwrap_or_else(|| super::config::FILE_NAME.into());
        let own_settings = [config, settings.baseline_path()].into_iter();
        let own_output =
            settings.output.iter().map(|output| &output.0).chain(&settings.network.cache);
        Ok(Self {
            watcher: notify::recommended_watcher(sender).map_err(cannot_watch)?,
            receiver,
            root: root.to_owned(),
            is_recursive: !settings.options.markdown,
            own_settings: own_settings.map(|path| paths::absolute(&path)).collect(),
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

    fn watch_folders_of(&mut self, check: &Check<'_>) {
        let site = check.deployment.site();
        for folder in site.folders().iter().filter(|_| !self.is_recursive) {
            // One that has just vanished gives an event in the folder above.
            let _ = self.watcher.watch(folder.real_path(), RecursiveMode::NonRecursive);
        }
        self.rule_files =
            check.deployment.own.host.rule_files.iter().map(|rules| rules.path.clone()).collect();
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
