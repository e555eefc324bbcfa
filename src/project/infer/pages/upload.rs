//! How a site gets to GitHub Pages, which decides what is lost on the way.

use super::SiteSurroundings;
use super::github::has_jekyll_templates;
use super::workflows::{DeployMethod, method_of_script};
use crate::Error;
use crate::host::PagesUpload;
use crate::site::Site;

const BRANCH: &str = "gh-pages";
/// The first turns Jekyll off, and the second can tell it to keep any name.
const JEKYLL_SETTINGS: [&str; 2] = [".nojekyll", "_config.yml"];

/// For a folder that GitHub does not build from its sources.
pub(super) fn of_build(place: &SiteSurroundings<'_>, site: &Site) -> Result<PagesUpload, Error> {
    let mut methods: Vec<_> = place.own_steps()?.iter().map(|step| step.method).collect();
    if place.deploy_steps()?.is_empty() && place.is_main_site() {
        methods.extend(package_script_method(place));
    }
    // A file is lost only if every step that publishes the folder loses it.
    let mut uploads = methods.into_iter().map(|method| by_method(place, site, method));
    let first = uploads.next().unwrap_or_default();
    Ok(if uploads.all(|other| other == first) { first } else { PagesUpload::Whole })
}

fn by_method(place: &SiteSurroundings<'_>, site: &Site, method: DeployMethod) -> PagesUpload {
    match method {
        DeployMethod::Artifact { drops_dot_names: true } => PagesUpload::WithoutDotNames,
        DeployMethod::Push { takes_dot_names } => {
            let stops_jekyll =
                takes_dot_names && place.has_file(".nojekyll") || place.has_file("_config.yml");
            if !stops_jekyll && has_name_that_jekyll_drops(site) && branch_runs_jekyll(place) {
                PagesUpload::ThroughJekyll
            } else {
                PagesUpload::Whole
            }
        }
        _ => PagesUpload::Whole,
    }
}

/// Without such a name, there is no need to ask git about the branch.
fn has_name_that_jekyll_drops(site: &Site) -> bool {
    let mut children = site.folders().iter().flat_map(|folder| &folder.children);
    children.any(|child| matches!(child.name().first(), Some(b'_' | b'.' | b'#')))
}

/// False if the branch cannot be seen, since someone may have put a `.nojekyll` there by hand.
fn branch_runs_jekyll(place: &SiteSurroundings<'_>) -> bool {
    let repository = place.repository.as_ref();
    repository.and_then(|it| it.branch_has_any(BRANCH, &JEKYLL_SETTINGS)) == Some(false)
}

/// Many projects deploy with `npm run deploy`, from a workflow or by hand.
fn package_script_method(place: &SiteSurroundings<'_>) -> Option<DeployMethod> {
    let top = place.repository.as_ref()?.top;
    let package = place.files.config(&top.join("package.json")).ok()??;
    let scripts = package.values()["scripts"].as_object()?.values();
    let scripts: Vec<_> = scripts.filter_map(|script| script.as_str()).collect();
    method_of_script(&scripts.join("\n"))
}

/// For a folder that is published as it was committed, or that GitHub's Jekyll builds.
pub(super) fn of_sources(place: &SiteSurroundings<'_>) -> Result<PagesUpload, Error> {
    let Some(step) = place.own_step()? else {
        return Ok(if is_copied_to_branch_without_jekyll(place) {
            PagesUpload::AsCommittedWithoutJekyll
        } else {
            PagesUpload::AsCommitted
        });
    };
    // Another step of the same workflow uploads what Jekyll has built.
    let mut steps = place.deploy_steps()?.iter().filter(|other| other.file == step.file);
    let drops_dot_names =
        steps.any(|other| other.method == DeployMethod::Artifact { drops_dot_names: true });
    Ok(if drops_dot_names { PagesUpload::WithoutDotNames } else { PagesUpload::Whole })
}

/// Whether these are finished pages, and a separate `gh-pages` branch turns Jekyll off for them.
/// Jekyll's sources are no copy: such a branch holds what was built from them.
fn is_copied_to_branch_without_jekyll(place: &SiteSurroundings<'_>) -> bool {
    let Some(repository) = &place.repository else { return false };
    place.has_file("index.html")
        && !JEKYLL_SETTINGS.iter().any(|name| place.has_file(name))
        && !has_jekyll_templates(place.files, place.root)
        && !repository.is_on_branch(BRANCH)
        && repository.branch_has_any(BRANCH, &[".nojekyll"]) == Some(true)
}
