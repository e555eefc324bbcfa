//! A repository as GitHub and GitLab show it.

use std::sync::Arc;

use super::crate_docs::CrateDocs;
use super::link::MarkdownLink;
use super::repository_urls::{FileView, RepositoryUrls, shown_at};
use super::source_path::{folder_and_stem, is_asset, join};
use super::start::{FragmentCheck, Start};
use crate::Error;
use crate::extract::data;
use crate::extract::markdown::Dialect;
use crate::host::{Numbering, Server};
use crate::model::{Format, MarkdownKind, Problem, decode_path, readable};
use crate::resolve::BaseUrl;
use crate::site::{FileId, IgnoreRules, Site, segments, split_name};

pub(super) fn dialect(name: &[u8]) -> &'static Dialect {
    // GitHub shows MDX as plain Markdown, but its author means the components.
    const MDX: Dialect = Dialect { mdx: true, filters_html: false, ..Dialect::GITHUB };
    if name.ends_with(b".mdx") { &MDX } else { dialect_of_kind(name) }
}

/// The same, with MDX read as GitHub reads it.
pub(super) fn dialect_of_kind(name: &[u8]) -> &'static Dialect {
    match MarkdownKind::of(name) {
        Some(MarkdownKind::Notebook) => &Dialect::NOTEBOOK,
        Some(MarkdownKind::Pandoc) => &Dialect::PANDOC,
        Some(MarkdownKind::Plain) | None => &Dialect::GITHUB,
    }
}

/// Where the links of the files that no generator builds lead, and those to the repository's URLs.
pub(super) struct Forge {
    urls: RepositoryUrls,
    /// The files below `/blob/main/`, for a link that climbs out of that folder by mistake.
    in_branch: Server,
    /// It has no files, as the repository's pages for issues and pull requests have none.
    discussions: Server,
    crate_docs: CrateDocs,
}

impl Forge {
    pub(super) fn new(site: &Arc<Site>) -> Result<Self, Error> {
        let (empty, _) = site.view(Vec::new())?;
        Ok(Self {
            urls: RepositoryUrls::of(site),
            in_branch: shown_at(site, BaseUrl::parse("/blob/main/")?),
            discussions: Server {
                numbering: Numbering::of_view(Vec::new()),
                ..shown_at(&Arc::new(empty), BaseUrl::parse("/")?)
            },
            crate_docs: CrateDocs::default(),
        })
    }

    /// For a link in any page, if it is a URL into the repository's default branch.
    pub(super) fn start_of_url<'a>(
        &'a self,
        link: &MarkdownLink<'a, '_>,
        has_generator: &dyn Fn(FileId) -> bool,
    ) -> Option<Start<'a>> {
        let (server, view) = self.urls.server_for(link)?;
        let url_path = decode_path(link.href.path);
        let check = if view == FileView::Raw || is_line_number(link.href.fragment) {
            FragmentCheck::None
        } else {
            fragment_check(link, server.base_url.site_path(&url_path)?, has_generator)
        };
        Some(Start::on(server, "/").checking(check))
    }

    /// For a link in a file that the forge shows.
    pub(super) fn start<'a>(
        &'a self,
        link: &MarkdownLink<'a, '_>,
        has_generator: &dyn Fn(FileId) -> bool,
    ) -> Start<'a> {
        let address = link.page_path();
        let site = &link.repository.site;
        if !link.href.origin.is_empty() {
            return Start::on(link.repository, address);
        }
        // From a comment that a bot makes of the file, this leads into the repository.
        if address.starts_with(b"/.github/")
            && ["../blob/", "../tree/"].iter().any(|start| link.href.path.starts_with(start))
        {
            return Start::Unchecked("in text for a comment on a pull request");
        }
        if is_template(&address) {
            return self.start_in_template(link, &address);
        }
        // GitHub shows a symbolic link as one, and the file behind it is checked in its own place.
        // Only the readme on the repository's home page is rendered through its link.
        let is_home_page = address.eq_ignore_ascii_case(b"/readme.md");
        if site.is_behind_symlink(link.page) && (!is_home_page || link.href.path.is_empty()) {
            return Start::Elsewhere;
        }
        if is_shown_in_tab(&address)
            && !link.finds_file(site, &address)
            && !link.href.path.is_empty()
            && link.finds_file(site, b"/")
        {
            return Start::Unchecked("that work only in a tab of the repository's home page");
        }
        match link.target(&address) {
            Some(target) => {
                let check = fragment_check(link, &target, has_generator);
                Start::on(link.repository, address).checking(check)
            }
            None if climbs_one_too_far(link, &address) => Start::on(&self.in_branch, address),
            // `../../issues` climbs out of `/blob/main/` on purpose.
            None => Start::Elsewhere,
        }
    }

    /// GitHub copies the text into a pull request or an issue, where a file's path leads nowhere.
    /// GitLab starts such a path at the repository's root.
    fn start_in_template<'a>(&'a self, link: &MarkdownLink<'a, '_>, address: &[u8]) -> Start<'a> {
        let site = &link.repository.site;
        let is_file_path = !link.href.path.is_empty()
            && (link.finds_file(site, address) || link.finds_file(site, b"/"));
        if !is_file_path || address.starts_with(b"/.gitlab/") {
            return Start::Elsewhere;
        }
        let name = self.urls.name.as_deref().unwrap_or("owner/repository");
        let is_for_issue = readable(address).to_lowercase().contains("issue_template");
        let list = if is_for_issue { "issues" } else { "pull" };
        Start::on(&self.discussions, format!("/{name}/{list}/1"))
    }

    /// Whether the server answers as the forge does, and not as a generator's site.
    pub(super) fn is_url_server(&self, server: &Server) -> bool {
        self.urls.has_server(server)
    }

    /// Why a problem of a link that the forge answers may be none.
    pub(super) fn excuse(
        &self,
        site: &Site,
        server: &Server,
        page: FileId,
        problem: &Problem,
    ) -> Option<&str> {
        if self.is_url_server(server) {
            let Problem::Missing { path, .. } = problem else { return None };
            let path = server.base_url.site_path(path.path.as_bytes())?;
            let is_elsewhere = self.urls.is_only_on_default_branch(site, path);
            return is_elsewhere.then_some("to files that only the default branch has");
        }
        if matches!(problem, Problem::Missing { .. }) && is_for_converter(site, page) {
            return Some("in pages for rustdoc or Pandoc");
        }
        self.crate_docs.excuse(site, page, problem)
    }
}

