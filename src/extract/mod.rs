//! A file's text to its links, anchors and base, with byte spans.

mod css;
pub(crate) mod data;
mod elements;
mod encoding;
mod escapes;
mod feed;
mod link;
mod manifest;
pub(crate) mod markdown;
mod metered_dom;
mod names;
pub(crate) mod refresh;
mod scanner;
mod search;
pub(crate) mod srcset;
mod tag;
mod tokens;
mod tree;
mod xhtml;
mod xml;

pub(crate) use self::encoding::{Decoded, decode};
pub(crate) use self::escapes::{Syntax, characters};
pub(crate) use self::feed::{is_feed, root_name};
pub(crate) use self::link::{Extracted, Link, Mapping, Role};
pub(crate) use self::manifest::{json_link, json_objects};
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
        Format::Html => return html(text, parser),
        Format::Xhtml | Format::Svg => xhtml::parse(text)?,
        Format::Xml => feed::parse(text)?,
        Format::Manifest => manifest::parse(text)?,
        Format::Css => {
            let mut found = Extracted::default();
            css::collect(&link::Value::plain(text, 0..text.len()), &mut found.links)?;
            found
        }
        Format::Markdown | Format::Script | Format::Other => Extracted::default(),
    };
    Ok((found, Reader::NotHtml))
}

fn html(text: &str, parser: Parser) -> Result<(Extracted<'_>, Reader), String> {
    let scanned = match parser {
        Parser::Auto => scanner::scan(text),
        Parser::Html5ever => Err("--parser html5ever"),
    };
    match scanned {
        Ok(collector) => Ok((collector.finish()?, Reader::Scanner)),
        Err(reason) => Ok((tree::parse(text)?.finish()?, Reader::Html5ever(reason))),
    }
}
