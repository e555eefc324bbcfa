//! Symbolic links that git tracks and that lead out of the work tree, or into `.git`.
//!
//! A pull request can add `notes.md` as a link to any file on the machine, and a report would quote
//! that file. So a site's listing does not follow such a link. A link that git does not track was
//! made by the user or by a build, and is followed.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::program::{finish, start};
use super::{index, path_from_bytes};
use crate::model::paths;
use crate::site::boundary::ProjectBoundary;

pub(crate) struct OutwardLinks<'a> {
    /// The site's folder: absolute, without symbolic links.
    root: &'a Path,
    /// `None` outside git. Like `tracked`, it is worked out only once a link needs it.
    work_tree: OnceCell<Option<ProjectBoundary>>,
    /// Every symbolic link that git tracks. `None` if git does not answer.
    tracked: OnceCell<Option<HashSet<PathBuf>>>,
}

impl<'a> OutwardLinks<'a> {
    pub(crate) fn new(root: &'a Path) -> Self {
        Self { root, work_tree: OnceCell::new(), tracked: OnceCell::new() }
    }

    /// `target` is where `link` leads. If git does not answer, every link counts as tracked.
    pub(crate) fn contains(&self, link: &Path, target: &Path) -> bool {
        let work_tree = self
            .work_tree
            .get_or_init(|| paths::repository_root(self.root).map(ProjectBoundary::around));
        let Some(work_tree) = work_tree else { return false };
        if work_tree.check_real_path(target).is_ok() || !link.starts_with(work_tree.root()) {
            return false;
        }
        let tracked = self.tracked.get_or_init(|| tracked_links(work_tree.root()));
        tracked.as_ref().is_none_or(|tracked| tracked.contains(link))
    }
}

fn tracked_links(top: &Path) -> Option<HashSet<PathBuf>> {
    let listing =
        finish(start(top, &["ls-files", "--stage", "--recurse-submodules", "-z"])).ok()?;
    let links = index::entries(&listing).filter(|entry| entry.mode == index::SYMLINK);
    Some(links.map(|entry| top.join(path_from_bytes(entry.path))).collect())
}
