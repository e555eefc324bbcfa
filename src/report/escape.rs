//! Text from a page stays text, wherever it is written.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{CompactFormatter, Formatter};

use super::invisible::revealed;

/// Controls, characters that reorder or break a line, and those that XML forbids.
fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// For people: harmless, and with invisible characters spelled out.
pub(crate) fn visible(text: &str) -> Cow<'_, str> {
    match revealed(text) {
        Cow::Borrowed(text) => harmless(text),
        Cow::Owned(text) => harmless(&text).into_owned().into(),
    }
}

/// For a terminal or a CI log. A runner obeys `##[` anywhere, and `::` at the start of a line.
/// A path gets no more than this, so that an editor can still open it.
pub(super) fn harmless(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) && !text.contains("##[") && !text.trim_start().starts_with("::") {
        return text.into();
    }
    let mut shown = String::new();
    for c in text.chars() {
        match c {
            '[' if shown.ends_with("##") => shown += "\\[",
            ':' if shown.trim_start() == ":" => shown += "\\:",
            c if is_unsafe(c) => shown.extend(c.escape_default()),
            c => shown.push(c),
        }
    }
    shown.into()
}

pub(super) fn xml(text: &str) -> String {
    quick_xml::escape::escape(harmless(text)).into_owned()
}

/// Inline code, in which Markdown, HTML, mentions and bare URLs all do nothing.
pub(super) fn markdown_code(text: &str) -> String {
    let text = visible(text);
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    format!("{fence} {text} {fence}")
}

/// JSON on one line that is safe in a terminal, a CI log and a `<script>` element.
pub(super) fn json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Inert))?)
}

struct Inert;

impl Formatter for Inert {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let mut written = 0;
        for (at, c) in text.char_indices() {
            if is_unsafe(c) || c == '<' || c == '[' && text[..at].ends_with("##") {
                write!(out, "{}\\u{:04x}", &text[written..at], u32::from(c))?;
                written = at + c.len_utf8();
            }
        }
        CompactFormatter.write_string_fragment(out, &text[written..])
    }
}

/// A JSON array with an element to a line.
pub(super) fn json_lines(
    out: &mut dyn Write,
    items: impl Iterator<Item = impl Serialize>,
) -> io::Result<()> {
    let mut separator = "";
    write!(out, "[")?;
    for item in items {
        write!(out, "{}\n    ", std::mem::replace(&mut separator, ","))?;
        json(out, &item)?;
    }
    write!(out, "{}]", if separator.is_empty() { "" } else { "\n  " })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_gets_no_control_and_no_command() {
        assert_eq!(harmless("a\n\x1b[0m\u{202e}"), r"a\n\u{1b}[0m\u{202e}");
        assert_eq!(harmless(" ::error::a ##[b]"), r" :\:error::a ##\[b]");
        assert_eq!(harmless("std::fs [a]"), "std::fs [a]");
    }

    #[test]
    fn only_text_for_people_spells_out_a_no_break_space() {
        assert_eq!(visible("a\u{a0}\tb"), r"a\u{a0}\tb");
        assert_eq!(harmless("a\u{a0}b"), "a\u{a0}b");
    }

    #[test]
    fn a_fence_is_longer_than_any_run_of_backticks_inside() {
        assert_eq!(markdown_code("a"), "` a `");
        assert_eq!(markdown_code("`a``"), "``` `a`` ```");
    }

    #[test]
    fn json_cannot_close_a_script_and_reads_back_the_same() {
        let (text, mut written) = ("</script>##[\u{2028}é", Vec::new());
        json(&mut written, &text).unwrap();
        assert_eq!(written, r#""\u003c/script>##\u005b\u2028é""#.as_bytes());
        assert_eq!(serde_json::from_slice::<String>(&written).unwrap(), text);
    }
}
