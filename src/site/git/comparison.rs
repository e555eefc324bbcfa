//! An earlier commit beside the project as it is now, on disk or in git's index.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;

use super::blobs::Blobs;
use super::likeness::StoredFile;
use super::program::{feed, finish, start};
use super::renames::{self, Successor};
use super::{GitContent, fields, index, path_from_bytes};
use crate::Error;
use crate::model::{Format, paths};
use crate::site::exists_as_spelled;
use crate::site::snapshot::{Node, Snapshot};

/// The names under which a clone may have the branch that changes are merged into.
const DEFAULT_BRANCHES: [&str; 5] =
    ["origin/main", "origin/master", "origin/HEAD", "main", "master"];

pub(crate) struct Comparison {
    top: PathBuf,
    /// The hash of a commit or a tree, or `HEAD`. It is never text that the user typed.
    commit: String,
    /// The commit is compared with git's index, and not with the disk.
    is_staged: bool,
    /// How the disk differs from the commit, as [`Self::diff`] gives it.
    disk_diff: OnceLock<Result<Vec<u8>, Error>>,
}

/// What a change did to the files of a repository. All paths are absolute.
#[derive(Default)]
pub(crate) struct ChangedFiles {
    /// Each file that is gone, and the file that it has become, if any.
    pub removed: Vec<(PathBuf, Option<Successor<PathBuf>>)>,
    /// The files that are new or have another content.
    pub written: Vec<PathBuf>,
    /// The old and the new path of each folder that was renamed.
    pub renamed_folders: Vec<(PathBuf, PathBuf)>,
}

impl Comparison {
    fn new(top: &Path, commit: String, is_staged: bool) -> Self {
        Self { top: top.to_owned(), commit, is_staged, disk_diff: OnceLock::new() }
    }

    /// Compares git's index with the last commit. This does not start git.
    pub(crate) fn staged(folder: &Path) -> Option<Self> {
        Some(Self::new(paths::repository_root(folder)?, "HEAD".to_owned(), true))
    }

    /// Compares with the commit where `reference` and `HEAD` parted.
    pub(crate) fn since(folder: &Path, reference: &str, is_staged: bool) -> Result<Self, Error> {
        let top = paths::repository_root(folder).ok_or_else(|| {
            let cause = "--since needs a git repository, and this folder is not in one; \
                         a baseline (--update-baseline) works without git";
            Error::in_file(folder, cause)
        })?;
        if reference.is_empty() || reference.starts_with(['-', '^']) {
            return Err(Error::new(format!(
                "--since needs a branch, a tag or a commit, and `{reference}` is none"
            )));
        }
        match merge_base(top, reference) {
            Ok(commit) => Ok(Self::new(top, commit, is_staged)),
            // A hook must let the first commit through. It is compared with an empty tree.
            Err(_) if reference == "HEAD" && !is_commit(top, "HEAD") => {
                let tree = feed(top, &["hash-object", "-t", "tree", "--stdin"], b"")?;
                Ok(Self::new(top, String::from_utf8_lossy(&tree).trim().to_owned(), is_staged))
            }
            Err(error) => Err(explain_missing_base(top, reference).unwrap_or(error)),
        }
    }

    /// Compares with the default branch, if the clone has it. Also returns that branch's name.
    pub(crate) fn since_default_branch(
        top: &Path,
        is_staged: bool,
    ) -> Option<(Self, &'static str)> {
        DEFAULT_BRANCHES.into_iter().find_map(|branch| {
            Some((Self::new(top, merge_base(top, branch).ok()?, is_staged), branch))
        })
    }

    /// Whether git tracks a page in the folder. It tracks none in a build folder.
    pub(crate) fn tracks_pages_in(&self, folder: &Path) -> Result<bool, Error> {
        let folder = paths::relative(folder, &self.top);
        let listing = self.git(&["--literal-pathspecs", "ls-files", "-z", "--", &folder])?;
        Ok(fields(&listing).any(|path| Format::of(path).is_page_or_markdown()))
    }

