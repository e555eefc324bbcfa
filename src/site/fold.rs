//! Names as a Mac or Windows disk compares them.

use std::hash::BuildHasher;

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

/// The same for all spellings that differ only in letter case or normal form.
pub(crate) fn fold(name: &[u8]) -> Vec<u8> {
    match std::str::from_utf8(name) {
        Ok(text) if !text.is_ascii() => {
            text.nfd().default_case_fold().nfd().collect::<String>().into_bytes()
        }
        _ => name.to_ascii_lowercase(),
    }
}

pub(super) fn fold_alike(a: &[u8], b: &[u8]) -> bool {
    a.eq_ignore_ascii_case(b) || !(a.is_ascii() && b.is_ascii()) && fold(a) == fold(b)
}

/// A hash of the name's [`fold`].
pub(super) fn folded_hash(name: &[u8]) -> u32 {
    let hasher = foldhash::fast::FixedState::default();
    let mut buffer = [0; 256];
    match buffer.get_mut(..name.len()).filter(|_| name.is_ascii()) {
        Some(lowercase) => {
            lowercase.copy_from_slice(name);
            lowercase.make_ascii_lowercase();
            hasher.hash_one(&*lowercase) as u32
        }
        None => hasher.hash_one(&*fold(name)) as u32,
    }
}

pub(crate) fn differ_only_in_normal_form(a: &[u8], b: &[u8]) -> bool {
    match (std::str::from_utf8(a), std::str::from_utf8(b)) {
        (Ok(a), Ok(b)) => a.nfd().eq(b.nfd()),
        _ => false,
    }
}
