//! GitLab's Code Quality report.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::View;
use super::escape::json_lines;
use super::view::{advice, fingerprint};
use crate::{Rule, Severity};

fn entry(
    check: &str,
    severity: &str,
    description: &str,
    fingerprint: &str,
    (path, line): (&str, usize),
) -> Value {
    json!({
        "check_name": check,
        "severity": severity,
        "description": description,
        "fingerprint": fingerprint,
        "location": { "path": path, "lines": { "begin": line } },
    })
}

pub(super) fn write(out: &mut dyn Write, view: &View<'_>) -> io::Result<()> {
    let findings = view.fingerprinted().map(|(finding, fingerprint)| {
        let location = view.locate(finding, &view.repository);
        let severity = if finding.severity == Severity::Error { "major" } else { "minor" };
        let place = (&*location.path, location.line_and_column().0);
        entry(finding.rule().name(), severity, &advice(finding), &fingerprint, place)
    });
    let failures = view.report.failures.iter().map(|failure| {
        let path = view.path_of(failure.file().unwrap_or_default(), &view.repository);
        entry(
            "not-checked",
            "blocker",
            failure.message(),
            &fingerprint(&[&path, failure.message()]),
            (&path, 1),
        )
    });
    let unchecked = view.unchecked_links().map(|text| {
        let root = view.path_of("", &view.repository);
        let rule = Rule::UncheckedLink.name();
        entry(rule, "info", &text, &fingerprint(&[&root, rule]), (&root, 1))
    });
    json_lines(out, findings.chain(failures).chain(unchecked))?;
    writeln!(out)
}
