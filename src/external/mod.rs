//! Asks other sites whether their URLs work. The only module that opens a socket.

mod accept;
mod anchors;
mod answer;
mod cache;
mod client;
mod guard;
mod headers;
mod hosts;
mod names;
mod response;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, timeout_at};
use url::Url;

pub(crate) use self::accept::Accept;
use self::answer::{Answer, Page, pages};
use self::cache::Cache;
use self::client::Client;
pub(crate) use self::headers::Headers;
use crate::model::{Notice, Probe, Prober, Probes, Progress, interrupt};

/// If this many hosts are tried and none answers, this machine is taken to be offline.
const HOSTS_FOR_OFFLINE: usize = 3;
/// How soon Ctrl-C is noticed while no answer arrives.
const TICK: Duration = Duration::from_millis(100);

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
    accept: Arc<Accept>,
    checks_fragments: bool,
    route: Route,
    /// The file, and the age at which its entries expire.
    cache: Option<(PathBuf, Duration)>,
    memory: Mutex<Memory>,
}

/// Answers are kept for the whole run, since `--fix` checks the site more than once.
#[derive(Default)]
struct Memory {
    probes: Probes,
    notices: Vec<Notice>,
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
        let (manners, headers, accept) = (manners.into(), headers.into(), Arc::default());
        Self { manners, headers, accept, checks_fragments: false, route, cache, memory }
    }

    pub(crate) fn accepting(self, accept: Accept) -> Self {
        Self { accept: accept.into(), ..self }
    }

    pub(crate) fn checking_fragments(self, checks_fragments: bool) -> Self {
        Self { checks_fragments, ..self }
    }

    /// `witnesses` worked lately, and are asked again only to tell whether the machine is offline.
    fn ask(
        &self,
        pages: Vec<Page>,
        mut witnesses: Vec<Page>,
        progress: &dyn Progress,
    ) -> Result<Vec<(Page, Answer)>, String> {
        if pages.is_empty() {
            return Ok(Vec::new());
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| format!("cannot start the HTTP client: {error}"))?;
        let outcome = runtime.block_on(async {
            let Self { manners, headers, accept, route, .. } = self;
            let client =
                Arc::new(Client::new(manners.clone(), headers.clone(), accept.clone(), *route)?);
            progress.begin("external URLs", pages.len());
            let answers = ask_all(&client, pages, manners.deadline, progress).await;

            if client.hosts.tried_in_vain().is_some_and(|hosts| hosts > 0) {
                witnesses.dedup_by_key(|page| hosts::key(&page.url));
                witnesses.truncate(HOSTS_FOR_OFFLINE);
                ask_all(&client, witnesses, manners.timeout, &()).await;
            }
            match client.hosts.tried_in_vain() {
                Some(hosts) if hosts >= HOSTS_FOR_OFFLINE => Err(offline(hosts)),
                _ => Ok(answers),
            }
        });
        // A look-up that hangs in the system's resolver cannot be cancelled, only left behind.
        runtime.shutdown_background();
        outcome
    }
}

fn offline(hosts: usize) -> String {
    format!(
        "this machine seems to be offline: none of {hosts} hosts answered, so no external link was judged"
    )
}

/// The pages that were answered within `time`, or before Ctrl-C.
async fn ask_all(
    client: &Arc<Client>,
    pages: Vec<Page>,
    time: Duration,
    progress: &dyn Progress,
) -> Vec<(Page, Answer)> {
    let deadline = Instant::now() + time;
    let mut tasks = JoinSet::new();
    for page in pages {
        let client = Arc::clone(client);
        tasks.spawn(async move {
            let answer = client.visit(&page).await;
            (page, answer)
        });
    }
    let mut answers = Vec::new();
    while !tasks.is_empty() && Instant::now() < deadline && !interrupt::is_requested() {
        if let Ok(Some(finished)) =
            timeout_at(deadline.min(Instant::now() + TICK), tasks.join_next()).await
        {
            answers.extend(finished);
            progress.advance();
        }
    }
    answers
}

impl Prober for Internet {
    fn contacts_private_hosts(&self) -> bool {
        self.manners.allow_private
    }

    fn checks_fragments(&self) -> bool {
        self.checks_fragments
    }

    fn probe(&self, urls: Vec<Arc<str>>, progress: &dyn Progress) -> Result<Probes, String> {
        let Memory { probes, notices } =
            &mut *self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        let stored =
            self.cache.as_ref().map(|(path, max_age)| Cache::read(path, *max_age)).transpose();
        let mut cache = stored
            .unwrap_or_else(|damage| {
                notices.push(Notice::CacheRebuilt { damage: damage.to_string() });
                None
            })
            .unwrap_or_default();

        let unknown = urls
            .iter()
            .filter(|url| !probes.contains_key(*url))
            .filter_map(|url| Url::parse(url).ok());
        let unknown = unknown.filter(|url| !guard::is_example(url));
        let is_cached = |page: &Page| page.links.iter().all(|link| cache.get(link).is_some());
        let (cached, to_ask): (Vec<_>, Vec<_>) = pages(unknown).into_iter().partition(is_cached);
        let cached_links = cached.iter().flat_map(|page| &page.links);
        probes
            .extend(cached_links.filter_map(|link| Some((link.as_str().into(), cache.get(link)?))));
        let late = Probe::Unverified("not answered before the run's deadline".to_owned());
        let asked_links = to_ask.iter().flat_map(|page| &page.links);
        let mut fresh: Probes =
            asked_links.map(|link| (link.as_str().into(), late.clone())).collect();

        // After Ctrl-C the program ends when this is dropped, with the cache saved.
        let _guard = interrupt::guard();
        let answers = self.ask(to_ask, cached, progress);
        answers.iter().flatten().for_each(|(page, answer)| cache.record(page, answer));
        if let Some((path, _)) = &self.cache
            && let Err(error) = cache.write(path)
        {
            notices.push(Notice::CacheNotWritten { path: path.clone(), cause: error.to_string() });
        }
        for (page, answer) in answers? {
            fresh.extend(page.links.iter().map(|link| (link.as_str().into(), answer.probe(link))));
        }
        probes.extend(fresh);
        Ok(probes.clone())
    }

    fn notices(&self) -> Vec<Notice> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner).notices.clone()
    }
}
