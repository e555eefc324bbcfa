//! The words of any text that are shaped like a path or a URL, with no regard to its language.

use std::ops::Range;

pub(crate) struct PathWord<'a> {
    pub span: Range<usize>,
    /// Without a query or a fragment. After an alias such as `@site`, it begins at the slash.
    pub path: &'a str,
}

/// A word counts if it has a slash or an extension: `img/`, but neither `img` nor `</img>`.
/// `odd_names` are names that may hold signs which would end a word, such as a space.
pub(crate) fn path_words<'a>(
    text: &'a str,
    odd_names: &'a [String],
) -> impl Iterator<Item = PathWord<'a>> {
    let odd_names = Vec::from_iter(odd_names.iter().filter(|name| !name.chars().all(is_in_path)));
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + text[at..].find(is_in_path)?;
            let mut end = end_of_word(text, start, &odd_names);
            let is_url = text[end..].starts_with("://");
            if is_url {
                end = end_of_word(text, end + 1, &odd_names);
            }
            // What follows a URL's path, such as its query, speaks of that other site.
            at = if is_url {
                end + text[end..].find(ends_url).unwrap_or(text.len() - end)
            } else {
                end
            };
            if let Some(word) = path_word(text, start..end) {
                return Some(word);
            }
        }
    })
}

fn is_in_path(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '/' | '.' | '-' | '_' | '%' | '+')
}

fn ends_url(c: char) -> bool {
    c.is_whitespace() || matches!(c, '"' | '\'' | '<' | '>' | ')' | ']' | '`' | ',')
}

fn end_of_word(text: &str, start: usize, odd_names: &[&String]) -> usize {
    let mut end = start;
    loop {
        let rest = &text[end..];
        // A page is often named without its extension.
        let odd =
            odd_names.iter().map(|name| name.rsplit_once('.').map_or(name.as_str(), |it| it.0));
        let mut odd = odd.filter(|name| !name.is_empty());
        match (odd.find(|name| rest.starts_with(name)), rest.chars().next()) {
            (Some(name), _) => end += name.len(),
            (None, Some(c)) if is_in_path(c) => end += c.len_utf8(),
            _ => return end,
        }
    }
}

fn path_word(text: &str, span: Range<usize>) -> Option<PathWord<'_>> {
    // A full stop ends the sentence, and `%` may close a template's tag.
    let word = text[span.clone()].trim_end_matches(['.', '%']);
    let before = &text[..span.start];
    let path = if before.ends_with(['@', '~', '$']) { &word[word.find('/')?..] } else { word };
    let has_name = path.contains(char::is_alphanumeric);
    let follows_opener = before.ends_with(['<', '[', '{'])
        || ["{{<", "{{%"].iter().any(|opener| before.trim_end_matches(' ').ends_with(opener));
    let is_end_tag = follows_opener && path.rfind('/') == Some(0) && !path.contains('.');
    let is_path = has_name && path.contains(['/', '.']) && !is_end_tag;
    is_path.then(|| PathWord { span: span.start..span.start + word.len(), path })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<String> {
        path_words(text, &["my pears.md".to_owned()]).map(|word| word.path.to_owned()).collect()
    }

    #[test]
    fn a_word_is_a_path_only_with_a_slash_or_an_extension() {
        assert_eq!(words("<img src=img/a.png></img> img, see a.md."), ["img/a.png", "a.md"]);
        assert_eq!(words("/old/* /guide/:splat ../ {%link a.md%}"), ["/old/", "/guide/", "a.md"]);
    }

    #[test]
    fn the_end_of_a_shortcode_is_no_path() {
        assert_eq!(words("{{% /steps %}} {{</ tabs >}} {{/if}} [/b] /steps"), ["/steps"]);
    }

    #[test]
    fn a_url_is_one_word_and_an_alias_is_left_out() {
        assert_eq!(words("(https://a.example/b?c=d/e.md) f/"), ["https://a.example/b", "f/"]);
        assert_eq!(words("'@site/static/a.png' \"$DIR/b\" @name"), ["/static/a.png", "/b"]);
    }

    #[test]
    fn a_known_name_may_have_a_space() {
        assert_eq!(words("cat docs/my pears.md now"), ["docs/my pears.md"]);
    }
}
