//! Ctrl-C. It ends the program at once, unless some work has something to save or to stop first.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

/// What a shell reports for a program that Ctrl-C ended.
const STATUS: i32 = 130;

static GUARDS: AtomicUsize = AtomicUsize::new(0);
static REQUESTED: AtomicBool = AtomicBool::new(false);

/// While one lives, Ctrl-C only makes [`is_requested`] true. The program ends when the last is dropped.
pub(crate) struct InterruptGuard(());

pub(crate) fn guard() -> InterruptGuard {
    static HANDLER: Once = Once::new();
    GUARDS.fetch_add(1, SeqCst);
    HANDLER.call_once(|| {
        // Without a handler the program is still interrupted, only less tidily.
        let _ = ctrlc::set_handler(|| {
            let is_repeated = REQUESTED.swap(true, SeqCst);
            if is_repeated || GUARDS.load(SeqCst) == 0 {
                std::process::exit(STATUS);
            }
        });
    });
    InterruptGuard(())
}

pub(crate) fn is_requested() -> bool {
    REQUESTED.load(SeqCst)
}

impl Drop for InterruptGuard {
    fn drop(&mut self) {
        if GUARDS.fetch_sub(1, SeqCst) == 1 && is_requested() {
            std::process::exit(STATUS);
        }
    }
}
