//! Configs that are not read because their names are in the wrong letter case.

use crate::model::{Notice, paths};
use crate::site::Site;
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
    let mut notices = Vec::new();
    for path in paths::folders_up(root, top) {
        let folder = site.project_files().folder(path);
        for name in &names {
            if let Some(found) = folder.other_spelling(name.as_ref()) {
                let found = paths::relative(&found, &current);
                notices.push(Notice::MisspelledConfig { found, expected: name.clone() });
            }
        }
    }
    notices
}
