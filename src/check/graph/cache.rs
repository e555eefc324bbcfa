//! One worker's judged targets, so that a link which many pages repeat is resolved only once.

use std::hash::{BuildHasher, Hasher};

use hashbrown::HashTable;

use crate::check::judge::JudgedTarget;
use crate::extract::{Role, position};
use crate::links::{Destination, LinkBase, LinkRequest};
use crate::resolve::can_climb;
use crate::site::{FileId, Format};

/// More entries than this would cost more in cache misses than they save. A table is full at 7/8.
const CAPACITY: usize = 7 << 13;

/// Makes the seeds of two roles differ in many bits.
const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;

/// Each table is keyed by a 64-bit hash of the link, its role, and the folder that it starts from.
#[derive(Default)]
pub(super) struct TargetCache {
    folder: BaseFolder,
    /// The links that lead straight to a document, and have no remarks.
    working: HashTable<(u64, FileId, Format)>,
    /// The origins of the other sites to which all links pass.
    skipped_origins: HashTable<u64>,
    /// The other relative links. A suggestion is spelled like its link, so it holds for one folder.
    relative: HashTable<(u64, JudgedTarget)>,
    /// The other absolute links.
    absolute: HashTable<(u64, JudgedTarget)>,
}

impl TargetCache {
    /// Prepares for the links that have this base. Returns false if those cannot be cached.
    pub(super) fn enter(&mut self, base: &LinkBase<'_>) -> bool {
        if base.served_at_any_depth || base.base.root_is_site {
            return false;
        }
        let Some(path) = base.base.exact_folder() else { return false };
        if path != self.folder.path {
            self.relative.clear();
            // Clearing costs as much as the table is large, however little it holds.
            self.relative.shrink_to(CAPACITY / 64, |entry| entry.0);
            self.folder = BaseFolder::new(path);
        }
        true
    }

    /// The document that the link is known to lead straight to.
    #[inline(always)]
    pub(super) fn working(&self, href: &str, role: Role) -> Option<(FileId, Format)> {
        let key = self.folder.key(href, role);
        self.working.find(key, |entry| entry.0 == key).map(|entry| (entry.1, entry.2))
    }

    /// Whether the link leads to another site to which all links are known to pass.
    #[inline]
    pub(super) fn can_skip_origin(&self, href: &str, role: Role) -> bool {
        origin(href).is_some_and(|origin| {
            let key = self.folder.key(origin, role);
            self.skipped_origins.find(key, |&known| known == key).is_some()
        })
    }

    /// Calls `then` with the target of a link that is not known to be [`Self::working`]. `judge`
    /// is called only if the target is not cached.
    pub(super) fn with_target(
        &mut self,
        request: &LinkRequest<'_>,
        judge: impl FnOnce() -> JudgedTarget,
        then: impl FnOnce(&JudgedTarget),
    ) {
        let LinkRequest { href, role, .. } = *request;
        // These depend on the page, and not only on its folder.
        if href.is_empty() || href.starts_with('?') || role == Role::Import {
            return then(&judge());
        }
        let key = self.folder.key(href, role);
        let table =
            if is_absolute(href.as_bytes()) { &mut self.absolute } else { &mut self.relative };
        if let Some((_, target)) = table.find(key, |entry| entry.0 == key) {
            return then(target);
        }
        let target = judge();
        then(&target);
        match &target.destination {
            &Destination::Document(file, format)
                if target.is_direct && target.remarks.is_none() =>
            {
                insert(&mut self.working, (key, file, format), |entry| entry.0)
            }
            Destination::External(url)
                if target.can_skip_origin
                    && let Some(origin) = origin(href)
                    && url.starts_with(origin) =>
            {
                insert(&mut self.skipped_origins, self.folder.key(origin, role), |&key| key)
            }
            _ => insert(table, (key, target), |entry| entry.0),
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
struct BaseFolder {
    path: Vec<u8>,
    own: u64,
    /// A hash for each folder above, the nearest first.
    above: Vec<u64>,
}

impl BaseFolder {
    fn new(path: &[u8]) -> Self {
        let slashes = memchr::memrchr_iter(b'/', path).skip(1).filter(|_| can_climb(path));
        let above = slashes.map(|slash| hash(1, &path[..=slash])).collect();
        Self { path: path.to_owned(), own: hash(0, path), above }
    }

    /// The key is made after each `../` is climbed, so `../b/c` has one key in all folders that
    /// share a parent.
    #[inline(always)]
    fn key(&self, href: &str, role: Role) -> u64 {
        let href = href.as_bytes();
        let mut start = if is_absolute(href) { 0 } else { self.own };
        let mut rest = href;
        for &above in &self.above {
            let Some(after) = rest.strip_prefix(b"../") else { break };
            start = above;
            rest = after;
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
        BaseFolder::new(folder.as_bytes()).key(href, Role::Click)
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
