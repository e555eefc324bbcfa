//! Fumadocs: `source.config.ts` names folders of pages, and a `loader` gives each its address.

use super::file_routes::{
    self, ContentFolder, FileRouting, ImportedImages, Layout, StaticFiles, is_language_code,
    outline_of,
};
use super::next::{self, NextApp};
use crate::extract::config::{ConfigText, PropertyValue, ScriptOutline, ScriptVariable};
use crate::extract::markdown::{Dialect, HeadingAttributes};
use crate::generator::row::{Generator, MarkdownSupport, Purpose, Recognition};
use crate::generator::source_path::{file_name, folder_and_stem};
use crate::generator::source_tree::SourceTree;

pub(super) const GENERATOR: Generator = Generator {
    name: "Fumadocs",
    purpose: Purpose::Theme,
    recognition: Recognition {
        shared_configs: &["source.config.*"],
        mentions: &["fumadocs"],
        package: Some("fumadocs-mdx"),
        ..Recognition::SCRIPT
    },
    markdown: MarkdownSupport::Modelled(|tree| file_routes::load(tree, &ROUTING)),
    ..Generator::USUAL
};

const ROUTING: FileRouting = FileRouting {
    dialect: Dialect {
        heading_attributes: HeadingAttributes::Id,
        docs_components: true,
        colon_blocks: true,
        filters_html: false,
        ..Dialect::GITHUB
    },
    content_folders: &[],
    static_files: StaticFiles::InProject("public"),
    writes: &["/sitemap*.xml", "/robots.txt"],
    route_of: without_groups,
    imported_images: ImportedImages::InMarkdown,
    configure,
    ..FileRouting::USUAL
};

const USUAL_FOLDER: &str = "content/docs";
/// Scripts deeper than this in the project are not searched for a loader.
const DEEPEST_SCRIPT: usize = 4;

/// A folder such as `(guides)` only groups pages.
fn without_groups(path: &str) -> String {
    let names = path.split('/').filter(|name| !(name.starts_with('(') && name.ends_with(')')));
    names.collect::<Vec<_>>().join("/")
}

fn configure(tree: &SourceTree<'_>, layout: &mut Layout) {
    let app = next::read_app(tree, layout);
    let scripts = setup_scripts(tree);
    let variables: Vec<_> = scripts.iter().flat_map(|script| &script.variables).collect();
    let loaders: Vec<_> = variables
        .iter()
        .filter(|it| it.uses("loader") && it.property("baseUrl").is_some())
        .collect();
    let collections: Vec<_> = variables
        .iter()
        .filter(|it| it.uses("defineDocs") || it.uses("defineCollections"))
        .collect();
    for collection in &collections {
        let folder = match collection.property("dir") {
            None => Some(USUAL_FOLDER),
            dir => text_of(dir, &variables),
        };
        let loader = loaders.iter().find(|loader| is_made_from(loader, collection, &variables));
        let loader = loader.or(loaders.first().filter(|_| collections.len() == 1));
        // An import may rename the collection, and `content/blog` is then the one at `/blog`.
        let loader = loader.or_else(|| {
            let name = file_name(folder?.trim_end_matches('/'));
            loaders
                .iter()
                .find(|it| text_of(it.property("baseUrl"), &variables).map(file_name) == Some(name))
        });
        let route = match loader {
            // A loader with a function of its own for addresses may put a page anywhere.
            Some(loader) if loader.property("url").or(loader.property("slugs")).is_some() => None,
            Some(loader) => {
                text_of(loader.property("baseUrl"), &variables).or(only_catch_all(&app))
            }
            None if collections.len() == 1 => only_catch_all(&app),
            None => None,
        };
        if let Some((folder, route)) = folder.zip(route) {
            let content = ContentFolder::new(tree.subfolder(folder), route);
            if tree.has(&content.folder)
                && layout.content.iter().all(|it| it.folder != content.folder)
            {
                layout.content.push(content);
            }
        }
    }
    // The page of Next that shows a collection is the proof of its address.
    if !app.dynamic_pages.is_empty() {
        layout.content.retain(|content| {
            app.dynamic_pages.iter().any(|page| {
                page.is_directly_below(&content.route)
                    || page.catches_all_below().is_some_and(|it| content.route.starts_with(it))
            })
        });
    }
    for page in &app.dynamic_pages {
        if !layout.content.iter().any(|content| page.is_directly_below(&content.route)) {
            layout.add_dynamic_route(&page.route);
        }
    }
    if app.dynamic_pages.is_empty() {
        layout.excuses.add_page_maker("the framework that Fumadocs runs in");
    }
    if scripts.iter().any(|it| it.imports.iter().any(|name| name.starts_with("fumadocs-openapi"))) {
        layout.excuses.add_page_maker("`fumadocs-openapi`");
    }
    if app.has_language_parameter || loaders.iter().any(|it| it.property("i18n").is_some()) {
        add_languages(tree, layout, &scripts);
    }
    add_menus(tree, layout);
}

