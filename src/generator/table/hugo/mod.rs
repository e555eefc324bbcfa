//! Hugo: a link reaches the browser as it is written, unless a shortcode or a render hook looks it
//! up among the content.

mod address;
mod anchors;
mod config;
mod content;
mod excuses;
mod hooks;
mod links;
mod menus;
mod mounts;
mod references;
mod routes;
mod templates;
mod themes;

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use self::anchors::{ExtraAnchors, PageLayout};
use self::config::{HugoConfig, entries, texts};
use self::content::{Content, ContentPage};
use self::hooks::RenderHook;
use self::links::{Hugo, HugoPage};
use self::mounts::Mounts;
use self::references::{ContentIndex, ContentPlace};
use self::routes::{NOT_RENDERED, PLACEHOLDER, SiteRoutes};
use self::templates::SiteTemplates;
use crate::Error;
use crate::extract::config::Config;
use crate::extract::markdown::{Dialect, Maths, Slugs};
use crate::generator::built_site::BuiltSite;
use crate::generator::host_redirects::HostRedirects;
use crate::generator::renderer::Renderer;
use crate::generator::route::Route;
use crate::generator::row::{AddressKeys, Generator, MarkdownSupport, OutputFolder, Recognition};
use crate::generator::source_path::has_capital_name;
use crate::generator::source_tree::SourceTree;
use crate::host::Serving;
use crate::model::Format;
use crate::resolve::{BaseUrl, Href};
use crate::site::{FileId, ProjectFolder};

pub(super) const GENERATOR: Generator = Generator {
    name: "Hugo",
    recognition: Recognition {
        configs: &["hugo.*", "config/_default/hugo.*", "config/_default/config.*"],
        shared_configs: &["config.*"],
        keys: &[
            "baseURL",
            "publishDir",
            "languageCode",
            "defaultContentLanguage",
            "module.imports",
        ],
        confirms: is_hugos,
        inputs: &["content", "layouts", "themes", "archetypes", "static"],
        signatures: &["content=\"Hugo "],
        ..Recognition::DATA
    },
    output: OutputFolder::new(&["publishDir"], &["public"]),
    address: AddressKeys::url(&["baseURL"]),
    markdown: MarkdownSupport::Modelled(load),
    ..Generator::USUAL
};

/// Applications have a `config.json` or `config.yaml` with a `baseUrl` too.
fn is_hugos(folder: &ProjectFolder<'_>, config: &Config) -> bool {
    let folders = ["content", "layouts", "themes", "archetypes", "config/_default"];
    let keys =
        ["publishDir", "languageCode", "contentDir", "defaultContentLanguage", "module.imports"];
    config.path.file_stem().is_some_and(|stem| stem == "hugo")
        || config.path.extension().is_some_and(|it| it != "json")
            && config.values().get("baseURL").is_some()
        || keys.iter().any(|key| config.get(key).is_some())
        || folders.iter().any(|name| folder.files.exists(&folder.path.join(name)))
}

