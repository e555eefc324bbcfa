//! The formats that are XML: sitemaps and feeds, XHTML and SVG.

pub(super) mod feed;
mod walk;
pub(super) mod xhtml;
