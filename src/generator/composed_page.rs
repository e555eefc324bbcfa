//! A page together with all that it includes.
//!
//! A page is read in this way only if it lacks an anchor, or if it shares definitions or a part of
//! a file with another file.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};

use super::renderer::Renderer;
use super::source_path::join;
use super::source_tree::text;
use crate::extract::markdown::{self, AnchorPattern, Dialect, Inclusion, Markdown, without_number};
use crate::extract::{Link, Parser, Role};
use crate::site::{FileId, Site, split_name};

#[derive(Default)]
pub(super) struct ComposedPage {
    /// The files that it includes, directly or through others.
    parts: Vec<(FileId, Inclusion)>,
    /// The labels that one of its files refers to and does not define.
    pub wanted_labels: HashSet<String>,
    pub defined_labels: HashSet<String>,
    anchors: HashSet<String>,
    anchor_patterns: Vec<AnchorPattern>,
    has_generated_content: bool,
}

/// Each page is composed once.
#[derive(Default)]
pub(super) struct ComposedPages(Mutex<HashMap<FileId, Arc<OnceLock<Arc<ComposedPage>>>>>);

impl ComposedPages {
    /// `renderer` is `None` for a page that no generator reads.
    pub(super) fn get(
        &self,
        site: &Site,
        page: FileId,
        dialect: &Dialect,
        renderer: Option<&dyn Renderer>,
    ) -> Arc<ComposedPage> {
        let cell = Arc::clone(
            self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(page).or_default(),
        );
        Arc::clone(cell.get_or_init(|| Arc::new(ComposedPage::new(site, page, dialect, renderer))))
    }
}

impl ComposedPage {
    fn new(site: &Site, page: FileId, dialect: &Dialect, renderer: Option<&dyn Renderer>) -> Self {
        let mut composed = Self::default();
        let appended = renderer.map_or(&[][..], |renderer| renderer.appended_files());
        composed.parts.extend(appended.iter().map(|&file| (file, Inclusion::default())));
        let mut pending = Vec::from_iter(appended.iter().copied().chain([page]));
        let mut seen = HashSet::from_iter(pending.iter().copied());
        while let Some(file) = pending.pop() {
            let text = text(site, file);
            let markdown = markdown::parse(&text, dialect, Parser::Auto).unwrap_or_default();
            for link in markdown.found.links.iter().filter(|link| link.role == Role::Include) {
                let form = markdown.form(link);
                let folder =
                    renderer.and_then(|it| it.include_folder(page, file, form, &link.href));
                match included_file(site, file, folder, link) {
                    Some(part) => {
                        composed.parts.push((part, markdown.inclusion(link)));
                        pending.extend(seen.insert(part).then_some(part));
                    }
                    // The path of an import may start elsewhere, and the check finds that file itself.
                    None if markdown.file_use(link).is_some() && !link.href.starts_with('@') => {}
                    // A theme or a build may have the file. If none does, the include is reported.
                    None => composed.has_generated_content = true,
                }
            }
            if !composed.parts.is_empty() {
                composed.add_labels(file, &text, dialect);
            }
            composed.add_anchors(markdown, dialect);
        }
        composed
    }

    fn add_labels(&mut self, file: FileId, text: &str, dialect: &Dialect) {
        let labels = markdown::reference_labels(text, dialect);
        let shown = self.shown_spans(file, text);
        for (set, labels) in
            [(&mut self.wanted_labels, labels.wanted), (&mut self.defined_labels, labels.defined)]
        {
            let labels = labels.into_iter().filter(|(_, span)| is_shown(&shown, span.start));
            set.extend(labels.map(|(label, _)| label));
        }
    }

    fn add_anchors(&mut self, markdown: Markdown<'_>, dialect: &Dialect) {
        self.has_generated_content |= markdown.has_generated_content;
        self.anchor_patterns.extend(markdown.anchor_patterns);
        for anchor in markdown.found.anchors {
            if dialect.has_unknown_slugs {
                // A function may spell other alphabets in Latin letters.
                self.has_generated_content |= !anchor.is_ascii();
                let words = anchor.trim_start_matches(|c: char| !c.is_alphabetic());
                let pattern = AnchorPattern::EndsWithWords(words.to_owned());
                self.anchor_patterns.extend((!words.is_empty()).then_some(pattern));
            }
            self.anchors.insert(anchor.into_owned());
        }
    }

    fn inclusions_of(&self, file: FileId) -> impl Iterator<Item = &Inclusion> {
        self.parts.iter().filter(move |(part, _)| *part == file).map(|(_, inclusion)| inclusion)
    }

    /// The stretches of a part's text that the page shows. `None` stands for all of it.
    pub(super) fn shown_spans(&self, file: FileId, text: &str) -> Option<Vec<Range<usize>>> {
        self.inclusions_of(file).next()?;
        Some(self.inclusions_of(file).flat_map(|it| it.selection.spans(text)).collect())
    }

    pub(super) fn rebases(&self, file: FileId) -> bool {
        self.inclusions_of(file).any(|inclusion| inclusion.is_rebased)
    }

    /// Whether the built page may have an anchor that none of its files has by itself.
    pub(super) fn may_have(&self, anchor: &str) -> bool {
        // A heading that the page and its part both have is numbered the second time.
        let is_in_parts = !self.parts.is_empty()
            && (self.anchors.contains(anchor)
                || without_number(anchor).is_some_and(|stem| self.anchors.contains(stem)));
        self.has_generated_content
            || is_in_parts
            || self.anchor_patterns.iter().any(|pattern| pattern.matches(anchor))
    }
}

/// `spans` is what [`ComposedPage::shown_spans`] gives.
pub(super) fn is_shown(spans: &Option<Vec<Range<usize>>>, offset: usize) -> bool {
    spans.as_ref().is_none_or(|spans| spans.iter().any(|span| span.contains(&offset)))
}

fn included_file(
    site: &Site,
    source: FileId,
    folder: Option<String>,
    link: &Link<'_>,
) -> Option<FileId> {
    let start = folder.map_or_else(|| site.path(source), String::into_bytes);
    site.find(&join(split_name(&start).0, link.href.as_bytes())?)?.file()
}
