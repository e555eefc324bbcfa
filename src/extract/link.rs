//! What extraction yields.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use super::escapes::{self, Syntax};
use super::search::has_escape;

/// What a browser does with a link, which decides the rule that a fault falls under.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    /// A visitor follows it.
    Click,
    /// Another document that this one frames or refers to.
    Reference,
    /// The document's own address, as it gives it.
    Canonical,
    /// An image, script, style sheet, font or recording.
    Asset,
    /// What an SVG `<use>` draws.
    Symbol,
    Manifest,
    /// The file that a rewrite rule answers with.
    Rewrite,
    /// The same page in another language or format.
    Alternate,
    /// What an `<iframe>` or `<frame>` shows.
    Frame,
    Style,
    Font,
    /// A script that the document loads.
    Script,
    /// A module's specifier, which may be a bare name for an import map.
    Import,
    /// A worker's script, given as `new URL("…", import.meta.url)`.
    Worker,
    /// A worker's script, given as a string.
    PageWorker,
    /// What `importScripts` loads.
    PageScript,
    /// Any other string in a script.
    PageAsset,
    /// What a lazy-loading attribute of an image, video or frame names.
    Lazy,
    /// A file whose text the server or the renderer puts in this place.
    Include,
    /// A URL in source code or in a code sample, which nothing follows.
    Quoted,
}

impl Role {
    pub(crate) fn is_asset(self) -> bool {
        use Role::{Alternate, Canonical, Click, Frame, Quoted, Reference, Rewrite};
        !matches!(self, Click | Reference | Canonical | Rewrite | Alternate | Frame | Quoted)
    }

    /// Whether a script's link is resolved against the page or worker that runs the script.
    pub(crate) fn starts_at_page(self) -> bool {
        matches!(self, Self::PageWorker | Self::PageScript | Self::PageAsset)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Link<'a> {
    /// As written, with escapes decoded and without the space around it.
    pub href: Cow<'a, str>,
    /// Where it is written, in the decoded text of the file.
    pub span: Range<usize>,
    pub syntax: Syntax,
    pub role: Role,
}

impl<'a> Link<'a> {
    /// A word in a file that has no escapes, such as a list of URLs or of rules.
    pub(crate) fn bare(document: &'a str, word: &'a str) -> Self {
        let start = word.as_ptr().addr() - document.as_ptr().addr();
        Self {
            href: word.into(),
            span: start..start + word.len(),
            syntax: Syntax::Plain,
            role: Role::Reference,
        }
    }

    pub(super) fn into_owned(self) -> Link<'static> {
        Link { href: self.href.into_owned().into(), ..self }
    }

    /// The link that a whole attribute value holds.
    pub(super) fn in_markup(document: &'a str, span: Range<usize>, role: Role) -> Self {
        if has_escape(document.as_bytes(), span.clone()) {
            return Excerpt::markup(document, span).whole_link(role);
        }
        Self::plain_in_markup(document, trimmed(document, span), role)
    }

    /// The same for a value that has no escape, and no space at its ends.
    #[inline(always)]
    pub(super) fn plain_in_markup(document: &'a str, span: Range<usize>, role: Role) -> Self {
        Self { href: document[span.clone()].into(), span, syntax: Syntax::Markup, role }
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Extracted<'a> {
    /// In the order in which they are written.
    pub links: Vec<Link<'a>>,
    pub anchors: Vec<Cow<'a, str>>,
    pub base: Option<Cow<'a, str>>,
    /// Where an instant meta refresh leads.
    pub forward: Option<Link<'a>>,
    /// Text that may be an address, in the order in which it is written.
    pub hints: Vec<Link<'a>>,
    /// Links that the markup says not to check. A move still rewrites them.
    pub ignored: Vec<Link<'a>>,
    /// Form actions and the links in a `<template>`, which only a move looks at.
    pub inert: Vec<Link<'a>>,
    /// Each `integrity` value, by the offset at which its link starts.
    pub pins: Vec<(usize, Cow<'a, str>)>,
    /// Where an `href` or `src` is empty.
    pub empty: Vec<usize>,
    pub import_map: Vec<ImportMapping>,
    /// A browser would run code on this page.
    pub has_script: bool,
    /// Why each inline script that could not be parsed was not.
    pub unread_scripts: Vec<String>,
    /// Why the links of an SVG file could not be read. Its anchors may then be incomplete.
    pub unread: Option<String>,
}

/// One entry of an import map, as it is written.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ImportMapping {
    pub scope: Option<String>,
    pub specifier: String,
    pub target: String,
}

/// A piece of a file that holds links, such as an attribute's value, with its escapes decoded.
/// It maps offsets in the decoded text back to the file.
pub(super) struct Excerpt<'a> {
    pub text: Cow<'a, str>,
    raw: &'a str,
    start: usize,
    syntax: Syntax,
    /// For each byte of `text`, where in `raw` it comes from.
    origins: OnceCell<Vec<u32>>,
}

