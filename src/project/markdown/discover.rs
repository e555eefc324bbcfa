//! Finds the generators that are set up in a repository's folders.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::project::Project;
use super::{Flavor, docusaurus, jekyll, mdbook, mkdocs, other, vitepress};
use crate::model::{Notice, paths, readable};
use crate::project::Server;
use crate::project::generators::{Config, set_up_in};
use crate::site::{Folder, Format, ProjectFiles, Site, segments};
use crate::{Error, Options};

type Load = fn(&Project<'_>) -> Result<Box<dyn Flavor>, Error>;

/// Each with its name in the table of generators. Jekyll takes any file, so it comes first, and
/// the others take theirs from it.
const FLAVORS: [(&str, Load); 5] = [
    ("Jekyll", |project| jekyll::load(project, None)),
    ("VitePress", vitepress::load),
    ("Docusaurus", docusaurus::load),
    ("MkDocs", mkdocs::load),
    ("mdBook", mdbook::load),
];

pub(super) struct Found {
    pub generator: &'static str,
    pub folder: String,
    pub flavor: Box<dyn Flavor>,
}

/// Outer folders come first, so that a project inside another has the last word on its files.
pub(super) fn in_repository(
    site: &Arc<Site>,
    options: &Options,
    notices: &mut Vec<Notice>,
) -> Result<Vec<Found>, Error> {
    let chosen = match options.flavor.as_deref() {
        None => None,
        Some("github" | "gitlab") => return Ok(Vec::new()),
        Some(name) => {
            Some(FLAVORS.iter().find(|row| row.0.eq_ignore_ascii_case(name)).ok_or_else(|| {
                let known = FLAVORS.map(|row| row.0.to_lowercase()).join(", ");
                Error::new(format!(
                    "unknown flavor `{name}`; the flavors are github, gitlab, {known}"
                ))
            })?)
        }
    };
    let results: Vec<_> = (candidates(site).into_par_iter())
        .map(|folder| (folder, in_folder(site, folder, options)))
        .collect();
    let mut found = Vec::new();
    for (folder, result) in results {
        match result {
            Ok(flavors) => found.extend(flavors),
            // Deep in a repository, a config that cannot be read is a template or a test's input.
            Err(error) if segments(&folder.path).count() > 1 => {
                notices.push(Notice::UnreadGeneratorConfig { error: error.to_string() });
            }
            Err(error) => return Err(error),
        }
    }
    if let Some(&(generator, load)) = chosen.filter(|_| found.is_empty()) {
        let project = project(site, "/", None, options);
        found.push(Found { generator, flavor: load(&project)?, folder: project.folder });
    }
    Ok(found)
}

/// For a site that GitHub Pages builds with Jekyll.
pub(super) fn branch(server: &Server, options: &Options) -> Result<Found, Error> {
    let files = ProjectFiles::new(server.site.storage(), options.staged);
    let project =
        project(&server.site, "/", files.config(&server.site.root().join("_config.yml"))?, options);
    Ok(Found {
        generator: "Jekyll",
        flavor: jekyll::load(&project, Some(server))?,
        folder: project.folder,
    })
}

fn project<'a>(
    site: &'a Arc<Site>,
    folder: &str,
    config: Option<Config>,
    options: &'a Options,
) -> Project<'a> {
    let config = config
        .or_else(|| Config::parse(Path::new("none.yml"), "").ok())
        .unwrap_or_else(Config::unknown);
    Project { site, folder: folder.to_owned(), config, base_url: options.base_url.as_deref() }
}

/// The folders that could hold a config, and have Markdown below them or lie near the root.
fn candidates(site: &Site) -> Vec<&Folder> {
    let has_markdown =
        |folder: &&Folder| folder.files().any(|file| site.format(file) == Format::Markdown);
    let mut above_markdown = foldhash::HashSet::default();
    for path in site.folders().iter().filter(has_markdown).map(|folder| &folder.path) {
        let slashes = (0..path.len()).rev().filter(|&at| path[at] == b'/');
        slashes.take_while(|&at| above_markdown.insert(&path[..=at])).for_each(drop);
    }
    let may_be_config = |name: &[u8]| {
        const ENDINGS: [&str; 10] = [
            ".toml",
            ".yml",
            ".yaml",
            ".json",
            "js",
            "ts",
            ".py",
            "press",
            "config",
            "_sidebar.md",
        ];
        ENDINGS.iter().any(|ending| name.ends_with(ending.as_bytes()))
    };
    let mut folders: Vec<_> = (site.folders().iter())
        .filter(|folder| {
            above_markdown.contains(&*folder.path) || segments(&folder.path).count() == 1
        })
        .filter(|folder| folder.children.iter().any(|child| may_be_config(child.name())))
        .collect();
    folders.sort_unstable_by_key(|folder| &folder.path);
    folders
}

fn in_folder(site: &Arc<Site>, folder: &Folder, options: &Options) -> Result<Vec<Found>, Error> {
    let path = readable(&folder.path);
    let setups = set_up_in(
        ProjectFiles::new(site.storage(), options.staged),
        &paths::join(site.root(), &path[1..]),
    )?;
    let config_of =
        |name| setups.iter().find(|it| it.generator.name == name).map(|it| it.config.clone());
    let mut found = Vec::new();
    let mut add =
        |generator, flavor| found.push(Found { generator, folder: path.to_string(), flavor });
    for generator in other::GENERATORS.iter().filter(|_| options.flavor.is_none()) {
        let config = config_of(generator.name);
        if config.is_some()
            || generator.mark.is_some_and(|mark| folder.child(mark.as_bytes()).is_some())
        {
            add(generator.name, other::load(&project(site, &path, config, options), generator));
        }
    }
    let is_wanted =
        |name: &str| options.flavor.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(name));
    for &(generator, load) in FLAVORS.iter().filter(|row| is_wanted(row.0)) {
        let config = config_of(generator);
        // VitePress needs no config.
        if config.is_some() || generator == "VitePress" && folder.child(b".vitepress").is_some() {
            add(generator, load(&project(site, &path, config, options))?);
        }
    }
    Ok(found)
}
