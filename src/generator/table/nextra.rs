//! Nextra: Markdown in Next's `pages` or `app`, or in a `content` folder behind one dynamic page.

use super::file_routes::{
    self, AddressStyle, ContentFolder, FileLinks, FileRouting, ImportedImages, Layout,
    RelativeBase, StaticFiles, is_language_code, outline_of,
};
use super::next;
use crate::extract::markdown::{Dialect, HeadingAttributes};
use crate::generator::row::{Generator, MarkdownSupport, Purpose, Recognition};
use crate::generator::source_tree::SourceTree;

pub(super) const GENERATOR: Generator = Generator {
    name: "Nextra",
    purpose: Purpose::Theme,
    recognition: Recognition {
        shared_configs: &["next.config.*"],
        mentions: &["nextra"],
        ..Recognition::SCRIPT
    },
    markdown: MarkdownSupport::Modelled(|tree| file_routes::load(tree, &ROUTING)),
    ..Generator::USUAL
};

const ROUTING: FileRouting = FileRouting {
    dialect: Dialect {
        heading_attributes: HeadingAttributes::Id,
        docs_components: true,
        numbers_tabs_with_headings: true,
        filters_html: false,
        ..Dialect::GITHUB
    },
    theme_anchors: &["nextra-skip-nav"],
    content_folders: &[],
    partials: &["_*"],
    static_files: StaticFiles::InProject("public"),
    writes: &["/sitemap*.xml", "/robots.txt"],
    file_links: FileLinks::Stripped,
    imported_images: ImportedImages::InMarkdown,
    configure,
    ..FileRouting::USUAL
};

fn configure(tree: &SourceTree<'_>, layout: &mut Layout) {
    let app = next::read_app(tree, layout);
    // With `trailingSlash`, Next's two routers start a relative link in different folders.
    if layout.routing.address_style == AddressStyle::Folder {
        layout.routing.relative_base = RelativeBase::SourceFolder;
    }
    let outline = tree.file_of(&tree.config).map(|file| outline_of(tree, file)).unwrap_or_default();
    let shows_content = app.dynamic_pages.iter().position(|page| {
        page.catches_all_below().is_some() && tree.text(page.file).contains("importPage")
    });
    let above = shows_content.and_then(|index| app.dynamic_pages[index].catches_all_below());
    let content_route = outline.texts_of("contentDirBasePath").next().or(above);
    for root in ["", "src/"] {
        let pages = format!("{}{root}pages/", tree.folder);
        let content = format!("{}{root}content/", tree.folder);
        if tree.files_in(&pages).iter().any(|(_, file)| tree.is_markdown(*file)) {
            layout.content.push(ContentFolder::new(pages, ""));
        }
        // Before Nextra 4, `content` is a folder like any other.
        if tree.has(&content) && (content_route.is_some() || layout.content.is_empty()) {
            layout.content.push(ContentFolder::new(content, content_route.unwrap_or_default()));
        }
    }
    for (index, page) in app.dynamic_pages.iter().enumerate() {
        if Some(index) != shows_content {
            layout.add_dynamic_route(&page.route);
        }
    }
    if app.has_language_parameter || tree.config.get("i18n").is_some() {
        let default_language = tree.config.text("i18n.defaultLocale").unwrap_or("en");
        add_languages(tree, layout, default_language);
    }
    let content = layout.content.clone();
    for menu in layout.menu_files(tree, "_meta") {
        layout.add_config_paths(tree, &menu, |keys, text| {
            keys.last() == Some(&"href") && content.iter().any(|it| it.has_place_for(tree, text))
        });
    }
}

/// Nextra 2 has `setup.de.mdx`, and later versions have `de/setup.mdx`.
fn add_languages(tree: &SourceTree<'_>, layout: &mut Layout, default_language: &str) {
    layout.editions.keep_links_inside(default_language);
    layout.add_language_suffixes(tree);
    if layout.content.iter().any(|it| tree.has(&format!("{}{default_language}/", it.folder))) {
        layout.add_language_folders(tree, is_language_code);
    }
}
