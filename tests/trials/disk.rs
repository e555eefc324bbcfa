//! What the disk of the temporary folder cannot do, and which trials need that.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::Trial;
use crate::sandbox::unpack;

/// The usual disk of a Mac only folds case. exFAT has every one of these limits.
#[derive(Clone, Copy)]
pub(crate) struct DiskLimits {
    folds_case: bool,
    refuses_punctuation: bool,
    has_no_links: bool,
    has_no_modes: bool,
    has_no_fifos: bool,
}

impl DiskLimits {
    pub(crate) fn probe() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        fs::write(folder.join("file"), "").unwrap();
        Self {
            folds_case: folder.join("FILE").exists(),
            refuses_punctuation: fs::write(folder.join("a?b"), "").is_err(),
            has_no_links: !succeeds("ln -s file link", folder),
            has_no_modes: !succeeds("chmod 644 file && [ ! -x file ]", folder),
            has_no_fifos: !succeeds("mkfifo fifo && [ -p fifo ]", folder),
        }
    }

    /// Why the trial cannot run on this disk, if it cannot.
    pub(crate) fn obstacle(self, trial: &Trial) -> Option<&'static str> {
        let scripts = [&*trial.before, &trial.run].join("\n");
        let words: BTreeSet<_> = scripts.split(|it: char| !it.is_alphanumeric()).collect();
        let names: Vec<_> = unpack(&trial.files).into_keys().collect();
        if self.folds_case && (trial.case_sensitive || have_twins(&names)) {
            Some("the disk folds case")
        } else if self.refuses_punctuation
            && names.iter().any(|it| it.contains([':', '?', '*', '"']))
        {
            Some("the disk refuses a name")
        } else if self.has_no_links && words.contains("ln") {
            Some("the disk has no links")
        } else if self.has_no_modes && words.contains("chmod") {
            Some("the disk has no file modes")
        } else if self.has_no_fifos && words.contains("mkfifo") {
            Some("the disk has no FIFOs")
        } else {
            None
        }
    }
}

fn succeeds(script: &str, folder: &Path) -> bool {
    let output = Command::new("bash").args(["-c", script]).current_dir(folder).output();
    output.is_ok_and(|output| output.status.success())
}

/// True if two of the files, or of their folders, differ only in letter case.
fn have_twins(files: &[String]) -> bool {
    let paths: BTreeSet<_> = files.iter().flat_map(|file| Path::new(file).ancestors()).collect();
    let folded: BTreeSet<_> = paths.iter().map(|it| it.to_string_lossy().to_lowercase()).collect();
    folded.len() < paths.len()
}
