//! Configs that are not read because their names are in the wrong letter case.

use crate::model::{Notice, paths, readable};
use crate::site::{FolderId, Site};
use crate::{generator, host};

/// A notice for each in the site's root, and in the repository's folders above it.
pub(super) fn notices(site: &Site, is_markdown_only: bool) -> Vec<Notice> {
    let mut names = generator::config_names();
    if !is_markdown_only {
        names.extend(host::config_names().map(str::to_owned));
    }
    names.sort_unstable();
    names.dedup();
    let root = site.root();
    let current = paths::current_folder();
    let top = if root.starts_with(&current) { &current } else { root };
    let mut near_misses = Vec::new();
    // The root can be large, and is listed already.
    let root_folder = site.folder(FolderId::ROOT);
    for name in names.iter().filter(|name| root_folder.child(name.as_bytes()).is_none()) {
        let other = root_folder.children_like(name.as_bytes()).next();
        near_misses.extend(other.map(|other| (root.join(&*readable(other.name())), name)));
    }
    for path in paths::folders_up(root, top).into_iter().filter(|path| *path != root) {
        let folder = site.project_files().folder(path);
        for name in &names {
            near_misses.extend(folder.other_spelling(name.as_ref()).map(|found| (found, name)));
        }
    }
    let notices = near_misses.into_iter().map(|(found, name)| Notice::MisspelledConfig {
        found: paths::relative(&found, &current),
        expected: name.clone(),
    });
    notices.collect()
}
