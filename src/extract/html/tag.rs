//! Splits one tag into its name and attributes, as the HTML tokenizer does.

use std::ops::Range;

use super::attributes::AttributeSpans;
use super::names::{Attribute, Element, lowercase_word};
use crate::extract::search::{LANES, end_of_plain_text, find, word_length};

const CLASS: &[u8; 8] = b" class=\"";
const TITLE: &[u8; 8] = b" title=\"";

const SPACE: u8 = 1;
const SLASH: u8 = 2;
const CLOSE: u8 = 4;
const EQUALS: u8 = 8;

const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'\t' | b'\n' | b'\x0c' | b'\r' | b' ' => SPACE,
            b'/' => SLASH,
            b'>' => CLOSE,
            b'=' => EQUALS,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline(always)]
fn is(byte: u8, classes: u8) -> bool {
    CLASSES[usize::from(byte)] & classes != 0
}

/// Where the first byte of a class in `stop` is.
#[inline(always)]
fn run_until(bytes: &[u8], mut from: usize, stop: u8) -> Option<usize> {
    while let Some(window) = bytes.get(from..)?.first_chunk::<{ LANES + 1 }>() {
        let length = word_length(window.first_chunk()?);
        if is(window[length], stop) {
            return Some(from + length);
        }
        from += length + 1;
    }
    Some(from + bytes[from..].iter().position(|&byte| is(byte, stop))?)
}

/// The name at `start`, and where it ends. Its first byte never ends it: `<a =b>` has a name `=b`.
#[inline(always)]
fn name<T: PartialEq>(
    bytes: &[u8],
    start: usize,
    stop: u8,
    from_word: fn(u64) -> T,
    from_any_case: fn(&[u8]) -> T,
    other: T,
) -> Option<(T, usize)> {
    if let Some(window) = bytes.get(start..)?.first_chunk::<{ LANES + 1 }>() {
        let text = window.first_chunk()?;
        let length = word_length(text);
        let known = from_word(lowercase_word(text, length));
        if (length > 0) & is(window[length], stop) & ((length < 8) | (known == other)) {
            return Some((known, start + length));
        }
    }
    let end = run_until(bytes, start + 1, stop)?;
    Some((from_any_case(&bytes[start..end]), end))
}

#[inline(always)]
fn skip(bytes: &[u8], mut at: usize, classes: u8) -> Option<usize> {
    while is(*bytes.get(at)?, classes) {
        at += 1;
    }
    Some(at)
}

/// One attribute of a tag.
pub(super) struct WrittenAttribute {
    pub known: Attribute,
    pub name: Range<usize>,
    pub value: Range<usize>,
    /// The value is known to have no escape and no space.
    pub is_plain: bool,
}

pub(in crate::extract) struct HtmlTag {
    pub element: Element,
    pub name: Range<usize>,
    /// Just after the `>`.
    pub end: usize,
    pub self_closing: bool,
}

impl HtmlTag {
    /// Reads the tag again, for its attributes.
    pub(super) fn spans(&self, bytes: &[u8]) -> AttributeSpans {
        let mut spans = AttributeSpans::default();
        read(bytes, self.name.start, &mut spans);
        spans
    }
}

/// Reads the tag whose name begins at `start`. `None` if the document ends within it.
#[inline(always)]
pub(super) fn read(bytes: &[u8], start: usize, spans: &mut AttributeSpans) -> Option<HtmlTag> {
    spans.start_tag(start);
    read_each(
        bytes,
        start,
        #[inline(always)]
        |attribute| spans.insert(attribute.known, attribute.value),
    )
}

#[inline(always)]
pub(super) fn read_each(
    bytes: &[u8],
    start: usize,
    each: impl FnMut(WrittenAttribute),
) -> Option<HtmlTag> {
    let (element, end) = element(bytes, start)?;
    read_after_name(bytes, element, start..end, each)
}

/// The element whose name begins at `start`, and where the name ends.
#[inline(always)]
fn element(bytes: &[u8], start: usize) -> Option<(Element, usize)> {
    name(
        bytes,
        start,
        SPACE | SLASH | CLOSE,
        Element::from_word,
        Element::from_any_case,
        Element::Other,
    )
}

