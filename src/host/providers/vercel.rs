//! Vercel, with `vercel.json`.

use std::path::{Path, PathBuf};

use jsonc_parser::ast::Object;

use crate::Error;
use crate::extract::config::Config;
use crate::extract::{Role, json_link, json_objects};
use crate::host::answer::Hop;
use crate::host::config_file::{HostConfigFile, below, project_folder};
use crate::host::functions::FunctionRoutes;
use crate::host::lookup::{self, FileLookup, usual_address};
use crate::host::profile::Handling::{Miss, Serve};
use crate::host::profile::{Profile, spellings};
use crate::host::responder::{Quirks, Responder};
use crate::host::rules::file::{Skipped, dropped, unevaluated};
use crate::host::rules::json::{self, UrlStyle, read_rules, url_style};
use crate::host::rules::pattern::{Pattern, PatternBuilder, leading_name};
use crate::host::rules::reader::{RuleDraft, RuleReader, Unbound};
use crate::host::rules::rule::Action;
use crate::host::rules::set::RuleSet;
use crate::host::setup::{HostSetup, Provider};
use crate::host::unpublished::at_top;
use crate::model::Notice;
use crate::site::{FileId, ProjectFiles, Site, split_name};

const SETTINGS: HostConfigFile =
    HostConfigFile::of_project("vercel.json", published_folders).with_rules();

pub(super) const PROVIDER: Provider = Provider {
    evidence: |site| SETTINGS.name_if_it_holds(site, ""),
    config_files: &[SETTINGS],
    redirect_advice: |from, to| json::redirect_advice(SETTINGS.name, from, to),
    clean_url_advice: Some(json::CLEAN_URL_ADVICE),
    ..Provider::new("Vercel", load)
};

fn published_folders(config: &Config, project: &Path, _: ProjectFiles<'_>) -> Vec<PathBuf> {
    Vec::from_iter(config.text("outputDirectory").map(|folder| below(project, folder)))
}

fn load(setup: &mut HostSetup<'_>) -> Result<Responder, Error> {
    let mut rules = RuleSet::default();
    let config = SETTINGS.find(setup.site);
    let api = project_folder(setup.site, config.as_deref()).join("api");
    let functions = FunctionRoutes::in_folder(setup.site.project_files(), &api, &["api"]);
    let style = match config {
        Some(path) => setup.read_rules(path, &mut rules, read)?,
        None => UrlStyle::default(),
    };
    let mut targets = setup.rule_files.iter().flat_map(|file| &file.links);
    if style.clean
        && targets.any(|to| {
            to.role == Role::Rewrite && to.href.starts_with('/') && to.href.ends_with(".html")
        })
    {
        setup.notices.push(Notice::RewriteToHtml { file: SETTINGS.name });
    }
    let clean_url = if style.clean { Serve } else { Miss };
    let profile = Profile {
        any_index: true,
        page: spellings(clean_url, clean_url, Serve),
        folder: spellings(Serve, Serve, Serve),
        reserved: Some("/_vercel/"),
        ..Profile::with_indexes(&["index.html"])
    };
    Ok(Responder::new(profile, rules, Vercel { style, functions }))
}

struct Vercel {
    style: UrlStyle,
    functions: FunctionRoutes,
}

impl Quirks for Vercel {
    fn intercept(&self, _: &Profile, _: &Site, path: &[u8], _: &str) -> Option<Hop> {
        restyle(self.style, path).map(Hop::respell)
    }

    /// With `cleanUrls` a page is deployed without its `.html`, so not even a rewrite finds it there.
    fn find(&self, profile: &Profile, site: &Site, path: &[u8]) -> FileLookup {
        if self.style.clean && path.ends_with(b".html") {
            return FileLookup::Nothing;
        }
        if self.functions.answer(path) {
            FileLookup::Opaque
        } else {
            lookup::find(profile, site, path)
        }
    }

    fn rewrites_fall_through(&self) -> bool {
        true
    }

    fn address_of(&self, _: &Profile, site: &Site, file: FileId) -> Vec<u8> {
        let path = site.path(file);
        if self.style.trailing_slash.is_none() || self.is_error_page(&path) {
            return path;
        }
        restyle(self.style, &usual_address(site, file)).unwrap_or(path)
    }
}

