//! Escapes between a file's text and the link that it spells, with the way back.

use std::borrow::Cow;
use std::ops::Range;

use html5ever::data::{C1_REPLACEMENTS, NAMED_ENTITIES};

use super::search;
pub(crate) use crate::model::Syntax;

/// What the text at hand spells, and how many bytes spell it.
type Escape = ([Option<char>; 2], usize);

/// Each character that `raw` spells, with the bytes that spell it.
pub(crate) fn characters(raw: &str, syntax: Syntax) -> impl Iterator<Item = (char, Range<usize>)> {
    let mut at = 0;
    let escapes = std::iter::from_fn(move || {
        let rest = &raw[at..];
        let first = rest.chars().next()?;
        let ([one, two], length) =
            escape(rest, syntax).unwrap_or(([Some(first), None], first.len_utf8()));
        at += length;
        Some([one.map(|c| (c, at - length..at)), two.map(|c| (c, at..at))])
    });
    escapes.flatten().flatten()
}

/// An attribute's value as the HTML tokenizer gives it.
#[inline(always)]
pub(super) fn unescape_markup(document: &str, span: Range<usize>) -> Cow<'_, str> {
    match search::has_escape(document.as_bytes(), span.clone()) {
        false => document[span].into(),
        true => unescape(&document[span]).into(),
    }
}

fn unescape(mut raw: &str) -> String {
    let mut text = String::with_capacity(raw.len());
    while let Some(at) = memchr::memchr3(b'&', b'\r', 0, raw.as_bytes()) {
        let (spelled, length) =
            escape(&raw[at..], Syntax::Markup).unwrap_or(([Some('&'), None], 1));
        text += &raw[..at];
        text.extend(spelled.into_iter().flatten());
        raw = &raw[at + length..];
    }
    text + raw
}

/// The escape that `text` begins with.
fn escape(text: &str, syntax: Syntax) -> Option<Escape> {
    use Syntax::{Css, CssInMarkup, Js, JsInMarkup, Json, Markdown, Markup};
    match (text.as_bytes().first()?, syntax) {
        (b'&', Markup | CssInMarkup | JsInMarkup) => character_reference(text),
        (b'\r', Markup | CssInMarkup | JsInMarkup) => {
            Some(([Some('\n'), None], 1 + text.starts_with("\r\n") as usize))
        }
        (0, Markup | CssInMarkup | JsInMarkup) => Some(([Some('\u{fffd}'), None], 1)),
        (b'\\', Css | CssInMarkup) => css_escape(text),
        (b'\\', Json | Js | JsInMarkup) => js_escape(text),
        (b'&', Markdown) => {
            character_reference(text).filter(|found| text[..found.1].ends_with(';'))
        }
        (b'\\', Markdown) => text[1..]
            .chars()
            .next()
            .filter(char::is_ascii_punctuation)
            .map(|c| ([Some(c), None], 2)),
        _ => None,
    }
}

fn character_reference(text: &str) -> Option<Escape> {
    if let Some(number) = text.strip_prefix("&#") {
        return numeric_reference(number).map(|(c, length)| ([Some(c), None], length + 2));
    }
    // These are most of them, and the table takes a look-up for each letter.
    const USUAL: [(&str, char); 3] = [("&amp;", '&'), ("&lt;", '<'), ("&gt;", '>')];
    if let Some((name, c)) = USUAL.into_iter().find(|(name, _)| text.starts_with(name)) {
        return Some(([Some(c), None], name.len()));
    }
    // The table holds every prefix of every name, as the pair (0, 0).
    let prefixes = (2..).map_while(|end| Some((end, NAMED_ENTITIES.get(text.get(1..end)?)?)));
    let (end, &(one, two)) = prefixes.filter(|(_, points)| points.0 != 0).last()?;
    // In an attribute, `?a=1&copy=2` is a query.
    let goes_on = text[end..].starts_with(|c: char| c == '=' || c.is_ascii_alphanumeric());
    let spelled = [char::from_u32(one), char::from_u32(two).filter(|&c| c != '\0')];
    (text[..end].ends_with(';') || !goes_on).then_some((spelled, end))
}

