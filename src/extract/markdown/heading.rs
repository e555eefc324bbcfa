//! A page's headings to their anchors.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::CowStr;

use super::anchor_pattern::AnchorPattern;
use super::attributes;
use super::dialect::{Dialect, HeadingAttributes};
use super::slug::{Slugger, Slugs};
use super::syntax::{COMPUTED, FILLER, has_computed_part};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum HeadingPart {
    Text,
    Code,
    /// What stands in for an image.
    Description,
}

pub(super) struct Heading<'a> {
    /// It is a term of a definition list, which mdBook treats as a heading since 0.5.
    pub is_term: bool,
    pub level: u8,
    pub span: Range<usize>,
    written: &'a str,
    pieces: Vec<(HeadingPart, CowStr<'a>)>,
}

impl<'a> Heading<'a> {
    pub(super) fn new(level: u8, span: Range<usize>, written: &'a str) -> Self {
        Self { is_term: false, level, span, written, pieces: Vec::new() }
    }

    pub(super) fn push(&mut self, piece: HeadingPart, words: CowStr<'a>) {
        self.pieces.push((piece, words));
    }

    /// What its anchor is like, if a template fills in a part of its text.
    pub(super) fn computed_anchor(&self, dialect: &Dialect) -> Option<AnchorPattern> {
        let is_computed = self.pieces.iter().any(|(_, words)| has_computed_part(words))
            && attributes::after_heading(self.written).and_then(attributes::id).is_none();
        is_computed.then(|| {
            let text = self.text(dialect, true);
            let before = text.split_once(COMPUTED).unwrap_or_default().0.to_owned();
            let after = text.rsplit_once(COMPUTED).unwrap_or_default().1.to_owned();
            AnchorPattern::Around { before, after }
        })
    }

    fn attribute_list(&self, dialect: &Dialect) -> Option<&'a str> {
        attributes::after_heading(self.written).filter(|list| match dialect.heading_attributes {
            HeadingAttributes::None => false,
            HeadingAttributes::Id => list.starts_with('#'),
            HeadingAttributes::Any => !list.is_empty(),
        })
    }

    fn id(&self, dialect: &Dialect) -> Option<&'a str> {
        if dialect.slugs == Slugs::Docusaurus
            && let Some(id) = attributes::id_in_comment(self.written)
        {
            return Some(id);
        }
        attributes::id(self.attribute_list(dialect)?)
    }

    /// The text that the anchor is made from. `typeset` turns dashes and emoji codes into the
    /// signs that they stand for, which no anchor keeps.
    fn text(&self, dialect: &Dialect, typeset: bool) -> String {
        let mut text = String::with_capacity(self.written.len());
        for run in self.pieces.chunk_by(|a, b| a.0 == b.0) {
            let words: Cow<'_, str> = match run {
                [(_, words)] => (&**words).into(),
                _ => run.iter().map(|(_, words)| &**words).collect(),
            };
            let is_resolved = dialect.resolves_references && dialect.slugs.is_python();
            let words = match run[0].0 {
                HeadingPart::Text if is_resolved => without_reference_labels(&words).into(),
                _ => words,
            };
            text += &match run[0].0 {
                HeadingPart::Description if !dialect.slugs.keeps_descriptions() => continue,
                HeadingPart::Text if typeset && dialect.emoji_codes => {
                    without_emoji_codes(&words).into()
                }
                HeadingPart::Text
                    if typeset && dialect.slugs.has_smart_dashes() && words.contains("--") =>
                {
                    without_dashes(&words).into()
                }
                HeadingPart::Text if dialect.slugs == Slugs::Docusaurus => {
                    without_directives(&words).into()
                }
                _ => words,
            };
        }
        if self.attribute_list(dialect).is_some() {
            text.truncate(
                text.rsplit_once('{').map_or(text.len(), |(before, _)| before.trim_end().len()),
            );
        }
        if text.is_ascii() { text } else { text.replace(FILLER, "") }
    }
}

/// MkDocs' autorefs makes a link of `[text][a.b]`, so the anchor has only the text.
fn without_reference_labels(words: &str) -> String {
    let mut parts = words.split("][");
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.split_once(']').map_or(part, |(_label, after)| after));
    [first].into_iter().chain(rest).collect()
}

/// `--` and `---` become one long dash.
fn without_dashes(words: &str) -> String {
    let chars: Vec<_> = words.chars().collect();
    let runs = chars.chunk_by(|a, b| (*a, *b) == ('-', '-'));
    runs.map(|run| if run.len() > 1 { '\u{2013}' } else { run[0] }).collect()
}

