//! `--published`.

use std::io::Write;

use crate::project::{Project, with_bom_and_crlf};

const URLS: [&str; 4] = [
    "https://own.example/",
    "https://own.example/was",
    "https://own.example/old/topic/",
    "https://own.example/ended",
];

fn project() -> Project {
    Project::new(&[
        ("site/index.html", ""),
        ("site/new/topic/index.html", ""),
        ("site/_redirects", "/was /\n/* /index.html 200"),
    ])
}

#[test]
fn a_sitemap_its_gzip_and_a_list_give_the_same_findings() {
    let sitemap = format!(
        "<urlset>{}</urlset>",
        URLS.map(|url| format!("<url><loc>{url}</loc></url>")).concat()
    );
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(sitemap.as_bytes()).unwrap();
    let list = with_bom_and_crlf(&format!("# live\n\n  {}\n", URLS.join("\t\n")));
    for content in [sitemap.into_bytes(), gzip.finish().unwrap(), list.into_bytes()] {
        let project = project();
        project.write("live", content);
        project
            .check("site --published live")
            .exits(1)
            .finds(&[
                "removed-url https://own.example/old/topic/",
                "removed-url https://own.example/ended",
            ])
            .prints("add to _redirects: /old/topic/ /new/topic/ 301");
    }
}

#[test]
fn a_list_that_proves_nothing_is_refused() {
    let project = project();
    for (content, message) in [
        ("https://other.example/", "lists no URL under https://own.example/"),
        ("/\nown.example/a", "line 2: expected a URL"),
        ("<sitemapindex/>", "an index of sitemaps"),
        ("<!doctype html><title>404</title>", "no sitemap"),
    ] {
        project.write("live", content);
        project.run("site --published live --base-url https://own.example").exits(2).says(message);
    }
}

#[test]
fn the_previous_build_keeps_its_pages_downloads_and_headings() {
    let project = Project::new(&[
        (
            "old/index.html",
            "<h2 id=kept></h2><h3 id=went></h3><p id=x1><a href=a.zip></a><img src=1f.png>",
        ),
        ("old/a.zip", "x"),
        ("old/1f.png", "x"),
        ("old/tea/index.html", "<h1 id=cup>"),
        ("old/pot.html", ""),
        ("old/404.html", ""),
        ("site/index.html", "<p id=kept>"),
        ("site/green.html", "<h1 id=mug>"),
        ("site/_redirects", "/tea/ /green.html"),
    ]);
    let run = project.check("site --published old");
    let line = |finding: &serde_json::Value| {
        format!("{} {}", finding["rule"], finding["target"]).replace('"', "")
    };
    assert_eq!(
        Vec::from_iter(run.exits(1).findings().iter().map(line)),
        [
            "removed-url /a.zip",
            "removed-anchor /#went",
            "removed-url /pot.html",
            "removed-anchor /tea/#cup"
        ]
    );
}
