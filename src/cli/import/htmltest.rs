//! `.htmltest.yml`.

use serde_json::Value;

use super::draft::{
    ALWAYS_SO, ANY_CERTIFICATE, ConfigDraft, HEADERS, NO_COUNTERPART, NOT_ABOUT_LINKS,
};
use super::{ForeignKeys, texts};
use crate::extract::config::as_flag;
use crate::model::IgnoreSyntax;

pub(super) fn add_config(draft: &mut ConfigDraft, keys: &ForeignKeys) -> Result<(), String> {
    if !keys.is_empty() && !keys.keys().any(|key| key.starts_with(char::is_uppercase)) {
        return Err("this is no config of htmltest; docs/switching.md has the counterparts of a workflow's flags".to_owned());
    }
    draft.set_external("enabled", keys.get("CheckExternal").and_then(as_flag).unwrap_or(true));
    for (key, value) in keys {
        add_key(draft, key, value);
    }
    Ok(())
}

fn add_key(draft: &mut ConfigDraft, key: &str, value: &Value) {
    match (key, value.as_str(), as_flag(value)) {
        ("CheckExternal", ..) => {}
        ("DirectoryPath", Some(folder), _) => draft.set("root", folder),
        ("DirectoryIndex", Some(name), _) => draft.set("index", vec![name]),
        ("IgnoreURLs", ..) => {
            texts(value)
                .iter()
                .for_each(|regex| draft.ignore_regex(regex, IgnoreSyntax::RegexAsWritten));
        }
        // These are whole links, and no patterns.
        ("IgnoreInternalURLs", ..) => {
            for link in texts(value) {
                draft.ignore_regex(
                    &format!("^{}$", fancy_regex::escape(&link)),
                    IgnoreSyntax::RegexAsWritten,
                );
            }
        }
        ("IgnoreDirs", ..) => {
            for regex in texts(value) {
                draft.exclude_folder_regex(key, &regex);
            }
        }
        ("CheckInternal", _, Some(false)) => draft.ignore_glob("/*"),
        ("CheckInternalHash", _, Some(false)) => draft.set_level("missing-fragment", "off"),
        ("EnforceHTTPS", _, Some(true)) => draft.set_level("insecure-link", "error"),
        ("IgnoreExternalBrokenLinks", _, Some(true)) => draft.set_level("dead-external", "warn"),
        ("ExternalTimeout", ..) => draft.copy_duration(key, value, "timeout"),
        ("CacheExpires", ..) => {
            draft.set_external("cache", ".linkproof-cache.json");
            draft.copy_duration(key, value, "cache-max-age");
        }
        ("CheckInternal" | "CheckInternalHash", _, Some(true))
        | ("EnforceHTTPS" | "IgnoreExternalBrokenLinks" | "IgnoreSSLVerify", _, Some(false)) => {}
        _ => draft.leave_out(key, why_left_out(key)),
    }
}

fn why_left_out(key: &str) -> &'static str {
    match key {
        "IgnoreSSLVerify" => ANY_CERTIFICATE,
        "HTTPHeaders" => HEADERS,
        "IgnoreTagAttribute" => "write data-linkproof-ignore",
        "FilePath" => "name the file on the command line",
        "CheckDoctype" | "EnforceHTML5" | "CheckFavicon" | "IgnoreAltMissing"
        | "IgnoreAltEmpty" => NOT_ABOUT_LINKS,
        "CheckAnchors" | "CheckLinks" | "CheckImages" | "CheckScripts" | "CheckMeta"
        | "CheckGeneric" | "CheckMetaRefresh" => "every kind of link is checked",
        "IgnoreDirectoryMissingTrailingSlash"
        | "IgnoreInternalEmptyHash"
        | "IgnoreEmptyHref"
        | "TestFilesConcurrently"
        | "DocumentConcurrencyLimit"
        | "HTTPConcurrencyLimit" => ALWAYS_SO,
        _ => NO_COUNTERPART,
    }
}
