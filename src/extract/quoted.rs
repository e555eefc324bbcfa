//! The strings in code that is only searched for names, and not parsed.

/// The text between each pair of `quotes`. Any of them closes a string, and escapes are not read.
pub(crate) fn quoted_strings<'a>(
    code: &'a str,
    quotes: &'a [char],
) -> impl Iterator<Item = &'a str> {
    code.split(quotes).skip(1).step_by(2)
}

#[cfg(test)]
mod tests {
    use super::quoted_strings;

    #[test]
    fn only_the_named_quotes_begin_a_string() {
        let code = r#"page("shop", 'oak', name)"#;
        assert_eq!(Vec::from_iter(quoted_strings(code, &['"'])), ["shop"]);
        assert_eq!(Vec::from_iter(quoted_strings(code, &['"', '\''])), ["shop", "oak"]);
    }
}
