//! A file's text to its links, anchors and base, with byte spans.

mod css;
pub(crate) mod data;
mod encoding;
mod escapes;
mod html;
mod link;
mod manifest;
pub(crate) mod markdown;
mod search;
mod xml;

pub(crate) use self::encoding::{Decoded, declares_encoding, decode};
pub(crate) use self::escapes::{Syntax, characters};
pub(crate) use self::html::outline::{heading_anchors, is_whole_page};
#[cfg(any(test, fuzzing))]
pub(crate) use self::html::refresh;
pub(crate) use self::html::srcset;
pub(crate) use self::link::{Extracted, Link, Mapping, Role};
pub(crate) use self::manifest::{json_link, json_objects};
pub(crate) use self::xml::feed::{is_feed, root_name};
use crate::model::Format;
pub(crate) use crate::model::Parser;

/// What read a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reader {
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
) -> Result<(Extracted<'_>, Reader), String> {
    let found = match format {
        Format::Html | Format::Shtml => return html::parse(text, parser),
        Format::Xhtml | Format::Svg => xml::xhtml::parse(text)?,
        Format::Xml | Format::GzipXml => xml::feed::parse(text)?,
        Format::Manifest => manifest::parse(text)?,
        Format::Css => {
            let mut found = Extracted::default();
            css::collect(&link::Value::plain(text, 0..text.len()), &mut found.links)?;
            found
        }
        Format::Markdown | Format::Script | Format::Llms | Format::Robots | Format::Other => {
            Extracted::default()
        }
    };
    Ok((found, Reader::NotHtml))
}
