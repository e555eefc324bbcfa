//! Searches over the few bytes between two parts of a tag, where a call to memchr costs more than
//! the search.

use std::ops::Range;

use wide::u8x16;

const LANES: usize = 16;

#[inline(always)]
fn load(bytes: &[u8], at: usize) -> Option<u8x16> {
    Some(u8x16::from_array(*bytes.get(at..)?.first_chunk()?))
}

#[inline(always)]
fn equal(chunk: u8x16, byte: u8) -> u8x16 {
    chunk.simd_eq(u8x16::splat(byte))
}

#[inline(always)]
pub(super) fn find(bytes: &[u8], mut from: usize, wanted: u8) -> Option<usize> {
    for _ in 0..3 {
        let (Some(low), Some(high)) = (load(bytes, from), load(bytes, from + LANES)) else { break };
        let matches = equal(low, wanted).to_bitmask() | equal(high, wanted).to_bitmask() << LANES;
        if matches != 0 {
            return Some(from + matches.trailing_zeros() as usize);
        }
        from += 2 * LANES;
    }
    Some(from + memchr::memchr(wanted, bytes.get(from..)?)?)
}

/// Whether the span has a byte that the HTML tokenizer may change: `&`, CR or NUL.
#[inline(always)]
pub(super) fn has_escape(bytes: &[u8], Range { mut start, end }: Range<usize>) -> bool {
    while start < end {
        let Some(chunk) = load(bytes, start) else {
            return memchr::memchr3(b'&', b'\r', 0, &bytes[start..end]).is_some();
        };
        let matches = (equal(chunk, b'&') | equal(chunk, b'\r') | equal(chunk, 0)).to_bitmask();
        if matches != 0 {
            return start + (matches.trailing_zeros() as usize) < end;
        }
        start += LANES;
    }
    false
}

/// The lowercase letters, digits and hyphens at `start`, packed into a number, and how many they
/// are, if that is eight at most. A byte always follows them.
#[inline(always)]
pub(super) fn short_word(bytes: &[u8], start: usize) -> Option<(u64, usize)> {
    let chunk = load(bytes, start)?;
    let within = |first: u8, last: u8| {
        let offset = chunk - u8x16::splat(first);
        offset.min(u8x16::splat(last - first)).simd_eq(offset)
    };
    let in_word = within(b'a', b'z') | within(b'0', b'9') | equal(chunk, b'-');
    let length = in_word.to_bitmask().trailing_ones();
    let word = u64::from_le_bytes(*bytes[start..].first_chunk()?);
    (1..=8).contains(&length).then(|| (word & u64::MAX >> (64 - 8 * length), length as usize))
}
