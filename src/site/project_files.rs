//! The one reader of a project's own files, such as configs and workflows. It reads any storage, so
//! with `--staged` it sees them as git's index has them.
//!
//! A name counts only as its folder lists it, which gives the same result on every disk. A file that
//! is there and must not be read is an error, so that a check never goes on as if it were absent.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::boundary::ProjectBoundary;
use super::storage::ListedNames;
use super::{Disk, EntryKind, Storage};
use crate::Error;

/// A folder with more entries is not listed: to ask for each name is faster.
const LISTED_ENTRIES: usize = 500;

#[derive(Clone, Copy)]
pub(crate) struct ProjectFiles<'a> {
    storage: &'a dyn Storage,
    /// The project is the git work tree around this folder, or else the folder itself.
    project_folder: Option<&'a Path>,
}

impl<'a> ProjectFiles<'a> {
    /// The disk, where each file belongs to the project around its own folder.
    pub(crate) const DISK: ProjectFiles<'static> =
        ProjectFiles { storage: &Disk, project_folder: None };

    pub(crate) fn new(storage: &'a dyn Storage, project_folder: &'a Path) -> Self {
        Self { storage, project_folder: Some(project_folder) }
    }

    /// Where the path leads, after symbolic links.
    pub(crate) fn real(self, path: &Path) -> Option<PathBuf> {
        Some(self.storage.follow(path)?.0)
    }

    /// True if the path exists in exactly this spelling. The names that lead to the project's
    /// folder are taken as they are.
    pub(crate) fn exists(self, path: &Path) -> bool {
        let Some(known) = self.project_folder else { return self.is_listed(path) };
        if known.starts_with(path) {
            return self.storage.follow(path).is_some();
        }
        path.ancestors().take_while(|above| !known.starts_with(above)).all(|it| self.is_listed(it))
    }

    fn is_listed(self, path: &Path) -> bool {
        match path.parent().zip(path.file_name()) {
            Some((folder, name)) => self.storage.lists(folder, name),
            None => self.storage.follow(path).is_some(),
        }
    }

    /// True for anything that stands where a file would, even if reading it then fails.
    pub(crate) fn is_file(self, path: &Path) -> bool {
        self.exists(path)
            && !matches!(
                self.storage.follow(path),
                Some((_, EntryKind::Folder | EntryKind::Opaque))
            )
    }

    /// The names in a folder, in no order.
    pub(crate) fn names_in(self, folder: &Path) -> ListedNames<'a> {
        self.storage.names_in(folder)
    }

    /// The file's content, or `None` if there is no such file.
    pub(crate) fn bytes(self, path: &Path) -> Result<Option<Vec<u8>>, Error> {
        if !self.exists(path) {
            return Ok(None);
        }
        let real = match self.storage.follow(path) {
            Some((real, EntryKind::File)) => real,
            Some(_) => return Ok(None),
            None => {
                let cause = "not read: it is no regular file, and no symbolic link to one";
                return Err(Error::in_file(path, cause));
            }
        };
        if real != path {
            self.refuse_link_out_of_project(path, &real)?;
        }
        let mut bytes = Vec::new();
        self.storage.read(&real, &mut bytes).map_err(|error| Error::in_file(path, error))?;
        Ok(Some(bytes))
    }

    /// Enough of a regular file to tell what kind it is, and `None` for anything else. A file that
    /// cannot be opened gives no bytes. This may lead out of the project, so never print the result.
    pub(crate) fn first_bytes(self, path: &Path) -> Option<Vec<u8>> {
        let Some((real, EntryKind::File)) = self.storage.follow(path) else { return None };
        let mut bytes = Vec::new();
        Some(self.storage.read_start(&real, &mut bytes).map_or(Vec::new(), |()| bytes))
    }

    /// Messages quote a config's lines, so a checkout must not choose a config outside itself.
    fn refuse_link_out_of_project(self, path: &Path, real: &Path) -> Result<(), Error> {
        let folder = path.parent().unwrap_or(path);
        let project = ProjectBoundary::around(self.project_folder.unwrap_or(folder));
        let Err(breach) = project.resolve(real) else { return Ok(()) };
        // The user may have named a site that is a project of its own.
        let is_real_folder = self.real(folder).is_some_and(|real_folder| real_folder == folder);
        if is_real_folder && ProjectBoundary::around(folder).contains(real) {
            return Ok(());
        }
        Err(Error::in_file(path, format_args!("not read: it is a symbolic link that {breach}")))
    }

    pub(crate) fn folder(self, path: &'a Path) -> ProjectFolder<'a> {
        let names: Vec<_> =
            self.names_in(path).take(LISTED_ENTRIES).map(|listed| listed.name).collect();
        let is_whole = names.len() < LISTED_ENTRIES;
        ProjectFolder { files: self, path, names: is_whole.then_some(names) }
    }
}

/// A folder in which about a hundred names are looked for. One listing rules out most of them.
pub(crate) struct ProjectFolder<'a> {
    pub files: ProjectFiles<'a>,
    pub path: &'a Path,
    /// `None` for a folder with too many entries.
    names: Option<Vec<OsString>>,
}

impl ProjectFolder<'_> {
    /// If the folder lacks `name`, the entry that has it in another case of ASCII letters. A folder with
    /// too many entries is not searched.
    pub(crate) fn other_spelling(&self, name: &OsStr) -> Option<PathBuf> {
        let names = self.names.as_ref()?;
        let other = names.iter().find(|listed| listed.eq_ignore_ascii_case(name))?;
        names.iter().all(|listed| listed != name).then(|| self.path.join(other))
    }

    /// In no order. A folder with too many entries is not listed, and gives no names.
    pub(crate) fn names_starting_with(&self, start: &str) -> impl Iterator<Item = &str> {
        let names = self.names.iter().flatten().filter_map(|name| name.to_str());
        names.filter(move |name| name.starts_with(start))
    }

    /// The path of the file, if it is there. `name` may have folders, as in `.vitepress/config.ts`.
    pub(crate) fn file(&self, name: &str) -> Option<PathBuf> {
        let first = name.split('/').next()?;
        if self.names.as_ref().is_some_and(|names| names.iter().all(|listed| listed != first)) {
            return None;
        }
        let path = self.path.join(name);
        self.files.is_file(&path).then_some(path)
    }
}
