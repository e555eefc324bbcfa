//! Finds where a crawl begins, and which part of the server it covers.

use url::Url;

use super::fetch::{Download, FetchOutcome, Fetcher};
use super::limit_message;
use crate::extract::Role;
use crate::model::{Format, PAGE_EXTENSIONS, decode_path, limits};
use crate::site::split_name;

pub(super) struct CrawlStart {
    /// Where the named URL's redirects end. It keeps the user's name and password.
    pub url: Url,
    pub page: Download,
    /// The decoded path below which pages are followed. It ends with `/`.
    pub scope: Vec<u8>,
}

impl CrawlStart {
    /// The error says why the crawl cannot start.
    pub(super) fn find(named: &Url, fetcher: &Fetcher) -> Result<Self, String> {
        let mut url = named.clone();
        url.set_fragment(None);
        for _ in 0..=limits::REDIRECTS {
            let answers = fetcher.fetch_all([(url.clone(), Role::Click)].into_iter(), &());
            match answers.map_err(limit_message)?.remove(0) {
                FetchOutcome::File(page)
                    if page.format.is_page()
                        || matches!(page.format, Format::Xml | Format::GzipXml) =>
                {
                    let scope = folder_of(named);
                    let is_inside = decode_path(url.path()).starts_with(&scope);
                    let scope = if is_inside { scope } else { folder_of(&url) };
                    return Ok(Self { url, page, scope });
                }
                FetchOutcome::File(_) => {
                    return Err("this is neither a page nor a sitemap".to_owned());
                }
                FetchOutcome::Redirect(to) if is_same_server(&url, &to) => {
                    // Only a change to https is taken over, so that a password is never sent in the clear.
                    if to.scheme() == "https" {
                        let _ = url.set_scheme("https");
                    }
                    url.set_path(to.path());
                    url.set_query(to.query());
                }
                // The other server may be a private one, or a page to sign in on.
                FetchOutcome::Redirect(to) => {
                    let address = to.origin().ascii_serialization() + to.path();
                    return Err(format!(
                        "it redirects to another server; to check that, name {address}"
                    ));
                }
                FetchOutcome::ErrorStatus(status) => {
                    return Err(format!("the server answers {status}"));
                }
                FetchOutcome::Accepted => return Err("the server answers with no page".to_owned()),
                FetchOutcome::NoAnswer(cause) => return Err(cause),
            }
        }
        Err("its redirects never end".to_owned())
    }

    /// The decoded path of the site's root. A page at `/docs` is in the folder above `/docs/`, as
    /// its relative links show.
    pub(super) fn site_prefix(&self) -> Vec<u8> {
        let path = decode_path(self.url.path());
        if path.starts_with(&self.scope) {
            self.scope.clone()
        } else {
            split_name(&path).0.to_vec()
        }
    }
}

/// The same host and port, over http or https.
pub(super) fn is_same_server(a: &Url, b: &Url) -> bool {
    a.host_str() == b.host_str() && a.port() == b.port()
}

/// `/docs/` for `/docs`, `/docs/` and `/docs/index.html`.
fn folder_of(url: &Url) -> Vec<u8> {
    let path = decode_path(url.path());
    let (folder, name) = split_name(&path);
    let is_file = Format::of(name) != Format::Other
        || PAGE_EXTENSIONS
            .iter()
            .any(|extension| name.ends_with(format!(".{extension}").as_bytes()));
    if name.is_empty() || is_file { folder.to_vec() } else { [&path, &b"/"[..]].concat() }
}
