//! What differs between renderers in reading one file.

use super::slug::Slugs;

/// Which syntax is on, and how a heading becomes an anchor. The default is GitHub's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Dialect {
    pub slugs: Slugs,
    pub heading_attributes: HeadingAttributes,
    /// `{#id}` or `{: #id}` gives an id to a paragraph, a link or an image.
    pub attribute_lists: bool,
    /// `:smile:` is drawn as a picture, and is then no part of an anchor.
    pub emoji_codes: bool,
    /// `https://…` in running text is a link.
    pub bare_urls: bool,
    /// `<script>`, `<iframe>` and their kin do nothing.
    pub filters_html: bool,
    /// `!!! note`, `??? note`, `=== "Tab"` and `: definition` hold indented Markdown.
    pub indented_blocks: bool,
    /// `::: tip` opens a block.
    pub colon_blocks: bool,
    /// From before CommonMark: a destination may hold spaces, and `<div markdown>` holds Markdown.
    pub classic: bool,
    pub mdx: bool,
    /// A plugin may resolve a reference that has no definition.
    pub resolves_references: bool,
    pub templates: Templates,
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
    /// Any with `{{ }}` and `{% %}`, such as Jinja or Hugo's shortcodes.
    Braces,
    /// `{{#include path}}`.
    MdBook,
    /// `<!--@include: path-->` and `<<< path`.
    VitePress,
}

impl Dialect {
    const COMMONMARK: Self = Self {
        slugs: Slugs::Github,
        heading_attributes: HeadingAttributes::None,
        attribute_lists: false,
        emoji_codes: false,
        bare_urls: false,
        filters_html: false,
        indented_blocks: false,
        colon_blocks: false,
        classic: false,
        mdx: false,
        resolves_references: false,
        templates: Templates::None,
    };

    pub(crate) const GITHUB: Self =
        Self { bare_urls: true, filters_html: true, ..Self::COMMONMARK };

    /// With no extension turned on.
    pub(crate) const MKDOCS: Self =
        Self { slugs: Slugs::Python, classic: true, ..Self::COMMONMARK };

    pub(crate) const MDBOOK: Self = Self {
        slugs: Slugs::MdBook,
        heading_attributes: HeadingAttributes::Any,
        templates: Templates::MdBook,
        ..Self::COMMONMARK
    };

    pub(crate) const DOCUSAURUS: Self = Self {
        slugs: Slugs::Docusaurus,
        heading_attributes: HeadingAttributes::Id,
        bare_urls: true,
        colon_blocks: true,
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
        templates: Templates::VitePress,
        ..Self::COMMONMARK
    };

    pub(crate) const JEKYLL: Self = Self {
        slugs: Slugs::Kramdown,
        heading_attributes: HeadingAttributes::Id,
        attribute_lists: true,
        indented_blocks: true,
        classic: true,
        templates: Templates::Jekyll,
        ..Self::COMMONMARK
    };

    /// For a file whose generator is unknown: all syntax that cannot be taken for something else.
    pub(crate) const ANY: Self = Self {
        heading_attributes: HeadingAttributes::Any,
        attribute_lists: true,
        bare_urls: true,
        indented_blocks: true,
        colon_blocks: true,
        templates: Templates::Braces,
        ..Self::COMMONMARK
    };
}

impl Default for Dialect {
    fn default() -> Self {
        Self::GITHUB
    }
}
