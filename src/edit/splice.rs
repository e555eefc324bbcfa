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

/// Which of a file's links are read as they stand, so that `%20` is no space in them.
#[derive(Clone, Copy, Default)]
pub(super) struct TextKind {
    /// Up to this offset, the file is a config or front matter.
    pub values_end: usize,
    /// After that, text outside markup is the path in an include, an import or a template's tag.
    pub has_file_paths: bool,
}

/// How new characters are written into one link.
#[derive(Clone, Copy)]
struct LinkSpeller {
    syntax: Syntax,
    encoding: &'static Encoding,
    /// The link is a file's path, and no character in it can be percent-encoded.
    is_literal: bool,
    /// The quote that the link stands in.
    quote: Option<char>,
    /// A letter such as `é` is written as it is, and not percent-encoded.
    keeps_letters: bool,
    /// So are spaces, commas and parentheses.
    keeps_signs: bool,
}

/// The splices for edits that are in order. The error has the start of each link that cannot change.
pub(super) fn for_edits(
    file: &Decoded<'_>,
    kind: TextKind,
    edits: &[&Edit],
) -> Result<Vec<Splice>, Vec<usize>> {
    let mut splices = Vec::new();
    let mut impossible = Vec::new();
    let mut end_of_last = 0;
    for edit in edits {
        match for_edit(file, kind, edit) {
            Some(of_edit) if edit.span.start >= end_of_last => {
                splices.extend(of_edit);
                end_of_last = edit.span.end;
            }
            _ => impossible.push(edit.span.start),
        }
    }
    if impossible.is_empty() { Ok(splices) } else { Err(impossible) }
}

/// `None` if the edit cannot be made for sure.
fn for_edit(file: &Decoded<'_>, kind: TextKind, edit: &Edit) -> Option<Vec<Splice>> {
    let raw = file.text.get(edit.span.clone())?;
    // Markdown has taken some backslashes of this Windows path for escapes.
    if edit.syntax == Syntax::Markdown && raw.replace('\\', "/") == edit.new {
        return Some(vec![(edit.span.clone(), edit.new.clone())]);
    }
    // A link in Markdown or HTML is only a part of its value.
    let is_value = edit.span.start < kind.values_end
        && matches!(edit.syntax, Syntax::Plain | Syntax::Json | Syntax::Js);
    let is_path = kind.has_file_paths && matches!(edit.syntax, Syntax::Plain | Syntax::Js);
    let speller = LinkSpeller {
        syntax: edit.syntax,
        encoding: file.encoding,
        is_literal: (is_value || is_path) && !edit.old.contains('%') && !edit.old.contains("://"),
        quote: file.text[..edit.span.start].chars().next_back().filter(|c| "'\"`".contains(*c)),
        keeps_letters: !raw.is_ascii() || edit.restores_text,
        keeps_signs: edit.restores_text,
    };
    let new = if speller.is_literal { without_encoding(&edit.new)? } else { edit.new.clone() };
    let mut splices = (speller.smallest_changes(raw, &edit.old, &new))
        .or_else(|| speller.changes_around_tag_end(raw, &edit.old, &new))?;
    let changed = apply(raw, &splices);
    if is_value && speller.quote.is_none() && !is_safe_without_quotes(&changed) {
        splices = vec![(0..raw.len(), format!("\"{changed}\""))];
    }
    let start = edit.span.start;
    Some(splices.into_iter().map(|(at, text)| (start + at.start..start + at.end, text)).collect())
}

/// `None` if the path has a sign that would then end it, or would seem to encode another.
fn without_encoding(href: &str) -> Option<String> {
    let (path, rest) = href.split_at(href.find(['?', '#']).unwrap_or(href.len()));
    let path = String::from_utf8(decode_path(path)).ok()?;
    (!path.contains(['%', '#', '?'])).then(|| path + rest)
}

/// Whether YAML reads the value as this text, also between `[` and `]`.
fn is_safe_without_quotes(value: &str) -> bool {
    let is_word = !value.contains(['/', '.']);
    let is_flag = ["true", "false", "yes", "no", "on", "off", "null", "~"]
        .iter()
        .any(|word| value.eq_ignore_ascii_case(word));
    !(value.starts_with(['@', '!', '&', '*', '%', '#', '|', '>', '\'', '`', '?', ':', ' '])
        || value.ends_with([':', ' '])
        || value.contains([',', '[', ']'])
        || [": ", " #"].iter().any(|sign| value.contains(sign))
        || value.starts_with("- ")
        || value.parse::<f64>().is_ok()
        || is_word && is_flag)
}

