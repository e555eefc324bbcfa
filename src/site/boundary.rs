//! Where the project ends.
//!
//! A checkout may be a stranger's. Its configs, symbolic links and journals can name any path on the
//! machine, so a path that the checkout chose is tested here before it is written or read as a config.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use crate::Options;
use crate::model::paths;

/// Linux gives up on a path after this many symbolic links, too.
pub(super) const MOST_LINKS: usize = 40;

/// The project: the git work tree, or else the config's folder or the folder that is checked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct ProjectBoundary {
    /// Absolute, without symbolic links.
    root: PathBuf,
}

/// How a path fails to stay in the project. It prints as the rest of a sentence about the path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BoundaryBreach {
    OutsideProject,
    InGitFolder,
    LinkLoop,
}

impl std::fmt::Display for BoundaryBreach {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::OutsideProject => "leads out of the project",
            Self::InGitFolder => "leads into .git",
            Self::LinkLoop => "leads through too many symbolic links",
        })
    }
}

impl ProjectBoundary {
    /// The project that a check with these options belongs to.
    pub(crate) fn of(options: &Options) -> Self {
        Self::around(options.project_folder.as_ref().unwrap_or(&options.root))
    }

    /// The git work tree that holds `folder`, or else `folder` itself.
    ///
    /// A symbolic link in a work tree does not move the project: if `public` is a link to `/srv/www`,
    /// the project around `public` is still the work tree that holds the link.
    pub(crate) fn around(folder: &Path) -> Self {
        let Some(followed) = FollowedPath::new(folder) else {
            return Self { root: paths::absolute(folder) };
        };
        let link_folders = followed.links.iter().filter_map(|link| link.parent());
        let work_tree = link_folders.chain([&*followed.end]).find_map(paths::repository_root);
        Self { root: work_tree.unwrap_or(&followed.end).to_owned() }
    }

    /// Absolute, without symbolic links.
    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// Where `path` really is, if that is inside the project and outside every `.git`.
    /// The path need not exist, and may be a symbolic link to nothing.
    pub(crate) fn resolve(&self, path: &Path) -> Result<PathBuf, BoundaryBreach> {
        let real = real_path(path).ok_or(BoundaryBreach::LinkLoop)?;
        self.check_real_path(&real)?;
        Ok(real)
    }

    /// For a path that is absolute and holds no symbolic link. It does not ask the disk.
    pub(super) fn check_real_path(&self, real: &Path) -> Result<(), BoundaryBreach> {
        let inside = real.strip_prefix(&self.root).map_err(|_| BoundaryBreach::OutsideProject)?;
        if inside.iter().any(is_git_folder_name) {
            return Err(BoundaryBreach::InGitFolder);
        }
        Ok(())
    }

    /// True if [`Self::resolve`] accepts the path.
    pub(crate) fn contains(&self, path: &Path) -> bool {
        self.resolve(path).is_ok()
    }

    /// Like [`Self::resolve`], for a path that the checkout did not choose, such as one that the user
    /// typed. It may lie anywhere, unless a symbolic link in the project takes it out or into `.git`.
    pub(crate) fn check_links(&self, path: &Path) -> Result<(), BoundaryBreach> {
        let followed = FollowedPath::new(path).ok_or(BoundaryBreach::LinkLoop)?;
        if followed.links.iter().any(|link| link.starts_with(&self.root)) {
            self.check_real_path(&followed.end)?;
        }
        Ok(())
    }
}

/// Where a write to `path` would land: absolute, and without symbolic links. `None` if they loop.
pub(crate) fn real_path(path: &Path) -> Option<PathBuf> {
    FollowedPath::new(path).map(|followed| followed.end)
}

/// Mac and Windows disks take `.GIT` for `.git`, and Windows drops dots and spaces from a name's end.
fn is_git_folder_name(name: &OsStr) -> bool {
    name.to_string_lossy().trim_end_matches(['.', ' ']).eq_ignore_ascii_case(".git")
}

