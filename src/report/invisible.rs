//! Characters that cannot be seen, written as escapes such as `\u{200b}`.

use std::borrow::Cow;

use unicode_normalization::char::canonical_combining_class;

const NON_JOINER: char = '\u{200c}';
const JOINER: char = '\u{200d}';
const KEYCAP: char = '\u{20e3}';
const BLACK_FLAG: char = '\u{1f3f4}';
/// The combining class of the mark that takes the vowel from an Indic consonant.
const VIRAMA: u8 = 9;

/// Joiners and selectors stay where an emoji or a script needs them.
pub(super) fn revealed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let before = shown.chars().next_back().unwrap_or(' ');
        match is_invisible(before, c, chars.peek().copied().unwrap_or(' ')) {
            true => shown.extend(c.escape_unicode()),
            false => shown.push(c),
        }
    }
    shown.into()
}

fn is_invisible(before: char, c: char, after: char) -> bool {
    match c {
        JOINER if is_emoji(before) && is_emoji(after) => false,
        NON_JOINER | JOINER => {
            let is_in_word = uses_joiners(before) && uses_joiners(after);
            !is_in_word && canonical_combining_class(before) != VIRAMA
        }
        // Variation selectors choose a form of the symbol or ideograph before them.
        '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' => before.is_ascii() && after != KEYCAP,
        // Tags spell out the region of a flag, such as Scotland's.
        '\u{e0000}'..='\u{e007f}' => !matches!(before, BLACK_FLAG | '\u{e0020}'..='\u{e007e}'),
        // Spaces that pass for the ordinary one.
        '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' => true,
        // Direction marks.
        '\u{61c}' | '\u{200e}' | '\u{200f}' => true,
        // The soft hyphen, the byte order mark, and others that have no width.
        '\u{ad}' | '\u{feff}' | '\u{34f}' | '\u{200b}' | '\u{2060}'..='\u{206f}' => true,
        // Blank letters: the Hangul fillers and the empty Braille cell.
        '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}' | '\u{2800}' => true,
        _ => false,
    }
}

/// The blocks of pictographs, and the selector that makes a symbol one.
fn is_emoji(c: char) -> bool {
    matches!(c, '\u{2190}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}' | '\u{fe0f}')
}

/// From Arabic to Sinhala, then Tibetan and Myanmar, then Khmer and Mongolian.
fn uses_joiners(c: char) -> bool {
    matches!(c, '\u{600}'..='\u{dff}' | '\u{f00}'..='\u{109f}' | '\u{1780}'..='\u{18af}')
}

#[cfg(test)]
mod tests {
    use super::revealed;

    #[test]
    fn what_cannot_be_seen_is_spelled_out() {
        for c in "\u{200b}\u{200c}\u{200d}\u{ad}\u{a0}\u{202f}\u{200e}\u{200f}\u{2060}\u{feff}\u{fe0f}\u{e0041}".chars() {
            assert_eq!(revealed(&format!("a{c}b")), format!("a\\u{{{:x}}}b", u32::from(c)));
        }
    }

    #[test]
    fn emoji_and_scripts_keep_what_they_need() {
        let family = "👩\u{200d}👩🏽\u{200d}👧";
        let rainbow_flag = "🏳\u{fe0f}\u{200d}🌈";
        let wales = "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}";
        let (persian, malayalam) = ("می\u{200c}خواهم", "അവന്\u{200d}.html");
        let (keycap, japanese) = ("1\u{fe0f}\u{20e3}", "葛\u{e0100}\u{3000}飾");
        for text in [family, rainbow_flag, wales, persian, malayalam, keycap, japanese] {
            assert_eq!(revealed(text), text);
        }
    }

    #[test]
    fn a_joiner_that_joins_nothing_is_shown() {
        assert_eq!(revealed("é\u{200d}я"), "é\\u{200d}я");
        assert_eq!(revealed("می\u{200c}.html"), "می\\u{200c}.html");
        assert_eq!(revealed("👩\u{200d}"), "👩\\u{200d}");
    }
}
