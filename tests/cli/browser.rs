//! `--browser`. The ignored tests need Chromium: `cargo test --test cli browser -- --ignored`.

#[cfg(target_os = "linux")]
mod process;

use std::io::ErrorKind::WouldBlock;
use std::net::{TcpListener, UdpSocket};

use crate::project::{Project, text};

/// The target of each finding, sorted.
fn targets(project: &Project, arguments: &str) -> Vec<String> {
    let run = project.check(&format!("--browser {arguments}"));
    assert_eq!(run.json()["failures"], serde_json::json!([]));
    let mut targets: Vec<_> =
        run.findings().iter().map(|found| text(&found["target"]).to_owned()).collect();
    targets.sort();
    targets
}

#[test]
fn a_missing_browser_is_named() {
    let project = Project::new(&[
        ("index.html", "<p>"),
        ("linkproof.toml", "[browser]\nenabled = true\npath = 'bin/netscape'"),
    ]);
    project.run(". --config linkproof.toml").exits(2).says("netscape").says("no such program");
}

#[cfg(unix)]
#[test]
fn a_browser_that_does_not_start_is_a_failure_and_only_pages_with_scripts_need_it() {
    let project = Project::new(&[
        ("index.html", "<img src=pear.png>"),
        ("linkproof.toml", "[browser]\npath = 'false'"),
    ]);
    project.check("--browser --config linkproof.toml").exits(1);
    project.write("cart.html", "<script>run()</script>");
    project
        .check("--browser --config linkproof.toml")
        .exits(2)
        .prints("cannot start")
        .finds(&["missing-target pear.png"]);
}

#[test]
#[ignore = "needs Chromium"]
fn requests_of_frames_and_every_kind_of_worker_are_answered_and_judged() {
    let project = Project::new(&[
        (
            "index.html",
            r#"<body><script>
            const js = name => name + ".js";
            new Worker(js("dedicated")); new SharedWorker(js("shared")); navigator.serviceWorker.register(js("service"));
            new Worker(js("no-dedicated")); new SharedWorker(js("no-shared"));
            navigator.serviceWorker.register(js("deep/no-service"));
            </script><iframe src="frame.html"></iframe><iframe sandbox="allow-scripts" src="frame.html?sandboxed"></iframe>"#,
        ),
        (
            "frame.html",
            "<script>new Image().src = 'frame' + location.search.slice(1) + '.png'</script>",
        ),
        ("dedicated.js", "fetch('dedicated' + '.json'); new Worker('nested' + '.js')"),
        ("nested.js", "importScripts('nested' + '-part.js')"),
        ("shared.js", "fetch('shared' + '.json')"),
        ("service.js", "oninstall = event => event.waitUntil(fetch('service' + '.json'))"),
        ("linkproof.toml", "[browser]\nwait = '1s'"),
    ]);
    assert_eq!(
        targets(&project, ""),
        [
            "/dedicated.json",
            "/deep/no-service.js",
            "/frame.png",
            "/framesandboxed.png",
            "/nested-part.js",
            "/no-dedicated.js",
            "/no-shared.js",
            "/service.json",
            "/shared.json",
        ]
    );
}

