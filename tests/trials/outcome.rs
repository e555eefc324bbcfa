//! Compares what a run did with what its trial expects. Each error describes the difference.

use std::process::ExitStatus;

use fancy_regex::Regex;
use globset::Glob;
use serde::Deserialize;

use crate::Trial;
use crate::sandbox::{Files, unpack};

#[derive(Deserialize)]
struct JsonReport {
    findings: Vec<JsonFinding>,
}

#[derive(Deserialize)]
struct JsonFinding {
    rule: String,
    file: String,
    suggestion: Option<String>,
    source: Option<JsonSource>,
}

#[derive(Deserialize)]
struct JsonSource {
    file: String,
    line: u64,
}

pub(crate) fn check_report(trial: &Trial, stdout: &[u8]) -> Result<(), String> {
    let Some(expected) = &trial.findings else {
        if trial.suggests.is_empty() && trial.sources.is_none() {
            return Ok(());
        }
        return Err("`suggests` and `sources` are checked only with `findings`".to_owned());
    };
    let JsonReport { findings } =
        serde_json::from_slice(stdout).map_err(|error| format!("no report: {error}"))?;
    let found = findings.iter().map(|finding| format!("{} {}", finding.rule, finding.file));
    check_same_items("findings", found.collect(), expected.clone())?;

    let suggestions: Vec<_> = findings.iter().flat_map(|finding| &finding.suggestion).collect();
    if let Some(missing) = trial.suggests.iter().find(|text| !suggestions.contains(text)) {
        return Err(format!("suggested {suggestions:?}, not {missing:?}"));
    }

    let Some(expected) = &trial.sources else { return Ok(()) };
    let sources = findings.iter().flat_map(|finding| &finding.source);
    let places = sources.map(|source| format!("{}:{}", source.file, source.line));
    check_same_items("sources", places.collect(), expected.clone())
}

fn check_same_items(
    key: &str,
    mut found: Vec<String>,
    mut expected: Vec<String>,
) -> Result<(), String> {
    found.sort();
    expected.sort();
    if found == expected { Ok(()) } else { Err(format!("{key} are {found:?}, not {expected:?}")) }
}

pub(crate) fn check_status(trial: &Trial, status: ExitStatus) -> Result<(), String> {
    if status.code() == Some(trial.exit) {
        return Ok(());
    }
    Err(format!("{status}, not {}", trial.exit))
}

pub(crate) fn check_text(trial: &Trial, printed: &str) -> Result<(), String> {
    for pattern in &trial.says {
        if !Regex::new(pattern).unwrap().is_match(printed).unwrap() {
            return Err(format!("the output does not match `{pattern}`"));
        }
    }
    Ok(())
}

pub(crate) fn check_files(trial: &Trial, before: Files, after: &Files) -> Result<(), String> {
    let mut expected = before;
    expected.retain(|name, _| !trial.gone.contains(name));
    expected.extend(unpack(&trial.then));
    for name in expected.keys().chain(after.keys()) {
        if expected.get(name) != after.get(name) && !may_change(trial, name) {
            let found = describe(after, name);
            return Err(format!("{name} is {found}, not {}", describe(&expected, name)));
        }
    }
    Ok(())
}

fn may_change(trial: &Trial, name: &str) -> bool {
    trial.writes.iter().any(|glob| Glob::new(glob).unwrap().compile_matcher().is_match(name))
}

fn describe(files: &Files, name: &str) -> String {
    match files.get(name) {
        Some(content) => format!("`{:.600}`", String::from_utf8_lossy(content)),
        None => "absent".to_owned(),
    }
}
