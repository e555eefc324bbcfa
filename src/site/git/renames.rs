//! What git knows of renamed files, and what it must be told.
//!
//! Git takes a deleted file and a new one for a rename if half of their content is the same, and
//! pairs equal files by chance. A link follows a rename only if more than that speaks for it.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::index::{self, IndexEntry};
use super::likeness::{Likeness, StoredFile, TextComparer};
use super::program::{feed, finish, start};
use super::{fields, path_from_bytes};
use crate::Error;
use crate::model::{Format, paths};
use crate::site::{exists_as_spelled, split_name};

/// Names that a file of any purpose can have, if its folder says what it is.
const GENERIC_STEMS: [&str; 8] =
    ["index", "main", "app", "script", "style", "styles", "icon", "image"];

/// What the commit changes, with renames paired. A failure of git gives nothing.
fn staged_changes(top: &Path, choice: &[&str]) -> Vec<u8> {
    let diff = ["diff", "--cached", "--find-renames", "--no-rename-empty", "--no-relative", "-z"];
    finish(start(top, &[&diff, choice].concat())).unwrap_or_default()
}

/// The files that the commit takes away, each with its new path if that is certain.
/// These only improve on findings, so a failure of git gives none.
pub(crate) fn staged_removals(folder: &Path) -> Vec<(PathBuf, Option<PathBuf>)> {
    let Some(top) = paths::repository_root(folder) else { return Vec::new() };
    let output = staged_changes(top, &["--raw", "--no-abbrev", "--diff-filter=ADR"]);
    let commit = StagedCommit::new(top, &output);
    let new_paths = commit.certain_renames();
    let mut removals = Vec::new();
    for removal in &commit.removals {
        let old = top.join(path_from_bytes(removal.old.path));
        // A new file at the old path only waits to be added, and the links mean that one.
        let has_successor = old.is_file() && exists_as_spelled(&old);
        let new = if has_successor { None } else { new_paths.get(removal.old.path) };
        removals.push((old, new.map(|new| top.join(path_from_bytes(new)))));
    }
    removals
}

struct Removal<'a> {
    old: StoredFile<'a>,
    /// The file that git takes for its new version.
    new: Option<StoredFile<'a>>,
}

/// The files that come and go in the commit.
struct StagedCommit<'a> {
    top: &'a Path,
    removals: Vec<Removal<'a>>,
    /// The paths that go and the paths that come, by their content's object.
    removed_copies: HashMap<&'a [u8], Vec<&'a [u8]>>,
    added_copies: HashMap<&'a [u8], Vec<&'a [u8]>>,
    retitled: OnceCell<HashSet<Vec<u8>>>,
    comparer: OnceCell<TextComparer>,
}

impl<'a> StagedCommit<'a> {
    /// Reads the output of `git diff --raw -z`.
    fn new(top: &'a Path, output: &'a [u8]) -> Self {
        let mut commit = Self {
            top,
            removals: Vec::new(),
            removed_copies: HashMap::default(),
            added_copies: HashMap::default(),
            retitled: OnceCell::new(),
            comparer: OnceCell::new(),
        };
        let mut fields = fields(output);
        while let Some((header, path)) = fields.next().zip(fields.next()) {
            let header: Vec<_> = header.split(|&byte| byte == b' ').collect();
            let [_, _, old_object, new_object, status] = header[..] else { break };
            let new_path = match status {
                b"A" => Some(path),
                b"D" => None,
                _ => fields.next(),
            };
            let new = new_path.map(|path| StoredFile { path, object: new_object });
            if let Some(new) = new {
                commit.added_copies.entry(new.object).or_default().push(new.path);
            }
            if status != b"A" {
                commit.removed_copies.entry(old_object).or_default().push(path);
                commit.removals.push(Removal { old: StoredFile { path, object: old_object }, new });
            }
        }
        commit
    }

    /// The new path for each old one.
    fn certain_renames(&self) -> HashMap<&'a [u8], &'a [u8]> {
        let pairs = Vec::from_iter(self.removals.iter().filter_map(|it| Some((it.old, it.new?))));
        let mut renames = HashMap::default();
        let mut doubtful = Vec::new();
        for (old, new) in pairs {
            if self.is_certain_alone(old, new) {
                renames.insert(old.path, new.path);
            } else {
                doubtful.push((old, new));
            }
        }
        // The certain renames show where whole folders went, which settles some of the others.
        let folders = FolderRenames::shown_by(&renames);
        for (old, new) in doubtful {
            let Some(expected) = folders.new_path(old.path) else { continue };
            let copies = self.added_copies.get(old.object).into_iter().flatten();
            if let Some(copy) = copies.copied().find(|&copy| copy == expected) {
                renames.insert(old.path, copy);
            } else if new.path == expected && self.keeps_title_and_text(old, new) {
                renames.insert(old.path, new.path);
            }
        }
        renames
    }

