//! One page while it loads: its requests, and when it counts as done.

use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use url::Url;

use crate::check::rendered::{PageSnapshot, Request, RequestMaker, Visit};

/// A page hangs if it shows no sign of life for this many heartbeats of the browser.
const BEATS_UNTIL_HUNG: u32 = 50;
/// A page that still makes new requests this long after it has loaded is taken as it is.
const LONGEST_AFTER_LOAD: Duration = Duration::from_secs(10);
/// A page that has not fired its load event after this long is also taken as it is.
const LONGEST_BEFORE_LOAD: Duration = Duration::from_mins(1);
/// The longest wait for an unfinished request, since the browser does not report every end.
const LONGEST_REQUEST: Duration = Duration::from_secs(3);

/// What is to be done with a page now.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum LoadStep {
    Wait,
    TakeSnapshot,
    GiveUp,
}

pub(super) struct PageLoad {
    /// The page's index in the list of pages to load.
    pub number: usize,
    pub url: Url,
    /// True once the page's HTML was sent. From then on, paused requests belong to this page.
    pub is_served: bool,
    /// True once the tab shows this page. Until then, the tab's events belong to the previous page.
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
    /// The index in `requests` of each URL.
    index_of_url: HashMap<Url, usize>,
    /// The requested URLs without their queries. A repeated request is polling, which may never end,
    /// so it does not count as activity.
    paths: HashSet<String>,
    unfinished: HashSet<String>,
}

impl PageLoad {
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
            index_of_url: HashMap::default(),
            paths: HashSet::default(),
            unfinished: HashSet::default(),
        }
    }

    /// Records a request. If it has an `id`, the page waits until [`Self::end`] is called with it.
    pub(super) fn record(&mut self, request: Request, id: Option<String>, now: Instant) {
        if let Some(&number) = self.index_of_url.get(&request.url) {
            let known = &mut self.requests[number];
            known.script = known.script.take().or(request.script);
            if request.maker == RequestMaker::Page {
                known.maker = RequestMaker::Page;
            }
            return;
        }
        let is_new = self.paths.insert(request.url[..url::Position::AfterPath].to_owned());
        if is_new {
            self.last_activity = now;
            self.unfinished.extend(id);
        }
        self.index_of_url.insert(request.url.clone(), self.requests.len());
        self.requests.push(request);
    }

    /// Records other work that the page must wait for, such as the start of a worker.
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
        self.is_served = true;
        self.last_activity = now;
        self.silent_beats = 0;
    }

    pub(super) fn count_heartbeat(&mut self) {
        self.silent_beats = self.silent_beats.saturating_add(1);
    }

    pub(super) fn commit(&mut self, now: Instant) {
        self.is_committed = true;
        self.last_activity = now;
    }

    pub(super) fn finish_loading(&mut self, now: Instant) {
        if self.loaded.is_none() {
            self.loaded = Some(now);
            self.last_activity = now;
        }
    }

    fn is_out_of_time(&self, now: Instant) -> bool {
        now > self
            .loaded
            .map_or(self.started + LONGEST_BEFORE_LOAD, |loaded| loaded + LONGEST_AFTER_LOAD)
            + self.wait
    }

    /// Decides what to do next. The load event is not required, because a page that calls `stop()`
    /// or tries to leave never fires it.
    pub(super) fn step(&mut self, now: Instant) -> LoadStep {
        if self.snapshot_asked.is_some() || !self.is_committed {
            return if self.silent_beats >= BEATS_UNTIL_HUNG {
                LoadStep::GiveUp
            } else {
                LoadStep::Wait
            };
        }
        let patience = if self.unfinished.is_empty() { Duration::ZERO } else { LONGEST_REQUEST };
        if now - self.last_activity < self.wait + patience && !self.is_out_of_time(now) {
            return LoadStep::Wait;
        }
        self.snapshot_asked = Some(now);
        self.silent_beats = 0;
        LoadStep::TakeSnapshot
    }

    /// True if the snapshot that just arrived is final. It is not if the page made a request in the
    /// meantime: that page only seemed quiet because its script was busy.
    pub(super) fn accepts_snapshot(&mut self, now: Instant) -> bool {
        let asked = self.snapshot_asked.take();
        asked.is_some_and(|asked| self.last_activity <= asked) || self.is_out_of_time(now)
    }

    pub(super) fn into_visit(self, document: Result<PageSnapshot, String>) -> (usize, Visit) {
        (self.number, Visit { requests: self.requests, document })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::rendered::RequestPurpose;

    const WAIT: Duration = Duration::from_secs(1);

    fn url(path: &str) -> Url {
        Url::parse("https://orchard.example").unwrap().join(path).unwrap()
    }

    fn request(path: &str) -> Request {
        Request {
            url: url(path),
            purpose: RequestPurpose::Other,
            maker: RequestMaker::Page,
            script: None,
        }
    }

    /// A page that has just started, and a clock in tenths of a second.
    fn started() -> (PageLoad, impl Fn(u64) -> Instant) {
        let start = Instant::now();
        (PageLoad::new(0, url("/"), WAIT, start), move |tenths| {
            start + Duration::from_millis(tenths * 100)
        })
    }

    #[test]
    fn quiet_counts_from_the_end_of_the_last_request() {
        let (mut load, at) = started();
        load.commit(at(0));
        load.finish_loading(at(1));
        load.record(request("/a"), Some("1".into()), at(5));
        assert_eq!(load.step(at(20)), LoadStep::Wait);
        load.end("1", at(21));
        assert_eq!(load.step(at(30)), LoadStep::Wait);
        assert_eq!(load.step(at(31)), LoadStep::TakeSnapshot);
        assert!(load.accepts_snapshot(at(32)));
    }

    #[test]
    fn a_request_during_the_snapshot_starts_the_wait_again() {
        let (mut load, at) = started();
        load.commit(at(0));
        load.finish_loading(at(0));
        assert_eq!(load.step(at(10)), LoadStep::TakeSnapshot);
        load.record(request("/late"), None, at(11));
        assert!(!load.accepts_snapshot(at(12)));
        assert_eq!(load.step(at(21)), LoadStep::TakeSnapshot);
    }

    #[test]
    fn polling_does_not_keep_a_page_open_and_endless_new_requests_only_for_a_while() {
        let (mut load, at) = started();
        load.commit(at(0));
        load.finish_loading(at(0));
        (0..10).for_each(|time| load.record(request(&format!("/poll?{time}")), None, at(time)));
        assert_eq!(load.step(at(10)), LoadStep::TakeSnapshot);

        let (mut load, at) = started();
        load.commit(at(0));
        load.finish_loading(at(0));
        let end = (0..200).find(|&time| {
            load.record(request(&format!("/{time}")), None, at(time));
            load.step(at(time)) == LoadStep::TakeSnapshot
        });
        assert_eq!(end, Some(111));
    }

    #[test]
    fn a_page_hangs_by_heartbeats_and_not_by_the_clock() {
        let (mut load, at) = started();
        (1..BEATS_UNTIL_HUNG).for_each(|_| load.count_heartbeat());
        assert_eq!(load.step(at(900)), LoadStep::Wait);
        load.commit(at(0));
        assert_eq!(load.step(at(900)), LoadStep::TakeSnapshot);
        load.count_heartbeat();
        assert_eq!(load.step(at(900)), LoadStep::Wait);
        (1..BEATS_UNTIL_HUNG).for_each(|_| load.count_heartbeat());
        assert_eq!(load.step(at(900)), LoadStep::GiveUp);
    }
}
