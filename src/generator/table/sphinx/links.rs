//! Where each link of a MyST page starts.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::index::{DocumentOutline, label_key};
use super::toc::TableOfContents;
use super::{has_suffix, without_suffix};
use crate::extract::Role;
use crate::extract::markdown::{self, Dialect, Form, docutils_id};
use crate::generator::built_site::BuiltSite;
use crate::generator::config_link::ConfigLink;
use crate::generator::excuses::Excuses;
use crate::generator::link::MarkdownLink;
use crate::generator::renderer::Renderer;
use crate::generator::route::Route;
use crate::generator::source_path::{file_name, join};
use crate::generator::source_tree::text;
use crate::generator::start::{FragmentCheck, Start};
use crate::host::Server;
use crate::model::{Format, OnceMap, decode_path, readable};
use crate::site::{FileId, Site, split_name};

/// Pages that every project has, which are both documents and labels.
pub(super) const BUILT_IN: [&str; 4] = ["genindex", "modindex", "py-modindex", "search"];
const OTHER_PROJECT: &str = "to other projects, through intersphinx";
const MADE_BY_CONFIG: &str = "to labels that conf.py may make";
const OTHER_OBJECT: &str = "to names that autodoc or intersphinx may know";

pub(super) struct Sphinx {
    pub site: Arc<Site>,
    /// The source folder in the repository, with its final `/`.
    pub source: String,
    pub pages: Vec<(FileId, Dialect)>,
    pub outlines: HashMap<FileId, DocumentOutline>,
    /// The anchors in each file's own text.
    pub written_anchors: OnceMap<FileId, HashSet<String>>,
    /// The documents that a toctree names. Any other that is included is read only in its page.
    pub listed: HashSet<FileId>,
    pub toc: Option<TableOfContents>,
    /// Every label of the project, as [`label_key`] gives it.
    pub labels: HashSet<String>,
    /// The repository, in which a source that is no document is not deployed.
    pub sources: Server,
    /// The same from the source folder, for paths that begin with `/`.
    pub rooted_sources: Server,
    /// Every file of the source folder, whether or not Sphinx excludes it.
    pub rooted_files: Server,
    /// Each document at `name.html`, where it is also found by its name.
    pub built: BuiltSite,
    /// Each label as a file, so that a miss is given the nearest spelling.
    pub label_names: Server,
    /// Why a label that no source has may exist all the same.
    pub other_labels: Option<&'static str>,
    /// autodoc or intersphinx knows the names of a program's objects.
    pub has_objects: bool,
    /// The names in `intersphinx_mapping`, which may stand before a target, as in `python:library/os`.
    pub other_projects: HashSet<String>,
    /// What `conf.py` fills in to make names, up to the first brace: `api-` for `f"api-{name}"`.
    pub computed_prefixes: Vec<String>,
    pub leaves_links_alone: bool,
    /// An `<img>` names a source file, as a Markdown image does.
    pub converts_html_images: bool,
    pub has_own_slugs: bool,
    pub excuses: Excuses,
}

