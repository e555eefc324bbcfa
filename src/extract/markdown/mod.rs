//! Markdown and MDX to links and anchors.
//!
//! A dialect's own syntax is first rewritten as CommonMark (`syntax`, `prepared`). pulldown-cmark
//! reads that (`events`), our HTML reader reads the raw HTML in it, and every span is mapped back
//! to the file.

mod anchor_pattern;
mod attributes;
mod autolink;
mod destination;
mod dialect;
mod events;
mod file_use;
mod heading;
mod inclusion;
mod labels;
mod malformed;
mod nesting;
mod notebook;
mod prepared;
mod raw_html;
mod reference;
mod short_text;
mod slug;
mod syntax;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

pub(crate) use self::anchor_pattern::{AnchorPattern, without_number};
pub(super) use self::autolink::without_punctuation;
pub(crate) use self::dialect::{Dialect, HeadingAttributes, HtmlBlocks, Maths, Templates};
pub(crate) use self::file_use::{FilePurpose, FileUse};
pub(crate) use self::inclusion::{Inclusion, Selection};
pub(crate) use self::labels::{ReferenceLabels, reference_labels};
use self::malformed::MalformedLink;
use self::prepared::PreparedText;
pub(crate) use self::short_text::ShortText;
pub(crate) use self::slug::{Slugs, docutils_id};
pub(crate) use self::syntax::mkdocs::MkDocsSyntax;
pub(crate) use self::syntax::myst::{MystInclude, myst_outline};
pub(crate) use self::syntax::shortcodes::{Shortcode, shortcodes};
use self::syntax::{NOTED, has_computed_part, liquid};
use super::anchor::{HeadingSection, PlacedAnchor};
use super::html::outline;
use super::{Extracted, Link, Parser, Role, Syntax};
use crate::model::Format;

/// How often a page is read again because dollar signs were wrongly taken for maths.
const DOLLAR_ROUNDS: usize = 4;

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Markdown<'a> {
    /// A reference is a link once, at its definition. A definition that nothing uses is `inert`.
    pub found: Extracted<'a>,
    /// Each `[text][label]` that has no definition.
    pub undefined: Vec<Range<usize>>,
    /// Text that is shown as it is, and was meant as a link if its destination exists.
    pub malformed: Vec<MalformedLink>,
    /// Destinations that a template computes. They are not among the links.
    pub computed: Vec<Range<usize>>,
    /// The links among those whose template may only name values of the config.
    with_expressions: Vec<Link<'a>>,
    /// Code, maths and comments, in order.
    pub examples: Vec<Range<usize>>,
    /// A template or a component writes part of the page, so it may have more anchors.
    pub has_generated_content: bool,
    /// The components that the page draws outside a sentence, and does not import.
    pub global_components: Vec<String>,
    /// The modules that it draws and imports through an alias, each by its path after the alias.
    pub aliased_modules: Vec<String>,
    /// What is done with each imported or included file, by where its link starts, in order.
    file_uses: Vec<(usize, FileUse)>,
    pub anchor_patterns: Vec<AnchorPattern>,
    /// How files are included, by the span of the path.
    inclusions: Vec<(Range<usize>, Inclusion)>,
    /// The renderer is from before CommonMark.
    is_classic: bool,
    /// The stretches whose links are neither plain Markdown nor plain HTML, in order.
    forms: Vec<(Range<usize>, Form)>,
    /// Where each link that is not [`LinkLayout::Inline`] starts, in order.
    layouts: Vec<(usize, LinkLayout)>,
}

/// How a Markdown link is laid out. Some plugins rewrite only one kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum LinkLayout {
    /// `[text](destination)` on one line.
    Inline,
    /// The same with a line break in it.
    Wrapped,
    /// `[label]: destination`.
    Reference,
}

/// How a link is written, which decides what a generator does with it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Markdown,
    /// Raw HTML, or anything else that reaches the browser as it is.
    Html,
    /// MDX's `<Link>`, or a value of the front matter that a theme's component shows.
    Component,
    /// A template puts the site's own prefix before it: `relative_url` or `site.baseurl`.
    Prefixed,
    /// In an HTML element whose file the generator hands to a bundler.
    Bundled,
    /// `{% link path %}`.
    LinkTag,
    /// `{% post_url name %}`.
    PostTag,
    /// A file that the build reads, as in `{{#include path}}`.
    File,
    /// Hugo's `ref` and `relref`.
    PageRef,
    /// An argument of Hugo's `figure`.
    Figure,
    /// The link of a shortcode that themes agree on, such as `card`.
    Card,
    /// An argument of any other shortcode, which may be a link.
    Argument,
    /// The name of a Sphinx document, as in MyST's role `doc`.
    DocumentName,
    /// An entry of a toctree: a document's name, or its file.
    TocEntry,
    /// A label of a Sphinx project, as in MyST's role `ref`.
    Label,
    /// A link with the class `external`, which MyST leaves alone.
    External,
    /// `{% include path %}`, whose path starts at a folder that the generator chooses.
    IncludeTag,
}

