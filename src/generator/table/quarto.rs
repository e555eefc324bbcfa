//! Quarto: each source becomes an `.html` beside it, and a file that a page links to is copied.

use foldhash::HashSet;

use super::file_routes::{
    self, AddressStyle, AnchorExcuse, FileRouting, Layout, RelativeBase, SlugCertainty,
};
use crate::extract::config::{Config, body_start, has_front_matter};
use crate::extract::markdown::{Dialect, Slugs, Templates};
use crate::generator::row::{AddressKeys, Generator, MarkdownSupport, OutputFolder, Recognition};
use crate::generator::source_path::{folder_and_stem, has_capital_name};
use crate::generator::source_tree::SourceTree;
use crate::site::FileId;

pub(super) const GENERATOR: Generator = Generator {
    name: "Quarto",
    recognition: Recognition {
        configs: &["_quarto.yml", "_quarto.yaml"],
        signatures: &["content=\"quarto-"],
        ..Recognition::DATA
    },
    output: OutputFolder::new(&["project.output-dir"], &["_site", "_book"]),
    address: AddressKeys {
        path: &["website.site-path", "book.site-path"],
        ..AddressKeys::url(&["website.site-url", "book.site-url"])
    },
    markdown: MarkdownSupport::Modelled(|tree| file_routes::load(tree, &ROUTING)),
    ..Generator::USUAL
};

const ROUTING: FileRouting = FileRouting {
    dialect: Dialect { templates: Templates::Quarto, ..Dialect::PANDOC },
    slugs: SlugCertainty::Unconfirmed,
    theme_anchors: &[
        "title-block-header",
        "quarto-content",
        "quarto-document-content",
        "TOC",
        "refs",
        "footnotes",
    ],
    page_extensions: &["qmd", "md", "Rmd", "ipynb"],
    partials: &["_*"],
    ignored: &["README.md", "README.qmd", "README.Rmd", "node_modules/", "renv/"],
    writes: &[
        "",
        "/index.html",
        "/sitemap.xml",
        "/robots.txt",
        "/search.json",
        "/site_libs/**",
        "/**/*_files/**",
        "/**/*-preview.html",
    ],
    address_style: AddressStyle::Html,
    aliases_key: Some("aliases"),
    relative_base: RelativeBase::Repository,
    configure,
    ..FileRouting::USUAL
};

const OTHER_FORMAT: &str = "to other formats that Quarto may write a page in";
/// What a page's code, citations, listings and tabs give anchors to.
const GENERATED_ANCHORS: [&str; 12] = [
    "quarto-",
    "fn",
    "eq-",
    "fig-",
    "tbl-",
    "lst-",
    "ref-",
    "cb",
    "tabset-",
    "listing-",
    "category=",
    "cell-",
];

fn configure(tree: &SourceTree<'_>, layout: &mut Layout) {
    let config = &tree.config;
    layout.shares_anchors =
        config.text("project.type") == Some("book") || config.get("book").is_some();
    let mut listed = HashSet::default();
    config.root().for_each_text(|_, text| {
        listed.insert(format!("/{}", text.value.trim_start_matches(['.', '/'])));
    });
    // A book, or a site with a `render` list, takes only the plain Markdown that it names.
    let takes_all = !layout.shares_anchors && config.get("project.render").is_none();
    let files = tree.files_in(&tree.folder);
    let metadata = files.iter().filter(|(path, _)| path.ends_with("/_metadata.yml"));
    let filtered_folders: Vec<_> = metadata
        .filter(|(_, file)| names_filters(&tree.text(*file)))
        .map(|(path, _)| folder_and_stem(path).0)
        .collect();
    for (path, file) in &files {
        if path.ends_with(".md") && !path.contains("/_") && !listed.contains(path) {
            let is_page =
                takes_all && !has_capital_name(path) || has_front_matter(&tree.text(*file));
            layout.for_github.extend((!is_page).then_some(*file));
        } else if [".qmd", ".Rmd", ".ipynb"].iter().any(|ending| path.ends_with(ending)) {
            add_outputs(tree, layout, path, *file);
        }
        if filtered_folders.iter().any(|folder| path.starts_with(folder)) {
            layout.filtered_pages.insert(*file);
        }
    }
    if config.get("project.pre-render").is_some() {
        layout.excuses.add_page_maker("the `pre-render` script");
    }
    if config.get("quartodoc").is_some() {
        layout.excuses.add_page_maker("quartodoc");
    }
    layout.add_config_paths(tree, config, is_link);
    layout.add_host_redirects(tree);
    layout.special_link = |written| {
        // `_` holds the place of an address that a script fills in.
        let is_reference =
            written.starts_with(['`', '@']) || written.starts_with("#/") || written == "_";
        is_reference.then_some("that a filter or a script resolves")
    };
    layout.anchor_excuse = anchor_excuse;
}

/// The files that Quarto writes of a source, besides the page of the same name.
fn add_outputs(tree: &SourceTree<'_>, layout: &mut Layout, path: &str, file: FileId) {
    let (folder, stem) = folder_and_stem(path);
    for ending in ["pdf", "docx", "pptx", "epub", "xml", "ipynb"] {
        layout.excused_addresses.insert(format!("{folder}{stem}.{ending}"), OTHER_FORMAT);
    }
    if !path.ends_with(".ipynb")
        && let Some(name) = output_file(&tree.text(file))
    {
        layout.endpoints.push((format!("{folder}{}.html", name.trim_end_matches(".html")), file));
    }
}

fn names_filters(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("filters:"))
}

/// The name that a page's front matter gives to its HTML file.
fn output_file(page: &str) -> Option<String> {
    if !page.contains("output-file") {
        return None;
    }
    let front_matter = Config::from_front_matter(page).ok()?;
    let name = front_matter.text("output-file").or(front_matter.text("format.html.output-file"));
    name.map(str::to_owned)
}

/// The same lists also take titles, globs and the word `auto`.
fn is_link(keys: &[&str], text: &str) -> bool {
    const LISTS: [&str; 9] =
        ["chapters", "appendices", "part", "contents", "href", "file", "left", "right", "menu"];
    let names_source = [".qmd", ".md", ".Rmd", ".ipynb"].iter().any(|it| text.ends_with(it));
    matches!(keys, ["website" | "book", .., last] if LISTS.contains(last))
        && names_source
        && !text.contains(['*', '['])
}

fn anchor_excuse(page: &str) -> AnchorExcuse {
    let labels = page.lines().filter(|line| line.contains("| label:"));
    let labels = labels.filter_map(|line| Some(line.split(':').nth(1)?.trim().to_owned()));
    let writes_markdown =
        page.split(|c: char| !c.is_alphabetic()).any(|word| word == "asis") || names_filters(page);
    let front_matter = &page[..body_start(page)];
    let has_listing_template =
        front_matter.contains("listing:") && front_matter.contains("template:");
    // Such as `section-title-footnotes`, or the `id` of a listing.
    let in_front_matter = (front_matter.lines().filter_map(|line| line.split_once(':')))
        .filter(|(key, _)| key.contains("-title") || key.ends_with(" id"))
        .map(|(_, value)| Slugs::Github.slug(value.trim()));
    let named: HashSet<_> = labels.chain(in_front_matter).collect();
    Box::new(move |anchor| {
        let has_prefix = GENERATED_ANCHORS.iter().any(|prefix| anchor.starts_with(prefix));
        (has_prefix || writes_markdown || has_listing_template || named.contains(anchor))
            .then_some("to anchors that a page's code or filters may make")
    })
}