/// Where Vercel sends a path before it looks at rules or files, if anywhere.
fn restyle(style: UrlStyle, path: &[u8]) -> Option<Vec<u8>> {
    let mut styled = path.to_vec();
    styled.dedup_by(|a, b| *a == b'/' && *b == b'/');
    let mut bare = styled.strip_suffix(b"/").unwrap_or(&styled);
    let mut slash = bare.len() < styled.len();
    if style.clean {
        let page = bare.strip_suffix(b".html").unwrap_or(bare);
        let page = page.strip_suffix(b"/index").unwrap_or(page);
        if page.len() < bare.len() {
            slash = style.trailing_slash == Some(true);
        }
        bare = page;
    }
    let name = split_name(bare).1;
    slash = match (style.trailing_slash, name.iter().rposition(|&byte| byte == b'.')) {
        (None, _) => slash,
        (Some(false), _) => false,
        _ if at_top(bare, &[".well-known"]) => slash,
        (Some(true), None) => true,
        // `/v1.2/` looks like a file's name and loses its slash. `/v1.2-beta/` stays as it is asked for.
        (Some(true), Some(dot)) => slash && !(dot > 0 && is_word(&name[dot + 1..])),
    };
    let styled = [bare, if slash || bare.is_empty() { b"/" } else { b"" }].concat();
    (styled != path).then_some(styled)
}

fn read(reader: &mut RuleReader<'_>) -> Result<UrlStyle, String> {
    let text = reader.text;
    let settings = &json::settings(text)?;
    let style = url_style(text, settings)?;
    reader.unbound = Unbound::IsAnError;
    read_rules(text, settings, reader, |rule, action, reader| {
        draft(text, rule, action, style, reader)
    })?;
    // With `builds`, a route names the build's sources, and not the files that are served.
    let unread: &[&str] = if settings.get("builds").is_some() {
        &["routes", "bulkRedirectsPath"]
    } else {
        read_routes(text, settings, reader);
        &["bulkRedirectsPath"]
    };
    for key in unread {
        if let Some(other) = settings.get(key) {
            let reason = format!("linkproof does not read this `{key}`");
            reader.add(other.range.start..other.range.end, unevaluated(reason));
        }
    }
    Ok(style)
}

/// Reads `routes`, the older form of redirects and rewrites.
fn read_routes(text: &str, settings: &Object<'_>, reader: &mut RuleReader<'_>) {
    let mut is_before_files = true;
    for route in json_objects(settings, "routes") {
        match route.get_string("handle").map(|phase| &*phase.value) {
            Some("filesystem") => is_before_files = false,
            // The routes of the other phases apply only once a request has hit or missed.
            Some(_) => return,
            None => {}
        }
        let Some(source) = route.get_string("src") else { continue };
        if let Some(draft) = route_draft(text, route, &source.value).transpose() {
            let draft = draft.map(|draft| RuleDraft {
                forced: is_before_files && draft.action == Action::Redirect,
                ..draft
            });
            reader.add(source.range.start + 1..source.range.end - 1, draft);
        }
    }
}

/// `None` for a route that only sets headers.
fn route_draft<'a>(
    text: &'a str,
    route: &Object<'a>,
    source: &str,
) -> Result<Option<RuleDraft<'a>>, Skipped> {
    let status = route.get_number("status").and_then(|code| code.value.parse().ok());
    let action = Action::of_status(status.unwrap_or(200));
    let headers = route.get_object("headers");
    let location = headers.and_then(|it| it.get_string("Location").or(it.get_string("location")));
    let to = location.or(route.get_string("dest"));
    let goes_on = route.get_boolean("continue").is_some_and(|flag| flag.value);
    if goes_on || to.is_none() && !matches!(action, Action::Refuse(_)) {
        return Ok(None);
    }
    let pattern = Pattern::from_regex(source).or_else(unevaluated)?;
    // A function answers below `/api`, and `$name` is a group that destinations here cannot fill in.
    let to = to.filter(|to| {
        !to.value.trim_start_matches('/').starts_with("api") && !source.contains("(?<")
    });
    let to = to.map(|to| json_link(text, to, Role::Reference));
    let conditional = ["has", "missing", "methods"].iter().any(|key| route.get(key).is_some());
    Ok(Some(RuleDraft { conditional, ..RuleDraft::new(pattern, to, action) }))
}

