//! `firebase.json`.

use std::path::Path;

use globset::GlobSet;
use jsonc_parser::ast::Object;

use super::json_rules::{read_rules, url_style};
use super::pattern::{Builder, Pattern, leading_name};
use super::profile::UrlStyle;
use super::publish::globs;
use super::rule_file::{Draft, Reader, Refusal, dropped, unevaluated};
use super::rules::Action;
use crate::extract::data;
use crate::extract::{Role, json_link, json_objects};
use crate::model::paths;

/// `folder` holds the file, and `root` is the site. Also returns the `ignore` globs.
pub(super) fn read(
    text: &str,
    folder: &Path,
    root: &Path,
    reader: &mut Reader<'_>,
) -> Result<(UrlStyle, GlobSet), String> {
    let json = data::json(text)?;
    let Some(settings) = json.as_ref().and_then(|value| value.as_object()) else {
        return Err("line 1: expected a JSON object".to_owned());
    };
    let sites: Vec<_> =
        json_objects(settings, "hosting").chain(settings.get_object("hosting")).collect();
    let is_this_site = |site: &&&Object<'_>| {
        site.get_string("public").is_some_and(|public| paths::join(folder, &*public.value) == root)
    };
    let hosting = match (sites.iter().find(is_this_site), &sites[..]) {
        (Some(site), _) | (None, [site]) => *site,
        (None, []) => return Ok(Default::default()),
        (None, _) => return Err("no entry of `hosting` has this folder as its `public`".to_owned()),
    };
    read_rules(text, hosting, reader, |rule, action, reader| draft(text, rule, action, reader))?;
    let ignore = hosting.get_array("ignore").into_iter().flat_map(|list| &list.elements);
    let ignore = globs(ignore.filter_map(|glob| Some(&*glob.as_string_lit()?.value)))?;
    Ok((url_style(text, hosting)?, ignore))
}

fn draft<'a>(
    text: &'a str,
    rule: &Object<'a>,
    action: Action,
    reader: &Reader<'_>,
) -> Result<Draft<'a>, Refusal> {
    let glob = rule.get_string("source").or(rule.get_string("glob"));
    let pattern = match (glob, rule.get_string("regex")) {
        (Some(glob), _) => pattern(&reader.site_path(&glob.value))?,
        (None, Some(regex)) => Pattern::from_regex(&regex.value).or_else(unevaluated)?,
        (None, None) => return dropped("it needs a `source` or a `regex`"),
    };
    let to = rule.get_string("destination").map(|to| json_link(text, to, Role::Reference));
    if to.is_none() && action == Action::Redirect {
        return dropped("it needs a `destination`");
    }
    Ok(Draft { pattern, parameters: Vec::new(), to, action, forced: false, conditional: false })
}

fn pattern(source: &str) -> Result<Pattern, Refusal> {
    let (negated, glob) = source.strip_prefix('!').map_or((false, source), |glob| (true, glob));
    let glob = format!("/{}", glob.strip_prefix('/').unwrap_or(glob));
    if ["!(", "?(", "+(", "*(", "["].iter().any(|form| glob.contains(form)) {
        return unevaluated("its glob has a form that linkproof does not read");
    }
    let mut builder = Builder::default();
    if negated {
        builder.regex("(?!(?:");
    }
    // For each open group: what separates its choices, and what closes it.
    let mut groups: Vec<(char, char)> = Vec::new();
    let mut rest = glob.as_str();
    while let Some(c) = rest.chars().next() {
        let name = leading_name(&rest[c.len_utf8()..]);
        let mut length = c.len_utf8();
        match c {
            '/' if rest.starts_with("/**/") => {
                builder.regex("(?:/.*)?");
                length = 3;
            }
            '*' if rest.starts_with("**") => {
                builder.regex(".*");
                length = 2;
            }
            '*' => builder.regex("[^/]*"),
            '?' => builder.regex("[^/]"),
            ':' if !name.is_empty() => {
                let takes_rest = rest[1 + name.len()..].starts_with('*');
                builder.capture(name, if takes_rest { ".*" } else { "[^/]+" });
                length += name.len() + takes_rest as usize;
            }
            '{' | '@' if c == '{' || rest.starts_with("@(") => {
                groups.push(if c == '{' { (',', '}') } else { ('|', ')') });
                builder.regex("(?:");
                length += (c == '@') as usize;
            }
            _ if groups.last().is_some_and(|group| group.0 == c) => builder.regex("|"),
            _ if groups.pop_if(|group| group.1 == c).is_some() => builder.regex(")"),
            _ => builder.text(c),
        }
        rest = &rest[length..];
    }
    if negated {
        builder.regex(")$).*");
    }
    match groups.is_empty() {
        true => Ok(builder.finish(if negated { "*" } else { &glob }, None)),
        false => unevaluated("a group in its glob is not closed"),
    }
}
