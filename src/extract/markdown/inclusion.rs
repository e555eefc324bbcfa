//! How a directive includes a file: which of its text, and what becomes of its links.

use std::ops::Range;

use super::{Dialect, placed_anchors};
use crate::extract::spans::span_of;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Inclusion {
    pub selection: Selection,
    /// Relative links are rewritten, so that they still start at the included file.
    pub is_rebased: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) enum Selection {
    #[default]
    Whole,
    Lines(Vec<LineRange>),
    /// Between the lines with `--8<-- [start:name]` and `--8<-- [end:name]`.
    SnippetSection(String),
    /// Between the lines with `ANCHOR: name` and `ANCHOR_END: name`.
    MdBookAnchor(String),
    /// VitePress' `#region name`, or else the section under the heading with that anchor.
    Region(String),
    /// From each `start` to the next `end`. An empty text stands for the file's own start or end.
    Between {
        start: String,
        end: String,
    },
}

/// Both ends are included. The first line is 1, and the last is also -1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LineRange {
    first: isize,
    last: isize,
}

impl LineRange {
    /// An empty text stands for the file's first or last line.
    pub(super) fn parse(first: &str, last: &str) -> Option<Self> {
        Some(Self {
            first: if first.is_empty() { 1 } else { first.parse().ok()? },
            last: if last.is_empty() { -1 } else { last.parse().ok()? },
        })
    }

    /// `starts` has the offset of each line, and then the length of the file.
    fn span(self, starts: &[usize]) -> Range<usize> {
        let lines = starts.len() - 1;
        let first = line_number(self.first, lines).saturating_sub(1);
        starts[first.min(lines)]..starts[line_number(self.last, lines).min(lines)]
    }
}

fn line_number(written: isize, lines: usize) -> usize {
    usize::try_from(written).unwrap_or_else(|_| (lines + 1).saturating_add_signed(written))
}

impl Selection {
    /// The stretches of the included file that the page shows.
    pub(crate) fn spans(&self, text: &str) -> Vec<Range<usize>> {
        match self {
            Self::Whole => between(text, "", ""),
            Self::Lines(ranges) => {
                let starts = text.lines().map(|line| span_of(text, line).start);
                let starts = Vec::from_iter(starts.chain([text.len()]));
                ranges.iter().map(|range| range.span(&starts)).collect()
            }
            Self::SnippetSection(name) => {
                marked(text, &format!("[start:{name}"), &format!("[end:{name}"))
            }
            Self::MdBookAnchor(name) => {
                marked(text, &format!("ANCHOR:{name}"), &format!("ANCHOR_END:{name}"))
            }
            Self::Region(name) => match region(text, name).or_else(|| section(text, name)) {
                Some(span) => Vec::from([span]),
                // VitePress then includes the whole file.
                None => between(text, "", ""),
            },
            Self::Between { start, end } => between(text, start, end),
        }
    }
}

/// Regions may lie inside each other, and the closing mark need not repeat the name.
fn region(text: &str, name: &str) -> Option<Range<usize>> {
    let mut lines = text.lines();
    let first = lines.find(|line| has_mark(line, &format!("region {name}")))?;
    let mut depth = 1;
    let last = lines.find(|line| {
        depth += i32::from(line.contains("#region")) - i32::from(line.contains("#endregion"));
        depth == 0 || has_mark(line, &format!("endregion {name}"))
    })?;
    Some(span_of(text, first).end..span_of(text, last).start)
}

/// What follows the heading, up to the next heading of its level or a higher one.
fn section(text: &str, anchor: &str) -> Option<Range<usize>> {
    let mut anchors = placed_anchors(text, &Dialect::VITEPRESS).into_iter();
    let own = anchors.find(|it| it.name == anchor)?.section?;
    let mut later = anchors.filter_map(|it| it.section);
    let next = later.find(|it| it.level <= own.level && it.heading.start >= own.heading.end);
    Some(own.heading.end..next.map_or(text.len(), |it| it.heading.start))
}

fn between(text: &str, start: &str, end: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut at = 0;
    while let Some(skipped) = text[at..].find(start) {
        let first = at + skipped + start.len();
        let length = if end.is_empty() { None } else { text[first..].find(end) };
        at = length.map_or(text.len(), |length| first + length);
        spans.push(first..at);
        if start.is_empty() || length.is_none() {
            break;
        }
    }
    spans
}

fn marked(text: &str, opener: &str, closer: &str) -> Vec<Range<usize>> {
    let mut lines = text.lines();
    let Some(first) = lines.find(|line| has_mark(line, opener)) else { return Vec::new() };
    let last = lines.find(|line| has_mark(line, closer));
    let span = span_of(text, first).end..last.map_or(text.len(), |it| span_of(text, it).start);
    Vec::from([span])
}

/// `mark` ends in a section's name. The line may have spaces in it, and must not have a longer name.
fn has_mark(line: &str, mark: &str) -> bool {
    let line = line.replace(": ", ":").replace(" :", ":").replace("[ ", "[");
    line.split_once(mark).is_some_and(|(_, rest)| {
        rest.starts_with("-->")
            || !rest.starts_with(|c: char| c.is_alphanumeric() || "_-".contains(c))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(selection: Selection, text: &str) -> Vec<&str> {
        selection.spans(text).into_iter().map(|span| text.get(span).unwrap_or("").trim()).collect()
    }

    #[test]
    fn lines_count_from_either_end() {
        let ranges = [("2", "2"), ("", "1"), ("-1", ""), ("9", "")];
        let ranges = ranges.map(|(first, last)| LineRange::parse(first, last).unwrap());
        assert_eq!(shown(Selection::Lines(ranges.into()), "a\r\nb\r\nc"), ["b", "a", "c", ""]);
    }

    #[test]
    fn a_section_is_found_by_its_whole_name() {
        let text = "// ANCHOR: ab\nx\n// ANCHOR: a\ny\n// ANCHOR_END: ab\nz\n// ANCHOR_END: a\n";
        assert_eq!(shown(Selection::MdBookAnchor("a".into()), text), ["y\n// ANCHOR_END: ab\nz"]);
    }

    #[test]
    fn a_region_is_marked_or_lies_under_a_heading() {
        let text = "# A\nx\n## B\n<!-- #region r -->\ny\n<!-- #endregion r -->\n# C\nz";
        assert_eq!(shown(Selection::Region("r".into()), text), ["y"]);
        assert_eq!(shown(Selection::Region("a".into()), "# A\nx\n## B\n# C"), ["x\n## B"]);
        assert_eq!(shown(Selection::Region("none".into()), text), [text]);
    }

    #[test]
    fn each_stretch_between_two_texts_is_shown() {
        let selection = Selection::Between { start: "<".into(), end: ">".into() };
        assert_eq!(shown(selection, "a<b>c<d"), ["b", "d"]);
        assert_eq!(shown(Selection::Between { start: "".into(), end: ">".into() }, "a>b>"), ["a"]);
    }
}
