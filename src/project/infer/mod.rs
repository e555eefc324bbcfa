//! The settings that the user did not give, from what the project and its pages say.

mod address;

use super::Reading;
use super::generators::Generator;
use crate::host::{HostName, configured_hosts};
use crate::resolve::BaseUrl;
use crate::site::{FileId, Site};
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
    pub notices: Vec<String>,
}

pub(crate) fn infer(
    site: &Site,
    documents: &[FileId],
    reading: Reading,
    options: &Options,
) -> Result<Inferred, Error> {
    let (mut evidence, mut notices) = (Vec::new(), Vec::new());
    let base_url = match &options.base_url {
        Some(given) => BaseUrl::parse(given)?,
        None => match address::base_url(site, documents, reading) {
            Some((base_url, reason)) => {
                evidence.push(format!("base URL {base_url} ({reason})"));
                base_url
            }
            None => BaseUrl::parse("/")?,
        },
    };
    let host = match &options.host {
        Some(name) => HostName::parse(name).map_err(Error::new)?,
        None => infer_host(site, &mut evidence, &mut notices),
    };
    Ok(Inferred { base_url, host, clean_urls: false, generator: None, evidence, notices })
}

fn infer_host(site: &Site, inferred: &mut Vec<String>, notices: &mut Vec<String>) -> HostName {
    match configured_hosts(site)[..] {
        [] => HostName::Plain,
        [(name, file)] => {
            inferred.push(format!("host {name} ({file})"));
            name
        }
        ref several => {
            let files: Vec<_> = several.iter().map(|(_, file)| *file).collect();
            notices.push(format!(
                "{} name different hosts; choose one with --host",
                files.join(" and ")
            ));
            HostName::Plain
        }
    }
}
