//! What `--fix` writes to a source, and what it leaves.

use crate::project::{Project, with_bom_and_crlf};

const FIX: &str = "out --base-url /v/ --sources . --fix";

/// A site whose home page has a link in the wrong case.
fn with_source(path: &str, text: &str) -> Project {
    let page = ("out/index.html", "<img src=/v/img/Pear.png>");
    Project::new(&[page, ("out/img/pear.png", ""), (path, text)])
}

#[test]
fn only_the_wrong_letter_changes() {
    for (path, text) in [
        ("index.md", "---\nlayout: a\n---\n![a]({{ site.baseurl }}/img/Pear.png)\n"),
        ("index.md", "---\ntitle: Ž\nimage: '/img/Pear.png'\n---\n"),
        ("content/_index.md", "+++\ncover = 'img/Pear.png'\n+++\n"),
        ("content/_index.md", "{{< figure src=\"/img/Pear.png\" >}}\n"),
        ("README.md", "![a][b]\n\n[b]: img/Pear.png\n"),
        ("index.rst", "Title\n=====\n\n.. image:: img/Pear.png\n"),
        ("index.adoc", "= Title\n\nimage::img/Pear.png[]\n"),
        ("layouts/base.html", "<img\n\tsrc=\"{{ \"img/Pear.png\" | relURL }}\">\n"),
        ("src/pages/index.js", "export default () =>\n<img src={useBaseUrl('/img/Pear.png')} />\n"),
        ("_data/site.yml", "logos:\n  - /img/Pear.png\n"),
        ("data/site.json", "{\n\"logo\": \"\\/img\\/Pear.png\"}\n"),
    ] {
        for text in [text.to_owned(), with_bom_and_crlf(text)] {
            let project = with_source(path, &text);
            project.run(FIX).exits(0);
            assert_eq!(project.read(path), text.replace("Pear", "pear"));
        }
    }
}

#[test]
fn what_is_no_link_stays() {
    for (path, text) in [
        ("index.md", "---\naliases: [/img/Pear.png]\ndescription: /img/Pear.png\n---\n"),
        ("index.md", "Use \"/img/Pear.png\" or {{ '/img/Pear.png' | relative_url }}."),
        ("index.md", "{% raw %}![a](/img/Pear.png){% endraw %}"),
        ("index.md", "{% include note.html text='/img/Pear.png' %}"),
        ("index.html", "<pre><img src=/img/Pear.png></pre>"),
        ("layouts/base.html", "<script>show('/img/Pear.png')</script>"),
        ("style.css", "p { background: url(/img/Pear.png) }"),
        ("vercel.json", "{\"images\": {\"a\": \"/img/Pear.png\"}}"),
        ("tests/expected.json", "[\"/img/Pear.png\"]"),
        (".github/workflows/audit.yml", "urls: [/img/Pear.png]"),
        ("last-run.json", "{\"version\": 1, \"findings\": [{\"href\": \"/v/img/Pear.png\"}]}"),
    ] {
        let project = with_source(path, text);
        project.run(FIX).exits(1);
        assert_eq!(project.read(path), text);
        assert!(project.read("out/index.html").contains("Pear"), "{text}");
    }
}

#[test]
fn what_git_ignores_stays_even_if_it_is_named() {
    let project = with_source("made/docs/index.md", "![a](/img/Pear.png)");
    project.write(".gitignore", "/made");
    project.git("init");
    project.run(FIX).exits(1);
    project
        .run("out --base-url /v/ --sources made/docs --fix")
        .exits(1)
        .prints("made/docs/index.md");
    assert_eq!(project.read("made/docs/index.md"), "![a](/img/Pear.png)");
}

#[test]
fn the_prefix_is_not_written() {
    for (path, text) in
        [("index.md", "![a](/Pear.png)"), ("static/index.html", "<img src=/Pear.png>")]
    {
        let page = ("out/index.html", "<img src=/Pear.png>");
        let project = Project::new(&[page, ("out/Pear.png", ""), (path, text)]);
        project.run(&format!("{FIX} --unsafe-fixes")).exits(1).prints(path);
        assert_eq!(project.read(path), text);
    }
}

