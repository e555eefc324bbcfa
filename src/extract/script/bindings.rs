//! The few variables whose values matter to links, function by function.

use foldhash::HashMap;

use super::reach::Branches;

#[derive(Clone, Copy)]
pub(super) enum KnownValue {
    /// The result of a test for a runtime, as in `const node = typeof process === "object"`.
    Test(Branches),
    /// `new URL("…", import.meta.url)`, by its index in what was found.
    Url(usize),
    /// The script's own variable. It hides any outer one, and a global such as `Worker`.
    Own,
}

#[derive(Default)]
pub(super) struct Bindings<'a> {
    known: HashMap<&'a str, KnownValue>,
    /// What each name meant before, to restore when its function ends.
    hidden: Vec<(&'a str, Option<KnownValue>)>,
}

impl<'a> Bindings<'a> {
    pub(super) fn get(&self, name: &str) -> Option<KnownValue> {
        self.known.get(name).copied()
    }

    pub(super) fn set(&mut self, name: &'a str, value: KnownValue) {
        self.hidden.push((name, self.known.insert(name, value)));
    }

    /// Marks the start of a function, for [`Self::leave`].
    pub(super) fn enter(&self) -> usize {
        self.hidden.len()
    }

    pub(super) fn leave(&mut self, mark: usize) {
        for (name, before) in self.hidden.drain(mark..).rev() {
            match before {
                Some(value) => self.known.insert(name, value),
                None => self.known.remove(name),
            };
        }
    }
}
