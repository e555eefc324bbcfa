//! The places where a file declares an address and does not link to it: the source of a redirect,
//! and a page's permalink or aliases.

use std::ops::Range;

use super::SourceLanguage;
use crate::extract::config::{Config, ConfigNode, ConfigText};
use crate::extract::spans::span_of;

const DECLARING_KEYS: [&str; 7] =
    ["alias", "aliases", "redirect_from", "redirect-from", "permalink", "slug", "id"];
/// In a table about redirects, these keys hold the source and those the destination.
const SOURCE_KEYS: [&str; 3] = ["from", "source", "old"];

pub(crate) fn own_addresses(name: &str, text: &str) -> Vec<Range<usize>> {
    let is_about_redirects = name.to_lowercase().contains("redirect");
    let config = match SourceLanguage::of(name) {
        Some(SourceLanguage::Data(_) | SourceLanguage::JavaScript) => {
            Config::parse(name.as_ref(), text)
        }
        None | Some(SourceLanguage::Text) if is_about_redirects => {
            return text.lines().filter_map(|line| word_span(text, line, 0)).collect();
        }
        None => return text.lines().filter_map(|line| source_of_directive(text, line)).collect(),
        Some(_) => Config::from_front_matter(text),
    };
    let mut spans = Vec::new();
    collect(config.unwrap_or_default().root(), is_about_redirects, &mut spans);
    spans
}

fn word_span(text: &str, line: &str, index: usize) -> Option<Range<usize>> {
    line.split_whitespace().nth(index).map(|word| span_of(text, word))
}

/// For the configs of Apache and nginx.
fn source_of_directive(text: &str, line: &str) -> Option<Range<usize>> {
    let mut words = line.split_whitespace();
    let directive = words.next()?.to_lowercase();
    if !directive.starts_with("redirect") && !matches!(&*directive, "rewriterule" | "rewrite") {
        return None;
    }
    words.find(|word| word.contains(['/', '^', '.'])).map(|word| span_of(text, word))
}

fn collect(node: &ConfigNode, is_about_redirects: bool, spans: &mut Vec<Range<usize>>) {
    if let ConfigNode::List(items) = node {
        // A plugin's name may stand before its options.
        let name = items.first().and_then(ConfigNode::as_text);
        let is_plugin = name.is_some_and(|name| name.value.contains("redirect"));
        for item in items {
            collect(item, is_about_redirects || is_plugin, spans);
        }
    }
    for (key, value) in node.as_table().into_iter().flat_map(|table| table.entries()) {
        let name = key.value.to_lowercase();
        if is_about_redirects {
            spans.extend(span_of_text(key));
        }
        if DECLARING_KEYS.contains(&&*name) || is_about_redirects && SOURCE_KEYS.contains(&&*name) {
            value.for_each_text(|keys, text| {
                spans.extend(span_of_text(text).filter(|_| keys.is_empty()));
            });
        } else {
            collect(value, is_about_redirects || name.contains("redirect"), spans);
        }
    }
}

fn span_of_text(text: &ConfigText) -> Option<Range<usize>> {
    Some(text.literal.as_ref()?.span.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths<'a>(name: &str, text: &'a str) -> Vec<&'a str> {
        let found = own_addresses(name, text).into_iter().map(|span| &text[span]);
        found.filter(|it| it.contains('/')).collect()
    }

    #[test]
    fn a_redirect_declares_its_source_and_links_to_its_destination() {
        assert_eq!(paths("_redirects", "/a /b 301\n/c /d"), ["/a", "/c"]);
        assert_eq!(paths(".htaccess", "Redirect 301 /a /b\nErrorDocument 404 /c"), ["/a"]);
        assert_eq!(paths("a.toml", "[[redirects]]\nfrom = '/a'\nto = '/b'"), ["/a"]);
        assert_eq!(paths("a.yml", "redirect_maps: {/a: /b}\nsidebar: {/c: /d}"), ["/a"]);
        assert_eq!(paths("a.md", "---\naliases: [/a]\nimage: /b\n---\n"), ["/a"]);
    }
}
