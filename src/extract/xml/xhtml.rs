//! XHTML pages and SVG files, which browsers read as XML.

use super::walk::XmlElements;
use crate::extract::Parser;
use crate::extract::html::InheritedSettings;
use crate::extract::html::attributes::AttributeSpans;
use crate::extract::html::collector::{LinkCollector, Zone};
use crate::extract::html::elements;
use crate::extract::html::names::{Attribute, Element, Namespace};
use crate::extract::link::{Extracted, Link, Role};

pub(in crate::extract) fn page(document: &str, parser: Parser) -> Result<Extracted<'_>, String> {
    let mut found = svg(document, parser);
    found.unread.take().map_or(Ok(found), Err)
}

/// An SVG file that cannot be read is at worst a picture that does not show, so it is no error.
/// It keeps the anchors up to the fault, and has no links.
pub(in crate::extract) fn svg(document: &str, parser: Parser) -> Extracted<'_> {
    let mut xml = XmlElements::new(document);
    let mut page = LinkCollector::new(document, InheritedSettings { parser, frames: 0 });
    page.is_xml = true;
    let walked = walk(&mut xml, &mut page);
    page.switches = std::mem::take(&mut xml.switches);
    page.zone = Zone::Checked;
    for href in std::mem::take(&mut xml.style_sheets) {
        page.link(Link::in_markup(document, href, Role::Style));
    }
    let anchors = std::mem::take(&mut page.found.anchors);
    match walked.and_then(|()| xml.finish(page.finish()?)) {
        Ok(found) => Extracted { anchors, ..found },
        Err(cause) => Extracted { anchors, unread: Some(cause), ..Extracted::default() },
    }
}

fn walk<'a>(xml: &mut XmlElements<'a>, page: &mut LinkCollector<'a>) -> Result<(), String> {
    let mut spans = AttributeSpans::default();
    // For each open element: the namespace and the zone of its children.
    let mut open: Vec<(Namespace, Zone)> = Vec::new();
    while let Some(start) = xml.next()? {
        open.truncate(start.depth);
        let (inherited, zone) = open.last().copied().unwrap_or((Namespace::Html, Zone::Checked));
        let element = Element::from_any_case(start.name.as_bytes());
        let namespace = match element {
            Element::Svg => Namespace::Svg,
            Element::Math => Namespace::MathMl,
            _ => inherited,
        };
        spans.start_tag(start.offset);
        for (name, value) in start.attributes {
            // Programs that write SVG often give XLink a prefix of their own, such as `ns1`.
            let name = if name.ends_with(":href") { "xlink:href" } else { name };
            spans.insert(
                Attribute::from_lowercase(name.as_bytes()).or_handler(name.as_bytes()),
                value,
            );
        }
        let attributes = (page.document, &spans);
        page.zone = zone;
        elements::collect(page, namespace, element, &attributes);
        open.push(match (start.name, element) {
            (_, Element::Template) => (namespace, Zone::Inert),
            ("foreignObject", _) => (Namespace::Html, elements::inner_zone(zone, &attributes)),
            _ => (namespace, elements::inner_zone(zone, &attributes)),
        });
    }
    Ok(())
}
