//! The limit on nesting. pulldown-cmark walks all open lists and quotations for every line.

use crate::model::wording::grouped;

const LIMIT: usize = 1_000;

pub(super) fn check(text: &str) -> Result<(), String> {
    match long_lines(text).any(|line| depth(line) > LIMIT) {
        true => Err(format!(
            "lists or quotations are nested deeper than the limit of {}",
            grouped(LIMIT)
        )),
        false => Ok(()),
    }
}

/// The lines that are long enough to pass the limit. It leaps over the others.
fn long_lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        while let Some(last) = memchr::memrchr(b'\n', text.as_bytes().get(..LIMIT / 2)?) {
            text = &text[last + 1..];
        }
        let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
        text = rest;
        Some(line)
    })
}

/// At most how deep the list or quotation is that the line opens.
fn depth(line: &str) -> usize {
    let content = line.trim_start_matches([' ', '\t']);
    let indent: usize = line[..line.len() - content.len()]
        .bytes()
        .map(|byte| if byte == b'\t' { 4 } else { 1 })
        .sum();
    let opened: usize = content.split_ascii_whitespace().map_while(containers_opened).sum();
    if opened == 0 { 0 } else { opened + indent / 2 }
}

fn containers_opened(word: &str) -> Option<usize> {
    let rest = word.trim_start_matches('>');
    let quotations = word.len() - rest.len();
    let is_item = matches!(
        rest.trim_start_matches(|c: char| c.is_ascii_digit()),
        "-" | "*" | "+" | "." | ")"
    ) || rest.ends_with("]:");
    Some(quotations + usize::from(is_item)).filter(|&opened| opened > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deep_line_is_found_wherever_it_stands() {
        let short = "é\n".repeat(777);
        let deep = ">".repeat(LIMIT + 1);
        assert!(check(&format!("{short}{}\n{short}", &deep[1..])).is_ok());
        for text in [
            deep.clone(),
            format!("{short}{deep}"),
            format!("{}\n{deep}\n{short}", "x".repeat(600)),
        ] {
            assert!(check(&text).is_err());
        }
    }
}
