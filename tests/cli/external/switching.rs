//! Eight set-ups of other checkers, each carried over as `docs/switching.md` says.

use super::{EXTERNAL, by_status};
use crate::project::{Project, Run, text};
use crate::server::{Server, reply, serve};

/// Each file's `MOCK` stands for the server.
fn project(server: &Server, files: &[(&str, &str)]) -> Project {
    let project = Project::new(&[]);
    for (name, content) in files {
        project.write(name, content.replace("MOCK", &server.origin));
    }
    project
}

/// Writes the imported config, with leave to ask the server on loopback, and returns it.
fn import(project: &Project, files: &str) -> String {
    let config = project.run(&format!("--import {files}")).exits(0).stdout.clone();
    let table = if config.contains("[external]\n") { "" } else { "[external]\n" };
    project.write("linkproof.toml", format!("{config}{table}allow-private = true\n"));
    config
}

/// The last name of each link that is reported.
fn reported(run: &Run) -> Vec<String> {
    run.findings()
        .iter()
        .map(|it| text(&it["href"]).rsplit('/').next().unwrap().to_owned())
        .collect()
}

#[test]
fn lychee_on_a_library_with_urls_in_its_code() {
    let lychee = r#"
        include_verbatim = true
        insecure = true
        max_retries = 0
        accept = ["200..=204", "403, 429"]
        exclude_path = ["bundled", "NEWS.md"]
        exclude = ['/404/(pull|commit)/']
        header = { Authorization = "dummy-secret" }"#;
    let project = project(
        &by_status(),
        &[
            ("lychee.toml", lychee),
            ("Cargo.toml", "[package]\nhomepage = 'MOCK/404/home'"),
            ("README.md", "`MOCK/404/sample` <MOCK/429/busy> <MOCK/404/pull/7>"),
            ("NEWS.md", "[a](gone.md)"),
            ("src/lib.rs", "// See MOCK/404/comment.\nformat!(\"MOCK/404/{id}\")"),
            ("bundled/z.rs", "// MOCK/404/theirs"),
        ],
    );
    let config = import(&project, "lychee.toml");
    assert!(
        config.contains("# - insecure:")
            && config.contains("# - header:")
            && !config.contains("dummy")
    );
    let run = project.check("--config linkproof.toml . **/*.rs Cargo.*");
    assert_eq!(reported(run.exits(1)), ["home", "sample", "comment"]);
}

#[test]
fn lychee_with_anchors_on_other_sites_and_an_include() {
    let server = Server::start(|request, out| match &*request.path {
        "/moved" => reply(out, "301 Moved\nlocation: /spec"),
        _ => serve(out, "text/html", "<p id=here>"),
    });
    let lychee = "include_fragments = true\nmax_redirects = 0\nremap = ['a b']\n\
                  exclude = ['spec#drawn']\ninclude = ['#drawn-too$']";
    let page = "<MOCK/spec#here> <MOCK/spec#drawn> <MOCK/spec#drawn-too> <MOCK/moved>";
    let project = project(&server, &[("lychee.toml", lychee), ("README.md", page)]);
    assert!(import(&project, "lychee.toml").contains("# - remap:"));
    assert_eq!(reported(&project.check("--config linkproof.toml .")), ["spec#drawn-too", "moved"]);
}

#[test]
fn an_ignore_file_as_windows_saves_it() {
    let ignores =
        "\u{feff}/404/jobs/\r\n\r\n# Why.\r\n^https?://127.*/course/.*\\.html$\r\n(unclosed\r\n";
    let page = "<MOCK/404/jobs/1> <MOCK/404/course/a.html> <MOCK/404/course/a.pdf>";
    let project = project(&by_status(), &[(".lycheeignore", ignores), ("README.md", page)]);
    project.run("").says("linkproof --import .lycheeignore");
    assert!(import(&project, ".lycheeignore").contains("# - `(unclosed`"));
    let run = project.check(EXTERNAL);
    assert_eq!(reported(&run), ["a.pdf"]);
    assert!(!run.stderr.contains("--import"));
}

