//! What differs between renderers in reading one file.

use super::short_text::ShortText;
use super::slug::Slugs;
use super::syntax::mkdocs::MkDocsSyntax;

/// Which syntax is on, and how a heading becomes an anchor. The default is GitHub's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Dialect {
    pub slugs: Slugs,
    /// The config has a slug function of its own, so `slugs` is only close to it.
    pub has_unknown_slugs: bool,
    /// What stands before each anchor that is made of a heading's text.
    pub anchor_prefix: ShortText,
    pub heading_attributes: HeadingAttributes,
    /// `{#id}` or `{: #id}` gives an id to a paragraph, a link or an image.
    pub attribute_lists: bool,
    /// `:smile:` is drawn as a picture, and is then no part of an anchor.
    pub emoji_codes: bool,
    /// `https://…` in running text is a link.
    pub bare_urls: bool,
    /// Such a URL is a link only if its host has a dot, which `localhost` has not.
    pub bare_urls_need_domain: bool,
    /// `<script>`, `<iframe>` and their kin do nothing.
    pub filters_html: bool,
    /// Raw HTML is left out of the page, with its links and ids.
    pub drops_html: bool,
    /// `!!! note`, `??? note`, `=== "Tab"` and `: definition` hold indented Markdown.
    pub indented_blocks: bool,
    /// `::: tip` opens a block.
    pub colon_blocks: bool,
    /// The `:::` that ends a block also ends a fence that is open in the block.
    pub colons_end_fences: bool,
    /// From before CommonMark: a destination may hold spaces, and `#Title` is a heading.
    pub classic: bool,
    pub html_blocks: HtmlBlocks,
    /// `<code>[a](b)</code>` in a paragraph shows as it is written. Most renderers make a link of it.
    pub has_raw_code_elements: bool,
    /// `[label]: destination` needs no blank line before it.
    pub definitions_end_paragraphs: bool,
    /// Of two definitions with one label, the last is used, and not the first.
    pub last_definition_wins: bool,
    /// Each term of a definition list has an anchor, as a heading has.
    pub term_anchors: bool,
    /// A function of the config makes an anchor of each tab's title.
    pub tab_anchors: bool,
    pub maths: Maths,
    /// The file is a Jupyter notebook, whose Markdown cells are read.
    pub notebook: bool,
    pub mdx: bool,
    /// `## Title [#id]`, and the components of Mintlify, Nextra and Fumadocs.
    pub docs_components: bool,
    /// Tabs, summaries and headings share one count of repeats: after a tab `Go`, a heading `Go` is `go-1`.
    pub numbers_tabs_with_headings: bool,
    pub mkdocs: Option<MkDocsSyntax>,
    /// A plugin may resolve a reference that has no definition.
    pub resolves_references: bool,
    pub templates: Templates,
}

/// Where a block of HTML ends, and whether Markdown is read in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum HtmlBlocks {
    /// At a blank line.
    CommonMark,
    /// At its closing tag. It holds Markdown if it and all around it have the attribute `markdown`.
    Python,
    /// At its closing tag. It holds Markdown if it has the attribute `markdown`.
    Kramdown,
    /// Every element holds Markdown, as with kramdown's `parse_block_html`.
    AllMarkdown,
}

/// Which dollar signs enclose maths, in which there are no links.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Maths {
    None,
    /// Only `$$a$$`.
    DoubleDollars,
    /// `$a$` and `$$a$$`.
    Dollars,
}

impl Maths {
    /// For a renderer that has maths only with a plugin.
    pub(crate) fn dollars_if(has_plugin: bool) -> Self {
        if has_plugin { Self::Dollars } else { Self::None }
    }
}

/// What braces at the end of a heading may hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum HeadingAttributes {
    None,
    /// `{#id}`.
    Id,
    /// `{#id .class key=value}`.
    Any,
}

/// The language that runs over the text before it is read as Markdown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Templates {
    None,
    /// Liquid, with Jekyll's tags and filters.
    Jekyll,
    /// Any with `{{ }}` and `{% %}`, such as Jinja.
    Braces,
    /// `{{< name >}}` and `{{% name %}}`.
    Hugo,
    /// MyST's directives and roles.
    Myst,
    /// `{{#include path}}`.
    MdBook,
    /// `<!--@include: path-->` and `<<< path`.
    VitePress,
    /// `{% hint %}` and `{% include "path" %}`.
    GitBook,
    /// `{{< include path >}}`.
    Quarto,
    /// `':include'` after a destination, and `:id=name` after a heading.
    Docsify,
    /// `[[Page]]`.
    Wiki,
}

