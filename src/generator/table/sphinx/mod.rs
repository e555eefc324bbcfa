//! Sphinx with MyST, and Jupyter Book, which is built on both. A link names a file, a document or a
//! label. Documents in reStructuredText are targets, and their own links are not read.

mod excuses;
mod index;
mod links;
mod mystmd;
mod settings;
mod toc;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use self::index::{DocumentOutline, SphinxDocument, label_key, read_outlines};
use self::links::{BUILT_IN, Sphinx};
use self::settings::SphinxSettings;
use self::toc::TableOfContents;
use crate::Error;
use crate::extract::config::Config;
use crate::extract::markdown::{Dialect, Maths, Slugs};
use crate::generator::built_site::BuiltSite;
use crate::generator::renderer::Renderer;
use crate::generator::route::Route;
use crate::generator::row::{AddressKeys, Generator, MarkdownSupport, OutputFolder, Recognition};
use crate::generator::source_path::{file_name, folder_and_stem, has_capital_name};
use crate::generator::source_tree::SourceTree;
use crate::generator::unchecked;
use crate::host::{Server, Serving};
use crate::model::Format;
use crate::resolve::BaseUrl;
use crate::site::{FileId, ProjectFolder};

pub(super) const GENERATOR: Generator = Generator {
    name: "Sphinx",
    recognition: Recognition {
        configs: &["conf.py", "source/conf.py"],
        confirms: is_sphinxs,
        marks: &["_static/documentation_options.js"],
        ..Recognition::DATA
    },
    output: OutputFolder::new(
        &[],
        &["_build/html", "build/html", "_build/dirhtml", "build/dirhtml", "_build", "build"],
    ),
    address: AddressKeys::url(&["html_baseurl"]),
    markdown: MarkdownSupport::Modelled(load_sphinx),
    ..Generator::USUAL
};

pub(super) const JUPYTER_BOOK: Generator = Generator {
    name: "Jupyter Book",
    recognition: Recognition {
        shared_configs: &["_config.yml"],
        companions: &["_toc.yml"],
        inputs: &["_toc.yml"],
        ..Recognition::DATA
    },
    output: OutputFolder::new(&[], &["_build/html", "_build/dirhtml"]),
    address: AddressKeys::url(&["html.baseurl"]),
    markdown: MarkdownSupport::Modelled(load_jupyter_book),
    ..Generator::USUAL
};

/// The command `myst`, and Jupyter Book since version 2, do without Sphinx and have other rules.
pub(super) const MYSTMD: Generator = Generator {
    name: "mystmd",
    recognition: Recognition {
        shared_configs: &["myst.yml"],
        keys: &["project", "site"],
        ..Recognition::DATA
    },
    output: OutputFolder::new(&[], &["_build/html"]),
    markdown: MarkdownSupport::Modelled(mystmd::load),
    ..Generator::USUAL
};

const EXCLUDED: &str = "Sphinx excludes it";
const OUTSIDE: &str = "it is outside Sphinx's source folder";
const SUFFIXES: [&str; 3] = [".md", ".rst", ".ipynb"];

/// Applications have a `conf.py` too. Sphinx's names its settings, or has documents beside it.
fn is_sphinxs(folder: &ProjectFolder<'_>, config: &Config) -> bool {
    let text = folder.files.text(&config.path).ok().flatten().unwrap_or_default().to_lowercase();
    let signs = [
        "sphinx",
        "myst_",
        "html_theme",
        "html_baseurl",
        "master_doc",
        "root_doc",
        "exclude_patterns",
    ];
    let neighbors = ["index.rst", "index.md", "_build", "_static", "_templates"];
    signs.iter().any(|sign| text.contains(sign))
        || (text.contains("project") || text.contains("import *") || text.trim().is_empty())
            && neighbors.iter().any(|name| folder.files.exists(&config.path.with_file_name(name)))
}

