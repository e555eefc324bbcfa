//! A URL as the input, against servers on loopback.

use crate::project::{Project, Run, text};
use crate::server::{Server, reply, serve};

/// An answer that starts with a digit is a status with its headers. Any other is a file's content.
fn serving(answers: &[(&str, &str)]) -> Server {
    let answers: Vec<_> =
        answers.iter().map(|&(path, answer)| (path.to_owned(), answer.to_owned())).collect();
    Server::start(move |request, out| {
        let content_type = match request.path.rsplit('.').next() {
            Some("css") => "text/css",
            Some("js") => "text/javascript",
            Some("png") => "image/png",
            Some("txt") => "text/plain",
            Some("xml") => "text/xml",
            _ => "text/html",
        };
        match answers.iter().find(|(path, _)| *path == request.path || path == "*") {
            Some((_, answer)) if answer.starts_with(|c: char| c.is_ascii_digit()) => {
                reply(out, answer)
            }
            Some((_, content)) => serve(out, content_type, content),
            None => reply(out, "404 Not Found"),
        }
    })
}

fn crawl(server: &Server, path_and_flags: &str) -> Run {
    Project::new(&[]).check(&format!("{}{path_and_flags}", server.origin))
}

/// Each finding as `rule file link`.
fn found(run: &Run) -> Vec<String> {
    let findings = run.findings();
    findings.iter().map(|it| ["rule", "file", "href"].map(|key| text(&it[key])).join(" ")).collect()
}

fn times_asked(server: &Server, path: &str) -> usize {
    server.requests().iter().filter(|request| request.path == path).count()
}

#[test]
fn pages_below_the_start_are_followed_and_the_rest_of_the_server_is_only_asked() {
    let server = serving(&[
        ("/docs", "301 Moved\nlocation: /docs/"),
        (
            "/docs/",
            "<a href=a><a href=a?ref=b><a href=old#void><a href=/out#here><a href=/out#void><a href=/lost><script src=m.js></script>",
        ),
        ("/docs/a", "<a href=./><img src=Logo.png>"),
        ("/docs/a?ref=b", "<a href=./><img src=Logo.png>"),
        ("/docs/old", "301 Moved\nlocation: a"),
        ("/docs/logo.png", "x"),
        ("/docs/m.js", "import './gone.js';"),
        ("/out", "<p id=here><a href=/beyond>"),
    ]);
    assert_eq!(
        found(crawl(&server, "/docs").exits(1)),
        [
            "case-mismatch a.html Logo.png",
            "missing-fragment index.html old#void",
            "missing-fragment index.html /out#void",
            "missing-target index.html /lost",
            "missing-target m.js ./gone.js",
        ]
    );
    assert_eq!([times_asked(&server, "/out"), times_asked(&server, "/beyond")], [1, 0]);
}

#[test]
fn a_start_without_its_slash_resolves_links_as_a_browser_does() {
    let server = serving(&[
        ("/docs", "<a href=docs/a><a href=b>"),
        ("/docs/a", "<a href=gone>"),
        ("/b", "<a href=lost>"),
    ]);
    assert_eq!(found(&crawl(&server, "/docs")), ["missing-target docs/a.html gone"]);
}

#[test]
fn each_status_has_its_verdict() {
    let server = serving(&[
        ("/", "<a href=/401><a href=/410><a href=/500><a href=/loop><a href=/away><a href=/418>"),
        ("/401", "401 Who"),
        ("/410", "410 Gone"),
        ("/418", "418 Tea"),
        ("/500", "500 Oops"),
        ("/loop", "302 Found\nlocation: /loop"),
        ("/away", "302 Found\nlocation: https://other.example/"),
    ]);
    let project = Project::new(&[("linkproof.toml", "[external]\nretries = 0\naccept = [418]")]);
    assert_eq!(
        found(
            project
                .check(&server.origin)
                .exits(1)
                .prints("the server answers /500 with status 500")
        ),
        [
            "unverified-external index.html /401",
            "missing-target index.html /410",
            "missing-target index.html /500",
            "redirect-loop index.html /loop",
        ]
    );
}

#[test]
fn a_page_that_gets_no_answer_leaves_the_check_incomplete() {
    let server = Server::start(|request, out| match &*request.path {
        "/" => serve(out, "text/html", "<a href=mute>"),
        "/mute" => {}
        _ => reply(out, "404 Not Found"),
    });
    let project = Project::new(&[("linkproof.toml", "[external]\nretries = 0")]);
    project.run(&server.origin).exits(2).says("/mute: ");
}

