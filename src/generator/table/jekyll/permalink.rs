//! From a permalink's template to an address, and to the file that Jekyll writes for it.

use unicode_normalization::char::is_combining_mark;

use crate::model::{decode_path, readable};

/// The template for posts that the site's `permalink` stands for.
pub(super) fn for_posts(style: &str) -> &str {
    match style {
        "date" => "/:categories/:year/:month/:day/:title:output_ext",
        "pretty" => "/:categories/:year/:month/:day/:title/",
        "ordinal" => "/:categories/:year/:y_day/:title:output_ext",
        "weekdate" => "/:categories/:year/W:week/:short_day/:title:output_ext",
        "none" => "/:categories/:title:output_ext",
        template => template,
    }
}

/// Pages and collections take only their ending from the site's `permalink`.
pub(super) fn ending(style: &str) -> &'static str {
    let template = for_posts(style);
    ["/", ":output_ext"].into_iter().find(|it| template.ends_with(it)).unwrap_or_default()
}

/// The decoded site path. A placeholder that has no value stays as it is.
pub(super) fn fill(template: &str, value: impl Fn(&str) -> Option<String>) -> String {
    let mut pieces = template.split(':');
    let mut url = format!("/{}", decoded(pieces.next().unwrap_or_default()));
    for piece in pieces {
        let end = piece.find(|c: char| !c.is_ascii_lowercase() && c != '_').unwrap_or(piece.len());
        let name = piece[..end].trim_end_matches('_');
        url += &value(name).unwrap_or_else(|| format!(":{name}"));
        url += &decoded(&piece[name.len()..]);
    }
    let mut chars: Vec<_> = url.replace("..", "/").replace("./", "").chars().collect();
    chars.dedup_by(|a, b| *a == '/' && *b == '/');
    chars.into_iter().collect()
}

fn decoded(text: &str) -> String {
    readable(&decode_path(text)).into_owned()
}

/// `extension` has its dot.
pub(super) fn written_file(url: &str, extension: &str) -> String {
    match url {
        _ if url.ends_with('/') => format!("{url}index{extension}"),
        _ if url.ends_with(extension) => url.to_owned(),
        _ => format!("{url}{extension}"),
    }
}

/// For `:slug` and `:name`.
pub(super) fn slug(text: &str) -> String {
    hyphenated(text, "").to_lowercase()
}

/// For `:title`, which keeps letter case and most punctuation.
pub(super) fn title(text: &str) -> String {
    hyphenated(text, "._~!$&'()+,;=@")
}

fn hyphenated(text: &str, kept: &str) -> String {
    let words =
        text.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c) && !kept.contains(c));
    Vec::from_iter(words.filter(|word| !word.is_empty())).join("-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_placeholders_leave_no_doubled_slash() {
        let value = |name: &str| match name {
            "categories" => Some(String::new()),
            "title" => Some(title("Hello, C++ world?")),
            "slug" => Some(slug("Hello, C++ world?")),
            _ => None,
        };
        assert_eq!(fill("/:categories/:title/", value), "/Hello,-C++-world/");
        assert_eq!(fill("a%20b/:slug_:other", value), "/a b/hello-c-world_:other");
    }
}
