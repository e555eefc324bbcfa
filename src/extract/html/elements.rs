//! Which attributes of which elements are links. Every markup parser feeds this one collector.

use super::names::{Attribute, Element, Namespace};
use super::tag::{self, Attributes, Spans};
use super::{refresh, srcset};
use crate::extract::css;
use crate::extract::escapes::unescape_markup;
use crate::extract::link::{Extracted, Link, Role, Value};
use crate::extract::search;

#[derive(Clone, Copy)]
enum Holds {
    Url(Role),
    Srcset,
}

fn link_attributes(element: Element) -> &'static [(Attribute, Holds)] {
    use Attribute::{Background, Data, Href, Poster, Src, Srcset};
    const ASSET: Holds = Holds::Url(Role::Asset);
    const DOCUMENT: Holds = Holds::Url(Role::Reference);
    match element {
        Element::A | Element::Area => &[(Href, Holds::Url(Role::Click))],
        Element::Img | Element::Source => &[(Src, ASSET), (Srcset, Holds::Srcset)],
        Element::Script | Element::Recording | Element::Embed => &[(Src, ASSET)],
        Element::Video => &[(Src, ASSET), (Poster, ASSET)],
        Element::Object => &[(Data, ASSET)],
        Element::Iframe | Element::Frame => &[(Src, DOCUMENT)],
        Element::Body | Element::Table | Element::Rows | Element::Cell => &[(Background, ASSET)],
        _ => &[],
    }
}

fn svg_role(element: Element) -> Option<Role> {
    match element {
        Element::A => Some(Role::Click),
        Element::Use => Some(Role::Symbol),
        Element::Image | Element::FilterImage | Element::Script => Some(Role::Asset),
        _ => None,
    }
}

/// `None` for connection hints, which fetch nothing.
fn relation_role(rel: &str) -> Option<Role> {
    let roles =
        rel.split_ascii_whitespace().filter_map(|word| match word.to_ascii_lowercase().as_str() {
            "dns-prefetch" | "preconnect" => None,
            "stylesheet" | "preload" | "modulepreload" => Some(Role::Asset),
            "manifest" => Some(Role::Manifest),
            "canonical" => Some(Role::Canonical),
            word if word.contains("icon") || word.ends_with("-image") => Some(Role::Asset),
            _ => Some(Role::Reference),
        });
    roles.min_by_key(|&role| role == Role::Reference)
}

fn social_role(property: &str) -> Option<Role> {
    match property.trim_ascii().to_ascii_lowercase().as_str() {
        "og:url" => Some(Role::Canonical),
        "twitter:url" | "twitter:player" => Some(Role::Reference),
        "og:image"
        | "og:image:url"
        | "og:image:secure_url"
        | "og:video"
        | "og:video:url"
        | "og:video:secure_url"
        | "og:audio"
        | "og:audio:url"
        | "og:audio:secure_url"
        | "twitter:image"
        | "twitter:image:src"
        | "twitter:player:stream" => Some(Role::Asset),
        _ => None,
    }
}

pub(in crate::extract) struct Collector<'a> {
    document: &'a str,
    found: Extracted<'a>,
    /// Ids in a shadow tree are not the page's anchors.
    pub in_shadow_tree: bool,
    refusal: Option<String>,
}

impl<'a> Collector<'a> {
    pub(in crate::extract) fn new(document: &'a str) -> Self {
        // Sized for a typical page, so that the lists seldom have to grow.
        let room = (document.len() / 256).min(1024);
        let found = Extracted {
            links: Vec::with_capacity(room),
            anchors: Vec::with_capacity(room),
            ..Extracted::default()
        };
        Self { document, found, in_shadow_tree: false, refusal: None }
    }

    pub(super) fn has_base(&self) -> bool {
        self.found.base.is_some()
    }

    pub(in crate::extract) fn element(
        &mut self,
        namespace: Namespace,
        element: Element,
        attributes: &impl Attributes<'a>,
    ) {
        let is_html = namespace == Namespace::Html;
        self.anchor(attributes.get(Attribute::Id));
        if is_html && element == Element::A {
            self.anchor(attributes.get(Attribute::Name));
        }
        if is_html && element == Element::Base && !self.has_base() && !self.in_shadow_tree {
            self.found.base = attributes.get(Attribute::Href).map(|href| href.text);
        }
        if attributes.get(Attribute::Ignore).is_some() {
            return;
        }
        if let Some(style) = attributes.get(Attribute::Style) {
            self.css(&style);
        }
        match (namespace, element) {
            (Namespace::Html, Element::Link) => self.link_element(attributes),
            (Namespace::Html, Element::Meta) => self.meta(attributes),
            (Namespace::Html, Element::Input) => {
                if is_keyword(attributes.get(Attribute::Type), "image") {
                    self.add(attributes.get(Attribute::Src), Holds::Url(Role::Asset));
                }
            }
            (Namespace::Html, _) => {
                for &(name, holds) in link_attributes(element) {
                    self.add(attributes.get(name), holds);
                }
            }
            (Namespace::Svg, _) => {
                if let Some(role) = svg_role(element) {
                    let href = attributes.get(Attribute::Href);
                    self.add(
                        href.or_else(|| attributes.get(Attribute::XlinkHref)),
                        Holds::Url(role),
                    );
                }
            }
            (Namespace::MathMl, _) => {}
        }
    }

