//! The steps of GitHub workflows that publish to Pages.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::Error;
use crate::extract::config::Config;
use crate::model::paths;
use crate::site::ProjectFiles;

const FOLDER: &str = ".github/workflows";
const UPLOAD: &str = "actions/upload-pages-artifact";
const JEKYLL: &str = "actions/jekyll-build-pages";

/// Each action, its input that names the folder, and that input's default.
const ACTIONS: [(&str, &str, Option<&str>); 7] = [
    (UPLOAD, "path", Some("_site")),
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

/// Inputs that name the branch to push to.
const BRANCH_INPUTS: [&str; 3] = ["branch", "publish_branch", "target_branch"];
/// Most workflows have none of these words, and need not be parsed.
const DEPLOY_WORDS: [&str; 6] = ["pages", "Pages", "gh-deploy", "ghp-", "docusaurus", "jekyll"];
/// The first version of the upload action that drops dot names, and the first that can keep them.
const DROPS_DOT_NAMES_FROM: u32 = 4;
const CAN_KEEP_DOT_NAMES_FROM: u32 = 5;

/// A step of a workflow that publishes a folder.
pub(super) struct DeployStep {
    /// The workflow, from the repository's root.
    pub file: String,
    /// `None` if the step does not say.
    pub folder: Option<PathBuf>,
    pub domain: Option<String>,
    pub method: DeployMethod,
    /// The site is not at the address that the remote would give.
    pub goes_elsewhere: bool,
    /// The workflow copies files, so the folder may hold just what the repository holds.
    may_be_copy: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum DeployMethod {
    /// GitHub's Jekyll builds the folder, as it would a branch.
    JekyllAction,
    Artifact {
        drops_dot_names: bool,
    },
    /// A push to this repository's `gh-pages` branch that adds no `.nojekyll`.
    Push {
        takes_dot_names: bool,
    },
    /// Any other way. It is taken to publish every file.
    Other,
}

impl DeployStep {
    pub(super) fn runs_jekyll(&self) -> bool {
        self.method == DeployMethod::JekyllAction
    }
}

/// A subfolder that a workflow sends to GitHub Pages.
pub(in crate::project) struct UploadedFolder {
    pub folder: PathBuf,
    pub workflow: PathBuf,
    /// The workflow may fill it with a copy of pages that the repository holds.
    pub may_be_copy: bool,
}

/// Nothing, unless `top` is a repository's root. What GitHub's Jekyll builds is left out, since
/// that is checked from its sources.
pub(in crate::project) fn uploaded_folders(
    files: ProjectFiles<'_>,
    top: &Path,
) -> Vec<UploadedFolder> {
    // A workflow that cannot be read is reported when the site is checked.
    let steps = deploy_steps(files, top).unwrap_or_default();
    if steps.iter().any(DeployStep::runs_jekyll) {
        return Vec::new();
    }
    let uploads = steps.into_iter().filter_map(|step| {
        let folder = step.folder.filter(|folder| folder != top && folder.starts_with(top))?;
        Some(UploadedFolder {
            folder,
            workflow: top.join(step.file),
            may_be_copy: step.may_be_copy,
        })
    });
    uploads.collect()
}

pub(super) fn deploy_steps(files: ProjectFiles<'_>, top: &Path) -> Result<Vec<DeployStep>, Error> {
    let listed = files.names_in(&top.join(FOLDER));
    let mut names: Vec<_> = listed.filter_map(|it| it.name.into_string().ok()).collect();
    names.retain(|name| name.ends_with(".yml") || name.ends_with(".yaml"));
    names.sort_unstable();
    let mut steps = Vec::new();
    for name in names {
        let file = format!("{FOLDER}/{name}");
        let text = files.text(&top.join(&file))?.unwrap_or_default();
        // GitHub does not run a workflow that it cannot parse.
        if DEPLOY_WORDS.iter().any(|word| text.contains(word))
            && let Ok(config) = Config::parse(Path::new(&file), &text)
        {
            steps.extend(Workflow { file: &file, text: &text, top }.deploy_steps(config.values()));
        }
    }
    Ok(steps)
}

struct Workflow<'a> {
    file: &'a str,
    text: &'a str,
    /// The repository's root.
    top: &'a Path,
}

impl Workflow<'_> {
    fn deploy_steps(&self, workflow: &Value) -> Vec<DeployStep> {
        let jobs = workflow["jobs"].as_object().into_iter().flat_map(|jobs| jobs.values());
        let steps: Vec<_> = jobs.filter_map(|job| job["steps"].as_array()).flatten().collect();
        let with_folder = steps.iter().filter_map(|step| {
            let (_, key, default) = ACTIONS.iter().find(|(name, ..)| *name == action(step))?;
            Some(self.deploy_step(step, input(step, key).or(*default)))
        });
        let mut found: Vec<_> = with_folder.collect();
        if found.is_empty() {
            let others = steps.iter().filter(|step| publishes(step));
            found.extend(others.map(|step| self.deploy_step(step, None)));
        }
        found
    }

    fn deploy_step(&self, step: &Value, folder: Option<&str>) -> DeployStep {
        let folder = folder.filter(|folder| !folder.contains('$'));
        let goes_elsewhere = ELSEWHERE.iter().any(|it| input(step, it).is_some_and(|it| it != "."));
        let mut words = self.text.split_whitespace();
        DeployStep {
            file: self.file.to_owned(),
            folder: folder.map(|folder| paths::join(self.top, folder.trim_start_matches('/'))),
            domain: ["cname", "fqdn"].iter().find_map(|it| Some(input(step, it)?.to_owned())),
            method: if goes_elsewhere { DeployMethod::Other } else { self.method(step) },
            goes_elsewhere,
            may_be_copy: words.any(|word| ["cp", "mv", "rsync"].contains(&word)),
        }
    }

    fn method(&self, step: &Value) -> DeployMethod {
        let adds_nojekyll = match &*action(step) {
            JEKYLL => return DeployMethod::JekyllAction,
            UPLOAD => {
                return DeployMethod::Artifact { drops_dot_names: self.drops_dot_names(step) };
            }
            "jamesives/github-pages-deploy-action" => false,
            "peaceiris/actions-gh-pages" => !is_true(step, "enable_jekyll"),
            "crazy-max/ghaction-github-pages" | "cecilapp/github-pages-deploy" => {
                raw_input(step, "jekyll").is_some() && !is_true(step, "jekyll")
            }
            _ if self.text.contains(".nojekyll") => return DeployMethod::Other,
            _ => {
                return step["run"]
                    .as_str()
                    .and_then(method_of_script)
                    .unwrap_or(DeployMethod::Other);
            }
        };
        let branch = BRANCH_INPUTS.iter().find_map(|name| input(step, name));
        // An earlier step may write the file, as `touch dist/.nojekyll` does.
        if adds_nojekyll
            || self.text.contains(".nojekyll")
            || branch.is_some_and(|it| it != "gh-pages")
        {
            return DeployMethod::Other;
        }
        DeployMethod::Push { takes_dot_names: true }
    }

    fn drops_dot_names(&self, step: &Value) -> bool {
        let uses = step["uses"].as_str().unwrap_or_default();
        let Some(version) = major_version(uses, self.text) else { return false };
        // An expression may turn out to be true.
        let is_asked_to_keep = raw_input(step, "include-hidden-files")
            .is_some_and(|value| *value != false && *value != "false");
        version >= DROPS_DOT_NAMES_FROM && !(is_asked_to_keep && version >= CAN_KEEP_DOT_NAMES_FROM)
    }
}

