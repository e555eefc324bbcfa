//! MkDocs: a Markdown link to a source file is rewritten, and every other link is left as it is.

use foldhash::HashMap;
use ignore::gitignore::GitignoreBuilder;
use serde_json::Value;

use crate::Error;
use crate::extract::markdown::{Dialect, Form, HeadingAttributes, Maths, Slugs, Templates};
use crate::generator::built_site::BuiltSite;
use crate::generator::doubts::{Doubts, OWN_ANCHORS, PLUGIN_PAGES};
use crate::generator::excuses::Excuses;
use crate::generator::link::MarkdownLink;
use crate::generator::renderer::Renderer;
use crate::generator::route::Route;
use crate::generator::row::{AddressKeys, Generator, MarkdownSupport, OutputFolder, Recognition};
use crate::generator::source_path::folder_and_stem;
use crate::generator::source_tree::{SourceTree, plugins};
use crate::generator::start::{FragmentCheck, Start};
use crate::host::Server;
use crate::host::Serving;
use crate::model::Problem;
use crate::site::FileId;

pub(super) const GENERATOR: Generator = Generator {
    name: "MkDocs",
    recognition: Recognition {
        configs: &["mkdocs.yml", "mkdocs.yaml"],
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

const EXCLUDED: &str = "MkDocs excludes it";
const SHADOWED: &str = "MkDocs leaves out a README.md that has an index.md beside it";
const OUTSIDE: &str = "it is outside MkDocs' docs_dir";
const MADE: [&str; 6] = [
    "/404.html",
    "/sitemap.xml*",
    "/search.html",
    "/search/search_index.json",
    "/objects.inv",
    "/assets/images/favicon.png",
];
/// Plugins that add no page, file or anchor of their own, or whose additions are known here.
const HARMLESS: &str = "search minify glightbox social privacy optimize offline meta info typeset \
    awesome-pages awesome-nav section-index literate-nav mermaid2 htmlproofer open-in-new-tab mike \
    redirects macros include-markdown table-reader markdownextradata autorefs mkdocstrings markdown-exec";
/// Plugins that add pages at addresses of their own.
const ROUTING: &str = "blog tags rss print-site llmstxt";

struct MkDocs {
    pages: Vec<FileId>,
    dialect: Dialect,
    sources: Server,
    /// With `absolute_links: relative_to_docs`, the sources from the root of `docs_dir`.
    rooted: Option<Server>,
    /// Each page as if its source were a folder, since MkDocs drops the slash in `page.md/#part`.
    slashed: Server,
    built: BuiltSite,
    doubts: Doubts,
    excuses: Excuses,
}

fn load(tree: &SourceTree<'_>) -> Result<Box<dyn Renderer>, Error> {
    let (source, config) = (tree.source_folder("docs_dir", "docs"), &tree.config);
    let mut excuses = Excuses::default();
    excuses.add_root(&source, "/");
    let has_folder_urls = config.flag("use_directory_urls") != Some(false);
    let address = |path: &str| match folder_and_stem(path) {
        (folder, "index" | "README") => format!("{folder}index.html"),
        (folder, stem) if has_folder_urls => format!("{folder}{stem}/index.html"),
        (folder, stem) => format!("{folder}{stem}.html"),
    };
    let mut exclusions = GitignoreBuilder::new("/");
    let patterns = ["exclude_docs", "draft_docs"].map(|key| config.text(key).unwrap_or_default());
    for line in [".*", "/templates/"].into_iter().chain(patterns.iter().flat_map(|it| it.lines())) {
        let pattern = line.split(" #").next().unwrap_or(line).trim();
        exclusions.add_line(None, pattern).map_err(|cause| Error::in_file(&config.path, cause))?;
    }
    let exclusions = exclusions.build().map_err(|cause| Error::in_file(&config.path, cause))?;

    let (mut at_source, mut routes) = (Vec::new(), Vec::new());
    for (path, file) in tree.files_in(&source) {
        let index =
            path.strip_suffix("/README.md").map(|folder| format!("{source}{folder}/index.md"));
        let left_out = match index {
            _ if exclusions.matched_path_or_any_parents(&path[1..], false).is_ignore() => {
                Some(EXCLUDED)
            }
            Some(index) if tree.has(&index) => Some(SHADOWED),
            _ => None,
        };
        if left_out != Some(SHADOWED) {
            let address = if tree.is_markdown(file) { address(&path) } else { path.clone() };
            routes.push(Route { address, file, left_out });
        }
        at_source.push(Route { address: path, file, left_out });
    }
    let theme =
        config.text("theme.custom_dir").map(|folder| tree.files_in(&tree.subfolder(folder)));
    routes.splice(..0, theme.into_iter().flatten().map(|(path, file)| Route::at(path, file)));

    let base_url = tree.address("site_url")?;
    let mut doubts = doubts(tree, &source);
    doubts.prefix_is_unknown = base_url.is_none();
    let mut built = BuiltSite::new(tree, &routes, Serving::Files, base_url)?;
    built.also_makes(MADE);
    for (_, options) in plugins(&config.values()["plugins"]) {
        let pages = plugins(&options["redirect_maps"])
            .into_iter()
            .map(|(from, _)| address(&format!("/{from}")));
        built.also_makes(pages.flat_map(|page| [page.replace("/index.html", ""), page]));
    }

    let absolute_links =
        config.text("validation.links.absolute_links").or(config.text("validation.absolute_links"));
    let rooted = (absolute_links == Some("relative_to_docs"))
        .then(|| tree.serve(&at_source, Serving::Files));
    let pages = at_source.iter().map(|it| it.file).filter(|&file| built.has_page(file)).collect();
    let slashed = at_source.iter().filter(|it| tree.is_markdown(it.file)).map(|it| Route {
        address: format!("{}{}/index.html", source.trim_end_matches('/'), it.address),
        file: it.file,
        left_out: it.left_out,
    });
    let slashed = tree.serve(&Vec::from_iter(slashed), Serving::Files)?;
    let reasons: HashMap<_, _> = at_source.iter().map(|it| (it.file, it.left_out)).collect();
    let sources = tree.sources(move |_, file| *reasons.get(&file).unwrap_or(&Some(OUTSIDE)))?;
    let mut dialect = dialect(config.values());
    dialect.resolves_references |= doubts.files.is_some();
    Ok(Box::new(MkDocs {
        pages,
        dialect,
        sources,
        slashed,
        rooted: rooted.transpose()?,
        built,
        doubts,
        excuses,
    }))
}

fn dialect(config: &Value) -> Dialect {
    let (extensions, plugins) =
        (plugins(&config["markdown_extensions"]), plugins(&config["plugins"]));
    let has = |wanted: &[&str]| {
        let mut names =
            extensions.iter().chain(&plugins).filter_map(|(name, _)| name.rsplit('.').next());
        !config["INHERIT"].is_null() || names.any(|name| wanted.contains(&name))
    };
    let has_attributes = has(&["attr_list", "extra"]);
    let has_templates = has(&["macros", "include-markdown", "table-reader", "markdownextradata"]);
    Dialect {
        heading_attributes: if has_attributes {
            HeadingAttributes::Any
        } else {
            HeadingAttributes::None
        },
        slugs: slugs(config).unwrap_or(Slugs::Python),
        attribute_lists: has_attributes,
        maths: Maths::dollars_if(has(&["arithmatex", "mdx_math", "markdown_katex"])),
        tab_anchors: extensions
            .iter()
            .any(|(name, options)| name.ends_with("tabbed") && !options["slugify"].is_null()),
        emoji_codes: has(&["emoji"]),
        resolves_references: has(&["autorefs", "mkdocstrings"])
            || extensions.iter().any(|(_, options)| !options["auto_append"].is_null()),
        bare_urls: has(&["magiclink"]),
        indented_blocks: has(&["admonition", "details", "tabbed", "def_list", "extra"]),
        templates: if has_templates { Templates::Braces } else { Templates::None },
        ..Dialect::MKDOCS
    }
}

/// How `toc` makes anchors. `None` if the config gives it a function that is not known here.
fn slugs(config: &Value) -> Option<Slugs> {
    let extensions = plugins(&config["markdown_extensions"]);
    let toc = extensions.iter().find(|(name, _)| name.ends_with("toc"));
    let Some((_, options)) = toc else { return Some(Slugs::Python) };
    if options["separator"].as_str().is_some_and(|separator| separator != "-") {
        return None;
    }
    if options["slugify"].is_null() {
        return Some(Slugs::Python);
    }
    let function = &options["slugify"]["..."];
    let arguments = &function["value"]["kwds"];
    if arguments.as_object().is_some_and(|arguments| arguments.keys().any(|name| name != "case")) {
        return None;
    }
    match (function["tag"].as_str()?.rsplit(':').next()?, arguments["case"].as_str()) {
        ("markdown.extensions.toc.slugify", _) => Some(Slugs::Python),
        ("markdown.extensions.toc.slugify_unicode", _) => Some(Slugs::PythonUnicode),
        ("pymdownx.slugs.uslugify", _) | ("pymdownx.slugs.slugify", Some("lower")) => {
            Some(Slugs::Pymdownx { lower_case: true })
        }
        ("pymdownx.slugs.uslugify_cased", _) | ("pymdownx.slugs.slugify", None | Some("none")) => {
            Some(Slugs::Pymdownx { lower_case: false })
        }
        _ => None,
    }
}

fn doubts(tree: &SourceTree<'_>, source: &str) -> Doubts {
    let (config, mut doubts) = (tree.config.values(), Doubts::default());
    if !config["INHERIT"].is_null() || !config["hooks"].is_null() || tree.has_submodule_in(source) {
        doubts.add_unknown_plugin();
    }
    for (name, _) in plugins(&config["plugins"]) {
        let name = name.trim_start_matches("material/");
        let is_in = |list: &str| list.split(' ').any(|known| known == name);

        if is_in(ROUTING) {
            doubts.routes = Some(PLUGIN_PAGES);
        } else if !is_in(HARMLESS) && !name.starts_with("git-") {
            doubts.add_unknown_plugin();
        }
    }
    if slugs(config).is_none() {
        doubts.anchors = Some(OWN_ANCHORS);
    }
    doubts
}

impl Renderer for MkDocs {
    fn pages(&self) -> Vec<(FileId, Dialect)> {
        self.pages.iter().map(|&file| (file, self.dialect)).collect()
    }

    fn routes(&self) -> &[Route] {
        self.built.routes()
    }

    fn start<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        let address = link.page_path();
        let works_as_written = || {
            self.built
                .target(link)
                .is_some_and(|it| self.built.server.serves(&it) || self.built.makes(&it))
        };
        let names_file =
            link.form == Form::Markdown && (link.names_markdown() || link.names_asset());
        let has_idle_slash = link.form == Form::Markdown
            && link.href.path.ends_with(".md/")
            && !link.has_no_local_path()
            && !link.is_absolute();
        let start = match &self.rooted {
            _ if has_idle_slash => Start::on(&self.slashed, address),
            _ if !names_file => self.built.start(link),
            Some(rooted) if link.is_absolute() && !works_as_written() => Start::on(rooted, "/"),
            _ if link.is_absolute() => self.built.start(link),
            _ if link.target(&address).is_some_and(|it| self.sources.serves(&it)) => {
                Start::on(&self.sources, address)
            }
            _ if works_as_written() => self.built.start(link),
            _ => Start::on(&self.sources, address),
        };
        // Tabs, lines of code and Material's own parts have such ids.
        if link.href.fragment.starts_with("#__") && !link.href.fragment.ends_with("__") {
            start.checking(FragmentCheck::None)
        } else {
            start
        }
    }

    fn excuses(&self) -> &Excuses {
        &self.excuses
    }

    fn doubt(&self, problem: &Problem) -> Option<&'static str> {
        self.doubts.about(problem)
    }
}
