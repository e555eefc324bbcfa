//! Some of a site's files under other paths, as a renderer would serve them.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::git::path_from_bytes;
use super::snapshot::{Node, Snapshot, SnapshotContent};
use super::storage::Storage;
use super::{FileId, Site};
use crate::Error;

struct BorrowedContent {
    storage: Arc<dyn Storage>,
    real: PathBuf,
}

impl SnapshotContent for BorrowedContent {
    fn read(&self, _: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        self.storage.read(&self.real, buffer)
    }
}

impl Site {
    /// Builds a virtual site from `(site path, file)` pairs. Also returns, for each of its files, the
    /// original id. Of two files at one path, the later one counts.
    pub(crate) fn view(&self, files: Vec<(Vec<u8>, FileId)>) -> Result<(Self, Vec<FileId>), Error> {
        let mut tree = Snapshot::new();
        for (path, file) in &files {
            let content =
                BorrowedContent { storage: Arc::clone(&self.storage), real: self.real_path(*file) };
            let inside = path_from_bytes(path.strip_prefix(b"/").unwrap_or(path));
            tree.insert(&self.root().join(inside), Node::File(content));
        }
        let view = Self::list(Arc::new(tree), self.root())?;
        let mut originals = vec![FileId(0); view.file_count()];
        for (path, file) in files {
            if let Some(shown) = view.find(&path).and_then(|entry| entry.file()) {
                originals[shown.index()] = file;
            }
        }
        Ok((view, originals))
    }
}
