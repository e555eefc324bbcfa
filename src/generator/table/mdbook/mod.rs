//! mdBook: the chapters in `SUMMARY.md` become pages, and all other files but Markdown are copied.

mod chapters;
mod preprocessors;
mod redirects;

use self::chapters::Chapters;
use self::preprocessors::Preprocessors;
use self::redirects::Redirect;
use crate::Error;
use crate::extract::Role;
use crate::extract::markdown::{Dialect, Form, Maths};
use crate::generator::build_steps::BuildSteps;
use crate::generator::built_site::BuiltSite;
use crate::generator::config_link::ConfigLink;
use crate::generator::excuses::{Excuses, MissingFile};
use crate::generator::link::MarkdownLink;
use crate::generator::renderer::Renderer;
use crate::generator::route::Route;
use crate::generator::row::{AddressKeys, Generator, MarkdownSupport, OutputFolder, Recognition};
use crate::generator::source_path::{file_name, folder_and_stem, join};
use crate::generator::source_tree::{SourceTree, text};
use crate::generator::start::{FragmentCheck, Start};
use crate::generator::unknown_prefix;
use crate::generator::versions::{OTHER_VERSION, is_version};
use crate::host::{Server, Serving};
use crate::model::decode_path;
use crate::resolve::Href;
use crate::site::{FileId, segments};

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

const OUTSIDE: &str = "it is outside the book's source folder";
const ABOVE_BOOK: &str = "to places above the generator's own output";
/// What mdBook adds to every book. A final `*` stands for any text.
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

struct MdBook {
    /// All Markdown files in the source folder, whether or not they are chapters.
    files: Vec<FileId>,
    summary: Option<FileId>,
    config: Option<FileId>,
    built: BuiltSite,
    has_address: bool,
    /// The source files at their paths in the repository.
    sources: Server,
    /// See [`Chapters::indexes`].
    indexes: Server,
    redirects: Vec<Redirect>,
    preprocessors: Preprocessors,
    build_steps: BuildSteps,
    excuses: Excuses,
}

fn load(tree: &SourceTree<'_>) -> Result<Box<dyn Renderer>, Error> {
    let source = tree.source_folder("book.src", "src");
    let preprocessors = Preprocessors::of(&tree.config);
    let summary = tree.file(&format!("{source}SUMMARY.md"));
    let chapters =
        Chapters::read(tree, &source, summary.filter(|_| !preprocessors.list_chapters()));
    let redirects = redirects::read(&tree.config);
    let base_url = tree.address("output.html.site-url")?;

    let mut excuses = Excuses::default();
    excuses.add_root(&source, "/");
    preprocessors.add_excuses(&mut excuses);
    if summary.is_none() {
        excuses.add_page_maker("the script that writes SUMMARY.md");
    }
    let has_address = base_url.is_some();
    let mut built = BuiltSite::new(tree, &chapters.routes, Serving::Files, base_url)?;
    built.also_makes(MADE);
    for Redirect { page, .. } in &redirects {
        built.also_makes([page.as_str(), page.strip_suffix("/index.html").unwrap_or(page)]);
    }
    let indexes = tree.serve(&chapters.indexes(), Serving::Files)?;
    let files = chapters.markdown_files.keys().copied().collect();
    let sources = tree.sources(move |site, file| match chapters.markdown_files.get(&file) {
        Some(&reason) => reason,
        None => (!site.folder_of(file).path.starts_with(source.as_bytes())).then_some(OUTSIDE),
    })?;
    Ok(Box::new(MdBook {
        files,
        summary,
        config: tree.file_of(&tree.config),
        built,
        has_address,
        sources,
        indexes,
        redirects,
        preprocessors,
        build_steps: BuildSteps::new(tree),
        excuses,
    }))
}

