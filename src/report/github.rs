//! GitHub Actions: annotations and the step summary.

use std::io::{self, Write};

use super::causes::{Cause, causes};
use super::escape::markdown_code;
use super::view::advice;
use super::{View, visible};
use crate::Severity;
use crate::model::wording::{clipped, count};

/// GitHub shows this many errors of a step, and as many warnings.
const ANNOTATIONS_SHOWN: usize = 10;
const MESSAGE_CHARS: usize = 1000;
/// A summary over 1 MiB is dropped whole.
const SUMMARY_BYTES: usize = 1 << 20;
/// Room for the line that says what was left out.
const CLOSING_BYTES: usize = 200;

fn data(text: &str) -> String {
    visible(&clipped(text, MESSAGE_CHARS)).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

fn message(cause: &Cause<'_>) -> String {
    let example = advice(cause.first());
    match cause.extent() {
        Some(extent) if cause.targets > 1 => format!("{} ({extent}). Here: {example}", cause.title),
        Some(extent) => format!("{example} ({extent})"),
        None => example,
    }
}

/// One annotation for each cause, so that the ten that are shown are ten different things.
pub(super) fn write_annotations(out: &mut dyn Write, view: &View<'_>) -> io::Result<()> {
    let causes = causes(&view.report.findings);
    for severity in [Severity::Error, Severity::Warning] {
        let of_severity = causes.iter().filter(|cause| cause.first().severity == severity);
        for cause in of_severity.take(ANNOTATIONS_SHOWN) {
            let location = view.locate(cause.first(), &view.repository);
            let (line, column) = location.line_and_column();
            writeln!(
                out,
                "::{} file={},line={line},col={column},endColumn={},title={}::{}",
                severity.name(),
                property(&location.path),
                location.end_column(),
                cause.first().rule(),
                data(&message(cause)),
            )?;
        }
    }
    for failure in view.report.failures.iter().take(ANNOTATIONS_SHOWN) {
        writeln!(
            out,
            "::error title=not checked::{}",
            data(&view.describe(failure, &view.repository))
        )?;
    }
    Ok(())
}

/// Markdown that fits beside the `used` bytes that the step's summary has already.
pub(crate) fn step_summary(view: &View<'_>, used: usize) -> String {
    let room = SUMMARY_BYTES.saturating_sub(used + CLOSING_BYTES);
    let verdict = if view.report.passed() { "passed" } else { "failed" };
    let mut summary = format!("### linkproof {verdict}\n\n{}\n\n", view.summary());
    if summary.len() > room {
        return String::new();
    }
    let code = |text: &str| markdown_code(&clipped(text, MESSAGE_CHARS));
    let (failures, causes) = (&view.report.failures, causes(&view.report.findings));
    let not_checked = failures.iter().map(|failure| {
        format!("- **not checked** {}\n", code(&view.describe(failure, &view.repository)))
    });
    let found = causes.iter().map(|cause| {
        let first = cause.first();
        let place = code(&view.locate(first, &view.repository).to_string());
        format!(
            "- **{}** {} at {place}: {}\n",
            first.severity.name(),
            first.rule(),
            code(&message(cause))
        )
    });
    for (shown, item) in not_checked.chain(found).enumerate() {
        if summary.len() + item.len() > room {
            let more = count(failures.len() + causes.len() - shown, "more cause");
            return format!("{summary}\n… and {more}; `--format html` lists them all.\n");
        }
        summary += &item;
    }
    summary + "\n"
}
