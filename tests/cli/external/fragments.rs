//! `[external] fragments`.

use std::thread::sleep;
use std::time::Duration;

use super::{EXTERNAL, site, verdicts};
use crate::server::{Server, reply, serve};

fn with_anchors() -> Server {
    Server::start(|request, out| match &*request.path {
        "/page" => serve(out, "text/html", "<h1 id=here><h2 id=user-content-usage>"),
        "/moved" => reply(out, "301 Moved\nlocation: /page"),
        "/merged" => reply(out, "301 Moved\nlocation: /page#here"),
        "/paper" => serve(out, "application/pdf", "%PDF"),
        "/endless" => {
            serve(out, "text/html", "<p id=early>");
            while out.write_all(&[b'x'; 1 << 16]).is_ok() {}
        }
        "/stalled" => {
            serve(out, "text/html", "<p id=early>");
            sleep(Duration::from_secs(60));
        }
        _ => reply(out, "404 Gone"),
    })
}

#[test]
fn fragments_are_looked_for_with_one_request_to_a_page() {
    let server = with_anchors();
    let working = "/page /page#here /page#usage /page#top /moved#here /merged#old /paper#page=2";
    let urls = server.urls(&format!("{working} /page#void /moved#void /gone#here"));
    assert_eq!(
        verdicts(&site(&urls, "fragments = true").check(EXTERNAL)),
        [
            "unverified-external /page#void",
            "unverified-external /moved#void",
            "dead-external /gone#here"
        ]
    );
    // Five addresses, of which two redirect.
    assert_eq!(server.requests().len(), 7);
    assert_eq!(verdicts(&site(&urls, "").check(EXTERNAL)), ["dead-external /gone#here"]);
}

#[test]
fn a_page_that_never_ends_is_read_in_part() {
    let server = with_anchors();
    for (page, timeout) in [("endless", 600), ("stalled", 2)] {
        let urls = server.urls(&format!("/{page}#early /{page}#late"));
        let run = site(&urls, &format!("fragments = true\ntimeout = {timeout}")).check(EXTERNAL);
        assert_eq!(
            verdicts(run.prints("part of the page")),
            [format!("unverified-external /{page}#late")]
        );
    }
}

#[test]
fn the_cache_vouches_only_for_anchors_that_were_found() {
    let server = with_anchors();
    let project = site(&server.urls("/page#here /page#void"), "cache = 'cache'");
    project.check(EXTERNAL).finds(&[]);
    project.write("linkproof.toml", project.read("linkproof.toml") + "\nfragments = true");
    for requests in [2, 3] {
        assert_eq!(verdicts(&project.check(EXTERNAL)), ["unverified-external /page#void"]);
        assert_eq!(server.requests().len(), requests);
    }
    project.write("index.html", format!("<a href={}/page#here>", server.origin));
    project.check(EXTERNAL).finds(&[]);
    assert_eq!(server.requests().len(), 3);
}
