//! The signs of GitHub Pages.

use std::path::Path;

use super::{PagesHost, SiteSurroundings};
use crate::Error;
use crate::generator::set_up_in;
use crate::host::HostName;
use crate::resolve::BaseUrl;
use crate::site::Remote;
use crate::site::{ProjectFiles, Repository};

/// The host, and the evidence for it.
pub(super) fn infer(place: &SiteSurroundings<'_>) -> Result<Option<(PagesHost, String)>, Error> {
    let step = place.own_step()?;
    let evidence = match step {
        Some(step) => step.file.clone(),
        None => match sign(place)? {
            Some(sign) if !has_remote_elsewhere(place) => sign.to_owned(),
            _ => return Ok(None),
        },
    };
    let is_branch = step.is_none_or(|step| step.runs_jekyll()) && is_in_branch(place);
    let name = if is_branch { HostName::GithubPagesBranch } else { HostName::GithubPages };
    Ok(Some((addresses(place, name)?, evidence)))
}

fn has_remote_elsewhere(place: &SiteSurroundings<'_>) -> bool {
    let remote = place.repository.as_ref().and_then(Remote::of);
    remote.is_some_and(|remote| !remote.host.contains("github"))
}

/// The evidence of GitHub Pages, where no workflow publishes this folder.
fn sign(place: &SiteSurroundings<'_>) -> Result<Option<&'static str>, Error> {
    // A repository's name and branches say nothing once a workflow publishes another folder.
    let has_no_workflow = place.deploy_steps()?.is_empty();
    let is_repositorys_site = has_no_workflow && place.is_main_site();
    let repository = if is_repositorys_site { place.repository.as_ref() } else { None };
    Ok(if custom_domain(place)?.is_some() {
        Some("CNAME")
    } else if place.has_file(".nojekyll") && is_in_branch(place) {
        // Many generators write this file, wherever their output goes.
        Some(".nojekyll")
    } else if repository.is_some_and(|repository| user_site(repository).is_some()) {
        Some("the repository's name")
    } else if repository.is_some_and(|repository| repository.has_branch("gh-pages")) {
        Some("the gh-pages branch")
    } else {
        (has_no_workflow && has_pages_config(place) && is_in_branch(place)).then_some("_config.yml")
    })
}

/// Whether the files could be what a branch publishes: its root or `docs`, as it was committed.
fn is_in_branch(place: &SiteSurroundings<'_>) -> bool {
    !place.is_generated
        && match &place.repository {
            Some(repository) => {
                place.root == repository.top
                    || place.root == repository.top.join("docs")
                        && !is_docs_of_generator(place, repository.top)
                        && !repository.ignores("docs/index.html")
            }
            None => !place.has_output_name(),
        }
}

/// Whether `docs` holds the sources of a generator such as MkDocs, which Jekyll never sees.
fn is_docs_of_generator(place: &SiteSurroundings<'_>, top: &Path) -> bool {
    !place.has_file("index.html")
        && !place.has_file("_config.yml")
        && set_up_in(place.files, top).unwrap_or_default().iter().any(|setup| {
            !setup.generator.is_run_by_github_pages && setup.generator.inputs().contains(&"docs")
        })
}

/// Whether `_config.yml` is one such as GitHub writes when a theme is chosen: nothing is there
/// for Jekyll but Markdown, or the theme is one of GitHub's.
fn has_pages_config(place: &SiteSurroundings<'_>) -> bool {
    let Ok(Some(config)) = place.files.config(&place.root.join("_config.yml")) else {
        return false;
    };
    let has_theme = config.text("remote_theme").is_some()
        || config.text("theme").is_some_and(|theme| theme.starts_with("jekyll-theme-"));
    let has_home_page = place.has_file("index.html");
    let has_gems = place.has_file("Gemfile");
    !has_jekyll_templates(place.files, place.root) && (has_theme || !has_home_page && !has_gems)
}

pub(in crate::project) fn has_jekyll_templates(files: ProjectFiles<'_>, folder: &Path) -> bool {
    ["_layouts", "_includes", "_posts"].iter().any(|name| files.exists(&folder.join(name)))
}

pub(super) fn addresses(place: &SiteSurroundings<'_>, name: HostName) -> Result<PagesHost, Error> {
    let step = place.own_step()?;
    let domain = match custom_domain(place)? {
        Some(url) => Some((url, "CNAME".to_owned())),
        None => step.and_then(|it| Some((site_at(it.domain.as_ref()?)?, it.file.clone()))),
    };
    let is_at_remote = step.map_or(place.is_main_site(), |step| !step.goes_elsewhere);
    let remote_address = match &place.repository {
        Some(repository) if is_at_remote && domain.is_none() => remote_address(repository),
        _ => None,
    };
    Ok(PagesHost { name, domain, remote_address })
}

fn custom_domain(place: &SiteSurroundings<'_>) -> Result<Option<BaseUrl>, Error> {
    let text = place.files.text(&place.root.join("CNAME"))?.unwrap_or_default();
    // Surge keeps a file of this name too.
    Ok(text.split_whitespace().next().filter(|it| !it.ends_with(".surge.sh")).and_then(site_at))
}

fn site_at(domain: &str) -> Option<BaseUrl> {
    let domain = domain.rsplit("://").next()?.trim_end_matches('/');
    let is_domain = domain.contains('.') && url::Host::parse(domain).is_ok();
    is_domain.then(|| BaseUrl::parse(&format!("https://{domain}/")).ok())?
}

/// The address of a repository that is named like `someone.github.io`.
fn user_site(repository: &Repository<'_>) -> Option<BaseUrl> {
    const ENDING: &str = ".github.io";
    let folder = repository.top.file_name()?.to_string_lossy().to_lowercase();
    if !folder.ends_with(ENDING) && !repository.config_mentions(ENDING) {
        return None;
    }
    let name = Remote::of(repository).map_or(folder, |remote| remote.name().to_lowercase());
    name.ends_with(ENDING).then(|| site_at(&name))?
}

fn remote_address(repository: &Repository<'_>) -> Option<BaseUrl> {
    user_site(repository).or_else(|| {
        Remote::of(repository)?
            .pages_address("github.com", "github.io")
            .and_then(|url| BaseUrl::parse(&url).ok())
    })
}
