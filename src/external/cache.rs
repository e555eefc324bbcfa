//! URLs that worked, and when. Failures and accepted statuses are never kept, so they are asked again.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use url::Url;

use super::anchors::needed_anchor;
use super::answer::{Answer, Page};
use crate::Error;
use crate::extract::data;
use crate::model::Probe;
use crate::site::atomic;

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Success {
    /// Seconds since 1970.
    checked: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    moved_to: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Cache {
    version: u64,
    urls: BTreeMap<String, Success>,
}

impl Default for Cache {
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

impl Cache {
    /// Without the entries that are too old.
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

    pub(super) fn record(&mut self, page: &Page, answer: &Answer) {
        let is_served = matches!(answer, Answer::Served { .. });
        for url in page.links.iter().chain([&page.url]) {
            let success = |moved_to| Success { checked: now(), moved_to };
            match answer.probe(url) {
                Probe::Works if is_served => self.urls.insert(key(url).to_owned(), success(None)),
                Probe::Moved(to) => self.urls.insert(key(url).to_owned(), success(Some(to))),
                _ => self.urls.remove(key(url)),
            };
        }
    }

    pub(super) fn write(&self, path: &Path) -> std::io::Result<()> {
        atomic::write(path, (serde_json::to_string_pretty(self)? + "\n").as_bytes())
    }
}
