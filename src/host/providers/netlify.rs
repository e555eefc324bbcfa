//! Netlify, with `_redirects` and `netlify.toml`.
//!
//! The library netlify-redirector 0.5 also takes `*` in the middle of a source, and extra query
//! parameters. Netlify's documentation allows neither, so neither matches here.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use crate::Error;
use crate::extract::config::Config;
use crate::extract::{Link, Role, Syntax, data};
use crate::host::config_file::{HEADERS, HostConfigFile, REDIRECTS, below};
use crate::host::profile::Handling::{self, Serve};
use crate::host::profile::{Profile, Winner, spellings};
use crate::host::responder::{Quirks, Responder};
use crate::host::rules::file::{Skipped, dropped};
use crate::host::rules::lines::{
    Placeholder, RedirectsDialect, before_comment, is_url, lines, own_path, redirect_advice,
};
use crate::host::rules::pattern::Leniency;
use crate::host::rules::reader::{RuleDraft, RuleReader};
use crate::host::rules::rule::Action;
use crate::host::rules::set::RuleSet;
use crate::host::rules::template::Parameters;
use crate::host::setup::{HostSetup, Provider};
use crate::host::unpublished::{READ_AS_SETTINGS, at_any_depth, at_top};
use crate::site::{FileId, ProjectFiles, Site, segments};

const SETTINGS: HostConfigFile = HostConfigFile {
    build_folders: Some(build_folders),
    ..HostConfigFile::of_project("netlify.toml", published_folders).with_rules()
};

pub(super) const PROVIDER: Provider = Provider {
    evidence: |site| SETTINGS.name_if_it_holds(site, ""),
    config_files: &[REDIRECTS, HEADERS, SETTINGS],
    redirect_advice,
    ..Provider::new("Netlify", load)
};

const DIALECT: RedirectsDialect = RedirectsDialect {
    splat_is_segment: false,
    placeholder: Placeholder::WholeSegment,
    leniency: Leniency { trailing_slash: true, letter_case: false },
};

/// A setting of the production deploy, which may override that of `[build]`.
fn build_setting<'c>(config: &'c Config, key: &str) -> Option<&'c str> {
    ["context.production", "build"].iter().find_map(|table| config.text(&format!("{table}.{key}")))
}

fn build_folders(config: &Config, project: &Path, _: ProjectFiles<'_>) -> Vec<PathBuf> {
    let base = build_setting(config, "base").map(|base| below(project, base));
    Vec::from_iter(base.filter(|base| base != project))
}

fn published_folders(config: &Config, project: &Path, files: ProjectFiles<'_>) -> Vec<PathBuf> {
    let base = build_setting(config, "base").map(|base| below(project, base));
    let Some(publish) = build_setting(config, "publish") else {
        // With no build either, the base itself is published.
        let has_build = build_setting(config, "command").is_some();
        return if has_build { Vec::new() } else { Vec::from_iter(base) };
    };
    let from_base = below(base.as_deref().unwrap_or(project), publish);
    // Older configs give the path from the repository's root, with the base in it.
    let from_root = below(project, publish);
    let is_older =
        files.real(&from_base).is_none() && base.is_some_and(|base| from_root.starts_with(base));
    vec![if is_older { from_root } else { from_base }]
}

fn load(setup: &mut HostSetup<'_>) -> Result<Responder, Error> {
    let mut rules = RuleSet::default();
    setup.read_redirects(&mut rules, read_redirects)?;
    let has_pretty_urls = match SETTINGS.find(setup.site) {
        Some(path) => setup.read_rules(path, &mut rules, read_settings)?,
        None => true,
    };
    let other_spelling = if has_pretty_urls { Handling::Redirect } else { Serve };
    let profile = Profile {
        extensions: &[".html", ".htm"],
        page: spellings(Serve, other_spelling, Serve),
        folder: spellings(other_spelling, Serve, Serve),
        winner: Winner::Page,
        reserved: Some("/.netlify/"),
        ..Profile::with_indexes(&["index.html", "index.htm"])
    };
    Ok(Responder::new(profile, rules, Netlify))
}

struct Netlify;

impl Quirks for Netlify {
    fn leaves_out(&self, site: &Site, file: FileId) -> Option<&'static str> {
        let path = site.path(file);
        if at_top(&path, &[REDIRECTS.name, HEADERS.name]) {
            return Some(READ_AS_SETTINGS);
        }
        (segments(&path).any(is_hidden) || at_any_depth(&path, &["__MACOSX"]))
            .then_some("Netlify leaves out `__MACOSX` and names that start with a dot")
    }
}

pub(super) fn read_redirects(reader: &mut RuleReader<'_>) {
    let text = reader.text;
    for fields in lines(text) {
        let draft = line(before_comment(&fields), reader);
        reader.add(Link::bare(text, fields[0]).span, draft);
    }
}

