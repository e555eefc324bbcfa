//! Where a link starts. MkDocs rewrites a Markdown link that names a file of `docs_dir`, and leaves
//! every other link as it is.

use super::MkDocs;
use super::menus::{MenuLink, MenuLinkKind};
use crate::extract::Role;
use crate::extract::markdown::Form;
use crate::generator::config_link::ConfigLink;
use crate::generator::link::MarkdownLink;
use crate::generator::source_path::{file_name, folder_and_stem, join};
use crate::generator::start::Start;
use crate::generator::unknown_prefix;
use crate::generator::versions::{OTHER_VERSION, is_version};
use crate::host::Server;
use crate::model::{decode_path, readable};
use crate::resolve::Href;
use crate::site::FileId;

const OTHER_SITE: &str = "in a menu, to places outside the site";
const INHERITED: &str = "to files of the project whose config this one inherits";
const REBASED: &str = "to addresses that `include-markdown` rewrites";
/// A version's folder may follow a sub-path, as in `/tools/python/2.4/`.
const DEEPEST_VERSION: usize = 3;

impl MkDocs {
    pub(super) fn start_of_link<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        if link.has_no_local_path() {
            // From the source, so that a suggestion of another page names that page's file.
            let names_source = link.href.origin.is_empty()
                && link.form == Form::Markdown
                && self.built.has_page(link.page);
            return if names_source {
                Start::on(&self.sources, link.page_path())
            } else {
                self.built.start(link)
            };
        }
        let page = self.path_of(link.page);
        let source = self.path_of(link.source);
        if matches!(link.form, Form::File | Form::IncludeTag) {
            let folder =
                self.includes.folder(&self.site, (&page, &source), link.form, link.href.path);
            return Start::on(link.repository, folder);
        }
        if link.is_absolute() {
            return self.start_of_absolute_link(link);
        }
        // In the menu of literate-nav, `a/` stands for all pages of that folder.
        if Some(file_name(&page)) == self.menu_page.as_deref()
            && link.href.path.ends_with('/')
            && link.target(page.as_bytes()).is_some_and(|it| self.site.find(&it).is_some())
        {
            return link.beside_source();
        }
        let is_rebased = link.is_rebased
            && self.includes.rebases_links
            && folder_and_stem(&page).0 != folder_and_stem(&source).0;
        let from = if is_rebased { &source } else { &page };
        let target = link.target(from.as_bytes()).map(|path| readable(&path).into_owned());
        // Zensical rewrites raw HTML too.
        let is_rewritten = link.form == Form::Markdown || self.is_zensical || is_rebased;
        if is_rewritten
            && let Some(start) =
                target.as_ref().and_then(|it| self.start_on_sources(link.page, from, it))
        {
            return start;
        }
        // A theme's files count as source files, and so do addresses where every link is rewritten.
        let takes_address = self.is_zensical || is_rebased || is_rewritten && link.names_asset();
        if takes_address && let Some(path) = target.as_ref().and_then(|it| self.inside_docs(it)) {
            if self.built.server.serves(path.as_bytes()) {
                return match self.inside_docs(from) {
                    Some(address) => Start::on(&self.built.server, address),
                    None => Start::Unchecked(REBASED),
                };
            }
            if self.built.makes(path.as_bytes()) {
                return Start::Elsewhere;
            }
        }
        if !is_rebased && self.works_as_written(link) {
            return self.built.start(link);
        }
        if let Some(reason) = self.reason_to_leave(link, target.as_deref()) {
            return Start::Unchecked(reason);
        }
        let names_file =
            link.names_markdown() || link.names_asset() || link.href.path.ends_with(".ipynb");
        if is_rebased || link.form == Form::Markdown && names_file {
            Start::on(&self.sources, from.as_str())
        } else if link.form == Form::Markdown && link.href.path.ends_with(".md/") {
            let has_source = link.finds_file(&self.site, from.as_bytes());
            Start::on(if has_source { &self.slashed } else { &self.sources }, from.as_str())
        } else {
            self.built.start(link)
        }
    }

    /// For a link from the file `from` to `target`, if that is a source file.
    fn start_on_sources(&self, page: FileId, from: &str, target: &str) -> Option<Start<'_>> {
        if let Some(language) = self.language_of(page)
            && let Some(address) = self.inside_docs(from)
            && self.inside_docs(target).is_some_and(|path| language.has_file(path.as_bytes()))
        {
            return Some(Start::on(language, address));
        }
        let file = target.trim_end_matches('/');
        self.site.find(file.as_bytes())?.file()?;
        if !self.sources.serves(file.as_bytes()) {
            return None;
        }
        Some(Start::on(if file == target { &self.sources } else { &self.slashed }, from))
    }

    fn start_of_absolute_link<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        if self.works_as_written(link) {
            return self.built.start(link);
        }
        if self.has_rooted_links && link.form == Form::Markdown {
            if link.names_markdown() || link.names_asset() {
                return Start::on(self.language_of(link.page).unwrap_or(&self.rooted), "/");
            }
        } else if let Some(reason) = self.reason_to_leave(link, None) {
            return Start::Unchecked(reason);
        }
        let path = self.built.target(link).unwrap_or_default();
        if self.has_versions && readable(&path).split('/').take(DEEPEST_VERSION + 1).any(is_version)
        {
            return Start::Unchecked(OTHER_VERSION);
        }
        if !self.has_address
            && let Some(start) = unknown_prefix::start(&self.built.server, link)
        {
            return start;
        }
        self.built.start(link)
    }

    /// Why a link that MkDocs itself would break may work. `target` is the path that it names.
    fn reason_to_leave(&self, link: &MarkdownLink<'_, '_>, target: Option<&str>) -> Option<&str> {
        let inside = target.and_then(|target| self.inside_docs(target));
        let from_root = link.is_absolute().then_some(link.href.path);
        if let Some(folder) = &self.inherited_docs
            && let Some(path) = inside.or(from_root)
            && self.site.find(format!("{folder}{path}").as_bytes()).is_some()
        {
            return Some(INHERITED);
        }
        if let Some((names, reason)) = &self.found_by_name
            && names.contains(&*readable(&decode_path(file_name(link.href.path))))
        {
            return Some(reason);
        }
        let outside = target.filter(|_| inside.is_none()).or(from_root)?;
        self.site.find(outside.as_bytes()).and(self.link_rewriter.as_deref())
    }

    pub(super) fn config_link<'a>(
        &'a self,
        repository: &'a Server,
        link: &'a MenuLink,
    ) -> Option<ConfigLink<'a>> {
        let href = Href::split(&link.text.value);
        let (role, start) = match &link.kind {
            MenuLinkKind::Entry(folder) => {
                (Role::Click, self.start_of_entry(repository, folder, &href))
            }
            MenuLinkKind::Redirect => (Role::Click, self.start_of_entry(repository, "/", &href)),
            MenuLinkKind::Asset if self.built.makes(format!("/{}", href.path).as_bytes()) => {
                (Role::Asset, Start::Elsewhere)
            }
            MenuLinkKind::Asset => (Role::Asset, Start::on(&self.built.server, "/")),
        };
        ConfigLink::new(link.file, &link.text, role, start)
    }

    /// An entry names a source file, or a folder for a plugin to expand, or else is an address.
    fn start_of_entry<'a>(
        &'a self,
        repository: &'a Server,
        folder: &str,
        href: &Href<'_>,
    ) -> Start<'a> {
        if !href.origin.is_empty() {
            return Start::on(&self.built.server, "/");
        }
        let Some(path) = join(folder.as_bytes(), &decode_path(href.path)) else {
            return Start::Unchecked(OTHER_SITE);
        };
        let files = self.languages.first().unwrap_or(&self.rooted);
        let in_repository = format!("{}{}", self.docs, &folder[1..]);
        if href.path.starts_with('/') {
            let inside = self.built.server.base_url.site_path(&path);
            return match inside.is_some_and(|path| self.built.server.serves(path)) {
                true => Start::on(&self.built.server, "/"),
                false if files.has_file(&path) => Start::on(files, "/"),
                false => Start::Unchecked(OTHER_SITE),
            };
        }
        let is_page = self.addressing.is_page(href.path);
        let is_folder = self.site.find(&[self.docs.as_bytes(), &path[1..]].concat()).is_some();
        if files.has_file(&path) {
            Start::on(files, folder)
        } else if is_page {
            Start::on(&self.sources, in_repository)
        } else if is_folder && self.expands_folders {
            Start::on(repository, in_repository)
        } else if self.built.makes(&path) {
            Start::Elsewhere
        } else {
            Start::on(&self.built.server, folder)
        }
    }

    pub(super) fn path_of(&self, file: FileId) -> String {
        readable(&self.site.path(file)).into_owned()
    }

    /// A path of the repository as one from `docs_dir`.
    fn inside_docs<'p>(&self, path: &'p str) -> Option<&'p str> {
        path.starts_with(&self.docs).then(|| &path[self.docs.len() - 1..])
    }

    /// The source files as a page's language names them.
    fn language_of(&self, page: FileId) -> Option<&Server> {
        let translations = self.translations.as_ref()?;
        let language = translations.split(self.inside_docs(&self.path_of(page))?);
        self.languages.get(language.map_or(0, |(language, _)| language))
    }

    fn is_served(&self, path: &[u8]) -> bool {
        self.built.server.serves(path) || self.built.makes(path)
    }

    fn works_as_written(&self, link: &MarkdownLink<'_, '_>) -> bool {
        self.built.target(link).is_some_and(|path| self.is_served(&path))
    }
}