impl Markdown<'_> {
    /// Whether the renderer writes a backslash in the link as `%5C`.
    pub(crate) fn encodes_backslashes(&self, link: &Link<'_>) -> bool {
        !self.is_classic && self.form(link) == Form::Markdown
    }

    pub(crate) fn layout(&self, link: &Link<'_>) -> LinkLayout {
        let index = self.layouts.binary_search_by_key(&link.span.start, |&(start, _)| start);
        index.map_or(LinkLayout::Inline, |index| self.layouts[index].1)
    }

    pub(crate) fn file_use(&self, link: &Link<'_>) -> Option<FileUse> {
        let index = self.file_uses.binary_search_by_key(&link.span.start, |&(start, _)| start);
        index.ok().map(|index| self.file_uses[index].1)
    }

    /// For a link whose role is [`Role::Include`].
    pub(crate) fn inclusion(&self, link: &Link<'_>) -> Inclusion {
        let found = self.inclusions.iter().find(|(span, _)| span.start == link.span.start);
        found.map(|(_, inclusion)| inclusion.clone()).unwrap_or_default()
    }

    /// Whether the link is an include that shows less than its whole file.
    pub(crate) fn selects_part(&self, link: &Link<'_>) -> bool {
        link.role == Role::Include && self.inclusion(link).selection != Selection::Whole
    }

    /// Makes links of the computed destinations whose expressions all have a `constant` value.
    pub(crate) fn fill_in<'v>(&mut self, text: &str, constant: &dyn Fn(&str) -> Option<&'v str>) {
        let mut filled = BTreeSet::new();
        for link in std::mem::take(&mut self.with_expressions) {
            let written = text.get(link.span.clone()).unwrap_or_default();
            if let Some(href) = liquid::with_constants(written, constant) {
                filled.insert(link.span.start);
                self.forms.push((link.span.clone(), Form::Html));
                self.found.links.push(Link { href: href.into(), ..link });
            }
        }
        self.computed.retain(|span| !filled.contains(&span.start));
        self.forms.sort_by_key(|(span, _)| span.start);
        self.found.links.sort_by_key(|link| link.span.start);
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

/// The text's own anchors, without those of its includes. A text that cannot be read has none.
pub(crate) fn anchors_in(text: &str, dialect: &Dialect) -> Vec<String> {
    let markdown = parse(text, dialect, Parser::Auto).unwrap_or_default();
    markdown.found.anchors.into_iter().map(String::from).collect()
}

/// The error says why the file cannot be checked.
pub(crate) fn parse<'a>(
    text: &'a str,
    dialect: &Dialect,
    parser: Parser,
) -> Result<Markdown<'a>, String> {
    if dialect.notebook {
        notebook::parse(text, dialect, parser)
    } else {
        parse_text(text, dialect, parser)
    }
}

