//! Finds the URLs on the crawled server that a file leads to.

use std::io::Read;
use std::sync::OnceLock;

use flate2::read::MultiGzDecoder;
use url::Url;

use super::{FetchPurpose, KeptFile, PendingUrl, names};
use crate::check::Ignores;
use crate::extract::{self, Link, Role};
use crate::links::depends_on_page;
use crate::model::crawl::RequestKey;
use crate::model::{Format, decode_path, encode_path, limits};
use crate::project::{Globs, ReadSettings};
use crate::resolve::{Base, BaseUrl, Href, Target, is_bare};

/// Which part of the server is crawled, and how its files are read.
pub(super) struct CrawlBounds {
    /// Each request's URL is made from this one, so that no link can lead to another server.
    pub start: Url,
    /// The decoded path below which pages are followed.
    pub scope: Vec<u8>,
    /// The address of the site, and that of the server's root.
    pub site: BaseUrl,
    pub server: BaseUrl,
    pub reading: ReadSettings,
    pub reads_code: bool,
    pub ignores: Ignores,
    pub excludes: Globs,
    /// The origin of a sitemap's pages, if none of them is on this server.
    pub origin_in_sitemap: OnceLock<String>,
}

impl CrawlBounds {
    /// `path` is encoded, and `query` has its `?` or is empty.
    pub(super) fn request(
        &self,
        path: &str,
        query: &str,
        role: Role,
        purpose: FetchPurpose,
    ) -> PendingUrl {
        let mut url = self.start.clone();
        url.set_path(path);
        url.set_query(query.strip_prefix('?'));
        PendingUrl {
            key: RequestKey::new(decode_path(path), query),
            url,
            role,
            purpose,
            loader: None,
        }
    }

    /// Whether the file's links are checked.
    pub(super) fn is_followed(&self, url_path: &[u8], format: Format) -> bool {
        let is_inside = match format.is_page() {
            true => url_path.starts_with(&self.scope) || url_path == decode_path(self.start.path()),
            false => url_path.starts_with(self.site.prefix()),
        };
        is_inside && !self.is_excluded(url_path, format)
    }

    pub(super) fn is_excluded(&self, url_path: &[u8], format: Format) -> bool {
        !self.excludes.is_empty()
            && url_path.starts_with(self.site.prefix())
            && !self.excludes.matching_file(&self.label(url_path, format)).is_empty()
    }

    /// A preview's sitemap names the production address, so its pages are missed without `--base-url`.
    fn note_sitemap_of_other_server(&self, links: &[Link<'_>], base: &Base<'_>) {
        let mut targets = links.iter().map(|link| base.resolve(&link.href));
        if let Some(Target::Web(first)) = targets.next()
            && targets.all(|target| matches!(target, Target::Web(_)))
        {
            self.origin_in_sitemap.get_or_init(|| first.origin().ascii_serialization());
        }
    }

    fn label(&self, url_path: &[u8], format: Format) -> String {
        names::plain_name(self.site.site_path(url_path).unwrap_or(url_path), format)
    }

    /// The URLs to ask for on account of the file, apart from those for which `is_known` holds.
    /// A file that does not parse leads nowhere, and the check then reports it.
    pub(super) fn urls_in(
        &self,
        file: &KeptFile,
        is_known: impl Fn(&RequestKey) -> bool,
    ) -> Vec<PendingUrl> {
        let format = file.download.format;
        let is_wanted =
            file.is_followed || file.purpose == FetchPurpose::Listing || format.is_page();
        if !is_wanted || format == Format::Other || file.download.cut_short.is_some() {
            return Vec::new();
        }
        let mut inflated = Vec::new();
        let mut bytes = &*file.download.bytes;
        if format == Format::GzipXml
            && MultiGzDecoder::new(bytes)
                .take(limits::FILE_BYTES as u64)
                .read_to_end(&mut inflated)
                .is_ok()
        {
            bytes = &inflated;
        }
        let text = extract::decode(bytes, format, self.reading.encoding).text;
        let Ok((mut found, _)) = extract::extract(&text, format, self.reading.parser) else {
            return Vec::new();
        };
        if format.is_page() && !file.is_followed {
            // The anchors of a page that only refreshes are looked for where it leads.
            found.links = Vec::from_iter(found.forward.take());
            found.hints.clear();
        } else if format.is_page() && self.reads_code {
            extract::text::add_urls_in_code_elements(&text, &mut found.links);
        }

        let page =
            file.loader.as_ref().filter(|_| format == Format::Script).unwrap_or(&file.key.path);
        let own_base = Base::new(&self.server, file.key.path.clone(), found.base.as_deref());
        let page_base = Base::new(&self.server, page.clone(), found.base.as_deref());
        if file.purpose == FetchPurpose::Listing && format != Format::Robots && !format.is_page() {
            self.note_sitemap_of_other_server(&found.links, &own_base);
        }
        let label = self.label(&file.key.path, format);
        let lazy = found.hints.iter().filter(|hint| hint.role == Role::Lazy);
        let mut urls = Vec::new();
        for link in found.links.iter().chain(lazy) {
            let base = if depends_on_page(link) { &page_base } else { &own_base };
            let Some(key) = key_of(link, base, found.base.is_some()) else { continue };
            let purpose = if file.is_followed || format.is_page() {
                FetchPurpose::Link
            } else if matches!(Format::of(&key.path), Format::Xml | Format::GzipXml) {
                FetchPurpose::Listing
            } else if key.path.starts_with(&self.scope) {
                FetchPurpose::Link
            } else {
                continue;
            };
            if is_known(&key)
                || self.ignores.skips(
                    &self.site,
                    &Target::Own(key.path.clone()),
                    &link.href,
                    &label,
                )
            {
                continue;
            }
            let path = spelled_path(link, base, &key.path);
            let request = self.request(&path, Href::split(&link.href).query, link.role, purpose);
            urls.push(PendingUrl { loader: Some(page.clone()), ..request });
        }
        urls
    }
}

/// `None` if the link needs no request to this server.
fn key_of(link: &Link<'_>, base: &Base<'_>, has_base_element: bool) -> Option<RequestKey> {
    let href = crate::resolve::split_fragment(&link.href).0;
    let stays_in_page = href.is_empty() && !has_base_element;
    if stays_in_page
        || link.role == Role::Include
        || link.role == Role::Import && is_bare(&link.href)
    {
        return None;
    }
    match base.resolve(href) {
        Target::Own(path) => Some(RequestKey::new(path, Href::split(href).query)),
        _ => None,
    }
}

/// The path as a browser would send it, since a server may tell `%2F` from `/`.
fn spelled_path(link: &Link<'_>, base: &Base<'_>, decoded: &[u8]) -> String {
    match base.url().join(&link.href) {
        Ok(url) if decode_path(url.path()) == decoded => url.path().to_owned(),
        _ => encode_path(decoded),
    }
}
