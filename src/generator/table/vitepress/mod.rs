//! VitePress: every Markdown file is a page, images are imported, and only `public` is copied.

mod anchors;
mod links;
mod menus;
mod rewrites;
mod routes;
mod settings;

use self::anchors::OwnSlugs;
use self::menus::VitePressMenuEntry;
use self::routes::VitePressRoutes;
use self::settings::VitePressSettings;
use crate::Error;
use crate::extract::markdown::Dialect;
use crate::generator::built_site::BuiltSite;
use crate::generator::config_link::ConfigLink;
use crate::generator::excuses::Excuses;
use crate::generator::link::MarkdownLink;
use crate::generator::renderer::Renderer;
use crate::generator::route::Route;
use crate::generator::row::{
    AddressKeys, Generator, MarkdownSupport, Marker, OutputFolder, Recognition,
};
use crate::generator::source_tree::{SourceTree, text};
use crate::generator::start::Start;
use crate::host::{Server, Serving};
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

const OUTSIDE: &str = "it is outside VitePress' source folder";
const ERROR_PAGE: [&str; 2] = ["/404", "/404.html"];

struct VitePress {
    settings: VitePressSettings,
    pages: Vec<FileId>,
    excluded: Vec<FileId>,
    /// The repository, for links that name a Markdown file.
    sources: Server,
    /// Each page under its Markdown file's name, after `rewrites`.
    by_file: Server,
    /// The source folder and the public files from the root, as the bundler sees them.
    bundled: Server,
    /// For the links that VitePress rewrites. It adds the sub-path, so this site has none.
    rewritten: BuiltSite,
    /// For the links that reach the host as they are written.
    built: BuiltSite,
    menus: Vec<VitePressMenuEntry>,
    own_slugs: Option<OwnSlugs>,
    anchors_in_scripts: foldhash::HashSet<String>,
    excuses: Excuses,
}

fn load(tree: &SourceTree<'_>) -> Result<Box<dyn Renderer>, Error> {
    let tree = &tree.with_imports();
    let settings = VitePressSettings::read(tree);
    let mut excuses = Excuses::default();
    let map = VitePressRoutes::read(tree, &settings, &mut excuses);

    let base_url = tree.address("base")?;
    if base_url.is_none() && tree.config.is_computed("base") {
        excuses.has_unknown_prefix = true;
    }
    let mut built = BuiltSite::new(tree, &map.routes, Serving::Files, base_url)?;
    built.server.host.serve_clean_urls();
    built.also_makes(ERROR_PAGE);
    let mut rewritten = BuiltSite::new(
        tree,
        &map.for_rewritten_links(tree, &settings),
        Serving::PagesByName,
        None,
    )?;
    rewritten.also_makes(ERROR_PAGE);

    let reasons: foldhash::HashMap<_, _> =
        map.routes.iter().map(|route| (route.file, route.left_out)).collect();
    Ok(Box::new(VitePress {
        sources: tree.sources(move |_, file| *reasons.get(&file).unwrap_or(&Some(OUTSIDE)))?,
        by_file: tree.serve(&map.by_file, Serving::Files)?,
        bundled: tree.serve(&map.bundled, Serving::Files)?,
        rewritten,
        built,
        menus: menus::read(tree, &settings),
        own_slugs: settings.has_own_slugs.then(|| OwnSlugs::new(tree, &map.pages)),
        anchors_in_scripts: anchors::of_headings_in_scripts(tree),
        pages: map.pages,
        excluded: map.excluded,
        settings,
        excuses,
    }))
}

impl Renderer for VitePress {
    fn pages(&self) -> Vec<(FileId, Dialect)> {
        self.pages.iter().map(|&file| (file, self.settings.dialect)).collect()
    }

    fn routes(&self) -> &[Route] {
        self.built.routes()
    }

    fn start<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        self.start_link(link)
    }

    fn config_links<'a>(&'a self, repository: &'a Server) -> Vec<ConfigLink<'a>> {
        self.menus.iter().filter_map(|entry| self.menu_link(&repository.site, entry)).collect()
    }

    fn alias_folder(&self) -> Option<&str> {
        Some(&self.settings.source_folder)
    }

    /// An excluded file counts as a page if its links start at the site's root.
    fn is_outdated_by_edit_to(&self, file: FileId) -> bool {
        self.excluded.contains(&file)
    }

    /// The headings that are compared with a function's slugs are read only once.
    fn reads_page_bodies(&self) -> bool {
        self.own_slugs.is_some()
    }

    fn excuses(&self) -> &Excuses {
        &self.excuses
    }

    fn excuse_anchor(&self, page: FileId, anchor: &str) -> Option<&str> {
        if self.anchors_in_scripts.contains(anchor) {
            return Some("to headings that a script in `.vitepress` may add");
        }
        if let Some(opener) = &self.settings.attribute_opener
            && anchors::has_id_after(&text(&self.sources.site, page), opener, anchor)
        {
            return Some("to ids between the config's own delimiters");
        }
        let may_have = self.own_slugs.as_ref()?.may_give(page, &self.settings.dialect, anchor);
        may_have.then_some("to anchors that the config's own `slugify` may give")
    }
}
