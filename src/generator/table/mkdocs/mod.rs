//! MkDocs, and Zensical, which builds the same sources.

mod anchors;
mod blog;
mod dialect;
mod includes;
mod links;
mod made_files;
mod menus;
mod routes;
mod scripts;
mod settings;
mod translations;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use self::anchors::{AddedAnchors, PossibleAnchors};
use self::includes::IncludePaths;
use self::menus::{MenuLink, MenuLinkKind};
use self::routes::Addressing;
use self::scripts::BuildScript;
use self::settings::Settings;
use self::translations::Translations;
use crate::Error;
use crate::extract::config::Config;
use crate::extract::markdown::{Dialect, Form};
use crate::generator::build_steps::BuildSteps;
use crate::generator::built_site::BuiltSite;
use crate::generator::config_link::ConfigLink;
use crate::generator::excuses::{Excuses, MissingFile};
use crate::generator::link::MarkdownLink;
use crate::generator::renderer::Renderer;
use crate::generator::route::Route;
use crate::generator::row::{
    AddressKeys, Generator, MarkdownSupport, OutputFolder, Recognition, RenamedConfigs,
};
use crate::generator::source_path::{file_name, folder_and_stem};
use crate::generator::source_tree::{SourceTree, plugins, text};
use crate::generator::start::Start;
use crate::host::{Server, Serving};
use crate::model::{OnceMap, paths};
use crate::site::{FileId, ProjectFolder, Site};

/// ProperDocs is a fork of MkDocs that reads the same settings, and prefers a file of its own name.
const CONFIG_NAMES: [&str; 4] = ["properdocs.yml", "properdocs.yaml", "mkdocs.yml", "mkdocs.yaml"];

pub(super) const GENERATOR: Generator = Generator {
    name: "MkDocs",
    recognition: Recognition {
        configs: &CONFIG_NAMES,
        extensions: &["yml", "yaml"],
        renamed_configs: Some(RenamedConfigs { name_start: "mkdocs", rank: rank_config }),
        inputs: &["docs"],
        marks: &["search/search_index.json"],
        signatures: &["content=\"mkdocs-"],
        ..Recognition::DATA
    },
    output: OutputFolder::new(&["site_dir"], &["site"]),
    address: AddressKeys::url(&["site_url"]),
    markdown: MarkdownSupport::Modelled(load),
    ..Generator::USUAL
};

pub(super) const ZENSICAL: Generator = Generator {
    name: "Zensical",
    recognition: Recognition {
        configs: &["zensical.toml", "zensical.yml"],
        inputs: &["docs"],
        ..Recognition::DATA
    },
    output: OutputFolder::new(&["project.site_dir", "site_dir"], &["site"]),
    address: AddressKeys::url(&["project.site_url", "site_url"]),
    markdown: MarkdownSupport::Modelled(load),
    ..Generator::USUAL
};

/// The config for the published site has its address, and a config that inherits says more than its base.
fn rank_config(folder: &ProjectFolder<'_>, config: &Config) -> Option<u8> {
    let has = |key| config.get(key).is_some();
    let sources = paths::join(folder.path, config.text("docs_dir").unwrap_or("docs"));
    let configures_site = (has("site_name") || has("INHERIT")) && folder.files.exists(&sources);
    configures_site.then_some(match (has("site_url"), has("INHERIT")) {
        (true, true) => 3,
        (true, false) => 2,
        (false, true) => 1,
        (false, false) => 0,
    })
}

const OUTSIDE: &str = "it is outside MkDocs' docs_dir";
/// Plugins that find a link's target by its file's name, in any folder.
const FINDING_BY_NAME: [&str; 4] = ["autolinks", "ezlinks", "roamlinks", "obsidian-bridge"];
/// Plugins that take a folder as an entry of a menu.
const EXPANDING_FOLDERS: [&str; 4] =
    ["literate-nav", "awesome-pages", "awesome-nav", "include_dir_to_nav"];

struct MkDocs {
    site: Arc<Site>,
    /// `docs_dir`, as a folder of the repository.
    docs: String,
    pages: Vec<FileId>,
    dialect: Dialect,
    addressing: Addressing,
    is_zensical: bool,
    has_address: bool,
    has_blog: bool,

    built: BuiltSite,
    /// The source files at their paths in the repository.
    sources: Server,
    /// The same from the root of `docs_dir`.
    rooted: Server,
    /// Each page as if its source were a folder, since MkDocs drops the slash in `page.md/#part`.
    slashed: Server,
    translations: Option<Translations>,
    /// For each language, the source files by the paths that its pages use, from `docs_dir`.
    languages: Vec<Server>,

