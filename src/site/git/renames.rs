//! Which new file a deleted one has become, and what git must be told of a rename.
//!
//! A deleted file and a new one are *likely* one file if half of their content is the same. That is
//! enough for a known finding to follow its page. A link follows only a *certain* rename, for which
//! more must speak, since a shared menu makes any two pages alike.

use std::cmp::Reverse;
use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::index::{self, IndexEntry};
use super::likeness::{FileLikeness, StoredFile, TextComparer, kind_of};
use super::pairing::PhraseIndex;
use super::program::{feed, finish, start};
use crate::Error;
use crate::model::{Format, digest_of_bytes, paths};
use crate::site::split_name;

/// Names that a file of any purpose can have, if its folder says what it is.
const GENERIC_STEMS: [&str; 8] =
    ["index", "main", "app", "script", "style", "styles", "icon", "image"];

/// The file that a deleted one has become.
#[derive(Clone, Copy)]
pub(crate) struct Successor<P> {
    pub path: P,
    pub is_certain: bool,
}

/// Paths start at the repository's root, and those of folders end with `/`.
#[derive(Default)]
pub(super) struct Renames<'a> {
    pub files: HashMap<&'a [u8], Successor<&'a [u8]>>,
    /// Each folder whose files went to one other folder, and that folder.
    pub folders: Vec<(&'a [u8], &'a [u8])>,
}

pub(super) fn find<'a>(
    top: &Path,
    removed: &[StoredFile<'a>],
    mut added: Vec<StoredFile<'a>>,
) -> Renames<'a> {
    // There may be many untracked files, and each would have to be read.
    let kinds: HashSet<_> = removed.iter().map(|file| kind_of(file.path)).collect();
    added.retain(|file| file.object.is_some() || kinds.contains(kind_of(file.path)));
    if removed.is_empty() || added.is_empty() {
        return Renames::default();
    }
    let comparer = TextComparer::new(top, removed, &added);
    recognize_copies_on_disk(&comparer, removed, &mut added);
    added.retain(|file| !file.is_empty());
    let finder = RenameFinder {
        comparer,
        removed_copies: by_object(removed),
        added_copies: by_object(&added),
        removed,
        added: &added,
    };
    finder.renames()
}

/// Gives each new file that git has not stored the object of the deleted file that it equals.
fn recognize_copies_on_disk<'a>(
    comparer: &TextComparer<'_>,
    removed: &[StoredFile<'a>],
    added: &mut [StoredFile<'a>],
) {
    if added.iter().all(|file| file.object.is_some()) {
        return;
    }
    let objects: HashMap<_, _> = removed
        .iter()
        .filter_map(|&file| Some((digest_without_line_ends(comparer.read(file)?), file.object?)))
        .collect();
    for file in added.iter_mut().filter(|file| file.object.is_none()) {
        let digest = comparer.read(*file).map(digest_without_line_ends);
        file.object = digest.and_then(|digest| objects.get(&digest).copied());
    }
}

/// A checkout may turn each line feed into CRLF.
fn digest_without_line_ends(mut content: Vec<u8>) -> u64 {
    content.retain(|&byte| byte != b'\r');
    digest_of_bytes(&content)
}

type FilesByObject<'a> = HashMap<&'a [u8], Vec<StoredFile<'a>>>;

fn by_object<'a>(files: &[StoredFile<'a>]) -> FilesByObject<'a> {
    let mut copies = FilesByObject::default();
    for &file in files {
        if let Some(object) = file.object {
            copies.entry(object).or_default().push(file);
        }
    }
    copies
}

/// A deleted file, and the new file that it likely has become.
struct LikelyRename<'a> {
    old: StoredFile<'a>,
    new: StoredFile<'a>,
    /// The next most similar new file.
    rival: Option<StoredFile<'a>>,
}

struct RenameFinder<'f, 'a> {
    comparer: TextComparer<'f>,
    removed: &'f [StoredFile<'a>],
    added: &'f [StoredFile<'a>],
    removed_copies: FilesByObject<'a>,
    added_copies: FilesByObject<'a>,
}

