//! One worker's look-ups, so that a link that pages repeat is resolved once.

use std::hash::{BuildHasher, Hasher};

use hashbrown::HashTable;

use super::{Destination, LinkBase, LinkRequest};
use crate::extract::{Role, position};
use crate::resolve::can_climb;
use crate::site::{FileId, Format};

/// More entries than this would cost more in cache misses than they save. A table is full at 7/8.
const CAPACITY: usize = 7 << 13;

/// Makes the seeds of two roles differ in many bits.
const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;

/// What is known of a distinct link.
pub(super) struct CachedLookup<N> {
    pub destination: Destination,
    pub note: Option<N>,
    pub is_direct: bool,
    /// It leads to another site, and no link to that site gets a note.
    pub is_quiet_site: bool,
}

impl<N> CachedLookup<N> {
    pub(super) fn direct(destination: Destination, note: Option<N>) -> Self {
        Self { destination, note, is_direct: true, is_quiet_site: false }
    }
}

/// A link is known by a 64-bit hash, as an anchor is.
pub(super) struct Cache<N> {
    folder: Folder,
    /// The links that lead straight to a document, and have no note.
    sound: HashTable<(u64, FileId, Format)>,
    /// The origins of the other sites whose links get no note.
    quiet_sites: HashTable<u64>,
    /// The others. A note speaks of a link as it is written, so a relative one holds for one folder.
    relative: HashTable<(u64, CachedLookup<N>)>,
    absolute: HashTable<(u64, CachedLookup<N>)>,
}

impl<N> Cache<N> {
    pub(super) fn new() -> Self {
        Self {
            folder: Folder::default(),
            sound: HashTable::new(),
            quiet_sites: HashTable::new(),
            relative: HashTable::new(),
            absolute: HashTable::new(),
        }
    }

    /// Whether the links from this viewpoint can be kept. If so, those that follow must be its own.
    pub(super) fn enter(&mut self, from: &LinkBase<'_>) -> bool {
        let is_usual = !from.served_at_any_depth && !from.base.root_is_site;
        let Some(path) = from.base.exact_folder().filter(|_| is_usual) else { return false };
        if path != self.folder.path {
            self.relative.clear();
            // Clearing costs as much as the table is large, however little it holds.
            self.relative.shrink_to(CAPACITY / 64, |entry| entry.0);
            self.folder = Folder::new(path);
        }
        true
    }

    /// The document that the link is known to lead straight to.
    #[inline(always)]
    pub(super) fn sound(&self, href: &str, role: Role) -> Option<(FileId, Format)> {
        let key = self.folder.key(href, role);
        self.sound.find(key, |entry| entry.0 == key).map(|entry| (entry.1, entry.2))
    }

    /// Whether the link is known to lead to another site, and to need no note.
    #[inline]
    pub(super) fn is_quiet_site(&self, href: &str, role: Role) -> bool {
        origin(href).is_some_and(|origin| {
            let key = self.folder.key(origin, role);
            self.quiet_sites.find(key, |&known| known == key).is_some()
        })
    }

    /// For a link that is not known to be [`Self::sound`]: calls `then` with what `look_up` gives the first time.
    pub(super) fn with(
        &mut self,
        ask: &LinkRequest<'_>,
        look_up: impl FnOnce() -> CachedLookup<N>,
        then: impl FnOnce(&CachedLookup<N>),
    ) {
        // These depend on more than the folder.
        if ask.href.is_empty() || ask.href.starts_with('?') || ask.role == Role::Import {
            return then(&look_up());
        }
        let key = self.folder.key(ask.href, ask.role);
        let table =
            if is_absolute(ask.href.as_bytes()) { &mut self.absolute } else { &mut self.relative };
        if let Some((_, known)) = table.find(key, |entry| entry.0 == key) {
            return then(known);
        }
        let known = look_up();
        then(&known);
        match known {
            CachedLookup {
                destination: Destination::Document(file, format),
                note: None,
                is_direct: true,
                ..
            } => insert(&mut self.sound, (key, file, format), |entry| entry.0),
            CachedLookup {
                destination: Destination::External(ref url),
                is_quiet_site: true,
                ..
            } if let Some(origin) = origin(ask.href).filter(|&origin| url.starts_with(origin)) => {
                insert(&mut self.quiet_sites, self.folder.key(origin, ask.role), |&key| key)
            }
            known => insert(table, (key, known), |entry| entry.0),
        }
    }
}

