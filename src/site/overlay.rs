//! A storage with changes laid over it, so that edits can be checked before they are written.

use std::ffi::OsStr;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;

use super::Buffer;
use super::atomic::CHANGED_SINCE_READ;
use super::snapshot::{Node, Snapshot};
use super::storage::{EntryKind, ListedName, ListedNames, Storage, Visitor, WalkStep};

/// Bytes to put in place of spans, which are in order. It is far smaller than the changed file.
pub(crate) type Patch = Vec<(Range<usize>, Vec<u8>)>;

/// `None` if a span lies outside `bytes`.
pub(crate) fn patched(bytes: &[u8], patch: &Patch) -> Option<Vec<u8>> {
    let mut changed = Vec::with_capacity(bytes.len());
    let mut kept = 0;
    for (span, new) in patch {
        changed.extend_from_slice(bytes.get(kept..span.start)?);
        changed.extend_from_slice(new);
        kept = span.end;
    }
    changed.extend_from_slice(bytes.get(kept..)?);
    Some(changed)
}

#[derive(Clone)]
pub(crate) struct Overlay {
    base: Arc<dyn Storage>,
    /// Each file's patches in order, by the path that it has in `base`. Clones share them.
    patches: Arc<RwLock<HashMap<PathBuf, Vec<Patch>>>>,
    /// Spares the threads of a plain check a lock for each file.
    was_patched: Arc<AtomicBool>,
    /// A file or folder of `base`, and where it is shown instead.
    moved: Option<(PathBuf, PathBuf)>,
}

/// `path` with `from` replaced by `to`, if it is `from` or lies in it.
pub(crate) fn relocated(path: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    Some(to.components().chain(path.strip_prefix(from).ok()?.components()).collect())
}

impl Overlay {
    pub(crate) fn new(base: Arc<dyn Storage>) -> Self {
        Self { base, patches: Arc::default(), was_patched: Arc::default(), moved: None }
    }

    /// The same edits, over another storage.
    pub(crate) fn over(&self, base: Arc<dyn Storage>) -> Self {
        Self { base, ..self.clone() }
    }

    /// The same storage without its edits, and with a file or folder in another place.
    pub(crate) fn moving(&self, from: &Path, to: &Path) -> Self {
        Self { moved: Some((from.to_owned(), to.to_owned())), ..Self::new(Arc::clone(&self.base)) }
    }

    pub(crate) fn push(&self, path: &Path, patch: Patch) {
        self.was_patched.store(true, Ordering::Release);
        self.patches
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(path.to_owned())
            .or_default()
            .push(patch);
    }

    /// Takes the file's last patch back, and tells how many it still has.
    pub(crate) fn pop(&self, path: &Path) -> usize {
        let mut patches = self.patches.write().unwrap_or_else(PoisonError::into_inner);
        patches.get_mut(path).map_or(0, |patches| {
            patches.pop();
            patches.len()
        })
    }

    /// Takes all of the file's patches back.
    pub(crate) fn clear(&self, path: &Path) {
        self.patches.write().unwrap_or_else(PoisonError::into_inner).remove(path);
    }

    pub(crate) fn last_patch(&self, path: &Path) -> Patch {
        let patches = self.patches.read().unwrap_or_else(PoisonError::into_inner);
        patches.get(path).and_then(|patches| patches.last().cloned()).unwrap_or_default()
    }

    /// Changes `bytes`, which are the file's in the base, as its patches say.
    pub(crate) fn apply(&self, path: &Path, bytes: &mut Vec<u8>) -> io::Result<()> {
        let patches = self.patches.read().unwrap_or_else(PoisonError::into_inner);
        for patch in patches.get(path).into_iter().flatten() {
            *bytes = patched(bytes, patch).ok_or_else(|| io::Error::other(CHANGED_SINCE_READ))?;
        }
        Ok(())
    }

    fn path_in_base(&self, path: &Path) -> Option<PathBuf> {
        self.moved.as_ref().and_then(|(from, to)| relocated(path, to, from))
    }
}

impl Storage for Overlay {
    fn walk(&self, folder: &Path, visitor: &mut dyn Visitor) {
        let Some((from, to)) = &self.moved else { return self.base.walk(folder, visitor) };
        // A folder in its new place has the content that it has in its old one.
        if let Some(old) = self.path_in_base(folder) {
            return self.base.walk(&old, visitor);
        }
        let mut mover =
            Mover { from, to, open: vec![folder.to_owned()], tree: Snapshot::new(), visitor };
        self.base.walk(folder, &mut mover);
        mover.tree.visit(folder, mover.visitor);
    }

