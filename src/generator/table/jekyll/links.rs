//! What Jekyll and its plugins do to a link in Markdown.

use super::build::JekyllBuild;
use super::dialect::dialect;
use super::gems::Gems;
use super::made_pages;
use super::pages::{BuildMode, SiteFiles, posts_by_name};
use super::theme::{ChirpyImages, Theme};
use crate::Error;
use crate::extract::config::Config;
use crate::extract::markdown::{Dialect, Form, LinkLayout};
use crate::generator::excuses::Excuses;
use crate::generator::link::MarkdownLink;
use crate::generator::renderer::Renderer;
use crate::generator::route::Route;
use crate::generator::source_path::folder_and_stem;
use crate::generator::source_tree::SourceTree;
use crate::generator::start::Start;
use crate::generator::unknown_prefix;
use crate::host::{Host, Server, Serving};
use crate::model::readable;
use crate::site::FileId;

struct Jekyll {
    /// The folder of the sources, and that of the includes.
    folder: String,
    includes_folder: String,
    has_markdown_includes: bool,
    config: Config,
    files: SiteFiles,
    dialect: Dialect,
    /// `None` where the site that is checked is the one that Jekyll serves.
    built: Option<Server>,
    has_address: bool,
    /// What is published, at the paths of the sources.
    sources: Server,
    /// Every file at its path in the repository, whether or not it is published.
    all_files: Server,
    /// Each post under the names that `post_url` knows it by.
    posts: Server,
    /// Where jekyll-relative-links runs.
    rewrites_in_pages: bool,
    rewrites_in_collections: bool,
    theme: Theme,
    chirpy_images: Option<ChirpyImages>,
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
    let listing = tree.files_in(&folder);
    let gemfile = tree.file(&format!("{}Gemfile", tree.folder)).map(|file| tree.text(file));
    let gems = Gems::new(config, gemfile.as_deref());
    let theme = Theme::of(tree, &listing);
    let includes = config.text("includes_dir").unwrap_or("_includes").trim_matches(['.', '/']);

    let mut excuses = Excuses::default();
    excuses.add_root(&folder, "/");
    if theme.is_absent {
        excuses.add_pattern(&format!("/{includes}/**"), "to includes that the theme may have");
    }
    let mut built = None;
    let served = match branch {
        Some(branch) => branch,
        None => {
            made_pages::add_excuses(tree, &folder, &gems, &theme, &mut excuses);
            &*built.insert(build(tree, &listing, gemfile.as_deref().unwrap_or_default())?)
        }
    };
    let is_githubs = branch.is_some() || gems.are_githubs;
    let mode = BuildMode {
        is_branch: branch.is_some(),
        needs_front_matter: !is_githubs && !gems.has("optional-front-matter"),
    };
    let files = SiteFiles::new(tree, &listing, served, mode);
    let rewrites = (is_githubs || gems.has("relative-links"))
        && config.flag("relative_links.enabled") != Some(false);
    let chirpy_images = theme
        .is_chirpy
        .then(|| ChirpyImages::new(tree, files.pages.iter().copied(), &files.routes));
    Ok(Box::new(Jekyll {
        includes_folder: format!("{folder}{includes}/"),
        has_markdown_includes: (listing.iter())
            .any(|(path, file)| Theme::is_layout(path) && tree.is_markdown(*file)),
        config: config.clone(),
        folder,
        dialect: dialect(config),
        has_address: branch.is_some() || tree.address("baseurl")?.is_some(),
        built,
        sources: tree.serve(&files.sources, Serving::Files)?,
        all_files: tree.sources(|_, _| None)?,
        posts: tree.serve(&posts_by_name(&listing), Serving::Files)?,
        files,
        rewrites_in_pages: rewrites,
        rewrites_in_collections: rewrites
            && config.flag("relative_links.collections") == Some(true),
        theme,
        chirpy_images: chirpy_images.transpose()?,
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

impl Jekyll {
    /// `include` starts at the folder of includes, and `include_relative` at the page.
    fn folder_of_include(&self, page: FileId, form: Form) -> String {
        if form == Form::IncludeTag {
            return self.includes_folder.clone();
        }
        folder_and_stem(&readable(&self.all_files.site.path(page))).0.to_owned()
    }

    /// Whether jekyll-relative-links makes an address of the link. It runs before Liquid, so it
    /// does not see included text, and its pattern stops at a line break. `source` is the page's path.
    fn is_rewritten(&self, link: &MarkdownLink<'_, '_>, source: &[u8]) -> bool {
        let in_collection = source.windows(2).any(|pair| pair == b"/_");
        let runs =
            if in_collection { self.rewrites_in_collections } else { self.rewrites_in_pages };
        let is_seen = link.form == Form::Markdown
            && link.layout != LinkLayout::Wrapped
            && link.source == link.page;
        let names_file =
            link.names_markdown() || link.names_asset() || link.href.path.ends_with(".html");
        runs && is_seen
            && names_file
            && (link.names_markdown() && !link.is_absolute()
                || link.finds_file(&self.sources.site, source))
    }
}

impl Renderer for Jekyll {
    fn pages(&self) -> Vec<(FileId, Dialect)> {
        let files = self.files.pages.iter().chain(&self.files.parts);
        files.map(|&file| (file, self.dialect)).collect()
    }

    fn routes(&self) -> &[Route] {
        &self.files.routes
    }

    fn start<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        let built = self.built.as_ref().unwrap_or(link.repository);
        let source = link.page_path().split_off(self.folder.len() - 1);
        let page = built.host.source_at(&built.site, &source);
        let address = page.map(|page| built.host.address_of(&built.site, page));
        let of_image = self.chirpy_images.as_ref().and_then(|images| images.start(built, link));
        match (link.form, address) {
            (Form::LinkTag, _) => Start::on(&self.sources, "/"),
            (Form::PostTag, _) => Start::on(&self.posts, "/"),
            (Form::Prefixed, _) => Start::on(built, "/").with_prefix(),
            (_, None) if !link.href.origin.is_empty() => Start::on(built, "/"),
            (_, None) => Start::Unchecked("in Markdown files that are not built as pages"),
            (Form::IncludeTag | Form::File, _) => {
                Start::on(&self.all_files, self.folder_of_include(link.page, link.form))
            }
            _ if let Some(start) = of_image => start,
            _ if self.is_rewritten(link, &source) => Start::on(&self.sources, source),
            _ if !self.has_address
                && let Some(start) = unknown_prefix::start(built, link) =>
            {
                start
            }
            (_, Some(address)) => Start::on(built, address),
        }
    }

    fn template_constant(&self, expression: &str) -> Option<&str> {
        self.config.text(expression.strip_prefix("site.")?)
    }

    /// The ids in `_includes` are read at the start, also those of Markdown files.
    fn reads_page_bodies(&self) -> bool {
        self.has_markdown_includes
    }

    fn excuses(&self) -> &Excuses {
        &self.excuses
    }

    fn excuse_anchor(&self, _: FileId, anchor: &str) -> Option<&str> {
        self.theme.may_have_anchor(anchor).then_some("to anchors that a layout may have")
    }

    fn include_folder(&self, page: FileId, _: FileId, form: Form, _: &str) -> Option<String> {
        Some(self.folder_of_include(page, form))
    }

    fn stands_alone(&self, file: FileId) -> bool {
        self.files.pages.contains(&file)
    }
}
