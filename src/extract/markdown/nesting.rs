//! The limit on nesting. pulldown-cmark walks all open lists and quotations for every line.

use crate::model::wording::grouped;

const LIMIT: usize = 1_000;

pub(super) fn check(text: &str) -> Result<(), String> {
    let is_too_deep = |line: &str| line.len() > LIMIT / 2 && depth(line) > LIMIT;
    match text.split('\n').any(is_too_deep) {
        true => Err(format!(
            "lists or quotations are nested deeper than the limit of {}",
            grouped(LIMIT)
        )),
        false => Ok(()),
    }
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
