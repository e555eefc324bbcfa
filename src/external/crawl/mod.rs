//! Fetches a served site, so that it can be checked like a folder. Nothing here judges a link.
//!
//! The crawl goes in rounds: it asks for all the URLs that the last round's files lead to. So its
//! result does not depend on which answer comes first. Only the server that the user named is asked.

mod fetch;
mod links;
mod names;
mod start;

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;
use reqwest::StatusCode;
use url::{Position, Url};

use self::fetch::{Download, FetchLimit, FetchOutcome, Fetcher};
use self::links::CrawlBounds;
use self::start::{CrawlStart, is_same_server};
use super::RequestPolicy;
use crate::check::Ignores;
use crate::extract::Role;
use crate::model::crawl::{Crawl, CrawledFile, Preview, RequestKey, ServerAnswer};
use crate::model::wording::{clipped, grouped};
use crate::model::{Notice, Progress, decode_path, digest_of_bytes, encode_path, limits, paths};
use crate::project::{self, Globs, ReadSettings};
use crate::resolve::BaseUrl;
use crate::site::{segments, split_name};
use crate::{Error, Options};

/// No site has this page, so the answer for it shows what the server does with a missing one.
const MISSING_PAGE: &str = "linkproof-asks-for-a-missing-page";
/// How many missing paths are tried again in lower case.
const MOST_GUESSES: usize = 200;

/// Why a URL is asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FetchPurpose {
    Link,
    /// It may be a sitemap or a `robots.txt`, which lists pages.
    Listing,
    /// It may be what a broken link means.
    Guess,
}

struct PendingUrl {
    key: RequestKey,
    url: Url,
    role: Role,
    purpose: FetchPurpose,
    /// The decoded path of the page that leads to it, from which a script's own paths start.
    loader: Option<Vec<u8>>,
}

struct KeptFile {
    key: RequestKey,
    download: Download,
    purpose: FetchPurpose,
    loader: Option<Vec<u8>>,
    is_followed: bool,
}

/// Fetches the pages below `named`, and asks for all that they link to on the same server.
pub(crate) fn crawl(
    named: &Url,
    options: &Options,
    policy: RequestPolicy,
    progress: &dyn Progress,
) -> Result<Crawl, Error> {
    let fetcher = Fetcher::new(named, policy).map_err(Error::new)?;
    let crawl = crawl_with(&fetcher, named, options, progress);
    fetcher.close();
    crawl.map_err(|cause| Error::new(format!("{}: {cause}", shown(named))))
}

fn crawl_with(
    fetcher: &Fetcher,
    named: &Url,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Crawl, String> {
    let start = CrawlStart::find(named, fetcher)?;
    let production_url = options.base_url.clone().filter(|url| !url.starts_with('/'));
    let preview = production_url
        .map(|production_url| Preview { url_path: start.scope.clone(), production_url });
    let bounds = bounds_of(&start, preview.as_ref(), options).map_err(|error| error.to_string())?;
    let mut crawler = Crawler {
        fetcher,
        bounds: &bounds,
        fallback: fallback_page(fetcher, &bounds)?,
        answers: HashMap::default(),
        files: Vec::new(),
        by_content: HashMap::default(),
        pages: 0,
        failures: Vec::new(),
    };
    crawler.run(start.page, progress)?;
    Ok(crawler.finish(preview))
}

fn bounds_of(
    start: &CrawlStart,
    preview: Option<&Preview>,
    options: &Options,
) -> Result<CrawlBounds, Error> {
    let origin = start.url.origin().ascii_serialization();
    let encoding = options.encoding.as_deref().map(project::encoding).transpose()?;
    Ok(CrawlBounds {
        start: start.url.clone(),
        scope: start.scope.clone(),
        site: BaseUrl::parse(&format!("{origin}{}", encode_path(&start.site_prefix())))?,
        server: BaseUrl::parse(&origin)?.standing_for(preview)?,
        reading: ReadSettings { encoding, parser: options.parser },
        reads_code: options.reads_code,
        origin_in_sitemap: Default::default(),
        ignores: Ignores::new(&options.ignore)?,
        excludes: Globs::new(options.exclude.iter().map(String::as_str))?,
    })
}

/// The digest of the page that the server gives for any address, as that of an application does.
fn fallback_page(fetcher: &Fetcher, bounds: &CrawlBounds) -> Result<Option<u64>, String> {
    let missing = bounds.request(
        &(encode_path(&bounds.scope) + MISSING_PAGE),
        "",
        Role::Click,
        FetchPurpose::Guess,
    );
    let answers =
        fetcher.fetch_all([(missing.url, missing.role)].into_iter(), &()).map_err(limit_message)?;
    Ok(match &answers[..] {
        [FetchOutcome::File(page)] if page.format.is_page() => Some(digest_of_bytes(&page.bytes)),
        _ => None,
    })
}

struct Crawler<'a> {
    fetcher: &'a Fetcher,
    bounds: &'a CrawlBounds,
    fallback: Option<u64>,
    answers: HashMap<RequestKey, ServerAnswer>,
    files: Vec<KeptFile>,
    /// The index of each file by its plain name and its digest, so that `/a/`, `/a/index.html` and
    /// `/a/?ref=b` are one page.
    by_content: HashMap<(String, u64), usize>,
    pages: usize,
    failures: Vec<String>,
}

