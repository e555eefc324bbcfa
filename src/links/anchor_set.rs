//! The hashes of one page's anchors. They are most of what a large check keeps, and a general hash
//! table, whose size is a power of two, takes half as much again.

/// Each hash is in the first free slot from the one that its value points to.
#[derive(Default)]
pub(super) struct AnchorSet {
    slots: Box<[u64]>,
}

const FREE: u64 = 0;

impl AnchorSet {
    /// Calls `repeated` for each hash that came before.
    #[inline]
    pub(super) fn new(
        hashes: impl ExactSizeIterator<Item = u64>,
        mut repeated: impl FnMut(u64),
    ) -> Self {
        // A slot that stays free ends every search.
        let room = hashes.len() + hashes.len().div_ceil(3);
        let mut set = Self { slots: vec![FREE; room].into() };
        for hash in hashes {
            match set.find(hash) {
                Ok(()) => repeated(hash),
                Err(free) => set.slots[free] = stored(hash),
            }
        }
        set
    }

    pub(super) fn add(&mut self, hashes: impl Iterator<Item = u64>) {
        *self = Self::new(Vec::from_iter(self.iter().chain(hashes)).into_iter(), |_| {});
    }

    /// The error is the slot that the hash would take.
    #[inline(always)]
    fn find(&self, hash: u64) -> Result<(), usize> {
        let hash = stored(hash);
        let mut slot = ((u128::from(hash) * self.slots.len() as u128) >> u64::BITS) as usize;
        loop {
            match self.slots.get(slot) {
                Some(&known) if known == hash => return Ok(()),
                None | Some(&FREE) => return Err(slot),
                Some(_) => slot = if slot + 1 == self.slots.len() { 0 } else { slot + 1 },
            }
        }
    }

    #[inline(always)]
    pub(super) fn contains(&self, hash: u64) -> bool {
        self.find(hash).is_ok()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = u64> {
        self.slots.iter().copied().filter(|&hash| hash != FREE)
    }

    /// The number of slots, which is a third more than the number of hashes.
    pub(super) fn room(&self) -> usize {
        self.slots.len()
    }
}

#[inline(always)]
fn stored(hash: u64) -> u64 {
    hash.max(FREE + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_what_it_was_given_even_if_all_point_to_one_slot() {
        for first in [0, u64::MAX / 2, u64::MAX - 100] {
            for count in 0..20_u32 {
                let hashes = (0..count).map(|number| first + u64::from(2 * number));
                let set = AnchorSet::new(hashes.clone(), |_| panic!("a repeat"));
                assert!(hashes.clone().all(|hash| set.contains(hash)));
                assert!(!set.contains(first + 3) && !set.contains(first + u64::from(2 * count)));
                assert_eq!(set.iter().count(), hashes.count());
            }
        }
    }

    #[test]
    fn a_repeat_is_told_and_kept_once() {
        let mut repeats = Vec::new();
        let mut set = AnchorSet::new([7, 9, 7].into_iter(), |hash| repeats.push(hash));
        set.add([9, 11].into_iter());
        assert_eq!((repeats, Vec::from_iter(set.iter())), (vec![7], vec![7, 9, 11]));
    }
}
