//! A request as Apache holds it, and what may become of it.

use url::Url;

use crate::host::rules::lines::is_url;
use crate::resolve::Href;
use crate::site::{Entry, Site};

/// Stands in for the folder on the server's disk that `/` is served from.
pub(super) const DOCUMENT_ROOT: &str = "/DOCUMENT_ROOT";

/// Where the site is served.
pub(super) struct SiteAddress {
    /// With a host that no link has, if the real one is not known.
    pub url: Url,
    pub has_origin: bool,
    /// The sub-path, without its last `/`.
    pub prefix: String,
}

impl SiteAddress {
    /// The site path of a URL path, unless it lies outside the sub-path.
    pub(super) fn site_path<'a>(&self, uri: &'a str) -> Option<&'a str> {
        match uri.strip_prefix(&self.prefix)? {
            "" => Some("/"),
            rest => rest.starts_with('/').then_some(rest),
        }
    }

    /// The URL path of a redirect's target, if that is on this host.
    pub(super) fn own_path<'a>(&self, target: &'a str) -> Option<&'a str> {
        let Href { origin, .. } = Href::split(target);
        match is_url(target) {
            true => Url::parse(origin)
                .is_ok_and(|url| self.has_same_host(&url))
                .then(|| &target[origin.len()..]),
            false => target.starts_with('/').then_some(target),
        }
    }

    fn has_same_host(&self, url: &Url) -> bool {
        url.host_str() == self.url.host_str() && url.port() == self.url.port()
    }

    /// What is at a path on the server's disk. Outside the site that is not known.
    pub(super) fn entry(&self, site: &Site, filename: &str) -> Option<Entry> {
        let Some(path) = self.site_path(filename.strip_prefix(DOCUMENT_ROOT)?) else {
            return Some(Entry::Opaque);
        };
        site.find(path.as_bytes()).filter(|entry| entry.file().is_none() || !path.ends_with('/'))
    }
}

/// One pass through the server. A rewrite, and the look for an index page, start another.
#[derive(Clone)]
pub(super) struct ApacheRequest {
    /// The decoded URL path, with the site's sub-path.
    pub uri: String,
    /// Without its `?`.
    pub query: String,
    /// `GET /a%20b?c HTTP/1.1`, as the browser sent it.
    pub line: String,
    /// How many passes came before.
    pub depth: usize,
    pub is_rewritten: bool,
    pub is_subrequest: bool,
    /// A rule had the flag `END`.
    pub rules_ended: bool,
}

/// How much of the site a rule takes in, with one answer for all of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum RuleReach {
    /// One path, or each path has a target of its own.
    Narrow,
    /// Some paths, such as `/app/…`.
    Some,
    /// Any name in some folder, images included.
    AnyAsset,
    WholeSite,
}

/// What a rule does with a request.
pub(super) enum Effect {
    Refuse(u16),
    Proxy,
    Redirect(Redirection),
    Rewrite(ApacheRequest, RuleReach),
}

pub(super) struct Redirection {
    /// A decoded URL path, or a URL, without query and fragment.
    pub to: String,
    /// Without its `?`.
    pub query: String,
    pub has_fragment: bool,
    /// `None` where Apache adds a folder's slash.
    pub rule: Option<usize>,
    pub reach: RuleReach,
}
