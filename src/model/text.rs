//! Paths as bytes, as text for people, and as a URL has them.

use std::borrow::Cow;
use std::fmt::Write;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};

/// A name as text, with bytes that are not UTF-8 percent-encoded as a link would have them.
pub(crate) fn readable(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = std::str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "%{byte:02X}");
        }
    }
    text.into()
}

pub(crate) fn decode_path(path: &str) -> Vec<u8> {
    percent_decode_str(path).collect()
}

pub(crate) fn encode_path(path: &[u8]) -> String {
    const ENCODED: &AsciiSet = &CONTROLS
        .add(b' ')
        .add(b'"')
        .add(b'#')
        .add(b'%')
        .add(b'<')
        .add(b'>')
        .add(b'?')
        .add(b'\\')
        .add(b'`')
        .add(b'^')
        .add(b'|')
        .add(b'[')
        .add(b']')
        .add(b'{')
        .add(b'}');
    percent_encode(path, ENCODED).to_string()
}
