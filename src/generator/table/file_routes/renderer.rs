//! Where each link of such a generator's pages starts.

use std::sync::Arc;

use foldhash::HashMap;

use super::layout::Layout;
use super::page_anchors::PageAnchors;
use super::route_map::{PageKind, PagePlace, RouteMap};
use super::routing::{FileLinks, FileRouting, ImportedImages, RelativeBase, SlugCertainty};
use crate::Error;
use crate::extract::Role;
use crate::extract::markdown::{Dialect, Form};
use crate::generator::build_steps::BuildSteps;
use crate::generator::config_link::ConfigLink;
use crate::generator::excuses::{Excuses, MissingFile};
use crate::generator::link::MarkdownLink;
use crate::generator::renderer::Renderer;
use crate::generator::route::Route;
use crate::generator::source_path::file_name;
use crate::generator::source_tree::{SourceTree, text};
use crate::generator::start::{FragmentCheck, Start};
use crate::host::{Server, Serving};
use crate::model::{Format, MarkdownKind, OnceMap, decode_path, readable};
use crate::resolve::{BaseUrl, Href};
use crate::site::{FileId, Site};

const NOT_BUILT: &str = "in Markdown files that are not built as pages";
const IN_PARTIAL: &str = "in partials that no page is seen to include";
const ALIAS: &str = "through an alias of the bundler";
const ABOVE_SITE: &str = "to places above the generator's own output";
const ONLY_FROM_SOURCE: &str = "that work from their file, though the site starts them at its root";
const UNCONFIRMED_SLUG: &str = "to headings whose anchor the generator may spell in that way";
const LOOSE_NAME: &str = "to anchors of pages that the link names in another spelling";
const OTHER_LANGUAGE: &str = "to anchors that the page has in the site's default language";

struct FileRoutes {
    repository: Arc<Site>,
    layout: Layout,
    pages: HashMap<FileId, PageKind>,
    routes: Vec<Route>,
    site: ServedRoutes,
    /// What a link that names no edition finds from each edition's pages, if it stays inside.
    editions: HashMap<String, ServedRoutes>,
    /// For each translated page, the page that it translates.
    originals: HashMap<FileId, FileId>,
    anchors: OnceMap<FileId, PageAnchors>,
}

pub(in crate::generator) fn load(
    tree: &SourceTree<'_>,
    routing: &FileRouting,
) -> Result<Box<dyn Renderer>, Error> {
    let mut layout = Layout::new(tree, routing);
    let base_key = layout.routing.base_key.unwrap_or_default();
    let other_base = layout.base_path.as_ref().and_then(|path| BaseUrl::parse(path).ok());
    let base_url = tree.address(base_key)?.or(other_base);
    let is_computed = !base_key.is_empty() && tree.config.is_computed(base_key);
    if base_url.is_none() && is_computed {
        layout.excuses.has_unknown_prefix = true;
    }
    for content in &layout.content {
        layout.excuses.add_root(&content.folder, &format!("{}{}/", content.edition, content.route));
    }
    for folder in &layout.static_folders {
        layout.excuses.add_root(folder, "/");
    }
    layout.excuses.add_build_steps(BuildSteps::new(tree));
    for path in layout.routing.writes {
        layout.excuses.add_pattern(path, "to files that the generator writes");
    }

    let map = RouteMap::new(tree, &layout);
    let mut editions = HashMap::default();
    let mut originals = HashMap::default();
    if layout.editions.links_stay_inside {
        for edition in &map.editions {
            let routes = map.served_within(&layout, edition);
            editions.insert(edition.clone(), ServedRoutes::new(tree, &layout, routes, &base_url)?);
        }
        originals = map.originals(&layout);
    }
    Ok(Box::new(FileRoutes {
        repository: Arc::clone(tree.site),
        site: ServedRoutes::new(tree, &layout, map.served(&layout), &base_url)?,
        routes: map.own_routes(),
        pages: map.pages,
        layout,
        editions,
        originals,
        anchors: OnceMap::default(),
    }))
}

/// What a site serves. The names of sources have a server of their own, so that a suggestion
/// keeps the form of the link that it replaces.
struct ServedRoutes {
    addresses: Server,
    /// `None` where no link may name a source.
    sources: Option<Server>,
}

