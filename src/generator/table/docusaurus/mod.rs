//! Docusaurus: a link names a Markdown file, an asset beside the page, a route or a static file.

mod routes;
mod sections;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use self::sections::{Kind, Section};
use crate::Error;
use crate::extract::Role;
use crate::extract::markdown::{Dialect, Form, Layout, Maths};
use crate::generator::built_site::BuiltSite;
use crate::generator::doubts::{Doubts, PLUGIN_PAGES};
use crate::generator::excuses::Excuses;
use crate::generator::link::MarkdownLink;
use crate::generator::renderer::Renderer;
use crate::generator::route::Route;
use crate::generator::row::{AddressKeys, Generator, MarkdownSupport, OutputFolder, Recognition};
use crate::generator::source_tree::SourceTree;
use crate::generator::start::Start;
use crate::host::Server;
use crate::host::Serving;
use crate::model::Problem;
use crate::site::FileId;

pub(super) const GENERATOR: Generator = Generator {
    name: "Docusaurus",
    hydrates: true,
    recognition: Recognition {
        configs: &["docusaurus.config.*"],
        inputs: &["docs", "src", "static"],
        signatures: &["content=\"Docusaurus v"],
        ..Recognition::SCRIPT
    },
    output: OutputFolder::new(&[], &["build"]),
    address: AddressKeys::origin_and_path(&["url"], &["baseUrl"]),
    needs_clean_urls: |config| config.flag("trailingSlash") == Some(false),
    markdown: MarkdownSupport::Modelled(load),
    ..Generator::USUAL
};

const NO_PAGE: &str = "Docusaurus makes no page of it";
const VERSIONS: &str = "in versioned or translated docs";

struct Docusaurus {
    pages: Vec<(FileId, Dialect)>,
    /// For each file, the folder of its section or version.
    section_folders: HashMap<FileId, String>,
    translations: HashSet<FileId>,
    project_folder: String,
    sources: Server,
    /// Each section's Markdown from the root, and the project's files from the root and `@site`.
    rooted: Server,
    built: BuiltSite,
    doubts: Doubts,
    excuses: Excuses,
}

/// A file of a section.
struct Content {
    path: String,
    file: FileId,
    /// `None` for a partial or a draft.
    route: Option<String>,
    is_mdx: bool,
}

fn content(tree: &SourceTree<'_>, section: &Section) -> Vec<Content> {
    let is_script = |path: &str| [".js", ".jsx", ".ts", ".tsx"].iter().any(|it| path.ends_with(it));
    let mut files = tree.files_in(&section.folder);
    files.retain(|(path, file)| {
        tree.is_markdown(*file) || (section.kind == Kind::Pages && is_script(path))
    });
    let read = |(path, file): (String, FileId)| {
        let front_matter = tree.front_matter(file);
        let is_page = !path.contains("/_") && front_matter["draft"].as_bool() != Some(true);
        let format = front_matter["mdx"]["format"].as_str().or(tree.config.text("markdown.format"));
        let is_mdx = match format {
            Some("detect") => path.ends_with(".mdx"),
            format => format != Some("md"),
        };
        Content { route: is_page.then(|| section.route(&path, &front_matter)), path, file, is_mdx }
    };
    files.into_par_iter().map(read).collect()
}

/// The folders of old versions, which are read like the docs themselves.
fn versions(tree: &SourceTree<'_>) -> Vec<Section> {
    let is_version = |path: &&str| {
        let rest = path.strip_prefix(&tree.folder).unwrap_or_default();
        matches!(rest.split('/').collect::<Vec<_>>()[..], [top, _, ""] if top.ends_with("versioned_docs"))
    };
    let folders = tree.site.folders().iter().filter_map(|it| str::from_utf8(&it.path).ok());
    let section = |folder: &str| {
        let name = folder.trim_end_matches('/').rsplit("version-").next().unwrap_or_default();
        Section { kind: Kind::Docs, folder: folder.to_owned(), base: format!("/docs/{name}") }
    };
    folders.filter(is_version).map(section).collect()
}

