//! `linkproof.toml`. Its keys are the flags' names.

use std::collections::BTreeMap;
use std::num::NonZeroU8;
use std::path::{Path, PathBuf};

use clap::ColorChoice;
use serde::Deserialize;

use super::browser::BrowserTable;
use super::values::{self, Level, Network, RuleName};
use crate::Error;
use crate::extract::data;
use crate::model::{Ignore, Mount, Parser, paths};
use crate::report::Format;

pub(super) const FILE_NAME: &str = "linkproof.toml";

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Config {
    /// The file that was read.
    #[serde(skip)]
    pub path: Option<PathBuf>,
    pub root: Option<PathBuf>,
    pub base_url: Option<String>,
    #[serde(deserialize_with = "values::host")]
    pub host: Option<String>,
    pub clean_urls: bool,
    pub index: Vec<String>,
    pub mount: Vec<Mount>,
    pub encoding: Option<String>,
    pub markdown: bool,
    pub flavor: Option<String>,
    pub staged: bool,
    pub published: Option<PathBuf>,
    #[serde(deserialize_with = "values::network")]
    pub external: Network,
    pub browser: BrowserTable,

    pub error: Vec<RuleName>,
    pub warn: Vec<RuleName>,
    pub allow: Vec<RuleName>,
    pub rules: BTreeMap<RuleName, Level>,
    pub strict: bool,
    pub ignore: Vec<Ignore>,
    pub exclude: Vec<String>,
    pub baseline: Option<PathBuf>,
    /// Read so that older configs open, and never obeyed.
    pub update_baseline: bool,

    pub sources: Vec<PathBuf>,
    pub fix: bool,
    pub diff: bool,
    pub unsafe_fixes: bool,

    pub format: Option<Format>,
    pub output: Option<PathBuf>,
    pub list_links: bool,
    #[serde(deserialize_with = "values::color")]
    pub color: Option<ColorChoice>,
    pub quiet: bool,
    pub verbose: bool,
    pub parser: Option<Parser>,
    pub jobs: Option<NonZeroU8>,
}

impl Config {
    /// The file that is `named`, or else the nearest. Its paths are made to start from the current folder.
    pub(super) fn read(named: Option<&Path>) -> Result<Self, Error> {
        let Some(path) = named.map(Path::to_owned).or_else(nearest) else {
            return Ok(Self::default());
        };
        let mut config: Self =
            data::toml(&data::read(&path)?).map_err(|cause| Error::in_file(&path, cause))?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let single = [
            &mut config.root,
            &mut config.published,
            &mut config.baseline,
            &mut config.output,
            &mut config.external.cache,
        ];
        let mounts = config.mount.iter_mut().map(|mount| &mut mount.folder);
        for path in single.into_iter().flatten().chain(&mut config.sources).chain(mounts) {
            *path = folder.join(&*path);
            // `""` is the config's folder, which has no name if it is the current one.
            if path.as_os_str().is_empty() {
                path.push(".");
            }
        }
        config.browser.start_from(folder);
        Ok(Self { path: Some(path), ..config })
    }

    /// The levels that it sets. Of several for one rule, the last counts.
    pub(super) fn levels(&self) -> Vec<(RuleName, Level)> {
        let lists =
            [(&self.error, Level::Error), (&self.warn, Level::Warn), (&self.allow, Level::Off)];
        let listed = lists
            .into_iter()
            .flat_map(|(rules, level)| rules.iter().map(move |&rule| (rule, level)));
        listed.chain(self.rules.clone()).collect()
    }
}

/// Relative to the current folder, as messages should name it.
fn nearest() -> Option<PathBuf> {
    let current = paths::current_folder();
    let folders = paths::folders_up(&current, Path::new(""));
    let path = folders.iter().map(|folder| folder.join(FILE_NAME)).find(|path| path.is_file())?;
    Some(paths::relative(&path, &current).into())
}
