//! The strings in a Python program's statements, such as the list that `extensions` is given.

/// One logical line, which goes on while a bracket is open.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct PythonStatement<'a> {
    /// The names, keywords and numbers, in order. `a.b` is two.
    pub words: Vec<&'a str>,
    /// The string literals without their quotes. Escapes stay as they are written.
    pub strings: Vec<&'a str>,
}

pub(crate) fn statements(text: &str) -> Vec<PythonStatement<'_>> {
    let mut statements = Vec::new();
    let mut current = PythonStatement::default();
    let mut open_brackets = 0_usize;
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match first {
            '#' => length = rest.find('\n').unwrap_or(rest.len()),
            '"' | '\'' => {
                let string;
                (string, length) = string_at_start(rest);
                current.strings.push(string);
            }
            '(' | '[' | '{' => open_brackets += 1,
            ')' | ']' | '}' => open_brackets = open_brackets.saturating_sub(1),
            '\\' => length = rest.find('\n').map_or(rest.len(), |end| end + 1),
            '\n' if open_brackets == 0 => statements.push(std::mem::take(&mut current)),
            _ if is_in_word(first) => {
                length = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
                current.words.push(&rest[..length]);
            }
            _ => {}
        }
        rest = &rest[length..];
    }
    statements.push(current);
    statements.retain(|statement| !statement.words.is_empty());
    statements
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The string's content, and its length with the quotes.
fn string_at_start(text: &str) -> (&str, usize) {
    let is_long = text.starts_with("\"\"\"") || text.starts_with("'''");
    let (quote, inside) = text.split_at(if is_long { 3 } else { 1 });
    let mut characters = inside.char_indices();
    while let Some((at, c)) = characters.next() {
        if c == '\\' {
            characters.next();
        } else if inside[at..].starts_with(quote) {
            return (&inside[..at], at + 2 * quote.len());
        }
    }
    (inside, text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_runs_to_its_last_bracket() {
        let found =
            statements("'''it's # a (doc'''\nx = [\n 'a', # 'no'\n \"b\\\"\",\n]\nx.append(y)");
        assert_eq!(found.len(), 2);
        assert_eq!(found[0].strings, ["a", "b\\\""]);
        assert_eq!(found[1].words, ["x", "append", "y"]);
    }
}
