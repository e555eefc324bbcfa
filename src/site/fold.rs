//! Names as a Mac or Windows disk compares them.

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

pub(crate) fn differ_only_in_normal_form(a: &[u8], b: &[u8]) -> bool {
    match (std::str::from_utf8(a), std::str::from_utf8(b)) {
        (Ok(a), Ok(b)) => a.nfd().eq(b.nfd()),
        _ => false,
    }
}