fn parse_text<'a>(
    text: &'a str,
    dialect: &Dialect,
    parser: Parser,
) -> Result<Markdown<'a>, String> {
    let (mut prepared, notes) = PreparedText::new(text, dialect);
    nesting::check(&prepared.text)?;
    let mut read = events::read(&prepared.text, dialect);
    // With one dollar sign escaped, its partner may pair up with the next.
    for _ in 0..DOLLAR_ROUNDS {
        if read.plain_dollars.is_empty() {
            break;
        }
        let dollars = std::mem::take(&mut read.plain_dollars);
        drop(read);
        prepared.escape(dollars);
        read = events::read(&prepared.text, dialect);
    }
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
        has_generated_content: notes.has_generated_content,
        is_classic: dialect.classic,
        forms: notes.forms,
        global_components: notes.global_components,
        aliased_modules: notes.aliased_modules,
        file_uses: notes.file_uses.into_iter().map(|(span, it)| (span.start, it)).collect(),
        anchor_patterns: notes.anchor_patterns,
        inclusions: notes.inclusions,
        ..Markdown::default()
    };
    let computed_headings = read.headings.iter().filter_map(|it| it.computed_anchor(dialect));
    markdown.anchor_patterns.extend(computed_headings);
    let restore = |link| prepared.restore(link);
    let found = &mut markdown.found;
    found.anchors = heading::anchors(&read.headings, &read.ids, dialect);
    found.anchors.extend(in_html.anchors.into_iter().map(|id| Cow::Owned(id.into_owned())));
    if dialect.filters_html && html.contains("name") {
        let known = foldhash::HashSet::from_iter(found.anchors.iter().map(|id| id.to_string()));
        let names = outline::element_names(&html).filter(|name| !known.contains(name));
        found.anchors.extend(BTreeSet::from_iter(names).into_iter().map(Cow::Owned));
    }
    let computed_ids = found.anchors.iter().filter_map(|id| {
        let before = id.split_once(syntax::COMPUTED)?.0.to_owned();
        let after = id.rsplit_once(syntax::COMPUTED)?.1.to_owned();
        Some(AnchorPattern::Around { before, after })
    });
    markdown.anchor_patterns.extend(computed_ids);
    found.ignored = in_html.ignored.into_iter().map(restore).collect();
    found.inert = read.unused.into_iter().chain(in_html.inert).map(restore).collect();

    let shown = read.links.into_iter().filter(|link| !covers(&comments, link.span.start));
    let files =
        notes.files.into_iter().map(|(span, role)| Link { role, ..Link::bare(text, &text[span]) });
    let in_front_matter = match dialect.templates {
        Templates::VitePress => syntax::vitepress::home_page_links(text),
        _ => Vec::new(),
    };
    markdown.forms.extend(in_front_matter.iter().map(|link| (link.span.clone(), Form::Component)));
    for mut link in shown.chain(in_html.links).map(restore).chain(files).chain(in_front_matter) {
        if link.href == NOTED {
            continue;
        }
        if dialect.templates == Templates::Hugo {
            syntax::shortcodes::join_fragment(&mut link);
        }
        let span = link.span.clone();
        let is_off = covers(&switched_off, span.start);
        let link = if !is_computed(&link.href) {
            link
        } else if let Some((link, form)) = liquid::constant_link(text, &link, dialect) {
            markdown.forms.push((span, form));
            link
        } else {
            markdown.computed.extend((!is_off).then_some(span));
            if !is_off && dialect.templates == Templates::Jekyll {
                markdown.with_expressions.push(link);
            }
            continue;
        };
        if is_off { &mut found.ignored } else { &mut found.links }.push(link);
    }
    for links in [&mut found.links, &mut found.ignored, &mut found.inert] {
        links.sort_by_key(|link| link.span.start);
    }
    markdown.file_uses.sort_by_key(|&(start, _)| start);
    markdown.forms.sort_by_key(|(span, _)| span.start);
    markdown.layouts = (read.layouts.into_iter())
        .map(|(span, layout)| (prepared.original(span).start, layout))
        .collect();
    markdown.layouts.sort_by_key(|&(start, _)| start);
    markdown.malformed = (read.malformed.into_iter())
        .filter(|link| !covers(&comments, link.span.start))
        .map(|link| MalformedLink { span: prepared.original(link.span.clone()), ..link })
        .filter(|link| !covers(&switched_off, link.span.start))
        .collect();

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
    if dialect.templates == Templates::Hugo {
        syntax::shortcodes::drop_links_in_examples(&mut markdown);
    }
    Ok(markdown)
}

/// Empty for a notebook, and for a file that cannot be checked.
pub(super) fn placed_anchors(text: &str, dialect: &Dialect) -> Vec<PlacedAnchor> {
    let (prepared, _) = PreparedText::new(text, dialect);
    if dialect.notebook || nesting::check(&prepared.text).is_err() {
        return Vec::new();
    }
    let read = events::read(&prepared.text, dialect);
    let headings = read.headings.iter().map(|it| (it.level, prepared.original(it.span.clone())));
    let sections = HeadingSection::under_each(&Vec::from_iter(headings), text.len());

    let mut anchors = Vec::new();
    for (number, name) in heading::numbered_anchors(&read.headings, &read.ids, dialect) {
        let section = sections[number].clone();
        anchors.push(PlacedAnchor { name, span: section.heading.clone(), section: Some(section) });
    }
    let in_html = outline::placed_anchors(&raw_html::alone(&prepared.text, &read.html, dialect));
    for (name, span) in read.ids.into_iter().chain(in_html.into_iter().map(|it| (it.name, it.span)))
    {
        let span = prepared.original(span);
        let next = sections.partition_point(|section| section.heading.end <= span.start);
        let section = sections.get(next).filter(|section| section.heading.start <= span.start);
        anchors.push(PlacedAnchor { name, span, section: section.cloned() });
    }
    anchors.sort_by_key(|anchor| anchor.span.start);
    let mut seen = foldhash::HashSet::default();
    anchors.retain(|anchor| !anchor.name.is_empty() && seen.insert(anchor.name.clone()));
    anchors
}

/// Whether one of the spans, which are in order and apart, holds the offset.
fn covers(spans: &[Range<usize>], offset: usize) -> bool {
    let next = spans.partition_point(|span| span.end <= offset);
    spans.get(next).is_some_and(|span| span.start <= offset)
}

fn is_computed(href: &str) -> bool {
    has_computed_part(href)
        || (!href.is_ascii() && href.contains(NOTED))
        || (href.contains('{') && ["{{", "{%", "${"].iter().any(|opener| href.contains(opener)))
}
