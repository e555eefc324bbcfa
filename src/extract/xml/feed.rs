//! Sitemaps, sitemap indexes, RSS and Atom.

use super::walk::{XmlElements, XmlStartTag};
use crate::extract::html::tag;
use crate::extract::link::{Excerpt, Extracted, Role};
use crate::extract::search;

const ROOTS: [&str; 5] = ["urlset", "sitemapindex", "rss", "feed", "RDF"];

/// Where an element keeps its URL: in the first of these attributes that it has, or else in its text.
fn link_of(parent: &str, element: &str) -> Option<(&'static [&'static str], Role)> {
    Some(match (parent, element) {
        ("url" | "sitemap", "loc") => (&[], Role::Reference),
        ("url" | "channel" | "item" | "feed" | "entry" | "image", "link") => {
            (&["href"], Role::Reference)
        }
        ("item", "guid") => (&[], Role::Reference),
        ("image", "loc" | "url") | ("feed", "icon" | "logo") => (&[], Role::Asset),
        ("video", "thumbnail_loc" | "content_loc") => (&[], Role::Asset),
        _ => return None,
    })
}

/// Elements that have a URL only in an attribute.
fn media_attribute(element: &str) -> &'static [&'static str] {
    match element {
        "enclosure" | "content" | "thumbnail" => &["url", "src"],
        "image" => &["href"],
        _ => &[],
    }
}

pub(crate) fn root_name(document: &str) -> Option<&str> {
    Some(XmlElements::new(document).next().ok()??.name)
}

pub(crate) fn is_feed(document: &str) -> bool {
    root_name(document).is_some_and(|name| ROOTS.contains(&name))
}

/// Any other XML has no links, and need not be well-formed.
pub(in crate::extract) fn parse(document: &str) -> Result<Extracted<'_>, String> {
    let mut found = Extracted::default();
    if !is_feed(document) {
        return Ok(found);
    }
    let mut elements = XmlElements::new(document);
    // For each open element: its name, and whether it has a base other than the document's.
    let mut open: Vec<(&str, bool)> = Vec::new();
    while let Some(start) = elements.next()? {
        open.truncate(start.depth);
        let (parent, mut rebased) = open.last().copied().unwrap_or_default();
        match start.attribute("xml:base") {
            Some(base) if start.depth == 0 => {
                found.base = Some(Excerpt::markup(document, base).text)
            }
            base => rebased |= base.is_some(),
        }
        open.push((start.name, rebased));

        let (value, role) = match link_of(parent, start.name) {
            Some((names, role)) => (
                first_attribute(document, &start, names).or_else(|| text(document, start.content?)),
                role,
            ),
            None => (first_attribute(document, &start, media_attribute(start.name)), Role::Asset),
        };
        let link = value.map(|value| value.whole_link(role));
        let link =
            link.filter(|link| start.name != "guid" || is_permalink(document, &start, &link.href));
        found.links.extend(
            link.filter(|link| !link.href.is_empty() && (!rebased || link.href.contains("://"))),
        );
    }
    elements.finish(found)
}

/// The value of the first of these attributes that the tag has.
fn first_attribute<'a>(
    document: &'a str,
    start: &XmlStartTag<'_>,
    names: &[&str],
) -> Option<Excerpt<'a>> {
    let span = names.iter().find_map(|name| start.attribute(name))?;
    Some(Excerpt::markup(document, span))
}

/// A `guid` is a permalink unless it says otherwise, but many feeds put any unique text there.
fn is_permalink(document: &str, guid: &XmlStartTag<'_>, text: &str) -> bool {
    let claim = guid.attribute("isPermaLink").map(|span| document[span].trim_ascii());
    claim.is_none_or(|claim| claim.eq_ignore_ascii_case("true"))
        && ["https://", "http://", "/"].iter().any(|start| text.starts_with(start))
}

fn text(document: &str, start: usize) -> Option<Excerpt<'_>> {
    let markup = search::find(document.as_bytes(), start, b'<')?;
    match tag::cdata_end(document.as_bytes(), markup) {
        Some(end) => {
            let content = document[markup..end].strip_prefix("<![CDATA[")?.strip_suffix("]]>")?;
            let end = end - "]]>".len();
            Some(Excerpt::plain(document, end - content.len()..end))
        }
        None => Some(Excerpt::markup(document, start..markup)),
    }
}
