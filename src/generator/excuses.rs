//! When a link that leads to no source is left unchecked.
//!
//! Such a link is an error, unless something in the project could make that very target. An excuse
//! covers one link, and its words follow "12 links", as in "to pages that `gen-files` may make".

use globset::{GlobBuilder, GlobMatcher};

use super::build_steps::BuildSteps;
use super::host_redirects::HostRedirects;
use super::source_path::{file_name, folder_and_stem, is_asset};
use crate::host::{Numbering, Server};
use crate::site::{Entry, IgnoreRules, Site};

const IGNORED: &str = "to files that git ignores, which a build may write";
const IN_SUBMODULE: &str = "to files that a submodule may have";

/// A path at which nothing is served, in any letter case.
pub(super) struct MissingFile<'a> {
    /// The server that was asked: one for the sources, or one for the built site.
    pub server: &'a Server,
    /// A site path on that server.
    pub path: &'a str,
    /// The path names a folder that exists and has no index page.
    pub is_bare_folder: bool,
}

/// What a project's set-up could make, beyond what its sources show.
#[derive(Default)]
pub(super) struct Excuses {
    roots: Vec<ContentRoot>,
    /// The excuse of the first plugin, hook or template that is known to make pages.
    page_maker: Option<String>,
    /// Globs for addresses, each with its excuse.
    patterns: Vec<(GlobMatcher, String)>,
    /// The config computes the site's sub-path, so a link may begin with one that is not known.
    pub has_unknown_prefix: bool,
    /// The excuse for any address in a folder that the site lacks.
    moved_folders: Option<&'static str>,
    build_steps: Option<BuildSteps>,
    host_redirects: Option<HostRedirects>,
    /// The last names of pages that may be served in another folder too, each with its excuse.
    movable_pages: foldhash::HashMap<String, &'static str>,
}

/// A folder of the repository, and the address below which its files are served. Both begin and
/// end with `/`.
struct ContentRoot {
    folder: String,
    address: String,
}

impl Excuses {
    /// Declares a folder of pages or of static files. Its files may be ones that git ignores or
    /// that a submodule has.
    pub(super) fn add_root(&mut self, folder: &str, address: &str) {
        self.roots.push(ContentRoot { folder: folder.to_owned(), address: address.to_owned() });
    }

    /// For something that is known to make pages, at addresses that cannot be read from its
    /// settings. It excuses a link into a folder where no source lies.
    pub(super) fn add_page_maker(&mut self, name: &str) {
        self.page_maker.get_or_insert_with(|| format!("to pages that {name} may make"));
    }

    /// Excuses the addresses that match `glob`, in which `*` stays within one name. An address is
    /// matched without the site's sub-path and without a final `/`.
    pub(super) fn add_pattern(&mut self, glob: &str, excuse: impl Into<String>) {
        if let Ok(glob) = GlobBuilder::new(glob).literal_separator(true).build() {
            self.patterns.push((glob.compile_matcher(), excuse.into()));
        }
    }

    /// Excuses the addresses from which the host leads on to a page.
    pub(super) fn add_host_redirects(&mut self, redirects: HostRedirects) {
        self.host_redirects = Some(redirects);
    }

    /// For a page that a function of the config may put elsewhere. It excuses the addresses that
    /// end in the page's name.
    pub(super) fn add_movable_page(&mut self, path: &str, excuse: &'static str) {
        self.movable_pages.insert(page_name(path).to_owned(), excuse);
    }

    /// For redirects that a program computes. It excuses a link into a folder that the site lacks.
    pub(super) fn add_moved_folders(&mut self, excuse: &'static str) {
        self.moved_folders = Some(excuse);
    }

    /// Excuses the pages and files whose source a workflow or a build script writes.
    pub(super) fn add_build_steps(&mut self, steps: BuildSteps) {
        self.build_steps = Some(steps);
    }

