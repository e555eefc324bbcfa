//! Pacing, and the keys `only`, `insecure` and `code`.

use super::{EXTERNAL, by_status, site, verdicts};
use crate::project::Run;
use crate::server::{Server, reply};

#[test]
fn a_429_is_asked_again_beyond_the_retries() {
    let server = Server::start(|request, out| match request.repeats {
        0..3 => reply(out, "429 Slow"),
        _ => reply(out, "404 Not Found"),
    });
    let project = site(&server.urls("/a"), "retries = 1");
    assert_eq!(verdicts(&project.check(EXTERNAL)), ["dead-external /a"]);
}

#[test]
fn a_host_that_answers_only_429_is_given_up_and_the_verdict_counts_its_links() {
    let server = Server::start(|_, out| reply(out, "429 Slow"));
    let project = site(&server.urls("/a /b"), "max-retry-after = 0.2");
    project.run(EXTERNAL).exits(0).prints("keeps answering 429").prints(", 2 unverified");
    let run = project.check(&format!("{EXTERNAL} --allow unverified-external"));
    assert_eq!(run.finds(&[]).json()["summary"]["unverified"], 2);
}

#[test]
fn only_the_urls_that_match_are_asked() {
    let server = by_status();
    let project = site(&server.urls("/404/in /404/out"), "only = ['*/in']");
    assert_eq!(
        verdicts(project.check(EXTERNAL).says("1 URL on other sites")),
        ["dead-external /404/in"]
    );
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn an_insecure_host_needs_a_named_config_and_is_sent_no_header() {
    let (server, _) = Server::start_tls();
    let headers = format!("[external.headers.'{}']\nX-Key = 'KEY'", server.origin);
    let project = site(&server.urls("/"), &format!("insecure = ['127.0.0.1']\n{headers}"));
    Run::of(project.linkproof(&format!("{EXTERNAL} --format json")).env("KEY", "dummy")).finds(&[]);
    assert!(!server.requests()[0].head.contains("dummy"));

    project.write("linkproof.toml", "[external]\ninsecure = ['127.0.0.1']");
    project.run("--external").exits(2).says("`insecure`").says("--config");
    let other = site(&server.urls("/"), "insecure = ['127.0.0.1:1']");
    other.run(EXTERNAL).prints("its certificate is not signed by an authority");
}

#[test]
fn urls_in_code_are_asked_on_request() {
    let server = by_status();
    let origin = &server.origin;
    for (setting, findings) in [("", 0), ("code = true", 3)] {
        let project = site(&[], setting);
        project.write("index.html", format!("<pre>curl {origin}/404/a</pre>"));
        project.write(
            "a.md",
            format!("`{origin}/404/b`\n\n    get \"{origin}/404/c\"\n\n<!-- {origin}/404/d -->"),
        );
        assert_eq!(
            project.check(&format!("{EXTERNAL} index.html a.md")).findings().len(),
            findings
        );
    }
}
