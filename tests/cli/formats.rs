//! What each format shows, and that a page's text stays text in all of them.

mod people;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::project::{Project, Run, text};

const FORMATS: [&str; 9] =
    ["text", "concise", "json", "github", "gitlab", "sarif", "junit", "html", "markdown"];
const HOSTILE: &str = "x%0A::error::a&#10;::error::b ##[error]c \x1b[31m\u{9b}\u{202e}\u{ffff}\x01 ``` [d](e) ]]&gt;&lt;/script&gt;&lt;!--";

fn in_actions(project: &Project, arguments: &str) -> Run {
    let variables =
        [("GITHUB_ACTIONS", "true".into()), ("GITHUB_STEP_SUMMARY", project.path("summary.md"))];
    Run::of(project.linkproof(arguments).envs(variables))
}

#[test]
fn json_has_the_promised_shape() {
    let project = Project::new(&[
        ("public/a/index.html", "\né <img src='../Obr1.jpg'><a href=//b.example>"),
        ("public/obr1.jpg", ""),
    ]);
    let mut report = project.check("public --base-url https://own.example/blog").json();
    assert!(report["findings"][0]["message"].take().is_string());
    let expected = json!({
        "version": 1, "root": "public", "base_url": "https://own.example/blog/", "host": "plain",
        "summary": { "pages": 1, "links": 2, "external": 1, "ignored": 0, "baselined": 0, "old": 0, "unchecked": 0, "unverified": 0, "errors": 1, "warnings": 0 },
        "findings": [{
            "rule": "case-mismatch", "severity": "error", "file": "a/index.html", "line": 2, "column": 13, "href": "../Obr1.jpg",
            "target": "/blog/Obr1.jpg", "message": null, "suggestion": "../obr1.jpg", "source": null,
        }],
        "failures": [],
    });
    assert_eq!(report, expected);
}

#[test]
fn github_annotates_ten_causes_beside_the_log_and_writes_the_summary() {
    let links: String = (0..12).flat_map(|target| vec![format!("<a href={target}>"); 20]).collect();
    let project =
        Project::new(&[(".git/HEAD", ""), ("web/a,b.html", &links), ("summary.md", "earlier\n")]);
    let run = in_actions(&project, "web");
    run.prints("::error file=web/a%2Cb.html,line=1,col=9,endColumn=10,title=missing-target::/0 does not exist (20 links in 1 file)\n");
    let annotations: BTreeSet<_> =
        run.stdout.lines().filter_map(|line| line.strip_prefix("::")?.split("::").nth(1)).collect();
    assert_eq!(annotations.len(), 10);
    run.prints("error[missing-target]: /11 does not exist");
    assert!(project.read("summary.md").starts_with("earlier\n### linkproof failed"));
    assert_eq!(project.read("summary.md").matches("\n- ").count(), 12);
}

#[test]
fn large_reports_stay_within_the_limits_of_github() {
    let links: String = (0..26_000).map(|folder| format!("<a href={folder}/a>")).collect();
    let project = Project::new(&[("index.html", &links)]);
    in_actions(&project, "--output out.sarif").exits(1).prints("::error ");
    let summary = project.read("summary.md");
    assert!(
        summary.len() > 1_000_000 && summary.len() <= 1 << 20 && summary.contains("more causes")
    );
    let sarif: Value = serde_json::from_str(&project.read("out.sarif")).unwrap();
    assert_eq!(sarif["runs"][0]["results"].as_array().unwrap().len(), 25_000);
}

#[test]
fn fingerprints_are_distinct_and_survive_moved_lines_and_another_folder() {
    let links = "<a href=a><a href=a><a href=b>";
    let project = Project::new(&[(".git/HEAD", ""), ("my site/index.html", links)]);
    let report = |format: &str| {
        Run::of(
            project.linkproof(&format!("--format {format}")).current_dir(project.path("my site")),
        )
        .json()
    };
    let fingerprints = |report: Value| {
        BTreeSet::from_iter(
            report.as_array().unwrap().iter().map(|entry| entry["fingerprint"].to_string()),
        )
    };
    let before = fingerprints(report("gitlab"));
    assert_eq!(before.len(), 3);
    assert_eq!(
        report("gitlab")[0]["location"],
        json!({ "path": "my site/index.html", "lines": { "begin": 1 } })
    );

    project.write("my site/index.html", format!("\n\n<p>{links}"));
    assert_eq!(
        fingerprints(Run::of(project.linkproof("--format gitlab").arg("my site")).json()),
        before
    );
    let result = &report("sarif")["runs"][0]["results"][0];
    assert!(before.contains(&result["partialFingerprints"]["linkproof/v1"].to_string()));
    assert!(result["partialFingerprints"]["primaryLocationLineHash"].is_null());
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "my%20site/index.html"
    );
}

#[test]
fn output_takes_the_format_and_leaves_the_text_report() {
    let project = Project::new(&[("index.html", "<a href=void>")]);
    project.run("--format junit --output reports/out").exits(1).prints("error[missing-target]");
    assert!(project.read("reports/out").contains(r#"<failure type="missing-target""#));
}

#[test]
fn text_from_a_page_changes_nothing_but_its_own_message() {
    let project = Project::new(&[("site/index.html", &format!("<a href=\"{HOSTILE}\">"))]);
    #[cfg(unix)]
    project.write("site/\n::error::\x1b.html", "<a href=void>");
    let findings = project.check("site").findings();
    assert!(text(&findings.last().unwrap()["href"]).contains("\n::error::b ##[error]c \x1b[31m"));

    let runs = FORMATS
        .map(|format| (format, in_actions(&project, &format!("site --format {format}")).stdout));
    let others = [
        ("list", project.run("site --list-links").stdout),
        ("summary", project.read("summary.md")),
    ];
    for (format, output) in runs.iter().chain(&others) {
        let is_raw =
            |c: char| c.is_control() && !"\n\t".contains(c) || "\u{202e}\u{ffff}".contains(c);
        assert!(
            !output.replace("\r\n", "\n").contains(is_raw) && !output.contains("##["),
            "{format}: {output}"
        );
        let commands = output.lines().filter(|line| line.trim_start().starts_with("::")).count();
        assert_eq!(commands, if *format == "github" { findings.len() } else { 0 }, "{format}");
        match *format {
            "concise" | "list" => assert_eq!(output.lines().count(), findings.len()),
            "gitlab" | "sarif" => assert!(serde_json::from_str::<Value>(output).is_ok()),
            "junit" => assert_eq!(output.matches('<').count(), 5 + 4 * findings.len()),
            "html" => assert_eq!(
                (output.matches("</script").count(), output.matches("<!--").count()),
                (2, 0)
            ),
            "markdown" | "summary" => {
                let is_markup = |event: &_| {
                    matches!(
                        event,
                        pulldown_cmark::Event::InlineHtml(_)
                            | pulldown_cmark::Event::Start(pulldown_cmark::Tag::Link { .. })
                    )
                };
                assert_eq!(pulldown_cmark::Parser::new(output).filter(is_markup).count(), 0);
            }
            _ => {}
        }
    }
}
