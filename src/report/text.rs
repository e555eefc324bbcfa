//! The report for people: one entry for each cause.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use super::causes::{Cause, causes};
use super::{View, visible};
use crate::wording::{clipped, count, grouped};
use crate::{Finding, Severity};

const CAUSES_SHOWN: usize = 500;
const MORE_PLACES_SHOWN: usize = 3;
const FIXES_SHOWN: usize = 20;
/// Where a link, and a message that quotes one, are cut.
const LINK_CHARS: usize = 200;
const MESSAGE_CHARS: usize = 500;

const GREEN: Style = AnsiColor::Green.on_default().bold();
const RED: Style = AnsiColor::Red.on_default().bold();

/// Always writes colours; the stream strips them where they are not wanted.
pub(super) fn write(out: &mut dyn Write, view: &View<'_>) -> io::Result<()> {
    write_fixed(out, view)?;
    // The excerpt is cut to a window already.
    let renderer = Renderer::styled().term_width(1000);
    let causes = causes(&view.report.findings);
    for cause in causes.iter().take(CAUSES_SHOWN) {
        writeln!(out, "{}\n", renderer.render(&[entry(view, cause)]))?;
    }
    if causes.len() > CAUSES_SHOWN {
        let more = count(causes.len() - CAUSES_SHOWN, "more cause");
        writeln!(out, "… and {more}; `--format concise` lists every finding.\n")?;
    }
    if view.quiet {
        return Ok(());
    }
    let fixable = view.report.findings.iter().filter(|finding| finding.fault.certain).count();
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

fn entry<'a>(view: &View<'_>, cause: &Cause<'_>) -> Group<'a> {
    let first = cause.first();
    let level = if first.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let title = level.primary_title(short(cause.title, MESSAGE_CHARS)).id(first.rule().name());
    let location = view.locate(first, &view.current);
    let (line, column) = location.line_and_column();
    let origin = Origin::path(visible(&location.path).into_owned());
    let mut group = title.element(if location.place.is_some() {
        origin.line(line).char_column(column)
    } else {
        origin
    });

    if let Some(place) = location.place {
        let [before, link, after] = place.excerpt.parts().map(|part| part.replace('\t', " "));
        let [start, end] =
            [before.clone(), before.clone() + &link].map(|part| visible(&part).len());
        let label = first.suggestion().map(|suggestion| {
            match (first.fault.certain, short(suggestion, LINK_CHARS)) {
                (true, suggestion) => format!("write `{suggestion}`"),
                (false, suggestion) => format!("did you mean `{suggestion}`?"),
            }
        });
        let source = visible(&[before, link, after].concat()).into_owned();
        let span = source.floor_char_boundary(start)..source.floor_char_boundary(end);
        let mark = AnnotationKind::Primary.span(span).label(label);
        group = group.element(Snippet::source(source).line_start(line).annotation(mark));
    }
    if first.source.is_some() {
        let built = short(&view.path_of(first.file(), &view.current), MESSAGE_CHARS);
        group = group.element(Level::NOTE.message(format!("built into {built}")));
    }
    let Some(extent) = cause.extent() else { return group };
    group.element(Level::NOTE.message(
        [extent].into_iter().chain(more_places(view, cause)).collect::<Vec<_>>().join("\n"),
    ))
}

/// For a family, places with other targets say more than places with the same one.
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
