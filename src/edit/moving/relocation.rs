//! What moves, and what each file of the old site is in the new one.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crate::Error;
use crate::generator;
use crate::model::paths;
use crate::project::Deployment;
use crate::site::{Entry, FileId, fold};

/// Both paths are absolute.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Move {
    pub from: PathBuf,
    pub to: PathBuf,
}

impl Move {
    /// As with `mv`, a file that is moved to `folder/` keeps its name.
    pub(crate) fn new(from: &Path, to: &Path) -> Self {
        let is_into_folder =
            to.to_string_lossy().ends_with(['/', MAIN_SEPARATOR]) && !from.is_dir();
        let name = from.file_name().filter(|_| is_into_folder);
        Self {
            from: paths::absolute(from),
            to: paths::absolute(&to.join(name.unwrap_or_default())),
        }
    }

    pub(super) fn changes_only_spelling(&self) -> bool {
        let [from, to] =
            [&self.from, &self.to].map(|path| fold(path.as_os_str().as_encoded_bytes()));
        from == to
    }

    pub(super) fn validate(&self, deployment: &Deployment) -> Result<(), Error> {
        let site = deployment.site();
        let refuse = |path: &Path, cause: &str| {
            Err(Error::in_file(path, format_args!("{cause}; nothing is moved")))
        };
        if let Some((generator, config)) =
            generator::built_by(site.root()).filter(|_| !deployment.is_markdown_only)
        {
            let config = paths::relative(&config, &paths::current_folder());
            let cause = format!(
                "{generator} builds this folder ({config}), and would undo the move; move the source instead, as with `linkproof --markdown --move`"
            );
            return refuse(site.root(), &cause);
        }
        let in_site = |path: &Path| {
            site.site_path_of(path).filter(|path| {
                !path.is_empty() && !crate::site::segments(path).any(|name| name == b".git")
            })
        };
        let (Some(from), Some(to)) = (in_site(&self.from), in_site(&self.to)) else {
            return refuse(
                if in_site(&self.from).is_none() { &self.from } else { &self.to },
                "this is not inside the site",
            );
        };
        // On a disk that folds case, the new spelling of a name seems to exist.
        let is_taken = site.find(&to).is_some()
            || self.to.symlink_metadata().is_ok() && !self.changes_only_spelling();
        let is_linked = |file| {
            site.is_behind_symlink(file)
                && (site.real_path(file).starts_with(&self.from)
                    || site.root().join(site.label(file)).starts_with(&self.from))
        };
        match site.find(&from) {
            None | Some(Entry::Opaque) => refuse(&self.from, "the site has no such file or folder"),
            _ if is_taken => refuse(&self.to, "this exists already"),
            _ if self.to.starts_with(&self.from) => {
                refuse(&self.to, "this lies inside what is to be moved")
            }
            _ if self.to.ancestors().skip(1).any(Path::is_file) => {
                refuse(&self.to, "a file stands where this needs a folder")
            }
            _ if site.files().any(is_linked) => {
                refuse(&self.from, "a symbolic link leads to it or from it, and would break")
            }
            _ => Ok(()),
        }
    }
}

pub(super) struct Relocation<'a> {
    pub old: &'a Deployment,
    pub new: &'a Deployment,
    /// The site paths of the move, without a slash at the end.
    from: Vec<u8>,
    to: Vec<u8>,
}

impl<'a> Relocation<'a> {
    pub(super) fn new(request: &Move, old: &'a Deployment, new: &'a Deployment) -> Self {
        let [from, to] = [&request.from, &request.to]
            .map(|path| old.site().site_path_of(path).unwrap_or_default());
        Self { old, new, from, to }
    }

    /// The new site path for one that is moved, or that lies in the moved folder.
    pub(super) fn moved_path(&self, path: &[u8]) -> Option<Vec<u8>> {
        let rest = path
            .strip_prefix(&*self.from)
            .filter(|rest| rest.is_empty() || rest.starts_with(b"/"))?;
        Some([&self.to, rest].concat())
    }

    /// The file's number in the new deployment.
    pub(super) fn file(&self, file: FileId) -> Option<FileId> {
        let (old, new) = (self.old.site(), self.new.site());
        if let Some(in_mounts) = file.index().checked_sub(old.file_count()) {
            return Some(FileId::from_index(new.file_count() + in_mounts));
        }
        let path = old.path(file);
        new.find(&self.moved_path(&path).unwrap_or(path))?.file()
    }

    /// Each file that moves, with its number in the new deployment.
    pub(super) fn moved_files(&self) -> impl Iterator<Item = (FileId, FileId)> {
        let site = self.old.site();
        let single = site.find(&self.from).and_then(Entry::file);
        let folders =
            site.folders().iter().filter(|folder| self.moved_path(&folder.path).is_some());
        single
            .into_iter()
            .chain(folders.flat_map(|folder| folder.files()))
            .filter_map(|file| Some((file, self.file(file)?)))
    }

    /// Whether links can lead to a moved folder itself, as they can where the host lists it.
    pub(super) fn moves_a_listing(&self) -> bool {
        let mut folders = self
            .old
            .site()
            .folders()
            .iter()
            .filter(|folder| self.moved_path(&folder.path).is_some());
        folders.any(|folder| {
            let answer = self.old.own.request(&folder.path, "").answer;
            answer.works() && answer.file().is_none()
        })
    }
}
