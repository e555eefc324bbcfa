//! JUnit XML: an error is a failed test, a warning a skipped one, and a failure an error.

use std::io::{self, Write};

use super::escape::xml;
use super::view::advice;
use super::{View, visible};
use crate::Severity;

pub(super) fn write(out: &mut dyn Write, view: &View<'_>) -> io::Result<()> {
    let report = view.report;
    let cases = report.findings.len() + report.failures.len();
    let totals = format!(
        r#"name="linkproof" tests="{}" failures="{}" errors="{}" skipped="{}""#,
        cases.max(1),
        report.count(Severity::Error),
        report.failures.len(),
        report.count(Severity::Warning),
    );
    writeln!(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite {totals}>"
    )?;
    // Readers merge cases that have one name, hence the fingerprint.
    for (finding, fingerprint) in view.fingerprinted() {
        let location = view.locate(finding, &view.repository);
        let rule = finding.rule();
        let file = xml(&location.path);
        let message = xml(&visible(&advice(finding)));
        let name = format!("{rule} {} ({})", xml(finding.subject()), &fingerprint[..8]);
        let line = location.line_and_column().0;
        let place = xml(&location.to_string());
        let outcome = match finding.severity {
            Severity::Error => format!(
                r#"<failure type="{rule}" message="{message}">{place}: {message}</failure>"#
            ),
            Severity::Warning => format!(r#"<skipped message="{place}: {message}"/>"#),
        };
        writeln!(
            out,
            r#"    <testcase classname="{file}" name="{name}" file="{file}" line="{line}">{outcome}</testcase>"#
        )?;
    }
    for failure in &report.failures {
        let text = xml(&view.describe(failure, &view.repository));
        writeln!(
            out,
            r#"    <testcase classname="linkproof" name="{text}"><error message="{text}"/></testcase>"#
        )?;
    }
    // Readers take a report without tests for a broken one.
    if cases == 0 {
        writeln!(out, r#"    <testcase classname="linkproof" name="links"/>"#)?;
    }
    let remarks = Vec::from_iter(view.unchecked_links().into_iter().chain(view.old_findings()));
    if !remarks.is_empty() {
        writeln!(out, "    <system-out>{}</system-out>", remarks.join("; "))?;
    }
    writeln!(out, "  </testsuite>\n</testsuites>")
}
