//! `GITHUB_TOKEN`. One server stands for github.com, and another for its API.

use super::{EXTERNAL, site, verdicts};
use crate::project::{Project, Run};
use crate::server::{Server, reply};

fn check(project: &Project, web: &Server, api: &Server, token: &str) -> Run {
    let mut command = project.linkproof(&format!("{EXTERNAL} --format json"));
    command.env("GITHUB_SERVER_URL", &web.origin).env("GITHUB_API_URL", &api.origin);
    Run::of(command.env("GITHUB_TOKEN", token))
}

fn was_sent_the_token(server: &Server) -> bool {
    server.requests().iter().any(|request| request.head.contains("bearer dummy"))
}

#[test]
fn the_api_is_asked_where_the_site_turns_a_request_away() {
    let web = Server::start(|request, out| match &*request.path {
        "/o/open" => reply(out, "200 OK"),
        "/o/private" => reply(out, "404 Not Found"),
        _ => reply(out, "403 Forbidden"),
    });
    let elsewhere = Server::start(|_, out| reply(out, "200 OK"));
    let away = format!("301 Moved\nlocation: {}/", elsewhere.origin);
    let api = Server::start(move |request, out| match &*request.path {
        "/repos/o/r" | "/repos/o/private" | "/repositories/7" => reply(out, "200 OK"),
        "/repos/o/renamed" => reply(out, "301 Moved\nlocation: /repositories/7"),
        "/repos/o/away" => reply(out, &away),
        _ => reply(out, "404 Not Found"),
    });
    let paths =
        "/o/open /o/r /o/renamed /o/private /o/gone /o/r/blob/main/gone.md /o/r/wiki/Page /o/away";
    let run = check(&site(&web.urls(paths), ""), &web, &api, "dummy");
    assert_eq!(
        verdicts(&run),
        [
            "dead-external /o/private",
            "dead-external /o/gone",
            "dead-external /o/r/blob/main/gone.md",
            "unverified-external /o/r/wiki/Page",
            "unverified-external /o/away",
        ]
    );
    assert!(was_sent_the_token(&api) && !was_sent_the_token(&web));
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn the_api_is_left_alone_without_a_token_and_after_a_refusal() {
    let web = Server::start(|_, out| reply(out, "429 Slow\nretry-after: 86400"));
    let api = Server::start(|_, out| reply(out, "403 Forbidden\nx-ratelimit-remaining: 0"));
    let project = site(&web.urls("/o/a /o/b /o/c"), "per-host = 1");
    assert_eq!(check(&project, &web, &api, "").findings().len(), 3);
    assert!(api.requests().is_empty());

    let run = check(&project, &web, &api, "dummy");
    assert_eq!(run.exits(0).says("GitHub's API answered 403").findings().len(), 3);
    assert_eq!(api.requests().len(), 1);
}