fn load(tree: &SourceTree<'_>) -> Result<Box<dyn Renderer>, Error> {
    let config = HugoConfig::read(tree);
    let mounts = Mounts::read(tree, &config);
    let templates = SiteTemplates::new(tree, &mounts);
    let content = Content::read(tree, &config, &mounts);
    let statics = mounts.files(tree, "static");
    let site_routes = SiteRoutes::new(&config, &content, &statics);

    // Of two files at one address, the later is served.
    let mut served = site_routes.pages.clone();
    served.retain(|route| route.left_out.is_some_and(|reason| reason != PLACEHOLDER));
    served.extend(site_routes.others.iter().cloned());
    served.extend(site_routes.pages.iter().filter(|route| route.left_out.is_none()).cloned());
    let assets = mounts.files(tree, "assets");
    let assets: Vec<_> = assets.iter().rev().map(|it| Route::at(&it.path, it.file)).collect();
    let indexes = (0..config.languages.len())
        .map(|language| ContentIndex::new(tree, &config, &content, &site_routes, language));
    let redirects_file = statics.iter().find(|it| it.path == "/_redirects").map(|it| it.file);
    Ok(Box::new(Hugo {
        repository: Arc::clone(tree.site),
        had_shortcodes: content.pages.iter().map(|it| (it.file, it.has_shortcodes)).collect(),
        dialects: dialects(tree, &config, &content),
        pages: pages(tree, &content, &site_routes),
        // A theme's own config is a sample for the sites that use it.
        menus: match content.pages.is_empty() {
            true => Vec::new(),
            false => menus::menu_entries(&config, &content),
        },
        built: BuiltSite::new(tree, &served, Serving::Files, base_url(tree, &config)?)?,
        output_names: output_names(&config, &content),
        content: indexes.collect::<Result<_, _>>()?,
        language_prefixes: config.languages.iter().map(|it| it.prefix.clone()).collect(),
        is_multihost: config.is_multihost(),
        assets: tree.serve(&assets, Serving::Files)?,
        link_hook: RenderHook::find("link", &config, &mounts, &templates),
        image_hook: RenderHook::find("image", &config, &mounts, &templates),
        replaces_figure: mounts.may_lack("layouts")
            || templates.find("shortcodes", "figure").is_some_and(|it| it.theme.is_none()),
        prefixes_all_links: config.is_on("canonifyurls") || config.is_on("relativeurls"),
        redirects: HostRedirects::read(tree, redirects_file),
        excuses: excuses::excuses(tree, &config, &mounts, &content, &site_routes, &templates),
        extra_anchors: ExtraAnchors::new(tree.site, &mounts, templates),
        routes: [site_routes.pages, site_routes.others].concat(),
        lists: site_routes.lists,
    }))
}

fn pages(
    tree: &SourceTree<'_>,
    content: &Content,
    routes: &SiteRoutes,
) -> HashMap<FileId, HugoPage> {
    let mut pages = HashMap::default();
    for (page, route) in content.pages.iter().zip(&routes.pages) {
        if route.left_out.is_some_and(|reason| reason != NOT_RENDERED) {
            continue;
        }
        // A file that is mounted for several languages is judged in the first.
        let known: Option<&HugoPage> = pages.get(&page.file);
        if known.is_some_and(|known| known.place.language <= page.language) {
            continue;
        }
        let is_outside = !tree.site.path(page.file).starts_with(tree.folder.as_bytes());
        let hugo_page = HugoPage {
            place: ContentPlace::of(page),
            layout: layout_of(page),
            address: route.address.clone(),
            is_shown_at_address: route.left_out.is_none()
                && !route.address.contains('*')
                && !is_meant_to_be_included(page),
            possible_anchors: OnceLock::new(),
            is_for_github: is_outside && has_capital_name(&page.path),
        };
        pages.insert(page.file, hugo_page);
    }
    pages
}

fn base_url(tree: &SourceTree<'_>, config: &HugoConfig) -> Result<Option<BaseUrl>, Error> {
    if let Some(given) = tree.base_url {
        return BaseUrl::parse(given).map(Some);
    }
    let path = config.at("baseurl").as_str().map(|url| Href::split(url).path);
    // `example.org/` has no scheme, and is no sub-path either.
    Ok(path.filter(|path| path.starts_with('/')).and_then(|path| BaseUrl::parse(path).ok()))
}

/// Hugo builds a snippet as a page too, but visitors read it where a shortcode includes it.
fn is_meant_to_be_included(page: &ContentPage) -> bool {
    let folders =
        ["includes", "_includes", "partials", "_partials", "snippets", "shared", "_common"];
    page.front_matter["title"].is_null() && page.path.split('/').any(|name| folders.contains(&name))
}

