//! HTML pages. html5ever is the authority on what a page means. A faster scanner reads the pages
//! that it is sure of, and both hand their elements to one collector.

pub(super) mod attributes;
pub(super) mod charset;
pub(super) mod collector;
mod construction;
mod content;
pub(super) mod elements;
mod frequent;
mod includes;
mod metered_dom;
pub(super) mod names;
pub(super) mod outline;
pub(super) mod pieces;
pub(crate) mod refresh;
mod relations;
mod scanner;
mod scripts;
mod srcdoc;
pub(crate) mod srcset;
pub(super) mod tag;
#[cfg(test)]
mod tests;
mod tokens;
mod tree;

use self::collector::LinkCollector;
use super::{Extracted, Parser, ParserUsed};

/// What a page hands down to the pages in its `srcdoc` attributes.
#[derive(Clone, Copy)]
pub(super) struct InheritedSettings {
    pub parser: Parser,
    /// How many `srcdoc` frames are around the page.
    pub frames: u8,
}

pub(super) fn parse(text: &str, parser: Parser) -> Result<(Extracted<'_>, ParserUsed), String> {
    let (page, reader) = collect(text, InheritedSettings { parser, frames: 0 })?;
    Ok((page.finish()?, reader))
}

pub(super) fn parse_with_includes(
    text: &str,
    parser: Parser,
) -> Result<(Extracted<'_>, ParserUsed), String> {
    let (mut page, reader) = collect(text, InheritedSettings { parser, frames: 0 })?;
    page.zone = collector::Zone::Checked;
    includes::collect(&mut page);
    Ok((page.finish()?, reader))
}

fn collect(
    text: &str,
    inherited: InheritedSettings,
) -> Result<(LinkCollector<'_>, ParserUsed), String> {
    let scanned = match inherited.parser {
        Parser::Auto => scanner::scan(LinkCollector::new(text, inherited)),
        Parser::Html5ever => Err("--parser html5ever"),
    };
    match scanned {
        Ok(page) => Ok((page, ParserUsed::Scanner)),
        Err(reason) => {
            Ok((tree::parse(LinkCollector::new(text, inherited))?, ParserUsed::Html5ever(reason)))
        }
    }
}
