//! The labels of references and definitions, for a page that is put together from several files.

use std::ops::Range;

use pulldown_cmark::{BrokenLink, Options, Parser};

use super::dialect::Dialect;
use super::nesting;
use super::prepared::PreparedText;

/// Each label is in lower case, and comes with the span of its reference or definition.
#[derive(Default)]
pub(crate) struct ReferenceLabels {
    /// Those of the references that the file itself does not define.
    pub wanted: Vec<(String, Range<usize>)>,
    pub defined: Vec<(String, Range<usize>)>,
}

pub(crate) fn reference_labels(text: &str, dialect: &Dialect) -> ReferenceLabels {
    let (prepared, _) = PreparedText::new(text, dialect);
    if nesting::check(&prepared.text).is_err() {
        return ReferenceLabels::default();
    }
    let mut wanted = Vec::new();
    let mut parser = Parser::new_with_broken_link_callback(
        &prepared.text,
        Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES,
        Some(|link: BrokenLink<'_>| {
            wanted.push((link.reference.to_lowercase(), prepared.original(link.span)));
            None
        }),
    );
    parser.by_ref().for_each(drop);
    let defined = (parser.reference_definitions().iter())
        .map(|(label, it)| (label.to_lowercase(), prepared.original(it.span.clone())))
        .collect();
    drop(parser);
    ReferenceLabels { wanted, defined }
}
