//! The addresses that a document's links are resolved against.
//!
//! A page has one base for all its links. A script or an included part has one base for each page
//! that loads it. In Markdown, the renderer chooses a base for each link.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use encoding_rs::Encoding;
use foldhash::{HashMap, HashMapExt};

use crate::extract::markdown::Markdown;
use crate::extract::{Extracted, Link, Role};
use crate::generator::{ConfigLink, FragmentCheck, Showings, Start};
use crate::host::RuleFile;
use crate::project::{Deployment, Server};
use crate::resolve::{Base, Href, ImportMap, Imported, is_bare};
use crate::site::{FileId, Format};

/// The settings that a page passes on to the files that it loads. Most pages have none.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PageSettings {
    pub base: Option<String>,
    pub import_map: ImportMap,
    /// The name of the page's encoding, unless that is UTF-8.
    pub encoding: Option<&'static str>,
}

/// A page or a worker that loads a file.
#[derive(Debug, Default, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Loader {
    /// The loader's site path. If it loads a script, this is only its folder, so that the pages of
    /// one folder count as one loader.
    pub address: Vec<u8>,
    /// The page, if it includes the file as a part of itself.
    pub page: Option<FileId>,
    pub is_worker: bool,
    pub settings: Option<Arc<PageSettings>>,
}

impl Loader {
    pub(crate) fn encoding(&self) -> Option<&'static Encoding> {
        Encoding::for_label(self.settings.as_ref()?.encoding?.as_bytes())
    }
}

/// The address that a link is resolved against, and what else about its page decides where it leads.
pub(crate) struct LinkBase<'a> {
    pub server: &'a Server,
    pub base: Base<'a>,
    /// The page that a link such as `#top` stays in.
    pub page: Option<FileId>,
    pub has_base_element: bool,
    pub is_error_page: bool,
    /// True for an error page without a `<base>` that would fix where its relative links lead.
    pub served_at_any_depth: bool,
    pub fragments: FragmentCheck,
    settings: Option<Arc<PageSettings>>,
}

impl<'a> LinkBase<'a> {
    /// `address` is the site path that the document is served at, and `element` its `<base href>`.
    pub(crate) fn new(server: &'a Server, address: Vec<u8>, element: Option<&str>) -> Self {
        let is_error_page = server.host.is_error_page(&address);
        Self {
            server,
            base: Base::new(&server.base_url, address, element),
            page: None,
            has_base_element: element.is_some(),
            is_error_page,
            served_at_any_depth: is_error_page
                && element.is_none_or(|base| Href::split(base).is_path_relative()),
            fragments: FragmentCheck::Own,
            settings: None,
        }
    }

    /// The base that a renderer has chosen for a link in `page`. `None` if the link is not judged.
    pub(crate) fn of_start(page: FileId, start: Start<'a>) -> Option<Self> {
        let Start::On { server, address, root_is_site, fragment, public_url } = start else {
            return None;
        };
        let mut from = Self::new(server, address, None);
        if let Some(url) = public_url {
            from.base = Base::new(url, b"/", None);
        }
        from.base.root_is_site = root_is_site;
        Some(Self { page: Some(page), fragments: fragment, ..from })
    }

    fn of_loader(server: &'a Server, loader: &Loader) -> Self {
        let element = loader.settings.as_ref().and_then(|settings| settings.base.as_deref());
        Self {
            page: loader.page,
            settings: loader.settings.clone(),
            ..Self::new(server, loader.address.clone(), element)
        }
    }

    pub(crate) fn import(&self, specifier: &str) -> Imported {
        match self.settings.as_ref().filter(|settings| !settings.import_map.is_empty()) {
            Some(settings) => settings.import_map.resolve(specifier, self.base.url()),
            None if is_bare(specifier) => Imported::Unmapped,
            None => Imported::AsWritten,
        }
    }
}

