//! The anchors that shortcodes and layouts may add to a page.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::mounts::Mounts;
use super::templates::SiteTemplates;
use super::themes::KnownTheme;
use crate::extract::config::body_start;
use crate::extract::markdown::{self, Dialect, Shortcode, shortcodes};
use crate::generator::source_path::file_name;
use crate::generator::source_tree::text;
use crate::site::{FileId, Site};

const FROM_SHORTCODE: &str = "to anchors that a shortcode may write";
const FROM_LAYOUT: &str = "to anchors that a layout may have";
/// Hugo's own shortcodes, and names that themes agree on. None writes a heading.
const PLAIN_SHORTCODES: &str = "alert asciicast asciinema audio badge bilibili br button callout \
    card chart codepen feature-state figure fontawesome gallery gist icon iframe image img \
    instagram katex math mermaid note param pdf qr ref relref screenshot svg toc tweet twitter \
    version video vimeo x youtube";
/// Words in the names of shortcodes that show a file.
const SHOWS_FILE: [&str; 5] = ["include", "file", "code", "snippet", "example"];
/// The extensions of files that are shown as text, and not as code.
const PROSE_FILES: [&str; 8] = ["md", "markdown", "html", "txt", "ipynb", "adoc", "rst", "org"];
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
    pub templates: SiteTemplates,
    known_themes: Vec<&'static KnownTheme>,
    lacks_layouts: bool,
    /// A render hook gives headings their ids by a rule of its own.
    has_own_heading_ids: bool,
    /// The ids that are written out in any layout.
    layout_ids: OnceLock<HashSet<String>>,
}

/// What decides which layout a page gets.
pub(super) struct PageLayout {
    /// The page's `type`, or else its section.
    pub folder: String,
    /// The page's `layout`, or `home`.
    pub name: Option<String>,
}

/// What one page may have beyond the anchors of its text. Only a page that lacks an anchor is read
/// for this.
#[derive(Default)]
pub(super) struct PossibleAnchors {
    /// Why it may have any anchor at all.
    any: Option<&'static str>,
    /// Those that its shortcodes write out, or bring in from other files.
    written: HashSet<String>,
    /// The letters of each argument of its shortcodes, of which an id may be made.
    arguments: HashSet<String>,
    has_tabs: bool,
    from_older_hugo: HashSet<String>,
}

impl ExtraAnchors {
    pub(super) fn new(site: &Arc<Site>, mounts: &Mounts, templates: SiteTemplates) -> Self {
        let hook = templates.find("markup", "render-heading").filter(|it| it.theme.is_none());
        let has_own_heading_ids = hook.is_some_and(|hook| {
            let text = templates.text_with_partials(hook);
            computed_ids(&text).any(|id| !id.to_lowercase().contains("anchor"))
        });
        Self {
            site: Arc::clone(site),
            templates,
            known_themes: mounts.known_themes.clone(),
            lacks_layouts: mounts.may_lack("layouts"),
            has_own_heading_ids,
            layout_ids: OnceLock::new(),
        }
    }