impl Dialect {
    const COMMONMARK: Self = Self {
        slugs: Slugs::Github,
        has_unknown_slugs: false,
        anchor_prefix: ShortText::EMPTY,
        heading_attributes: HeadingAttributes::None,
        attribute_lists: false,
        emoji_codes: false,
        bare_urls: false,
        bare_urls_need_domain: false,
        filters_html: false,
        drops_html: false,
        indented_blocks: false,
        colon_blocks: false,
        colons_end_fences: false,
        classic: false,
        html_blocks: HtmlBlocks::CommonMark,
        has_raw_code_elements: false,
        definitions_end_paragraphs: false,
        last_definition_wins: false,
        term_anchors: false,
        tab_anchors: false,
        maths: Maths::None,
        notebook: false,
        mdx: false,
        docs_components: false,
        numbers_tabs_with_headings: false,
        mkdocs: None,
        resolves_references: false,
        templates: Templates::None,
    };

    pub(crate) const GITHUB: Self =
        Self { bare_urls: true, filters_html: true, maths: Maths::Dollars, ..Self::COMMONMARK };

    pub(crate) const NOTEBOOK: Self =
        Self { slugs: Slugs::Jupyter, notebook: true, ..Self::GITHUB };

    /// Quarto and R Markdown.
    pub(crate) const PANDOC: Self = Self {
        slugs: Slugs::Pandoc,
        bare_urls: false,
        classic: true,
        last_definition_wins: true,
        html_blocks: HtmlBlocks::AllMarkdown,
        has_raw_code_elements: false,
        // `[text][Heading]` refers to a heading, and pkgdown resolves `[text][function()]`.
        resolves_references: true,
        ..Self::ANY
    };

    /// With no extension turned on.
    pub(crate) const MKDOCS: Self = Self {
        slugs: Slugs::Python,
        classic: true,
        last_definition_wins: true,
        html_blocks: HtmlBlocks::Python,
        definitions_end_paragraphs: true,
        ..Self::COMMONMARK
    };

    pub(crate) const MDBOOK: Self = Self {
        slugs: Slugs::MdBook,
        heading_attributes: HeadingAttributes::Any,
        term_anchors: true,
        templates: Templates::MdBook,
        ..Self::COMMONMARK
    };

    pub(crate) const DOCUSAURUS: Self = Self {
        slugs: Slugs::Docusaurus,
        heading_attributes: HeadingAttributes::Id,
        bare_urls: true,
        colon_blocks: true,
        colons_end_fences: true,
        mdx: true,
        ..Self::COMMONMARK
    };

    pub(crate) const VITEPRESS: Self = Self {
        slugs: Slugs::VitePress,
        heading_attributes: HeadingAttributes::Any,
        attribute_lists: true,
        emoji_codes: true,
        bare_urls: true,
        colon_blocks: true,
        colons_end_fences: true,
        templates: Templates::VitePress,
        ..Self::COMMONMARK
    };

    pub(crate) const JEKYLL: Self = Self {
        slugs: Slugs::Kramdown,
        heading_attributes: HeadingAttributes::Id,
        attribute_lists: true,
        indented_blocks: true,
        classic: true,
        last_definition_wins: true,
        html_blocks: HtmlBlocks::Kramdown,
        has_raw_code_elements: true,
        maths: Maths::DoubleDollars,
        templates: Templates::Jekyll,
        ..Self::COMMONMARK
    };

    pub(crate) const HUGO: Self = Self {
        slugs: Slugs::Hugo,
        heading_attributes: HeadingAttributes::Any,
        bare_urls: true,
        bare_urls_need_domain: true,
        templates: Templates::Hugo,
        ..Self::COMMONMARK
    };

    pub(crate) const MYST: Self = Self {
        slugs: Slugs::Myst { deepest_slug: 6 },
        templates: Templates::Myst,
        ..Self::COMMONMARK
    };

    /// For a file whose generator is unknown: all syntax that cannot be taken for something else.
    pub(crate) const ANY: Self = Self {
        heading_attributes: HeadingAttributes::Any,
        attribute_lists: true,
        bare_urls: true,
        indented_blocks: true,
        colon_blocks: true,
        maths: Maths::Dollars,
        has_raw_code_elements: true,
        templates: Templates::Braces,
        ..Self::COMMONMARK
    };
}

impl Default for Dialect {
    fn default() -> Self {
        Self::GITHUB
    }
}
