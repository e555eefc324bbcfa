//! Which attributes of which elements are links.

use super::attributes::ElementAttributes;
use super::collector::{LinkCollector, Zone};
use super::names::{Attribute, Element, Namespace};
use super::tag::WrittenAttribute;
use super::{content, refresh, relations, scripts, srcdoc, srcset};
use crate::extract::escapes::unescape_markup;
use crate::extract::link::{Excerpt, Link, Role};

#[derive(Clone, Copy)]
enum AttributeContent {
    /// An `href` or a `src`.
    Required(Role),
    Url(Role),
    Srcset,
    /// Where a form is sent. A function or a rewrite may answer that, so it is not checked.
    Action,
}

fn link_attributes(element: Element) -> &'static [(Attribute, AttributeContent)] {
    use Attribute::{Action, Background, Data, FormAction, Href, Poster, Src, Srcset};
    const SOURCE: (Attribute, AttributeContent) = (Src, AttributeContent::Required(Role::Asset));
    const ASSET: AttributeContent = AttributeContent::Url(Role::Asset);
    match element {
        Element::A | Element::Area => &[(Href, AttributeContent::Required(Role::Click))],
        Element::Img | Element::Source => &[SOURCE, (Srcset, AttributeContent::Srcset)],
        Element::Recording | Element::Embed => &[SOURCE],
        Element::Video => &[SOURCE, (Poster, ASSET)],
        Element::Object => &[(Data, ASSET)],
        Element::Iframe | Element::Frame => &[(Src, AttributeContent::Required(Role::Frame))],
        Element::Body | Element::Table | Element::Rows | Element::Cell => &[(Background, ASSET)],
        Element::Form => &[(Action, AttributeContent::Action)],
        // `<button>` is among the others.
        Element::Input | Element::Other => &[(FormAction, AttributeContent::Action)],
        _ => &[],
    }
}

fn svg_role(element: Element) -> Option<Role> {
    match element {
        Element::A => Some(Role::Click),
        Element::Use => Some(Role::Symbol),
        Element::Image | Element::FilterImage => Some(Role::Asset),
        _ => None,
    }
}

/// The zone of an element's descendants, if the element itself is in `zone`.
pub(in crate::extract) fn inner_zone<'a>(
    zone: Zone,
    attributes: &impl ElementAttributes<'a>,
) -> Zone {
    if attributes.is(Attribute::Ignore, "all") { zone.max(Zone::Ignored) } else { zone }
}

pub(in crate::extract) fn collect<'a>(
    page: &mut LinkCollector<'a>,
    namespace: Namespace,
    element: Element,
    attributes: &impl ElementAttributes<'a>,
) {
    let is_html = namespace == Namespace::Html;
    if page.is_in_page() {
        let before = page.found.anchors.len();
        let anchors = &mut page.found.anchors;
        if let Some(id) = attributes.get(Attribute::Id) {
            anchors.push(id.text);
        }
        // `<a id=x name=x>` is one anchor.
        if is_html
            && element == Element::A
            && let Some(name) = attributes.get(Attribute::Name)
            && !anchors[before..].contains(&name.text)
        {
            anchors.push(name.text);
        }
        if is_html && element == Element::Base && page.found.base.is_none() {
            page.found.base = attributes.get(Attribute::Href).map(|href| href.text);
        }
    }
    let zone = if attributes.has(Attribute::Ignore) { Zone::Ignored } else { Zone::Checked };
    page.within(zone, |page| links(page, namespace, element, attributes));
}

/// The same as [`collect`] for an HTML element in the page that has only `id` and `href`.
#[inline(always)]
pub(super) fn collect_simple(
    page: &mut LinkCollector<'_>,
    element: Element,
    id: Option<WrittenAttribute>,
    href: Option<WrittenAttribute>,
) {
    let document = page.document;
    if let Some(WrittenAttribute { value, is_plain, .. }) = id {
        let id = if is_plain { document[value].into() } else { unescape_markup(document, value) };
        page.found.anchors.push(id);
    }
    if let (Element::A, Some(WrittenAttribute { value, is_plain, .. })) = (element, href) {
        let link = match is_plain {
            true => Link::plain_in_markup(document, value, Role::Click),
            false => Link::in_markup(document, value, Role::Click),
        };
        if link.href.is_empty() {
            page.found.empty.push(link.span.start);
        }
        page.found.links.push(link);
    }
}