impl Crawler<'_> {
    fn run(&mut self, first_page: Download, progress: &dyn Progress) -> Result<(), String> {
        let bounds = self.bounds;
        let first = bounds.request(
            bounds.start.path(),
            &bounds.start[Position::AfterPath..],
            Role::Click,
            FetchPurpose::Link,
        );
        self.record(first, FetchOutcome::File(first_page))?;
        let listings = [
            encode_path(&bounds.scope) + "sitemap.xml",
            "/sitemap.xml".to_owned(),
            "/robots.txt".to_owned(),
        ];
        let mut pending = Vec::from_iter(
            listings
                .iter()
                .map(|path| bounds.request(path, "", Role::Reference, FetchPurpose::Listing)),
        );
        let mut files_read = 0;
        for depth in 0.. {
            let new_files = self.files[files_read..].par_iter();
            let answers = &self.answers;
            pending.par_extend(
                new_files
                    .flat_map_iter(|file| bounds.urls_in(file, |key| answers.contains_key(key))),
            );
            files_read = self.files.len();
            pending.retain(|url| !self.answers.contains_key(&url.key));
            let Some(example) = pending.first() else { break };
            if depth >= limits::CRAWL_DEPTH {
                return Err(endless(
                    &format!("goes deeper than the limit of {} links", limits::CRAWL_DEPTH),
                    &example.url,
                ));
            }
            pending = self.ask_for(pending, progress)?;
        }
        self.ask_for(self.lower_case_guesses(), progress).map(drop)
    }

    /// One round. Returns the URLs that its redirects lead to.
    fn ask_for(
        &mut self,
        urls: Vec<PendingUrl>,
        progress: &dyn Progress,
    ) -> Result<Vec<PendingUrl>, String> {
        let mut distinct = BTreeMap::new();
        for url in urls {
            distinct.entry(url.key.clone()).or_insert(url);
        }
        if let Some((_, last)) = distinct.last_key_value()
            && self.answers.len() + distinct.len() > limits::CRAWL_URLS
        {
            return Err(endless(
                &format!("finds more than the limit of {} URLs", grouped(limits::CRAWL_URLS)),
                &last.url,
            ));
        }
        let requests = distinct.values().map(|pending| (pending.url.clone(), pending.role));
        let answers = self.fetcher.fetch_all(requests, progress).map_err(limit_message)?;
        let mut redirected = Vec::new();
        for (pending, fetched) in distinct.into_values().zip(answers) {
            redirected.extend(self.record(pending, fetched)?);
        }
        Ok(redirected)
    }

    /// Returns the URL to ask for next, if the answer is a redirect within the server.
    fn record(
        &mut self,
        pending: PendingUrl,
        fetched: FetchOutcome,
    ) -> Result<Option<PendingUrl>, String> {
        let key = pending.key.clone();
        let mut next = None;
        let answer = match fetched {
            FetchOutcome::File(download) => self.keep(pending, download)?,
            FetchOutcome::Redirect(to) if is_same_server(&pending.url, &to) => {
                let query = to[Position::AfterPath..Position::AfterQuery].to_owned();
                let request = self.bounds.request(to.path(), &query, pending.role, pending.purpose);
                next = Some(PendingUrl { loader: pending.loader, ..request });
                ServerAnswer::Redirect {
                    path: decode_path(to.path()),
                    query,
                    has_fragment: to.fragment().is_some(),
                }
            }
            // A server that was sent a secret may repeat it in the query.
            FetchOutcome::Redirect(to) => {
                ServerAnswer::Elsewhere(to.origin().ascii_serialization() + to.path())
            }
            FetchOutcome::Accepted => ServerAnswer::Accepted,
            // A visitor may have a password.
            FetchOutcome::ErrorStatus(status @ StatusCode::UNAUTHORIZED) => {
                ServerAnswer::Unverified(status.to_string())
            }
            FetchOutcome::ErrorStatus(status @ StatusCode::TOO_MANY_REQUESTS) => {
                self.fail(&pending, status.to_string())
            }
            FetchOutcome::ErrorStatus(status) => ServerAnswer::ErrorStatus(status.as_u16()),
            FetchOutcome::NoAnswer(cause) => self.fail(&pending, cause),
        };
        self.answers.insert(key, answer);
        Ok(next)
    }

    /// Without an answer for one of the site's own URLs, the crawl may have missed pages.
    fn fail(&mut self, pending: &PendingUrl, cause: String) -> ServerAnswer {
        if pending.purpose != FetchPurpose::Guess
            && pending.key.path.starts_with(&self.bounds.scope)
        {
            self.failures.push(format!("{}: {cause}", shown(&pending.url)));
        }
        ServerAnswer::Unverified(cause)
    }

    fn keep(&mut self, pending: PendingUrl, download: Download) -> Result<ServerAnswer, String> {
        let PendingUrl { key, url, purpose, loader, .. } = pending;
        let name = names::plain_name(&key.path, download.format);
        let digest = digest_of_bytes(&download.bytes);
        if let Some(&index) = self.by_content.get(&(name.clone(), digest)) {
            if key.query().is_empty() && !self.files[index].key.query().is_empty() {
                self.files[index].key = key;
            }
            return Ok(ServerAnswer::File(index));
        }
        // The first file is the start. It and the home page may be the very page that stands in for others.
        let is_home =
            name == "index.html" || name == names::folder_name(&self.bounds.scope) + "index.html";
        if self.fallback == Some(digest) && !self.files.is_empty() && !is_home {
            return Ok(ServerAnswer::Fallback);
        }
        let is_followed =
            purpose != FetchPurpose::Guess && self.bounds.is_followed(&key.path, download.format);
        if is_followed && download.format.is_page() {
            self.pages += 1;
            if self.pages > limits::CRAWL_PAGES {
                return Err(endless(
                    &format!("finds more than the limit of {} pages", grouped(limits::CRAWL_PAGES)),
                    &url,
                ));
            }
            if repeats_a_name(&key.path) {
                return Err(endless("finds ever longer paths", &url));
            }
        }
        self.by_content.insert((name, digest), self.files.len());
        self.files.push(KeptFile { key, download, purpose, loader, is_followed });
        Ok(ServerAnswer::File(self.files.len() - 1))
    }

    /// No link may have the right spelling of `Logo.png`, so only a request can find it.
    fn lower_case_guesses(&self) -> Vec<PendingUrl> {
        let missing = self
            .answers
            .iter()
            .filter(|(_, answer)| matches!(answer, ServerAnswer::ErrorStatus(404)));
        let mut paths = std::collections::BTreeSet::new();
        for (key, _) in missing {
            let (folder, name) = split_name(&key.path);
            paths.extend([
                [folder, &name.to_ascii_lowercase()].concat(),
                key.path.to_ascii_lowercase(),
            ]);
        }
        paths.retain(|path| !self.answers.contains_key(&RequestKey::new(path.clone(), "")));
        let guesses = paths.iter().map(|path| {
            self.bounds.request(&encode_path(path), "", Role::Reference, FetchPurpose::Guess)
        });
        guesses.take(MOST_GUESSES).collect()
    }

    fn finish(self, preview: Option<Preview>) -> Crawl {
        let Self { bounds, answers, files, failures, .. } = self;
        let origin_folder =
            paths::current_folder().join(&bounds.start[Position::BeforeHost..Position::AfterPort]);
        let formats: Vec<_> = files.iter().map(|file| (&file.key, file.download.format)).collect();
        let paths = names::unique_paths(&origin_folder, &formats);
        let files = files.into_iter().zip(paths).map(|(file, path)| CrawledFile {
            path,
            // The check leaves an excluded file out by itself.
            is_followed: file.is_followed
                || bounds.is_excluded(&file.key.path, file.download.format),
            url_path: file.key.path,
            bytes: file.download.bytes,
            cut_short: file.download.cut_short,
        });
        let foreign = bounds.origin_in_sitemap.get().filter(|_| preview.is_none());
        Crawl {
            notice: foreign.map(|origin| Notice::SitemapOfOtherServer { origin: origin.clone() }),
            files: files.collect(),
            site_folder: paths::join(&origin_folder, names::folder_name(bounds.site.prefix())),
            origin_folder,
            site_url: bounds.site.to_string(),
            preview,
            answers,
            failures,
        }
    }
}

fn repeats_a_name(url_path: &[u8]) -> bool {
    let mut names: Vec<_> = segments(url_path).collect();
    names.sort_unstable();
    names.chunk_by(|a, b| a == b).any(|same| same.len() > limits::CRAWLED_NAME_REPEATS)
}

/// Without a user's name and password, and without the query, which may hold a token.
fn shown(url: &Url) -> String {
    url.origin().ascii_serialization() + &clipped(url.path(), 200)
}

fn endless(what_happens: &str, example: &Url) -> String {
    format!(
        "the crawl {what_happens}, at {}; if such pages have no end, skip them with --exclude or --ignore-regex",
        clipped(&example[Position::BeforePath..], 200)
    )
}

fn limit_message(limit: FetchLimit) -> String {
    match limit {
        FetchLimit::Deadline => "the crawl did not end before [external] deadline".to_owned(),
        FetchLimit::Bytes => {
            format!("the crawl passes the limit of {} MiB", grouped(limits::CRAWL_BYTES >> 20))
        }
    }
}
