//! The browser's processes, as `/proc` shows them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::project::Project;

/// A check whose only page never finishes.
struct StuckCheck {
    project: Project,
    /// Holds the browser's profile, so its path is an argument of each of the browser's processes.
    temporary_folder: TempDir,
    linkproof: Child,
}

impl StuckCheck {
    /// Returns once the browser runs a page.
    fn start() -> Self {
        let project = Project::new(&[("index.html", "<script>while (true);</script>")]);
        let temporary_folder = tempfile::tempdir().unwrap();
        let mut command = project.linkproof(". --browser");
        let linkproof = command.env("TMPDIR", temporary_folder.path()).spawn().unwrap();
        let check = Self { project, temporary_folder, linkproof };
        wait_until("a page is loaded", || !check.browser_processes("--type=renderer").is_empty());
        check
    }

    /// The folders in `/proc` of those processes of the browser that have this argument.
    fn browser_processes(&self, argument: &str) -> Vec<PathBuf> {
        let profile = self.temporary_folder.path().to_str().unwrap();
        let mut processes = Vec::new();
        for entry in fs::read_dir("/proc").unwrap().flatten() {
            let arguments = fs::read_to_string(entry.path().join("cmdline")).unwrap_or_default();
            if arguments.contains(profile) && arguments.contains(argument) {
                processes.push(entry.path());
            }
        }
        processes
    }

    /// Signals linkproof, and returns its exit code.
    fn signal(&mut self, signal: &str) -> Option<i32> {
        let id = self.linkproof.id().to_string();
        assert!(self.project.command("kill").args([signal, &id]).status().unwrap().success());
        self.linkproof.wait().unwrap().code()
    }
}

fn wait_until(event: &str, has_happened: impl Fn() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_mins(2), "gave up waiting until {event}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

fn has_tcp_socket(process: &Path) -> bool {
    let tables = ["net/tcp", "net/tcp6"].map(|name| fs::read_to_string(process.join(name)));
    let rows = tables.iter().flatten().flat_map(|table| table.lines());
    let inodes = rows.filter_map(|row| row.split_whitespace().nth(9));
    let sockets: Vec<PathBuf> = inodes.map(|inode| format!("socket:[{inode}]").into()).collect();
    let descriptors = fs::read_dir(process.join("fd")).into_iter().flatten().flatten();
    descriptors.flat_map(|entry| fs::read_link(entry.path())).any(|file| sockets.contains(&file))
}

#[test]
#[ignore = "needs Chromium"]
fn an_interrupt_leaves_no_process_and_no_profile() {
    let mut check = StuckCheck::start();
    assert_eq!(check.signal("-INT"), Some(130));
    assert_eq!(check.browser_processes(""), [] as [PathBuf; 0]);
    assert_eq!(fs::read_dir(check.temporary_folder.path()).unwrap().count(), 0);
}

#[test]
#[ignore = "needs Chromium"]
fn the_browser_opens_no_port_and_ends_when_linkproof_is_killed() {
    let _listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    assert!(has_tcp_socket(Path::new("/proc/self")), "a port would go unnoticed");

    let mut check = StuckCheck::start();
    let has_port = check.browser_processes("").iter().any(|process| has_tcp_socket(process));
    assert_eq!(check.signal("-KILL"), None);
    assert!(!has_port);
    wait_until("the browser has ended", || check.browser_processes("").is_empty());
}
