//! Replaces the files of a fix or a move, and keeps what another program saves to them meanwhile.
//!
//! A program that opened a page before it was replaced goes on writing to the old file, which no
//! longer has a name. So a page is not replaced while it is open for writing, and each old file is
//! read once more before it is let go.

mod writers;

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::time::Duration;

use rayon::prelude::*;

use crate::site::atomic;

const OPEN_FOR_WRITING: &str = "another program has it open for writing";
const OPENED_MEANWHILE: &str = "another program opened it as it was replaced; save it there again";
const LARGEST_BATCH: usize = 2048;
/// [`writers`] misses a program that is still opening the file, and sees no program on macOS.
const TIME_FOR_UNSEEN_SAVES: Duration = Duration::from_millis(50);

/// New bytes for a file that must still hold the old ones.
pub(super) struct Replacement<'a> {
    pub path: &'a Path,
    pub old: &'a [u8],
    pub new: &'a [u8],
}

/// Gives one outcome for each replacement, in order. A file that was saved meanwhile stays as it
/// was saved, and its outcome is an error.
pub(super) fn replace_files(replacements: &[Replacement<'_>]) -> Vec<io::Result<()>> {
    let batches = replacements.chunks(batch_size());
    batches.flat_map(|batch| keep_late_saves(batch, replace_batch(batch))).collect()
}

/// How many files are replaced together. Each old file stays open until its batch is done.
#[cfg(unix)]
pub(super) fn batch_size() -> usize {
    use rustix::process::{Resource, getrlimit};
    let most_open_files = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    (most_open_files / 2).clamp(1, LARGEST_BATCH as u64) as usize
}

#[cfg(not(unix))]
pub(super) fn batch_size() -> usize {
    LARGEST_BATCH
}

/// Returns each old file, where the disk lets it be read after it is replaced.
fn replace_batch(batch: &[Replacement<'_>]) -> Vec<io::Result<Option<File>>> {
    let files: Vec<_> = batch.iter().map(|it| it.path.metadata().ok()).collect();
    (batch.par_iter().zip(writers::wait_until_closed(&files)))
        .map(|(replacement, is_open)| {
            if is_open {
                return Err(io::Error::other(OPEN_FOR_WRITING));
            }
            atomic::replace(replacement.path, replacement.old, replacement.new)
        })
        .collect()
}

fn keep_late_saves(
    batch: &[Replacement<'_>],
    replaced: Vec<io::Result<Option<File>>>,
) -> Vec<io::Result<()>> {
    let old_files: Vec<_> =
        replaced.iter().map(|it| it.as_ref().ok()?.as_ref()?.metadata().ok()).collect();
    if old_files.iter().any(Option::is_some) {
        std::thread::sleep(TIME_FOR_UNSEEN_SAVES);
    }
    let are_open = writers::wait_until_closed(&old_files);
    (batch.iter().zip(replaced).zip(are_open))
        .map(|((replacement, outcome), is_open)| match outcome? {
            Some(old_file) => keep_late_save(replacement, old_file, is_open),
            None => Ok(()),
        })
        .collect()
}

/// If a save has reached the old file, writes the saved bytes to the page's path, and fails.
fn keep_late_save(
    replacement: &Replacement<'_>,
    mut old_file: File,
    is_open: bool,
) -> io::Result<()> {
    let mut saved = Vec::new();
    old_file.rewind()?;
    old_file.read_to_end(&mut saved)?;
    if saved == replacement.old && !is_open {
        return Ok(());
    }
    if atomic::replace(replacement.path, replacement.new, &saved).is_err() {
        let (mut copy, path) = tempfile::NamedTempFile::with_prefix("linkproof-save-")?.keep()?;
        copy.write_all(&saved)?;
        let cause =
            format!("a save to it could not be put back, and is kept in {}", path.display());
        return Err(io::Error::other(cause));
    }
    Err(io::Error::other(if is_open { OPENED_MEANWHILE } else { atomic::CHANGED_SINCE_READ }))
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::fs;

    use super::*;

    fn page_with(text: &str) -> tempfile::TempPath {
        let page = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        fs::write(&page, text).unwrap();
        page
    }

    fn open_to_append(path: &Path) -> File {
        File::options().append(true).open(path).unwrap()
    }

    fn message(outcomes: &[io::Result<()>]) -> String {
        outcomes[0].as_ref().unwrap_err().to_string()
    }

    #[test]
    fn a_file_that_stays_open_for_writing_is_left_and_one_open_for_reading_is_replaced() {
        let pages = [page_with("old"), page_with("old")];
        let mut editor = open_to_append(&pages[0]);
        let _viewer = File::open(&pages[1]).unwrap();
        let batch = pages.each_ref().map(|path| Replacement { path, old: b"old", new: b"new" });
        let outcomes = replace_files(&batch);
        editor.write_all(b" and more").unwrap();
        assert_eq!(message(&outcomes), OPEN_FOR_WRITING);
        assert_eq!(pages.map(|page| fs::read_to_string(page).unwrap()), ["old and more", "new"]);
    }

    #[test]
    fn a_save_that_ends_after_its_file_was_replaced_is_put_back() {
        let page = page_with("old");
        let mut editor = open_to_append(&page);
        let replaced = atomic::replace(&page, b"old", b"new");
        let slow_save = std::thread::spawn(move || {
            std::thread::sleep(TIME_FOR_UNSEEN_SAVES * 2);
            editor.write_all(b" and more").unwrap();
        });
        let batch = [Replacement { path: &page, old: b"old", new: b"new" }];
        let outcomes = keep_late_saves(&batch, vec![replaced]);
        slow_save.join().unwrap();
        assert_eq!(message(&outcomes), atomic::CHANGED_SINCE_READ);
        assert_eq!(fs::read_to_string(&page).unwrap(), "old and more");
    }

    #[test]
    fn saves_to_both_the_old_and_the_new_file_are_both_kept() {
        let page = page_with("old");
        let mut editor = open_to_append(&page);
        let replaced = atomic::replace(&page, b"old", b"new");
        editor.write_all(b" and more").unwrap();
        drop(editor);
        fs::write(&page, "another save").unwrap();
        let batch = [Replacement { path: &page, old: b"old", new: b"new" }];
        let message = message(&keep_late_saves(&batch, vec![replaced]));
        let (_, copy) = message.split_once("is kept in ").unwrap();
        assert_eq!(fs::read_to_string(copy).unwrap(), "old and more");
        assert_eq!(fs::read_to_string(&page).unwrap(), "another save");
        fs::remove_file(copy).unwrap();
    }
}
