//! Finds the installed browser.

use std::env;
use std::path::{Path, PathBuf};

use crate::Error;

/// The names to look for on `PATH`, in order of preference.
const PROGRAM_NAMES: &[&str] = &[
    "chrome",
    "chrome-browser",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "msedge",
    "microsoft-edge",
    "microsoft-edge-stable",
    "google-chrome",
    "chrome-headless-shell",
];

const MACOS_APPLICATIONS: [&str; 3] = ["Google Chrome", "Chromium", "Microsoft Edge"];

/// Each of these may be below any folder that [`WINDOWS_FOLDER_VARIABLES`] name.
const WINDOWS_PROGRAMS: [&str; 3] = [
    r"Google\Chrome\Application\chrome.exe",
    r"Chromium\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
];
const WINDOWS_FOLDER_VARIABLES: [&str; 3] = ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"];

/// The program that the config names, or else the first browser that is installed.
pub(super) fn program(configured: Option<&Path>) -> Result<PathBuf, Error> {
    let Some(path) = configured else {
        return installed_browser().ok_or_else(|| {
            Error::new(
                "--browser found no Chromium, Chrome or Edge; install one, or set the variable CHROME to its path",
            )
        });
    };
    let found = match path.components().count() {
        1 => on_path(path),
        _ => path.is_file().then(|| path.to_owned()),
    };
    found.ok_or_else(|| Error::in_file(path, "no such program; see `path` under `[browser]`"))
}

fn installed_browser() -> Option<PathBuf> {
    let from_variable = env::var_os("CHROME").map(PathBuf::from);
    let by_name = PROGRAM_NAMES.iter().filter_map(|name| on_path(Path::new(name)));
    from_variable.into_iter().chain(by_name).chain(usual_places()).find(|path| path.is_file())
}

/// Where installers put a browser without adding it to `PATH`.
fn usual_places() -> Vec<PathBuf> {
    let mut places = Vec::new();
    if cfg!(windows) {
        for program in WINDOWS_PROGRAMS {
            let folders = WINDOWS_FOLDER_VARIABLES.iter().filter_map(env::var_os);
            places.extend(folders.map(|folder| Path::new(&folder).join(program)));
        }
    } else if cfg!(target_os = "macos") {
        for name in MACOS_APPLICATIONS {
            places.push(format!("/Applications/{name}.app/Contents/MacOS/{name}").into());
        }
    } else {
        places.push("/opt/google/chrome/chrome".into());
    }
    places
}

/// Skips relative folders on `PATH`, such as `.`, where a checkout could supply the program.
fn on_path(name: &Path) -> Option<PathBuf> {
    let spellings = [name.to_owned(), name.with_added_extension(env::consts::EXE_EXTENSION)];
    env::split_paths(&env::var_os("PATH")?)
        .filter(|folder| folder.is_absolute())
        .flat_map(|folder| spellings.each_ref().map(|name| folder.join(name)))
        .find(|path| path.is_file())
}
