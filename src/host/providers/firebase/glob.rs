//! The globs that Firebase takes as a rule's source.

use crate::host::rules::file::{Skipped, unevaluated};
use crate::host::rules::pattern::{Pattern, PatternBuilder, leading_name};

/// How each kind of group opens, parts its choices and closes, and the same as a regex.
const GROUPS: [(&str, char, char, &str, &str); 6] = [
    ("{", ',', '}', "(?:", ")"),
    ("@(", '|', ')', "(?:", ")"),
    ("?(", '|', ')', "(?:", ")?"),
    ("+(", '|', ')', "(?:", ")+"),
    ("*(", '|', ')', "(?:", ")*"),
    ("!(", '|', ')', "(?!(?:", ")(?:/|$))[^/]+"),
];

pub(super) fn pattern(source: &str) -> Result<Pattern, Skipped> {
    let (negated, glob) = source.strip_prefix('!').map_or((false, source), |glob| (true, glob));
    let glob = format!("/{}", glob.strip_prefix('/').unwrap_or(glob));
    let mut builder = PatternBuilder::default();
    if negated {
        builder.regex("(?!(?:");
    }
    let mut open = Vec::new();
    let mut at = 0;
    while let Some(c) = glob[at..].chars().next() {
        let (before, rest) = glob.split_at(at);
        if let Some(&(start, separator, end, opening, closing)) =
            GROUPS.iter().find(|it| rest.starts_with(it.0))
        {
            builder.regex(opening);
            open.push((start, separator, end, closing));
            at += start.len();
        } else if open.last().is_some_and(|group| group.1 == c) {
            builder.regex("|");
            at += 1;
        } else if let Some((start, .., closing)) = open.pop_if(|group| group.2 == c) {
            if start == "!(" && !ends_segment(&rest[1..]) {
                return unevaluated("its glob has `!(…)` before the end of a name");
            }
            builder.regex(closing);
            at += 1;
        } else if let Some(length) = wildcard(before, rest, &mut builder) {
            at += length;
        } else {
            builder.text(c);
            at += c.len_utf8();
        }
    }
    if negated {
        builder.regex(")$).*");
    }
    match open.is_empty() {
        true => Ok(builder.finish(if negated { "*" } else { &glob }, None)),
        false => unevaluated("a group in its glob is not closed"),
    }
}

fn ends_segment(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with(['/', ',', '}'])
}

/// Adds the wildcard or the parameter that `rest` begins with, if any, and returns its length.
fn wildcard(before: &str, rest: &str, builder: &mut PatternBuilder) -> Option<usize> {
    let starts_segment = before.ends_with(['/', ',', '{']);
    let (regex, length) = match rest.as_bytes() {
        [b'/', b'*', b'*', b'/', ..] => ("(?:/.*)?", 3),
        [b'*', b'*', ..] if starts_segment && ends_segment(&rest[2..]) => (".*", 2),
        [b'*', b'*', ..] => ("[^/]*", 2),
        [b'*', ..] if before.ends_with('/') && ends_segment(&rest[1..]) => ("[^/]+", 1),
        [b'*', ..] => ("[^/]*", 1),
        [b'?', ..] => ("[^/]", 1),
        [b'[', ..] => {
            let (class, _) = rest[1..].split_once(']').filter(|(class, _)| !class.is_empty())?;
            let (negation, members) =
                class.strip_prefix(['!', '^']).map_or(("", class), |it| ("^/", it));
            builder.regex(&format!("[{negation}{}]", members.replace('[', r"\[")));
            return Some(class.len() + 2);
        }
        _ => return parameter(rest, builder),
    };
    builder.regex(regex);
    Some(length)
}

/// `:name` with `*`, `+` or `?`. One that may be absent takes the slash before it along.
fn parameter(text: &str, builder: &mut PatternBuilder) -> Option<usize> {
    let slash = if text.starts_with('/') { "/" } else { "" };
    let rest = text[slash.len()..].strip_prefix(':')?;
    let name = Some(leading_name(rest)).filter(|name| !name.is_empty())?;
    let modifier = rest[name.len()..].chars().next().filter(|c| matches!(c, '*' | '+' | '?'));
    builder.regex(&format!("(?:{slash}"));
    builder.capture(
        name,
        match modifier {
            Some('*') => ".*",
            Some('+') => ".+",
            _ => "[^/]+",
        },
    );
    builder.regex(if matches!(modifier, Some('*' | '?')) { ")?" } else { ")" });
    Some(slash.len() + 1 + name.len() + usize::from(modifier.is_some()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_match_as_the_host_reads_them() {
        for (source, path, wanted) in [
            ("**/x.html", "/a/b/x.html", true),
            ("**/x.html", "/x.html", true),
            ("/a/*", "/a/b/c", false),
            ("/a/*", "/a/", false),
            ("/a**", "/a/b", false),
            ("/a/:rest*", "/a", true),
            ("/a/:rest+", "/a/", false),
            ("/v[0-9]?(-beta)", "/v2-beta", true),
            ("/a/!(b|c)", "/a/b", false),
            ("/a/!(b|c)", "/a/bc", true),
            ("/a{,/**}", "/a", true),
            ("/@(a|b)/?", "/b/c", true),
            ("!/js/**", "/js/a.js", false),
            ("!/js/**", "/a.js", true),
        ] {
            assert_eq!(
                pattern(source).ok().unwrap().matches(path).is_some(),
                wanted,
                "{source} {path}"
            );
        }
    }
}
