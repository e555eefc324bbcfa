//! The check's side, with a stand-in for the browser that plays back what each page does.

use tempfile::TempDir;

use super::*;
use crate::check::{Check, CheckSetup};
use crate::model::{Probe, Prober, Probes};
use crate::{Options, Severity};

const SCRIPT: &str = "<script>run()</script>";

/// For the page at a path: the markup that it ends with, and its requests.
type Act = (&'static str, &'static str, &'static [(&'static str, RequestPurpose, RequestMaker)]);

struct Playback(&'static [Act]);

impl Browser for Playback {
    fn load(
        &self,
        pages: &[Url],
        _: &dyn Fn(&Url) -> Reply,
        done: &mut dyn FnMut(usize, Visit),
    ) -> Result<(), String> {
        for (number, page) in pages.iter().enumerate().rev() {
            let act = self.0.iter().find(|act| act.0 == page.path());
            let (_, markup, requests) =
                act.ok_or(format!("{} was not to be loaded", page.path()))?;
            let request = |&(href, purpose, maker)| Request {
                url: page.join(href).unwrap(),
                purpose,
                maker,
                script: None,
            };
            let snapshot = PageSnapshot {
                base: page.to_string(),
                markup: (*markup).to_owned(),
                shadows: Vec::new(),
            };
            done(
                number,
                Visit { requests: requests.iter().map(request).collect(), document: Ok(snapshot) },
            );
        }
        Ok(())
    }
}

fn site(files: &[(&str, &str)]) -> (TempDir, Options) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let options = Options::new(folder.path()).base_url("/");
    (folder, options)
}

fn browse(options: &Options, pages: &[&str], acts: &'static [Act]) -> Report {
    let mut setup = CheckSetup::new(options).unwrap();
    let pages = Globs::new(pages.iter().copied()).unwrap();
    setup.browsing = Some(Browsing { browser: Box::new(Playback(acts)), pages });
    let report = Check::new(&setup, &()).unwrap().report();
    assert_eq!(report.failures, []);
    report
}

fn findings(report: &Report) -> Vec<String> {
    let line = |found: &crate::Finding| {
        format!("{} {} {}", found.rule().name(), found.file(), found.subject())
    };
    report.findings.iter().map(line).collect()
}

#[test]
fn a_fault_that_a_page_or_its_style_sheet_has_in_writing_is_reported_once() {
    let (_folder, options) = site(&[
        (
            "index.html",
            "<img src=pear.png><img src=fig.png data-linkproof-ignore><script>run()</script>",
        ),
        ("late.css", "p { background: url(plum.png) }"),
    ]);
    let report = browse(
        &options,
        &[],
        &[(
            "/",
            "<img src=./pear.png><img src=quince.png>",
            &[
                ("pear.png?v=2", RequestPurpose::Media, RequestMaker::Page),
                ("fig.png", RequestPurpose::Media, RequestMaker::Page),
                ("late.css", RequestPurpose::Style, RequestMaker::Page),
                ("plum.png", RequestPurpose::Media, RequestMaker::Page),
                ("quince.png", RequestPurpose::Media, RequestMaker::Page),
                ("favicon.ico", RequestPurpose::Other, RequestMaker::Page),
            ],
        )],
    );
    assert_eq!(
        findings(&report),
        [
            "missing-target index.html /quince.png",
            "missing-target index.html /pear.png",
            "missing-target late.css /plum.png",
        ]
    );
}

#[test]
fn a_frames_fault_is_the_frames_and_a_service_workers_is_the_first_pages() {
    const CACHED: (&str, RequestPurpose, RequestMaker) =
        ("cached.css", RequestPurpose::Other, RequestMaker::ServiceWorker);
    let (_folder, options) = site(&[("index.html", SCRIPT), ("map.html", SCRIPT)]);
    let report = browse(
        &options,
        &[],
        &[
            (
                "/",
                "",
                &[
                    ("map.html", RequestPurpose::Frame, RequestMaker::Page),
                    ("tile.png", RequestPurpose::Media, RequestMaker::Frame),
                    CACHED,
                ],
            ),
            ("/map.html", "", &[("tile.png", RequestPurpose::Media, RequestMaker::Page), CACHED]),
        ],
    );
    assert_eq!(
        findings(&report),
        ["missing-target index.html /cached.css", "missing-target map.html /tile.png"]
    );
}

#[test]
fn drawn_anchors_answer_written_and_drawn_links() {
    let (_folder, options) = site(&[
        ("index.html", "<a href=trees.html#oak></a><script>run()</script>"),
        ("trees.html", SCRIPT),
    ]);
    let report = browse(
        &options,
        &[],
        &[
            ("/", "<a href=trees.html#elm></a><a href=trees.html#yew></a>", &[]),
            ("/trees.html", "<h2 id=oak></h2><h2 id=elm></h2>", &[]),
        ],
    );
    assert_eq!(findings(&report), ["missing-fragment index.html /trees.html#yew"]);
}

/// Another site, whose one page has only the anchor `ripe`.
struct Orchard;

impl Prober for Orchard {
    fn contacts_private_hosts(&self) -> bool {
        false
    }

    fn checks_fragments(&self) -> bool {
        true
    }

    fn probe(&self, urls: Vec<Arc<str>>, _: &dyn Progress) -> Result<Probes, String> {
        let missing = urls.into_iter().filter(|url| url.contains('#') && !url.ends_with("#ripe"));
        Ok(missing.map(|url| (url, Probe::Dead("no such anchor".to_owned()))).collect())
    }

    fn notices(&self) -> Vec<Notice> {
        Vec::new()
    }
}

