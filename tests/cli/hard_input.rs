//! Input at and past the limits. `scripts/hard_input.py` tries the large sizes under caps.

use crate::project::Project;

fn refused(file: &str, content: &str, arguments: &str, cause: &str) {
    let project = Project::new(&[("index.html", "<a href=void>"), (file, content)]);
    project.check(arguments).exits(2).says(file).says(cause).finds(&["missing-target void"]);
}

#[test]
fn a_file_past_a_limit_is_refused_and_the_rest_is_checked() {
    let attributes: String = (0..20_000).map(|number| format!(" a{number}")).collect();
    refused("a.html", &format!("<p{attributes}>"), "--parser html5ever", "10,000 attributes");
    refused("a.html", &"<span>".repeat(20_000), "--parser html5ever", "nested deeper");
    refused("a.css", &format!("{}url(a)", "a{".repeat(300)), "", "nested deeper");
    let entities = "<!DOCTYPE x [<!ENTITY a 'x'><!ENTITY b '&a;&a;'>]><urlset><url><loc>/&b;</loc></url></urlset>";
    refused("sitemap.xml", entities, "", "not expanded");
}

#[test]
fn a_script_past_a_limit_is_named_and_fails_nothing() {
    let project = Project::new(&[("index.html", "<script src=deep.js></script>")]);
    project.write("deep.js", "[".repeat(100_000));
    project.run("").exits(0).prints("unread-file").prints("deep.js");
}

#[test]
fn srcdoc_has_a_limit_on_nesting() {
    let framed = |page: String, _| {
        format!(
            "<iframe srcdoc=\"{}\"></iframe>",
            page.replace('&', "&amp;").replace('"', "&quot;")
        )
    };
    refused("a.html", &(0..9).fold(String::new(), framed), "", "nested deeper");
}

#[test]
fn a_chain_of_redirects_has_a_limit() {
    let chain =
        |hops: usize| (0..hops).map(|hop| format!("/{hop} /{}\n", hop + 1)).collect::<String>();
    let project =
        Project::new(&[("index.html", "<a href=/0>"), ("20", ""), ("_redirects", &chain(20))]);
    project.run("").exits(0);
    std::fs::rename(project.path("20"), project.path("21")).unwrap();
    project.write("_redirects", chain(21));
    project.run("").exits(1).prints("error[redirect-loop]: /0 takes more than the 20 redirects");
}

#[test]
fn unclosed_fonts_and_random_bytes_are_checked() {
    let fonts: String = (0..5000).map(|number| format!("<p><font color={number}>x")).collect();
    let project = Project::new(&[("index.html", &format!("{fonts}<a href=void>"))]);
    let mut random = fastrand::Rng::with_seed(1);
    project.write("noise.html", Vec::from_iter((0..100_000).map(|_| random.u8(..))));
    for parser in ["auto", "html5ever"] {
        project.check(&format!("--parser {parser}")).exits(1).finds(&["missing-target void"]);
    }
}

#[cfg(unix)]
#[test]
fn a_fifo_is_no_file() {
    let project = Project::new(&[("index.html", "<a href=x.html>")]);
    assert!(project.command("mkfifo").arg("x.html").status().unwrap().success());
    project.check("").exits(1).finds(&["missing-target x.html"]);
    assert!(project.command("mkfifo").arg("_redirects").status().unwrap().success());
    project.run("").exits(2).says("_redirects");
}

#[cfg(unix)]
#[test]
fn symbolic_links_that_double_are_refused() {
    let project = Project::new(&[("index.html", ""), ("30/a.html", "")]);
    for level in 0..30 {
        project.write(&format!("{level}/a.txt"), "");
        ["a", "b"].iter().for_each(|name| {
            project.symlink(&format!("{level}/{name}"), &format!("../{}", level + 1))
        });
    }
    project.run("").exits(2).says("limit of 10,000 URLs");
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf_8_is_reached_by_its_bytes() {
    use std::os::unix::ffi::OsStrExt;
    let project = Project::new(&[("index.html", "<a href=k%F9%F2.html#x><a href=K%F9%F2.html>")]);
    std::fs::write(
        project.path("").join(std::ffi::OsStr::from_bytes(b"k\xf9\xf2.html")),
        "<a id=x href=void>",
    )
    .unwrap();
    let run = project.check("");
    run.finds(&["case-mismatch K%F9%F2.html", "missing-target void"]);
    assert_eq!(run.findings()[1]["file"], "k%F9%F2.html");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_under_output_is_an_error() {
    let project = Project::new(&[("index.html", "")]);
    project.run("--format json --output /dev/full").exits(2).says("No space left").prints("Passed");
}

#[test]
fn deeply_nested_yaml_is_refused() {
    Project::new(&[("mkdocs.yml", &"- ".repeat(100_000))]).run("").exits(2).says("nested deeper");
}
