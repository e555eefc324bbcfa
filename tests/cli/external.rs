//! `--external`, against servers on loopback. No test names any other address.

mod accept;
mod cache;
mod fragments;
mod github;
mod settings;
mod slow_hosts;
mod switching;

use std::time::{Duration, SystemTime};

use crate::project::{Project, Run, text};
use crate::server::{Server, reply};

/// The servers are on loopback, and `allow-private` counts only in a config that is named.
const EXTERNAL: &str = "--external --config linkproof.toml";

fn site(urls: &[String], settings: &str) -> Project {
    let page: String = urls.iter().map(|url| format!("<a href='{url}'>")).collect();
    Project::new(&[
        ("index.html", &page),
        ("linkproof.toml", &format!("[external]\nallow-private = true\n{settings}")),
    ])
}

/// Each finding as `rule /path`.
fn verdicts(run: &Run) -> Vec<String> {
    let verdict = |finding: &serde_json::Value| {
        format!(
            "{} /{}",
            text(&finding["rule"]),
            text(&finding["href"]).splitn(4, '/').last().unwrap()
        )
    };
    run.findings().iter().map(verdict).collect()
}

fn by_status() -> Server {
    Server::start(|request, out| reply(out, &format!("{} Status", &request.path[1..4])))
}

#[test]
fn with_since_only_new_urls_are_asked() {
    let server = by_status();
    let project = site(&server.urls("/404"), "");
    project.git("init --quiet");
    project.git("add .");
    project.git("commit -m first");
    let [old, new] = &server.urls("/404 /410")[..] else { unreachable!() };
    project.write("new.html", format!("<a href='{old}'><a href='{new}'>"));

    let run = project.check(&format!("{EXTERNAL} --since HEAD"));
    assert_eq!(verdicts(run.exits(1).says("1 old URL")), ["dead-external /410"]);
    assert!(server.requests().iter().all(|request| request.path == "/410"));
}

#[test]
fn there_are_three_answers_and_each_url_is_asked_once() {
    let server = by_status();
    let project = site(
        &server.urls("/200#a /200#b /204 /404 /404#a /410 /403 /401 /999"),
        "user-agent = 'ours'",
    );
    project.run("--allow localhost-link").exits(0);
    assert!(server.requests().is_empty());

    let run = project.check(&format!("{EXTERNAL} --ignore */401"));
    assert_eq!(
        verdicts(run.exits(1)),
        [
            "dead-external /404",
            "dead-external /404#a",
            "dead-external /410",
            "unverified-external /403",
            "unverified-external /999",
        ]
    );
    assert_eq!(server.requests().len(), 6);
    let head = &server.requests()[0].head;
    assert!(
        head.starts_with("get ")
            && head.contains("accept: text/html")
            && head.contains("user-agent: ours")
            && !head.contains("range")
    );
    project.run(&format!("{EXTERNAL} --update-baseline")).exits(0);
    project.check(EXTERNAL).exits(0).finds(&[]);
}

#[test]
fn passing_trouble_is_retried_when_the_server_says() {
    let server = Server::start(|request, out| match (&*request.path, request.repeats) {
        ("/seconds", 0) => reply(out, "429 Slow\nretry-after: 2"),
        ("/date", 0) => reply(
            out,
            &format!(
                "503 Busy\nretry-after: {}",
                httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3))
            ),
        ),
        ("/flaky", 0 | 1) | ("/broken", _) => reply(out, "500 Oops"),
        ("/tomorrow", _) => reply(out, "429 Slow\nretry-after: 86400"),
        _ => reply(out, "200 OK"),
    });
    let check = |path| verdicts(site(&server.urls(path), "").check(EXTERNAL).exits(0));
    let found = std::thread::scope(|scope| {
        ["/seconds", "/date", "/flaky /broken", "/tomorrow"]
            .map(|paths| scope.spawn(move || check(paths)))
            .map(|run| run.join().unwrap())
    });
    assert_eq!(found.concat(), ["unverified-external /broken", "unverified-external /tomorrow"]);
    let times = |path| {
        Vec::from_iter(
            server
                .requests()
                .iter()
                .filter(|request| request.path == path)
                .map(|request| request.time),
        )
    };
    for path in ["/seconds", "/date"] {
        assert!(
            times(path)[1] - times(path)[0] >= Duration::from_millis(1900),
            "{path} was asked again too soon"
        );
    }
    assert_eq!((times("/broken").len(), times("/tomorrow").len()), (3, 1));
}

