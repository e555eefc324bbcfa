//! Chooses the base URL where the config, the pages and the repository each may give one.

use super::builder::ConfiguredAddress;
use super::pages::PagesHost;
use super::sample::PageSample;
use crate::host::HostName;
use crate::model::Notice;
use crate::resolve::{BaseUrl, encode_path};
use crate::site::Site;

/// A base URL, and the evidence for it.
type EvidencedUrl = (BaseUrl, String);

pub(super) struct AddressClues<'a> {
    pub sample: &'a PageSample,
    pub is_generated: bool,
    pub configured: Option<ConfiguredAddress>,
    /// From canonical links or a sitemap.
    pub declared: Option<EvidencedUrl>,
    /// From the home page's canonical link alone.
    pub of_home: Option<BaseUrl>,
    /// From where the root-relative assets are.
    pub assets: Option<EvidencedUrl>,
    pub pages_host: Option<&'a PagesHost>,
}

impl AddressClues<'_> {
    /// `None` for the root of an origin that is not known.
    pub(super) fn base_url(&self, notices: &mut Vec<Notice>) -> Option<EvidencedUrl> {
        // On a branch the file sets the domain. A workflow takes it from the repository's settings.
        let is_branch = self.pages_host.is_some_and(|it| it.name == HostName::GithubPagesBranch);
        let address = (self.configured_path().map(|address| self.with_origin(address)))
            .or_else(|| self.declared.clone())
            .or_else(|| self.domain().filter(|_| is_branch))
            .or_else(|| self.assets_sub_path().map(|address| self.with_origin(address)))
            .or_else(|| self.domain())
            .or_else(|| self.configured_origin())
            .or_else(|| self.remote(notices));
        if let (Some((base_url, _)), Some((domain, source))) = (&address, self.domain())
            && !is_root(base_url)
        {
            notices.push(Notice::OtherDomain {
                source: source.to_string(),
                domain: domain.to_string(),
                base_url: base_url.to_string(),
            });
        }
        address.filter(|(base_url, _)| base_url.has_origin() || !is_root(base_url))
    }

    /// The config's address, unless the pages show that the build was given another.
    fn configured_path(&self) -> Option<EvidencedUrl> {
        let configured = self.configured.as_ref().filter(|it| it.path.is_some())?;
        let base_url = configured.base_url()?;
        let is_used = !is_root(&base_url) && self.sample.uses(&base_url);
        let stands = match &self.declared {
            // With the same path, the pages have the origin that the build really used.
            Some((declared, _)) => is_used && declared.prefix() != base_url.prefix(),
            None => {
                is_used
                    || self
                        .assets_sub_path()
                        .is_none_or(|(of_assets, _)| of_assets.prefix() == base_url.prefix())
            }
        };
        stands.then(|| (base_url, configured.evidence.clone()))
    }

    /// An origin with no path beside it is that of a site at the root.
    fn configured_origin(&self) -> Option<EvidencedUrl> {
        let configured = self.configured.as_ref().filter(|it| it.origin.is_some())?;
        // GitHub Pages fills in the path of a project's site.
        let remote = self.pages_host.and_then(|host| host.remote_address.as_ref());
        let is_filled_in = remote.is_some_and(|remote| remote.origin() == configured.origin);
        let is_at_root = !configured.computes_path || self.assets.is_some();
        (is_at_root && !is_filled_in)
            .then(|| Some((configured.base_url()?, configured.evidence.clone())))?
    }

    fn assets_sub_path(&self) -> Option<EvidencedUrl> {
        self.assets.clone().filter(|(base_url, _)| !is_root(base_url))
    }

    fn domain(&self) -> Option<EvidencedUrl> {
        self.pages_host?.domain.clone()
    }

    /// A custom domain need not show in the repository, so the pages can speak against the remote.
    fn remote(&self, notices: &mut Vec<Notice>) -> Option<EvidencedUrl> {
        let host = self.pages_host?;
        let remote = host.remote_address.as_ref()?;
        if let Some(home) = self.of_home.as_ref().filter(|it| it.has_origin() && *it != remote) {
            return Some((home.clone(), "the home page's canonical URL".to_owned()));
        }
        let from_root = self.sample.root_relative_paths();
        // GitLab gives a new project a domain of its own, and a workflow may hand a generator
        // the sub-path that this build did not get.
        let is_written_for_root = self.assets.is_some()
            || host.name == HostName::GitlabPages && from_root > 0
            || self.is_generated && from_root > 1;
        if is_written_for_root && !is_root(remote) && !self.sample.uses(remote) {
            notices.push(Notice::RemoteAddressUnused { remote: remote.to_string() });
            return None;
        }
        Some((remote.clone(), "the git remote".to_owned()))
    }

    /// Adds the origin of another clue that agrees on the path.
    fn with_origin(&self, (base_url, evidence): EvidencedUrl) -> EvidencedUrl {
        let in_config = self.configured.as_ref().filter(|it| it.computes_path).and_then(|it| {
            let url = it.origin.clone()? + &encode_path(base_url.prefix());
            Some((BaseUrl::parse(&url).ok()?, it.evidence.clone()))
        });
        let remote = self.pages_host.and_then(|host| host.remote_address.clone());
        let others = [in_config, self.domain(), remote.map(|it| (it, "the git remote".to_owned()))];
        match others.into_iter().flatten().find(|(other, _)| other.prefix() == base_url.prefix()) {
            Some((full, source)) if !base_url.has_origin() => {
                (full, format!("{evidence}, and {source}"))
            }
            _ => (base_url, evidence),
        }
    }
}

/// Whether the site's folder stands for the whole domain, with all pages in the sub-path's folder,
/// as `_site` does when it holds only `_site/blog`.
pub(super) fn is_built_under(site: &Site, base_url: &BaseUrl) -> bool {
    let prefix = base_url.prefix();
    !is_root(base_url)
        && site.find(&[prefix, b"index.html"].concat()).is_some()
        && site.files().all(|file| {
            site.folder_of(file).path.starts_with(prefix)
                || !site.format(file).is_page()
                || site.name(file) == b"404.html"
        })
}

fn is_root(base_url: &BaseUrl) -> bool {
    base_url.prefix() == b"/"
}
