//! One page while it loads: its requests, and when it counts as done.

use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use url::Url;

use crate::check::rendered::{Maker, Request, Snapshot, Visit};

/// A page hangs if it shows no sign of life for this many heartbeats of the browser.
const HANG: u32 = 50;
/// A page that still makes new requests this long after it has loaded is taken as it is.
const RESTLESS: Duration = Duration::from_secs(10);
/// So is one that has not even loaded by now.
const LONGEST: Duration = Duration::from_mins(1);
/// The browser does not tell of the end of every request, so one is not awaited for longer.
const STRAGGLER: Duration = Duration::from_secs(3);

/// What is to be done with a page now.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Step {
    Wait,
    TakeSnapshot,
    GiveUp,
}

pub(super) struct Load {
    /// The page's number.
    pub number: usize,
    pub url: Url,
    /// Its document has been sent. The browser's own events are about it from then on.
    pub is_served: bool,
    /// The tab shows it. Until then, the tab's events are those of the page before.
    pub is_committed: bool,
    wait: Duration,
    started: Instant,
    loaded: Option<Instant>,
    last_activity: Instant,
    /// When the snapshot that is awaited was asked for.
    snapshot_asked: Option<Instant>,
    /// The heartbeats since the page's last sign of life.
    silent_beats: u32,
    requests: Vec<Request>,
    numbers: HashMap<Url, usize>,
    /// The addresses without their queries. Asking for one again is polling, and never ends.
    paths: HashSet<String>,
    unfinished: HashSet<String>,
}

impl Load {
    pub(super) fn new(number: usize, url: Url, wait: Duration, now: Instant) -> Self {
        Self {
            number,
            url,
            is_served: false,
            is_committed: false,
            wait,
            started: now,
            loaded: None,
            last_activity: now,
            snapshot_asked: None,
            silent_beats: 0,
            requests: Vec::new(),
            numbers: HashMap::default(),
            paths: HashSet::default(),
            unfinished: HashSet::default(),
        }
    }

    /// Notes a request. If it has an `id`, the page is not done before [`Self::end`] has that.
    pub(super) fn record(&mut self, request: Request, id: Option<String>, now: Instant) {
        if let Some(&number) = self.numbers.get(&request.url) {
            let known = &mut self.requests[number];
            known.script = known.script.take().or(request.script);
            if request.maker == Maker::Page {
                known.maker = Maker::Page;
            }
            return;
        }
        let is_new = self.paths.insert(request.url[..url::Position::AfterPath].to_owned());
        if is_new {
            self.last_activity = now;
            self.unfinished.extend(id);
        }
        self.numbers.insert(request.url.clone(), self.requests.len());
        self.requests.push(request);
    }

    /// Notes other work that the page is not done without, such as the start of a worker.
    pub(super) fn begin(&mut self, id: String, now: Instant) {
        self.unfinished.insert(id);
        self.last_activity = now;
    }

    pub(super) fn end(&mut self, id: &str, now: Instant) {
        if self.unfinished.remove(id) {
            self.last_activity = now;
        }
    }

    pub(super) fn serve(&mut self, now: Instant) {
        (self.is_served, self.last_activity, self.silent_beats) = (true, now, 0);
    }

    pub(super) fn count_heartbeat(&mut self) {
        self.silent_beats = self.silent_beats.saturating_add(1);
    }

    pub(super) fn commit(&mut self, now: Instant) {
        (self.is_committed, self.last_activity) = (true, now);
    }

    pub(super) fn finish_loading(&mut self, now: Instant) {
        if self.loaded.is_none() {
            (self.loaded, self.last_activity) = (Some(now), now);
        }
    }

    fn is_restless(&self, now: Instant) -> bool {
        now > self.loaded.map_or(self.started + LONGEST, |loaded| loaded + RESTLESS) + self.wait
    }

