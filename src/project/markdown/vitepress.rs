//! VitePress: every Markdown file is a page, images are imported, and only `public` is copied.

use super::ask::Ask;
use super::built::Built;
use super::doubts::{Doubts, OWN_ANCHORS};
use super::project::{Placed, Project, folder_and_stem};
use super::{Flavor, Start};
use crate::Error;
use crate::extract::markdown::{Dialect, Form};
use crate::host::Serving;
use crate::model::Problem;
use crate::project::Server;
use crate::site::FileId;

const NOT_PUBLIC: &str = "VitePress copies only the files in `public`";
const EXCLUDED: &str = "`srcExclude` names it";
const OUTSIDE: &str = "it is outside VitePress' source folder";

pub(super) struct Press {
    pages: Vec<FileId>,
    sources: Server,
    /// The sources and the public files from the root.
    rooted: Server,
    /// Without the sub-path, which VitePress puts before Markdown's links.
    routes: Built,
    /// For raw HTML.
    built: Built,
    doubts: Doubts,
}

pub(super) fn load(project: &Project<'_>) -> Result<Box<dyn Flavor>, Error> {
    let (source, config) = (project.source_folder("srcDir", "."), &project.config);
    let public = match config.text("vite.publicDir") {
        Some(folder) if folder.starts_with('/') => project.subfolder(folder),
        folder => project.subfolder(&format!("{source}{}", folder.unwrap_or("public"))),
    };
    let patterns = config.get("srcExclude").and_then(|list| list.as_array()).into_iter().flatten();
    let globs = patterns.filter_map(|pattern| {
        let pattern = pattern.as_str()?.trim_start_matches("./");
        globset::GlobBuilder::new(pattern).literal_separator(true).build().ok()
    });
    let exclusions = globset::GlobSet::new(globs).unwrap_or_default();

    let mut doubts = Doubts::default();
    let (mut placed, mut rooted, mut pages) = (Vec::new(), Vec::new(), Vec::new());
    let files = project.files_in(&source).into_iter();
    for (path, file) in files.filter(|(path, _)| !path.contains("/.")) {
        let (folder, stem) = folder_and_stem(&path);
        let (address, left_out) = match path.ends_with(".md") {
            true => (
                format!("{folder}{stem}.html"),
                exclusions.is_match(&path[1..]).then_some(EXCLUDED),
            ),
            false => (path.clone(), Some(NOT_PUBLIC)),
        };
        if path.contains('[') && path.ends_with(".md") {
            doubts.files = Some("to pages that dynamic routes may make");
        }
        // A readme in the repository's root is written for GitHub, though VitePress builds it too.
        let is_readme = source == "/" && path == "/README.md";
        pages.extend((left_out.is_none() && !is_readme).then_some(file));
        placed.push(Placed { address, file, left_out });
        rooted.push(Placed {
            address: path,
            file,
            left_out: left_out.filter(|&it| it != NOT_PUBLIC),
        });
    }
    for (path, file) in project.files_in(&public) {
        placed.push(Placed::at(&path, file));
        rooted.push(Placed::at(path, file));
    }

    let is_set = |key| config.get(key).is_some() || config.is_computed(key);
    if is_set("rewrites") || config.is_computed("srcDir") || project.has_submodule_in(&source) {
        doubts.files = Some("to pages whose addresses the config rewrites");
    }
    if is_set("markdown.anchor.slugify") {
        doubts.anchors = Some(OWN_ANCHORS);
    }
    let base_url = project.address("base")?;
    doubts.prefix_is_unknown = base_url.is_none() && config.is_computed("base");
    let serve = |base_url| -> Result<Built, Error> {
        let mut built = Built::new(project, &placed, Serving::Files, base_url)?;
        built.server.host.serve_clean_urls();
        built.also_makes(["/404", "/404.html", "/sitemap.xml", "/llms*"]);
        Ok(built)
    };
    let (routes, built) = (serve(None)?, serve(base_url)?);
    let reasons: foldhash::HashMap<_, _> = placed.iter().map(|it| (it.file, it.left_out)).collect();
    let sources = project.sources(move |_, file| *reasons.get(&file).unwrap_or(&Some(OUTSIDE)))?;
    let rooted = project.serve(&rooted, Serving::Files)?;
    Ok(Box::new(Press { pages, sources, rooted, routes, built, doubts }))
}

impl Flavor for Press {
    fn pages(&self) -> Vec<(FileId, Dialect)> {
        self.pages.iter().map(|&file| (file, Dialect::VITEPRESS)).collect()
    }

    fn start<'a>(&'a self, ask: &Ask<'a, '_>) -> Start<'a> {
        let is_markdown = ask.form == Form::Markdown;
        let is_imported = ask.form == Form::File
            || ask.role.is_asset()
                && (is_markdown || ask.href.path.starts_with(['.', '/', '@', '~']));
        match ask.href.path {
            _ if ask.has_no_local_path() => self.routes.start(ask),
            path if is_imported && path.starts_with(['@', '~']) => {
                Start::Unjudged("through an alias of the bundler")
            }
            _ if is_imported && ask.is_absolute() => Start::on(&self.rooted, "/"),
            _ if ask.form == Form::File => ask.beside_source(),
            _ if is_imported => Start::on(ask.repository, ask.page_path()),
            _ if !is_markdown => self.built.start(ask),
            _ if !ask.names_markdown() => self.routes.start(ask),
            _ if ask.is_absolute() => Start::on(&self.rooted, "/"),
            _ => Start::on(&self.sources, ask.page_path()),
        }
    }

    fn doubt(&self, problem: &Problem) -> Option<&'static str> {
        self.doubts.about(problem)
    }
}
