//! The report for people: one entry for each cause.

use std::collections::HashSet;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::causes::{Cause, causes};
use super::escape::harmless;
use super::view::excerpt;
use super::{View, visible};
use crate::model::place::Place;
use crate::model::wording::{clipped, count, grouped};
use crate::{Finding, Severity};

const CAUSES_SHOWN: usize = 500;
const MORE_PLACES_SHOWN: usize = 3;
const FIXES_SHOWN: usize = 20;
/// A report is long from this many causes, which fill a screen, or this many findings.
const MANY_CAUSES: usize = 8;
const MANY_FINDINGS: usize = 50;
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

    let causes = causes(view.report);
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
    if causes.len() >= MANY_CAUSES || view.report.findings.len() >= MANY_FINDINGS {
        write_counts(out, view)?;
    }
    let fixable = view.report.fixable;
    if fixable > 0 && view.fixed.is_none() {
        writeln!(out, "`--fix` fixes {} of these; `--diff` shows how.", grouped(fixable))?;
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
        let place = view.locate_for_people(finding, &view.current);
        writeln!(out, "{GREEN}fixed[{}]{GREEN:#} {place}: {old} -> {new}", finding.rule())?;
    }
    if fixed.len() > FIXES_SHOWN {
        writeln!(out, "… and {} more fixed", grouped(fixed.len() - FIXES_SHOWN))?;
    }
    writeln!(out)
}

fn colour(severity: Severity) -> Style {
    if severity == Severity::Error { RED } else { YELLOW }
}

fn write_counts(out: &mut dyn Write, view: &View<'_>) -> io::Result<()> {
    let counts = view.counts_by_rule();
    let width = counts.iter().map(|&(.., findings)| grouped(findings).len()).max().unwrap_or(0);
    for (rule, severity, findings) in counts {
        let colour = colour(severity);
        let findings = grouped(findings);
        writeln!(out, "{findings:>width$}  {colour}{rule}{colour:#} ({})", severity.name())?;
    }
    writeln!(out)
}

fn write_entry(out: &mut dyn Write, view: &View<'_>, cause: &Cause<'_>) -> io::Result<()> {
    let first = cause.first();
    let colour = colour(first.severity);
    let severity = first.severity.name();
    let rule = first.rule();
    let title = short(&cause.title, MESSAGE_CHARS);
    writeln!(out, "{colour}{severity}[{rule}]{colour:#}{BOLD}: {title}{BOLD:#}")?;

    let location = view.locate_for_people(first, &view.current);
    let margin = " ".repeat(location.line_and_column().0.to_string().len());
    writeln!(out, "{margin}{BLUE}-->{BLUE:#} {location}")?;
    if let Some(place) = location.place {
        write_excerpt(out, place, &margin, colour)?;
    }
    if cause.first_says_more {
        write_note(out, &margin, &short(first.message(), MESSAGE_CHARS))?;
    }
    if let Some(suggestion) = suggestion(first) {
        write_note(out, &margin, &suggestion)?;
    }
    if first.source.is_some() {
        let page = view.path_for_people(first.file(), &view.current);
        write_note(out, &margin, &format!("built into {}", harmless(&page)))?;
    }
    if let Some(extent) = cause.extent() {
        write_note(out, &margin, &extent)?;
        for place in more_places(view, cause) {
            writeln!(out, "{margin}   also {place}")?;
        }
    }
    writeln!(out)
}

fn write_note(out: &mut dyn Write, margin: &str, text: &str) -> io::Result<()> {
    writeln!(out, "{margin} {BLUE}={BLUE:#} {text}")
}

fn write_excerpt(
    out: &mut dyn Write,
    place: &Place,
    margin: &str,
    colour: Style,
) -> io::Result<()> {
    let parts = excerpt(place);
    let [start, end] = [1, 2].map(|taken| harmless(&parts[..taken].concat()).width());
    writeln!(out, "{BLUE}{} |{BLUE:#} {}", place.position.line, harmless(&parts.concat()))?;
    let indent = " ".repeat(start);
    let marks = "^".repeat(end.saturating_sub(start).max(1));
    writeln!(out, "{margin} {BLUE}|{BLUE:#} {indent}{colour}{marks}{colour:#}")
}

fn suggestion(finding: &Finding) -> Option<String> {
    let (label, link) = match finding.suggestion_for_author() {
        Some(link) if finding.is_certain() => ("fix", link),
        Some(link) => ("did you mean", link),
        None => ("in the built page, try", finding.suggestion()?),
    };
    Some(format!("{label}: {GREEN}{}{GREEN:#}", short(link, LINK_CHARS)))
}

/// The lines under `also`. For a cause with several targets, each line shows another target, and
/// those with a suggestion come first. Otherwise each line shows another place.
fn more_places(view: &View<'_>, cause: &Cause<'_>) -> Vec<String> {
    let findings = cause.findings.iter().copied();
    if cause.targets <= 1 {
        let mut seen = HashSet::from([place_of(view, cause.first())]);
        let places = findings.map(|finding| place_of(view, finding));
        return places.filter(|place| seen.insert(place.clone())).take(MORE_PLACES_SHOWN).collect();
    }
    let advised = findings.clone().filter(|finding| finding.suggestion_for_author().is_some());
    let mut seen = HashSet::from([cause.first().subject()]);
    let others = advised.chain(findings).filter(|&finding| seen.insert(finding.subject()));
    others.take(MORE_PLACES_SHOWN).map(|finding| place_and_link(view, finding)).collect()
}

fn place_of(view: &View<'_>, finding: &Finding) -> String {
    view.locate_for_people(finding, &view.current).to_string()
}

fn place_and_link(view: &View<'_>, finding: &Finding) -> String {
    let place = place_of(view, finding);
    let Some(href) = finding.href() else { return place };
    let suggestion = suggestion(finding).map(|text| format!("  ({text})"));
    format!("{place}  {}{}", short(href, LINK_CHARS), suggestion.unwrap_or_default())
}
