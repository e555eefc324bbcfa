//! The option `rewrites`, which moves pages by patterns such as `packages/:name/:rest*`.

use fancy_regex::Regex;

use crate::extract::config::ConfigNode;

#[derive(Default)]
pub(super) struct PageRewrites {
    /// Each pattern with its destination, in the order of the config.
    rules: Vec<(Regex, String)>,
    /// There is a function, or a rule that cannot be read.
    pub is_incomplete: bool,
}

impl PageRewrites {
    pub(super) fn read(option: Option<&ConfigNode>) -> Self {
        let Some(option) = option else { return Self::default() };
        let Some(table) = option.as_table() else {
            return Self { rules: Vec::new(), is_incomplete: true };
        };
        let mut entries = Vec::from_iter(table.entries());
        entries.sort_by_key(|(from, _)| from.literal.as_ref().map(|it| it.span.start));
        let rules: Vec<_> = (entries.iter())
            .filter_map(|(from, to)| Some((regex_of(&from.value)?, to.as_text()?.value.clone())))
            .collect();
        Self { is_incomplete: option.has_computed_part() || rules.len() < entries.len(), rules }
    }

    /// Where the page is built. Both paths are from the source folder, with no `/` in front.
    pub(super) fn apply(&self, path: &str) -> Option<String> {
        self.rules.iter().find_map(|(pattern, destination)| {
            let found = pattern.captures(path).ok()??;
            let parts = split_pattern(destination).into_iter().map(|part| match part {
                PatternPart::Text(text) => text,
                PatternPart::Parameter { name, .. } => {
                    found.name(&format!("p{name}")).map_or("", |value| value.as_str())
                }
            });
            Some(String::from_iter(parts).replace("//", "/").trim_start_matches('/').to_owned())
        })
    }
}

/// A piece of a pattern of the library path-to-regexp.
enum PatternPart<'a> {
    Text(&'a str),
    /// `:name`, `(regex)` or both, and then perhaps `?`, `*` or `+`.
    Parameter {
        name: String,
        regex: Option<&'a str>,
        modifier: Option<char>,
    },
}

fn split_pattern(pattern: &str) -> Vec<PatternPart<'_>> {
    let mut parts = Vec::new();
    let mut unnamed = 0;
    let mut rest = pattern;
    while let Some(start) = rest.find([':', '(']) {
        parts.push(PatternPart::Text(&rest[..start]));
        rest = &rest[start..];
        let name = match rest.strip_prefix(':') {
            Some(named) => {
                rest = named.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
                named[..named.len() - rest.len()].to_owned()
            }
            None => {
                unnamed += 1;
                (unnamed - 1).to_string()
            }
        };
        let mut regex = None;
        if let Some(inside) = rest.strip_prefix('(') {
            let (group, after) = inside.split_once(')').unwrap_or((inside, ""));
            regex = Some(group);
            rest = after;
        }
        let modifier = rest.chars().next().filter(|c| matches!(c, '?' | '*' | '+'));
        rest = &rest[modifier.map_or(0, char::len_utf8)..];
        parts.push(PatternPart::Parameter { name, regex, modifier });
    }
    parts.push(PatternPart::Text(rest));
    parts
}

/// `None` for a pattern that is a regular expression itself, or has groups in braces.
fn regex_of(pattern: &str) -> Option<Regex> {
    if pattern.starts_with('^') || pattern.contains('{') {
        return None;
    }
    let mut source = String::new();
    for part in split_pattern(pattern) {
        match part {
            PatternPart::Text(text) => source += &fancy_regex::escape(text),
            PatternPart::Parameter { name, regex, modifier } => {
                let one = regex.unwrap_or("[^/]+?");
                let repeats = matches!(modifier, Some('*' | '+'));
                let more = if repeats { format!("(?:/(?:{one}))*") } else { String::new() };
                // The slash before a parameter is optional with it.
                let slash = if source.ends_with('/') {
                    source.split_off(source.len() - 1)
                } else {
                    String::new()
                };
                let optional = if matches!(modifier, Some('*' | '?')) { "?" } else { "" };
                source += &format!("(?:{slash}(?P<p{name}>(?:{one}){more})){optional}");
            }
        }
    }
    Regex::new(&format!("(?i)^{source}$")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::config::Config;

    fn rewritten(rules: &str, path: &str) -> Option<String> {
        let config = Config::parse("a.js".as_ref(), &format!("export default {{ a: {rules} }}"));
        PageRewrites::read(config.unwrap().root().at("a")).apply(path)
    }

    #[test]
    fn the_first_rule_that_matches_moves_the_page() {
        for (rules, path, expected) in [
            ("{'en/:rest*': ':rest*'}", "en/a/b.md", Some("a/b.md")),
            ("{'en/:rest*': ':rest*'}", "end/b.md", None),
            ("{'p/:name/src/(.*)': ':name/(.*)'}", "p/x/src/a/b.md", Some("x/a/b.md")),
            ("{':dir*/README.md': ':dir*/index.md'}", "a/b/README.md", Some("a/b/index.md")),
            ("{'z/:a': 'first/:a', ':b/:a': 'second/:a'}", "z/c.md", Some("first/c.md")),
        ] {
            assert_eq!(rewritten(rules, path).as_deref(), expected, "{rules}");
        }
    }
}
