//! The fast path: reads ordinary markup tag by tag, without building a tree.
//!
//! Wherever tree construction could drop an element, or change how the text after it is
//! tokenized, the scanner declines and html5ever reads the page.

use super::attributes::AttributeSpans;
use super::collector::{LinkCollector, Zone, switch};
use super::construction::{OpenElements, breaks_out, is_integration_point};
use super::names::{Attribute, Element, Namespace, lowercase_word};
use super::relations::lowercase;
use super::tag::{self, HtmlTag};
use super::{elements, frequent};
use crate::extract::search::{self, LANES};

/// What the scanner met that only a tree builder can judge.
pub(crate) type DeclineReason = &'static str;

/// Deeper SVG is left to html5ever, which has the limit on depth.
const FOREIGN_DEPTH: usize = 256;

pub(super) fn scan(page: LinkCollector<'_>) -> Result<LinkCollector<'_>, DeclineReason> {
    let document = page.document;
    let mut scanner = HtmlScanner {
        document,
        page,
        spans: AttributeSpans::default(),
        open: OpenElements::default(),
        templates: 0,
        foreign: Vec::new(),
        foreign_namespace: Namespace::Svg,
    };
    let mut at = 0;
    while let Some(start) = scanner.next_markup(at) {
        let Some(end) = scanner.markup(start)? else { break };
        at = end;
    }
    Ok(scanner.page)
}

/// The element whose name starts the text, and the name's length. Both hold only if a space or `>` follows.
#[inline(always)]
fn named(text: &[u8; LANES]) -> Option<(Element, usize)> {
    let length = search::word_length(text);
    let element = Element::from_word(lowercase_word(text, length));
    text[0].is_ascii_alphabetic().then_some((element, length))
}

struct HtmlScanner<'a> {
    document: &'a str,
    page: LinkCollector<'a>,
    spans: AttributeSpans,
    open: OpenElements,
    /// Open `<template>` elements, whose content is inert.
    templates: usize,
    /// The names of the open SVG or MathML elements.
    foreign: Vec<&'a str>,
    foreign_namespace: Namespace,
}