#[test]
fn a_link_that_names_a_file_has_only_its_fragment_fixed() {
    let source =
        "[a]({% link docs/01-Use.md %}#Go) [b](docs/01-Use.md#End) [c]({{< ref \"01-Use#Mid\" >}})";
    let project = Project::new(&[
        ("out/index.html", "<a href=/v/how/#Go><a href=/v/how/#End><a href=/v/how/#Mid>"),
        ("out/how/index.html", "<p id=go><p id=end><p id=mid>"),
        ("index.md", source),
        ("docs/01-Use.md", "---\npermalink: /how/\n---\n"),
    ]);
    project.run(FIX).exits(0);
    let fixed = source.replace("#Go", "#go").replace("#End", "#end").replace("#Mid", "#mid");
    assert_eq!(project.read("index.md"), fixed);
}

#[test]
fn a_working_link_is_not_taken_for_the_theme_s_broken_one() {
    let source = "![a](img/Pear.png) [b]({% link Use.md %}) [c](../Use.md)";
    let project = Project::new(&[
        (
            "out/a/index.html",
            "<img src=/v/a/img/Pear.png><a href=/v/use/><img src=/v/img/Pear.png><a href=/v/Use/>",
        ),
        ("out/a/img/Pear.png", ""),
        ("out/img/pear.png", ""),
        ("out/use/index.html", ""),
        ("Use.md", ""),
    ]);
    for part in source.split_inclusive(')') {
        project.write("a/index.md", part);
        project.run(FIX).exits(1);
        assert_eq!(project.read("a/index.md"), part);
    }
}

#[test]
fn prose_without_a_page_is_edited_only_where_pages_can_include_it() {
    for (path, fixed) in [("snippets/logo.md", "pear"), ("NOTES.md", "Pear")] {
        let project = with_source(path, "![a](/img/Pear.png)");
        project.write("index.md", "Home");
        project.run(FIX).prints(path);
        assert_eq!(project.read(path), format!("![a](/img/{fixed}.png)"));
    }
}

#[test]
fn a_copied_file_is_fixed_with_its_original() {
    let style = "/* url(../Pear.png) */ p { background: url(../Pear.png) }";
    let project = Project::new(&[
        ("out/index.html", "<link rel=stylesheet href=css/a.css>"),
        ("out/pear.png", ""),
        ("out/css/a.css", style),
        ("static/css/a.css", style),
        ("static/old/a.css", style),
    ]);
    project.run(FIX).exits(0);
    let fixed = "/* url(../Pear.png) */ p { background: url(../pear.png) }";
    assert_eq!([project.read("out/css/a.css"), project.read("static/css/a.css")], [fixed; 2]);
    assert_eq!(project.read("static/old/a.css"), style);
}

#[test]
fn a_module_is_edited_only_if_it_is_copied() {
    let module = "const name = './Part.js'; import './Part.js';";
    let typed = "const name: string = './Part.js'; import './Part.js';";
    for (path, text, fixed) in [
        ("static/app.js", module, "const name = './Part.js'; import './part.js';"),
        ("src/app.ts", typed, typed),
    ] {
        let project = Project::new(&[
            ("out/index.html", "<script type=module src=app.js></script>"),
            ("out/app.js", module),
            ("out/part.js", ""),
            (path, text),
        ]);
        project.run(FIX);
        assert_eq!(project.read(path), fixed);
    }
}

#[test]
fn a_site_without_a_build_is_its_own_source() {
    let project = Project::new(&[("index.html", "<img src=/v/Pear.png>"), ("pear.png", "")]);
    project.run(". --base-url /v/ --sources . --fix").exits(0);
    assert_eq!(project.read("index.html"), "<img src=/v/pear.png>");
}

#[test]
fn a_relative_link_in_a_template_may_be_right_elsewhere() {
    let project = Project::new(&[
        ("out/a/index.html", "<img src=Pear.png>"),
        ("out/a/pear.png", ""),
        ("out/b/index.html", "<img src=Pear.png>"),
        ("out/b/Pear.png", ""),
        ("layouts/base.html", "<img src=Pear.png>"),
    ]);
    project.run(FIX).exits(1);
    assert_eq!(project.read("layouts/base.html"), "<img src=Pear.png>");
}
