//! Picks a file's encoding from what is declared. Nothing is guessed from the content.

use std::borrow::Cow;

use encoding_rs::Encoding;

use super::names::{Attribute, Element};
use super::search;
use super::tag::{self, Spans};
use crate::model::Format;

/// The standard looks this far for `<meta>`. Browsers go on while they are in the head.
const PRESCAN_BYTES: usize = 1024;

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
    let label = match format {
        Format::Html => server.or_else(|| meta_charset(bytes)).or_else(|| xml_declaration(bytes)),
        Format::Xhtml => server.or_else(|| xml_declaration(bytes)),
        Format::Css => server.or_else(|| charset_rule(bytes)),
        Format::Svg | Format::Xml => xml_declaration(bytes),
        Format::Script => server,
        Format::Manifest | Format::Markdown | Format::Other => None,
    };
    let (text, encoding, lossy) = label.unwrap_or(encoding_rs::UTF_8).decode(bytes);
    Decoded { text, encoding, lossy }
}

/// A label that could be read as ASCII cannot be in UTF-16, and the standards then say UTF-8.
fn declared(label: &[u8]) -> Option<&'static Encoding> {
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

fn meta_charset(bytes: &[u8]) -> Option<&'static Encoding> {
    let mut spans = Spans::default();
    let mut at = 0;
    loop {
        let start = search::find(bytes, at, b'<')?;
        let tag = match bytes.get(start + 1)? {
            letter if letter.is_ascii_alphabetic() => tag::read(bytes, start + 1, &mut spans)?,
            b'!' | b'?' | b'/' => {
                at = tag::declaration_end(bytes, start);
                continue;
            }
            _ => {
                at = start + 1;
                continue;
            }
        };
        at = tag.end;
        let value = |name| spans.get(name).map(|span| &bytes[span]);
        match tag.element {
            Element::Meta => {
                let pragma = value(Attribute::HttpEquiv)
                    .filter(|name| name.eq_ignore_ascii_case(b"content-type"))
                    .and_then(|_| parameter(value(Attribute::Content)?, b"charset"));
                if let Some(encoding) = value(Attribute::Charset).or(pragma).and_then(declared) {
                    return Some(encoding);
                }
            }
            Element::Script | Element::Style | Element::RawText => {
                at = tag::raw_text_end(bytes, at, &bytes[tag.name]);
            }
            Element::Html | Element::Head | Element::Link | Element::Base | Element::Noscript => {}
            _ if at > PRESCAN_BYTES => return None,
            _ => {}
        }
    }
}

/// The value in `name=value`, `name="value"` or `name='value'`.
fn parameter<'a>(text: &'a [u8], name: &[u8]) -> Option<&'a [u8]> {
    let start = text.windows(name.len()).position(|window| window.eq_ignore_ascii_case(name))?;
    let rest = text[start + name.len()..].trim_ascii_start().strip_prefix(b"=")?;
    let is_boundary = |byte: &u8| byte.is_ascii_whitespace() || b"\"';".contains(byte);
    rest.split(is_boundary).find(|value| !value.is_empty())
}
