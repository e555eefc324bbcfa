//! Links in Markdown or HTML that stands in a value of a config or of front matter, as in a page's
//! description or a site's banner.

use super::SourceLanguage;
use super::mention::{Mention, MentionKind};
use crate::extract::config::{self, Config};
use crate::extract::markdown::{self, Dialect};
use crate::extract::{Parser, characters};

/// Only links that the file spells as they are, with no escape of the config's own in them.
pub(crate) fn links_in_values(name: &str, text: &str, language: SourceLanguage) -> Vec<Mention> {
    let config = match language {
        SourceLanguage::Data(_) => Config::parse(name.as_ref(), text),
        _ if config::has_front_matter(text) => Config::from_front_matter(text),
        _ => return Vec::new(),
    };
    let config = config.unwrap_or_default();
    let mut mentions = Vec::new();
    config.root().for_each_text(|_, value| {
        let Some(span) = value.literal.as_ref().map(|literal| literal.span.clone()) else { return };
        let Some(written) = text.get(span.clone()) else { return };
        if !["](", "]:", "href=", "src="].iter().any(|sign| written.contains(sign)) {
            return;
        }
        let found = markdown::parse(&value.value, &Dialect::ANY, Parser::Auto).unwrap_or_default();
        // The value has lost its indentation, so each link is looked for again in the file's text.
        let mut rest = 0;
        for link in found.found.links.iter().filter(|link| !link.href.is_empty()) {
            let lead = value.value[..link.span.start].chars().next_back().unwrap_or(' ');
            let Some(start) = written[rest..].find(&format!("{lead}{}", link.href)) else {
                continue;
            };
            let start = rest + start + lead.len_utf8();
            rest = start + link.href.len();
            if characters(&link.href, link.syntax).map(|(c, _)| c).eq(link.href.chars()) {
                let place = span.start + start..span.start + rest;
                let mention = Mention::plain(text, place, MentionKind::Link);
                mentions.push(Mention { syntax: link.syntax, ..mention });
            }
        }
    });
    mentions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_in_a_value_is_found_at_its_place_in_the_file() {
        let text =
            "---\na: See [x](/1).\nb: |-\n  [y] and `[z](/0)`\n\n  [y]: /2\nc: /0\n---\n[w](/0)";
        let found = links_in_values("a.md", text, SourceLanguage::Markdown);
        assert_eq!(Vec::from_iter(found.iter().map(|it| &text[it.span.clone()])), ["/1", "/2"]);
    }
}