/// An entry of `pages` such as `[Setup](/docs/setup)` is a link. One that names no file is left
/// out of the menu, so no visitor meets it.
fn add_menus(tree: &SourceTree<'_>, layout: &mut Layout) {
    for menu in layout.menu_files(tree, "meta") {
        layout.add_config_paths(tree, &menu, |keys, text| keys == ["pages"] && text.contains("]("));
    }
    let content = &layout.content;
    layout.config_paths.retain_mut(|path| {
        keep_destination(&mut path.text).is_some()
            && content.iter().any(|it| it.has_place_for(tree, &path.text.value))
    });
}

/// `None` if the entry is written with escapes, so that the destination's place is not known.
fn keep_destination(entry: &mut ConfigText) -> Option<()> {
    let span = &mut entry.literal.as_mut().filter(|it| it.span.len() == entry.value.len())?.span;
    let (label, destination) = entry.value.strip_suffix(')')?.rsplit_once("](")?;
    *span = span.start + label.len() + "](".len()..span.end - 1;
    entry.value = destination.to_owned();
    Some(())
}

/// Whether the loader uses the collection, or a variable that does.
fn is_made_from(
    loader: &ScriptVariable,
    collection: &ScriptVariable,
    variables: &[&ScriptVariable],
) -> bool {
    let between = variables.iter().filter(|it| collection.names.iter().any(|name| it.uses(name)));
    let mut names = collection.names.iter().chain(between.flat_map(|it| &it.names));
    names.any(|name| loader.uses(name))
}

/// The scripts in which projects usually define collections, loaders, languages and their constants.
fn setup_scripts(tree: &SourceTree<'_>) -> Vec<ScriptOutline> {
    let files = tree.files_in(&tree.folder).into_iter().filter(|(path, _)| {
        let (folder, stem) = folder_and_stem(path);
        let is_script = [".ts", ".tsx", ".js", ".mjs", ".mts"].iter().any(|it| path.ends_with(it));
        let is_named = stem.starts_with("source")
            || folder.ends_with("/source/")
            || ["i18n", "shared", "constants", "openapi", "loader", "docs"].contains(&stem);
        is_script
            && is_named
            && folder.matches('/').count() <= DEEPEST_SCRIPT
            && !is_in_inner_package(tree, folder)
    });
    files.map(|(_, file)| outline_of(tree, file)).collect()
}

fn is_in_inner_package(tree: &SourceTree<'_>, folder: &str) -> bool {
    let mut ends = folder.match_indices('/').skip(1).map(|(at, _)| at);
    ends.any(|end| tree.has(&format!("{}{}/package.json", tree.folder, &folder[1..end])))
}

fn text_of<'a>(
    value: Option<&'a PropertyValue>,
    variables: &[&'a ScriptVariable],
) -> Option<&'a str> {
    match value? {
        PropertyValue::Text(text) => Some(text),
        PropertyValue::Variable(name) => {
            variables.iter().find(|it| it.names.contains(name))?.text.as_deref()
        }
        PropertyValue::Other => None,
    }
}

fn only_catch_all(app: &NextApp) -> Option<&str> {
    let mut routes = app.dynamic_pages.iter().filter_map(|page| page.catches_all_below());
    routes.next().filter(|_| routes.next().is_none())
}

/// A translation is `setup.de.mdx`, or with `parser: 'dir'` it is `de/setup.mdx`.
fn add_languages(tree: &SourceTree<'_>, layout: &mut Layout, scripts: &[ScriptOutline]) {
    let default_language = scripts.iter().find_map(|it| it.texts_of("defaultLanguage").next());
    layout.editions.keep_links_inside(default_language.unwrap_or("en"));
    if scripts.iter().any(|script| script.texts_of("parser").any(|parser| parser == "dir")) {
        return layout.add_language_folders(tree, is_language_code);
    }
    layout.add_language_suffixes(tree);
}