impl<'a> Excerpt<'a> {
    pub(super) fn plain(document: &'a str, span: Range<usize>) -> Self {
        Self::new(document, span.clone(), document[span].into(), Syntax::Plain)
    }

    /// For a slice of the document.
    pub(super) fn plain_part(document: &'a str, part: &'a str) -> Self {
        Self::plain(document, Link::bare(document, part).span)
    }

    #[inline(always)]
    pub(super) fn markup(document: &'a str, span: Range<usize>) -> Self {
        let text = escapes::unescape_markup(document, span.clone());
        Self::new(document, span, text, Syntax::Markup)
    }

    /// For a parser that has decoded `span` itself.
    #[inline(always)]
    pub(super) fn new(
        document: &'a str,
        span: Range<usize>,
        text: Cow<'a, str>,
        syntax: Syntax,
    ) -> Self {
        Self { text, start: span.start, raw: &document[span], syntax, origins: OnceCell::new() }
    }

    #[inline(always)]
    pub(super) fn document_offset(&self, offset: usize) -> usize {
        if offset == self.text.len() {
            return self.start + self.raw.len();
        }
        if offset == 0 || matches!(self.text, Cow::Borrowed(_)) {
            return self.start + offset;
        }
        self.escaped_offset(offset)
    }

    #[cold]
    fn escaped_offset(&self, offset: usize) -> usize {
        let origins = self.origins.get_or_init(|| {
            escapes::characters(self.raw, self.syntax)
                .flat_map(|(c, span)| std::iter::repeat_n(span.start as u32, c.len_utf8()))
                .collect()
        });
        self.start + origins.get(offset).map_or(self.raw.len(), |&origin| origin as usize)
    }

    /// The link that `range` of the text holds.
    #[inline(always)]
    pub(super) fn link(&self, range: Range<usize>, role: Role) -> Link<'a> {
        let range = trimmed(&self.text, range);
        let href = match &self.text {
            Cow::Borrowed(text) => Cow::Borrowed(&text[range.clone()]),
            Cow::Owned(text) => Cow::Owned(text[range.clone()].to_owned()),
        };
        let span = self.document_offset(range.start)..self.document_offset(range.end);
        Link { href, span, syntax: self.syntax, role }
    }

    #[inline(always)]
    pub(super) fn whole_link(&self, role: Role) -> Link<'a> {
        self.link(0..self.text.len(), role)
    }

    /// A link that another parser found in the text, with its place in the whole document.
    pub(super) fn nested(&self, link: &Link<'_>) -> Link<'a> {
        let span = self.document_offset(link.span.start)..self.document_offset(link.span.end);
        let written = &self.raw[span.start - self.start..span.end - self.start];
        let href = if written == link.href { written.into() } else { link.href.to_string().into() };
        let syntax =
            if self.syntax == Syntax::Markup { link.syntax.in_markup() } else { link.syntax };
        Link { href, span, syntax, role: link.role }
    }
}

/// URL parsers drop spaces and control characters at both ends, and keep no-break spaces.
#[inline(always)]
fn trimmed(text: &str, Range { mut start, mut end }: Range<usize>) -> Range<usize> {
    let bytes = text.as_bytes();
    while start < end && bytes[start] <= b' ' {
        start += 1;
    }
    while start < end && bytes[end - 1] <= b' ' {
        end -= 1;
    }
    start..end
}