/// A path that has been followed name by name, as the system does when it opens a file.
struct FollowedPath {
    /// Each symbolic link that is followed, in order.
    links: Vec<PathBuf>,
    end: PathBuf,
}

impl FollowedPath {
    /// Unlike `canonicalize`, this also follows a path whose last names do not exist yet.
    fn new(path: &Path) -> Option<Self> {
        let mut links = Vec::new();
        let mut end = if path.is_absolute() { PathBuf::new() } else { paths::current_folder() };
        let mut rest = path.to_owned();
        loop {
            let mut components = rest.components();
            let Some(component) = components.next() else {
                return Some(Self { links, end });
            };
            let mut after = components.as_path().to_owned();
            match component {
                Component::CurDir => {}
                Component::ParentDir => {
                    end.pop();
                }
                Component::Prefix(_) | Component::RootDir => end.push(component),
                Component::Normal(name) => {
                    let next = end.join(name);
                    match next.read_link() {
                        Ok(_) if links.len() == MOST_LINKS => return None,
                        Ok(target) => {
                            after = paths::without_verbatim_prefix(target).join(after);
                            links.push(next);
                        }
                        // The disk may spell the name in another letter case.
                        Err(_) => end = paths::canonical(&next).unwrap_or(next),
                    }
                }
            }
            rest = after;
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use super::BoundaryBreach::{InGitFolder, LinkLoop, OutsideProject};
    use super::*;

    /// A folder that holds the work tree `repo` and the folder `outside`.
    fn machine() -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let repo = folder.path().canonicalize().unwrap().join("repo");
        for name in [".git", "site", "../outside"] {
            std::fs::create_dir_all(repo.join(name)).unwrap();
        }
        symlink("../outside", repo.join("out")).unwrap();
        symlink("../outside/new.txt", repo.join("dangling")).unwrap();
        symlink(".git/hooks", repo.join("hooks")).unwrap();
        symlink("site", repo.join("alias")).unwrap();
        symlink("loop", repo.join("loop")).unwrap();
        (folder, repo)
    }

    #[test]
    fn the_project_is_the_work_tree_or_else_the_folder() {
        let (_folder, repo) = machine();
        let outside = repo.with_file_name("outside");
        assert_eq!(ProjectBoundary::around(&repo.join("site")).root(), repo);
        assert_eq!(ProjectBoundary::around(&repo.join("out")).root(), repo);
        assert_eq!(ProjectBoundary::around(&repo.join("../outside")).root(), outside);
    }

    #[test]
    fn a_path_is_judged_by_where_it_leads() {
        let (_folder, repo) = machine();
        let boundary = ProjectBoundary::around(&repo);
        assert_eq!(boundary.resolve(&repo.join("alias/new/a")), Ok(repo.join("site/new/a")));
        assert!(boundary.contains(&repo.join(".github/a.yml")));
        for (path, breach) in [
            ("../repo-two/a", OutsideProject),
            ("out/a", OutsideProject),
            ("out/../a", OutsideProject),
            ("new/../out/a", OutsideProject),
            ("dangling", OutsideProject),
            (".git", InGitFolder),
            ("site/.GiT/config", InGitFolder),
            (".git./config", InGitFolder),
            ("hooks/pre-commit", InGitFolder),
            ("loop/a", LinkLoop),
        ] {
            assert_eq!(boundary.resolve(&repo.join(path)), Err(breach), "{path}");
        }
    }

    #[test]
    fn a_typed_path_may_leave_the_project_but_not_by_a_link() {
        let (_folder, repo) = machine();
        let boundary = ProjectBoundary::around(&repo);
        assert_eq!(boundary.check_links(&repo.join("../outside/a")), Ok(()));
        assert_eq!(boundary.check_links(&repo.join("alias/a")), Ok(()));
        assert_eq!(boundary.check_links(&repo.join("out/a")), Err(OutsideProject));
        assert_eq!(boundary.check_links(&repo.join("hooks/a")), Err(InGitFolder));
    }
}
