//! Docusaurus: a link names a Markdown file, an asset beside the page, a route or a static file.
//!
//! Each content plugin (`plugins`) has one folder for each version (`versions`), whose files
//! (`content`) get their routes (`slugs`). The site is built once for each locale (`locale`).

mod content;
mod links;
mod locale;
mod menus;
mod other_plugins;
mod plugin_headings;
mod plugins;
mod redirects;
mod sidebars;
mod slugs;
mod versions;

use foldhash::HashMap;

use self::content::PluginFolder;
use self::locale::{LocaleSite, SiteParts};
use self::menus::MenuLinks;
use self::plugin_headings::PluginHeadings;
use self::plugins::PluginList;
use self::redirects::ClientRedirects;
use crate::Error;
use crate::extract::markdown::{Dialect, Maths};
use crate::generator::config_link::ConfigLink;
use crate::generator::excuses::Excuses;
use crate::generator::link::MarkdownLink;
use crate::generator::renderer::Renderer;
use crate::generator::route::Route;
use crate::generator::row::{AddressKeys, Generator, MarkdownSupport, OutputFolder, Recognition};
use crate::generator::source_path::has_capital_name;
use crate::generator::source_tree::SourceTree;
use crate::generator::start::Start;
use crate::host::{Server, Serving};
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

struct Docusaurus {
    project_folder: String,
    pages: HashMap<FileId, SourcePlace>,
    routes: Vec<Route>,
    /// The default locale comes first.
    locales: Vec<LocaleSite>,
    /// The project's files, from the root and below `/@site`.
    project: Server,
    menus: MenuLinks,
    /// A remark plugin or a hook may resolve the links to files that Docusaurus leaves.
    has_link_resolver: bool,
    keeps_case_of_anchors: bool,
    plugin_headings: PluginHeadings,
    excuses: Excuses,
}

/// Where a Markdown file lies in the project.
#[derive(Clone, Copy)]
struct SourcePlace {
    dialect: Dialect,
    /// The index of its locale.
    locale: usize,
    /// The index of its content folder. `None` for a file that no known plugin reads.
    folder: Option<usize>,
}

fn load(tree: &SourceTree<'_>) -> Result<Box<dyn Renderer>, Error> {
    let tree = &tree.with_imports();
    let mut excuses = Excuses::default();
    let plugins = PluginList::read(tree);
    other_plugins::add_excuses(tree, &plugins, &mut excuses);
    let folders = PluginFolder::read_all(tree, &plugins, &mut excuses);
    let redirects = ClientRedirects::read(&plugins, &folders, &mut excuses);
    let parts = SiteParts::new(tree, &folders, &redirects, &mut excuses)?;
    let locales = parts.build_locales(&mut excuses)?;

    let mut project = Vec::new();
    for (path, file) in tree.files_in(&tree.folder) {
        project.push(Route::at(format!("/@site{path}"), file));
        if tree.is_markdown(file) {
            project.push(Route::at(path, file));
        }
    }
    let hook = tree.config.root().at("markdown.hooks.onBrokenMarkdownLinks");
    Ok(Box::new(Docusaurus {
        project_folder: tree.folder.clone(),
        pages: place_pages(tree, &plugins, &locales),
        routes: locales.iter().flat_map(|locale| locale.routes.iter().cloned()).collect(),
        locales,
        project: tree.serve(&project, Serving::Files)?,
        menus: MenuLinks::read(tree, &folders, &redirects)?,
        has_link_resolver: plugins.has_early_remark_plugins()
            || hook.is_some_and(|hook| hook.as_text().is_none()),
        keeps_case_of_anchors: tree.config.flag("markdown.anchors.maintainCase") == Some(true),
        plugin_headings: PluginHeadings::new(tree),
        excuses,
    }))
}

fn place_pages(
    tree: &SourceTree<'_>,
    plugins: &PluginList<'_>,
    locales: &[LocaleSite],
) -> HashMap<FileId, SourcePlace> {
    let package = tree.file(&format!("{}package.json", tree.folder));
    let has_maths = package.is_some_and(|file| tree.text(file).contains("remark-math"));
    let dialect = Dialect { maths: Maths::dollars_if(has_maths), ..Dialect::DOCUSAURUS };
    let mut pages = HashMap::default();
    for (locale, site) in locales.iter().enumerate() {
        for &(file, folder, mdx) in &site.markdown_files {
            let dialect = Dialect { mdx, ..dialect };
            pages.insert(file, SourcePlace { dialect, locale, folder: Some(folder) });
        }
    }
    for (path, file) in tree.files_in(&tree.folder) {
        if tree.is_markdown(file)
            && !pages.contains_key(&file)
            && is_unplaced_page(tree, plugins, &path, file)
        {
            pages.insert(file, SourcePlace { dialect, locale: 0, folder: None });
        }
    }
    // The current docs of a site that builds only released versions.
    for plugin in plugins.content.iter().filter(|it| it.is_off("includeCurrentVersion")) {
        let files = tree.files_in(&content::own_folder_path(tree, plugin, None));
        for (_, file) in files.into_iter().filter(|&(_, file)| tree.is_markdown(file)) {
            pages.entry(file).or_insert(SourcePlace { dialect, locale: 0, folder: None });
        }
    }
    pages
}

/// Whether a file outside every content folder is written for Docusaurus all the same, as a
/// version that is not built or a partial is.
fn is_unplaced_page(
    tree: &SourceTree<'_>,
    plugins: &PluginList<'_>,
    path: &str,
    file: FileId,
) -> bool {
    if path.contains("/.") {
        return false;
    }
    let may_be_content = plugins.is_incomplete
        && (!has_capital_name(path) && path.rfind('/') != Some(0)
            || !tree.front_matter(file).is_null());
    may_be_content
        || path.ends_with(".mdx")
        || path.starts_with("/i18n/")
        || path.contains("versioned_docs")
}

impl Renderer for Docusaurus {
    fn pages(&self) -> Vec<(FileId, Dialect)> {
        self.pages.iter().map(|(&file, place)| (file, place.dialect)).collect()
    }

    fn routes(&self) -> &[Route] {
        &self.routes
    }

    fn start<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        self.start_link(link)
    }

    fn config_links<'a>(&'a self, repository: &'a Server) -> Vec<ConfigLink<'a>> {
        self.menus.links(&repository.site, &self.locales[0].built)
    }

    fn reads_page_bodies(&self) -> bool {
        false
    }

    fn excuses(&self) -> &Excuses {
        &self.excuses
    }

    fn excuse_anchor(&self, _: FileId, anchor: &str) -> Option<&str> {
        if self.plugin_headings.may_give(anchor) {
            return Some("to headings that a remark plugin of the project may add");
        }
        let may_have = self.keeps_case_of_anchors && anchor.contains(char::is_uppercase);
        may_have.then_some("to anchors with capitals, which `maintainCase` keeps")
    }

    fn stands_alone(&self, file: FileId) -> bool {
        self.site_of(file).built.has_page(file)
    }
}
