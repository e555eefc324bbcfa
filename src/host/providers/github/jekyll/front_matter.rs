//! The settings of one page that decide whether and where it is published.

use saphyr::Yaml;

use crate::extract::data;

#[derive(Clone, Default)]
pub(super) struct FrontMatter {
    pub permalink: Option<String>,
    pub slug: Option<String>,
    pub date: Option<String>,
    pub published: Option<bool>,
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

impl FrontMatter {
    pub(super) fn of_page(text: &str) -> Result<Self, String> {
        if !has_header(text.as_bytes()) {
            return Ok(Self::default());
        }
        let mut end = 0;
        for line in text.split_inclusive('\n') {
            if end > 0 && matches!(line.trim_end(), "---" | "...") {
                return Ok(data::yaml(&text[..end])?.as_ref().map(Self::of).unwrap_or_default());
            }
            end += line.len();
        }
        Ok(Self::default())
    }

    pub(super) fn of(values: &Yaml<'_>) -> Self {
        let get = |key: &str| values.as_mapping_get(key);
        let categories = match get("categories").and_then(Yaml::as_str) {
            Some(words) => words.split_whitespace().map(str::to_owned).collect(),
            None => texts(get("categories")),
        };
        Self {
            permalink: get("permalink").and_then(text),
            slug: get("slug").and_then(text),
            date: get("date").and_then(text),
            published: get("published").and_then(flag),
            categories,
            category: get("category").map(|value| texts(Some(value))),
            redirect_from: texts(get("redirect_from")),
            redirect_to: texts(get("redirect_to")).into_iter().next(),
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

pub(super) fn text(value: &Yaml<'_>) -> Option<String> {
    let number = || value.as_integer().map(|number| number.to_string());
    let fraction = || value.as_floating_point().map(|number| format!("{number:?}"));
    value.as_str().map(str::to_owned).or_else(number).or_else(fraction)
}

/// A list, or one value in place of it.
pub(super) fn texts(value: Option<&Yaml<'_>>) -> Vec<String> {
    let Some(value) = value else { return Vec::new() };
    value
        .as_vec()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
        .filter_map(text)
        .collect()
}

/// Ruby reads YAML 1.1, where `yes` and `off` are truth values too.
pub(super) fn flag(value: &Yaml<'_>) -> Option<bool> {
    value.as_bool().or_else(|| match &*value.as_str()?.to_ascii_lowercase() {
        "yes" | "on" | "true" => Some(true),
        "no" | "off" | "false" => Some(false),
        _ => None,
    })
}
