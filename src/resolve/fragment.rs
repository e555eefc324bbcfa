//! Which anchors a fragment would find, as the HTML standard's "indicated part" has it.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

/// The URL standard's fragment percent-encode set.
const ENCODED: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`');

/// Whether a URL keeps each byte as it is, and none begins a text directive or is `=`. An anchor with
/// this very text then satisfies the fragment.
#[inline(always)]
pub(crate) fn is_kept_as_written(text: &str) -> bool {
    // Without an early exit, the compiler tests a whole chunk at once.
    fn all_kept(bytes: &[u8]) -> bool {
        bytes.iter().fold(true, |kept, &byte| {
            let is_special =
                (byte.wrapping_sub(b'<') <= b'>' - b'<') | (byte == b'"') | (byte == b'`');
            kept & (byte.wrapping_sub(b'!') < b'~' - b'!') & !is_special
        })
    }
    let bytes = text.as_bytes();
    match (bytes.last_chunk::<16>(), bytes.first_chunk::<8>(), bytes.last_chunk::<8>()) {
        (Some(last), ..) => {
            all_kept(last) && bytes.as_chunks::<16>().0.iter().all(|chunk| all_kept(chunk))
        }
        (None, Some(first), Some(last)) => all_kept(first) & all_kept(last),
        _ => all_kept(bytes),
    }
}

/// Text that [`is_kept_as_written`], without its percent escapes.
#[inline(always)]
fn decoded(text: &str) -> Cow<'_, str> {
    match memchr::memchr(b'%', text.as_bytes()) {
        None => text.into(),
        Some(_) => percent_decode_str(text).decode_utf8_lossy(),
    }
}

pub(crate) struct Fragment<'a> {
    /// As the parsed URL has it.
    pub parsed: Cow<'a, str>,
    pub decoded: Cow<'a, str>,
}

impl<'a> Fragment<'a> {
    /// `written` has its `#`. `None` for a fragment that works on any page.
    #[inline(always)]
    pub(crate) fn parse(written: &'a str) -> Option<Self> {
        let text = written.get(1..)?;
        let fragment = match is_kept_as_written(text) {
            true => Self { parsed: text.into(), decoded: decoded(text) },
            false if carries_state(text) => return None,
            false => Self::parse_escaped(text),
        };
        let is_route = fragment.parsed.starts_with(['/', '!']);
        let is_top = fragment.decoded.is_empty() || fragment.decoded.eq_ignore_ascii_case("top");
        // GitHub shows a link, with the logo in it, only in the theme that its fragment names.
        let is_theme = matches!(&*fragment.parsed, "gh-dark-mode-only" | "gh-light-mode-only");
        (!is_route && !is_top && !is_theme).then_some(fragment)
    }

    fn parse_escaped(text: &'a str) -> Self {
        if text.contains(['\t', '\n', '\r']) {
            let joined = text.replace(['\t', '\n', '\r'], "");
            let Fragment { parsed, decoded } = Fragment::parse_escaped(&joined);
            return Self {
                parsed: parsed.into_owned().into(),
                decoded: decoded.into_owned().into(),
            };
        }
        let text = without_directive(text);
        Self {
            parsed: utf8_percent_encode(text, ENCODED).into(),
            decoded: percent_decode_str(text).decode_utf8_lossy(),
        }
    }

    /// The two ends of `12-14` or `L1-L2`, which source viewers highlight by script.
    #[inline(always)]
    pub(crate) fn line_range(&self) -> Option<(&str, &str)> {
        if !self.parsed.starts_with(|c: char| c == 'L' || c.is_ascii_digit()) {
            return None;
        }
        let dash = self.parsed.bytes().position(|byte| byte == b'-')?;
        Some((&self.parsed[..dash], &self.parsed[dash + 1..]))
            .filter(|(first, last)| is_line(first) && is_line(last))
    }
}

/// `#tab=2&page=3` is for a script. `#operator=` and `#f(a=1)` are anchors.
fn carries_state(text: &str) -> bool {
    let pair = without_directive(text).trim_start_matches('?').split_once('=');
    pair.is_some_and(|(key, value)| {
        is_key(key) && !value.is_empty() && !value.starts_with(['=', '('])
    })
}

fn is_key(key: &str) -> bool {
    !key.is_empty()
        && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.%[]".contains(&byte))
}

/// Whether this end of a range is a line's number, such as `L12` or `12`.
fn is_line(end: &str) -> bool {
    let number = end.strip_prefix('L').unwrap_or(end);
    !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())
}

/// A fragment up to its text directive.
pub(crate) fn without_directive(fragment: &str) -> &str {
    &fragment[..fragment.find(":~:").unwrap_or(fragment.len())]
}

#[cfg(test)]
mod tests {
    use super::Fragment;

    #[test]
    fn routes_and_state_need_no_anchor() {
        for free in
            ["#", "#TOP", "#/a", "#!a", "#:~:text=a", "#tab=2", "#?q=a&b=c", "#gh-dark-mode-only"]
        {
            assert!(Fragment::parse(free).is_none(), "{free}");
        }
        for (written, anchor) in [
            ("#a:~:text=b", "a"),
            ("#operator=", "operator="),
            ("#f(a=1)", "f(a=1)"),
            ("#a%20b", "a b"),
        ] {
            assert_eq!(Fragment::parse(written).unwrap().decoded, anchor);
        }
    }
}
