//! Pages that are written for a site, though no known generator takes them: a script copies them
//! into the site, another repository builds them, or they are a template for new projects.

use std::cell::LazyCell;

use foldhash::HashSet;

use super::discover::FoundRenderer;
use super::link::MarkdownLink;
use super::source_path::{file_name, folder_and_stem, has_capital_name, is_asset};
use super::source_tree::text;
use super::start::Start;
use crate::extract::Role;
use crate::extract::config::body_start;
use crate::extract::markdown::{self, Dialect, HeadingAttributes, Slugs};
use crate::model::{Format, MarkdownKind, OnceMap, Problem, readable};
use crate::site::{Entry, FileId, Site};

const TO_ROUTES: &str = "to a site's routes, from pages of no known generator";
const TO_HEADINGS: &str = "to the ids of headings, in pages of no known generator";
/// Keys of front matter that only a site has a use for.
const SITE_KEYS: [&str; 7] =
    ["title", "page_title", "layout", "slug", "permalink", "sidebar_position", "sidebar_label"];
/// How the lines begin that a template language takes for statements.
const STATEMENTS: [&str; 5] = ["{{#", "{{~", "{{>", "{{<", "{% "];
/// A page that is shown elsewhere includes the files in these.
const PART_FOLDERS: [&str; 4] = ["/includes/", "/_includes/", "/partials/", "/_partials/"];
const DOCS_FOLDERS: [&str; 3] = ["/docs/", "/doc/", "/documentation/"];
/// What a route lacks of its source's path.
const SOURCE_ENDINGS: [&str; 11] = [
    ".md",
    ".mdx",
    ".qmd",
    ".markdown",
    ".html.md",
    ".html.markdown",
    "/index.md",
    "/index.mdx",
    "/index.html",
    "/_index.md",
    "/README.md",
];
const STATIC_FOLDERS: [&str; 3] = ["", "/public", "/static"];

/// What the text of these pages shows. A page is read once, however many of its links miss.
#[derive(Default)]
pub(super) struct UnclaimedPages {
    is_for_site: OnceMap<FileId, bool>,
    /// Each page's anchors, as [`letters_and_digits`] gives them.
    headings: OnceMap<FileId, HashSet<String>>,
}

impl UnclaimedPages {
    /// For a link that leads nowhere on GitHub, and that works as a route of a site.
    pub(super) fn start<'a>(
        &self,
        link: &MarkdownLink<'_, '_>,
        sites: &[FoundRenderer],
    ) -> Option<Start<'a>> {
        let names_file = link.names_markdown() || link.names_asset();
        let site = &link.repository.site;
        let is_pandoc = MarkdownKind::of(site.name(link.page)) == Some(MarkdownKind::Pandoc);
        if is_pandoc && link.href.origin.is_empty() && link.href.path.starts_with(['`', '@']) {
            return Some(Start::Unchecked("that a filter or a script resolves"));
        }
        if is_for_docc(link) {
            return Some(Start::Unchecked("that DocC finds by name in its catalog"));
        }
        if link.has_no_local_path() || link.names_markdown() && !link.is_absolute() {
            return None;
        }
        let page = link.page_path();
        let target = link.target(&page)?;
        if site.find(&target).is_some() || link.finds_file(site, &page) {
            return None;
        }
        let page = readable(&page);
        let target = readable(&target);
        // Answering this reads the whole page, so each condition below asks it last.
        let is_for_site = LazyCell::new(|| self.is_for_site(site, link.page));
        let works = if link.is_absolute() {
            let mut roots = page.match_indices('/').map(|(at, _)| &page[..at]);
            let is_route = roots
                .any(|root| has(site, root, &target) && (!root.is_empty() || *is_for_site))
                || is_address_in(sites, &target);
            let looks_like_route = !names_file && !has_capital_name(&page);
            // Only a build of Quarto or R Markdown shows where its root is.
            is_pandoc || is_route && (looks_like_route || *is_for_site)
        } else {
            let (folder, stem) = folder_and_stem(&page);
            let from_address = link.target(format!("{folder}{stem}/").as_bytes());
            (has_source(site, &target)
                || from_address.is_some_and(|it| has(site, "", &readable(&it))))
                && *is_for_site
        };
        // `setup` beside `setup.md` is a slip. In a folder of docs, `../setup/` is written for a site.
        let docs = DOCS_FOLDERS.iter().find_map(|it| Some(page.rfind(it)? + it.len() - 1));
        let is_further_down = |shortest| is_page_further_down(site, &page, &target, shortest);
        let works_further_down = !names_file
            && !has_source(site, &target)
            && is_further_down(0)
            && (docs.is_some_and(is_further_down) || *is_for_site);
        (works || works_further_down).then_some(Start::Unchecked(TO_ROUTES))
    }

    /// Why a problem of a link between the repository's files may be none. `target` lacks an anchor.
    pub(super) fn excuse(
        &self,
        site: &Site,
        page: FileId,
        target: Option<FileId>,
        problem: &Problem,
        was_removed: &dyn Fn(&[u8]) -> bool,
    ) -> Option<&'static str> {
        match problem {
            Problem::Missing { path, .. } => {
                let is_excused = is_outside_repository(site, page, &path.path)
                    && self.is_for_site(site, page)
                    && !was_removed(path.path.as_bytes())
                    && !was_removed(format!("{}.md", route_of(&path.path)).as_bytes());
                is_excused.then_some(TO_ROUTES)
            }
            Problem::MissingAnchor { anchor, .. } => {
                let target = target.filter(|it| it.index() < site.file_count())?;
                let is_excused =
                    self.is_for_site(site, target) && self.has_heading_like(site, target, anchor);
                is_excused.then_some(TO_HEADINGS)
            }
            _ => None,
        }
    }

    fn is_for_site(&self, site: &Site, page: FileId) -> bool {
        *self.is_for_site.get_or_init(page, || is_written_for_site(site, page))
    }

    /// Rules for slugs differ in signs and letter case, and most sites take `{#id}` after a heading.
    fn has_heading_like(&self, site: &Site, page: FileId, anchor: &str) -> bool {
        let headings = self.headings.get_or_init(page, || {
            let dialect = Dialect { heading_attributes: HeadingAttributes::Any, ..Dialect::GITHUB };
            let anchors = markdown::anchors_in(&text(site, page), &dialect);
            anchors.iter().map(|known| letters_and_digits(known)).collect()
        });
        let wanted = letters_and_digits(anchor);
        !wanted.is_empty() && headings.contains(&wanted)
    }
}

