//! SARIF 2.1.0, within the limits of GitHub's code scanning.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::invisible::revealed;
use super::view::advice;
use super::{View, escape};
use crate::model::encode_path;
use crate::model::wording::count;
use crate::{Finding, Rule};

/// GitHub rejects a run that has more.
const MOST_RESULTS: usize = 25_000;

fn rule(rule: Rule) -> Value {
    let summary = json!({ "text": rule.summary() });
    json!({
        "id": rule.name(),
        "shortDescription": summary,
        "fullDescription": summary,
        "help": summary,
        "defaultConfiguration": { "level": rule.default_level().map_or("note", |level| level.name()) },
    })
}

/// SARIF reads `[text](target)` as a link and `{0}` as a placeholder.
fn message(text: &str) -> Value {
    let text = revealed(text).replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}

/// A file on another drive than the repository has no relative path, and gets a `file:` URL.
fn uri(path: &str) -> String {
    match url::Url::from_file_path(path) {
        Ok(url) => url.into(),
        Err(()) => encode_path(path.as_bytes()).replace(':', "%3A"),
    }
}

fn result(view: &View<'_>, finding: &Finding, fingerprint: &str) -> Value {
    let location = view.locate(finding, &view.repository);
    let (line, column) = location.line_and_column();
    json!({
        "ruleId": finding.rule().name(),
        "ruleIndex": finding.rule() as usize,
        "level": finding.severity.name(),
        "message": message(&advice(finding)),
        "locations": [{ "physicalLocation": {
            "artifactLocation": { "uri": uri(&location.path) },
            "region": { "startLine": line, "startColumn": column, "endLine": line, "endColumn": location.end_column() },
        } }],
        // GitHub computes `primaryLocationLineHash` itself, and warns about any other value.
        "partialFingerprints": { "linkproof/v1": fingerprint },
    })
}

pub(super) fn write(out: &mut dyn Write, view: &View<'_>) -> io::Result<()> {
    let mut findings: Vec<_> = view.fingerprinted().collect();
    let failures = view
        .report
        .failures
        .iter()
        .map(|failure| ("error", view.describe(failure, &view.repository)));
    let mut notifications: Vec<_> = failures.collect();
    if findings.len() > MOST_RESULTS {
        let left_out = count(findings.len() - MOST_RESULTS, "finding");
        notifications
            .push(("warning", format!("{left_out} left out, as code scanning takes no more")));
        findings.sort_by_key(|(finding, _)| finding.severity);
        findings.truncate(MOST_RESULTS);
    }
    notifications.extend(view.unchecked_links().map(|text| ("note", text)));
    notifications.extend(view.old_findings().map(|text| ("note", text)));
    let notifications = notifications
        .iter()
        .map(|(level, text)| json!({ "level": level, "message": message(text) }));
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "linkproof",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Vec::from_iter(Rule::ALL.iter().copied().map(rule)),
            } },
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": view.report.failures.is_empty(),
                "toolExecutionNotifications": Vec::from_iter(notifications),
            }],
            "results": Vec::from_iter(findings.iter().map(|(finding, fingerprint)| result(view, finding, fingerprint))),
        }],
    });
    escape::json(out, &log)?;
    writeln!(out)
}

#[cfg(test)]
mod tests {
    use super::uri;

    #[test]
    fn only_an_absolute_path_has_a_scheme() {
        assert_eq!(uri("part:1/a b.html"), "part%3A1/a%20b.html");
        if cfg!(windows) {
            assert_eq!(uri("D:/my site/a.html"), "file:///D:/my%20site/a.html");
        } else {
            assert_eq!(uri("/my site/a.html"), "file:///my%20site/a.html");
        }
    }
}
