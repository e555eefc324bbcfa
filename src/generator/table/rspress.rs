//! Rspress: every file in `docs` is a page, and a link stays in its page's language and version.

use super::file_routes::{
    self, AddressStyle, ContentFolder, FileLinks, FileRouting, ImportedImages, Layout,
    RelativeBase, StaticFiles, is_language_code, outline_of,
};
use crate::extract::markdown::{Dialect, HeadingAttributes};
use crate::generator::row::{AddressKeys, Generator, MarkdownSupport, OutputFolder, Recognition};
use crate::generator::source_tree::SourceTree;

pub(super) const GENERATOR: Generator = Generator {
    name: "Rspress",
    hydrates: true,
    recognition: Recognition {
        configs: &["rspress.config.*"],
        package: Some("@rspress/core"),
        inputs: &["docs"],
        ..Recognition::SCRIPT
    },
    output: OutputFolder::new(&["outDir"], &["doc_build"]),
    address: AddressKeys::origin_and_path(&[], &["base"]),
    markdown: MarkdownSupport::Modelled(|tree| file_routes::load(tree, &ROUTING)),
    ..Generator::USUAL
};

const ROUTING: FileRouting = FileRouting {
    dialect: Dialect {
        heading_attributes: HeadingAttributes::Id,
        colon_blocks: true,
        filters_html: false,
        ..Dialect::GITHUB
    },
    content_key: Some("root"),
    content_folders: &["docs", "doc", "src"],
    page_extensions: &["md", "mdx", "tsx", "jsx", "ts", "js"],
    partials: &["_[!_]*"],
    static_files: StaticFiles::InContent("public"),
    writes: &["/404", "/404.html", "/sitemap.xml", "/**/llms*.txt", "/**/rss/*.xml"],
    address_style: AddressStyle::Html,
    base_key: Some("base"),
    relative_base: RelativeBase::SourceFolder,
    file_links: FileLinks::Stripped,
    imported_images: ImportedImages::InMarkdownAndHtml,
    configure,
    ..FileRouting::USUAL
};

const PAGE_MAKERS: [&str; 3] = ["plugin-typedoc", "plugin-client-redirects", "plugin-openapi"];

fn configure(tree: &SourceTree<'_>, layout: &mut Layout) {
    let config = &tree.config;
    let values = config.values();
    let excluded = values["route"]["exclude"].as_array().into_iter().flatten();
    layout.partials.extend(excluded.filter_map(|glob| Some(glob.as_str()?.to_owned())));
    if let Some(root) = layout.content.first().map(|content| content.folder.clone()) {
        let versions = values["multiVersion"]["versions"].as_array().into_iter().flatten();
        for version in versions.filter_map(|version| version.as_str()) {
            let is_default = config.text("multiVersion.default") == Some(version);
            let edition = if is_default { String::new() } else { format!("/{version}") };
            let folder = format!("{root}{version}/");
            layout.content.push(ContentFolder { folder, route: String::new(), edition });
            layout.editions.links_stay_inside = true;
        }
    }
    let default_language = config.text("lang").unwrap_or("en");
    if layout.content.iter().any(|it| tree.has(&format!("{}{default_language}/", it.folder))) {
        layout.editions.keep_links_inside(default_language);
        layout.add_language_folders(tree, is_language_code);
    }
    let outline = tree.file_of(&tree.config).map(|file| outline_of(tree, file)).unwrap_or_default();
    for name in
        outline.imports.iter().filter(|name| PAGE_MAKERS.iter().any(|it| name.ends_with(it)))
    {
        layout.excuses.add_page_maker(&format!("`{name}`"));
    }
    // The sources of client redirects are regular expressions, which need not match the whole path.
    for from in
        outline.texts_of("from").filter_map(|it| it.trim_start_matches('^').strip_prefix('/'))
    {
        layout.redirects.add(&format!("/({from}.*)"), None);
    }
    layout.add_host_redirects(tree);
}
