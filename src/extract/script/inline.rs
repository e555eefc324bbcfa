//! Scripts inside pages. Most of them are the same on every page, so each thread parses them once.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use super::{References, Unread, read};
use crate::extract::link::Link;

/// When a thread remembers more script than this, it starts afresh.
const REMEMBERED_BYTES: usize = 512 << 10;
/// Roughly what an entry costs besides its text.
const ENTRY_BYTES: usize = 256;

type Outcome = Rc<Result<References<'static>, Unread>>;

#[derive(Default)]
struct Remembered {
    outcomes: HashMap<Box<str>, Outcome>,
    bytes: usize,
}

pub(in crate::extract) fn parse(source: &str) -> Outcome {
    thread_local!(static REMEMBERED: RefCell<Remembered> = RefCell::default());
    REMEMBERED.with_borrow_mut(|remembered| {
        if let Some(outcome) = remembered.outcomes.get(source) {
            return Rc::clone(outcome);
        }
        let owned = |links: Vec<Link<'_>>| links.into_iter().map(Link::into_owned).collect();
        let outcome = Rc::new(
            read(source)
                .map(|found| References { links: owned(found.links), hints: owned(found.hints) }),
        );
        if remembered.bytes > REMEMBERED_BYTES {
            remembered.outcomes.clear();
            remembered.bytes = 0;
        }
        remembered.bytes += source.len() + ENTRY_BYTES;
        remembered.outcomes.insert(source.into(), Rc::clone(&outcome));
        outcome
    })
}
