//! Jekyll. The host model knows where each file is served; this adds what rewrites a link.

use foldhash::HashSet;

use super::ask::Ask;
use super::doubts::{Doubts, OWN_ANCHORS, PLUGIN_PAGES};
use super::project::{Placed, Project, folder_and_stem, plugins};
use super::{Flavor, Start, github};
use crate::Error;
use crate::extract::markdown::{Dialect, Form, HeadingAttributes, Slugs};
use crate::extract::{Parser, extract};
use crate::host::{Host, Serving};
use crate::model::{Format, Problem};
use crate::project::Server;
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
}

/// `branch` is the site, if GitHub Pages builds it as a whole.
pub(super) fn load(
    project: &Project<'_>,
    branch: Option<&Server>,
) -> Result<Box<dyn Flavor>, Error> {
    let config = &project.config;
    let folder =
        project.subfolder(config.text("source").filter(|_| branch.is_none()).unwrap_or("."));
    let files = project.files_in(&folder);
    let (gems, mut doubts, mut built) = (Gems::of(project), Doubts::default(), None);
    let served = match branch {
        Some(branch) => branch,
        None => {
            doubts.prefix_is_unknown = project.address("baseurl")?.is_none();
            let has_plugins = project.has(&format!("{folder}_plugins/"))
                || GENERATING.iter().any(|it| gems.has(it));
            doubts.routes = has_plugins.then_some(PLUGIN_PAGES);
            doubts.files =
                project.has_submodule_in(&folder).then_some("to files that a submodule may have");
            &*built.insert(build(project, &files)?)
        }
    };
    let is_githubs = branch.is_some() || gems.are_githubs;
    let needs_front_matter = !is_githubs && !gems.has("optional-front-matter");
    let dialect = dialect(project, &mut doubts);

    let (mut pages, mut sources) = (Vec::new(), Vec::new());
    for (path, file) in &files {
        let Some(own) = served.own_number(*file) else { continue };
        let is_published = served.host.publishes(&served.site, own);
        sources.push(Placed {
            left_out: (!is_published).then_some(NOT_READ),
            ..Placed::at(path, *file)
        });
        let is_page = || {
            let address = served.host.address_of(&served.site, own);
            let is_configured_index = project.has_config() && address.ends_with(b"/");
            let is_for_github =
                branch.is_none() && github::has_capital_name(path) && !is_configured_index;
            served.host.is_template(&served.site, own)
                || address != path.as_bytes() && !needs_front_matter && !is_for_github
        };
        // Drafts and includes are not written for GitHub either.
        let is_part = branch.is_none() && path.contains("/_");
        if project.is_markdown(*file) && (is_part || is_published && is_page()) {
            pages.push((*file, dialect));
        }
    }
    let is_layout = |path: &str| path.starts_with("/_layouts/") || path.starts_with("/_includes/");
    let layouts = files.iter().filter(|it| is_layout(&it.0)).map(|it| project.text(it.1));
    let rewrites = (is_githubs || gems.has("relative-links"))
        && config.flag("relative_links.enabled") != Some(false);
    Ok(Box::new(Jekyll {
        pages,
        folder,
        built,
        sources: project.serve(&sources, Serving::Files)?,
        posts: project.serve(&posts(&files), Serving::Files)?,
        rewrites_in_pages: rewrites,
        rewrites_in_collections: rewrites
            && config.flag("relative_links.collections") == Some(true),
        layout_ids: layouts.flat_map(|text| ids(&text)).collect(),
        doubts,
    }))
}

/// The plugins that the Gemfile and the config name.
struct Gems {
    lines: Vec<String>,
    /// GitHub Pages is the usual way to run Jekyll without a Gemfile.
    are_githubs: bool,
}

