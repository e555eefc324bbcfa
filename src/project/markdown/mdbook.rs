//! mdBook: the chapters in `SUMMARY.md` become pages, and all other files but Markdown are copied.

use foldhash::{HashMap, HashSet};

use super::ask::{Ask, join};
use super::built::Built;
use super::doubts::Doubts;
use super::project::{Placed, Project, folder_and_stem, plugins};
use super::{Flavor, Start};
use crate::Error;
use crate::extract::Parser;
use crate::extract::markdown::{self, Dialect, Form};
use crate::host::Serving;
use crate::model::{Problem, decode_path};
use crate::project::Server;
use crate::site::FileId;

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

pub(super) struct Book {
    files: Vec<FileId>,
    summary: Option<FileId>,
    sources: Server,
    /// Each index page as `index.md`, which mdBook turns into a link to `index.html`.
    indexes: Server,
    built: Built,
    doubts: Doubts,
}

pub(super) fn load(project: &Project<'_>) -> Result<Box<dyn Flavor>, Error> {
    let (source, config) = (project.source_folder("book.src", "src"), &project.config);
    let files = project.files_in(&source);
    let summary = project.file(&format!("{source}SUMMARY.md"));
    let chapters = summary.map(|summary| chapters(project, &source, summary));
    let listed: Option<HashSet<_>> = chapters.as_ref().map(|it| it.iter().copied().collect());
    let renames = config.flag("build.use-default-preprocessors") != Some(false)
        || config.get("preprocessor.index").is_some();

    let (mut placed, mut reasons) = (Vec::new(), HashMap::default());
    for (path, file) in &files {
        if !path.ends_with(".md") {
            placed.push(Placed::at(path, *file));
            continue;
        }
        let (folder, stem) = folder_and_stem(path);
        // Without a summary, a script writes one before the build.
        let left_out = listed.as_ref().is_some_and(|it| !it.contains(file)).then_some(NOT_LISTED);
        let is_renamed = renames && left_out.is_none() && stem.eq_ignore_ascii_case("readme");
        let address = format!("{folder}{}.html", if is_renamed { "index" } else { stem });
        placed.push(Placed { address, file: *file, left_out });
        reasons.insert(*file, left_out.or(is_renamed.then_some(RENAMED)));
    }
    // The first chapter is also the front page.
    let has_index = placed.iter().any(|it| it.address == "/index.html" && it.left_out.is_none());
    placed.retain(|it| it.address != "/index.html" || it.left_out.is_none());
    if let Some(&first) = chapters.iter().flatten().next().filter(|_| !has_index) {
        placed.insert(0, Placed::at("/index.html", first));
    }

    let base_url = project.address("output.html.site-url")?;
    let mut doubts = Doubts { prefix_is_unknown: base_url.is_none(), ..Doubts::default() };
    let preprocessors = plugins(&config.values()["preprocessor"]);
    if summary.is_none()
        || project.has_submodule_in(&source)
        || preprocessors.iter().any(|(name, _)| !HARMLESS.split(' ').any(|known| known == *name))
    {
        doubts.add_unknown_plugin();
    }
    let mut built = Built::new(project, &placed, Serving::Files, base_url)?;
    built.also_makes(MADE);
    let redirects = plugins(&config.values()["output"]["html"]["redirect"]);
    built.also_makes(
        redirects.iter().map(|(from, _)| format!("/{}", from.trim_start_matches(['.', '/']))),
    );

    let indexes = placed.iter().filter(|it| it.left_out.is_none()).filter_map(|it| {
        Some(Placed::at(format!("{}/index.md", it.address.strip_suffix("/index.html")?), it.file))
    });
    let indexes = project.serve(&indexes.collect::<Vec<_>>(), Serving::Files)?;
    let markdown = files.iter().map(|it| it.1).filter(|file| reasons.contains_key(file)).collect();
    let sources = project.sources(move |site, file| match reasons.get(&file) {
        Some(&reason) => reason,
        None => (!site.folder_of(file).path.starts_with(source.as_bytes())).then_some(OUTSIDE),
    })?;
    Ok(Box::new(Book { files: markdown, summary, sources, indexes, built, doubts }))
}

fn chapters(project: &Project<'_>, source: &str, summary: FileId) -> Vec<FileId> {
    let text = project.text(summary);
    let links =
        markdown::parse(&text, &Dialect::MDBOOK, Parser::Auto).unwrap_or_default().found.links;
    let paths = links.iter().filter_map(|link| join(source.as_bytes(), &decode_path(&link.href)));
    paths.filter_map(|path| project.site.find(&path)?.file()).collect()
}

impl Flavor for Book {
    fn pages(&self) -> Vec<(FileId, Dialect)> {
        let dialect =
            Dialect { resolves_references: self.doubts.files.is_some(), ..Dialect::MDBOOK };
        self.files.iter().map(|&file| (file, dialect)).collect()
    }

    fn start<'a>(&'a self, ask: &Ask<'a, '_>) -> Start<'a> {
        if ask.form == Form::File || Some(ask.page) == self.summary {
            return ask.beside_source();
        }
        if ask.has_no_local_path() || !self.built.has_page(ask.page) {
            return self.built.start(ask);
        }
        let (address, site) = (ask.page_path(), &ask.repository.site);
        let names_file = || !ask.is_absolute() && ask.finds_file(site, &address);
        match self.built.target(ask) {
            // Any other link above the book may reach another book on the same server.
            None if names_file() => Start::on(&self.sources, address),
            Some(path) if ask.names_markdown() => {
                // mdBook only changes the extension, so the page need not come from this file.
                let is_served = || {
                    let page = [path.strip_suffix(b".md").unwrap_or(&path), b".html"].concat();
                    self.built.server.serves(&page) || self.built.makes(&page)
                };
                if self.indexes.has_file(&path) && !ask.is_absolute() && !names_file() {
                    Start::on(&self.indexes, self.built.address(ask.page).unwrap_or("/"))
                } else if !self.sources.serves(&ask.target(&address).unwrap_or_default())
                    && is_served()
                {
                    Start::Elsewhere
                } else if ask.is_absolute() {
                    self.built.start(ask)
                } else {
                    Start::on(&self.sources, address)
                }
            }
            _ => self.built.start(ask),
        }
    }

    fn stands_alone(&self, file: FileId) -> bool {
        self.built.has_page(file)
    }

    fn lists_pages(&self, file: FileId) -> bool {
        self.summary == Some(file)
    }

    fn doubt(&self, problem: &Problem) -> Option<&'static str> {
        self.doubts.about(problem)
    }
}