#[inline(always)]
fn attribute_name(bytes: &[u8], start: usize) -> Option<(Attribute, usize)> {
    let stop = SPACE | SLASH | CLOSE | EQUALS;
    name(bytes, start, stop, Attribute::from_word, Attribute::from_any_case, Attribute::Other)
}

/// The value at `start` and where the tag goes on, if the value has no escape and no space.
#[inline(always)]
fn plain_value(bytes: &[u8], start: usize) -> Option<(Range<usize>, usize)> {
    match bytes.get(start)? {
        b'"' => {
            let (closer, end) = end_of_plain_text(bytes, start + 1, b'"')?;
            (closer == b'"').then_some((start + 1..end, end + 1))
        }
        b'\'' => None,
        _ => {
            let (closer, end) = end_of_plain_text(bytes, start, b'>')?;
            (end > start && matches!(closer, b' ' | b'>')).then_some((start..end, end))
        }
    }
}

#[inline(always)]
pub(super) fn read_after_name(
    bytes: &[u8],
    element: Element,
    name_span: Range<usize>,
    mut each: impl FnMut(WrittenAttribute),
) -> Option<HtmlTag> {
    let mut at = name_span.end;
    loop {
        // Most often the tag ends here, or has one of a few attributes, so those are tried first.
        let start = match bytes.get(at..)?.first_chunk::<8>() {
            Some([b'>', ..]) => {
                return Some(HtmlTag {
                    element,
                    name: name_span,
                    end: at + 1,
                    self_closing: false,
                });
            }
            Some(next) if (next == CLASS) | (next == TITLE) => {
                let name = at + 1..at + CLASS.len() - 2;
                let value = at + CLASS.len();
                at = find(bytes, value, b'"')? + 1;
                let value = value..at - 1;
                each(WrittenAttribute { known: Attribute::Other, name, value, is_plain: false });
                continue;
            }
            Some(next)
                if next.starts_with(b" href=")
                    && let Some((value, after)) = plain_value(bytes, at + 6) =>
            {
                each(WrittenAttribute {
                    known: Attribute::Href,
                    name: at + 1..at + 5,
                    value,
                    is_plain: true,
                });
                at = after;
                continue;
            }
            Some(next)
                if next.starts_with(b" id=")
                    && let Some((value, after)) = plain_value(bytes, at + 4) =>
            {
                each(WrittenAttribute {
                    known: Attribute::Id,
                    name: at + 1..at + 3,
                    value,
                    is_plain: true,
                });
                at = after;
                continue;
            }
            Some([b' ', b'a'..=b'z', ..]) => at + 1,
            _ => {
                let start = skip(bytes, at, SPACE | SLASH)?;
                if bytes[start] == b'>' {
                    let self_closing = start > at && bytes[start - 1] == b'/';
                    return Some(HtmlTag {
                        element,
                        name: name_span,
                        end: start + 1,
                        self_closing,
                    });
                }
                start
            }
        };
        let (known, end) = attribute_name(bytes, start)?;
        let known = known.or_handler(&bytes[start..end]);
        let (value, after) = value_after_name(bytes, end)?;
        each(WrittenAttribute { known, name: start..end, value, is_plain: false });
        at = after;
    }
}

/// The value of the attribute whose name ends at `end`, and where the tag goes on.
#[inline(always)]
fn value_after_name(bytes: &[u8], end: usize) -> Option<(Range<usize>, usize)> {
    let (quote, start) = match bytes.get(end..)? {
        [b'=', b'"', ..] => (b'"', end + 2),
        _ => {
            let equals = skip(bytes, end, SPACE)?;
            if bytes[equals] != b'=' {
                return Some((end..end, equals));
            }
            let start = skip(bytes, equals + 1, SPACE)?;
            if !matches!(bytes[start], b'"' | b'\'') {
                let end = run_until(bytes, start, SPACE | CLOSE)?;
                return Some((start..end, end));
            }
            (bytes[start], start + 1)
        }
    };
    let end = find(bytes, start, quote)?;
    Some((start..end, end + 1))
}

