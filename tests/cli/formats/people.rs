//! The formats that people read.

use crate::project::{Project, Run};

#[test]
fn text_groups_by_cause_and_puts_errors_first() {
    let project = Project::new(&[("0.html", "<a href=http://localhost/>")]);
    for page in 1..=40 {
        let filler = "<p>minified".repeat(500);
        project.write(
            &format!("{page}.html"),
            format!("{filler}<link rel=icon href=/icon.png><a href=gone/{page}>{filler}"),
        );
    }
    let run = project.run(".");
    run.prints("40 links in 40 files\n")
        .prints("40 links in 40 files, to 40 targets")
        .prints("--> 1.html:1:5521\n");
    let titles: Vec<_> = run.stdout.lines().filter(|line| line.contains("]: ")).collect();
    assert_eq!(
        titles,
        [
            "error[missing-target]: /icon.png does not exist",
            "error[missing-target]: the folder /gone/ does not exist",
            "warning[localhost-link]: http://localhost is the visitor's own machine",
        ]
    );
    assert!(run.stdout.lines().all(|line| line.chars().count() < 100));
    assert!(
        run.stdout
            .lines()
            .last()
            .unwrap()
            .starts_with("Failed. 41 pages, 81 links: 80 errors, 1 warning in ")
    );
    assert_eq!(project.run(". --format concise").stdout.lines().count(), 81);
}

#[test]
fn markdown_lists_each_cause_with_its_place_and_its_fix() {
    let project = Project::new(&[
        ("site/index.html", "<img src=A.png>\n<a href=b><a href=b>"),
        ("site/a.png", ""),
    ]);
    let run = project.run("site --format markdown --ignore unused");
    let (head, rest) = run.exits(1).stdout.split_once(" s\n\n").unwrap();
    assert!(head.starts_with("### linkproof failed\n\n1 page, 3 links: 3 errors"));
    assert_eq!(
        Vec::from_iter(rest.trim_end().lines()),
        [
            r"- **error** missing-target: ` /b does not exist `\",
            "  2 links in 1 file, first at ` site/index.html:2:9 `",
            r"- **error** case-mismatch: ` /A.png differs in letter case from /a.png `\",
            "  at ` site/index.html:1:10 `; write ` a.png `",
            "",
            "Note: `` the ignore `unused` matches no link ``",
        ]
    );
}

#[test]
fn markdown_stays_short_enough_for_a_comment() {
    for (filler, most_bytes) in [(String::new(), 5_000), ("\u{200b}".repeat(400), 20_000)] {
        let links: String = (0..500)
            .map(|port| format!("<a href=//localhost:{port}><a href=#{port}{filler}>"))
            .collect();
        let project = Project::new(&[("index.html", &links)]);
        for page in 0..30 {
            project.write(&format!("{page}.html"), format!("<a href=#a{filler}>"));
        }
        let run = project.run(". --format markdown");
        run.prints(" more causes; ")
            .prints("| missing-fragment | 530 errors |\n| localhost-link | 500 warnings |");
        assert!(run.stdout.len() <= most_bytes, "{}", run.stdout.len());
    }
}

