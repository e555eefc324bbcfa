//! The files outside the site's folder on which a check depends, for `--watch`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::generator::{self, SUBFOLDERS};
use crate::model::paths;
use crate::project::Deployment;

/// The endings of generators' and hosts' configs, and of workflows.
const CONFIG_ENDINGS: [&str; 12] =
    ["toml", "yml", "yaml", "json", "jsonc", "js", "mjs", "cjs", "ts", "mts", "cts", "py"];

#[derive(Default)]
pub(crate) struct OutsideInputs {
    /// Folders whose every entry counts: those of mounts, and those behind symbolic links.
    served_folders: BTreeSet<PathBuf>,
    /// Files behind symbolic links, the host's rules, and the roots of mounts.
    files: BTreeSet<PathBuf>,
    /// Folders in which inference looks for configs.
    config_folders: BTreeSet<PathBuf>,
}

impl OutsideInputs {
    pub(super) fn of(deployment: &Deployment) -> Self {
        let root = deployment.site().root();
        let mut inputs = Self::default();
        for site in deployment.servers().map(|server| &server.site) {
            let folders = site.folders().iter().map(|folder| folder.real_path());
            let outside = folders.filter(|folder| !folder.starts_with(root));
            inputs.served_folders.extend(outside.map(Path::to_owned));
            let linked = site.files().filter(|&file| site.is_behind_symlink(file));
            inputs.files.extend(linked.map(|file| site.real_path(file)));
            inputs.files.insert(site.root().to_owned());
        }
        inputs.files.extend(deployment.own.host.rule_files.iter().map(|rules| rules.path.clone()));

        let above = paths::folders_up(root, &paths::current_folder());
        inputs.config_folders.extend(above.last().map(|top| top.join(".github/workflows")));
        inputs.config_folders.extend(above.iter().map(|&folder| folder.to_owned()));
        if let Some(parent) = root.parent() {
            inputs.config_folders.insert(parent.to_owned());
            inputs.config_folders.extend(SUBFOLDERS.map(|name| parent.join(name)));
        }
        let setups = generator::set_up_around(deployment.site().project_files(), root);
        inputs.files.extend(setups.map(|setup| setup.config.path));
        inputs
    }

    /// The folders to watch, each without those below it.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &Path> {
        let above_files = BTreeSet::from_iter(self.files.iter().filter_map(|file| file.parent()));
        let folders = self.served_folders.iter().chain(&self.config_folders);
        folders.map(PathBuf::as_path).chain(above_files)
    }

    /// Whether a change at this path can change the check.
    pub(crate) fn holds(&self, path: &Path) -> bool {
        let Some(folder) = path.parent() else { return false };
        self.files.contains(path)
            || self.served_folders.contains(folder)
            || self.config_folders.contains(folder) && may_be_config(path)
    }
}

fn may_be_config(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    path.extension().is_some_and(|ending| CONFIG_ENDINGS.iter().any(|known| ending == *known))
        || crate::host::is_config_name(name.as_encoded_bytes())
        || name == ".gitignore"
        || name == ".gitattributes"
}
