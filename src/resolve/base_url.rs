//! Where the site is served.

use std::fmt;

use url::Url;

use super::{decode_path, encode_path};
use crate::Error;
use crate::model::crawl::Preview;
use crate::model::windows::git_bash_advice;
use crate::site::Format;

/// Stands in for an origin that is not known. The name is reserved, so no link has it.
const UNKNOWN_ORIGIN: &str = "https://linkproof.invalid";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct BaseUrl {
    /// Ends with `/`.
    url: Url,
    has_origin: bool,
    /// The decoded path of `url`.
    prefix: Vec<u8>,
    production: Option<Box<ProductionAddress>>,
}

/// The address that a preview stands for.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct ProductionAddress {
    address: BaseUrl,
    /// The decoded path at which the preview has what production has at its address.
    preview_prefix: Vec<u8>,
}

impl BaseUrl {
    /// A full URL, or a bare path such as `/blog/`.
    pub(crate) fn parse(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        let has_origin = !text.starts_with('/') || text.starts_with("//");
        let full = if has_origin { text.to_owned() } else { format!("{UNKNOWN_ORIGIN}{text}") };
        let mut url =
            Url::parse(&full).ok().filter(super::is_web).filter(is_folder).ok_or_else(|| {
                Error::new(format!(
                    "the base URL `{text}` is neither a URL such as https://example.org/blog/ \
                 nor a path such as /blog/{}",
                    git_bash_advice(text)
                ))
            })?;
        url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
        Ok(Self { prefix: decode_path(url.path()), url, has_origin, production: None })
    }

    /// Makes the links to a preview's production address lead to the preview.
    pub(crate) fn standing_for(self, preview: Option<&Preview>) -> Result<Self, Error> {
        let Some(Preview { url_path, production_url }) = preview else { return Ok(self) };
        let address = Self::parse(production_url)?;
        let production = ProductionAddress { address, preview_prefix: url_path.clone() };
        Ok(Self { production: Some(Box::new(production)), ..self })
    }

    /// For a URL under the production address, the decoded path of the same thing in the preview.
    pub(super) fn path_in_preview(&self, url: &Url) -> Option<Vec<u8>> {
        let ProductionAddress { address, preview_prefix } = self.production.as_deref()?;
        if !address.owns(url)
            || self.owns(url) && decode_path(url.path()).starts_with(preview_prefix)
        {
            return None;
        }
        Some([preview_prefix, &address.site_path(&decode_path(url.path()))?[1..]].concat())
    }

    /// The reverse of [`Self::path_in_preview`].
    pub(super) fn path_in_production(&self, url_path: &[u8]) -> Option<Vec<u8>> {
        let ProductionAddress { address, preview_prefix } = self.production.as_deref()?;
        Some([address.prefix(), url_path.strip_prefix(&preview_prefix[..])?].concat())
    }

    pub(crate) fn is_production_host(&self, url: &Url) -> bool {
        self.production.as_ref().is_some_and(|production| production.address.owns(url))
    }

    /// `/`, or a sub-path that ends with `/`.
    pub(crate) fn prefix(&self) -> &[u8] {
        &self.prefix
    }

    pub(crate) fn has_origin(&self) -> bool {
        self.has_origin
    }

    /// `https://example.org`, if it is known.
    pub(crate) fn origin(&self) -> Option<String> {
        self.has_origin.then(|| self.url.origin().ascii_serialization())
    }

    pub(crate) fn host(&self) -> Option<&str> {
        self.url.host_str().filter(|_| self.has_origin)
    }

    /// The same host and port, over http or https.
    pub(crate) fn owns(&self, url: &Url) -> bool {
        super::is_web(url) && url.host_str() == self.url.host_str() && url.port() == self.url.port()
    }

    /// The site path of a decoded URL path, unless it lies outside the sub-path.
    pub(crate) fn site_path<'a>(&self, url_path: &'a [u8]) -> Option<&'a [u8]> {
        match url_path.strip_prefix(&self.prefix[..self.prefix.len() - 1])? {
            [] => Some(b"/"),
            rest => rest.starts_with(b"/").then_some(rest),
        }
    }

    /// The decoded URL path of a site path.
    pub(crate) fn url_path(&self, site_path: &[u8]) -> Vec<u8> {
        [&self.prefix[..self.prefix.len() - 1], site_path].concat()
    }

    pub(crate) fn url_of(&self, site_path: &[u8]) -> Url {
        let mut url = self.url.clone();
        url.set_path(&encode_path(&self.url_path(site_path)));
        url
    }
}

fn is_folder(url: &Url) -> bool {
    !Format::of(url.path().as_bytes()).is_page()
        && url.query().is_none()
        && url.fragment().is_none()
}

impl fmt::Display for BaseUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if self.has_origin { self.url.as_str() } else { self.url.path() })
    }
}