impl HtmlScanner<'_> {
    /// Reads the ordinary tags from `at` on. Returns where the next `<` is that starts something else.
    #[inline(never)]
    fn next_markup(&mut self, mut at: usize) -> Option<usize> {
        let bytes = self.document.as_bytes();
        if !self.foreign.is_empty() || self.templates > 0 {
            return search::find(bytes, at, b'<');
        }
        loop {
            let start = frequent::next_other_tag(bytes, at)?;
            let Some(end) = self.ordinary_tag(bytes, start) else { return Some(start) };
            at = end;
        }
    }

    /// Reads the tag at `start` if it is like most: of an element that changes no state, and with
    /// no attribute of interest but `id` and `href`. Returns where it ends.
    #[inline(always)]
    fn ordinary_tag(&mut self, bytes: &[u8], start: usize) -> Option<usize> {
        let window = bytes.get(start..)?.first_chunk::<{ LANES + 3 }>()?;
        if let [_, b'/', rest @ ..] = window {
            let (element, length) = named(rest.first_chunk()?)?;
            return (rest[length] == b'>' && !OpenElements::decides_on(element))
                .then_some(start + length + 3);
        }
        let (element, length) = match window {
            [_, b'a', b' ', ..] => (Element::A, 1),
            _ => named(window[1..].first_chunk()?)
                .filter(|name| name.0 == Element::Other || name.0 == Element::A)?,
        };
        let name = start + 1..start + 1 + length;
        match window[1 + length] {
            b'>' => return Some(name.end + 1),
            b' ' => {}
            _ => return None,
        }
        let mut id = None;
        let mut href = None;
        let mut has_more = false;
        let tag = tag::read_after_name(
            bytes,
            element,
            name,
            #[inline(always)]
            |attribute| match attribute.known {
                Attribute::Other => {}
                Attribute::Href if href.is_none() => href = Some(attribute),
                Attribute::Id if id.is_none() => id = Some(attribute),
                _ => has_more = true,
            },
        );
        let tag = tag.filter(|_| !has_more)?;
        elements::collect_simple(&mut self.page, element, id, href);
        Some(tag.end)
    }

    /// Reads whatever starts with the `<` at `start`. Returns where markup goes on, unless the document ends first.
    fn markup(&mut self, start: usize) -> Result<Option<usize>, DeclineReason> {
        let bytes = self.document.as_bytes();
        Ok(Some(match bytes.get(start + 1) {
            Some(letter) if letter.is_ascii_alphabetic() => {
                let Some(tag) = tag::read(bytes, start + 1, &mut self.spans) else {
                    return Ok(None);
                };
                match self.foreign.is_empty() {
                    true => self.start_tag(&tag)?,
                    false => self.foreign_start_tag(&tag).map(|()| tag.end)?,
                }
            }
            Some(b'/') if bytes.get(start + 2).is_some_and(u8::is_ascii_alphabetic) => {
                let Some(tag) = tag::read_each(bytes, start + 2, |_| {}) else { return Ok(None) };
                self.end_tag(&tag)?;
                tag.end
            }
            Some(b'!' | b'?' | b'/') => {
                let cdata = self.foreign.last().and_then(|_| tag::cdata_end(bytes, start));
                cdata.unwrap_or_else(|| self.declaration(start))
            }
            _ => start + 1,
        }))
    }

    /// Returns where markup goes on.
    fn start_tag(&mut self, tag: &HtmlTag) -> Result<usize, DeclineReason> {
        let has = |name| self.spans.get(name).is_some();
        match tag.element {
            Element::Svg | Element::Math => {
                let is_svg = tag.element == Element::Svg;
                self.foreign_namespace = if is_svg { Namespace::Svg } else { Namespace::MathMl };
                return self.foreign_start_tag(tag).map(|()| tag.end);
            }
            Element::Frameset => return Err("a frameset"),
            Element::Template if has(Attribute::ShadowRootMode) => return Err("a shadow root"),
            Element::Column if self.templates > 0 => return Err("a column in a template"),
            Element::Base if self.page.found.base.is_some() => return Err("a second base"),
            _ => {}
        }
        let is_kept = match self.templates {
            0 => self.open.start(tag.element),
            _ => !OpenElements::decides_on(tag.element),
        };
        if !is_kept && !self.spans.is_empty() {
            return Err("an element that may be dropped");
        }
        let element = if tag.element == Element::Image { Element::Img } else { tag.element };
        self.collect(Namespace::Html, element)?;

        let bytes = self.document.as_bytes();
        self.templates += usize::from(element == Element::Template);
        Ok(match element {
            Element::RawText | Element::Iframe | Element::Style => {
                tag::raw_text_end(bytes, tag.end, &bytes[tag.name.clone()])
            }
            Element::Script => tag::script_end(bytes, tag.end),
            Element::Plaintext => bytes.len(),
            _ => tag.end,
        })
    }

    fn foreign_start_tag(&mut self, tag: &HtmlTag) -> Result<(), DeclineReason> {
        let name = &self.document[tag.name.clone()];
        let in_html = self.foreign.last().is_some_and(|open| is_integration_point(open));
        if in_html || breaks_out(&lowercase(name)) || self.foreign.len() > FOREIGN_DEPTH {
            return Err("HTML inside SVG or MathML");
        }
        if !tag.self_closing {
            self.foreign.push(name);
        }
        self.collect(self.foreign_namespace, tag.element)
    }

    /// Reads the comment or doctype at `start`, and returns where it ends.
    fn declaration(&mut self, start: usize) -> usize {
        let end = tag::declaration_end(self.document.as_bytes(), start);
        let written = &self.document[start..end];
        // Browsers also take `<!text>` and `</ text>` for comments.
        let text = ["<!--", "<!", "</"].iter().find_map(|opener| written.strip_prefix(opener));
        self.page.switches.extend(text.and_then(switch).map(|is_on| (end, is_on)));
        end
    }

    fn end_tag(&mut self, tag: &HtmlTag) -> Result<(), DeclineReason> {
        if !self.foreign.is_empty() {
            let name = &self.document[tag.name.clone()];
            let open = self.foreign.iter().rposition(|open| open.eq_ignore_ascii_case(name));
            self.foreign.truncate(open.ok_or("a stray end tag in SVG or MathML")?);
        } else if self.templates == 0 {
            self.open.end(tag.element);
        } else if tag.element == Element::Template {
            self.templates -= 1;
        }
        Ok(())
    }

    fn collect(&mut self, namespace: Namespace, element: Element) -> Result<(), DeclineReason> {
        if self.spans.is_empty() && !matches!(element, Element::Style | Element::Script) {
            return Ok(());
        }
        let attributes = (self.document, &self.spans);
        if elements::inner_zone(Zone::Checked, &attributes) != Zone::Checked {
            return Err("an element that is ignored with all inside it");
        }
        self.page.zone = if self.templates > 0 { Zone::Inert } else { Zone::Checked };
        elements::collect(&mut self.page, namespace, element, &attributes);
        Ok(())
    }
}
