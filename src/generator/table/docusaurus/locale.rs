//! The site that Docusaurus builds for one locale. A page with no translation is built from its
//! original.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::content::{DocusaurusPage, PluginFolder};
use super::redirects::ClientRedirects;
use crate::Error;
use crate::extract::config::ConfigNode;
use crate::generator::built_site::BuiltSite;
use crate::generator::excuses::Excuses;
use crate::generator::host_redirects::HostRedirects;
use crate::generator::route::Route;
use crate::generator::source_tree::SourceTree;
use crate::host::{Server, Serving};
use crate::resolve::BaseUrl;
use crate::site::FileId;

const OF_ANOTHER_PLUGIN: &str = "Docusaurus follows a link to a Markdown file only within one \
    plugin and one language, so link to the page's route";
const MADE_FOR_EVERY_SITE: [&str; 4] = ["/404.html", "/sitemap.xml", "/search", "/opensearch.xml"];

pub(super) struct LocaleSite {
    /// Empty for the default locale, and else such as `/fr`.
    pub prefix: String,
    pub built: BuiltSite,
    /// Its part of the route map, with the prefix.
    pub routes: Vec<Route>,
    /// The files that are written in this locale, each with the index of its content folder and
    /// whether it is MDX.
    pub markdown_files: Vec<(FileId, usize, bool)>,
    /// One for each content folder.
    pub scopes: Vec<FileScope>,
}

/// The Markdown files that the pages of one content folder can link to by name.
pub(super) struct FileScope {
    /// The folder of translations, if there is one, and then the folder of originals.
    pub roots: Vec<String>,
    /// The repository, where only the plugin's own pages are served.
    pub sources: Server,
    /// The folder's files from the root.
    pub rooted: Server,
}

/// What the sites of all locales are made from.
pub(super) struct SiteParts<'a> {
    tree: &'a SourceTree<'a>,
    folders: &'a [PluginFolder<'a>],
    redirects: &'a ClientRedirects,
    static_files: Vec<Route>,
    base_url: Option<BaseUrl>,
}

