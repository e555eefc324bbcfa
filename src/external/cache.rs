//! URLs that worked, and when. Failures and accepted statuses are never kept, so they are asked again.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use url::Url;

use super::anchors::needed_anchor;
use super::answer::{PageAnswer, RemotePage};
use crate::Error;
use crate::extract::data;
use crate::model::Probe;
use crate::site::atomic;

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct CachedSuccess {
    /// Seconds since 1970.
    checked: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    moved_to: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct UrlCache {
    version: u64,
    urls: BTreeMap<String, CachedSuccess>,
}

impl Default for UrlCache {
    fn default() -> Self {
        Self { version: VERSION, urls: BTreeMap::new() }
    }
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

fn key(url: &Url) -> &str {
    if needed_anchor(url).is_some() { url.as_str() } else { &url[..url::Position::AfterQuery] }
}

impl UrlCache {
    /// Reads the file, and drops the entries that are older than `max_age`.
    pub(super) fn read(path: &Path, max_age: Duration) -> Result<Self, Error> {
        if !path.exists() {
            return Ok(Self::default());
        }
        let Self { mut urls, .. } = data::versioned(&data::read(path)?, "cache", VERSION)
            .map_err(|cause| Error::in_file(path, cause))?;
        let now = now();
        urls.retain(|_, success| {
            now.checked_sub(success.checked).is_some_and(|age| age < max_age.as_secs())
        });
        Ok(Self { version: VERSION, urls })
    }

    /// A URL with a fragment has an entry of its own, made only when its anchor was looked for.
    pub(super) fn get(&self, url: &Url) -> Option<Probe> {
        Some(self.urls.get(key(url))?.moved_to.clone().map_or(Probe::Works, Probe::Moved))
    }

    /// True if every link to the page has an entry.
    pub(super) fn covers(&self, page: &RemotePage) -> bool {
        page.links.iter().all(|link| self.urls.contains_key(key(link)))
    }

    pub(super) fn record(&mut self, page: &RemotePage, answer: &PageAnswer) {
        let is_served = matches!(answer, PageAnswer::Served { .. });
        for url in page.links.iter().chain([&page.url]) {
            let moved_to = match answer.probe(url) {
                Probe::Works if is_served => None,
                Probe::Moved(to) => Some(to),
                _ => {
                    self.urls.remove(key(url));
                    continue;
                }
            };
            self.urls.insert(key(url).to_owned(), CachedSuccess { checked: now(), moved_to });
        }
    }

    pub(super) fn write(&self, path: &Path) -> std::io::Result<()> {
        atomic::write(path, (serde_json::to_string_pretty(self)? + "\n").as_bytes())
    }
}
