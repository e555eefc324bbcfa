//! Requests one URL, follows its redirects and retries, without contacting a private address.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use reqwest::StatusCode;
use reqwest::cookie::{CookieStore, Jar};
use reqwest::header::{self, HeaderMap, HeaderValue};
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, sleep_until, timeout_at};
use url::Url;

use super::anchors::{RemoteAnchors, is_html};
use super::answer::{PageAnswer, RemotePage};
use super::hosts::{RemoteHost, RemoteHosts};
use super::names::{CachingResolver, NameError};
use super::response::{HopResponse, destination, is_transient, read_body, retry_after};
use super::{AcceptedStatuses, HostHeaders, RequestPolicy, Transport, guard};
use crate::model::limits;

const ACCEPT: &str = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";
/// Requests under way to all hosts together, well below the 256 open files that macOS allows.
const CONNECTIONS: usize = 128;
const FIRST_BACK_OFF: Duration = Duration::from_millis(500);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(30);

pub(super) struct HttpClient {
    http: reqwest::Client,
    policy: Arc<RequestPolicy>,
    headers: Arc<HostHeaders>,
    accept: Arc<AcceptedStatuses>,
    resolver: CachingResolver,
    transport: Transport,
    connections: Semaphore,
    pub hosts: RemoteHosts,
}

/// One step on the way through a URL's redirects.
struct HopRequest<'a> {
    url: &'a Url,
    cookies: Option<HeaderValue>,
    accepted: &'a [StatusCode],
    wants_body: bool,
}

impl HopRequest<'_> {
    /// True if a response with this status is not retried.
    fn is_final(&self, status: StatusCode) -> bool {
        !is_transient(status) || self.accepted.contains(&status)
    }
}

/// Why a request got no response.
pub(super) enum RequestFailure {
    Final(PageAnswer),
    WorthRetrying(String),
}

fn unverified<T>(cause: impl Into<String>) -> Result<T, RequestFailure> {
    Err(RequestFailure::Final(PageAnswer::Unverified(cause.into())))
}

impl HttpClient {
    pub(super) fn new(
        policy: Arc<RequestPolicy>,
        headers: Arc<HostHeaders>,
        accept: Arc<AcceptedStatuses>,
        transport: Transport,
    ) -> Result<Self, String> {
        install_tls_provider();
        let resolver = CachingResolver::new(transport.lookup);
        let builder = reqwest::Client::builder()
            .user_agent(&policy.user_agent)
            .default_headers(HeaderMap::from_iter([(
                header::ACCEPT,
                HeaderValue::from_static(ACCEPT),
            )]))
            // `visit` follows redirects itself, to check each hop's address and choose its headers.
            .redirect(reqwest::redirect::Policy::none())
            .pool_idle_timeout(Duration::from_secs(1))
            .pool_max_idle_per_host(policy.per_host)
            .dns_resolver(resolver.clone());
        let builder = if transport.through_proxies { builder } else { builder.no_proxy() };
        let http = builder
            .build()
            .map_err(|error| format!("cannot start the HTTP client: {}", root_cause(&error)))?;
        let hosts = RemoteHosts::new(policy.per_host);
        let connections = Semaphore::new(CONNECTIONS);
        Ok(Self { http, policy, headers, accept, resolver, transport, connections, hosts })
    }

    pub(super) async fn visit(&self, page: &RemotePage) -> PageAnswer {
        let jar = Jar::default();
        let mut url = page.url.clone();
        let mut visited = Vec::new();
        let mut accepted = Vec::new();
        let mut wants_body = page.needs_anchors();
        // Where the unbroken run of permanent redirects from the start ends.
        let mut moved_to = None;
        let mut is_permanent = true;
        for _ in 0..=limits::REDIRECTS {
            let cookies = jar.cookies(&url);
            // A server may set a cookie and redirect to the same URL, so only the same URL with the
            // same cookies is a loop.
            if visited.contains(&(url.clone(), cookies.clone())) {
                break;
            }
            visited.push((url.clone(), cookies.clone()));
            accepted.extend(self.accept.statuses_for(&url));
            let request = HopRequest { url: &url, cookies, accepted: &accepted, wants_body };
            let HopResponse { status, headers, body } = match self.ask(&request).await {
                Ok(response) => response,
                Err(answer) => return answer,
            };
            if status.is_success() {
                let anchors = body.map(|body| RemoteAnchors::of(&body, &headers));
                let moved_to = moved_to.filter(|to| *to != page.url).map(String::from);
                return PageAnswer::Served { moved_to, anchors };
            }
            if accepted.contains(&status) {
                return PageAnswer::Accepted;
            }
            let location = headers.get(header::LOCATION).filter(|_| status.is_redirection());
            let Some(location) = location else { return PageAnswer::for_error_status(status) };
            jar.set_cookies(&mut headers.get_all(header::SET_COOKIE).iter(), &url);
            // A server that was sent a secret header may repeat the secret in the new address, so
            // that address must not reach a report or the cache.
            is_permanent &=
                matches!(status.as_u16(), 301 | 308) && self.headers.for_url(&url).is_none();
            url = match destination(&url, location) {
                Ok(next) if guard::is_example(&next) => {
                    return PageAnswer::Served { moved_to: None, anchors: None };
                }
                Ok(next) => next,
                Err(cause) => return PageAnswer::Unverified(cause),
            };
            // A redirect's own fragment replaces the link's.
            wants_body &= url.fragment().is_none();
            url.set_fragment(None);
            if is_permanent {
                moved_to = Some(url.clone());
            }
        }
        match visited.iter().any(|(earlier, _)| *earlier == url) {
            true => PageAnswer::Dead("its redirects form a loop".to_owned()),
            false => PageAnswer::Unverified(format!("more than {} redirects", limits::REDIRECTS)),
        }
    }

