//! The files that a host takes its settings from. Each host declares its own.

use std::path::{Path, PathBuf};

use crate::Error;
use crate::extract::config::Config;
use crate::model::paths;
use crate::site::{ProjectFiles, Site};

/// Several hosts read this file, each in its own dialect.
pub(super) const REDIRECTS: HostConfigFile = HostConfigFile::in_root("_redirects").with_rules();
pub(super) const HEADERS: HostConfigFile = HostConfigFile::in_root("_headers");

/// Takes a config and the folder that it is in, and gives folders that the config names.
pub(super) type NamedFolders = fn(&Config, &Path, ProjectFiles<'_>) -> Vec<PathBuf>;

pub(super) struct HostConfigFile {
    pub name: &'static str,
    /// It may also lie in a folder above the site's root.
    pub may_be_above: bool,
    /// It can hold redirects, so the user is told when the chosen host does not read it.
    pub has_rules: bool,
    /// The folders that the host publishes, if the file can name them.
    pub published_folders: Option<NamedFolders>,
    /// The folders in which the host runs the build, if the file can name them.
    pub build_folders: Option<NamedFolders>,
}

impl HostConfigFile {
    pub(super) const fn in_root(name: &'static str) -> Self {
        Self {
            name,
            may_be_above: false,
            has_rules: false,
            published_folders: None,
            build_folders: None,
        }
    }

    /// A config of the whole project, which lies in the site's root or above it.
    pub(super) const fn of_project(name: &'static str, published_folders: NamedFolders) -> Self {
        Self {
            may_be_above: true,
            published_folders: Some(published_folders),
            ..Self::in_root(name)
        }
    }

    pub(super) const fn with_rules(self) -> Self {
        Self { has_rules: true, ..self }
    }

    /// Where the file is, if the site has it.
    pub(super) fn find(&self, site: &Site) -> Option<PathBuf> {
        if self.may_be_above {
            return nearest(site, self.name);
        }
        let path = site.root().join(self.name);
        site.project_files().is_file(&path).then_some(path)
    }

    /// The file's name, if the site has the file and `marker` is in its text.
    /// A file that cannot be read counts, so that loading the host reports why.
    pub(super) fn name_if_it_holds(&self, site: &Site, marker: &str) -> Option<&'static str> {
        let text = read(site, &self.find(site)?);
        text.map_or(true, |text| text.contains(marker)).then_some(self.name)
    }
}

/// The nearest file of this name, in the site's root or above it.
pub(super) fn nearest(site: &Site, name: &str) -> Option<PathBuf> {
    let root = site.root();
    let current = paths::current_folder();
    let top = if root.starts_with(&current) { &current } else { root.parent().unwrap_or(root) };
    let mut paths = paths::folders_up(root, top).into_iter().map(|folder| folder.join(name));
    paths.find(|path| site.project_files().is_file(path))
}

/// Where the host builds: in the folder of its `config`, or else in the repository's root.
pub(super) fn project_folder<'a>(site: &'a Site, config: Option<&'a Path>) -> &'a Path {
    let folder = config.and_then(Path::parent).or_else(|| paths::repository_root(site.root()));
    folder.unwrap_or(site.root())
}

/// The text of a config. A file that is not there is empty.
pub(super) fn read(site: &Site, path: &Path) -> Result<String, Error> {
    Ok(site.project_files().text(path)?.unwrap_or_default())
}

/// A path that a config in `folder` gives. To a host, `/dist` lies in the project too.
pub(super) fn below(folder: &Path, path: &str) -> PathBuf {
    paths::join(folder, path.trim_start_matches('/'))
}
