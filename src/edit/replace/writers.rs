//! Tells which files a program has open for writing.
//!
//! Linux lists the open files of the user's programs under `/proc`. On other systems this sees
//! none, but on Windows `atomic::replace` itself fails for a file that is open for writing.

use std::fs::Metadata;
use std::time::{Duration, Instant};

/// A save takes far less. A program that needs longer keeps the file open for another reason.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(10);

/// Waits for the saves to these files to end. Returns for each file whether it is still open.
pub(super) fn wait_until_closed(files: &[Option<Metadata>]) -> Vec<bool> {
    let started = Instant::now();
    loop {
        let are_open = are_open_for_writing(files);
        if !are_open.contains(&true) || started.elapsed() > LONGEST_WAIT {
            return are_open;
        }
        std::thread::sleep(PAUSE);
    }
}

#[cfg(target_os = "linux")]
fn are_open_for_writing(files: &[Option<Metadata>]) -> Vec<bool> {
    use std::os::unix::fs::MetadataExt;

    use foldhash::HashSet;
    use rayon::prelude::*;

    let processes: Vec<_> = std::fs::read_dir("/proc").into_iter().flatten().flatten().collect();
    let open: HashSet<_> = processes
        .par_iter()
        .filter(|entry| entry.file_name().as_encoded_bytes().iter().all(u8::is_ascii_digit))
        .flat_map_iter(|process| process.path().join("fd").read_dir().into_iter().flatten())
        .filter_map(|descriptor| {
            // A descriptor is listed as a symbolic link, whose rights show how the file was opened.
            let link = descriptor.ok()?;
            if link.metadata().ok()?.permissions().readonly() {
                return None;
            }
            let file = link.path().metadata().ok()?;
            Some((file.dev(), file.ino()))
        })
        .collect();
    files
        .iter()
        .map(|file| file.as_ref().is_some_and(|it| open.contains(&(it.dev(), it.ino()))))
        .collect()
}

#[cfg(not(target_os = "linux"))]
fn are_open_for_writing(files: &[Option<Metadata>]) -> Vec<bool> {
    vec![false; files.len()]
}
