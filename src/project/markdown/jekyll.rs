//! Jekyll. The host model knows where each file is served; this adds what rewrites a link.

use super::ask::Ask;
use super::doubts::{Doubts, OWN_ANCHORS, PLUGIN_PAGES};
use super::project::{Placed, Project, folder_and_stem, plugins};
use super::{Flavor, Start, github};
use crate::Error;
use crate::extract::markdown::{Dialect, Form, HeadingAttributes, Slugs};
use crate::host::{Host, Serving};
use crate::model::Problem;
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
    /// Whether jekyll-relative-links runs, and whether it does so in posts and collections.
    rewrites: (bool, bool),
    /// The text of the layouts, which give every page their ids.
    layouts: String,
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
    let base_url = project.address("baseurl")?;
    let mut doubts =
        Doubts { prefix_is_unknown: base_url.is_none() && branch.is_none(), ..Doubts::default() };
    let mut placed: Vec<_> = files.iter().map(|(path, file)| Placed::at(path, *file)).collect();
    let mut built = None;
    let served = match branch {
        Some(branch) => branch,
        None => {
            let settings = project
                .files_in(&project.folder)
                .into_iter()
                .filter(|it| it.0.starts_with("/_config."));
            let settings = settings.map(|(path, file)| Placed::at(path, file));
            let all: Vec<_> =
                files.iter().map(|(path, file)| Placed::at(path, *file)).chain(settings).collect();
            let mut server = project.serve(&all, Serving::Files)?;
            server.base_url = base_url.unwrap_or(server.base_url);
            server.host = Host::load_jekyll(&server.site, &server.base_url)?;
            &*built.insert(server)
        }
    };

    let gemfile =
        project.file(&format!("{}Gemfile", project.folder)).map(|file| project.text(file));
    let gems = gemfile
        .iter()
        .flat_map(|text| text.lines())
        .filter(|line| line.trim_start().starts_with("gem"));
    let listed = ["plugins", "gems"].iter().flat_map(|key| plugins(&config.values()[key]));
    let names: Vec<_> = gems.chain(listed.map(|(name, _)| name)).collect();
    let has = |part: &str| names.iter().any(|name| name.contains(part));
    let is_githubs = branch.is_some() || gemfile.is_none() || has("github-pages");
    if branch.is_none()
        && (project.has(&format!("{folder}_plugins/")) || GENERATING.iter().any(|it| has(it)))
    {
        doubts.routes = Some(PLUGIN_PAGES);
    }
    let dialect = dialect(project, &mut doubts);

    let mut pages = Vec::new();
    for Placed { address, file, left_out } in &mut placed {
        let Some(own) = served.site.find(address.as_bytes()).and_then(|it| it.file()) else {
            continue;
        };
        *left_out = (!served.host.publishes(&served.site, own)).then_some(NOT_READ);
        if !project.is_markdown(*file) {
            continue;
        }
        let shown_at = served.host.address_of(&served.site, own);
        let is_template = served.host.is_template(&served.site, own);
        let is_rendered = left_out.is_none() && (is_template || shown_at != address.as_bytes());
        // Without a sign that Pages is in use, a readme is taken to be read on GitHub.
        let is_plain_page = (is_githubs || has("optional-front-matter"))
            && (branch.is_some()
                || !github::has_capital_name(address)
                || config.path.is_absolute() && shown_at.ends_with(b"/"));
        let is_part = branch.is_none() && address.contains("/_");
        pages.extend(
            (is_rendered && (is_template || is_plain_page) || is_part).then_some((*file, dialect)),
        );
    }
    let posts = files.iter().filter_map(|(path, file)| Some((path.split_once("/_posts/")?, *file)));
    let posts = posts.flat_map(|((above, path), file)| {
        let (inner, name) = folder_and_stem(path);
        [format!("/{name}"), format!("{above}/{name}"), format!("/{inner}{name}")]
            .map(|it| Placed::at(it, file))
    });
    let layouts = files
        .iter()
        .filter(|(path, _)| path.starts_with("/_layouts/") || path.starts_with("/_includes/"));
    let rewrites = (is_githubs || has("relative-links"))
        && config.flag("relative_links.enabled") != Some(false);
    Ok(Box::new(Jekyll {
        pages,
        folder,
        built,
        sources: project.serve(&placed, Serving::Files)?,
        posts: project.serve(&posts.collect::<Vec<_>>(), Serving::Files)?,
        rewrites: (rewrites, rewrites && config.flag("relative_links.collections") == Some(true)),
        layouts: layouts.map(|it| project.text(it.1)).collect(),
        doubts,
    }))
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
            && if in_collection { self.rewrites.1 } else { self.rewrites.0 }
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
                if anchor.starts_with("markdown-toc")
                    || ["\"", "'"].iter().any(|quote| {
                        self.layouts.contains(&format!("id={quote}{anchor}{quote}"))
                    }) =>
            {
                Some("to anchors that a layout may have")
            }
            problem => self.doubts.about(problem),
        }
    }
}
