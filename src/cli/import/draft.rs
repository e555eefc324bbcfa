//! The config that an import builds up, and its text.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde_json::Value;

use super::patterns;
use crate::cli::statuses;
use crate::model::IgnoreSyntax;

/// Reasons why a key is left out, which several checkers share.
pub(super) const ALWAYS_SO: &str = "linkproof needs no setting for this";
pub(super) const NOT_ABOUT_LINKS: &str = "linkproof checks only links";
pub(super) const NO_COUNTERPART: &str = "there is no counterpart";
pub(super) const HEADERS: &str = "put each value in an environment variable, name that in [external.headers.\"HOST\"], and pass --config";
pub(super) const ANY_CERTIFICATE: &str = "list the hosts in [external] insecure, and pass --config";
pub(super) const REWRITES: &str =
    "base-url or mount checks an address on disk, and an ignore skips links or anchors";

/// Each value is kept as TOML text.
#[derive(Default)]
pub(super) struct ConfigDraft {
    top: BTreeMap<&'static str, String>,
    ignore: Vec<String>,
    exclude: Vec<String>,
    rules: BTreeMap<&'static str, String>,
    external: BTreeMap<&'static str, String>,
    accept: BTreeSet<u16>,
    left_out: Vec<String>,
}

impl ConfigDraft {
    pub(super) fn set(&mut self, key: &'static str, value: impl Into<toml::Value>) {
        self.top.insert(key, value.into().to_string());
    }

    pub(super) fn set_external(&mut self, key: &'static str, value: impl Into<toml::Value>) {
        self.external.insert(key, value.into().to_string());
    }

    pub(super) fn set_level(&mut self, rule: &'static str, level: &str) {
        self.rules.insert(rule, quoted(level));
    }

    /// Names a key in a comment. Its value is not shown, since it may be a secret.
    pub(super) fn leave_out(&mut self, key: &str, reason: &str) {
        self.left_out.push(format!("{key}: {reason}.").replace(char::is_control, " "));
    }

    /// Takes over a whole number, if it lies in the range that the `[external]` key allows.
    pub(super) fn copy_count(
        &mut self,
        key: &str,
        value: &Value,
        own_key: &'static str,
        allowed: std::ops::RangeInclusive<i64>,
    ) {
        match value.as_i64().filter(|count| allowed.contains(count)) {
            Some(count) => self.set_external(own_key, count),
            None => self.leave_out(key, "its number is out of range"),
        }
    }

    /// Takes over seconds, or text such as `20s`.
    pub(super) fn copy_duration(&mut self, key: &str, value: &Value, own_key: &'static str) {
        match (value.as_i64(), value.as_str()) {
            (Some(seconds @ 0..), _) => self.set_external(own_key, seconds),
            (_, Some(text)) if humantime::parse_duration(text).is_ok() => {
                self.set_external(own_key, text)
            }
            _ => self.leave_out(key, "its duration could not be read"),
        }
    }

    pub(super) fn ignore_glob(&mut self, glob: &str) {
        self.ignore.push(quoted(glob));
    }

    pub(super) fn ignore_regex(&mut self, regex: &str, syntax: IgnoreSyntax) {
        if fancy_regex::Regex::new(regex).is_err() {
            return self
                .leave_out(&format!("`{regex}`"), "this regular expression could not be read");
        }
        if regex.trim_start_matches('^').starts_with("file:") {
            return self.leave_out(
                &format!("`{regex}`"),
                "a local link resolves to a path such as /docs/a.md, so ignore that",
            );
        }
        let more = if syntax == IgnoreSyntax::RegexAsWritten { ", as-written = true" } else { "" };
        self.ignore.push(format!("{{ regex = {}{more} }}", quoted(regex)));
    }

    /// `regex` is searched in the paths of files.
    pub(super) fn exclude_regex(&mut self, key: &str, regex: &str) {
        match patterns::glob_for(regex) {
            Some(glob) => self.exclude.push(quoted(&glob)),
            None => self.leave_out(&format!("{key} `{regex}`"), "write it as a glob in exclude"),
        }
    }

    /// `regex` is searched in the paths of folders, so `lib` does not cover the page `library.html`.
    pub(super) fn exclude_folder_regex(&mut self, key: &str, regex: &str) {
        match patterns::glob_for(regex) {
            Some(glob) if glob.ends_with('/') || glob.ends_with("/*") => {
                self.exclude.push(quoted(&glob))
            }
            Some(glob) => self.exclude.push(quoted(&format!("{glob}/"))),
            None => self.leave_out(&format!("{key} `{regex}`"), "write it as a glob in exclude"),
        }
    }

    /// `ranges` are statuses and ranges of them, also several to an item with commas between them.
    pub(super) fn accept(&mut self, key: &str, ranges: &[String]) {
        for range in ranges.iter().flat_map(|item| item.split(',')) {
            match statuses::parse_range(range) {
                // A success needs no entry, and to accept a redirect would leave its target unchecked.
                Ok(range) => self.accept.extend(range.filter(|&status| status >= 400)),
                Err(cause) => self.leave_out(key, &cause),
            }
        }
    }

    fn accepted_ranges(&self) -> Vec<String> {
        let statuses = Vec::from_iter(self.accept.iter().copied());
        let runs = statuses.chunk_by(|a, b| a + 1 == *b).flat_map(|run| match run {
            [first, _, .., last] => vec![format!("\"{first}..={last}\"")],
            few => few.iter().map(u16::to_string).collect(),
        });
        runs.collect()
    }
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

impl fmt::Display for ConfigDraft {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.left_out.is_empty() {
            writeln!(out, "# Not taken over:")?;
            self.left_out.iter().try_for_each(|line| writeln!(out, "# - {line}"))?;
            writeln!(out)?;
        }
        write_keys(out, &self.top)?;
        for (key, items) in [("exclude", &self.exclude), ("ignore", &self.ignore)] {
            if !items.is_empty() {
                writeln!(out, "{key} = [\n  {},\n]", items.join(",\n  "))?;
            }
        }
        let mut external = self.external.clone();
        if !self.accept.is_empty() {
            external.insert("accept", format!("[{}]", self.accepted_ranges().join(", ")));
        }
        for (name, table) in [("rules", &self.rules), ("external", &external)] {
            if !table.is_empty() {
                writeln!(out, "\n[{name}]")?;
                write_keys(out, table)?;
            }
        }
        Ok(())
    }
}

fn write_keys(out: &mut fmt::Formatter<'_>, keys: &BTreeMap<&str, String>) -> fmt::Result {
    keys.iter().try_for_each(|(key, value)| writeln!(out, "{key} = {value}"))
}
