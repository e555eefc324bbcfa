//! The little that the scanner knows of tree construction.

use super::names::Element;
use super::relations::lowercase;

/// The open elements that decide whether a browser keeps a start tag. Where we cannot be sure,
/// the state is the one that makes the scanner decline.
#[derive(Default)]
pub(super) struct OpenElements {
    html: bool,
    body: bool,
    form: bool,
    select: bool,
    /// Tables that are surely open.
    tables: usize,
    /// Surely in a cell or caption, where a `<table>` nests and does not close the open one.
    cell: bool,
}

impl OpenElements {
    /// Whether the element surely enters the tree with its attributes.
    pub(super) fn start(&mut self, element: Element) -> bool {
        match element {
            Element::Html => !std::mem::replace(&mut self.html, true),
            Element::Body => !std::mem::replace(&mut self.body, true),
            Element::Form => !std::mem::replace(&mut self.form, true),
            Element::Select => !std::mem::replace(&mut self.select, true),
            Element::Head | Element::Noscript | Element::Frame => false,
            Element::Table => {
                self.tables += (self.tables == 0 || self.cell) as usize;
                self.cell = false;
                true
            }
            Element::Cell | Element::Caption | Element::Rows | Element::Column => {
                self.cell = matches!(element, Element::Cell | Element::Caption);
                self.tables > 0
            }
            _ => true,
        }
    }

    /// Whether [`Self::start`] could say no, or depends on the element.
    pub(super) fn decides_on(element: Element) -> bool {
        use Element::{Body, Caption, Cell, Column, Form, Frame, Head, Html, Rows, Select, Table};
        matches!(
            element,
            Html | Head | Body | Form | Select | Frame | Table | Cell | Caption | Rows | Column
        )
    }

    pub(super) fn end(&mut self, element: Element) {
        match element {
            Element::Form => self.form = false,
            Element::Select => self.select = false,
            Element::Table => {
                self.tables = self.tables.saturating_sub(1);
                self.cell = self.tables > 0;
            }
            Element::Cell | Element::Caption | Element::Rows => self.cell = false,
            _ => {}
        }
    }
}

/// Whether the HTML start tag closes all open SVG and MathML. `font` does so only with some attributes.
#[rustfmt::skip]
pub(super) fn breaks_out(lowercase: &str) -> bool {
    matches!(
        lowercase,
        "b" | "big" | "blockquote" | "body" | "br" | "center" | "code" | "dd" | "div"
        | "dl" | "dt" | "em" | "embed" | "font" | "h1" | "h2" | "h3" | "h4"
        | "h5" | "h6" | "head" | "hr" | "i" | "img" | "li" | "listing" | "menu"
        | "meta" | "nobr" | "ol" | "p" | "pre" | "ruby" | "s" | "small" | "span"
        | "strike" | "strong" | "sub" | "sup" | "table" | "tt" | "u" | "ul" | "var"
    )
}

/// Whether the children of this SVG or MathML element are HTML.
pub(super) fn is_integration_point(name: &str) -> bool {
    matches!(
        &*lowercase(name),
        "title" | "desc" | "foreignobject" | "mi" | "mo" | "mn" | "ms" | "mtext" | "annotation-xml"
    )
}
