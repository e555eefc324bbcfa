//! URLs that worked, and when. Failures are never kept, so that they are always asked again.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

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

    pub(super) fn get(&self, url: &str) -> Option<Probe> {
        Some(self.urls.get(url)?.moved_to.clone().map_or(Probe::Works, Probe::Moved))
    }

    pub(super) fn record(&mut self, url: &str, probe: &Probe) {
        let moved_to = match probe {
            Probe::Works => None,
            Probe::Moved(to) => Some(to.clone()),
            Probe::Dead(_) | Probe::Unverified(_) => return,
        };
        self.urls.insert(url.to_owned(), Success { checked: now(), moved_to });
    }

    pub(super) fn write(&self, path: &Path) -> std::io::Result<()> {
        atomic::write(path, (serde_json::to_string_pretty(self)? + "\n").as_bytes())
    }
}
