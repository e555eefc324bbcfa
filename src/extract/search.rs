//! Searches over the few bytes between two parts of a tag, where a call to memchr costs more than
//! the search.

use std::ops::Range;

use wide::u8x16;

/// The scanner is slower with the 32 lanes of AVX2.
pub(super) const LANES: usize = 16;
/// Most values end within this many bytes.
pub(super) const STEP: usize = 2 * LANES;

#[inline(always)]
fn load(bytes: &[u8], at: usize) -> Option<u8x16> {
    Some(u8x16::from_array(*bytes.get(at..)?.first_chunk()?))
}

#[inline(always)]
fn equal(chunk: u8x16, byte: u8) -> u8x16 {
    chunk.simd_eq(u8x16::splat(byte))
}

/// A bit for each of the bytes that passes the test, of 64 at most.
#[inline(always)]
fn bits<const N: usize>(bytes: &[u8; N], test: impl Fn(u8x16) -> u8x16) -> u64 {
    let chunks = bytes.as_chunks().0.iter().rev().map(|chunk| u8x16::from_array(*chunk));
    chunks.fold(0, |bits, chunk| bits << LANES | u64::from(test(chunk).to_bitmask()))
}

#[inline(always)]
fn is_space_or_control(chunk: u8x16) -> u8x16 {
    chunk.min(u8x16::splat(b' ')).simd_eq(chunk)
}

/// A bit for each of the bytes that is one of the `wanted`.
#[inline(always)]
pub(super) fn places<const N: usize, const W: usize>(bytes: &[u8; N], wanted: [u8; W]) -> u64 {
    bits(bytes, |chunk| wanted.iter().fold(u8x16::ZERO, |any, &byte| any | equal(chunk, byte)))
}

#[inline(always)]
pub(super) fn find(bytes: &[u8], from: usize, wanted: u8) -> Option<usize> {
    let rest = bytes.get(from..)?;
    let mut at = 0;
    for step in rest.first_chunk::<{ 3 * STEP }>().map_or(&[][..], |near| near.as_chunks().0) {
        match places::<STEP, 1>(step, [wanted]) {
            0 => at += STEP,
            matches => return Some(from + at + matches.trailing_zeros() as usize),
        }
    }
    Some(from + at + memchr::memchr(wanted, &rest[at..])?)
}

/// The first `closer`, `&`, space or control character, and where it is. Up to there, a value is
/// the very text that it spells. `None` near the end of the bytes.
#[inline(always)]
pub(super) fn end_of_plain_text(bytes: &[u8], from: usize, closer: u8) -> Option<(u8, usize)> {
    let ends = |chunk| equal(chunk, closer) | equal(chunk, b'&') | is_space_or_control(chunk);
    let mut at = from;
    loop {
        let step = bytes.get(at..)?.first_chunk::<STEP>()?;
        match bits(step, ends) as u32 {
            0 => at += STEP,
            ends => {
                let end = ends.trailing_zeros() as usize;
                return Some((step[end], at + end));
            }
        }
    }
}

/// A bit for each place at which the two are equal.
#[inline(always)]
pub(super) fn equal_bytes(a: &[u8; LANES], b: &[u8; LANES]) -> u32 {
    u8x16::from_array(*a).simd_eq(u8x16::from_array(*b)).to_bitmask()
}

/// Where `wanted` first is in a short text, such as a link.
#[inline(always)]
pub(crate) fn position(text: &[u8], wanted: u8) -> Option<usize> {
    let Some(last) = text.len().checked_sub(LANES) else {
        return text.iter().position(|&byte| byte == wanted);
    };
    let mut at = 0;
    loop {
        // The last two chunks may overlap what is already searched.
        let [low, high] = [at, at + LANES].map(|start| start.min(last));
        let bits = |start| Some(equal(load(text, start)?, wanted).to_bitmask());
        let matches = bits(low)? | bits(high)? << (high - low);
        if matches != 0 || high == last {
            return (matches != 0).then(|| low + matches.trailing_zeros() as usize);
        }
        at += 2 * LANES;
    }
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

/// How many of the first 16 bytes come before one that could end a name or an unquoted value: a
/// space, a control character, `/`, `<`, `=`, `>` or `?`.
#[inline(always)]
pub(super) fn word_length(bytes: &[u8; LANES]) -> usize {
    let chunk = u8x16::from_array(*bytes);
    let stops = is_space_or_control(chunk)
        | equal(chunk | u8x16::splat(b'<' ^ b'?'), b'?')
        | equal(chunk, b'/');
    (stops.to_bitmask() | 1 << LANES).trailing_zeros() as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_is_found_at_any_distance_and_near_the_end() {
        for length in 1..200 {
            for place in 0..length {
                let mut bytes = vec![b'x'; length];
                bytes[place] = b'<';
                assert_eq!(find(&bytes, 0, b'<'), Some(place));
                assert_eq!((position(&bytes, b'<'), position(&bytes, b'>')), (Some(place), None));
                assert_eq!(find(&bytes, place + 1, b'<'), None);
                bytes[place] = b'&';
                assert!(has_escape(&bytes, 0..place + 1) && !has_escape(&bytes, 0..place));
            }
        }
    }

    #[test]
    fn plain_text_ends_at_its_closer_an_escape_or_a_space() {
        for place in 0..100 {
            for end in *b"\"& \r\0" {
                let mut bytes = "é>'#".bytes().cycle().take(100 + STEP).collect::<Vec<_>>();
                bytes[place] = end;
                assert_eq!(end_of_plain_text(&bytes, 0, b'"'), Some((end, place)));
                assert_eq!(end_of_plain_text(&bytes, place + 1, b'"'), None);
            }
        }
    }
}
