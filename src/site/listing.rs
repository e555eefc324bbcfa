//! Walks a storage into folders and files, following symbolic links.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::git::outward_links::OutwardLinks;
use super::storage::{EntryKind, Storage, Visitor, WalkStep};
use super::{Child, Entry, File, FileId, Folder, FolderId, Format};
use crate::Error;
use crate::model::limits;
use crate::model::wording::grouped;

#[derive(Default)]
pub(super) struct Listing {
    pub folders: Vec<Folder>,
    pub files: Vec<File>,
    pub unreadable: Vec<(PathBuf, String)>,
    pub unfollowed_links: Vec<Vec<u8>>,
}

pub(super) fn list(storage: &dyn Storage, root: &Path) -> Result<Listing, Error> {
    let mut lister = Lister {
        storage,
        listing: Listing::default(),
        open: Vec::new(),
        walk_depth: 0,
        routes: HashMap::default(),
        outward_links: OutwardLinks::new(root),
        refusal: None,
    };
    lister.listing.folders.push(Folder::new(b"/".to_vec(), root.to_owned(), false));
    lister.open.push(FolderId::ROOT);
    lister.walk(root);
    lister.refusal.map_or(Ok(lister.listing), Err)
}

struct Lister<'a> {
    storage: &'a dyn Storage,
    listing: Listing,
    /// The folders from the root down to the entry at hand.
    open: Vec<FolderId>,
    /// How many of `open` lie above the folder that the present walk began in.
    walk_depth: usize,
    routes: HashMap<PathBuf, usize>,
    outward_links: OutwardLinks<'a>,
    refusal: Option<Error>,
}

impl Lister<'_> {
    fn walk(&mut self, real: &Path) {
        let outer = std::mem::replace(&mut self.walk_depth, self.open.len() - 1);
        let storage = self.storage;
        storage.walk(real, self);
        self.walk_depth = outer;
    }

    fn folder(&self, id: FolderId) -> &Folder {
        &self.listing.folders[id.index()]
    }

    fn add_child(&mut self, parent: FolderId, name: Box<OsStr>, entry: Entry) {
        self.listing.folders[parent.index()].children.push(Child { name, entry });
    }

    fn add_file(&mut self, parent: FolderId, name: Box<OsStr>, link_target: Option<PathBuf>) {
        let id = FileId(self.listing.files.len() as u32);
        self.listing.files.push(File {
            folder: parent,
            child: 0,
            format: Format::of(name.as_encoded_bytes()),
            link_target: link_target.map(PathBuf::into_boxed_path),
        });
        self.add_child(parent, name, Entry::File(id));
    }

    /// Adds a folder. Returns false for a symbolic link to a folder above it, such as `en -> .`, which
    /// resolves to that folder and is not walked again.
    fn enter(&mut self, parent: FolderId, name: &OsStr, real: PathBuf, linked: bool) -> bool {
        let linked = linked || self.folder(parent).behind_symlink;
        if linked && let Some(&above) = self.open.iter().find(|&&id| self.folder(id).real == real) {
            self.add_child(parent, name.into(), Entry::Folder(above));
            return false;
        }
        let id = FolderId(self.listing.folders.len() as u32);
        let path = [&self.folder(parent).path, name.as_encoded_bytes(), b"/"].concat();
        self.listing.folders.push(Folder::new(path, real, linked));
        self.add_child(parent, name.into(), Entry::Folder(id));
        self.open.push(id);
        true
    }

    fn follow(&mut self, parent: FolderId, name: &OsStr) {
        let link = self.folder(parent).real.join(name);
        match self.storage.follow(&link) {
            Some((real, _)) if self.outward_links.contains(&link, &real) => {
                let path = [&self.folder(parent).path, name.as_encoded_bytes()].concat();
                self.listing.unfollowed_links.push(path);
                self.add_child(parent, name.into(), Entry::Opaque);
            }
            Some((real, EntryKind::File)) => self.add_file(parent, name.into(), Some(real)),
            Some((real, EntryKind::Folder)) => {
                let routes = self.routes.entry(real.clone()).or_default();
                *routes += 1;
                if *routes > limits::FOLDER_ROUTES {
                    let limit = grouped(limits::FOLDER_ROUTES);
                    let cause =
                        format!("symbolic links give it more than the limit of {limit} URLs");
                    self.refusal = Some(Error::in_file(&real, cause));
                } else if self.enter(parent, name, real.clone(), true) {
                    self.walk(&real);
                }
            }
            Some((_, EntryKind::Opaque)) => self.add_child(parent, name.into(), Entry::Opaque),
            Some((_, EntryKind::Symlink)) | None => {}
        }
    }
}

impl Visitor for Lister<'_> {
    fn entry(&mut self, depth: usize, name: Box<OsStr>, kind: EntryKind) -> WalkStep {
        if self.listing.files.len() + self.listing.folders.len() > limits::SITE_ENTRIES {
            let limit = grouped(limits::SITE_ENTRIES);
            let cause = format!("the site has more than the limit of {limit} files and folders");
            self.refusal = Some(Error::new(cause));
        }
        self.open.truncate(self.walk_depth + depth);
        let (None, Some(&parent)) = (&self.refusal, self.open.last()) else {
            return WalkStep::Stop;
        };
        match kind {
            _ if &*name == ".git" => return WalkStep::SkipFolder,
            EntryKind::File => self.add_file(parent, name, None),
            EntryKind::Opaque => self.add_child(parent, name, Entry::Opaque),
            EntryKind::Symlink => self.follow(parent, &name),
            EntryKind::Folder => {
                if !self.enter(parent, &name, self.folder(parent).real.join(&*name), false) {
                    return WalkStep::SkipFolder;
                }
            }
        }
        WalkStep::Continue
    }

    fn unreadable(&mut self, path: &Path, cause: String) {
        // Links into it get no verdict: the failure already says why the run is incomplete.
        if let Some(&id) = self.open.iter().find(|&&id| self.folder(id).real == path) {
            self.listing.folders[id.index()].unreadable = true;
        }
        self.listing.unreadable.push((path.to_owned(), cause));
    }
}
