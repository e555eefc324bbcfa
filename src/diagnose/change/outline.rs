//! A page's sections, each known by the text under its heading, so that it can be recognized under
//! another heading or on another page.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;

use crate::extract::{Link, PlacedAnchor};
use crate::resolve::Href;

/// A text with fewer words, such as "None.", stands under unrelated headings too.
const FEWEST_TELLING_WORDS: usize = 4;
/// Where more sections than this have one text, none is followed.
const MOST_EQUAL_SECTIONS: usize = 64;
/// What follows one of these in HTML belongs to the page's layout, and not to its last section.
const CONTENT_ENDS: [&str; 4] = ["</main", "</article", "<footer", "</body"];

#[derive(Default)]
pub(super) struct PageOutline {
    sections: Vec<OutlineSection>,
    /// The section that each anchor leads to, or `None` for an anchor that is at no heading.
    by_anchor: HashMap<String, Option<usize>>,
    by_text: HashMap<u64, Vec<usize>>,
}

pub(super) struct OutlineSection {
    /// Its place among the page's sections.
    rank: usize,
    /// There is at least one.
    anchors: Vec<String>,
    /// A hash of its text.
    pub text: u64,
    words: usize,
}

impl PageOutline {
    /// Adds the sections of the page itself, or of a file that it includes.
    pub(super) fn add(&mut self, text: &str, anchors: Vec<PlacedAnchor>, links: &[Link<'_>]) {
        let mut headings = std::collections::BTreeMap::<_, (_, Vec<_>)>::new();
        for PlacedAnchor { name, section, .. } in anchors {
            match section {
                Some(it) => {
                    headings.entry(it.heading.start).or_insert((it, Vec::new())).1.push(name)
                }
                None => drop(self.by_anchor.entry(name).or_default()),
            }
        }
        let headings = Vec::from_iter(headings.into_values());
        let bodies: Vec<_> =
            headings.iter().map(|(section, _)| words(text, section.body.clone(), links)).collect();
        let hasher = foldhash::quality::FixedState::default();
        for (number, (_, anchors)) in headings.iter().enumerate() {
            // A heading that only has subheadings is known by the text under the first of them.
            let mut last = number;
            while bodies[last].is_empty()
                && headings
                    .get(last + 1)
                    .is_some_and(|(next, _)| next.level > headings[last].0.level)
            {
                last += 1;
            }
            let words = bodies[last].len();
            let text = if words == 0 {
                hasher.hash_one(without_number(&anchors[0]))
            } else {
                hasher.hash_one((last - number, &bodies[last]))
            };
            let rank = self.sections.len();
            for anchor in anchors {
                self.by_anchor.entry(anchor.clone()).or_insert(Some(rank));
            }
            self.by_text.entry(text).or_default().push(rank);
            self.sections.push(OutlineSection { rank, anchors: anchors.clone(), text, words });
        }
    }

    /// The anchor as the page spells it. GitHub also finds `#Usage` as `#usage`.
    pub(super) fn spelling_of(&self, anchor: &str) -> Option<&str> {
        let exact = self.by_anchor.get_key_value(anchor);
        Some(exact.or_else(|| self.by_anchor.get_key_value(&anchor.to_lowercase()))?.0)
    }

    pub(super) fn section_at(&self, anchor: &str) -> Option<&OutlineSection> {
        Some(&self.sections[(*self.by_anchor.get(anchor)?)?])
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = u64> {
        self.by_text.keys().copied()
    }

    /// Whether a section has this text, and the text is more than a heading or a few words.
    pub(super) fn has_prose(&self, text: u64) -> bool {
        let first = self.by_text.get(&text).and_then(|ranks| ranks.first());
        first.is_some_and(|&rank| self.sections[rank].words >= FEWEST_TELLING_WORDS)
    }

    /// The sections with this text, except those that `other` has too under the same anchor.
    /// `None` if there are too many to tell them apart.
    pub(super) fn sections_not_in(&self, other: &Self, text: u64) -> Option<Vec<&OutlineSection>> {
        let ranks = self.by_text.get(&text).map_or(&[][..], Vec::as_slice);
        if ranks.len() > MOST_EQUAL_SECTIONS {
            return None;
        }
        let sections = ranks.iter().map(|&rank| &self.sections[rank]);
        Some(sections.filter(|section| !other.has(section)).collect())
    }

    fn has(&self, section: &OutlineSection) -> bool {
        let mut anchors = section.anchors.iter();
        anchors.all(|anchor| self.section_at(anchor).is_some_and(|it| it.text == section.text))
    }
}

impl OutlineSection {
    /// Whether a section with the same text, on the same page, is this one under another heading.
    pub(super) fn is_reworded_as(&self, new: &Self) -> bool {
        self.words >= FEWEST_TELLING_WORDS
            || self.has_title_of(new)
            || self.words > 0 && self.rank == new.rank
    }

    /// Whether a section with the same text, on another page, is this one.
    pub(super) fn is_moved_as(&self, new: &Self) -> bool {
        self.words >= FEWEST_TELLING_WORDS || self.words > 0 && self.has_title_of(new)
    }

    fn has_title_of(&self, other: &Self) -> bool {
        let title = without_number(&self.anchors[0]);
        !title.is_empty() && title == without_number(&other.anchors[0])
    }

    /// Which of the `new` section's anchors takes the place of this section's `anchor`. A heading
    /// can have several, as when an `<a id>` stands beside it.
    pub(super) fn anchor_in<'a>(&self, new: &'a Self, anchor: &str) -> Option<&'a str> {
        if let Some(same) = new.anchors.iter().find(|name| *name == anchor) {
            return Some(same);
        }
        if new.anchors.len() == self.anchors.len() {
            return Some(&new.anchors[self.anchors.iter().position(|name| name == anchor)?]);
        }
        match &new.anchors[..] {
            [only] => Some(only),
            _ => None,
        }
    }
}

