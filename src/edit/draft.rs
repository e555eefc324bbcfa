//! Edits that stand on the overlay, and are not written yet.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use super::rewrite;
use crate::extract;
use crate::model::{Edit, digest, digest_of_bytes};
use crate::site::{Disk, Overlay, Patch, Storage, atomic};

pub(crate) struct Draft {
    pub(super) overlay: Overlay,
    /// For each changed file, the digest of the bytes that it has on disk.
    pub(super) files: BTreeMap<PathBuf, u64>,
}

/// What comes of some edits to one file.
pub(super) struct Rewritten {
    pub patch: Patch,
    /// Of the file before them.
    pub digest: u64,
    /// The start of each edit that is not in the patch.
    pub impossible: Vec<usize>,
}

pub(super) const CHANGED_SINCE: &str = "it changed since it was read";

/// The patch for edits to one file, which are in order and do not repeat. The error says why there is none.
pub(super) fn rewrite(
    storage: &dyn Storage,
    edits: &[&Edit],
    encoding: Option<&'static Encoding>,
) -> Result<Rewritten, String> {
    let content = &edits[0].file;
    if content.path.metadata().map_err(|error| error.to_string())?.permissions().readonly() {
        return Err("it is read-only".to_owned());
    }
    let mut bytes = Vec::new();
    storage.read(&content.path, &mut bytes).map_err(|error| error.to_string())?;
    let file = extract::decode(&bytes, content.format, encoding);
    if Some(digest(&file.text)) != content.digest {
        return Err(CHANGED_SINCE.to_owned());
    }
    let (mut splices, mut impossible, mut end_of_last) = (Vec::new(), Vec::new(), 0);
    for Edit { span, syntax, old, new, .. } in edits {
        match rewrite::splices(&file, (span, *syntax), old, new)
            .filter(|_| span.start >= end_of_last)
        {
            Some(changes) => {
                splices.extend(changes);
                end_of_last = span.end;
            }
            None => impossible.push(span.start),
        }
    }
    let patch = rewrite::in_bytes(&bytes, &file, &splices)
        .ok_or("its encoding does not allow the change")?;
    Ok(Rewritten { patch, digest: digest_of_bytes(&bytes), impossible })
}

impl Draft {
    pub(super) fn new(overlay: &Overlay) -> Self {
        Self { overlay: overlay.clone(), files: BTreeMap::new() }
    }

    pub(super) fn add(&mut self, path: &Path, rewritten: Rewritten) {
        self.files.entry(path.to_owned()).or_insert(rewritten.digest);
        self.overlay.push(path, rewritten.patch);
    }

    /// Gives a file that has no edits a whole new content.
    pub(super) fn replace(&mut self, path: &Path, content: Vec<u8>) -> Result<(), crate::Error> {
        let mut old = Vec::new();
        Disk.read(path, &mut old).map_err(|error| crate::Error::in_file(path, error))?;
        self.add(
            path,
            Rewritten {
                patch: vec![(0..old.len(), content)],
                digest: digest_of_bytes(&old),
                impossible: Vec::new(),
            },
        );
        Ok(())
    }

    /// Takes back the last [`Self::add`] to the file.
    pub(super) fn undo(&mut self, path: &Path) {
        if self.overlay.pop(path) == 0 {
            self.files.remove(path);
        }
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().map(PathBuf::as_path)
    }

    /// The file's bytes on disk, and with the edits.
    pub(crate) fn before_and_after(&self, path: &Path) -> io::Result<[Vec<u8>; 2]> {
        let mut before = Vec::new();
        Disk.read(path, &mut before)?;
        if Some(&digest_of_bytes(&before)) != self.files.get(path) {
            return Err(io::Error::other(CHANGED_SINCE));
        }
        let mut after = before.clone();
        self.overlay.apply(path, &mut after)?;
        Ok([before, after])
    }

    /// Writes one file. Whether or not that works, the overlay then shows what the storage has.
    pub(super) fn write(&self, path: &Path) -> io::Result<()> {
        let written =
            self.before_and_after(path).and_then(|[_, after]| atomic::write(path, &after));
        while self.overlay.pop(path) > 0 {}
        written
    }
}
