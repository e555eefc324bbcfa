//! The content of files as git stores it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Child;
use std::sync::{Mutex, PoisonError};

use super::program::{finish, start};
use crate::site::read_within_limit;

/// One `git cat-file --batch`, started when the first blob is needed.
pub(crate) struct Blobs {
    top: PathBuf,
    process: Mutex<Option<Child>>,
}

impl Blobs {
    pub(super) fn new(top: &Path) -> Self {
        Self { top: top.to_owned(), process: Mutex::new(None) }
    }

    /// As a checkout would write it to `path`. In a batch, git gives the size from before the filters.
    pub(super) fn read_filtered(
        &self,
        object: &str,
        path: &Path,
        buffer: &mut Vec<u8>,
    ) -> io::Result<()> {
        let path = format!("--path={}", crate::model::paths::relative(path, &self.top));
        let bytes = finish(start(&self.top, &["cat-file", "--filters", &path, object]))
            .map_err(io::Error::other)?;
        read_within_limit(&bytes[..], buffer)
    }

    pub(super) fn read(&self, object: &str, buffer: &mut Vec<u8>) -> io::Result<()> {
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