fn load_sphinx(tree: &SourceTree<'_>) -> Result<Box<dyn Renderer>, Error> {
    let conf = tree.file(&format!("{}conf.py", tree.folder));
    let settings =
        SphinxSettings::from_python(&conf.map(|file| tree.text(file)).unwrap_or_default());
    let root = settings.first("root_doc").or(settings.first("master_doc")).unwrap_or("index");
    let has_markdown_root = tree.has(&format!("{}{root}.md", tree.folder));
    let has_other_parser = ["recommonmark", "m2r"].iter().any(|name| settings.has_extension(name))
        || settings.first("source_parsers").is_some();
    let is_myst =
        settings.names_myst() || has_markdown_root && !has_other_parser || !tree.has_config();
    // `sphinx-build -c` may name a folder that has the config and no documents.
    let has_documents = tree.files_in(&tree.folder).iter().any(|(path, _)| has_suffix(path));
    // A `source/conf.py` is loaded when its own folder is searched.
    if conf.is_none() && tree.has_config() || !has_documents {
        return Ok(unchecked::without_pages());
    }
    if is_myst {
        load(tree, &settings, root)
    } else if has_other_parser
        || settings.is_partly_unknown
        || settings.list("source_suffix").any(|it| it == ".md")
    {
        Ok(unchecked::load(tree, &GENERATOR, &["/"]))
    } else {
        Ok(unchecked::without_pages())
    }
}

fn load_jupyter_book(tree: &SourceTree<'_>) -> Result<Box<dyn Renderer>, Error> {
    load(tree, &SphinxSettings::from_jupyter_book(&tree.config), "index")
}

fn has_suffix(path: &str) -> bool {
    without_suffix(path) != path
}

fn without_suffix(path: &str) -> &str {
    SUFFIXES.iter().find_map(|suffix| path.strip_suffix(suffix)).unwrap_or(path)
}

fn load(
    tree: &SourceTree<'_>,
    settings: &SphinxSettings,
    root: &str,
) -> Result<Box<dyn Renderer>, Error> {
    let toc =
        TableOfContents::read(tree, settings.first("external_toc_path").unwrap_or("_toc.yml"))?;
    let mut listed_names = HashSet::from_iter([format!("/{root}")]);
    for entry in toc.iter().flat_map(|toc| &toc.documents) {
        listed_names.insert(format!("/{}", without_suffix(entry.value.trim_start_matches("./"))));
    }
    let toc_globs = glob_set(toc.iter().flat_map(|toc| &toc.globs).map(String::as_str));
    let only_listed = settings.is_on("only_build_toc_files");
    let (documents, at_source) = find_documents(tree, settings, |name| {
        !only_listed || listed_names.contains(name) || toc_globs.is_match(&name[1..])
    });
    let outlines = read_outlines(tree, &tree.folder, &documents);
    listed_names.extend(outlines.values().flat_map(|outline| outline.children.iter().cloned()));
    let listed = documents.iter().filter(|it| listed_names.contains(&it.name));
    let listed: HashSet<_> = listed.map(|it| it.file).collect();

    let all_files: Vec<_> = at_source.iter().map(|it| Route::at(&it.address, it.file)).collect();
    let has_autodoc = ["autodoc", "autoapi", "autosummary", "breathe", "numpydoc"]
        .iter()
        .any(|it| settings.has_extension(it));
    let other_projects = settings.list("intersphinx_mapping").filter(|it| !it.starts_with("http"));
    let other_projects: HashSet<_> = other_projects.map(str::to_owned).collect();
    let plain_modes = ["myst_all_links_external", "myst_gfm_only", "myst_commonmark_only"];
    Ok(Box::new(Sphinx {
        site: Arc::clone(tree.site),
        source: tree.folder.clone(),
        pages: pages(tree, settings, &documents, &outlines, &listed),
        listed,
        toc,
        sources: sources(tree, &at_source)?,
        rooted_sources: tree.serve(&at_source, Serving::Files)?,
        rooted_files: tree.serve(&all_files, Serving::Files)?,
        built: built_site(tree, settings, &documents, &at_source)?,
        label_names: tree.serve(&label_routes(&outlines), Serving::CleanUrls)?,
        labels: labels(settings, &documents, &outlines),
        other_labels: other_labels(settings, has_autodoc),
        has_objects: has_autodoc || !other_projects.is_empty(),
        other_projects,
        computed_prefixes: settings.computed_prefixes(),
        leaves_links_alone: plain_modes.iter().any(|it| settings.is_on(it)),
        converts_html_images: settings.is_partly_unknown
            || settings.list("myst_enable_extensions").any(|it| it == "html_image"),
        has_own_slugs: settings.first("myst_heading_slug_func").is_some(),
        excuses: excuses::excuses(tree, settings, &outlines),
        outlines,
        written_anchors: Default::default(),
    }))
}