/// Tells which of a document's bases apply to each link.
enum BaseChoice {
    /// All links have the document's own base.
    Own,
    /// The script's own base comes first. The ranges are those of the pages and workers that load it,
    /// of the workers alone, and of its own base with each page's import map.
    Script { loaders: Range<usize>, workers: Range<usize>, imports: Range<usize> },
    /// The part's own base comes first, and then one for each page that includes the part.
    Part,
    /// Each link has its own bases, which are found by the link's offset.
    ByLink(HashMap<usize, Range<usize>>),
}

/// All bases of one document.
pub(crate) struct LinkBases<'a> {
    list: Vec<LinkBase<'a>>,
    choice: BaseChoice,
    /// The place of each link that only a build can judge, and why. Such a link has no base.
    pub unchecked: Vec<(Range<usize>, &'a str)>,
}

impl<'a> LinkBases<'a> {
    /// For a host's file of rules.
    pub(crate) fn of_rules(server: &'a Server, rules: &RuleFile) -> Self {
        let mut root = LinkBase::new(server, rules.address.clone(), None);
        root.base.root_is_site = rules.starts_at_site;
        Self { list: vec![root], choice: BaseChoice::Own, unchecked: Vec::new() }
    }

    pub(crate) fn of_file(
        deployment: &'a Deployment,
        (file, format): (FileId, Format),
        found: &Extracted<'_>,
        encoding: &'static Encoding,
        loaders: &[Loader],
    ) -> Self {
        let (server, in_site) = deployment.holder(file);
        let address = server.host.address_of(&server.site, in_site);
        let mut own =
            LinkBase { page: Some(file), ..LinkBase::new(server, address, found.base.as_deref()) };
        if format.is_page() {
            own.settings = page_settings(&own, found, encoding).map(Arc::new);
        }
        let mut list = vec![own];
        let choice = match format {
            Format::Script => {
                let (workers, pages): (Vec<_>, Vec<_>) =
                    loaders.iter().partition(|it| it.is_worker);
                let first_worker = list.len() + pages.len();
                list.extend(
                    pages.into_iter().chain(workers).map(|it| LinkBase::of_loader(server, it)),
                );
                let first_import = list.len();
                for settings in one_for_each_import_map(loaders) {
                    let address = server.host.address_of(&server.site, in_site);
                    list.push(LinkBase { settings, ..LinkBase::new(server, address, None) });
                }
                BaseChoice::Script {
                    loaders: 1..first_import,
                    workers: first_worker..first_import,
                    imports: first_import..list.len(),
                }
            }
            _ if loaders.iter().any(|loader| loader.page.is_some()) => {
                list.extend(loaders.iter().map(|loader| LinkBase::of_loader(server, loader)));
                BaseChoice::Part
            }
            _ => BaseChoice::Own,
        };
        Self { list, choice, unchecked: Vec::new() }
    }

    pub(crate) fn of_markdown(
        deployment: &'a Deployment,
        file: FileId,
        markdown: &Markdown<'_>,
        showings: &Showings,
    ) -> Self {
        let renderers = deployment.markdown.as_ref();
        let mut bases = Self::for_each_link();
        let computed = markdown.computed.iter().cloned();
        bases.unchecked.extend(computed.map(|span| (span, "with a template's expression")));
        let Extracted { links, hints, ignored, inert, .. } = &markdown.found;
        for (number, link) in links.iter().chain(hints).chain(ignored).chain(inert).enumerate() {
            let starts = showings.pages_with(link).filter_map(|page| {
                Some((page, renderers?.start(&deployment.own, page, file, markdown, link)))
            });
            let reason = bases.add_link(link, starts, markdown.encodes_backslashes(link));
            if let Some(reason) = reason
                && number < links.len()
            {
                bases.unchecked.push((link.span.clone(), reason));
            }
        }
        bases
    }

    /// For a generator's config. Also returns the links.
    pub(crate) fn of_config(config_links: Vec<ConfigLink<'a>>) -> (Self, Vec<Link<'a>>) {
        let mut bases = Self::for_each_link();
        let mut links = Vec::new();
        for ConfigLink { file, link, start } in config_links {
            let reason = bases.add_link(&link, [(file, start)], false);
            bases.unchecked.extend(reason.map(|reason| (link.span.clone(), reason)));
            links.push(link);
        }
        (bases, links)
    }

