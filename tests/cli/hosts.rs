//! What is particular to a host, beyond the sites of `fixtures/cases`.

use crate::project::Project;

const BRANCH: &str = ". --host github-pages-branch";

fn links(hrefs: &str) -> String {
    hrefs.split(' ').map(|href| format!("<a href={href}>\n")).collect()
}

#[test]
fn jekyll_builds_what_has_front_matter() {
    let project = Project::new(&[
        ("_config.yml", "permalink: pretty\r\ncollections: {trips: {output: true}}"),
        ("contact.html", "---\r\n---\r\n"),
        ("cv.md", "---\n---\n"),
        ("look.sass", "---\n---\n"),
        ("secret.md", "---\npublished: no\n---\n"),
        ("_trips/alps.md", "---\n---\n"),
        ("index.html", &links("contact/ cv/ look.css trips/alps/ contact.html cv.md secret.md")),
    ]);
    project.check(BRANCH).finds(&[
        "missing-target contact.html",
        "missing-target cv.md",
        "not-deployed secret.md",
    ]);
}

#[test]
fn front_matter_that_jekyll_cannot_use_is_named() {
    let project = Project::new(&[
        ("look.scss", "\u{feff}---\n---\n"),
        ("cv.md", "---\npermalink: /me/\ntitle: a: b\n---\n"),
        ("index.html", &links("cv.html look.css me/")),
    ]);
    project
        .check(BRANCH)
        .finds(&["missing-target look.css", "missing-target me/"])
        .says("look.scss: Jekyll overlooks front matter after a byte order mark")
        .says("cv.md: line 3: ");
}

#[test]
fn a_time_zone_may_move_a_post_by_a_day() {
    let project = Project::new(&[
        ("_config.yml", "timezone: Asia/Tokyo"),
        ("_posts/2024-03-10-a.md", "---\ndate: 2024-03-10 20:00 +0000\n---\n"),
        ("index.html", &links("2024/03/11/a.html 2024/03/12/a.html")),
    ]);
    project.check(BRANCH).finds(&["missing-target 2024/03/12/a.html"]);
}

#[test]
fn vercel_has_no_html_file_for_a_rewrite_under_clean_urls() {
    let settings =
        r#"{"cleanUrls": true, "rewrites": [{"source": "/me", "destination": "/cv.html"}]}"#;
    let project =
        Project::new(&[("vercel.json", settings), ("cv.html", ""), ("index.html", &links("me"))]);
    project
        .check(".")
        .finds(&["missing-target me", "missing-target /cv.html"])
        .says("without `.html`");
}

#[test]
fn a_workers_settings_are_for_its_own_folder_only() {
    let project = Project::new(&[
        ("wrangler.toml", "[assets]\ndirectory = 'web'\nhtml_handling = 'auto'"),
        ("web/index.html", ""),
        ("docs/index.html", ""),
    ]);
    project.run("docs").exits(0);
    project.run("web").exits(2).says("wrangler.toml").says("html_handling");
}

#[test]
fn a_rewrite_base_that_names_a_sub_path_breaks_no_rule() {
    let rules = "RewriteEngine On\nRewriteBase /club/\nRewriteRule ^join$ /club/form.html [L]";
    let project = Project::new(&[
        (".htaccess", rules),
        ("form.html", ""),
        ("index.html", &links("join leave")),
    ]);
    project.check(".").finds(&["missing-target leave"]).says("`RewriteBase /club/`");
}

#[test]
fn the_advice_for_apache_keeps_a_live_url() {
    let project = Project::new(&[
        ("site/.htaccess", ""),
        ("site/index.html", ""),
        ("site/new/a b.html", ""),
        ("live.txt", "/old/a%20b.html"),
    ]);
    let findings = project.check("site --published live.txt").exits(1).findings();
    let (_, rule) =
        findings[0]["message"].as_str().unwrap().split_once("add to .htaccess: ").unwrap();
    project.write("site/.htaccess", rule);
    project.check("site --published live.txt").finds(&[]);
}

#[test]
fn line_ends_that_apache_does_not_know_are_named() {
    let project =
        Project::new(&[(".htaccess", "# Moved\rRedirect /was /\r"), ("index.html", &links("was"))]);
    project.check(".").finds(&["missing-target was"]).says("CR alone");
}
