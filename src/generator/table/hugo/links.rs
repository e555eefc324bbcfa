//! Where each link of a Hugo page starts.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::address::tidy;
use super::anchors::{ExtraAnchors, PageLayout, PossibleAnchors};
use super::content::{HugoPageKind, has_shortcodes};
use super::hooks::{HookBehavior, PageLookup, RenderHook};
use super::menus::HugoMenuEntry;
use super::references::{ContentIndex, ContentPlace};
use crate::extract::Role;
use crate::extract::markdown::{Dialect, Form};
use crate::generator::built_site::BuiltSite;
use crate::generator::config_link::ConfigLink;
use crate::generator::excuses::Excuses;
use crate::generator::host_redirects::HostRedirects;
use crate::generator::link::MarkdownLink;
use crate::generator::renderer::Renderer;
use crate::generator::route::Route;
use crate::generator::source_path::{file_name, folder_and_stem, join};
use crate::generator::source_tree::text;
use crate::generator::start::Start;
use crate::host::Server;
use crate::model::{decode_path, readable};
use crate::resolve::Href;
use crate::site::{FileId, Site};

const UNBUILT: &str = "in Markdown files that are not built as pages";
const NEEDS_THEME: &str =
    "that only a render hook of the theme, which is not in the checkout, could mend";
const NEEDS_HOOK: &str = "that the project's render hook may rewrite";
const IN_SHORTCODE: &str = "in the arguments of shortcodes";

/// Hugo's own `figure` looks for its image among the resources.
static FIGURE: RenderHook =
    RenderHook::behaving(HookBehavior { pages: PageLookup::Never, ..HookBehavior::EMBEDDED });
static OTHER_SHORTCODE: RenderHook = RenderHook::behaving(HookBehavior::ANY_USUAL_WAY);
static RAW_HTML: RenderHook = RenderHook::behaving(HookBehavior::NONE);

pub(super) struct HugoPage {
    pub place: ContentPlace,
    pub layout: PageLayout,
    /// The path of the file that Hugo writes.
    pub address: String,
    /// False for a snippet that other pages include, and where the address is not known.
    pub is_shown_at_address: bool,
    pub possible_anchors: OnceLock<PossibleAnchors>,
    /// It is a readme or the like that Hugo mounts from outside its folder.
    pub is_for_github: bool,
}

pub(super) struct Hugo {
    pub repository: Arc<Site>,
    pub dialects: Vec<(FileId, Dialect)>,
    /// Without drafts and the like.
    pub pages: HashMap<FileId, HugoPage>,
    /// Whether each page had a shortcode when the site was loaded. The page's dialect depends on that.
    pub had_shortcodes: HashMap<FileId, bool>,
    pub menus: Vec<HugoMenuEntry>,
    pub routes: Vec<Route>,
    pub built: BuiltSite,
    /// The addresses of the pages that have no source, without a final `/`.
    pub lists: HashSet<String>,
    /// The names of the files that Hugo writes beside a page, such as `index.xml`.
    pub output_names: HashSet<String>,
    /// One for each language.
    pub content: Vec<ContentIndex>,
    pub language_prefixes: Vec<String>,
    pub is_multihost: bool,
    pub assets: Server,
    pub link_hook: RenderHook,
    pub image_hook: RenderHook,
    /// The project or its theme has a `figure` of its own, or may have.
    pub replaces_figure: bool,
    /// `canonifyURLs` or `relativeURLs` puts the sub-path before every link that begins with `/`.
    pub prefixes_all_links: bool,
    pub redirects: HostRedirects,
    pub extra_anchors: ExtraAnchors,
    pub excuses: Excuses,
}