    fn for_each_link() -> Self {
        Self { list: Vec::new(), choice: BaseChoice::ByLink(HashMap::new()), unchecked: Vec::new() }
    }

    /// Gives the link a base for each page that shows it. Returns why it is not checked, if that
    /// is so on all of them.
    fn add_link(
        &mut self,
        link: &Link<'_>,
        starts: impl IntoIterator<Item = (FileId, Start<'a>)>,
        encodes_backslashes: bool,
    ) -> Option<&'a str> {
        let first = self.list.len();
        let mut reason = None;
        for (page, start) in starts {
            if let Start::Unchecked(why) = start {
                reason = Some(why);
            } else if let Some(mut from) = LinkBase::of_start(page, start) {
                from.base.encodes_backslashes = encodes_backslashes;
                self.list.push(from);
            }
        }
        if let BaseChoice::ByLink(by_offset) = &mut self.choice {
            by_offset.insert(link.span.start, first..self.list.len());
        }
        reason.filter(|_| self.list.len() == first)
    }

    /// The one base of all the document's links, if they share one, as those of a page do.
    pub(crate) fn shared(&self) -> Option<&LinkBase<'a>> {
        self.list.first().filter(|_| matches!(self.choice, BaseChoice::Own))
    }

    pub(crate) fn page_settings(&self) -> Option<Arc<PageSettings>> {
        self.list.first()?.settings.clone()
    }

    /// The link's bases. There are none if it cannot be judged, or if the document's loaders are
    /// needed and not yet known.
    pub(crate) fn of(&self, link: &Link<'_>) -> &[LinkBase<'a>] {
        let range = match &self.choice {
            // Only a worker has `importScripts`.
            BaseChoice::Script { workers, .. }
                if link.role == Role::PageScript && depends_on_page(link) =>
            {
                workers.clone()
            }
            BaseChoice::Script { loaders, .. } if depends_on_page(link) => loaders.clone(),
            BaseChoice::Script { imports, .. }
                if link.role == Role::Import && (!imports.is_empty() || is_bare(&link.href)) =>
            {
                imports.clone()
            }
            BaseChoice::Part if link.role != Role::Include => 1..self.list.len(),
            BaseChoice::ByLink(by_offset) => {
                by_offset.get(&link.span.start).cloned().unwrap_or(0..0)
            }
            _ => 0..1,
        };
        &self.list[range]
    }
}

/// The settings of the `loaders`, without those whose import map came before.
fn one_for_each_import_map(loaders: &[Loader]) -> Vec<Option<Arc<PageSettings>>> {
    let mut by_import_map = BTreeMap::new();
    for Loader { settings, .. } in loaders {
        let import_map = settings.as_ref().map(|it| it.import_map.clone()).unwrap_or_default();
        by_import_map.entry(import_map).or_insert_with(|| settings.clone());
    }
    by_import_map.into_values().collect()
}

/// Whether a script's link leads elsewhere on each page that loads the script.
pub(crate) fn depends_on_page(link: &Link<'_>) -> bool {
    link.role.starts_at_page() && Href::split(&link.href).is_path_relative()
}

fn page_settings(
    own: &LinkBase<'_>,
    found: &Extracted<'_>,
    encoding: &'static Encoding,
) -> Option<PageSettings> {
    let mut settings = PageSettings {
        base: found.base.as_deref().map(str::to_owned),
        encoding: (encoding != encoding_rs::UTF_8).then(|| encoding.name()),
        ..PageSettings::default()
    };
    if !found.import_map.is_empty() {
        let entries = found
            .import_map
            .iter()
            .map(|entry| (entry.scope.as_deref(), &*entry.specifier, &*entry.target));
        settings.import_map = ImportMap::new(own.base.url(), entries);
    }
    (settings != PageSettings::default()).then_some(settings)
}
