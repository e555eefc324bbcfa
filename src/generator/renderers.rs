//! Who renders each Markdown file of a repository, and so where its links lead.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::components::ProjectComponents;
use super::composed_page::{ComposedPage, ComposedPages, compose_in_advance};
use super::config_link::ConfigLink;
use super::copied_translations;
use super::discover::{self, FoundRenderer};
use super::excuses::MissingFile;
use super::forge::{self, Forge};
use super::imports;
use super::link::MarkdownLink;
use super::placeholders;
use super::renderer::Renderer;
use super::route::Route;
use super::showing::Showings;
use super::site_urls::{self, SiteUrl};
use super::source_path::{has_capital_name, join};
use super::source_tree::text;
use super::start::{FragmentCheck, Start};
use super::test_input::is_test_input;
use super::unclaimed_pages::UnclaimedPages;
use super::unknown_prefix;
use crate::extract::markdown::{self, Dialect, Markdown, Templates};
use crate::extract::{Link, Role};
use crate::host::{Numbering, Server};
use crate::model::wording::listed;
use crate::model::{Format, MarkdownKind, Notice, OnceMap, Problem, decode_path, readable};
use crate::resolve::Href;
use crate::site::{FileId, IgnoreRules, Repository, Site, split_name};
use crate::{Error, Options};

type PathTest = Box<dyn Fn(&[u8]) -> bool + Send + Sync>;

pub(crate) struct Renderers {
    site: Arc<Site>,
    renderers: Vec<FoundRenderer>,
    /// The files that a generator reads, with the index of its renderer.
    pages: HashMap<FileId, (usize, Dialect)>,
    /// The pages among them that no config names, each with the page that it translates.
    originals: HashMap<FileId, FileId>,
    /// The configs that hold links, with the index of their renderer.
    configs: HashMap<FileId, usize>,
    /// Whether the other files are read, as GitHub shows them.
    reads_all: bool,
    forge: Forge,
    /// The repository as a bundler sees it.
    modules: Server,
    components: ProjectComponents,
    site_urls: Vec<SiteUrl>,
    /// Whether git shows that the change at hand took a path of the repository away.
    pub is_removed_in_git: PathTest,
    composed_pages: ComposedPages,
    unclaimed_pages: UnclaimedPages,
    /// The anchors that GitHub gives to the translations that no config names.
    translations_on_github: OnceMap<FileId, HashSet<String>>,
    ignore_rules: IgnoreRules,
    evidence: Vec<String>,
    notices: Vec<Notice>,
}

impl Renderers {
    /// `None` if Markdown is not read. With `--markdown`, `repository` has the files that git would track.
    pub(crate) fn new(repository: &Server, options: &Options) -> Result<Option<Self>, Error> {
        let site = Arc::clone(&repository.site);
        let mut notices = Vec::new();
        let found = if options.markdown {
            discover::in_repository(&site, options, &mut notices)?
        } else if repository.host.renders_markdown() {
            vec![discover::on_github_pages(repository, options)?]
        } else {
            return Ok(None);
        };
        let mut pages = HashMap::default();
        let mut configs = HashMap::default();
        let mut folders_by_generator = BTreeMap::<_, Vec<_>>::new();
        for (index, FoundRenderer { generator, folder, renderer, .. }) in found.iter().enumerate() {
            let own = renderer.pages();
            if !own.is_empty() && !is_test_input(folder, Some(folder)) {
                folders_by_generator.entry(generator.name).or_default().push(format!(".{folder}"));
            }
            pages.extend(own.into_iter().map(|(file, dialect)| {
                let notebook = MarkdownKind::of(site.name(file)) == Some(MarkdownKind::Notebook);
                (file, (index, Dialect { notebook, ..dialect }))
            }));
            configs.extend(renderer.config_links(repository).iter().map(|link| (link.file, index)));
        }
        let evidence = (folders_by_generator.iter())
            .map(|(name, folders)| format!("Markdown: {name} is set up in {}", listed(folders)))
            .collect();
        let originals = copied_translations::originals(&site, &pages);
        for (&translation, original) in &originals {
            pages.insert(translation, pages[original]);
        }
        Ok(Some(Self {
            originals,
            forge: Forge::new(&site)?,
            modules: imports::server(repository),
            components: ProjectComponents::default(),
            is_removed_in_git: Box::new(|_| false),
            site_urls: site_urls::of_renderers(&site, &found),
            site,
            renderers: found,
            configs,
            pages,
            reads_all: options.markdown,
            composed_pages: ComposedPages::default(),
            unclaimed_pages: UnclaimedPages::default(),
            translations_on_github: OnceMap::default(),
            ignore_rules: IgnoreRules::default(),
            evidence,
            notices,
        }))
    }

