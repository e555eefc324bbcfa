//! A report, the cache and the baseline replace nothing that is not theirs.

use crate::project::Project;

fn project() -> Project {
    Project::new(&[
        ("linkproof.toml", "sources = ['content']"),
        ("site/index.html", "<a href=void>"),
        ("site/a.css", "a{}"),
        ("site/sitemap.xml", "<urlset/>"),
        ("content/a.md", "text"),
        ("netlify.toml", "[build]"),
        ("notes.txt", "text"),
    ])
}

#[test]
fn what_the_site_is_made_of_is_refused() {
    let project = project();
    for path in [
        "site/index.html",
        "site/../site/a.css",
        "site/sitemap.xml",
        "content/a.md",
        "linkproof.toml",
        "netlify.toml",
    ] {
        let before = project.read(path);
        project.run(&format!("site --output {path}")).exits(2).says("the report would replace");
        project.run(&format!("site --update-baseline --baseline {path}")).exits(2);
        assert_eq!(project.read(path), before);
    }
    project
        .run("site --output linkproof-baseline.json")
        .exits(2)
        .says("would replace the baseline");
    project.write("linkproof.toml", "[external]\nenabled = true\ncache = 'site/index.html'");
    project.run("site").exits(2).says("the cache would replace a page");
}

#[test]
fn an_earlier_report_or_any_other_file_is_replaced() {
    let project = project();
    project.run("site --output notes.txt").exits(1);
    assert!(project.read("notes.txt").contains("missing-target"));
    for name in ["r.html", "r.json", "r.sarif", "r.xml", "r.md", "quality.json --format gitlab"] {
        for _ in 0..2 {
            project
                .run(&format!("site --sources . --output site/{name}"))
                .exits(1)
                .prints("1 page,");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_stream_is_added_to() {
    let project = project();
    let script = format!(
        "'{}' site --format json --output /dev/stdout >> notes.txt",
        crate::project::PROGRAM
    );
    crate::project::Run::of(project.command("sh").args(["-c", &script])).exits(1);
    assert!(
        project.read("notes.txt").starts_with("text")
            && project.read("notes.txt").contains("\"findings\"")
    );
}