    /// A Markdown link to `/a.md` starts at `docs_dir`.
    has_rooted_links: bool,
    /// mike deploys several versions of the site side by side.
    has_versions: bool,
    /// The `docs_dir` of another project whose config this one inherits, as a translation does.
    inherited_docs: Option<String>,
    /// The names of the files, where a plugin finds them by that alone, with the excuse.
    found_by_name: Option<(HashSet<String>, String)>,
    /// The excuse for a link to a file outside `docs_dir`, where a hook rewrites links.
    link_rewriter: Option<String>,

    includes: IncludePaths,
    menu_links: Vec<MenuLink>,
    /// The name of literate-nav's menu pages.
    menu_page: Option<String>,
    expands_folders: bool,
    added_anchors: AddedAnchors,
    possible_anchors: OnceMap<FileId, PossibleAnchors>,
    build_steps: BuildSteps,
    excuses: Excuses,
}

fn load(tree: &SourceTree<'_>) -> Result<Box<dyn Renderer>, Error> {
    let settings = Settings::read(tree)?;
    let tree =
        &SourceTree { config: settings.config.clone(), folder: tree.folder.clone(), ..*tree };
    let docs = tree.source_folder("docs_dir", "docs");
    let scripts = scripts::read(tree, &settings);
    let addressing = Addressing::of(&settings);
    let translations = Translations::of(&settings);
    let blogs = blog::blogs(&settings);

    let mut files = routes::source_files(tree, &settings, &docs)?;
    let moved = routes::with_posts_moved(tree, &blogs, &mut files);
    let routes = routes::routes(&addressing, translations.as_ref(), &moved);
    let built = build(tree, &settings, &addressing, routes)?;

    let mut excuses = made_files::excuses(tree, &settings, &scripts, &docs);
    blogs.iter().for_each(|blog| blog.add_excuses(&mut excuses));

    let languages = translations.iter().flat_map(|translations| {
        (0..translations.locales.len()).map(|language| translations.names_in(language, &files))
    });
    let languages = languages.map(|names| tree.serve(&names, Serving::Files));
    let pages = files.iter().filter(|it| it.left_out.is_none() && addressing.is_page(&it.address));
    let reasons: HashMap<_, _> = files.iter().map(|it| (it.file, it.left_out)).collect();
    // A config with no sources is a base for others, or a script gathers the sources first.
    let menu_links =
        if files.is_empty() { Vec::new() } else { menus::read(tree, &settings, &files) };
    Ok(Box::new(MkDocs {
        site: Arc::clone(tree.site),
        pages: pages.map(|page| page.file).collect(),
        dialect: dialect::dialect(&settings, scripts.iter().any(BuildScript::fills_in_braces)),
        is_zensical: settings.is_zensical,
        has_address: tree.address("site_url")?.is_some(),
        has_blog: !blogs.is_empty(),
        built,
        sources: tree.sources(move |_, file| *reasons.get(&file).unwrap_or(&Some(OUTSIDE)))?,
        rooted: tree.serve(&files, Serving::Files)?,
        slashed: tree.serve(&as_folders(&docs, &addressing, &files), Serving::Files)?,
        languages: languages.collect::<Result<_, _>>()?,
        translations,
        has_rooted_links: ["validation.links.absolute_links", "validation.absolute_links"]
            .iter()
            .any(|key| settings.config.text(key) == Some("relative_to_docs"))
            || settings.has("abs-to-rel"),
        has_versions: settings.has("mike") || settings.config.get("extra.version").is_some(),
        inherited_docs: inherited_docs(tree, &settings, &docs),
        found_by_name: found_by_name(&settings, &files),
        link_rewriter: (scripts.iter().find(|script| script.rewrites_links()))
            .map(|script| format!("to files outside docs_dir, which {} may rewrite", script.name)),
        includes: IncludePaths::new(tree, &settings, &docs),
        menu_links,
        menu_page: (settings.options("literate-nav"))
            .map(|options| options["nav_file"].as_str().unwrap_or("SUMMARY.md").to_owned()),
        expands_folders: settings.has_any(&EXPANDING_FOLDERS),
        added_anchors: AddedAnchors::new(tree, &settings, scripts),
        possible_anchors: OnceMap::default(),
        build_steps: BuildSteps::new(tree),
        excuses,
        addressing,
        docs,
    }))
}

