//! The links of a few pages, read once for all that is inferred from pages.

use rayon::prelude::*;

use crate::extract::{self, Role};
use crate::generator::{self, Generator};
use crate::project::ReadSettings;
use crate::resolve::{BaseUrl, Href, decode_path};
use crate::site::{FileId, FolderId, Format, Site};

const PAGES: usize = 32;
/// The pages share this many bytes. Of a page that is longer than its share, the head is read.
const WHOLE_PAGE_BYTES: usize = 512 << 10;
/// What is read of a long page that has no `</head>`.
const HEAD_BYTES: usize = 64 << 10;

pub(super) struct PageSample {
    pages: Vec<SampledPage>,
}

pub(super) struct SampledPage {
    pub file: FileId,
    /// The addresses that the head gives to the page.
    pub canonicals: Vec<String>,
    /// The links that start at an origin or at its root, and whether each loads an asset.
    links: Vec<(String, bool)>,
    /// Who signed it, if it is the home page.
    pub generator: Option<&'static Generator>,
    is_home: bool,
    /// It was taken for its name, and so does not stand for other pages.
    is_extra: bool,
}

impl PageSample {
    pub(super) fn take(site: &Site, documents: &[FileId], reading: ReadSettings) -> Self {
        let pages = documents.iter().filter(|&&file| site.format(file) == Format::Html);
        let stride = pages.clone().count().div_ceil(PAGES).max(1);
        let mut files: Vec<_> = pages.step_by(stride).copied().collect();
        let spread = files.len();
        // The error page is often the only one whose links start at the root.
        let named =
            [&b"index.html"[..], b"404.html"].map(|it| site.folder(FolderId::ROOT).file(it));
        let extra: Vec<_> = named.into_iter().flatten().filter(|it| !files.contains(it)).collect();
        files.extend(extra);
        let share = WHOLE_PAGE_BYTES / files.len().max(1);
        let pages = files.par_iter().enumerate().filter_map(|(index, &file)| {
            let page = SampledPage::read(site, file, Some(file) == named[0], share, reading)?;
            Some(SampledPage { is_extra: index >= spread, ..page })
        });
        Self { pages: pages.collect() }
    }

    /// Pages from all over the site.
    pub(super) fn spread(&self) -> impl Iterator<Item = &SampledPage> {
        self.pages.iter().filter(|page| !page.is_extra)
    }

    pub(super) fn home(&self) -> Option<&SampledPage> {
        self.pages.iter().find(|page| page.is_home)
    }

    /// The paths of the assets that are written from the root.
    pub(super) fn root_relative_assets(&self) -> impl Iterator<Item = &str> {
        let assets = self.links().filter(|(_, is_asset)| *is_asset).map(|(href, _)| href);
        assets.filter(|href| href.origin.is_empty()).map(|href| href.path)
    }

    /// How many different paths the links write from the root.
    pub(super) fn root_relative_paths(&self) -> usize {
        let links =
            self.links().filter(|(href, _)| href.origin.is_empty() && !href.path.is_empty());
        foldhash::HashSet::from_iter(links.map(|(href, _)| href.path)).len()
    }

    /// Whether some link is written for a site at this address.
    pub(super) fn uses(&self, base_url: &BaseUrl) -> bool {
        self.links().any(|(href, _)| {
            base_url.site_path(&decode_path(href.path)).is_some()
                && fits_origin(base_url, href.origin)
        })
    }

    fn links(&self) -> impl Iterator<Item = (Href<'_>, bool)> {
        let links = self.pages.iter().flat_map(|page| &page.links);
        links.map(|(href, is_asset)| (Href::split(href), *is_asset))
    }
}

impl SampledPage {
    /// `None` for a redirect, and for a page that cannot be read.
    fn read(
        site: &Site,
        file: FileId,
        is_home: bool,
        share: usize,
        reading: ReadSettings,
    ) -> Option<Self> {
        let mut buffer = Vec::new();
        let text = reading.text(site, (file, Format::Html), &mut buffer).ok()?.text;
        let head = memchr::memmem::find(text.as_bytes(), b"</head>").unwrap_or(HEAD_BYTES);
        let part =
            if text.len() <= share { &text } else { &text[..text.floor_char_boundary(head)] };
        let (found, _) = extract::extract(part, Format::Html, reading.parser).ok()?;
        let base = found.base.as_deref().filter(|base| base.starts_with('/'));
        let base_folder = base.and_then(|base| Some(&base[..=base.rfind('/')?]));
        let links = found.links.iter().filter_map(|link| {
            let is_rooted =
                link.href.starts_with('/') || !Href::split(&link.href).origin.is_empty();
            let start = if is_rooted { "" } else { base_folder? };
            let href = [start, link.href.trim_start_matches("./")].concat();
            Some((href, link.role.is_asset() && link.role != Role::Include))
        });
        let canonicals =
            found.links.iter().filter(|it| it.role == Role::Canonical && it.span.start < head);
        found.forward.is_none().then(|| Self {
            file,
            canonicals: canonicals.map(|link| link.href.to_string()).collect(),
            links: links.collect(),
            generator: if is_home { generator::of_page(&text) } else { None },
            is_home,
            is_extra: false,
        })
    }
}

/// A link without an origin shows only a sub-path, since every site has links from the root.
fn fits_origin(base_url: &BaseUrl, origin: &str) -> bool {
    match origin {
        "" => base_url.prefix() != b"/",
        _ => url::Url::parse(origin).is_ok_and(|url| base_url.owns(&url)),
    }
}
