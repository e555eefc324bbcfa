//! mdBook: the chapters in `SUMMARY.md` become pages, and all other files but Markdown are copied.

use foldhash::{HashMap, HashSet};

use crate::Error;
use crate::extract::Parser;
use crate::extract::markdown::{self, Dialect, Form, Maths};
use crate::generator::built_site::BuiltSite;
use crate::generator::doubts::Doubts;
use crate::generator::excuses::Excuses;
use crate::generator::link::MarkdownLink;
use crate::generator::renderer::Renderer;
use crate::generator::route::Route;
use crate::generator::row::{AddressKeys, Generator, MarkdownSupport, OutputFolder, Recognition};
use crate::generator::source_path::file_name;
use crate::generator::source_path::{folder_and_stem, join};
use crate::generator::source_tree::{SourceTree, plugins};
use crate::generator::start::Start;
use crate::host::Server;
use crate::host::Serving;
use crate::model::{Problem, decode_path};
use crate::site::FileId;

pub(super) const GENERATOR: Generator = Generator {
    name: "mdBook",
    recognition: Recognition {
        configs: &["book.toml"],
        inputs: &["src"],
        signatures: &["<!-- Book generated using mdBook -->"],
        ..Recognition::DATA
    },
    output: OutputFolder {
        inner: Some("html"),
        ..OutputFolder::new(&["build.build-dir"], &["book"])
    },
    address: AddressKeys::url(&["output.html.site-url"]),
    // The page has a `<base>`, which sends the link on its own heading to the home page.
    dead_links: |page, href, _| href.starts_with('#') && file_name(page) == "404.html",
    markdown: MarkdownSupport::Modelled(load),
    ..Generator::USUAL
};

const NOT_LISTED: &str = "mdBook builds only the chapters in SUMMARY.md";
const RENAMED: &str = "mdBook builds it as index.html, so link to index.md in its place";
const OUTSIDE: &str = "it is outside the book's source folder";
const MADE: [&str; 8] = [
    "/print.html",
    "/404.html",
    "/toc.html",
    "/favicon.*",
    "/css/*",
    "/fonts/*",
    "/FontAwesome/*",
    "/theme/*",
];
/// Preprocessors that add no page and no heading.
const HARMLESS: &str = "index links toc mermaid katex svgbob plantuml graphviz emojicodes alerts \
    pagetoc open-on-gh last-changed footnote linkcheck gettext";

struct MdBook {
    files: Vec<FileId>,
    summary: Option<FileId>,
    sources: Server,
    /// Each index page as `index.md`, which mdBook turns into a link to `index.html`.
    indexes: Server,
    built: BuiltSite,
    maths: Maths,
    doubts: Doubts,
    excuses: Excuses,
}

