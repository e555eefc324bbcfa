//! VitePress: every Markdown file is a page, images are imported, and only `public` is copied.

use crate::Error;
use crate::extract::config::Config;
use crate::extract::markdown::{Dialect, Form, Maths};
use crate::generator::built_site::BuiltSite;
use crate::generator::doubts::{Doubts, OWN_ANCHORS};
use crate::generator::excuses::Excuses;
use crate::generator::link::MarkdownLink;
use crate::generator::renderer::Renderer;
use crate::generator::route::Route;
use crate::generator::row::Marker;
use crate::generator::row::{AddressKeys, Generator, MarkdownSupport, OutputFolder, Recognition};
use crate::generator::source_path::folder_and_stem;
use crate::generator::source_tree::SourceTree;
use crate::generator::start::{FragmentCheck, Start};
use crate::host::Server;
use crate::host::Serving;
use crate::model::Problem;
use crate::site::FileId;

pub(super) const GENERATOR: Generator = Generator {
    name: "VitePress",
    hydrates: true,
    recognition: Recognition {
        configs: &[".vitepress/config.*", ".vitepress/config/index.*"],
        // It needs no config.
        markers: &[Marker::named(".vitepress")],
        inputs: &["public"],
        signatures: &["content=\"VitePress v"],
        ..Recognition::SCRIPT
    },
    output: OutputFolder::new(&["outDir"], &[".vitepress/dist"]),
    address: AddressKeys::origin_and_path(&[], &["base"]),
    needs_clean_urls: |config| {
        config.flag("cleanUrls") == Some(true) || config.is_computed("cleanUrls")
    },
    markdown: MarkdownSupport::Modelled(load),
    ..Generator::USUAL
};

const NOT_PUBLIC: &str = "VitePress copies only the files in `public`";
const EXCLUDED: &str = "`srcExclude` names it";
const OUTSIDE: &str = "it is outside VitePress' source folder";

struct VitePress {
    pages: Vec<FileId>,
    dialect: Dialect,
    /// Since version 2, the fragment of a Markdown link is spelled like the anchor of a heading.
    slugs_fragments: bool,
    sources: Server,
    /// The sources and the public files from the root.
    rooted: Server,
    /// Without the sub-path, which VitePress puts before Markdown's links.
    unprefixed: BuiltSite,
    /// For raw HTML.
    built: BuiltSite,
    doubts: Doubts,
    excuses: Excuses,
}

fn load(tree: &SourceTree<'_>) -> Result<Box<dyn Renderer>, Error> {
    let (source, config) = (tree.source_folder("srcDir", "."), &tree.config);
    let mut excuses = Excuses::default();
    excuses.add_root(&source, "/");
    let public = match config.text("vite.publicDir") {
        Some(folder) if folder.starts_with('/') => tree.subfolder(folder),
        folder => tree.subfolder(&format!("{source}{}", folder.unwrap_or("public"))),
    };
    let patterns = config.get("srcExclude").and_then(|list| list.as_array()).into_iter().flatten();
    let globs = patterns.filter_map(|pattern| {
        let pattern = pattern.as_str()?.trim_start_matches("./");
        globset::GlobBuilder::new(pattern).literal_separator(true).build().ok()
    });
    let exclusions = globset::GlobSet::new(globs).unwrap_or_default();

    let mut doubts = Doubts::default();
    let (mut routes, mut rooted, mut pages) = (Vec::new(), Vec::new(), Vec::new());
    let files = tree.files_in(&source).into_iter();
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
        routes.push(Route { address, file, left_out });
        rooted.push(Route {
            address: path,
            file,
            left_out: left_out.filter(|&it| it != NOT_PUBLIC),
        });
    }
    for (path, file) in tree.files_in(&public) {
        routes.push(Route::at(&path, file));
        rooted.push(Route::at(path, file));
    }

    let is_set = |key| config.get(key).is_some() || config.is_computed(key);
    if is_set("rewrites") || config.is_computed("srcDir") || tree.has_submodule_in(&source) {
        doubts.files = Some("to pages whose addresses the config rewrites");
    }
    if is_set("markdown.anchor.slugify") {
        doubts.anchors = Some(OWN_ANCHORS);
    }
    let base_url = tree.address("base")?;
    doubts.prefix_is_unknown = base_url.is_none() && config.is_computed("base");
    let serve = |base_url| -> Result<BuiltSite, Error> {
        let mut built = BuiltSite::new(tree, &routes, Serving::Files, base_url)?;
        built.server.host.serve_clean_urls();
        built.also_makes(["/404", "/404.html", "/sitemap.xml", "/llms*"]);
        Ok(built)
    };
    let unprefixed = serve(None)?;
    let built = serve(base_url)?;
    let reasons: foldhash::HashMap<_, _> = routes.iter().map(|it| (it.file, it.left_out)).collect();
    let sources = tree.sources(move |_, file| *reasons.get(&file).unwrap_or(&Some(OUTSIDE)))?;
    let rooted = tree.serve(&rooted, Serving::Files)?;
    // `markdown.config` may add a plugin for maths.
    let maths = Maths::dollars_if(is_set("markdown.math") || is_set("markdown.config"));
    let dialect = Dialect { maths, ..Dialect::VITEPRESS };
    Ok(Box::new(VitePress {
        pages,
        dialect,
        slugs_fragments: major_version(tree).is_some_and(|major| major >= 2),
        sources,
        rooted,
        unprefixed,
        built,
        doubts,
        excuses,
    }))
}

/// The version that the nearest `package.json` asks for.
fn major_version(tree: &SourceTree<'_>) -> Option<u32> {
    let folders = tree.folder.rmatch_indices('/').map(|(at, _)| &tree.folder[..=at]);
    let mut packages = folders.filter_map(|folder| tree.file(&format!("{folder}package.json")));
    packages.find_map(|file| {
        let package = Config::parse("package.json".as_ref(), &tree.text(file)).ok()?;
        let range =
            package.text("devDependencies.vitepress").or(package.text("dependencies.vitepress"))?;
        range.trim_start_matches(['^', '~', '>', '=']).split('.').next()?.parse().ok()
    })
}

impl Renderer for VitePress {
    fn pages(&self) -> Vec<(FileId, Dialect)> {
        self.pages.iter().map(|&file| (file, self.dialect)).collect()
    }

    fn routes(&self) -> &[Route] {
        self.built.routes()
    }

    fn start<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        let is_markdown = link.form == Form::Markdown;
        let is_imported = link.form == Form::File
            || link.role.is_asset()
                && (is_markdown || link.href.path.starts_with(['.', '/', '@', '~']));
        let start = match link.href.path {
            _ if link.has_no_local_path() => self.unprefixed.start(link),
            path if is_imported && path.starts_with(['@', '~']) => {
                Start::Unchecked("through an alias of the bundler")
            }
            _ if is_imported && link.is_absolute() => Start::on(&self.rooted, "/"),
            _ if link.form == Form::File => link.beside_source(),
            _ if is_imported => Start::on(link.repository, link.page_path()),
            _ if !is_markdown => self.built.start(link),
            _ if !link.names_markdown() => self.unprefixed.start(link),
            _ if link.is_absolute() => Start::on(&self.rooted, "/"),
            _ => Start::on(&self.sources, link.page_path()),
        };
        let is_slugged = self.slugs_fragments && is_markdown && link.href.origin.is_empty();
        if is_slugged { start.checking(FragmentCheck::Slugged) } else { start }
    }

    fn excuses(&self) -> &Excuses {
        &self.excuses
    }

    fn doubt(&self, problem: &Problem) -> Option<&'static str> {
        self.doubts.about(problem)
    }
}