fn links<'a>(
    page: &mut LinkCollector<'a>,
    namespace: Namespace,
    element: Element,
    attributes: &impl ElementAttributes<'a>,
) {
    if let Some(style) = attributes.get(Attribute::Style) {
        page.css(&style);
    }
    if attributes.has(Attribute::ForScripts) {
        scripts::attributes(page, element, attributes.tag_name());
    }
    let svg_href =
        || attributes.get(Attribute::Href).or_else(|| attributes.get(Attribute::XlinkHref));
    match (namespace, element) {
        (Namespace::MathMl, _) => {}
        (_, Element::Style) => content::style(page, namespace, attributes.tag_name()),
        (_, Element::Script) => {
            let is_svg = namespace == Namespace::Svg;
            let source = if is_svg { svg_href() } else { attributes.get(Attribute::Src) };
            let kind = scripts::ScriptKind::of(attributes);
            scripts::element(page, kind, source.is_some(), namespace, attributes.tag_name());
            pin(page, source.as_ref(), attributes);
            add(page, source, AttributeContent::Required(kind.role()));
        }
        (Namespace::Svg, _) => {
            if let Some(role) = svg_role(element) {
                add(page, svg_href(), AttributeContent::Url(role));
            }
        }
        (_, Element::Link) => link_element(page, attributes),
        (_, Element::Meta) => meta(page, attributes),
        (_, Element::Iframe) if let Some(markup) = attributes.get(Attribute::Srcdoc) => {
            srcdoc::collect(page, &markup);
            // `srcdoc` wins over `src`.
            let source = attributes.get(Attribute::Src);
            page.within(Zone::Inert, |page| add(page, source, AttributeContent::Url(Role::Frame)));
        }
        _ => {
            if element == Element::Input && attributes.is(Attribute::Type, "image") {
                add(page, attributes.get(Attribute::Src), AttributeContent::Required(Role::Asset));
            }
            for &(name, holds) in link_attributes(element) {
                add(page, attributes.get(name), holds);
            }
        }
    }
}

#[inline(always)]
fn add<'a>(page: &mut LinkCollector<'a>, value: Option<Excerpt<'a>>, holds: AttributeContent) {
    let Some(value) = value else { return };
    match holds {
        AttributeContent::Required(role) => page.required_link(value.whole_link(role)),
        AttributeContent::Url(role) => page.link(value.whole_link(role)),
        AttributeContent::Srcset => {
            for url in srcset::urls(&value.text) {
                page.link(value.link(url, Role::Asset));
            }
        }
        AttributeContent::Action => {
            page.within(Zone::Inert, |page| page.link(value.whole_link(Role::Reference)))
        }
    }
}

fn pin<'a>(
    page: &mut LinkCollector<'a>,
    url: Option<&Excerpt<'a>>,
    attributes: &impl ElementAttributes<'a>,
) {
    if let (Some(url), Some(integrity)) = (url, attributes.get(Attribute::Integrity))
        && page.zone != Zone::Inert
    {
        page.found.pins.push((url.whole_link(Role::Asset).span.start, integrity.text));
    }
}

fn link_element<'a>(page: &mut LinkCollector<'a>, attributes: &impl ElementAttributes<'a>) {
    let Some(rel) = attributes.get(Attribute::Rel) else { return };
    let destination = attributes.get(Attribute::As).map(|kind| kind.text).unwrap_or_default();
    let href = attributes.get(Attribute::Href);
    let (role, zone) = match relations::link_role(&rel.text, &destination) {
        None => (Role::Reference, Zone::Inert),
        Some(Role::Style) if attributes.has(Attribute::Disabled) => (Role::Style, Zone::Ignored),
        Some(role) => (role, Zone::Checked),
    };
    page.within(zone, |page| {
        // Browsers check `integrity` only on style sheets and on what is preloaded.
        let is_preload = || relations::lowercase(&rel.text).contains("preload");
        if attributes.has(Attribute::Integrity) && (role == Role::Style || is_preload()) {
            pin(page, href.as_ref(), attributes);
        }
        add(page, href, AttributeContent::Required(role));
        add(page, attributes.get(Attribute::ImageSrcset), AttributeContent::Srcset);
    });
}

fn meta<'a>(page: &mut LinkCollector<'a>, attributes: &impl ElementAttributes<'a>) {
    if attributes.is(Attribute::HttpEquiv, "refresh") {
        let Some(content) = attributes.get(Attribute::Content) else { return };
        let Some(refresh) = refresh::parse(&content.text) else { return };
        let link = content.link(refresh.url, Role::Click);
        let forward = &mut page.found.forward;
        if refresh.instant
            && page.zone == Zone::Checked
            && forward.as_ref().is_none_or(|old| link.span.start < old.span.start)
        {
            *forward = Some(link.clone());
        }
        return page.link(link);
    }
    let role_of = |name| relations::social_role(&attributes.get(name)?.text);
    if let Some(role) = role_of(Attribute::Property).or_else(|| role_of(Attribute::Name)) {
        add(page, attributes.get(Attribute::Content), AttributeContent::Url(role));
    }
}
