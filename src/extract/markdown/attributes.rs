//! Attribute lists, such as `{#id .class}` and `{: id="name"}`.

/// The id that the text between the braces gives.
pub(super) fn id(list: &str) -> Option<&str> {
    let words = list.strip_prefix(':').unwrap_or(list).split_whitespace();
    let ids = words.filter_map(|word| word.strip_prefix('#').or(word.strip_prefix("id=")));
    ids.map(|id| id.trim_matches(['"', '\''])).rfind(|id| !id.is_empty())
}

/// The ids of all the lists in a stretch of prose.
pub(super) fn ids(prose: &str) -> impl Iterator<Item = &str> {
    prose.split('{').skip(1).filter_map(|rest| id(rest.split_once('}')?.0))
}

/// The text between the braces that end a heading, given as it is written.
pub(super) fn after_heading(written: &str) -> Option<&str> {
    let written = written.trim_end();
    let line = written.rsplit_once('\n').map_or(written, |(above_underline, _)| above_underline);
    let list = line.trim_end().trim_end_matches('#').trim_end().strip_suffix('}')?;
    Some(list.rsplit_once('{')?.1.trim_end_matches('\\')).filter(|list| !list.contains('}'))
}

/// The id in the `<!-- #id -->` that ends a heading.
pub(super) fn id_in_comment(heading: &str) -> Option<&str> {
    let (_, comment) = heading.trim_end().strip_suffix("-->")?.rsplit_once("<!--")?;
    comment.split_whitespace().next()?.strip_prefix('#').filter(|id| !id.is_empty())
}

/// The length of the list that `text` begins with, or 0 if it begins with none.
pub(super) fn length_at_start(text: &str) -> usize {
    let Some(rest) = text.strip_prefix('{') else { return 0 };
    match rest.find(['{', '}', '\n']) {
        Some(length) if rest[length..].starts_with('}') => length + 2,
        _ => 0,
    }
}