/// Whether the page has a site's front matter or syntax, or is a template or a part from which pages
/// are made.
fn is_written_for_site(site: &Site, page: FileId) -> bool {
    let path = readable(&site.path(page)).into_owned();
    if path.ends_with(".mdx") || PART_FOLDERS.iter().any(|folder| path.contains(folder)) {
        return true;
    }
    let text = text(site, page);
    // Some sites take front matter that is not quite YAML, so it is not parsed here.
    let fenced = text.strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
    let front_matter = fenced.map_or(&text[..body_start(&text)], |(block, _)| block);
    let mut keys = front_matter.lines().filter_map(|line| line.split([':', ' ']).next());
    let mut prose = text.split("```").step_by(2).flat_map(str::lines);
    let is_in_docs = DOCS_FOLDERS.iter().any(|folder| path.contains(folder));
    keys.any(|key| SITE_KEYS.contains(&key))
        || prose.any(|line| {
            STATEMENTS.iter().any(|opener| line.starts_with(opener))
                || is_in_docs && has_syntax_of_generators(line)
        })
}

/// An admonition, or a heading with an id of its own. GitHub shows both as plain text.
fn has_syntax_of_generators(line: &str) -> bool {
    line.starts_with("!!! ")
        || line.starts_with(":::")
        || line.starts_with('#') && line.trim_end().ends_with('}') && line.contains("{#")
}

/// Whether the missing path leads into a folder that only the site can have.
fn is_outside_repository(site: &Site, page: FileId, path: &str) -> bool {
    if !is_asset(path) && Format::of(path.as_bytes()) != Format::Markdown {
        return site.find(folder_and_stem(route_of(path)).0.as_bytes()).is_none();
    }
    // `/img/a.png` starts at the root of the site, whose folders the repository's root lacks.
    let first_folder = path.split_inclusive('/').nth(1).filter(|name| name.ends_with('/'));
    site.folder_of(page).path.len() > 1
        && first_folder.is_some_and(|name| site.find(format!("/{name}").as_bytes()).is_none())
}

/// Whether the link would name a page if it started in a deeper folder above its own page, whose
/// path has at least `shortest` bytes. The site's root may be such a folder, and the address of a
/// page may end in a slash.
fn is_page_further_down(site: &Site, page_path: &str, target: &str, shortest: usize) -> bool {
    let folders = Vec::from_iter(page_path.match_indices('/').map(|(at, _)| &page_path[..at]));
    folders.iter().enumerate().any(|(depth, start)| {
        let mut deeper = folders[depth + 1..].iter().filter(|folder| folder.len() >= shortest);
        let rest = target.strip_prefix(start).filter(|rest| rest.starts_with('/'));
        rest.is_some_and(|rest| deeper.any(|folder| has_source(site, &[folder, rest].concat())))
    })
}

/// What every rule for slugs keeps of a heading.
pub(super) fn letters_and_digits(anchor: &str) -> String {
    Slugs::VitePress.slug(anchor).replace(|c: char| !c.is_alphanumeric(), "")
}

/// Swift's DocC has `<doc:Article>`, and finds an image by its name anywhere in a `.docc` folder.
fn is_for_docc(link: &MarkdownLink<'_, '_>) -> bool {
    let is_image = link.role == Role::Asset && !link.has_no_local_path();
    (link.href.origin == "doc:" || is_image && !link.href.path.contains('/'))
        && readable(&link.page_path()).contains(".docc/")
}

/// Whether a site whose sources lie in `root` would serve the path.
fn has(site: &Site, root: &str, path: &str) -> bool {
    has_source(site, &[root, path].concat())
        || STATIC_FOLDERS.iter().any(|folder| is_file(site, &[root, folder, path].concat()))
}

/// Many generators write a file's name in lower case.
fn has_source(site: &Site, path: &str) -> bool {
    SOURCE_ENDINGS.iter().any(|ending| {
        let source = [route_of(path), ending].concat();
        let Some(Entry::Folder(folder)) = site.find(folder_and_stem(&source).0.as_bytes()) else {
            return false;
        };
        let folder = site.folder(folder);
        let name = file_name(&source).as_bytes();
        folder.child(name).is_some() || folder.children_like(name).next().is_some()
    })
}

fn is_file(site: &Site, path: &str) -> bool {
    site.find(path.as_bytes()).is_some_and(|entry| entry.file().is_some())
}

fn is_address_in(sites: &[FoundRenderer], path: &str) -> bool {
    let mut routes = sites.iter().flat_map(|site| site.renderer.routes());
    routes.any(|it| it.left_out.is_none() && route_of(&it.address) == route_of(path))
}

/// `/a` for `/a/`, `/a.html` and `/a/index.html`.
fn route_of(address: &str) -> &str {
    address.trim_end_matches(".html").trim_end_matches("/index").trim_end_matches('/')
}
