//! Paths in the spelling that their folders list.
//!
//! The disks of macOS and Windows open `README.md` as `readme.md` too. That is forgiven in a path
//! that the user types. It is not in a name that linkproof looks for, since Linux would not find it.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::disk::{Disk, rules_out_other_spellings};
use super::fold::fold_alike;
use super::git::NameSettings;
use super::storage::Storage;
use crate::model::paths;

/// Respells paths that the disk opens. Each folder is listed at most once.
#[derive(Default)]
pub(crate) struct DiskSpeller {
    listings: HashMap<PathBuf, HashSet<OsString>>,
}

impl DiskSpeller {
    /// Gives each name of the path the disk's spelling. Returns true if that changed any.
    pub(crate) fn respell(&mut self, path: &mut PathBuf) -> bool {
        let mut listed = PathBuf::new();
        for component in path.components() {
            let other = match component {
                Component::Normal(name) => self.other_spelling(&listed, name),
                _ => None,
            };
            listed.push(other.as_deref().unwrap_or(component.as_os_str()));
        }
        // An equal path stays as it is, with its `./` and its final slash.
        let is_changed = listed != *path;
        if is_changed {
            *path = listed;
        }
        is_changed
    }

    fn other_spelling(&mut self, folder: &Path, name: &OsStr) -> Option<OsString> {
        let folder = openable(folder);
        if folder.join(name).symlink_metadata().is_err() || rules_out_other_spellings(folder, name)
        {
            return None;
        }
        let names = self
            .listings
            .entry(folder.to_owned())
            .or_insert_with(|| Disk.names_in(folder).map(|listed| listed.name).collect());
        if names.contains(name) {
            return None;
        }
        names.iter().find(|listed| are_alike(listed, name)).cloned()
    }
}

/// The parent of a bare name is empty, and the system knows that folder as `.`.
pub(super) fn openable(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

pub(super) fn are_alike(a: &OsStr, b: &OsStr) -> bool {
    fold_alike(a.as_encoded_bytes(), b.as_encoded_bytes())
}

/// An absolute path of the disk, as a storage of git's files spells it. The two differ after a
/// rename that git overlooks, such as that of `site` to `Site` on macOS.
pub(crate) fn path_in_storage(storage: &dyn Storage, path: &Path) -> PathBuf {
    let Some(top) = paths::repository_root(path) else { return path.to_owned() };
    if storage.follow(path).is_some() || !NameSettings::around(top).overlooks_spellings() {
        return path.to_owned();
    }
    let mut listed = top.to_owned();
    for name in path.iter().skip(top.iter().count()) {
        let other = if storage.lists(&listed, name) {
            None
        } else {
            storage.names_in(&listed).map(|it| it.name).find(|it| are_alike(it, name))
        };
        listed.push(other.as_deref().unwrap_or(name));
    }
    listed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_respelled_only_where_the_disk_opens_it() {
        let folder = tempfile::tempdir().unwrap();
        let listed = folder.path().join("Site/README.md");
        std::fs::create_dir(listed.parent().unwrap()).unwrap();
        std::fs::write(&listed, "").unwrap();
        let typed = folder.path().join("site/readme.md");
        let mut path = typed.clone();
        assert_eq!(DiskSpeller::default().respell(&mut path), typed.exists());
        assert_eq!(path, if typed.exists() { listed } else { typed });
    }
}
