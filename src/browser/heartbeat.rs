//! A clock that slows down with the browser, so that a busy machine is not taken for a page that hangs.

use std::time::{Duration, Instant};

use serde_json::json;

use super::protocol::{CallId, DevTools, TIME_TO_ANSWER};

const PAUSE: Duration = Duration::from_millis(300);

/// One beat is a pause followed by a trivial call. The browser answers the call only after its
/// earlier messages, so a browser under load beats more slowly.
pub(super) struct Heartbeat {
    pending_call: Option<CallId>,
    /// When the pending call was sent, or else when the last call was answered.
    since: Instant,
}

impl Heartbeat {
    pub(super) fn new() -> Self {
        Self { pending_call: None, since: Instant::now() }
    }

    /// Sends the next call when it is due, and fails if the pending call is overdue.
    pub(super) fn poll(&mut self, devtools: &mut DevTools) -> Result<(), String> {
        match (self.pending_call, self.since.elapsed()) {
            (Some(_), waited) if waited > TIME_TO_ANSWER => {
                return Err("it no longer answers".to_owned());
            }
            (None, waited) if waited > PAUSE => {
                self.pending_call = Some(devtools.send(None, "Browser.getVersion", json!({})));
                self.since = Instant::now();
            }
            _ => {}
        }
        Ok(())
    }

    /// Takes the id of a response. Returns true if it completes a beat.
    pub(super) fn on_response(&mut self, call: CallId) -> bool {
        let is_beat = self.pending_call == Some(call);
        if is_beat {
            *self = Self::new();
        }
        is_beat
    }
}