impl<'a> RenameFinder<'_, 'a> {
    fn renames(&self) -> Renames<'a> {
        let mut likely = self.equal_pairs();
        likely.extend(self.similar_pairs());
        let mut certain: HashMap<_, _> = likely
            .iter()
            .filter(|rename| self.is_certain_alone(rename))
            .map(|rename| (rename.old.path, rename.new.path))
            .collect();

        // The certain renames show where whole folders went, which settles some of the others.
        let folders = FolderRenames::shown_by(&certain);
        let mut unclaimed: HashMap<_, _> = self.added.iter().map(|it| (it.path, *it)).collect();
        for new in certain.values() {
            unclaimed.remove(new);
        }
        for &old in self.removed {
            if !certain.contains_key(old.path)
                && let Some(expected) = folders.new_path(old.path)
                && let Some(&new) = unclaimed.get(&*expected)
                && (old.object == new.object || self.keeps_title_and_text(old, new))
            {
                certain.insert(old.path, new.path);
            }
        }

        let mut files = HashMap::default();
        for LikelyRename { old, new, .. } in likely {
            files.insert(old.path, Successor { path: new.path, is_certain: false });
        }
        for (&old, &new) in &certain {
            files.insert(old, Successor { path: new, is_certain: true });
        }
        Renames { files, folders: folders.whole(self.removed, &certain) }
    }

    /// Among files with equal content, those with one name are paired first, and the rest by chance.
    fn equal_pairs(&self) -> Vec<LikelyRename<'a>> {
        let mut pairs = Vec::new();
        for (object, added) in &self.added_copies {
            let Some(removed) = self.removed_copies.get(object) else { continue };
            let mut by_name = HashMap::<_, Vec<_>>::default();
            for &new in added.iter().rev() {
                by_name.entry(new.name()).or_default().push(new);
            }
            let mut unpaired = Vec::new();
            for &old in removed {
                match by_name.get_mut(old.name()).and_then(Vec::pop) {
                    Some(new) => pairs.push(LikelyRename { old, new, rival: None }),
                    None => unpaired.push(old),
                }
            }
            let mut rest: Vec<_> = by_name.into_values().flatten().collect();
            rest.sort_unstable_by_key(|file| file.path);
            let by_chance = unpaired.into_iter().zip(rest);
            pairs.extend(by_chance.map(|(old, new)| LikelyRename { old, new, rival: None }));
        }
        pairs
    }

    /// Pairs the files that have no equal on the other side, the most similar ones first.
    fn similar_pairs(&self) -> Vec<LikelyRename<'a>> {
        let mut removed = without_copy_in(self.removed, &self.added_copies);
        let mut added = without_copy_in(self.added, &self.removed_copies);
        keep_kinds_of(&mut removed, &added);
        keep_kinds_of(&mut added, &removed);
        let mut index = PhraseIndex::default();
        let mut by_name = HashMap::<_, Vec<_>>::default();
        for (number, &new) in added.iter().enumerate() {
            index.add(number, &self.comparer.read(new).unwrap_or_default());
            by_name.entry(new.name()).or_default().push(new);
        }

        let mut scored = Vec::new();
        for old in removed {
            let mut similar = index.most_like(&self.comparer.read(old).unwrap_or_default());
            similar.retain(|it| kind_of(added[it.number].path) == kind_of(old.path));
            let rival = similar.get(1).map(|it| added[it.number]);
            if let Some(best) = similar.first() {
                let new = added[best.number];
                scored.push((best.shared_phrases, LikelyRename { old, new, rival }));
            }
            // The sample of a page with a long menu may hold none of the page's own phrases.
            if let Some(&[new]) = by_name.get(old.name()).map(Vec::as_slice) {
                scored.push((0, LikelyRename { old, new, rival: None }));
            }
        }
        scored.sort_by_key(|(shared_phrases, _)| Reverse(*shared_phrases));

        let mut paired = HashSet::default();
        let mut pairs = Vec::new();
        for (_, pair) in scored {
            if !paired.contains(pair.old.path)
                && !paired.contains(pair.new.path)
                && self.comparer.are_half_alike(pair.old, pair.new)
            {
                paired.extend([pair.old.path, pair.new.path]);
                pairs.push(pair);
            }
        }
        pairs
    }

    fn is_certain_alone(&self, &LikelyRename { old, new, rival }: &LikelyRename<'a>) -> bool {
        let removed = copies_of(old, &self.removed_copies);
        let added = copies_of(new, &self.added_copies);
        let keeps_name = old.name() == new.name();
        // Among equal files, only the name can tell which is which.
        let has_twins = removed.len() > 1 || added.len() > 1;
        if has_twins
            && !(keeps_name && is_only_namesake(old, removed) && is_only_namesake(new, added))
        {
            return false;
        }
        if old.object == new.object {
            return true;
        }
        // The same goes for two new files that both keep the old one's text.
        if let Some(rival) = rival
            && (!keeps_name || rival.name() == old.name())
            && self.keeps_title_and_text(old, rival)
        {
            return false;
        }
        if Format::of(old.path).is_page_or_markdown() || keeps_name && !is_generic(old.name()) {
            return self.keeps_title_and_text(old, new);
        }
        // An icon or a script has no title, and may be mostly boilerplate.
        self.comparer.compare(old, new) == FileLikeness::KeepsAll
    }

    fn keeps_title_and_text(&self, old: StoredFile<'_>, new: StoredFile<'_>) -> bool {
        self.comparer.have_one_title(old, new)
            && self.comparer.are_half_alike(old, new)
            && self.comparer.compare(old, new) != FileLikeness::Unrelated
    }
}

