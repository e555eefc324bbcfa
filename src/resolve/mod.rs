//! A link and its page's URL to a path on the site's own origin, or to something else.
//!
//! A *URL path* here is decoded, and includes the sub-path that the site is served under.

mod base_url;
mod fragment;
mod href;
mod import_map;
mod respell;
mod restyle;
mod shortcut;

use std::cell::OnceCell;

use url::{Host, Url};

pub(crate) use self::base_url::BaseUrl;
pub(crate) use self::fragment::{Fragment, is_kept_as_written, without_directive};
pub(crate) use self::href::{Href, scheme, split_fragment};
pub(crate) use self::import_map::{ImportMap, Imported, is_bare};
pub(crate) use self::respell::{ParentSteps, has_stray_percent, push_encoded, respell, spell_like};
pub(crate) use self::restyle::{addresses_like, files_behind};
pub(crate) use self::shortcut::can_climb;
use crate::model::readable;
pub(crate) use crate::model::{decode_path, encode_path};
use crate::site::split_name;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Target {
    /// A URL path on the site's own origin.
    Own(Vec<u8>),
    /// An http or https URL of another site, without its fragment.
    Web(Url),
    OtherScheme(Url),
    Invalid(url::ParseError),
}

impl Target {
    /// As reports and ignore patterns have it.
    pub(crate) fn label(&self) -> Option<String> {
        match self {
            Self::Own(path) => Some(readable(path).into_owned()),
            Self::Web(url) | Self::OtherScheme(url) => Some(url.to_string()),
            Self::Invalid(_) => None,
        }
    }
}

/// What one document's links are resolved against.
pub(crate) struct Base<'a> {
    site: &'a BaseUrl,
    document: Vec<u8>,
    /// Parsed when the shortcut first falls short.
    url: OnceCell<Url>,
    /// The URL path of the folder, if that is on the site's own origin.
    folder: Option<Vec<u8>>,
    /// A path that lacks the sub-path is taken from the site's root, as in a host's rules.
    pub root_is_site: bool,
    /// A backslash reaches the browser as `%5C`, as it does from a link in CommonMark.
    pub encodes_backslashes: bool,
}

impl<'a> Base<'a> {
    /// `document` is the site path that it is served at, and `element` its `<base href>`.
    pub(crate) fn new(
        site: &'a BaseUrl,
        document: impl Into<Vec<u8>>,
        element: Option<&str>,
    ) -> Self {
        let document = document.into();
        let folder = Some(site.url_path(split_name(&document).0));
        let plain = Self {
            site,
            document,
            url: OnceCell::new(),
            folder,
            root_is_site: false,
            encodes_backslashes: false,
        };
        let declared = element.and_then(|href| plain.url().join(href).ok());
        match declared.filter(|url| !matches!(url.scheme(), "data" | "javascript")) {
            Some(url) => {
                let folder = site.owns(&url).then(|| {
                    decode_path(&url.path()[..url.path().rfind('/').map_or(0, |slash| slash + 1)])
                });
                Self { url: url.into(), folder, ..plain }
            }
            None => plain,
        }
    }

    /// `href` changed to lead to a decoded URL path, in its own style.
    pub(crate) fn respell(&self, href: &str, url_path: &[u8], steps: ParentSteps) -> String {
        let old = Href::split(href);
        if !old.origin.is_empty()
            && self.url().join(href).is_ok_and(|url| self.site.path_in_preview(&url).is_some())
            && let Some(path) = self.site.path_in_production(url_path)
        {
            return respell::respell(href, b"/", &path, steps);
        }
        let omits_prefix = self.root_is_site
            && old.origin.is_empty()
            && !old.is_path_relative()
            && self.site.site_path(&decode_path(old.path)).is_none();
        let path = self.site.site_path(url_path).filter(|_| omits_prefix).unwrap_or(url_path);
        respell::respell(href, self.folder().unwrap_or(b"/"), path, steps)
    }

    pub(crate) fn url(&self) -> &Url {
        self.url.get_or_init(|| self.site.url_of(&self.document))
    }

    pub(crate) fn folder(&self) -> Option<&[u8]> {
        self.folder.as_deref()
    }

    /// The folder, unless an encoded slash in a `<base>` could make `..` climb too little.
    pub(crate) fn exact_folder(&self) -> Option<&[u8]> {
        self.folder().filter(|_| self.url.get().is_none_or(|url| !url.path().contains('%')))
    }

    pub(crate) fn resolve(&self, href: &str) -> Target {
        if self.encodes_backslashes && href.contains('\\') {
            return self.resolve(&href.replace('\\', "%5C"));
        }
        let plain = self.exact_folder().and_then(|folder| shortcut::join(folder, href));
        match plain.map_or_else(|| self.resolve_by_url(href), Target::Own) {
            Target::Own(path) if self.root_is_site && self.site.site_path(&path).is_none() => {
                Target::Own(self.site.url_path(&path))
            }
            target => target,
        }
    }

    pub(crate) fn resolve_by_url(&self, href: &str) -> Target {
        // Browsers pass over a third slash before the host, and `url` does not.
        let slashes = href.len() - href.trim_start_matches(['/', '\\']).len();
        let parsed = match href.starts_with("https://") {
            true => Url::parse(href),
            false => self.url().join(&href[slashes.saturating_sub(2)..]),
        };
        let mut url = match parsed {
            Ok(url) => url,
            Err(error) => return Target::Invalid(error),
        };
        if let Some(path) = self.site.path_in_preview(&url) {
            return Target::Own(path);
        }
        if self.site.owns(&url) {
            let path = decode_path(url.path());
            let names_host = self.site.has_origin() && !Href::split(href).origin.is_empty();
            // Another site can share the domain.
            if !names_host || self.site.site_path(&path).is_some() {
                return Target::Own(path);
            }
        }
        url.set_fragment(None);
        if is_web(&url) { Target::Web(url) } else { Target::OtherScheme(url) }
    }
}

pub(crate) fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => {
            name.trim_end_matches('.').rsplit('.').next() == Some("localhost")
        }
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => {
            address.to_canonical().is_loopback() || address.is_unspecified()
        }
        None => false,
    }
}
