//! A file's text to its links, anchors and base, with byte spans.

mod anchor;
pub(crate) mod config;
mod css;
pub(crate) mod data;
mod encoding;
mod escapes;
mod hint;
mod html;
mod json;
mod jsx;
pub(crate) mod languages;
mod link;
pub(crate) mod markdown;
mod project_files;
pub(crate) mod python;
pub(crate) mod quoted;
pub(crate) mod restructured;
mod robots;
mod script;
mod search;
mod spans;
mod template;
pub(crate) mod text;
mod xml;

pub(crate) use self::anchor::{PlacedAnchor, heading_anchors, placed_anchors};
pub(crate) use self::encoding::{Decoded, declares_encoding, decode};
pub(crate) use self::escapes::{Syntax, characters};
pub(crate) use self::html::outline::is_whole_page;
#[cfg(any(test, fuzzing))]
pub(crate) use self::html::{refresh, srcset};
pub(crate) use self::json::{json_link, json_objects};
pub(crate) use self::link::{Extracted, Link, Role};
pub(crate) use self::search::position;
pub(crate) use self::xml::feed::{is_feed, root_name};
use crate::model::Format;
pub(crate) use crate::model::Parser;

/// What read a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ParserUsed {
    Scanner,
    /// With the reason why the scanner did not.
    Html5ever(&'static str),
    NotHtml,
}

/// The error says why the file cannot be checked.
pub(crate) fn extract(
    text: &str,
    format: Format,
    parser: Parser,
) -> Result<(Extracted<'_>, ParserUsed), String> {
    let found = match format {
        Format::Html => return html::parse(text, parser),
        Format::Shtml => return html::parse_with_includes(text, parser),
        Format::Xhtml => xml::xhtml::page(text, parser)?,
        Format::Svg => xml::xhtml::svg(text, parser),
        Format::Xml | Format::GzipXml => xml::feed::parse(text)?,
        Format::Manifest => json::manifest::parse(text)?,
        Format::Script => script::parse(text)?,
        Format::Robots => robots::parse(text),
        Format::Css => {
            let mut found = Extracted::default();
            css::collect(&link::Excerpt::plain(text, 0..text.len()), &mut found.links)?;
            found
        }
        Format::Llms => {
            // Nothing renders it, so it has no anchors for a fragment to be judged by.
            let mut found = markdown::parse(text, &markdown::Dialect::default(), parser)?.found;
            found.links.retain(|link| !link.href.starts_with('#'));
            found
        }
        Format::Markdown | Format::Other => Extracted::default(),
    };
    Ok((found, ParserUsed::NotHtml))
}
