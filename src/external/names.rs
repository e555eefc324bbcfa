//! Resolves each host name once, so that the client connects to the addresses that were checked
//! for being public.

use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, PoisonError};

use dns_lookup::LookupErrorKind;
use foldhash::HashMap;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use tokio::sync::OnceCell;

use super::answer::PageAnswer;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum NameError {
    NoSuchHost,
    /// The resolver gave no answer, which proves nothing about the host.
    Unanswered,
}

impl NameError {
    pub(super) fn answer(self) -> PageAnswer {
        match self {
            Self::NoSuchHost => PageAnswer::Dead(self.to_string()),
            Self::Unanswered => PageAnswer::Unverified(self.to_string()),
        }
    }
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

type ResolvedAddresses = Result<Vec<IpAddr>, NameError>;
pub(super) type ResolveFn = fn(&str) -> ResolvedAddresses;

pub(super) fn system_lookup(name: &str) -> ResolvedAddresses {
    dns_lookup::lookup_host(name).map(Iterator::collect).map_err(|error| match error.kind() {
        LookupErrorKind::NoName | LookupErrorKind::NoData => NameError::NoSuchHost,
        _ => NameError::Unanswered,
    })
}

#[derive(Clone)]
pub(super) struct CachingResolver {
    lookup: ResolveFn,
    known: Arc<Mutex<HashMap<String, Arc<OnceCell<ResolvedAddresses>>>>>,
}

impl CachingResolver {
    pub(super) fn new(lookup: ResolveFn) -> Self {
        Self { lookup, known: Arc::default() }
    }

    /// A failure is kept too: a second look-up could give an address that was never checked.
    pub(super) async fn addresses(&self, name: &str) -> ResolvedAddresses {
        let cell = Arc::clone(
            self.known
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(name.to_owned())
                .or_default(),
        );
        cell.get_or_init(|| look_up_with_retry(self.lookup, name.to_owned())).await.clone()
    }
}

async fn look_up_with_retry(lookup: ResolveFn, name: String) -> ResolvedAddresses {
    let task = tokio::task::spawn_blocking(move || lookup(&name).or_else(|_| lookup(&name)));
    task.await.unwrap_or(Err(NameError::Unanswered))
}

impl Resolve for CachingResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let names = self.clone();
        Box::pin(async move {
            let addresses = names.addresses(name.as_str()).await?;
            // The client puts the URL's port in place of 0.
            Ok(Box::new(addresses.into_iter().map(|address| SocketAddr::new(address, 0))) as Addrs)
        })
    }
}
