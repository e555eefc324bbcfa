//! Asks other sites whether their URLs work. The only module that opens a socket.

mod cache;
mod client;
mod guard;
mod headers;
mod hosts;
mod names;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, timeout_at};
use url::Url;

use self::cache::Cache;
use self::client::Client;
pub(crate) use self::headers::Headers;
use crate::model::{Probe, Prober, Probes, Progress};

/// So many silent hosts, with no answer from any other, mean that the fault is on this side.
const HOSTS_FOR_OFFLINE: usize = 3;

pub(crate) struct Manners {
    pub allow_private: bool,
    pub user_agent: String,
    pub per_host: usize,
    pub retries: u8,
    pub timeout: Duration,
    pub deadline: Duration,
    pub max_retry_after: Duration,
}

/// How hosts are reached. Tests put a stand-in here.
#[derive(Clone, Copy)]
struct Route {
    lookup: names::Lookup,
    is_public: fn(std::net::IpAddr) -> bool,
    through_proxies: bool,
}

pub(crate) struct Internet {
    manners: Arc<Manners>,
    headers: Arc<Headers>,
    route: Route,
    /// The file, and the age at which its entries expire.
    cache: Option<(PathBuf, Duration)>,
    memory: Mutex<Memory>,
}

/// What outlasts one check, since `--fix` checks again.
#[derive(Default)]
struct Memory {
    probes: Probes,
    notices: Vec<String>,
}

impl Internet {
    pub(crate) fn new(
        manners: Manners,
        headers: Headers,
        cache: Option<(PathBuf, Duration)>,
    ) -> Self {
        let route = Route {
            lookup: names::system_lookup,
            is_public: guard::is_public,
            through_proxies: true,
        };
        let memory = Memory { notices: headers.notices.clone(), ..Memory::default() }.into();
        Self { manners: manners.into(), headers: headers.into(), route, cache, memory }
    }

    /// `witnesses` worked lately, and are asked again only to tell whether the machine is offline.
    fn ask(
        &self,
        urls: Vec<Url>,
        mut witnesses: Vec<Url>,
        progress: &dyn Progress,
    ) -> Result<Probes, String> {
        if urls.is_empty() {
            return Ok(Probes::default());
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| format!("cannot start the HTTP client: {error}"))?;
        let outcome = runtime.block_on(async {
            let client = Arc::new(Client::new(Arc::clone(&self.manners), Arc::clone(&self.headers), self.route)?);
            progress.begin("external URLs", urls.len());
            let deadline = Instant::now() + self.manners.deadline;
            let probes = ask_all(&client, urls, deadline, progress).await;

            if client.hosts.tried_in_vain().is_some_and(|hosts| hosts > 0) {
                witnesses.dedup_by_key(|url| hosts::key(url));
                witnesses.truncate(HOSTS_FOR_OFFLINE);
                ask_all(&client, witnesses, Instant::now() + self.manners.timeout, &()).await;
            }
            match client.hosts.tried_in_vain() {
                Some(hosts) if hosts >= HOSTS_FOR_OFFLINE => Err(format!(
                    "this machine seems to be offline: none of {hosts} hosts answered, so no external link was judged"
                )),
                _ => Ok(probes),
            }
        });
        // A look-up that hangs in the system's resolver cannot be cancelled, only left behind.
        runtime.shutdown_background();
        outcome
    }
}

async fn ask_all(
    client: &Arc<Client>,
    urls: Vec<Url>,
    deadline: Instant,
    progress: &dyn Progress,
) -> Probes {
    let late = || Probe::Unverified("not answered before the run's deadline".to_owned());
    let mut probes: Probes = urls.iter().map(|url| (url.as_str().into(), late())).collect();
    let mut tasks = JoinSet::new();
    for url in urls {
        let client = Arc::clone(client);
        tasks.spawn(async move { (client.probe(&url).await, url) });
    }
    while let Ok(Some(finished)) = timeout_at(deadline, tasks.join_next()).await {
        probes.extend(finished.map(|(probe, url)| (url.as_str().into(), probe)));
        progress.advance();
    }
    probes
}

impl Prober for Internet {
    fn contacts_private_hosts(&self) -> bool {
        self.manners.allow_private
    }

    fn probe(&self, urls: Vec<Arc<str>>, progress: &dyn Progress) -> Result<Probes, String> {
        let Memory { probes, notices } =
            &mut *self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        let stored =
            self.cache.as_ref().map(|(path, max_age)| Cache::read(path, *max_age)).transpose();
        let mut cache = stored
            .unwrap_or_else(|damage| {
                notices.push(format!("{damage}; it is rebuilt"));
                None
            })
            .unwrap_or_default();

        let unknown = urls
            .iter()
            .filter(|url| !probes.contains_key(*url))
            .filter_map(|url| Url::parse(url).ok());
        let unknown = unknown.filter(|url| !guard::is_example(url));
        let (cached, to_ask): (Vec<_>, Vec<_>) =
            unknown.partition(|url| cache.get(url.as_str()).is_some());
        probes.extend(
            cached.iter().filter_map(|url| Some((url.as_str().into(), cache.get(url.as_str())?))),
        );
        let answers = self.ask(to_ask, cached, progress);

        answers.iter().flatten().for_each(|(url, probe)| cache.record(url, probe));
        if let Some((path, _)) = &self.cache
            && let Err(error) = cache.write(path)
        {
            notices.push(format!("{}: cannot write the cache: {error}", path.display()));
        }
        probes.extend(answers?);
        Ok(probes.clone())
    }

    fn notices(&self) -> Vec<String> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner).notices.clone()
    }
}
