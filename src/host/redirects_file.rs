//! `_redirects`, in the dialects of Netlify, Cloudflare Pages and GitLab Pages.

use foldhash::HashSet;

use super::pattern::{Builder, Leniency, Pattern, leading_name};
use super::rule_file::{Draft, Reader, Refusal, Unbound, dropped, unevaluated};
use super::rules::{Action, Parameters};
use crate::extract::Link;
use crate::resolve::Href;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Netlify,
    Cloudflare,
    Gitlab,
}

const CLOUDFLARE_STATIC_RULES: usize = 2000;
const CLOUDFLARE_DYNAMIC_RULES: usize = 100;
const CLOUDFLARE_LINE_LENGTH: usize = 2000;
const GITLAB_RULES: usize = 1000;
const GITLAB_FILE_BYTES: usize = 64 << 10;
const GITLAB_SLASHES: usize = 25;

/// The fields of each line that is neither blank nor a comment.
fn lines(text: &str) -> impl Iterator<Item = Vec<&str>> {
    let lines = text.split(['\n', '\r']).map(|line| line.split_whitespace().collect());
    lines.filter(|fields: &Vec<_>| !before_comment(fields).is_empty())
}

fn before_comment<'f, 'a>(fields: &'f [&'a str]) -> &'f [&'a str] {
    &fields[..fields.iter().take_while(|field| !field.starts_with('#')).count()]
}

pub(super) fn read(dialect: Dialect, reader: &mut Reader<'_>) {
    let text = reader.text;
    if dialect == Dialect::Gitlab {
        reader.unbound = Unbound::BecomesEmpty;
        if let Some((field, reason)) = gitlab_refuses_file(text) {
            return reader.add(
                Link::bare(text, field).span,
                dropped(format!("{reason}, so the whole file is lost")),
            );
        }
    }
    let mut seen = CloudflareCount::default();
    for (number, fields) in lines(text).enumerate() {
        let draft = match dialect {
            Dialect::Netlify => netlify_line(before_comment(&fields), reader),
            Dialect::Cloudflare => cloudflare_line(before_comment(&fields), reader, &mut seen),
            Dialect::Gitlab if number >= GITLAB_RULES => {
                dropped("only the first 1,000 rules count")
            }
            Dialect::Gitlab => gitlab_line(&fields, reader),
        };
        reader.add(Link::bare(text, fields[0]).span, draft);
    }
}

fn is_url(text: &str) -> bool {
    text.starts_with("http://") || text.starts_with("https://")
}

fn netlify_line<'a>(fields: &[&'a str], reader: &Reader<'a>) -> Result<Draft<'a>, Refusal> {
    let is_target = |field: &&str| field.starts_with('/') || is_url(field);
    let (from, rest) = (fields[0], &fields[1..]);
    let Some(at) = rest.iter().position(is_target) else {
        return match rest {
            [status] if from.ends_with("/*") && status.starts_with('2') => {
                unevaluated("it passes the request on unchanged")
            }
            _ => dropped("it has no target that starts with `/` or `https://`"),
        };
    };
    let pairs = |fields: &[&str]| -> Result<Parameters, Refusal> {
        let pair = |field: &&str| match field.split_once('=') {
            Some((key, value)) => Ok((key.to_owned(), value.to_owned())),
            None => dropped(format!("`{}` is neither a status nor a `key=value` pair", field)),
        };
        fields.iter().map(pair).collect()
    };
    let after = &rest[at + 1..];
    let status = after.first().and_then(|field| field.trim_end_matches('!').parse().ok());
    let forced = status.is_some() && after[0].ends_with('!');
    let conditions = pairs(&after[status.is_some() as usize..])?;
    let draft = netlify_rule(from, Link::bare(reader.text, rest[at]), status, reader)?;
    let conditional = conditions.iter().any(|(key, _)| key != "Sign");
    Ok(Draft { parameters: pairs(&rest[..at])?, forced, conditional, ..draft })
}

/// What `_redirects` and `netlify.toml` have in common.
pub(super) fn netlify_rule<'a>(
    from: &str,
    to: Link<'a>,
    status: Option<u16>,
    reader: &Reader<'_>,
) -> Result<Draft<'a>, Refusal> {
    let action = Action::of_status(status.unwrap_or(301));
    if from == to.href && action == Action::Redirect {
        return dropped("it leads to its own source");
    }
    let path = own_path(from, reader)?;
    if path.starts_with("/.netlify") {
        return dropped("paths under `/.netlify` are reserved");
    }
    if path.trim_end_matches('*').contains('*') {
        return dropped("`*` works only at the end of the source");
    }
    let to = Some(to).filter(|to| !to.href.starts_with("/.netlify/"));
    Ok(draft(pattern(&reader.site_path(path), Dialect::Netlify), to, action))
}

/// The path of a source that may be a full URL.
fn own_path<'t>(from: &'t str, reader: &Reader<'_>) -> Result<&'t str, Refusal> {
    let Href { origin, path, .. } = Href::split(from);
    match origin {
        "" => Ok(from),
        _ if reader.base_url.origin().as_deref() == Some(origin) => Ok(path),
        _ => unevaluated("its source is not on the base URL's origin"),
    }
}

