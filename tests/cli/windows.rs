//! What only Windows has: drives, devices, `\` in paths, and files that another program holds open.

use std::fs::File;
use std::process::Stdio;
use std::time::Duration;

use crate::project::{Project, Run, repository_file, text};

#[test]
fn nul_takes_a_report_and_stands_for_no_config() {
    let project = Project::new(&[("index.html", "<a href=void>")]);
    for name in ["NUL", "nul"] {
        project.run(&format!("--format json --output {name}")).exits(1).prints("missing-target");
    }
    assert_eq!(project.path("").read_dir().unwrap().count(), 1);

    project.write("linkproof.toml", "ignore = ['/void']\noutput = 'NUL'");
    project.run("").exits(0);
    project.run("--config NUL").exits(1);
}

/// The checkout and the temporary folder are on two drives under Wine and on GitHub's runners.
#[test]
fn a_site_on_another_drive_has_a_file_url_in_sarif() {
    let project = Project::new(&[("my site/index.html", "<a href=void>")]);
    let page = dunce::canonicalize(project.path("my site/index.html")).unwrap();
    let checkout = dunce::canonicalize(repository_file("")).unwrap();
    let mut command = project.linkproof("--format sarif");
    command.arg(project.path("my site")).current_dir(&checkout);
    let log = Run::of(&mut command).exits(1).json();
    let location = &log["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    let uri = text(&location["artifactLocation"]["uri"]);
    let reached = url::Url::from_directory_path(&checkout).unwrap().join(uri).unwrap();
    assert_eq!(reached.to_file_path().unwrap(), page, "{uri}");
}

#[test]
fn messages_have_only_forward_slashes() {
    let project = Project::new(&[
        ("www/site/in/a.html", "<a href=../Index.html>\n"),
        ("www/site/index.html", ""),
        ("www/bad.toml", "strict = 3"),
    ]);
    for (arguments, path) in [
        (r"www\site", "www/site/in/a.html:1:9"),
        (r"www\site --format concise", "www/site/in/a.html:1:9"),
        (r"www\site --format gitlab", "www/site/in/a.html"),
        (r"www\site --format json", r#""www/site""#),
        (r"www\site --diff", "+++ b/www/site/in/a.html"),
        (r"www\absent", "www/absent"),
        (r"www\site --config www\bad.toml", "www/bad.toml"),
        (r"www\site --move www\site\in\void www\site\b", "www/site/in/void"),
        (r"www\site --update-baseline --baseline www\known.json", "www/known.json"),
    ] {
        let run = project.run(arguments);
        let output = run.stdout + &run.stderr;
        assert!(output.contains(path) && !output.contains('\\'), "{arguments}: {output}");
    }
}

#[test]
fn an_exclude_and_a_glob_may_be_typed_with_backslashes() {
    let project = Project::new(&[
        ("index.html", ""),
        ("drafts/new.html", "<a href=new-void>"),
        ("drafts/old/a.html", "<a href=old-void>"),
    ]);
    project.check(r". --exclude .\drafts\").exits(0).finds(&[]);
    project.check(r". --exclude drafts\old").finds(&["missing-target new-void"]);
    project.check(r".\drafts\old\*.html").finds(&["missing-target old-void"]);
}

#[test]
fn a_move_to_a_name_that_windows_cannot_hold_is_refused() {
    let project = Project::new(&[("index.html", "<img src=a.png>"), ("a.png", "x"), ("in/b", "")]);
    for (to, cause) in [
        (r"dir.\a.png", "drops a dot"),
        (r"dir.\", "drops a dot"),
        ("b.png.", "drops a dot"),
        ("aux.png", "for a device"),
        (r"in\ab:c.png", "no `:`"),
    ] {
        project.run(&format!(". --move a.png {to}")).exits(2).says(cause);
        assert_eq!(project.read("index.html"), "<img src=a.png>");
        assert_eq!(project.path("").read_dir().unwrap().count(), 3, "{to}");
    }
    // Windows opens `in.` as the folder `in`, so the link must not get the dot.
    project.run(r". --move a.png in.\a.png");
    project.run(".").exits(0);
}

#[test]
fn a_folder_that_a_config_names_from_dirname_is_found() {
    let config = "export default { vite: { publicDir: path.resolve(__dirname, '../files') } }";
    let project = Project::new(&[
        ("docs/.vitepress/config.js", config),
        ("docs/index.md", "![a](/a.png) ![b](/gone.png)"),
        ("docs/files/a.png", "x"),
    ]);
    project.check("--markdown").finds(&["missing-target /gone.png"]);
}

#[test]
fn a_fix_and_a_move_leave_no_other_file_behind() {
    let project = Project::new(&[("site/index.html", "<img src=A.png>"), ("site/a.png", "x")]);
    project.run(r".\site\ --fix").exits(0).prints("1 fixed");
    project.run(r"site --move .\site\a.png site\img\").exits(0);
    assert_eq!(project.read("site/index.html"), "<img src=img/a.png>");
    assert_eq!(project.read("site/img/a.png"), "x");
    assert_eq!(project.path("site").read_dir().unwrap().count(), 2);
}

#[test]
fn a_page_that_another_program_holds_is_named_and_kept() {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_SHARE_READ: u32 = 1;

    let page = "<img src=A.png><img src=a.png>";
    let project = Project::new(&[("index.html", page), ("z.html", page), ("a.png", "x")]);
    let _held = File::options()
        .read(true)
        .share_mode(FILE_SHARE_READ)
        .open(project.path("z.html"))
        .unwrap();
    project.run(". --move a.png b.png").exits(2).says("z.html").says("all files are put back");
    assert_eq!(project.read("index.html"), page);
    project.run(". --fix").exits(2).says("z.html: not fixed");
    assert_eq!(project.read("index.html"), page.replace('A', "a"));
    assert_eq!(project.read("z.html"), page);
    assert_eq!(project.path("").read_dir().unwrap().count(), 3);
}

#[test]
fn a_fix_waits_for_the_lock_file() {
    let project = Project::new(&[("site/index.html", ""), ("temp/.keep", "")]);
    let mut fix = project.linkproof("site --fix");
    fix.env("TMP", project.path("temp"));
    Run::of(&mut fix).exits(0);
    std::fs::remove_file(project.path("temp/.keep")).unwrap();
    let lock_file = project.path("temp").read_dir().unwrap().next().unwrap().unwrap();
    let lock = File::open(lock_file.path()).unwrap();
    lock.lock().unwrap();

    project.write("site/index.html", "<a href=Index.html>");
    let mut waiting = fix.stdout(Stdio::null()).spawn().unwrap();
    // A slow machine cannot fail the test.
    std::thread::sleep(Duration::from_secs(2));
    assert_eq!(project.read("site/index.html"), "<a href=Index.html>");
    drop(lock);
    assert!(waiting.wait().unwrap().success());
    assert_eq!(project.read("site/index.html"), "<a href=index.html>");
}

#[test]
fn a_path_of_over_260_characters_is_fixed_and_moved() {
    let deep = "a-folder-with-a-long-name/".repeat(11);
    let page = format!("{deep}index.html");
    let project = Project::new(&[("index.html", ""), (&page, "<img src=/A.png>"), ("a.png", "x")]);
    project.run(". --fix").exits(0).prints("1 fixed");
    project.run(&format!(". --move a.png {deep}b.png")).exits(0);
    assert_eq!(project.read(&page), format!("<img src=/{deep}b.png>"));
}