#[test]
#[ignore = "needs Chromium"]
fn each_page_in_a_tab_starts_afresh_and_has_its_own_findings() {
    let page = "<script src=/farm/once.js></script>";
    let project = Project::new(&[
        ("a.html", page),
        ("b.html", page),
        ("index.html", page),
        (
            "once.js",
            "if (!localStorage.seen && !document.cookie)\n  fetch('/farm/old' + '/menu').then(r => r.text()).then(name => fetch(name));\n\
            localStorage.seen = 1; document.cookie = 'seen=1'; onbeforeunload = () => 'stay'; confirm('?'); prompt('?')",
        ),
        ("menu.txt", "gone.json"),
        ("_redirects", "/farm/old/menu /farm/menu.txt 301"),
        ("linkproof.toml", "[browser]\ntabs = 1"),
    ]);
    let run = project.check("--browser --host netlify --base-url /farm/");
    run.finds(&["missing-target /farm/gone.json"; 3]);
    run.prints("requested by /farm/once.js:2:");
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_leaves_or_polls_is_done_and_shadow_trees_are_read() {
    let project = Project::new(&[
        ("index.html", "<script>location = 'moved' + '.html'</script>"),
        ("reload.html", "<script>onload = () => location.reload()</script>"),
        ("poll.html", "<script>setInterval(() => fetch('index.html?' + Date.now()), 20)</script>"),
        (
            "shadow.html",
            "<p></p><script>document.querySelector('p').attachShadow({ mode: 'open' }).innerHTML = '<a href=shade>\\ud800</a>'</script>",
        ),
    ]);
    assert_eq!(targets(&project, ""), ["/moved.html", "/shade"]);
}

#[test]
#[ignore = "needs Chromium"]
fn the_browser_gets_what_is_staged() {
    let project = Project::new(&[("index.html", "<script>fetch('crop' + '.json')</script>")]);
    project.git("init");
    project.git("add index.html");
    project.write("index.html", "<p>");
    project.write("crop.json", "1");
    project.check("--browser --staged").finds(&["untracked-target /crop.json"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_hangs_is_named_and_its_tab_is_replaced() {
    let project = Project::new(&[
        ("a.html", "<script>onload = () => setTimeout(() => { while (true); })</script>"),
        ("index.html", "<script>fetch('crop' + '.json')</script>"),
        ("linkproof.toml", "[browser]\ntabs = 1"),
    ]);
    let run = project.check("--browser");
    run.exits(2).finds(&["missing-target /crop.json"]).prints("hangs");
    assert_eq!(run.json()["failures"][0]["file"], "a.html");
}

/// Tries each way out, and then asks for `done/NAME` to show that it ran to its end.
const WAYS_OUT: &str = r#"
const [web, attempt] = ["http://127.0.0.1:@tcp/", (way) => { try { way()?.catch?.(() => {}) } catch {} }];
for (const host of ["127.0.0.1:@tcp", "localhost:@tcp"]) {
  attempt(() => fetch(`http://${host}/`, { mode: "no-cors", keepalive: true }));
  attempt(() => new WebSocket(`ws://${host}/`));
  attempt(() => new EventSource(`http://${host}/`));
}
attempt(() => new WebTransport("https://127.0.0.1:@udp/").ready);
if (self.document) {
  attempt(() => navigator.sendBeacon(web));
  attempt(() => open(web));
  for (const rel of ["preconnect", "prefetch", "prerender", "stylesheet"])
    document.head.append(Object.assign(document.createElement("link"), { rel, href: web + rel }));
  const rules = JSON.stringify({ prefetch: [{ urls: [web + "a"] }], prerender: [{ urls: [web + "b"] }] });
  document.head.append(Object.assign(document.createElement("script"), { type: "speculationrules", text: rules }));
  document.body.append(Object.assign(document.createElement("iframe"), { src: web }));
  const urls = ["stun:127.0.0.1:@udp", "turn:127.0.0.1:@udp", "turn:127.0.0.1:@tcp?transport=tcp"];
  const peer = new RTCPeerConnection({ iceServers: [{ urls, username: "a", credential: "b" }] });
  peer.createDataChannel("");
  peer.setLocalDescription();
  new Worker("out.js");
  new SharedWorker("out.js");
  navigator.serviceWorker.register("out.js");
  setTimeout(() => (location = web), 500);
}
fetch("done/" + self.constructor.name);
"#;

#[test]
#[ignore = "needs Chromium"]
fn nothing_reaches_a_listener_on_loopback() {
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let port = |address: std::io::Result<std::net::SocketAddr>| address.unwrap().port().to_string();
    let script =
        WAYS_OUT.replace("@tcp", &port(tcp.local_addr())).replace("@udp", &port(udp.local_addr()));
    let project = Project::new(&[
        ("index.html", "<body><script src=out.js></script>"),
        ("out.js", &script),
        ("linkproof.toml", "[browser]\nwait = '2s'"),
    ]);
    assert_eq!(
        targets(&project, "--allow localhost-asset,localhost-link"),
        [
            "/done/DedicatedWorkerGlobalScope",
            "/done/ServiceWorkerGlobalScope",
            "/done/SharedWorkerGlobalScope",
            "/done/Window",
        ]
    );
    tcp.set_nonblocking(true).unwrap();
    udp.set_nonblocking(true).unwrap();
    let heard = [tcp.accept().map(drop), udp.recv(&mut [0; 2048]).map(drop)];
    assert_eq!(heard.map(|heard| heard.map_err(|error| error.kind())), [Err(WouldBlock); 2]);
}

#[test]
#[ignore = "needs Chromium"]
fn the_script_that_sets_an_image_is_named_and_a_debugger_statement_stops_nothing() {
    let project = Project::new(&[
        ("index.html", "<script src=slides.js></script>"),
        ("slides.js", "debugger;\nnew Image().src = `slide-${1}.png`"),
    ]);
    project.check("--browser").exits(1).prints("requested by /slides.js:2:");
}

#[test]
#[ignore = "needs Chromium"]
fn neither_the_tabs_cache_nor_a_service_worker_hides_a_later_pages_fault() {
    let page = "<script src=shared.js></script>";
    let project = Project::new(&[
        ("a.html", page),
        ("b.html", page),
        ("index.html", page),
        (
            "shared.js",
            "new Image().src = 'crop' + '.png'; document.write('<script src=drawn' + '.js></script>')",
        ),
        ("drawn.js", "import('./written.js')"),
        (
            "all.js",
            "onactivate = () => clients.claim(); onfetch = event => event.respondWith(new Response(''))",
        ),
        ("linkproof.toml", "[browser]\ntabs = 1"),
    ]);
    let expected = [["/crop.png"; 3], ["/written.js"; 3]].concat();
    assert_eq!(targets(&project, ""), expected);
    for name in ["a.html", "b.html", "index.html"] {
        project.write(
            name,
            format!("{page}<script>navigator.serviceWorker.register('all.js')</script>"),
        );
    }
    assert_eq!(targets(&project, ""), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn only_an_update_with_the_browser_drops_the_baseline_entries_that_need_it() {
    let page = "<img src=pear.png><script>fetch('crop' + '.json')</script>";
    let project = Project::new(&[("index.html", page)]);
    project.run(". --browser --update-baseline").exits(0);
    let recorded = project.read("linkproof-baseline.json");
    assert!(recorded.contains(r#""target":"/crop.json","browser":true}"#), "{recorded}");
    assert!(recorded.contains(r#""target":"/pear.png"}"#), "{recorded}");

    project.run(". --update-baseline").exits(0);
    assert_eq!(project.read("linkproof-baseline.json"), recorded);
    project.run(". --browser").exits(0);

    project.write("crop.json", "1");
    project.run(". --browser --update-baseline").exits(0);
    assert!(!project.read("linkproof-baseline.json").contains("crop"));
}
