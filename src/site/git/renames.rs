//! What git knows of renamed files, and what it must be told.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::index::{self, IndexEntry};
use super::likeness::Pages;
use super::program::{feed, finish, start};
use super::{fields, path_from_bytes};
use crate::Error;
use crate::model::{Format, paths};
use crate::site::split_name;

/// What the commit changes, with renames paired. A failure of git gives nothing.
fn staged_changes(top: &Path, choice: &[&str]) -> Vec<u8> {
    let diff = ["diff", "--cached", "--find-renames", "--no-rename-empty", "--no-relative", "-z"];
    finish(start(top, &[&diff, choice].concat())).unwrap_or_default()
}

/// The files that the commit takes away, each with its new path if git sees a rename.
/// These only improve on findings, so a failure of git gives none.
pub(crate) fn staged_removals(folder: &Path) -> Vec<(PathBuf, Option<PathBuf>)> {
    let Some(top) = paths::repository_root(folder) else { return Vec::new() };
    let output = staged_changes(top, &["--raw", "--no-abbrev", "--diff-filter=DR"]);
    let (removals, mut copies) = (removals(&output), HashMap::<_, usize>::default());
    removals.iter().for_each(|removal| *copies.entry(removal.object).or_default() += 1);
    let arrivals: HashSet<_> = removals.iter().filter_map(|removal| removal.new_path).collect();
    let retitled = LazyCell::new(|| retitled(top));
    let pages = LazyCell::new(|| Pages::staged(top, |path| arrivals.contains(path)));
    let is_sure = |&Removal { path, object, new_object, .. }: &Removal<'_>, new_path: &[u8]| {
        let is_same_file = || {
            object == new_object
                || !retitled.contains(new_path)
                    && (!Format::of(path).is_page_or_markdown()
                        || pages.are_one_page(path, object, new_object))
        };
        // Among files with equal content, git pairs those of one name, and the rest by chance.
        split_name(path).1 == split_name(new_path).1 || copies[object] == 1 && is_same_file()
    };
    let on_disk = |path| top.join(path_from_bytes(path));
    (removals.iter())
        .map(|it| (on_disk(it.path), it.new_path.filter(|new| is_sure(it, new)).map(on_disk)))
        .collect()
}

struct Removal<'a> {
    path: &'a [u8],
    object: &'a [u8],
    new_path: Option<&'a [u8]>,
    new_object: &'a [u8],
}

/// Reads the output of `git diff --raw -z`.
fn removals(output: &[u8]) -> Vec<Removal<'_>> {
    let mut fields = fields(output);
    let next = || {
        let (header, path) = fields.next().zip(fields.next())?;
        let header: Vec<_> = header.split(|&byte| byte == b' ').collect();
        let [_, _, object, new_object, status] = header[..] else { return None };
        let new_path = status.starts_with(b"R").then(|| fields.next()).flatten();
        Some(Removal { path, object, new_path, new_object })
    };
    std::iter::from_fn(next).collect()
}

/// The new paths of the renames that change a title. A shared menu makes git take any deleted page
/// and any new one for a rename, and the title tells them apart.
fn retitled(top: &Path) -> HashSet<Vec<u8>> {
    let title = "-G<(title|TITLE|h1|H1)[ >]|^# |^title:";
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