impl MdBook {
    /// mdBook only changes `.md` to `.html`, so the page need not come from the file of that name.
    /// `path` is where the link leads in the book.
    fn start_of_chapter_link<'a>(&'a self, link: &MarkdownLink<'a, '_>, path: &[u8]) -> Start<'a> {
        let from = link.page_path();
        let is_source = self.sources.serves(&link.target(&from).unwrap_or_default());
        let page = as_page(path);
        if self.indexes.has_file(path) && !link.is_absolute() && !names_file(link) {
            Start::on(&self.indexes, self.built.address(link.page).unwrap_or("/"))
        } else if !is_source && (self.built.server.serves(&page) || self.built.makes(&page)) {
            Start::Elsewhere
        } else if link.is_absolute() {
            self.built.start(link)
        } else {
            Start::on(&self.sources, from)
        }
    }

    /// Whether the book has the file or folder with which the site path begins.
    fn has_first_folder(&self, path: &[u8]) -> bool {
        let first = segments(path).next().unwrap_or_default();
        self.built.server.site.find(&[b"/", first].concat()).is_some()
    }

    /// Whether a script on the link's page sends its fragment on. The redirect is checked itself.
    fn is_fragment_redirected(&self, link: &MarkdownLink<'_, '_>) -> bool {
        if link.href.fragment.is_empty() || !link.href.origin.is_empty() {
            return false;
        }
        let page = match link.href.path {
            "" => self.built.address(link.page).map(Vec::from),
            _ => self.built.target(link).map(|path| as_page(&path)),
        };
        page.is_some_and(|page| {
            self.redirects.iter().any(|it| it.moves_fragment(&page, link.href.fragment))
        })
    }

    fn start_of_redirect(&self, redirect: &Redirect) -> Start<'_> {
        let href = Href::split(&redirect.destination.value);
        let server = &self.built.server;
        let target = join(folder_and_stem(&redirect.page).0.as_bytes(), &decode_path(href.path));
        let path = match &target {
            _ if !href.origin.is_empty() => return Start::on(server, "/"),
            Some(path) if href.path.starts_with('/') => server.base_url.site_path(path),
            Some(path) => Some(&path[..]),
            None => return Start::Unchecked(ABOVE_BOOK),
        };
        match path {
            Some(path) if self.built.makes(path) && !server.serves(path) => Start::Elsewhere,
            Some(path)
                if self.redirects.iter().any(|it| it.moves_fragment(path, href.fragment)) =>
            {
                Start::on(server, redirect.page.as_str()).checking(FragmentCheck::None)
            }
            _ => Start::on(server, redirect.page.as_str()),
        }
    }
}

/// The site path of the page that a link to `path` ends at.
fn as_page(path: &[u8]) -> Vec<u8> {
    match path.strip_suffix(b".md") {
        Some(stem) => [stem, b".html"].concat(),
        None if path.ends_with(b"/") => [path, b"index.html"].concat(),
        None => path.to_vec(),
    }
}

fn names_file(link: &MarkdownLink<'_, '_>) -> bool {
    !link.is_absolute() && link.finds_file(&link.repository.site, &link.page_path())
}

impl Renderer for MdBook {
    fn pages(&self) -> Vec<(FileId, Dialect)> {
        let dialect = Dialect {
            resolves_references: self.preprocessors.may_resolve_references(),
            maths: Maths::dollars_if(self.preprocessors.have_maths()),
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
        if !self.has_address
            && let Some(start) = unknown_prefix::start(&self.built.server, link)
        {
            return start;
        }
        if link.is_absolute()
            && let Some((folder, _)) = link.href.path[1..].split_once('/')
            && is_version(folder)
            && !self.built.target(link).is_some_and(|path| self.has_first_folder(&path))
        {
            return Start::Unchecked(OTHER_VERSION);
        }
        if let Some(reason) = self.preprocessors.resolver_of(&link.href)
            && !self.built.target(link).is_some_and(|path| self.built.server.serves(&path))
        {
            return Start::Unchecked(reason);
        }
        let start = if link.has_no_local_path() || !self.built.has_page(link.page) {
            self.built.start(link)
        } else {
            match self.built.target(link) {
                // Any other link above the book may reach another book on the same server.
                None if names_file(link) => Start::on(&self.sources, link.page_path()),
                Some(path) if link.names_markdown() => self.start_of_chapter_link(link, &path),
                _ => self.built.start(link),
            }
        };
        if self.is_fragment_redirected(link) { start.checking(FragmentCheck::None) } else { start }
    }

    fn config_links<'a>(&'a self, _: &'a Server) -> Vec<ConfigLink<'a>> {
        let links = self.redirects.iter().filter_map(|redirect| {
            let start = self.start_of_redirect(redirect);
            ConfigLink::new(self.config?, &redirect.destination, Role::Click, start)
        });
        links.collect()
    }

    fn reads_page_bodies(&self) -> bool {
        false
    }

    fn excuses(&self) -> &Excuses {
        &self.excuses
    }

    fn excuse_missing(&self, missing: &MissingFile<'_>) -> Option<&str> {
        self.build_steps.excuse(missing)
    }

    fn excuse_anchor(&self, page: FileId, anchor: &str) -> Option<&str> {
        self.preprocessors.excuse_anchor(&text(&self.sources.site, page), anchor)
    }

    fn stands_alone(&self, file: FileId) -> bool {
        self.built.has_page(file)
    }

    fn lists_pages(&self, file: FileId) -> bool {
        self.summary == Some(file)
    }
}
