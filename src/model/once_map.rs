//! A map that threads share, and whose values are worked out when they are first asked for.

use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

/// Each value is made once. Only the threads that ask for the same key wait for it.
pub(crate) struct OnceMap<K, V>(Mutex<HashMap<K, Arc<OnceLock<Arc<V>>>>>);

impl<K, V> Default for OnceMap<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V> OnceMap<K, V> {
    pub(crate) fn get_or_init(&self, key: K, make: impl FnOnce() -> V) -> Arc<V> {
        let mut cells = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let cell = Arc::clone(cells.entry(key).or_default());
        drop(cells);
        Arc::clone(cell.get_or_init(|| Arc::new(make())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_value_stays_and_may_be_made_from_another() {
        let map = OnceMap::default();
        assert_eq!(*map.get_or_init("a", || *map.get_or_init("b", || 1) + 1), 2);
        assert_eq!(*map.get_or_init("a", || 0), 2);
        assert_eq!(*map.get_or_init("b", || 0), 1);
    }
}