    pub(super) fn excuse(&self, possible: &PossibleAnchors, anchor: &str) -> Option<&'static str> {
        if self.has_own_heading_ids {
            return Some("to anchors that a render hook makes");
        }
        let is_numbered_tab =
            anchor.contains("tab") && anchor.ends_with(|c: char| c.is_ascii_digit());
        // The id `term-dns-zone` may be made of the argument `DNS zone`.
        let letters = letters_of(anchor);
        let mut endings = letters.char_indices().map(|(at, _)| &letters[at..]);
        if possible.written.contains(anchor)
            || possible.has_tabs && is_numbered_tab
            || endings.any(|ending| possible.arguments.contains(ending))
        {
            return Some(FROM_SHORTCODE);
        }
        if possible.from_older_hugo.contains(anchor) {
            return Some("to anchors that only older versions of Hugo make");
        }
        let layout_ids = self.layout_ids.get_or_init(|| {
            let layouts = self.templates.all().filter(|it| !it.name.contains("/shortcodes/"));
            layouts.flat_map(|it| written_ids(self.templates.text(it))).collect()
        });
        possible.any.or(layout_ids.contains(anchor).then_some(FROM_LAYOUT))
    }

    pub(super) fn read_page(&self, page: FileId, layout: &PageLayout) -> PossibleAnchors {
        let text = text(&self.site, page);
        let body = &text[body_start(&text)..];
        let mut possible = PossibleAnchors::default();
        if body.trim().is_empty() || self.layout_computes_ids(layout) {
            possible.any = Some(FROM_LAYOUT);
        }
        possible.from_older_hugo.extend(anchors_of_older_hugo(body));
        let tags = shortcodes(body);
        if tags.iter().any(|tag| tag.is_closing) {
            possible.written.extend(anchors_when_unindented(body));
        }
        let mut templates = HashMap::default();
        for tag in tags.iter().filter(|tag| !tag.is_closing) {
            let template = templates.entry(tag.name).or_insert_with(|| {
                let text =
                    self.templates.text_with_partials(self.templates.find("shortcodes", tag.name)?);
                possible.written.extend(written_ids(&text).chain(anchors_when_unindented(&text)));
                Some(text)
            });
            self.add_shortcode(tag, template.as_deref(), &mut possible);
        }
        possible
    }

    /// Whether a layout that is meant for this page, and not for all, fills in ids.
    fn layout_computes_ids(&self, layout: &PageLayout) -> bool {
        if layout.name.is_some() && self.lacks_layouts {
            return true;
        }
        let own_folder = format!("/{}/", layout.folder);
        self.templates.all().any(|template| {
            let stem = file_name(&template.name);
            if layout
                .name
                .as_deref()
                .is_some_and(|it| it == stem || it == "home" && stem == "index")
            {
                computed_ids(&self.templates.text_with_partials(template)).next().is_some()
            } else {
                template.theme.is_none()
                    && template.name.starts_with(&own_folder)
                    && computed_ids(self.templates.text(template)).next().is_some()
            }
        })
    }

    /// `template` is the shortcode's text, if that is in the checkout.
    fn add_shortcode(
        &self,
        tag: &Shortcode<'_>,
        template: Option<&str>,
        possible: &mut PossibleAnchors,
    ) {
        if !matches!(tag.name, "ref" | "relref") {
            let letters = tag.arguments.iter().map(|(_, value)| letters_of(value));
            possible.arguments.extend(letters.filter(|letters| letters.chars().count() > 1));
        }
        possible.has_tabs |= tag.name.contains("tab");
        let only_wraps = tag.closed_by.is_some() && !tag.name.ends_with(".inline");
        let shows_code = tag.argument("code") == Some("true") || tag.argument("language").is_some();
        if only_wraps || shows_code || self.is_plain(tag) {
            return;
        }
        if template.is_none_or(reads_text) {
            match self.anchors_of_included_file(tag, template.unwrap_or_default()) {
                Some(anchors) => possible.written.extend(anchors),
                None => possible.any = Some(FROM_SHORTCODE),
            }
        } else if template
            .is_some_and(|text| writes_many_ids(text) || self.templates.lacks_partial_of(text))
        {
            possible.any = Some(FROM_SHORTCODE);
        }
    }

    /// Whether the tag writes no heading.
    fn is_plain(&self, tag: &Shortcode<'_>) -> bool {
        let name = tag.name;
        tag.is_in_sentence
            || shows_file_as_code(tag)
            || PLAIN_SHORTCODES.split_whitespace().any(|plain| plain == name)
            || self.known_themes.iter().any(|it| it.plain_shortcodes.contains(&name))
    }

    /// For a shortcode such as `include "part.md"`. Each site has its own rule for where the path
    /// starts, so every file that it could name is read. `None` if the anchors cannot be known.
    fn anchors_of_included_file(&self, tag: &Shortcode<'_>, template: &str) -> Option<Vec<String>> {
        let arguments = tag.arguments.iter().map(|(_, value)| *value);
        // A shortcode with no arguments may name the file itself.
        let quoted = template.split('"').filter(|_| tag.arguments.is_empty());
        let path = arguments.chain(quoted).find(|it| it.ends_with(".md"))?;
        let ending = format!("/{}", path.trim_start_matches(['.', '/']));
        let name = file_name(&ending).as_bytes();
        let files = self.site.folders().iter().filter_map(|folder| folder.file(name));
        let files = files.filter(|&file| self.site.path(file).ends_with(ending.as_bytes()));
        let texts: Vec<_> = files.map(|file| text(&self.site, file)).collect();
        let is_known = !texts.is_empty()
            && texts
                .iter()
                .flat_map(|text| shortcodes(text))
                .all(|tag| tag.is_closing || tag.closed_by.is_some() || self.is_plain(&tag));
        is_known.then(|| texts.iter().flat_map(|text| anchors_when_unindented(text)).collect())
    }
}

