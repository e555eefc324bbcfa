//! A site held in memory, which can have what a disk cannot.

use std::io;
use std::path::Path;
use std::sync::Arc;

use crate::site::{Node, Site, Snapshot, SnapshotContent};
use crate::{Error, Options, Report};

/// The content of a file that is listed, and is gone when it is read.
pub(super) const VANISHED: &str = "\0vanished";

impl SnapshotContent for String {
    fn read(&self, _: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        if self == VANISHED {
            return Err(io::ErrorKind::NotFound.into());
        }
        self.as_bytes().clone_into(buffer);
        Ok(())
    }
}

pub(super) fn check(files: &[(&str, &str)], options: &Options) -> Result<Report, Error> {
    let root = Path::new("/memory/site");
    let mut snapshot = Snapshot::new();
    for &(name, content) in files {
        snapshot.insert(&root.join(name), Node::File(content.to_owned()));
    }
    crate::check::check_site(Site::list(Arc::new(snapshot), root)?, options)
}
