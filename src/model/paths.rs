//! Paths on disk: absolute and relative forms, and the repository around a folder.

use std::io;
use std::path::{Component, Path, PathBuf};

use super::windows;

/// The absolute path of something that exists, without symbolic links.
pub(crate) fn canonical(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    std::fs::canonicalize(path).map(without_verbatim_prefix)
}

/// Windows puts `\\?\` before a path that it has resolved. Users and git do not know that form.
pub(crate) fn without_verbatim_prefix(path: PathBuf) -> PathBuf {
    if cfg!(windows)
        && let Some(plain) = path.to_str().and_then(windows::plain_path)
    {
        return plain.into();
    }
    path
}

pub(crate) fn current_folder() -> PathBuf {
    canonical(".").unwrap_or_default()
}

/// The nearest folder with a `.git`, which is a file in a linked worktree or a submodule.
pub(crate) fn repository_root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|ancestor| ancestor.join(".git").exists())
}

/// `folder` and those above it up to the repository's root, or else up to `fallback_top`.
pub(crate) fn folders_up<'a>(folder: &'a Path, fallback_top: &Path) -> Vec<&'a Path> {
    let top = repository_root(folder).unwrap_or(fallback_top);
    folder.ancestors().take_while(|ancestor| ancestor.starts_with(top)).collect()
}

/// `path` as seen from the folder `from`, written with `/`.
pub(crate) fn relative(path: &Path, from: &Path) -> String {
    let path = pathdiff::diff_paths(path, from).unwrap_or_else(|| path.to_owned());
    if path.as_os_str().is_empty() { ".".to_owned() } else { with_slashes(&path) }
}

/// The path as messages give it, which is with `/` on Windows too.
pub(crate) fn with_slashes(path: &Path) -> String {
    let text = crate::model::readable(path.as_os_str().as_encoded_bytes());
    text.replace(std::path::MAIN_SEPARATOR, "/")
}

/// Joins without asking the disk, and takes `.` and `..` out.
pub(crate) fn join(folder: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut joined = folder.to_owned();
    for component in path.as_ref().components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                joined.pop();
            }
            other => joined.push(other),
        }
    }
    joined
}

/// The absolute path of a file, with the symbolic links above it resolved.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    let path = join(&current_folder(), path);
    for folder in path.ancestors().skip(1) {
        if let (Ok(real), Ok(rest)) = (canonical(folder), path.strip_prefix(folder)) {
            return real.join(rest);
        }
    }
    path
}
