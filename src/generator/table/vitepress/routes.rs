//! Where VitePress serves each file of its source folder.

use globset::{GlobBuilder, GlobSet};

use super::rewrites::PageRewrites;
use super::settings::VitePressSettings;
use crate::extract::config::ConfigNode;
use crate::generator::excuses::Excuses;
use crate::generator::host_redirects::HostRedirects;
use crate::generator::route::Route;
use crate::generator::source_path::{file_name, folder_and_stem, has_capital_name};
use crate::generator::source_tree::SourceTree;
use crate::site::FileId;

const NOT_PUBLIC: &str = "VitePress copies only the files in `public`";
const EXCLUDED: &str = "`srcExclude` names it";
const REWRITTEN: &str =
    "`rewrites` gives it another address, and VitePress does not change links to it";
const UNKNOWN_EXTENSION: &str = "VitePress takes a link with this extension for one to a page; \
    put `{target=\"_self\"}` after the link";

/// VitePress takes a link with any other extension for a link to a page.
const FILE_EXTENSIONS: &str = "3g2 3gp aac ai apng au avif bin bmp cer class conf crl css csv dll \
    doc eps epub exe gif gz ics ief jar jpe jpeg jpg js json jsonld m4a man mid midi mjs mov mp2 \
    mp3 mp4 mpe mpeg mpg mpp oga ogg ogv ogx opus otf p10 p7c p7m p7s pdf png ps qt roff rtf rtx \
    ser svg t tif tiff tr ts tsv ttf txt vtt wav weba webm webp woff woff2 xhtml xml yaml yml zip";

#[derive(Default)]
pub(super) struct VitePressRoutes {
    pub pages: Vec<FileId>,
    /// The Markdown files that `srcExclude` names.
    pub excluded: Vec<FileId>,
    pub routes: Vec<Route>,
    /// Each page under its Markdown file's name, after `rewrites`.
    pub by_file: Vec<Route>,
    /// The source folder and the public files from the root.
    pub bundled: Vec<Route>,
}

impl VitePressRoutes {
    pub(super) fn read(
        tree: &SourceTree<'_>,
        settings: &VitePressSettings,
        excuses: &mut Excuses,
    ) -> Self {
        let exclusions = exclusions(tree);
        let rewrites = PageRewrites::read(tree.config.root().at("rewrites"));
        let mut map = Self::default();
        let mut old_addresses = Vec::new();
        for (path, file) in tree.files_in(&settings.source_folder) {
            map.bundled.push(Route::at(&path, file));
            if path.contains("/.") {
                continue;
            }
            if !path.ends_with(".md") {
                map.routes.push(Route { address: path, file, left_out: Some(NOT_PUBLIC) });
                continue;
            }
            let moved = rewrites.apply(&path[1..]).map(|moved| format!("/{moved}"));
            if moved.as_ref().is_some_and(|moved| *moved != path) {
                old_addresses.push(Route {
                    address: path.clone(),
                    file,
                    left_out: Some(REWRITTEN),
                });
            }
            let left_out = exclusions.is_match(&path[1..]).then_some(EXCLUDED);
            map.excluded.extend(left_out.map(|_| file));
            // A readme in the repository's root is written for GitHub, though VitePress builds it too.
            let is_readme = settings.source_folder == "/" && path == "/README.md";
            if (left_out.is_none() || is_shown_by_script(tree, &path, file)) && !is_readme {
                map.pages.push(file);
            }
            let path = moved.unwrap_or(path);
            excuses_for_page(&path, rewrites.is_incomplete, excuses);
            map.routes.push(Route { address: html_path(&path), file, left_out });
            map.by_file.push(Route { address: path, file, left_out });
        }
        // Another page may have taken the old address, and the later of two routes is served.
        map.by_file.splice(..0, old_addresses);
        for (path, file) in tree.files_in(&settings.public_folder) {
            map.routes.push(Route::at(&path, file));
            map.bundled.push(Route::at(path, file));
        }
        excuses_for_site(tree, settings, excuses);
        map
    }

