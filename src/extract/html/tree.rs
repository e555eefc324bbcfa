//! The authority on what a page means: html5ever builds the tree, and the collector walks it.

use std::borrow::Cow;

use foldhash::HashSet;
use html5ever::ns;
use markup5ever_rcdom::{Handle, NodeData};

use super::attributes::ElementAttributes;
use super::collector::{LinkCollector, Zone};
use super::elements;
use super::names::{Attribute, Element, Namespace};
use super::tokens;
use crate::extract::escapes::Syntax;
use crate::extract::link::Excerpt;

pub(super) fn parse(mut page: LinkCollector<'_>) -> Result<LinkCollector<'_>, String> {
    let document = page.document;
    let tokens::ParsedTree { root, switches } = tokens::build_tree(document)?;
    page.switches = switches;
    // Each node with its zone, and whether it is in a shadow tree. This is a stack of our own,
    // since a deep tree would overflow the thread's.
    let mut pending: Vec<(Handle, Zone, bool)> = vec![(root.clone(), Zone::Checked, false)];
    let mut collected = HashSet::default();
    while let Some((node, zone, in_shadow_tree)) = pending.pop() {
        let mut inner_zone = zone;
        let mut content = None;
        if let NodeData::Element { name, attrs, template_contents, .. } = &node.data {
            let namespace = match name.ns {
                ns!(svg) => Namespace::Svg,
                ns!(mathml) => Namespace::MathMl,
                _ => Namespace::Html,
            };
            let element = Element::from_any_case(name.local.as_bytes());
            let attributes = ParsedAttributes { document, list: &attrs.borrow() };
            (page.zone, page.in_shadow_tree) = (zone, in_shadow_tree);
            if tokens::tag_name(attributes.list).is_none_or(|place| collected.insert(place)) {
                elements::collect(&mut page, namespace, element, &attributes);
            }
            inner_zone = elements::inner_zone(zone, &attributes);

            let is_shadow_root = ["open", "closed"]
                .iter()
                .any(|mode| attributes.is(Attribute::ShadowRootMode, mode));
            let content_zone = if is_shadow_root { inner_zone } else { Zone::Inert };
            content =
                template_contents.borrow().clone().map(|root| (root, content_zone, is_shadow_root));
        }
        let children = node.children.borrow();
        pending
            .extend(children.iter().rev().map(|child| (child.clone(), inner_zone, in_shadow_tree)));
        pending.extend(content);
    }
    Ok(page)
}

struct ParsedAttributes<'a, 'node> {
    document: &'a str,
    list: &'node [html5ever::Attribute],
}

impl<'a> ElementAttributes<'a> for ParsedAttributes<'a, '_> {
    fn get(&self, wanted: Attribute) -> Option<Excerpt<'a>> {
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
        Some(Excerpt::new(self.document, span, text, Syntax::Markup))
    }

    fn has(&self, name: Attribute) -> bool {
        match name {
            Attribute::ForScripts => tokens::tag_name(self.list).is_some(),
            _ => self.get(name).is_some(),
        }
    }

    fn tag_name(&self) -> usize {
        tokens::tag_name(self.list).unwrap_or(self.document.len())
    }
}
