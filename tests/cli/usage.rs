//! Arguments, exit status and streams.

use std::process::Stdio;

use crate::project::{Project, Run};

fn many_faults() -> Project {
    let project = Project::new(&[]);
    for page in 0..60 {
        let links: String =
            (0..60).map(|link| format!("<a href=/{}.html#{link} id={page}>\n", link * 2)).collect();
        project.write(&format!("{page}.html"), links);
    }
    project
}

#[test]
fn nothing_to_check_is_never_a_pass() {
    let project = Project::new(&[("empty/a.css", ""), ("site/index.html", "")]);
    project.run("absent").exits(2).says("absent: ");
    project.run("empty").exits(2).says("no pages");
    project.run("site/index.html absent.html").exits(2).says("absent.html: no such file");
    project.run("site --exclude **").exits(2).says("every page is excluded");
}

#[test]
fn a_bad_value_names_its_cause() {
    let project = Project::new(&[("index.html", "")]);
    project.run("--allow mising-target").exits(2).says("the nearest is `missing-target`");
    project.run("--base-url own.example/x").exits(2).says("neither a URL");
    project.run("--encoding klingon").exits(2).says("unknown encoding `klingon`");
    project.run("--ignore [a").exits(2).says("[a");
    project.run("--sources absent").exits(2).says("cannot read the sources");
}

#[test]
fn levels_decide_the_exit_status_and_the_last_flag_counts() {
    let project = Project::new(&[("index.html", r"<a href='.\index.html'>")]);
    project.run("").exits(0).prints("warning[backslash]");
    project.run("--strict").exits(1).prints("error[backslash]");
    project.run("--allow backslash --error backslash").exits(1);
    project.check("--error backslash --allow backslash --strict").exits(0).finds(&[]);
}

#[test]
fn output_does_not_depend_on_the_number_of_threads() {
    let project = many_faults();
    let one = project.check(". --jobs 1");
    assert!(one.findings().len() > 3000);
    assert_eq!(one.stdout, project.check(". --jobs 7").stdout);
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_verdict() {
    let project = many_faults();
    let mut child = project
        .linkproof(". --format json")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(1), &b""[..]));
}

#[test]
fn colour_follows_the_flag_and_no_color() {
    let project = Project::new(&[("index.html", "<a href=void>")]);
    let is_coloured = |arguments, variables: &[&str]| {
        Run::of(project.linkproof(arguments).envs(variables.iter().map(|name| (name, "1"))))
            .stdout
            .contains('\x1b')
    };
    assert!(!is_coloured("", &[]));
    assert!(is_coloured("--color always", &["NO_COLOR"]));
    assert!(is_coloured("", &["CLICOLOR_FORCE"]));
    assert!(!is_coloured("", &["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn links_are_listed_and_not_judged() {
    let project = Project::new(&[("a/b.html", "<img src='../c d.png?x#y'>\n<a href=http://>")]);
    let run = project.run(". --list-links --base-url https://own.example/v/");
    assert_eq!(
        run.exits(0).stdout,
        "a/b.html:1:11\t../c d.png?x#y\thttps://own.example/v/c%20d.png?x#y\na/b.html:2:9\thttp://\t(invalid)\n"
    );
    project
        .check(". --list-links")
        .prints(r#"{"file":"a/b.html","line":2,"column":9,"href":"http://","url":null}"#);
}

#[test]
fn verbose_counts_the_pages_of_each_parser_and_quiet_says_nothing() {
    let project = Project::new(&[("index.html", ""), ("frames.html", "<frameset>")]);
    project.run("--verbose").says("the scanner read 1 page, and html5ever 1 page");
    let quiet = project.run("--quiet");
    assert_eq!((&*quiet.exits(0).stdout, &*quiet.stderr), ("", ""));
}

#[test]
fn a_miss_names_the_flag_that_would_explain_it() {
    let project =
        Project::new(&[("index.html", "<a href=cv><a href=/blog/cv.html>"), ("cv.html", "")]);
    project.run("").prints("--clean-urls").prints("--base-url /blog/");
}

#[test]
fn completions_and_the_man_page_come_from_the_flags() {
    let project = Project::new(&[]);
    project
        .run("--completions zsh")
        .exits(0)
        .prints("--update-baseline")
        .prints("cloudflare-pages");
    project.run("--man").exits(0).prints(".TH linkproof 1").prints(r"\-\-staged");
}