fn load(tree: &SourceTree<'_>) -> Result<Box<dyn Renderer>, Error> {
    let (source, config) = (tree.source_folder("book.src", "src"), &tree.config);
    let mut excuses = Excuses::default();
    excuses.add_root(&source, "/");
    let files = tree.files_in(&source);
    let summary = tree.file(&format!("{source}SUMMARY.md"));
    let chapters = summary.map(|summary| chapters(tree, &source, summary));
    let listed: Option<HashSet<_>> = chapters.as_ref().map(|it| it.iter().copied().collect());
    let renames = config.flag("build.use-default-preprocessors") != Some(false)
        || config.get("preprocessor.index").is_some();

    let (mut routes, mut reasons) = (Vec::new(), HashMap::default());
    for (path, file) in &files {
        if !path.ends_with(".md") {
            routes.push(Route::at(path, *file));
            continue;
        }
        let (folder, stem) = folder_and_stem(path);
        // Without a summary, a script writes one before the build.
        let left_out = listed.as_ref().is_some_and(|it| !it.contains(file)).then_some(NOT_LISTED);
        let is_renamed = renames && left_out.is_none() && stem.eq_ignore_ascii_case("readme");
        let address = format!("{folder}{}.html", if is_renamed { "index" } else { stem });
        routes.push(Route { address, file: *file, left_out });
        reasons.insert(*file, left_out.or(is_renamed.then_some(RENAMED)));
    }
    // The first chapter is also the front page.
    let has_index = routes.iter().any(|it| it.address == "/index.html" && it.left_out.is_none());
    routes.retain(|it| it.address != "/index.html" || it.left_out.is_none());
    if let Some(&first) = chapters.iter().flatten().next().filter(|_| !has_index) {
        routes.insert(0, Route::at("/index.html", first));
    }

    let base_url = tree.address("output.html.site-url")?;
    let mut doubts = Doubts { prefix_is_unknown: base_url.is_none(), ..Doubts::default() };
    let preprocessors = plugins(&config.values()["preprocessor"]);
    if summary.is_none()
        || tree.has_submodule_in(&source)
        || preprocessors.iter().any(|(name, _)| !HARMLESS.split(' ').any(|known| known == *name))
    {
        doubts.add_unknown_plugin();
    }
    let mut built = BuiltSite::new(tree, &routes, Serving::Files, base_url)?;
    built.also_makes(MADE);
    let redirects = plugins(&config.values()["output"]["html"]["redirect"]);
    built.also_makes(
        redirects.iter().map(|(from, _)| format!("/{}", from.trim_start_matches(['.', '/']))),
    );

    let indexes = routes.iter().filter(|it| it.left_out.is_none()).filter_map(|it| {
        Some(Route::at(format!("{}/index.md", it.address.strip_suffix("/index.html")?), it.file))
    });
    let indexes = tree.serve(&indexes.collect::<Vec<_>>(), Serving::Files)?;
    let markdown = files.iter().map(|it| it.1).filter(|file| reasons.contains_key(file)).collect();
    let sources = tree.sources(move |site, file| match reasons.get(&file) {
        Some(&reason) => reason,
        None => (!site.folder_of(file).path.starts_with(source.as_bytes())).then_some(OUTSIDE),
    })?;
    let maths = Maths::dollars_if(
        config.get("preprocessor.katex").is_some()
            || preprocessors.iter().any(|(name, _)| name.contains("math")),
    );
    Ok(Box::new(MdBook {
        maths,
        files: markdown,
        summary,
        sources,
        indexes,
        built,
        doubts,
        excuses,
    }))
}

fn chapters(tree: &SourceTree<'_>, source: &str, summary: FileId) -> Vec<FileId> {
    let text = tree.text(summary);
    let links =
        markdown::parse(&text, &Dialect::MDBOOK, Parser::Auto).unwrap_or_default().found.links;
    let paths = links.iter().filter_map(|link| join(source.as_bytes(), &decode_path(&link.href)));
    paths.filter_map(|path| tree.site.find(&path)?.file()).collect()
}

impl Renderer for MdBook {
    fn pages(&self) -> Vec<(FileId, Dialect)> {
        let dialect = Dialect {
            resolves_references: self.doubts.files.is_some(),
            maths: self.maths,
            ..Dialect::MDBOOK
        };
        self.files.iter().map(|&file| (file, dialect)).collect()
    }

    fn routes(&self) -> &[Route] {
        self.built.routes()
    }

    fn start<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        if link.form == Form::File || Some(link.page) == self.summary {
            return link.beside_source();
        }
        if link.has_no_local_path() || !self.built.has_page(link.page) {
            return self.built.start(link);
        }
        let (address, site) = (link.page_path(), &link.repository.site);
        let names_file = || !link.is_absolute() && link.finds_file(site, &address);
        match self.built.target(link) {
            // Any other link above the book may reach another book on the same server.
            None if names_file() => Start::on(&self.sources, address),
            Some(path) if link.names_markdown() => {
                // mdBook only changes the extension, so the page need not come from this file.
                let is_served = || {
                    let page = [path.strip_suffix(b".md").unwrap_or(&path), b".html"].concat();
                    self.built.server.serves(&page) || self.built.makes(&page)
                };
                if self.indexes.has_file(&path) && !link.is_absolute() && !names_file() {
                    Start::on(&self.indexes, self.built.address(link.page).unwrap_or("/"))
                } else if !self.sources.serves(&link.target(&address).unwrap_or_default())
                    && is_served()
                {
                    Start::Elsewhere
                } else if link.is_absolute() {
                    self.built.start(link)
                } else {
                    Start::on(&self.sources, address)
                }
            }
            _ => self.built.start(link),
        }
    }

    fn stands_alone(&self, file: FileId) -> bool {
        self.built.has_page(file)
    }

    fn lists_pages(&self, file: FileId) -> bool {
        self.summary == Some(file)
    }

    fn excuses(&self) -> &Excuses {
        &self.excuses
    }

    fn doubt(&self, problem: &Problem) -> Option<&'static str> {
        self.doubts.about(problem)
    }
}