impl Hugo {
    fn page_ref<'a>(&'a self, link: &MarkdownLink<'a, '_>, page: &HugoPage) -> Start<'a> {
        let index = &self.content[page.place.language];
        let path = link.href.path;
        index.find(&page.place, path, true).unwrap_or_else(|| {
            if path.strip_prefix('/').is_some_and(|name| index.has_name(name)) {
                return Start::Unchecked("that only older versions of Hugo resolve");
            }
            Start::on(&index.server, page.place.folder.as_str())
        })
    }

    fn through_hook<'a>(
        &'a self,
        link: &MarkdownLink<'a, '_>,
        page: &HugoPage,
        hook: &RenderHook,
    ) -> Start<'a> {
        let behavior = hook.behavior;
        if behavior.is_approximate
            && let Some(start) = self.as_written(link, page, false)
        {
            return start;
        }
        let rewritten = self.looked_up(link, page, behavior).or_else(|| {
            self.as_written(link, page, behavior.adds_prefix)
                .or_else(|| self.in_other_usual_way(link, page).filter(|_| behavior.is_approximate))
        });
        match rewritten {
            Some(_)
                if (hook.may_be_absent || hook.depends_on_version)
                    && self.has_wrong_case(link, page) =>
            {
                return Start::on(&self.built.server, page.address.as_str());
            }
            Some(_) if hook.may_be_absent => return Start::Unchecked(NEEDS_THEME),
            Some(start) => return start,
            None => {}
        }
        let names_other_file = link
            .target(&link.page_path())
            .is_some_and(|it| link.repository.site.find(&it).is_some());
        if hook.is_custom() && (hook.singles_out(link.href.path) || names_other_file) {
            return Start::Unchecked(NEEDS_HOOK);
        }
        if link.names_markdown() && behavior.pages == PageLookup::Always {
            return Start::on(
                &self.content[page.place.language].server,
                page.place.folder.as_str(),
            );
        }
        // The hook gives a page that it finds the sub-path, so this link was meant for the site.
        let is_content_path = behavior.pages != PageLookup::Never && self.starts_in_section(link);
        self.missing(link, page, behavior.adds_prefix || is_content_path)
    }

    /// Whether the link begins with `/` and one of the site's top folders.
    fn starts_in_section(&self, link: &MarkdownLink<'_, '_>) -> bool {
        let section = link.href.path.strip_prefix('/').and_then(|path| path.split_once('/'));
        section.is_some_and(|(name, _)| {
            !name.is_empty()
                && self.built.server.site.find(format!("/{name}/").as_bytes()).is_some()
        })
    }

    /// Whether the link would work as it is written, but for its letter case.
    fn has_wrong_case(&self, link: &MarkdownLink<'_, '_>, page: &HugoPage) -> bool {
        let server = &self.built.server;
        link.target(page.address.as_bytes())
            .is_some_and(|path| !server.serves(&path) && server.serves(&path.to_ascii_lowercase()))
    }

    /// The page, the file of the bundle or the asset that a hook finds for the link.
    fn looked_up<'a>(
        &'a self,
        link: &MarkdownLink<'a, '_>,
        page: &HugoPage,
        behavior: HookBehavior,
    ) -> Option<Start<'a>> {
        let index = &self.content[page.place.language];
        let path = readable(&decode_path(link.href.path)).into_owned();
        let looks_for_page = match behavior.pages {
            PageLookup::Never => false,
            PageLookup::FromRoot => link.is_absolute(),
            PageLookup::Always => link.role != Role::Asset,
        };
        if looks_for_page && let Some(start) = index.find(&page.place, &path, false) {
            return Some(start);
        }
        if behavior.is_approximate
            && looks_for_page
            && let Some(start) = index.find(&page.place, &path, true)
        {
            return Some(start);
        }
        if !behavior.finds_resources
            || behavior.pages == PageLookup::FromRoot && !link.is_absolute()
        {
            return None;
        }
        // Translations share the files of a bundle.
        let is_in_bundle = page.place.kind != HugoPageKind::Single
            && !link.is_absolute()
            && !path.starts_with("..");
        let bundles = if is_in_bundle || behavior.is_approximate { &self.content[..] } else { &[] };
        let mut places = bundles
            .iter()
            .map(|index| (&index.server, page.place.folder.as_str()))
            .chain([(&self.assets, "/")]);
        let (server, folder) = places.find(|(server, folder)| {
            link.names_asset() && link.finds_file(&server.site, folder.as_bytes())
        })?;
        // Hugo finds a resource in any letter case.
        let is_exact = link.target(folder.as_bytes()).is_some_and(|path| server.serves(&path));
        Some(if is_exact { Start::on(server, folder) } else { Start::Elsewhere })
    }

    /// Where the link starts if it reaches the browser as it is written, and works there.
    fn as_written<'a>(
        &'a self,
        link: &MarkdownLink<'a, '_>,
        page: &HugoPage,
        adds_prefix: bool,
    ) -> Option<Start<'a>> {
        let server = &self.built.server;
        let address = page.address.as_str();
        let from = server.base_url.url_path(address.as_bytes());
        let url_path = link.target(&from).or_else(|| {
            // Above the root, a browser drops `..`.
            join(b"/", &decode_path(link.href.path.trim_start_matches(['.', '/'])))
        })?;
        if let Some(start) =
            server.base_url.site_path(&url_path).and_then(|it| self.reaching(it, address))
        {
            return Some(start);
        }
        let is_prefixed = link.is_absolute() && (adds_prefix || self.prefixes_all_links);
        self.reaching(&url_path, address).filter(|_| is_prefixed).map(Start::with_prefix)
    }

    /// A start at `address` if something is served at `path`.
    fn reaching(&self, path: &[u8], address: &str) -> Option<Start<'_>> {
        if self.built.server.serves(path) {
            return Some(Start::on(&self.built.server, address));
        }
        let shown = readable(path);
        let name = file_name(&shown);
        let is_other_output = self.output_names.contains(name) && {
            let folder = folder_and_stem(&shown).0;
            self.lists.contains(folder.trim_end_matches('/'))
                || self.built.server.serves(folder.as_bytes())
        };
        if is_other_output || self.lists.contains(shown.trim_end_matches('/')) {
            return Some(Start::Elsewhere);
        }
        if self.built.server.serves(format!("{}.html", shown.trim_end_matches('/')).as_bytes()) {
            return Some(Start::Unchecked("that work only on a host with clean URLs"));
        }
        self.redirects.excuse(&self.built.server, path).map(Start::Unchecked)
    }

    /// Hooks also read a path from the root of the site or of the language, from the folder above
    /// the page's address, or from the source file.
    fn in_other_usual_way<'a>(
        &'a self,
        link: &MarkdownLink<'a, '_>,
        page: &HugoPage,
    ) -> Option<Start<'a>> {
        let server = &self.built.server;
        let prefix = self.language_prefixes[page.place.language].as_str();
        if link.is_absolute() {
            let path = [prefix.as_bytes(), &decode_path(&link.href.path[1..])].concat();
            let is_found =
                self.reaching(&path, "/").is_some() || link.finds_file(&link.repository.site, b"/");
            return is_found.then_some(Start::Unchecked(NEEDS_HOOK));
        }
        let above = folder_and_stem(page.address.trim_end_matches("/index.html")).0;
        let mut folders = [above, prefix, "/"].into_iter().filter(|folder| !folder.is_empty());
        let folder =
            folders.find(|it| link.target(it.as_bytes()).is_some_and(|path| server.serves(&path)));
        match folder {
            Some(folder) => Some(Start::on(server, folder)),
            None => {
                let file = link.repository.site.find(&link.target(&link.page_path())?)?.file()?;
                server.own_number(file).map(|_| link.beside_source())
            }
        }
    }

    /// The start from which the check will find that nothing is served.
    fn missing<'a>(
        &'a self,
        link: &MarkdownLink<'a, '_>,
        page: &HugoPage,
        adds_prefix: bool,
    ) -> Start<'a> {
        if self.is_multihost && link.is_absolute() {
            return Start::Unchecked(
                "from the root of a site whose languages have hosts of their own",
            );
        }
        let server = &self.built.server;
        let start = Start::on(server, page.address.as_str());
        let has_prefix = link.href.path.as_bytes().starts_with(server.base_url.prefix());
        if (adds_prefix || self.prefixes_all_links) && !has_prefix {
            start.with_prefix()
        } else {
            start
        }
    }

    /// A menu that no language has for itself is shown in all of them, and layouts differ in
    /// whether they put the language before an address. So a target in any language will do.
    fn menu_target(&self, entry: &HugoMenuEntry) -> Start<'_> {
        let href = Href::split(&entry.target.value);
        let on_site = Start::on(&self.built.server, "/");
        if !href.origin.is_empty() {
            return on_site;
        }
        if entry.is_page_ref {
            let root =
                ContentPlace { language: 0, folder: "/".to_owned(), kind: HugoPageKind::Section };
            let found = self.content.iter().find_map(|index| index.find(&root, href.path, true));
            return found.unwrap_or_else(|| Start::on(&self.content[0].server, "/"));
        }
        let path = tidy("/", readable(&decode_path(href.path)).trim_start_matches(['.', '/']));
        if let Some(start) = self.reaching(path.as_bytes(), "/") {
            return start.with_prefix();
        }
        // Hugo also writes a menu's address in lower case.
        let unprefixed = self
            .built
            .server
            .base_url
            .site_path(path.as_bytes())
            .map(|it| readable(it).into_owned());
        let in_languages = self
            .language_prefixes
            .iter()
            .map(|prefix| [prefix, &path[1..]].concat().to_lowercase());
        let mut others = in_languages.chain([path.to_lowercase()]).chain(unprefixed);
        if others.any(|other| self.reaching(other.as_bytes(), "/").is_some()) {
            Start::Elsewhere
        } else {
            on_site.with_prefix()
        }
    }

    fn in_shortcode<'a>(&'a self, link: &MarkdownLink<'a, '_>, page: &HugoPage) -> Start<'a> {
        let start = self
            .as_written(link, page, false)
            .or_else(|| self.looked_up(link, page, HookBehavior::ANY_USUAL_WAY))
            .or_else(|| self.as_written(link, page, true))
            .or_else(|| self.in_other_usual_way(link, page));
        start.unwrap_or(Start::Unchecked(IN_SHORTCODE))
    }
}

