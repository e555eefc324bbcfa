//! Requests one URL, follows its redirects and retries, without contacting a private address.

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
use super::failure::{causes, certificate_fault, describe, root_cause};
use super::github::ApiQuestion;
use super::hosts::{self, RemoteHost, RemoteHosts};
use super::names::{CachingResolver, NameError};
use super::response::{BodyNeed, HopResponse, destination, is_transient, read_body, retry_after};
use super::{RequestPolicy, Transport, guard};
use crate::model::limits;

const ACCEPT: &str = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";
/// Requests under way to all hosts together, well below the 256 open files that macOS allows.
const CONNECTIONS: usize = 128;
const FIRST_BACK_OFF: Duration = Duration::from_millis(500);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(30);

pub(super) struct HttpClient {
    http: reqwest::Client,
    /// For the hosts that the `insecure` setting names, if there are any.
    http_for_any_certificate: Option<reqwest::Client>,
    policy: Arc<RequestPolicy>,
    resolver: CachingResolver,
    transport: Transport,
    connections: Semaphore,
    pub hosts: RemoteHosts,
}

/// One step on the way through a URL's redirects.
pub(super) struct HopRequest<'a> {
    pub url: &'a Url,
    pub cookies: Option<HeaderValue>,
    pub accepted: &'a [StatusCode],
    /// How much of a successful response's body is read, given its headers.
    pub body: BodyNeed<'a>,
    /// The user named this origin, so it may have a private address.
    pub is_users_choice: bool,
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
    /// The request was not sent, since the host is not to be asked before this time.
    Paused(Instant),
}

fn unverified<T>(cause: impl Into<String>) -> Result<T, RequestFailure> {
    Err(RequestFailure::Final(PageAnswer::Unverified(cause.into())))
}

