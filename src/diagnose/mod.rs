//! A link to a verdict, and a miss to its cause, message and suggestion.

mod advice;
mod anchor;
mod guess;
mod malformed;
mod miss;
mod names;
mod outside;
mod spelling;
mod variants;

use std::sync::{Arc, Mutex, OnceLock};

use url::Url;

pub(crate) use self::anchor::AnchorNames;
use self::miss::Misses;
pub(crate) use self::names::name_faults;
use crate::extract::Role;
use crate::host::{Answer, Host, Response};
use crate::model::Fault;
use crate::model::Levels;
use crate::resolve::{Base, BaseUrl, Href, Route, Target, is_loopback, respell};
use crate::site::{FileId, Format, Site};
use crate::{Rule, Severity};

/// The site as it will be served.
pub(crate) struct Deployment {
    pub site: Site,
    pub host: Host,
    pub base_url: BaseUrl,
    /// The user named the base URL, so fixes can rely on it.
    pub base_url_given: bool,
    /// With `--staged`, the working tree, listed when the first link misses.
    pub working_tree: Option<OnceLock<Option<Site>>>,
}

impl Deployment {
    pub(crate) fn request(&self, site_path: &[u8], query: &str) -> Response {
        self.host.request(&self.site, site_path, query)
    }

    fn serves(&self, site_path: &[u8]) -> bool {
        self.request(site_path, "").answer.works()
    }

    /// Where `href` ends up, if it stays on the site.
    pub(crate) fn follow(&self, base: &Base<'_>, href: &str) -> Option<Answer> {
        let Target::Own(path) = base.resolve(href) else { return None };
        Some(self.request(self.base_url.site_path(&path)?, Href::split(href).query).answer)
    }

    fn leads_to_file(&self, base: &Base<'_>, href: &str) -> bool {
        matches!(self.follow(base, href), Some(Answer::File(_)))
    }
}

/// A link without its fragment, and what it needs of its document.
pub(crate) struct Query<'a> {
    pub href: &'a str,
    pub role: Role,
    pub base: &'a Base<'a>,
    /// The document is served at any depth, and has no `<base>` to anchor it.
    pub floats: bool,
}

#[derive(Debug, Clone)]
pub(crate) enum Landing {
    /// A file whose anchors the link's fragment is looked for in.
    Document(FileId, Format),
    File(FileId),
    External(Arc<str>),
    /// More redirects than the limit.
    TooFar,
    Nowhere,
}

#[derive(Debug, Clone)]
pub(crate) struct Verdict {
    pub landing: Landing,
    pub fault: Option<Arc<Fault>>,
}

pub(crate) struct Judge<'a> {
    deployment: &'a Deployment,
    levels: &'a Levels,
    /// Loopback hosts are asked like any other.
    probes_loopback: bool,
    misses: Mutex<Misses>,
    names: OnceLock<guess::NameIndex<'a>>,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(
        deployment: &'a Deployment,
        levels: &'a Levels,
        probes_loopback: bool,
    ) -> Self {
        Self {
            deployment,
            levels,
            probes_loopback,
            misses: Mutex::default(),
            names: OnceLock::new(),
        }
    }

    pub(crate) fn judge(&self, link: &Query<'_>, target: &Target) -> Verdict {
        let mut redirected_to = None;
        let (landing, fault) = match (self.malformed(link, target), target) {
            (Some(fault), _) => (Landing::Nowhere, Some(fault)),
            (None, Target::Own(path)) => match self.deployment.base_url.site_path(path) {
                Some(site_path) => self.inside(link, path, site_path, &mut redirected_to),
                None => (Landing::Nowhere, Some(self.outside(link, path))),
            },
            (None, Target::Web(url)) => self.external(link, url),
            (None, Target::OtherScheme(_) | Target::Invalid(_)) => (Landing::Nowhere, None),
        };
        let is_error = |fault: &Fault| self.levels.of(fault.rule) == Some(Severity::Error);
        let fault = match fault {
            Some(fault) if is_error(&fault) => Some(fault),
            Some(fault) if !self.levels.is_on(fault.rule) => None,
            warning => {
                let advice = self.advice(link, target, redirected_to);
                warning.into_iter().chain(advice).min_by_key(|fault| !is_error(fault))
            }
        };
        let complete =
            |fault| Fault { href: Some(link.href.to_owned()), target: target.label(), ..fault };
        Verdict { landing, fault: fault.map(complete).map(Arc::new) }
    }

    fn external(&self, link: &Query<'_>, url: &Url) -> (Landing, Option<Fault>) {
        if self.probes_loopback || !is_loopback(url) {
            return (Landing::External(url.as_str().into()), None);
        }
        let rule = if link.role.is_asset() { Rule::LocalhostAsset } else { Rule::LocalhostLink };
        let message =
            format!("{} is the visitor's own machine", url.origin().ascii_serialization());
        (Landing::Nowhere, Some(Fault::new(rule, &message).in_family(message)))
    }

    fn inside(
        &self,
        link: &Query<'_>,
        url_path: &[u8],
        site_path: &[u8],
        redirected_to: &mut Option<advice::Destination>,
    ) -> (Landing, Option<Fault>) {
        let Deployment { site, host, base_url, .. } = self.deployment;
        let mut response = match link.role {
            Role::Rewrite => Response::direct(host.file_at(site, site_path)),
            _ if !link.href.contains('?') => self.deployment.request(site_path, ""),
            _ => self.deployment.request(site_path, Href::split(link.href).query),
        };
        let landing = match response.answer {
            Answer::File(file) if response.replaces_fragment => Landing::File(file),
            Answer::File(file) => Landing::Document(file, site.format(file)),
            Answer::Shell(file) if !link.role.is_asset() => Landing::File(file),
            Answer::Elsewhere(url) => {
                *redirected_to = Some(advice::Destination::Url(url));
                return (Landing::Nowhere, None);
            }
            Answer::Unknown => Landing::Nowhere,
            Answer::TooManyRedirects => Landing::TooFar,
            _ => return (Landing::Nowhere, Some(self.miss(link, site_path, &response))),
        };
        let adds_slash = (url_path.len() < base_url.prefix().len()).then(|| b"/".to_vec());
        *redirected_to =
            response.redirected_to.take().or(adds_slash).map(advice::Destination::Path);
        (landing, None)
    }

    /// The link changed to lead to `site_path`.
    fn respell(&self, link: &Query<'_>, site_path: &[u8], route: Route) -> String {
        let url_path = self.deployment.base_url.url_path(site_path);
        respell(link.href, link.base.folder().unwrap_or(b"/"), &url_path, route)
    }

    /// A site path as messages give it.
    fn show(&self, site_path: &[u8]) -> String {
        crate::model::readable(&self.deployment.base_url.url_path(site_path)).into_owned()
    }
}
