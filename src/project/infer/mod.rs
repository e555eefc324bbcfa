//! The settings that the user did not give, from what the project and its pages say.

mod address;
mod assets;
mod builder;
mod declared;
mod pages;
mod sample;

use self::address::Clues;
use self::builder::Builder;
use self::pages::{PagesHost, Place};
pub(super) use self::pages::{has_jekyll_templates, is_github_branch};
use self::sample::Sample;
use super::Reading;
use crate::generator::Generator;
use crate::host::{HostName, configured_hosts};
use crate::model::Notice;
use crate::resolve::BaseUrl;
use crate::site::{FileId, ProjectFiles, Site};
use crate::{Error, Options};

/// Each setting as it was given, or else as it was inferred.
pub(crate) struct Inferred {
    pub base_url: BaseUrl,
    pub host: HostName,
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
    reading: Reading,
    options: &Options,
) -> Result<Inferred, Error> {
    let given_url = options.base_url.as_deref().map(BaseUrl::parse).transpose()?;
    let given_host =
        options.host.as_deref().map(HostName::parse).transpose().map_err(Error::new)?;
    let files = ProjectFiles::new(site.storage(), options.staged);
    let sample = Sample::take(site, documents, reading);
    let builder = Builder::of(site, files, &sample);
    let place = Place::new(files, site.root(), builder.generator.is_some());
    let (mut evidence, mut notices) = (Vec::new(), Vec::new());

    let (host, pages_host) = match given_host {
        Some(name) => (Some((name, None)), given_url.is_none().then(|| place.on(name)).flatten()),
        None => infer_host(site, &place, &mut notices),
    };
    let base_url = given_url.or_else(|| {
        let clues = Clues {
            sample: &sample,
            is_generated: builder.generator.is_some(),
            configured: builder.address(files, &sample),
            declared: declared::base_url(site, &sample, reading),
            of_home: declared::of_home(site, &sample),
            assets: assets::prefix(site, &sample),
            pages_host: pages_host.as_ref(),
        };
        let (base_url, reason) = clues.base_url(&mut notices)?;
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
    Ok(Inferred {
        base_url: base_url.map_or_else(|| BaseUrl::parse("/"), Ok)?,
        host: host.map_or(HostName::Plain, |(name, _)| name),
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
    place: &Place<'_>,
    notices: &mut Vec<Notice>,
) -> (Option<KnownHost>, Option<PagesHost>) {
    let configured = configured_hosts(site);
    // Many templates bring an `.htaccess`, wherever the site is then served.
    if configured.iter().all(|(_, file)| file.ends_with(".htaccess"))
        && let Some((pages_host, evidence)) = place.host()
    {
        return (Some((pages_host.name, Some(evidence))), Some(pages_host));
    }
    if let [(name, file)] = &configured[..] {
        return (Some((*name, Some(file.to_string()))), None);
    }
    if !configured.is_empty() {
        let files = configured.iter().map(|(_, file)| file.to_string()).collect();
        notices.push(Notice::SeveralHosts { files });
    }
    (None, None)
}
