//! Where Docusaurus serves a doc, a post or a page. Paths are from the plugin's folder.

use serde_json::Value;

use crate::generator::source_path::{folder_and_stem, join};
use crate::model::readable;

/// `keeps_numbers` says that the plugin leaves a prefix such as `01-` in every name.
pub(super) fn doc(path: &str, front_matter: &Value, keeps_numbers: bool) -> String {
    let (written_folder, stem) = folder_and_stem(path);
    let parent = written_folder.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let is_index = ["index", "readme", parent].iter().any(|name| name.eq_ignore_ascii_case(stem));
    let id = doc_id(path, front_matter, keeps_numbers);
    let folder = &id[..id.rfind('/').map_or(0, |slash| slash + 1)];
    match text_or_number(&front_matter["slug"]) {
        Some(slug) => join(folder.as_bytes(), slug.as_bytes())
            .map_or(folder.to_owned(), |route| readable(&route).into_owned()),
        None if is_index => folder.to_owned(),
        None => id,
    }
}

/// The name by which sidebars know the doc, with a `/` in front.
pub(super) fn doc_id(path: &str, front_matter: &Value, keeps_numbers: bool) -> String {
    let (folder, stem) = folder_and_stem(path);
    let mut names = Vec::from_iter(folder.split_terminator('/').chain([stem]));
    if !keeps_numbers && front_matter["parse_number_prefixes"] != false {
        names = names.into_iter().map(without_number).collect();
    }
    let own_id = text_or_number(&front_matter["id"]);
    if let Some(id) = &own_id {
        names.pop();
        names.push(id);
    }
    names.join("/")
}

fn text_or_number(value: &Value) -> Option<String> {
    match value {
        Value::Number(number) => Some(number.to_string()),
        other => other.as_str().map(str::to_owned),
    }
}

/// `02-setup` is `setup`. A date or a version, such as `2024-05-notes` or `1.2-notes`, stays.
pub(super) fn without_number(name: &str) -> &str {
    const MARKS: [char; 3] = ['-', '_', '.'];
    let after_digits = name.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_version = after_digits
        .strip_prefix(MARKS)
        .is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    let rest = after_digits.trim_start().trim_start_matches(MARKS).trim_start();
    let has_number =
        after_digits.len() < name.len() && after_digits.trim_start().starts_with(MARKS);
    if has_number && !is_version && !rest.is_empty() { rest } else { name }
}

pub(super) fn post(path: &str, front_matter: &Value) -> String {
    if let Some(slug) = text_or_number(&front_matter["slug"]) {
        return format!("/{}", slug.trim_start_matches('/'));
    }
    let (folder, stem) = folder_and_stem(path);
    let name = if stem == "index" {
        folder.trim_end_matches('/').to_owned()
    } else {
        [folder, stem].concat()
    };
    let dated = name
        .char_indices()
        .rev()
        .find_map(|(at, _)| Some((&name[1.min(at)..at], date(&name[at..])?)));
    match dated {
        Some((folder, (date, text))) => format!("/{date}/{folder}{text}"),
        None => name,
    }
}

/// `2024-05-01-text` as `2024/05/01` and `text`.
fn date(name: &str) -> Option<(String, &str)> {
    let mut parts = name.splitn(4, ['-', '/']);
    let date = [parts.next()?, parts.next()?, parts.next()?];
    let is_number =
        |part: &&str| (1..=4).contains(&part.len()) && part.bytes().all(|it| it.is_ascii_digit());
    (date[0].len() == 4 && date.iter().all(is_number))
        .then(|| (date.join("/"), parts.next().unwrap_or_default()))
}

pub(super) fn page(path: &str, front_matter: &Value) -> String {
    match (front_matter["slug"].as_str(), folder_and_stem(path)) {
        (Some(slug), _) => format!("/{}", slug.trim_start_matches('/')),
        (None, (folder, "index")) => folder.to_owned(),
        (None, (folder, stem)) => [folder, stem].concat(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_doc_loses_its_numbers_and_takes_its_slug_or_id() {
        assert_eq!(doc("/01-a/02 - b.md", &json!(null), false), "/a/b");
        assert_eq!(doc("/2024-05-a/1.2-b.mdx", &json!(null), false), "/2024-05-a/1.2-b");
        assert_eq!(doc("/a/A.md", &json!({"id": "c"}), false), "/a/");
        assert_eq!(doc("/a/b.md", &json!({"id": "c"}), false), "/a/c");
        assert_eq!(doc("/a/b.md", &json!({"slug": "../c"}), false), "/c");
        assert_eq!(doc("/1-a.md", &json!({"parse_number_prefixes": false}), false), "/1-a");
    }

    #[test]
    fn a_post_has_its_date_first() {
        assert_eq!(post("/news/2024-05-01-a-b/index.md", &json!(null)), "/2024/05/01/news/a-b");
        assert_eq!(post("/2024/05/01/a.md", &json!(null)), "/2024/05/01/a");
        assert_eq!(post("/a.md", &json!(null)), "/a");
    }
}
