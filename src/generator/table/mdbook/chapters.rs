//! Which files of a book become pages, and where.

use foldhash::{HashMap, HashSet};

use crate::extract::Parser;
use crate::extract::markdown::{self, Dialect};
use crate::generator::route::Route;
use crate::generator::source_path::{folder_and_stem, join};
use crate::generator::source_tree::SourceTree;
use crate::model::decode_path;
use crate::site::FileId;

const NOT_LISTED: &str = "mdBook builds only the chapters in SUMMARY.md";
const RENAMED: &str = "mdBook builds it as index.html, so link to index.md in its place";
const FRONT_PAGE: &str = "/index.html";

pub(super) struct Chapters {
    pub routes: Vec<Route>,
    /// Each Markdown file, with the reason why a link to it by its own name leads nowhere.
    pub markdown_files: HashMap<FileId, Option<&'static str>>,
}

impl Chapters {
    /// Without a `summary`, something lists the chapters before the build, and every file is one.
    pub(super) fn read(tree: &SourceTree<'_>, source: &str, summary: Option<FileId>) -> Self {
        let in_order = summary.map_or(Vec::new(), |summary| listed_in(tree, source, summary));
        let listed = HashSet::from_iter(in_order.iter().copied());
        let renames_readmes = tree.config.flag("build.use-default-preprocessors") != Some(false)
            || tree.config.get("preprocessor.index").is_some();

        let mut routes = Vec::new();
        let mut markdown_files = HashMap::default();
        for (path, file) in tree.files_in(source) {
            if !path.ends_with(".md") {
                routes.push(Route::at(path, file));
                continue;
            }
            let (folder, stem) = folder_and_stem(&path);
            let is_chapter = summary.is_none() || listed.contains(&file);
            let left_out = (!is_chapter).then_some(NOT_LISTED);
            let is_renamed = renames_readmes && is_chapter && stem.eq_ignore_ascii_case("readme");
            let address = format!("{folder}{}.html", if is_renamed { "index" } else { stem });
            if is_chapter || address != FRONT_PAGE {
                routes.push(Route { address, file, left_out });
            }
            markdown_files.insert(file, left_out.or(is_renamed.then_some(RENAMED)));
        }
        // The first chapter is also the front page.
        if let Some(&first) = in_order.first()
            && routes.iter().all(|route| route.address != FRONT_PAGE)
        {
            routes.insert(0, Route::at(FRONT_PAGE, first));
        }
        Self { routes, markdown_files }
    }

    /// Each index page as `index.md`, which mdBook turns into a link to `index.html`.
    pub(super) fn indexes(&self) -> Vec<Route> {
        let built = self.routes.iter().filter(|route| route.left_out.is_none());
        let indexes = built.filter_map(|route| {
            let folder = route.address.strip_suffix("/index.html")?;
            Some(Route::at(format!("{folder}/index.md"), route.file))
        });
        indexes.collect()
    }
}

fn listed_in(tree: &SourceTree<'_>, source: &str, summary: FileId) -> Vec<FileId> {
    let text = tree.text(summary);
    let links =
        markdown::parse(&text, &Dialect::MDBOOK, Parser::Auto).unwrap_or_default().found.links;
    let paths = links.iter().filter_map(|link| join(source.as_bytes(), &decode_path(&link.href)));
    paths.filter_map(|path| tree.site.find(&path)?.file()).collect()
}