impl<'a> SiteParts<'a> {
    pub(super) fn new(
        tree: &'a SourceTree<'a>,
        folders: &'a [PluginFolder<'a>],
        redirects: &'a ClientRedirects,
        excuses: &mut Excuses,
    ) -> Result<Self, Error> {
        let option = tree.config.root().at("staticDirectories");
        let mut names = Vec::new();
        if option.is_none_or(ConfigNode::has_computed_part) {
            names.push("static");
        }
        option.into_iter().for_each(|list| list.for_each_text(|_, name| names.push(&name.value)));
        let mut static_files = Vec::new();
        for folder in names.into_iter().map(|name| tree.subfolder(name)) {
            excuses.add_root(&folder, "/");
            static_files.extend(
                tree.files_in(&folder).into_iter().map(|(path, file)| Route::at(path, file)),
            );
        }
        let redirects_file = static_files.iter().find(|route| route.address == "/_redirects");
        excuses.add_host_redirects(HostRedirects::read(tree, redirects_file.map(|it| it.file)));
        let base_url = tree.address("baseUrl")?;
        if base_url.is_none() && tree.config.is_computed("baseUrl") {
            excuses.has_unknown_prefix = true;
        }
        Ok(Self { tree, folders, redirects, static_files, base_url })
    }

    /// The default locale, and each other that has translations in the repository.
    pub(super) fn build_locales(&self, excuses: &mut Excuses) -> Result<Vec<LocaleSite>, Error> {
        let config = &self.tree.config;
        let default = config.text("i18n.defaultLocale").unwrap_or("en");
        let mut sites = vec![self.build(default, String::new())?];
        for name in self.locale_names().iter().filter(|&name| name != default) {
            let files = self.tree.files_in(&self.locale_folder(name));
            if files.iter().any(|&(_, file)| self.tree.is_markdown(file)) {
                sites.push(self.build(name, format!("/{name}"))?);
            } else {
                let glob = format!("{{/{0},/{0}/**}}", globset::escape(name));
                excuses.add_pattern(&glob, "to a language whose pages are not in the repository");
            }
        }
        Ok(sites)
    }

    /// Where the config computes the list, the folders of translations show it.
    fn locale_names(&self) -> BTreeSet<String> {
        let config = &self.tree.config;
        let list = config.root().at("i18n.locales");
        let listed =
            list.into_iter().flat_map(ConfigNode::list_items).filter_map(ConfigNode::as_text);
        let mut names = BTreeSet::from_iter(listed.map(|name| name.value.clone()));
        if config.is_computed("i18n.locales") || list.is_some_and(ConfigNode::has_computed_part) {
            let files = self.tree.files_in(&self.locale_folder(""));
            let folders = files.iter().filter_map(|(path, _)| Some(path[1..].split_once('/')?.0));
            names.extend(folders.map(str::to_owned));
            let configured = config.root().at("i18n.localeConfigs").and_then(ConfigNode::as_table);
            names.extend(
                configured
                    .into_iter()
                    .flat_map(|it| it.entries())
                    .map(|(name, _)| name.value.clone()),
            );
        }
        names
    }

    fn locale_folder(&self, name: &str) -> String {
        let config = &self.tree.config;
        let own_name = config.text(&format!("i18n.localeConfigs.{name}.path")).unwrap_or(name);
        self.tree.subfolder(&format!("{}/{own_name}", config.text("i18n.path").unwrap_or("i18n")))
    }

    fn build(&self, name: &str, prefix: String) -> Result<LocaleSite, Error> {
        let locale_folder = self.locale_folder(name);
        let mut markdown_files = Vec::new();
        let mut contents = Vec::new();
        for (index, folder) in self.folders.iter().enumerate() {
            let translations =
                folder.read_files(self.tree, &folder.translations_in(&locale_folder));
            let originals = folder.files.iter().filter(|_| prefix.is_empty());
            let own = originals.chain(&translations).filter(|it| self.tree.is_markdown(it.file));
            markdown_files.extend(own.map(|it| (it.file, index, it.is_mdx)));
            contents.push(with_translations(&folder.files, translations));
        }
        let (built, mut routes) = self.serve(&contents, &prefix)?;
        for route in &mut routes {
            route.address.insert_str(0, &prefix);
        }
        let scopes =
            (0..self.folders.len()).map(|index| self.scope(index, &contents, &locale_folder));
        let scopes = scopes.collect::<Result<_, _>>()?;
        Ok(LocaleSite { prefix, built, routes, markdown_files, scopes })
    }

    /// The built site, and the routes of its own files. `contents` has the files of each folder.
    fn serve(
        &self,
        contents: &[Vec<DocusaurusPage>],
        prefix: &str,
    ) -> Result<(BuiltSite, Vec<Route>), Error> {
        let trailing_slash = self.tree.config.flag("trailingSlash");
        let mut routes = self.static_files.clone();
        // Further addresses of a page. Any real route takes their place.
        let mut aliases = Vec::new();
        let mut pages = HashMap::default();
        let mut shown = Vec::new();
        let mut made = MADE_FOR_EVERY_SITE.map(str::to_owned).to_vec();
        for (folder, files) in self.folders.iter().zip(contents) {
            for (rank, base) in folder.bases.iter().enumerate() {
                made.extend(folder.lists().iter().map(|list| format!("{base}{list}")));
                for page in files.iter().filter(|it| it.left_out.is_none()) {
                    let route = format!("{base}{}", page.slug);
                    let bare = route.trim_end_matches('/');
                    let list = if rank == 0 { &mut routes } else { &mut aliases };
                    list.push(Route::at(written_file(bare, trailing_slash), page.file));
                    let extensions = self.redirects.extensions.iter().filter(|_| !bare.is_empty());
                    aliases
                        .extend(extensions.map(|it| Route::at(format!("{bare}.{it}"), page.file)));
                    pages.insert(bare.to_owned(), page.file);
                    if rank == 0 {
                        shown.push((page.file, shown_address(&route, trailing_slash)));
                    }
                }
            }
        }
        for (from, to) in &self.redirects.rules {
            match pages.get(to.value.trim_end_matches('/')) {
                Some(&file) => aliases.push(Route::at(written_file(from, trailing_slash), file)),
                None => made.push(from.clone()),
            }
        }
        let base_url = match &self.base_url {
            base_url if prefix.is_empty() => base_url.clone(),
            base_url => {
                let outer = base_url.as_ref().map_or(&b"/"[..], BaseUrl::prefix);
                let outer = String::from_utf8_lossy(outer);
                Some(BaseUrl::parse(&format!("{}{prefix}/", outer.trim_end_matches('/')))?)
            }
        };
        aliases.extend(routes.iter().cloned());
        let mut built = BuiltSite::new(self.tree, &aliases, Serving::CleanUrls, base_url)?;
        built.also_makes(made);
        for (file, address) in shown {
            built.show_at(file, address);
        }
        Ok((built, routes))
    }

    fn scope(
        &self,
        index: usize,
        contents: &[Vec<DocusaurusPage>],
        locale_folder: &str,
    ) -> Result<FileScope, Error> {
        let folder = &self.folders[index];
        let versions = self
            .folders
            .iter()
            .zip(contents)
            .filter(|(it, _)| it.plugin_index == folder.plugin_index);
        let reasons: HashMap<_, _> =
            versions.flat_map(|(_, files)| files).map(|it| (it.file, it.left_out)).collect();
        let rooted = contents[index].iter().map(|it| Route {
            address: it.path.clone(),
            file: it.file,
            left_out: it.left_out,
        });
        let mut roots = vec![folder.translations_in(locale_folder), folder.path.clone()];
        roots.retain(|root| self.tree.has(root));
        Ok(FileScope {
            roots,
            sources: self
                .tree
                .sources(move |_, file| *reasons.get(&file).unwrap_or(&Some(OF_ANOTHER_PLUGIN)))?,
            rooted: self.tree.serve(&Vec::from_iter(rooted), Serving::Files)?,
        })
    }
}

