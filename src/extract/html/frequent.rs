//! The tags that make up most of any page and mean nothing to links. One comparison knows each.

use crate::extract::search::{self, LANES};

/// Without their `<`. No two may start with the same three bytes.
#[rustfmt::skip]
const TAGS: &[&str] = &[
    "/a>", "/b>", "/button>", "/code>", "/dd>", "/details>", "/div>", "/dl>", "/dt>", "/em>", "/h2>",
    "/h3>", "/h4>", "/i>", "/li>", "/p>", "/pre>", "/section>", "/span>", "/strong>", "/summary>", "/ul>",
    "br>", "code>", "dd>", "dt>", "em>", "h2>", "h3>", "li>", "strong>", "summary>", "ul>", "wbr>",
    "div class=\"", "dl class=\"", "h4 class=\"", "li class=\"", "p class=\"", "pre class=\"",
    "span class=\"", "ul class=\"",
];
const SLOTS: usize = 256;

#[derive(Clone, Copy)]
struct Slot {
    text: [u8; LANES],
    /// A bit for each byte of the tag. An empty slot has bits that no text matches.
    bytes: u32,
    length: u8,
    opens_value: bool,
}

#[inline(always)]
const fn slot_of(start: [u8; 4], factor: u32) -> usize {
    ((u32::from_le_bytes(start) << 8).wrapping_mul(factor) >> (u32::BITS - SLOTS.ilog2())) as usize
}

/// The slots, with the first factor that gives each tag one of its own.
const LAYOUT: ([Slot; SLOTS], u32) = {
    const ODD: u32 = 0x9e37_79b9;
    const EMPTY: [Slot; SLOTS] =
        [Slot { text: [0; LANES], bytes: u32::MAX, length: 0, opens_value: false }; SLOTS];
    let (mut slots, mut factor, mut index) = (EMPTY, ODD, 0);
    while index < TAGS.len() {
        let tag = TAGS[index].as_bytes();
        let slot = &mut slots[slot_of([tag[0], tag[1], tag[2], 0], factor)];
        if slot.length != 0 {
            (slots, factor, index) = (EMPTY, factor.wrapping_mul(ODD), 0);
            continue;
        }
        slot.text.split_at_mut(tag.len()).0.copy_from_slice(tag);
        (slot.bytes, slot.length) = ((1 << tag.len()) - 1, tag.len() as u8);
        slot.opens_value = tag[tag.len() - 1] == b'"';
        index += 1;
    }
    (slots, factor)
};

/// Where the tag ends that has its `<` at `start`, if it is one of these and has no other attribute.
#[inline(always)]
pub(super) fn end_of_tag(bytes: &[u8], start: usize) -> Option<usize> {
    static TABLE: [Slot; SLOTS] = LAYOUT.0;
    let [_, text @ ..] = bytes.get(start..)?.first_chunk::<{ 1 + LANES }>()?;
    let slot = &TABLE[slot_of(*text.first_chunk()?, LAYOUT.1)];
    if search::equal_bytes(text, &slot.text) & slot.bytes != slot.bytes {
        return None;
    }
    let end = start + 1 + usize::from(slot.length);
    if !slot.opens_value {
        return Some(end);
    }
    let quote = search::find(bytes, end, b'"')?;
    (bytes.get(quote + 1) == Some(&b'>')).then_some(quote + 2)
}

#[cfg(test)]
mod tests {
    use super::super::names::Element;
    use super::super::tag;
    use super::*;

    #[test]
    fn each_is_of_an_ordinary_element_and_ends_where_the_tokenizer_ends_it() {
        for tag in TAGS {
            let page = format!("<{tag}a > b\"> and the text after it");
            let read =
                tag::read_each(page.as_bytes(), 1 + usize::from(tag.starts_with('/')), |_| {})
                    .unwrap();
            assert!(matches!(read.element, Element::Other | Element::A), "{tag}");
            assert_eq!(end_of_tag(page.as_bytes(), 0), Some(read.end), "{tag}");
        }
    }

    #[test]
    fn a_tag_that_only_starts_like_one_is_left() {
        for tag in [
            "</spanish>",
            "<span class=\"a\" id=b>",
            "<code id=c>",
            "<\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0",
        ] {
            assert_eq!(end_of_tag(format!("{tag} and the text after it").as_bytes(), 0), None);
        }
    }
}
