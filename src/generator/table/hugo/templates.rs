//! The project's layouts, read as text for signs of what they do. They are never run.

use std::sync::{Arc, OnceLock};

use foldhash::HashSet;

use super::mounts::Mounts;
use super::themes::KnownTheme;
use crate::generator::source_path::folder_and_stem;
use crate::generator::source_tree::{SourceTree, text};
use crate::site::{FileId, Site};

pub(super) struct Template {
    /// From `layouts`, without the extension and without the `_` that newer folders begin with:
    /// `/shortcodes/note`.
    pub name: String,
    pub theme: Option<&'static KnownTheme>,
    /// It is for the output format that Netlify and Cloudflare read as `_redirects`.
    pub writes_redirects: bool,
    file: FileId,
    text: OnceLock<String>,
}

pub(super) struct SiteTemplates {
    site: Arc<Site>,
    /// The project's own come before those of its themes.
    list: Vec<Template>,
}

impl SiteTemplates {
    pub(super) fn new(tree: &SourceTree<'_>, mounts: &Mounts) -> Self {
        let mut list = Vec::new();
        for layout in mounts.files(tree, "layouts") {
            let (folder, stem) = folder_and_stem(&layout.path);
            let name = folder.replace("/_", "/") + stem.trim_end_matches(".html");
            let theme = layout.mount.theme;
            let writes_redirects = layout.path.contains("redir") && !layout.path.ends_with(".html");
            list.push(Template {
                name,
                theme,
                writes_redirects,
                file: layout.file,
                text: OnceLock::new(),
            });
        }
        Self { site: Arc::clone(tree.site), list }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Template> {
        self.list.iter()
    }

    pub(super) fn has_file(&self, file: FileId) -> bool {
        self.all().any(|template| template.file == file)
    }

    /// `folder` is such as `shortcodes`.
    pub(super) fn find(&self, folder: &str, name: &str) -> Option<&Template> {
        let wanted = format!("/{folder}/{name}");
        self.all().find(|template| template.name.ends_with(&wanted))
    }

    pub(super) fn text<'a>(&self, template: &'a Template) -> &'a str {
        template.text.get_or_init(|| text(&self.site, template.file))
    }

    /// The template's text, followed by that of each partial that it leads to.
    pub(super) fn text_with_partials(&self, template: &Template) -> String {
        let mut whole = String::new();
        let mut pending = vec![template];
        let mut seen = HashSet::default();
        while let Some(next) = pending.pop() {
            let text = self.text(next);
            whole += text;
            let called = partial_names(text).filter_map(|name| self.find("partials", name));
            pending.extend(called.filter(|partial| seen.insert(partial.file)));
        }
        whole
    }

    /// Whether the text calls a partial that is not in the checkout.
    pub(super) fn lacks_partial_of(&self, text: &str) -> bool {
        partial_names(text)
            .any(|name| self.find("partials", name).is_none() && !name.contains("inline/"))
    }
}

/// The names in `partial "a/b.html"` and `partialCached "a/b"`, without their extensions.
fn partial_names(text: &str) -> impl Iterator<Item = &str> {
    text.split("partial").skip(1).filter_map(|rest| {
        let quoted = rest.trim_start_matches("Cached").trim_start().strip_prefix('"')?;
        let name = quoted.split_once('"')?.0;
        Some(name.rsplit_once('.').map_or(name, |(stem, _)| stem))
    })
}