fn numeric_reference(text: &str) -> Option<(char, usize)> {
    let (radix, start) = if text.starts_with(['x', 'X']) { (16, 1) } else { (10, 0) };
    let end = start + text[start..].chars().take_while(|c| c.is_digit(radix)).count();
    if end == start {
        return None;
    }
    let c = match u32::from_str_radix(&text[start..end], radix) {
        Ok(0) | Err(_) => None,
        Ok(point @ 0x80..=0x9f) => C1_REPLACEMENTS[point as usize - 0x80].or(char::from_u32(point)),
        Ok(point) => char::from_u32(point),
    };
    Some((c.unwrap_or('\u{fffd}'), end + text[end..].starts_with(';') as usize))
}

fn css_escape(text: &str) -> Option<Escape> {
    let end = 1 + text[1..].bytes().take(6).take_while(u8::is_ascii_hexdigit).count();
    match u32::from_str_radix(&text[1..end], 16) {
        Ok(point) => {
            let space = text[end..].starts_with([' ', '\t', '\n']);
            Some(([char::from_u32(point), None], end + space as usize))
        }
        Err(_) => text[1..].chars().next().map(|c| ([Some(c), None], 1 + c.len_utf8())),
    }
}

/// JSON's escapes are among JavaScript's.
fn js_escape(text: &str) -> Option<Escape> {
    let (c, length) = match text[1..].chars().next()? {
        'x' => (char::from_u32(hex_at(text, 2..4)?), 4),
        'u' if text[2..].starts_with('{') => {
            let close = 3 + text[3..].bytes().take_while(u8::is_ascii_hexdigit).count();
            text[close..]
                .starts_with('}')
                .then_some((char::from_u32(hex_at(text, 3..close)?), close + 1))?
        }
        'u' => match (
            hex_at(text, 2..6)?,
            text[6..].starts_with("\\u").then(|| hex_at(text, 8..12)).flatten(),
        ) {
            (high @ 0xd800..0xdc00, Some(low)) => {
                (char::decode_utf16([high as u16, low as u16]).next()?.ok(), 12)
            }
            (point, _) => (char::from_u32(point), 6),
        },
        // A backslash before a line break only continues the string.
        '\r' if text[2..].starts_with('\n') => (None, 3),
        '\r' | '\n' => (None, 2),
        'n' => (Some('\n'), 2),
        'r' => (Some('\r'), 2),
        't' => (Some('\t'), 2),
        'b' | 'f' | 'v' | '0'..='9' => return None,
        c => (Some(c), 1 + c.len_utf8()),
    };
    Some(([c, None], length))
}

fn hex_at(text: &str, digits: Range<usize>) -> Option<u32> {
    u32::from_str_radix(text.get(digits)?, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(raw: &str, syntax: Syntax) -> String {
        characters(raw, syntax).map(|(c, _)| c).collect()
    }

    #[test]
    fn each_syntax_has_its_own_escapes() {
        assert_eq!(spelled("a&amp;b&#x80;?c&copy=1", Syntax::Markup), "a&b€?c&copy=1");
        assert_eq!(spelled("&gt;&lt&ltimes;&gt=", Syntax::Markup), "><⋉&gt=");
        assert_eq!(spelled(r"\61 b\ &amp;", Syntax::Css), "ab &amp;");
        assert_eq!(spelled(r"\/\u00e9", Syntax::Json), "/é");
        assert_eq!(spelled(r"\x41\u{1F600}\ud83d\ude00\'\.", Syntax::Js), "A😀😀'.");
        assert_eq!(spelled("a\\\r\nb\\/&amp;", Syntax::JsInMarkup), "ab/&");
        assert_eq!(spelled(r"\(\a&amp;&amp", Syntax::Markdown), r"(\a&&amp");
        assert_eq!(spelled(r"\(&amp;", Syntax::Plain), r"\(&amp;");
    }

    #[test]
    fn each_character_knows_the_bytes_that_spell_it() {
        let found = Vec::from_iter(characters("é&lt;\r\n", Syntax::Markup));
        assert_eq!(found, [('é', 0..2), ('<', 2..6), ('\n', 6..8)]);
    }
}