/// Each original, or its translation. A translation with no original is not built.
fn with_translations(
    originals: &[DocusaurusPage],
    mut translations: Vec<DocusaurusPage>,
) -> Vec<DocusaurusPage> {
    let original_paths: HashSet<_> = originals.iter().map(|it| &it.path).collect();
    for translation in translations.iter_mut().filter(|it| !original_paths.contains(&it.path)) {
        translation.left_out = Some("it is a translation that has no original");
    }
    let translated_paths: HashSet<_> = translations.iter().map(|it| it.path.clone()).collect();
    translations
        .extend(originals.iter().filter(|it| !translated_paths.contains(&it.path)).cloned());
    translations
}

/// The file that is written for a route, which has no final `/`.
fn written_file(route: &str, trailing_slash: Option<bool>) -> String {
    if route.ends_with(".html") {
        route.to_owned()
    } else if trailing_slash == Some(false) && !route.is_empty() {
        format!("{route}.html")
    } else {
        format!("{route}/index.html")
    }
}

/// What a browser shows in its address bar, and so where relative links start.
fn shown_address(route: &str, trailing_slash: Option<bool>) -> String {
    let bare = route.trim_end_matches('/');
    let is_folder = bare.is_empty() || trailing_slash.unwrap_or(route.ends_with('/'));
    if is_folder { format!("{bare}/") } else { bare.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trailing_slash_decides_the_file_and_the_address() {
        let settings = [None, Some(true), Some(false)];
        assert_eq!(
            settings.map(|it| written_file("/a", it)),
            ["/a/index.html", "/a/index.html", "/a.html"]
        );
        assert_eq!(settings.map(|it| shown_address("/a", it)), ["/a", "/a/", "/a"]);
        assert_eq!(settings.map(|it| shown_address("/a/", it)), ["/a/", "/a/", "/a"]);
    }
}
