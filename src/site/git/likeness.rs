//! Whether a new file is an old one under another name, or only has the same menu or boilerplate.

use std::path::Path;

use foldhash::HashSet;

use super::blobs::Blobs;
use super::index;
use super::program::{finish, start};
use crate::model::Format;

/// How many files on each side of a file, in the order of their paths, show what all files share.
const NEIGHBOURS: usize = 4;

/// A path in the repository, and the git object with its content.
#[derive(Clone, Copy)]
pub(super) struct StoredFile<'a> {
    pub path: &'a [u8],
    pub object: &'a [u8],
}

/// How much a new file keeps of the old file's own text, which is the text that its neighbours lack.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Likeness {
    Unrelated,
    KeepsMost,
    KeepsAll,
}

pub(super) struct TextComparer {
    blobs: Blobs,
    /// The path and object of each file that is not new in the commit, in the order of their paths.
    files: Vec<(Vec<u8>, Vec<u8>)>,
}

impl TextComparer {
    /// A failure of git leaves only the `removed` files to compare with.
    pub(super) fn new<'a>(
        top: &Path,
        added: &HashSet<&[u8]>,
        removed: impl Iterator<Item = StoredFile<'a>>,
    ) -> Self {
        let listing = finish(start(top, &["ls-files", "--stage", "-z"])).unwrap_or_default();
        let mut files: Vec<_> = index::entries(&listing)
            .filter(|entry| !added.contains(entry.path))
            .map(|entry| (entry.path.to_vec(), entry.object.to_vec()))
            .chain(removed.map(|file| (file.path.to_vec(), file.object.to_vec())))
            .collect();
        files.sort_unstable();
        Self { blobs: Blobs::new(top), files }
    }

    pub(super) fn compare(&self, old: StoredFile<'_>, new: StoredFile<'_>) -> Likeness {
        let (earlier, later) =
            self.files.split_at(self.files.partition_point(|it| *it.0 < *old.path));
        let mut neighbours = self.nearest(earlier.iter().rev(), old);
        neighbours.extend(self.nearest(later.iter(), old));
        match self.read(old.object).zip(self.read(new.object)) {
            Some((old, new)) => likeness(&old, &new, &neighbours),
            None => Likeness::Unrelated,
        }
    }

    /// The contents of the first few `files` that are of the same kind as `old`, and no copy of it.
    fn nearest<'f>(
        &self,
        files: impl Iterator<Item = &'f (Vec<u8>, Vec<u8>)>,
        old: StoredFile<'_>,
    ) -> Vec<Vec<u8>> {
        files
            .filter(|(path, object)| object != old.object && are_of_one_kind(path, old.path))
            .take(NEIGHBOURS)
            .filter_map(|(_, object)| self.read(object))
            .collect()
    }

    fn read(&self, object: &[u8]) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.blobs.read(str::from_utf8(object).ok()?, &mut bytes).ok().map(|()| bytes)
    }
}

fn are_of_one_kind(first: &[u8], second: &[u8]) -> bool {
    Format::of(first).is_page_or_markdown() && Format::of(second).is_page_or_markdown()
        || first.rsplit(|&byte| byte == b'.').next() == second.rsplit(|&byte| byte == b'.').next()
}

fn likeness(old: &[u8], new: &[u8], neighbours: &[Vec<u8>]) -> Likeness {
    let shared: HashSet<_> = neighbours.iter().flat_map(|file| phrases(file)).collect();
    let in_new: HashSet<_> = phrases(new).collect();
    let own: Vec<_> = phrases(old).filter(|phrase| !shared.contains(phrase)).collect();
    match own.iter().filter(|&phrase| in_new.contains(phrase)).count() {
        kept if 2 * kept <= own.len() => Likeness::Unrelated,
        kept if kept < own.len() => Likeness::KeepsMost,
        _ => Likeness::KeepsAll,
    }
}

/// Each run of three words. Lines would not do, since a minified page has one.
fn phrases(page: &[u8]) -> impl Iterator<Item = [&[u8]; 3]> {
    let words = page.split(|byte| byte.is_ascii_whitespace() || b"<>".contains(byte));
    words.filter(|word| !word.is_empty()).scan([&[][..]; 3], |last, word| {
        *last = [last[1], last[2], word];
        Some(*last)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_other_pages_lack_makes_two_pages_one() {
        let menu: String = (0..40).map(|n| format!("<a href={n}.html>Part {n}</a>")).collect();
        let page = |text: &str| format!("{menu}<p>{text}").into_bytes();
        let old = page("A cut costs ten, and a shave five");
        let others = [page("Welcome")];
        for (new, expected) in [
            ("A cut costs ten, and a shave five or six", Likeness::KeepsAll),
            ("A cut costs ten, and a shave six", Likeness::KeepsMost),
            ("We are looking for a barber", Likeness::Unrelated),
        ] {
            assert_eq!(likeness(&old, &page(new), &others), expected, "{new}");
        }
        assert_eq!(likeness(&others[0], &page("Welcome back"), &others), Likeness::Unrelated);
    }
}
