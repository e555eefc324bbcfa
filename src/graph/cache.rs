//! One worker's look-ups, so that a link that pages repeat is resolved once for each folder.

use std::hash::BuildHasher;

use hashbrown::HashTable;

use super::{Ask, Viewpoint};
use crate::extract::Role;

/// More entries than this would cost more in cache misses than they save.
const CAPACITY: usize = 1 << 15;

/// A link is known by a 64-bit hash of its text and role, as an anchor is.
pub(super) struct Cache<T> {
    /// The folder that `relative` holds for.
    folder: Vec<u8>,
    relative: HashTable<(u64, T)>,
    absolute: HashTable<(u64, T)>,
}

impl<T> Cache<T> {
    pub(super) fn new() -> Self {
        Self { folder: Vec::new(), relative: HashTable::new(), absolute: HashTable::new() }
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
        look_up: impl FnOnce() -> T,
        then: impl FnOnce(&T),
    ) {
        let table = match ask.href.as_bytes() {
            // These depend on more than the folder.
            [] | [b'?', ..] => return then(&look_up()),
            _ if ask.role == Role::Import => return then(&look_up()),
            [b'/', ..] => &mut self.absolute,
            href if href.starts_with(b"https://") || href.starts_with(b"http://") => {
                &mut self.absolute
            }
            _ => &mut self.relative,
        };
        let seed = ask.role as u64 * 2 + u64::from(ask.is_hint);
        let key = foldhash::quality::FixedState::with_seed(seed).hash_one(ask.href);
        if let Some((_, known)) = table.find(key, |entry| entry.0 == key) {
            return then(known);
        }
        if table.len() >= CAPACITY {
            table.clear();
        }
        let known = look_up();
        then(&known);
        table.insert_unique(key, (key, known), |entry| entry.0);
    }
}