    /// The project as the commit has it. A file that is the same on disk is read from there.
    ///
    /// No filter is run on the other files, since a filter such as Git LFS would download from an
    /// address that the checkout chooses. Symbolic links resolve among the commit's own files.
    pub(crate) fn earlier_files(&self) -> Result<Snapshot<GitContent>, Error> {
        // Both start before the disk is compared, so that all three run side by side.
        let tree = start(&self.top, &["ls-tree", "-r", "-z", &self.commit]);
        let tags = start(&self.top, &["ls-files", "-v", "-z"]);
        let disk_diff = self.disk_diff();
        let tree = finish(tree);
        let tags = finish(tags)?;
        let tree = tree?;

        // Under any other tag, git has been told not to look at the working file.
        let mut same_as_disk: HashSet<_> =
            fields(&tags).filter_map(|record| record.strip_prefix(b"H ")).collect();
        for change in parse_diff(disk_diff?) {
            same_as_disk.remove(change.path);
        }
        let blobs = Arc::new(Blobs::new(&self.top));
        let mut snapshot = Snapshot::new();
        for record in fields(&tree) {
            let mut parts = record.splitn(4, |byte| b" \t".contains(byte));
            let (Some(mode), Some(object), Some(name)) = (parts.next(), parts.nth(1), parts.next())
            else {
                continue;
            };
            let object = String::from_utf8_lossy(object);
            let path = self.top.join(path_from_bytes(name));
            let node = match mode {
                index::SUBMODULE => Node::Opaque,
                index::SYMLINK => {
                    let mut target = Vec::new();
                    blobs.read(&object, &mut target).map_err(|it| Error::in_file(&path, it))?;
                    Node::Symlink(path_from_bytes(&target))
                }
                _ if same_as_disk.contains(name) => Node::File(GitContent::SameAsDisk),
                _ => Node::File(GitContent::Blob(object.into_owned(), Arc::clone(&blobs))),
            };
            snapshot.insert(&path, node);
        }
        Ok(snapshot)
    }

    /// The files that came, went or changed, without looking for renames among them.
    pub(crate) fn changed_paths(&self) -> Result<Vec<PathBuf>, Error> {
        let diff = self.diff_to_now()?;
        Ok(parse_diff(&diff).map(|change| self.absolute(change.path)).collect())
    }

    pub(crate) fn changed_files(&self) -> Result<ChangedFiles, Error> {
        let listing = ["ls-files", "--others", "--exclude-standard", "-z"];
        let untracked = (!self.is_staged).then(|| start(&self.top, &listing));
        let diff = self.diff_to_now();
        let untracked = untracked.map(finish).transpose()?.unwrap_or_default();
        let diff = diff?;

        let mut changes = ChangedFiles::default();
        let mut removed = Vec::new();
        let mut added = Vec::new();
        let mut only_on_disk: HashSet<_> = fields(&untracked).collect();
        for DiffEntry { path, old_object, new_object, status } in parse_diff(&diff) {
            // After `git rm --cached`, the file is still there.
            if status == b"D" && !only_on_disk.remove(path) {
                removed.push(StoredFile { path, object: Some(old_object) });
                continue;
            }
            if status == b"A" {
                // Git gives zeros for a file that differs from its index.
                let is_stored = new_object.iter().any(|&digit| digit != b'0');
                added.push(StoredFile { path, object: is_stored.then_some(new_object) });
            }
            changes.written.push(self.absolute(path));
        }
        for path in fields(&untracked).filter(|path| only_on_disk.contains(path)) {
            added.push(StoredFile { path, object: None });
            changes.written.push(self.absolute(path));
        }

        let renames = renames::find(&self.top, &removed, added);
        for file in &removed {
            let old = self.absolute(file.path);
            // A new file at the old path only waits to be added, and the links mean that one.
            let is_replaced = old.is_file() && exists_as_spelled(&old);
            let successor = renames.files.get(file.path).map(|successor| Successor {
                path: self.absolute(successor.path),
                is_certain: successor.is_certain && !is_replaced,
            });
            changes.removed.push((old, successor));
        }
        changes.renamed_folders = self.with_new_names(&renames.folders)?;
        Ok(changes)
    }

