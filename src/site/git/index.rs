//! The output of `git ls-files --stage -z`.

use super::fields;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct IndexEntry<'a> {
    pub mode: &'a [u8],
    pub object: &'a [u8],
    pub stage: &'a [u8],
    pub path: &'a [u8],
}

pub(super) const SUBMODULE: &[u8] = b"160000";
pub(super) const SYMLINK: &[u8] = b"120000";

/// The tag of a file that git compares with the disk as usual.
pub(super) const UP_TO_DATE: u8 = b'H';
/// The tag of a file that git does not look for on disk, as outside a sparse checkout.
pub(super) const SKIP_WORKTREE: u8 = b'S';

pub(super) fn entries(listing: &[u8]) -> impl Iterator<Item = IndexEntry<'_>> {
    fields(listing).filter_map(parse)
}

/// For a listing with `-t` or `-v`, which put a one-letter tag before each entry.
pub(super) fn tagged_entries(listing: &[u8]) -> impl Iterator<Item = (u8, IndexEntry<'_>)> {
    fields(listing).filter_map(|record| Some((*record.first()?, parse(record.get(2..)?)?)))
}

fn parse(record: &[u8]) -> Option<IndexEntry<'_>> {
    let mut parts = record.splitn(4, |byte| b" \t".contains(byte));
    Some(IndexEntry {
        mode: parts.next()?,
        object: parts.next()?,
        stage: parts.next()?,
        path: parts.next()?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_keeps_its_spaces_and_tabs() {
        let entry = IndexEntry { mode: b"100644", object: b"e69d", stage: b"0", path: b" a b\tc" };
        assert_eq!(Vec::from_iter(entries(b"100644 e69d 0\t a b\tc\0")), [entry]);
    }
}
