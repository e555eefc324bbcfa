//! HTML pages. html5ever is the authority on what a page means. A faster scanner reads the pages
//! that it is sure of, and both hand their elements to one collector.

pub(super) mod charset;
pub(super) mod elements;
mod metered_dom;
pub(super) mod names;
pub(super) mod outline;
mod pieces;
pub(crate) mod refresh;
mod scanner;
pub(crate) mod srcset;
pub(super) mod tag;
mod tokens;
mod tree;

use super::{Extracted, Parser, Reader};

pub(super) fn parse(text: &str, parser: Parser) -> Result<(Extracted<'_>, Reader), String> {
    let scanned = match parser {
        Parser::Auto => scanner::scan(text),
        Parser::Html5ever => Err("--parser html5ever"),
    };
    match scanned {
        Ok(collector) => Ok((collector.finish()?, Reader::Scanner)),
        Err(reason) => Ok((tree::parse(text)?.finish()?, Reader::Html5ever(reason))),
    }
}