    /// Of the folders whose files went to another folder, those for which that other folder is
    /// new. If it was there before, the two were merged, and a link to one does not mean the other.
    fn with_new_names(&self, folders: &[(&[u8], &[u8])]) -> Result<Vec<(PathBuf, PathBuf)>, Error> {
        let folders: Vec<_> = folders.iter().filter(|(_, new)| !new.contains(&b'\n')).collect();
        if folders.is_empty() {
            return Ok(Vec::new());
        }
        let mut questions = Vec::new();
        for (_, new) in &folders {
            questions.extend([self.commit.as_bytes(), b":", new, b"\n"].concat());
        }
        let answers = feed(&self.top, &["cat-file", "--batch-check"], &questions)?;
        let answered = folders.into_iter().zip(answers.split(|&byte| byte == b'\n'));
        let renamed = answered.filter(|(_, answer)| answer.ends_with(b" missing"));
        Ok(renamed.map(|((old, new), _)| (self.absolute(old), self.absolute(new))).collect())
    }

    fn diff_to_now(&self) -> Result<Vec<u8>, Error> {
        if self.is_staged { self.diff(&["--cached"]) } else { self.disk_diff().map(<[u8]>::to_vec) }
    }

    fn disk_diff(&self) -> Result<&[u8], Error> {
        self.disk_diff.get_or_init(|| self.diff(&[])).as_deref().map_err(Error::clone)
    }

    fn diff(&self, options: &[&str]) -> Result<Vec<u8>, Error> {
        let diff = ["diff-index", "--raw", "--no-renames", "--ignore-submodules=dirty", "-z"];
        self.git(&[&diff, options, &[&self.commit, "--"]].concat())
    }

    fn git(&self, arguments: &[&str]) -> Result<Vec<u8>, Error> {
        finish(start(&self.top, arguments))
    }

    fn absolute(&self, path: &[u8]) -> PathBuf {
        self.top.join(path_from_bytes(path))
    }
}

fn merge_base(top: &Path, reference: &str) -> Result<String, Error> {
    let output = finish(start(top, &["merge-base", "--end-of-options", reference, "HEAD"]))?;
    Ok(String::from_utf8_lossy(&output).trim().to_owned())
}

/// Why `reference` and `HEAD` have no commit in common. `None` if git itself does not work here.
fn explain_missing_base(top: &Path, reference: &str) -> Option<Error> {
    let is_shallow =
        finish(start(top, &["rev-parse", "--is-shallow-repository"])).ok()?.starts_with(b"true");
    let cause = if !is_commit(top, "HEAD") {
        "this repository has no commit yet".to_owned()
    } else if !is_commit(top, reference) && is_commit(top, &format!("origin/{reference}")) {
        format!("this clone has that branch only as `origin/{reference}`; pass that name")
    } else if is_shallow {
        format!(
            "this clone is shallow, and lacks the commit where `{reference}` and HEAD parted; \
             fetch that branch and its history (`git fetch --unshallow`, or `fetch-depth: 0` for \
             actions/checkout)"
        )
    } else if !is_commit(top, reference) {
        format!(
            "this clone has no branch, tag or commit `{reference}`; check the name, or fetch it"
        )
    } else {
        format!("`{reference}` and HEAD have no commit in common")
    };
    Some(Error::new(format!("--since {reference}: {cause}")))
}

fn is_commit(top: &Path, reference: &str) -> bool {
    finish(start(top, &["cat-file", "-e", &format!("{reference}^{{commit}}")])).is_ok()
}

#[derive(Debug, PartialEq, Eq)]
struct DiffEntry<'a> {
    path: &'a [u8],
    old_object: &'a [u8],
    new_object: &'a [u8],
    /// `A` for a file that is added, `D` for one that is deleted, and another letter otherwise.
    status: &'a [u8],
}

/// Reads the output of `git diff-index --raw --no-renames -z`.
fn parse_diff(output: &[u8]) -> impl Iterator<Item = DiffEntry<'_>> {
    let mut fields = fields(output);
    std::iter::from_fn(move || {
        let mut header = fields.next()?.split(|&byte| byte == b' ').skip(2);
        Some(DiffEntry {
            old_object: header.next()?,
            new_object: header.next()?,
            status: header.next()?,
            path: fields.next()?,
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_path_keeps_its_spaces() {
        let entry = DiffEntry { path: b"a b", old_object: b"e6", new_object: b"00", status: b"D" };
        assert_eq!(Vec::from_iter(parse_diff(b":100644 000000 e6 00 D\0a b\0")), [entry]);
    }
}
