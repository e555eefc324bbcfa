//! What git's index says of one file, without listing the whole index.

use std::path::Path;

use super::blobs::Blobs;
use super::program::{finish, start};
use super::{index, path_from_bytes};
use crate::Error;
use crate::model::paths;
use crate::site::boundary::{BoundaryBreach, MOST_LINKS};

/// Whether git tracks the file, whose path is absolute and holds no symbolic link.
/// Letter case is ignored, because on some disks `readme.md` opens the tracked `README.md`.
pub(crate) fn is_tracked(file: &Path) -> Result<bool, Error> {
    let Some(top) = paths::repository_root(file) else { return Ok(false) };
    let pathspec = format!(":(icase,literal){}", paths::relative(file, top));
    Ok(!finish(start(top, &["ls-files", "-z", "--", &pathspec]))?.is_empty())
}

/// The content that the repository at `top` would commit for `path`, after symbolic links.
pub(crate) fn staged_content(top: &Path, path: &Path) -> Result<Option<Vec<u8>>, Error> {
    let blobs = Blobs::new(top);
    let mut file = paths::absolute(path);
    for _ in 0..MOST_LINKS {
        if !file.starts_with(top) {
            return Err(Error::in_file(path, BoundaryBreach::OutsideProject));
        }
        let name = paths::relative(&file, top);
        let pathspec = format!(":(literal){name}");
        let listing = finish(start(top, &["ls-files", "--stage", "-z", "--", &pathspec]))?;
        let Some(entry) = index::entries(&listing).find(|entry| entry.path == name.as_bytes())
        else {
            return Ok(None);
        };
        if entry.stage != b"0" {
            return Err(Error::in_file(path, "has a merge conflict; resolve it first"));
        }
        let mut content = Vec::new();
        blobs
            .read(&String::from_utf8_lossy(entry.object), &mut content)
            .map_err(|error| Error::in_file(path, error))?;
        if entry.mode != index::SYMLINK {
            // `git add --intent-to-add` lists an empty file, which the commit will not hold.
            return Ok((!content.is_empty() || is_empty_on_disk(&file)).then_some(content));
        }
        file.pop();
        file = paths::absolute(&file.join(path_from_bytes(&content)));
    }
    Err(Error::in_file(path, BoundaryBreach::LinkLoop))
}

fn is_empty_on_disk(file: &Path) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.len() == 0)
}