    /// The route map of each generator.
    pub(crate) fn route_maps(&self) -> impl Iterator<Item = &[Route]> {
        self.renderers.iter().map(|found| found.renderer.routes())
    }

    pub(crate) fn evidence(&self) -> &[String] {
        &self.evidence
    }

    pub(crate) fn notices(&self) -> &[Notice] {
        &self.notices
    }

    /// Who reads the page or the config. `None` where GitHub shows it.
    fn reader_of(&self, file: FileId) -> Option<&FoundRenderer> {
        let index = self.pages.get(&file).map(|(index, _)| index).or(self.configs.get(&file))?;
        Some(&self.renderers[*index])
    }

    fn renderer(&self, file: FileId) -> Option<&dyn Renderer> {
        Some(&*self.reader_of(file)?.renderer)
    }

    /// The name and the folder of the generator that reads the file.
    pub(crate) fn generator_of(&self, file: FileId) -> Option<(&'static str, &str)> {
        self.reader_of(file).map(|found| (found.generator.name, found.folder.as_str()))
    }

    /// Whether the file is a test's input, whose links are not checked unless it is named.
    pub(crate) fn is_test_input(&self, file: FileId) -> bool {
        let folder = self.reader_of(file).map(|found| found.folder.as_str());
        self.reads_all && is_test_input(&readable(&self.site.path(file)), folder)
    }

    /// Whether the file is a generator's config that holds links.
    pub(crate) fn is_config(&self, file: FileId) -> bool {
        self.configs.contains_key(&file)
    }

