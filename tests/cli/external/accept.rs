//! `[external] accept`.

use super::{EXTERNAL, site, verdicts};
use crate::server::{Server, reply};

#[test]
fn an_accepted_status_works_without_retries_and_is_not_cached() {
    let server = Server::start(|request, out| match &*request.path {
        "/to-403" => reply(out, "302 Found\nlocation: /403/shop"),
        "/302/shop" => reply(out, "302 Found\nlocation: /404"),
        path => reply(out, &format!("{} Status", &path[1..4])),
    });
    let urls = server.urls("/403/shop /429/shop /302/shop /to-403 /404/shop /403/other");
    let plain = "cache = 'cache'\nretries = 1\nmax-retry-after = 0.1";
    let project = site(&urls, &format!("{plain}\naccept = {{ '*/shop' = [302, 403, 429] }}"));
    assert_eq!(
        verdicts(&project.check(EXTERNAL)),
        ["dead-external /404/shop", "unverified-external /403/other"]
    );
    assert_eq!(server.requests().iter().filter(|request| request.path == "/429/shop").count(), 1);

    project.write("linkproof.toml", format!("[external]\nallow-private = true\n{plain}"));
    assert_eq!(project.check(EXTERNAL).findings().len(), urls.len());
    site(&urls, "accept = { '*' = [42] }").run(EXTERNAL).exits(2).says("42 is no HTTP status");
}

#[test]
fn a_long_pause_with_an_accepted_status_ends_the_requests_and_is_no_finding() {
    let server = Server::start(|_, out| reply(out, "429 Slow\nretry-after: 86400"));
    let project = site(&server.urls("/a /b /c"), "per-host = 1\naccept = { '*' = [429] }");
    project.check(EXTERNAL).finds(&[]);
    assert_eq!(server.requests().len(), 1);
}
