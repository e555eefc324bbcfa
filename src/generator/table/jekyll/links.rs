//! What Jekyll and its plugins do to a link in Markdown.

use foldhash::HashSet;

use super::build::JekyllBuild;
use super::gems::Gems;
use crate::Error;
use crate::extract::markdown::{
    Dialect, Form, HeadingAttributes, HtmlBlocks, Layout, Maths, Slugs,
};
use crate::extract::{Parser, extract};
use crate::generator::doubts::{Doubts, OWN_ANCHORS, PLUGIN_PAGES};
use crate::generator::excuses::Excuses;
use crate::generator::link::MarkdownLink;
use crate::generator::renderer::Renderer;
use crate::generator::route::Route;
use crate::generator::source_path::{folder_and_stem, has_capital_name};
use crate::generator::source_tree::SourceTree;
use crate::generator::start::Start;
use crate::host::Server;
use crate::host::{Host, Serving};
use crate::model::{Format, Problem, readable};
use crate::site::FileId;

const NOT_READ: &str = "Jekyll does not publish it";
/// Parts of the names of gems that make pages which the host model does not know.
const GENERATING: [&str; 8] = [
    "paginate-v2",
    "archives",
    "polyglot",
    "multiple-languages",
    "scholar",
    "datapage",
    "tagging",
    "jupyter",
];

struct Jekyll {
    pages: Vec<(FileId, Dialect)>,
    routes: Vec<Route>,
    folder: String,
    /// `None` where the site that is checked is the one that Jekyll serves.
    built: Option<Server>,
    /// What is published, at the paths of the sources.
    sources: Server,
    /// Each post under the name that `post_url` knows it by.
    posts: Server,
    /// Where jekyll-relative-links runs.
    rewrites_in_pages: bool,
    rewrites_in_collections: bool,
    layout_ids: HashSet<String>,
    doubts: Doubts,
    excuses: Excuses,
}

pub(super) fn load(tree: &SourceTree<'_>) -> Result<Box<dyn Renderer>, Error> {
    load_site(tree, None)
}

pub(super) fn load_branch(
    tree: &SourceTree<'_>,
    branch: &Server,
) -> Result<Box<dyn Renderer>, Error> {
    load_site(tree, Some(branch))
}

/// `branch` is the site, if GitHub Pages builds it as a whole.
fn load_site(tree: &SourceTree<'_>, branch: Option<&Server>) -> Result<Box<dyn Renderer>, Error> {
    let config = &tree.config;
    let folder = tree.subfolder(config.text("source").filter(|_| branch.is_none()).unwrap_or("."));
    let mut excuses = Excuses::default();
    excuses.add_root(&folder, "/");
    let files = tree.files_in(&folder);
    let gemfile = tree.file(&format!("{}Gemfile", tree.folder)).map(|file| tree.text(file));
    let gems = Gems::new(config, gemfile.as_deref());
    let mut doubts = Doubts::default();
    let mut built = None;
    let served = match branch {
        Some(branch) => branch,
        None => {
            doubts.prefix_is_unknown = tree.address("baseurl")?.is_none();
            let has_plugins =
                tree.has(&format!("{folder}_plugins/")) || GENERATING.iter().any(|it| gems.has(it));
            doubts.routes = has_plugins.then_some(PLUGIN_PAGES);
            doubts.files =
                tree.has_submodule_in(&folder).then_some("to files that a submodule may have");
            &*built.insert(build(tree, &files, gemfile.as_deref().unwrap_or_default())?)
        }
    };
    let is_githubs = branch.is_some() || gems.are_githubs;
    let needs_front_matter = !is_githubs && !gems.has("optional-front-matter");
    let dialect = dialect(tree, &mut doubts);

    let mut pages = Vec::new();
    let mut sources = Vec::new();
    let mut routes = Vec::new();
    for (path, file) in &files {
        let Some(own) = served.own_number(*file) else { continue };
        let is_published = served.host.publishes(&served.site, own);
        let left_out = (!is_published).then_some(NOT_READ);
        let address = served.host.address_of(&served.site, own);
        let index = if address.ends_with(b"/") { "index.html" } else { "" };
        routes.push(Route {
            address: [&readable(&address), index].concat(),
            file: *file,
            left_out,
        });
        sources.push(Route { address: path.clone(), file: *file, left_out });
        let is_page = {
            let is_configured_index = tree.has_config() && address.ends_with(b"/");
            let is_for_github = branch.is_none() && has_capital_name(path) && !is_configured_index;
            served.host.is_template(&served.site, own)
                || address != path.as_bytes() && !needs_front_matter && !is_for_github
        };
        // Drafts and includes are not written for GitHub either.
        let is_part = branch.is_none() && path.contains("/_");
        if tree.is_markdown(*file) && (is_part || is_published && is_page) {
            pages.push((*file, dialect));
        }
    }
    let is_layout = |path: &str| path.starts_with("/_layouts/") || path.starts_with("/_includes/");
    let layouts = files.iter().filter(|it| is_layout(&it.0)).map(|it| tree.text(it.1));
    let rewrites = (is_githubs || gems.has("relative-links"))
        && config.flag("relative_links.enabled") != Some(false);
    Ok(Box::new(Jekyll {
        pages,
        routes,
        folder,
        built,
        sources: tree.serve(&sources, Serving::Files)?,
        posts: tree.serve(&posts(&files), Serving::Files)?,
        rewrites_in_pages: rewrites,
        rewrites_in_collections: rewrites
            && config.flag("relative_links.collections") == Some(true),
        layout_ids: layouts.flat_map(|text| ids(&text)).collect(),
        doubts,
        excuses,
    }))
}