impl ServedRoutes {
    fn new(
        tree: &SourceTree<'_>,
        layout: &Layout,
        routes: Vec<Route>,
        base_url: &Option<BaseUrl>,
    ) -> Result<Self, Error> {
        if layout.routing.file_links == FileLinks::Broken {
            return Ok(Self { addresses: serve(tree, layout, &routes, base_url)?, sources: None });
        }
        let (sources, addresses): (Vec<_>, Vec<_>) =
            routes.into_iter().partition(|it| names_source(&it.address));
        let (sources, addresses) = rayon::join(
            || serve(tree, layout, &sources, base_url),
            || serve(tree, layout, &addresses, base_url),
        );
        Ok(Self { addresses: addresses?, sources: Some(sources?) })
    }

    fn server_for(&self, path: &str) -> &Server {
        match &self.sources {
            Some(sources) if names_source(path) => sources,
            _ => &self.addresses,
        }
    }
}

fn serve(
    tree: &SourceTree<'_>,
    layout: &Layout,
    routes: &[Route],
    base_url: &Option<BaseUrl>,
) -> Result<Server, Error> {
    let mut server = tree.serve(routes, Serving::CleanUrls)?;
    server.base_url = base_url.clone().unwrap_or(server.base_url);
    server.host.follow_redirects(&layout.redirects, &server.base_url);
    Ok(server)
}

fn names_source(path: &str) -> bool {
    Format::of(path.as_bytes()) == Format::Markdown
}

fn folded(address: &str) -> String {
    address.to_lowercase().replace([' ', '\u{2010}'], "-")
}

impl FileRoutes {
    fn dialect(&self, file: FileId) -> Dialect {
        let dialect = self.layout.routing.dialect;
        let name = self.repository.name(file);
        let notebook = MarkdownKind::of(name) == Some(MarkdownKind::Notebook);
        Dialect { mdx: dialect.mdx || name.ends_with(b".mdx"), notebook, ..dialect }
    }

    fn anchors_of(&self, page: FileId) -> Arc<PageAnchors> {
        self.anchors.get_or_init(page, || {
            let text = text(&self.repository, page);
            PageAnchors::read(&text, &self.dialect(page), (self.layout.anchor_excuse)(&text))
        })
    }

    /// Whether the build reads the link's target from disk, so that no address matters.
    fn is_imported(&self, link: &MarkdownLink<'_, '_>) -> bool {
        let is_image = link.role.is_asset() && !link.is_absolute();
        match self.layout.routing.imported_images {
            _ if link.form == Form::File => true,
            ImportedImages::None => false,
            ImportedImages::InMarkdown => is_image && link.form == Form::Markdown,
            ImportedImages::InMarkdownAndHtml => is_image,
        }
    }