    /// The paths in the repository from which the missing file could be built.
    pub(super) fn possible_sources(&self, missing: &MissingFile<'_>) -> Vec<String> {
        if is_on_sources(missing) {
            return vec![missing.path.to_owned()];
        }
        let mut sources = Vec::new();
        for ContentRoot { folder, address } in &self.roots {
            let Some(inside) = missing.path.strip_prefix(address) else { continue };
            if is_asset(inside) || inside.ends_with(".md") || inside.ends_with(".mdx") {
                sources.push([folder, inside].concat());
                continue;
            }
            let stem = inside.trim_end_matches(".html").trim_end_matches('/');
            let endings =
                [".md", ".mdx", "/index.md", "/index.mdx", "/_index.md", "/README.md", ".rst"];
            sources
                .extend(endings.map(|ending| [folder, stem, ending].concat().replace("//", "/")));
            sources.extend(inside.ends_with(".html").then(|| [folder, inside].concat()));
        }
        sources
    }

    pub(super) fn find(
        &self,
        repository: &Site,
        ignore_rules: &IgnoreRules,
        missing: &MissingFile<'_>,
    ) -> Option<&str> {
        let sources = self.possible_sources(missing);
        if sources.iter().any(|path| repository.find(path.as_bytes()) == Some(Entry::Opaque)) {
            return Some(IN_SUBMODULE);
        }
        if sources.iter().any(|path| ignore_rules.ignores(repository, path)) {
            return Some(IGNORED);
        }
        let address = self.address(missing)?;
        let bare = address.trim_end_matches('/');
        if let Some((_, excuse)) = self.patterns.iter().find(|(glob, _)| glob.is_match(bare)) {
            return Some(excuse);
        }
        if let Some(redirects) = &self.host_redirects
            && !is_on_sources(missing)
            && let Some(excuse) = redirects.excuse(missing.server, missing.path.as_bytes())
        {
            return Some(excuse);
        }
        if let Some(excuse) = self.movable_pages.get(page_name(bare)) {
            return Some(excuse);
        }
        if let Some(steps) = &self.build_steps
            && let Some(excuse) =
                sources.iter().find_map(|path| steps.excuse(&MissingFile { path, ..*missing }))
        {
            return Some(excuse);
        }
        if let Some(excuse) = self.moved_folders.filter(|_| is_in_missing_folder(missing)) {
            return Some(excuse);
        }
        self.page_maker.as_deref().filter(|_| is_where_no_source_lies(missing))
    }

    /// For a link to a source file, its path from the root of the built site. `None` for a file
    /// outside every folder that is built.
    fn address(&self, missing: &MissingFile<'_>) -> Option<String> {
        if !is_on_sources(missing) {
            return Some(missing.path.to_owned());
        }
        self.roots.iter().find_map(|ContentRoot { folder, address }| {
            Some([address, missing.path.strip_prefix(folder)?].concat())
        })
    }
}

/// `setup` for `/a/setup.md`, `/a/setup/` and `/a/setup/README.md`.
fn page_name(path: &str) -> &str {
    let stem = [".mdx", ".md", ".html"].iter().find_map(|it| path.strip_suffix(it)).unwrap_or(path);
    let bare = ["/index", "/README", "/"].iter().find_map(|it| stem.strip_suffix(it));
    file_name(bare.unwrap_or(stem))
}

/// Whether the missing path is one in the repository, and not an address of the built site.
fn is_on_sources(missing: &MissingFile<'_>) -> bool {
    matches!(missing.server.numbering, Numbering::After(_))
}

fn is_in_missing_folder(missing: &MissingFile<'_>) -> bool {
    let folder = folder_and_stem(missing.path.trim_end_matches('/')).0;
    missing.server.site.find(folder.as_bytes()).is_none()
}

/// A page at `/guide/setup/` comes from a source in `/guide/`. A plugin's own section, such as
/// `/reference/`, is a folder with no source, though it lies beside the home page.
fn is_where_no_source_lies(missing: &MissingFile<'_>) -> bool {
    let bare = missing.path.trim_end_matches('/');
    let name = file_name(bare);
    let folder = &bare[..bare.len() - name.len()];
    let is_section = folder == "/" && !name.contains('.');
    missing.is_bare_folder || is_section || is_in_missing_folder(missing)
}