impl LinkSpeller {
    /// The smallest changes that turn `raw`, which spells `old`, into a spelling of `new`. Character
    /// references and escapes in the rest of the link stay.
    fn smallest_changes(self, raw: &str, old: &str, new: &str) -> Option<Vec<Splice>> {
        let (old_chars, spans): (Vec<_>, Vec<_>) = characters(raw, self.syntax).unzip();
        if !old_chars.iter().copied().eq(old.chars()) {
            return None;
        }
        let new_chars: Vec<_> = new.chars().collect();
        let offsets: Vec<_> = spans.iter().map(|span| span.start).chain([raw.len()]).collect();
        let mut splices: Vec<Splice> = Vec::new();
        for change in similar::capture_diff_slices(Algorithm::Myers, &old_chars, &new_chars) {
            if change.tag() != DiffTag::Equal {
                let old = change.old_range();
                let text = self.spell(&new_chars[change.new_range()])?;
                splices.push((offsets[old.start]..offsets[old.end], text));
            }
        }
        // New text could join an escape beside it, and mean something else.
        let changed = apply(raw, &splices);
        let spelled: String = characters(&changed, self.syntax).map(|(c, _)| c).collect();
        (decode_path(&spelled) == decode_path(new)).then_some(splices)
    }

    /// For a link whose path stands in a template's tag and whose fragment follows that tag, as in
    /// `{% link a.md %}#top`.
    fn changes_around_tag_end(self, raw: &str, old: &str, new: &str) -> Option<Vec<Splice>> {
        let [(old_path, old_end), (new_path, new_end)] =
            [old, new].map(|href| href.split_at(href.find(['?', '#']).unwrap_or(href.len())));
        let tag_end = raw.strip_prefix(old_path)?.strip_suffix(old_end)?;
        if !tag_end.ends_with('}') {
            return None;
        }
        let mut splices = self.smallest_changes(old_path, old_path, new_path)?;
        let shift = old_path.len() + tag_end.len();
        let in_end = self.smallest_changes(old_end, old_end, new_end)?;
        splices
            .extend(in_end.into_iter().map(|(at, text)| (shift + at.start..shift + at.end, text)));
        Some(splices)
    }

    /// Writes characters so that they are safe in any quotes, in `srcset`, in CSS and in Markdown.
    fn spell(self, chars: &[char]) -> Option<String> {
        let mut text = String::new();
        for &c in chars {
            let letter = c.to_string();
            let is_letter = c > '\u{a0}' && !self.encoding.encode(&letter).2;
            match c {
                '&' if self.syntax.is_in_markup() => text += "&amp;",
                _ if c.is_ascii_alphanumeric() || "-._~/#?&=:@+!$*;%".contains(c) => text.push(c),
                _ if is_letter && (self.keeps_letters || self.is_literal) => text.push(c),
                ' ' | ',' | '(' | ')' if self.keeps_signs || self.is_literal => text.push(c),
                '[' | ']' | '\'' if self.is_literal && self.quote != Some(c) => text.push(c),
                _ if self.is_literal => return None,
                _ => push_encoded(&mut text, letter.as_bytes()),
            }
        }
        Some(text)
    }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Format, ScannedFile};

    const CONFIG: TextKind = TextKind { values_end: usize::MAX, has_file_paths: false };
    const MARKDOWN: TextKind = TextKind { values_end: 0, has_file_paths: true };

    /// The text with its link, which stands between two `|`, changed from `old` to `new`.
    fn edited(kind: TextKind, marked: &str, [old, new]: [&str; 2]) -> Option<String> {
        let text = marked.replace('|', "");
        let edit = Edit {
            file: ScannedFile { path: "a".into(), format: Format::Other, digest: None },
            span: marked.find('|')?..marked.rfind('|')? - 1,
            syntax: Syntax::Plain,
            old: old.to_owned(),
            new: new.to_owned(),
            restores_text: false,
        };
        let file = crate::extract::decode(text.as_bytes(), Format::Other, None);
        Some(apply(&text, &for_edits(&file, kind, &[&edit]).ok()?))
    }

    #[test]
    fn a_value_of_a_config_is_written_as_it_is_and_quoted_where_yaml_needs_that() {
        for (marked, new, expected) in [
            ("- |a.md|", "my%20café.md", "- my café.md"),
            ("[|a.md|]", "b,c.md", "[\"b,c.md\"]"),
            ("- |a.md|", "@b.md", "- \"@b.md\""),
            ("- |a.md|", "404", "- \"404\""),
            ("- '|a.md|'", "@b.md", "- '@b.md'"),
        ] {
            assert_eq!(edited(CONFIG, marked, ["a.md", new]).unwrap(), expected);
        }
        assert_eq!(edited(CONFIG, "- '|a.md|'", ["a.md", "it's.md"]), None);
        assert_eq!(edited(CONFIG, "- |a.md|", ["a.md", "c%23.md"]), None);
    }

    #[test]
    fn the_end_of_a_tag_stays_between_path_and_fragment() {
        let changed = edited(MARKDOWN, "{% link |a.md %}#x|", ["a.md#x", "b/c.md#y"]);
        assert_eq!(changed.unwrap(), "{% link b/c.md %}#y");
    }

    #[test]
    fn a_rule_file_keeps_its_encoding() {
        let changed = edited(TextKind::default(), "/a |/b|", ["/b", "/c%20d"]);
        assert_eq!(changed.unwrap(), "/a /c%20d");
    }
}
