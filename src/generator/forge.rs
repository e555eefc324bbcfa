//! A repository as GitHub and GitLab show it.

use super::link::MarkdownLink;
use super::start::{FragmentCheck, Start};
use crate::extract::data;
use crate::extract::markdown::Dialect;
use crate::model::{Format, Problem};
use crate::site::{FileId, Site, segments};

pub(super) fn dialect(name: &[u8]) -> &'static Dialect {
    // GitHub shows MDX as plain Markdown, but its author means the components.
    const MDX: Dialect = Dialect { mdx: true, filters_html: false, ..Dialect::GITHUB };
    if name.ends_with(b".mdx") { &MDX } else { &Dialect::GITHUB }
}

pub(super) fn start<'a>(
    link: &MarkdownLink<'a, '_>,
    has_generator: impl Fn(FileId) -> bool,
) -> Start<'a> {
    let address = link.page_path();
    if !link.href.origin.is_empty() {
        return Start::on(link.repository, address);
    }
    // GitHub shows a symbolic link as one, and the file behind it is checked in its own place.
    if link.repository.site.is_behind_symlink(link.page) || is_template(&address) {
        return Start::Elsewhere;
    }
    // `../../issues` climbs out of `/blob/main/`.
    let Some(target) = link.target(&address) else { return Start::Elsewhere };
    let shows_source = link
        .href
        .query
        .split(['?', '&'])
        .any(|it| it == "plain=1" || it.starts_with("raw=") || it.starts_with("tab="));
    let fragment = link.href.fragment.to_ascii_lowercase();
    let is_tab = fragment == "#readme" || fragment.ends_with("-ov-file");
    let is_web_page = Format::of(&target).is_page() || Format::of(&target) == Format::Svg;
    let target_file = || link.repository.request(&target, "").answer.file();
    let check = if fragment.is_empty() || shows_source || is_tab || is_web_page {
        FragmentCheck::None
    } else if !link.href.path.is_empty() && target_file().is_some_and(has_generator) {
        FragmentCheck::OnGithub
    } else {
        FragmentCheck::Own
    };
    Start::on(link.repository, address).checking(check)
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
pub(super) fn excuse(site: &Site, page: FileId, problem: &Problem) -> Option<&'static str> {
    let mut start = Vec::new();
    let is_converted = matches!(problem, Problem::Missing { .. })
        && site.read_start(page, &mut start).is_ok()
        && data::text(&start).starts_with("% ");
    is_converted.then_some("in pages for rustdoc or Pandoc")
}