fn draft<'a>(
    text: &'a str,
    rule: &Object<'a>,
    action: Action,
    style: UrlStyle,
    reader: &RuleReader<'_>,
) -> Result<RuleDraft<'a>, Skipped> {
    let (Some(source), Some(to)) = (rule.get_string("source"), rule.get_string("destination"))
    else {
        return dropped("it needs both `source` and `destination`");
    };
    if rule.get("permanent").is_some() && rule.get("statusCode").is_some() {
        return dropped("it has both `permanent` and `statusCode`");
    }
    let pattern = pattern(&reader.site_path(&source.value))?;
    if pattern
        .literal
        .as_ref()
        .is_some_and(|path: &String| restyle(style, path.as_bytes()).is_some())
    {
        return dropped(
            "`cleanUrls` or `trailingSlash` redirects its source first, so it never matches",
        );
    }
    let status = rule.get_number("statusCode").and_then(|code| code.value.parse().ok());
    let conditional = rule.get("has").is_some() || rule.get("missing").is_some();
    // `has` can bind names too, and a rewrite to `/api` runs a function.
    let is_opaque =
        conditional && to.value.contains(':') || to.value.split(['/', '?']).nth(1) == Some("api");
    let to = Some(json_link(text, to, Role::Reference));
    let to = to.filter(|_| !(is_opaque && (conditional || action == Action::Rewrite)));
    let action = status.filter(|&code| code >= 400).map_or(action, Action::Refuse);
    Ok(RuleDraft { conditional, ..RuleDraft::new(pattern, to, action) })
}

/// The syntax of path-to-regexp 6.
pub(super) fn pattern(source: &str) -> Result<Pattern, Skipped> {
    let mut builder = PatternBuilder::default();
    let mut rest = source;
    while let Some(c) = rest.chars().next() {
        let prefix = if matches!(c, '/' | '.') { &rest[..1] } else { "" };
        if rest[prefix.len()..].starts_with([':', '(']) {
            rest = parameter(&rest[prefix.len()..], &fancy_regex::escape(prefix), &mut builder)?;
            continue;
        }
        let mut chars = rest.chars();
        match chars.next() {
            Some('{' | '}') => return unevaluated("its source has a `{…}` group"),
            Some('*' | '+' | '?') => return dropped(format!("`{c}` must follow a parameter")),
            Some('\\') => chars.next().into_iter().for_each(|escaped| builder.text(escaped)),
            _ => builder.text(c),
        }
        rest = chars.as_str();
    }
    let pattern = builder.finish(source, None);
    let is_simple = !source.replace("(.*)", "").contains('(');
    if is_simple { Ok(pattern) } else { pattern.compiled().or_else(unevaluated) }
}

/// Reads `:name`, `(regex)` or both, and a modifier. Returns what follows.
fn parameter<'a>(
    text: &'a str,
    prefix: &str,
    builder: &mut PatternBuilder,
) -> Result<&'a str, Skipped> {
    let name = text.strip_prefix(':').map(leading_name);
    if name == Some("") {
        return dropped("a `:` in its source has no name");
    }
    let mut rest = &text[name.map_or(0, |name| name.len() + 1)..];
    let mut one = "[^/]+?";
    if rest.starts_with('(') {
        let Some(end) = closing_parenthesis(rest) else { return dropped("a `(` is not closed") };
        (one, rest) = (&rest[1..end], &rest[end + 1..]);
    }
    let modifier = rest.chars().next().filter(|c| matches!(c, '?' | '*' | '+'));
    builder.regex(&format!("(?:{prefix}"));
    match modifier {
        Some('*' | '+') => {
            builder.capture(name.unwrap_or_default(), &format!("(?:{one})(?:{prefix}(?:{one}))*"))
        }
        _ => builder.capture(name.unwrap_or_default(), one),
    }
    builder.regex(if matches!(modifier, Some('?' | '*')) { ")?" } else { ")" });
    Ok(&rest[modifier.is_some() as usize..])
}

fn closing_parenthesis(text: &str) -> Option<usize> {
    let mut depth = 0;
    let mut escaped = false;
    text.bytes().position(|byte| {
        match byte {
            b'(' if !escaped => depth += 1,
            b')' if !escaped => depth -= 1,
            _ => {}
        }
        escaped = byte == b'\\' && !escaped;
        depth == 0
    })
}

fn is_word(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(|&it| it.is_ascii_alphanumeric() || it == b'_')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parameters_take_their_modifiers_and_expressions() {
        for (source, path, wanted) in [
            ("/a/:rest*", "/a", Some("")),
            ("/a/:rest*", "/a/b/c", Some("b/c")),
            ("/a/:rest+", "/a", None),
            ("/a/:one", "/a/b/", None),
            (r"/:id(\d+).:ext?", "/12", Some("12 ")),
            ("/((?!api/).*)", "/api/x", None),
        ] {
            let found = pattern(source).ok().unwrap().matches(path).map(|all| all.join(" "));
            assert_eq!(found.as_deref(), wanted, "{source} {path}");
        }
    }
}
