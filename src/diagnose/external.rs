//! What another site said of a link.

use std::sync::Arc;

use super::Fault;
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