/// `usage` for `2-usage`.
fn without_number(anchor: &str) -> &str {
    anchor.trim_start_matches(|c: char| !c.is_alphabetic())
}

/// The words of a section's text, without tags. Of a link within the project only the file's name
/// counts, since its folders and its fragment change when something moves. `links` are in order.
fn words<'t>(text: &'t str, body: Range<usize>, links: &'t [Link<'_>]) -> Vec<String> {
    let whole = text.get(body.clone()).unwrap_or_default();
    let length = CONTENT_ENDS.iter().filter_map(|end| whole.find(end)).min().unwrap_or(whole.len());
    let end = body.start + length;

    let mut prose = String::new();
    let mut names = Vec::new();
    let mut start = body.start;
    let first = links.partition_point(|link| link.span.start < start);
    for link in links[first..].iter().take_while(|link| link.span.end <= end) {
        let Some(before) = text.get(start..link.span.start) else { continue };
        prose.push_str(before);
        start = link.span.end;
        let line = before.rsplit('\n').next().unwrap_or_default();
        if !is_definition(line) {
            names.push(link_name(&link.href).to_owned());
        }
    }
    prose.push_str(text.get(start..end).unwrap_or_default());

    // Definitions stand at the end of a page, whichever section comes last.
    let prose = Vec::from_iter(prose.lines().filter(|line| !is_definition(line))).join("\n");
    let prose = without_tags(&prose);
    let words = prose.split_whitespace().map(str::to_owned);
    words.chain(names.into_iter().filter(|name| !name.is_empty())).collect()
}

/// Whether the line begins with `[label]:`. A footnote is part of the text, and does not count.
fn is_definition(line: &str) -> bool {
    let label_and_rest = line.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    label_and_rest.is_some_and(|(label, rest)| !label.starts_with('^') && rest.starts_with(':'))
}

fn link_name(href: &str) -> &str {
    let parts = Href::split(href);
    if !parts.origin.is_empty() {
        return href;
    }
    parts.path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

fn without_tags(text: &str) -> String {
    let mut pieces = text.split('<');
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_tag = piece.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/');
        match piece.split_once('>') {
            Some((_, after)) if is_tag => kept.extend([" ", after]),
            _ => kept.extend(["<", piece]),
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::markdown::{self, Dialect};
    use crate::extract::{Parser, placed_anchors};

    fn text_of(page: &str, anchor: &str) -> u64 {
        let parsed = markdown::parse(page, &Dialect::GITHUB, Parser::Auto).unwrap();
        let mut outline = PageOutline::default();
        outline.add(page, placed_anchors(page, Some(&Dialect::GITHUB)), &parsed.found.links);
        outline.section_at(anchor).unwrap().text
    }

    #[test]
    fn a_text_stays_the_same_when_it_is_wrapped_or_its_links_follow_a_move() {
        let before = "## A\nSee [the map](img/map.png) and [b](#b).\n\n[c]: c.md\n";
        let after = "### Z\r\n\r\nSee [the map](../img/map.png)\r\nand [b](#bee).\r\n## Next\r\n";
        assert_eq!(text_of(before, "a"), text_of(after, "z"));
    }

    #[test]
    fn a_link_to_another_file_makes_another_text() {
        assert_ne!(text_of("# A\n[Get it](a.tar)", "a"), text_of("# B\n[Get it](b.exe)", "b"));
    }

    #[test]
    fn a_heading_without_text_is_known_by_its_subsection_or_its_title() {
        let page = "# A\n## B\nWater daily.\n# 2. Usage\n";
        assert_eq!(text_of(page, "a"), text_of("# Z\n## B\nWater daily.", "z"));
        assert_ne!(text_of(page, "a"), text_of(page, "b"));
        assert_eq!(text_of(page, "2-usage"), text_of("# 3. Usage", "3-usage"));
        assert_ne!(text_of(page, "2-usage"), text_of("# 2. Fees", "2-fees"));
    }
}
