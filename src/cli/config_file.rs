//! Finds `linkproof.toml` and reads it, from the disk or from git's index.

use std::path::{Path, PathBuf};

use super::args::Args;
use super::config::ConfigKeys;
use super::trust;
use crate::Error;
use crate::extract::data;
use crate::model::{Notice, paths};
use crate::site::own_file::{self, FileVersion};

pub(super) const FILE_NAME: &str = "linkproof.toml";

/// Where a config came from.
#[derive(Debug)]
pub(super) struct ConfigFile {
    /// As messages name it: as it was typed, or else from the current folder.
    pub path: PathBuf,
    /// The user named it with `--config`, and so vouches for it.
    pub is_named: bool,
}

impl ConfigFile {
    /// The folder that the config's paths start from. It is empty for the current folder.
    pub(super) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }
}

/// The config that `--config` names, or else the nearest, or else the defaults.
pub(super) fn load(args: &Args, notices: &mut Vec<Notice>) -> Result<ConfigKeys, Error> {
    let named = args.config.as_deref();
    if args.staged {
        let version =
            if named.is_some() { FileVersion::StagedOrElseOnDisk } else { FileVersion::Staged };
        return load_version(named, version, notices);
    }
    let on_disk = load_version(named, FileVersion::OnDisk, notices)?;
    if !on_disk.staged || args.needs_disk() {
        return Ok(on_disk);
    }
    // The config itself asks for git's index, so its staged version counts.
    let staged = load_version(named, FileVersion::StagedOrElseOnDisk, notices)?;
    Ok(ConfigKeys { staged: true, ..staged })
}

fn load_version(
    named: Option<&Path>,
    version: FileVersion,
    notices: &mut Vec<Notice>,
) -> Result<ConfigKeys, Error> {
    if let Some(path) = named {
        let file = ConfigFile { path: path.to_owned(), is_named: true };
        return read(file, version, notices)?.ok_or_else(|| Error::in_file(path, "no such config"));
    }
    let current = paths::current_folder();
    for folder in paths::folders_up(&current, Path::new("")) {
        let path = paths::relative(&folder.join(FILE_NAME), &current).into();
        if let Some(config) = read(ConfigFile { path, is_named: false }, version, notices)? {
            return Ok(config);
        }
    }
    Ok(ConfigKeys::default())
}

/// `None` if there is no such file.
fn read(
    file: ConfigFile,
    version: FileVersion,
    notices: &mut Vec<Notice>,
) -> Result<Option<ConfigKeys>, Error> {
    trust::refuse_linked_config(&file)?;
    let Some(bytes) = own_file::read(&file.path, version, notices)? else { return Ok(None) };
    let mut config: ConfigKeys =
        data::toml(&data::text(&bytes)).map_err(|cause| Error::in_file(&file.path, cause))?;
    config.start_paths_from(file.folder());
    config.respell_paths(notices);
    config.file = Some(file);
    Ok(Some(config))
}
