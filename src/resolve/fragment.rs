//! Which anchors a fragment would find, as the HTML standard's "indicated part" has it.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

/// The URL standard's fragment percent-encode set.
const ENCODED: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`');

pub(crate) struct Fragment<'a> {
    /// As the parsed URL has it.
    pub parsed: Cow<'a, str>,
    pub decoded: Cow<'a, str>,
}

impl<'a> Fragment<'a> {
    /// `written` has its `#`. `None` for a fragment that works on any page.
    #[inline]
    pub(crate) fn parse(written: &'a str) -> Option<Self> {
        let text = written.get(1..)?;
        let is_plain = |byte: u8| {
            byte.is_ascii_graphic() & !matches!(byte, b'%' | b'"' | b'<' | b'>' | b'`' | b'~')
        };
        let fragment = match text.bytes().fold(true, |plain, byte| plain & is_plain(byte)) {
            true => Self { parsed: text.into(), decoded: text.into() },
            false => Self::parse_escaped(text),
        };
        let is_route = fragment.parsed.starts_with(['/', '!']);
        let is_top = fragment.decoded.is_empty() || fragment.decoded.eq_ignore_ascii_case("top");
        (!is_route && !is_top).then_some(fragment)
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
    pub(crate) fn line_range(&self) -> Option<(&str, &str)> {
        let is_line = |end: &str| {
            let number = end.strip_prefix('L').unwrap_or(end);
            !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())
        };
        if !self.parsed.ends_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        self.parsed.split_once('-').filter(|(first, last)| is_line(first) && is_line(last))
    }
}

/// A fragment up to its text directive.
pub(crate) fn without_directive(fragment: &str) -> &str {
    &fragment[..fragment.find(":~:").unwrap_or(fragment.len())]
}
