//! GitHub Actions' annotations.

use std::io::{self, Write};

use super::causes::{Cause, causes};
use super::escape::harmless;
use super::view::advice;
use super::{View, visible};
use crate::Severity;
use crate::model::wording::clipped;

/// GitHub shows this many errors of a step, and as many warnings.
const ANNOTATIONS_SHOWN: usize = 10;
const MESSAGE_CHARS: usize = 1000;

fn data(text: &str) -> String {
    visible(&clipped(text, MESSAGE_CHARS)).replace('%', "%25")
}

fn property(text: &str) -> String {
    harmless(text).replace('%', "%25").replace(':', "%3A").replace(',', "%2C")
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
    let causes = causes(view.report);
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
