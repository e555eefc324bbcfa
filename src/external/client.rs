//! Asks for one URL: through its redirects, with retries, and within the guard.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use reqwest::StatusCode;
use reqwest::cookie::{CookieStore, Jar};
use reqwest::header::{self, HeaderMap, HeaderValue};
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, sleep_until, timeout_at};
use url::Url;

use super::anchors::{Anchors, is_page};
use super::answer::{Answer, Page};
use super::hosts::{Host, Hosts};
use super::names::{NameError, Names};
use super::response::{Response, destination, is_transient, read_body, retry_after};
use super::{Accept, Headers, Manners, Route, guard};
use crate::model::limits;

const ACCEPT: &str = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";
/// Requests under way to all hosts together, well below the 256 open files that macOS allows.
const CONNECTIONS: usize = 128;
const FIRST_BACK_OFF: Duration = Duration::from_millis(500);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(30);

pub(super) struct Client {
    http: reqwest::Client,
    manners: Arc<Manners>,
    headers: Arc<Headers>,
    accept: Arc<Accept>,
    names: Names,
    route: Route,
    connections: Semaphore,
    pub hosts: Hosts,
}

/// One step on the way through a URL's redirects.
struct Request<'a> {
    url: &'a Url,
    cookies: Option<HeaderValue>,
    accepted: &'a [StatusCode],
    wants_body: bool,
}

/// Why there is no response.
enum Setback {
    Final(Answer),
    WorthRetrying(String),
}

fn unverified<T>(cause: impl Into<String>) -> Result<T, Setback> {
    Err(Setback::Final(Answer::Unverified(cause.into())))
}

impl Client {
    pub(super) fn new(
        manners: Arc<Manners>,
        headers: Arc<Headers>,
        accept: Arc<Accept>,
        route: Route,
    ) -> Result<Self, String> {
        install_tls_provider();
        let names = Names::new(route.lookup);
        let builder = reqwest::Client::builder()
            .user_agent(&manners.user_agent)
            .default_headers(HeaderMap::from_iter([(
                header::ACCEPT,
                HeaderValue::from_static(ACCEPT),
            )]))
            // Each hop has to pass the guard, and gets its own headers.
            .redirect(reqwest::redirect::Policy::none())
            .pool_idle_timeout(Duration::from_secs(1))
            .pool_max_idle_per_host(manners.per_host)
            .dns_resolver(names.clone());
        let builder = if route.through_proxies { builder } else { builder.no_proxy() };
        let http = builder
            .build()
            .map_err(|error| format!("cannot start the HTTP client: {}", root_cause(&error)))?;
        let (hosts, connections) = (Hosts::new(manners.per_host), Semaphore::new(CONNECTIONS));
        Ok(Self { http, manners, headers, accept, names, route, connections, hosts })
    }

    pub(super) async fn visit(&self, page: &Page) -> Answer {
        let (jar, mut url) = (Jar::default(), page.url.clone());
        let (mut visited, mut accepted) = (Vec::new(), Vec::new());
        let mut wants_body = page.needs_anchors();
        // Where the unbroken run of permanent redirects from the start ends.
        let (mut moved_to, mut is_permanent) = (None, true);
        for _ in 0..=limits::REDIRECTS {
            let cookies = jar.cookies(&url);
            // A gate that sets a cookie sends the browser back to where it came from.
            if visited.contains(&(url.clone(), cookies.clone())) {
                break;
            }
            visited.push((url.clone(), cookies.clone()));
            accepted.extend(self.accept.statuses_for(&url));
            let request = Request { url: &url, cookies, accepted: &accepted, wants_body };
            let Response { status, headers, body } = match self.ask(&request).await {
                Ok(response) => response,
                Err(answer) => return answer,
            };
            if status.is_success() {
                let anchors = body.map(|body| Anchors::of(&body, &headers));
                let moved_to = moved_to.filter(|to| *to != page.url).map(String::from);
                return Answer::Served { moved_to, anchors };
            }
            if accepted.contains(&status) {
                return Answer::Accepted;
            }
            let location = headers.get(header::LOCATION).filter(|_| status.is_redirection());
            let Some(location) = location else { return Answer::refusal(status) };
            jar.set_cookies(&mut headers.get_all(header::SET_COOKIE).iter(), &url);
            // A server that was given a secret may repeat it in the address.
            is_permanent &=
                matches!(status.as_u16(), 301 | 308) && self.headers.for_url(&url).is_none();
            url = match destination(&url, location) {
                Ok(next) if guard::is_example(&next) => {
                    return Answer::Served { moved_to: None, anchors: None };
                }
                Ok(next) => next,
                Err(cause) => return Answer::Unverified(cause),
            };
            // A redirect's own fragment replaces the link's.
            wants_body &= url.fragment().is_none();
            url.set_fragment(None);
            if is_permanent {
                moved_to = Some(url.clone());
            }
        }
        match visited.iter().any(|(earlier, _)| *earlier == url) {
            true => Answer::Dead("its redirects form a loop".to_owned()),
            false => Answer::Unverified(format!("more than {} redirects", limits::REDIRECTS)),
        }
    }

