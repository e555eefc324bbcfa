//! Changes a link in a file's bytes, and no other byte.

use std::ops::Range;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use similar::{Algorithm, DiffTag};

use crate::extract::{Decoded, Syntax, characters};
use crate::model::Edit;
use crate::resolve::{decode_path, push_encoded};
use crate::site::{Patch, patched};

/// Text to put in place of a span of the decoded file.
pub(super) type Splice = (Range<usize>, String);

/// The splices for edits that are in order. The error has the start of each link that cannot change.
pub(super) fn for_edits(file: &Decoded<'_>, edits: &[&Edit]) -> Result<Vec<Splice>, Vec<usize>> {
    let mut splices = Vec::new();
    let mut impossible = Vec::new();
    let mut end_of_last = 0;
    for edit in edits {
        match for_edit(file, edit) {
            Some(of_edit) if edit.span.start >= end_of_last => {
                splices.extend(of_edit);
                end_of_last = edit.span.end;
            }
            _ => impossible.push(edit.span.start),
        }
    }
    if impossible.is_empty() { Ok(splices) } else { Err(impossible) }
}

/// The smallest changes that make the edit, so that character references and escapes in the rest
/// of the link stay. `None` if that cannot be done for sure.
fn for_edit(file: &Decoded<'_>, edit: &Edit) -> Option<Vec<Splice>> {
    let raw = file.text.get(edit.span.clone())?;
    let (old_chars, spans): (Vec<_>, Vec<_>) = characters(raw, edit.syntax).unzip();
    if !old_chars.iter().copied().eq(edit.old.chars()) {
        return None;
    }
    let new_chars: Vec<_> = edit.new.chars().collect();
    let offsets: Vec<_> = spans.iter().map(|span| span.start).chain([raw.len()]).collect();
    let mut splices: Vec<Splice> = Vec::new();
    for change in similar::capture_diff_slices(Algorithm::Myers, &old_chars, &new_chars) {
        if change.tag() != DiffTag::Equal {
            let old = change.old_range();
            let new = &new_chars[change.new_range()];
            let text = spell(new, edit.syntax, file.encoding, !raw.is_ascii());
            splices.push((offsets[old.start]..offsets[old.end], text));
        }
    }
    // New text could join an escape beside it, and mean something else.
    let spelled: String = characters(&apply(raw, &splices), edit.syntax).map(|(c, _)| c).collect();
    if decode_path(&spelled) != decode_path(&edit.new) {
        return None;
    }
    let start = edit.span.start;
    Some(splices.into_iter().map(|(at, text)| (start + at.start..start + at.end, text)).collect())
}

/// Writes characters so that they are safe in any quotes, in `srcset`, in CSS and in Markdown.
/// With `raw_letters`, a letter such as `é` is written as it is, and not percent-encoded.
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
    let mut patch = Patch::new();
    for (span, new) in splices {
        patch.push((offsets.of(span.start)?..offsets.of(span.end)?, encode(new, file.encoding)));
    }
    let gives_same_text =
        file.encoding.decode(&patched(bytes, &patch)?).0 == apply(&file.text, splices);
    gives_same_text.then_some(patch)
}

/// encoding_rs writes UTF-8 when it is asked for UTF-16, as browsers do.
fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    if encoding == UTF_16LE {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else if encoding == UTF_16BE {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else {
        encoding.encode(text).0.into_owned()
    }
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
            if read == 0 {
                return None;
            }
            self.read += read;
            self.decoded += text.len();
        }
        (self.decoded == offset).then_some(self.read)
    }
}
