//! Tracked files whose names are spelled one way in git's index and another way on disk.
//!
//! On macOS and Windows, git does not notice when `Photo.jpg` is renamed to `photo.jpg`. The next
//! commit, and so the deployed site, still has `Photo.jpg`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;

use super::settings::NameSettings;
use crate::site::fold::{fold, fold_alike};

/// The files and folders whose paths differ. All paths are absolute.
#[derive(Default)]
pub(crate) struct IndexSpellings {
    /// By the path in git.
    on_disk: BTreeMap<PathBuf, PathBuf>,
    /// By the path on disk. git can have both `pics/` and `Pics/` where the disk has one folder.
    in_git: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// The files that `git mv` would bring in line, as their paths in git and on disk.
    renamed_files: Vec<(PathBuf, PathBuf)>,
}

impl IndexSpellings {
    /// Compares the disk below `root` with the `tracked` files, whose paths start from `top`.
    pub(super) fn below(
        root: &Path,
        top: &Path,
        tracked: impl Iterator<Item = PathBuf>,
        settings: NameSettings,
    ) -> Self {
        let root_in_repository = root.strip_prefix(top).unwrap_or(root);
        let mut comparison = SpellingFinder::new(root, settings);
        for path in tracked {
            if let Some(inside) = strip_folder(&path, root_in_repository) {
                comparison.add_tracked_file(root.join(inside));
            }
        }
        comparison.finish()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.on_disk.is_empty()
    }

    pub(crate) fn renamed_files(&self) -> &[(PathBuf, PathBuf)] {
        &self.renamed_files
    }

    /// Where the disk has the file or folder that has this path in git.
    pub(crate) fn path_on_disk<'a>(&self, path: &'a Path) -> Cow<'a, Path> {
        let known = path.ancestors().find_map(|above| Some((above, self.on_disk.get(above)?)));
        with_replaced_start(path, known)
    }

    /// The path that git has for a file or folder of the disk. An untracked file takes the spelling
    /// of the tracked folder that it is in, as it does with `git add`.
    pub(crate) fn path_in_git<'a>(&self, path: &'a Path) -> Cow<'a, Path> {
        let known =
            path.ancestors().find_map(|above| Some((above, self.in_git.get(above)?.first()?)));
        with_replaced_start(path, known)
    }

    /// Every path that git has for a file or folder of the disk.
    pub(crate) fn all_paths_in_git(&self, path: &Path) -> Vec<PathBuf> {
        match self.in_git.get(path) {
            Some(paths) => paths.clone(),
            None => vec![self.path_in_git(path).into_owned()],
        }
    }
}

fn with_replaced_start<'a>(path: &'a Path, start: Option<(&Path, &PathBuf)>) -> Cow<'a, Path> {
    let Some((old, new)) = start else { return path.into() };
    new.iter().chain(path.iter().skip(old.iter().count())).collect::<PathBuf>().into()
}

/// The rest of `path`, if it lies in `folder` in some spelling.
fn strip_folder<'a>(path: &'a Path, folder: &Path) -> Option<&'a Path> {
    let mut names = path.iter();
    for name in folder {
        if !fold_alike(names.next()?.as_encoded_bytes(), name.as_encoded_bytes()) {
            return None;
        }
    }
    Some(names.as_path()).filter(|rest| !rest.as_os_str().is_empty())
}

/// Looks for each tracked file on disk. It lists the folders, since a `stat` would find a file
/// under any spelling.
struct SpellingFinder {
    settings: NameSettings,
    /// For each tracked folder, its path on disk if it has one.
    folders: HashMap<OsString, Option<PathBuf>>,
    /// The names in each folder of the disk that was listed.
    listings: HashMap<OsString, FolderNames>,
    /// The tracked files and folders that the disk has under the very same path.
    unchanged: HashSet<OsString>,
    spellings: IndexSpellings,
}

