//! The anchors that shortcodes and layouts may add to a page.

use std::sync::Arc;

use super::mounts::Mounts;
use super::templates::Templates;
use super::themes::KnownTheme;
use crate::extract::Parser;
use crate::extract::config::body_start;
use crate::extract::markdown::{self, Dialect, Shortcode, shortcodes};
use crate::generator::source_path::file_name;
use crate::generator::source_tree::text;
use crate::site::{FileId, Site};

const FROM_SHORTCODE: &str = "to anchors that a shortcode may write";
const FROM_LAYOUT: &str = "to anchors that a layout may have";
/// Hugo's own shortcodes, and names that themes agree on. None writes a heading.
const PLAIN_SHORTCODES: &[&str] = &[
    "asciinema",
    "badge",
    "button",
    "card",
    "figure",
    "gist",
    "icon",
    "iframe",
    "image",
    "img",
    "instagram",
    "param",
    "qr",
    "ref",
    "relref",
    "toc",
    "tweet",
    "video",
    "vimeo",
    "x",
    "youtube",
];
/// Signs that a template brings in text from another file.
const READS_TEXT: &[&str] = &[
    "readFile",
    "ReadFile",
    ".Content",
    ".RawContent",
    ".RenderShortcodes",
    "GetRemote",
    "<script",
];

pub(super) struct ExtraAnchors {
    site: Arc<Site>,
    pub templates: Templates,
    known_themes: Vec<&'static KnownTheme>,
    lacks_layouts: bool,
    /// A render hook gives headings their ids by a rule of its own.
    has_own_heading_ids: bool,
}

/// What decides which layout a page gets.
pub(super) struct PageLayout {
    /// The page's `type`, or else its section.
    pub folder: String,
    /// The page's `layout`, or `home`.
    pub name: Option<String>,
}

impl ExtraAnchors {
    pub(super) fn new(site: &Arc<Site>, mounts: &Mounts, templates: Templates) -> Self {
        let hook = templates.find("markup", "render-heading").filter(|it| it.theme.is_none());
        let has_own_heading_ids = hook.is_some_and(|hook| {
            let text = templates.text_with_partials(hook);
            computed_ids(&text).any(|id| !id.contains("Anchor") && !id.contains("anchor "))
        });
        Self {
            site: Arc::clone(site),
            templates,
            known_themes: mounts.known_themes.clone(),
            lacks_layouts: mounts.may_lack("layouts"),
            has_own_heading_ids,
        }
    }