fn copies_of<'c, 'a>(file: StoredFile<'a>, copies: &'c FilesByObject<'a>) -> &'c [StoredFile<'a>] {
    file.object.and_then(|object| copies.get(object)).map_or(&[], Vec::as_slice)
}

fn without_copy_in<'a>(files: &[StoredFile<'a>], other: &FilesByObject<'a>) -> Vec<StoredFile<'a>> {
    files.iter().copied().filter(|&file| copies_of(file, other).is_empty()).collect()
}

fn keep_kinds_of(files: &mut Vec<StoredFile<'_>>, others: &[StoredFile<'_>]) {
    let kinds: HashSet<_> = others.iter().map(|file| kind_of(file.path)).collect();
    files.retain(|file| kinds.contains(kind_of(file.path)));
}

fn is_only_namesake(file: StoredFile<'_>, copies: &[StoredFile<'_>]) -> bool {
    !copies.iter().any(|copy| copy.path != file.path && copy.name() == file.name())
}

fn is_generic(name: &[u8]) -> bool {
    let stem = name.split(|&byte| byte == b'.').next().unwrap_or(name);
    GENERIC_STEMS.iter().any(|generic| generic.as_bytes() == stem)
}

/// For each folder, the folder that its files went to. `None` if they went to several.
struct FolderRenames<'a>(HashMap<&'a [u8], Option<&'a [u8]>>);

impl<'a> FolderRenames<'a> {
    fn shown_by(renames: &HashMap<&'a [u8], &'a [u8]>) -> Self {
        let mut folders = HashMap::default();
        for (&old, &new) in renames {
            let mut old = split_name(old);
            let mut new = split_name(new);
            // `v1/api/a.md` to `legacy/api/a.md` speaks for `v1/api/` and for `v1/`.
            while old.1 == new.1 && !old.0.is_empty() {
                let known = folders.entry(old.0).or_insert(Some(new.0));
                if *known != Some(new.0) {
                    *known = None;
                }
                old = split_folder_name(old.0);
                new = split_folder_name(new.0);
            }
        }
        Self(folders)
    }

    /// The folders of which over half of the `removed` files went along to one other folder.
    fn whole(
        &self,
        removed: &[StoredFile<'a>],
        renames: &HashMap<&'a [u8], &'a [u8]>,
    ) -> Vec<(&'a [u8], &'a [u8])> {
        // For each folder, the files that went along less those that did not.
        let mut balances = HashMap::<_, isize>::default();
        for file in removed {
            for slash in memchr::memchr_iter(b'/', file.path) {
                let folder = &file.path[..=slash];
                let Some(&Some(new_folder)) = self.0.get(folder) else { continue };
                let new_rest = renames.get(file.path).and_then(|new| new.strip_prefix(new_folder));
                *balances.entry((folder, new_folder)).or_default() += match new_rest {
                    Some(_) => 1,
                    // An empty file is never paired, so it speaks for neither.
                    None if file.is_empty() => 0,
                    None => -1,
                };
            }
        }
        balances.into_iter().filter(|&(_, balance)| balance > 0).map(|(pair, _)| pair).collect()
    }

    /// Where the file would be if it went with the nearest folder above it that has moved.
    fn new_path(&self, path: &[u8]) -> Option<Vec<u8>> {
        let slash =
            memchr::memrchr_iter(b'/', path).find(|&at| self.0.contains_key(&path[..=at]))?;
        Some([self.0[&path[..=slash]]?, &path[slash + 1..]].concat())
    }
}

/// `a/b/` gives `a/` and `b`.
fn split_folder_name(folder: &[u8]) -> (&[u8], &[u8]) {
    split_name(folder.strip_suffix(b"/").unwrap_or(folder))
}

/// Tells git of a rename that changes only letter case, which it overlooks on a disk that folds case.
pub(crate) fn record_rename(from: &Path, to: &Path) -> Result<(), Error> {
    let Some(top) = paths::repository_root(to) else { return Ok(()) };
    let [from, to] = [from, to].map(|path| paths::relative(path, top));
    let listing =
        finish(start(top, &["--literal-pathspecs", "ls-files", "--stage", "-z", "--", &from]))?;
    let mut changes = Vec::new();
    for IndexEntry { mode, object, stage, path } in index::entries(&listing) {
        let Some(rest) = path.strip_prefix(from.as_bytes()) else { continue };
        let content = [b" ", object, b" ", stage, b"\t"].concat();
        // The mode 0 takes the old name out.
        changes.extend([b"0", &*content, path, b"\0"].concat());
        changes.extend([mode, &content, to.as_bytes(), rest, b"\0"].concat());
    }
    feed(top, &["update-index", "-z", "--index-info"], &changes).map(drop)
}