fn load(tree: &SourceTree<'_>) -> Result<Box<dyn Renderer>, Error> {
    let (config, mut doubts) = (&tree.config, Doubts::default());
    let mut excuses = Excuses::default();
    let (mut sections, versions) = (sections::read(tree, &mut doubts), versions(tree));
    let all = tree.files_in(&tree.folder);
    let locales =
        config.get("i18n.locales").and_then(|it| it.as_array()).map_or(&[][..], Vec::as_slice);
    if !versions.is_empty() {
        doubts.routes = Some(VERSIONS);
    }
    sections.splice(..0, versions);

    let (mut routes, mut rooted, mut shown) = (Vec::new(), Vec::new(), Vec::new());
    let (mut pages, mut section_folders) = (Vec::new(), HashMap::default());
    let package = tree.file(&format!("{}package.json", tree.folder));
    let maths =
        Maths::dollars_if(package.is_some_and(|file| tree.text(file).contains("remark-math")));
    let dialect = Dialect { maths, ..Dialect::DOCUSAURUS };
    let slash = config.flag("trailingSlash");
    for section in &sections {
        excuses.add_root(&section.folder, &format!("{}/", section.base));
        for Content { path, file, route, is_mdx } in content(tree, section) {
            let left_out = route.is_none().then_some(NO_PAGE);
            if tree.is_markdown(file) {
                pages.push((file, Dialect { mdx: is_mdx, ..dialect }));
                section_folders.insert(file, section.folder.clone());
                rooted.push(Route { address: path, file, left_out });
            }
            let Some(route) = route else { continue };
            let bare = route.trim_end_matches('/');
            let is_folder = bare.is_empty() || slash.unwrap_or(route.ends_with('/'));
            routes.push(Route::at(
                format!("{bare}{}", if is_folder { "/index.html" } else { ".html" }),
                file,
            ));
            shown.push((file, if is_folder { format!("{bare}/") } else { bare.to_owned() }));
        }
    }
    let statics = config.get("staticDirectories").and_then(|it| it.as_array());
    let statics =
        statics.map_or(vec!["static"], |list| list.iter().filter_map(|it| it.as_str()).collect());
    let statics = statics.into_iter().flat_map(|folder| tree.files_in(&tree.subfolder(folder)));
    routes.extend(statics.map(|(path, file)| Route::at(path, file)));

    let base_url = tree.address("baseUrl")?;
    doubts.prefix_is_unknown = base_url.is_none();
    let mut built = BuiltSite::new(tree, &routes, Serving::CleanUrls, base_url)?;
    shown.into_iter().for_each(|(file, address)| built.show_at(file, address));
    built.also_makes(["/404.html", "/sitemap.xml", "/search"]);
    built.also_makes(sections.iter().filter(|it| tree.has(&it.folder)).flat_map(Section::made));
    built.also_makes(locales.iter().filter_map(|it| Some(format!("/{}/*", it.as_str()?))));
    let sidebars =
        all.iter().filter(|(path, _)| path.contains("sidebars") || path.contains("/_category_."));
    for text in sidebars.map(|it| tree.text(it.1)).filter(|text| text.contains("generated-index")) {
        built.also_makes(sections.iter().map(|section| format!("{}/category/*", section.base)));
        doubts.routes = doubts.routes.or(text.contains("slug").then_some(PLUGIN_PAGES));
    }

    let translations = all.iter().filter(|it| it.0.starts_with("/i18n/") && tree.is_markdown(it.1));
    let translations: HashSet<_> = translations.map(|it| it.1).collect();
    pages.extend(translations.iter().map(|&file| (file, dialect)));
    let from_project = all.iter().filter(|it| section_folders.contains_key(&it.1));
    rooted.splice(..0, from_project.map(|(path, file)| Route::at(path, *file)));
    rooted.extend(all.iter().map(|(path, file)| Route::at(format!("/@site{path}"), *file)));
    let routed: HashSet<_> = routes.iter().map(|it| it.file).collect();
    let sources = tree.sources(move |_, file| (!routed.contains(&file)).then_some(NO_PAGE))?;
    let (rooted, project_folder) = (tree.serve(&rooted, Serving::Files)?, tree.folder.clone());
    Ok(Box::new(Docusaurus {
        pages,
        section_folders,
        translations,
        project_folder,
        sources,
        rooted,
        built,
        doubts,
        excuses,
    }))
}

impl Docusaurus {
    /// A path without `./` is also tried from the section's folder and from the project's.
    fn start_of_file<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        let own = link.page_path();
        let others = self.section_folders.get(&link.page).into_iter().chain([&self.project_folder]);
        let others = others.map(String::as_bytes).filter(|_| !link.href.path.starts_with('.'));
        let mut starts = [&own[..]].into_iter().chain(others);
        let found =
            starts.find(|start| link.target(start).is_some_and(|path| self.sources.serves(&path)));
        Start::on(&self.sources, found.unwrap_or(&own))
    }
}

impl Renderer for Docusaurus {
    fn pages(&self) -> Vec<(FileId, Dialect)> {
        self.pages.clone()
    }

    fn routes(&self) -> &[Route] {
        self.built.routes()
    }

    fn start<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        let (is_markdown, address) = (link.form == Form::Markdown, link.page_path());
        let is_beside =
            || link.role == Role::Asset || link.finds_file(&link.repository.site, &address);
        let is_static =
            || self.built.target(link).is_some_and(|path| self.built.server.serves(&path));
        match link.href.path {
            _ if link.href.origin.starts_with("pathname:") => {
                Start::Unchecked("with `pathname://`")
            }
            _ if link.has_no_local_path() || link.form == Form::Html => self.built.start(link),
            path if is_markdown && path.starts_with("@site/") => Start::on(&self.rooted, "/"),
            _ if self.translations.contains(&link.page) => Start::Unchecked(VERSIONS),
            _ if is_markdown && link.names_markdown() && !is_static() => match link.is_absolute() {
                true => Start::on(&self.rooted, "/"),
                false => self.start_of_file(link),
            },
            // Only an inline link brings its file into the bundle. A reference is left as it is.
            _ if link.layout == Layout::Reference && link.role == Role::Asset => {
                self.built.start(link)
            }
            _ if link.layout == Layout::Reference => self.built.start(link).with_prefix(),
            _ if is_markdown && link.names_asset() && !link.is_absolute() && is_beside() => {
                link.beside_source()
            }
            _ => self.built.start(link).with_prefix(),
        }
    }

    fn excuses(&self) -> &Excuses {
        &self.excuses
    }

    fn doubt(&self, problem: &Problem) -> Option<&'static str> {
        self.doubts.about(problem)
    }
}
