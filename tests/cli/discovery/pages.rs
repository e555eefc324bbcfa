//! GitHub Pages and GitLab Pages.

use super::address::{base_url, write_site};
use crate::project::Project;

const PROJECT_SITE: &str = "https://ann.github.io/seeds/";
const WORKFLOW: &str = ".github/workflows/site.yml";

fn repository(remote: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    project.git("init --initial-branch main");
    project.git(&format!("remote add origin {remote}"));
    project
}

fn on_github(files: &[(&str, &str)]) -> Project {
    repository("git@github.com:Ann/seeds.git", files)
}

fn workflow(step: &str) -> String {
    format!("jobs:\n  site:\n    steps:\n      - {step}\n      - uses: actions/deploy-pages@v4\n")
}

/// The host and the base URL.
#[track_caller]
fn served(project: &Project, arguments: &str) -> [String; 2] {
    let report = project.check(arguments).json();
    ["host", "base_url"].map(|key| report[key].as_str().unwrap_or("/").to_owned())
}

#[test]
fn each_sign_of_a_branch_gives_the_host_and_the_address() {
    for (sign, content, address) in [
        (".nojekyll", "", PROJECT_SITE),
        ("_config.yml", "theme: jekyll-theme-slate", PROJECT_SITE),
        ("CNAME", "\u{feff}Seeds.example\r\n", "https://seeds.example/"),
        (WORKFLOW, &workflow("uses: actions/jekyll-build-pages@v1"), PROJECT_SITE),
    ] {
        let project = on_github(&[("index.html", ""), (sign, content)]);
        assert_eq!(served(&project, ""), ["github-pages-branch", address], "{sign}");
        project.run("").says(&format!("host github-pages-branch ({sign})"));
    }
    let named = repository("https://github.com/ann/Ann.GitHub.io", &[("index.html", "")]);
    assert_eq!(served(&named, ""), ["github-pages-branch", "https://ann.github.io/"]);
    let branch = on_github(&[("index.html", "")]);
    branch.git("checkout -b gh-pages");
    assert_eq!(served(&branch, ""), ["github-pages-branch", PROJECT_SITE]);
}

#[test]
fn what_is_no_sign() {
    for files in [
        &[("CNAME", "")][..],
        &[("CNAME", "seeds.surge.sh")],
        &[("_config.yml", "title: Seeds")],
        &[(WORKFLOW, "jobs: { test: { steps: [{ run: make pages }] } }")],
    ] {
        let project = on_github(&[files, &[("index.html", "")]].concat());
        assert_eq!(served(&project, ""), ["plain", "/"], "{files:?}");
    }
    let generated =
        on_github(&[("typedoc.json", "{}"), ("docs/.nojekyll", ""), ("docs/index.html", "")]);
    assert_eq!(served(&generated, ""), ["plain", "/"]);
    let files = [("index.html", ""), (".nojekyll", "")];
    assert_eq!(served(&repository("git@forge.example:ann/seeds", &files), ""), ["plain", "/"]);
}

#[test]
fn what_is_generated_or_ignored_is_not_run_through_jekyll() {
    let files = [("docs/CNAME", "seeds.example"), ("docs/index.html", "")];
    assert_eq!(served(&on_github(&files), "")[0], "github-pages-branch");
    for more in [(".gitignore", "docs/*"), ("hugo.toml", "publishDir = 'docs'")] {
        let project = on_github(&[&files[..], &[more]].concat());
        assert_eq!(served(&project, ""), ["github-pages", "https://seeds.example/"], "{more:?}");
    }
}

#[test]
fn a_workflow_counts_for_the_folder_that_it_publishes() {
    let upload = workflow("{ uses: actions/upload-pages-artifact@v3, with: { path: ./o } }");
    let project = on_github(&[(WORKFLOW, &upload), ("o/index.html", ""), ("docs/index.html", "")]);
    assert_eq!(served(&project, "o"), ["github-pages", PROJECT_SITE]);
    assert_eq!(served(&project, "docs"), ["plain", "/"]);
    for (input, address) in
        [("external_repository: a/b", "/"), ("cname: b.example", "https://b.example/")]
    {
        let step = format!(
            "{{ uses: peaceiris/actions-gh-pages@v4, with: {{ publish_dir: o, {input} }} }}"
        );
        project.write(WORKFLOW, workflow(&step));
        assert_eq!(served(&project, "o"), ["github-pages", address]);
    }
}

#[test]
fn flags_configs_and_pages_beat_the_remote() {
    let project = on_github(&[(WORKFLOW, &workflow("run: make")), ("dist/index.html", "")]);
    assert_eq!(served(&project, ""), ["github-pages", PROJECT_SITE]);
    assert_eq!(served(&project, "--host s3"), ["s3", "/"]);
    assert_eq!(base_url(&project, "--base-url /given/"), "/given/");
    project.write("dist/index.html", "<link rel=canonical href=https://own.example/>");
    assert_eq!(base_url(&project, ""), "https://own.example/");
    write_site(&project, "dist", "/p/");
    assert_eq!(base_url(&project, ""), "/p/");
    write_site(&project, "dist", "/");
    project.check("").finds(&[]).says(&format!("pass --base-url {PROJECT_SITE}"));
    project.write("dist/b.html", "<a href=/seeds/>");
    project.check("").finds(&["missing-prefix /a.css", "missing-prefix /a.png"]);
    project.write("vite.config.js", "export default { base: '/' }");
    assert_eq!(base_url(&project, ""), "/");
}

#[test]
fn a_custom_domain_that_the_pages_are_not_written_for_is_pointed_out() {
    let project = on_github(&[("dist/CNAME", "seeds.example")]);
    write_site(&project, "dist", "/seeds/");
    project.check("").finds(&[]).says("CNAME puts the site at https://seeds.example/");
}

#[test]
fn a_branch_of_markdown_is_a_site() {
    for (folder, sign) in [(".", "CNAME"), ("docs", "CNAME"), (".", "_config.yml")] {
        let content = if sign == "CNAME" { "seeds.example" } else { "title: Seeds" };
        let (sign, readme) = (format!("{folder}/{sign}"), format!("{folder}/README.md"));
        let project = on_github(&[(&sign, content), (&readme, "![a](gone.png)")]);
        assert_eq!(project.check("").finds(&["missing-target gone.png"]).json()["root"], folder);
    }
}

#[test]
fn gitlab_pages_comes_from_its_job() {
    for pipeline in ["pages:\n  script: [make]", "site:\n  pages:\n    publish: public"] {
        let files = [(".gitlab-ci.yml", pipeline), ("public/index.html", ""), ("o/index.html", "")];
        let project = repository("git@gitlab.com:ann/farm/seeds.git", &files);
        project.write("public/index.html", "<a href=/>");
        assert_eq!(served(&project, ""), ["gitlab-pages", "/"]);
        assert_eq!(served(&project, "o"), ["plain", "/"]);
        project.write("public/index.html", "<a href=/farm/seeds/>");
        assert_eq!(base_url(&project, ""), "https://ann.gitlab.io/farm/seeds/");
    }
}

#[test]
fn a_local_build_need_not_have_the_sub_path_that_the_workflow_gives() {
    let project = on_github(&[("_config.yml", ""), ("_site/a/index.html", "")]);
    project.write(WORKFLOW, workflow("uses: actions/upload-pages-artifact@v3"));
    project.write("_site/index.html", "<a href=/>home</a><a href=/a/>a</a>");
    project.check("").finds(&[]).says(&format!("pass --base-url {PROJECT_SITE}"));
}
