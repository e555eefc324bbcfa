//! Parses each distinct script once. Inline scripts repeat from page to page, a site often has
//! several copies of a library, and a file is read again once the pages that load it are known.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;
use foldhash::quality::RandomState;

use super::{ScriptError, ScriptReferences, read};

/// Threads share what they know of a script of this size. Smaller ones are not worth a lock.
const SHARED_FROM_BYTES: usize = 4 << 10;
/// A cache that holds more scripts and addresses than this starts afresh.
const ITEMS: usize = 4096;

type ScriptOutcome = Arc<Result<ScriptReferences, ScriptError>>;
/// Two independent hashes, which stand in for the text.
type Fingerprint = [u64; 2];

#[derive(Default)]
struct ScriptCache {
    outcomes: HashMap<Fingerprint, ScriptOutcome>,
    items: usize,
}

impl ScriptCache {
    fn insert(&mut self, script: Fingerprint, outcome: &ScriptOutcome) {
        if self.items > ITEMS {
            self.outcomes.clear();
            self.items = 0;
        }
        let addresses = outcome.iter().map(|found| found.links.len() + found.hints.len());
        self.items += 1 + addresses.sum::<usize>();
        self.outcomes.insert(script, Arc::clone(outcome));
    }
}

pub(in crate::extract) fn references(source: &str) -> ScriptOutcome {
    static HASHERS: LazyLock<[RandomState; 2]> = LazyLock::new(Default::default);
    let script = HASHERS.each_ref().map(|hasher| hasher.hash_one(source));
    with_cache(source, |cache| cache.outcomes.get(&script).cloned()).unwrap_or_else(|| {
        let outcome = Arc::new(read(source));
        with_cache(source, |cache| cache.insert(script, &outcome));
        outcome
    })
}

fn with_cache<T>(source: &str, work: impl FnOnce(&mut ScriptCache) -> T) -> T {
    static SHARED: LazyLock<Mutex<ScriptCache>> = LazyLock::new(Mutex::default);
    thread_local!(static OWN: RefCell<ScriptCache> = RefCell::default());
    if source.len() < SHARED_FROM_BYTES {
        return OWN.with_borrow_mut(work);
    }
    work(&mut SHARED.lock().unwrap_or_else(PoisonError::into_inner))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_parsed_again_only_if_it_differs() {
        let first = references("import './a.js'");
        assert!(Arc::ptr_eq(&first, &references("import './a.js'")));
        assert_eq!(
            references("import './b.js'").as_ref().as_ref().unwrap().links[0].href,
            "./b.js"
        );
    }
}
