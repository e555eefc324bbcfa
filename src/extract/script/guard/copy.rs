//! The parser's copy of a script: the same text with some parts written over.

use std::borrow::Cow;
use std::ops::Range;

use crate::extract::script::LONGEST_ADDRESS;

pub(super) struct ScriptCopier<'a> {
    source: &'a str,
    /// Up to the last replacement.
    code: String,
    cuts: Cuts,
}

/// For each long part that the copy leaves out: where the copy goes on, and by how much it is now shorter.
#[derive(Default)]
pub(in crate::extract) struct Cuts(Vec<(usize, usize)>);

impl Cuts {
    pub(in crate::extract) fn offset_in_source(&self, in_copy: usize) -> usize {
        let passed = self.0.partition_point(|&(at, _)| at <= in_copy);
        in_copy + self.0[..passed].last().map_or(0, |&(_, shorter)| shorter)
    }
}

impl<'a> ScriptCopier<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        Self { source, code: String::new(), cuts: Cuts::default() }
    }

    fn copied(&self) -> usize {
        self.code.len() + self.cuts.0.last().map_or(0, |&(_, shorter)| shorter)
    }

    /// Writes `text` over the span, padded with spaces. Returns the span's end.
    pub(super) fn replace(&mut self, span: Range<usize>, text: &str) -> usize {
        const SPACES: &str = "                                                                ";
        let copied = self.copied();
        self.code.reserve_exact(self.source.len() - copied);
        self.code.extend([&self.source[copied..span.start], text]);
        if span.len() > LONGEST_ADDRESS {
            self.code.push(' ');
            self.cuts.0.push((self.code.len(), span.end - self.code.len()));
        }
        while let missing @ 1.. = span.end.saturating_sub(self.copied()) {
            self.code += &SPACES[..SPACES.len().min(missing)];
        }
        span.end
    }

    pub(super) fn finish(self) -> (Cow<'a, str>, Cuts) {
        let rest = &self.source[self.copied()..];
        (if self.code.is_empty() { rest.into() } else { (self.code + rest).into() }, self.cuts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_follows_a_long_part_keeps_its_offset_in_the_source() {
        let source = format!("a{0}b///c{0}d", "x".repeat(5000));
        let mut copier = ScriptCopier::new(&source);
        for (span, text) in [(1..5001, ""), (5002..5005, "0"), (5006..10_006, "")] {
            copier.replace(span, text);
        }
        let (code, cuts) = copier.finish();
        assert_eq!(code, "a b0  c d");
        for letter in ['a', 'b', 'c', 'd'] {
            assert_eq!(code.find(letter).map(|at| cuts.offset_in_source(at)), source.find(letter));
        }
    }
}
