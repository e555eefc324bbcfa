//! Writes a link to another path, in the style of the link that it replaces.

use std::fmt::Write;

use super::decode_path;
use super::href::{Href, scheme};
use crate::site::{segments, split_name};

/// Whether a relative link keeps the `../` that it has, or gets as few as will do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ParentSteps {
    AsWritten,
    Shortest,
}

/// `href` changed to lead to `url_path` from `folder`, both decoded. Its query and fragment stay.
pub(crate) fn respell(href: &str, folder: &[u8], url_path: &[u8], steps: ParentSteps) -> String {
    let old = Href::split(href);
    let written: Vec<_> = old.path.split(['/', '\\']).collect();
    let (target_folder, name) = split_name(url_path);
    let target: Vec<_> = segments(target_folder).collect();

    let (mut path, shared) = if old.is_path_relative() {
        let here: Vec<_> = segments(folder).collect();
        let common = here.iter().zip(&target).take_while(|(a, b)| a == b).count();
        let mut ups = here.len() - common;
        if steps == ParentSteps::AsWritten {
            ups = ups.max(written.iter().take_while(|&&segment| segment == "..").count());
        }
        let dot = if written[0] == "." && ups == 0 { "./" } else { "" };
        (format!("{dot}{}", "../".repeat(ups)), here.len().saturating_sub(ups))
    } else {
        ("/".to_owned(), 0)
    };
    for segment in &target[shared..] {
        path = path + &spell_segment(segment, &written, old.path) + "/";
    }
    path += &spell_segment(name, &written, old.path);
    // Without `./`, an empty path would name the page itself, and `a:b` would have a scheme.
    let guard = if path.is_empty() || scheme(&path).is_some() { "./" } else { "" };
    [&old.origin.replace('\\', "/"), guard, &path, old.query, old.fragment].concat()
}

/// A name that the old path has too stays as it was `written` there.
fn spell_segment(segment: &[u8], written: &[&str], old_path: &str) -> String {
    match written.iter().find(|text| decode_path(text) == segment) {
        Some(unchanged) if !has_stray_percent(unchanged) => (*unchanged).to_owned(),
        _ => spell_like(segment, old_path),
    }
}

/// Spaces and non-ASCII letters are written raw or percent-encoded as they are in `model`.
pub(crate) fn spell_like(name: &[u8], model: &str) -> String {
    let raw_letters = !model.is_ascii() || decode_path(model).is_ascii();
    let mut text = String::new();
    for chunk in name.utf8_chunks() {
        for c in chunk.valid().chars() {
            let stays_raw = match c {
                ' ' => model.contains(' '),
                '%' | '#' | '?' | '\\' | '"' | '<' | '>' | '`' => false,
                // Nobody could see these in a suggestion, or copy them from it.
                '\u{a0}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => false,
                '\u{fe00}'..='\u{fe0f}' => false,
                _ => !c.is_control() && (c.is_ascii() || raw_letters),
            };
            match stays_raw {
                true => text.push(c),
                false => push_encoded(&mut text, c.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
        push_encoded(&mut text, chunk.invalid());
    }
    text
}

pub(crate) fn push_encoded(text: &mut String, bytes: &[u8]) {
    for byte in bytes {
        let _ = write!(text, "%{byte:02X}");
    }
}

pub(crate) fn has_stray_percent(path: &str) -> bool {
    !path.split('%').skip(1).all(starts_with_hex_pair)
}

fn starts_with_hex_pair(rest: &str) -> bool {
    rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_keeps_its_style() {
        for (href, to, steps, expected) in [
            ("A.html?x#y", "/d/a.html", ParentSteps::Shortest, "a.html?x#y"),
            ("./A.html", "/d/e/a.html", ParentSteps::Shortest, "./e/a.html"),
            ("../d/A.html", "/d/a.html", ParentSteps::AsWritten, "../d/a.html"),
            ("../d/A.html", "/d/a.html", ParentSteps::Shortest, "a.html"),
            ("/A%20b/%c3%a9.html", "/a b/é.html", ParentSteps::Shortest, "/a%20b/%c3%a9.html"),
            ("A b.html", "/d/a b.html", ParentSteps::Shortest, "a b.html"),
            ("https://own.example/A", "/a#1", ParentSteps::Shortest, "https://own.example/a%231"),
            ("x.html", "/d/", ParentSteps::Shortest, "./"),
            ("x.html", "/d/a:b", ParentSteps::Shortest, "./a:b"),
        ] {
            assert_eq!(respell(href, b"/d/", to.as_bytes(), steps), expected);
        }
    }
}
