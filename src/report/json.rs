//! The JSON report. It has types of its own, so that no refactoring can change it.

use std::io::{self, Write};

use serde::Serialize;

use super::View;
use super::escape::{json, json_lines};
use crate::model::paths;
use crate::{Finding, Severity};

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Summary {
    pages: usize,
    links: usize,
    external: usize,
    ignored: usize,
    baselined: usize,
    old: usize,
    unchecked: usize,
    unverified: usize,
    errors: usize,
    warnings: usize,
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    rule: &'a str,
    severity: &'a str,
    file: &'a str,
    line: Option<usize>,
    column: Option<usize>,
    href: Option<&'a str>,
    target: Option<&'a str>,
    message: &'a str,
    suggestion: Option<&'a str>,
    source: Option<JsonSource>,
}

#[derive(Serialize)]
struct JsonSource {
    file: String,
    line: usize,
    column: usize,
}

#[derive(Serialize)]
struct JsonFailure<'a> {
    file: Option<&'a str>,
    message: &'a str,
}

fn finding<'a>(view: &View<'_>, finding: &'a Finding) -> JsonFinding<'a> {
    let source = finding.source.as_ref().map(|_| {
        let location = view.locate(finding, &view.current);
        let (line, column) = location.line_and_column();
        JsonSource { file: location.path, line, column }
    });
    JsonFinding {
        rule: finding.rule().name(),
        severity: finding.severity.name(),
        file: finding.file(),
        line: finding.line(),
        column: finding.column(),
        href: finding.href(),
        target: finding.target(),
        message: finding.message(),
        suggestion: finding.suggestion(),
        source,
    }
}

pub(super) fn write(out: &mut dyn Write, view: &View<'_>) -> io::Result<()> {
    fn field(out: &mut dyn Write, key: &str, value: impl Serialize) -> io::Result<()> {
        write!(out, ",\n  \"{key}\": ")?;
        json(out, &value)
    }
    let report = view.report;
    let summary = Summary {
        pages: report.counts.pages,
        links: report.counts.links,
        external: report.counts.external,
        ignored: report.counts.ignored,
        baselined: report.counts.baselined,
        old: report.counts.old,
        unchecked: report.counts.unchecked,
        unverified: report.counts.unverified,
        errors: report.count(Severity::Error),
        warnings: report.count(Severity::Warning),
    };
    write!(out, "{{\n  \"version\": {VERSION}")?;
    field(out, "root", paths::relative(&report.root, &view.current))?;
    field(out, "base_url", &report.base_url)?;
    field(out, "host", &report.host)?;
    field(out, "summary", summary)?;
    for (key, findings) in [("findings", Some(&report.findings[..])), ("fixed", view.fixed)] {
        if let Some(findings) = findings {
            write!(out, ",\n  \"{key}\": ")?;
            json_lines(out, findings.iter().map(|each| finding(view, each)))?;
        }
    }
    write!(out, ",\n  \"failures\": ")?;
    json_lines(
        out,
        report
            .failures
            .iter()
            .map(|failure| JsonFailure { file: failure.file(), message: failure.message() }),
    )?;
    writeln!(out, "\n}}")
}