/// As `include "pod.yaml"` does.
fn shows_file_as_code(tag: &Shortcode<'_>) -> bool {
    let mut extensions = tag.arguments.iter().filter_map(|(_, it)| file_name(it).rsplit_once('.'));
    SHOWS_FILE.iter().any(|word| tag.name.contains(word))
        && extensions.next().is_some_and(|(_, extension)| {
            extension.chars().all(|c| c.is_ascii_lowercase()) && !PROSE_FILES.contains(&extension)
        })
}

/// The content of an icon or an image is no text.
fn reads_text(template: &str) -> bool {
    template.lines().any(|line| {
        let is_picture = ["svg", "icon", "base64"].iter().any(|word| line.contains(word));
        !is_picture && READS_TEXT.iter().any(|sign| line.contains(sign))
    })
}

/// Whether the template writes ids, headings or Markdown in a loop.
fn writes_many_ids(template: &str) -> bool {
    template.contains("range ")
        && (computed_ids(template).next().is_some()
            || ["## ", "markdownify", "RenderString"].iter().any(|sign| template.contains(sign)))
}

/// Shortcodes often take the indentation off their content, which would otherwise be code.
fn anchors_when_unindented(text: &str) -> Vec<String> {
    let flat = Vec::from_iter(text.lines().map(str::trim_start)).join("\n");
    // The config may turn these on.
    let dialect = Dialect { term_anchors: true, attribute_lists: true, ..Dialect::HUGO };
    markdown::anchors_in(&flat, &dialect).into_iter().collect()
}

/// Older versions made an anchor of a heading's Markdown, with the destinations of its links, and
/// drew `:smile:` before that.
fn anchors_of_older_hugo(text: &str) -> Vec<String> {
    let headings =
        text.lines().filter(|line| line.starts_with('#') && line.contains(['[', '<', '_', ':']));
    let mut as_text = String::new();
    for heading in headings {
        for word in heading.split(' ') {
            let is_emoji = word.len() > 2 && word.starts_with(':') && word.ends_with(':');
            as_text += &if is_emoji {
                "!".to_owned()
            } else {
                word.replace(['[', '<'], "!").replace('_', "\\_")
            };
            as_text.push(' ');
        }
        as_text.push('\n');
    }
    anchors_when_unindented(&as_text)
}

/// The ids that a template has as plain text.
fn written_ids(template: &str) -> impl Iterator<Item = String> {
    let values =
        ["id=\"", "id='", "<a name=\""].into_iter().flat_map(|it| template.split(it).skip(1));
    let ids = values.filter_map(|rest| Some(rest.split_once(['"', '\''])?.0));
    ids.filter(|id| !id.contains("{{")).map(str::to_owned)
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
        assert_eq!(Vec::from_iter(written_ids(template)), ["a"]);
    }
}