    /// The same as [`Self::element`], with a shortcut for elements that have only `id` and `href`.
    #[inline(always)]
    pub(super) fn scanned_element(&mut self, element: Element, spans: &Spans) {
        let is_simple = matches!(element, Element::A | Element::Other);
        if !is_simple || !spans.has_only([Attribute::Id, Attribute::Href]) {
            return self.element(Namespace::Html, element, &(self.document, spans));
        }
        if let Some(id) = spans.get(Attribute::Id) {
            self.found.anchors.push(unescape_markup(self.document, id));
        }
        if let (Element::A, Some(href)) = (element, spans.get(Attribute::Href)) {
            self.found.links.push(Link::in_markup(self.document, href, Role::Click));
        }
    }

    /// The content of an HTML `<style>`, which begins at `start`.
    pub(super) fn raw_style(&mut self, start: usize) {
        let end = tag::raw_text_end(self.document.as_bytes(), start, b"style");
        self.css(&Value::plain(self.document, start..end));
    }

    /// The content of a `<style>` in SVG or XHTML: text and CDATA sections, up to other markup.
    pub(in crate::extract) fn xml_style(&mut self, start: usize) {
        let bytes = self.document.as_bytes();
        let mut text = start;
        loop {
            let markup = search::find(bytes, text, b'<').unwrap_or(bytes.len());
            self.css(&Value::markup(self.document, text..markup));
            let Some(end) = tag::cdata_end(bytes, markup) else { return };
            // A section is often opened and closed inside CSS comments, which it cuts in two.
            let content = self.document[markup + "<![CDATA[".len()..end].trim_ascii_start();
            let content = content.strip_prefix("*/").unwrap_or(content);
            self.css(&Value::plain(self.document, end - content.len()..end));
            text = end;
        }
    }

    pub(in crate::extract) fn finish(mut self) -> Result<Extracted<'a>, String> {
        // Tree construction moves and clones elements.
        let links = &mut self.found.links;
        if !links.is_sorted_by(|a, b| a.span.start < b.span.start) {
            links.sort_by_key(|link| link.span.start);
            links.dedup_by_key(|link| link.span.start);
        }
        self.refusal.map_or(Ok(self.found), Err)
    }

    #[inline(always)]
    fn anchor(&mut self, name: Option<Value<'a>>) {
        if let Some(name) = name.filter(|_| !self.in_shadow_tree) {
            self.found.anchors.push(name.text);
        }
    }

    #[inline(always)]
    fn add(&mut self, value: Option<Value<'a>>, holds: Holds) {
        let Some(value) = value else { return };
        match holds {
            Holds::Url(role) => self.push(value.whole_link(role)),
            Holds::Srcset => {
                for url in srcset::urls(&value.text) {
                    self.push(value.link(url, Role::Asset));
                }
            }
        }
    }

    #[inline(always)]
    fn push(&mut self, link: Link<'a>) {
        let fetches_nothing = link.href.is_empty() && link.role != Role::Click;
        let is_private =
            self.in_shadow_tree && link.role == Role::Symbol && link.href.starts_with('#');
        if !fetches_nothing && !is_private {
            self.found.links.push(link);
        }
    }

    fn css(&mut self, css: &Value<'a>) {
        if let Err(refusal) = css::collect(css, &mut self.found.links) {
            self.refusal = Some(refusal);
        }
    }

    fn link_element(&mut self, attributes: &impl Attributes<'a>) {
        if let Some(role) = attributes.get(Attribute::Rel).and_then(|rel| relation_role(&rel.text))
        {
            self.add(attributes.get(Attribute::Href), Holds::Url(role));
            self.add(attributes.get(Attribute::ImageSrcset), Holds::Srcset);
        }
    }

    fn meta(&mut self, attributes: &impl Attributes<'a>) {
        let Some(content) = attributes.get(Attribute::Content) else { return };
        if is_keyword(attributes.get(Attribute::HttpEquiv), "refresh") {
            let Some(refresh) = refresh::parse(&content.text) else { return };
            let link = content.link(refresh.url, Role::Click);
            let forward = &mut self.found.forward;
            if refresh.instant
                && forward.as_ref().is_none_or(|old| link.span.start < old.span.start)
            {
                *forward = Some(link.clone());
            }
            return self.push(link);
        }
        let role_of = |name| social_role(&attributes.get(name)?.text);
        if let Some(role) = role_of(Attribute::Property).or_else(|| role_of(Attribute::Name)) {
            self.push(content.whole_link(role));
        }
    }
}

pub(super) fn is_keyword(value: Option<Value<'_>>, keyword: &str) -> bool {
    value.is_some_and(|value| value.text.eq_ignore_ascii_case(keyword))
}
