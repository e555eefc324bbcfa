//! What Wrangler's settings say of a Worker's static files.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::Error;
use crate::extract::config::Config;
use crate::host::config_file::{HostConfigFile, below, read};
use crate::site::{ProjectFiles, Site};

pub(super) const TOML: HostConfigFile =
    HostConfigFile::of_project("wrangler.toml", published_folders);
pub(super) const JSON: HostConfigFile =
    HostConfigFile::of_project("wrangler.json", published_folders);
pub(super) const JSONC: HostConfigFile =
    HostConfigFile::of_project("wrangler.jsonc", published_folders);
pub(super) const FILES: [HostConfigFile; 3] = [TOML, JSON, JSONC];

fn published_folders(config: &Config, project: &Path, _: ProjectFiles<'_>) -> Vec<PathBuf> {
    let keys = ["pages_build_output_dir", "assets.directory", "site.bucket"];
    Vec::from_iter(keys.iter().find_map(|key| Some(below(project, config.text(key)?))))
}

#[derive(Default, Deserialize)]
pub(super) struct WranglerSettings {
    /// The Worker's script.
    pub main: Option<String>,
    pub assets: Option<WorkerAssets>,
    pub pages_build_output_dir: Option<String>,
}

#[derive(Default, Deserialize)]
pub(super) struct WorkerAssets {
    pub directory: Option<String>,
    pub html_handling: Option<String>,
    pub not_found_handling: Option<String>,
    /// True, false or a list of routes.
    run_worker_first: Option<Value>,
}

impl WorkerAssets {
    /// The routes that go to the script whether or not there is a file.
    pub(super) fn script_routes(&self) -> impl Iterator<Item = &str> {
        let routes = self.run_worker_first.as_ref().and_then(Value::as_array);
        routes.into_iter().flatten().filter_map(Value::as_str)
    }
}

/// The name and the path of the file that Wrangler takes: the nearest, and JSON before TOML.
pub(super) fn find(site: &Site) -> Option<(&'static str, PathBuf)> {
    let present = FILES.into_iter().filter_map(|file| Some((file.name, file.find(site)?)));
    present.max_by_key(|(_, path)| path.components().count())
}

pub(super) fn settings(site: &Site, path: &Path) -> Result<WranglerSettings, Error> {
    let config =
        Config::parse(path, &read(site, path)?).map_err(|cause| Error::in_file(path, cause))?;
    let settings = Option::<WranglerSettings>::deserialize(config.values());
    settings.map(Option::unwrap_or_default).map_err(|cause| Error::in_file(path, cause))
}
