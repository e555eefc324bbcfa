//! Adopting a site that has known faults.

use crate::project::Project;

fn adopted() -> Project {
    let project = Project::new(&[("site/index.html", "<a href=b><a href=a><a href=a><a href=#x>")]);
    project.run("site --update-baseline").exits(0).says("recorded 4 findings");
    project
}

#[test]
fn the_file_is_sorted_with_an_entry_to_a_line() {
    assert_eq!(
        adopted().read("linkproof-baseline.json"),
        r#"{
  "version": 1,
  "findings": [
    {"file":"index.html","rule":"missing-fragment","target":"/index.html#x"},
    {"file":"index.html","rule":"missing-target","target":"/a"},
    {"file":"index.html","rule":"missing-target","target":"/b"}
  ]
}
"#
    );
}

#[test]
fn only_what_is_new_fails_and_what_is_gone_is_told() {
    let project = adopted();
    project.write("site/index.html", "\n\n<a href=/a><a href=#x>");
    project
        .run("site")
        .exits(0)
        .says("no longer occurs: index.html: missing-target /b")
        .prints("2 in the baseline");
    project.write("site/new.html", "<a href=a>");
    project.write("site/index.html", "<a href=#x><a href=#y>");
    project.check("site").exits(1).finds(&["missing-fragment #y", "missing-target a"]);
}

#[test]
fn an_incomplete_run_leaves_it_alone() {
    let project = adopted();
    let before = project.read("linkproof-baseline.json");
    project.write("site/index.html", "");
    project.write("site/a.xhtml", "<a>");
    project.run("site --update-baseline").exits(2).says("is left as it was");
    assert_eq!(project.read("linkproof-baseline.json"), before);
}

#[test]
fn entries_of_checks_that_did_not_run_stay() {
    let project = adopted();
    project.write("live", "/was");
    project.run("site --published live --update-baseline").exits(0);
    let run = project.run("site --update-baseline");
    assert!(!run.exits(0).stderr.contains("no longer"));
    project.run("site --published live").exits(0);
}

#[test]
fn one_that_cannot_be_read_is_named_and_left() {
    let project = adopted();
    project.run("site --baseline absent").exits(2).says("--update-baseline creates it");
    for (content, message) in [
        ("{\"version\": 2, \"findings\": {}}", "has version 2"),
        ("{\"version\": 1,\n<<<<<<< HEAD", "at line 2"),
        ("{\"version\": 1, \"urls\": {}}", "missing field `findings`"),
    ] {
        project.write("known", content);
        project.run("site --baseline known --update-baseline").exits(2).says(message);
        assert_eq!(project.read("known"), content);
    }
}

#[test]
fn it_holds_under_another_prefix() {
    adopted().run("site --base-url /preview/7/").exits(0).prints("4 in the baseline");
}