impl Sphinx {
    /// For a link that names a file, which is any file of the repository unless it must be a document.
    fn at_file<'a>(&'a self, link: &MarkdownLink<'a, '_>, must_be_document: bool) -> Start<'a> {
        if link.is_absolute() {
            // `/../README.md` climbs out of the source folder, which no URL can.
            let path = join(self.source.as_bytes(), &decode_path(&link.href.path[1..]));
            let is_outside = link.href.path.starts_with("/..")
                && path.is_some_and(|it| link.repository.serves(&it));
            let server = if must_be_document { &self.rooted_sources } else { &self.rooted_files };
            return if is_outside { Start::Elsewhere } else { Start::on(server, "/") };
        }
        if link.target(&self.base_path(link)).is_none() {
            return Start::Unchecked("to files outside the repository");
        }
        Start::on(
            if must_be_document { &self.sources } else { link.repository },
            self.base_path(link),
        )
    }

    /// The file whose folder a relative path starts from: the page, unless its `include` says
    /// that the paths of the included file are that file's own.
    fn base_path(&self, link: &MarkdownLink<'_, '_>) -> Vec<u8> {
        let parts = self.outlines.get(&link.page).map_or(&[][..], |outline| &outline.parts);
        let is_own = parts.iter().any(|(part, include)| {
            *part == link.source
                && match link.role {
                    Role::Asset => include.relative_images,
                    _ => include
                        .relative_docs
                        .as_ref()
                        .is_some_and(|it| link.href.path.starts_with(it)),
                }
        });
        self.site.path(if is_own { link.source } else { link.page })
    }

    /// The file that the link's path names exactly.
    fn named_file(&self, link: &MarkdownLink<'_, '_>) -> Option<FileId> {
        let path = match link.href.path.strip_prefix('/') {
            Some(inside) => join(self.source.as_bytes(), &decode_path(inside)),
            None => link.target(&self.base_path(link)),
        };
        // Python's paths have no final slash, so `page.md/#part` works.
        let path = path?;
        self.site.find(path.strip_suffix(b"/").unwrap_or(&path))?.file()
    }

    /// `[text](target)` is a file, a label, a document's name or an object, in that order.
    fn markdown_link<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        let fragment = decoded(link.href.fragment.trim_start_matches('#'));
        if link.href.path.is_empty() && link.href.origin.is_empty() {
            let is_label =
                self.labels.contains(&label_key(&fragment)) || self.has_label(link.page, &fragment);
            return if is_label || self.names_document(link, &fragment) {
                Start::Elsewhere
            } else {
                Start::on(link.repository, link.page_path())
            };
        }
        let target = decoded(&[link.href.origin, link.href.path].concat());
        if let Some(file) = self.named_file(link).filter(|_| link.href.origin.is_empty()) {
            let start = self.at_file(link, true);
            return match self.outlines.get(&file) {
                _ if fragment.is_empty() => start,
                Some(outline) if outline.has_label(&fragment) => {
                    start.checking(FragmentCheck::None)
                }
                Some(outline) if self.site.format(file) != Format::Markdown => {
                    let is_title =
                        outline.titles.iter().any(|title| docutils_id(title) == fragment);
                    if is_title {
                        start.checking(FragmentCheck::None)
                    } else {
                        Start::Unchecked("to anchors in documents that are not Markdown")
                    }
                }
                _ => start,
            };
        }
        if self.labels.contains(&label_key(&target)) {
            Start::Elsewhere
        } else if link.href.origin == "inv:" || self.is_in_other_project(&target) {
            Start::Unchecked(OTHER_PROJECT)
        } else if !link.href.origin.is_empty() {
            Start::on(&self.built.server, "/")
        } else if self.is_served(link) {
            self.in_browser(link)
        } else if self.may_be_made_by_config(&target) && !self.differs_only_in_case(link) {
            Start::Unchecked(MADE_BY_CONFIG)
        } else if self.has_objects && looks_like_object(&target) && !self.differs_only_in_case(link)
        {
            Start::Unchecked(OTHER_OBJECT)
        } else if link.names_markdown() || link.names_asset() {
            self.at_file(link, true)
        } else if self.is_in_group_of_labels(link, &target) {
            Start::on(&self.label_names, "/")
        } else if self.may_be_in_inventory(link, &target) {
            Start::Unchecked(OTHER_PROJECT)
        } else {
            self.in_browser(link)
        }
    }

    fn has_label(&self, page: FileId, anchor: &str) -> bool {
        self.outlines.get(&page).is_some_and(|outline| outline.has_label(anchor))
    }

    fn names_document(&self, link: &MarkdownLink<'_, '_>, name: &str) -> bool {
        let address = self.built.address(link.page).unwrap_or("/");
        let path = join(split_name(address.as_bytes()).0, format!("{name}.html").as_bytes());
        !name.is_empty() && path.is_some_and(|path| self.built.server.serves(&path))
    }

    fn differs_only_in_case(&self, link: &MarkdownLink<'_, '_>) -> bool {
        let path = self
            .built
            .target(link)
            .map(|path| without_suffix(&readable(&path)).to_lowercase() + ".html");
        path.is_some_and(|path| {
            self.built.routes().iter().any(|it| it.address.to_lowercase() == path)
        })
    }

    fn is_in_other_project(&self, target: &str) -> bool {
        target.split_once(':').is_some_and(|(project, _)| self.other_projects.contains(project))
    }

    fn may_be_made_by_config(&self, label: &str) -> bool {
        !label.contains(['/', ':'])
            && self.computed_prefixes.iter().any(|prefix| label.starts_with(prefix))
    }

    /// Whether a name such as `usage/roles` or `sec:intro` is unlike all the project's labels in
    /// its first part, so that intersphinx may know it. No heading has such an anchor.
    fn is_foreign_label(&self, label: &str) -> bool {
        let group = label.find(['/', ':']).map(|end| &label[..=end]);
        !self.other_projects.is_empty()
            && group.is_some_and(|group| !self.labels.iter().any(|own| own.starts_with(group)))
    }

    /// Whether a name such as `labels/setup` begins as the project's labels do, and leads into
    /// no folder of pages.
    fn is_in_group_of_labels(&self, link: &MarkdownLink<'_, '_>, name: &str) -> bool {
        let Some(group) = name.find('/').filter(|&at| at > 0).map(|at| &name[..=at]) else {
            return false;
        };
        self.labels.iter().any(|own| own.starts_with(group))
            && (self.built.target(link))
                .is_none_or(|path| self.built.server.site.find(split_name(&path).0).is_none())
    }

    /// MyST asks intersphinx for a name that the project lacks. A page that names the same target
    /// with the role `{external}` shows that another project has it.
    fn may_be_in_inventory(&self, link: &MarkdownLink<'_, '_>, name: &str) -> bool {
        let spellings = [format!("<{name}>`"), format!("}}`{name}`")];
        !self.other_projects.is_empty()
            && !self.differs_only_in_case(link)
            && self.pages.iter().any(|&(page, _)| {
                let text = text(&self.site, page);
                let mut lines = text.lines().filter(|line| line.contains("{external"));
                lines.any(|line| spellings.iter().any(|it| line.contains(it)))
            })
    }

    fn own_text_has(&self, file: FileId, anchor: &str) -> bool {
        let anchors = self.written_anchors.get_or_init(file, || {
            HashSet::from_iter(markdown::anchors_in(&text(&self.site, file), &Dialect::MYST))
        });
        anchors.contains(anchor)
    }

    fn is_served(&self, link: &MarkdownLink<'_, '_>) -> bool {
        self.built
            .target(link)
            .is_some_and(|it| self.built.server.serves(&it) || self.built.makes(&it))
    }

    /// For a link that reaches the browser as it is. The builder is chosen on the command line, so
    /// the page may be `name.html` or `name/`.
    fn in_browser<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        if let Some(address) = self.built.address(link.page)
            && !link.has_no_local_path()
            && !self.is_served(link)
        {
            let as_folder = format!("{}/", address.trim_end_matches(".html"));
            let target = link.target(as_folder.as_bytes());
            if link.form == Form::Html
                && target.is_some_and(|it| self.built.server.serves(&it) || self.built.makes(&it))
            {
                return Start::Unchecked("that work only if Sphinx builds with `dirhtml`");
            }
        }
        let page =
            self.built.target(link).and_then(|it| self.built.server.request(&it, "").answer.file());
        let page = page.map_or(link.page, |file| self.built.server.in_graph(file));
        let start = self.built.start(link);
        if self.has_label(page, &decoded(link.href.fragment.trim_start_matches('#'))) {
            return start.checking(FragmentCheck::None);
        }
        start
    }

    fn document<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        if self.is_in_other_project(&[link.href.origin, link.href.path].concat()) {
            return Start::Unchecked(OTHER_PROJECT);
        }
        match link.form {
            Form::TocEntry if has_suffix(link.href.path) && link.href.origin.is_empty() => {
                self.at_file(link, true)
            }
            Form::TocEntry if BUILT_IN.contains(&link.href.path) => Start::Elsewhere,
            _ => Start::on(&self.built.server, self.built.address(link.page).unwrap_or("/")),
        }
    }

    fn label<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        let href = link.href;
        let label = [href.origin, href.path, href.query, href.fragment].concat();
        if self.labels.contains(&label_key(&label)) {
            return Start::Elsewhere;
        }
        match self.other_labels {
            Some(reason) => Start::Unchecked(reason),
            None if self.may_be_made_by_config(&label) => Start::Unchecked(MADE_BY_CONFIG),
            None if label != href.path => {
                Start::Unchecked("to labels that cannot be told from URLs")
            }
            None => Start::on(&self.label_names, "/"),
        }
    }
}

