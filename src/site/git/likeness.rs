//! Whether a new file is an old one under another name, or only has the same menu or boilerplate.

use std::cell::OnceCell;
use std::path::Path;

use foldhash::HashSet;

use super::blobs::Blobs;
use super::program::{finish, start};
use super::{index, path_from_bytes};
use crate::model::Format;
use crate::site::{Disk, Storage, split_name};

/// How many files on each side of a file, in the order of their paths, show what all files share.
const NEIGHBOURS: usize = 4;

/// The object of an empty file, in a repository that uses SHA-1 and in one that uses SHA-256.
const EMPTY_OBJECTS: [&[u8]; 2] = [
    b"e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    b"473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
];

/// A path in the repository, and the git object with its content.
#[derive(Clone, Copy)]
pub(super) struct StoredFile<'a> {
    pub path: &'a [u8],
    /// `None` if only the disk has the content.
    pub object: Option<&'a [u8]>,
}

impl<'a> StoredFile<'a> {
    pub(super) fn name(&self) -> &'a [u8] {
        split_name(self.path).1
    }

    pub(super) fn is_empty(&self) -> bool {
        self.object.is_some_and(|object| EMPTY_OBJECTS.contains(&object))
    }
}

/// How much a new file keeps of the old file's own text, which is the text that its neighbours lack.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum FileLikeness {
    Unrelated,
    KeepsMost,
    KeepsAll,
}

/// A file's path and its object.
type ListedObject = (Vec<u8>, Vec<u8>);

pub(super) struct TextComparer<'a> {
    top: &'a Path,
    blobs: Blobs,
    removed: &'a [StoredFile<'a>],
    added: HashSet<&'a [u8]>,
    /// Each file that is not new, in the order of their paths.
    older_files: OnceCell<Vec<ListedObject>>,
}

impl<'a> TextComparer<'a> {
    pub(super) fn new(
        top: &'a Path,
        removed: &'a [StoredFile<'a>],
        added: &[StoredFile<'a>],
    ) -> Self {
        let added = added.iter().map(|file| file.path).collect();
        Self { top, blobs: Blobs::new(top), removed, added, older_files: OnceCell::new() }
    }

    /// `None` for what cannot be read, and for anything on disk that is no regular file.
    pub(super) fn read(&self, file: StoredFile<'_>) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        match file.object {
            Some(object) => self.blobs.read(str::from_utf8(object).ok()?, &mut bytes).ok()?,
            None => {
                let path = self.top.join(path_from_bytes(file.path));
                path.symlink_metadata().ok().filter(|metadata| metadata.is_file())?;
                Disk.read(&path, &mut bytes).ok()?;
            }
        }
        Some(bytes)
    }

    /// Whether each of the two files has at least half of the other's phrases.
    pub(super) fn are_half_alike(&self, old: StoredFile<'_>, new: StoredFile<'_>) -> bool {
        let Some((old, new)) = self.read(old).zip(self.read(new)) else { return false };
        let in_old: HashSet<_> = phrases(&old).collect();
        let in_new: HashSet<_> = phrases(&new).collect();
        let shared = in_old.intersection(&in_new).count();
        shared > 0 && 2 * shared >= in_old.len().max(in_new.len())
    }

    /// A shared menu makes any two pages alike, and the title tells them apart.
    pub(super) fn have_one_title(&self, old: StoredFile<'_>, new: StoredFile<'_>) -> bool {
        let contents = self.read(old).zip(self.read(new));
        contents.is_some_and(|(old, new)| title_lines(&old).eq(title_lines(&new)))
    }

    pub(super) fn compare(&self, old: StoredFile<'_>, new: StoredFile<'_>) -> FileLikeness {
        let files = self.older_files.get_or_init(|| self.list_older_files());
        let (earlier, later) = files.split_at(files.partition_point(|it| *it.0 < *old.path));
        let mut neighbours = self.nearest(earlier.iter().rev(), old);
        neighbours.extend(self.nearest(later.iter(), old));
        match self.read(old).zip(self.read(new)) {
            Some((old, new)) => likeness(&old, &new, &neighbours),
            None => FileLikeness::Unrelated,
        }
    }

    /// A failure of git leaves only the removed files to compare with.
    fn list_older_files(&self) -> Vec<ListedObject> {
        let listing = finish(start(self.top, &["ls-files", "--stage", "-z"])).unwrap_or_default();
        let removed = self.removed.iter();
        let mut files: Vec<_> = index::entries(&listing)
            .filter(|entry| !self.added.contains(entry.path))
            .map(|entry| (entry.path.to_vec(), entry.object.to_vec()))
            .chain(removed.filter_map(|file| Some((file.path.to_vec(), file.object?.to_vec()))))
            .collect();
        files.sort_unstable();
        files.dedup();
        files
    }

    /// The contents of the first few `files` that are of the same kind as `old`, and no copy of it.
    fn nearest<'f>(
        &self,
        files: impl Iterator<Item = &'f ListedObject>,
        old: StoredFile<'_>,
    ) -> Vec<Vec<u8>> {
        files
            .map(|(path, object)| StoredFile { path, object: Some(object) })
            .filter(|file| file.path != old.path && file.object != old.object)
            .filter(|file| kind_of(file.path) == kind_of(old.path))
            .take(NEIGHBOURS)
            .filter_map(|file| self.read(file))
            .collect()
    }
}

