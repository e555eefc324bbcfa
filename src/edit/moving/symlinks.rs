//! Whether a move would break a symbolic link.

use std::path::{Path, PathBuf};

use super::Move;
use crate::model::paths;
use crate::site::{FileId, Site, relocated};

pub(super) fn breaks_symlink(request: &Move, site: &Site) -> bool {
    site.files().any(|file| site.is_behind_symlink(file) && breaks_way_to(request, site, file))
}

fn breaks_way_to(request: &Move, site: &Site, file: FileId) -> bool {
    let path = site.root().join(site.label(file));
    if !path.starts_with(&request.from) {
        return site.real_path(file).starts_with(&request.from);
    }
    let mut moving = path.ancestors().take_while(|step| step.starts_with(&request.from));
    moving.any(|step| {
        site.storage().link_text(step).is_some_and(|text| !leads_to_same(request, step, &text))
    })
}

/// True if the link at `path`, whose content is `text`, finds its target after the move.
fn leads_to_same(request: &Move, path: &Path, text: &Path) -> bool {
    let old_path = paths::absolute(path);
    let new_path = after_move(request, old_path.clone());
    let (Some(old_folder), Some(new_folder)) = (old_path.parent(), new_path.parent()) else {
        return false;
    };
    paths::join(new_folder, text) == after_move(request, paths::join(old_folder, text))
}

fn after_move(request: &Move, path: PathBuf) -> PathBuf {
    relocated(&path, &request.from, &request.to).unwrap_or(path)
}
