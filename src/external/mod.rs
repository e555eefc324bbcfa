//! Asks other sites whether their URLs work. The only module that opens a socket.

mod accept;
mod anchors;
mod answer;
mod cache;
mod client;
mod crawl;
mod failure;
mod github;
mod guard;
mod headers;
mod hosts;
mod names;
mod pace;
mod response;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, timeout_at};
use url::Url;

pub(crate) use self::accept::AcceptedStatuses;
use self::answer::{PageAnswer, RemotePage, group_by_page};
use self::cache::UrlCache;
use self::client::HttpClient;
pub(crate) use self::crawl::crawl;
pub(crate) use self::github::GithubApi;
pub(crate) use self::headers::HostHeaders;
use crate::model::{Notice, Probe, Prober, Probes, Progress, interrupt};
use crate::project::Globs;

/// If this many hosts are tried and none answers, this machine is taken to be offline.
const HOSTS_FOR_OFFLINE: usize = 3;
/// How soon Ctrl-C is noticed while no answer arrives.
const TICK: Duration = Duration::from_millis(100);

/// The settings of `[external]` that say how requests are made.
pub(crate) struct RequestPolicy {
    pub allow_private: bool,
    pub user_agent: String,
    pub per_host: usize,
    pub retries: u8,
    pub timeout: Duration,
    pub deadline: Duration,
    pub max_retry_after: Duration,
    /// The shortest time between two requests to one host.
    pub interval: Duration,
    pub headers: HostHeaders,
    pub accept: AcceptedStatuses,
    /// The hosts whose certificates are not checked.
    pub insecure_hosts: Globs,
    pub github: Option<GithubApi>,
}

/// How hosts are reached. Tests put a stand-in here.
#[derive(Clone, Copy)]
struct Transport {
    lookup: names::ResolveFn,
    is_public: fn(std::net::IpAddr) -> bool,
    through_proxies: bool,
}

impl Transport {
    const SYSTEM: Self =
        Self { lookup: names::system_lookup, is_public: guard::is_public, through_proxies: true };
}

pub(crate) struct HttpProber {
    policy: Arc<RequestPolicy>,
    /// If there are any, only the URLs that match one are asked.
    only: Globs,
    checks_fragments: bool,
    transport: Transport,
    /// The file, and the age at which its entries expire.
    cache: Option<(PathBuf, Duration)>,
    results: Mutex<RunResults>,
}

/// Answers are kept for the whole run, since `--fix` checks the site more than once.
#[derive(Default)]
struct RunResults {
    probes: Probes,
    notices: Vec<Notice>,
    outside_only: foldhash::HashSet<Arc<str>>,
}

impl HttpProber {
    pub(crate) fn new(policy: RequestPolicy, cache: Option<(PathBuf, Duration)>) -> Self {
        let results =
            RunResults { notices: policy.headers.notices.clone(), ..RunResults::default() };
        Self {
            policy: policy.into(),
            only: Globs::default(),
            checks_fragments: false,
            transport: Transport::SYSTEM,
            cache,
            results: results.into(),
        }
    }

    pub(crate) fn asking_only(self, only: Globs) -> Self {
        Self { only, ..self }
    }

    fn is_wanted(&self, url: &str) -> bool {
        // The glob `https://a.example` must also match the URL `https://a.example/`.
        let page = crate::resolve::split_fragment(url).0;
        self.only.is_empty()
            || [page, page.trim_end_matches('/')]
                .iter()
                .any(|it| self.only.matching(it).next().is_some())
    }

    pub(crate) fn checking_fragments(self, checks_fragments: bool) -> Self {
        Self { checks_fragments, ..self }
    }

    /// Requests `pages`. If no host answers, a few `cached_pages`, which worked recently, are also
    /// requested, to tell whether the machine is offline.
    fn ask(
        &self,
        pages: Vec<RemotePage>,
        mut cached_pages: Vec<RemotePage>,
        progress: &dyn Progress,
    ) -> Result<Vec<(RemotePage, PageAnswer)>, String> {
        if pages.is_empty() {
            return Ok(Vec::new());
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| format!("cannot start the HTTP client: {error}"))?;
        let outcome = runtime.block_on(async {
            let policy = &self.policy;
            let client = Arc::new(HttpClient::new(policy.clone(), self.transport)?);
            progress.begin("external URLs", pages.len());
            let answers = ask_all(&client, pages, policy.deadline, progress).await;

            if client.hosts.count_if_none_answered().is_some_and(|hosts| hosts > 0) {
                cached_pages.dedup_by_key(|page| hosts::key(&page.url));
                cached_pages.truncate(HOSTS_FOR_OFFLINE);
                ask_all(&client, cached_pages, policy.timeout, &()).await;
            }
            match client.hosts.count_if_none_answered() {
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
    client: &Arc<HttpClient>,
    pages: Vec<RemotePage>,
    time: Duration,
    progress: &dyn Progress,
) -> Vec<(RemotePage, PageAnswer)> {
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

impl Prober for HttpProber {
    fn contacts_private_hosts(&self) -> bool {
        self.policy.allow_private
    }

    fn checks_fragments(&self) -> bool {
        self.checks_fragments
    }

    fn probe(&self, urls: Vec<Arc<str>>, progress: &dyn Progress) -> Result<Probes, String> {
        let RunResults { probes, notices, outside_only } =
            &mut *self.results.lock().unwrap_or_else(PoisonError::into_inner);
        let stored =
            self.cache.as_ref().map(|(path, max_age)| UrlCache::read(path, *max_age)).transpose();
        let mut cache = stored
            .unwrap_or_else(|damage| {
                notices.push(Notice::CacheRebuilt { damage: damage.to_string() });
                None
            })
            .unwrap_or_default();

        let (urls, unwanted): (Vec<_>, Vec<_>) =
            urls.into_iter().partition(|url| self.is_wanted(url));
        outside_only.extend(unwanted);
        let unknown = urls
            .iter()
            .filter(|url| !probes.contains_key(*url))
            .filter_map(|url| Url::parse(url).ok());
        let unknown = unknown.filter(|url| !guard::is_example(url));
        let (cached, to_ask): (Vec<_>, Vec<_>) =
            group_by_page(unknown).into_iter().partition(|page| cache.covers(page));
        let cached_links = cached.iter().flat_map(|page| &page.links);
        probes
            .extend(cached_links.filter_map(|link| Some((link.as_str().into(), cache.get(link)?))));
        let late = Probe::Unverified("not answered before the run's deadline".to_owned());
        let asked_links = to_ask.iter().flat_map(|page| &page.links);
        let mut fresh: Probes =
            asked_links.map(|link| (link.as_str().into(), late.clone())).collect();

        // The guard delays the exit after Ctrl-C until the cache is saved.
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
        let results = self.results.lock().unwrap_or_else(PoisonError::into_inner);
        let mut notices = results.notices.clone();
        if !results.outside_only.is_empty() {
            notices.push(Notice::OutsideOnly { urls: results.outside_only.len() });
        }
        notices.extend(self.policy.github.as_ref().and_then(GithubApi::notice));
        notices
    }
}
