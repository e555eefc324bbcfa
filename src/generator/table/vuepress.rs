//! VuePress: `a/b.md` is `a/b.html`, `README.md` is an index, and only `.vuepress/public` is copied.

use super::file_routes::{
    self, AddressStyle, FileLinks, FileRouting, ImportedImages, Layout, RelativeBase,
    SlugCertainty, StaticFiles, outline_of,
};
use crate::extract::markdown::Dialect;
use crate::generator::row::{
    AddressKeys, Generator, MarkdownSupport, Marker, OutputFolder, Recognition,
};
use crate::generator::source_path::has_capital_name;
use crate::generator::source_tree::SourceTree;

pub(super) const GENERATOR: Generator = Generator {
    name: "VuePress",
    hydrates: true,
    recognition: Recognition {
        configs: &[".vuepress/config.*"],
        markers: &[Marker::named(".vuepress")],
        ..Recognition::SCRIPT
    },
    output: OutputFolder::new(&["dest"], &[".vuepress/dist"]),
    address: AddressKeys::origin_and_path(&[], &["base"]),
    markdown: MarkdownSupport::Modelled(|tree| file_routes::load(tree, &ROUTING)),
    ..Generator::USUAL
};

const ROUTING: FileRouting = FileRouting {
    dialect: Dialect::VITEPRESS,
    // The rule changed between versions, and a config may replace it.
    slugs: SlugCertainty::Unconfirmed,
    page_extensions: &["md", "vue"],
    index_names: &["README", "index"],
    partials: &["*.snippet.md"],
    ignored: &["node_modules/"],
    static_files: StaticFiles::InProject(".vuepress/public"),
    writes: &["/404.html", "/sitemap.xml", "/{rss,atom,feed}.{xml,json,atom}", "/llms*.txt"],
    address_style: AddressStyle::Html,
    route_key: Some("permalink"),
    aliases_key: Some("redirectFrom"),
    base_key: Some("base"),
    relative_base: RelativeBase::SourceFolder,
    file_links: FileLinks::Stripped,
    imported_images: ImportedImages::InMarkdownAndHtml,
    configure,
    ..FileRouting::USUAL
};

/// Words in the names of themes and plugins that make lists of posts, tags or folders.
const PAGE_MAKERS: [&str; 7] = ["blog", "hope", "reco", "plume", "vdoing", "catalog", "redirect"];

fn configure(tree: &SourceTree<'_>, layout: &mut Layout) {
    let config = &tree.config;
    let scripts = tree.files_in(&format!("{}.vuepress/", tree.folder)).into_iter();
    let scripts =
        scripts.filter(|(path, _)| path.starts_with("/config.") || path.starts_with("/theme."));
    for outline in scripts.map(|(_, file)| outline_of(tree, file)) {
        let mut names = outline.imports.iter().map(|it| &**it).chain(outline.texts_of("theme"));
        if let Some(name) = names.find(|name| PAGE_MAKERS.iter().any(|it| name.contains(it))) {
            layout.excuses.add_page_maker(&format!("`{name}`"));
        }
    }
    if ["permalink", "permalinkPattern", "additionalPages"]
        .iter()
        .any(|it| config.get(it).is_some())
    {
        layout.excuses.add_page_maker("the config");
    }
    // Such as `CONTRIBUTING.md`, where the whole repository is the site.
    for (path, file) in tree.files_in(&tree.folder).into_iter().filter(|_| tree.folder == "/") {
        if path.rfind('/') == Some(0) && has_capital_name(&path) && path != "/README.md" {
            layout.for_github.insert(file);
        }
    }
    layout.add_host_redirects(tree);
    let content = layout.content.clone();
    layout.add_config_paths(tree, config, |keys, text| {
        is_menu_entry(keys) && content.iter().any(|it| it.has_place_for(tree, text))
    });
}

fn is_menu_entry(keys: &[&str]) -> bool {
    const MENUS: [&str; 3] = ["nav", "navbar", "sidebar"];
    keys.iter().any(|key| MENUS.contains(key))
        && keys.last().is_some_and(|key| MENUS.contains(key) || ["link", "children"].contains(key))
}
