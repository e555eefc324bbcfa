//! The tags that make up most of any page and mean nothing to links. One comparison knows each.

use crate::extract::search::{self, LANES, STEP};

/// Without their `<`. No two may start with the same three bytes.
#[rustfmt::skip]
const TAGS: &[&str] = &[
    "/a>", "/b>", "/button>", "/code>", "/dd>", "/details>", "/div>", "/dl>", "/dt>", "/em>", "/h1>",
    "/h2>", "/h3>", "/h4>", "/i>", "/li>", "/nav>", "/p>", "/pre>", "/script>", "/section>", "/span>",
    "/strong>", "/summary>", "/ul>",
    "br>", "code>", "dd>", "dt>", "em>", "h2>", "h3>", "li>", "strong>", "summary>", "ul>", "wbr>",
    "div class=\"", "dl class=\"", "h4 class=\"", "li class=\"", "p class=\"", "pre class=\"",
    "span class=\"", "ul class=\"",
];
const SLOTS: usize = 256;
/// The tags that start in this many bytes are found at once.
const BLOCK: usize = u64::BITS as usize;
/// The most that is looked at of one tag.
const REACH: usize = 1 + LANES + STEP + 1;
/// The bit of a byte that is never matched, in a tag that goes on with a value.
const VALUE: u32 = 1 << LANES;

#[derive(Clone, Copy)]
#[repr(align(32))]
struct TagSlot {
    text: [u8; LANES],
    /// A bit for each byte of the tag. An empty slot has bits that no text matches.
    bytes: u32,
    length: u8,
}

#[inline(always)]
const fn slot_of(start: [u8; 4], factor: u32) -> usize {
    ((u32::from_le_bytes(start) << 8).wrapping_mul(factor) >> (u32::BITS - SLOTS.ilog2())) as usize
}

/// The slots, with the first factor that gives each tag one of its own.
const LAYOUT: ([TagSlot; SLOTS], u32) = {
    const ODD: u32 = 0x9e37_79b9;
    const EMPTY: [TagSlot; SLOTS] =
        [TagSlot { text: [0; LANES], bytes: u32::MAX, length: 0 }; SLOTS];
    let mut slots = EMPTY;
    let mut factor = ODD;
    let mut index = 0;
    while index < TAGS.len() {
        let tag = TAGS[index].as_bytes();
        let slot = &mut slots[slot_of([tag[0], tag[1], tag[2], 0], factor)];
        if slot.length != 0 {
            (slots, factor, index) = (EMPTY, factor.wrapping_mul(ODD), 0);
            continue;
        }
        slot.text.split_at_mut(tag.len()).0.copy_from_slice(tag);
        (slot.bytes, slot.length) = ((1 << tag.len()) - 1, tag.len() as u8);
        if tag[tag.len() - 1] == b'"' {
            slot.bytes |= VALUE;
        }
        index += 1;
    }
    (slots, factor)
};

/// Where the next `<` is that may start any other tag. None of these has a `<` inside it, so it
/// does not matter where they end.
#[inline(always)]
pub(super) fn next_other_tag(bytes: &[u8], mut from: usize) -> Option<usize> {
    while let Some(window) = bytes.get(from..)?.first_chunk::<{ BLOCK + REACH }>() {
        let mut openers = search::places::<BLOCK, 1>(window.first_chunk()?, *b"<");
        while openers != 0 {
            let start = openers.trailing_zeros() as usize;
            if is_frequent(window[start..].first_chunk()?) != Some(true) {
                return Some(from + start);
            }
            openers &= openers - 1;
        }
        from += BLOCK;
    }
    search::find(bytes, from, b'<')
}

/// Whether the text starts with one of these tags, with no other attribute.
#[inline(always)]
fn is_frequent([_, tag @ ..]: &[u8; REACH]) -> Option<bool> {
    static TABLE: [TagSlot; SLOTS] = LAYOUT.0;
    let slot = &TABLE[slot_of(*tag.first_chunk()?, LAYOUT.1)];
    let unmatched = slot.bytes & !search::equal_bytes(tag.first_chunk()?, &slot.text);
    if unmatched == 0 {
        return Some(true);
    }
    if unmatched != VALUE {
        return Some(false);
    }
    let value = &tag[usize::from(slot.length) % LANES..];
    let ends = search::places::<STEP, 2>(value.first_chunk()?, *b"\"<") as u32;
    Some(ends != 0 && value[ends.trailing_zeros() as usize..].starts_with(b"\">"))
}

#[cfg(test)]
mod tests {
    use super::super::construction::OpenElements;
    use super::super::names::Element;
    use super::super::tag;
    use super::*;

    fn padded(markup: &str) -> String {
        format!("{markup}{}", " ".repeat(BLOCK + REACH))
    }

    #[test]
    fn each_changes_no_state_and_is_passed_wherever_it_stands() {
        for tag in TAGS {
            let is_end = tag.starts_with('/');
            let tag =
                if tag.ends_with('"') { format!("<{tag}a > b\">") } else { format!("<{tag}") };
            let read = tag::read_each(tag.as_bytes(), 1 + usize::from(is_end), |_| {}).unwrap();
            assert_eq!(read.end, tag.len());
            assert!(
                read.element == Element::Other || is_end && !OpenElements::decides_on(read.element)
            );
            for before in 0..2 * BLOCK {
                let page = padded(&format!("{}{tag}<img>", "x".repeat(before)));
                assert_eq!(next_other_tag(page.as_bytes(), 0), page.find("<img>"), "{tag}");
            }
        }
    }

    #[test]
    fn a_tag_that_only_starts_like_one_is_left() {
        for tag in [
            "</spanish>",
            "<span class=\"a\" id=b>",
            "<span class=\"<a href=b>\">",
            "<span class=\"a value that is longer than one step\" id=b>",
            "<code id=c>",
            "<\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0",
        ] {
            assert_eq!(next_other_tag(padded(tag).as_bytes(), 0), Some(0), "{tag}");
        }
    }
}