/// The file's extension. All pages are of one kind, since `a.md` may well become `a.mdx`.
pub(super) fn kind_of(path: &[u8]) -> &[u8] {
    let name = split_name(path).1;
    if Format::of(name).is_page_or_markdown() {
        return b"html";
    }
    memchr::memrchr(b'.', name).map_or(b"", |dot| &name[dot + 1..])
}

/// The lines that hold a title or a first-level heading, in HTML, Markdown or front matter.
fn title_lines(content: &[u8]) -> impl Iterator<Item = &[u8]> {
    const STARTS: [&[u8]; 5] = [b"# ", b"title:", b"title :", b"title=", b"title ="];
    const TAGS: [&[u8]; 4] = [b"title>", b"title ", b"h1>", b"h1 "];
    let content = content.strip_prefix(b"\xef\xbb\xbf").unwrap_or(content);
    content.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end).filter(|line| {
        let mut after_brackets = line.split(|&byte| byte == b'<').skip(1);
        STARTS.iter().any(|start| line.starts_with(start))
            || after_brackets.any(|rest| {
                TAGS.iter()
                    .any(|tag| rest.get(..tag.len()).is_some_and(|it| it.eq_ignore_ascii_case(tag)))
            })
    })
}

fn likeness(old: &[u8], new: &[u8], neighbours: &[Vec<u8>]) -> FileLikeness {
    let shared: HashSet<_> = neighbours.iter().flat_map(|file| phrases(file)).collect();
    let in_new: HashSet<_> = phrases(new).collect();
    let own: Vec<_> = phrases(old).filter(|phrase| !shared.contains(phrase)).collect();
    match own.iter().filter(|&phrase| in_new.contains(phrase)).count() {
        kept if 2 * kept <= own.len() => FileLikeness::Unrelated,
        kept if kept < own.len() => FileLikeness::KeepsMost,
        _ => FileLikeness::KeepsAll,
    }
}

/// Each run of three words. Lines would not do, since a minified page has one.
pub(super) fn phrases(page: &[u8]) -> impl Iterator<Item = [&[u8]; 3]> {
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
            ("A cut costs ten, and a shave five or six", FileLikeness::KeepsAll),
            ("A cut costs ten, and a shave six", FileLikeness::KeepsMost),
            ("We are looking for a barber", FileLikeness::Unrelated),
        ] {
            assert_eq!(likeness(&old, &page(new), &others), expected, "{new}");
        }
        assert_eq!(likeness(&others[0], &page("Welcome back"), &others), FileLikeness::Unrelated);
    }
}
