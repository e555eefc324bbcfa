//! Where each link of a VitePress page starts.

use super::VitePress;
use crate::extract::Role;
use crate::extract::markdown::Form;
use crate::generator::built_site::BuiltSite;
use crate::generator::link::MarkdownLink;
use crate::generator::start::{FragmentCheck, Start};
use crate::site::FileId;

impl VitePress {
    pub(super) fn start_link<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        match link.form {
            Form::File => self.start_included_file(link),
            Form::Markdown if link.role == Role::Click => {
                let start = self.start_markdown_link(link);
                if self.settings.is_version_2 {
                    start.checking(FragmentCheck::Slugged)
                } else {
                    start
                }
            }
            _ if link.has_no_local_path() => self.rewritten.start(link),
            Form::Component => self.start_on_home_page(link),
            Form::Markdown => self.start_bundled_file(link),
            Form::Bundled if link.href.path.starts_with(['.', '/', '@', '~']) => {
                self.start_bundled_file(link)
            }
            Form::Prefixed if self.settings.is_version_2 => self.built.start(link).with_prefix(),
            _ => self.built.start(link),
        }
    }

    /// For a button or a picture in the front matter. The theme treats them as it does its menus.
    fn start_on_home_page<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        let path = link.href.path;
        if link.role == Role::Asset {
            self.built.start(link).with_prefix()
        } else if path.starts_with('.') && path.ends_with(".md") {
            self.start_from_page(link)
        } else if path.ends_with(".md") {
            Start::on(&self.by_file, "/")
        } else if path.starts_with(['.', '/']) || path.ends_with('/') || path.ends_with(".html") {
            self.site_for_routes(false).start(link).with_prefix()
        } else {
            Start::on(&self.site_for_routes(false).server, "/").with_prefix()
        }
    }

    /// An include or a snippet.
    fn start_included_file<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        if link.file_use.is_some_and(|it| it.follows_alias) {
            return Start::on(link.repository, self.settings.source_folder.as_str());
        }
        // An include starts at the file that it is written in. A snippet starts at the page.
        if link.role == Role::Include {
            return link.beside_source();
        }
        Start::on(link.repository, link.repository.site.path(starting_file(link, true)))
    }

    fn start_bundled_file<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        if link.href.path.starts_with(['@', '~']) {
            Start::Unchecked("through an alias of the bundler")
        } else if link.is_absolute() {
            Start::on(&self.bundled, "/")
        } else {
            let file = starting_file(link, self.settings.is_version_2);
            Start::on(link.repository, link.repository.site.path(file))
        }
    }

    fn start_markdown_link<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        if link.has_no_local_path() {
            return self.rewritten.start(link);
        }
        // Version 2 starts the links of an included file at that file.
        if self.settings.is_version_2 && link.page != link.source && !link.is_absolute() {
            let start = self.start_from_page(&MarkdownLink { page: link.source, ..*link });
            if let Start::On { server, address, .. } = &start
                && link.target(address).is_some_and(|path| server.serves(&path))
            {
                return start;
            }
        }
        self.start_from_page(link)
    }

    fn start_from_page<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        if !link.href.path.ends_with(".md") || !self.built.has_page(link.page) {
            let is_checked_by_build = !self.settings.ignores_dead_links;
            return self.site_for_routes(is_checked_by_build).start(link).with_prefix();
        }
        if link.is_absolute() || self.settings.has_rewrites {
            Start::on(&self.by_file, self.built.address(link.page).unwrap_or("/"))
        } else {
            Start::on(&self.sources, link.page_path())
        }
    }

    /// With clean URLs, `/guide` reaches the host unchanged, and the host finds `/guide/`. Where
    /// the build checks the link, it stops at it all the same.
    pub(super) fn site_for_routes(&self, is_checked_by_build: bool) -> &BuiltSite {
        if self.settings.has_clean_urls && !is_checked_by_build {
            &self.built
        } else {
            &self.rewritten
        }
    }
}

/// The page, or the included file in which the link is written if the link may start there and
/// finds its file from there.
fn starting_file(link: &MarkdownLink<'_, '_>, may_start_at_source: bool) -> FileId {
    let site = &link.repository.site;
    let is_included = link.page != link.source;
    if is_included && may_start_at_source && link.finds_file(site, &site.path(link.source)) {
        link.source
    } else {
        link.page
    }
}
