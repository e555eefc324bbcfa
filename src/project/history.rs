//! What the change at hand did to the site: the files that it took away and where they went, and
//! the site as it was before. The change is a move, a staged commit, or all since `--since`.

use std::path::Path;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::Server;
use super::earlier::{EarlierSite, GitHistory, NoEarlierSite};
use crate::resolve::{addresses_like, files_behind};
use crate::site::{ChangedFiles, Site, Successor, fold, split_name};
use crate::{Error, Options};

/// All paths are site paths of the deployment's own site. By default nothing has changed.
#[derive(Default)]
pub(crate) struct History {
    git: Option<GitHistory>,
    /// Git is asked when these are first needed, which a site with no broken link mostly spares.
    paths: OnceLock<PathChanges>,
}

#[derive(Default)]
struct PathChanges {
    /// For each file that is gone, its new path if that is certain.
    gone: HashMap<Vec<u8>, Option<Vec<u8>>>,
    /// For each file that was certainly or likely renamed, its old path.
    former_paths: HashMap<Vec<u8>, Vec<u8>>,
    folded_names: HashSet<Vec<u8>>,
    written: HashSet<Vec<u8>>,
    /// The new path of each renamed folder. Neither path ends with `/`.
    folders: HashMap<Vec<u8>, Vec<u8>>,
}

impl PathChanges {
    fn add_removal(&mut self, old: Vec<u8>, successor: Option<Successor<Vec<u8>>>) {
        self.folded_names.insert(fold(split_name(&old).1));
        if let Some(Successor { path, is_certain }) = &successor
            && (*is_certain || !self.former_paths.contains_key(path))
        {
            self.former_paths.insert(path.clone(), old.clone());
        }
        self.gone.insert(old, successor.filter(|it| it.is_certain).map(|it| it.path));
    }

    /// The site lay in `earlier_root`, and now lies in `root`.
    fn in_site(changes: &ChangedFiles, earlier_root: &Path, root: &Path) -> Self {
        let mut paths = Self::default();
        for (old, successor) in &changes.removed {
            let Some(old) = site_path(earlier_root, old) else { continue };
            let successor = successor.as_ref().and_then(|Successor { path, is_certain }| {
                Some(Successor { path: site_path(root, path)?, is_certain: *is_certain })
            });
            // A file that went along with the site's whole folder keeps its site path.
            if successor.as_ref().is_none_or(|successor| successor.path != old) {
                paths.add_removal(old, successor);
            }
        }
        paths.written.extend(changes.written.iter().filter_map(|path| site_path(root, path)));
        for (old, new) in &changes.renamed_folders {
            paths.folders.extend(site_path(earlier_root, old).zip(site_path(root, new)));
        }
        paths
    }
}

fn site_path(root: &Path, path: &Path) -> Option<Vec<u8>> {
    let names = path.strip_prefix(root).ok()?.iter();
    Some(names.flat_map(|name| [b"/", name.as_encoded_bytes()].concat()).collect())
}

impl History {
    /// For a move: each file that is gone, with its new path unless it was deleted.
    pub(crate) fn new(changes: impl IntoIterator<Item = (Vec<u8>, Option<Vec<u8>>)>) -> Self {
        let mut paths = PathChanges::default();
        for (old, new) in changes {
            paths.add_removal(old, new.map(|path| Successor { path, is_certain: true }));
        }
        Self { git: None, paths: paths.into() }
    }

    /// The history that `--since` or `--staged` asks for, of the site in `root`.
    pub(crate) fn from_git(root: &Path, options: &Options) -> Result<Self, Error> {
        Ok(Self { git: GitHistory::new(root, options)?, paths: OnceLock::new() })
    }

    fn paths(&self) -> &PathChanges {
        self.paths.get_or_init(|| {
            let Some(git) = &self.git else { return PathChanges::default() };
            match git.changed_files() {
                Ok(changes) => PathChanges::in_site(changes, git.earlier_root(), &git.root),
                // [`Self::earlier_site`] gives the error to a check that cannot do without.
                Err(_) => PathChanges::default(),
            }
        })
    }

    /// `None` unless the site is compared with a commit.
    pub(crate) fn earlier_site(&self) -> Option<Result<&EarlierSite, &NoEarlierSite>> {
        Some(self.git.as_ref()?.earlier_site())
    }

    /// Whether git shows that some file of the site came, went or changed.
    pub(crate) fn has_changes_in_git(&self) -> bool {
        self.git.is_some() && (self.has_removals() || !self.paths().written.is_empty())
    }

    pub(crate) fn has_removals(&self) -> bool {
        !self.paths().gone.is_empty()
    }

    pub(crate) fn had_name_like(&self, name: &[u8]) -> bool {
        self.has_removals() && self.paths().folded_names.contains(&fold(name))
    }

    /// Whether a file answered at the path before.
    pub(crate) fn had(&self, asked: &[u8]) -> bool {
        files_behind(asked).any(|path| self.is_removed(&path))
    }

    pub(crate) fn is_removed(&self, path: &[u8]) -> bool {
        self.paths().gone.contains_key(path)
    }

    /// Whether the file is new, or has another content.
    pub(crate) fn is_written(&self, path: &[u8]) -> bool {
        self.paths().written.contains(path)
    }

    pub(crate) fn written_files(&self) -> impl Iterator<Item = &[u8]> {
        self.paths().written.iter().map(Vec::as_slice)
    }

    /// The old path of a file that was likely renamed. That is enough to recognize its known
    /// findings, and not enough to edit a link.
    pub(crate) fn former_path(&self, path: &[u8]) -> Option<&[u8]> {
        self.paths().former_paths.get(path).map(Vec::as_slice)
    }

    pub(crate) fn certain_former_path(&self, path: &[u8]) -> Option<&[u8]> {
        self.former_path(path).filter(|former| self.new_path(former) == Some(path))
    }

    /// The new path of a file that was certainly renamed.
    pub(crate) fn new_path(&self, path: &[u8]) -> Option<&[u8]> {
        self.paths().gone.get(path)?.as_deref()
    }

    /// The new path of a renamed folder. It ends with `/` if `path` does.
    pub(crate) fn new_folder(&self, path: &[u8]) -> Option<Vec<u8>> {
        let bare = path.strip_suffix(b"/").unwrap_or(path);
        Some([self.paths().folders.get(bare)?, &path[bare.len()..]].concat())
    }

    /// Where `server` now serves the file that was renamed away from `asked`. The server may show
    /// only a folder of the `own` site, as one for Markdown does.
    pub(crate) fn new_address(&self, own: &Site, server: &Server, asked: &[u8]) -> Option<Vec<u8>> {
        if self.paths().former_paths.is_empty() {
            return None;
        }
        let folder = shown_folder(own, server)?;
        files_behind(asked).find_map(|old| {
            let new = self.new_path(&[&*folder, &old].concat())?.strip_prefix(&*folder)?;
            let file = server.site.find(new)?.file();
            addresses_like(asked, &old, new)
                .into_iter()
                .find(|address| server.request(address, "").answer.file() == file)
        })
    }
}

/// The folder of the `own` site that is the server's root, such as `/docs`. Any one file shows it.
fn shown_folder(own: &Site, server: &Server) -> Option<Vec<u8>> {
    let sample = server.site.files().next()?;
    let in_own = server.in_graph(sample);
    if in_own.index() >= own.file_count() {
        return None;
    }
    Some(own.path(in_own).strip_suffix(&*server.site.path(sample))?.to_vec())
}
