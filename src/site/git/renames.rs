//! What git knows of renamed files, and what it must be told.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::program::{feed, finish, start};
use super::{fields, path_from_bytes};
use crate::Error;
use crate::model::paths;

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
    let (mut fields, mut removals, mut copies) =
        (fields(&output), Vec::new(), HashMap::<_, usize>::default());
    let mut has_edited_rename = false;
    while let Some((header, old)) = fields.next().zip(fields.next()) {
        let header: Vec<_> = header.split(|&byte| byte == b' ').collect();
        let [_, _, object, _, status] = header[..] else { break };
        let new = status.starts_with(b"R").then(|| fields.next()).flatten();
        has_edited_rename |= new.is_some() && status != b"R100";
        *copies.entry(object).or_default() += 1;
        removals.push((
            object,
            top.join(path_from_bytes(old)),
            new.map(|new| top.join(path_from_bytes(new))),
        ));
    }
    let retitled = if has_edited_rename { retitled(top) } else { HashSet::default() };
    // Among files with equal content, git pairs those of one name, and the rest by chance.
    let is_sure = |object, old: &Path, new: &PathBuf| {
        copies[object] == 1 && !retitled.contains(new) || old.file_name() == new.file_name()
    };
    removals
        .into_iter()
        .map(|(object, old, new)| (old.clone(), new.filter(|new| is_sure(object, &old, new))))
        .collect()
}

/// The new paths of the renames that change a title. A shared menu makes git take any deleted page
/// and any new one for a rename, and the title tells them apart.
fn retitled(top: &Path) -> HashSet<PathBuf> {
    let title = "-G<(title|TITLE|h1|H1)[ >]|^# |^title:";
    let output = staged_changes(top, &["--name-only", "--diff-filter=R", title]);
    fields(&output).map(|path| top.join(path_from_bytes(path))).collect()
}

/// Tells git of a rename that changes only letter case, which it overlooks on a disk that folds case.
pub(crate) fn record_rename(from: &Path, to: &Path) -> Result<(), Error> {
    let Some(top) = paths::repository_root(to) else { return Ok(()) };
    let [from, to] = [from, to].map(|path| paths::relative(path, top));
    let listing =
        finish(start(top, &["--literal-pathspecs", "ls-files", "--stage", "-z", "--", &from]))?;
    let mut changes = Vec::new();
    for record in fields(&listing) {
        let (entry, name) = record.split_at(memchr::memchr(b'\t', record).map_or(0, |tab| tab + 1));
        let Some(rest) = name.strip_prefix(from.as_bytes()) else { continue };
        // The mode 0 takes the old name out.
        changes.extend(
            [b"0", &entry[entry.iter().position(|&byte| byte == b' ').unwrap_or(0)..], name, b"\0"]
                .concat(),
        );
        changes.extend([entry, to.as_bytes(), rest, b"\0"].concat());
    }
    feed(top, &["update-index", "-z", "--index-info"], &changes).map(drop)
}
