//! One worker's look-ups, so that a link that pages repeat is resolved once for each folder.

use std::hash::BuildHasher;

use hashbrown::HashTable;

use super::{Ask, Destination, Viewpoint};
use crate::extract::Role;
use crate::site::{FileId, Format};

/// More entries than this would cost more in cache misses than they save.
const CAPACITY: usize = 1 << 15;

/// What is known of a distinct link.
pub(super) struct Known<N> {
    pub destination: Destination,
    pub note: Option<N>,
    pub is_direct: bool,
}

/// A link is known by a 64-bit hash of its text and role, as an anchor is.
pub(super) struct Cache<N> {
    /// The folder that `relative` holds for.
    folder: Vec<u8>,
    relative: HashTable<(u64, Known<N>)>,
    absolute: HashTable<(u64, Known<N>)>,
    /// The sound links by their resolved path, and the room in which that is put together.
    files: HashTable<(u64, FileId, Format)>,
    path: Vec<u8>,
}

impl<N> Cache<N> {
    pub(super) fn new() -> Self {
        Self {
            folder: Vec::new(),
            relative: HashTable::new(),
            absolute: HashTable::new(),
            files: HashTable::new(),
            path: Vec::new(),
        }
    }

    /// Whether the links from this viewpoint can be kept. If so, those that follow must be its own.
    pub(super) fn enter(&mut self, from: &Viewpoint<'_>) -> bool {
        let is_usual = !from.served_at_any_depth && !from.base.root_is_site;
        let Some(folder) = from.base.folder().filter(|_| is_usual) else { return false };
        if folder != self.folder {
            self.relative.clear();
            // Clearing costs as much as the table is large, however little it holds.
            self.relative.shrink_to(CAPACITY / 32, |entry| entry.0);
            folder.clone_into(&mut self.folder);
        }
        true
    }

    /// Calls `then` with what is known of the link, which `look_up` gives the first time.
    #[inline]
    pub(super) fn with(
        &mut self,
        ask: &Ask<'_>,
        look_up: impl FnOnce() -> Known<N>,
        then: impl FnOnce(&Known<N>),
    ) {
        let is_absolute = match ask.href.as_bytes() {
            // These depend on more than the folder.
            [] | [b'?', ..] => return then(&look_up()),
            _ if ask.role == Role::Import => return then(&look_up()),
            [b'/', ..] => true,
            href => href.starts_with(b"https://") || href.starts_with(b"http://"),
        };
        let key = key(ask, ask.href.as_bytes());
        match if is_absolute { &self.absolute } else { &self.relative }
            .find(key, |entry| entry.0 == key)
        {
            Some((_, known)) => then(known),
            None if is_absolute => then(insert(&mut self.absolute, key, look_up())),
            None => {
                let known = self.by_path(ask, look_up);
                then(insert(&mut self.relative, key, known));
            }
        }
    }

    /// A relative link that is new to this folder often leads where one from another folder did.
    /// Only a link without a note is shared, since a note speaks of the link as it is written.
    #[inline(never)]
    fn by_path(&mut self, ask: &Ask<'_>, look_up: impl FnOnce() -> Known<N>) -> Known<N> {
        if !ask.from.base.resolve_plain(ask.href, &mut self.path) {
            return look_up();
        }
        let key = key(ask, &self.path);
        if let Some(&(_, file, format)) = self.files.find(key, |entry| entry.0 == key) {
            return Known {
                destination: Destination::Document(file, format),
                note: None,
                is_direct: true,
            };
        }
        let known = look_up();
        if let Known {
            destination: Destination::Document(file, format),
            note: None,
            is_direct: true,
        } = known
        {
            self.files.insert_unique(key, (key, file, format), |entry| entry.0);
        }
        known
    }
}

#[inline(always)]
fn key(ask: &Ask<'_>, text: &[u8]) -> u64 {
    foldhash::quality::FixedState::with_seed(ask.role as u64).hash_one(text)
}

fn insert<T>(table: &mut HashTable<(u64, T)>, key: u64, value: T) -> &T {
    if table.len() >= CAPACITY {
        table.clear();
    }
    &table.insert_unique(key, (key, value), |entry| entry.0).into_mut().1
}
