//! Markdown and MDX to links and anchors.
//!
//! A dialect's own syntax is first rewritten as CommonMark (`syntax`, `prepared`). pulldown-cmark
//! reads that (`events`), our HTML reader reads the raw HTML in it, and every span is mapped back
//! to the file.

mod attributes;
mod autolink;
mod destination;
mod dialect;
mod events;
mod heading;
mod nesting;
mod prepared;
mod raw_html;
mod reference;
mod slug;
mod syntax;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

pub(crate) use self::dialect::{Dialect, HeadingAttributes, Templates};
use self::prepared::Prepared;
pub(crate) use self::slug::Slugs;
use self::syntax::{has_computed_part, liquid};
pub(crate) use super::config::front_matter;
use super::{Extracted, Link, Parser, Role, Syntax};
use crate::model::Format;

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Markdown<'a> {
    /// A reference is a link once, at its definition. A definition that nothing uses is `inert`.
    pub found: Extracted<'a>,
    /// Each `[text][label]` that has no definition.
    pub undefined: Vec<Range<usize>>,
    /// Destinations that a template computes. They are not among the links.
    pub computed: Vec<Range<usize>>,
    /// Code, maths and comments, in order.
    pub examples: Vec<Range<usize>>,
    /// A template or a component writes part of the page, so it may have more anchors.
    pub has_generated_content: bool,
    /// The renderer is from before CommonMark.
    is_classic: bool,
    /// The stretches whose links are neither plain Markdown nor plain HTML, in order.
    forms: Vec<(Range<usize>, Form)>,
}

/// How a link is written, which decides what a generator does with it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Markdown,
    /// Raw HTML, or anything else that reaches the browser as it is.
    Html,
    /// MDX's `<Link>`.
    Component,
    /// A template puts the site's own prefix before it: `relative_url` or `site.baseurl`.
    Prefixed,
    /// `{% link path %}`.
    LinkTag,
    /// `{% post_url name %}`.
    PostTag,
    /// A file that the build reads, as in `{{#include path}}`.
    File,
}

impl Markdown<'_> {
    /// Whether the renderer writes a backslash in the link as `%5C`.
    pub(crate) fn encodes_backslashes(&self, link: &Link<'_>) -> bool {
        !self.is_classic && self.form(link) == Form::Markdown
    }

    pub(crate) fn form(&self, link: &Link<'_>) -> Form {
        let next = self.forms.partition_point(|(span, _)| span.end <= link.span.start);
        match self.forms.get(next) {
            Some((span, form)) if span.start <= link.span.start => *form,
            _ if link.syntax == Syntax::Markdown => Form::Markdown,
            _ => Form::Html,
        }
    }
}

/// The error says why the file cannot be checked.
pub(crate) fn parse<'a>(
    text: &'a str,
    dialect: &Dialect,
    parser: Parser,
) -> Result<Markdown<'a>, String> {
    let (prepared, notes) = Prepared::new(text, dialect);
    nesting::check(&prepared.text)?;
    let read = events::read(&prepared.text, dialect);
    let comments = raw_html::comments(&prepared.text, &read.html);
    let switched_off: Vec<_> = (raw_html::switched_off(&prepared.text, &comments).into_iter())
        .map(|span| prepared.original(span))
        .collect();
    let html = raw_html::alone(&prepared.text, &read.html, dialect);
    let mut in_html = match html.is_empty() {
        true => Extracted::default(),
        false => super::extract(&html, Format::Html, parser)?.0,
    };
    // A bundler resolves the imports of a page's scripts by rules of its own.
    in_html.links.retain(|link| !matches!(link.role, Role::Import | Role::Worker));

    let mut markdown = Markdown {
        has_generated_content: notes.has_generated_content
            || read.headings.iter().any(heading::Heading::is_computed),
        is_classic: dialect.classic,
        forms: notes.forms,
        ..Markdown::default()
    };
    let restore = |link| prepared.restore(link);
    let found = &mut markdown.found;
    found.anchors = heading::anchors(&read.headings, &read.ids, dialect);
    found.anchors.extend(in_html.anchors.into_iter().map(|id| Cow::Owned(id.into_owned())));
    found.ignored = in_html.ignored.into_iter().map(restore).collect();
    found.inert = read.unused.into_iter().chain(in_html.inert).map(restore).collect();

    let shown = read.links.into_iter().filter(|link| !covers(&comments, link.span.start));
    let files =
        notes.files.into_iter().map(|(span, role)| Link { role, ..Link::bare(text, &text[span]) });
    for link in shown.chain(in_html.links).map(restore).chain(files) {
        let span = link.span.clone();
        let is_off = covers(&switched_off, span.start);
        let link = if !is_computed(&link.href) {
            link
        } else if let Some((link, form)) = liquid::constant_link(text, &link, dialect) {
            markdown.forms.push((span, form));
            link
        } else {
            markdown.computed.extend((!is_off).then_some(span));
            continue;
        };
        if is_off { &mut found.ignored } else { &mut found.links }.push(link);
    }
    for links in [&mut found.links, &mut found.ignored, &mut found.inert] {
        links.sort_by_key(|link| link.span.start);
    }
    markdown.forms.sort_by_key(|(span, _)| span.start);

    // What a page includes may define its references.
    let includes = found.links.iter().any(|link| link.role == Role::Include);
    if !includes && !notes.has_generated_content && !dialect.resolves_references {
        markdown.undefined = (read.undefined.into_iter())
            .filter(|span| !covers(&comments, span.start))
            .map(|span| prepared.original(span))
            .filter(|span| !covers(&switched_off, span.start))
            .collect();
    }
    let examples = read.code.into_iter().chain(comments).map(|span| prepared.original(span));
    markdown.examples = examples.chain(notes.examples).collect();
    markdown.examples.sort_by_key(|span| span.start);
    Ok(markdown)
}

/// True only if the file includes nothing, and no template writes a part of it. It costs little.
pub(crate) fn is_self_contained(text: &str, dialect: &Dialect) -> bool {
    let (prepared, notes) = Prepared::new(text, dialect);
    let includes = notes.files.iter().any(|&(_, role)| role == Role::Include);
    !includes && !notes.has_generated_content && !has_computed_part(&prepared.text)
}

/// Whether one of the spans, which are in order and apart, holds the offset.
fn covers(spans: &[Range<usize>], offset: usize) -> bool {
    let next = spans.partition_point(|span| span.end <= offset);
    spans.get(next).is_some_and(|span| span.start <= offset)
}

fn is_computed(href: &str) -> bool {
    has_computed_part(href)
        || (href.contains('{') && ["{{", "{%", "${"].iter().any(|opener| href.contains(opener)))
}
