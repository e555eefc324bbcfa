//! The repository as git would commit it, asked of the `git` program in batch.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use super::disk::{Disk, DiskWithout};
use super::snapshot::{Content, Node, Snapshot};
use super::storage::{Storage, read_within_limit};
use crate::Error;
use crate::model::paths;

pub(crate) enum Staged {
    SameAsDisk,
    Blob(String, Arc<Blobs>),
}

impl Content for Staged {
    fn read(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        match self {
            Self::SameAsDisk => Disk.read(path, buffer),
            Self::Blob(object, blobs) => blobs.read(object, buffer),
        }
    }
}

/// The index of the repository that holds `folder`.
pub(crate) fn staged(folder: &Path) -> Result<Snapshot<Staged>, Error> {
    let top = paths::repository_root(folder).ok_or_else(|| {
        Error::in_file(folder, "--staged needs a git repository, and this folder is not in one")
    })?;
    // Both start before either is read, so that they run side by side.
    let listing = start(top, &["ls-files", "--stage", "-v", "-z"]);
    let changes = start(top, &["diff-files", "--name-status", "--ignore-submodules", "-z"]);
    let (listing, changes) = (finish(listing), finish(changes));
    let (listing, changes) = (listing?, changes?);
    let changes: Vec<_> = changes.split(|&byte| byte == 0).collect();
    let changes: HashMap<_, _> = changes.chunks_exact(2).map(|pair| (pair[1], pair[0])).collect();

    let blobs = Arc::new(Blobs { top: top.to_owned(), process: Mutex::new(None) });
    let mut snapshot = Snapshot::new();
    for record in listing.split(|&byte| byte == 0) {
        let Some(tab) = memchr::memchr(b'\t', record) else { continue };
        let (fields, name) = (String::from_utf8_lossy(&record[..tab]), &record[tab + 1..]);
        let [tag, mode, object, stage] = fields.split(' ').collect::<Vec<_>>()[..] else {
            return Err(Error::new(format!("cannot read git's index entry `{fields}`")));
        };
        let path = top.join(path_from_bytes(name));
        if stage != "0" {
            return Err(Error::in_file(&path, "has a merge conflict; resolve it first"));
        }
        let node = match (mode, changes.get(name).copied()) {
            // `git add --intent-to-add` lists a file that the commit will not hold.
            (_, Some(b"A")) => continue,
            ("160000", _) => Node::Opaque,
            ("120000", _) => {
                let mut target = Vec::new();
                blobs.read(object, &mut target).map_err(|error| Error::in_file(&path, error))?;
                Node::Symlink(path_from_bytes(&target))
            }
            // Under any other tag, git has been told not to look at the working file.
            (_, None) if tag == "H" => Node::File(Staged::SameAsDisk),
            _ => Node::File(Staged::Blob(object.to_owned(), Arc::clone(&blobs))),
        };
        snapshot.insert(&path, node);
    }
    Ok(snapshot)
}

/// The disk without what git ignores in the repository that holds `folder`, if one does.
pub(crate) fn unignored(folder: &Path) -> Result<DiskWithout, Error> {
    let Some(top) = paths::repository_root(folder) else {
        return Ok(DiskWithout(Default::default()));
    };
    let listing = finish(start(
        top,
        &["ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"],
    ))?;
    let names = listing.split(|&byte| byte == 0).filter(|name| !name.is_empty());
    // A folder that is ignored and is asked for by name is read all the same.
    let ignored =
        names.map(|name| top.join(path_from_bytes(name))).filter(|path| !folder.starts_with(path));
    Ok(DiskWithout(ignored.collect()))
}

/// Whether the commit would lack the file as it is on disk.
pub(crate) fn is_unstaged(file: &Path) -> bool {
    let Ok(file) = dunce::canonicalize(file) else { return false };
    let Some((top, name)) = paths::repository_root(&file).zip(file.to_str()) else {
        return false;
    };
    let status = finish(start(
        top,
        &["--literal-pathspecs", "status", "--porcelain", "--untracked-files", "--", name],
    ));
    status.is_ok_and(|line| line.get(1).is_some_and(|&on_disk| on_disk != b' '))
}

fn start(top: &Path, arguments: &[&str]) -> io::Result<Child> {
    let mut git = Command::new("git");
    git.args(arguments).current_dir(top).env("GIT_OPTIONAL_LOCKS", "0");
    // A hook's GIT_DIR and GIT_INDEX_FILE are relative to the top, even after the hook's own `cd`.
    git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
}

fn finish(git: io::Result<Child>) -> Result<Vec<u8>, Error> {
    let output = git
        .and_then(Child::wait_with_output)
        .map_err(|error| Error::new(format!("cannot run the `git` program: {error}")))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Error::new(format!("git failed: {}", said.trim_end())));
    }
    Ok(output.stdout)
}

#[cfg(unix)]
pub(super) fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
pub(super) fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// One `git cat-file --batch`, started when the first blob is needed.
pub(crate) struct Blobs {
    top: PathBuf,
    process: Mutex<Option<Child>>,
}

impl Blobs {
    fn read(&self, object: &str, buffer: &mut Vec<u8>) -> io::Result<()> {
        let mut process = self.process.lock().unwrap_or_else(PoisonError::into_inner);
        let git = match &mut *process {
            Some(git) => git,
            None => process.insert(start(&self.top, &["cat-file", "--batch"])?),
        };
        let (Some(requests), Some(answers)) = (&mut git.stdin, &mut git.stdout) else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        requests.write_all(format!("{object}\n").as_bytes())?;
        let mut answer = BufReader::new(answers);
        let mut header = String::new();
        answer.read_line(&mut header)?;
        let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<u64>().ok());
        let size = size.ok_or_else(|| io::Error::other(format!("git has no object {object}")))?;
        let mut blob = answer.take(size);
        let outcome = read_within_limit(&mut blob, buffer);
        // What is left of the answer, with its closing line break, must not reach the next reader.
        blob.set_limit(blob.limit() + 1);
        if io::copy(&mut blob, &mut io::sink())? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        outcome
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        if let Ok(Some(git)) = self.process.get_mut() {
            // `wait` closes git's input, which ends it. Its status tells nothing more.
            let _ = git.wait();
        }
    }
}