/// Docusaurus takes the `:b` of `a:b` for a directive, and leaves it out of the anchor.
fn without_directives(words: &str) -> String {
    let parts: Vec<_> = words.split(':').collect();
    let mut text = parts[0].to_owned();
    for (index, part) in parts.iter().enumerate().skip(1) {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-_".contains(c));
        let touches_colon = (index > 1 && parts[index - 1].is_empty())
            || (rest.is_empty() && index + 1 < parts.len());
        let is_directive = part.starts_with(|c: char| c.is_ascii_alphabetic()) && !touches_colon;
        text += if is_directive { rest } else { part };
    }
    text
}

fn without_emoji_codes(words: &str) -> String {
    let mut text = String::new();
    let mut rest = words;
    while let Some((before, after)) = rest.split_once(':') {
        text += before;
        let after_name = after.trim_start_matches(is_in_emoji_name);
        rest = match after_name.strip_prefix(':') {
            // An icon may have attributes, as in `:smile:{ .large }`.
            Some(after_code) if after_name.len() < after.len() => {
                &after_code[attributes::length_at_start(after_code)..]
            }
            _ => {
                text.push(':');
                after
            }
        };
    }
    text + rest
}

/// The anchors of the headings, in order, and then `ids`. None is empty or repeated.
pub(super) fn anchors(
    headings: &[Heading<'_>],
    ids: &[(String, Range<usize>)],
    dialect: &Dialect,
) -> Vec<Cow<'static, str>> {
    let of_headings = numbered_anchors(headings, ids, dialect).into_iter().map(|(_, name)| name);
    let anchors = Vec::from_iter(of_headings.chain(ids.iter().map(|(id, _)| id.clone())));
    let mut seen = foldhash::HashSet::default();
    let is_first: Vec<_> =
        anchors.iter().map(|anchor| !anchor.is_empty() && seen.insert(anchor)).collect();
    anchors
        .into_iter()
        .zip(is_first)
        .filter_map(|(anchor, keep)| keep.then_some(anchor.into()))
        .collect()
}

/// Each anchor with the number of its heading. Where an anchor depends on a list of emoji, or on
/// which renderer or version is used, a heading has both spellings.
pub(super) fn numbered_anchors(
    headings: &[Heading<'_>],
    ids: &[(String, Range<usize>)],
    dialect: &Dialect,
) -> Vec<(usize, String)> {
    let mut anchors = spell_anchors(headings, ids, dialect, true);
    if let Slugs::Myst { deepest_slug } = dialect.slugs {
        let slugs =
            spell_anchors(headings, ids, &Dialect { slugs: Slugs::Github, ..*dialect }, false);
        anchors.extend(
            slugs.into_iter().filter(|(number, _)| headings[*number].level <= deepest_slug),
        );
    }
    if headings.iter().any(|heading| has_other_spelling(heading, dialect)) {
        let slugs = match dialect.slugs {
            Slugs::MdBook => Slugs::OldMdBook,
            Slugs::Jupyter | Slugs::Pandoc => Slugs::Github,
            slugs => slugs,
        };
        anchors.extend(spell_anchors(headings, ids, &Dialect { slugs, ..*dialect }, false));
    }
    anchors
}

fn has_other_spelling(heading: &Heading<'_>, dialect: &Dialect) -> bool {
    match dialect.slugs {
        Slugs::MdBook => {
            heading.is_term || heading.written.contains("--") || !heading.written.is_ascii()
        }
        // Editors and site generators render these formats too, most of them with GitHub's anchors.
        Slugs::Jupyter | Slugs::Pandoc => true,
        // Hugo's config can turn the long dashes off.
        slugs if slugs.is_hugos() && heading.written.contains("--") => true,
        _ => dialect.emoji_codes && heading.written.contains(':'),
    }
}

fn spell_anchors(
    headings: &[Heading<'_>],
    ids: &[(String, Range<usize>)],
    dialect: &Dialect,
    typeset: bool,
) -> Vec<(usize, String)> {
    let mut slugger = Slugger::new(dialect.slugs, headings.len());
    if dialect.slugs.is_python() {
        ids.iter().for_each(|(id, _)| slugger.reserve(id));
    }
    let mut anchors = Vec::with_capacity(headings.len());
    for (number, heading) in headings.iter().enumerate() {
        if heading.is_term && dialect.slugs == Slugs::OldMdBook {
            continue;
        }
        let anchor = match heading.id(dialect) {
            Some(id) if dialect.slugs == Slugs::VitePress || dialect.slugs.is_hugos() => {
                slugger.reserve(id);
                id.to_owned()
            }
            Some(id) => id.to_owned(),
            None => {
                let mut anchor = slugger.next(&heading.text(dialect, typeset));
                anchor.insert_str(0, dialect.anchor_prefix.as_str());
                anchor
            }
        };
        // Docusaurus counts a page's title among the repeats, and gives it no id.
        if heading.level > 1 || dialect.slugs != Slugs::Docusaurus {
            anchors.push((number, anchor));
        }
    }
    anchors
}

fn is_in_emoji_name(c: char) -> bool {
    c.is_ascii_lowercase() || c.is_ascii_digit() || "_+-".contains(c)
}
