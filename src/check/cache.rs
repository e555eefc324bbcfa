//! One worker's verdicts, so that a link that pages repeat is judged once for each folder.

use std::hash::BuildHasher;

use hashbrown::HashTable;

use crate::diagnose::{Query, Verdict};

/// More entries than this would cost more in cache misses than they save.
const CAPACITY: usize = 1 << 15;

pub(super) struct Judged {
    pub verdict: Verdict,
    /// The ignores that match the link's target.
    pub ignores: Box<[usize]>,
}

/// Links are known by a 64-bit hash of their text and role, as anchors are.
#[derive(Default)]
pub(super) struct Verdicts {
    /// The folder that `relative` holds for.
    folder: Vec<u8>,
    relative: HashTable<(u64, Judged)>,
    absolute: HashTable<(u64, Judged)>,
}

impl Verdicts {
    pub(super) fn enter(&mut self, folder: Option<&[u8]>) {
        if let Some(folder) = folder.filter(|folder| *folder != self.folder) {
            self.relative.clear();
            // Clearing costs as much as the table is large, however little it holds.
            self.relative.shrink_to(CAPACITY / 32, |entry| entry.0);
            folder.clone_into(&mut self.folder);
        }
    }

    /// Calls `then` with the link's verdict, which `judge` gives if it is not known.
    #[inline]
    pub(super) fn with<T>(
        &mut self,
        link: &Query<'_>,
        judge: impl FnOnce() -> Judged,
        then: impl FnOnce(&Judged) -> T,
    ) -> T {
        let table = match link.href.as_bytes() {
            // These depend on more than the folder.
            [] | [b'?', ..] => return then(&judge()),
            _ if link.floats || !link.base.is_usual() => return then(&judge()),
            [b'/', ..] => &mut self.absolute,
            href if href.starts_with(b"https://") || href.starts_with(b"http://") => {
                &mut self.absolute
            }
            _ => &mut self.relative,
        };
        let key = foldhash::quality::FixedState::with_seed(link.role as u64).hash_one(link.href);
        if let Some((_, known)) = table.find(key, |entry| entry.0 == key) {
            return then(known);
        }
        if table.len() >= CAPACITY {
            table.clear();
        }
        let judged = judge();
        let outcome = then(&judged);
        table.insert_unique(key, (key, judged), |entry| entry.0);
        outcome
    }
}