fn draft(pattern: Pattern, to: Option<Link<'_>>, action: Action) -> Draft<'_> {
    Draft { pattern, parameters: Vec::new(), to, action, forced: false, conditional: false }
}

/// The source, the target and the action of a line that has two or three fields.
fn simple_line<'a>(
    fields: &[&'a str],
    statuses: &[u16],
) -> Result<(&'a str, &'a str, Action), Refusal> {
    match *fields {
        [from, to] => Ok((from, to, Action::Redirect)),
        [from, to, status] => match status.parse() {
            Ok(code) if statuses.contains(&code) => Ok((from, to, Action::of_status(code))),
            _ => dropped(format!("this host does not know the status `{}`", status)),
        },
        _ => dropped("a rule is a source, a target and at most a status"),
    }
}

#[derive(Default)]
struct CloudflareCount {
    sources: HashSet<String>,
    fixed: usize,
    dynamic: usize,
}

fn cloudflare_line<'a>(
    fields: &[&'a str],
    reader: &Reader<'a>,
    seen: &mut CloudflareCount,
) -> Result<Draft<'a>, Refusal> {
    let (from, to, action) = simple_line(fields, &[200, 301, 302, 303, 307, 308])?;
    if fields.iter().map(|field| field.len() + 1).sum::<usize>() - 1 > CLOUDFLARE_LINE_LENGTH {
        return dropped("the line is longer than 2,000 characters");
    }
    if is_url(from) {
        return dropped("the source must be a path");
    }
    let from = format!("/{}", Href::split(from).path.trim_start_matches('/'));
    let pattern = pattern(&reader.site_path(&from), Dialect::Cloudflare);
    // Every rule after the first dynamic one counts as dynamic.
    let is_dynamic = pattern.literal.is_none() || seen.dynamic > 0;
    *(if is_dynamic { &mut seen.dynamic } else { &mut seen.fixed }) += 1;
    if seen.dynamic > CLOUDFLARE_DYNAMIC_RULES {
        return dropped("only 100 rules count from the first one that has `*` or a placeholder");
    }
    if !is_dynamic && seen.fixed > CLOUDFLARE_STATIC_RULES {
        return dropped("only 2,000 fixed rules count");
    }
    let is_local = to.starts_with('/');
    if !is_local && (!to.starts_with("https://") || action == Action::Rewrite) {
        return dropped("the target must be a path, or for a redirect an `https://` URL");
    }
    let to_index = to.ends_with("/index") || to.ends_with("/index.html");
    if is_local && to_index && (from.ends_with("/*") || from.ends_with('/')) {
        return dropped("Cloudflare takes a rule from a folder to an index page for a loop");
    }
    if from.matches('*').count() > 1 {
        return dropped("the source has more than one `*`");
    }
    if !seen.sources.insert(from) {
        return dropped("an earlier rule has the same source");
    }
    Ok(Draft { forced: true, ..draft(pattern, Some(Link::bare(reader.text, to)), action) })
}

fn gitlab_refuses_file(text: &str) -> Option<(&str, &'static str)> {
    lines(text).find_map(|fields| match fields[..] {
        _ if text.len() > GITLAB_FILE_BYTES => Some((fields[0], "the file is larger than 64 KB")),
        [from] => Some((from, "this rule has no target")),
        [from, _, status, ..] if status.trim_end_matches('!').parse::<u16>().is_err() => {
            Some((from, "this rule's third field is no status"))
        }
        _ => None,
    })
}

fn gitlab_line<'a>(fields: &[&'a str], reader: &Reader<'a>) -> Result<Draft<'a>, Refusal> {
    let (from, to, action) = simple_line(fields, &[200, 301, 302])?;
    let path = own_path(from, reader)?;
    let leaves_site = is_url(to) && action == Action::Redirect;
    if !path.starts_with('/') || !(to.starts_with('/') || leaves_site) {
        return dropped("a source and a target start with `/`, and only a redirect may name a URL");
    }
    if [path, to].iter().any(|path| path.matches('/').count() > GITLAB_SLASHES) {
        return dropped("a path has more than 25 segments");
    }
    if reader.without_prefix(path).is_none() && !path.starts_with("/*") && !path.starts_with("/:") {
        return dropped("the source lacks the site's sub-path, so it never matches");
    }
    Ok(draft(
        pattern(&reader.site_path(path), Dialect::Gitlab),
        Some(Link::bare(reader.text, to)),
        action,
    ))
}

fn pattern(source: &str, dialect: Dialect) -> Pattern {
    let source = format!("/{}", source.strip_prefix('/').unwrap_or(source));
    let mut builder = Builder::default();
    let mut rest = source.as_str();
    while let Some(c) = rest.chars().next() {
        let before = &source[..source.len() - rest.len()];
        rest = &rest[c.len_utf8()..];
        let anywhere = dialect == Dialect::Cloudflare;
        let is_splat = match dialect {
            Dialect::Gitlab => before.ends_with('/') && (rest.is_empty() || rest.starts_with('/')),
            _ => true,
        };
        let is_placeholder = rest.starts_with(|c: char| c.is_ascii_alphabetic())
            && (anywhere || before.ends_with('/'));
        match c {
            '*' if is_splat => builder.capture("splat", ".*"),
            ':' if is_placeholder => {
                let name = leading_name(rest);
                builder.capture(name, "[^/]+");
                rest = &rest[name.len()..];
            }
            _ => builder.text(c),
        }
    }
    let leniency = Leniency {
        trailing_slash: dialect != Dialect::Cloudflare,
        letter_case: dialect == Dialect::Gitlab,
    };
    builder.finish(&source, Some(leniency))
}