fn build(
    tree: &SourceTree<'_>,
    files: &[(String, FileId)],
    gemfile: &str,
) -> Result<Server, Error> {
    let routes: Vec<_> = files.iter().map(|(path, file)| Route::at(path, *file)).collect();
    let mut server = tree.serve(&routes, Serving::Files)?;
    server.base_url = tree.address("baseurl")?.unwrap_or(server.base_url);
    let build = JekyllBuild::new(&server.site, &tree.config, gemfile, &mut Vec::new());
    server.host = Host::of_source_build(Box::new(build));
    Ok(server)
}

/// `post_url` takes a post's name alone, or after the folders above or inside `_posts`.
fn posts(files: &[(String, FileId)]) -> Vec<Route> {
    let posts = files.iter().filter_map(|(path, file)| Some((path.split_once("/_posts/")?, *file)));
    let names = |((above, path), file)| {
        let (inner, name) = folder_and_stem(path);
        [format!("/{name}"), format!("{above}/{name}"), format!("/{inner}{name}")]
            .map(|it| Route::at(it, file))
    };
    posts.flat_map(names).collect()
}

fn ids(layout: &str) -> Vec<String> {
    let found = extract(layout, Format::Html, Parser::Auto).map(|it| it.0).unwrap_or_default();
    found.anchors.into_iter().map(Into::into).collect()
}

fn dialect(tree: &SourceTree<'_>, doubts: &mut Doubts) -> Dialect {
    let config = &tree.config;
    if config.text("kramdown.input").is_some_and(|input| !input.eq_ignore_ascii_case("gfm"))
        || config.get("kramdown.auto_id_prefix").is_some()
    {
        doubts.anchors = Some(OWN_ANCHORS);
    }
    match config.text("markdown") {
        Some(name) if !name.eq_ignore_ascii_case("kramdown") => Dialect {
            slugs: Slugs::Github,
            heading_attributes: HeadingAttributes::None,
            classic: false,
            html_blocks: HtmlBlocks::CommonMark,
            maths: Maths::None,
            ..Dialect::JEKYLL
        },
        _ if config.flag("kramdown.parse_block_html") == Some(true) => {
            Dialect { html_blocks: HtmlBlocks::AllMarkdown, ..Dialect::JEKYLL }
        }
        _ => Dialect::JEKYLL,
    }
}

impl Renderer for Jekyll {
    fn pages(&self) -> Vec<(FileId, Dialect)> {
        self.pages.clone()
    }

    fn routes(&self) -> &[Route] {
        &self.routes
    }

    fn start<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        let built = self.built.as_ref().unwrap_or(link.repository);
        let source = link.page_path().split_off(self.folder.len() - 1);
        let page = built.host.source_at(&built.site, &source);
        let address = page.map(|page| built.host.address_of(&built.site, page));
        let in_collection = source.windows(2).any(|pair| pair == b"/_");
        // The pattern of jekyll-relative-links stops at a line break.
        let is_rewritten = link.form == Form::Markdown
            && link.layout != Layout::Wrapped
            && if in_collection { self.rewrites_in_collections } else { self.rewrites_in_pages }
            && (link.names_markdown() || link.names_asset() || link.href.path.ends_with(".html"))
            && (link.names_markdown() && !link.is_absolute()
                || link.finds_file(&self.sources.site, &source));
        match (link.form, address) {
            (Form::LinkTag, _) => Start::on(&self.sources, "/"),
            (Form::PostTag, _) => Start::on(&self.posts, "/"),
            (Form::Prefixed, _) => Start::on(built, "/").with_prefix(),
            (_, None) if !link.href.origin.is_empty() => Start::on(built, "/"),
            (_, None) => Start::Unchecked("in Markdown files that are not built as pages"),
            _ if is_rewritten => Start::on(&self.sources, source),
            (_, Some(address)) => Start::on(built, address),
        }
    }

    fn excuses(&self) -> &Excuses {
        &self.excuses
    }

    fn doubt(&self, problem: &Problem) -> Option<&'static str> {
        match problem {
            Problem::MissingAnchor { anchor, .. }
                if anchor.starts_with("markdown-toc") || self.layout_ids.contains(anchor) =>
            {
                Some("to anchors that a layout may have")
            }
            problem => self.doubts.about(problem),
        }
    }
}
