//! What the dialects of `_redirects` have in common.

use super::file::{Skipped, dropped, unevaluated};
use super::pattern::{Leniency, Pattern, PatternBuilder, leading_name};
use super::reader::RuleReader;
use super::rule::Action;
use crate::resolve::Href;

pub(crate) fn redirect_advice(from: &str, to: &str) -> String {
    format!("add to _redirects: {from} {to} 301")
}

/// The fields of each line that is neither blank nor a comment.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = Vec<&str>> {
    let lines = text.split(['\n', '\r']).map(|line| line.split_whitespace().collect());
    lines.filter(|fields: &Vec<_>| !before_comment(fields).is_empty())
}

pub(crate) fn before_comment<'f, 'a>(fields: &'f [&'a str]) -> &'f [&'a str] {
    &fields[..fields.iter().take_while(|field| !field.starts_with('#')).count()]
}

pub(crate) fn is_url(text: &str) -> bool {
    text.starts_with("http://") || text.starts_with("https://")
}

/// The path of a source that may be a full URL.
pub(crate) fn own_path<'t>(from: &'t str, reader: &RuleReader<'_>) -> Result<&'t str, Skipped> {
    let Href { origin, path, .. } = Href::split(from);
    match origin {
        "" => Ok(from),
        _ if reader.base_url.origin().as_deref() == Some(origin) => Ok(path),
        _ => unevaluated("its source is not on the base URL's origin"),
    }
}

/// The source, the target and the action of a line that has two or three fields.
pub(crate) fn simple_line<'a>(
    fields: &[&'a str],
    statuses: &[u16],
) -> Result<(&'a str, &'a str, Action), Skipped> {
    match *fields {
        [from, to] => Ok((from, to, Action::Redirect)),
        [from, to, status] => match status.parse() {
            Ok(code) if statuses.contains(&code) => Ok((from, to, Action::of_status(code))),
            _ => dropped(format!("this host does not know the status `{}`", status)),
        },
        _ => dropped("a rule is a source, a target and at most a status"),
    }
}

/// How a host reads `*` and `:name` in a source.
pub(crate) struct RedirectsDialect {
    /// `*` is a wildcard only as a whole segment.
    pub splat_is_segment: bool,
    pub placeholder: Placeholder,
    pub leniency: Leniency,
}

/// Where `:name` may stand in a source.
#[derive(Clone, Copy)]
pub(crate) enum Placeholder {
    /// The name runs to the next `/`, as in `:post-id`.
    WholeSegment,
    StartOfSegment,
    Anywhere,
}

impl RedirectsDialect {
    pub(crate) fn pattern(&self, source: &str) -> Pattern {
        let source = format!("/{}", source.strip_prefix('/').unwrap_or(source));
        let mut builder = PatternBuilder::default();
        let mut rest = source.as_str();
        while let Some(c) = rest.chars().next() {
            let starts_segment = source[..source.len() - rest.len()].ends_with('/');
            rest = &rest[c.len_utf8()..];
            let is_segment = starts_segment && (rest.is_empty() || rest.starts_with('/'));
            let name = match self.placeholder {
                _ if c != ':' => "",
                Placeholder::WholeSegment | Placeholder::StartOfSegment if !starts_segment => "",
                Placeholder::WholeSegment => rest.split(['/', '*']).next().unwrap_or_default(),
                _ if rest.starts_with(|c: char| c.is_ascii_alphabetic()) => leading_name(rest),
                _ => "",
            };
            match c {
                '*' if is_segment || !self.splat_is_segment => builder.capture("splat", ".*"),
                ':' if !name.is_empty() => {
                    builder.capture(name, "[^/]+");
                    rest = &rest[name.len()..];
                }
                _ => builder.text(c),
            }
        }
        builder.finish(&source, Some(self.leniency))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LENIENT: RedirectsDialect = RedirectsDialect {
        splat_is_segment: true,
        placeholder: Placeholder::StartOfSegment,
        leniency: Leniency { trailing_slash: true, letter_case: true },
    };
    const STRICT: RedirectsDialect = RedirectsDialect {
        splat_is_segment: false,
        placeholder: Placeholder::Anywhere,
        leniency: Leniency { trailing_slash: false, letter_case: false },
    };

    fn captures(dialect: &RedirectsDialect, source: &str, path: &str) -> Option<String> {
        Some(dialect.pattern(source).matches(path)?.join(" "))
    }

    #[test]
    fn a_placeholder_takes_one_segment_and_a_splat_the_rest() {
        assert_eq!(captures(&STRICT, "/:a/x/*", "/1/x/2/3").unwrap(), "1 2/3");
        assert_eq!(captures(&STRICT, "/:a/x", "/1/2/x"), None);
    }

    #[test]
    fn dialects_differ_in_slashes_case_and_where_wildcards_stand() {
        for (source, path, lenient, strict) in [
            ("/news/*", "/news", true, false),
            ("/News", "/news/", true, false),
            ("/v:n", "/v2", false, true),
            ("/v*", "/v2", false, true),
        ] {
            let matches = |dialect| captures(dialect, source, path).is_some();
            assert_eq!((matches(&LENIENT), matches(&STRICT)), (lenient, strict), "{source}");
        }
    }

    #[test]
    fn only_a_pattern_for_every_path_is_site_wide() {
        let sources = ["/*", "/:a/*", "/app/*", "/:a", "/"];
        assert_eq!(
            sources.map(|it| LENIENT.pattern(it).is_site_wide()),
            [true, true, false, false, false]
        );
    }
}
