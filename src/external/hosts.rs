//! What is owed to each host: few connections, and quiet when it asks for that.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use tokio::sync::Semaphore;
use tokio::time::Instant;
use url::Url;

/// After this many requests in a row without an answer, the host's other URLs are not asked.
const SILENCES: usize = 12;

#[derive(Default)]
pub(super) struct Record {
    pub tried: bool,
    pub answered: bool,
    /// The end of its last `Retry-After`.
    pub paused_until: Option<Instant>,
    silences: usize,
}

impl Record {
    pub(super) fn note(&mut self, answered: bool) {
        self.tried = true;
        self.answered |= answered;
        self.silences = if answered { 0 } else { self.silences + 1 };
    }

    pub(super) fn is_down(&self) -> bool {
        self.silences >= SILENCES && !self.answered
    }
}

pub(super) struct Host {
    pub connections: Semaphore,
    record: Mutex<Record>,
}

impl Host {
    pub(super) fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct Hosts {
    per_host: usize,
    known: Mutex<HashMap<String, Arc<Host>>>,
}

/// http and https on their usual ports are one host.
pub(super) fn key(url: &Url) -> String {
    url[url::Position::BeforeHost..url::Position::AfterPort].to_owned()
}

impl Hosts {
    pub(super) fn new(per_host: usize) -> Self {
        Self { per_host, known: Mutex::default() }
    }

    pub(super) fn of(&self, url: &Url) -> Arc<Host> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let fresh = || {
            Arc::new(Host { connections: Semaphore::new(self.per_host), record: Mutex::default() })
        };
        Arc::clone(known.entry(key(url)).or_insert_with(fresh))
    }

    /// How many hosts were tried, if none of them gave an HTTP answer.
    pub(super) fn tried_in_vain(&self) -> Option<usize> {
        let known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let all_silent = known.values().all(|host| !host.record().answered);
        all_silent.then(|| known.values().filter(|host| host.record().tried).count())
    }
}
