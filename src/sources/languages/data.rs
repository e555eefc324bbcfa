//! Whole values in YAML, TOML and JSON, in a file of their own or in front matter.

use std::ops::Range;

use jsonc_parser::ast::Value as Json;
use saphyr_parser::{Event, Parser, ScalarStyle};
use toml::de::{DeTable, DeValue};

use super::mention::{Kind, Mention, looks_like_path};
use super::spans::span_of;
use crate::extract::{self, Role, markdown};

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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::sources) enum Notation {
    Yaml,
    Toml,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Front matter or a generator's config, where `url` at the top is the page's or site's own.
    Settings,
    Data,
}

impl Purpose {
    pub(super) fn of_file(name: &str) -> Self {
        let is_config = name.contains("config") || name.starts_with("hugo.");
        if is_config { Self::Settings } else { Self::Data }
    }
}

/// A string, and where it is.
struct Entry<'a> {
    /// The keys that lead to it, from the top.
    keys: &'a [String],
    mention: Mention,
}

type Visitor<'a> = &'a mut dyn FnMut(Entry<'_>);

pub(super) fn mentions(text: &str, notation: Notation, purpose: Purpose) -> Vec<Mention> {
    let mut mentions = Vec::new();
    visit(text, notation, &mut |Entry { keys, mention }| {
        let is_own_address = purpose == Purpose::Settings
            && matches!(keys, [key] if matches!(key.as_str(), "url" | "path"));
        let is_in = |list: &str, key: &String| list.split(' ').any(|listed| listed == key);
        let is_no_link = is_own_address
            || keys.last().is_some_and(|key| is_in(WORDS, key))
            || keys.iter().any(|key| NOT_LINKS.iter().any(|list| is_in(list, key)));
        if looks_like_path(&mention.href) && !is_no_link {
            mentions.push(mention);
        }
    });
    mentions.sort_by_key(|mention| mention.span.start);
    mentions
}

fn front_matter(text: &str) -> Option<(&str, Notation)> {
    let notation = if text.starts_with("+++") { Notation::Toml } else { Notation::Yaml };
    Some((markdown::front_matter(text).0?, notation))
}

pub(super) fn front_matter_mentions(text: &str) -> Vec<Mention> {
    let Some((data, notation)) = front_matter(text) else { return Vec::new() };
    let found = mentions(data, notation, Purpose::Settings).into_iter();
    found.map(|mention| mention.shifted(span_of(text, data).start)).collect()
}

/// The keys at the top of a page's front matter, each with its value as it is written.
pub(in crate::sources) fn front_matter_settings(text: &str) -> Vec<(String, String)> {
    let mut settings = Vec::new();
    if let Some((data, notation)) = front_matter(text) {
        visit(data, notation, &mut |Entry { keys, mention }| {
            if let [key] = keys {
                settings.push((key.clone(), mention.href));
            }
        });
    }
    settings
}

fn visit(text: &str, notation: Notation, visitor: Visitor<'_>) {
    match notation {
        Notation::Yaml => visit_yaml(text, visitor),
        Notation::Toml => {
            if let Ok(table) = DeTable::parse(text) {
                visit_toml(
                    text,
                    &DeValue::Table(table.into_inner()),
                    0..0,
                    &mut Vec::new(),
                    visitor,
                );
            }
        }
        Notation::Json => {
            if let Ok(Some(value)) = extract::data::json(text) {
                visit_json(text, &value, &mut Vec::new(), visitor);
            }
        }
    }
}

fn plain_key(key: &str) -> String {
    key.to_lowercase().replace(['-', '_'], "")
}

/// The value that is written from `start` on, after its quote. One with escapes is left out.
fn unescaped(text: &str, start: usize, value: &str) -> Option<Mention> {
    let start = start + usize::from(text.get(start..)?.starts_with(['"', '\'']));
    let span = start..start + value.len();
    (text.get(span.clone())? == value).then(|| Mention::plain(text, span, Kind::Value))
}

/// Where the value of `&name value` begins.
fn after_anchor(text: &str, start: usize) -> usize {
    let anchored =
        text[start..].strip_prefix('&').and_then(|rest| rest.split_once(char::is_whitespace));
    anchored.map_or(start, |(_, value)| span_of(text, value.trim_start()).start)
}

fn visit_yaml(text: &str, visitor: Visitor<'_>) {
    // The parser counts characters.
    let offsets = Vec::from_iter(text.char_indices().map(|(offset, _)| offset));
    let mut keys = Vec::new();
    // For each open collection: for a mapping, whether its next node is a key.
    let mut open: Vec<Option<bool>> = Vec::new();
    for (event, span) in Parser::new_from_str(text).map_while(Result::ok) {
        let is_key = open.last() == Some(&Some(true));
        let mut key = String::new();
        match event {
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                if open.len() > crate::model::limits::YAML_DEPTH {
                    return;
                }
                open.push(matches!(event, Event::MappingStart(..)).then_some(true));
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => drop(open.pop()),
            Event::Scalar(name, ..) if is_key => key = plain_key(&name),
            Event::Scalar(_, ScalarStyle::Literal | ScalarStyle::Folded, ..) | Event::Alias(_) => {}
            Event::Scalar(value, ..) => {
                let start = offsets.get(span.start.index()).map(|&start| after_anchor(text, start));
                if let Some(mention) = start.and_then(|start| unescaped(text, start, &value)) {
                    visitor(Entry { keys: &keys, mention });
                }
            }
            _ => continue,
        }
        // A node has ended. In a mapping, keys and values take turns.
        if let Some(Some(was_key)) = open.last_mut() {
            if *was_key {
                keys.push(key);
            } else {
                keys.pop();
            }
            *was_key = !*was_key;
        }
    }
}

fn visit_toml(
    text: &str,
    value: &DeValue<'_>,
    span: Range<usize>,
    keys: &mut Vec<String>,
    visitor: Visitor<'_>,
) {
    let written = match value {
        DeValue::Table(table) => {
            for (key, value) in table {
                keys.push(plain_key(key.get_ref()));
                visit_toml(text, value.get_ref(), value.span(), keys, visitor);
                keys.pop();
            }
            return;
        }
        DeValue::Array(values) => {
            for value in values {
                visit_toml(text, value.get_ref(), value.span(), keys, visitor);
            }
            return;
        }
        DeValue::String(string) => string,
        DeValue::Boolean(true) => "true",
        _ => return,
    };
    if let Some(mention) = unescaped(text, span.start, written) {
        visitor(Entry { keys, mention });
    }
}

fn visit_json(text: &str, value: &Json<'_>, keys: &mut Vec<String>, visitor: Visitor<'_>) {
    match value {
        Json::Object(object) => {
            for property in &object.properties {
                keys.push(plain_key(property.name.as_str()));
                visit_json(text, &property.value, keys, visitor);
                keys.pop();
            }
        }
        Json::Array(array) => {
            array.elements.iter().for_each(|value| visit_json(text, value, keys, visitor));
        }
        Json::StringLit(string) => {
            let link = extract::json_link(text, string, Role::Reference);
            visitor(Entry { keys, mention: Mention::of_link(link, Kind::Value) });
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use crate::sources::languages::found;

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