    pub(super) fn excuse(
        &self,
        page: FileId,
        layout: &PageLayout,
        anchor: &str,
    ) -> Option<&'static str> {
        if self.has_own_heading_ids {
            return Some("to anchors that a render hook makes");
        }
        let text = text(&self.site, page);
        let body = &text[body_start(&text)..];
        let tags = shortcodes(body);
        if tags.iter().any(|tag| !tag.is_closing && self.shortcode_may_write(tag, anchor))
            || tags.iter().any(|tag| tag.is_closing) && has_when_unindented(body, anchor)
        {
            return Some(FROM_SHORTCODE);
        }
        (body.trim().is_empty() || self.layout_may_write(layout, anchor)).then_some(FROM_LAYOUT)
    }

    fn layout_may_write(&self, layout: &PageLayout, anchor: &str) -> bool {
        let mut layouts = self.templates.all().filter(|it| !it.name.contains("/shortcodes/"));
        if layouts.any(|template| has_id(self.templates.text(template), anchor)) {
            return true;
        }
        let own_folder = format!("/{}/", layout.folder);
        let mut own = self.templates.all().filter(|template| {
            let stem = file_name(&template.name);
            let is_named = layout
                .name
                .as_deref()
                .is_some_and(|it| it == stem || it == "home" && stem == "index");
            is_named || template.theme.is_none() && template.name.starts_with(&own_folder)
        });
        layout.name.is_some() && self.lacks_layouts
            || own.any(|template| {
                let text = self.templates.text(template);
                let is_named = !template.name.starts_with(&own_folder) || layout.name.is_some();
                let text =
                    if is_named { &self.templates.text_with_partials(template) } else { text };
                computed_ids(text).next().is_some()
            })
    }

    fn shortcode_may_write(&self, tag: &Shortcode<'_>, anchor: &str) -> bool {
        let is_from_argument = tag.arguments.iter().any(|(_, value)| is_made_from(anchor, value));
        if tag.argument("code") == Some("true") || tag.argument("language").is_some() {
            return is_from_argument;
        }
        let template = self.templates.find("shortcodes", tag.name);
        let text = template.map(|template| self.templates.text_with_partials(template));
        let may_read_text = match &text {
            Some(text) => READS_TEXT.iter().any(|sign| text.contains(sign)),
            None => !self.is_plain(tag.name),
        };
        // A shortcode with content of its own only wraps that, and may number what it wraps.
        if tag.closed_by.is_some() && !tag.name.ends_with(".inline") {
            let is_numbered =
                anchor.ends_with(|c: char| c.is_ascii_digit()) && anchor.contains("tab");
            return is_from_argument
                || is_numbered
                || text.is_some_and(|text| has_id(&text, anchor));
        }
        if may_read_text && !self.is_plain(tag.name) {
            return self.included_file_has(tag, anchor).unwrap_or(true);
        }
        is_from_argument
            || text.is_some_and(|text| {
                let writes_many = text.contains("range ")
                    && (computed_ids(&text).next().is_some()
                        || text.contains("## ")
                        || text.contains("markdownify"));
                writes_many
                    || has_id(&text, anchor)
                    || has_when_unindented(&text, anchor)
                    || self.templates.lacks_partial_of(&text)
            })
    }

    fn is_plain(&self, name: &str) -> bool {
        PLAIN_SHORTCODES.contains(&name)
            || self.known_themes.iter().any(|it| it.plain_shortcodes.contains(&name))
    }

    /// For a shortcode such as `include "part.md"`. Each site has its own rule for where the path
    /// starts, so every file that it could name is read. `None` if that settles nothing.
    fn included_file_has(&self, tag: &Shortcode<'_>, anchor: &str) -> Option<bool> {
        let path = tag.arguments.iter().map(|(_, value)| *value).find(|it| it.ends_with(".md"))?;
        let ending = format!("/{}", path.trim_start_matches(['.', '/']));
        let name = file_name(&ending).as_bytes();
        let files = self.site.folders().iter().filter_map(|folder| folder.file(name));
        let mut verdict = None;
        for file in files.filter(|&file| self.site.path(file).ends_with(ending.as_bytes())) {
            let text = text(&self.site, file);
            if text.contains("{{") || has_when_unindented(&text, anchor) {
                return Some(true);
            }
            verdict = Some(false);
        }
        verdict
    }
}

/// Whether the text has the anchor once no line is indented. Shortcodes often take the indentation
/// off their content, which would otherwise be code.
fn has_when_unindented(text: &str, anchor: &str) -> bool {
    let lines: Vec<_> = text.lines().map(str::trim_start).collect();
    let flat = lines.join("\n");
    let markdown = markdown::parse(&flat, &Dialect::HUGO, Parser::Auto).unwrap_or_default();
    markdown.found.anchors.iter().any(|known| known == anchor)
}

fn has_id(template: &str, anchor: &str) -> bool {
    ["id=\"", "id='", "name=\""].iter().any(|opener| {
        let mut values = template.split(opener).skip(1);
        values.any(|rest| {
            rest.strip_prefix(anchor).is_some_and(|after| after.starts_with(['"', '\'']))
        })
    })
}

/// The values of the `id` attributes that a template fills in.
fn computed_ids(template: &str) -> impl Iterator<Item = &str> {
    let values = template.split(" id=").skip(1).map(|rest| rest.trim_start_matches(['"', '\'']));
    values.filter_map(|rest| {
        let value = &rest[..rest.find("}}")?];
        value
            .split_once("{{")
            .filter(|(before, _)| !before.contains(['"', '\'', '>']))
            .map(|_| value)
    })
}

/// Whether the anchor ends with the words of an argument, as `term-dns-zone` does for `DNS zone`.
fn is_made_from(anchor: &str, value: &str) -> bool {
    let letters = letters_of(value);
    letters.chars().count() > 1 && letters_of(anchor).ends_with(&letters)
}

fn letters_of(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_id_with_an_action_in_it_is_computed() {
        let template = r#"<p id="a">{{ .X }}</p><p id="b-{{ .Y }}">"#;
        assert_eq!(Vec::from_iter(computed_ids(template)), ["b-{{ .Y "]);
        assert!(has_id(template, "a") && !has_id(template, "b"));
    }
}
