//! Whether a new page is an old one under another name, or only has the same menu.

use std::path::Path;

use foldhash::HashSet;

use super::blobs::Blobs;
use super::index;
use super::program::{finish, start};
use crate::model::Format;

/// How many pages on each side of a page, in the order of their paths, show what all pages share.
const NEIGHBOURS: usize = 4;

/// The pages of the commit, each with its path and object, in the order of their paths.
pub(super) struct Pages {
    blobs: Blobs,
    pages: Vec<(Vec<u8>, Vec<u8>)>,
}

impl Pages {
    /// Without the paths that `is_left_out`. A failure of git gives none.
    pub(super) fn staged(top: &Path, is_left_out: impl Fn(&[u8]) -> bool) -> Self {
        let listing = finish(start(top, &["ls-files", "--stage", "-z"])).unwrap_or_default();
        let pages = index::entries(&listing)
            .filter(|entry| {
                Format::of(entry.path).is_page_or_markdown() && !is_left_out(entry.path)
            })
            .map(|entry| (entry.path.to_vec(), entry.object.to_vec()));
        Self { blobs: Blobs::new(top), pages: pages.collect() }
    }

    /// Whether the object `new` carries on the object `old`, which was the page at `path`.
    pub(super) fn are_one_page(&self, path: &[u8], old: &[u8], new: &[u8]) -> bool {
        let place = self.pages.partition_point(|page| *page.0 < *path);
        let near = self.pages[place.saturating_sub(NEIGHBOURS)..].iter().take(2 * NEIGHBOURS);
        let others: Vec<_> = near.filter_map(|page| self.read(&page.1)).collect();
        let texts = self.read(old).zip(self.read(new));
        texts.is_some_and(|(old, new)| keeps_own_text(&old, &new, &others))
    }

    fn read(&self, object: &[u8]) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.blobs.read(str::from_utf8(object).ok()?, &mut bytes).ok().map(|()| bytes)
    }
}

/// Whether `new` has over half of what `old` had and the `others` do not.
fn keeps_own_text(old: &[u8], new: &[u8], others: &[Vec<u8>]) -> bool {
    let shared: HashSet<_> = others.iter().flat_map(|page| phrases(page)).collect();
    let in_new: HashSet<_> = phrases(new).collect();
    let own: Vec<_> = phrases(old).filter(|phrase| !shared.contains(phrase)).collect();
    2 * own.iter().filter(|&phrase| in_new.contains(phrase)).count() > own.len()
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
        let (old, others) = (page("A cut costs ten, and a shave five"), [page("Welcome")]);
        assert!(keeps_own_text(&old, &page("A cut costs ten, and a shave six"), &others));
        assert!(!keeps_own_text(&old, &page("We are looking for a barber"), &others));
        assert!(!keeps_own_text(&others[0], &page("Welcome back"), &others));
    }
}
