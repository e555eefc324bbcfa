//! Chooses, among the mentions that are like a built link, those that it came from.

use foldhash::{HashMap, HashSet};

use super::catalog::Sources;
use super::index::{Candidate, Entries, Index, short_label};
use super::likeness::{BuiltLink, MatchCloseness};
use super::origins::PageOrigin;
use super::page_links::PageLinks;
use crate::Finding;
use crate::extract::languages::{MentionForm, MentionKind, SourceLanguage};
use crate::model::{Format, Syntax};

/// With more mentions than this to spare, a link is too common to tell where a page got it.
const MOST_RIVALS: usize = 64;

/// The findings of one built file that have the same link.
pub(super) struct SameLinkFindings<'a> {
    pub findings: Vec<&'a Finding>,
    pub link: BuiltLink,
    /// No other file has this broken link.
    pub is_only_here: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Match<'a> {
    pub candidate: &'a Candidate,
    likeness: MatchCloseness,
    /// That of the mention, or a weaker one where its place or its match leaves doubt.
    pub kind: MentionKind,
}

pub(super) enum Outcome<'a> {
    /// One entry for each finding of the group.
    Traced(Vec<Option<Match<'a>>>),
    /// The page's own source has the link, or may have it, and the line is in doubt.
    Unclear,
    Unknown,
}

pub(super) struct Matcher<'a> {
    pub sources: &'a Sources,
    pub index: &'a Index,
}

impl<'a> Matcher<'a> {
    pub(super) fn trace(&self, group: &SameLinkFindings<'_>, page: &PageLinks<'_>) -> Outcome<'a> {
        let origin = self.sources.origins.of(group.findings[0].file());
        let own_file = match origin {
            Some(PageOrigin::File(file)) if !self.sources.files[file].is_partial() => Some(file),
            _ => None,
        };
        let own = own_file.map_or(Vec::new(), |file| self.own(file, &group.link, page));
        let shared = self.shared(group, own_file, page);

        // Values count only where links do not account for all, and other text comes last.
        let count = group.findings.len();
        let enough = [MentionKind::Link, MentionKind::Value]
            .into_iter()
            .find(|&kind| up_to(kind, &own).len() + up_to(kind, &shared).len() >= count);
        let kind = enough.unwrap_or(MentionKind::Text);
        match pair(&group.findings, &up_to(kind, &own), &up_to(kind, &shared)) {
            Some(matches) => Outcome::Traced(matches),
            None if own.is_empty() && origin != Some(PageOrigin::Tie) => Outcome::Unknown,
            None => Outcome::Unclear,
        }
    }

    /// The matches among the candidates with these numbers, in the order of their text.
    fn rate(
        &self,
        mut numbers: Vec<usize>,
        link: &BuiltLink,
        page: &PageLinks<'_>,
    ) -> Vec<Match<'a>> {
        numbers.sort_unstable();
        numbers.dedup();
        let matches = numbers.into_iter().filter_map(|number| {
            let candidate = &self.index.candidates[number];
            Some(Match {
                candidate,
                likeness: link.likeness(candidate)?,
                kind: candidate.mention.kind,
            })
        });
        matches.filter(|found| !gave_another(found, link, page)).collect()
    }

    /// The best matches in the page's own source.
    fn own(&self, file: usize, link: &BuiltLink, page: &PageLinks<'_>) -> Vec<Match<'a>> {
        let candidates = &self.index.candidates;
        let mut numbers = Vec::new();
        for Entries { all, .. } in link.keys().filter_map(|key| self.index.entries.get(&key)) {
            let first = all.partition_point(|&number| candidates[number].file < file);
            let rest = all[first..].iter().copied();
            numbers.extend(rest.take_while(|&number| candidates[number].file == file));
        }
        let mut rated = self.rate(numbers, link, page);

        // The same text is no closer than a rewritten one: a generator that adds `../` turns one
        // link into the very text of another.
        let has_closer = rated.iter().any(|found| {
            found.kind == MentionKind::Link && found.likeness < MatchCloseness::Resolved
        });
        rated.retain(|found| !has_closer || found.likeness < MatchCloseness::Resolved);
        for found in &mut rated {
            // A short value, such as `Node.js`, may be a name from which the address was made.
            let may_be_name =
                found.kind == MentionKind::Value && found.likeness == MatchCloseness::Resolved;
            // `img/a.png` may have become a working `/post/img/a.png`, and not `/img/a.png`.
            let shape = &found.candidate.shape;
            let may_be_another = shape.is_relative
                && found.likeness != MatchCloseness::Same
                && page.ends_several(&shape.decoded);
            if may_be_name || may_be_another {
                found.kind = MentionKind::Text;
            }
        }
        rated
    }

    /// The matches in other files that can have put the link on the page.
    fn shared(
        &self,
        group: &SameLinkFindings<'_>,
        own_file: Option<usize>,
        page: &PageLinks<'_>,
    ) -> Vec<Match<'a>> {
        let entries = group.link.whole_keys().filter_map(|key| self.index.entries.get(&key));
        let lists = entries.flat_map(|entries| [&entries.in_templates, &entries.in_loose_prose]);
        let lists = lists.filter(|list| list.len() <= group.findings.len() + MOST_RIVALS);
        let mut rated = self.rate(lists.flatten().copied().collect(), &group.link, page);
        let labels = HashSet::from_iter(group.findings.iter().filter_map(|finding| label(finding)));
        rated.retain_mut(|found| {
            let Candidate { file: number, shape, label, .. } = found.candidate;
            let file = &self.sources.files[*number];
            // In a template, a relative link that is wrong on this page may be right on others.
            let is_style = matches!(file.language, SourceLanguage::Css | SourceLanguage::Sass);
            let depends_on_page = shape.is_relative
                && group.link.shape.is_relative
                && !(is_style && group.is_only_here);
            // The page has its source, and nothing says that this file is a part of it.
            let is_stray = file.language.is_prose() && !file.may_be_partial() && own_file.is_some();
            if depends_on_page || is_stray {
                found.kind = MentionKind::Text;
            }
            // A link that many pages have comes from a template, unless its text says otherwise.
            let has_same_text = label.as_ref().is_some_and(|label| labels.contains(label));
            Some(*number) != own_file
                && found.likeness != MatchCloseness::Resolved
                && can_feed(file.language, group.findings[0])
                && (!file.language.is_prose() || group.is_only_here || has_same_text)
        });
        rated
    }
}

