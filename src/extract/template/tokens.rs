//! The words, strings and marks of an expression, which most template languages write alike.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    /// A name, with its dots.
    Word(&'a str),
    /// Without its quotes, and with its escapes.
    Quoted(&'a str),
    Mark(char),
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.' | '$')
}

/// Ends early at a string that is not closed.
pub(crate) fn tokens(mut rest: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let first = rest.chars().next()?;
        let (token, length) = if matches!(first, '"' | '\'') {
            let mut is_escaped = false;
            let length = rest[1..].find(|c| {
                let closes = c == first && !is_escaped;
                is_escaped = c == '\\' && !is_escaped;
                closes
            })?;
            (Token::Quoted(&rest[1..=length]), length + 2)
        } else if is_in_word(first) {
            let length = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
            (Token::Word(&rest[..length]), length)
        } else {
            (Token::Mark(first), first.len_utf8())
        };
        rest = &rest[length..];
        Some(token)
    })
}

#[cfg(test)]
mod tests {
    use super::Token::{Mark, Quoted, Word};

    #[test]
    fn a_quote_ends_only_its_own_string() {
        assert_eq!(
            Vec::from_iter(super::tokens(r#"site.a | f("it's", 'a\'b', "") "open"#)),
            [Word("site.a"), Mark('|'), Word("f"), Mark('('), Quoted("it's"), Mark(',')]
                .into_iter()
                .chain([Quoted(r"a\'b"), Mark(','), Quoted(""), Mark(')')])
                .collect::<Vec<_>>()
        );
    }
}
