//! Asks the crawled server for URLs, and reads as much of each file as a check needs.

use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use flate2::read::MultiGzDecoder;
use reqwest::StatusCode;
use reqwest::cookie::{CookieStore, Jar};
use reqwest::header::{self, HeaderMap};
use tokio::runtime::Runtime;
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout_at};
use url::Url;

use crate::external::anchors::{content_type, declared_encoding};
use crate::external::answer::PageAnswer;
use crate::external::client::{HopRequest, HttpClient};
use crate::external::response::{HopResponse, PageBody, destination};
use crate::external::{RequestPolicy, Transport};
use crate::extract::Role;
use crate::model::{Format, Progress, limits};
use crate::resolve::is_loopback;

/// Of a file that holds no links, this much shows whether it is empty or only a pointer.
const START_BYTES: usize = 512;

/// What the server said of one URL.
pub(super) enum FetchOutcome {
    File(Download),
    Redirect(Url),
    Accepted,
    ErrorStatus(StatusCode),
    NoAnswer(String),
}

pub(super) struct Download {
    pub format: Format,
    pub bytes: Arc<[u8]>,
    /// Why `bytes` are only the file's start, if they are.
    pub cut_short: Option<&'static str>,
}

/// Why a crawl must stop.
pub(super) enum FetchLimit {
    Deadline,
    Bytes,
}

pub(super) struct Fetcher {
    runtime: Runtime,
    server: Arc<CrawledServer>,
    deadline: Instant,
}

struct CrawledServer {
    client: HttpClient,
    policy: Arc<RequestPolicy>,
    cookies: Jar,
    bytes_kept: AtomicUsize,
}

impl Fetcher {
    /// Every URL that it is given must be on the origin that the user named, since none is tested
    /// for a private address.
    pub(super) fn new(start: &Url, policy: RequestPolicy) -> Result<Self, String> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| format!("cannot start the HTTP client: {error}"))?;
        // To a proxy, loopback is another machine.
        let transport = Transport { through_proxies: !is_loopback(start), ..Transport::SYSTEM };
        let policy = Arc::new(RequestPolicy { github: None, ..policy });
        let deadline = Instant::now() + policy.deadline;
        let client = HttpClient::new(Arc::clone(&policy), transport)?;
        let server = CrawledServer {
            client,
            policy,
            cookies: Jar::default(),
            bytes_kept: AtomicUsize::new(0),
        };
        Ok(Self { runtime, server: Arc::new(server), deadline })
    }

    /// The answers come in the order of the URLs. Each URL comes with the role of a link to it.
    pub(super) fn fetch_all(
        &self,
        urls: impl Iterator<Item = (Url, Role)>,
        progress: &dyn Progress,
    ) -> Result<Vec<FetchOutcome>, FetchLimit> {
        self.runtime.block_on(async {
            let mut tasks = JoinSet::new();
            for (number, (url, role)) in urls.enumerate() {
                let server = Arc::clone(&self.server);
                tasks.spawn(async move { (number, server.fetch(&url, role).await) });
            }
            progress.begin("URLs", tasks.len());
            let mut answers = Vec::from_iter(
                (0..tasks.len()).map(|_| FetchOutcome::NoAnswer("its request failed".to_owned())),
            );
            while let Some(finished) = timeout_at(self.deadline, tasks.join_next())
                .await
                .map_err(|_| FetchLimit::Deadline)?
            {
                if self.server.bytes_kept.load(Relaxed) > limits::CRAWL_BYTES {
                    return Err(FetchLimit::Bytes);
                }
                if let Ok((number, fetched)) = finished {
                    answers[number] = fetched;
                }
                progress.advance();
            }
            Ok(answers)
        })
    }

    /// A look-up that hangs in the system's resolver cannot be cancelled, only left behind.
    pub(super) fn close(self) {
        self.runtime.shutdown_background();
    }
}

impl CrawledServer {
    async fn fetch(&self, url: &Url, role: Role) -> FetchOutcome {
        match self.fetch_once(url, role).await {
            // A server may set a cookie and redirect to the same URL.
            FetchOutcome::Redirect(to) if to == *url => self.fetch_once(url, role).await,
            fetched => fetched,
        }
    }

