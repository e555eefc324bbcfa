//! Changes a link in a file's bytes, and no other byte.

use std::ops::Range;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use similar::{Algorithm, DiffTag};

use crate::extract::{Decoded, Syntax, characters};
use crate::resolve::{decode_path, push_encoded};
use crate::site::{Patch, patched};

/// Text to put in place of a span of the decoded file.
pub(super) type Splice = (Range<usize>, String);

/// The smallest changes that turn the link at `span` from `old` into `new`, so that character
/// references and escapes in the rest of it stay. `None` if that cannot be done for sure.
pub(super) fn splices(
    file: &Decoded<'_>,
    (span, syntax): (&Range<usize>, Syntax),
    old: &str,
    new: &str,
) -> Option<Vec<Splice>> {
    let raw = file.text.get(span.clone())?;
    let (old_chars, spans): (Vec<_>, Vec<_>) = characters(raw, syntax).unzip();
    if !old_chars.iter().copied().eq(old.chars()) {
        return None;
    }
    let new_chars: Vec<_> = new.chars().collect();
    let offset = |index: usize| spans.get(index).map_or(raw.len(), |span| span.start);
    let operations = similar::capture_diff_slices(Algorithm::Myers, &old_chars, &new_chars);
    let changes = operations.iter().filter(|operation| operation.tag() != DiffTag::Equal);
    let splices: Vec<Splice> = changes
        .map(|change| {
            let text =
                spell(&new_chars[change.new_range()], syntax, file.encoding, !raw.is_ascii());
            (offset(change.old_range().start)..offset(change.old_range().end), text)
        })
        .collect();
    // New text could join an escape beside it, and mean something else.
    let spelled: String = characters(&apply(raw, &splices), syntax).map(|(c, _)| c).collect();
    let shifted =
        splices.into_iter().map(|(at, text)| (span.start + at.start..span.start + at.end, text));
    (decode_path(&spelled) == decode_path(new)).then(|| shifted.collect())
}

/// Writes characters so that they are safe in any quotes, in `srcset`, in CSS and in Markdown.
fn spell(chars: &[char], syntax: Syntax, encoding: &'static Encoding, raw_letters: bool) -> String {
    let mut text = String::new();
    for &c in chars {
        let letter = c.to_string();
        match c {
            '&' if syntax.is_in_markup() => text += "&amp;",
            _ if c.is_ascii_alphanumeric() || "-._~/#?&=:@+!$*;%".contains(c) => text.push(c),
            _ if c > '\u{a0}' && raw_letters && !encoding.encode(&letter).2 => text.push(c),
            _ => push_encoded(&mut text, letter.as_bytes()),
        }
    }
    text
}

fn apply(text: &str, splices: &[Splice]) -> String {
    let mut changed = String::with_capacity(text.len());
    let mut kept = 0;
    for (span, new) in splices {
        changed.extend([&text[kept..span.start], new]);
        kept = span.end;
    }
    changed + &text[kept..]
}

/// The splices, which are in order, as a patch to the file's bytes in its own encoding.
pub(super) fn in_bytes(bytes: &[u8], file: &Decoded<'_>, splices: &[Splice]) -> Option<Patch> {
    let mut offsets =
        ByteOffsets { bytes, decoder: file.encoding.new_decoder(), read: 0, decoded: 0 };
    let encoded = |text: &str| match file.encoding {
        encoding if encoding == UTF_16LE => {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        }
        encoding if encoding == UTF_16BE => {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        }
        encoding => encoding.encode(text).0.into_owned(),
    };
    let patch = splices
        .iter()
        .map(|(span, new)| Some((offsets.of(span.start)?..offsets.of(span.end)?, encoded(new))));
    let patch = patch.collect::<Option<Patch>>()?;
    (file.encoding.decode(&patched(bytes, &patch)?).0 == apply(&file.text, splices))
        .then_some(patch)
}

/// Finds the byte for each offset in the decoded text, by decoding up to it.
struct ByteOffsets<'a> {
    bytes: &'a [u8],
    decoder: encoding_rs::Decoder,
    read: usize,
    decoded: usize,
}

impl ByteOffsets<'_> {
    fn of(&mut self, offset: usize) -> Option<usize> {
        let mut text = String::new();
        while self.decoded < offset {
            // A byte decodes to three at most, and the decoder may hold a few back.
            let step = ((offset - self.decoded) / 3).saturating_sub(4).max(1);
            let piece = self.bytes.get(self.read..self.bytes.len().min(self.read + step))?;
            text.clear();
            text.reserve(self.decoder.max_utf8_buffer_length(piece.len())?);
            let (_, read, _) = self.decoder.decode_to_string(piece, &mut text, false);
            self.read += Some(read).filter(|&read| read > 0)?;
            self.decoded += text.len();
        }
        (self.decoded == offset).then_some(self.read)
    }
}
