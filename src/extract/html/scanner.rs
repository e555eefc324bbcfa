//! The fast path: reads ordinary markup tag by tag, without building a tree.
//!
//! Wherever tree construction could drop an element, or change how the text after it is
//! tokenized, the scanner declines and html5ever reads the page.

use super::attributes::Spans;
use super::collector::{Collector, Zone, switch};
use super::elements;
use super::names::{Attribute, Element, Namespace};
use super::tag::{self, Tag};
use crate::extract::search;

/// What the scanner met that only a tree builder can judge.
pub(crate) type Declined = &'static str;

/// Deeper SVG is left to html5ever, which has the limit on depth.
const FOREIGN_DEPTH: usize = 256;

/// HTML start tags that close all open SVG and MathML. `font` does so only with some attributes.
const BREAKOUTS: &[&str] = &[
    "b",
    "big",
    "blockquote",
    "body",
    "br",
    "center",
    "code",
    "dd",
    "div",
    "dl",
    "dt",
    "em",
    "embed",
    "font",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "head",
    "hr",
    "i",
    "img",
    "li",
    "listing",
    "menu",
    "meta",
    "nobr",
    "ol",
    "p",
    "pre",
    "ruby",
    "s",
    "small",
    "span",
    "strike",
    "strong",
    "sub",
    "sup",
    "table",
    "tt",
    "u",
    "ul",
    "var",
];

/// SVG and MathML elements whose children are HTML.
const INTEGRATION_POINTS: &[&str] =
    &["title", "desc", "foreignobject", "mi", "mo", "mn", "ms", "mtext", "annotation-xml"];

fn is_one_of(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| name.eq_ignore_ascii_case(known))
}

pub(super) fn scan(page: Collector<'_>) -> Result<Collector<'_>, Declined> {
    let document = page.document;
    let mut scanner = Scanner {
        document,
        page,
        spans: Spans::default(),
        open: Open::default(),
        templates: 0,
        foreign: Vec::new(),
        foreign_namespace: Namespace::Svg,
    };
    let bytes = document.as_bytes();
    let mut openers = search::Openers::new(bytes);
    let mut at = 0;
    while let Some(start) = openers.next_from(at) {
        at = match bytes.get(start + 1) {
            Some(letter) if letter.is_ascii_alphabetic() => {
                let Some(tag) = tag::read(bytes, start + 1, &mut scanner.spans) else { break };
                scanner.start_tag(&tag)?
            }
            Some(b'/') if scanner.is_unimportant_end_tag(start + 2) => start + 2,
            Some(b'/') if bytes.get(start + 2).is_some_and(u8::is_ascii_alphabetic) => {
                let Some(tag) = tag::read_each(bytes, start + 2, |_| {}) else { break };
                scanner.end_tag(&tag)?;
                tag.end
            }
            Some(b'!' | b'?' | b'/') => {
                let cdata = scanner.foreign.last().and_then(|_| tag::cdata_end(bytes, start));
                cdata.unwrap_or_else(|| scanner.declaration(start))
            }
            _ => start + 1,
        };
    }
    Ok(scanner.page)
}

/// The open elements that decide whether a browser keeps a start tag. Where we cannot be sure,
/// the state is the one that makes the scanner decline.
#[derive(Default)]
struct Open {
    html: bool,
    body: bool,
    form: bool,
    select: bool,
    /// Tables that are surely open.
    tables: usize,
    /// Surely in a cell or caption, where a `<table>` nests and does not close the open one.
    cell: bool,
}

impl Open {
    /// Whether the element surely enters the tree with its attributes.
    fn start(&mut self, element: Element) -> bool {
        match element {
            Element::Html => !std::mem::replace(&mut self.html, true),
            Element::Body => !std::mem::replace(&mut self.body, true),
            Element::Form => !std::mem::replace(&mut self.form, true),
            Element::Select => !std::mem::replace(&mut self.select, true),
            Element::Head | Element::Noscript | Element::Frame => false,
            Element::Table => {
                self.tables += (self.tables == 0 || self.cell) as usize;
                self.cell = false;
                true
            }
            Element::Cell | Element::Caption | Element::Rows | Element::Column => {
                self.cell = matches!(element, Element::Cell | Element::Caption);
                self.tables > 0
            }
            _ => true,
        }
    }

    /// Whether [`Self::start`] could say no, or depends on the element.
    fn decides_on(element: Element) -> bool {
        use Element::{Body, Caption, Cell, Column, Form, Frame, Head, Html, Rows, Select, Table};
        matches!(
            element,
            Html | Head | Body | Form | Select | Frame | Table | Cell | Caption | Rows | Column
        )
    }

    fn end(&mut self, element: Element) {
        match element {
            Element::Form => self.form = false,
            Element::Select => self.select = false,
            Element::Table => {
                self.tables = self.tables.saturating_sub(1);
                self.cell = self.tables > 0;
            }
            Element::Cell | Element::Caption | Element::Rows => self.cell = false,
            _ => {}
        }
    }
}

struct Scanner<'a> {
    document: &'a str,
    page: Collector<'a>,
    spans: Spans,
    open: Open,
    /// Open `<template>` elements, whose content is inert.
    templates: usize,
    /// The names of the open SVG or MathML elements.
    foreign: Vec<&'a str>,
    foreign_namespace: Namespace,
}

impl Scanner<'_> {
    /// Returns where markup goes on.
    #[inline(always)]
    fn start_tag(&mut self, tag: &Tag) -> Result<usize, Declined> {
        match tag.element {
            _ if !self.foreign.is_empty() => self.foreign_start_tag(tag)?,
            Element::Other | Element::A if self.spans.is_empty() => {}
            Element::Other | Element::A
                if self.spans.has_only([Attribute::Id, Attribute::Href]) && self.templates == 0 =>
            {
                elements::collect_simple(&mut self.page, tag.element, &self.spans);
            }
            _ => return self.special_start_tag(tag),
        }
        Ok(tag.end)
    }

    fn special_start_tag(&mut self, tag: &Tag) -> Result<usize, Declined> {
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
            _ => !Open::decides_on(tag.element),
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

    fn foreign_start_tag(&mut self, tag: &Tag) -> Result<(), Declined> {
        let name = &self.document[tag.name.clone()];
        let in_html = self.foreign.last().is_some_and(|open| is_one_of(open, INTEGRATION_POINTS));
        if in_html || is_one_of(name, BREAKOUTS) || self.foreign.len() > FOREIGN_DEPTH {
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

    /// Whether the end tag whose name is at `start` can be skipped unread, like `</p>`.
    #[inline(always)]
    fn is_unimportant_end_tag(&self, start: usize) -> bool {
        let bytes = self.document.as_bytes();
        search::short_word(bytes, start).is_some_and(|(word, length)| {
            let is_ordinary = matches!(Element::from_word(word), Element::Other | Element::A);
            is_ordinary & (bytes[start + length] == b'>') & self.foreign.is_empty()
        })
    }

    fn end_tag(&mut self, tag: &Tag) -> Result<(), Declined> {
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

    fn collect(&mut self, namespace: Namespace, element: Element) -> Result<(), Declined> {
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
