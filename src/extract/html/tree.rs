//! The authority on what a page means: html5ever builds the tree, and the collector walks it.

use std::borrow::Cow;

use html5ever::ns;
use markup5ever_rcdom::{Handle, NodeData};

use super::elements::{Collector, is_keyword};
use super::names::{Attribute, Element, Namespace};
use super::tag::Attributes;
use super::tokens;
use crate::extract::escapes::Syntax;
use crate::extract::link::Value;

pub(super) fn parse(document: &str) -> Result<Collector<'_>, String> {
    let root = tokens::build_tree(document)?;
    let mut collector = Collector::new(document);
    // A stack of our own, since a deep tree would overflow the thread's.
    let mut pending: Vec<(Handle, bool)> = vec![(root.clone(), false)];
    while let Some((node, in_shadow_tree)) = pending.pop() {
        pending.extend(node.children.borrow().iter().rev().map(|n| (n.clone(), in_shadow_tree)));
        let NodeData::Element { name, attrs, template_contents, .. } = &node.data else { continue };
        let namespace = match name.ns {
            ns!(svg) => Namespace::Svg,
            ns!(mathml) => Namespace::MathMl,
            _ => Namespace::Html,
        };
        let element = Element::from_any_case(name.local.as_bytes());
        let attributes = Parsed { document, list: &attrs.borrow() };
        collector.in_shadow_tree = in_shadow_tree;
        collector.element(namespace, element, &attributes);

        if let Some(start) = tokens::style_start(attributes.list)
            && attributes.get(Attribute::Ignore).is_none()
        {
            match namespace {
                Namespace::Html => collector.raw_style(start.offset),
                Namespace::Svg if !start.self_closing => collector.xml_style(start.offset),
                Namespace::Svg | Namespace::MathMl => {}
            }
        }
        let mode = || attributes.get(Attribute::ShadowRootMode);
        if is_keyword(mode(), "open") || is_keyword(mode(), "closed") {
            pending.extend(template_contents.borrow().clone().map(|content| (content, true)));
        }
    }
    Ok(collector)
}

struct Parsed<'a, 'node> {
    document: &'a str,
    list: &'node [html5ever::Attribute],
}

impl<'a> Attributes<'a> for Parsed<'a, '_> {
    fn get(&self, wanted: Attribute) -> Option<Value<'a>> {
        let found = self.list.iter().find(|attribute| {
            wanted
                == match (&attribute.name.ns, attribute.name.local.as_bytes()) {
                    (&ns!(xlink), b"href") => Attribute::XlinkHref,
                    (&ns!(), name) => Attribute::from_lowercase(name),
                    _ => Attribute::Other,
                }
        })?;
        let (span, text) = tokens::split_place(&found.value);
        let raw = &self.document[span.clone()];
        let text = if raw == text { Cow::Borrowed(raw) } else { Cow::Owned(text.to_owned()) };
        Some(Value::new(self.document, span, text, Syntax::Markup))
    }
}
