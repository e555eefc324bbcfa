//! `lychee.toml` and `.lycheeignore`.

use serde_json::Value;

use super::draft::{ALWAYS_SO, ANY_CERTIFICATE, ConfigDraft, HEADERS, NO_COUNTERPART, REWRITES};
use super::{ForeignKeys, patterns, texts};
use crate::model::IgnoreSyntax;

/// Each line is a regular expression, unless it is empty or starts with `#`.
pub(super) fn add_ignore_file(draft: &mut ConfigDraft, text: &str) {
    for line in
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        draft.ignore_regex(line, IgnoreSyntax::Regex);
    }
}

pub(super) fn add_config(draft: &mut ConfigDraft, keys: &ForeignKeys) -> Result<(), String> {
    if ["package", "workspace", "project", "tool", "external"]
        .iter()
        .any(|key| keys.contains_key(*key))
    {
        return Err("this is no config of lychee".to_owned());
    }
    draft.set_external("enabled", keys.get("offline") != Some(&Value::Bool(true)));
    let excludes = keys.get("exclude").map(texts).unwrap_or_default();
    add_url_patterns(draft, &excludes, &keys.get("include").map(texts).unwrap_or_default());
    for (key, value) in keys {
        add_key(draft, key, value);
    }
    Ok(())
}

/// An include beats every exclude. With no exclude, only what is included is checked.
fn add_url_patterns(draft: &mut ConfigDraft, excludes: &[String], includes: &[String]) {
    if includes.is_empty() {
        return excludes.iter().for_each(|regex| draft.ignore_regex(regex, IgnoreSyntax::Regex));
    }
    let not_included = format!("^(?!.*(?:{}))", includes.join("|"));
    if !excludes.is_empty()
        && !excludes.iter().any(|regex| matches!(regex.as_str(), "" | ".*" | ".+"))
    {
        for regex in excludes {
            draft.ignore_regex(&format!("{not_included}.*?(?:{regex})"), IgnoreSyntax::Regex);
        }
        return;
    }
    match includes.iter().map(|regex| patterns::glob_for(regex)).collect::<Option<Vec<_>>>() {
        Some(globs) => draft.set_external("only", globs),
        None => draft.ignore_regex(&format!("{not_included}https?://"), IgnoreSyntax::Regex),
    }
}

fn add_key(draft: &mut ConfigDraft, key: &str, value: &Value) {
    let is_off = *value == Value::Bool(false)
        || value == "none"
        || value.as_array().is_some_and(Vec::is_empty);
    match (key, value) {
        ("exclude" | "include" | "offline", _) => {}
        _ if is_off => {}
        ("accept", _) => draft.accept(key, &texts(value)),
        ("exclude_path", _) => {
            texts(value).iter().for_each(|regex| draft.exclude_regex(key, regex))
        }
        ("base" | "base_url", Value::String(url)) if url.starts_with("http") => {
            draft.set("base-url", url.as_str())
        }
        ("root_dir", Value::String(folder)) => {
            draft.leave_out(
                key,
                &format!("name the site's folder, as in `linkproof {folder}`, or set root"),
            );
        }
        ("index_files", _) => draft.set("index", texts(value)),
        ("fallback_extensions", _) if texts(value).iter().any(|it| it == "html") => {
            draft.set("clean-urls", true)
        }
        ("require_https", _) => draft.set_level("insecure-link", "error"),
        ("exclude_all_private" | "exclude_loopback", _) => draft.set_level("localhost-link", "off"),
        ("include_fragments", _) => draft.set_external("fragments", true),
        ("include_verbatim", _) => draft.set_external("code", true),
        ("cache", _) => draft.set_external("cache", ".linkproof-cache.json"),
        ("max_cache_age", _) => draft.copy_duration(key, value, "cache-max-age"),
        ("timeout", _) => draft.copy_duration(key, value, "timeout"),
        ("max_retries", _) => draft.copy_count(key, value, "retries", 0..=255),
        ("host_concurrency", _) => draft.copy_count(key, value, "per-host", 1..=128),
        // This limit is for all hosts together, so it matters only if it is below that for one.
        ("max_concurrency", _) if value.as_i64().is_some_and(|count| count < 4) => {
            draft.copy_count(key, value, "per-host", 1..=3);
        }
        ("host_request_interval", Value::String(text)) => match humantime::parse_duration(text) {
            Ok(interval) if !interval.is_zero() => {
                draft.set_external("rate", 1.0 / interval.as_secs_f64())
            }
            _ => draft.leave_out(key, ALWAYS_SO),
        },
        ("user_agent", Value::String(agent)) => draft.set_external("user-agent", agent.as_str()),
        ("max_redirects", _) if *value == 0 => draft.set_level("redirected-link", "error"),
        _ => draft.leave_out(key, why_left_out(key)),
    }
}

fn why_left_out(key: &str) -> &'static str {
    match key {
        "insecure" => ANY_CERTIFICATE,
        "header" | "headers" | "basic_auth" => HEADERS,
        "remap" | "base" | "base_url" => REWRITES,
        "github_token" => "set the environment variable GITHUB_TOKEN",
        "format" | "output" | "mode" | "verbose" | "no_progress" => {
            "see --format, --output, --quiet and --verbose"
        }
        "max_concurrency" | "retry_wait_time" | "hosts" => {
            "each host is paced by its answers; see [external] per-host and rate"
        }
        "extensions" => "name the files with a glob, as in `linkproof '**/*.rs'`",
        "exclude_private" | "exclude_link_local" => {
            "private addresses are never asked, and count as unverified"
        }
        "exclude_mail"
        | "max_redirects"
        | "method"
        | "scheme"
        | "threads"
        | "hidden"
        | "cache_exclude_status" => ALWAYS_SO,
        _ => NO_COUNTERPART,
    }
}
