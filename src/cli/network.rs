//! The one place that knows whether this build can check other sites.

use super::values::Network;
use crate::Error;
use crate::model::Prober;

#[cfg(feature = "external")]
pub(super) fn prober(network: &Network) -> Result<Box<dyn Prober>, Error> {
    use crate::external::{Accept, Headers, Internet, Manners};

    let manners = Manners {
        allow_private: network.allow_private,
        user_agent: network.user_agent.clone(),
        per_host: network.per_host.get().into(),
        retries: network.retries,
        timeout: network.timeout,
        deadline: network.deadline,
        max_retry_after: network.max_retry_after,
    };
    let headers = Headers::new(&network.headers, |variable| std::env::var(variable).ok())?;
    let cache = network.cache.clone().map(|path| (path, network.cache_max_age));
    Ok(Box::new(
        Internet::new(manners, headers, cache)
            .accepting(Accept::new(&network.accept)?)
            .checking_fragments(network.fragments),
    ))
}

#[cfg(not(feature = "external"))]
pub(super) fn prober(_: &Network) -> Result<Box<dyn Prober>, Error> {
    Err(Error::new("--external needs a linkproof that was built with the `external` feature"))
}