    fn follow(&self, path: &Path) -> Option<(PathBuf, EntryKind)> {
        let Some((from, to)) = &self.moved else { return self.base.follow(path) };
        match self.path_in_base(path) {
            Some(old) => {
                let (real, kind) = self.base.follow(&old)?;
                Some((relocated(&real, from, to).unwrap_or(real), kind))
            }
            None if to.starts_with(path) => Some((path.to_owned(), EntryKind::Folder)),
            None => self.base.follow(path).filter(|(real, _)| !real.starts_with(from)),
        }
    }

    fn names_in(&self, folder: &Path) -> ListedNames<'_> {
        let Some((from, to)) = &self.moved else { return self.base.names_in(folder) };
        if let Some(old) = self.path_in_base(folder) {
            return self.base.names_in(&old);
        }
        let mut names: Vec<_> = self.base.names_in(folder).collect();
        names.retain(|listed| !folder.join(&listed.name).starts_with(from));
        if let Some(name) = to.strip_prefix(folder).ok().and_then(|inside| inside.iter().next())
            && names.iter().all(|listed| listed.name != name)
        {
            let is_folder = matches!(self.follow(&folder.join(name)), Some((_, EntryKind::Folder)));
            names.push(ListedName { name: name.to_owned(), is_folder });
        }
        Box::new(names.into_iter())
    }

    fn lists(&self, folder: &Path, name: &OsStr) -> bool {
        let Some((from, to)) = &self.moved else { return self.base.lists(folder, name) };
        let path = folder.join(name);
        match self.path_in_base(folder) {
            Some(old) => self.base.lists(&old, name),
            None if to.starts_with(&path) => true,
            None => !path.starts_with(from) && self.base.lists(folder, name),
        }
    }

    fn read(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        let old = self.path_in_base(path);
        let path = old.as_deref().unwrap_or(path);
        self.base.read(path, buffer)?;
        self.apply(path, buffer)
    }

    fn read_in(&self, folder: &Path, name: &OsStr, buffer: &mut Buffer) -> io::Result<()> {
        if self.moved.is_none() && !self.was_patched.load(Ordering::Acquire) {
            self.base.read_in(folder, name, buffer)
        } else {
            self.read(&folder.join(name), &mut buffer.bytes)
        }
    }

    fn link_text(&self, path: &Path) -> Option<PathBuf> {
        self.base.link_text(self.path_in_base(path).as_deref().unwrap_or(path))
    }

    fn index_differences(&self) -> Option<&super::IndexDifferences> {
        self.base.index_differences()
    }

    /// The start tells what kind of file it is, which no edit of a link changes.
    fn read_start(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
        self.base.read_start(self.path_in_base(path).as_deref().unwrap_or(path), buffer)
    }
}

/// Gathers a walk into a tree in which `from` stands at `to`.
struct Mover<'a> {
    from: &'a Path,
    to: &'a Path,
    /// The paths from the walk's folder down to the last entry.
    open: Vec<PathBuf>,
    tree: Snapshot<()>,
    visitor: &'a mut dyn Visitor,
}

impl Visitor for Mover<'_> {
    fn entry(&mut self, depth: usize, name: Box<OsStr>, kind: EntryKind) -> WalkStep {
        self.open.truncate(depth);
        let Some(path) = self.open.last().map(|parent| parent.join(&*name)) else {
            return WalkStep::Stop;
        };
        let node = Node::without_content(kind);
        self.tree.insert(relocated(&path, self.from, self.to).as_ref().unwrap_or(&path), node);
        self.open.push(path);
        WalkStep::Continue
    }

    fn unreadable(&mut self, path: &Path, cause: String) {
        self.visitor.unreadable(path, cause);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::site::Site;

    fn files(overlay: &Overlay) -> Vec<(String, String)> {
        let site = Site::list(Arc::new(overlay.clone()), Path::new("/site")).unwrap();
        let read = |file| {
            let mut bytes = Vec::new();
            site.read(file, &mut bytes).unwrap();
            (site.label(file), String::from_utf8(bytes).unwrap())
        };
        site.files().map(read).collect()
    }

    #[test]
    fn an_edit_follows_its_file_to_the_new_place_and_can_be_taken_back() {
        let mut base = Snapshot::new();
        base.insert(Path::new("/site/a/x"), Node::File("old".to_owned()));
        let overlay = Overlay::new(Arc::new(base));
        let moved = overlay.moving(Path::new("/site/a"), Path::new("/site/b/c"));
        moved.push(Path::new("/site/a/x"), vec![(0..3, "new".into())]);
        assert_eq!(files(&overlay), [("a/x".into(), "old".into())]);
        assert_eq!(files(&moved), [("b/c/x".into(), "new".into())]);
        moved.pop(Path::new("/site/a/x"));
        assert_eq!(files(&moved), [("b/c/x".into(), "old".into())]);
    }
}
