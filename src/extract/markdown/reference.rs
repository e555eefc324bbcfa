//! Tells a reference with no definition from brackets that are only text.

use std::ops::Range;

/// Whether the author meant the `[text][label]` at `span` as a link.
pub(super) fn is_meant_as_link(text: &str, span: &Range<usize>) -> bool {
    let written = text[span.clone()].trim_start_matches('!');
    let inner = written.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let Some((words, label)) = inner.and_then(|inner| inner.rsplit_once("][")) else {
        return false;
    };
    let is_index = text[..span.start]
        .ends_with(|c: char| c.is_ascii_alphanumeric() || matches!(c, ']' | ')' | '\\'))
        || text[span.end..].starts_with('[');
    let is_citations = is_number(words) && is_number(label);
    !(is_index
        || is_citations
        || words.trim().is_empty()
        || is_other_syntax(words)
        || is_other_syntax(label))
}

/// Such as `a-z0-9_`.
fn is_character_class(part: &str) -> bool {
    ["a-z", "A-Z", "0-9", "1-9", "a-f0"].iter().any(|range| part.starts_with(range))
}

fn is_number(part: &str) -> bool {
    part.bytes().all(|byte| byte.is_ascii_digit())
}

/// A footnote, or a part of a regular expression.
fn is_other_syntax(part: &str) -> bool {
    part.starts_with('^') || is_character_class(part)
}