/// The site of `routes`, with the files of the project's theme and the pages that redirect.
fn build(
    tree: &SourceTree<'_>,
    settings: &Settings,
    addressing: &Addressing,
    routes: Vec<Route>,
) -> Result<BuiltSite, Error> {
    let theme = settings.config.text("theme.custom_dir").map(|folder| tree.subfolder(folder));
    let theme = theme.map_or(Vec::new(), |folder| tree.files_in(&folder));
    let theme = theme.into_iter().map(|(path, file)| Route::at(path, file));
    // Of two files at one address the later is served, and one that is left out hides no other.
    let (published, left_out): (Vec<_>, Vec<_>) =
        routes.into_iter().partition(|route| route.left_out.is_none());
    let routes = Vec::from_iter(left_out.into_iter().chain(theme).chain(published));
    let mut built = BuiltSite::new(tree, &routes, Serving::Files, tree.address("site_url")?)?;
    built.also_makes(made_files::certain(settings));
    let redirects = settings.options("redirects").map(|it| plugins(&it["redirect_maps"]));
    for (old, _) in redirects.unwrap_or_default() {
        let page = addressing.address(&format!("/{}", old.trim_start_matches('/')));
        built.also_makes([page.replace("/index.html", ""), page]);
    }
    Ok(built)
}

fn as_folders(docs: &str, addressing: &Addressing, files: &[Route]) -> Vec<Route> {
    let pages = files.iter().filter(|file| addressing.is_page(&file.address));
    let routes = pages
        .map(|page| Route { address: format!("{docs}{}/index.html", &page.address[1..]), ..*page });
    routes.collect()
}

fn inherited_docs(tree: &SourceTree<'_>, settings: &Settings, docs: &str) -> Option<String> {
    let parent = settings.layers.iter().skip(1).find(|layer| layer.is_project())?;
    let name = parent.config.text("docs_dir").unwrap_or("docs");
    let folder = tree.subfolder(&[folder_and_stem(&parent.path).0, name].concat());
    (folder != docs).then_some(folder)
}

fn found_by_name(settings: &Settings, files: &[Route]) -> Option<(HashSet<String>, String)> {
    let plugin = FINDING_BY_NAME.iter().find(|name| settings.has(name))?;
    let names =
        files.iter().flat_map(|it| [file_name(&it.address), folder_and_stem(&it.address).1]);
    Some((names.map(str::to_owned).collect(), format!("that `{plugin}` finds by a file's name")))
}

impl Renderer for MkDocs {
    fn pages(&self) -> Vec<(FileId, Dialect)> {
        let files = self.pages.iter().chain(&self.includes.appended);
        let pages = files.map(|&file| {
            // The plugins for notebooks differ in the anchors that they make.
            let is_notebook = self.site.name(file).ends_with(b".ipynb");
            let has_unknown_slugs = self.dialect.has_unknown_slugs || is_notebook;
            (file, Dialect { has_unknown_slugs, ..self.dialect })
        });
        pages.collect()
    }

    fn routes(&self) -> &[Route] {
        self.built.routes()
    }

    fn start<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        self.start_of_link(link)
    }

    fn config_links<'a>(&'a self, repository: &'a Server) -> Vec<ConfigLink<'a>> {
        self.menu_links.iter().filter_map(|link| self.config_link(repository, link)).collect()
    }

    /// A post's address may be made of its first heading.
    fn reads_page_bodies(&self) -> bool {
        self.has_blog
    }

    fn excuses(&self) -> &Excuses {
        &self.excuses
    }

    fn excuse_missing(&self, missing: &MissingFile<'_>) -> Option<&str> {
        self.build_steps.excuse(missing)
    }

    fn excuse_anchor(&self, page: FileId, anchor: &str) -> Option<&str> {
        let possible = self.possible_anchors.get_or_init(page, || {
            self.added_anchors.read_page(&self.path_of(page), &text(&self.site, page))
        });
        self.added_anchors.excuse(&possible, anchor)
    }

    fn forget_texts(&mut self) {
        self.possible_anchors = OnceMap::default();
    }

    fn include_folder(
        &self,
        page: FileId,
        source: FileId,
        form: Form,
        path: &str,
    ) -> Option<String> {
        let page = self.path_of(page);
        let source = self.path_of(source);
        Some(self.includes.folder(&self.site, (&page, &source), form, path).to_owned())
    }

    fn appended_files(&self) -> &[FileId] {
        &self.includes.appended
    }

    /// MkDocs builds a part in `docs_dir` as a page too, but a visitor gets there only by a menu.
    fn stands_alone(&self, file: FileId) -> bool {
        let path = self.path_of(file);
        let is_in_menu = self.menu_links.iter().any(|link| match &link.kind {
            MenuLinkKind::Entry(folder) => {
                path == [&self.docs, &folder[1..], &link.text.value].concat()
            }
            _ => false,
        });
        self.built.has_page(file) && (is_in_menu || folder_and_stem(&path).1 == "index")
    }
}
