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

/// The name at `start` as one number, and its length. Only for a name of one to eight lowercase
/// letters, digits and hyphens that is not at the very end of the text.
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

/// Finds each `<`, 64 bytes at a time. The start of the next tag is then known before this tag
/// has been read, so the processor can work on both at once.
pub(super) struct Openers<'a> {
    bytes: &'a [u8],
    block: usize,
    /// A bit for each `<` in the block that has not been passed.
    ahead: u64,
}

impl<'a> Openers<'a> {
    const BLOCK: usize = u64::BITS as usize;

    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, block: 0, ahead: Self::in_block(bytes) }
    }

    #[inline(always)]
    fn in_block(rest: &[u8]) -> u64 {
        let Some(block) = rest.first_chunk::<{ Openers::BLOCK }>() else {
            return rest.iter().rev().fold(0, |bits, &byte| bits << 1 | u64::from(byte == b'<'));
        };
        let chunks = block.as_chunks().0.iter().rev().map(|chunk| u8x16::from_array(*chunk));
        chunks.fold(0, |bits, chunk| bits << LANES | u64::from(equal(chunk, b'<').to_bitmask()))
    }

    /// The first `<` at or after `from` that has not been returned.
    #[inline(always)]
    pub(super) fn next_from(&mut self, from: usize) -> Option<usize> {
        // After a script or a long attribute, the blocks in between need no look.
        if from >= self.block + Self::BLOCK {
            self.block = from;
            self.ahead = Self::in_block(self.bytes.get(from..)?);
        }
        loop {
            while self.ahead == 0 {
                self.block += Self::BLOCK;
                self.ahead = Self::in_block(self.bytes.get(self.block..)?);
            }
            let opener = self.block + self.ahead.trailing_zeros() as usize;
            self.ahead &= self.ahead - 1;
            if opener >= from {
                return Some(opener);
            }
        }
    }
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
                assert_eq!(Openers::new(&bytes).next_from(0), Some(place));
                assert_eq!(Openers::new(&bytes).next_from(place + 1), None);
                bytes[place] = b'&';
                assert!(has_escape(&bytes, 0..place + 1) && !has_escape(&bytes, 0..place));
            }
        }
    }
}