impl SpellingFinder {
    fn new(root: &Path, settings: NameSettings) -> Self {
        Self {
            settings,
            folders: HashMap::from_iter([(root.into(), Some(root.to_owned()))]),
            listings: HashMap::default(),
            unchanged: HashSet::default(),
            spellings: IndexSpellings::default(),
        }
    }

    fn add_tracked_file(&mut self, tracked: PathBuf) {
        let Some(on_disk) = self.find(&tracked) else { return };
        if on_disk != tracked && !self.is_only_decomposed(&on_disk, &tracked) {
            self.spellings.renamed_files.push((tracked, on_disk));
        }
    }

    /// Git would compose such a name again, so no `git mv` removes that difference.
    fn is_only_decomposed(&self, on_disk: &Path, tracked: &Path) -> bool {
        self.settings.precomposes && composed(on_disk.as_os_str()) == composed(tracked.as_os_str())
    }

    /// Finds a tracked file or folder on disk, and records it if the two paths differ.
    fn find(&mut self, tracked: &Path) -> Option<PathBuf> {
        let folder = self.find_folder(tracked.parent()?)?;
        let names =
            self.listings.entry(folder.clone().into()).or_insert_with(|| FolderNames::of(&folder));
        let on_disk = folder.join(names.find(tracked.file_name()?, self.settings)?);
        if on_disk == tracked {
            self.unchanged.insert(tracked.into());
        } else {
            self.spellings.on_disk.insert(tracked.to_owned(), on_disk.clone());
        }
        Some(on_disk)
    }

    fn find_folder(&mut self, tracked: &Path) -> Option<PathBuf> {
        if let Some(known) = self.folders.get(tracked.as_os_str()) {
            return known.clone();
        }
        let on_disk = self.find(tracked);
        self.folders.insert(tracked.into(), on_disk.clone());
        on_disk
    }

    fn finish(self) -> IndexSpellings {
        let Self { unchanged, mut spellings, .. } = self;
        for (tracked, on_disk) in &spellings.on_disk {
            let paths = spellings.in_git.entry(on_disk.clone()).or_default();
            if paths.is_empty() && unchanged.contains(on_disk.as_os_str()) {
                paths.push(on_disk.clone());
            }
            paths.push(tracked.clone());
        }
        // If git has both spellings of a file, the `case-collision` rule reports that.
        spellings.renamed_files.retain(|(_, on_disk)| !unchanged.contains(on_disk.as_os_str()));
        spellings.renamed_files.dedup();
        spellings
    }
}

/// The names in one folder of the disk.
struct FolderNames {
    exact: HashSet<OsString>,
    /// By [`comparison_key`]. It is filled when a tracked name is first missed.
    by_key: HashMap<Vec<u8>, OsString>,
}

impl FolderNames {
    /// A folder that cannot be listed counts as empty here. The site's listing reports it.
    fn of(folder: &Path) -> Self {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        Self { exact: entries.map(|entry| entry.file_name()).collect(), by_key: HashMap::default() }
    }

    fn find(&mut self, tracked: &OsStr, settings: NameSettings) -> Option<&OsString> {
        if let Some(name) = self.exact.get(tracked) {
            return Some(name);
        }
        if self.by_key.is_empty() {
            let keyed =
                self.exact.iter().map(|name| (comparison_key(name, settings), name.clone()));
            self.by_key.extend(keyed);
        }
        self.by_key.get(&comparison_key(tracked, settings))
    }
}

/// Two names with the same key are one name to git.
fn comparison_key(name: &OsStr, settings: NameSettings) -> Vec<u8> {
    if settings.ignores_case { fold(name.as_encoded_bytes()) } else { composed(name) }
}

fn composed(name: &OsStr) -> Vec<u8> {
    match name.to_str() {
        Some(text) => text.nfc().collect::<String>().into_bytes(),
        None => name.as_encoded_bytes().to_vec(),
    }
}