/// Where the text of a `<script>`, `<style>` or the like ends: at its end tag, or with the document.
pub(super) fn raw_text_end(bytes: &[u8], from: usize, name: &[u8]) -> usize {
    let mut candidates = memchr::memchr_iter(b'<', &bytes[from..]).map(|at| from + at);
    let end =
        candidates.find(|&at| bytes.get(at + 1) == Some(&b'/') && is_named(bytes, at + 2, name));
    end.unwrap_or(bytes.len())
}

/// Like [`raw_text_end`], but between `<!--` and `-->` a `<script>` hides the next `</script>`.
pub(super) fn script_end(bytes: &[u8], from: usize) -> usize {
    let mut in_comment = false;
    let mut in_inner_script = false;
    let mut passed = from;
    for at in memchr::memchr_iter(b'<', &bytes[from..]).map(|at| from + at) {
        if in_comment && bytes[passed..at].windows(3).any(|three| three == b"-->") {
            (in_comment, in_inner_script) = (false, false);
        }
        passed = at;
        match bytes[at + 1..] {
            [b'/', ..] if is_named(bytes, at + 2, b"script") => {
                if !std::mem::take(&mut in_inner_script) {
                    return at;
                }
            }
            [b'!', b'-', b'-', ..] => in_comment = true,
            _ => in_inner_script |= in_comment && is_named(bytes, at + 1, b"script"),
        }
    }
    bytes.len()
}

/// Whether the tag whose name begins at `start` has this name.
pub(super) fn is_named(bytes: &[u8], start: usize, name: &[u8]) -> bool {
    let Some([written @ .., next]) = bytes.get(start..=start + name.len()) else { return false };
    written.eq_ignore_ascii_case(name) && is(*next, SPACE | SLASH | CLOSE)
}

/// Just after the comment, doctype or other declaration that begins with the `<` at `start`.
pub(super) fn declaration_end(bytes: &[u8], start: usize) -> usize {
    let rest = &bytes[start..];
    let mut closers = memchr::memchr_iter(b'>', rest);
    let end = match rest.starts_with(b"<!--") {
        // The opening dashes count towards `-->` but not towards `--!>`.
        true => closers.find(|&at| rest[..at].ends_with(b"--") || rest[4..at].ends_with(b"--!")),
        false => closers.next(),
    };
    end.map_or(bytes.len(), |at| start + at + 1)
}

/// Just after the CDATA section at `start`, if one begins there.
pub(in crate::extract) fn cdata_end(bytes: &[u8], start: usize) -> Option<usize> {
    let content = bytes[start..].strip_prefix(b"<![CDATA[")?;
    let length = memchr::memmem::find(content, b"]]>").map_or(content.len(), |at| at + 3);
    Some(bytes.len() - content.len() + length)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn href(tag: &str) -> Option<&str> {
        let mut spans = AttributeSpans::default();
        read(tag.as_bytes(), 1, &mut spans)?;
        Some(&tag[spans.get(Attribute::Href)?])
    }

    #[test]
    fn a_value_is_found_in_any_quotes_and_the_first_of_a_name_counts() {
        assert_eq!(href("<a title='>' HREF = one href=two>"), Some("one"));
        assert_eq!(href("<a class=\"x\"href='a \"b'/>"), Some("a \"b"));
        assert_eq!(href("<a href>"), Some(""));
        assert_eq!(href("<a href=\"never closed>"), None);
    }

    #[test]
    fn a_comment_ends_where_browsers_end_it() {
        for comment in ["<!-->", "<!--->", "<!-- > -->", "<!-- --!>", "<!--!> -->", "<?php ?>"] {
            assert_eq!(declaration_end(format!("{comment}<a>").as_bytes(), 0), comment.len());
        }
    }

    #[test]
    fn a_script_tag_in_a_comment_hides_one_end_tag() {
        for script in
            ["<!-- a", "<script>", "<!--<script></script>", "<!--<script>-->", "<!--><script>"]
        {
            assert_eq!(
                script_end(format!("{script}</script></script>").as_bytes(), 0),
                script.len()
            );
        }
    }

    #[test]
    fn raw_text_ends_only_at_its_own_end_tag() {
        assert_eq!(raw_text_end(b"</b></styles></STYLE >", 0, b"style"), 13);
    }
}