    /// The links in a config, in the order of its text.
    pub(crate) fn config_links<'a>(
        &'a self,
        repository: &'a Server,
        file: FileId,
    ) -> Vec<ConfigLink<'a>> {
        let Some(renderer) = self.renderer(file) else { return Vec::new() };
        let mut links = Vec::new();
        for it in renderer.config_links(repository).into_iter().filter(|it| it.file == file) {
            let start = self.allowing_for_prefix(renderer, it.start, Href::split(&it.link.href));
            links.push(ConfigLink { start, ..it });
        }
        links.sort_by_key(|it| it.link.span.start);
        // A YAML alias or a script's variable repeats the place of its value.
        links.dedup_by_key(|it| it.link.span.start);
        links
    }

    /// `None` for a file that is not rendered.
    pub(crate) fn dialect(&self, file: FileId) -> Option<&Dialect> {
        match self.pages.get(&file) {
            Some((_, dialect)) => Some(dialect),
            // A file of a mount is only a target.
            None if file.index() >= self.site.file_count() => {
                self.reads_all.then_some(&Dialect::GITHUB)
            }
            None => self.reads_all.then(|| forge::dialect(self.site.name(file))),
        }
    }

    /// Whether fragments find the file's anchors in any letter case, and after `user-content-`.
    pub(crate) fn has_lenient_anchors(&self, file: FileId) -> bool {
        self.renderer(file).is_none_or(|renderer| renderer.has_lenient_anchors())
    }

    pub(crate) fn lists_pages(&self, file: FileId) -> bool {
        self.renderers.iter().any(|found| found.renderer.lists_pages(file))
    }

    /// Whether a generator must be loaded again after an edit below the file's front matter.
    pub(crate) fn routes_depend_on_text_of(&self, file: FileId) -> bool {
        self.lists_pages(file)
            || self.is_config(file)
            || self.renderers.iter().any(|found| found.renderer.is_outdated_by_edit_to(file))
            || self.renderer(file).is_some_and(|renderer| renderer.reads_page_bodies())
    }

    /// After files have been edited.
    pub(crate) fn forget_texts(&mut self) {
        self.components = ProjectComponents::default();
        self.composed_pages = ComposedPages::default();
        self.unclaimed_pages = UnclaimedPages::default();
        self.translations_on_github = OnceMap::default();
        self.renderers.iter_mut().for_each(|found| found.renderer.forget_texts());
    }

    /// For [`super::FragmentCheck::OnGithub`].
    pub(crate) fn anchors_on_github(&self, file: FileId) -> Vec<String> {
        markdown::anchors_in(&text(&self.site, file), forge::dialect_of_kind(self.site.name(file)))
    }

    /// Whether `href`, written in `source`, is the path of a file in the repository.
    pub(crate) fn names_file(&self, source: FileId, href: &str) -> bool {
        let href = Href::split(href);
        if !href.origin.is_empty() || source.index() >= self.site.file_count() {
            return false;
        }
        let path = join(split_name(&self.site.path(source)).0, &decode_path(href.path));
        path.and_then(|path| self.site.find(&path)?.file()).is_some()
    }

    /// Whether a file that a page includes is also read by itself.
    fn stands_alone(&self, file: FileId) -> bool {
        match self.renderer(file) {
            Some(renderer) => renderer.stands_alone(file),
            None => {
                file.index() < self.site.file_count()
                    && self.site.format(file) == Format::Markdown
                    && has_capital_name(&self.site.label(file))
            }
        }
    }

    fn composed(&self, page: FileId, dialect: &Dialect) -> Arc<ComposedPage> {
        self.composed_pages.get(&self.site, page, dialect, self.renderer(page))
    }

    /// The anchors that a page takes from other files, if it includes only a selection of one.
    pub(crate) fn selected_anchors(
        &self,
        page: FileId,
        markdown: &Markdown<'_>,
    ) -> Option<Vec<String>> {
        if !markdown.found.links.iter().any(|link| markdown.selects_part(link)) {
            return None;
        }
        let (_, dialect) = self.pages.get(&page)?;
        Some(self.composed(page, dialect).included_anchors().map(str::to_owned).collect())
    }

    /// Makes links of the destinations in `page`, or in a part of it, that only name the config's values.
    pub(crate) fn fill_in_constants(&self, page: FileId, text: &str, markdown: &mut Markdown<'_>) {
        if !markdown.computed.is_empty()
            && let Some(renderer) = self.renderer(page)
        {
            markdown.fill_in(text, &|expression| renderer.template_constant(expression));
        }
    }

    /// How each page shows a file: those of `including`, and the file itself if it is a page. Adds
    /// to its links the definitions that other files on those pages refer to.
    pub(crate) fn showings(
        &self,
        file: FileId,
        text: &str,
        mut including: Vec<FileId>,
        markdown: &mut Markdown<'_>,
    ) -> Showings {
        let renderer = self.renderer(file);
        let appended = renderer.map_or(&[][..], |renderer| renderer.appended_files());
        // Most appended files only list abbreviations, and then no page need be read.
        let has_links = !markdown.found.links.is_empty() || !markdown.found.inert.is_empty();
        if let Some(renderer) = renderer
            && has_links
            && appended.contains(&file)
        {
            including
                .extend(renderer.pages().iter().map(|it| it.0).filter(|it| !appended.contains(it)));
        }
        let has_parts =
            !appended.is_empty() || markdown.found.links.iter().any(|it| it.role == Role::Include);
        let has_loose_labels = !markdown.found.inert.is_empty() || !markdown.undefined.is_empty();
        let dialect = self.dialect(including.first().copied().unwrap_or(file));
        let Some(dialect) =
            dialect.filter(|_| !including.is_empty() || has_parts && has_loose_labels)
        else {
            return Showings::of_page(file);
        };
        compose_in_advance(&including, &|page| {
            self.composed(page, self.dialect(page).unwrap_or(dialect));
        });
        let mut showings = Showings::default();
        let mut pages = Vec::new();
        for &page in &including {
            let composed = self.composed(page, self.dialect(page).unwrap_or(dialect));
            showings.add(page, composed.shown_spans(file));
            pages.push(composed);
        }
        if including.is_empty() || self.stands_alone(file) {
            showings.add(file, None);
            pages.push(self.composed(file, self.dialect(file).unwrap_or(dialect)));
        } else if self.dialect(file).is_some_and(|it| it.templates == Templates::VitePress) {
            // VitePress builds the file as a page too, and it may be one that lends a section.
            showings.show_rest_on(file);
        }
        if has_loose_labels {
            showings.share_definitions(markdown, markdown::reference_labels(text, dialect), &pages);
        }
        showings
    }

    /// `link` is written in `source`, and is shown in a page that is `source` or includes it.
    pub(crate) fn start<'a>(
        &'a self,
        repository: &'a Server,
        page: FileId,
        source: FileId,
        markdown: &Markdown<'_>,
        link: &Link<'_>,
    ) -> Start<'a> {
        if source.index() >= self.site.file_count() {
            return Start::Elsewhere;
        }

        let link = MarkdownLink::new(repository, (page, source), markdown, link);
        if let Some(file_use) = link.file_use.filter(|it| it.is_import()) {
            return match self.reader_of(page) {
                Some(found) => imports::start(&self.modules, &found.folder, &link, file_use),
                // GitHub runs no import.
                None => Start::Elsewhere,
            };
        }
        let is_rebased = page != source
            && self.dialect(page).is_some_and(|it| self.composed(page, it).rebases(source));
        let link = MarkdownLink { is_rebased, ..link };
        if let Some(start) = self.start_of_own_url(&link) {
            return start;
        }
        match self.renderer(page) {
            Some(renderer) if let Some(&original) = self.originals.get(&page) => {
                start_in_translation(renderer, link, original)
            }
            Some(renderer) => self.allowing_for_prefix(renderer, renderer.start(&link), link.href),
            None => self.unclaimed_pages.start(&link, &self.renderers).unwrap_or_else(|| {
                self.forge.start(&link, &|target| self.pages.contains_key(&target))
            }),
        }
    }

    fn allowing_for_prefix<'a>(
        &self,
        renderer: &dyn Renderer,
        start: Start<'a>,
        href: Href<'_>,
    ) -> Start<'a> {
        if !renderer.excuses().has_unknown_prefix {
            return start;
        }
        unknown_prefix::in_place_of(&start, &self.site, href).unwrap_or(start)
    }

    /// For a whole URL that leads into the repository, or into a site that it builds.
    fn start_of_own_url<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Option<Start<'a>> {
        if link.href.origin.is_empty() || !self.reads_all || link.role == Role::Include {
            return None;
        }
        self.forge.start_of_url(link, &|target| self.pages.contains_key(&target)).or_else(|| {
            let mut sites = self.site_urls.iter();
            sites.find_map(|site| {
                site.start(link, &self.renderers, &self.ignore_rules, &*self.is_removed_in_git)
            })
        })
    }

    /// Why a problem of a link in `page` may be none once the site is built, in words that follow
    /// "12 links". `server` was asked for the link, and `target` is the page that lacks an anchor.
    /// `was_removed` says whether the change at hand takes a path of the repository away.
    pub(crate) fn excuse(
        &self,
        server: &Server,
        page: FileId,
        target: Option<FileId>,
        problem: &Problem,
        was_removed: &dyn Fn(&[u8]) -> bool,
    ) -> Option<&str> {
        if let Some(excuse) = placeholders::excuse(&self.site, page, problem) {
            return Some(excuse);
        }
        let renderer = self.renderer(page).filter(|_| !self.forge.is_url_server(server));
        let Some(renderer) = renderer else {
            let is_on_built_site = matches!(server.numbering, Numbering::Originals { .. });
            return match problem {
                Problem::MissingAnchor { anchor, .. } if is_on_built_site => {
                    self.excuse_anchor(target?, anchor)
                }
                _ => self.excuse_on_forge(server, page, problem).or_else(|| {
                    if is_on_built_site || !self.reads_all || self.forge.is_url_server(server) {
                        return None;
                    }
                    self.unclaimed_pages.excuse(&self.site, page, target, problem, was_removed)
                }),
            };
        };
        match problem {
            Problem::MissingAnchor { anchor, .. } => self.excuse_anchor(target?, anchor),
            Problem::Missing { path, .. } | Problem::NoIndex { path, .. } => {
                // After a redirect, it is the destination that is missing.
                let path = path.leads_to.as_ref().unwrap_or(&path.path).as_bytes();
                let missing = MissingFile {
                    server,
                    path: &readable(server.base_url.site_path(path).unwrap_or(path)),
                    is_bare_folder: matches!(problem, Problem::NoIndex { .. }),
                };
                let sources = renderer.excuses().possible_sources(&missing);
                if sources.iter().any(|source| was_removed(source.as_bytes())) {
                    return None;
                }
                let excuse = renderer.excuses().find(&self.site, &self.ignore_rules, &missing);
                excuse.or_else(|| renderer.excuse_missing(&missing))
            }
            Problem::NotDeployed { .. } if self.may_be_only_on_github(page) => {
                Some("from a readme to files that only the repository shows")
            }
            _ => None,
        }
    }

    fn excuse_on_forge(&self, server: &Server, page: FileId, problem: &Problem) -> Option<&str> {
        self.forge.excuse(&self.site, server, page, problem).or_else(|| {
            forge::excuse_in_built_document(&self.site, &self.ignore_rules, page, problem)
        })
    }

    /// Whether the page is the readme of a branch that is checked as a site, while GitHub Pages
    /// serves a separate `gh-pages` branch. That branch need not have the readme at all.
    fn may_be_only_on_github(&self, page: FileId) -> bool {
        !self.reads_all
            && self.site.path(page).eq_ignore_ascii_case(b"/readme.md")
            && Repository::around(self.site.root())
                .is_some_and(|it| it.has_branch("gh-pages") && !it.is_on_branch("gh-pages"))
    }

    fn excuse_anchor(&self, target: FileId, anchor: &str) -> Option<&str> {
        if target.index() >= self.site.file_count() {
            return None;
        }
        if let Some(excuse) = self.renderer(target).and_then(|it| it.excuse_anchor(target, anchor))
        {
            return Some(excuse);
        }
        if self.originals.contains_key(&target)
            && (self.translations_on_github)
                .get_or_init(target, || HashSet::from_iter(self.anchors_on_github(target)))
                .contains(&anchor.to_lowercase())
        {
            return Some("to GitHub's anchors, in translations that may be read only there");
        }
        if let Some((index, dialect)) = self.pages.get(&target)
            && self.components.may_add_anchor(
                &self.modules,
                &self.renderers[*index].folder,
                target,
                dialect,
                anchor,
            )
        {
            return Some("to anchors that a component may write");
        }
        let dialect = match self.pages.get(&target) {
            Some((_, dialect)) => dialect,
            // A page of HTML may be a template.
            None if self.site.format(target).is_page() => &Dialect::ANY,
            None => return None,
        };
        let may_have = self.composed(target, dialect).may_have(anchor);
        may_have.then_some("to anchors in generated content")
    }
}

/// What the translation's own folder lacks comes from the site of the `original`, whose headings
/// are in another language.
fn start_in_translation<'a>(
    renderer: &'a dyn Renderer,
    link: MarkdownLink<'a, '_>,
    original: FileId,
) -> Start<'a> {
    let site = &link.repository.site;
    let path = site.path(link.source);
    if link.has_no_local_path()
        || link.finds_file(site, &path)
        || link.target(&path).is_some_and(|target| site.find(&target).is_some())
    {
        return link.beside_source();
    }
    let in_original = MarkdownLink { page: original, source: original, ..link };
    renderer.start(&in_original).checking(FragmentCheck::None)
}
