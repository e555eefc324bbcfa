//! The files that the commit or the move at hand takes away, and where they go.

use foldhash::{HashMap, HashSet};

use super::Server;
use crate::resolve::{addresses_like, files_behind};
use crate::site::{Site, fold, split_name};

/// All paths are site paths of the deployment's own site.
#[derive(Default)]
pub(crate) struct History {
    /// For each file that is gone, its new path unless it was deleted.
    gone: HashMap<Vec<u8>, Option<Vec<u8>>>,
    former_paths: HashMap<Vec<u8>, Vec<u8>>,
    folded_names: HashSet<Vec<u8>>,
}

impl History {
    pub(crate) fn new(changes: impl IntoIterator<Item = (Vec<u8>, Option<Vec<u8>>)>) -> Self {
        let gone: HashMap<_, _> = changes.into_iter().collect();
        Self {
            former_paths: gone
                .iter()
                .filter_map(|(old, new)| Some((new.clone()?, old.clone())))
                .collect(),
            folded_names: gone.keys().map(|old| fold(split_name(old).1)).collect(),
            gone,
        }
    }

    pub(crate) fn had_name_like(&self, name: &[u8]) -> bool {
        !self.gone.is_empty() && self.folded_names.contains(&fold(name))
    }

    /// Whether a file answered at the path before.
    pub(crate) fn had(&self, asked: &[u8]) -> bool {
        files_behind(asked).any(|path| self.gone.contains_key(&path))
    }

    pub(crate) fn former_path(&self, path: &[u8]) -> Option<&[u8]> {
        self.former_paths.get(path).map(Vec::as_slice)
    }

    pub(crate) fn new_path(&self, path: &[u8]) -> Option<&[u8]> {
        self.gone.get(path)?.as_deref()
    }

    /// Where `server` now serves the file that was renamed away from `asked`. The server may show
    /// only a folder of the `own` site, as one for Markdown does.
    pub(crate) fn new_address(&self, own: &Site, server: &Server, asked: &[u8]) -> Option<Vec<u8>> {
        if self.former_paths.is_empty() {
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