/// 4 for `action@v4.0.1`, and for a commit that the workflow's `text` pins as `action@7b1f # v4`.
fn major_version(uses: &str, text: &str) -> Option<u32> {
    let version = match uses.split_once('@')?.1 {
        "main" => return Some(u32::MAX),
        tag if tag.starts_with('v') => tag,
        _ => {
            let rest_of_line = text.split_once(uses)?.1.lines().next()?;
            let comment = rest_of_line.split_once('#')?.1;
            comment.rsplit([' ', '@', '=']).find(|word| word.contains(char::is_numeric))?
        }
    };
    version.trim_start_matches('v').split('.').next()?.parse().ok()
}

/// How shell commands deploy, if they run npm's `gh-pages` or `ghp-import`.
pub(super) fn method_of_script(script: &str) -> Option<DeployMethod> {
    let line = script.lines().find(|it| it.contains("gh-pages -") || it.contains("ghp-import "))?;
    let flags: Vec<_> = line.split_whitespace().filter(|word| word.starts_with('-')).collect();
    let is_npm = !line.contains("ghp-import ");
    let adds_nojekyll = script.contains("nojekyll")
        || !is_npm && (flags.contains(&"--no-jekyll") || has_short_flag(&flags, 'n'));
    let names_branch =
        has_short_flag(&flags, 'b') || flags.iter().any(|it| it.starts_with("--branch"));
    let names_repository = is_npm && (flags.contains(&"-r") || flags.contains(&"--repo"));
    let names_folder = !is_npm || flags.contains(&"-d") || flags.contains(&"--dist");
    if adds_nojekyll || names_branch || names_repository || !names_folder {
        return Some(DeployMethod::Other);
    }
    let takes_dot_names = !is_npm || flags.contains(&"-t") || flags.contains(&"--dotfiles");
    Some(DeployMethod::Push { takes_dot_names })
}

/// Whether the flag stands alone, as in `-n`, or among others, as in `-np`.
fn has_short_flag(flags: &[&str], letter: char) -> bool {
    flags.iter().any(|flag| !flag.starts_with("--") && flag.contains(letter))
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
fn raw_input<'s>(step: &'s Value, name: &str) -> Option<&'s Value> {
    let inputs = step["with"].as_object()?;
    Some(inputs.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?.1)
}

fn input<'s>(step: &'s Value, name: &str) -> Option<&'s str> {
    raw_input(step, name)?.as_str()
}

fn is_true(step: &Value, name: &str) -> bool {
    raw_input(step, name).is_some_and(|value| *value == true || *value == "true")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_read_from_the_tag_or_from_the_comment_on_a_commit() {
        assert_eq!(major_version("a/b@v3.0.1", ""), Some(3));
        assert_eq!(major_version("a/b@7b1f", "uses: a/b@7b1f # v4.0.0\r\n"), Some(4));
        assert_eq!(major_version("a/b@7b1f", "uses: a/b@7b1f # tag=v5\n"), Some(5));
        assert_eq!(major_version("a/b@7b1f", "uses: a/b@7b1f\n# v4"), None);
    }

    #[test]
    fn a_command_pushes_through_jekyll_unless_a_flag_says_otherwise() {
        for (script, takes_dot_names) in [
            ("npx gh-pages -d dist", false),
            ("gh-pages -d dist -t", true),
            ("ghp-import -p out", true),
        ] {
            assert_eq!(method_of_script(script), Some(DeployMethod::Push { takes_dot_names }));
        }
        for script in ["gh-pages -d dist --nojekyll", "gh-pages -d a -b live", "ghp-import -np out"]
        {
            assert_eq!(method_of_script(script), Some(DeployMethod::Other), "{script}");
        }
        assert_eq!(method_of_script("make"), None);
    }
}
