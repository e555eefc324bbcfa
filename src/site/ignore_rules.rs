//! Whether git would ignore a path that need not exist, by the repository's `.gitignore` files.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{FileId, Site};
use crate::model::readable;

/// Each `.gitignore` is read once, when a path first needs it.
#[derive(Default)]
pub(crate) struct IgnoreRules(Mutex<HashMap<FileId, Arc<Gitignore>>>);

impl IgnoreRules {
    /// `repository` is listed from its root, and `path` is a site path in it.
    pub(crate) fn ignores(&self, repository: &Site, path: &str) -> bool {
        // The deepest `.gitignore` that speaks of the path decides.
        for (slash, _) in path.trim_end_matches('/').rmatch_indices('/') {
            let (folder, inside) = path.split_at(slash + 1);
            let file = repository.find(format!("{folder}.gitignore").as_bytes());
            let Some(file) = file.and_then(|entry| entry.file()) else { continue };
            let rules = self.rules_in(repository, file);
            match rules.matched_path_or_any_parents(inside.trim_matches('/'), path.ends_with('/')) {
                Match::None => {}
                matched => return matched.is_ignore(),
            }
        }
        false
    }

    fn rules_in(&self, repository: &Site, file: FileId) -> Arc<Gitignore> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(known.entry(file).or_insert_with(|| read(repository, file).into()))
    }
}

/// Like git, this passes over a file that cannot be read and a line that is no pattern.
fn read(repository: &Site, file: FileId) -> Gitignore {
    let mut bytes = Vec::new();
    repository.read(file, &mut bytes).ok();
    let mut rules = GitignoreBuilder::new("");
    for line in readable(&bytes).trim_start_matches('\u{feff}').lines() {
        rules.add_line(None, line).ok();
    }
    rules.build().unwrap_or_else(|_| Gitignore::empty())
}
