//! One pass over pulldown-cmark's events. Every offset here is in the prepared text.

use std::collections::BTreeMap;
use std::ops::Range;

use pulldown_cmark::{
    BrokenLink, BrokenLinkCallback, CowStr, Event, LinkType, Options, Parser, RefDefs, Tag, TagEnd,
};

use super::dialect::{Dialect, HtmlBlocks, Maths};
use super::heading::{Heading, HeadingPart};
use super::malformed::{self, MalformedLink};
use super::slug::Slugs;
use super::syntax::RAW_BLOCK_OPENER;
use super::{LinkLayout, attributes, autolink, destination, raw_html, reference};
use crate::extract::spans::masked;
use crate::extract::{Link, Role, Syntax};

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS);

/// pulldown-cmark stops resolving references once it has copied this many bytes from their
/// definitions, or as many as the page has.
const REUSE_LIMIT: usize = 100_000;

#[derive(Default)]
pub(super) struct EventFindings<'a> {
    pub links: Vec<Link<'a>>,
    /// Definitions that no reference uses.
    pub unused: Vec<Link<'a>>,
    pub undefined: Vec<Range<usize>>,
    pub headings: Vec<Heading<'a>>,
    /// The anchors of everything but headings and raw HTML.
    pub ids: Vec<(String, Range<usize>)>,
    pub html: Vec<Range<usize>>,
    pub code: Vec<Range<usize>>,
    pub malformed: Vec<MalformedLink>,
    /// The destinations of the links that are not [`LinkLayout::Inline`].
    pub layouts: Vec<(Range<usize>, LinkLayout)>,
    /// Each `$` that pulldown-cmark took to open maths, which hides a link, and is only a sign.
    pub plain_dollars: Vec<usize>,
}

pub(super) fn read<'a>(text: &'a str, dialect: &Dialect) -> EventFindings<'a> {
    let mut undefined = Vec::new();
    let mut walker = EventWalker::new(text, dialect);
    let mut events = parser(text, dialect, &mut undefined).into_offset_iter();
    for (event, span) in events.by_ref() {
        walker.step(event, span);
    }
    let mut undefined_in_copy = Vec::new();
    if walker.reused_bytes >= REUSE_LIMIT {
        let copy = with_short_definitions(text, events.reference_definitions());
        walker = EventWalker::new(text, dialect);
        for (event, span) in parser(&copy, dialect, &mut undefined_in_copy).into_offset_iter() {
            walker.step(event.into_static(), span);
        }
    }
    let read = walker.finish(events.reference_definitions());
    drop(events);
    undefined.append(&mut undefined_in_copy);
    undefined.sort_by_key(|span| span.start);
    undefined.dedup_by_key(|span| span.start);
    undefined.retain(|span| {
        reference::is_meant_as_link(text, span) && !super::covers(&read.code, span.start)
    });
    EventFindings { undefined, ..read }
}

/// A parser that adds each reference without a definition to `undefined`.
fn parser<'a>(
    text: &'a str,
    dialect: &Dialect,
    undefined: &mut Vec<Range<usize>>,
) -> Parser<'a, impl BrokenLinkCallback<'a>> {
    let mut options = EXTENSIONS;
    options.set(Options::ENABLE_MATH, dialect.maths != Maths::None);
    options.set(Options::ENABLE_DEFINITION_LIST, dialect.term_anchors);
    Parser::new_with_broken_link_callback(
        text,
        options,
        Some(move |BrokenLink { span, link_type, .. }: BrokenLink<'a>| {
            match link_type {
                LinkType::Reference => undefined.push(span),
                LinkType::Collapsed => undefined.push(with_empty_label(text, span)),
                _ => {}
            }
            None
        }),
    )
}

