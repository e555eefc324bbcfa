//! XHTML pages and SVG files, which browsers read as XML.

use super::walk::Elements;
use crate::extract::html::elements::Collector;
use crate::extract::html::names::{Attribute, Element, Namespace};
use crate::extract::html::tag::Spans;
use crate::extract::link::Extracted;

pub(in crate::extract) fn parse(document: &str) -> Result<Extracted<'_>, String> {
    let mut elements = Elements::new(document);
    let mut collector = Collector::new(document);
    let mut spans = Spans::default();
    // For each open element: the namespace of its children, and whether they are inert.
    let mut open: Vec<(Namespace, bool)> = Vec::new();
    while let Some(start) = elements.next()? {
        open.truncate(start.depth);
        let (inherited, inert) = open.last().copied().unwrap_or((Namespace::Html, false));
        let element = Element::from_any_case(start.name.as_bytes());
        let namespace = match element {
            Element::Svg => Namespace::Svg,
            Element::Math => Namespace::MathMl,
            _ => inherited,
        };
        let inner = if start.name == "foreignObject" { Namespace::Html } else { namespace };
        open.push((inner, inert || element == Element::Template));
        if inert {
            continue;
        }
        spans.clear();
        for (name, value) in start.attributes {
            spans.insert(Attribute::from_lowercase(name.as_bytes()), value);
        }
        collector.element(namespace, element, &(document, &spans));
        if let (Element::Style, Some(content)) = (element, start.content)
            && spans.get(Attribute::Ignore).is_none()
        {
            collector.xml_style(content);
        }
    }
    elements.finish(collector.finish()?)
}
