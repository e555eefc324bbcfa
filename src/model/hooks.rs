//! The traits through which a check shows progress and asks other sites. The caller implements them,
//! so that the check itself neither prints nor opens a socket.

use std::sync::Arc;

use foldhash::HashMap;

use super::Notice;

pub(crate) trait Progress: Sync {
    /// Work on `total` items begins. `unit` is their name in the plural.
    fn begin(&self, _unit: &'static str, _total: usize) {}
    fn advance(&self) {}
}

impl Progress for () {}

/// What another site said of a URL.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(not(feature = "external"), expect(dead_code))]
pub(crate) enum Probe {
    Works,
    /// It works, and permanent redirects lead to this URL.
    Moved(String),
    Dead(String),
    Unverified(String),
}

pub(crate) type Probes = HashMap<Arc<str>, Probe>;

/// Asks other sites whether their URLs work.
pub(crate) trait Prober: Sync {
    fn contacts_private_hosts(&self) -> bool;

    /// If this is true, [`Self::probe`] is given each URL with its fragment.
    fn checks_fragments(&self) -> bool {
        false
    }

    /// A URL that is left out of the answer was skipped. An error means that no URL could be asked.
    fn probe(&self, urls: Vec<Arc<str>>, progress: &dyn Progress) -> Result<Probes, String>;

    fn notices(&self) -> Vec<Notice>;
}
