//! What a config may do when linkproof found it by itself.
//!
//! Anyone who opens a pull request can write such a config. So it starts no program, sends no
//! secret, reaches no private address and names no path outside the project. The user lifts these
//! limits by naming the file with `--config`.

use std::path::{Path, PathBuf};

use super::browser::BrowserTable;
use super::config_file::ConfigFile;
use super::network::ExternalTable;
use crate::Error;
use crate::model::paths;
use crate::site::boundary::ProjectBoundary;
use crate::site::own_file::{is_open_stream, is_windows_nul};

/// A report may go to these from any config, since no file is behind them.
const HARMLESS_OUTPUTS: [&str; 3] = ["/dev/stdout", "/dev/stderr", "/dev/null"];

/// A config that is a symbolic link out of the project is not read: an error would quote its lines.
pub(super) fn refuse_linked_config(file: &ConfigFile) -> Result<(), Error> {
    if is_open_stream(&file.path) {
        return Ok(());
    }
    let mut project = ProjectBoundary::around(file.folder());
    // A link in a folder such as `~/.config`, which is neither in git nor here, is the user's own.
    if file.is_named && paths::repository_root(project.root()).is_none() {
        project = ProjectBoundary::around(&paths::current_folder());
    }
    project.check_links(&file.path).map_err(|breach| {
        let cause = format_args!(
            "not read, as it is a symbolic link that {breach}; \
             if you trust the file behind it, pass its real path to --config"
        );
        Error::in_file(&file.path, cause)
    })
}

/// The limits on one config. Each method is called only for a key that takes effect in this run.
pub(super) struct ConfigTrust<'a> {
    /// The config and its project, if linkproof found the config by itself.
    found: Option<(&'a Path, ProjectBoundary)>,
}

impl<'a> ConfigTrust<'a> {
    pub(super) fn of(file: Option<&'a ConfigFile>) -> Self {
        let found = file.filter(|file| !file.is_named);
        Self { found: found.map(|file| (&*file.path, ProjectBoundary::around(file.folder()))) }
    }

    pub(super) fn is_limited(&self) -> bool {
        self.found.is_some()
    }

    /// Whether the config may have the files in this folder edited.
    pub(super) fn may_edit(&self, folder: &Path) -> bool {
        self.found.as_ref().is_none_or(|(_, project)| project.contains(folder))
    }

    /// Refuses a path that leaves the project. A path that is read is refused like one that is
    /// written, since a report quotes what was read.
    pub(super) fn check_path(&self, key: &str, path: &Path) -> Result<(), Error> {
        let Some((config, project)) = &self.found else { return Ok(()) };
        let is_harmless =
            HARMLESS_OUTPUTS.iter().any(|stream| path == Path::new(stream)) || is_windows_nul(path);
        if key == "output" && is_harmless {
            return Ok(());
        }
        match project.resolve(path) {
            Ok(_) => Ok(()),
            Err(breach) => {
                Err(refusal(config, &format!("`{key}` ({}) {breach}", paths::with_slashes(path))))
            }
        }
    }

    /// The flag's path, or else the key's.
    pub(super) fn choose_path(
        &self,
        key: &str,
        typed: Option<&PathBuf>,
        configured: Option<&PathBuf>,
    ) -> Result<Option<PathBuf>, Error> {
        if let (None, Some(path)) = (typed, configured) {
            self.check_path(key, path)?;
        }
        Ok(typed.or(configured).cloned())
    }

    /// The keys that shape every request, also those of a crawl.
    pub(super) fn check_requests(&self, table: &ExternalTable) -> Result<(), Error> {
        if !table.headers.is_empty() {
            self.refuse("`[external.headers]` would send environment variables to other sites")?;
        }
        if !table.insecure.is_empty() {
            self.refuse("`insecure` would accept any certificate")?;
        }
        Ok(())
    }

    pub(super) fn check_external(&self, table: &ExternalTable) -> Result<(), Error> {
        self.check_requests(table)?;
        if table.allow_private {
            self.refuse("`allow-private` would send requests to private addresses")?;
        }
        match &table.cache {
            Some(path) => self.check_path("cache", path),
            None => Ok(()),
        }
    }

    pub(super) fn check_browser(&self, table: &BrowserTable) -> Result<(), Error> {
        match &table.path {
            Some(path) => {
                self.refuse(&format!("`[browser] path` would start {}", paths::with_slashes(path)))
            }
            None => Ok(()),
        }
    }

    fn refuse(&self, danger: &str) -> Result<(), Error> {
        match &self.found {
            Some((config, _)) => Err(refusal(config, danger)),
            None => Ok(()),
        }
    }
}

fn refusal(config: &Path, danger: &str) -> Error {
    let advice = format!("if you trust this config, pass --config {}", paths::with_slashes(config));
    Error::in_file(config, format_args!("{danger}; {advice}"))
}

/// Hosts' and generators' configs say where the site is built, and they are the checkout's too.
pub(super) fn check_discovered_site(root: &Path, config: Option<&ConfigFile>) -> Result<(), Error> {
    if config.is_some_and(|file| ProjectBoundary::around(file.folder()).contains(root)) {
        return Ok(());
    }
    match ProjectBoundary::around(&paths::current_folder()).resolve(root) {
        Ok(_) => Ok(()),
        Err(breach) => Err(Error::in_file(
            root,
            format_args!(
                "the site seems to be here, but this path {breach}; \
                 to check it, name it: linkproof {}",
                paths::with_slashes(root)
            ),
        )),
    }
}

/// The project around the config or the current folder, if `subject` belongs to it.
/// `None` leaves it to the site's folder to say what the project is.
pub(super) fn project_folder(
    subject: &Path,
    config: Option<&ConfigFile>,
    is_discovered: bool,
) -> Option<PathBuf> {
    let current = paths::current_folder();
    let as_written = paths::join(&current, subject);
    let mut projects = Vec::new();
    if let Some(work_tree) = paths::repository_root(&current) {
        projects.push(ProjectBoundary::around(work_tree));
    } else if paths::repository_root(&as_written).is_none() {
        projects.extend(config.map(|file| ProjectBoundary::around(file.folder())));
        if is_discovered {
            projects.push(ProjectBoundary::around(&current));
        }
    }
    projects
        .into_iter()
        .find(|project| as_written.starts_with(project.root()) || project.contains(subject))
        .map(|project| project.root().to_owned())
}