impl Gems {
    fn of(project: &Project<'_>) -> Self {
        let gemfile =
            project.file(&format!("{}Gemfile", project.folder)).map(|it| project.text(it));
        let gems = gemfile
            .iter()
            .flat_map(|text| text.lines())
            .filter(|it| it.trim_start().starts_with("gem"));
        let listed =
            ["plugins", "gems"].iter().flat_map(|key| plugins(&project.config.values()[key]));
        let lines: Vec<_> = gems.chain(listed.map(|it| it.0)).map(str::to_owned).collect();
        let are_githubs = gemfile.is_none() || lines.iter().any(|it| it.contains("github-pages"));
        Self { lines, are_githubs }
    }

    fn has(&self, part_of_name: &str) -> bool {
        self.lines.iter().any(|line| line.contains(part_of_name))
    }
}

fn build(project: &Project<'_>, files: &[(String, FileId)]) -> Result<Server, Error> {
    // With `source`, these lie above the files.
    let settings = ["_config.yml", "_config.yaml", "Gemfile"].into_iter().filter_map(|name| {
        Some(Placed::at(format!("/{name}"), project.file(&[&project.folder, name].concat())?))
    });
    let placed: Vec<_> =
        files.iter().map(|(path, file)| Placed::at(path, *file)).chain(settings).collect();
    let mut server = project.serve(&placed, Serving::Files)?;
    server.base_url = project.address("baseurl")?.unwrap_or(server.base_url);
    server.host = Host::load_jekyll(&server.site, &server.base_url)?;
    Ok(server)
}

/// `post_url` takes a post's name alone, or after the folders above or inside `_posts`.
fn posts(files: &[(String, FileId)]) -> Vec<Placed> {
    let posts = files.iter().filter_map(|(path, file)| Some((path.split_once("/_posts/")?, *file)));
    let names = |((above, path), file)| {
        let (inner, name) = folder_and_stem(path);
        [format!("/{name}"), format!("{above}/{name}"), format!("/{inner}{name}")]
            .map(|it| Placed::at(it, file))
    };
    posts.flat_map(names).collect()
}

fn ids(layout: &str) -> Vec<String> {
    let found = extract(layout, Format::Html, Parser::Auto).map(|it| it.0).unwrap_or_default();
    found.anchors.into_iter().map(Into::into).collect()
}

fn dialect(project: &Project<'_>, doubts: &mut Doubts) -> Dialect {
    let config = &project.config;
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
            ..Dialect::JEKYLL
        },
        _ => Dialect::JEKYLL,
    }
}

impl Flavor for Jekyll {
    fn pages(&self) -> Vec<(FileId, Dialect)> {
        self.pages.clone()
    }

    fn start<'a>(&'a self, ask: &Ask<'a, '_>) -> Start<'a> {
        let built = self.built.as_ref().unwrap_or(ask.repository);
        let source = ask.page_path().split_off(self.folder.len() - 1);
        let page = built.host.source_at(&built.site, &source);
        let address = page.map(|page| built.host.address_of(&built.site, page));
        let in_collection = source.windows(2).any(|pair| pair == b"/_");
        let is_rewritten = ask.form == Form::Markdown
            && if in_collection { self.rewrites_in_collections } else { self.rewrites_in_pages }
            && (ask.names_markdown() || ask.names_asset() || ask.href.path.ends_with(".html"))
            && (ask.names_markdown() && !ask.is_absolute()
                || ask.finds_file(&self.sources.site, &source));
        match (ask.form, address) {
            (Form::LinkTag, _) => Start::on(&self.sources, "/"),
            (Form::PostTag, _) => Start::on(&self.posts, "/"),
            (Form::Prefixed, _) => Start::on(built, "/").with_prefix(),
            (_, None) if !ask.href.origin.is_empty() => Start::on(built, "/"),
            (_, None) => Start::Unjudged("in Markdown files that are not built as pages"),
            _ if is_rewritten => Start::on(&self.sources, source),
            (_, Some(address)) => Start::on(built, address),
        }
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
