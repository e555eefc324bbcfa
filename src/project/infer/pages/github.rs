//! The signs of GitHub Pages.

use std::path::Path;

use super::repository::Repository;
use super::workflows::{self, Deploy};
use super::{PagesHost, Place};
use crate::host::HostName;
use crate::resolve::BaseUrl;
use crate::site::ProjectFiles;

/// The host, and the evidence for it.
pub(super) fn infer(place: &Place<'_>) -> Option<(PagesHost, String)> {
    let deploys = deploys(place);
    let own = own_deploy(place, &deploys);
    let evidence = match own {
        Some(deploy) => deploy.file.clone(),
        None => sign(place, deploys.is_empty())?.to_owned(),
    };
    let remote = place.repository.as_ref().and_then(Repository::remote);
    if own.is_none() && remote.is_some_and(|remote| !remote.host.contains("github")) {
        return None;
    }
    let is_branch = own.is_none_or(|deploy| deploy.runs_jekyll) && is_in_branch(place);
    let name = if is_branch { HostName::GithubPagesBranch } else { HostName::GithubPages };
    Some((addresses(place, name, own), evidence))
}

pub(super) fn named(place: &Place<'_>, name: HostName) -> PagesHost {
    addresses(place, name, own_deploy(place, &deploys(place)))
}

fn deploys(place: &Place<'_>) -> Vec<Deploy> {
    place.repository.as_ref().map(|it| workflows::deploys(place.files, it.top)).unwrap_or_default()
}

fn own_deploy<'d>(place: &Place<'_>, deploys: &'d [Deploy]) -> Option<&'d Deploy> {
    let own = deploys.iter().filter(|deploy| place.is_published_as(deploy.folder.as_deref()));
    own.max_by_key(|deploy| deploy.runs_jekyll)
}

/// The name and the branches of a repository say nothing once a workflow publishes another folder.
fn sign(place: &Place<'_>, has_no_workflow: bool) -> Option<&'static str> {
    let repository = place.repository.as_ref().filter(|_| has_no_workflow && place.is_main_site());
    if custom_domain(place).is_some() {
        Some("CNAME")
    } else if place.files.is_file(&place.root.join(".nojekyll")) && is_in_branch(place) {
        // Many generators write this file, wherever their output goes.
        Some(".nojekyll")
    } else if repository.is_some_and(|repository| user_site(repository).is_some()) {
        Some("the repository's name")
    } else if repository.is_some_and(|repository| repository.has_branch("gh-pages")) {
        Some("the gh-pages branch")
    } else {
        (has_no_workflow && has_pages_config(place) && is_in_branch(place)).then_some("_config.yml")
    }
}

/// Whether the files could be what a branch publishes: its root or `docs`, as it was committed.
fn is_in_branch(place: &Place<'_>) -> bool {
    !place.is_generated
        && match &place.repository {
            Some(repository) => {
                place.root == repository.top
                    || place.root == repository.top.join("docs")
                        && !repository.ignores("docs/index.html")
            }
            None => !place.has_output_name(),
        }
}

/// Whether `_config.yml` is one such as GitHub writes when a theme is chosen: nothing is there
/// for Jekyll but Markdown, or the theme is one of GitHub's.
fn has_pages_config(place: &Place<'_>) -> bool {
    let Ok(Some(config)) = place.files.config(&place.root.join("_config.yml")) else {
        return false;
    };
    let has_theme = config.text("remote_theme").is_some()
        || config.text("theme").is_some_and(|theme| theme.starts_with("jekyll-theme-"));
    let has_home_page = place.files.is_file(&place.root.join("index.html"));
    let has_gems = place.files.is_file(&place.root.join("Gemfile"));
    !has_jekyll_templates(place.files, place.root) && (has_theme || !has_home_page && !has_gems)
}

pub(in crate::project) fn has_jekyll_templates(files: ProjectFiles<'_>, folder: &Path) -> bool {
    ["_layouts", "_includes", "_posts"].iter().any(|name| files.exists(&folder.join(name)))
}

fn addresses(place: &Place<'_>, name: HostName, deploy: Option<&Deploy>) -> PagesHost {
    let in_workflow = || Some((site_at(deploy?.domain.as_ref()?)?, deploy?.file.clone()));
    let domain = custom_domain(place).map(|url| (url, "CNAME".to_owned())).or_else(in_workflow);
    let is_at_remote = deploy.map_or(place.is_main_site(), |deploy| !deploy.goes_elsewhere);
    let repository = place.repository.as_ref().filter(|_| is_at_remote && domain.is_none());
    PagesHost { name, domain, remote_address: repository.and_then(remote_address) }
}

fn custom_domain(place: &Place<'_>) -> Option<BaseUrl> {
    let text = place.files.text(&place.root.join("CNAME")).ok()??;
    // Surge keeps a file of this name too.
    site_at(text.split_whitespace().next().filter(|domain| !domain.ends_with(".surge.sh"))?)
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
    if !folder.ends_with(ENDING) && !repository.settings_mention(ENDING) {
        return None;
    }
    let name = repository.remote().map_or(folder, |remote| remote.name().to_lowercase());
    name.ends_with(ENDING).then(|| site_at(&name))?
}

fn remote_address(repository: &Repository<'_>) -> Option<BaseUrl> {
    user_site(repository).or_else(|| repository.remote()?.pages_address("github.com", "github.io"))
}
