//! The state of each host: its open connections, the pause that it asked for, and whether it is down.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use foldhash::HashMap;
use reqwest::StatusCode;
use tokio::sync::Semaphore;
use tokio::time::Instant;
use url::Url;

use super::pace::Pace;

/// A host that has never answered is given up after this many attempts, once this much time has
/// passed since the first of them failed.
const MOST_FAILED_ATTEMPTS: usize = 12;
const TIME_TO_FIRST_ANSWER: Duration = Duration::from_secs(10);

pub(super) struct HostHealth {
    pub pace: Pace,
    answered: bool,
    first_failure: Option<Instant>,
    /// When the host may be asked again, and the status that called for the pause.
    pub pause: Option<(Instant, StatusCode)>,
    failed_attempts: usize,
}

impl HostHealth {
    fn new(interval: Duration) -> Self {
        Self {
            pace: Pace::new(interval),
            answered: false,
            first_failure: None,
            pause: None,
            failed_attempts: 0,
        }
    }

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
    interval: Duration,
    known: Mutex<HashMap<String, Arc<RemoteHost>>>,
}

/// The host and any explicit port, so that http and https share one limit of connections.
pub(super) fn key(url: &Url) -> String {
    url[url::Position::BeforeHost..url::Position::AfterPort].to_owned()
}

impl RemoteHosts {
    pub(super) fn new(per_host: usize, interval: Duration) -> Self {
        Self { per_host, interval, known: Mutex::default() }
    }

    pub(super) fn of(&self, url: &Url) -> Arc<RemoteHost> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let host = known.entry(key(url)).or_insert_with(|| {
            Arc::new(RemoteHost {
                connections: Semaphore::new(self.per_host),
                health: HostHealth::new(self.interval).into(),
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
