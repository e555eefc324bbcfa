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
const MOST_FAILED_ATTEMPTS: usize = 12;
const TIME_TO_FIRST_ANSWER: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct HostHealth {
    answered: bool,
    first_failure: Option<Instant>,
    /// The end of the host's last `Retry-After`, and the status that came with it.
    pub pause: Option<(Instant, StatusCode)>,
    failed_attempts: usize,
}

impl HostHealth {
    pub(super) fn note_attempt(&mut self, answered: bool) {
        self.answered |= answered;
        if !answered {
            self.failed_attempts += 1;
            self.first_failure.get_or_insert_with(Instant::now);
        }
    }

    pub(super) fn is_down(&self) -> bool {
        let is_overdue =
            self.first_failure.is_some_and(|first| first.elapsed() > TIME_TO_FIRST_ANSWER);
        !self.answered && self.failed_attempts >= MOST_FAILED_ATTEMPTS && is_overdue
    }
}

pub(super) struct RemoteHost {
    pub connections: Semaphore,
    health: Mutex<HostHealth>,
}

impl RemoteHost {
    pub(super) fn health(&self) -> MutexGuard<'_, HostHealth> {
        self.health.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct RemoteHosts {
    per_host: usize,
    known: Mutex<HashMap<String, Arc<RemoteHost>>>,
}

/// The host and any explicit port, so that http and https share one limit of connections.
pub(super) fn key(url: &Url) -> String {
    url[url::Position::BeforeHost..url::Position::AfterPort].to_owned()
}

impl RemoteHosts {
    pub(super) fn new(per_host: usize) -> Self {
        Self { per_host, known: Mutex::default() }
    }

    pub(super) fn of(&self, url: &Url) -> Arc<RemoteHost> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let host = known.entry(key(url)).or_insert_with(|| {
            Arc::new(RemoteHost {
                connections: Semaphore::new(self.per_host),
                health: Mutex::default(),
            })
        });
        Arc::clone(host)
    }

    /// How many hosts were tried, if none of them gave an HTTP answer.
    pub(super) fn count_if_none_answered(&self) -> Option<usize> {
        let known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let all_silent = known.values().all(|host| !host.health().answered);
        all_silent.then(|| known.values().filter(|host| host.health().failed_attempts > 0).count())
    }
}
