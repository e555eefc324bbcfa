//! What a check covers, and what it says of the rest.

use crate::project::Project;

#[test]
fn what_was_not_read_is_counted_in_one_notice() {
    let project = Project::new(&[
        ("index.html", "<a href=linked.html>"),
        ("linked.html", "<a href='{{ next }}'>"),
        ("row.html", "<a href='{{ next }}'>"),
        ("_includes/nav.html", "<a href=index.html>"),
        ("a.md", ""),
        ("b.php", ""),
        ("node_modules/x/c.md", ""),
    ]);
    let run = project.check(".");
    run.finds(&["missing-target {{ next }}"]).prints("never filled in");
    run.says(
        "the links in 1 Markdown file, 1 PHP file and 2 templates were not checked; --markdown",
    );
}

#[test]
fn the_setting_that_explains_most_errors_comes_first() {
    let project = Project::new(&[
        ("index.html", "<a href=a><a href=b><a href=void>"),
        ("a.html", ""),
        ("b.html", ""),
        ("c.md", ""),
    ]);
    let run = project.run(".");
    assert!(
        run.stderr.starts_with("note: 2 of 3 errors would vanish")
            && run.stderr.contains("--clean-urls"),
        "{run:?}"
    );
    project.check(". --clean-urls").finds(&["missing-target void"]);
}

#[test]
fn ignores_that_swallow_most_links_are_told() {
    let project = Project::new(&[(
        "index.html",
        "<a href=a.html><a href=b.html><a href=c.html><img src=d.png>",
    )]);
    project.run(". --ignore *.html").says("ignores skip 3 of the site's 4 links");
    assert_eq!(project.run(". --ignore a.html").stderr, "");
}

#[test]
fn named_files_are_checked_within_their_site_and_the_baseline_keeps_the_rest() {
    let project = Project::new(&[
        ("site/index.html", "<a href=void>"),
        ("site/in/a.html", "<a href=/index.html#void><a href=/>"),
        ("site/a.png", ""),
    ]);
    project.check("site/in/a.html").exits(1).finds(&["missing-fragment /index.html#void"]);
    project.check("site/a.png").exits(0).finds(&[]);
    project.run("site --update-baseline").exits(0);
    let baseline = project.read("linkproof-baseline.json");
    assert_eq!(project.run("site/in/a.html").exits(0).stderr, "");
    project.run("site/in/a.html --update-baseline").exits(0);
    assert_eq!(project.read("linkproof-baseline.json"), baseline);
}

#[test]
fn a_mount_gives_targets_and_anchors_and_is_not_checked() {
    let project = Project::new(&[
        ("linkproof.toml", "mount = ['/api/=api', 'https://cdn.example/=media']"),
        (
            "site/index.html",
            "<a href=/api/#f><a href=../api/#g><a href=/API/><img src=//cdn.example/A.png>",
        ),
        ("api/index.html", "<a id=f href=void>"),
        ("media/a.png", "x"),
    ]);
    let run = project.check("site --base-url /v/");
    run.finds(&[
        "missing-fragment ../api/#g",
        "outside-site /API/",
        "case-mismatch //cdn.example/A.png",
    ]);
    assert_eq!(run.findings()[2]["suggestion"], "//cdn.example/a.png");
    project.run("site --mount api").exits(2).says("is not URL=DIR");
}

#[test]
fn the_links_of_a_manifest_and_of_a_module_are_listed() {
    let project = Project::new(&[
        (
            "index.html",
            "<link rel=manifest href=manifest.json><script type=module src=js/a.js></script>",
        ),
        ("manifest.json", r#"{"start_url":"start"}"#),
        ("js/a.js", "import './b.js'"),
    ]);
    project
        .run(". --list-links")
        .exits(0)
        .prints("manifest.json:1:15\tstart\t/start")
        .prints("js/a.js:1:9\t./b.js\t/js/b.js");
}

#[test]
fn markdown_that_is_named_beside_a_page_is_checked_too() {
    let project = Project::new(&[("index.html", "<p>"), ("README.md", "[a](gone.md)")]);
    project.check("index.html README.md").exits(1).finds(&["missing-target gone.md"]);
}

#[test]
fn what_is_named_and_not_used_gets_a_notice() {
    let project = Project::new(&[("index.html", ""), ("form.php", ""), ("live.txt", "/")]);
    let run = project.run("index.html form.php --published live.txt --flavor mkdocs");
    run.exits(0).says("in files such as form.php, only whole URLs are read");
    run.says("--published is ignored").says("--flavor is ignored without --markdown");
}
