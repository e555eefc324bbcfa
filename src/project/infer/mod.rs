//! The settings that the user did not give, from what the project and its pages say.

mod address;
mod assets;
mod builder;
mod declared;
mod pages;
mod sample;

use self::address::AddressClues;
pub(super) use self::builder::ConfiguredAddress;
use self::builder::SiteBuilder;
use self::pages::{PagesHost, SiteSurroundings};
pub(super) use self::pages::{
    UploadedFolder, has_jekyll_templates, is_github_branch, uploaded_folders,
};
use self::sample::PageSample;
use super::ReadSettings;
use crate::generator::Generator;
use crate::host::{HostName, PagesUpload, configured_hosts};
use crate::model::Notice;
use crate::resolve::BaseUrl;
use crate::site::{FileId, Site};
use crate::{Error, Options};

/// Each setting as it was given, or else as it was inferred.
pub(crate) struct Inferred {
    pub base_url: BaseUrl,
    pub host: HostName,
    pub pages_upload: PagesUpload,
    /// The server also answers `/page` with `page.html`.
    pub clean_urls: bool,
    /// What built the site, if that shows.
    pub generator: Option<&'static Generator>,
    /// For each inferred setting, its value and why.
    pub evidence: Vec<String>,
    pub notices: Vec<Notice>,
}

pub(crate) fn infer(
    site: &Site,
    documents: &[FileId],
    reading: ReadSettings,
    options: &Options,
) -> Result<Inferred, Error> {
    let given_url = options.base_url.as_deref().map(BaseUrl::parse).transpose()?;
    let given_host =
        options.host.as_deref().map(HostName::parse).transpose().map_err(Error::new)?;
    let files = site.project_files();
    let sample = PageSample::take(site, documents, reading);
    let builder = SiteBuilder::of(site, files, &sample);
    let place = SiteSurroundings::new(files, site.root(), builder.generator.is_some());
    let mut evidence = Vec::new();
    let mut notices = Vec::new();

    let (host, pages_host) = match given_host {
        Some(name) if given_url.is_some() => (Some((name, None)), None),
        Some(name) => (Some((name, None)), place.addresses_on(name)?),
        None => infer_host(site, &place, &mut notices)?,
    };
    let base_url = given_url.or_else(|| {
        let clues = AddressClues {
            sample: &sample,
            is_generated: builder.generator.is_some(),
            configured: builder.address(files, &sample),
            declared: declared::base_url(site, &sample, reading),
            of_home: declared::of_home(site, &sample),
            assets: assets::prefix(site, &sample),
            pages_host: pages_host.as_ref(),
        };
        let (mut base_url, mut reason) = clues.base_url(&mut notices)?;
        if address::is_built_under(site, &base_url) {
            reason = format!("the folder holds {base_url}, by {reason}");
            base_url = BaseUrl::parse(&(base_url.origin().unwrap_or_default() + "/")).ok()?;
        }
        evidence.push(format!("base URL {base_url} ({reason})"));
        Some(base_url)
    });
    if let Some((name, Some(reason))) = &host {
        evidence.push(format!("host {name} ({reason})"));
    }
    let needs_clean_urls = (host.is_none() && !options.clean_urls)
        .then(|| builder.clean_urls().or_else(|| declared::clean_urls(site, &sample)))
        .flatten();
    evidence.extend(needs_clean_urls.iter().map(|reason| format!("clean URLs ({reason})")));
    let host = host.map_or(HostName::Plain, |(name, _)| name);
    Ok(Inferred {
        base_url: base_url.map_or_else(|| BaseUrl::parse("/"), Ok)?,
        host,
        pages_upload: place.upload_to(host, site)?,
        clean_urls: options.clean_urls || needs_clean_urls.is_some(),
        generator: builder.generator,
        evidence,
        notices,
    })
}

/// A host, and the evidence for it unless it was given.
type KnownHost = (HostName, Option<String>);

fn infer_host(
    site: &Site,
    place: &SiteSurroundings<'_>,
    notices: &mut Vec<Notice>,
) -> Result<(Option<KnownHost>, Option<PagesHost>), Error> {
    let configured = configured_hosts(site);
    if configured.iter().all(|(name, _)| name.has_weak_evidence())
        && let Some((pages_host, evidence)) = place.host()?
    {
        return Ok((Some((pages_host.name, Some(evidence))), Some(pages_host)));
    }
    if let [(name, file)] = &configured[..] {
        return Ok((Some((*name, Some(file.to_string()))), None));
    }
    if !configured.is_empty() {
        let files = configured.iter().map(|(_, file)| file.to_string()).collect();
        notices.push(Notice::SeveralHosts { files });
    }
    Ok((None, None))
}
