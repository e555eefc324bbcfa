//! Compiles a regular expression as hosts read it.

use fancy_regex::Regex;

/// `None` if it is not understood.
pub(crate) fn compile(source: &str) -> Option<Regex> {
    Regex::new(&with_ascii_classes(source)).ok()
}

/// In PCRE, RE2 and JavaScript, `\w` and `\d` match only ASCII. In Rust they match every script's
/// letters, and each such class takes most of a megabyte.
fn with_ascii_classes(source: &str) -> String {
    let mut ascii = String::with_capacity(source.len());
    let mut chars = source.chars();
    while let Some(c) = chars.next() {
        if c != '\\' {
            ascii.push(c);
            continue;
        }
        match chars.next() {
            Some('w') => ascii += "[0-9A-Za-z_]",
            Some('W') => ascii += "[^0-9A-Za-z_]",
            Some('d') => ascii += "[0-9]",
            Some('D') => ascii += "[^0-9]",
            escaped => ascii.extend(['\\'].into_iter().chain(escaped)),
        }
    }
    ascii
}

#[cfg(test)]
mod tests {
    use super::compile;

    fn matches(source: &str, text: &str) -> bool {
        compile(source).unwrap().is_match(text).unwrap()
    }

    #[test]
    fn a_word_is_ascii_inside_a_class_and_outside() {
        assert!(matches(r"^[\w-]+/\d\W$", "a_B-1/2é"));
        assert!(matches(r"^[\w-.]+$", "a-b.c"));
        assert!(!matches(r"^\w+$", "café"));
        assert!(!matches(r"^[^\w]$", "a"));
        assert!(matches(r"^\\w$", r"\w"));
    }
}