/// Which anchors the forge gives to the file at `target`, for this link.
fn fragment_check(
    link: &MarkdownLink<'_, '_>,
    target: &[u8],
    has_generator: &dyn Fn(FileId) -> bool,
) -> FragmentCheck {
    if link.href.fragment.is_empty() {
        return FragmentCheck::None;
    }
    let shows_source = (link.href.query.split(['?', '&']))
        .any(|it| it == "plain=1" || it.starts_with("raw=") || it.starts_with("tab="));
    let fragment = link.href.fragment.to_ascii_lowercase();
    let is_tab = fragment == "#readme" || fragment.ends_with("-ov-file");
    let is_web_page = Format::of(target).is_page() || Format::of(target) == Format::Svg;
    if shows_source || is_tab || is_web_page {
        FragmentCheck::None
    } else if !link.href.path.is_empty()
        && link.repository.request(target, "").answer.file().is_some_and(has_generator)
    {
        FragmentCheck::OnGithub
    } else {
        FragmentCheck::Own
    }
}

/// `#L12` or `#L12-L20`, which people copy from the view of a file's source.
fn is_line_number(fragment: &str) -> bool {
    fragment.strip_prefix("#L").is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// Whether a link that leaves the repository would reach a file with one `../` fewer.
fn climbs_one_too_far(link: &MarkdownLink<'_, '_>, address: &[u8]) -> bool {
    let Some(shorter) = link.href.path.trim_start_matches("./").strip_prefix("../") else {
        return false;
    };
    let target = join(split_name(address).0, &decode_path(shorter));
    target.and_then(|path| link.repository.site.find(&path)?.file()).is_some()
}

/// GitHub also shows such a file in a tab of its own, where links start at the repository's root.
fn is_shown_in_tab(path: &[u8]) -> bool {
    let path = readable(path).to_lowercase();
    matches!(
        folder_and_stem(&path),
        ("/.github/" | "/docs/", "security" | "contributing" | "code_of_conduct")
    )
}

/// Its text is shown in an issue or a pull request, and its links start from there.
fn is_template(path: &[u8]) -> bool {
    const NAMES: [&str; 4] =
        ["issue_template", "pull_request_template", "issue_templates", "merge_request_templates"];
    segments(path)
        .map(|name| name.strip_suffix(b".md").unwrap_or(name))
        .any(|name| NAMES.iter().any(|it| it.as_bytes().eq_ignore_ascii_case(name)))
}

/// A file that begins with `% Title` is written for rustdoc or Pandoc, and links to their output.
fn is_for_converter(site: &Site, page: FileId) -> bool {
    let mut start = Vec::new();
    site.read_start(page, &mut start).is_ok() && data::text(&start).starts_with("% ")
}

/// Notebooks, Quarto and R Markdown are often built into pages, by tools that have no config here.
/// Their links may then lead to other built pages, and to what their code writes.
pub(super) fn excuse_in_built_document(
    site: &Site,
    ignore_rules: &IgnoreRules,
    page: FileId,
    problem: &Problem,
) -> Option<&'static str> {
    let kind = MarkdownKind::of(site.name(page)).filter(|&kind| kind != MarkdownKind::Plain)?;
    match problem {
        Problem::Missing { path, .. } => {
            let names_source = Format::of(path.path.as_bytes()) == Format::Markdown;
            if !names_source && !is_asset(&path.path) {
                return Some("to pages that are built from notebooks, Quarto or R Markdown");
            }
            let is_output = kind == MarkdownKind::Pandoc && ignore_rules.ignores(site, &path.path);
            is_output.then_some("to files that git ignores, and that a document's code may write")
        }
        Problem::MissingAnchor { anchor, .. } => {
            // Quarto takes these from the labels of code cells, and finds them in any chapter.
            let is_label = ["fig-", "tbl-", "lst-", "sec-", "eq-", "fig:", "tab:", "ref-"]
                .iter()
                .any(|prefix| anchor.starts_with(prefix));
            let book = [split_name(&site.path(page)).0, b"_bookdown.yml"].concat();
            (is_label || site.find(&book).is_some()).then_some("to labels of Quarto or bookdown")
        }
        _ => None,
    }
}