#[test]
fn a_workflow_that_passes_the_changed_files() {
    let project = project(
        &by_status(),
        &[
            (
                "linkproof.toml",
                "[external]\nallow-private = true\naccept = [200, 403]\ntimeout = 40",
            ),
            ("docs/a.md", "<MOCK/403/shop> [a](gone.md)"),
            ("docs/untouched.md", "[a](lost.md)"),
            ("app/main.js", "import 'bundled'; // MOCK/404/note"),
            ("yarn.lock", "MOCK/404/package"),
            ("logo.png", "\0MOCK/404/binary"),
        ],
    );
    project.check(&format!("{EXTERNAL} yarn.lock logo.png")).exits(0).finds(&[]);
    let run = project.check(&format!("{EXTERNAL} docs/a.md app/main.js yarn.lock logo.png"));
    assert_eq!(reported(run.exits(1)), ["note", "gone.md"]);
}

#[test]
fn htmltest() {
    let config = "DirectoryPath: out/www\nExternalTimeout: 45\nIgnoreAltMissing: true\nIgnoreDirs: [lib]\n\
                  IgnoreURLs:\n  - /404/edit/\n  - ^/icons/touch-\\d+\\.png$\n  - ^#$";
    let page = "<a href=#><a href=MOCK/404/edit/a><a href=MOCK/404/b><img src=/icons/touch-64.png><img src=/icons/c.png>";
    let project = project(
        &by_status(),
        &[
            (".htmltest.yml", config),
            ("out/www/index.html", page),
            ("out/www/lib/a.html", "<a href=theirs>"),
            ("out/www/library.html", "<a href=ours>"),
        ],
    );
    assert!(
        import(&project, ".htmltest.yml")
            .contains("# - IgnoreAltMissing: linkproof checks only links")
    );
    assert_eq!(reported(&project.check("--config linkproof.toml")), ["b", "c.png", "ours"]);
}

#[test]
fn html_proofer() {
    let config = r#"
        root = "_site"
        base-url = "https://own.example/"
        error = ["insecure-link"]
        ignore = [{ regex = '/404/(www\.)?chat/' }, "MOCK/404/slow"]
        [external]
        allow-private = true
        accept = [429]
        per-host = 8"#;
    let page = "<a href=https://own.example/gone><a href=http://other.example/plain>\
                <a href=MOCK/404/chat/a><a href=MOCK/404/slow><a href=MOCK/429/busy><a href=MOCK/404/dead>";
    let project = project(&by_status(), &[("linkproof.toml", config), ("_site/index.html", page)]);
    assert_eq!(reported(&project.check(EXTERNAL)), ["gone", "plain", "dead"]);
}

#[test]
fn markdown_link_check() {
    let config = r#"{
        "ignorePatterns": [{ "pattern": "^/api" }, { "pattern": "^(?!http).*(?<!\\.md)$" }],
        "replacementPatterns": [{ "pattern": "^/", "replacement": "{{BASEURL}}/" }],
        "timeout": "25s", "retryOn429": true, "retryCount": 0, "aliveStatusCodes": [200, 403]
    }"#;
    let page = "[a](/docs/b.md) [b](gone.png) [c](/api/c.md) [d](../api/d.md) <MOCK/403/shop> <MOCK/404/dead>";
    let project =
        project(&by_status(), &[("links.json", config), ("docs/a.md", page), ("docs/b.md", "")]);
    import(&project, "links.json");
    assert_eq!(reported(&project.check("--config linkproof.toml")), ["d.md", "dead"]);
}

#[test]
fn muffet() {
    let other = by_status();
    let links = format!(
        "<a href=#void><a href=gone><a href={0}/404/edit/a><a href={0}/404/dead>",
        other.origin
    );
    let server = Server::start(move |request, out| match &*request.path {
        "/" => serve(out, "text/html", "<p>"),
        "/sitemap.xml" => serve(out, "text/xml", "<urlset><url><loc>/listed</loc></url></urlset>"),
        "/listed" => serve(out, "text/html", &links),
        _ => reply(out, "404 Not Found"),
    });
    let config = "allow = ['missing-fragment']\nignore = [{ regex = '/(edit|commit)/' }]\n\
                  [external]\nallow-private = true\nrate = 50\nper-host = 6\nuser-agent = 'docs check'";
    let project = project(&server, &[("linkproof.toml", config)]);
    assert_eq!(
        reported(&project.check(&format!("{EXTERNAL} {}", server.origin))),
        ["gone", "dead"]
    );
    assert!(
        server.requests().iter().all(|request| request.head.contains("user-agent: docs check"))
    );
}
