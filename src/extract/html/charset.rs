//! The encoding that a page names in a `<meta>` element.

use encoding_rs::Encoding;

use super::names::{Attribute, Element};
use super::pieces::{HtmlPiece, pieces};
use super::tag::{self, HtmlTag};
use crate::extract::encoding::{declared, parameter};

/// The standard looks this far for `<meta>`. Browsers go on while they are in the head.
const PRESCAN_BYTES: usize = 1024;

pub(in crate::extract) fn meta_charset(bytes: &[u8]) -> Option<&'static Encoding> {
    // Redirect pages come by the thousand, and name none.
    if bytes.len() <= PRESCAN_BYTES && !may_say_charset(bytes) {
        return None;
    }
    for piece in pieces(bytes) {
        let HtmlPiece::Start(tag) = piece else { continue };
        match tag.element {
            Element::Meta => {
                if let Some(encoding) = named_in(bytes, &tag) {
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

/// Without an early exit, the compiler tests many places at once.
fn may_say_charset(bytes: &[u8]) -> bool {
    let is = |byte: u8, letter: u8| byte | 0x20 == letter;
    let words = bytes.array_windows();
    words.fold(false, |any, &[c, h, _, _, _, _, t]| any | is(c, b'c') & is(h, b'h') & is(t, b't'))
}

fn named_in(bytes: &[u8], meta: &HtmlTag) -> Option<&'static Encoding> {
    let mut charset = None;
    let mut pragma = None;
    let mut content = None;
    tag::read_each(bytes, meta.name.start, |attribute| {
        let first = match attribute.known {
            Attribute::Charset => &mut charset,
            Attribute::HttpEquiv => &mut pragma,
            Attribute::Content => &mut content,
            _ => return,
        };
        first.get_or_insert(&bytes[attribute.value]);
    });
    let pragma = pragma.filter(|name| name.eq_ignore_ascii_case(b"content-type"));
    charset.or_else(|| parameter(pragma.and(content)?, b"charset")).and_then(declared)
}