fn insert<T>(table: &mut HashTable<T>, entry: T, key: fn(&T) -> u64) {
    if table.len() >= CAPACITY {
        table.clear();
    }
    table.insert_unique(key(&entry), entry, key);
}

#[inline(always)]
fn is_absolute(href: &[u8]) -> bool {
    href.starts_with(b"/") || href.starts_with(b"https://") || href.starts_with(b"http://")
}

/// `https://example.org/`, for a link that starts so and has no backslash.
#[inline]
fn origin(href: &str) -> Option<&str> {
    let rest = href.strip_prefix("https://").or_else(|| href.strip_prefix("http://"))?.as_bytes();
    let host = position(rest, b'/').filter(|&host| host > 0 && position(rest, b'\\').is_none())?;
    href.get(..=href.len() - rest.len() + host)
}

/// The URL path that relative links start from.
#[derive(Default)]
struct Folder {
    path: Vec<u8>,
    own: u64,
    /// A hash for each folder above, the nearest first.
    above: Vec<u64>,
}

impl Folder {
    fn new(path: &[u8]) -> Self {
        let slashes = memchr::memrchr_iter(b'/', path).skip(1).filter(|_| can_climb(path));
        let above = slashes.map(|slash| hash(1, &path[..=slash])).collect();
        Self { path: path.to_owned(), own: hash(0, path), above }
    }

    /// Equal for links that are the same once their `../` has been climbed, as `../b/c` is from
    /// all folders that share a parent.
    #[inline(always)]
    fn key(&self, href: &str, role: Role) -> u64 {
        let href = href.as_bytes();
        let (mut start, mut rest) = (if is_absolute(href) { 0 } else { self.own }, href);
        for &above in &self.above {
            let Some(after) = rest.strip_prefix(b"../") else { break };
            (start, rest) = (above, after);
        }
        hash(start ^ (role as u64).wrapping_mul(SPREAD), rest)
    }
}

#[inline(always)]
fn hash(seed: u64, text: &[u8]) -> u64 {
    let mut hasher = foldhash::quality::FixedState::with_seed(seed).build_hasher();
    hasher.write(text);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(folder: &str, href: &str) -> u64 {
        Folder::new(folder.as_bytes()).key(href, Role::Click)
    }

    #[test]
    fn links_share_a_key_when_they_climb_to_one_folder() {
        assert_eq!(key("/a/b/", "../c.html"), key("/a/d/e/", "../../c.html"));
        assert_eq!(key("/a/", "/c.html"), key("/b/", "/c.html"));
        assert_ne!(key("/a/b/", "../c.html"), key("/d/b/", "../c.html"));
        assert_ne!(key("/a/", "c.html"), key("/b/", "c.html"));
    }

    #[test]
    fn an_origin_ends_with_the_slash_after_its_host() {
        assert_eq!(origin("https://a.example:8/b/c?d"), Some("https://a.example:8/"));
        for href in
            ["https:///a.example/", "https://a.example", "https://a.example/b\\c", "//a.example/"]
        {
            assert_eq!(origin(href), None);
        }
    }

    #[test]
    fn what_follows_a_climb_is_not_taken_for_a_link_of_its_own() {
        for href in ["mailto:x", "/c.html", "?q", ""] {
            assert_ne!(key("/a/b/", &format!("../{href}")), key("/a/", href));
        }
    }
}