    fn start_import<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        let source = link.repository.site.path(link.source);
        let is_bare = !link.href.path.starts_with('.');
        if link.file_use.is_some_and(|it| it.follows_alias) {
            // VuePress' `@` is the folder in which it is run, which is any above the page.
            let mut folders = memchr::memrchr_iter(b'/', &source).map(|at| &source[..=at]);
            let found = folders.find(|folder| link.finds_file(&self.repository, folder));
            let content = self.layout.content.first().map_or("/", |it| &it.folder);
            Start::on(link.repository, found.unwrap_or(content.as_bytes()))
        } else if link.is_absolute() {
            Start::on(self.site.server_for(link.href.path), "/").with_prefix()
        } else if link.href.path.starts_with(['@', '~', '$'])
            || is_bare
                && link.href.path.starts_with("src/")
                && !link.finds_file(&self.repository, &source)
        {
            Start::Unchecked(ALIAS)
        } else if link.page != link.source && link.finds_file(&self.repository, &link.page_path()) {
            // Quarto starts the includes of a partial at the page.
            Start::on(link.repository, link.page_path())
        } else {
            link.beside_source()
        }
    }

    /// For a link that is only a fragment, or that names a host.
    fn start_without_path<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        let is_fragment = link.href.origin.is_empty();
        let address = match self.pages.get(&link.page) {
            Some(PageKind::Built(place)) => &place.address,
            Some(PageKind::Partial) if is_fragment => return Start::Unchecked(IN_PARTIAL),
            _ if is_fragment => return Start::Unchecked(NOT_BUILT),
            _ => "/",
        };
        if is_fragment && self.layout.shares_anchors {
            let anchor = decode_path(link.href.fragment.trim_start_matches('#'));
            let anchor = readable(&anchor);
            let mut pages = self.pages.keys();
            if !self.anchors_of(link.page).has(&anchor)
                && pages.any(|&page| self.anchors_of(page).has(&anchor))
            {
                return Start::Elsewhere;
            }
        }
        Start::on(self.site.server_for(link.href.path), address)
    }

    fn start_absolute<'a>(&'a self, link: &MarkdownLink<'a, '_>, place: &PagePlace) -> Start<'a> {
        let within = self.editions.get(&place.edition);
        let server = within.filter(|_| !self.names_edition(link.href.path)).unwrap_or(&self.site);
        let start = Start::on(server.server_for(link.href.path), "/");
        if self.layout.routing.adds_base { start.with_prefix() } else { start }
    }

    fn names_edition(&self, path: &str) -> bool {
        let path =
            self.site.addresses.base_url.site_path(path.as_bytes()).unwrap_or(path.as_bytes());
        let path = readable(path);
        let first = path.split('/').nth(1).unwrap_or_default();
        self.layout.editions.default_language.as_deref() == Some(first)
            || self.editions.keys().any(|edition| edition.split('/').nth(1) == Some(first))
    }

    fn start_relative<'a>(&'a self, link: &MarkdownLink<'a, '_>, place: &PagePlace) -> Start<'a> {
        let routing = &self.layout.routing;
        let from_source = &*place.source_address;
        if routing.folds_names
            && !self.serves(link, &place.address)
            && self.names_page_loosely(link)
        {
            return match link.href.fragment {
                "" => Start::Elsewhere,
                _ => Start::Unchecked(LOOSE_NAME),
            };
        }
        match routing.relative_base {
            RelativeBase::Address => {
                let is_resolved =
                    routing.file_links == FileLinks::Resolved && names_source(link.href.path);
                Start::on(
                    self.site.server_for(link.href.path),
                    if is_resolved { from_source } else { &place.address },
                )
            }
            RelativeBase::SourceFolder => {
                let prefers_address =
                    !self.serves(link, from_source) && self.serves(link, &place.address);
                Start::on(
                    self.site.server_for(link.href.path),
                    if prefers_address { &place.address } else { from_source },
                )
            }
            RelativeBase::Repository => self.start_in_repository(link, place),
            RelativeBase::Root => self.start_at_root(link, from_source),
        }
    }

    fn start_in_repository<'a>(
        &'a self,
        link: &MarkdownLink<'a, '_>,
        place: &PagePlace,
    ) -> Start<'a> {
        let page = link.page_path();
        let Some(target) = link.target(&page) else { return Start::Unchecked(ABOVE_SITE) };
        let names_file = names_source(link.href.path) || link.names_asset();
        let is_served = self.serves(link, &place.source_address);
        let is_in_repository = link.repository.serves(&target);
        if link.target(place.source_address.as_bytes()).is_none()
            && !is_in_repository
            && !names_file
        {
            Start::Unchecked(ABOVE_SITE)
        } else if is_served || !names_file && !is_in_repository {
            Start::on(self.site.server_for(link.href.path), &*place.source_address)
        } else {
            Start::on(link.repository, page)
        }
    }

    /// Such pages are often read on GitHub too, where a link starts at its file.
    fn start_at_root<'a>(&'a self, link: &MarkdownLink<'a, '_>, from_source: &str) -> Start<'a> {
        let is_image = link.role != Role::Click && link.form == Form::Markdown;
        let (first, second) = if is_image { (from_source, "/") } else { ("/", from_source) };
        let page = link.page_path();
        if self.serves(link, first) {
            Start::on(self.site.server_for(link.href.path), first)
        } else if self.serves(link, second)
            || link.target(&page).is_some_and(|it| link.repository.serves(&it))
        {
            Start::Unchecked(ONLY_FROM_SOURCE)
        } else if link.target(from_source.as_bytes()).is_none() && !names_source(link.href.path) {
            Start::Unchecked(ABOVE_SITE)
        } else if link.finds_file(&self.repository, &page) {
            Start::on(link.repository, page)
        } else {
            Start::on(self.site.server_for(link.href.path), first)
        }
    }

    fn names_page_loosely(&self, link: &MarkdownLink<'_, '_>) -> bool {
        let name = file_name(link.href.path.trim_end_matches('/'));
        let wanted = folded(&format!("/{}.html", readable(&decode_path(name))));
        self.routes.iter().any(|route| folded(&route.address) == wanted)
    }

    /// Whether the link works from a site path.
    fn serves(&self, link: &MarkdownLink<'_, '_>, address: &str) -> bool {
        link.target(address.as_bytes())
            .is_some_and(|path| self.site.server_for(link.href.path).serves(&path))
    }

    /// A file that has no address is judged only where it names a file beside it.
    fn start_without_address<'a>(
        &'a self,
        link: &MarkdownLink<'a, '_>,
        reason: &'a str,
    ) -> Start<'a> {
        let page = link.page_path();
        match !link.is_absolute() && link.finds_file(&self.repository, &page) {
            true => Start::on(link.repository, page),
            false => Start::Unchecked(reason),
        }
    }
}

