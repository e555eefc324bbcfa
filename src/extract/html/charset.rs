//! The encoding that a page names in a `<meta>` element.

use encoding_rs::Encoding;

use super::attributes::Spans;
use super::names::{Attribute, Element};
use super::pieces::{Piece, pieces};
use crate::extract::encoding::{declared, parameter};

/// The standard looks this far for `<meta>`. Browsers go on while they are in the head.
const PRESCAN_BYTES: usize = 1024;

pub(in crate::extract) fn meta_charset(bytes: &[u8]) -> Option<&'static Encoding> {
    for piece in pieces(bytes) {
        let Piece::Start(tag) = piece else { continue };
        match tag.element {
            Element::Meta => {
                if let Some(encoding) = named_in(bytes, &tag.spans(bytes)) {
                    return Some(encoding);
                }
            }
            Element::Html | Element::Head | Element::Link | Element::Base | Element::Noscript => {}
            Element::Script | Element::Style | Element::RawText => {}
            _ if tag.end > PRESCAN_BYTES => return None,
            _ => {}
        }
    }
    None
}

fn named_in(bytes: &[u8], meta: &Spans) -> Option<&'static Encoding> {
    let value = |name| meta.get(name).map(|span| &bytes[span]);
    let pragma = value(Attribute::HttpEquiv)
        .filter(|name| name.eq_ignore_ascii_case(b"content-type"))
        .and_then(|_| parameter(value(Attribute::Content)?, b"charset"));
    value(Attribute::Charset).or(pragma).and_then(declared)
}
