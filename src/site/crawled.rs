//! A crawl's files in a folder of their own, with the disk around it for the site's sources.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Disk;
use super::snapshot::{Node, Snapshot, SnapshotContent};
use super::storage::{EntryKind, ListedNames, START_BYTES, Storage, Visitor};
use crate::model::crawl::{Crawl, CrawledFile};

pub(crate) struct CrawledStorage {
    crawl: Arc<Crawl>,
    files: Snapshot<CrawledContent>,
}

struct CrawledContent {
    bytes: Arc<[u8]>,
    cut_short: Option<&'static str>,
}

impl SnapshotContent for CrawledContent {
    fn read(&self, _: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        buffer.clear();
        if let Some(cause) = self.cut_short {
            return Err(io::Error::other(cause));
        }
        buffer.extend_from_slice(&self.bytes);
        Ok(())
    }

    fn read_start(&self, _: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        buffer.clear();
        buffer.extend(self.bytes.iter().take(START_BYTES as usize));
        Ok(())
    }
}

impl CrawledStorage {
    pub(crate) fn new(crawl: &Arc<Crawl>) -> Self {
        let mut files = Snapshot::new();
        for CrawledFile { path, bytes, cut_short, .. } in &crawl.files {
            files.insert(
                path,
                Node::File(CrawledContent { bytes: Arc::clone(bytes), cut_short: *cut_short }),
            );
        }
        Self { crawl: Arc::clone(crawl), files }
    }

    fn holder(&self, path: &Path) -> &dyn Storage {
        if self.crawl.holds(path) { &self.files } else { &Disk }
    }
}

impl Storage for CrawledStorage {
    fn walk(&self, folder: &Path, visitor: &mut dyn Visitor) {
        self.holder(folder).walk(folder, visitor);
    }

    fn follow(&self, path: &Path) -> Option<(PathBuf, EntryKind)> {
        self.holder(path).follow(path)
    }

    fn names_in(&self, folder: &Path) -> ListedNames<'_> {
        self.holder(folder).names_in(folder)
    }

    fn lists(&self, folder: &Path, name: &OsStr) -> bool {
        self.holder(folder).lists(folder, name)
    }

    fn read(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        self.holder(path).read(path, buffer)
    }

    fn read_start(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        self.holder(path).read_start(path, buffer)
    }
}
