//! Whole values in YAML, TOML and JSON, in a file of their own or in front matter.

use super::mention::{Mention, MentionKind, looks_like_path};
use crate::extract::config::{Config, ConfigNode};
use crate::extract::{Role, characters};

/// Nothing under these keys is a link. They are written without case, `-` and `_`.
const NOT_LINKS: [&str; 3] = [
    // A page's own addresses, and the site's.
    "permalink permalinks slug alias aliases redirectfrom canonical canonicalurl saveas route \
     cascade baseurl siteurl basepath pathprefix oldurl oldurls",
    // Rules for a host or a build.
    "redirect redirects redirectmaps rewrites routes headers exclude include scope keepfiles mounts",
    // Our own config, reports, baseline and cache, under whatever name they are saved.
    "linkproof ignore mount findings fixed runs movedto",
];

/// The values of these keys are words, though a table under one of them may have links.
const WORDS: &str = "title subtitle description summary excerpt alt caption label name text note \
    comment tags categories keywords code example layout template id guid";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DataPurpose {
    /// Front matter or a generator's config, where `url` at the top is the page's or site's own.
    Settings,
    Data,
}

impl DataPurpose {
    pub(super) fn of_file(name: &str) -> Self {
        let is_config = name.contains("config") || name.starts_with("hugo.");
        if is_config { Self::Settings } else { Self::Data }
    }
}

/// The values that may be links, in the order in which they are written in `text`.
pub(super) fn mentions(text: &str, config: &Config, purpose: DataPurpose) -> Vec<Mention> {
    let mut mentions = Vec::new();
    config.root().for_each_text(|keys, value| {
        let Some(link) = value.link(Role::Reference) else { return };
        if !looks_like_path(&link.href) || !may_hold_link(keys, purpose) {
            return;
        }
        // A string that is folded over lines, or has rare escapes, could not be edited.
        let spelled = characters(&text[link.span.clone()], link.syntax).map(|(c, _)| c);
        if spelled.eq(link.href.chars()) {
            mentions.push(Mention::of_link(link, MentionKind::Value));
        }
    });
    mentions.sort_by_key(|mention| mention.span.start);
    // A YAML alias gives its anchor's values again.
    mentions.dedup_by_key(|mention| mention.span.start);
    mentions
}

/// `keys` lead to the value, from the top.
fn may_hold_link(keys: &[&str], purpose: DataPurpose) -> bool {
    let keys = Vec::from_iter(keys.iter().map(|key| plain_key(key)));
    let is_own_address = purpose == DataPurpose::Settings
        && matches!(&keys[..], [key] if key == "url" || key == "path");
    !is_own_address
        && !keys.last().is_some_and(|key| is_listed(WORDS, key))
        && !keys.iter().any(|key| NOT_LINKS.iter().any(|list| is_listed(list, key)))
}

fn is_listed(list: &str, key: &str) -> bool {
    list.split(' ').any(|listed| listed == key)
}

fn plain_key(key: &str) -> String {
    key.to_lowercase().replace(['-', '_'], "")
}

pub(super) fn front_matter_mentions(text: &str) -> Vec<Mention> {
    mentions(text, &Config::from_front_matter(text).unwrap_or_default(), DataPurpose::Settings)
}

/// The keys at the top of a page's front matter, each with its value as text.
pub(crate) fn front_matter_settings(text: &str) -> Vec<(String, String)> {
    let config = Config::from_front_matter(text).unwrap_or_default();
    let mut settings = Vec::new();
    for (key, value) in config.root().as_table().into_iter().flat_map(|table| table.entries()) {
        let value = match value {
            ConfigNode::Text(text) => text.value.clone(),
            ConfigNode::Flag(flag) => flag.to_string(),
            ConfigNode::Number(number) => number.to_string(),
            _ => continue,
        };
        settings.push((plain_key(&key.value), value));
    }
    settings
}

#[cfg(test)]
mod tests {
    use crate::extract::languages::found;

    fn values(name: &str, text: &str) -> String {
        found(name, text).join(" ").replace("Value ", "")
    }

    #[test]
    fn whole_values_are_found_in_each_notation() {
        let yaml = "# url: /0\nžluť: é\nurl: /1 # /0\n/0: &a '/2'\nb: [\"/3\", {c: /4}]\nd: |\n  /0\ne: word";
        assert_eq!(values("a.yml", yaml), "/1 /2 /3 /4");
        let toml = "# a = '/0'\nz = '/1'\n[[menu]]\nurl = \"/2\"\n\"/0\" = { b = ['/3'] }";
        assert_eq!(values("a.toml", toml), "/1 /2 /3");
        assert_eq!(values("a.json", r#"{"/0": ["\/1", {"url": "/2"}]}"#), "/1 /2");
    }

    #[test]
    fn a_page_s_own_address_is_no_link() {
        let yaml = "---\npermalink: /0\nurl: /0\nredirect_from:\n  - /0\ntitle: /0\nimage: /1\ntags:\n- url: /2\n---\n";
        assert_eq!(values("a.md", yaml), "/1 /2");
        assert_eq!(
            values("a.html", "+++\naliases = ['/0']\nSlug = '/0'\ncover = '/1'\n+++\n"),
            "/1"
        );
        assert_eq!(values("_config.yml", "url: /0\nbaseurl: /0\nexclude: [/0]\nlogo: /1"), "/1");
    }

    #[test]
    fn our_own_files_hold_none() {
        assert_eq!(values("known.json", r#"{"version": 1, "findings": [{"target": "/0"}]}"#), "");
        assert_eq!(values("links.toml", "[[ignore]]\nurl = '/0'"), "");
    }
}
