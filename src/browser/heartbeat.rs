//! A clock that slows down with the browser, so that a busy machine is not taken for a page that hangs.

use std::time::{Duration, Instant};

use serde_json::json;

use super::protocol::{CallId, DevTools, TIME_TO_ANSWER};

const PAUSE: Duration = Duration::from_millis(300);

/// A beat is a pause, and then a question that the browser answers after all its earlier messages.
pub(super) struct Heartbeat {
    question: Option<CallId>,
    /// When the question was asked, or else when the last was answered.
    since: Instant,
}

impl Heartbeat {
    pub(super) fn new() -> Self {
        Self { question: None, since: Instant::now() }
    }

    pub(super) fn keep_up(&mut self, devtools: &mut DevTools) -> Result<(), String> {
        match (self.question, self.since.elapsed()) {
            (Some(_), waited) if waited > TIME_TO_ANSWER => {
                return Err("it no longer answers".to_owned());
            }
            (None, waited) if waited > PAUSE => {
                self.question = Some(devtools.send(None, "Browser.getVersion", json!({})));
                self.since = Instant::now();
            }
            _ => {}
        }
        Ok(())
    }

    /// Takes in that a call is answered. Returns whether that was a beat.
    pub(super) fn hear(&mut self, call: CallId) -> bool {
        let is_beat = self.question == Some(call);
        if is_beat {
            *self = Self::new();
        }
        is_beat
    }
}
