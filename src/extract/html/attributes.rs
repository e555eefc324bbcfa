//! An element's attributes, whichever parser read them.

use std::ops::Range;

use super::names::Attribute;
use crate::extract::link::Excerpt;

/// The attributes of one element that have a name in [`Attribute`].
pub(in crate::extract) trait ElementAttributes<'a> {
    fn get(&self, name: Attribute) -> Option<Excerpt<'a>>;

    fn has(&self, name: Attribute) -> bool;

    /// Where the tag's name is in the document. Known for `<style>`, `<script>` and any tag that
    /// has [`Attribute::ForScripts`].
    fn tag_name(&self) -> usize;

    /// Whether the attribute's value is this keyword, in any letter case.
    fn is(&self, name: Attribute, keyword: &str) -> bool {
        self.get(name).is_some_and(|value| value.text.eq_ignore_ascii_case(keyword))
    }
}

/// Where in the document the known attributes of the last tag have their values.
#[derive(Default)]
pub(in crate::extract) struct AttributeSpans {
    tag_name: usize,
    present: u32,
    spans: [Range<usize>; Attribute::Other as usize],
}

impl AttributeSpans {
    pub(super) fn is_empty(&self) -> bool {
        self.present == 0
    }

    pub(in crate::extract) fn start_tag(&mut self, name: usize) {
        (self.tag_name, self.present) = (name, 0);
    }

    #[inline(always)]
    pub(in crate::extract) fn get(&self, name: Attribute) -> Option<Range<usize>> {
        (self.present & (1 << name as u32) != 0).then(|| self.spans[name as usize].clone())
    }

    /// Of two attributes with one name, the first counts.
    #[inline(always)]
    pub(in crate::extract) fn insert(&mut self, name: Attribute, value: Range<usize>) {
        if name != Attribute::Other && self.present & (1 << name as u32) == 0 {
            self.present |= 1 << name as u32;
            self.spans[name as usize] = value;
        }
    }
}

impl<'a> ElementAttributes<'a> for (&'a str, &AttributeSpans) {
    #[inline(always)]
    fn get(&self, name: Attribute) -> Option<Excerpt<'a>> {
        self.1.get(name).map(|span| Excerpt::markup(self.0, span))
    }

    #[inline(always)]
    fn has(&self, name: Attribute) -> bool {
        self.1.get(name).is_some()
    }

    fn tag_name(&self) -> usize {
        self.1.tag_name
    }
}