/// The documents, and every file of the source folder at its path from there. `is_wanted` says
/// whether a document of this name is built, if no pattern excludes it.
fn find_documents(
    tree: &SourceTree<'_>,
    settings: &SphinxSettings,
    is_wanted: impl Fn(&str) -> bool,
) -> (Vec<SphinxDocument>, Vec<Route>) {
    let excluding = ["exclude_patterns", "html_extra_path", "html_static_path"];
    let excluded = glob_set(excluding.into_iter().flat_map(|name| settings.list(name)));
    let suffixes: Vec<_> = SUFFIXES.into_iter().chain(settings.own_suffixes()).collect();
    let mut documents = Vec::new();
    let mut at_source = Vec::new();
    for (path, file) in tree.files_in(&tree.folder) {
        let mut left_out = None;
        if let Some(name) = suffixes.iter().find_map(|suffix| path.strip_suffix(suffix)) {
            let mut folders = path.match_indices('/').skip(1).map(|(at, _)| &path[1..at]);
            if excluded.is_match(&path[1..])
                || folders.any(|it| excluded.is_match(it))
                || !is_wanted(name)
            {
                left_out = Some(EXCLUDED);
            } else {
                documents.push(SphinxDocument { name: name.to_owned(), file });
            }
        }
        at_source.push(Route { address: path, file, left_out });
    }
    (documents, at_source)
}

fn pages(
    tree: &SourceTree<'_>,
    settings: &SphinxSettings,
    documents: &[SphinxDocument],
    outlines: &HashMap<FileId, DocumentOutline>,
    listed: &HashSet<FileId>,
) -> Vec<(FileId, Dialect)> {
    let dialect = dialect(settings);
    let mut pages = Vec::new();
    for &SphinxDocument { ref name, file } in
        documents.iter().filter(|it| tree.site.format(it.file) == Format::Markdown)
    {
        // A readme that no toctree names is written for GitHub, though Sphinx builds it too.
        let is_for_github = has_capital_name(&format!("{name}.md")) || name.contains("/.");
        if listed.contains(&file) || !is_for_github {
            let is_notebook = tree.site.name(file).ends_with(b".ipynb");
            // nbsphinx reads notebooks with Pandoc, and lets their links name files as GitHub does.
            if !is_notebook || settings.has_extension("myst_nb") {
                pages.push((file, dialect));
            }
        }
    }
    for &(part, _) in outlines.values().flat_map(|outline| &outline.parts) {
        if tree.is_markdown(part)
            && !outlines.contains_key(&part)
            && !has_capital_name(&tree.site.label(part))
        {
            pages.push((part, dialect));
        }
    }
    pages
}

/// The repository, for a link that MyST turns into one to a page. Such a link to a source that is
/// no document is shown as plain text.
fn sources(tree: &SourceTree<'_>, at_source: &[Route]) -> Result<Server, Error> {
    let reasons: HashMap<_, _> = at_source.iter().map(|it| (it.file, it.left_out)).collect();
    let mut server = tree.sources(move |site, file| match reasons.get(&file) {
        Some(reason) => *reason,
        None => {
            [&b".md"[..], b".rst"].iter().any(|it| site.name(file).ends_with(it)).then_some(OUTSIDE)
        }
    })?;
    server.host.respell_paths(Box::new(|path| Some(path.strip_suffix(b"/")?.to_vec())));
    Ok(server)
}

/// In Sphinx's patterns, `**` crosses folders wherever it stands.
fn glob_set<'a>(patterns: impl Iterator<Item = &'a str>) -> GlobSet {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let stays_in_folder = !pattern.contains("**");
        let pattern = pattern.trim_start_matches("./").trim_end_matches('/').replace("**", "*");
        if let Ok(glob) = GlobBuilder::new(&pattern).literal_separator(stays_in_folder).build() {
            set.add(glob);
        }
    }
    set.build().unwrap_or_default()
}

