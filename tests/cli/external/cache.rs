//! `[external] cache`.

use super::{EXTERNAL, by_status, site, verdicts};
use crate::project::{Run, repository_file};

#[test]
fn the_cache_keeps_successes_only_and_is_rebuilt_when_damaged() {
    let server = by_status();
    let project = site(&server.urls("/200 /404"), "cache = 'store/cache'");
    let asked = |run: Run| {
        run.exits(1)
            .code
            .map(|_| server.requests().iter().filter(|request| request.path == "/200").count())
    };
    assert_eq!(asked(project.run(EXTERNAL)), Some(1));
    assert_eq!(asked(project.run(EXTERNAL)), Some(1));
    assert_eq!(server.requests().len(), 3);

    project.write("store/cache", "{\"version\": 1, \"ur");
    project.run(EXTERNAL).says("it is rebuilt");
    assert_eq!(asked(project.run(EXTERNAL)), Some(2));
    project.write("linkproof.toml", project.read("linkproof.toml") + "\ncache-max-age = 0");
    assert_eq!(asked(project.run(EXTERNAL)), Some(3));
}

#[test]
fn the_first_released_cache_opens_whole() {
    let server = by_status();
    let project = site(&server.urls("/works /moved"), "cache = 'cache'\ncache-max-age = '99years'");
    let released =
        std::fs::read_to_string(repository_file("fixtures/released/cache-1.json")).unwrap();
    project.write("cache", released.replace("http://127.0.0.1:9", &server.origin));
    assert_eq!(
        verdicts(&project.check(&format!("{EXTERNAL} --warn redirected-link"))),
        ["redirected-link /moved"]
    );
    assert!(server.requests().is_empty());
}

#[cfg(unix)]
#[test]
fn ctrl_c_saves_the_cache_and_gives_no_verdict() {
    use std::thread::sleep;
    use std::time::Duration;

    use crate::server::{Server, reply};

    let server = Server::start(|request, out| match &*request.path {
        "/a-quick" => reply(out, "200 OK"),
        _ => sleep(Duration::from_secs(600)),
    });
    let settings = "cache = 'cache'\nper-host = 1\ntimeout = 600";
    let project = site(&server.urls("/a-quick /b-stalled"), settings);
    let child = project.linkproof(EXTERNAL).stdout(std::process::Stdio::piped()).spawn().unwrap();
    // With one connection, the second request shows that the first was answered.
    assert!((0..600).any(|_| {
        sleep(Duration::from_millis(100));
        server.requests().len() == 2
    }));
    Run::of(project.command("sh").args(["-c", &format!("kill -INT {}", child.id())])).exits(0);
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(130), &b""[..]));
    let cache = project.read("cache");
    assert!(cache.contains("/a-quick") && !cache.contains("/b-stalled"), "{cache}");
}
