//! Finds the generators that are set up in a repository's folders, and loads their renderers.

use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::renderer::Renderer;
use super::row::{Generator, LoadRenderer, MarkdownSupport};
use super::setup::{GeneratorSetup, config_names, find_setups};
use super::site_urls::configured_url;
use super::source_tree::SourceTree;
use super::table::{self, GENERATORS};
use super::test_input::is_test_input;
use super::unchecked;
use crate::extract::config::Config;
use crate::host::Server;
use crate::model::{Notice, paths, readable};
use crate::resolve::BaseUrl;
use crate::site::{Folder, Format, Site, segments};
use crate::{Error, Options};

/// The flavors under which no generator reads any file.
const FORGES: [&str; 2] = ["github", "gitlab"];

/// A renderer, and where it was found.
pub(super) struct FoundRenderer {
    pub generator: &'static Generator,
    /// The generator's folder in the repository.
    pub folder: String,
    pub renderer: Box<dyn Renderer>,
    /// The site's whole address, if the config gives it.
    pub site_url: Option<BaseUrl>,
}

/// Outer folders come first, so that a project inside another has the last word on its files.
pub(super) fn in_repository(
    site: &Arc<Site>,
    options: &Options,
    notices: &mut Vec<Notice>,
) -> Result<Vec<FoundRenderer>, Error> {
    let chosen = match options.flavor.as_deref() {
        None => None,
        Some(name) if FORGES.contains(&name) => return Ok(Vec::new()),
        Some(name) => Some(named_flavor(name)?),
    };
    let ConfigFolders { near_markdown, apart } = folders_to_search(site);
    let results: Vec<_> = (near_markdown.into_par_iter())
        .map(|folder| (folder, in_folder(site, folder, options)))
        .collect();
    let mut found = Vec::new();
    for (folder, result) in results {
        match result {
            Ok(renderers) => found.extend(renderers),
            // Deep in a repository, a config that cannot be read is a template or a test's input.
            Err(error) if segments(&folder.path).count() > 1 => {
                notices.push(Notice::UnreadGeneratorConfig { error: error.to_string() });
            }
            Err(error) => return Err(error),
        }
    }
    add_configs_apart(site, &apart, options, &mut found);
    if let Some((generator, load)) = chosen
        && found.is_empty()
    {
        let tree = SourceTree::new(site, "/", Config::empty(Default::default()), options);
        found.push(FoundRenderer {
            generator,
            renderer: load(&tree)?,
            folder: tree.folder,
            site_url: None,
        });
    }
    Ok(found)
}

/// A config such as `hack/site/mkdocs.yml` with `docs_dir: ../../docs` has no Markdown below it.
/// The same is true of a template for new projects. So such a config counts only if it has pages,
/// and no other config has any of those pages.
fn add_configs_apart(
    site: &Arc<Site>,
    folders: &[&Folder],
    options: &Options,
    found: &mut Vec<FoundRenderer>,
) {
    let candidates = folders.iter().filter_map(|folder| in_folder(site, folder, options).ok());
    for candidate in candidates.flatten() {
        let pages: HashSet<_> = candidate.renderer.pages().into_iter().map(|it| it.0).collect();
        let mut taken = found.iter().flat_map(|other| other.renderer.pages());
        if !pages.is_empty() && !taken.any(|(page, _)| pages.contains(&page)) {
            found.push(candidate);
        }
    }
}

/// For a branch that GitHub Pages builds.
pub(super) fn on_github_pages(server: &Server, options: &Options) -> Result<FoundRenderer, Error> {
    let (generator, renderer) = table::load_for_github_pages(server, options)?;
    Ok(FoundRenderer { generator, folder: "/".to_owned(), renderer, site_url: None })
}

/// The generators that `--flavor` can name, each with its name there.
fn flavors() -> impl Iterator<Item = (String, &'static Generator, LoadRenderer)> {
    GENERATORS.iter().filter_map(|generator| match generator.markdown {
        MarkdownSupport::Modelled(load) => Some((flavor_name(generator), generator, load)),
        _ => None,
    })
}

fn flavor_name(generator: &Generator) -> String {
    generator.name.to_lowercase().replace(' ', "-")
}

fn named_flavor(name: &str) -> Result<(&'static Generator, LoadRenderer), Error> {
    match flavors().find(|(known, ..)| known.eq_ignore_ascii_case(name)) {
        Some((_, generator, load)) => Ok((generator, load)),
        None => {
            let mut known = FORGES.map(str::to_owned).to_vec();
            known.extend(flavors().map(|(name, ..)| name));
            let known = known.join(", ");
            Err(Error::new(format!("unknown flavor `{name}`; the flavors are {known}")))
        }
    }
}

/// The folders that could hold a generator's config.
struct ConfigFolders<'a> {
    /// These have Markdown below them, or lie directly in the root.
    near_markdown: Vec<&'a Folder>,
    /// The other folders outside tests that have a generator's own config, such as `mkdocs.yml`.
    apart: Vec<&'a Folder>,
}

fn folders_to_search(site: &Site) -> ConfigFolders<'_> {
    let mut above_markdown = HashSet::default();
    for folder in site.folders() {
        if !folder.files().any(|file| site.format(file) == Format::Markdown) {
            continue;
        }
        let path = &folder.path;
        for slash in (0..path.len()).rev().filter(|&at| path[at] == b'/') {
            if !above_markdown.insert(&path[..=slash]) {
                break;
            }
        }
    }
    let telling_names = table::TellingNames::of_all_generators();
    let mut folders: Vec<_> = (site.folders().iter())
        .filter(|folder| folder.children.iter().any(|it| telling_names.contains(it.name())))
        .collect();
    folders.sort_unstable_by_key(|folder| &folder.path);
    let (near_markdown, mut apart): (Vec<_>, Vec<_>) = folders.into_iter().partition(|folder| {
        above_markdown.contains(&*folder.path) || segments(&folder.path).count() == 1
    });
    let names = config_names();
    apart.retain(|folder| {
        let path = readable(&folder.path);
        names.iter().any(|name| folder.file(name.as_bytes()).is_some())
            && !is_test_input(&path, Some(&path))
    });
    ConfigFolders { near_markdown, apart }
}

/// Where two renderers of a folder take the same file, the later has it.
fn in_folder(
    site: &Arc<Site>,
    folder: &Folder,
    options: &Options,
) -> Result<Vec<FoundRenderer>, Error> {
    let path = readable(&folder.path);
    let files = site.project_files();
    let mut setups = find_setups(files, &paths::join(site.root(), &path[1..]), |_| true)?;
    if let Some(flavor) = &options.flavor {
        setups.retain(|setup| flavor_name(setup.generator).eq_ignore_ascii_case(flavor));
    }
    setups.sort_by_key(|GeneratorSetup { generator, .. }| {
        let is_modelled = matches!(generator.markdown, MarkdownSupport::Modelled(_));
        (is_modelled, !generator.is_run_by_github_pages)
    });
    let mut found = Vec::new();
    for GeneratorSetup { generator, config, .. } in setups {
        let tree = SourceTree::new(site, &path, config, options);
        let renderer = match generator.markdown {
            MarkdownSupport::None => continue,
            MarkdownSupport::Unchecked(folders) => unchecked::load(&tree, generator, folders),
            MarkdownSupport::Modelled(load) => load(&tree)?,
        };
        let site_url = configured_url(generator, &tree.config);
        found.push(FoundRenderer { generator, folder: tree.folder, renderer, site_url });
    }
    Ok(found)
}