    /// The routes without the public files that a rewritten link cannot reach.
    pub(super) fn for_rewritten_links(
        &self,
        tree: &SourceTree<'_>,
        settings: &VitePressSettings,
    ) -> Vec<Route> {
        let mut routes = self.routes.clone();
        // With clean URLs the link stays as it is, and only the check for dead links objects.
        if settings.has_extra_extensions || settings.has_clean_urls && settings.ignores_dead_links {
            return routes;
        }
        for route in routes.iter_mut().filter(|route| route.left_out.is_none()) {
            let extension = route.address.rsplit('.').next().unwrap_or_default().to_lowercase();
            let is_known =
                extension == "html" || FILE_EXTENSIONS.split(' ').any(|it| it == extension);
            if !is_known && !tree.is_markdown(route.file) {
                route.left_out = Some(UNKNOWN_EXTENSION);
            }
        }
        routes
    }
}

/// Whether an excluded file is written for the site all the same, as its links from the root show.
fn is_shown_by_script(tree: &SourceTree<'_>, path: &str, file: FileId) -> bool {
    let text = tree.text(file);
    !has_capital_name(path) && (text.contains("](/") || text.contains("href=\"/"))
}

fn html_path(markdown_path: &str) -> String {
    let (folder, stem) = folder_and_stem(markdown_path);
    format!("{folder}{stem}.html")
}

fn exclusions(tree: &SourceTree<'_>) -> GlobSet {
    let patterns = tree.config.root().at("srcExclude").map_or(&[][..], ConfigNode::list_items);
    let globs = patterns.iter().filter_map(ConfigNode::as_text).flat_map(|pattern| {
        let pattern = pattern.value.trim_start_matches("./").trim_end_matches('/');
        // A folder's name excludes all that is in it.
        [pattern.to_owned(), format!("{pattern}/**")]
    });
    let globs = globs.filter_map(|it| GlobBuilder::new(&it).literal_separator(true).build().ok());
    GlobSet::new(globs).unwrap_or_default()
}

fn excuses_for_page(path: &str, may_be_moved: bool, excuses: &mut Excuses) {
    if let Some(glob) = dynamic_route(path) {
        excuses.add_pattern(&glob, format!("to pages that `{}` may make", file_name(path)));
    }
    if may_be_moved {
        excuses.add_movable_page(path, "to pages that `rewrites` may have moved");
    }
}

fn excuses_for_site(tree: &SourceTree<'_>, settings: &VitePressSettings, excuses: &mut Excuses) {
    excuses.add_root(&settings.source_folder, "/");
    excuses.add_root(&settings.public_folder, "/");
    let redirects_file = tree.file(&format!("{}_redirects", settings.public_folder));
    excuses.add_host_redirects(HostRedirects::read(tree, redirects_file));
    if tree.config.root().at("srcDir").is_some_and(ConfigNode::has_computed_part) {
        excuses.add_page_maker("the computed `srcDir`");
    }
    if tree.config.get("sitemap").is_some() || tree.config.is_computed("sitemap") {
        excuses.add_pattern("/sitemap.xml", "to the sitemap");
    }
    if settings.writes_llms_files {
        excuses.add_pattern("**/llms*.txt", "to files that a plugin writes for language models");
    }
    if tree.config.root().at("buildEnd").is_some() {
        excuses.add_pattern("**/*.{rss,atom,xml}", "to feeds that `buildEnd` may write");
    }
}

/// The addresses of a page such as `/kinds/[name].md`, as a glob. `None` for any other page.
fn dynamic_route(path: &str) -> Option<String> {
    let mut rest = path.strip_suffix(".md")?;
    let mut glob = String::new();
    while let Some((before, after)) = rest.split_once('[') {
        glob += &globset::escape(before);
        glob += "*";
        rest = after.split_once(']')?.1;
    }
    if glob.is_empty() {
        return None;
    }
    Some(match rest.strip_suffix("/index") {
        Some(folder) => format!("{{{glob}{0},{glob}{0}/index*}}", globset::escape(folder)),
        // A parameter that is the whole name may hold slashes.
        None if rest.is_empty() && glob.ends_with("/*") && glob != "/*" => glob + "*",
        None => format!("{glob}{}*", globset::escape(rest)).replace("**", "*"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parameter_matches_any_name_in_its_folder() {
        assert_eq!(dynamic_route("/kinds/[name].md").unwrap(), "/kinds/**");
        assert_eq!(dynamic_route("/[a]-[b]/x.md").unwrap(), "/*-*/x*");
        assert_eq!(dynamic_route("/[a]/index.md").unwrap(), "{/*,/*/index*}");
        assert_eq!(dynamic_route("/kinds/bean.md"), None);
    }
}
