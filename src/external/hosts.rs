//! The state of each host: its open connections, the pause that it asked for, and whether it is down.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use foldhash::HashMap;
use reqwest::StatusCode;
use tokio::sync::Semaphore;
use tokio::time::Instant;
use url::Url;

/// A host that has never answered is given up after this many attempts, once this much time has
/// passed since the first of them failed.
const SILENCES: usize = 12;
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Record {
    answered: bool,
    first_silence: Option<Instant>,
    /// The end of its last `Retry-After`, and the status that came with it.
    pub pause: Option<(Instant, StatusCode)>,
    silences: usize,
}

impl Record {
    pub(super) fn note(&mut self, answered: bool) {
        self.answered |= answered;
        if !answered {
            self.silences += 1;
            self.first_silence.get_or_insert_with(Instant::now);
        }
    }

    pub(super) fn is_down(&self) -> bool {
        let is_overdue = self.first_silence.is_some_and(|first| first.elapsed() > PATIENCE);
        !self.answered && self.silences >= SILENCES && is_overdue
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
        all_silent.then(|| known.values().filter(|host| host.record().silences > 0).count())
    }
}
