//! Headers for single hosts, with values from the environment.

use std::collections::BTreeMap;

use foldhash::HashMap;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use url::{Origin, Url};

use crate::Error;
use crate::model::Notice;

#[derive(Default)]
pub(crate) struct HostHeaders {
    by_origin: HashMap<Origin, HeaderMap>,
    pub(super) notices: Vec<Notice>,
}

impl HostHeaders {
    /// A bare host means https, so that no page can have a secret sent in the clear.
    pub(crate) fn new(
        hosts: &BTreeMap<String, BTreeMap<String, String>>,
        environment: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, Error> {
        let mut headers = Self::default();
        for (host, variables) in hosts {
            let url = if host.contains("://") { host.clone() } else { format!("https://{host}") };
            let origin = Url::parse(&url).map_err(|error| invalid_entry(host, error))?.origin();
            for (name, variable) in variables {
                let header = HeaderName::try_from(name)
                    .map_err(|_| invalid_entry(host, format!("`{name}` is no header name")))?;
                // Messages leave the variable out, in case the secret itself was written there.
                let Some(value) = environment(variable).filter(|value| !value.is_empty()) else {
                    headers.notices.push(Notice::HeaderNotSent {
                        header: name.to_string(),
                        host: host.to_string(),
                    });
                    continue;
                };
                let mut value = HeaderValue::try_from(value.trim()).map_err(|_| {
                    invalid_entry(host, format!("the value for {name} is not valid in a header"))
                })?;
                value.set_sensitive(true);
                headers.by_origin.entry(origin.clone()).or_default().insert(header, value);
            }
        }
        Ok(headers)
    }

    pub(super) fn for_url(&self, url: &Url) -> Option<&HeaderMap> {
        self.by_origin.get(&url.origin())
    }
}

fn invalid_entry(host: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(format!("[external.headers.\"{host}\"]: {cause}"))
}
