//! How fast one host is asked. The pace follows the host's answers: each 429 slows it down, and
//! each other answer speeds it up a little.

use std::time::Duration;

use tokio::time::Instant;

/// The time between two requests after the first 429, and the most that it grows to.
const FIRST_INTERVAL: Duration = Duration::from_millis(100);
const LONGEST_INTERVAL: Duration = Duration::from_secs(10);
const SLOW_DOWN: f64 = 1.5;
const SPEED_UP: f64 = 0.97;
/// The pause after a 429. It doubles for as long as the host answers nothing else.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// A host that has given nothing but 429 from the start turns all robots away, at any pace.
const PATIENCE_WITHOUT_ANSWER: Duration = Duration::from_secs(15);

pub(super) struct Pace {
    /// What the `rate` setting allows.
    shortest_interval: Duration,
    interval: Duration,
    next_start: Option<Instant>,
    last_slow_down: Option<Instant>,
    /// The run of 429s that the host's latest answers form, if they do.
    refusals: Option<RefusalRun>,
    has_served: bool,
}

struct RefusalRun {
    first: Instant,
    last: Instant,
    pause: Duration,
}

impl Pace {
    pub(super) fn new(shortest_interval: Duration) -> Self {
        Self {
            shortest_interval,
            interval: shortest_interval,
            next_start: None,
            last_slow_down: None,
            refusals: None,
            has_served: false,
        }
    }

    /// Takes the next turn if it has come, or else tells when it will.
    pub(super) fn try_start(&mut self, now: Instant) -> Result<(), Instant> {
        match self.next_start {
            Some(next) if next > now => Err(next),
            _ => {
                self.next_start = Some(now + self.interval);
                Ok(())
            }
        }
    }

    /// The host has answered something other than 429.
    pub(super) fn note_served(&mut self) {
        self.has_served = true;
        self.refusals = None;
        self.interval = self.interval.mul_f64(SPEED_UP).max(self.shortest_interval);
    }

    /// The host has answered 429 to a request that was sent at `sent`. Returns how long to pause.
    pub(super) fn note_refused(&mut self, sent: Instant, now: Instant) -> Duration {
        // The requests that were under way together tell of one limit, and count once.
        if self.last_slow_down.is_some_and(|last| sent < last) {
            return Duration::ZERO;
        }
        self.last_slow_down = Some(now);
        if let Some(run) = &mut self.refusals {
            run.last = now;
            run.pause = LONGEST_PAUSE.min(run.pause * 2);
            return run.pause;
        }
        let slower = self.interval.mul_f64(SLOW_DOWN).clamp(FIRST_INTERVAL, LONGEST_INTERVAL);
        self.interval = slower.max(self.shortest_interval);
        self.refusals = Some(RefusalRun { first: now, last: now, pause: FIRST_PAUSE });
        FIRST_PAUSE
    }

    /// True if the host has refused every request for longer than `patience`.
    pub(super) fn is_hopeless(&self, patience: Duration) -> bool {
        let patience =
            if self.has_served { patience } else { patience.min(PATIENCE_WITHOUT_ANSWER) };
        self.refusals.as_ref().is_some_and(|run| run.last - run.first > patience)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATIENCE: Duration = Duration::from_mins(2);

    /// On a made-up clock, asks a host that serves `limit` requests in any `window`. Returns how
    /// long it takes until `urls` are served, or until the host is given up, and how many were served.
    fn simulate(mut pace: Pace, urls: usize, limit: usize, window: Duration) -> (Duration, usize) {
        let start = Instant::now();
        let mut now = start;
        let mut served = Vec::new();
        while served.len() < urls && !pace.is_hopeless(PATIENCE) {
            if let Err(next) = pace.try_start(now) {
                now = next;
            } else if served.iter().filter(|&&at| now - at < window).count() < limit {
                served.push(now);
                pace.note_served();
            } else {
                now += pace.note_refused(now, now);
            }
        }
        (now - start, served.len())
    }

    #[test]
    fn the_pace_settles_near_the_limit_of_the_host() {
        for (limit, window, urls, most) in [(5, 1, 60, 17), (1, 1, 60, 90), (60, 60, 200, 300)] {
            let (time, served) =
                simulate(Pace::new(Duration::ZERO), urls, limit, Duration::from_secs(window));
            assert_eq!(served, urls);
            assert!(time.as_secs() < most, "{limit} in {window} s took {time:?}");
        }
    }

    #[test]
    fn a_host_that_refuses_everything_is_given_up_soon() {
        let (time, served) = simulate(Pace::new(Duration::ZERO), 9, 0, Duration::from_secs(1));
        assert!(served == 0 && time < Duration::from_secs(40), "{time:?}");
    }

    #[test]
    fn the_rate_setting_is_never_exceeded() {
        let pace = Pace::new(Duration::from_millis(500));
        assert_eq!(simulate(pace, 21, 99, Duration::from_secs(1)), (Duration::from_secs(10), 21));
    }
}
