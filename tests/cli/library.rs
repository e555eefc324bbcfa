//! The library's `Options` give the findings that the flags of the same names give.

use linkproof::{Options, check};

use crate::project::{Project, text};

/// Asserts that both the library and the program report exactly these links.
#[track_caller]
fn both_find(project: &Project, options: &Options, flags: &str, expected: &[&str]) {
    let report = check(options).unwrap();
    let from_library: Vec<_> = report
        .findings()
        .iter()
        .map(|finding| format!("{} {}", finding.file(), finding.href().unwrap()))
        .collect();
    let from_program: Vec<_> = project
        .check(flags)
        .findings()
        .iter()
        .map(|finding| format!("{} {}", text(&finding["file"]), text(&finding["href"])))
        .collect();
    assert_eq!(from_library, expected);
    assert_eq!(from_program, expected);
}

#[test]
fn a_folder_of_markdown_is_checked_within_its_repository() {
    let project = Project::new(&[
        ("README.md", "[a](elsewhere.md)"),
        ("docs/guide.md", "[a](/README.md) [b](gone.md)"),
    ]);
    project.git("init");
    let options = Options::new(project.path("docs")).markdown(true);
    both_find(&project, &options, "--markdown docs", &["docs/guide.md gone.md"]);
}

#[test]
fn the_flavor_decides_the_anchors() {
    let project = Project::new(&[("index.md", "# Café\n[a](#cafe) [b](#café)")]);
    let options = Options::new(project.path("")).markdown(true);
    both_find(&project, &options, "--markdown .", &["index.md #cafe"]);
    let flags = "--markdown . --flavor mkdocs";
    both_find(&project, &options.flavor("mkdocs"), flags, &["index.md #café"]);
}

#[test]
fn a_mount_offers_its_files_and_anchors() {
    let project = Project::new(&[
        ("site/index.html", "<a href=/api/a.html#here><a href=/api/a.html#gone>"),
        ("reference/a.html", "<p id=here><a href=unchecked.html>"),
    ]);
    let options = Options::new(project.path("site")).mount("/api/", project.path("reference"));
    both_find(&project, &options, "site --mount /api/=reference", &["index.html /api/a.html#gone"]);
}

#[test]
fn clean_urls_and_index_names_change_what_is_served() {
    let project = Project::new(&[
        ("index.html", "<a href=about><a href=shop/>"),
        ("about.html", "<p>"),
        ("shop/default.htm", "<p>"),
    ]);
    let options = Options::new(project.path(""));
    both_find(&project, &options.clone().clean_urls(true), ". --clean-urls", &["index.html shop/"]);
    let flags = ". --index index.html --index default.htm";
    let options = options.index("index.html").index("default.htm");
    both_find(&project, &options, flags, &["index.html about"]);
}