    fn is_certain_alone(&self, old: StoredFile<'_>, new: StoredFile<'_>) -> bool {
        let removed = &self.removed_copies[old.object];
        let added = &self.added_copies[new.object];
        let name = split_name(old.path).1;
        let keeps_name = name == split_name(new.path).1;
        // Among equal files, only the name can tell which is which.
        let has_twins = removed.len() > 1 || added.len() > 1;
        if has_twins
            && !(keeps_name && count_named(removed, name) == 1 && count_named(added, name) == 1)
        {
            return false;
        }
        if old.object == new.object {
            return true;
        }
        if Format::of(old.path).is_page_or_markdown() || keeps_name && !is_generic(name) {
            return self.keeps_title_and_text(old, new);
        }
        // An icon or a script has no title, and may be mostly boilerplate.
        self.likeness(old, new) == Likeness::KeepsAll
    }

    fn keeps_title_and_text(&self, old: StoredFile<'_>, new: StoredFile<'_>) -> bool {
        !self.retitled.get_or_init(|| retitled(self.top)).contains(new.path)
            && self.likeness(old, new) != Likeness::Unrelated
    }

    fn likeness(&self, old: StoredFile<'_>, new: StoredFile<'_>) -> Likeness {
        let comparer = self.comparer.get_or_init(|| {
            let added: HashSet<_> = self.added_copies.values().flatten().copied().collect();
            TextComparer::new(self.top, &added, self.removals.iter().map(|removal| removal.old))
        });
        comparer.compare(old, new)
    }
}

fn count_named(paths: &[&[u8]], name: &[u8]) -> usize {
    paths.iter().filter(|path| split_name(path).1 == name).count()
}

fn is_generic(name: &[u8]) -> bool {
    let stem = name.split(|&byte| byte == b'.').next().unwrap_or(name);
    GENERIC_STEMS.iter().any(|generic| generic.as_bytes() == stem)
}

/// For each folder, the folder that its files went to. `None` if they went to several.
struct FolderRenames<'a>(HashMap<&'a [u8], Option<&'a [u8]>>);

impl<'a> FolderRenames<'a> {
    fn shown_by(renames: &HashMap<&'a [u8], &'a [u8]>) -> Self {
        let mut folders = HashMap::default();
        for (&old, &new) in renames {
            let mut old = split_name(old);
            let mut new = split_name(new);
            // `v1/api/a.md` to `legacy/api/a.md` speaks for `v1/api/` and for `v1/`.
            while old.1 == new.1 && !old.0.is_empty() {
                let known = folders.entry(old.0).or_insert(Some(new.0));
                if *known != Some(new.0) {
                    *known = None;
                }
                old = split_folder_name(old.0);
                new = split_folder_name(new.0);
            }
        }
        Self(folders)
    }

    /// Where the file would be if it went with the nearest folder above it that has moved.
    fn new_path(&self, path: &[u8]) -> Option<Vec<u8>> {
        let slash =
            memchr::memrchr_iter(b'/', path).find(|&at| self.0.contains_key(&path[..=at]))?;
        Some([self.0[&path[..=slash]]?, &path[slash + 1..]].concat())
    }
}

/// `a/b/` gives `a/` and `b`.
fn split_folder_name(folder: &[u8]) -> (&[u8], &[u8]) {
    split_name(folder.strip_suffix(b"/").unwrap_or(folder))
}

/// The new paths of the renames that change a title. A shared menu makes git take any deleted page
/// and any new one for a rename, and the title tells them apart.
fn retitled(top: &Path) -> HashSet<Vec<u8>> {
    let title = "-G<(title|TITLE|h1|H1)[ >]|^# |^title ?[:=]";
    let output = staged_changes(top, &["--name-only", "--diff-filter=R", title]);
    fields(&output).map(<[u8]>::to_vec).collect()
}

/// Tells git of a rename that changes only letter case, which it overlooks on a disk that folds case.
pub(crate) fn record_rename(from: &Path, to: &Path) -> Result<(), Error> {
    let Some(top) = paths::repository_root(to) else { return Ok(()) };
    let [from, to] = [from, to].map(|path| paths::relative(path, top));
    let listing =
        finish(start(top, &["--literal-pathspecs", "ls-files", "--stage", "-z", "--", &from]))?;
    let mut changes = Vec::new();
    for IndexEntry { mode, object, stage, path } in index::entries(&listing) {
        let Some(rest) = path.strip_prefix(from.as_bytes()) else { continue };
        let content = [b" ", object, b" ", stage, b"\t"].concat();
        // The mode 0 takes the old name out.
        changes.extend([b"0", &*content, path, b"\0"].concat());
        changes.extend([mode, &content, to.as_bytes(), rest, b"\0"].concat());
    }
    feed(top, &["update-index", "-z", "--index-info"], &changes).map(drop)
}
