//! Looks each name up once. The client connects to the very addresses that the guard saw.

use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, PoisonError};

use dns_lookup::LookupErrorKind;
use foldhash::HashMap;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use tokio::sync::OnceCell;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum NameError {
    NoSuchHost,
    /// The resolver gave no answer, which proves nothing about the host.
    Unanswered,
}

impl std::fmt::Display for NameError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::NoSuchHost => "no such host",
            Self::Unanswered => "the name could not be looked up",
        })
    }
}

impl std::error::Error for NameError {}

type Answer = Result<Vec<IpAddr>, NameError>;
pub(super) type Lookup = fn(&str) -> Answer;

pub(super) fn system_lookup(name: &str) -> Answer {
    dns_lookup::lookup_host(name).map(Iterator::collect).map_err(|error| match error.kind() {
        LookupErrorKind::NoName | LookupErrorKind::NoData => NameError::NoSuchHost,
        _ => NameError::Unanswered,
    })
}

#[derive(Clone)]
pub(super) struct Names {
    lookup: Lookup,
    known: Arc<Mutex<HashMap<String, Arc<OnceCell<Answer>>>>>,
}

impl Names {
    pub(super) fn new(lookup: Lookup) -> Self {
        Self { lookup, known: Arc::default() }
    }

    /// A failure is kept too: a second look-up could give an address that the guard never saw.
    pub(super) async fn addresses(&self, name: &str) -> Answer {
        let cell = Arc::clone(
            self.known
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(name.to_owned())
                .or_default(),
        );
        let (lookup, name) = (self.lookup, name.to_owned());
        let twice = move || lookup(&name).or_else(|_| lookup(&name));
        let look_up = || async {
            tokio::task::spawn_blocking(twice).await.unwrap_or(Err(NameError::Unanswered))
        };
        cell.get_or_init(look_up).await.clone()
    }
}

impl Resolve for Names {
    fn resolve(&self, name: Name) -> Resolving {
        let names = self.clone();
        Box::pin(async move {
            let addresses = names.addresses(name.as_str()).await?;
            // The client puts the URL's port in place of 0.
            Ok(Box::new(addresses.into_iter().map(|address| SocketAddr::new(address, 0))) as Addrs)
        })
    }
}
