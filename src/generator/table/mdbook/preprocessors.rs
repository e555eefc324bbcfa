//! What mdBook's preprocessors add to a book. One that is not named here excuses no missing page.

use crate::extract::config::Config;
use crate::generator::excuses::Excuses;
use crate::generator::source_tree::plugins;
use crate::resolve::Href;

/// These add no anchor, and resolve no reference.
const HARMLESS: [&str; 16] = [
    "index",
    "links",
    "toc",
    "mermaid",
    "katex",
    "svgbob",
    "plantuml",
    "graphviz",
    "emojicodes",
    "alerts",
    "pagetoc",
    "open-on-gh",
    "last-changed",
    "footnote",
    "linkcheck",
    "gettext",
];
/// A word in a preprocessor's name, how the ids that it writes begin, and the text that asks for one.
const ID_WRITERS: [(&str, &str, &str); 7] = [
    ("admonish", "admonition", "admonish"),
    ("listing", "listing-", "<Listing"),
    ("spec", "r-", "r["),
    ("spec", "grammar-", "grammar"),
    ("spec", "railroad-", "grammar"),
    ("numthm", "", "{{"),
    ("numeq", "", "{{"),
];
/// A word in a preprocessor's name, and a glob for the files that it makes.
const FILE_MAKERS: [(&str, &str); 6] = [
    ("bib", "/bibliography.{md,html}"),
    ("rss", "/rss.xml"),
    ("tag", "/tags.{md,html}"),
    ("blog", "/posts.{md,html}"),
    ("plantuml", "/mdbook-plantuml-img/*"),
    ("pdf", "**/*.pdf"),
];

pub(super) struct Preprocessors {
    /// Each name, with the excuse for an anchor that it may write.
    names: Vec<(String, String)>,
}

impl Preprocessors {
    pub(super) fn of(config: &Config) -> Self {
        let names = plugins(&config.values()["preprocessor"]).into_iter();
        let names = names.map(|(name, _)| {
            (name.to_owned(), format!("to anchors that the preprocessor `{name}` may write"))
        });
        Self { names: names.collect() }
    }

    fn find(&self, word: &str) -> Option<&(String, String)> {
        self.names.iter().find(|(name, _)| name.split(['-', '_']).any(|it| it == word))
    }

    fn unknown(&self) -> impl Iterator<Item = &(String, String)> {
        self.names.iter().filter(|(name, _)| !HARMLESS.contains(&name.as_str()))
    }

    pub(super) fn have_maths(&self) -> bool {
        self.names
            .iter()
            .any(|(name, _)| ["katex", "math", "typst"].iter().any(|it| name.contains(it)))
    }

    pub(super) fn may_resolve_references(&self) -> bool {
        self.unknown().next().is_some()
    }

    /// Why a destination that is no path may be a name for a preprocessor to look up: an item such
    /// as `core::mem`, or a rule of `spec` such as `expr.closure`.
    pub(super) fn resolver_of(&self, href: &Href<'_>) -> Option<&'static str> {
        let is_item = href.origin.ends_with(':') && href.path.starts_with(':');
        let is_rule = href.origin.is_empty()
            && !href.path.is_empty()
            && !href.path.contains('/')
            && ![".md", ".html", ".png", ".svg"]
                .iter()
                .any(|extension| href.path.ends_with(extension));
        (is_item && self.may_resolve_references() || is_rule && self.find("spec").is_some())
            .then_some("to names that a preprocessor looks up")
    }

    /// Whether one makes the list of chapters from the files, as `fs-summary` does.
    pub(super) fn list_chapters(&self) -> bool {
        self.names.iter().any(|(name, _)| name.contains("summary"))
    }

    pub(super) fn add_excuses(&self, excuses: &mut Excuses) {
        for (word, glob) in FILE_MAKERS {
            if let Some((name, _)) = self.find(word) {
                excuses
                    .add_pattern(glob, format!("to files that the preprocessor `{name}` may make"));
            }
        }
    }

    /// An anchor is excused on a page that calls a preprocessor, in a comment or a fence.
    pub(super) fn excuse_anchor(&self, page: &str, anchor: &str) -> Option<&str> {
        let mut writers = (ID_WRITERS.iter())
            .filter(|(_, start, mark)| anchor.starts_with(start) && page.contains(mark));
        let writer = writers.find_map(|(word, ..)| self.find(word)).or_else(|| {
            self.unknown().filter(|(name, _)| name != "admonish").find(|(name, _)| {
                ["<!-- ", "<!--", "```", "{{", "{{ "]
                    .iter()
                    .any(|it| page.contains(&format!("{it}{name}")))
            })
        });
        writer.map(|(_, excuse)| excuse.as_str())
    }
}
