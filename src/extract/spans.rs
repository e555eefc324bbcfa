//! Stretches of a text.

use std::ops::Range;

/// Where `part`, a slice of `text`, is.
pub(crate) fn span_of(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// SpanSet in order, none of which overlaps another.
pub(crate) struct SpanSet(Vec<Range<usize>>);

impl SpanSet {
    pub(crate) fn new(mut spans: Vec<Range<usize>>) -> Self {
        spans.sort_unstable_by_key(|span| span.start);
        spans.dedup_by(|next, last| {
            let overlaps = next.start < last.end;
            if overlaps {
                last.end = last.end.max(next.end);
            }
            overlaps
        });
        Self(spans)
    }

    pub(crate) fn covers(&self, offset: usize) -> bool {
        let next = self.0.partition_point(|span| span.end <= offset);
        self.0.get(next).is_some_and(|span| span.start <= offset)
    }
}

/// The text with an ASCII filler for every byte of each span, so that offsets stay.
pub(crate) fn masked(text: &str, masks: impl IntoIterator<Item = (Range<usize>, u8)>) -> String {
    let mut bytes = text.as_bytes().to_vec();
    masks.into_iter().for_each(|(span, filler)| bytes[span].fill(filler));
    String::from_utf8(bytes).unwrap_or_default()
}

/// Finds closing marks from left to right. One that is missing is searched for only once.
pub(crate) struct CloserFinder<'a> {
    text: &'a str,
    missing: foldhash::HashSet<String>,
}

impl<'a> CloserFinder<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, missing: foldhash::HashSet::default() }
    }

    /// The offset after the first `closer` from `start` on.
    pub(crate) fn end(&mut self, start: usize, closer: &str) -> Option<usize> {
        if self.missing.contains(closer) {
            return None;
        }
        let found = self.text[start..].find(closer);
        if found.is_none() {
            self.missing.insert(closer.to_owned());
        }
        Some(start + found? + closer.len())
    }
}

#[cfg(test)]
mod tests {
    use super::SpanSet;

    #[test]
    fn a_span_inside_another_does_not_cut_it_short() {
        let spans = SpanSet::new(vec![12..14, 2..4, 0..10]);
        assert_eq!([5, 10, 12].map(|offset| spans.covers(offset)), [true, false, true]);
    }
}
