//! The settings of one page that decide whether and where it is published.

use serde_json::Value;

use crate::extract::config::{Config, as_flag};

#[derive(Clone, Default)]
pub(super) struct PublishSettings {
    pub permalink: Option<String>,
    pub slug: Option<String>,
    pub date: Option<String>,
    pub published: Option<bool>,
    pub tags: Vec<String>,
    pub categories: Vec<String>,
    pub category: Option<Vec<String>>,
    pub redirect_from: Vec<String>,
    pub redirect_to: Option<String>,
}

/// Whether the first line is `---`. Jekyll does not look past a byte order mark for that.
pub(super) fn has_header(bytes: &[u8]) -> bool {
    let line = memchr::memchr(b'\n', bytes).map(|end| bytes[..end].trim_ascii_end());
    line == Some(b"---")
}

impl PublishSettings {
    pub(super) fn of_page(text: &str) -> Result<Self, String> {
        if !has_header(text.as_bytes()) {
            return Ok(Self::default());
        }
        Ok(Self::of(Config::from_front_matter(text)?.values()))
    }

    pub(super) fn of(values: &Value) -> Self {
        Self {
            permalink: values.get("permalink").and_then(text),
            slug: values.get("slug").and_then(text),
            date: values.get("date").and_then(text),
            published: values.get("published").and_then(as_flag),
            tags: [words(values.get("tags")), texts(values.get("tag"))].concat(),
            categories: words(values.get("categories")),
            category: values.get("category").map(|value| texts(Some(value))),
            redirect_from: texts(values.get("redirect_from")),
            redirect_to: texts(values.get("redirect_to")).into_iter().next(),
        }
    }

    /// These settings, with `defaults` for those that are not given.
    pub(super) fn or(self, defaults: &Self) -> Self {
        let defaults = defaults.clone();
        let has_redirects = !self.redirect_from.is_empty();
        Self {
            permalink: self.permalink.or(defaults.permalink),
            slug: self.slug.or(defaults.slug),
            date: self.date.or(defaults.date),
            published: self.published.or(defaults.published),
            tags: self.tags,
            categories: if self.categories.is_empty() {
                defaults.categories
            } else {
                self.categories
            },
            category: self.category.or(defaults.category),
            redirect_from: if has_redirects { self.redirect_from } else { defaults.redirect_from },
            redirect_to: self.redirect_to.or(defaults.redirect_to),
        }
    }
}

/// Text, or a number as text.
pub(super) fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// A list, or a text in which spaces part the items.
fn words(value: Option<&Value>) -> Vec<String> {
    match value.and_then(Value::as_str) {
        Some(words) => words.split_whitespace().map(str::to_owned).collect(),
        None => texts(value),
    }
}

/// A list, or one value in place of it.
pub(super) fn texts(value: Option<&Value>) -> Vec<String> {
    match value {
        Some(Value::Array(items)) => items.iter().filter_map(text).collect(),
        _ => value.and_then(text).into_iter().collect(),
    }
}
