//! The text of `.htaccess` as directives.

use crate::extract::Link;

/// Its words are slices of the file's text, without their quotes.
#[derive(Debug)]
pub(super) struct Directive<'a> {
    /// In lower case. A section's begins with `<` or `</`.
    pub name: String,
    pub arguments: Vec<&'a str>,
    /// The line has a `>`, as the first and the last line of a section must.
    pub has_closing_bracket: bool,
    /// Where its first argument is, or its name.
    pub span: std::ops::Range<usize>,
}

pub(super) fn directives(text: &str) -> impl Iterator<Item = Directive<'_>> {
    let mut lines = text.split_inclusive('\n');
    let joined = std::iter::from_fn(move || {
        let mut words = Vec::new();
        let mut has_bracket = false;
        loop {
            let Some(line) = lines.next() else {
                return (!words.is_empty()).then_some((words, has_bracket));
            };
            has_bracket |= line.contains('>');
            let continued = line.trim_end_matches(['\r', '\n']).strip_suffix('\\');
            let line = continued.unwrap_or(line).trim_ascii();
            let is_section = line.starts_with('<');
            words.extend(split(line.strip_suffix('>').filter(|_| is_section).unwrap_or(line)));
            if continued.is_none() {
                return Some((words, has_bracket));
            }
        }
    });
    joined.filter_map(|(words, has_closing_bracket)| {
        let (&name, arguments) = words.split_first().filter(|(name, _)| !name.starts_with('#'))?;
        // The status in `Redirect 301 /old /new` is not what the line is about.
        let subject =
            arguments.iter().copied().find(|word| word.parse::<u16>().is_err()).unwrap_or(name);
        let span = Link::bare(text, subject).span;
        Some(Directive {
            name: name.to_ascii_lowercase(),
            arguments: arguments.to_vec(),
            has_closing_bracket,
            span,
        })
    })
}

fn split(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let quote = Some(rest.chars().next()?).filter(|c| matches!(c, '"' | '\''));
        let inside = &rest[usize::from(quote.is_some())..];
        let mut escaped = false;
        let end = inside.find(|c: char| {
            let ends = !escaped && quote.map_or(c.is_ascii_whitespace(), |quote| c == quote);
            escaped = c == '\\' && !escaped;
            ends
        });
        rest = end.map_or("", |end| &inside[end + 1..]);
        Some(&inside[..end.unwrap_or(inside.len())])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_escapes_and_continued_lines_make_words() {
        let text =
            "# no\r\n\tRedirect \"/a b\" \\\r\n /c\r\n\r\n<Files ~ '\\.x$'>\nRewriteRule a\\ b -";
        let shown = directives(text).map(|it| format!("{} {}", it.name, it.arguments.join("|")));
        assert_eq!(
            Vec::from_iter(shown),
            ["redirect /a b|/c", r"<files ~|\.x$", r"rewriterule a\ b|-"]
        );
    }
}
