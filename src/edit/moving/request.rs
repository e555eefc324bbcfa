//! The two paths of `--move`, and whether they can be moved at all.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::refusal;
use super::symlinks::breaks_symlink;
use crate::edit::guard::{RefusalReason, WritableArea};
use crate::model::{paths, readable, windows};
use crate::project::Deployment;
use crate::site::{self, DiskSpeller, Entry, Site, atomic, fold};
use crate::{Error, Options, generator};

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
        let to = match from.file_name() {
            Some(name) if is_into_folder => to.join(name),
            _ => to.to_owned(),
        };
        let typed_from = paths::absolute(from);
        let mut to = paths::absolute(&to);
        let mut speller = DiskSpeller::default();
        // The last name is the new spelling, if the move only changes letter case.
        if let Some(name) = to.file_name().map(ToOwned::to_owned) {
            to.pop();
            speller.respell(&mut to);
            to.push(name);
        }
        let mut from = typed_from.clone();
        speller.respell(&mut from);
        // A change of letter case that was cut off after its rename must still match its journal.
        Self { from: if from == to { typed_from } else { from }, to }
    }

    /// True if only letter case or normal form changes.
    pub(super) fn changes_only_spelling(&self) -> bool {
        fold(self.from.as_os_str().as_encoded_bytes())
            == fold(self.to.as_os_str().as_encoded_bytes())
    }

    /// Both paths must lie below the site's `root`, in the project and outside `.git`.
    pub(super) fn check_places(&self, root: &Path, options: &Options) -> Result<(), Error> {
        const OUTSIDE: &str = "this is not inside the site (paths start at the current folder)";
        let area = WritableArea::new(root, options, &[]);
        for path in [&self.from, &self.to] {
            match area.check(path) {
                Ok(()) if path == root => return Err(refusal(path, OUTSIDE)),
                Ok(()) => {}
                Err(RefusalReason::OutsideSite) => return Err(refusal(path, OUTSIDE)),
                Err(reason) => return Err(refusal(path, reason)),
            }
        }
        Ok(())
    }

    pub(super) fn validate(&self, deployment: &Deployment, options: &Options) -> Result<(), Error> {
        let site = deployment.site();
        if !deployment.is_markdown_only
            && let Some((generator, config)) = generator::built_by(site.root())
        {
            let config = paths::relative(&config, &paths::current_folder());
            let cause = format_args!(
                "{generator} builds this folder ({config}), and would undo the move; \
                 move the source instead, as with `linkproof --markdown --move`"
            );
            return Err(refusal(site.root(), cause));
        }
        if cfg!(windows)
            && let Some(cause) = self.objection_of_windows()
        {
            return Err(refusal(&self.to, cause));
        }
        self.check_places(site.root(), options)?;
        if matches!(entry_at(site, &self.from), None | Some(Entry::Opaque)) {
            return Err(refusal(&self.from, "the site has no such file or folder"));
        }
        if entry_at(site, &self.to).is_some() || self.is_target_taken_on_disk() {
            return Err(refusal(&self.to, "this exists already"));
        }
        if let Some(cause) = self.objection_to_new_names(site) {
            return Err(refusal(&self.to, cause));
        }
        if self.to.starts_with(&self.from) {
            return Err(refusal(&self.to, "this lies inside what is to be moved"));
        }
        if self.to.ancestors().skip(1).any(Path::is_file) {
            return Err(refusal(&self.to, "a file stands where this needs a folder"));
        }
        if breaks_symlink(self, site) {
            let cause = "a symbolic link leads to it or from it, and would break";
            return Err(refusal(&self.from, cause));
        }
        Ok(())
    }

    /// Why Windows cannot hold the new path, if it cannot.
    fn objection_of_windows(&self) -> Option<String> {
        let mut names = self.to.ancestors().filter_map(Path::file_name);
        names.find_map(|name| windows::objection_to_name(&name.to_string_lossy()))
    }

    /// Why the disk or git would give the moved file another path than the one that links get.
    fn objection_to_new_names(&self, site: &Site) -> Option<String> {
        let new_paths = self.to.ancestors().take_while(|path| *path != site.root());
        for path in new_paths.filter(|path| entry_at(site, path).is_none()) {
            let name = path.file_name()?;
            let parent = path.parent()?;
            let Some(Entry::Folder(folder)) = entry_at(site, parent) else { continue };
            let is_respelled = path == self.to && self.changes_only_spelling();
            if let Some(twin) = site.folder(folder).children_like(name.as_encoded_bytes()).next()
                && !is_respelled
            {
                let twin = readable(twin.name());
                return Some(format!(
                    "macOS and Windows cannot hold both {} and {twin}",
                    name.display()
                ));
            }
        }
        None
    }

    fn is_target_taken_on_disk(&self) -> bool {
        self.to.symlink_metadata().is_ok() && !self.is_one_file_on_disk()
    }

    /// On a disk that folds case, the new spelling of a name seems to exist already.
    fn is_one_file_on_disk(&self) -> bool {
        self.changes_only_spelling()
            && self.to.symlink_metadata().is_ok()
            && !(site::exists_as_spelled(&self.from) && site::exists_as_spelled(&self.to))
    }

    /// Git keeps no empty folder, so one that stayed would only block a later move to its name.
    pub(super) fn remove_emptied_folders(&self, root: &Path) {
        let current = paths::current_folder();
        for folder in self.from.ancestors().skip(1) {
            let is_inside = folder.starts_with(root) && folder != root;
            // This fails unless the folder is empty.
            if !is_inside || current.starts_with(folder) || std::fs::remove_dir(folder).is_err() {
                break;
            }
        }
    }

    /// The move's last step on disk. It makes the missing folders.
    pub(super) fn rename(&self) -> Result<(), Error> {
        let new_folders: Vec<_> =
            self.to.ancestors().skip(1).take_while(|it| !it.exists()).collect();
        let renamed = new_folders.first().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| {
            if self.is_one_file_on_disk() {
                std::fs::rename(&self.from, &self.to)
            } else {
                atomic::rename_to_free_path(&self.from, &self.to)
            }
        });
        if renamed.is_err() {
            for folder in new_folders {
                // An empty folder that stays behind does no harm.
                let _ = std::fs::remove_dir(folder);
            }
        }
        renamed.map_err(|error| Error::in_file(&self.to, error))
    }
}

fn entry_at(site: &Site, path: &Path) -> Option<Entry> {
    site.find(&site.site_path_of(path)?)
}
