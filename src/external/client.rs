//! Asks for one URL: through its redirects, with retries, and within the guard.

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use reqwest::StatusCode;
use reqwest::cookie::{CookieStore, Jar};
use reqwest::header::{self, HeaderMap, HeaderValue};
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use url::Url;

use super::hosts::{Host, Hosts};
use super::names::{NameError, Names};
use super::{Headers, Manners, Route, guard};
use crate::model::Probe;
use crate::model::limits;
use crate::resolve::is_web;

const ACCEPT: &str = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";
/// Requests under way to all hosts together, well below the 256 open files that macOS allows.
const CONNECTIONS: usize = 128;
const FIRST_BACK_OFF: Duration = Duration::from_millis(500);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(30);

pub(super) struct Client {
    http: reqwest::Client,
    manners: Arc<Manners>,
    headers: Arc<Headers>,
    names: Names,
    route: Route,
    connections: Semaphore,
    pub hosts: Hosts,
}

/// The head of a response. The body is never read.
struct Head {
    status: StatusCode,
    headers: HeaderMap,
}

/// Why there is no head.
enum Setback {
    Final(Probe),
    WorthRetrying(String),
}

fn unverified<T>(cause: impl Into<String>) -> Result<T, Setback> {
    Err(Setback::Final(Probe::Unverified(cause.into())))
}

impl Client {
    pub(super) fn new(
        manners: Arc<Manners>,
        headers: Arc<Headers>,
        route: Route,
    ) -> Result<Self, String> {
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
        Ok(Self { http, manners, headers, names, route, connections, hosts })
    }

    pub(super) async fn probe(&self, start: &Url) -> Probe {
        let (jar, mut url) = (Jar::default(), start.clone());
        let mut visited = Vec::new();
        // Where the unbroken run of permanent redirects from the start ends.
        let (mut moved_to, mut is_permanent) = (None, true);
        for _ in 0..=limits::REDIRECTS {
            let cookies = jar.cookies(&url);
            // A gate that sets a cookie sends the browser back to where it came from.
            if visited.contains(&(url.clone(), cookies.clone())) {
                break;
            }
            visited.push((url.clone(), cookies.clone()));
            let Head { status, headers } = match self.ask(&url, cookies).await {
                Ok(head) => head,
                Err(probe) => return probe,
            };
            let location = headers.get(header::LOCATION).filter(|_| status.is_redirection());
            let Some(location) = location else {
                return verdict(status, moved_to.filter(|to| to != start));
            };
            jar.set_cookies(&mut headers.get_all(header::SET_COOKIE).iter(), &url);
            // A server that was given a secret may repeat it in the address.
            is_permanent &=
                matches!(status.as_u16(), 301 | 308) && self.headers.for_url(&url).is_none();
            url = match url.join(&String::from_utf8_lossy(location.as_bytes())) {
                Ok(next) if is_web(&next) && !guard::is_example(&next) => next,
                Ok(_) => return Probe::Works,
                Err(_) => {
                    return Probe::Unverified(
                        "it redirects to something that is no URL".to_owned(),
                    );
                }
            };
            url.set_fragment(None);
            if is_permanent {
                moved_to = Some(url.clone());
            }
        }
        match visited.iter().any(|(earlier, _)| *earlier == url) {
            true => Probe::Dead("its redirects form a loop".to_owned()),
            false => Probe::Unverified(format!("more than {} redirects", limits::REDIRECTS)),
        }
    }

    async fn ask(&self, url: &Url, cookies: Option<HeaderValue>) -> Result<Head, Probe> {
        let host = self.hosts.of(url);
        let mut back_off = FIRST_BACK_OFF;
        for _ in 0..self.manners.retries {
            match self.ask_once(&host, url, cookies.clone()).await {
                Ok(head) if !is_transient(head.status) => return Ok(head),
                Err(Setback::Final(probe)) => return Err(probe),
                // The next attempt also waits for the end of any `Retry-After`.
                Ok(_) | Err(Setback::WorthRetrying(_)) => sleep(back_off).await,
            }
            back_off = LONGEST_BACK_OFF.min(back_off * 2);
        }
        self.ask_once(&host, url, cookies).await.map_err(|setback| match setback {
            Setback::Final(probe) => probe,
            Setback::WorthRetrying(cause) => Probe::Unverified(cause),
        })
    }

    async fn ask_once(
        &self,
        host: &Host,
        url: &Url,
        cookies: Option<HeaderValue>,
    ) -> Result<Head, Setback> {
        // The host's turn comes first, so that a queue for one host takes nothing from the others.
        let _turn = host.connections.acquire().await;
        loop {
            let pause = host.record().paused_until.filter(|&end| end > Instant::now());
            let Some(end) = pause else { break };
            if end > Instant::now() + self.manners.max_retry_after {
                return unverified("the host asks for a longer wait than `max-retry-after`");
            }
            sleep_until(end).await;
        }
        if host.record().is_down() {
            return unverified("the host does not answer");
        }
        let _connection = self.connections.acquire().await;
        let exchange = async {
            self.keep_guard(url).await?;
            let outcome = self.send(url, cookies).await;
            host.record().note(outcome.is_ok());
            outcome
        };
        let head = timeout(self.manners.timeout, exchange).await.unwrap_or_else(|_| {
            host.record().note(false);
            Err(Setback::WorthRetrying("timed out".to_owned()))
        })?;
        if let Some(wait) = retry_after(&head.headers).filter(|_| is_transient(head.status)) {
            let end =
                Instant::now() + wait.min(self.manners.max_retry_after + self.manners.deadline);
            let mut record = host.record();
            record.paused_until = record.paused_until.max(Some(end));
        }
        Ok(head)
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

    async fn send(&self, url: &Url, cookies: Option<HeaderValue>) -> Result<Head, Setback> {
        let mut request = self
            .http
            .get(url.clone())
            .headers(self.headers.for_url(url).cloned().unwrap_or_default());
        if let Some(cookies) = cookies {
            request = request.header(header::COOKIE, cookies);
        }
        let error = match request.send().await {
            Ok(mut response) => {
                return Ok(Head {
                    status: response.status(),
                    headers: std::mem::take(response.headers_mut()),
                });
            }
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
                Err(Setback::Final(Probe::Dead(cause.to_string())))
            }
            Some(_) => unverified(NameError::Unanswered.to_string()),
            None if root_cause(&error).contains("certificate") => unverified(root_cause(&error)),
            None => Err(Setback::WorthRetrying(root_cause(&error))),
        }
    }
}

fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| error.source())
}

fn root_cause(error: &reqwest::Error) -> String {
    causes(error).last().map(ToString::to_string).unwrap_or_default()
}

fn is_transient(status: StatusCode) -> bool {
    status.is_server_error() || matches!(status.as_u16(), 408 | 429)
}

/// Seconds, or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(header::RETRY_AFTER)?.to_str().ok()?.trim();
    let until_date = || {
        Some(
            httpdate::parse_http_date(value)
                .ok()?
                .duration_since(SystemTime::now())
                .unwrap_or_default(),
        )
    };
    value.parse().ok().map(Duration::from_secs).or_else(until_date)
}

fn verdict(status: StatusCode, moved_to: Option<Url>) -> Probe {
    match status.as_u16() {
        200..300 => moved_to.map_or(Probe::Works, |to| Probe::Moved(to.into())),
        404 | 410 => Probe::Dead(status.to_string()),
        code => Probe::Unverified(format!(
            "{code} {}",
            status.canonical_reason().unwrap_or("(not a standard status)")
        )),
    }
}
