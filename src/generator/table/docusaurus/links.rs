//! Where each link of a Docusaurus page starts.

use super::Docusaurus;
use super::locale::{FileScope, LocaleSite};
use crate::extract::Role;
use crate::extract::markdown::{Form, LinkLayout};
use crate::generator::built_site::BuiltSite;
use crate::generator::link::MarkdownLink;
use crate::generator::source_path::file_name;
use crate::generator::start::Start;
use crate::site::FileId;

pub(super) const WITH_PATHNAME: &str = "with `pathname://`";
const UNBUILT: &str = "in Markdown files that are not built as pages";

impl Docusaurus {
    /// The site of the locale in which the file is written.
    pub(super) fn site_of(&self, file: FileId) -> &LocaleSite {
        &self.locales[self.pages.get(&file).map_or(0, |place| place.locale)]
    }

    pub(super) fn start_link<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        let site = self.site_of(link.page);
        let built = &site.built;
        let is_markdown = link.form == Form::Markdown;
        // Only an inline link brings its file into the bundle. A reference is left as it is.
        let is_inline = is_markdown && link.layout != LinkLayout::Reference;
        match link.href.path {
            _ if link.href.origin.starts_with("pathname:") => Start::Unchecked(WITH_PATHNAME),
            // A partial's fragment may mean an anchor of a page that is not known to show it.
            "" if link.href.origin.is_empty() && !built.has_page(link.page) => {
                Start::Unchecked(UNBUILT)
            }
            _ if link.has_no_local_path() => built.start(link),
            path if is_markdown && path.starts_with("@site/../") => {
                Start::Unchecked("through an alias of the bundler")
            }
            path if is_markdown && path.starts_with("@site/") => Start::on(&self.project, "/"),
            path if is_markdown && is_doc_file(path) && !is_served(built, link) => {
                self.start_doc_file(site, link)
            }
            _ if is_inline && !link.is_absolute() && is_bundled(link) => link.beside_source(),
            _ if link.form == Form::Html => self.start_in_any_locale(built, link),
            _ if link.role == Role::Asset && !is_inline => built.start(link),
            path if has_sub_path(built, path) => self.start_in_any_locale(built, link),
            _ if site.prefix.is_empty() && self.other_locale(link).is_some() => {
                self.start_in_any_locale(built, link)
            }
            _ => built.start(link).with_prefix(),
        }
    }

    /// For a link that reaches the browser as it is written.
    fn start_in_any_locale<'a>(
        &'a self,
        own: &'a BuiltSite,
        link: &MarkdownLink<'a, '_>,
    ) -> Start<'a> {
        let site = match self.other_locale(link) {
            Some(locale) => &locale.built,
            None if link.is_absolute() => &self.locales[0].built,
            None => own,
        };
        if std::ptr::eq(site, own) || !own.has_page(link.page) {
            return own.start(link);
        }
        start_route(site, link.href.path, false)
    }

    /// The locale other than the default whose sub-path the link begins with.
    fn other_locale(&self, link: &MarkdownLink<'_, '_>) -> Option<&LocaleSite> {
        self.locales[1..].iter().find(|locale| has_sub_path(&locale.built, link.href.path))
    }

    /// A link such as `./a.md` starts at the file that it is written in, also in a partial.
    fn start_doc_file<'a>(
        &'a self,
        site: &'a LocaleSite,
        link: &MarkdownLink<'a, '_>,
    ) -> Start<'a> {
        let repository = &link.repository.site;
        let own_path = repository.path(link.source);
        let folder = self.pages.get(&link.source).and_then(|place| place.folder);
        let Some(scope) =
            folder.map(|it| &site.scopes[it]).filter(|_| site.built.has_page(link.page))
        else {
            return if !link.is_absolute() && link.finds_file(repository, &own_path) {
                link.beside_source()
            } else if site.built.has_page(link.page) {
                site.built.start(link).with_prefix()
            } else {
                Start::Unchecked(UNBUILT)
            };
        };
        if link.is_absolute() {
            return self.start_rooted_file(scope, link);
        }
        // A path without `./` is also tried from the plugin's folders and from the project's.
        let roots = scope.roots.iter().chain([&self.project_folder]).map(String::as_bytes);
        let mut starts = vec![own_path.as_slice()];
        starts.extend(roots.filter(|_| !link.href.path.starts_with('.')));
        let working = starts
            .iter()
            .find(|it| link.target(it).is_some_and(|path| scope.sources.serves(&path)));
        if let Some(&start) = working {
            return Start::on(&scope.sources, start);
        }
        let is_there = link.target(&own_path).is_some_and(|path| repository.find(&path).is_some());
        if self.has_link_resolver && is_there {
            return Start::Unchecked("to files that a remark plugin or a hook may resolve");
        }
        let nearly = starts.iter().find(|start| link.finds_file(repository, start));
        Start::on(&scope.sources, *nearly.unwrap_or(&starts[0]))
    }

    /// `/a.md` starts at the plugin's folder, or else at the project's.
    fn start_rooted_file<'a>(
        &'a self,
        scope: &'a FileScope,
        link: &MarkdownLink<'a, '_>,
    ) -> Start<'a> {
        let path = link.target(b"/").unwrap_or_default();
        let in_project = [self.project_folder.trim_end_matches('/').as_bytes(), &path].concat();
        let is_of_project = !scope.rooted.serves(&path)
            && (scope.sources.serves(&in_project)
                || link.finds_file(&self.project.site, b"/") && !self.project.serves(&path));
        Start::on(if is_of_project { &self.project } else { &scope.rooted }, "/")
    }
}

/// For a link that starts at the root wherever it is shown. `adds_sub_path` says whether
/// Docusaurus' own link component shows it.
pub(super) fn start_route<'a>(site: &'a BuiltSite, path: &str, adds_sub_path: bool) -> Start<'a> {
    let rooted = format!("/{}", path.trim_start_matches('/'));
    let inside = site.server.base_url.site_path(rooted.as_bytes()).unwrap_or(rooted.as_bytes());
    if site.makes(inside) && !site.server.serves(inside) {
        Start::Elsewhere
    } else if adds_sub_path && !has_sub_path(site, path) {
        Start::on(&site.server, "/").with_prefix()
    } else {
        Start::on(&site.server, "/")
    }
}

/// Docusaurus does not add the site's sub-path to a link that begins with it.
fn has_sub_path(site: &BuiltSite, path: &str) -> bool {
    let base_url = &site.server.base_url;
    base_url.prefix().len() > 1 && base_url.site_path(path.as_bytes()).is_some()
}

fn is_doc_file(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    extension.eq_ignore_ascii_case("md") || extension.eq_ignore_ascii_case("mdx")
}

/// A Markdown file in `static` is served as it is.
fn is_served(built: &BuiltSite, link: &MarkdownLink<'_, '_>) -> bool {
    built.target(link).is_some_and(|path| built.server.serves(&path))
}

/// An image is always bundled. A link is if it names a file beside its source, other than a page.
fn is_bundled(link: &MarkdownLink<'_, '_>) -> bool {
    let site = &link.repository.site;
    let is_file = file_name(link.href.path).contains('.') && !link.href.path.ends_with(".html");
    link.role == Role::Asset || is_file && link.finds_file(site, &site.path(link.source))
}
