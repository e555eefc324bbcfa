//! Finds the block of YAML, TOML or JSON that a page may begin with.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::Notation;

/// Where a page's front matter is.
pub(super) struct FrontMatterBlock {
    pub notation: Notation,
    /// The text between the fences.
    pub data: Range<usize>,
    /// The offset of the line after the closing fence.
    pub end: usize,
}

/// Whether the page begins with front matter, which may be empty or have mistakes.
pub(crate) fn has_front_matter(page: &str) -> bool {
    find(page).is_some()
}

/// The offset at which the page's text begins, after any byte order mark and front matter.
pub(crate) fn body_start(page: &str) -> usize {
    find(page).map_or_else(|| after_byte_order_mark(page), |block| block.end)
}

pub(super) fn find(page: &str) -> Option<FrontMatterBlock> {
    let start = after_byte_order_mark(page);
    if page[start..].starts_with('{') {
        return json_object(page, start);
    }
    if !page[start..].starts_with(['-', '+']) {
        return None;
    }
    let data_start = line_end(page, start);
    // Eleventy, VitePress and Docusaurus let the opening fence name the language.
    let (notation, closers): (_, &[&str]) = match page[start..data_start].trim_end() {
        "---" | "---yaml" => (Notation::Yaml, &["---", "..."]),
        "+++" => (Notation::Toml, &["+++"]),
        "---toml" => (Notation::Toml, &["---"]),
        "---json" => (Notation::Json, &["---"]),
        _ => return None,
    };
    let mut line_start = data_start;
    while line_start < page.len() {
        let end = line_end(page, line_start);
        if closers.contains(&page[line_start..end].trim_end()) {
            let data = data_start..line_start;
            return is_table(&page[data.clone()]).then_some(FrontMatterBlock {
                notation,
                data,
                end,
            });
        }
        line_start = end;
    }
    None
}

/// Hugo takes a JSON object without fences.
fn json_object(page: &str, start: usize) -> Option<FrontMatterBlock> {
    let mut values = serde_json::Deserializer::from_str(&page[start..]).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    let data = start..start + values.byte_offset();
    let end = line_end(page, data.end);
    let ends_line = page[data.end..end].trim().is_empty();
    ends_line.then_some(FrontMatterBlock { notation: Notation::Json, data, end })
}

pub(super) fn after_byte_order_mark(page: &str) -> usize {
    page.len() - page.trim_start_matches('\u{feff}').len()
}

/// The offset after the next LF, CRLF or lone CR.
fn line_end(page: &str, from: usize) -> usize {
    match memchr::memchr2(b'\n', b'\r', &page.as_bytes()[from..]) {
        Some(length) if page[from + length..].starts_with("\r\n") => from + length + 2,
        Some(length) => from + length + 1,
        None => page.len(),
    }
}

/// Tells keys and values from prose between two horizontal rules.
fn is_table(data: &str) -> bool {
    let mut lines = data.split(['\n', '\r']).map(str::trim);
    lines.find(|line| !line.is_empty() && !line.starts_with('#')).is_none_or(|line| {
        let key = line.split([':', '=']).next().unwrap_or(line);
        let is_section = line.starts_with('[') && line.ends_with(']') && !line.contains("][");
        let is_assignment = key.len() < line.len() && !key.contains(['[', '<']);
        is_section || is_assignment || line == "{" || line == "{}"
    })
}
