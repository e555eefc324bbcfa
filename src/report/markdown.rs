//! Markdown, for a pull request's comment and for GitHub's step summary.

use std::io::{self, Write};

use super::View;
use super::causes::{Cause, causes};
use super::escape::markdown_code;
use crate::model::wording::{clipped, count};

/// GitHub takes 65,536 characters for a comment, and nobody reads that many.
const COMMENT: SizeLimit = SizeLimit { entries: 25, bytes: 20_000 };
/// A step summary over 1 MiB is dropped whole.
const SUMMARY_BYTES: usize = 1 << 20;
/// Set aside for the line that says what was left out.
const LEFT_OUT_BYTES: usize = 100;
const NOTICES_SHOWN: usize = 5;
const CODE_CHARS: usize = 300;

struct SizeLimit {
    entries: usize,
    bytes: usize,
}

pub(super) fn write(out: &mut dyn Write, view: &View<'_>) -> io::Result<()> {
    out.write_all(render(view, &COMMENT).as_bytes())
}

/// As much as fits beside the `used` bytes that the step's summary has already.
pub(crate) fn step_summary(view: &View<'_>, used: usize) -> String {
    render(view, &SizeLimit { entries: usize::MAX, bytes: SUMMARY_BYTES.saturating_sub(used) })
}

fn render(view: &View<'_>, room: &SizeLimit) -> String {
    let failures = &view.report.failures;
    let causes = causes(view.report);
    let mut text = format!("### linkproof {}\n\n{}\n\n", view.verdict(), view.summary());
    let closing = closing(view, causes.len());
    let Some(end) =
        room.bytes.checked_sub(closing.len() + LEFT_OUT_BYTES).filter(|&end| end >= text.len())
    else {
        return String::new();
    };
    let not_checked = failures.iter().map(|failure| {
        format!("- **not checked** {}\n", code(&view.describe(failure, &view.repository)))
    });
    let entries = not_checked.chain(causes.iter().map(|cause| entry(view, cause)));
    for (shown, entry) in entries.enumerate() {
        if shown == room.entries || text.len() + entry.len() > end {
            let more = count(failures.len() + causes.len() - shown, "more cause");
            text += &format!("\n… and {more}; `--format html` lists them all.\n");
            break;
        }
        text += &entry;
    }
    text + &closing + "\n"
}

fn code(text: &str) -> String {
    markdown_code(&clipped(text, CODE_CHARS))
}

fn entry(view: &View<'_>, cause: &Cause<'_>) -> String {
    let first = cause.first();
    let place = code(&view.locate_for_people(first, &view.repository).to_string());
    let mut details = match cause.extent() {
        Some(extent) => format!("{extent}, first at {place}"),
        None => format!("at {place}"),
    };
    match first.suggestion_for_author().map(code) {
        Some(link) if first.is_certain() => details += &format!("; write {link}"),
        Some(link) => details += &format!("; did you mean {link}?"),
        None => {}
    }
    let severity = first.severity.name();
    let rule = first.rule();
    // A backslash at the end of a line breaks it.
    format!("- **{severity}** {rule}: {}\\\n  {details}\n", code(&cause.title))
}

/// The count for each rule after a long list, and what the check did not cover.
fn closing(view: &View<'_>, causes: usize) -> String {
    let mut text = String::new();
    if causes > COMMENT.entries {
        text += "\n| Rule | Findings |\n|---|--:|\n";
        for (rule, severity, findings) in view.counts_by_rule() {
            text += &format!("| {rule} | {} |\n", count(findings, severity.name()));
        }
    }
    let notices = &view.report.notices;
    for notice in notices.iter().take(NOTICES_SHOWN) {
        text += &format!("\nNote: {}\n", code(&notice.to_string()));
    }
    if notices.len() > NOTICES_SHOWN {
        text +=
            &format!("\n… and {} in the log.\n", count(notices.len() - NOTICES_SHOWN, "more note"));
    }
    text
}
