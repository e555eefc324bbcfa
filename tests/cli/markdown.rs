//! `--markdown`: each flavor's verdicts, and the rest of the program on top of them.

use crate::project::{Project, with_bom_and_crlf};

fn repository(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    project.git("init --quiet");
    project
}

#[test]
fn github_knows_folders_tabs_and_its_own_anchors() {
    let links = "[a](lib) [b](lib/#api) [c](lib/x.c#L9) [d](../../wiki) [e](#readme) \
        [f](/lib/README.md#API) [g](lib/README.md#user-content-api) [h](lib/README.md?plain=1#L2) \
        [i](lib#none) [j](Lib) [k](lib/README)";
    repository(&[("README.md", links), ("lib/README.md", "# API"), ("lib/x.c", "")])
        .check("--markdown")
        .finds(&["missing-fragment lib#none", "case-mismatch Lib", "missing-target lib/README"]);
}

#[test]
fn one_file_has_the_anchors_of_whoever_shows_the_link() {
    let links = "[a](docs/a.md#über) [b](docs/a.md#uber)";
    let project = repository(&[
        ("mkdocs.yml", "site_name: x"),
        ("README.md", links),
        ("docs/index.md", &links.replace("docs/", "")),
        ("docs/a.md", "# Über"),
    ]);
    let (on_github, in_mkdocs) = ("missing-fragment docs/a.md#uber", "missing-fragment a.md#über");
    project.check("--markdown").finds(&[on_github, in_mkdocs]);
    project.check("--markdown --flavor github").finds(&[on_github, "missing-fragment a.md#uber"]);
}

#[test]
fn a_flavor_that_is_named_needs_no_config() {
    repository(&[("a.md", "# 1 b\n[a](#_1-b) [b](/a) [c](#1-b)")])
        .check("--markdown --flavor vitepress")
        .finds(&["missing-fragment #1-b"]);
}

#[test]
fn mkdocs_leaves_raw_html_as_it_is() {
    let links =
        "![a](a.png) <img src='../a.png'> <img src='./a.png'> [b](../LICENSE.md) [c](old.md)";
    repository(&[
        ("mkdocs.yml", &with_bom_and_crlf("docs_dir: text\nexclude_docs: |\n  old.md\n")),
        ("LICENSE.md", ""),
        ("text/page.md", links),
        ("text/old.md", ""),
        ("text/a.png", "x"),
    ])
    .check("--markdown")
    .finds(&["missing-target ./a.png", "not-deployed ../LICENSE.md", "not-deployed old.md"]);
}

#[test]
fn a_plugin_excuses_only_what_it_could_make() {
    let links = "[a](api.md#lib.run) [b](#lib.run) [c](none.md) [d](Api.md) [e][lib.run]";
    let project = repository(&[
        ("mkdocs.yml", "plugins: [mkdocstrings]"),
        ("docs/index.md", links),
        ("docs/api.md", "::: lib"),
    ]);
    let wrong_case = "case-mismatch Api.md";
    project.check("--markdown").finds(&[
        "missing-fragment #lib.run",
        "missing-target none.md",
        wrong_case,
    ]);
    project.write("mkdocs.yml", "plugins: [{gen-files: {scripts: [pages.py]}}]");
    project.write("pages.py", "import mkdocs_gen_files");
    project.write("docs/index.md", "[a](reference/lib.md) [b](none.md) [c](Api.md)");
    project.check("--markdown").finds(&["missing-target none.md", wrong_case]);
}

#[test]
fn an_included_part_is_checked_from_its_page_and_reported_in_itself() {
    let project = repository(&[
        ("book.toml", ""),
        ("src/SUMMARY.md", "- [a](a.md)\n- [b](b/README.md)"),
        (
            "src/a.md",
            "{{#include parts/p.md}}\n\n{{#include none.md}}\n\n[a](b/README.md) [b](b/index.md#b)",
        ),
        ("src/b/README.md", "# B"),
        ("src/parts/p.md", "[a](a.md) [b](../x.png) [c](p.png)"),
        ("src/parts/p.png", "x"),
    ]);
    let run = project.check("--markdown");
    run.finds(&["missing-target none.md", "not-deployed b/README.md", "missing-target p.png"]);
    assert_eq!(run.findings()[2]["file"], "src/parts/p.md");
}

#[test]
fn docusaurus_follows_its_config() {
    let config = "module.exports = { baseUrl: '/sub/', \
        presets: [['classic', { docs: { path: 'text', routeBasePath: '/' } }]] }";
    let links = "[a](/b/c) [b](b/1-c.md) [c](/b/1-c.md) [d](@site/text/a.mdx) <Link to='/docs/a'>e</Link> \
        <a href='/a'>f</a> [g](_part.md) ![h](none.png)";
    repository(&[
        ("site/docusaurus.config.js", config),
        ("site/text/a.mdx", links),
        ("site/text/b/1-c.md", ""),
        ("site/text/_part.md", ""),
    ])
    .check("--markdown")
    .finds(&[
        "missing-target /docs/a",
        "missing-prefix /a",
        "not-deployed _part.md",
        "missing-target none.png",
    ]);
}

#[test]
fn vitepress_imports_images_and_copies_only_public_files() {
    repository(&[
        (".vitepress/config.ts", "export default defineConfig({ srcDir: 'text' })"),
        ("text/index.md", "![a](../a.png) [b](b.pdf) [c](/c.pdf) [d](/index.md#none)"),
        ("a.png", "x"),
        ("text/b.pdf", "x"),
        ("text/public/c.pdf", "x"),
    ])
    .check("--markdown")
    .finds(&["not-deployed b.pdf", "missing-fragment /index.md#none"]);
}

