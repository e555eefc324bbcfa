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
        let (colour, findings) = (colour(severity), grouped(findings));
        writeln!(out, "{findings:>width$}  {colour}{rule}{colour:#} ({})", severity.name())?;
    }
    writeln!(out)
}

fn write_entry(out: &mut dyn Write, view: &View<'_>, cause: &Cause<'_>) -> io::Result<()> {
    let first = cause.first();
    let (colour, severity, rule) = (colour(first.severity), first.severity.name(), first.rule());
    let title = short(&cause.title, MESSAGE_CHARS);
    writeln!(out, "{colour}{severity}[{rule}]{colour:#}{BOLD}: {title}{BOLD:#}")?;

    let location = view.locate_for_people(first, &view.current);
    let margin = " ".repeat(location.line_and_column().0.to_string().len());
    writeln!(out, "{margin}{BLUE}-->{BLUE:#} {location}")?;
    if let Some(place) = location.place {
        write_excerpt(out, place, &margin, colour)?;
    }
    let mut note = |text: &str| writeln!(out, "{margin} {BLUE}={BLUE:#} {text}");
    if cause.first_says_more {
        note(&short(first.message(), MESSAGE_CHARS))?;
    }
    if let Some(suggestion) = suggestion(first) {
        note(&suggestion)?;
    }
    if first.source.is_some() {
        let page = view.path_for_people(first.file(), &view.current);
        note(&format!("built into {}", harmless(&page)))?;
    }
    if let Some(extent) = cause.extent() {
        note(&extent)?;
        for place in more_places(view, cause) {
            writeln!(out, "{margin}   also {place}")?;
        }
    }
    writeln!(out)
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
    let (indent, marks) = (" ".repeat(start), "^".repeat(end.saturating_sub(start).max(1)));
    writeln!(out, "{margin} {BLUE}|{BLUE:#} {indent}{colour}{marks}{colour:#}")
}

fn suggestion(finding: &Finding) -> Option<String> {
    let (label, link) = match finding.edit() {
        Some(link) if finding.is_certain() => ("fix", link),
        Some(link) => ("did you mean", link),
        None => ("in the built page, try", finding.suggestion()?),
    };
    Some(format!("{label}: {GREEN}{}{GREEN:#}", short(link, LINK_CHARS)))
}

/// For a group, other targets say more than other places, and those with a suggestion say most.
fn more_places(view: &View<'_>, cause: &Cause<'_>) -> Vec<String> {
    let place = |finding| view.locate_for_people(finding, &view.current).to_string();
    let is_group = cause.targets > 1;
    let identity =
        |finding| if is_group { Finding::subject(finding).to_owned() } else { place(finding) };
    let describe = |finding| match Finding::href(finding).filter(|_| is_group) {
        Some(href) => {
            let suggestion = suggestion(finding).map(|text| format!("  ({text})"));
            format!(
                "{}  {}{}",
                place(finding),
                short(href, LINK_CHARS),
                suggestion.unwrap_or_default()
            )
        }
        None => place(finding),
    };
    let findings = cause.findings.iter().copied();
    let advised = findings.clone().filter(|finding| is_group && finding.edit().is_some());
    let mut seen = HashSet::from([identity(cause.first())]);
    let others = advised.chain(findings).filter(|finding| seen.insert(identity(finding)));
    others.take(MORE_PLACES_SHOWN).map(describe).collect()
}
