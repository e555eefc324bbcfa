//! `--watch`. `src/check/update.rs` holds its results to those of a fresh check.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::project::Project;

struct Watch(Child, Receiver<String>);

impl Watch {
    fn start(project: &Project, arguments: &str) -> Self {
        let mut child = project
            .linkproof(arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (lines, (sender, receiver)) =
            (BufReader::new(child.stdout.take().unwrap()).lines(), channel());
        std::thread::spawn(move || {
            lines.map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self(child, receiver)
    }

    /// All that is printed up to a line that has `text`.
    #[track_caller]
    fn until(&self, text: &str) -> String {
        let mut printed = String::new();
        while !printed.contains(text) {
            let Ok(line) = self.1.recv_timeout(Duration::from_secs(60)) else {
                panic!("no `{text}` in:\n{printed}")
            };
            printed += &(line + "\n");
        }
        printed
    }

    /// A reaction would start within a fraction of this wait. A slow machine cannot fail the test.
    #[track_caller]
    fn assert_no_further_check(&self) {
        while let Ok(line) = self.1.recv_timeout(Duration::from_secs(2)) {
            assert!(!line.contains("Failed.") && !line.contains("Passed."), "checked again");
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[test]
fn it_shows_what_is_new_and_fixed_through_renames_and_rebuilds() {
    let project = Project::new(&[
        ("site/index.html", "<a href=old><a href=in/a.html#x>"),
        ("site/in/a.html", "<p id=x>"),
    ]);
    let watch = Watch::start(&project, "site --watch");
    watch.until("Failed.");

    project.write("saved", "<p id=y>");
    std::fs::rename(project.path("saved"), project.path("site/in/a.html")).unwrap();
    let printed = watch.until("1 new, 0 fixed");
    assert!(printed.contains("missing-fragment") && !printed.contains("/old"), "{printed}");

    std::fs::remove_dir_all(project.path("site")).unwrap();
    project.write("site/in/a.html", "<p id=x>");
    project.write("site/index.html", "<a href=in/a.html#x>");
    assert!(watch.until("Passed.").contains("fixed[missing-target] index.html: /old"));

    std::fs::remove_file(project.path("site/in/a.html")).unwrap();
    watch.until("/in/a.html does not exist");
    project.run("site --update-baseline").exits(0);
    watch.until("1 in the baseline");
}

#[test]
fn its_own_report_in_the_site_starts_no_check() {
    let project = Project::new(&[("site/index.html", "<a href=a.html>")]);
    let watch = Watch::start(&project, "site --watch --output site/report.html");
    watch.until("Failed.");
    watch.assert_no_further_check();
    assert!(project.read("site/report.html").contains("a.html"));

    project.write("site/a.html", "");
    watch.until("Passed.");
}

#[test]
fn it_follows_markdown_into_new_folders() {
    let project = Project::new(&[("README.md", "[x](new/a.md#x)")]);
    let watch = Watch::start(&project, "--markdown --watch");
    watch.until("Failed.");
    project.write("new/a.md", "# X");
    watch.until("Passed.");
    project.write("new/a.md", "# Y");
    watch.until("missing-fragment");
}

#[test]
fn it_reads_a_config_that_is_made_after_it_starts() {
    let project = Project::new(&[("site/index.html", "<a href=old>")]);
    let watch = Watch::start(&project, "site --watch");
    watch.until("Failed.");
    project.write("linkproof.toml", "ignore = ['/old']");
    watch.until("Passed.");
}
