//! `linkproof.toml`. Its keys are the flags' names.

use std::collections::BTreeMap;
use std::num::NonZeroU8;
use std::path::{Path, PathBuf};

use clap::ColorChoice;
use serde::Deserialize;

use super::browser::BrowserTable;
use super::config_file::ConfigFile;
use super::network::{self, ExternalTable};
use super::values::{self, RuleLevel, RuleName};
use crate::model::{Ignore, MountOption, Notice, Parser};
use crate::report::ReportFormat;
use crate::site::DiskSpeller;

/// What a config says, before the flags are laid over it.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct ConfigKeys {
    /// The file that was read.
    #[serde(skip)]
    pub file: Option<ConfigFile>,
    pub root: Option<PathBuf>,
    pub base_url: Option<String>,
    #[serde(deserialize_with = "values::host")]
    pub host: Option<String>,
    pub clean_urls: bool,
    pub index: Vec<String>,
    pub mount: Vec<MountOption>,
    pub encoding: Option<String>,
    pub markdown: bool,
    pub flavor: Option<String>,
    pub staged: bool,
    pub published: Option<PathBuf>,
    #[serde(deserialize_with = "network::flag_or_table")]
    pub external: ExternalTable,
    pub browser: BrowserTable,

    pub error: Vec<RuleName>,
    pub warn: Vec<RuleName>,
    pub allow: Vec<RuleName>,
    pub rules: BTreeMap<RuleName, RuleLevel>,
    pub strict: bool,
    pub ignore: Vec<Ignore>,
    pub exclude: Vec<String>,
    pub baseline: Option<PathBuf>,

    pub sources: Vec<PathBuf>,
    pub fix: bool,
    pub unsafe_fixes: bool,

    pub format: Option<ReportFormat>,
    pub output: Option<PathBuf>,
    #[serde(deserialize_with = "values::color")]
    pub color: Option<ColorChoice>,
    pub quiet: bool,
    pub verbose: bool,
    pub parser: Option<Parser>,
    pub jobs: Option<NonZeroU8>,

    // These work only as flags. They are read so that a config which has them still opens.
    pub update_baseline: bool,
    pub diff: bool,
    pub list_links: bool,
}

impl ConfigKeys {
    /// Makes each path start from the current folder. As written, they start from the config's `folder`.
    pub(super) fn start_paths_from(&mut self, folder: &Path) {
        let single = [
            &mut self.root,
            &mut self.published,
            &mut self.baseline,
            &mut self.output,
            &mut self.external.cache,
        ];
        let mounts = self.mount.iter_mut().map(|mount| &mut mount.folder);
        for path in single.into_iter().flatten().chain(&mut self.sources).chain(mounts) {
            *path = folder.join(&*path);
            // `""` is the config's folder, which has no name if it is the current one.
            if path.as_os_str().is_empty() {
                path.push(".");
            }
        }
        self.browser.start_from(folder);
    }

    /// Forgives a path in a spelling that only this disk opens, and says so.
    pub(super) fn respell_paths(&mut self, notices: &mut Vec<Notice>) {
        let mut speller = DiskSpeller::default();
        let single = [&mut self.root, &mut self.published, &mut self.baseline];
        let mounts = self.mount.iter_mut().map(|mount| &mut mount.folder);
        for path in single.into_iter().flatten().chain(&mut self.sources).chain(mounts) {
            let written = path.clone();
            if speller.respell(path) {
                notices.push(Notice::MisspelledPath { written, on_disk: path.clone() });
            }
        }
    }

    /// The levels that the config sets. Of several for one rule, the last counts.
    pub(super) fn levels(&self) -> Vec<(RuleName, RuleLevel)> {
        let mut levels = Vec::new();
        levels.extend(self.error.iter().map(|&rule| (rule, RuleLevel::Error)));
        levels.extend(self.warn.iter().map(|&rule| (rule, RuleLevel::Warn)));
        levels.extend(self.allow.iter().map(|&rule| (rule, RuleLevel::Off)));
        levels.extend(self.rules.clone());
        levels
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// serde names all known keys in its error for an unknown one.
    fn keys_of<Table: serde::de::DeserializeOwned>() -> Vec<String> {
        let error = toml::from_str::<Table>("x = 1").err().unwrap();
        let known = error.message().split_once("expected one of").unwrap().1;
        known.split('`').skip(1).step_by(2).map(str::to_owned).collect()
    }

    #[test]
    fn the_manual_lists_every_key() {
        let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/config.md");
        let page = std::fs::read_to_string(page).unwrap();
        let keys = [keys_of::<ConfigKeys>(), keys_of::<ExternalTable>(), keys_of::<BrowserTable>()];
        for key in keys.concat() {
            assert!(
                page.contains(&format!("`{key}`")) || page.contains(&format!("`--{key}`")),
                "{key}"
            );
        }
    }
}