fn dialect(settings: &SphinxSettings) -> Dialect {
    const EVERY_LEVEL: u8 = 6;
    let deepest_slug = match settings.first("myst_heading_anchors") {
        Some(depth) => depth.parse().unwrap_or(EVERY_LEVEL),
        None if settings.is_partly_unknown || !settings.names_myst() => EVERY_LEVEL,
        None => 0,
    };
    let extensions = Vec::from_iter(settings.list("myst_enable_extensions"));
    Dialect {
        slugs: Slugs::Myst { deepest_slug },
        maths: Maths::dollars_if(extensions.contains(&"dollarmath")),
        bare_urls: extensions.contains(&"linkify"),
        indented_blocks: extensions.contains(&"deflist"),
        ..Dialect::MYST
    }
}

fn labels(
    settings: &SphinxSettings,
    documents: &[SphinxDocument],
    outlines: &HashMap<FileId, DocumentOutline>,
) -> HashSet<String> {
    let mut labels = HashSet::from_iter(BUILT_IN.map(str::to_owned));
    for document in documents {
        let Some(outline) = outlines.get(&document.file) else { continue };
        labels.extend(outline.labels.iter().cloned());
        if settings.has_extension("autosectionlabel") {
            for title in &outline.titles {
                labels.extend([
                    label_key(title),
                    label_key(&format!("{}:{title}", &document.name[1..])),
                ]);
            }
        }
    }
    labels
}

fn label_routes(outlines: &HashMap<FileId, DocumentOutline>) -> Vec<Route> {
    let mut routes = Vec::new();
    for (&file, outline) in outlines {
        let plain = outline.labels.iter().filter(|label| {
            !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || "-_/".contains(c))
        });
        routes.extend(
            plain.map(|label| Route::at(format!("/{}.html", label.trim_matches('/')), file)),
        );
    }
    routes
}

fn other_labels(settings: &SphinxSettings, has_autodoc: bool) -> Option<&'static str> {
    let mut disabled = settings.list("intersphinx_disabled_reftypes");
    if settings.first("intersphinx_mapping").is_some()
        && !disabled.any(|it| matches!(it, "*" | "std:*" | "std:label"))
    {
        Some("to labels that intersphinx may find in another project")
    } else if has_autodoc
        || settings.writes_files
        || settings.is_partly_unknown
        || settings.has_extension("gallery")
    {
        Some("to labels that generated pages may have")
    } else {
        None
    }
}

fn built_site(
    tree: &SourceTree<'_>,
    settings: &SphinxSettings,
    documents: &[SphinxDocument],
    at_source: &[Route],
) -> Result<BuiltSite, Error> {
    let mut routes = Vec::new();
    for (setting, address) in [("html_static_path", "/_static"), ("html_extra_path", "")] {
        for folder in settings.list(setting).map(|folder| tree.subfolder(folder)) {
            let single = tree
                .file(folder.trim_end_matches('/'))
                .map(|file| (format!("/{}", file_name(folder.trim_end_matches('/'))), file));
            let files = tree.files_in(&folder).into_iter().chain(single);
            routes.extend(files.map(|(path, file)| Route::at([address, &path].concat(), file)));
        }
    }
    for excluded in at_source.iter().filter(|route| route.left_out.is_some()) {
        let (folder, stem) = folder_and_stem(&excluded.address);
        routes.push(Route { address: format!("{folder}{stem}.html"), ..excluded.clone() });
    }
    routes.extend(documents.iter().map(|it| Route::at(format!("{}.html", it.name), it.file)));
    let base_url = tree.base_url.map(BaseUrl::parse).transpose()?;
    let mut built = BuiltSite::new(tree, &routes, Serving::CleanUrls, base_url)?;
    built
        .also_makes(BUILT_IN.iter().flat_map(|name| [format!("/{name}"), format!("/{name}.html")]));
    built.also_makes(["/objects.inv", "/searchindex.js"]);
    // `BuiltSite` knows only plain Markdown as pages, and notebooks are documents too.
    for document in documents {
        built.show_at(document.file, format!("{}.html", document.name));
    }
    Ok(built)
}
