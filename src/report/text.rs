//! The report for people: one entry for each cause.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::causes::{Cause, causes};
use super::{View, visible};
use crate::model::wording::{clipped, count, grouped};
use crate::{Finding, Severity};

const CAUSES_SHOWN: usize = 500;
const MORE_PLACES_SHOWN: usize = 3;
const FIXES_SHOWN: usize = 20;
/// Where a link, and a message that quotes one, are cut.
const LINK_CHARS: usize = 200;
const MESSAGE_CHARS: usize = 500;

const GREEN: Style = AnsiColor::Green.on_default().bold();
const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const BLUE: Style = AnsiColor::BrightBlue.on_default().bold();
const BOLD: Style = Style::new().bold();

/// Always writes colours; the stream strips them where they are not wanted.
pub(super) fn write(out: &mut dyn Write, view: &View<'_>) -> io::Result<()> {
    write_fixed(out, view)?;

    let causes = causes(&view.report.findings);
    for cause in causes.iter().take(CAUSES_SHOWN) {
        write_entry(out, view, cause)?;
    }
    if causes.len() > CAUSES_SHOWN {
        let more = count(causes.len() - CAUSES_SHOWN, "more cause");
        writeln!(out, "… and {more}; `--format concise` lists every finding.\n")?;
    }
    if view.quiet {
        return Ok(());
    }
    let fixable = view.report.mendable;
    if fixable > 0 && view.fixed.is_none() {
        writeln!(out, "`--fix` can mend {} of these; `--diff` shows how.", grouped(fixable))?;
    }
    let (style, verdict) = if view.report.passed() { (GREEN, "Passed") } else { (RED, "Failed") };
    writeln!(out, "{style}{verdict}.{style:#} {}", view.summary())
}

fn short(text: &str, chars: usize) -> String {
    visible(&clipped(text, chars)).into_owned()
}

fn write_fixed(out: &mut dyn Write, view: &View<'_>) -> io::Result<()> {
    let Some(fixed @ [_, ..]) = view.fixed else { return Ok(()) };
    for finding in fixed.iter().take(FIXES_SHOWN) {
        let [old, new] = [finding.href(), finding.suggestion()]
            .map(|link| short(link.unwrap_or_default(), LINK_CHARS));
        let place = view.locate(finding, &view.current);
        writeln!(out, "{GREEN}fixed[{}]{GREEN:#} {place}: {old} -> {new}", finding.rule())?;
    }
    if fixed.len() > FIXES_SHOWN {
        writeln!(out, "… and {} more fixed", grouped(fixed.len() - FIXES_SHOWN))?;
    }
    writeln!(out)
}

fn write_entry(out: &mut dyn Write, view: &View<'_>, cause: &Cause<'_>) -> io::Result<()> {
    let first = cause.first();
    let colour = if first.severity == Severity::Error { RED } else { YELLOW };
    let title = short(cause.title, MESSAGE_CHARS);
    writeln!(
        out,
        "{colour}{}[{}]{colour:#}{BOLD}: {title}{BOLD:#}",
        first.severity.name(),
        first.rule()
    )?;

    let location = view.locate(first, &view.current);
    let line = location.line_and_column().0.to_string();
    let margin = " ".repeat(line.len());
    writeln!(out, "{margin}{BLUE}-->{BLUE:#} {location}")?;
    if let Some(place) = location.place {
        let [before, link, after] = place.excerpt.parts().map(|part| part.replace('\t', " "));
        let [start, end] =
            [before.clone(), before.clone() + &link].map(|part| visible(&part).width());
        writeln!(out, "{BLUE}{line} |{BLUE:#} {}", visible(&[before, link, after].concat()))?;
        let (indent, marks) = (" ".repeat(start), "^".repeat(end.saturating_sub(start).max(1)));
        writeln!(out, "{margin} {BLUE}|{BLUE:#} {indent}{colour}{marks}{colour:#}")?;
    }
    let mut note = |text: &str| writeln!(out, "{margin} {BLUE}={BLUE:#} {text}");
    match first.edit().map(|suggestion| short(suggestion, LINK_CHARS)) {
        Some(link) if first.is_certain() => note(&format!("fix: {GREEN}{link}{GREEN:#}"))?,
        Some(link) => note(&format!("did you mean: {GREEN}{link}{GREEN:#}"))?,
        None => {}
    }
    if first.source.is_some() {
        note(&format!("built into {}", visible(&view.path_of(first.file(), &view.current))))?;
    }
    if let Some(extent) = cause.extent() {
        note(&extent)?;
        for place in more_places(view, cause) {
            writeln!(out, "{margin}   {place}")?;
        }
    }
    writeln!(out)
}

/// For a group, places with other targets say more than places with the same one.
fn more_places(view: &View<'_>, cause: &Cause<'_>) -> Vec<String> {
    let identity = |finding: &Finding| match cause.targets {
        1 => view.locate(finding, &view.current).to_string(),
        _ => finding.subject().to_owned(),
    };
    let mut seen = vec![identity(cause.first())];
    let is_new = |finding: &&&Finding| {
        let identity = identity(finding);
        !seen.contains(&identity) && {
            seen.push(identity);
            true
        }
    };
    let describe = |finding: &&Finding| {
        let location = view.locate(finding, &view.current);
        match finding.href().filter(|_| cause.targets > 1) {
            Some(href) => format!("also {location}  {}", short(href, LINK_CHARS)),
            None => format!("also {location}"),
        }
    };
    cause.findings.iter().filter(is_new).take(MORE_PLACES_SHOWN).map(describe).collect()
}