fn line<'a>(fields: &[&'a str], reader: &RuleReader<'a>) -> Result<RuleDraft<'a>, Skipped> {
    let from = fields[0];
    let rest = &fields[1..];
    // A status in place of the target passes the request on unchanged.
    let has_target = rest.first().is_none_or(|field| {
        !field.starts_with(|c: char| c.is_ascii_digit()) || field.contains('=')
    });
    let (parameters, to, after) =
        match rest.iter().position(|field: &&str| field.starts_with('/') || is_url(field)) {
            _ if !has_target => (&[][..], None, rest),
            Some(at) => (&rest[..at], Some(Link::bare(reader.text, rest[at])), &rest[at + 1..]),
            None => return dropped("it has no target that starts with `/` or `https://`"),
        };
    let status = after.first().and_then(|field| field.trim_end_matches('!').parse().ok());
    let forced = status.is_some() && after[0].ends_with('!');
    let conditions = pairs(&after[status.is_some() as usize..])?;
    let draft = rule(from, to, status, reader)?;
    let conditional = conditions.iter().any(|(key, _)| key != "Sign");
    Ok(RuleDraft { parameters: pairs(parameters)?, forced, conditional, ..draft })
}

/// What `_redirects` and `netlify.toml` have in common.
fn rule<'a>(
    from: &str,
    to: Option<Link<'a>>,
    status: Option<u16>,
    reader: &RuleReader<'_>,
) -> Result<RuleDraft<'a>, Skipped> {
    let action = Action::of_status(status.unwrap_or(301));
    let to = match (to, from.strip_suffix("/*")) {
        (Some(to), _) => to,
        (None, Some(folder)) if action == Action::Rewrite => {
            let href = format!("{folder}/:splat").into();
            Link { href, span: 0..0, syntax: Syntax::Plain, role: Role::Rewrite }
        }
        (None, _) => return dropped("it has no target that starts with `/` or `https://`"),
    };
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
    let pattern = DIALECT.pattern(&reader.site_path(path));
    // `/docs/* /docs/v2/:splat` does not apply to what is under `/docs/v2` already.
    let fixed_target = reader.site_path(to.href.trim_end_matches("/:splat"));
    let leads_into_itself = path.ends_with('*')
        && action != Action::Rewrite
        && to.href.starts_with('/')
        && pattern.may_match(&fixed_target)
        && pattern.matches(&fixed_target).is_some();
    let to = Some(to).filter(|to| !to.href.starts_with("/.netlify/"));
    Ok(RuleDraft {
        except_under: leads_into_itself.then_some(fixed_target),
        ..RuleDraft::new(pattern, to, action)
    })
}

#[derive(Deserialize)]
struct NetlifySettings {
    #[serde(default)]
    redirects: Vec<Spanned<RedirectTable>>,
    build: Option<toml::Value>,
}

#[derive(Deserialize)]
struct RedirectTable {
    #[serde(alias = "origin")]
    from: Option<Spanned<String>>,
    #[serde(alias = "destination")]
    to: Option<Spanned<String>>,
    status: Option<Status>,
    #[serde(default)]
    force: bool,
    #[serde(default, alias = "params", alias = "parameters")]
    query: BTreeMap<String, toml::Value>,
    #[serde(default)]
    conditions: toml::Table,
}

/// A number, with or without quotes.
#[derive(Deserialize)]
#[serde(try_from = "toml::Value")]
struct Status(u16);

impl TryFrom<toml::Value> for Status {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let number = text_of(value).trim_end_matches('!').parse();
        number.map(Self).or(Err("invalid type: `status` must be a number such as 301"))
    }
}

/// Returns whether Pretty URLs is on.
fn read_settings(reader: &mut RuleReader<'_>) -> Result<bool, String> {
    let settings: NetlifySettings = data::toml(reader.text)?;
    for redirect in settings.redirects {
        let table = redirect.span();
        let RedirectTable { from, to, status, force, query, conditions } = redirect.into_inner();
        let Some(from) = from else {
            reader.add(table, dropped("it needs both `from` and `to`"));
            continue;
        };
        let span = if to.is_some() { inside_quotes(&from) } else { table };
        let syntax = Syntax::Json;
        let role = Role::Reference;
        let to = to.map(|to| Link {
            span: inside_quotes(&to),
            href: to.into_inner().into(),
            syntax,
            role,
        });
        let draft = rule(from.get_ref(), to, status.map(|status| status.0), reader);
        let draft = draft.map(|draft| RuleDraft {
            parameters: query.into_iter().map(|(key, value)| (key, text_of(value))).collect(),
            forced: force,
            conditional: !conditions.is_empty(),
            ..draft
        });
        reader.add(span, draft);
    }
    Ok(settings.build.as_ref().and_then(pretty_urls).unwrap_or(true))
}

fn text_of(value: toml::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn inside_quotes(string: &Spanned<String>) -> std::ops::Range<usize> {
    string.span().start + 1..string.span().end - 1
}

fn is_hidden(name: &[u8]) -> bool {
    name.starts_with(b".") && name != b".well-known"
}

/// Reads fields such as `id=:id` and `Country=nz`.
fn pairs(fields: &[&str]) -> Result<Parameters, Skipped> {
    let pairs = fields.iter().map(|field| match field.split_once('=') {
        Some((key, value)) => Ok((key.to_owned(), value.to_owned())),
        None => dropped(format!("`{field}` is neither a status nor a `key=value` pair")),
    });
    pairs.collect()
}

fn pretty_urls(build: &toml::Value) -> Option<bool> {
    build.get("processing")?.get("html")?.get("pretty_urls")?.as_bool()
}
