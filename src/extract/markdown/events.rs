//! One pass over pulldown-cmark's events. Every offset here is in the prepared text.

use std::collections::BTreeMap;
use std::ops::Range;

use pulldown_cmark::{BrokenLink, CowStr, Event, LinkType, Options, Parser, RefDefs, Tag, TagEnd};

use super::dialect::Dialect;
use super::heading::{Heading, Piece};
use super::slug::Slugs;
use super::{attributes, autolink, destination, raw_html, reference};
use crate::extract::{Link, Role, Syntax};

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_MATH);

#[derive(Default)]
pub(super) struct Read<'a> {
    pub links: Vec<Link<'a>>,
    /// Definitions that no reference uses.
    pub unused: Vec<Link<'a>>,
    pub undefined: Vec<Range<usize>>,
    pub headings: Vec<Heading<'a>>,
    /// The anchors of everything but headings and raw HTML.
    pub ids: Vec<String>,
    pub html: Vec<Range<usize>>,
    pub code: Vec<Range<usize>>,
}

pub(super) fn read<'a>(text: &'a str, dialect: &Dialect) -> Read<'a> {
    let mut undefined = Vec::new();
    let on_undefined = |BrokenLink { span, link_type, .. }| {
        match link_type {
            LinkType::Reference => undefined.push(span),
            LinkType::Collapsed => undefined.push(with_empty_label(text, span)),
            _ => {}
        }
        None
    };
    let mut events = Parser::new_with_broken_link_callback(text, EXTENSIONS, Some(on_undefined))
        .into_offset_iter();
    let mut walk = Walk { text, dialect: *dialect, ..Walk::default() };
    for (event, span) in events.by_ref() {
        walk.step(event, span);
    }
    let read = walk.finish(events.reference_definitions());
    drop(events);
    undefined.sort_by_key(|span| span.start);
    undefined.dedup_by_key(|span| span.start);
    undefined.retain(|span| {
        reference::is_meant_as_link(text, span) && !super::covers(&read.code, span.start)
    });
    Read { undefined, ..read }
}

fn with_empty_label(text: &str, span: Range<usize>) -> Range<usize> {
    span.start..span.end + if text[span.end..].starts_with("[]") { 2 } else { 0 }
}

struct OpenLink<'a> {
    kind: LinkType,
    href: CowStr<'a>,
    label: CowStr<'a>,
    role: Role,
}

#[derive(Default)]
struct Walk<'a> {
    text: &'a str,
    dialect: Dialect,
    read: Read<'a>,
    references: Vec<(CowStr<'a>, Role)>,
    open_links: Vec<OpenLink<'a>>,
    /// What an image holds is only its description.
    open_images: usize,
    heading: Option<Heading<'a>>,
    footnotes: usize,
    in_code_block: bool,
    /// Where the `<code>` or `<pre>` that is open in this paragraph begins.
    code_element: Option<usize>,
    in_anchor_element: bool,
    /// The text since the last markup, which pulldown-cmark gives in pieces.
    prose: Range<usize>,
    /// How far the events have got.
    reached: usize,
}

impl<'a> Walk<'a> {
    fn step(&mut self, event: Event<'a>, span: Range<usize>) {
        if !matches!(event, Event::Text(_)) {
            self.end_prose();
        }
        let reached = if matches!(event, Event::Start(_)) { span.start } else { span.end };
        match event {
            Event::Start(tag) => self.start(tag, span),
            Event::End(tag) => self.end(tag, span),
            Event::Text(_) if self.in_code_block => {}
            Event::Text(words) => {
                // VitePress makes anchors from `&amp;` as it is written.
                let written = &self.text[span.clone()];
                let as_written = self.dialect.slugs == Slugs::VitePress && written.starts_with('&');
                self.add_to_heading(Piece::Text, if as_written { written.into() } else { words });
                let start = if self.prose.is_empty() { span.start } else { self.prose.start };
                self.prose = start..span.end;
            }
            Event::Code(code) => {
                self.add_to_heading(Piece::Code, code);
                self.add_code(span);
            }
            Event::InlineMath(_) | Event::DisplayMath(_) => {
                self.add_to_heading(Piece::Text, self.text[span.clone()].into());
                self.add_code(span);
            }
            Event::Html(_) => self.add_html(span),
            Event::InlineHtml(_) if self.open_images > 0 => {}
            Event::InlineHtml(tag) => self.inline_html(&tag, span),
            Event::SoftBreak | Event::HardBreak => self.add_to_heading(Piece::Text, "\n".into()),
            Event::FootnoteReference(_) | Event::Rule | Event::TaskListMarker(_) => {}
        }
        self.reached = reached;
    }

