//! What another site said of a link.

use std::sync::Arc;

use super::Fault;
use crate::host::Server;
use crate::links::LinkRequest;
use crate::model::{Diagnosis, Probe, Problem};
use crate::resolve::{Href, split_fragment};

/// `None` if the link `href`, which leads to `url`, works.
pub(crate) fn external(url: &str, probe: &Probe, href: &str) -> Option<Arc<Diagnosis>> {
    let url = url.to_owned();
    let fault = match probe.clone() {
        Probe::Works => return None,
        Probe::Moved(to) => {
            let suggestion = [&to, split_fragment(href).1].concat();
            Fault::guessed(Problem::ExternalMoved { url: url.clone(), to }, Some(suggestion))
        }
        Probe::Dead(cause) => Problem::ExternalDead { url: url.clone(), cause }.into(),
        Probe::Unverified(cause) => Problem::ExternalUnverified {
            origin: Href::split(&url).origin.to_owned(),
            url: url.clone(),
            cause,
        }
        .into(),
    };
    Some(fault.describe(Some(href.to_owned()), Some(url)))
}

/// The fault of a link to a crawled server, if the server's answer for `site_path` proves nothing.
pub(super) fn unverified_in_crawl(
    request: &LinkRequest<'_>,
    server: &Server,
    site_path: &[u8],
) -> Option<Fault> {
    let cause = server.host.why_unverified(site_path, Href::split(request.href).query)?;
    let problem = Problem::ExternalUnverified {
        origin: server.base_url.origin()?,
        url: server.base_url.url_of(site_path).into(),
        cause: cause.to_owned(),
    };
    Some(problem.into())
}
