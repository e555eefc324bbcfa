//! Where the browser is installed.

use std::path::{Path, PathBuf};

use chromiumoxide::detection::{DetectionOptions, default_executable};

use crate::Error;

/// The names on `PATH` that chromiumoxide does not try.
const OTHER_NAMES: [&str; 2] = ["google-chrome", "chrome-headless-shell"];

/// The program that is `named`, or else the first on `PATH` or in the system's usual places.
pub(super) fn program(named: Option<&Path>) -> Result<PathBuf, Error> {
    let Some(path) = named else {
        let usual =
            default_executable(DetectionOptions::default()).ok().filter(|path| path.is_file());
        let other = || OTHER_NAMES.iter().find_map(|name| on_path(Path::new(name)));
        return usual.or_else(other).ok_or_else(|| {
            Error::new("--browser found no Chromium, Chrome or Edge; install one, or set `path` under `[browser]` in linkproof.toml")
        });
    };
    let found = match path.components().count() {
        1 => on_path(path),
        _ => Some(path.to_owned()).filter(|path| path.is_file()),
    };
    found.ok_or_else(|| Error::in_file(path, "no such program; see `path` under `[browser]`"))
}

fn on_path(name: &Path) -> Option<PathBuf> {
    let spellings = [name.to_owned(), name.with_added_extension(std::env::consts::EXE_EXTENSION)];
    std::env::split_paths(&std::env::var_os("PATH")?)
        .flat_map(|folder| spellings.each_ref().map(|name| folder.join(name)))
        .find(|path| path.is_file())
}