/// The text with `#` and spaces for each definition's destination and title, so that offsets stay
/// and no number of references reaches [`REUSE_LIMIT`].
fn with_short_definitions(text: &str, definitions: &RefDefs<'_>) -> String {
    let spans = definitions.iter().map(|(_, definition)| {
        destination::after_label(text, definition.span.start)..definition.span.end
    });
    let masks = spans
        .filter(|span| !span.is_empty())
        .flat_map(|span| [(span.clone(), b' '), (span.start..span.start + 1, b'#')]);
    masked(text, masks)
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
struct EventWalker<'a> {
    text: &'a str,
    dialect: Dialect,
    read: EventFindings<'a>,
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
    /// The bytes that references have copied from their definitions.
    reused_bytes: usize,
    /// Where the attribute list of a link, an image or another span in a heading ends.
    attributes_end: usize,
}

impl<'a> EventWalker<'a> {
    fn new(text: &'a str, dialect: &Dialect) -> Self {
        Self { text, dialect: *dialect, ..Self::default() }
    }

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
                if self.heading.is_some() {
                    self.add_heading_text(words, span.clone());
                }
                let start = if self.prose.is_empty() { span.start } else { self.prose.start };
                self.prose = start..span.end;
            }
            Event::Code(code) => {
                self.add_to_heading(HeadingPart::Code, code);
                self.skip_attributes(span.end);
                self.add_code(span);
            }
            Event::InlineMath(content) if self.is_no_maths(&content, span.end) => {
                self.read.plain_dollars.push(span.start);
            }
            Event::InlineMath(_) | Event::DisplayMath(_) => {
                self.add_to_heading(HeadingPart::Text, self.text[span.clone()].into());
                self.add_code(span);
            }
            Event::Html(_) => self.add_html(span),
            Event::InlineHtml(_) if self.open_images > 0 => {}
            Event::InlineHtml(tag) => self.inline_html(&tag, span),
            Event::SoftBreak | Event::HardBreak => {
                self.add_to_heading(HeadingPart::Text, "\n".into())
            }
            Event::FootnoteReference(_) | Event::Rule | Event::TaskListMarker(_) => {}
        }
        self.reached = reached;
    }

    fn start(&mut self, tag: Tag<'a>, span: Range<usize>) {
        match tag {
            Tag::Link { link_type: kind, dest_url: href, title, id: label } => {
                self.start_link(OpenLink { kind, href, label, role: Role::Click }, &title);
            }
            Tag::Image { link_type: kind, dest_url: href, title, id: label } => {
                self.start_link(OpenLink { kind, href, label, role: Role::Asset }, &title);
                self.open_images += 1;
            }
            Tag::Heading { level, .. } => {
                self.heading = Some(Heading::new(level as u8, span.clone(), &self.text[span]));
            }
            Tag::DefinitionListTitle => {
                let mut term = Heading::new(6, span.clone(), &self.text[span]);
                term.is_term = true;
                self.heading = Some(term);
            }
            Tag::HtmlBlock if self.is_raw_html(span.start) => {
                malformed::in_html_block(self.text, span, &mut self.read.malformed);
            }
            Tag::CodeBlock(_) => {
                self.in_code_block = true;
                self.add_code(span);
            }
            Tag::FootnoteDefinition(label) => {
                self.footnotes += 1;
                let ids = self.dialect.slugs.footnote_ids(&label, self.footnotes);
                self.read.ids.extend(ids.into_iter().map(|id| (id, span.clone())));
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
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough => {
                self.skip_attributes(span.end)
            }
            _ => {
                self.read.headings.extend(self.heading.take());
                self.in_code_block = false;
                self.in_anchor_element = false;
                self.code_element = None;
            }
        }
    }

    fn is_shown(&self) -> bool {
        self.open_images == 0 && self.code_element.is_none()
    }

    fn shows_inline_links(&self) -> bool {
        self.open_images == 0
            && (self.code_element.is_none() || !self.dialect.has_raw_code_elements)
    }

    /// Whether the renderer is sure to read no Markdown in the block of HTML at `start`.
    fn is_raw_html(&self, start: usize) -> bool {
        match self.dialect.html_blocks {
            HtmlBlocks::CommonMark => !self.dialect.mdx,
            _ => self.text[start..].trim_start().starts_with(RAW_BLOCK_OPENER),
        }
    }

    /// Whether what seems to be `$maths$` is prose with a link, as in `$5 for [a](b) ($9)`.
    fn is_no_maths(&self, content: &str, end: usize) -> bool {
        let is_price = self.text[end..].starts_with(|c: char| c.is_ascii_digit());
        (is_price || self.dialect.maths == Maths::DoubleDollars) && content.contains([']', '<'])
    }

    /// In a heading, the `{ width=24 }` after a span that ends at `end` is no part of the anchor.
    fn skip_attributes(&mut self, end: usize) {
        let rest = &self.text[end..];
        let may_be_list = self.dialect.slugs != Slugs::Kramdown || rest.starts_with("{:");
        if self.heading.is_some() && self.dialect.attribute_lists && may_be_list {
            self.attributes_end = end + attributes::length_at_start(rest);
        }
    }

    fn add_heading_text(&mut self, words: CowStr<'a>, span: Range<usize>) {
        let written = &self.text[span.start.max(self.attributes_end).min(span.end)..span.end];
        // VitePress makes anchors from `&amp;` as it is written.
        let as_written = span.start < self.attributes_end
            || self.dialect.slugs == Slugs::VitePress && written.starts_with('&');
        self.add_to_heading(HeadingPart::Text, if as_written { written.into() } else { words });
    }

    fn start_link(&mut self, link: OpenLink<'a>, title: &str) {
        if !link.label.is_empty() {
            self.reused_bytes += link.href.len() + title.len();
        }
        self.open_links.push(link);
    }

    fn end_link(&mut self, span: Range<usize>) {
        self.skip_attributes(span.end);
        let Some(OpenLink { kind, href, label, role }) = self.open_links.pop() else { return };
        match kind {
            LinkType::Reference | LinkType::Collapsed | LinkType::Shortcut
                if self.open_images == 0 =>
            {
                self.references.push((label, role));
            }
            LinkType::Inline if self.shows_inline_links() => {
                let link = destination::inline(self.text, self.reached, &href, role);
                if self.text[span].contains('\n') {
                    self.read.layouts.push((link.span.clone(), LinkLayout::Wrapped));
                }
                self.read.links.push(link);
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
            for (level, words, place) in raw_html::headings(self.text, span.clone()) {
                let mut heading = Heading::new(level, place, "");
                heading.push(HeadingPart::Text, words.into());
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

    fn add_to_heading(&mut self, piece: HeadingPart, words: CowStr<'a>) {
        if let Some(heading) = &mut self.heading {
            heading
                .push(if self.open_images > 0 { HeadingPart::Description } else { piece }, words);
        }
    }

    fn end_prose(&mut self) {
        let span = std::mem::take(&mut self.prose);
        let prose = self.text.get(span.clone()).unwrap_or_default();
        if prose.is_empty() || !self.is_shown() {
            return;
        }
        if self.dialect.bare_urls && self.open_links.is_empty() && !self.in_anchor_element {
            autolink::collect(self.text, prose, &self.dialect, &mut self.read.links);
        }
        if self.dialect.attribute_lists {
            // Escapes work in a list too, as in `{#\_note}`.
            let ids = attributes::ids(prose).map(|id| id.replace('\\', ""));
            self.read.ids.extend(ids.map(|id| (id, span.clone())));
        }
        if self.open_links.is_empty() {
            malformed::in_prose(self.text, span, &mut self.read.malformed);
        }
    }

    fn finish(mut self, definitions: &RefDefs<'_>) -> EventFindings<'a> {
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
            let link = destination::defined(self.text, start, &definition.dest, role);
            self.read.layouts.push((link.span.clone(), LinkLayout::Reference));
            links.push(link);
        }
        self.read
    }
}