impl Renderer for FileRoutes {
    fn pages(&self) -> Vec<(FileId, Dialect)> {
        self.pages.keys().map(|&file| (file, self.dialect(file))).collect()
    }

    fn routes(&self) -> &[Route] {
        &self.routes
    }

    fn start<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        if link.href.origin.is_empty() {
            let written =
                if link.href.path.is_empty() { link.href.fragment } else { link.href.path };
            if let Some(reason) = (self.layout.special_link)(written) {
                return Start::Unchecked(reason);
            }
        }
        let start = match self.pages.get(&link.page) {
            _ if link.has_no_local_path() => self.start_without_path(link),
            Some(PageKind::NotBuilt) | None => self.start_without_address(link, NOT_BUILT),
            _ if self.is_imported(link) => self.start_import(link),
            Some(PageKind::Built(place)) if link.is_absolute() => self.start_absolute(link, place),
            Some(PageKind::Built(place)) => self.start_relative(link, place),
            Some(PageKind::Partial) => self.start_without_address(link, IN_PARTIAL),
        };
        let anchor = link.href.fragment.trim_start_matches('#');
        match self.layout.routing.theme_anchors.contains(&anchor) {
            true => start.checking(FragmentCheck::None),
            false => start,
        }
    }

    fn config_links<'a>(&'a self, _repository: &'a Server) -> Vec<ConfigLink<'a>> {
        let links = self.layout.config_paths.iter().filter_map(|path| {
            let server = self.site.server_for(Href::split(&path.text.value).path);
            let start = Start::on(server, &*path.start).with_prefix();
            ConfigLink::new(path.file, &path.text, Role::Reference, start)
        });
        links.collect()
    }

    fn excuses(&self) -> &Excuses {
        &self.layout.excuses
    }

    fn excuse_missing(&self, missing: &MissingFile<'_>) -> Option<&str> {
        // Next redirects a path with a doubled slash before it applies the project's own redirects.
        if missing.path.contains("//")
            && missing.server.serves(missing.path.replace("//", "/").as_bytes())
        {
            return Some("with a doubled slash, to addresses that are redirected");
        }
        match self.layout.excused_addresses.get(missing.path.trim_end_matches('/')) {
            None if missing.is_bare_folder => self.layout.bare_folder_excuse,
            excuse => excuse.copied(),
        }
    }

    fn excuse_anchor(&self, page: FileId, anchor: &str) -> Option<&str> {
        if self.layout.filtered_pages.contains(&page) {
            return Some("to anchors that a filter may write");
        }
        let anchors = self.anchors_of(page);
        let is_unconfirmed = self.layout.routing.slugs != SlugCertainty::Confirmed;
        if is_unconfirmed && anchors.has_in_other_spelling(anchor) {
            return Some(UNCONFIRMED_SLUG);
        }
        // Whether a link with no language stays in its own may depend on the visitor.
        if self.originals.get(&page).is_some_and(|&it| self.anchors_of(it).has(anchor)) {
            return Some(OTHER_LANGUAGE);
        }
        (anchors.excuse)(anchor)
    }

    fn reads_page_bodies(&self) -> bool {
        self.layout.shares_anchors
    }

    fn forget_texts(&mut self) {
        self.anchors = OnceMap::default();
    }

    fn lists_pages(&self, file: FileId) -> bool {
        self.layout.summary == Some(file)
    }

    fn has_lenient_anchors(&self) -> bool {
        self.layout.routing.slugs == SlugCertainty::AnyCase
    }

    fn stands_alone(&self, file: FileId) -> bool {
        matches!(self.pages.get(&file), Some(PageKind::Built(_)))
    }
}