/// A mention that stands unchanged in the page has given that link, and not this `link`.
fn gave_another(found: &Match<'_>, link: &BuiltLink, page: &PageLinks<'_>) -> bool {
    let Match { candidate, likeness, kind } = found;
    let is_plain_link =
        *kind == MentionKind::Link && candidate.mention.form == MentionForm::Literal;
    let is_changed = *likeness != MatchCloseness::Same && !link.shape.is_relative;
    is_plain_link && is_changed && page.has(&candidate.shape.decoded)
}

/// The matches of this kind or a surer one.
fn up_to<'a>(kind: MentionKind, matches: &[Match<'a>]) -> Vec<Match<'a>> {
    Vec::from_iter(matches.iter().copied().filter(|found| found.kind <= kind))
}

/// A style sheet gives links only to styles, a feed only to feeds, and a page's template to neither.
fn can_feed(language: SourceLanguage, finding: &Finding) -> bool {
    let format = finding.origin.content.as_ref().map(|content| content.format);
    match language {
        SourceLanguage::Css | SourceLanguage::Sass => (finding.written.as_ref())
            .is_some_and(|written| matches!(written.syntax, Syntax::Css | Syntax::CssInMarkup)),
        SourceLanguage::Xml(own) => format == Some(own),
        SourceLanguage::Data(_) | SourceLanguage::JavaScript | SourceLanguage::Component => true,
        _ => format != Some(Format::Css),
    }
}

fn label(finding: &Finding) -> Option<String> {
    finding.written.as_ref()?.place.excerpt.text_after_tag().map(short_label)
}

/// Gives the findings their matches, unless there is more than one way to do so.
fn pair<'a>(
    findings: &[&Finding],
    own: &[Match<'a>],
    shared: &[Match<'a>],
) -> Option<Vec<Option<Match<'a>>>> {
    let count = findings.len();
    let in_one_file =
        shared.windows(2).all(|pair| pair[0].candidate.file == pair[1].candidate.file);
    match (own.len(), shared.len()) {
        (0, 0) => None,
        (found, _) if found == count => Some(in_turn(own, count)),
        (1, 0) => Some(repeated(findings, own[0])),
        (0, found) if found == 1 || (found == count && in_one_file) => Some(in_turn(shared, count)),
        (0, _) => None,
        _ => pair_by_label(findings, own, shared),
    }
}

/// Deals the matches out to `count` findings, and starts again when they run out.
fn in_turn<'a>(matches: &[Match<'a>], count: usize) -> Vec<Option<Match<'a>>> {
    matches.iter().copied().map(Some).cycle().take(count).collect()
}

/// A reference or a variable gives its link several times. A link with its own text gives no other.
fn repeated<'a>(findings: &[&Finding], found: Match<'a>) -> Vec<Option<Match<'a>>> {
    let own = &found.candidate.label;
    let labels = Vec::from_iter(findings.iter().map(|finding| label(finding)));
    let is_told_apart = own.is_some() && labels.contains(own);
    labels.iter().map(|label| (!is_told_apart || label == own).then_some(found)).collect()
}

/// The link's text tells which is which. What is left over comes from the one shared mention.
fn pair_by_label<'a>(
    findings: &[&Finding],
    own: &[Match<'a>],
    shared: &[Match<'a>],
) -> Option<Vec<Option<Match<'a>>>> {
    let labels = Vec::from_iter(findings.iter().map(|finding| label(finding)));
    let mut by_label: HashMap<&str, (Vec<Match<'a>>, usize)> = HashMap::default();
    for found in own {
        if let Some(label) = &found.candidate.label {
            by_label.entry(label).or_default().0.push(*found);
        }
    }
    for label in labels.iter().flatten() {
        by_label.entry(label).or_default().1 += 1;
    }
    let mut matches =
        Vec::from_iter(labels.iter().map(|label| match &by_label[label.as_deref()?] {
            (mentions, 1) if mentions.len() == 1 => Some(mentions[0]),
            _ => None,
        }));
    let paired = matches.iter().flatten().count();
    if let ([rest], true) = (shared, paired == own.len()) {
        matches.iter_mut().for_each(|found| *found = found.or(Some(*rest)));
    }
    (paired > 0).then_some(matches)
}
