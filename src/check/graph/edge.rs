//! A link from a document to a file, without its place. There are millions, so one takes four bytes.

use crate::extract::Role;
use crate::site::FileId;

/// The ways in which a document uses a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Uses(u8);

impl Uses {
    pub(crate) const LINK: Self = Self(0);
    pub(crate) const FRAGMENT: Self = Self(1);
    pub(crate) const SCRIPT: Self = Self(1 << 1);
    pub(crate) const WORKER: Self = Self(1 << 2);
    pub(crate) const STYLE: Self = Self(1 << 3);
    pub(crate) const INCLUDE: Self = Self(1 << 4);
    pub(crate) const MANIFEST: Self = Self(1 << 5);
    /// The link has an `integrity`.
    pub(crate) const PINNED: Self = Self(1 << 6);
    /// Each use that can make a document of the file.
    pub(super) const LOADS: Self =
        Self::SCRIPT.and(Self::WORKER).and(Self::STYLE).and(Self::INCLUDE).and(Self::MANIFEST);
    const BITS: u32 = 7;

    #[inline]
    pub(super) fn of(role: Role) -> Self {
        match role {
            Role::Script | Role::Import | Role::PageScript => Self::SCRIPT,
            Role::Worker | Role::PageWorker => Self::WORKER,
            Role::Style => Self::STYLE,
            Role::Include => Self::INCLUDE,
            Role::Manifest => Self::MANIFEST,
            _ => Self::LINK,
        }
    }

    pub(super) fn of_all(edges: &[Edge]) -> Self {
        Edge(edges.iter().fold(0, |all, edge| all | edge.0)).uses()
    }

    /// Whether it has any of these uses.
    pub(super) fn has(self, uses: Self) -> bool {
        self.0 & uses.0 != 0
    }

    pub(crate) const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Edge(u32);

const _: () = assert!(crate::model::limits::SITE_ENTRIES < 1 << (u32::BITS - Uses::BITS));

impl Edge {
    #[inline]
    pub(super) fn new(file: FileId, uses: Uses) -> Self {
        Self((file.index() as u32) << Uses::BITS | u32::from(uses.0))
    }

    #[inline]
    pub(crate) fn file(self) -> FileId {
        FileId::from_index((self.0 >> Uses::BITS) as usize)
    }

    /// Whether it has any of these uses.
    #[inline]
    pub(crate) fn is(self, uses: Uses) -> bool {
        self.uses().has(uses)
    }

    pub(super) fn leading_to(self, file: FileId) -> Self {
        Self::new(file, self.uses())
    }

    #[inline]
    fn uses(self) -> Uses {
        Uses((self.0 % (1 << Uses::BITS)) as u8)
    }
}

/// Gathers one document's edges, each file once.
pub(super) struct EdgeCollector {
    /// The first `count` entries are the files that the document leads to.
    files: Vec<u32>,
    count: usize,
    /// For each file of the site: zero, or [`Self::LINKED`] and its uses.
    uses: Vec<u8>,
}

impl EdgeCollector {
    const LINKED: u8 = 1 << Uses::BITS;

    pub(super) fn new(files: usize) -> Self {
        Self { files: vec![0; files + 1], count: 0, uses: vec![0; files] }
    }

    /// This has no branch, since the processor cannot predict whether the file is new.
    #[inline]
    pub(super) fn add(&mut self, file: FileId, uses: Uses) {
        let known = &mut self.uses[file.index()];
        self.files[self.count] = file.index() as u32;
        self.count += usize::from(*known == 0);
        *known |= Self::LINKED | uses.0;
    }

    pub(super) fn has(&self, file: FileId) -> bool {
        self.uses[file.index()] != 0
    }

    /// Returns the edges, and leaves the collector empty for the next document.
    pub(super) fn take(&mut self) -> Box<[Edge]> {
        let count = std::mem::take(&mut self.count);
        self.files[..count]
            .iter()
            .map(|&file| {
                let uses = std::mem::take(&mut self.uses[file as usize]) & !Self::LINKED;
                Edge::new(FileId::from_index(file as usize), Uses(uses))
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_to_one_file_merge_and_the_next_document_starts_afresh() {
        let [a, b] = [0, 5].map(FileId::from_index);
        let mut edges = EdgeCollector::new(6);
        [(b, Uses::SCRIPT), (a, Uses::LINK), (b, Uses::PINNED)]
            .into_iter()
            .for_each(|(file, uses)| edges.add(file, uses));
        assert_eq!(
            *edges.take(),
            [Edge::new(b, Uses::SCRIPT.and(Uses::PINNED)), Edge::new(a, Uses::LINK)]
        );
        edges.add(a, Uses::LINK);
        edges.add(b, Uses::LINK);
        assert_eq!(*edges.take(), [Edge::new(a, Uses::LINK), Edge::new(b, Uses::LINK)]);
    }
}
