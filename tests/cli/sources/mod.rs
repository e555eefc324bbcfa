//! `--sources`.

mod edits;
mod pages;

use crate::project::{Project, text};

/// Each finding's link, and where it was placed.
fn places(files: &[(&str, &str)]) -> Vec<String> {
    let findings = Project::new(files).check("out --base-url /v/ --sources .").findings();
    let place = |source: &serde_json::Value| match source.is_null() {
        true => "nowhere".to_owned(),
        false => format!("{}:{}:{}", text(&source["file"]), source["line"], source["column"]),
    };
    findings
        .iter()
        .map(|finding| format!("{} {}", text(&finding["href"]), place(&finding["source"])))
        .collect()
}

#[test]
fn links_are_found_as_generators_rewrite_them() {
    let found = places(&[
        (
            "out/guide/use/index.html",
            "<a href=../setup/#go><img src=../../img/a%20b.png><a href=/v/gone/><img src=/v/c.png><a href=twice><a href=twice>",
        ),
        (
            "docs/guide/use.md",
            "---\nimage: /c.png\n---\n[a](setup.md#go) ![b](<../img/a b.png>)\n\n[c]: /gone/\n\n[d](twice)\n[e](twice \"title\")",
        ),
    ]);
    assert_eq!(
        found,
        [
            "../setup/#go docs/guide/use.md:4:5",
            "../../img/a%20b.png docs/guide/use.md:4:24",
            "/v/gone/ docs/guide/use.md:6:6",
            "/v/c.png docs/guide/use.md:2:8",
            "twice docs/guide/use.md:8:5",
            "twice docs/guide/use.md:9:5",
        ]
    );
}

#[test]
fn each_kind_of_source_is_read_without_its_examples() {
    let found = places(&[
        ("out/a.html", "<a href=1.html><img src=2.png>"),
        ("src/a.rst", "Like so::\n\n   `x <1.html>`_\n\n`x <1.html>`_\n\n.. figure:: 2.png\n"),
        ("out/b.html", "<a href=3.html#s><img src=4.png>"),
        ("src/b.adoc", "----\nimage::4.png[]\n----\nxref:3.adoc#s[x]\nimage::4.png[]"),
        ("out/c.html", "<a href=5><link rel=icon href=/v/6.ico><a href=/v/7/>"),
        ("src/c.mdx", "```\n[x](5)\n```\n`[x](5)` <!-- [x](5) -->\n<Link to=\"5\">"),
        ("layouts/head.html", "<link rel=icon href=\"{{ \"6.ico\" | relURL }}\">"),
        ("data/menu.yml", "- name: Seven\n  url: /7/\n"),
    ]);
    assert_eq!(
        found,
        [
            "1.html src/a.rst:5:5",
            "2.png src/a.rst:7:13",
            "3.html#s src/b.adoc:4:6",
            "4.png src/b.adoc:5:8",
            "5 src/c.mdx:5:11",
            "/v/6.ico layouts/head.html:1:26",
            "/v/7/ data/menu.yml:2:8",
        ]
    );
}

#[test]
fn doubt_gives_no_place() {
    let found = places(&[
        ("out/a.html", "<a href=/v/theme><a href=/v/either><a href=../b.html><a href=/v/setup/>"),
        ("out/b.html", ""),
        ("src/a.md", "[works](/v/b.html) <img alt=\"setup\">"),
        ("src/b.md", "[another page](/v/theme)"),
        ("layouts/one.html", "<a href=/v/either>"),
        ("layouts/two.html", "<a href=/v/either>"),
    ]);
    assert_eq!(
        found,
        ["/v/theme nowhere", "/v/either nowhere", "../b.html nowhere", "/v/setup/ nowhere"]
    );
}

#[test]
fn the_source_is_fixed_and_annotated() {
    let project = Project::new(&[
        ("out/use/index.html", "<a href=../setup/#Go><img src=../Logo.png><a href=/Use/>"),
        ("out/setup/index.html", "<p id=go>"),
        ("out/logo.png", ""),
        ("docs/use.md", "[Go](setup.md#Go)\r\n![Logo](Logo.png)\r\n"),
    ]);
    project
        .run("out --sources docs --format github")
        .prints("::error file=docs/use.md,line=2,col=9")
        .prints("fix: setup.md#go");
    for fixed in ["2 fixed", "0 fixed"] {
        project
            .run("out --sources docs --fix")
            .exits(1)
            .prints(fixed)
            .says("the source is not certain");
        assert_eq!(project.read("docs/use.md"), "[Go](setup.md#go)\r\n![Logo](logo.png)\r\n");
    }
}

#[test]
fn prose_is_not_blamed_for_a_link_from_a_template() {
    let found = places(&[
        ("out/index.html", "<img src=/v/img/a.png><a href=/v/theme/>"),
        ("out/p/index.html", "<img src=/v/img/a.png><a href=/v/theme/><img src=img/a.png>"),
        ("out/p/img/a.png", ""),
        ("src/p/index.md", "![](img/a.png)\n\n    <a href=\"/v/theme/\">an example</a>\n"),
        ("src/unbuilt.md", "[x](/v/theme/)"),
        ("layouts/base.html", "<img src=\"{{ \"img/a.png\" | relURL }}\">"),
    ]);
    assert_eq!(found, ["/v/img/a.png layouts/base.html:1:15", "/v/theme/ nowhere"].repeat(2));
}

#[test]
fn front_matter_moves_a_page_and_admonitions_are_no_examples() {
    let found = places(&[
        ("out/b/index.html", "<a href=void>"),
        ("out/c/index.html", "<a href=void>"),
        ("src/a.md", "---\nslug: b\n---\n!!! note\n\n    [x](void)"),
        ("src/b.md", "+++\nslug = 'c'\n+++\n[x](void)"),
    ]);
    assert_eq!(found, ["void src/a.md:6:9", "void src/b.md:4:5"]);
}

#[test]
fn a_string_in_a_program_is_never_edited() {
    let project = Project::new(&[
        ("out/index.html", "<a href=/Index.html>"),
        ("deploy.py", "send('/Index.html')"),
    ]);
    project.run("out --sources . --fix").exits(1).prints("0 fixed");
    assert_eq!(project.read("deploy.py"), "send('/Index.html')");
    assert_eq!(project.read("out/index.html"), "<a href=/Index.html>");
}