    async fn ask(&self, request: &HopRequest<'_>) -> Result<HopResponse, PageAnswer> {
        let host = self.hosts.of(request.url);
        let mut back_off = FIRST_BACK_OFF;
        for _ in 0..self.policy.retries {
            match self.ask_once(&host, request).await {
                Ok(response) if request.is_final(response.status) => return Ok(response),
                Err(RequestFailure::Final(answer)) => return Err(answer),
                // The next attempt also waits for the end of any `Retry-After`.
                Ok(_) | Err(RequestFailure::WorthRetrying(_)) => sleep(back_off).await,
            }
            back_off = LONGEST_BACK_OFF.min(back_off * 2);
        }
        self.ask_once(&host, request).await.map_err(|failure| match failure {
            RequestFailure::Final(answer) => answer,
            RequestFailure::WorthRetrying(cause) => PageAnswer::Unverified(cause),
        })
    }

    async fn ask_once(
        &self,
        host: &RemoteHost,
        request: &HopRequest<'_>,
    ) -> Result<HopResponse, RequestFailure> {
        // The host's permit is taken before the global one, so that requests that queue for a slow
        // host do not use up the permits of other hosts.
        let _turn = host.connections.acquire().await;
        self.wait_out_pause(host, request).await?;
        if host.health().is_down() {
            return unverified("the host does not answer");
        }
        let _connection = self.connections.acquire().await;
        let exchange = async {
            self.refuse_private_host(request.url).await?;
            let outcome = self.send(request).await;
            host.health().note_attempt(outcome.is_ok());
            outcome
        };
        let end = Instant::now() + self.policy.timeout;
        let mut response = timeout_at(end, exchange).await.unwrap_or_else(|_| {
            host.health().note_attempt(false);
            Err(RequestFailure::WorthRetrying("timed out".to_owned()))
        })?;
        let status = response.status();
        let headers = std::mem::take(response.headers_mut());
        if let Some(wait) = retry_after(&headers).filter(|_| is_transient(status)) {
            let end = Instant::now() + wait.min(self.policy.max_retry_after + self.policy.deadline);
            let mut health = host.health();
            health.pause = health.pause.max(Some((end, status)));
        }
        let body = match request.wants_body && status.is_success() && is_html(&headers) {
            true => Some(read_body(response, end).await),
            false => None,
        };
        Ok(HopResponse { status, headers, body })
    }

    async fn wait_out_pause(
        &self,
        host: &RemoteHost,
        request: &HopRequest<'_>,
    ) -> Result<(), RequestFailure> {
        loop {
            let pause = host.health().pause.filter(|&(end, _)| end > Instant::now());
            let Some((end, status)) = pause else { return Ok(()) };
            if end <= Instant::now() + self.policy.max_retry_after {
                sleep_until(end).await;
            } else if request.accepted.contains(&status) {
                // The host has said that it will give this status until the pause ends.
                return Err(RequestFailure::Final(PageAnswer::Accepted));
            } else {
                return unverified("the host asks for a longer wait than `max-retry-after`");
            }
        }
    }

    pub(super) async fn refuse_private_host(&self, url: &Url) -> Result<(), RequestFailure> {
        let addresses = match url.host() {
            _ if self.policy.allow_private => return Ok(()),
            Some(url::Host::Ipv4(address)) => vec![address.into()],
            Some(url::Host::Ipv6(address)) => vec![address.into()],
            _ if crate::resolve::is_loopback(url) => vec![std::net::Ipv4Addr::LOCALHOST.into()],
            Some(url::Host::Domain(name)) => match self.resolver.addresses(name).await {
                Ok(addresses) => addresses,
                // The request is not sent, because a proxy might know this private name.
                Err(error) if guard::is_private_name(name) => {
                    return Err(RequestFailure::Final(error.answer()));
                }
                // On some networks, only the proxy can resolve public names.
                Err(_) => Vec::new(),
            },
            None => Vec::new(),
        };
        match addresses.into_iter().all(self.transport.is_public) {
            true => Ok(()),
            false => {
                unverified("not contacted, as it leads to a private address; see `allow-private`")
            }
        }
    }

    async fn send(&self, request: &HopRequest<'_>) -> Result<reqwest::Response, RequestFailure> {
        let HopRequest { url, cookies, .. } = request;
        let mut request = self
            .http
            .get(url.as_str())
            .headers(self.headers.for_url(url).cloned().unwrap_or_default());
        if let Some(cookies) = cookies {
            request = request.header(header::COOKIE, cookies);
        }
        let error = match request.send().await {
            Ok(response) => return Ok(response),
            Err(error) => error.without_url(),
        };
        let name_error = causes(&error).find_map(|cause| cause.downcast_ref::<NameError>());
        // The name that failed may be the proxy's.
        let is_own_name = match url.domain().filter(|_| name_error.is_some()) {
            Some(name) => self.resolver.addresses(name).await == Err(NameError::NoSuchHost),
            None => false,
        };
        match name_error {
            Some(cause) if is_own_name => Err(RequestFailure::Final(cause.answer())),
            Some(_) => Err(RequestFailure::Final(NameError::Unanswered.answer())),
            None if root_cause(&error).contains("certificate") => unverified(root_cause(&error)),
            None => Err(RequestFailure::WorthRetrying(root_cause(&error))),
        }
    }
}

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds far faster")]
fn install_tls_provider() {
    // This fails only if a provider is installed already, which reqwest then uses.
    let _ = rustls::crypto::ring::default_provider().install_default();
}

fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| error.source())
}

fn root_cause(error: &reqwest::Error) -> String {
    causes(error).last().map(ToString::to_string).unwrap_or_default()
}
