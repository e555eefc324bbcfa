//! The output of `git ls-files --stage -z`.

use super::fields;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct IndexEntry<'a> {
    pub mode: &'a [u8],
    pub object: &'a [u8],
    pub stage: &'a [u8],
    pub path: &'a [u8],
}

pub(super) fn entries(listing: &[u8]) -> impl Iterator<Item = IndexEntry<'_>> {
    fields(listing).filter_map(|record| {
        let mut parts = record.splitn(4, |byte| b" \t".contains(byte));
        let mut next = || parts.next();
        Some(IndexEntry { mode: next()?, object: next()?, stage: next()?, path: next()? })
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