#[test]
fn jekylls_tags_name_sources() {
    let links = "---\n---\n[a]({% link b.md %}#b) [b]({% link c.md %}) [c]({% post_url 2020-01-02-d %}) \
        [d]({% post_url 2020-01-02-e %}) [e](b.md#b) [f](#menu) [g]({{ '/b.html' | relative_url }})";
    repository(&[
        ("web/_config.yml", "title: x"),
        ("web/_layouts/default.html", "<nav id=\"menu\">"),
        ("web/a.md", links),
        ("web/b.md", "---\npermalink: /far/away/\n---\n# B"),
        ("web/_posts/2020-01-02-d.md", "---\n---\n"),
    ])
    .check("--markdown")
    .finds(&["missing-target c.md", "missing-target 2020-01-02-e", "missing-target /b.html"]);
}

#[test]
fn another_generators_routes_are_counted() {
    let project = repository(&[
        ("astro.config.mjs", "export default {}"),
        ("src/content/a.mdx", "[a](/blog/) [b](../b) ![c](./C.png)"),
        ("src/content/c.png", "x"),
    ]);
    project.check("--markdown").finds(&["case-mismatch ./C.png"]);
    let run = project.run("--markdown");
    assert!([&*run.stdout, &run.stderr].concat().contains("2 links to routes of Astro"), "{run:?}");
}

#[test]
fn a_config_that_cannot_be_read_is_named() {
    repository(&[("book.toml", "[book"), ("src/a.md", "")])
        .run("--markdown")
        .exits(2)
        .says("book.toml");
}

#[test]
fn a_fix_changes_only_the_destination() {
    let page = |name: &str| {
        with_bom_and_crlf(&format!(
            "<Tabs>\n\t\t[a](./{name}.md \"Two.md\") <Link to={{'/docs/{name}'}}>b</Link>\n</Tabs>\n\n`[c](./Two.md)`\n"
        ))
    };
    let project = repository(&[
        ("docusaurus.config.js", "export default { baseUrl: '/' }"),
        ("docs/one.mdx", &page("Two")),
        ("docs/two.md", ""),
    ]);
    project.run("--markdown --fix").exits(0);
    assert_eq!(project.read("docs/one.mdx"), page("two"));
}

#[test]
fn files_that_are_shown_elsewhere_raise_no_false_alarm() {
    let project = repository(&[
        ("README.md", "[a](docs/old.md)"),
        (".github/ISSUE_TEMPLATE/bug.md", "[a](../discussions)"),
        ("docs/old.md", "% Moved\n\n[a](std/index.html) [b](Old.md)"),
    ]);
    #[cfg(unix)]
    project.symlink("docs/readme.md", "../README.md");
    project.check("--markdown").finds(&["case-mismatch Old.md"]);
}

#[test]
fn a_branch_on_github_pages_needs_no_flag() {
    repository(&[
        ("CNAME", "site.example"),
        ("index.html", "<a href=far/#here></a><a href=far/#none></a>"),
        ("a.md", "---\npermalink: /far/\n---\n# Here\n![a](a.png) <img src='./a.png'>"),
        ("a.png", "x"),
    ])
    .check("")
    .finds(&["missing-target ./a.png", "missing-fragment far/#none"]);
}

#[test]
fn a_move_keeps_each_link_in_its_own_form() {
    let project = repository(&[
        ("book.toml", ""),
        ("README.md", "[a](src/two.md)"),
        ("src/SUMMARY.md", "- [a](one.md)\n- [b](two.md)"),
        ("src/one.md", "[a](two.md#b) [b](two.html)"),
        ("src/two.md", "# B\n[a](one.md)"),
    ]);
    project.run("--markdown --move src/two.md src/far/three.md").exits(0);
    assert_eq!(project.read("README.md"), "[a](src/far/three.md)");
    assert_eq!(project.read("src/one.md"), "[a](far/three.md#b) [b](far/three.html)");
    assert_eq!(project.read("src/far/three.md"), "# B\n[a](../one.md)");
}

#[test]
fn a_backslash_breaks_a_link_where_the_renderer_encodes_it() {
    let text = "[a](docs\\a.md#a) <a href='docs\\a.md'>b</a>\n";
    let project = repository(&[("README.md", text), ("docs/a.md", "# A")]);
    project.check("--markdown").finds(&["missing-target docs\\a.md#a", "backslash docs\\a.md"]);
    project.run("--markdown --fix").exits(0);
    assert_eq!(project.read("README.md"), text.replace('\\', "/"));
}

#[test]
fn a_carriage_return_alone_ends_a_line() {
    let text =
        "---\ntitle: '[a](no.md)'\n---\n# A\n```\n[b](no.md)\n```\n[c](#a) [d][]\n\n[d]: gone.md\n";
    let run = repository(&[("README.md", &text.replace('\n', "\r"))]).check("--markdown");
    run.finds(&["missing-target gone.md"]);
    assert_eq!(run.findings()[0]["line"], 10);
}

#[test]
fn a_fix_to_a_summary_or_an_include_is_followed_into_what_it_brings_in() {
    let files = [
        ("book.toml", ""),
        ("src/SUMMARY.md", "- [a](a.md)\n- [b](B.md)\n- [c](c.md)"),
        ("src/a.md", "{{#include parts/P.md}}"),
        ("src/b.md", "[a](a.md)"),
        ("src/c.md", "[b](b.md) [p](a.md#part) [a](A.md)"),
        ("src/parts/p.md", "# Part"),
    ];
    let project = repository(&files);
    project.run("--markdown --fix").exits(0);
    project.check("--markdown").finds(&[]);
    assert_eq!(project.read("src/c.md"), "[b](b.md) [p](a.md#part) [a](a.md)");
}
