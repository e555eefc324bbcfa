//! Picks a file's encoding from what is declared. Nothing is guessed from the content.

use std::borrow::Cow;

use encoding_rs::Encoding;

use super::html::charset::meta_charset;
use crate::model::Format;

pub(crate) struct Decoded<'a> {
    pub text: Cow<'a, str>,
    pub encoding: &'static Encoding,
    /// Some bytes became U+FFFD.
    pub lossy: bool,
}

/// A byte order mark beats the `server`'s label, which beats the file's own.
pub(crate) fn decode<'a>(
    bytes: &'a [u8],
    format: Format,
    server: Option<&'static Encoding>,
) -> Decoded<'a> {
    let server = server.filter(|_| takes_server_label(format));
    let label = server.or_else(|| own_label(bytes, format));
    let (text, encoding, lossy) = label.unwrap_or(encoding_rs::UTF_8).decode(bytes);
    Decoded { text, encoding, lossy }
}

/// Whether the file names its encoding itself, by a byte order mark or a label.
pub(crate) fn declares_encoding(bytes: &[u8], format: Format) -> bool {
    Encoding::for_bom(bytes).is_some() || own_label(bytes, format).is_some()
}

fn takes_server_label(format: Format) -> bool {
    format.is_page() || matches!(format, Format::Css | Format::Script)
}

fn own_label(bytes: &[u8], format: Format) -> Option<&'static Encoding> {
    match format {
        Format::Html | Format::Shtml => meta_charset(bytes).or_else(|| xml_declaration(bytes)),
        Format::Xhtml | Format::Svg | Format::Xml | Format::GzipXml => xml_declaration(bytes),
        Format::Css => charset_rule(bytes),
        _ => None,
    }
}

/// The encoding that a label in the file stands for. If the label says UTF-16 it is wrong, since we
/// just read it as ASCII, and the standards then say UTF-8.
pub(super) fn declared(label: &[u8]) -> Option<&'static Encoding> {
    match Encoding::for_label_no_replacement(label)? {
        encoding if encoding == encoding_rs::X_USER_DEFINED => Some(encoding_rs::WINDOWS_1252),
        encoding => Some(encoding.output_encoding()),
    }
}

fn charset_rule(bytes: &[u8]) -> Option<&'static Encoding> {
    declared(bytes.strip_prefix(b"@charset \"")?.split(|&byte| byte == b'"').next()?)
}

fn xml_declaration(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = bytes.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    declared(parameter(declaration, b"encoding")?)
}

/// The value in `name=value`, `name="value"` or `name='value'`.
pub(super) fn parameter<'a>(text: &'a [u8], name: &[u8]) -> Option<&'a [u8]> {
    let start = text.windows(name.len()).position(|window| window.eq_ignore_ascii_case(name))?;
    let rest = text[start + name.len()..].trim_ascii_start().strip_prefix(b"=")?;
    rest.split(is_boundary).find(|value| !value.is_empty())
}

fn is_boundary(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || b"\"';".contains(byte)
}

#[cfg(test)]
mod tests {
    use encoding_rs::{KOI8_R, UTF_8, WINDOWS_1250};

    use super::*;

    #[test]
    fn a_mark_beats_the_server_which_beats_the_page() {
        let chosen = |bytes, server| decode(bytes, Format::Html, server).encoding;
        assert_eq!(chosen(b"<meta charset=cp1250>", None), WINDOWS_1250);
        assert_eq!(chosen(b"<meta charset=cp1250>", Some(KOI8_R)), KOI8_R);
        assert_eq!(chosen(b"\xef\xbb\xbf<meta charset=cp1250>", Some(KOI8_R)), UTF_8);
        assert_eq!(chosen(b"<meta charset=utf-16>", None), UTF_8);
        let old_style = b"<META HTTP-EQUIV=Content-Type CONTENT='text/html; CHARSET=KOI8-R'>";
        assert_eq!(chosen(old_style, None), KOI8_R);
    }

    #[test]
    fn a_file_declares_its_encoding_only_in_the_way_of_its_format() {
        assert!(declares_encoding(b"@charset \"latin2\";", Format::Css));
        assert!(declares_encoding(b"\xef\xbb\xbfp{}", Format::Css));
        assert!(declares_encoding(b"<?xml version='1.0' encoding='latin2'?>", Format::Svg));
        assert!(!declares_encoding(b"<meta charset=latin2>", Format::Css));
        assert!(!declares_encoding(b"<!-- <meta charset=latin2> -->", Format::Html));
    }
}
