//! Runs the `git` program.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::Error;
use crate::model::paths;

/// What git sets for a hook, and what would point us at the hook's repository.
const HOOK_VARIABLES: [&str; 5] =
    ["GIT_INDEX_FILE", "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_PREFIX"];

/// Settings that keep git from starting a program on the checkout's behalf. For example, with husky
/// the hooks are files of the checkout, and git runs one whenever it writes its index.
const SAFE_SETTINGS: [&str; 3] =
    ["core.fsmonitor=", "core.hooksPath=/dev/null", "safe.bareRepository=explicit"];

/// Git runs in the work tree, where a relative folder on `PATH`, such as `.`, would find the
/// checkout's own `git` or `git-lfs`.
fn drop_relative_folders_from_path(git: &mut Command) {
    let Some(path) = std::env::var_os("PATH") else { return };
    let (absolute, relative): (Vec<_>, Vec<_>) =
        std::env::split_paths(&path).partition(|folder| folder.is_absolute());
    if relative.is_empty() {
        return;
    }
    match std::env::join_paths(absolute) {
        // An empty `PATH` stands for the current folder.
        Ok(path) if !path.is_empty() => git.env("PATH", path),
        _ => git.env_remove("PATH"),
    };
}

/// Whether we run in a hook of another repository than the one at `top`, such as its superproject.
fn is_in_foreign_hook(top: &Path) -> bool {
    let own = super::settings::git_folder(top);
    let index = std::env::var_os("GIT_INDEX_FILE").map(std::path::PathBuf::from);
    match index.as_deref().and_then(Path::parent).map(|folder| real_path(top, folder)) {
        Some(Some(folder)) if folder.is_dir() => {
            folder.join("HEAD").exists() && Some(folder) != real_path(top, own.as_ref())
        }
        Some(_) => true,
        None => std::env::var_os("GIT_DIR")
            .is_some_and(|folder| real_path(top, folder.as_ref()) != real_path(top, own.as_ref())),
    }
}

/// Git's variables are relative to the top, even after the hook's own `cd`.
fn real_path(top: &Path, path: &Path) -> Option<std::path::PathBuf> {
    paths::canonical(top.join(path)).ok()
}

pub(super) fn start(top: &Path, arguments: &[&str]) -> io::Result<Child> {
    let mut git = Command::new("git");
    drop_relative_folders_from_path(&mut git);
    for setting in SAFE_SETTINGS {
        git.args(["-c", setting]);
    }
    git.args(arguments).current_dir(top).env("GIT_OPTIONAL_LOCKS", "0");
    for variable in HOOK_VARIABLES.iter().filter(|_| is_in_foreign_hook(top)) {
        git.env_remove(variable);
    }
    git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
}

pub(super) fn finish(git: io::Result<Child>) -> Result<Vec<u8>, Error> {
    let output = git
        .and_then(Child::wait_with_output)
        .map_err(|error| Error::new(format!("cannot run the `git` program: {error}")))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Error::new(format!("git failed: {}", said.trim_end())));
    }
    Ok(output.stdout)
}

/// Runs git with `input` on its standard input.
pub(super) fn feed(top: &Path, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, Error> {
    let mut git = start(top, arguments);
    let stdin = git.as_mut().ok().and_then(|git| git.stdin.take());
    // Git answers while it reads, so both pipes must move at once. If it stops reading, its status says why.
    std::thread::scope(|scope| {
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        finish(git)
    })
}
