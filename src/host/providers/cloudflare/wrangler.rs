//! What Wrangler's settings say of a Worker's static files.

use std::path::{Path, PathBuf};

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::{CollectOptions, ParseOptions};
use serde::Deserialize;

use crate::Error;
use crate::extract::config::Config;
use crate::extract::data;
use crate::host::config_file::{HostConfigFile, below, read};
use crate::model::place::at_line;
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
    run_worker_first: Option<toml::Value>,
}

impl WorkerAssets {
    /// The routes that go to the script whether or not there is a file.
    pub(super) fn script_routes(&self) -> impl Iterator<Item = &str> {
        let routes = self.run_worker_first.as_ref().and_then(toml::Value::as_array);
        routes.into_iter().flatten().filter_map(toml::Value::as_str)
    }
}

/// The name and the path of the file that Wrangler takes: the nearest, and JSON before TOML.
pub(super) fn find(site: &Site) -> Option<(&'static str, PathBuf)> {
    let present = FILES.into_iter().filter_map(|file| Some((file.name, file.find(site)?)));
    present.max_by_key(|(_, path)| path.components().count())
}

pub(super) fn settings(site: &Site, path: &Path) -> Result<WranglerSettings, Error> {
    let text = read(site, path)?;
    let is_toml = path.extension().is_some_and(|extension| extension == "toml");
    let settings = if is_toml { data::toml(&text) } else { from_json(&text) };
    settings.map_err(|cause| Error::in_file(path, cause))
}

/// Wrangler takes comments and trailing commas in `.json` too.
fn from_json(text: &str) -> Result<WranglerSettings, String> {
    let parsed =
        jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default())
            .map_err(|error| at_line(text, error.range().start, error.kind()))?;
    let Some(Value::Object(top)) = parsed.value else { return Ok(WranglerSettings::default()) };
    let assets = top.get_object("assets").map(|assets| WorkerAssets {
        directory: string(assets, "directory"),
        html_handling: string(assets, "html_handling"),
        not_found_handling: string(assets, "not_found_handling"),
        run_worker_first: assets.get_array("run_worker_first").map(|routes| {
            let routes = routes.elements.iter().filter_map(Value::as_string_lit);
            Vec::from_iter(routes.map(|route| &*route.value)).into()
        }),
    });
    let pages_build_output_dir = string(&top, "pages_build_output_dir");
    Ok(WranglerSettings { main: string(&top, "main"), assets, pages_build_output_dir })
}

fn string(object: &Object<'_>, key: &str) -> Option<String> {
    Some(object.get_string(key)?.value.to_string())
}
