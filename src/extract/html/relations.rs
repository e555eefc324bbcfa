//! What the words in `<link rel>` and `<meta property>` make of an address.

use crate::extract::link::Role;

/// Relations to other documents that a browser or a crawler goes on to fetch.
const DOCUMENTS: &str = "appendix author bookmark chapter contents copyright first glossary help \
    home index last license me next prefetch prerender prev previous privacy-policy search section \
    shortlink sitemap start subsection terms-of-service toc top up";

/// `None` if nothing fetches the address, as with a connection hint or Word's `File-List`.
/// `destination` is the `as` attribute.
pub(super) fn link_role(rel: &str, destination: &str) -> Option<Role> {
    if rel == "stylesheet" {
        return Some(Role::Style);
    }
    let is = |kind: &str| destination.eq_ignore_ascii_case(kind);
    let roles = rel.split_ascii_whitespace().filter_map(|word| {
        Some(match &*lowercase(word) {
            "stylesheet" => Role::Style,
            "preload" if is("font") => Role::Font,
            "modulepreload" if !is("json") && !is("style") => Role::Script,
            "icon" | "preload" | "modulepreload" | "image_src" | "stylesheet/less" | "import" => {
                Role::Asset
            }
            "manifest" => Role::Manifest,
            "canonical" => Role::Canonical,
            "alternate" | "amphtml" => Role::Alternate,
            word if word.contains("icon") || word.ends_with("-image") => Role::Asset,
            word if DOCUMENTS.split(' ').any(|known| known == word) => Role::Reference,
            _ => return None,
        })
    });
    // `alternate stylesheet` is a style sheet.
    roles.min_by_key(|role| matches!(role, Role::Reference | Role::Alternate))
}

pub(super) fn social_role(property: &str) -> Option<Role> {
    let property = property.trim_ascii();
    // Most are such as `viewport` and `description`.
    if !property.starts_with(['o', 'O', 't', 'T']) {
        return None;
    }
    match &*lowercase(property) {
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

pub(super) fn lowercase(word: &str) -> std::borrow::Cow<'_, str> {
    match word.bytes().any(|byte| byte.is_ascii_uppercase()) {
        true => word.to_ascii_lowercase().into(),
        false => word.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_relation_that_loads_something_decides() {
        assert_eq!(link_role("Alternate STYLESHEET", ""), Some(Role::Style));
        assert_eq!(link_role("preconnect alternate", ""), Some(Role::Alternate));
        assert_eq!(link_role("preload", "Font"), Some(Role::Font));
        assert_eq!(link_role("modulepreload", "json"), Some(Role::Asset));
        assert_eq!(link_role("next", ""), Some(Role::Reference));
        for rel in ["", "dns-prefetch", "Edit-Time-Data", "pingback", "schema.DC"] {
            assert_eq!(link_role(rel, ""), None, "{rel}");
        }
    }
}
