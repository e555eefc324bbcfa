//! Expands a glob on the command line, as cmd and PowerShell do not.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};

use super::{Disk, Site, Storage, unignored};
use crate::Error;
use crate::model::{paths, readable};

/// True if the path has a glob's special characters, and no file has that very name.
pub(crate) fn is_glob(path: &Path) -> bool {
    has_wildcard(path) && path.symlink_metadata().is_err()
}

fn has_wildcard(path: &Path) -> bool {
    // The prefix `\\?\` of a path on Windows is no wildcard.
    path.components().any(|component| match component {
        std::path::Component::Normal(name) => name.to_string_lossy().contains(['*', '?', '[', '{']),
        _ => false,
    })
}

/// The files and folders that match, sorted. As in a shell, `*` stays within one name, and `**`
/// crosses folders. What git ignores is left out, unless nothing else matches.
pub(crate) fn expand_glob(glob: &Path) -> Result<Vec<PathBuf>, Error> {
    let folder = glob.ancestors().find(|above| !has_wildcard(above)).unwrap_or(Path::new(""));
    let rest = Vec::from_iter(
        glob.strip_prefix(folder).unwrap_or(glob).iter().map(|name| name.to_string_lossy()),
    );
    let matcher = GlobBuilder::new(&rest.join("/"))
        .literal_separator(true)
        .build()
        .map_err(|error| Error::in_file(glob, error.kind()))?
        .compile_matcher();
    let Some(real) = paths::canonical(Path::new(".").join(folder)).ok().filter(|it| it.is_dir())
    else {
        return Ok(Vec::new());
    };
    let mut found = matches_in(Arc::new(unignored(&real)?), &real, &matcher)?;
    if found.is_empty() {
        found = matches_in(Arc::new(Disk), &real, &matcher)?;
    }
    found.sort_unstable();
    Ok(found.into_iter().map(|path| folder.join(path)).collect())
}

/// The paths start from `root`.
fn matches_in(
    storage: Arc<dyn Storage>,
    root: &Path,
    matcher: &GlobMatcher,
) -> Result<Vec<PathBuf>, Error> {
    // The shared pool must not start yet, since `--jobs` has not been applied to it.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    let pool = pool.map_err(|error| Error::new(format!("cannot start threads: {error}")))?;
    let site = pool.install(|| Site::list(storage, root))?;
    // `**` reaches the files in a folder by itself, so it needs no folder.
    let wants_folders = !matcher.glob().glob().contains("**");
    let mut found = Vec::new();
    for folder in site.folders() {
        let name = readable(&folder.path);
        if name.contains("/node_modules/") {
            continue;
        }
        let name = name.trim_matches('/');
        if wants_folders && !name.is_empty() && matcher.is_match(name) {
            found.push(PathBuf::from(name));
        }
        for file in folder.files().filter(|&file| matcher.is_match(site.label(file))) {
            found.push(super::git::path_from_bytes(&site.path(file)[1..]).to_owned());
        }
    }
    Ok(found)
}