    /// It does not wait for the load event, which a page that stops or tries to leave never has.
    pub(super) fn step(&mut self, now: Instant) -> Step {
        if self.snapshot_asked.is_some() || !self.is_committed {
            return if self.silent_beats >= HANG { Step::GiveUp } else { Step::Wait };
        }
        let patience = if self.unfinished.is_empty() { Duration::ZERO } else { STRAGGLER };
        if now - self.last_activity < self.wait + patience && !self.is_restless(now) {
            return Step::Wait;
        }
        (self.snapshot_asked, self.silent_beats) = (Some(now), 0);
        Step::TakeSnapshot
    }

    /// Whether the snapshot that has come is the last. A page that was busy, and not quiet, makes
    /// its next request before it answers.
    pub(super) fn accepts_snapshot(&mut self, now: Instant) -> bool {
        let asked = self.snapshot_asked.take();
        asked.is_some_and(|asked| self.last_activity <= asked) || self.is_restless(now)
    }

    pub(super) fn into_visit(self, document: Result<Snapshot, String>) -> (usize, Visit) {
        (self.number, Visit { requests: self.requests, document })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::rendered::Purpose;

    const WAIT: Duration = Duration::from_secs(1);

    fn url(path: &str) -> Url {
        Url::parse("https://orchard.example").unwrap().join(path).unwrap()
    }

    fn request(path: &str) -> Request {
        Request { url: url(path), purpose: Purpose::Other, maker: Maker::Page, script: None }
    }

    /// A page that has just started, and a clock in tenths of a second.
    fn started() -> (Load, impl Fn(u64) -> Instant) {
        let start = Instant::now();
        (Load::new(0, url("/"), WAIT, start), move |tenths| {
            start + Duration::from_millis(tenths * 100)
        })
    }

    #[test]
    fn quiet_counts_from_the_end_of_the_last_request() {
        let (mut load, at) = started();
        load.commit(at(0));
        load.finish_loading(at(1));
        load.record(request("/a"), Some("1".into()), at(5));
        assert_eq!(load.step(at(20)), Step::Wait);
        load.end("1", at(21));
        assert_eq!(load.step(at(30)), Step::Wait);
        assert_eq!(load.step(at(31)), Step::TakeSnapshot);
        assert!(load.accepts_snapshot(at(32)));
    }

    #[test]
    fn a_request_during_the_snapshot_starts_the_wait_again() {
        let (mut load, at) = started();
        load.commit(at(0));
        load.finish_loading(at(0));
        assert_eq!(load.step(at(10)), Step::TakeSnapshot);
        load.record(request("/late"), None, at(11));
        assert!(!load.accepts_snapshot(at(12)));
        assert_eq!(load.step(at(21)), Step::TakeSnapshot);
    }

    #[test]
    fn polling_does_not_keep_a_page_open_and_endless_new_requests_only_for_a_while() {
        let (mut load, at) = started();
        load.commit(at(0));
        load.finish_loading(at(0));
        (0..10).for_each(|time| load.record(request(&format!("/poll?{time}")), None, at(time)));
        assert_eq!(load.step(at(10)), Step::TakeSnapshot);

        let (mut load, at) = started();
        load.commit(at(0));
        load.finish_loading(at(0));
        let end = (0..200).find(|&time| {
            load.record(request(&format!("/{time}")), None, at(time));
            load.step(at(time)) == Step::TakeSnapshot
        });
        assert_eq!(end, Some(111));
    }

    #[test]
    fn a_page_hangs_by_heartbeats_and_not_by_the_clock() {
        let (mut load, at) = started();
        (1..HANG).for_each(|_| load.count_heartbeat());
        assert_eq!(load.step(at(900)), Step::Wait);
        load.commit(at(0));
        assert_eq!(load.step(at(900)), Step::TakeSnapshot);
        load.count_heartbeat();
        assert_eq!(load.step(at(900)), Step::Wait);
        (1..HANG).for_each(|_| load.count_heartbeat());
        assert_eq!(load.step(at(900)), Step::GiveUp);
    }
}
