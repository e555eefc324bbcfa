//! The project's files around the site: on disk, or in git's index.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Disk, Kind, Storage};
use crate::Error;
use crate::extract::config::Config;
use crate::extract::data;

/// A folder with more entries is not listed: to ask for each name is faster.
const LISTED_ENTRIES: usize = 500;

#[derive(Clone, Copy)]
pub(crate) struct ProjectFiles<'a> {
    storage: &'a dyn Storage,
    is_disk: bool,
}

impl<'a> ProjectFiles<'a> {
    pub(crate) const DISK: ProjectFiles<'static> = ProjectFiles { storage: &Disk, is_disk: true };

    pub(crate) fn new(storage: &'a dyn Storage, staged: bool) -> Self {
        Self { storage, is_disk: !staged }
    }

    /// Where the path leads, after symbolic links.
    pub(crate) fn real(self, path: &Path) -> Option<PathBuf> {
        Some(self.storage.follow(path)?.0)
    }

    pub(crate) fn exists(self, path: &Path) -> bool {
        self.storage.follow(path).is_some()
    }

    pub(crate) fn is_file(self, path: &Path) -> bool {
        matches!(self.storage.follow(path), Some((_, Kind::File)))
    }

    /// `None` if there is no such file.
    pub(crate) fn text(self, path: &Path) -> Result<Option<String>, Error> {
        let Some((real, Kind::File)) = self.storage.follow(path) else { return Ok(None) };
        let mut bytes = Vec::new();
        self.storage.read(&real, &mut bytes).map_err(|error| Error::in_file(path, error))?;
        Ok(Some(data::text(&bytes).into_owned()))
    }

    /// `None` if there is no such file.
    pub(crate) fn config(self, path: &Path) -> Result<Option<Config>, Error> {
        let parse = |text: String| Config::parse(path, &text);
        self.text(path)?.map(parse).transpose().map_err(|cause| Error::in_file(path, cause))
    }

    pub(crate) fn folder(self, path: &'a Path) -> ProjectFolder<'a> {
        let entries = self.is_disk.then(|| std::fs::read_dir(path).into_iter().flatten().flatten());
        let names = entries
            .map(|entries| Vec::from_iter(entries.take(LISTED_ENTRIES).map(|it| it.file_name())))
            .filter(|names| names.len() < LISTED_ENTRIES);
        ProjectFolder { files: self, path, names }
    }
}

/// A folder in which about a hundred names are looked for. One listing rules out most of them.
pub(crate) struct ProjectFolder<'a> {
    pub files: ProjectFiles<'a>,
    pub path: &'a Path,
    names: Option<Vec<OsString>>,
}

impl ProjectFolder<'_> {
    /// The path of the file, if it is there.
    pub(crate) fn file(&self, name: &str) -> Option<PathBuf> {
        let first = name.split('/').next()?;
        let is_listed = self.names.as_ref().is_none_or(|names| names.iter().any(|it| it == first));
        is_listed.then(|| self.path.join(name)).filter(|path| self.files.is_file(path))
    }
}
