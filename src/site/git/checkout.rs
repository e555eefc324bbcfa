//! How a checkout on macOS or Windows differs from git's index, although `git status` is clean.

use std::path::{Path, PathBuf};

use super::program::{finish, start};
use super::settings::NameSettings;
use super::spellings::IndexSpellings;
use super::{index, path_from_bytes};
use crate::Error;
use crate::model::paths;

#[derive(Default)]
pub(crate) struct CheckoutDifferences {
    pub spellings: IndexSpellings,
    /// The repository's symbolic links, if git checks them out as plain files.
    pub plain_links: Vec<PathBuf>,
}

impl CheckoutDifferences {
    /// Spellings are compared only below `root`. git is started only if its settings allow for
    /// a difference.
    pub(crate) fn around(root: &Path) -> Result<Self, Error> {
        let mut differences = Self::default();
        let settings = NameSettings::around(root);
        let Some(top) = paths::repository_root(root) else { return Ok(differences) };
        if settings == NameSettings::default() {
            return Ok(differences);
        }
        let listing = finish(start(top, &["ls-files", "--stage", "-z"]))?;
        if settings.overlooks_spellings() {
            let tracked = index::entries(&listing).map(|entry| path_from_bytes(entry.path));
            differences.spellings = IndexSpellings::below(root, top, tracked, settings);
        }
        if settings.has_plain_links {
            let links = index::entries(&listing).filter(|entry| entry.mode == index::SYMLINK);
            differences.plain_links.extend(links.map(|link| top.join(path_from_bytes(link.path))));
        }
        Ok(differences)
    }
}
