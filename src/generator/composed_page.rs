//! A page together with all that it includes.
//!
//! A page is read in this way only if it lacks an anchor, or if it shares definitions or a part of
//! a file with another file.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;

use super::page_part::{IncludeDirective, PagePart, PageParts};
use super::renderer::Renderer;
use super::source_path::join;
use crate::extract::markdown::{Dialect, Selection, without_number};
use crate::model::OnceMap;
use crate::site::{FileId, Site, split_name};

/// Fewer pages than this are not worth a thread.
const PAGES_FOR_A_THREAD: usize = 32;

#[derive(Default)]
pub(super) struct ComposedPage {
    /// The page's own text, and then what it includes, directly or through other files.
    parts: Vec<Arc<PagePart>>,
    /// The included files whose relative links still start at those files.
    rebased: Vec<FileId>,
    has_unknown_include: bool,
}

/// Each page is composed once.
#[derive(Default)]
pub(super) struct ComposedPages {
    pages: OnceMap<FileId, ComposedPage>,
    parts: PageParts,
}

impl ComposedPages {
    /// `renderer` is `None` for a page that no generator reads.
    pub(super) fn get(
        &self,
        site: &Site,
        page: FileId,
        dialect: &Dialect,
        renderer: Option<&dyn Renderer>,
    ) -> Arc<ComposedPage> {
        self.pages.get_or_init(page, || self.compose(site, page, dialect, renderer))
    }

    fn compose(
        &self,
        site: &Site,
        page: FileId,
        dialect: &Dialect,
        renderer: Option<&dyn Renderer>,
    ) -> ComposedPage {
        let mut composed = ComposedPage::default();
        let appended = renderer.map_or(&[][..], |renderer| renderer.appended_files());
        let files = appended.iter().copied().chain([page]);
        let mut pending = Vec::from_iter(files.map(|file| (file, Selection::Whole)));
        let mut seen = HashSet::default();
        while let Some((file, selection)) = pending.pop() {
            if !seen.insert((file, selection.clone())) {
                continue;
            }
            let part = self.parts.get(site, file, &selection, dialect);
            for include in &part.includes {
                match included_file(site, renderer, page, file, include) {
                    Some(included) => {
                        composed.rebased.extend(include.inclusion.is_rebased.then_some(included));
                        pending.push((included, include.inclusion.selection.clone()));
                    }
                    // The path of an import may start elsewhere, and the check finds that file itself.
                    None if include.file_use.is_some() && !include.path.starts_with('@') => {}
                    // A theme or a build may have the file. If none does, the include is reported.
                    None => composed.has_unknown_include = true,
                }
            }
            composed.parts.push(part);
        }
        composed
    }
}

/// Calls `compose` for each of many pages, side by side. The threads are not rayon's: while one of
/// those waits it takes up another document, and that one may need what the caller has locked.
pub(super) fn compose_in_advance(pages: &[FileId], compose: &(dyn Fn(FileId) + Sync)) {
    if pages.len() < 2 * PAGES_FOR_A_THREAD {
        return;
    }
    let threads = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    std::thread::scope(|scope| {
        for share in pages.chunks(pages.len().div_ceil(threads).max(PAGES_FOR_A_THREAD)) {
            // If no thread can be started, each page is composed when it is needed.
            let _ = (std::thread::Builder::new())
                .spawn_scoped(scope, move || share.iter().copied().for_each(compose));
        }
    });
}

impl ComposedPage {
    /// The stretches of a file's text that the page shows. `None` stands for all of it.
    pub(super) fn shown_spans(&self, file: FileId) -> Option<Vec<Range<usize>>> {
        let mut parts = self.parts.iter().filter(|part| part.file == file).peekable();
        parts.peek()?;
        Some(parts.flat_map(|part| part.spans.iter().cloned()).collect())
    }

    pub(super) fn rebases(&self, file: FileId) -> bool {
        self.rebased.contains(&file)
    }

    /// The labels that one of its files refers to and does not define.
    pub(super) fn wanted_labels(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().flat_map(|part| &part.labels().wanted).map(String::as_str)
    }

    pub(super) fn defines(&self, label: &str) -> bool {
        self.parts.iter().any(|part| part.labels().defined.contains(label))
    }

    /// The anchors in the text that it includes.
    pub(super) fn included_anchors(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().skip(1).flat_map(|part| &part.anchors).map(String::as_str)
    }

    /// Whether the built page may have an anchor that none of its files has by itself.
    pub(super) fn may_have(&self, anchor: &str) -> bool {
        // A heading that the page and its part both have is numbered the second time.
        let names = [Some(anchor), without_number(anchor)];
        let has_includes = self.parts.len() > 1;
        self.has_unknown_include
            || self.parts.iter().any(|part| {
                part.has_generated_content
                    || part.anchor_patterns.iter().any(|pattern| pattern.matches(anchor))
                    || has_includes && names.iter().flatten().any(|&it| part.anchors.contains(it))
            })
    }
}

/// `source` is the file that has the directive.
fn included_file(
    site: &Site,
    renderer: Option<&dyn Renderer>,
    page: FileId,
    source: FileId,
    include: &IncludeDirective,
) -> Option<FileId> {
    let follows_alias = include.file_use.is_some_and(|it| it.follows_alias);
    let folder = renderer.and_then(|renderer| match renderer.alias_folder() {
        Some(folder) if follows_alias => Some(folder.to_owned()),
        _ => renderer.include_folder(page, source, include.form, &include.path),
    });
    let start = folder.map_or_else(|| site.path(source), String::into_bytes);
    site.find(&join(split_name(&start).0, include.path.as_bytes())?)?.file()
}