#[test]
fn redirects_are_followed_with_their_cookies() {
    let server = Server::start(|request, out| match &*request.path {
        "/moved" => reply(out, "301 Moved\nlocation: /moved-again"),
        "/moved-again" => reply(out, "308 Moved\nlocation: home"),
        "/home" | "/for-now" => reply(out, "302 Found\nlocation: /end"),
        "/to-dead" => reply(out, "301 Moved\nlocation: /dead"),
        "/loop" => reply(out, "302 Found\nlocation: /pool"),
        "/pool" => reply(out, "302 Found\nlocation: /loop"),
        "/gate" if !request.head.contains("cookie: seen=1") => {
            reply(out, "302 Found\nset-cookie: seen=1\nlocation: /gate")
        }
        "/gate" | "/end" => reply(out, "200 OK"),
        path if path.starts_with("/on") => reply(out, &format!("302 Found\nlocation: {path}n")),
        _ => reply(out, "404 Gone"),
    });
    let run = site(&server.urls("/moved#a /for-now /to-dead /loop /gate /on"), "")
        .check(&format!("{EXTERNAL} --warn redirected-link"));
    assert_eq!(
        verdicts(&run),
        [
            "redirected-link /moved#a",
            "dead-external /to-dead",
            "dead-external /loop",
            "unverified-external /on"
        ]
    );
    assert_eq!(run.findings()[0]["suggestion"], server.urls("/home#a")[0]);
}

#[test]
fn a_certificate_must_be_trusted() {
    let (server, certificate) = Server::start_tls();
    let project = site(&server.urls("/"), "");
    assert_eq!(
        verdicts(project.check(EXTERNAL).exits(0).prints("certificate")),
        ["unverified-external /"]
    );
    assert!(server.requests().is_empty());
    // Other systems keep their certificates where a test may not add one.
    if cfg!(target_os = "linux") {
        project.write("trusted.pem", certificate);
        Run::of(
            project
                .linkproof(&format!("{EXTERNAL} --format json"))
                .env("SSL_CERT_FILE", project.path("trusted.pem")),
        )
        .finds(&[]);
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn loopback_is_not_contacted_unless_allowed() {
    let server = by_status();
    let project = site(&server.urls("/200"), "");
    project.write("linkproof.toml", "external = true");
    assert_eq!(verdicts(&project.check("")), ["localhost-link /200"]);
    assert!(server.requests().is_empty());
}

#[test]
fn the_proxy_variables_are_honoured() {
    let (proxy, server) = (Server::start(|_, out| reply(out, "410 Gone")), by_status());
    let project = site(&server.urls("/200"), "");
    Run::of(project.linkproof(EXTERNAL).env("http_proxy", &proxy.origin)).exits(1);
    assert_eq!(
        (proxy.requests()[0].path.clone(), server.requests().len()),
        (server.urls("/200").remove(0), 0)
    );
    Run::of(
        project.linkproof(EXTERNAL).env("http_proxy", &proxy.origin).env("no_proxy", "127.0.0.1"),
    )
    .exits(0);
}

#[test]
fn a_secret_goes_to_its_host_alone() {
    let other = by_status();
    let elsewhere = other.origin.clone();
    let own = Server::start(move |_, out| {
        reply(out, &format!("301 Moved\nlocation: {elsewhere}/200?echo=s3cret"))
    });
    let settings = format!(
        "cache = 'cache'\n[external.headers.'{}']\nX-Token = 'TOKEN'\nX-Other = 'UNSET_VARIABLE'",
        own.origin
    );
    let project = site(&own.urls("/"), &settings);
    let run = Run::of(
        project.linkproof(&format!("{EXTERNAL} --warn redirected-link")).env("TOKEN", "s3cret"),
    );
    run.exits(0).says("X-Other is not sent");
    assert!(
        own.requests()[0].head.contains("x-token: s3cret")
            && !other.requests()[0].head.contains("x-token")
    );
    assert!(![run.stdout, run.stderr, project.read("cache")].concat().contains("s3cret"));
}

#[test]
fn silence_from_every_host_means_offline_unless_a_cached_one_answers() {
    let server = by_status();
    let silent: Vec<_> = (0..3).map(|_| Server::start(|_, _| {}).origin + "/").collect();
    let settings = "retries = 0\ncache = 'cache'";
    site(&silent, settings).check(EXTERNAL).exits(2).says("offline").finds(&[]);
    assert_eq!(site(&silent[..2], settings).check(EXTERNAL).exits(0).findings().len(), 2);

    let project = site(&[silent, server.urls("/200")].concat(), settings);
    for requests in [1, 2] {
        assert_eq!(project.check(EXTERNAL).exits(0).findings().len(), 3);
        assert_eq!(server.requests().len(), requests);
    }
}

#[test]
fn a_host_that_is_down_for_a_moment_is_asked_again() {
    let server = Server::start(|request, out| {
        if request.repeats > 0 {
            reply(out, "200 OK");
        }
    });
    let paths = Vec::from_iter((0..20).map(|number| format!("/{number}"))).join(" ");
    site(&server.urls(&paths), "").check(EXTERNAL).finds(&[]);
}

#[test]
fn a_redirect_is_followed_as_far_as_a_browser_shows_a_page() {
    let server = Server::start(|request, out| match &*request.path {
        "/app" => reply(out, "302 Found\nlocation: notes://open"),
        "/raw" => drop(out.write_all(b"HTTP/1.1 302 Found\r\nlocation: /cr\xe8me\r\n\r\n")),
        "/cr%E8me" => reply(out, "200 OK"),
        _ => reply(out, "404 Gone"),
    });
    let run = site(&server.urls("/app /raw"), "").check(EXTERNAL);
    assert_eq!(verdicts(run.exits(0).prints("`notes:`")), ["unverified-external /app"]);
}
