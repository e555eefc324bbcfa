//! Finds the links in a source file, by the grammar of its language.
//!
//! A mention proves nothing by itself: it counts only when it matches a broken link of the built
//! site.

mod asciidoc;
mod components;
pub(crate) mod data;
mod html;
mod markdown;
mod markup_in_values;
mod mention;
mod own_addresses;
mod path_words;
mod program;
mod prose;
mod restructured;
mod style;
mod template;

use self::data::DataPurpose;
pub(crate) use self::markup_in_values::links_in_values;
pub(crate) use self::mention::{Mention, MentionForm, MentionKind};
pub(crate) use self::own_addresses::own_addresses;
pub(crate) use self::path_words::{PathWord, path_words};
pub(crate) use self::prose::ProseFinder;
use crate::extract::config::{self, Config, Notation};
use crate::model::Format;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SourceLanguage {
    Markdown,
    Mdx,
    Restructured,
    AsciiDoc,
    /// With or without template tags.
    Html,
    /// Astro, Svelte or Vue.
    Component,
    /// A feed, a sitemap or an SVG image.
    Xml(Format),
    Css,
    /// Sass or Less.
    Sass,
    Data(Notation),
    /// With JSX and types too.
    JavaScript,
    /// A program that we have no parser for.
    Program,
    /// It can be a source only as a whole, by being copied.
    Text,
}

impl SourceLanguage {
    pub(crate) fn is_prose(self) -> bool {
        matches!(self, Self::Markdown | Self::Mdx | Self::Restructured | Self::AsciiDoc)
    }

    /// `None` for a file that cannot be the source of a link.
    pub(crate) fn of(name: &str) -> Option<Self> {
        Some(match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "md" | "markdown" | "mdown" | "mkd" | "qmd" | "rmd" => Self::Markdown,
            "mdx" => Self::Mdx,
            "rst" => Self::Restructured,
            "adoc" | "asciidoc" => Self::AsciiDoc,
            "html" | "htm" | "xhtml" | "shtml" | "njk" | "liquid" | "j2" | "jinja" | "jinja2"
            | "hbs" | "tera" | "ejs" | "erb" | "gohtml" | "twig" => Self::Html,
            "astro" | "vue" | "svelte" => Self::Component,
            "xml" | "rss" | "atom" => Self::Xml(Format::Xml),
            "svg" => Self::Xml(Format::Svg),
            "css" => Self::Css,
            "scss" | "sass" | "less" => Self::Sass,
            "yml" | "yaml" => Self::Data(Notation::Yaml),
            "toml" => Self::Data(Notation::Toml),
            "json" | "webmanifest" => Self::Data(Notation::Json),
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "tsx" => Self::JavaScript,
            "py" | "pug" => Self::Program,
            "txt" => Self::Text,
            _ => return None,
        })
    }
}

/// The mentions in the file called `name`, in the order in which they are written.
pub(crate) fn mentions(name: &str, text: &str, language: SourceLanguage) -> Vec<Mention> {
    let body = config::body_start(text);
    let mut mentions = match language {
        SourceLanguage::Data(_) => {
            let config = Config::parse(name.as_ref(), text).unwrap_or_default();
            return data::mentions(text, &config, DataPurpose::of_file(name));
        }
        SourceLanguage::Text => return Vec::new(),
        SourceLanguage::Markdown => markdown::mentions(text, body),
        SourceLanguage::Mdx => markdown::mdx_mentions(text, body),
        SourceLanguage::Restructured => restructured::mentions(text, body),
        SourceLanguage::AsciiDoc => asciidoc::mentions(text, body),
        SourceLanguage::Html => html::mentions(text, body, Format::Html),
        SourceLanguage::Xml(format) => html::mentions(text, body, format),
        SourceLanguage::Component => components::file_mentions(text),
        SourceLanguage::Css => html::mentions(text, body, Format::Css),
        SourceLanguage::Sass => style::sass_mentions(text, body),
        SourceLanguage::JavaScript => program::javascript_mentions(name, text),
        SourceLanguage::Program => program::strings(text),
    };
    mentions.extend(data::front_matter_mentions(text));
    // Where two readers find the same text, the one that is surer of it counts.
    mentions.sort_by_key(|mention| (mention.span.start, mention.kind));
    mentions.dedup_by_key(|mention| mention.span.start);
    mentions
}

/// Each mention as its link, after a word for its kind and form where it is no plain link.
#[cfg(test)]
fn found(name: &str, text: &str) -> Vec<String> {
    let describe = |mention: Mention| {
        let written = crate::extract::characters(&text[mention.span.clone()], mention.syntax);
        assert_eq!(String::from_iter(written.map(|(c, _)| c)), mention.href);
        match (mention.kind, mention.form) {
            (MentionKind::Link, MentionForm::Literal) => mention.link(),
            (MentionKind::Link, form) => format!("{form:?} {}", mention.link()),
            (kind, _) => format!("{kind:?} {}", mention.link()),
        }
    };
    let read = |text| mentions(name, text, SourceLanguage::of(name).unwrap());
    let with_crlf = text.replace('\n', "\r\n");
    let links = |text| Vec::from_iter(read(text).iter().map(Mention::link));
    assert_eq!(links(&with_crlf), links(text), "CRLF makes a difference");
    read(text).into_iter().map(describe).collect()
}