impl Renderer for Hugo {
    fn pages(&self) -> Vec<(FileId, Dialect)> {
        self.dialects.clone()
    }

    fn routes(&self) -> &[Route] {
        &self.routes
    }

    fn start<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        let page = self.pages.get(&link.page);
        if !link.href.origin.is_empty() {
            return Start::on(&self.built.server, page.map_or("/", |page| &page.address));
        }
        let Some(page) = page.filter(|page| page.is_shown_at_address || link.is_absolute()) else {
            return Start::Unchecked(UNBUILT);
        };
        let works_on_github = page.is_for_github
            && link.target(&link.page_path()).is_some_and(|path| link.repository.serves(&path));
        if link.href.path.is_empty() || works_on_github {
            return link.beside_source();
        }
        match link.form {
            Form::PageRef => self.page_ref(link, page),
            Form::Markdown if link.role == Role::Asset => {
                self.through_hook(link, page, &self.image_hook)
            }
            Form::Markdown => self.through_hook(link, page, &self.link_hook),
            Form::Figure if !self.replaces_figure => self.through_hook(link, page, &FIGURE),
            Form::Card => self.through_hook(link, page, &OTHER_SHORTCODE),
            Form::Figure | Form::Argument => self.in_shortcode(link, page),
            _ => self.through_hook(link, page, &RAW_HTML),
        }
    }

    fn config_links<'a>(&'a self, _: &'a Server) -> Vec<ConfigLink<'a>> {
        let links = self
            .menus
            .iter()
            .map(|it| ConfigLink::new(it.file, &it.target, Role::Click, self.menu_target(it)));
        links.flatten().collect()
    }

    fn excuses(&self) -> &Excuses {
        &self.excuses
    }

    fn excuse_anchor(&self, page: FileId, anchor: &str) -> Option<&str> {
        let HugoPage { layout, possible_anchors, .. } = self.pages.get(&page)?;
        let possible = possible_anchors.get_or_init(|| self.extra_anchors.read_page(page, layout));
        self.extra_anchors.excuse(possible, anchor)
    }

    fn reads_page_bodies(&self) -> bool {
        false
    }

    fn is_outdated_by_edit_to(&self, file: FileId) -> bool {
        let had = self.had_shortcodes.get(&file);
        had.is_some_and(|&had| had != has_shortcodes(&text(&self.repository, file)))
            || self.extra_anchors.templates.has_file(file)
    }

    fn forget_texts(&mut self) {
        for page in self.pages.values_mut() {
            page.possible_anchors = OnceLock::new();
        }
    }
}
