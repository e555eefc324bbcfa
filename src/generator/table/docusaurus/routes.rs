//! Where Docusaurus serves a doc, a post or a page. Paths are from the section's folder.

use serde_json::Value;

use crate::generator::source_path::{folder_and_stem, join};
use crate::model::readable;

pub(super) fn doc(path: &str, front_matter: &Value) -> String {
    let plain = |name| match front_matter["parse_number_prefixes"].as_bool() {
        Some(false) => name,
        _ => without_number(name),
    };
    let (folder, stem) = folder_and_stem(path);
    let parent = folder.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let is_index = ["index", "readme", parent].iter().any(|name| name.eq_ignore_ascii_case(stem));
    let folder = folder.split('/').map(plain).collect::<Vec<_>>().join("/");
    match (front_matter["slug"].as_str(), front_matter["id"].as_str()) {
        (Some(slug), _) => {
            join(folder.as_bytes(), slug.as_bytes()).map_or(folder, |it| readable(&it).into_owned())
        }
        _ if is_index => folder,
        (None, id) => folder + id.unwrap_or(plain(stem)),
    }
}

/// `02-setup` is `setup`. A date or a version, such as `2024-05-notes` or `1.2-notes`, stays.
fn without_number(name: &str) -> &str {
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
    if let Some(slug) = front_matter["slug"].as_str() {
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
        assert_eq!(doc("/01-a/02 - b.md", &json!(null)), "/a/b");
        assert_eq!(doc("/2024-05-a/1.2-b.mdx", &json!(null)), "/2024-05-a/1.2-b");
        assert_eq!(doc("/a/A.md", &json!({"id": "c"})), "/a/");
        assert_eq!(doc("/a/b.md", &json!({"id": "c"})), "/a/c");
        assert_eq!(doc("/a/b.md", &json!({"slug": "../c"})), "/c");
        assert_eq!(doc("/1-a.md", &json!({"parse_number_prefixes": false})), "/1-a");
    }

    #[test]
    fn a_post_has_its_date_first() {
        assert_eq!(post("/news/2024-05-01-a-b/index.md", &json!(null)), "/2024/05/01/news/a-b");
        assert_eq!(post("/2024/05/01/a.md", &json!(null)), "/2024/05/01/a");
        assert_eq!(post("/a.md", &json!(null)), "/a");
    }
}