fn decoded(text: &str) -> String {
    readable(&decode_path(text)).into_owned()
}

/// Such as `package.Class`, `some_function` or `ValueError`.
fn looks_like_object(target: &str) -> bool {
    let is_file = matches!(
        target.rsplit_once('.').map(|(_, extension)| extension),
        Some(
            "md" | "rst"
                | "ipynb"
                | "html"
                | "py"
                | "txt"
                | "pdf"
                | "png"
                | "yml"
                | "yaml"
                | "json"
                | "toml"
        )
    );
    let is_name = target.chars().all(|c| c.is_alphanumeric() || "._".contains(c));
    is_name && !is_file && target.contains(|c: char| c.is_uppercase() || "._".contains(c))
}

impl Renderer for Sphinx {
    fn pages(&self) -> Vec<(FileId, Dialect)> {
        self.pages.clone()
    }

    fn routes(&self) -> &[Route] {
        self.built.routes()
    }

    fn start<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        let is_local = link.href.origin.is_empty();
        match link.form {
            _ if is_local && !self.outlines.contains_key(&link.page) => {
                Start::Unchecked("in files of which pages include only a part")
            }
            Form::External if is_local => Start::Unchecked("that are marked as external"),
            Form::Label => self.label(link),
            Form::DocumentName | Form::TocEntry => self.document(link),
            _ if link.role == Role::Asset && file_name(link.href.path).ends_with(".*") => {
                Start::Unchecked("to images whose format the builder chooses")
            }
            Form::File if is_local => self.at_file(link, false),
            Form::Markdown if link.role == Role::Asset && is_local => self.at_file(link, false),
            Form::Markdown if !self.leaves_links_alone => self.markdown_link(link),
            Form::Html
                if link.role == Role::Asset
                    && is_local
                    && self.converts_html_images
                    && !self.is_served(link) =>
            {
                self.at_file(link, false)
            }
            _ => self.in_browser(link),
        }
    }

    fn config_links<'a>(&'a self, _: &'a Server) -> Vec<ConfigLink<'a>> {
        let Some(toc) = &self.toc else { return Vec::new() };
        let links = toc.documents.iter().filter_map(|entry| {
            let server =
                if has_suffix(&entry.value) { &self.rooted_sources } else { &self.built.server };
            ConfigLink::new(toc.file, entry, Role::Click, Start::on(server, "/"))
        });
        links.collect()
    }

    fn excuses(&self) -> &Excuses {
        &self.excuses
    }

    fn excuse_anchor(&self, page: FileId, anchor: &str) -> Option<&str> {
        let outline = self.outlines.get(&page)?;
        let is_numbered =
            anchor.strip_prefix("id").is_some_and(|number| number.parse::<u32>().is_ok());
        if self.has_own_slugs {
            Some("to anchors that a slug function makes")
        } else if is_numbered || anchor.starts_with("term-") || anchor.starts_with("equation-") {
            Some("to ids that Sphinx makes for repeated headings, terms and equations")
        } else if self.is_foreign_label(anchor) {
            Some(OTHER_PROJECT)
        } else if self.may_be_made_by_config(anchor)
            && !self.own_text_has(page, &anchor.to_lowercase())
        {
            Some(MADE_BY_CONFIG)
        } else if self.has_objects
            && looks_like_object(anchor)
            && !self.own_text_has(page, &anchor.to_lowercase())
        {
            Some(OTHER_OBJECT)
        } else if outline.has_unread_directive {
            Some("to anchors that a directive may write")
        } else {
            // An excerpt is not followed as an include, but its headings are the page's.
            let is_in_part = outline.parts.iter().any(|&(part, _)| self.own_text_has(part, anchor));
            let is_substituted = outline.titles.iter().any(|title| title.contains("{{"));
            (is_in_part || is_substituted).then_some("to anchors in generated content")
        }
    }

    fn forget_texts(&mut self) {
        self.written_anchors = OnceMap::default();
    }

    fn stands_alone(&self, file: FileId) -> bool {
        self.listed.contains(&file)
    }
}
