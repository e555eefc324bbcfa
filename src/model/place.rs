//! Byte offsets to lines, columns and excerpts. They are worked out for findings only.

use std::ops::Range;

// How many characters an excerpt shows at most.
const CHARS_BEFORE_LINK: usize = 32;
const CHARS_OF_LINK: usize = 80;
const CHARS_AFTER_LINK: usize = 24;

/// A line and a column, counted in characters from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    pub line: usize,
    pub column: usize,
}

/// A window on one line of a file.
#[derive(Debug, Clone)]
pub(crate) struct LineExcerpt {
    text: std::sync::Arc<str>,
    marked: Range<usize>,
}

impl LineExcerpt {
    /// The text before the link, the link, and the text after it.
    pub(crate) fn parts(&self) -> [&str; 3] {
        let Range { start, end } = self.marked;
        [&self.text[..start], &self.text[start..end], &self.text[end..]]
    }

    /// As much of the link's own text as the window shows, if it has any.
    pub(crate) fn text_after_tag(&self) -> Option<&str> {
        let text = self.parts()[2].split_once('>')?.1.split(['<', '…']).next()?;
        text.starts_with(char::is_alphanumeric).then_some(text)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Place {
    pub position: Position,
    pub excerpt: LineExcerpt,
}

/// Turns offsets in one text into places. It counts on from the last offset, so offsets that come in
/// rising order cost one pass over the text.
pub(crate) struct Locator<'a> {
    text: &'a str,
    offset: usize,
    position: Position,
}

impl<'a> Locator<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, offset: 0, position: Position { line: 1, column: 1 } }
    }

    pub(crate) fn position(&mut self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        if offset < self.offset {
            *self = Self::new(self.text);
        }
        let mut line_start = self.offset;
        let passed = &self.text.as_bytes()[self.offset..offset];
        let breaks = memchr::memchr_iter(b'\n', passed).count()
            + memchr::memchr_iter(b'\r', passed)
                .filter(|at| self.ends_line(self.offset + at))
                .count();
        if breaks > 0 {
            let mut candidates = memchr::memrchr2_iter(b'\n', b'\r', passed);
            let last_break = candidates.find(|at| self.ends_line(self.offset + at));
            line_start += last_break.map_or(0, |at| at + 1);
            self.position = Position { line: self.position.line + breaks, column: 1 };
        }
        self.position.column += self.text[line_start..offset].chars().count();
        self.offset = offset;
        self.position
    }

    /// For the offset of a CR or an LF. In a CRLF, only the LF ends the line.
    fn ends_line(&self, offset: usize) -> bool {
        !self.text.as_bytes()[offset..].starts_with(b"\r\n")
    }

    pub(crate) fn place(&mut self, span: &Range<usize>) -> Place {
        let position = self.position(span.start);
        let (head, rest) = self.text.split_at(self.offset);
        let link = &rest[..rest.floor_char_boundary(span.len())];

        let lead = line_suffix(head, CHARS_BEFORE_LINK);
        let before = &head[head.len() - lead.bytes..];
        let marked = line_prefix(link, CHARS_OF_LINK);
        let room = if marked.bytes < link.len() { 0 } else { CHARS_AFTER_LINK };
        let trail = line_prefix(&rest[marked.bytes..], room);

        let mut text = String::with_capacity(lead.bytes + marked.bytes + trail.bytes + 6);
        text.extend(lead.cut.then_some('…'));
        text.push_str(before.trim_start());
        let start = text.len();
        text.push_str(&rest[..marked.bytes + trail.bytes]);
        text.extend(trail.cut.then_some('…'));
        Place {
            position,
            excerpt: LineExcerpt { text: text.into(), marked: start..start + marked.bytes },
        }
    }
}

/// The characters at one end of a text, up to a limit and within one line.
struct LinePart {
    bytes: usize,
    /// The line is longer than this part.
    cut: bool,
}

fn line_prefix(text: &str, most: usize) -> LinePart {
    let near = &text.as_bytes()[..text.len().min(most + 1)];
    let length = memchr::memchr2(b'\n', b'\r', near).unwrap_or(near.len());
    line_part(text.chars(), &near[..length], most)
}

fn line_suffix(text: &str, most: usize) -> LinePart {
    let near = &text.as_bytes()[text.len().saturating_sub(most + 1)..];
    let start = memchr::memrchr2(b'\n', b'\r', near).map_or(0, |at| at + 1);
    line_part(text.chars().rev(), &near[start..], most)
}

/// `near` holds up to `most + 1` bytes of the line, from the same end as `chars`. If those are ASCII,
/// no character needs to be decoded.
fn line_part(chars: impl Iterator<Item = char>, near: &[u8], most: usize) -> LinePart {
    if near.is_ascii() {
        return LinePart { bytes: near.len().min(most), cut: near.len() > most };
    }
    let mut line = chars.take_while(|c| !matches!(c, '\n' | '\r'));
    let bytes = line.by_ref().take(most).map(char::len_utf8).sum();
    LinePart { bytes, cut: line.next().is_some() }
}

/// `line 3: cause`, for a file that cannot be read past `offset`.
pub(crate) fn at_line(text: &str, offset: usize, cause: impl std::fmt::Display) -> String {
    format!("line {}: {cause}", Locator::new(text).position(offset).line)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn excerpt(text: &str) -> [String; 3] {
        let start = text.find("LINK").unwrap();
        Locator::new(text).place(&(start..start + 4)).excerpt.parts().map(str::to_owned)
    }

    #[test]
    fn an_excerpt_counts_characters_and_stays_in_its_line() {
        assert_eq!(excerpt("a\r\n  b LINK c\rd"), ["b ", "LINK", " c"]);
        for letter in ["x", "é"] {
            let before = letter.repeat(CHARS_BEFORE_LINK);
            let after = letter.repeat(CHARS_AFTER_LINK);
            assert_eq!(excerpt(&format!("\n{before}LINK{after}\n")), [&before, "LINK", &after]);
            let cut = [format!("…{before}"), "LINK".to_owned(), format!("{after}…")];
            assert_eq!(excerpt(&format!("y{before}LINK{after}y")), cut);
        }
    }

    #[test]
    fn each_kind_of_line_break_counts_once() {
        let text = "\n".repeat(300) + "a\r\nb\réc";
        assert_eq!(Locator::new(&text).position(text.len() - 1), Position { line: 303, column: 2 });
    }
}
