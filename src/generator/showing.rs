//! Which pages show each link of a Markdown file.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::composed_page::ComposedPage;
use crate::extract::Link;
use crate::extract::markdown::{Markdown, ReferenceLabels};
use crate::site::FileId;

/// The pages that show a file: the file itself if it is a page, and those that include it.
#[derive(Default)]
pub(crate) struct Showings {
    all: Vec<Showing>,
    /// For each definition that the file itself does not use, by the offset of its link, the
    /// numbers of the showings that it is judged for.
    definitions: HashMap<usize, Vec<usize>>,
    /// The page for the links that none of the others shows.
    fallback: Option<FileId>,
}

struct Showing {
    page: FileId,
    /// `None` if the page shows the whole file.
    spans: Option<Vec<Range<usize>>>,
}

impl Showing {
    fn shows(&self, offset: usize) -> bool {
        self.spans.as_ref().is_none_or(|spans| spans.iter().any(|span| span.contains(&offset)))
    }
}

impl Showings {
    pub(super) fn of_page(page: FileId) -> Self {
        let mut showings = Self::default();
        showings.add(page, None);
        showings
    }

    /// `spans` is what [`ComposedPage::shown_spans`] gives.
    pub(super) fn add(&mut self, page: FileId, spans: Option<Vec<Range<usize>>>) {
        self.all.push(Showing { page, spans });
    }

    pub(super) fn show_rest_on(&mut self, page: FileId) {
        self.fallback = Some(page);
    }

    pub(crate) fn pages_with(&self, link: &Link<'_>) -> impl Iterator<Item = FileId> {
        let offset = link.span.start;
        let (listed, others) = match self.definitions.get(&offset) {
            Some(numbers) => (&numbers[..], &[][..]),
            None => (&[][..], &self.all[..]),
        };
        let showings = listed.iter().map(|&number| &self.all[number]).chain(others);
        let mut pages = showings.filter(move |it| it.shows(offset)).map(|it| it.page);
        pages.next().or(self.fallback).into_iter().chain(pages)
    }

    /// Joins a file's references and definitions with those of the other files on its `pages`, of
    /// which there is one for each showing. A definition that one of those files refers to becomes
    /// a link, on the pages where it does.
    pub(super) fn share_definitions(
        &mut self,
        markdown: &mut Markdown<'_>,
        mut labels: ReferenceLabels,
        pages: &[Arc<ComposedPage>],
    ) {
        labels.defined.sort_by_key(|(_, span)| span.start);
        labels.wanted.sort_by_key(|(_, span)| span.start);
        let mut users: HashMap<&str, Vec<usize>> = HashMap::default();
        for (number, page) in pages.iter().enumerate() {
            for label in page.wanted_labels() {
                let numbers = users.entry(label).or_default();
                numbers.extend((numbers.last() != Some(&number)).then_some(number));
            }
        }
        for link in std::mem::take(&mut markdown.found.inert) {
            let offset = link.span.start;
            match label_at(&labels.defined, offset).and_then(|label| users.get(label)) {
                Some(numbers) if !link.href.contains(['{', '\u{e000}']) => {
                    self.definitions.insert(offset, numbers.clone());
                    markdown.found.links.push(link);
                }
                // No page shows it, so one page is enough to keep it right through a move.
                _ => {
                    let first = self.all.iter().position(|showing| showing.shows(offset));
                    self.definitions.insert(offset, Vec::from_iter(first));
                    markdown.found.inert.push(link);
                }
            }
        }
        markdown.found.links.sort_by_key(|link| link.span.start);
        markdown.undefined.retain(|span| {
            let label = label_at(&labels.wanted, span.start);
            !label.is_some_and(|label| pages.iter().any(|page| page.defines(label)))
        });
    }
}

/// `labels` are in the order of the text.
fn label_at(labels: &[(String, Range<usize>)], offset: usize) -> Option<&str> {
    let next = labels.partition_point(|(_, span)| span.start <= offset);
    let (label, span) = &labels[next.checked_sub(1)?];
    span.contains(&offset).then_some(label.as_str())
}
