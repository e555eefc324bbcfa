//! One worker's verdicts, so that a link that pages repeat is judged once for each folder.

use foldhash::HashMap;

use crate::diagnose::{Query, Verdict};
use crate::extract::Role;

/// More entries than this would cost more in cache misses than they save.
const CAPACITY: usize = 1 << 15;

pub(super) struct Judged {
    pub role: Role,
    pub verdict: Verdict,
    /// The ignores that match the link's target.
    pub ignores: Box<[usize]>,
}

#[derive(Default)]
pub(super) struct Verdicts {
    /// The folder that `relative` holds for.
    folder: Vec<u8>,
    relative: HashMap<Box<str>, Judged>,
    absolute: HashMap<Box<str>, Judged>,
}

impl Verdicts {
    pub(super) fn enter(&mut self, folder: Option<&[u8]>) {
        if let Some(folder) = folder.filter(|folder| *folder != self.folder) {
            self.relative.clear();
            // Clearing costs as much as the table is large, however little it holds.
            self.relative.shrink_to(CAPACITY / 32);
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
            _ if link.floats || link.base.folder().is_none() => return then(&judge()),
            [b'/', ..] => &mut self.absolute,
            href if href.starts_with(b"https://") || href.starts_with(b"http://") => {
                &mut self.absolute
            }
            _ => &mut self.relative,
        };
        if let Some(known) = table.get(link.href).filter(|known| known.role == link.role) {
            return then(known);
        }
        if table.len() >= CAPACITY {
            table.clear();
        }
        let judged = judge();
        let outcome = then(&judged);
        table.insert(link.href.into(), judged);
        outcome
    }
}