    async fn ask(&self, request: &Request<'_>) -> Result<Response, Answer> {
        let host = self.hosts.of(request.url);
        let is_final = |status| !is_transient(status) || request.accepted.contains(&status);
        let mut back_off = FIRST_BACK_OFF;
        for _ in 0..self.manners.retries {
            match self.ask_once(&host, request).await {
                Ok(response) if is_final(response.status) => return Ok(response),
                Err(Setback::Final(answer)) => return Err(answer),
                // The next attempt also waits for the end of any `Retry-After`.
                Ok(_) | Err(Setback::WorthRetrying(_)) => sleep(back_off).await,
            }
            back_off = LONGEST_BACK_OFF.min(back_off * 2);
        }
        self.ask_once(&host, request).await.map_err(|setback| match setback {
            Setback::Final(answer) => answer,
            Setback::WorthRetrying(cause) => Answer::Unverified(cause),
        })
    }

    async fn ask_once(&self, host: &Host, request: &Request<'_>) -> Result<Response, Setback> {
        // The host's turn comes first, so that a queue for one host takes nothing from the others.
        let _turn = host.connections.acquire().await;
        self.wait_out_pause(host, request).await?;
        if host.record().is_down() {
            return unverified("the host does not answer");
        }
        let _connection = self.connections.acquire().await;
        let exchange = async {
            self.keep_guard(request.url).await?;
            let outcome = self.send(request).await;
            host.record().note(outcome.is_ok());
            outcome
        };
        let end = Instant::now() + self.manners.timeout;
        let mut response = timeout_at(end, exchange).await.unwrap_or_else(|_| {
            host.record().note(false);
            Err(Setback::WorthRetrying("timed out".to_owned()))
        })?;
        let (status, headers) = (response.status(), std::mem::take(response.headers_mut()));
        if let Some(wait) = retry_after(&headers).filter(|_| is_transient(status)) {
            let end =
                Instant::now() + wait.min(self.manners.max_retry_after + self.manners.deadline);
            let mut record = host.record();
            record.pause = record.pause.max(Some((end, status)));
        }
        let body = match request.wants_body && status.is_success() && is_page(&headers) {
            true => Some(read_body(response, end).await),
            false => None,
        };
        Ok(Response { status, headers, body })
    }

    async fn wait_out_pause(&self, host: &Host, request: &Request<'_>) -> Result<(), Setback> {
        loop {
            let pause = host.record().pause.filter(|&(end, _)| end > Instant::now());
            let Some((end, status)) = pause else { return Ok(()) };
            if end <= Instant::now() + self.manners.max_retry_after {
                sleep_until(end).await;
            } else if request.accepted.contains(&status) {
                // The host has said that it will answer so until then.
                return Err(Setback::Final(Answer::Accepted));
            } else {
                return unverified("the host asks for a longer wait than `max-retry-after`");
            }
        }
    }

    async fn keep_guard(&self, url: &Url) -> Result<(), Setback> {
        let addresses = match url.host() {
            _ if self.manners.allow_private => return Ok(()),
            Some(url::Host::Ipv4(address)) => vec![address.into()],
            Some(url::Host::Ipv6(address)) => vec![address.into()],
            _ if crate::resolve::is_loopback(url) => vec![std::net::Ipv4Addr::LOCALHOST.into()],
            // If this fails, so does the request, unless a proxy looks the name up.
            Some(url::Host::Domain(name)) => self.names.addresses(name).await.unwrap_or_default(),
            None => Vec::new(),
        };
        match addresses.into_iter().all(self.route.is_public) {
            true => Ok(()),
            false => {
                unverified("not contacted, as it leads to a private address; see `allow-private`")
            }
        }
    }

    async fn send(&self, request: &Request<'_>) -> Result<reqwest::Response, Setback> {
        let Request { url, cookies, .. } = request;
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
            Some(name) => self.names.addresses(name).await == Err(NameError::NoSuchHost),
            None => false,
        };
        match name_error {
            Some(cause @ NameError::NoSuchHost) if is_own_name => {
                Err(Setback::Final(Answer::Dead(cause.to_string())))
            }
            Some(_) => unverified(NameError::Unanswered.to_string()),
            None if root_cause(&error).contains("certificate") => unverified(root_cause(&error)),
            None => Err(Setback::WorthRetrying(root_cause(&error))),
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
