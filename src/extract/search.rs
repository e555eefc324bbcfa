//! Searches over the few bytes between two parts of a tag, where a call to memchr costs more than
//! the search.

use std::ops::Range;

use wide::u8x16;

pub(super) const LANES: usize = 16;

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
    let stops = chunk.min(u8x16::splat(b' ')).simd_eq(chunk)
        | equal(chunk | u8x16::splat(b'<' ^ b'?'), b'?')
        | equal(chunk, b'/');
    (stops.to_bitmask() | 1 << LANES).trailing_zeros() as usize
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
                assert_eq!((position(&bytes, b'<'), position(&bytes, b'>')), (Some(place), None));
                assert_eq!(Openers::new(&bytes).next_from(0), Some(place));
                assert_eq!(Openers::new(&bytes).next_from(place + 1), None);
                bytes[place] = b'&';
                assert!(has_escape(&bytes, 0..place + 1) && !has_escape(&bytes, 0..place));
            }
        }
    }
}