#[test]
fn people_see_invisible_characters_and_programs_get_them_as_they_are() {
    let project = Project::new(&[("my\u{a0}page.html", "<p>a\u{a0}b <a href='co\u{ad}op.html'>")]);
    for format in ["text", "concise", "github", "junit", "markdown"] {
        project.run(&format!(". --format {format}")).prints(r"/co\u{ad}op.html does not exist");
    }
    project.run(". --format concise").prints("my\u{a0}page.html:1:17");
    project.run(". --format html").prints(r#""co\\u{ad}op.html""#);
    project.run(".").prints(&format!(
        "<p>a\u{a0}b <a href='co\\u{{ad}}op.html'>\n  | {}{}\n",
        " ".repeat(16),
        "^".repeat(15)
    ));
    project.check(".").finds(&["missing-target co\u{ad}op.html"]);
}

#[test]
fn a_path_outside_the_current_folder_is_absolute_for_people() {
    let project = Project::new(&[("site/index.html", "<a href=void>"), ("far/away/.keep", "")]);
    let run = |format: &str| {
        let mut command = project.linkproof(&format!("../../site --format {format}"));
        Run::of(command.current_dir(project.path("far/away")))
    };
    let page = dunce::canonicalize(project.path("site/index.html")).unwrap();
    for format in ["text", "concise", "markdown", "html"] {
        let run = run(format);
        assert!(
            !run.prints(&format!("{}:1:9", page.display()).replace('\\', "/"))
                .stdout
                .contains("../")
        );
    }
    assert_eq!(run("json").json()["root"], "../../site");
}

#[test]
fn html_names_its_generator_near_the_start() {
    let page = Project::new(&[("index.html", "")]).run(". --format html").stdout;
    assert!(page.starts_with("<!doctype html>"));
    assert!(page.find(r#"<meta name="generator" content="linkproof">"#).is_some_and(|at| at < 450));
}

fn titles(run: &Run) -> Vec<&str> {
    run.stdout.lines().filter_map(|line| Some(line.split_once("]: ")?.1)).collect()
}

#[test]
fn many_files_that_a_folder_lacks_are_one_cause() {
    let gallery: String = (1..=9).map(|number| format!("<img src=img/{number}.png>\n")).collect();
    let project = Project::new(&[
        ("index.html", &format!("{gallery}<img src=img/aple-tree.png><a href=void.html>")),
        ("img/apple-tree.png", ""),
    ]);
    let run = project.run(".");
    assert_eq!(titles(&run), ["files are missing under /img/", "/void.html does not exist"]);
    run.prints("10 links in 1 file, to 10 targets\n    also index.html:10:10  img/aple-tree.png  (did you mean: img/apple-tree.png)\n");
    assert_eq!(project.check(".").findings().len(), 11);
}

#[test]
fn a_heading_has_only_the_clues_that_all_its_links_share() {
    let project =
        Project::new(&[("index.html", "<a href=www.pears.org/a><a href=/www.pears.org/a>")]);
    let run = project.run(".");
    assert_eq!(titles(&run), ["/www.pears.org/a does not exist"]);
    run.prints("= /www.pears.org/a does not exist; it lacks `https://`\n");

    project.write(
        "index.html",
        "<a href=www.pears.org/a><a href=www.pears.org/b><a href=www.pears.org/c>",
    );
    assert_eq!(
        titles(&project.run(".")),
        ["the folder /www.pears.org/ does not exist; it lacks `https://`"]
    );
}

#[test]
fn a_long_report_ends_with_a_count_for_each_rule() {
    let local = "<a href=http://localhost/>".repeat(1200);
    let project =
        Project::new(&[("index.html", &format!("{local}<a href=#a><a href=b><a href=c>"))]);
    project.run(".").prints(
        "\n\n    2  missing-target (error)\n    1  missing-fragment (error)\n1,200  localhost-link (warning)\n\nFailed.",
    );
    project.write("index.html", "<a href=#a><a href=b>");
    assert!(!project.run(".").exits(1).stdout.contains("(error)"));
}

#[test]
fn one_fault_with_many_targets_is_one_cause() {
    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n",
        "0".repeat(64)
    );
    let project = Project::new(&[]);
    let mut page = String::new();
    for name in ["a", "b", "c"] {
        project.write(&format!("{name}.png"), &pointer);
        page += &format!("<img src={name}.png><script src=http://cdn.example/{name}.js></script>");
    }
    project.write("index.html", page);
    assert_eq!(
        titles(&project.run(". --base-url https://own.example/")),
        [
            "browsers refuse to load files over http into an https page",
            "files are Git LFS pointers; run `git lfs pull` before the build"
        ]
    );
}
