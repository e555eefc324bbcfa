//! Where the change has put a section: under another heading, or on another page.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::SiteVersions;
use super::outline::{OutlineSection, PageOutline};
use crate::diagnose::edition::are_different_editions;
use crate::extract::markdown::Dialect;
use crate::extract::{Role, placed_anchors};
use crate::links::{Document, LinkRequest, Loader, look_up, open};
use crate::model::OnceMap;
use crate::project::Deployment;
use crate::site::{Buffer, FileId, Format};

pub(super) enum SectionFate {
    At {
        page: FileId,
        anchor: String,
    },
    /// The anchor is gone, and no one section has its text.
    Lost,
}

/// Reads each page's outline once.
#[derive(Default)]
pub(super) struct SectionFinder {
    earlier: OutlineCache,
    now: OutlineCache,
    /// The pages that the change wrote, by the texts of their sections.
    written_pages: OnceLock<HashMap<u64, Vec<FileId>>>,
}

impl SectionFinder {
    /// `page` is a file of the earlier site. `None` if it had no such anchor.
    pub(super) fn follow(
        &self,
        sites: SiteVersions<'_>,
        page: FileId,
        anchor: &str,
        on_github: bool,
    ) -> Option<SectionFate> {
        let outline = self.earlier.of(sites.earlier, Some(page), on_github);
        let anchor = outline.spelling_of(anchor)?;
        let search = SectionSearch { finder: self, sites, page, outline: &outline, on_github };
        Some(search.find(anchor).unwrap_or(SectionFate::Lost))
    }

    fn written_pages_with(&self, now: &Deployment, text: u64) -> &[FileId] {
        let by_text = self.written_pages.get_or_init(|| {
            let mut by_text = HashMap::<_, Vec<_>>::default();
            let written = now.history().written_files();
            for page in written.filter_map(|path| now.site().find(path)?.file()) {
                for text in self.now.of(now, Some(page), false).texts() {
                    by_text.entry(text).or_default().push(page);
                }
            }
            by_text
        });
        by_text.get(&text).map_or(&[], Vec::as_slice)
    }
}

/// The search for one section of a page of the earlier site.
struct SectionSearch<'a> {
    finder: &'a SectionFinder,
    sites: SiteVersions<'a>,
    page: FileId,
    outline: &'a PageOutline,
    on_github: bool,
}

impl SectionSearch<'_> {
    /// Exactly one section with the text must have gone, and exactly one must have come.
    fn find(&self, anchor: &str) -> Option<SectionFate> {
        let section = self.outline.section_at(anchor)?;
        let page_now = self.sites.file_now(self.page);
        let outline_now = self.finder.now.of(self.sites.now, page_now, self.on_github);
        if self.outline.sections_not_in(&outline_now, section.text)?.len() != 1 {
            return None;
        }
        match outline_now.sections_not_in(self.outline, section.text)?[..] {
            [] => self.find_on_other_page(section, anchor, page_now, &outline_now),
            [new] if section.is_reworded_as(new) => {
                let anchor = section.anchor_in(new, anchor)?.to_owned();
                Some(SectionFate::At { page: page_now?, anchor })
            }
            _ => None,
        }
    }

    fn find_on_other_page(
        &self,
        section: &OutlineSection,
        anchor: &str,
        page_now: Option<FileId>,
        outline_now: &PageOutline,
    ) -> Option<SectionFate> {
        let SiteVersions { earlier, now } = self.sites;
        let path = earlier.site().path(self.page);
        let mut found = None;
        for &page in self.finder.written_pages_with(now, section.text) {
            // A copy in a translation or in another version is not where the section went.
            if Some(page) == page_now || are_different_editions(&path, &now.site().path(page)) {
                continue;
            }
            let before = self.finder.earlier.of(earlier, self.earlier_self(page), self.on_github);
            let after = self.finder.now.of(now, Some(page), self.on_github);
            // Neither is a new copy of the whole page, which also has the sections that stayed.
            if after.texts().any(|text| outline_now.has_prose(text) && !before.has_prose(text)) {
                continue;
            }
            for new in after.sections_not_in(&before, section.text)? {
                // A section that this page had under another heading has not come from elsewhere.
                let is_own = !before.sections_not_in(&after, section.text)?.is_empty();
                if is_own || found.is_some() || !section.is_moved_as(new) {
                    return None;
                }
                let anchor = section.anchor_in(new, anchor)?.to_owned();
                found = Some(SectionFate::At { page, anchor });
            }
        }
        found
    }

    /// What a page likely was before, unless that is the page which the section has left.
    fn earlier_self(&self, page: FileId) -> Option<FileId> {
        let SiteVersions { earlier, now } = self.sites;
        let path = now.site().path(page);
        let former = earlier.site().find(now.history().former_path(&path).unwrap_or(&path))?.file();
        former.filter(|&former| former != self.page)
    }
}

/// The key's flag is true for the page as GitHub shows it.
#[derive(Default)]
struct OutlineCache(OnceMap<(FileId, bool), PageOutline>);

impl OutlineCache {
    /// The outline is empty if there is no such page.
    fn of(
        &self,
        deployment: &Deployment,
        page: Option<FileId>,
        on_github: bool,
    ) -> Arc<PageOutline> {
        let Some(page) = page.filter(|&page| deployment.is_page(page)) else {
            return Arc::default();
        };
        self.0.get_or_init((page, on_github), || read_outline(deployment, page, on_github))
    }
}

/// The sections of the page and of the files that it includes. A file that cannot be read has none.
fn read_outline(deployment: &Deployment, page: FileId, on_github: bool) -> PageOutline {
    let format = deployment.format(page);
    let dialect = match &deployment.markdown {
        _ if format != Format::Markdown => None,
        Some(renderers) if !on_github => renderers.dialect(page),
        _ => Some(&Dialect::GITHUB),
    };
    let mut outline = PageOutline::default();
    let mut pending = vec![page];
    let mut seen = HashSet::from_iter([page]);
    while let Some(file) = pending.pop() {
        let includer = (file != page).then(|| Loader { page: Some(page), ..Loader::default() });
        let document = Document::File(file, format);
        let _ = open(deployment, document, includer.as_slice(), &mut Buffer::default(), |parsed| {
            let links = &parsed.found.links;
            outline.add(parsed.text, placed_anchors(parsed.text, dialect), links);
            for link in links.iter().filter(|link| link.role == Role::Include && !on_github) {
                let Some(from) = parsed.bases.of(link).first() else { continue };
                let lookup = look_up(deployment, &LinkRequest::of(link, from));
                let part = lookup.destination(deployment, link.role).file();
                pending.extend(part.filter(|&part| seen.insert(part)));
            }
        });
    }
    outline
}
