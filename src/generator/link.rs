//! One link, with what flavors need to know about it.

use super::source_path::{is_asset, join};
use super::start::Start;
use crate::extract::Link;
use crate::extract::Role;
use crate::extract::markdown::{FileUse, Form, LinkLayout, Markdown};
use crate::host::Server;
use crate::model::{MarkdownKind, decode_path};
use crate::resolve::Href;
use crate::site::{Entry, FileId, Site, segments, split_name};

pub(super) struct MarkdownLink<'a, 'link> {
    pub repository: &'a Server,
    /// The page that shows the link.
    pub page: FileId,
    /// The file in which it is written: the page, or a part that the page includes.
    pub source: FileId,
    pub href: Href<'link>,
    pub form: Form,
    pub layout: LinkLayout,
    pub role: Role,
    /// Set for an import, and for an include that may follow an alias.
    pub file_use: Option<FileUse>,
    /// It is in a part whose include keeps relative links starting at the part.
    pub is_rebased: bool,
}

impl<'a, 'link> MarkdownLink<'a, 'link> {
    pub(super) fn new(
        repository: &'a Server,
        (page, source): (FileId, FileId),
        markdown: &Markdown<'_>,
        link: &'link Link<'_>,
    ) -> Self {
        let (href, form) = (Href::split(&link.href), markdown.form(link));
        Self {
            repository,
            page,
            source,
            href,
            form,
            layout: markdown.layout(link),
            role: link.role,
            file_use: markdown.file_use(link),
            is_rebased: false,
        }
    }

    /// It has no path of its own to resolve: it names a host or a scheme, or stays on the page.
    pub(super) fn has_no_local_path(&self) -> bool {
        !self.href.origin.is_empty() || self.href.path.is_empty()
    }

    pub(super) fn is_absolute(&self) -> bool {
        self.href.origin.is_empty() && self.href.path.starts_with('/')
    }

    pub(super) fn names_markdown(&self) -> bool {
        self.href.origin.is_empty() && MarkdownKind::is_plain(self.href.path.as_bytes())
    }

    /// Its last name has an extension, and not that of a page.
    pub(super) fn names_asset(&self) -> bool {
        self.href.origin.is_empty() && is_asset(self.href.path)
    }

    /// The page's own path in the repository.
    pub(super) fn page_path(&self) -> Vec<u8> {
        self.repository.site.path(self.page)
    }

    /// As a path in the repository, from the file in which it is written.
    pub(super) fn beside_source(&self) -> Start<'a> {
        Start::on(self.repository, self.repository.site.path(self.source))
    }

    /// The site path that it leads to from `address`, unless it climbs above the root.
    pub(super) fn target(&self, address: &[u8]) -> Option<Vec<u8>> {
        join(split_name(address).0, &decode_path(self.href.path))
    }

    /// Whether it leads to a file from `address`, in whatever letter case.
    pub(super) fn finds_file(&self, site: &Site, address: &[u8]) -> bool {
        self.target(address).is_some_and(|path| {
            let found = segments(&path).try_fold(site.find(b"/"), |entry, name| {
                let Some(Entry::Folder(folder)) = entry else { return None };
                let folder = site.folder(folder);
                Some(folder.child(name).or_else(|| Some(folder.children_like(name).next()?.entry)))
            });
            matches!(found, Some(Some(Entry::File(_))))
        })
    }
}
