//! `--fix` and `--diff`.

use crate::project::{Project, encode};

const TARGETS: [(&str, &str); 4] = [
    ("img/a b.png", ""),
    ("žába&co.html", "<meta charset=utf-8><p id=Intro>"),
    ("new/place.html", ""),
    ("it's.png", ""),
];

/// Each line before and after.
const LINES: [(&str, &str); 8] = [
    (
        "<a href='&#x17d;&aacute;ba&amp;co.HTML?a&amp;B#intro'>",
        "<a href='%C5%BE&aacute;ba&amp;co.html?a&amp;B#Intro'>",
    ),
    ("<a href=\" Žába&co.html \">Žába", "<a href=\" žába&co.html \">Žába"),
    ("<IMG SRC=IMG\\A%20b.png ALT=IMG>", "<IMG SRC=img/a%20b.png ALT=IMG>"),
    (
        "<img srcset=\"IT&#39;s.png 1x,\tImg/a%20B.png 2x\">",
        "<img srcset=\"it&#39;s.png 1x,\timg/a%20b.png 2x\">",
    ),
    ("<p style='b:url(&quot;IMG/a b.png&quot;)'>", "<p style='b:url(&quot;img/a b.png&quot;)'>"),
    ("<style>a{b:url( Img/A\\ b.png )}</style>", "<style>a{b:url( img/a\\ b.png )}</style>"),
    ("<img src=/IT's.png>", "<img src=/v/it's.png>"),
    ("<a href=place.html>", "<a href=place.html>"),
];

fn page(pick: fn(&(&'static str, &'static str)) -> &'static str, label: &str) -> Vec<u8> {
    let mark = if label == "utf-8" { "\u{feff}" } else { "" };
    encode(
        &format!(
            "{mark}<meta charset={label}>\r\n{}\r",
            Vec::from_iter(LINES.iter().map(pick)).join("\r\n")
        ),
        label,
    )
}

#[test]
fn only_the_link_changes_in_any_encoding_and_the_patch_does_the_same() {
    for label in ["utf-8", "windows-1250", "utf-16le", "utf-16be"] {
        let project = Project::new(&TARGETS);
        let (before, after) = (page(|line| line.0, label), page(|line| line.1, label));
        project.write("my pagé.html", &before);

        let patch = project.linkproof(". --base-url /v/ --diff").output().unwrap();
        assert_eq!((patch.status.code(), project.bytes("my pagé.html")), (Some(1), before.clone()));
        project.write("patch", patch.stdout);
        project.git("apply --whitespace=nowarn patch");
        assert_eq!(project.bytes("my pagé.html"), after, "{label}");

        project.write("my pagé.html", &before);
        for fixed in [8, 0] {
            let run = project.check(". --base-url /v/ --fix");
            run.exits(1).finds(&["missing-target place.html"]);
            assert_eq!(run.json()["fixed"].as_array().unwrap().len(), fixed);
            assert_eq!(project.bytes("my pagé.html"), after, "{label}");
        }
    }
}

#[test]
fn guesses_need_asking_for_and_the_status_follows_what_remains() {
    let project = Project::new(&TARGETS);
    project.write("index.html", b"\xff\xfd<a href=place.html>");
    project
        .run("--fix --unsafe-fixes")
        .exits(0)
        .prints("place.html -> new/place.html")
        .prints("1 fixed");
    assert_eq!(project.bytes("index.html"), b"\xff\xfd<a href=new/place.html>");
}

#[test]
fn an_inferred_prefix_is_not_certain() {
    let canonical =
        |name| format!("<link rel=canonical href=https://own.example/v/{name}><img src=/a.png>");
    let project = Project::new(&[
        ("a.html", &canonical("a.html")),
        ("b.html", &canonical("b.html")),
        ("a.png", ""),
    ]);
    project.run("--fix").exits(1).prints("0 fixed");
    project.run("--fix --base-url https://own.example/v/").exits(0).prints("2 fixed");
}