impl HttpClient {
    pub(super) fn new(policy: Arc<RequestPolicy>, transport: Transport) -> Result<Self, String> {
        install_tls_provider();
        let resolver = CachingResolver::new(transport.lookup);
        let http = build(client_builder(&policy, &resolver, transport))?;
        let mut http_for_any_certificate = None;
        if !policy.insecure_hosts.is_empty() {
            let builder = client_builder(&policy, &resolver, transport);
            http_for_any_certificate = Some(build(builder.tls_danger_accept_invalid_certs(true))?);
        }
        let hosts = RemoteHosts::new(policy.per_host, policy.interval);
        let connections = Semaphore::new(CONNECTIONS);
        Ok(Self { http, http_for_any_certificate, policy, resolver, transport, connections, hosts })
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
            accepted.extend(self.policy.accept.statuses_for(&url));
            let body: BodyNeed<'_> = if wants_body { Some(&page_for_anchors) } else { None };
            let request = HopRequest {
                url: &url,
                cookies,
                accepted: &accepted,
                body,
                is_users_choice: false,
            };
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
                matches!(status.as_u16(), 301 | 308) && self.policy.headers.for_url(&url).is_none();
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

    /// Sends the request, as often as it takes and the policy allows.
    pub(super) async fn ask(&self, request: &HopRequest<'_>) -> Result<HopResponse, PageAnswer> {
        let host = self.hosts.of(request.url);
        let mut question =
            self.policy.github.as_ref().and_then(|api| api.question_about(request.url));
        let mut retries_left = self.policy.retries;
        let mut back_off = FIRST_BACK_OFF;
        loop {
            let outcome = self.ask_once(&host, request).await;
            if is_turned_away(&outcome, request)
                && let Some(question) = question.take()
                && let Some(answer) = self.ask_github(&question).await
                // The API does not know a page's anchors.
                && (request.body.is_none() || matches!(answer, PageAnswer::Dead(_)))
            {
                return Err(answer);
            }
            match outcome {
                Err(RequestFailure::Final(answer)) => return Err(answer),
                Err(RequestFailure::Paused(end)) => sleep_until(end).await,
                Ok(response) if request.is_final(response.status) => return Ok(response),
                // This uses up no retry. The host's pace says when to ask again, and when to stop.
                Ok(response)
                    if response.status == StatusCode::TOO_MANY_REQUESTS
                        && self.policy.retries > 0 => {}
                Ok(response) if retries_left == 0 => return Ok(response),
                Err(RequestFailure::WorthRetrying(cause)) if retries_left == 0 => {
                    return Err(PageAnswer::Unverified(cause));
                }
                Ok(_) | Err(RequestFailure::WorthRetrying(_)) => {
                    sleep(back_off).await;
                    retries_left -= 1;
                    back_off = LONGEST_BACK_OFF.min(back_off * 2);
                }
            }
        }
    }

    /// The only place that sends the token. A redirect, as for a renamed repository, is followed
    /// only within the API's origin.
    async fn ask_github(&self, question: &ApiQuestion) -> Option<PageAnswer> {
        let api = self.policy.github.as_ref()?;
        let host = self.hosts.of(&question.url);
        let _turn = host.connections.acquire().await;
        let mut url = question.url.clone();
        for _ in 0..=limits::REDIRECTS {
            if !api.may_be_asked(&url) || host.health().is_down() {
                break;
            }
            let request = self.http.get(url.as_str()).headers(api.headers.clone());
            let response = request.timeout(self.policy.timeout).send().await;
            host.health().note_attempt(response.is_ok());
            let response = response.ok()?;
            match response.headers().get(header::LOCATION) {
                Some(location) if response.status().is_redirection() => {
                    url = destination(&url, location).ok()?
                }
                _ => return api.verdict(question, response.status()),
            }
        }
        None
    }

    async fn ask_once(
        &self,
        host: &RemoteHost,
        request: &HopRequest<'_>,
    ) -> Result<HopResponse, RequestFailure> {
        // The host's permit is taken before the global one, so that requests that queue for a slow
        // host do not use up the permits of other hosts.
        let _turn = host.connections.acquire().await;
        while let Some(next) = self.time_of_next_turn(host, request)? {
            sleep_until(next).await;
        }
        let _connection = self.connections.acquire().await;
        let exchange = async {
            if !request.is_users_choice {
                self.refuse_private_host(request.url).await?;
            }
            let outcome = self.send(request).await;
            host.health().note_attempt(outcome.is_ok());
            outcome
        };
        let sent = Instant::now();
        let end = sent + self.policy.timeout;
        let mut response = timeout_at(end, exchange).await.unwrap_or_else(|_| {
            host.health().note_attempt(false);
            Err(RequestFailure::WorthRetrying("timed out".to_owned()))
        })?;
        let status = response.status();
        let headers = std::mem::take(response.headers_mut());
        self.adjust_pace(host, request, sent, status, &headers);
        let limit =
            request.body.filter(|_| status.is_success()).and_then(|limit_for| limit_for(&headers));
        let body = match limit {
            Some(limit) => Some(read_body(response, limit, end).await),
            None => None,
        };
        Ok(HopResponse { status, headers, body })
    }

    /// `None` if the request may be sent now.
    fn time_of_next_turn(
        &self,
        host: &RemoteHost,
        request: &HopRequest<'_>,
    ) -> Result<Option<Instant>, RequestFailure> {
        let now = Instant::now();
        let mut health = host.health();
        if health.is_down() {
            return unverified("the host does not answer");
        }
        if health.pace.is_hopeless(2 * self.policy.max_retry_after) {
            return unverified("the host keeps answering 429 Too Many Requests");
        }
        match health.pause.filter(|&(end, _)| end > now) {
            None => Ok(health.pace.try_start(now).err()),
            Some((end, _)) if end <= now + self.policy.max_retry_after => {
                Err(RequestFailure::Paused(end))
            }
            // The host has said that it will give this status until the pause ends.
            Some((_, status)) if request.accepted.contains(&status) => {
                Err(RequestFailure::Final(PageAnswer::Accepted))
            }
            Some(_) => unverified("the host asks for a longer wait than `max-retry-after`"),
        }
    }

    fn adjust_pace(
        &self,
        host: &RemoteHost,
        request: &HopRequest<'_>,
        sent: Instant,
        status: StatusCode,
        headers: &HeaderMap,
    ) {
        let RequestPolicy { max_retry_after, deadline, retries, .. } = *self.policy;
        let now = Instant::now();
        let mut health = host.health();
        let mut wait = retry_after(headers).filter(|_| is_transient(status)).unwrap_or_default();
        if status != StatusCode::TOO_MANY_REQUESTS {
            health.pace.note_served();
        } else if !request.is_final(status) && retries > 0 {
            wait = wait.max(health.pace.note_refused(sent, now).min(max_retry_after));
        }
        if !wait.is_zero() {
            health.pause =
                health.pause.max(Some((now + wait.min(max_retry_after + deadline), status)));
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
        let mut request = match &self.http_for_any_certificate {
            // Anyone could be answering, so the host gets none of its secret headers.
            Some(http) if self.is_insecure(url) => http.get(url.as_str()),
            _ => self
                .http
                .get(url.as_str())
                .headers(self.policy.headers.for_url(url).cloned().unwrap_or_default()),
        };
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
            None => match certificate_fault(&error) {
                Some(fault) => unverified(fault),
                None => Err(RequestFailure::WorthRetrying(describe(&error))),
            },
        }
    }

    /// The setting may name the host with its port or without.
    fn is_insecure(&self, url: &Url) -> bool {
        let names = [url.host_str().unwrap_or_default(), &hosts::key(url)];
        names.iter().any(|name| self.policy.insecure_hosts.matching(name).next().is_some())
    }
}

/// The most that is read of a page to look for its anchors.
fn page_for_anchors(headers: &HeaderMap) -> Option<usize> {
    is_html(headers).then_some(5 << 20)
}

/// True if the outcome says nothing about the page.
fn is_turned_away(outcome: &Result<HopResponse, RequestFailure>, request: &HopRequest<'_>) -> bool {
    match outcome {
        Ok(HopResponse { status, .. }) => {
            (is_transient(*status) || *status == StatusCode::FORBIDDEN)
                && !request.accepted.contains(status)
        }
        Err(RequestFailure::Final(answer)) => matches!(answer, PageAnswer::Unverified(_)),
        Err(RequestFailure::Paused(_) | RequestFailure::WorthRetrying(_)) => true,
    }
}

fn client_builder(
    policy: &RequestPolicy,
    resolver: &CachingResolver,
    transport: Transport,
) -> reqwest::ClientBuilder {
    let builder = reqwest::Client::builder()
        .user_agent(&policy.user_agent)
        .default_headers(HeaderMap::from_iter([(header::ACCEPT, HeaderValue::from_static(ACCEPT))]))
        // `visit` follows redirects itself, to check each hop's address and choose its headers.
        .redirect(reqwest::redirect::Policy::none())
        .pool_idle_timeout(Duration::from_secs(1))
        .pool_max_idle_per_host(policy.per_host)
        .dns_resolver(resolver.clone());
    if transport.through_proxies { builder } else { builder.no_proxy() }
}

fn build(builder: reqwest::ClientBuilder) -> Result<reqwest::Client, String> {
    builder.build().map_err(|error| format!("cannot start the HTTP client: {}", root_cause(&error)))
}

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds far faster")]
fn install_tls_provider() {
    // This fails only if a provider is installed already, which reqwest then uses.
    let _ = rustls::crypto::ring::default_provider().install_default();
}