fn layout_of(page: &ContentPage) -> PageLayout {
    let section = page.name.split('/').nth(1).unwrap_or_default();
    let name = page.front_matter["layout"].as_str().or(page.name.is_empty().then_some("home"));
    PageLayout {
        folder: page.front_matter["type"].as_str().unwrap_or(section).to_lowercase(),
        name: name.map(str::to_owned),
    }
}

fn dialects(
    tree: &SourceTree<'_>,
    config: &HugoConfig,
    content: &Content,
) -> Vec<(FileId, Dialect)> {
    let parser = config.at("markup.goldmark.parser");
    let dialect = Dialect {
        slugs: match parser["autoidtype"].as_str().or(parser["autoheadingidtype"].as_str()) {
            Some("github-ascii") => Slugs::HugoAscii,
            Some("blackfriday") => Slugs::Blackfriday,
            _ => Slugs::Hugo,
        },
        attribute_lists: config.is_on("markup.goldmark.parser.attribute.block"),
        emoji_codes: config.is_on("enableemoji"),
        term_anchors: config.is_on("markup.goldmark.parser.autodefinitiontermid"),
        indented_blocks: !config.is_on("markup.goldmark.parser.autodefinitiontermid"),
        maths: Maths::dollars_if(config.is_on("markup.goldmark.extensions.passthrough.enable")),
        ..Dialect::HUGO
    };
    // With `_merge`, a theme's config may allow raw HTML. Before 0.60, Hugo always did.
    let allows_html = config.is_on("markup.goldmark.renderer.unsafe")
        || ["_merge", "markup._merge", "markup.defaultmarkdownhandler", "blackfriday"]
            .iter()
            .any(|key| !config.at(key).is_null());
    // A shortcode may write the HTML inside it as it is.
    let pages = content.pages.iter().map(|page| {
        (page.file, Dialect { drops_html: !allows_html && !page.has_shortcodes, ..dialect })
    });
    // Markdown that is no page is not written for GitHub either, such as a language that is off.
    let folders = ["content", "layouts", "assets", "archetypes"].map(|name| tree.subfolder(name));
    let unbuilt = folders.iter().flat_map(|folder| tree.files_in(folder)).map(|(_, file)| file);
    let parts = content.resources.iter().map(|resource| resource.file);
    let mut all = HashMap::from_iter(unbuilt.chain(parts).map(|file| (file, dialect)));
    all.extend(pages);
    all.into_iter().filter(|&(file, _)| tree.site.format(file) == Format::Markdown).collect()
}

/// The files that a page may have beside its `index.html`, one for each output format.
fn output_names(config: &HugoConfig, content: &Content) -> HashSet<String> {
    let mut names = HashSet::from_iter(["index.html", "index.xml"].map(str::to_owned));
    let of_site = entries(config.at("outputs")).map(|(_, formats)| formats);
    let of_pages = content.pages.iter().map(|page| &page.front_matter["outputs"]);
    // Lists have a feed by default, and the config may rename that file.
    names
        .extend(config.at("outputformats.rss.basename").as_str().map(|stem| format!("{stem}.xml")));
    for format in HashSet::from_iter(of_site.chain(of_pages).flat_map(texts)) {
        let format = format.to_lowercase();
        let settings = &config.at("outputformats")[&format];
        let stem = settings["basename"].as_str();
        let media_type = settings["mediatype"].as_str().unwrap_or(&format);
        let own_suffixes = &config.at("mediatypes")[media_type.to_lowercase()]["suffixes"];
        let usual = match media_type.rsplit(['/', '+']).next().unwrap_or_default() {
            "markdown" => "md",
            "plain" | "llms" => "txt",
            "rss" | "atom" => "xml",
            "calendar" => "ics",
            other => other,
        };
        for suffix in texts(own_suffixes).chain([usual]) {
            // A theme's format usually has its own name for its files' stem, as `llms.txt` does.
            names.extend([stem.unwrap_or("index"), &format].map(|stem| format!("{stem}.{suffix}")));
        }
    }
    names
}