    fn start(&mut self, tag: Tag<'a>, span: Range<usize>) {
        match tag {
            Tag::Link { link_type: kind, dest_url: href, id: label, .. } => {
                self.open_links.push(OpenLink { kind, href, label, role: Role::Click });
            }
            Tag::Image { link_type: kind, dest_url: href, id: label, .. } => {
                self.open_links.push(OpenLink { kind, href, label, role: Role::Asset });
                self.open_images += 1;
            }
            Tag::Heading { level, .. } => {
                self.heading = Some(Heading::new(level as u8, &self.text[span]));
            }
            Tag::CodeBlock(_) => {
                self.in_code_block = true;
                self.add_code(span);
            }
            Tag::FootnoteDefinition(label) => {
                self.footnotes += 1;
                self.read.ids.extend(self.dialect.slugs.footnote_ids(&label, self.footnotes));
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd, span: Range<usize>) {
        match tag {
            TagEnd::Link => self.end_link(span),
            TagEnd::Image => {
                self.open_images -= 1;
                self.end_link(span);
            }
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough => {}
            _ => {
                self.read.headings.extend(self.heading.take());
                (self.in_code_block, self.in_anchor_element) = (false, false);
                self.code_element = None;
            }
        }
    }

    fn is_shown(&self) -> bool {
        self.open_images == 0 && self.code_element.is_none()
    }

    fn end_link(&mut self, span: Range<usize>) {
        let Some(OpenLink { kind, href, label, role }) = self.open_links.pop() else { return };
        match kind {
            LinkType::Reference | LinkType::Collapsed | LinkType::Shortcut
                if self.open_images == 0 =>
            {
                self.references.push((label, role));
            }
            LinkType::Inline if self.is_shown() => {
                self.read.links.push(destination::inline(self.text, self.reached, &href, role));
            }
            LinkType::Autolink if self.is_shown() => {
                let span = span.start + 1..span.end - 1;
                let href = self.text[span.clone()].into();
                self.read.links.push(Link { href, span, syntax: Syntax::Markdown, role });
            }
            _ => {}
        }
    }

    fn inline_html(&mut self, tag: &str, span: Range<usize>) {
        let name = raw_html::tag_name(tag);
        let is_end = tag.starts_with("</");
        if name.eq_ignore_ascii_case("a") {
            self.in_anchor_element = !is_end;
        } else if name.eq_ignore_ascii_case("code") || name.eq_ignore_ascii_case("pre") {
            match self.code_element.take() {
                Some(start) if is_end => self.add_code(start..span.end),
                open => self.code_element = open.or((!is_end).then_some(span.start)),
            }
        }
        self.add_html(span);
    }

    fn add_html(&mut self, span: Range<usize>) {
        if self.dialect.slugs == Slugs::Github {
            for (level, words) in raw_html::headings(self.text, span.clone()) {
                let mut heading = Heading::new(level, "");
                heading.push(Piece::Text, words.into());
                self.read.headings.push(heading);
            }
        }
        self.read.html.push(span);
    }

    fn add_code(&mut self, span: Range<usize>) {
        if self.code_element.is_none() {
            self.read.code.push(span);
        }
    }

    fn add_to_heading(&mut self, piece: Piece, words: CowStr<'a>) {
        if let Some(heading) = &mut self.heading {
            heading.push(if self.open_images > 0 { Piece::Description } else { piece }, words);
        }
    }

    fn end_prose(&mut self) {
        let prose = self.text.get(std::mem::take(&mut self.prose)).unwrap_or_default();
        if prose.is_empty() || !self.is_shown() {
            return;
        }
        if self.dialect.bare_urls && self.open_links.is_empty() && !self.in_anchor_element {
            autolink::collect(self.text, prose, &mut self.read.links);
        }
        if self.dialect.attribute_lists {
            self.read.ids.extend(attributes::ids(prose).map(str::to_owned));
        }
    }

    fn finish(mut self, definitions: &RefDefs<'_>) -> Read<'a> {
        let mut roles = BTreeMap::new();
        for (label, role) in &self.references {
            if let Some(definition) = definitions.get(label) {
                roles.entry(definition.span.start).or_insert(*role);
            }
        }
        for (_, definition) in definitions.iter() {
            let start = definition.span.start;
            let (links, role) = match roles.get(&start) {
                Some(&role) => (&mut self.read.links, role),
                None => (&mut self.read.unused, Role::Click),
            };
            links.push(destination::defined(self.text, start, &definition.dest, role));
        }
        self.read
    }
}
