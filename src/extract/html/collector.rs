//! Gathers what a page's elements hold. Every markup parser feeds one of these.

use super::InheritedSettings;
use crate::extract::css;
use crate::extract::link::{Excerpt, Extracted, ImportMapping, Link, Role};
use crate::model::place::Locator;

/// What becomes of the links in a part of a page. Of two that apply, the later one here wins.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::extract) enum Zone {
    #[default]
    Checked,
    Ignored,
    /// A browser fetches nothing here, as in a `<template>`.
    Inert,
}

pub(in crate::extract) struct LinkCollector<'a> {
    pub document: &'a str,
    pub inherited: InheritedSettings,
    /// In XML, the text of `<style>` and `<script>` has escapes and CDATA sections.
    pub is_xml: bool,
    /// Where the element at hand is.
    pub zone: Zone,
    /// Ids in a shadow tree are not the page's anchors.
    pub in_shadow_tree: bool,
    pub found: Extracted<'a>,
    /// Why the page cannot be checked.
    pub refusal: Option<String>,
    /// The offset of each `linkproof-off` (false) and `linkproof-on` (true), in order.
    pub switches: Vec<(usize, bool)>,
    // These two are kept with their offsets, because a tree is not in the order of its text.
    pub import_maps: Vec<(usize, Vec<ImportMapping>)>,
    pub unread_scripts: Vec<(usize, String)>,
}

impl<'a> LinkCollector<'a> {
    pub(in crate::extract) fn new(document: &'a str, inherited: InheritedSettings) -> Self {
        // Few pages have denser links, and room that is not used costs nothing.
        let room = (document.len() / 64).min(1 << 17);
        let found = Extracted {
            links: Vec::with_capacity(room),
            anchors: Vec::with_capacity(room),
            ..Extracted::default()
        };
        Self {
            document,
            inherited,
            is_xml: false,
            zone: Zone::Checked,
            in_shadow_tree: false,
            found,
            refusal: None,
            switches: Vec::new(),
            import_maps: Vec::new(),
            unread_scripts: Vec::new(),
        }
    }

    #[inline(always)]
    pub(super) fn within(&mut self, zone: Zone, collect: impl FnOnce(&mut Self)) {
        let outer = self.zone;
        self.zone = outer.max(zone);
        collect(self);
        self.zone = outer;
    }

    /// Whether an id or a `<base>` here belongs to the page.
    pub(super) fn is_in_page(&self) -> bool {
        self.zone != Zone::Inert && !self.in_shadow_tree
    }

    #[inline(always)]
    fn links(&mut self) -> &mut Vec<Link<'a>> {
        match self.zone {
            Zone::Checked => &mut self.found.links,
            Zone::Ignored => &mut self.found.ignored,
            Zone::Inert => &mut self.found.inert,
        }
    }

    #[inline(always)]
    pub(in crate::extract) fn link(&mut self, link: Link<'a>) {
        let fetches_nothing = link.href.is_empty() && link.role != Role::Click;
        let is_private =
            self.in_shadow_tree && link.role == Role::Symbol && link.href.starts_with('#');
        if !fetches_nothing && !is_private {
            self.links().push(link);
        }
    }

    /// The link in an `href` or a `src`, which should not be empty.
    #[inline(always)]
    pub(super) fn required_link(&mut self, link: Link<'a>) {
        if link.href.is_empty() && self.zone == Zone::Checked {
            self.found.empty.push(link.span.start);
        }
        self.link(link);
    }

    pub(super) fn hint(&mut self, hint: Link<'a>) {
        if self.zone == Zone::Checked {
            self.found.hints.push(hint);
        }
    }

    pub(super) fn css(&mut self, css: &Excerpt<'a>) {
        if let Err(refusal) = css::collect(css, self.links())
            && self.zone == Zone::Checked
        {
            self.refusal = Some(refusal);
        }
    }

    pub(super) fn unread_script(&mut self, offset: usize, cause: String) {
        if self.zone == Zone::Checked {
            self.unread_scripts.push((offset, cause));
        }
    }

    pub(in crate::extract) fn finish(mut self) -> Result<Extracted<'a>, String> {
        if let Some(refusal) = self.refusal {
            return Err(refusal);
        }
        if !self.switches.is_empty() {
            self.skip_what_is_switched_off();
        }
        let found = &mut self.found;
        for links in [&mut found.links, &mut found.hints, &mut found.ignored, &mut found.inert] {
            put_in_order(links, |link| link.span.start);
        }
        put_in_order(&mut found.pins, |pin| pin.0);
        put_in_order(&mut found.empty, |&offset| offset);
        put_in_order(&mut self.import_maps, |map| map.0);
        put_in_order(&mut self.unread_scripts, |unread| unread.0);
        found.import_map.extend(self.import_maps.into_iter().flat_map(|map| map.1));
        let mut locator = Locator::new(self.document);
        for (offset, cause) in self.unread_scripts {
            found.unread_scripts.push(format!("line {}: {cause}", locator.position(offset).line));
        }
        Ok(self.found)
    }

    fn skip_what_is_switched_off(&mut self) {
        let is_on = |offset: usize| {
            let passed = self.switches.partition_point(|switch| switch.0 <= offset);
            passed == 0 || self.switches[passed - 1].1
        };
        let found = &mut self.found;
        found.ignored.extend(found.links.extract_if(.., |link| !is_on(link.span.start)));
        found.hints.retain(|hint| is_on(hint.span.start));
        found.empty.retain(|&offset| is_on(offset));
        found.forward.take_if(|link| !is_on(link.span.start));
        self.unread_scripts.retain(|unread| is_on(unread.0));
    }
}

/// Tree construction moves and clones elements.
fn put_in_order<T>(items: &mut Vec<T>, offset: impl Fn(&T) -> usize) {
    if !items.is_sorted_by(|a, b| offset(a) < offset(b)) {
        items.sort_by_key(&offset);
        items.dedup_by_key(|item| offset(item));
    }
}

/// Whether a comment with this text turns checking on or off. A reason may follow the word.
pub(in crate::extract) fn switch(comment: &str) -> Option<bool> {
    let rest = comment.trim_ascii_start().strip_prefix("linkproof-")?;
    match rest.split(|c: char| !c.is_ascii_alphanumeric()).next()? {
        "on" => Some(true),
        "off" => Some(false),
        _ => None,
    }
}
