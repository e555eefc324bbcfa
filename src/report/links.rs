//! `--list-links`: a line for each link, as text or as JSON.

use std::io::{self, Write};

use serde::Serialize;

use super::escape::{self, harmless};
use crate::model::ListedLink;

#[derive(Serialize)]
struct JsonLink<'a> {
    file: &'a str,
    line: usize,
    column: usize,
    href: &'a str,
    url: Option<&'a str>,
}

pub(crate) fn write_text(out: &mut dyn Write, path: &str, link: &ListedLink) -> io::Result<()> {
    let ListedLink { position, href, url } = link;
    let url = url.as_deref().unwrap_or("(invalid)");
    writeln!(
        out,
        "{}:{}:{}\t{}\t{}",
        harmless(path),
        position.line,
        position.column,
        harmless(href),
        harmless(url)
    )
}

pub(crate) fn write_json(out: &mut dyn Write, file: &str, link: &ListedLink) -> io::Result<()> {
    let ListedLink { position, href, url } = link;
    escape::json(
        out,
        &JsonLink { file, line: position.line, column: position.column, href, url: url.as_deref() },
    )?;
    writeln!(out)
}
