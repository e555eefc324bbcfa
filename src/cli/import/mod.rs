//! `--import`: another checker's config, as a `linkproof.toml`.

mod draft;
mod htmltest;
mod lychee;
mod markdown_link_check;
mod patterns;

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use self::draft::ConfigDraft;
use crate::Error;
use crate::extract::config::Config;
use crate::extract::data;
use crate::model::{Notice, paths};

/// The names that other checkers' configs usually have.
const USUAL_NAMES: [&str; 8] = [
    "lychee.toml",
    ".lychee.toml",
    ".lycheeignore",
    ".htmltest.yml",
    "mlc_config.json",
    ".mlc_config.json",
    ".markdown-link-check.json",
    ".markdownlinkcheck.json",
];

/// For a project that has no `linkproof.toml`.
pub(super) fn notice_of_other_configs() -> Option<Notice> {
    let current = paths::current_folder();
    let project = paths::repository_root(&current).unwrap_or(&current);
    let found = USUAL_NAMES.iter().map(|name| project.join(name)).filter(|path| path.is_file());
    let files: Vec<_> = found.map(|path| paths::relative(&path, &current)).collect();
    (!files.is_empty()).then_some(Notice::OtherCheckersConfig { files })
}

/// The text of one config that has the settings of all the files.
pub(super) fn config_for(files: &[PathBuf]) -> Result<String, Error> {
    let mut draft = ConfigDraft::default();
    for file in files {
        add_file(&mut draft, file, &data::read(file)?)
            .map_err(|cause| Error::in_file(file, cause))?;
    }
    Ok(draft.to_string())
}

fn add_file(draft: &mut ConfigDraft, file: &Path, text: &str) -> Result<(), String> {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    match name.rsplit('.').next().unwrap_or_default() {
        "toml" => lychee::add_config(draft, &keys_of(file, text)?),
        "yml" | "yaml" => htmltest::add_config(draft, &keys_of(file, text)?),
        "json" => markdown_link_check::add_config(draft, &keys_of(file, text)?),
        _ if name.contains("lycheeignore") => {
            lychee::add_ignore_file(draft, text);
            Ok(())
        }
        _ => Err("this is no lychee.toml, .lycheeignore, .htmltest.yml or JSON config of markdown-link-check; \
                  docs/switching.md has the counterparts of other checkers' flags"
            .to_owned()),
    }
}

type ForeignKeys = Map<String, Value>;

fn keys_of(file: &Path, text: &str) -> Result<ForeignKeys, String> {
    match Config::parse(file, text)?.values() {
        Value::Object(keys) => Ok(keys.clone()),
        Value::Null => Ok(Map::new()),
        _ => Err("expected keys with values".to_owned()),
    }
}

/// The items of a list as text. A single value counts as a list of one.
fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::String(text) => vec![text.clone()],
        Value::Null => Vec::new(),
        other => vec![other.to_string()],
    }
}
