//! The JSON config of markdown-link-check.

use serde_json::Value;

use super::draft::{ALWAYS_SO, ConfigDraft, HEADERS, NO_COUNTERPART, REWRITES};
use super::{ForeignKeys, texts};
use crate::model::IgnoreSyntax;

const KEYS: [&str; 9] = [
    "ignorePatterns",
    "replacementPatterns",
    "httpHeaders",
    "timeout",
    "retryOn429",
    "retryCount",
    "fallbackRetryDelay",
    "aliveStatusCodes",
    "projectBaseUrl",
];

pub(super) fn add_config(draft: &mut ConfigDraft, keys: &ForeignKeys) -> Result<(), String> {
    if !keys.is_empty() && !KEYS.iter().any(|key| keys.contains_key(*key)) {
        return Err("this is no config of markdown-link-check".to_owned());
    }
    draft.set("markdown", true);
    draft.set_external("enabled", true);
    for (key, value) in keys {
        match key.as_str() {
            "ignorePatterns" => {
                for regex in items(value).iter().flat_map(|entry| texts(&entry["pattern"])) {
                    draft.ignore_regex(&regex, IgnoreSyntax::RegexAsWritten);
                }
            }
            "aliveStatusCodes" => draft.accept(key, &texts(value)),
            "timeout" => draft.copy_duration(key, value, "timeout"),
            "retryCount" => draft.copy_count(key, value, "retries", 0..=255),
            "replacementPatterns" if items(value).iter().all(starts_paths_at_root) => {
                draft.leave_out(
                    key,
                    "a path that starts with / already starts at the repository's root",
                );
            }
            "replacementPatterns" => draft.leave_out(key, REWRITES),
            "httpHeaders" => draft.leave_out(key, HEADERS),
            "retryOn429" | "fallbackRetryDelay" => draft.leave_out(key, ALWAYS_SO),
            _ => draft.leave_out(key, NO_COUNTERPART),
        }
    }
    Ok(())
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn starts_paths_at_root(replacement: &Value) -> bool {
    replacement["pattern"] == "^/" && replacement["replacement"] == "{{BASEURL}}/"
}