#[test]
fn a_page_for_every_address_hides_no_missing_file() {
    let server = serving(&[("*", "<a href=route/a><img src=/logo>")]);
    assert_eq!(
        found(&crawl(&server, "/")),
        ["fallback-only index.html route/a", "missing-target index.html /logo"]
    );
}

#[test]
fn a_preview_stands_for_its_production_address() {
    let sitemap = "<urlset><url><loc>https://own.example/blog/listed</loc></url></urlset>";
    let server = serving(&[
        ("/pr-1/", "<a href=https://own.example/shop>"),
        ("/pr-1/sitemap.xml", sitemap),
        (
            "/pr-1/listed",
            "<a href=https://own.example/shop><a href=https://own.example/blog/Listed>",
        ),
    ]);
    crawl(&server, "/pr-1/").exits(0).says("the sitemap lists pages of https://own.example");
    let run = crawl(&server, "/pr-1/ --base-url https://own.example/blog/");
    assert_eq!(found(&run), ["case-mismatch listed.html https://own.example/blog/Listed"]);
    assert_eq!(run.findings()[0]["suggestion"], "https://own.example/blog/listed");
}

#[test]
fn a_start_that_gives_no_page_is_exit_2() {
    let server = serving(&[("/a.png", "x"), ("/loop", "302 Found\nlocation: /loop")]);
    for (path, cause) in
        [("/gone", "404 Not Found"), ("/a.png", "neither a page"), ("/loop", "never end")]
    {
        crawl(&server, path).exits(2).says(cause);
    }
    crawl(&server, "/ --browser").exits(2).says("does not work with a URL");
}

#[test]
fn the_server_cannot_lead_to_another_private_address() {
    let inner = serving(&[("*", "<p>")]);
    let server = serving(&[
        ("/", &format!("<a href=away><img src={}/a.png>", inner.origin)),
        ("/away", &format!("302 Found\nlocation: {}/", inner.origin)),
        ("/robots.txt", &format!("Sitemap: {}/sitemap.xml", inner.origin)),
    ]);
    crawl(&server, "/ --external --allow localhost-asset").exits(0);
    crawl(&server, "/away").exits(2).says("redirects to another server");
    assert!(inner.requests().is_empty());

    let project = Project::new(&[(
        "linkproof.toml",
        &format!("[external.headers.'{}']\nKey = 'HOME'", server.origin),
    )]);
    project.run(&server.origin).exits(2).says("--config");
}

#[test]
fn an_endless_site_is_refused_unless_its_endless_part_is_skipped() {
    let server =
        Server::start(|request, out| match request.path.strip_prefix("/calendar?month=") {
            Some(month) => serve(
                out,
                "text/html",
                &format!("<a href=?month={}>", month.parse::<u32>().unwrap() + 1),
            ),
            None if request.path == "/" => serve(out, "text/html", "<a href=calendar?month=1>"),
            None => reply(out, "404 Not Found"),
        });
    crawl(&server, "/").exits(2).says("the limit of 200 links").says("/calendar?month=");
    crawl(&server, "/ --exclude calendar*").exits(0);
    crawl(&server, "/ --ignore-regex month=").exits(0);
    assert_eq!(times_asked(&server, "/calendar?month=1"), 2);

    let maze = Server::start(|request, out| {
        serve(out, "text/html", &format!("{} <a href=a/><a href=b/>", request.path))
    });
    crawl(&maze, "/").exits(2).says("ever longer paths");
}

#[test]
fn a_fix_changes_only_the_sources() {
    let server = serving(&[("/", "<p>See <a href=\"/Guide/\">the guide</a>."), ("/guide/", "<p>")]);
    let project = Project::new(&[("content/index.md", "See [the guide](/Guide/).\n")]);
    project.run(&format!("{} --fix", server.origin)).exits(2).says("--sources");
    let patch = project.run(&format!("{} --sources content --diff", server.origin));
    assert_eq!(patch.stdout.matches("+++ ").count(), 1);
    project.run(&format!("{} --sources content --fix", server.origin)).exits(0);
    assert_eq!(project.read("content/index.md"), "See [the guide](/guide/).\n");
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 1);
}