#[test]
fn the_fragment_of_a_drawn_link_to_another_site_is_checked() {
    let (_folder, options) =
        site(&[("index.html", "<a href=https://orchard.example/></a><script>run()</script>")]);
    const DRAWN: &str =
        "<a href=https://orchard.example/#ripe></a><a href=https://orchard.example/#rotten></a>";
    let mut setup = CheckSetup::new(&options).unwrap();
    let browser = Box::new(Playback(&[("/", DRAWN, &[])]));
    setup.browsing = Some(Browsing { browser, pages: Globs::default() });
    setup.prober = Some(&Orchard);
    let report = Check::new(&setup, &()).unwrap().report();
    let found: Vec<_> = report.findings.iter().map(|it| (it.rule(), it.href())).collect();
    assert_eq!(found, [(Rule::DeadExternal, Some("https://orchard.example/#rotten"))]);
}

#[test]
fn what_a_script_loads_is_no_orphan() {
    let (_folder, mut options) =
        site(&[("index.html", SCRIPT), ("used.json", "1"), ("idle.json", "1")]);
    options.levels.set(Rule::OrphanFile, Some(Severity::Warning));
    let report = browse(
        &options,
        &[],
        &[("/", "", &[("used.json", RequestPurpose::Other, RequestMaker::Page)])],
    );
    assert_eq!(findings(&report), ["orphan-file idle.json /idle.json"]);
}

#[test]
fn ignores_apply_and_a_suggestion_is_never_applied() {
    let (_folder, mut options) = site(&[("index.html", SCRIPT), ("leaf.png", "x")]);
    options = options.ignore("/api/*");
    let report = browse(
        &options,
        &[],
        &[(
            "/",
            "",
            &[
                ("api/weather", RequestPurpose::Other, RequestMaker::Page),
                ("Leaf.png", RequestPurpose::Media, RequestMaker::Page),
            ],
        )],
    );
    assert_eq!(findings(&report), ["case-mismatch index.html /Leaf.png"]);
    assert_eq!((report.findings[0].suggestion(), report.counts.ignored), (Some("/leaf.png"), 1));
    assert!(!report.findings[0].is_certain());
}

#[test]
fn a_shell_answers_a_fetched_route_and_not_fetched_data() {
    let (_folder, options) =
        site(&[("index.html", SCRIPT), ("_redirects", "/app/* /index.html 200")]);
    let report = browse(
        &options.host("netlify"),
        &[],
        &[(
            "/",
            "",
            &[
                ("app/basket", RequestPurpose::Other, RequestMaker::Page),
                ("app/prices.json", RequestPurpose::Other, RequestMaker::Page),
            ],
        )],
    );
    assert_eq!(findings(&report), ["missing-target index.html /app/prices.json"]);
}

#[test]
fn only_chosen_pages_with_a_script_are_loaded_and_notices_say_what_is_left_out() {
    let (_folder, options) =
        site(&[("index.html", SCRIPT), ("shop/plain.html", "<p>"), ("shop/cart.html", SCRIPT)]);
    let report = browse(
        &options,
        &["shop/*"],
        &[(
            "/shop/cart.html",
            "",
            &[("https://cdn.example/pay.js", RequestPurpose::Script, RequestMaker::Page)],
        )],
    );
    let has_notice = |words| report.notices.iter().any(|notice| notice.to_string().contains(words));
    assert!(
        has_notice("skipped 1 page outside") && has_notice("https://cdn.example"),
        "{:?}",
        report.notices
    );
}

#[test]
fn a_page_is_loaded_at_the_address_that_links_give_it() {
    let (_folder, options) = site(&[
        ("index.html", "<a href=pears></a><a href=plums.html></a><a href=figs/index.html></a>"),
        ("pears.html", SCRIPT),
        ("plums.html", SCRIPT),
        ("figs/index.html", SCRIPT),
    ]);
    let acts: &[Act] =
        &[("/pears", "", &[]), ("/plums.html", "", &[]), ("/figs/", "<a href=dried></a>", &[])];
    let report = browse(&options.host("github-pages"), &[], acts);
    assert_eq!(findings(&report), ["missing-target figs/index.html /figs/dried"]);
}

#[test]
fn replies_are_the_hosts() {
    let (_folder, options) = site(&[
        ("index.html", "<p>"),
        ("old.html", "<meta charset=latin2>"),
        ("docs/index.html", ""),
        ("app.MJS", "1"),
    ]);
    let options = options.base_url("https://orchard.example/farm/");
    let setup = CheckSetup::new(&options).unwrap();
    let check = Check::new(&setup, &()).unwrap();
    let root = Url::parse("https://orchard.example/farm/").unwrap();
    let reply = |href| serve::reply(&check.deployment, &root.join(href).unwrap());
    let file = |name: &str, body: &str| Reply::File {
        content_type: Some(name.to_owned()),
        body: body.into(),
    };
    assert_eq!(reply(""), file("text/html; charset=UTF-8", "<p>"));
    assert_eq!(reply("old.html"), file("text/html", "<meta charset=latin2>"));
    assert_eq!(reply("app.MJS?v=1"), file("text/javascript", "1"));
    assert_eq!(reply("docs?q=1"), Reply::Redirect(format!("{root}docs/?q=1")));
    assert_eq!(reply("/farm"), Reply::Redirect(root.to_string()));
    assert_eq!(reply("app.mjs"), Reply::NotFound);
    assert_eq!(reply("/index.html"), Reply::Refused);
    assert_eq!(reply("https://other.example/farm/"), Reply::Refused);
}
