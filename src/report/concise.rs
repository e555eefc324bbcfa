//! Every finding, a line each, as compilers write them.

use std::io::{self, Write};

use anstyle::AnsiColor;

use super::view::advice;
use super::{View, visible};
use crate::Severity;

pub(super) fn write(out: &mut dyn Write, view: &View<'_>) -> io::Result<()> {
    let fixed =
        view.fixed.unwrap_or_default().iter().map(|finding| (finding, "fixed", AnsiColor::Green));
    let open = view.report.findings.iter().map(|finding| {
        let colour =
            if finding.severity == Severity::Error { AnsiColor::Red } else { AnsiColor::Yellow };
        (finding, finding.severity.name(), colour)
    });
    for (finding, state, colour) in fixed.chain(open) {
        let location = view.locate_for_people(finding, &view.current);
        let style = colour.on_default().bold();
        let page = finding.source.as_ref().map(|_| format!(" (in {})", finding.file()));
        let text = advice(finding) + &page.unwrap_or_default();
        writeln!(
            out,
            "{location}: {style}{state}[{}]{style:#}: {}",
            finding.rule(),
            visible(&text)
        )?;
    }
    Ok(())
}