#[test]
fn rules_sitemaps_and_manifests_are_fixed_inside_the_site_only() {
    let rule = "[[redirects]]\nfrom = '/b'\nto = '/A.html'";
    let project = Project::new(&[
        ("netlify.toml", rule),
        ("site/a.html", ""),
        ("site/_redirects", "/c\t/A.html"),
        ("site/sitemap.xml", "<urlset><url><loc>/A.html</loc></url></urlset>"),
        ("site/a.webmanifest", r#"{"start_url":"\/A.html"}"#),
    ]);
    project
        .run("site --fix")
        .exits(1)
        .says("netlify.toml: not fixed: it is outside the site")
        .prints("3 fixed");
    assert_eq!(project.read("site/a.webmanifest"), r#"{"start_url":"\/a.html"}"#);
    assert_eq!(project.read("netlify.toml"), rule);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::PermissionsExt;

    use crate::project::{PROGRAM, Project, Run};

    #[test]
    fn symbolic_links_and_permissions_stay() {
        let project = Project::new(&[
            ("site/one/page.html", "<a href=/One/x.png><a href=X.png>"),
            ("site/one/x.png", ""),
            ("site/two/X.png", ""),
            ("outside.html", "<a href=/One/x.png>"),
        ]);
        project.symlink("site/two/page.html", "../one/page.html");
        project.symlink("site/out.html", "../outside.html");
        std::fs::set_permissions(
            project.path("site/one/page.html"),
            PermissionsExt::from_mode(0o640),
        )
        .unwrap();

        project.run("site --fix").exits(1).says("served at several URLs").says("outside the site");
        assert_eq!(project.read("site/one/page.html"), "<a href=/one/x.png><a href=X.png>");
        assert_eq!(project.read("outside.html"), "<a href=/One/x.png>");
        assert!(project.path("site/two/page.html").is_symlink());
        assert_eq!(
            project.path("site/one/page.html").metadata().unwrap().permissions().mode() & 0o777,
            0o640
        );
    }

    /// A limit on the size of files makes the write fail halfway, or kills the program there.
    #[test]
    fn a_failed_or_killed_write_leaves_the_file_whole() {
        let page = format!("<a href=Index.html>{}", "text ".repeat(10_000));
        for (trap, code) in [("trap '' XFSZ;", Some(2)), ("", None)] {
            let project = Project::new(&[("index.html", &page)]);
            let script = format!("{trap} ulimit -c 0; ulimit -f 8; exec '{PROGRAM}' --fix");
            let run = Run::of(project.command("sh").args(["-c", &script]));
            assert_eq!((run.code, project.read("index.html")), (code, page.clone()), "{run:?}");
            if code.is_some() {
                run.says("index.html: not fixed");
                assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 1);
            }
        }
    }
}

#[test]
fn the_count_the_patch_and_the_fix_agree_through_several_rounds() {
    let project = Project::new(&[
        ("index.html", "<script type=module src=Main.js></script><a href=Index.html#Top2 id=top2>"),
        ("main.js", "import './Next.js'"),
        ("next.js", ""),
        ("locked.html", "<a href=Index.html>"),
    ]);
    let mut permissions = project.path("locked.html").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(project.path("locked.html"), permissions).unwrap();
    project.run(".").prints("3 errors").prints("`--fix` fixes 2 of these");
    project
        .run(". --diff")
        .prints("+import './next.js'")
        .says("locked.html: not fixed: it is read-only");
    project.check(". --fix").exits(1).finds(&["case-mismatch Index.html"]);
    assert_eq!(project.read("main.js"), "import './next.js'");
}

#[test]
fn a_fix_that_suits_one_page_of_a_script_and_breaks_another_is_not_made() {
    let script = "new Worker('Work.js')";
    let project = Project::new(&[
        ("a/index.html", "<script src=../start.js></script>"),
        ("b/index.html", "<script src=../start.js></script>"),
        ("a/work.js", ""),
        ("b/Work.js", ""),
        ("start.js", script),
    ]);
    project.check(". --fix --unsafe-fixes").exits(1).finds(&["case-mismatch Work.js"]);
    assert_eq!(project.read("start.js"), script);
}

#[test]
fn the_prefix_is_safe_for_an_asset_and_a_guess_for_a_link() {
    let project =
        Project::new(&[("index.html", "<a href=/a.png><img src=/a.png>"), ("a.png", "x")]);
    project.run(". --base-url /v/ --fix").exits(1);
    assert_eq!(project.read("index.html"), "<a href=/a.png><img src=/v/a.png>");
}

#[test]
fn advice_that_would_break_a_working_link_is_taken_back() {
    // The redirect leads to a page that lacks the anchor, and its own fragment hides that.
    let page = "<a href=/was#part><a href=/too>";
    let project = Project::new(&[
        ("index.html", page),
        ("now.html", ""),
        ("_redirects", "/was /now.html#top\n/too /now.html"),
    ]);
    project
        .run(". --warn redirected-link --fix --unsafe-fixes")
        .exits(0)
        .says("a fix would break a link that works");
    assert_eq!(project.read("index.html"), "<a href=/was#part><a href=/now.html>");
}
