//! What a page holds for scripts: `<script>` elements, event handlers and lazy-loading attributes.

use super::attributes::ElementAttributes;
use super::collector::{LinkCollector, Zone};
use super::names::{Attribute, Element, Namespace, is_handler};
use super::relations::lowercase;
use super::tag;
use super::{content, srcset};
use crate::extract::hint::{names_a_file, names_a_resource};
use crate::extract::json::{import_map, linked_data};
use crate::extract::link::{Excerpt, Link, Role};
use crate::extract::script;

/// What a `<script>` holds, by its `type`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScriptKind {
    Code,
    ImportMap,
    LinkedData,
    /// A template or data, which the browser leaves alone.
    Other,
}

impl ScriptKind {
    pub(super) fn of<'a>(attributes: &impl ElementAttributes<'a>) -> Self {
        if !attributes.has(Attribute::Type) && !attributes.has(Attribute::Language) {
            return Self::Code;
        }
        let language = || attributes.get(Attribute::Language).filter(|name| !name.text.is_empty());
        let name = match attributes.get(Attribute::Type) {
            Some(name) => name.text,
            None => language().map_or("".into(), |name| format!("text/{}", name.text).into()),
        };
        Self::named(&lowercase(name.trim_ascii()))
    }

    fn named(name: &str) -> Self {
        let subtype = name.strip_prefix("text/").or_else(|| name.strip_prefix("application/"));
        let language = subtype.map(|subtype| subtype.strip_prefix("x-").unwrap_or(subtype));
        match (name, language) {
            ("" | "module", _) => Self::Code,
            (_, Some("javascript" | "ecmascript" | "jscript" | "livescript")) => Self::Code,
            (_, Some(language)) if language.starts_with("javascript1.") => Self::Code,
            ("importmap", _) => Self::ImportMap,
            ("application/ld+json", _) => Self::LinkedData,
            _ => Self::Other,
        }
    }

    /// The role of the element's `src`.
    pub(super) fn role(self) -> Role {
        if self == Self::Code { Role::Script } else { Role::Asset }
    }
}

/// Browsers ignore the text of an element that `has_source`.
pub(super) fn element(
    page: &mut LinkCollector<'_>,
    kind: ScriptKind,
    has_source: bool,
    namespace: Namespace,
    tag_name: usize,
) {
    let is_live = page.zone != Zone::Inert;
    page.found.has_script |= kind == ScriptKind::Code && has_source && is_live;
    if has_source || kind == ScriptKind::Other {
        return;
    }
    let Some(text) = content::script(page, namespace, tag_name) else { return };
    let (links, what) = match kind {
        ScriptKind::Code | ScriptKind::Other => return code(page, &text),
        ScriptKind::LinkedData => (linked_data::parse(&text.text), "JSON-LD"),
        ScriptKind::ImportMap => {
            let links = import_map::parse(&text.text).map(|(mappings, links)| {
                page.import_maps.extend(is_live.then_some((tag_name, mappings)));
                links
            });
            (links, "import map")
        }
    };
    match links {
        Ok(links) => links.iter().for_each(|link| page.link(text.nested(link))),
        Err(cause) => page.unread_script(tag_name, format!("the {what} is not valid ({cause})")),
    }
}

fn code<'a>(page: &mut LinkCollector<'a>, code: &Excerpt<'a>) {
    page.found.has_script |= page.zone != Zone::Inert;
    match &*script::cache::references(&code.text) {
        Ok(found) => {
            found.links.iter().for_each(|link| page.link(code.nested(link)));
            found.hints.iter().for_each(|hint| page.hint(code.nested(hint)));
        }
        Err(unread) => {
            page.unread_script(code.document_offset(unread.offset), unread.cause.clone())
        }
    }
}

/// Reads a tag again for its handlers and lazy-loading attributes, of which it can have any number.
pub(super) fn attributes(page: &mut LinkCollector<'_>, element: Element, tag_name: usize) {
    let document = page.document;
    tag::read_each(document.as_bytes(), tag_name, |attribute| {
        if attribute.known != Attribute::ForScripts {
            return;
        }
        let name = lowercase(&document[attribute.name]);
        let value = Excerpt::markup(document, attribute.value);
        if is_handler(name.as_bytes()) {
            page.found.has_script |= page.zone != Zone::Inert;
            // Without a string it has no address.
            if value.text.contains(['"', '\'', '`']) {
                code(page, &value);
            }
        } else if name.ends_with("set") {
            for url in srcset::urls(&value.text) {
                lazy(page, element, value.link(url, Role::Asset));
            }
        } else {
            lazy(page, element, value.whole_link(Role::Asset));
        }
    });
}

fn lazy<'a>(page: &mut LinkCollector<'a>, element: Element, hint: Link<'a>) {
    let shows_it =
        matches!(element, Element::Img | Element::Source | Element::Video | Element::Iframe);
    if shows_it && names_a_resource(&hint.href) {
        page.hint(Link { role: Role::Lazy, ..hint });
    } else if !shows_it && names_a_file(&hint.href) {
        page.hint(hint);
    }
}
