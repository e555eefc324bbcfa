//! A progress bar that shows only on a terminal, and only once the run has lasted a while.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::model::Progress;

/// A run that is quicker than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(200);

/// `None` where no bar is wanted. Dropping the sender tells the timer thread not to show the bar.
pub(super) struct Bar(Option<(ProgressBar, Sender<()>)>);

impl Bar {
    pub(super) fn new(quiet: bool) -> Self {
        if quiet || !std::io::stderr().is_terminal() {
            return Self(None);
        }
        let bar = ProgressBar::hidden();
        if let Ok(style) =
            ProgressStyle::with_template("{bar:30} {human_pos}/{human_len} {msg}, {eta} left")
        {
            bar.set_style(style);
        }
        let (running, finished) = mpsc::channel();
        let shown = bar.clone();
        std::thread::spawn(move || {
            if finished.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                shown.set_draw_target(ProgressDrawTarget::stderr());
                shown.enable_steady_tick(TICK);
            }
        });
        Self(Some((bar, running)))
    }
}

impl Progress for Bar {
    fn begin(&self, unit: &'static str, total: usize) {
        if let Some((bar, _)) = &self.0 {
            bar.reset();
            bar.set_length(total as u64);
            bar.set_message(unit);
        }
    }

    fn advance(&self) {
        if let Some((bar, _)) = &self.0 {
            bar.inc(1);
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        if let Some((bar, _)) = &self.0 {
            bar.finish_and_clear();
        }
    }
}
