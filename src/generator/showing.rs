//! Which of a Markdown file's links one page shows.

use std::ops::Range;
use std::sync::Arc;

use super::composed_page::{ComposedPage, is_shown};
use crate::extract::Link;
use crate::extract::markdown::{Markdown, ReferenceLabels};
use crate::site::FileId;

/// One page's view of a file, which is the page itself or a part that it includes.
pub(crate) struct Showing {
    pub page: FileId,

    /// `None` if the page shows the whole file.
    spans: Option<Vec<Range<usize>>>,
    /// The definitions that only other pages refer to, by the offset of their link.
    idle_definitions: Vec<usize>,
}

impl Showing {
    pub(super) fn whole(page: FileId) -> Self {
        Self { page, spans: None, idle_definitions: Vec::new() }
    }

    pub(super) fn of_part(page: FileId, composed: &ComposedPage, part: FileId, text: &str) -> Self {
        Self { spans: composed.shown_spans(part, text), ..Self::whole(page) }
    }

    pub(crate) fn shows(&self, link: &Link<'_>) -> bool {
        is_shown(&self.spans, link.span.start) && !self.idle_definitions.contains(&link.span.start)
    }
}

/// Joins a file's references and definitions with those of the other files on its pages. A
/// definition that one of those refers to becomes a link, on the pages where it does.
pub(super) fn share_definitions(
    markdown: &mut Markdown<'_>,
    labels: &ReferenceLabels,
    showings: &mut [Showing],
    pages: &[Arc<ComposedPage>],
) {
    for link in std::mem::take(&mut markdown.found.inert) {
        let label = label_at(&labels.defined, link.span.start);
        let is_wanted = Vec::from_iter(
            pages.iter().map(|page| label.is_some_and(|it| page.wanted_labels.contains(it))),
        );
        if !is_wanted.contains(&true) || link.href.contains(['{', '\u{e000}']) {
            markdown.found.inert.push(link);
            continue;
        }
        for (showing, is_wanted) in showings.iter_mut().zip(is_wanted) {
            showing.idle_definitions.extend((!is_wanted).then_some(link.span.start));
        }
        markdown.found.links.push(link);
    }
    markdown.found.links.sort_by_key(|link| link.span.start);
    markdown.undefined.retain(|span| {
        let label = label_at(&labels.wanted, span.start);
        !label.is_some_and(|it| pages.iter().any(|page| page.defined_labels.contains(it)))
    });
}

fn label_at(labels: &[(String, Range<usize>)], offset: usize) -> Option<&str> {
    labels.iter().find(|(_, span)| span.contains(&offset)).map(|(label, _)| label.as_str())
}
