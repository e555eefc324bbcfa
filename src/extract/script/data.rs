//! A quick way through a script that is one large JSON value, as most search indexes are:
//! `Search.setIndex({…})`. It finds the hints that the JavaScript parser would, without a tree.

use std::borrow::Cow;
use std::ops::Range;

use serde::de::IgnoredAny;

use super::references::string_link;
use super::{ScriptReferences, read_as_code};
use crate::extract::hint::names_a_file;
use crate::extract::link::Role;

/// The code before the value is a name and a `=` or a `(`, so it is short.
const LONGEST_HEAD: usize = 128;

/// `None` if the script has any other shape.
pub(super) fn read(source: &str) -> Option<ScriptReferences> {
    let value = json_value(source)?;
    // The rest must be valid code, and hold no address of its own.
    let rest = read_as_code(&[&source[..value.start], "[]", &source[value.end..]].concat()).ok()?;
    if !rest.links.is_empty() || !rest.hints.is_empty() {
        return None;
    }
    let mut hints = Vec::new();
    let mut at = value.start;
    while let Some(JsonString { quoted, has_escapes }) = next_string(&source[..value.end], at) {
        at = quoted.end;
        let inside = quoted.start + 1..quoted.end - 1;
        let mut text = Cow::Borrowed(&source[inside.clone()]);
        if has_escapes {
            text = Cow::Owned(serde_json::from_str(&source[quoted]).ok()?);
        }
        if names_a_file(&text) {
            hints.extend(string_link(source, inside, &text, Role::PageAsset));
        }
    }
    Some(ScriptReferences { links: Vec::new(), hints })
}

/// The place of the array or object that the script begins by assigning, or by passing to a call.
fn json_value(source: &str) -> Option<Range<usize>> {
    let start = source.bytes().take(LONGEST_HEAD).position(|byte| matches!(byte, b'[' | b'{'))?;
    let name = source[..start].trim_end().strip_suffix(['=', '('])?;
    if !name.chars().all(|c| c.is_ascii_alphanumeric() || " ._$".contains(c)) {
        return None;
    }
    let mut values = serde_json::Deserializer::from_str(&source[start..]).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    Some(start..start + values.byte_offset())
}

struct JsonString {
    /// With its quotes.
    quoted: Range<usize>,
    has_escapes: bool,
}

/// The first string from `at` on, in valid JSON.
fn next_string(json: &str, at: usize) -> Option<JsonString> {
    let bytes = json.as_bytes();
    let start = at + memchr::memchr(b'"', &bytes[at..])?;
    let mut end = start + 1;
    let mut has_escapes = false;
    loop {
        end += memchr::memchr2(b'"', b'\\', bytes.get(end..)?)?;
        if bytes[end] == b'"' {
            return Some(JsonString { quoted: start..end + 1, has_escapes });
        }
        has_escapes = true;
        end += 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_the_parser_finds() {
        let value = r#"{"a.html": ["img\/b.png", "say \"c.png\"", "\\", 1.5, "\u010daj.pdf?v=1"], "x": "y"}"#;
        for (head, tail) in [("Search.setIndex(", ")"), ("var index = ", ";update();\n")] {
            let source = [head, value, tail].concat();
            let quick = read(&source).unwrap();
            assert_eq!(quick.hints.len(), 3);
            assert_eq!(format!("{quick:?}"), format!("{:?}", read_as_code(&source).unwrap()));
        }
    }

    #[test]
    fn it_leaves_every_other_script_to_the_parser() {
        let scripts = [
            r#"// a = ["a.png"]"#,
            r#"a = ["a.png", b]"#,
            r#"a = ["a.png"]; import("./b.js")"#,
            r#"a(["a.png"]"#,
            r#"a["a.png"] = 1"#,
            r#"a = ["\ud800.png"]"#,
        ];
        for source in scripts {
            assert!(read(source).is_none(), "{source}");
        }
    }
}
