//! Hosts that answer late or never. The servers wait for events, not for the clock, so that a busy
//! machine gives the same results.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Barrier, OnceLock};
use std::thread;
use std::time::Duration;

use super::{EXTERNAL, site};
use crate::project::text;
use crate::server::{Server, reply};

fn numbered_urls(server: &Server, count: usize) -> Vec<String> {
    (0..count).map(|number| format!("{}/{number}", server.origin)).collect()
}

fn never_answer() {
    loop {
        thread::park();
    }
}

#[test]
fn a_host_with_a_long_queue_holds_up_no_other_host() {
    static SLOW_HOST_WAS_ASKED: OnceLock<()> = OnceLock::new();
    static OTHER_HOST_IS_DONE: OnceLock<()> = OnceLock::new();
    let slow = Server::start(|_, out| {
        SLOW_HOST_WAS_ASKED.get_or_init(|| ());
        OTHER_HOST_IS_DONE.wait();
        reply(out, "200 OK");
    });
    // The redirect makes a new request while the slow host's queue is full.
    let other = Server::start(|request, out| {
        if request.path == "/first" {
            SLOW_HOST_WAS_ASKED.wait();
            reply(out, "302 Found\nlocation: /second");
        } else {
            OTHER_HOST_IS_DONE.get_or_init(|| ());
            reply(out, "200 OK");
        }
    });
    let urls = [numbered_urls(&slow, 300), other.urls("/first")].concat();
    site(&urls, "retries = 0").check(EXTERNAL).finds(&[]);
    assert_eq!(slow.requests().len(), 300);
}

#[test]
fn an_endless_body_works() {
    let server = Server::start(|_, out| {
        let _ = write!(out, "HTTP/1.1 200 OK\r\n\r\n");
        while out.write_all(&[b'x'; 4096]).is_ok() {}
    });
    site(&server.urls("/endless"), "retries = 0").check(EXTERNAL).finds(&[]);
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn what_is_left_at_the_deadline_is_unverified() {
    let server = Server::start(|_, _| never_answer());
    let run = site(&numbered_urls(&server, 10), "deadline = 1").check(EXTERNAL);
    assert_eq!(run.exits(0).findings().len(), 10);
    assert!(run.findings().iter().all(|finding| text(&finding["message"]).ends_with("deadline")));
}

#[test]
fn a_request_that_times_out_is_retried() {
    let server = Server::start(|request, out| match (&*request.path, request.repeats) {
        ("/never", _) | (_, 0) => never_answer(),
        _ => reply(out, "200 OK"),
    });
    let project = site(&server.urls("/never"), "timeout = 0.5\nretries = 0");
    project.run(EXTERNAL).exits(0).prints("timed out");
    site(&server.urls("/second-time"), "timeout = 1\nretries = 8").check(EXTERNAL).finds(&[]);
}

#[test]
fn a_host_gets_as_many_requests_at_once_as_its_limit() {
    static OPEN: AtomicUsize = AtomicUsize::new(0);
    static MOST_OPEN: AtomicUsize = AtomicUsize::new(0);
    static THREE_ARE_OPEN: Barrier = Barrier::new(3);
    let server = Server::start(|_, out| {
        MOST_OPEN.fetch_max(OPEN.fetch_add(1, SeqCst) + 1, SeqCst);
        THREE_ARE_OPEN.wait();
        // This gives a fourth request time to arrive. A right result does not depend on it.
        thread::sleep(Duration::from_millis(100));
        OPEN.fetch_sub(1, SeqCst);
        reply(out, "200 OK");
    });
    site(&numbered_urls(&server, 9), "per-host = 3\nretries = 0").check(EXTERNAL).finds(&[]);
    assert_eq!(MOST_OPEN.load(SeqCst), 3);
}
