//! The steps of GitHub workflows that publish to Pages.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::extract::config::Config;
use crate::model::paths;
use crate::site::ProjectFiles;

const FOLDER: &str = ".github/workflows";
const JEKYLL: &str = "actions/jekyll-build-pages";

/// Each action, its input that names the folder, and that input's default.
const ACTIONS: [(&str, &str, Option<&str>); 7] = [
    ("actions/upload-pages-artifact", "path", Some("_site")),
    (JEKYLL, "source", Some(".")),
    ("peaceiris/actions-gh-pages", "publish_dir", Some("public")),
    ("jamesives/github-pages-deploy-action", "folder", None),
    ("crazy-max/ghaction-github-pages", "build_dir", None),
    ("cecilapp/github-pages-deploy", "build_dir", None),
    ("helaili/jekyll-action", "build_dir", Some("_site")),
];
/// This publishes what an earlier step made.
const FINAL_ACTION: &str = "actions/deploy-pages";
const COMMANDS: [&str; 5] =
    ["mkdocs gh-deploy", "ghp-import ", "gh-pages -d", "docusaurus deploy", "publish gh-pages"];
/// Inputs that send the site to another repository, or into a subfolder.
const ELSEWHERE: [&str; 5] =
    ["external_repository", "destination_dir", "repository-name", "target-folder", "repo"];

pub(super) struct Deploy {
    /// The workflow, from the repository's root.
    pub file: String,
    /// `None` if the step does not say.
    pub folder: Option<PathBuf>,
    pub domain: Option<String>,
    /// GitHub's Jekyll builds the folder, as it would a branch.
    pub runs_jekyll: bool,
    /// The site is not at the address that the remote would give.
    pub goes_elsewhere: bool,
}

pub(super) fn deploys(files: ProjectFiles<'_>, top: &Path) -> Vec<Deploy> {
    let entries = std::fs::read_dir(top.join(FOLDER)).into_iter().flatten().flatten();
    let mut names: Vec<_> =
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| name.ends_with(".yml") || name.ends_with(".yaml"));
    names.sort_unstable();
    let in_file = |name: &String| {
        let file = format!("{FOLDER}/{name}");
        let text = files.text(&top.join(&file)).ok()??;
        // Most workflows have nothing to do with Pages, and need not be parsed.
        let may_deploy = ["pages", "Pages", "gh-deploy", "ghp-", "docusaurus", "jekyll"];
        may_deploy.iter().any(|word| text.contains(word)).then_some(())?;
        Some(in_workflow(Config::parse(Path::new(&file), &text).ok()?.values(), &file, top))
    };
    names.iter().filter_map(in_file).flatten().collect()
}

fn in_workflow(workflow: &Value, file: &str, top: &Path) -> Vec<Deploy> {
    let jobs = workflow["jobs"].as_object().into_iter().flat_map(|jobs| jobs.values());
    let steps: Vec<_> = jobs.filter_map(|job| job["steps"].as_array()).flatten().collect();
    let deploy = |step: &Value, folder: Option<&str>| {
        let folder = folder.filter(|folder| !folder.contains('$'));
        Deploy {
            file: file.to_owned(),
            folder: folder.map(|folder| paths::join(top, folder.trim_start_matches('/'))),
            domain: ["cname", "fqdn"].iter().find_map(|it| Some(input(step, it)?.to_owned())),
            runs_jekyll: action(step) == JEKYLL,
            goes_elsewhere: ELSEWHERE.iter().any(|it| input(step, it).is_some_and(|it| it != ".")),
        }
    };
    let with_folder = steps.iter().filter_map(|step| {
        let (_, key, default) = ACTIONS.iter().find(|(name, ..)| *name == action(step))?;
        Some(deploy(step, input(step, key).or(*default)))
    });
    let mut deploys: Vec<_> = with_folder.collect();
    if deploys.is_empty() {
        deploys.extend(steps.iter().filter(|step| publishes(step)).map(|step| deploy(step, None)));
    }
    deploys
}

fn publishes(step: &Value) -> bool {
    let script = step["run"].as_str().unwrap_or_default();
    action(step) == FINAL_ACTION
        || input(step, "target") == Some("gh-pages")
        || COMMANDS.iter().any(|command| script.contains(command))
}

/// In lower case, and without its version.
fn action(step: &Value) -> String {
    step["uses"].as_str().and_then(|uses| uses.split('@').next()).unwrap_or_default().to_lowercase()
}

/// The names of inputs have no letter case.
fn input<'s>(step: &'s Value, name: &str) -> Option<&'s str> {
    let inputs = step["with"].as_object()?;
    inputs.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?.1.as_str()
}