    async fn fetch_once(&self, url: &Url, role: Role) -> FetchOutcome {
        let accepted: Vec<_> = self.policy.accept.statuses_for(url).collect();
        let request = HopRequest {
            url,
            cookies: self.cookies.cookies(url),
            accepted: &accepted,
            body: Some(&|headers: &HeaderMap| Some(bytes_needed(format_of(url, role, headers)))),
            is_users_choice: true,
        };
        let HopResponse { status, headers, body } = match self.client.ask(&request).await {
            Ok(response) => response,
            Err(PageAnswer::Dead(cause) | PageAnswer::Unverified(cause)) => {
                return FetchOutcome::NoAnswer(cause);
            }
            Err(PageAnswer::Accepted | PageAnswer::Served { .. }) => return FetchOutcome::Accepted,
        };
        self.cookies.set_cookies(&mut headers.get_all(header::SET_COOKIE).iter(), url);
        if let Some(body) = body {
            let download = Download::new(body, format_of(url, role, &headers), &headers);
            self.bytes_kept.fetch_add(download.bytes.len(), Relaxed);
            return FetchOutcome::File(download);
        }
        match headers.get(header::LOCATION).filter(|_| status.is_redirection()) {
            Some(location) => destination(url, location)
                .map_or_else(FetchOutcome::NoAnswer, FetchOutcome::Redirect),
            None if accepted.contains(&status) => FetchOutcome::Accepted,
            None => FetchOutcome::ErrorStatus(status),
        }
    }
}

/// A browser goes by the `Content-Type`. The name counts where that says little.
fn format_of(url: &Url, role: Role, headers: &HeaderMap) -> Format {
    let content_type = content_type(headers);
    let by_name = Format::when_named(url.path().as_bytes());
    match content_type.split(';').next().unwrap_or_default().trim() {
        "text/html" => Format::Html,
        "application/xhtml+xml" => Format::Xhtml,
        "text/css" => Format::Css,
        "image/svg+xml" => Format::Svg,
        "application/rss+xml" | "application/atom+xml" => Format::Xml,
        "text/javascript" | "application/javascript" | "application/x-javascript" => Format::Script,
        _ if role == Role::Manifest => Format::Manifest,
        "" => by_name,
        _ if by_name.is_page_or_markdown() => Format::Other,
        _ if by_name == Format::Other
            && matches!(role, Role::Script | Role::Worker | Role::PageWorker) =>
        {
            Format::Script
        }
        _ => by_name,
    }
}

fn bytes_needed(format: Format) -> usize {
    if format == Format::Other { START_BYTES } else { limits::CRAWLED_FILE_BYTES }
}

impl Download {
    fn new(body: PageBody, format: Format, headers: &HeaderMap) -> Self {
        let PageBody { mut bytes, mut is_whole } = body;
        let mut is_readable = true;
        // A bucket sends a file as it was uploaded, whatever the request accepts.
        match headers.get(header::CONTENT_ENCODING).map(|value| value.as_bytes()) {
            None | Some(b"identity") => {}
            Some(b"gzip") if is_whole => {
                let packed = std::mem::take(&mut bytes);
                let limit = bytes_needed(format);
                is_readable = MultiGzDecoder::new(&packed[..])
                    .take(limit as u64)
                    .read_to_end(&mut bytes)
                    .is_ok();
                is_whole = bytes.len() < limit;
            }
            Some(_) => is_readable = false,
        }
        let cut_short = if !is_readable {
            Some("it is sent in a compression that was not asked for")
        } else if is_whole {
            None
        } else if bytes.len() < limits::CRAWLED_FILE_BYTES {
            Some("only its start arrived")
        } else {
            Some("larger than a crawl's limit of 32 MiB")
        };
        if format.is_page()
            && let Some(encoding) = declared_encoding(headers)
        {
            bytes = with_encoding_marked(&bytes, encoding);
        }
        Self { format, bytes: bytes.into(), cut_short }
    }
}

/// The header's charset beats the page's `<meta>`. So does a byte order mark, which the file can keep.
fn with_encoding_marked(page: &[u8], encoding: &'static encoding_rs::Encoding) -> Vec<u8> {
    ["\u{feff}".as_bytes(), encoding.decode(page).0.as_bytes()].concat()
}
