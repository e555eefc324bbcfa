//! The browser's process and its profile. Both are gone once this is dropped.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::pipe::spawn_with_pipes;
use super::protocol::DevTools;

const TIME_TO_EXIT: Duration = Duration::from_secs(5);

/// Requests are answered before they reach the network. These stop all that is not a request:
/// WebSocket, WebTransport, WebRTC, preconnecting, and the browser's own traffic.
const NO_NETWORK: &[&str] = &[
    // This covers addresses such as 127.0.0.1 too.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    // WebRTC sends UDP without the resolver. The headless shell knows the second spelling.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];

const UNATTENDED: &[&str] = &[
    "--headless",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-gpu",
    "--disable-extensions",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-breakpad",
    "--disable-dev-shm-usage",
    "--mute-audio",
    "--password-store=basic",
    "--use-mock-keychain",
    // A desktop's width, since pages choose their menus and images by it.
    "--window-size=1280,900",
    "--screen-info={1280x900}",
    // Every tab runs as if it were in front.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
];

const DISABLED_FEATURES: &[&str] = &[
    // These look for devices on the local network, or ask the browser's maker.
    "MediaRouter",
    "WebRtcHideLocalIpsWithMdns",
    "OptimizationHints",
    "Translate",
    // These load pages where no tab sees their requests.
    "Prerender2",
    // These only cost time here.
    "BackForwardCache",
    "RenderDocument",
    "PaintHolding",
    "SpareRendererForSitePerProcess",
    // The browser's own address bar, which would take a process for each tab.
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "InitialWebUI",
    "WebUIReloadButton",
    "PreloadTopChromeWebUI",
];

pub(super) struct BrowserProcess {
    child: Child,
    /// The lines of standard error. All of the browser's processes share that pipe, so the channel
    /// closes when the last process ends.
    log: Receiver<String>,
    _profile: TempDir,
}

impl BrowserProcess {
    pub(super) fn start(program: &Path) -> Result<(Self, DevTools), String> {
        let profile = tempfile::Builder::new().prefix("linkproof-").tempdir();
        let profile = profile.map_err(|error| format!("no folder for its profile: {error}"))?;
        let mut command = Command::new(program);
        command.args(arguments(profile.path(), is_owned_by_root(profile.path())));
        // Crash reports would otherwise pile up in the user's own profile.
        command.env("BREAKPAD_DUMP_LOCATION", profile.path().join("crashes"));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        let (mut child, pipes) = spawn_with_pipes(command).map_err(|error| error.to_string())?;
        let (sender, log) = mpsc::sync_channel(256);
        let stderr = child.stderr.take();
        std::thread::spawn(move || {
            let lines = stderr.into_iter().flat_map(|pipe| BufReader::new(pipe).split(b'\n'));
            for line in lines.map_while(Result::ok) {
                // Only the first lines are read, and the browser must never wait for a reader.
                let _ = sender.try_send(String::from_utf8_lossy(&line).trim().to_owned());
            }
        });
        let process = Self { child, log, _profile: profile };
        match DevTools::connect(pipes) {
            Ok(devtools) => Ok((process, devtools)),
            Err(cause) => Err(process.logged_error().unwrap_or(cause)),
        }
    }

    /// The line of the log that best explains why the browser did not start: the fatal error, which
    /// a stack trace may follow, or else the last line.
    fn logged_error(&self) -> Option<String> {
        let lines: Vec<_> = self.remaining_log().filter(|line| !line.is_empty()).collect();
        lines.iter().find(|line| line.contains("FATAL")).or(lines.last()).cloned()
    }

    /// The unread lines, until every process of the browser has ended or [`TIME_TO_EXIT`] is over.
    fn remaining_log(&self) -> impl Iterator<Item = String> {
        let deadline = Instant::now() + TIME_TO_EXIT;
        std::iter::from_fn(move || {
            self.log.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok()
        })
    }

    /// Waits a while for every process of the browser to end.
    pub(super) fn await_exit(&self) {
        self.remaining_log().for_each(drop);
    }
}

impl Drop for BrowserProcess {
    fn drop(&mut self) {
        // These calls fail only if the browser has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
        // The browser's child processes write to the profile until they end too.
        self.await_exit();
    }
}

fn arguments(profile: &Path, is_root: bool) -> Vec<OsString> {
    let mut arguments: Vec<_> = NO_NETWORK.iter().chain(UNATTENDED).map(OsString::from).collect();
    arguments.push(format!("--disable-features={}", DISABLED_FEATURES.join(",")).into());
    arguments.push(OsString::from_iter(["--user-data-dir=".as_ref(), profile.as_os_str()]));
    // Chromium refuses to start as root with its sandbox.
    arguments.extend(is_root.then(|| "--no-sandbox".into()));
    arguments
}

/// For a folder that this process has just made, the owner tells whether linkproof runs as root.
#[cfg(unix)]
fn is_owned_by_root(folder: &Path) -> bool {
    folder.metadata().is_ok_and(|metadata| std::os::unix::fs::MetadataExt::uid(&metadata) == 0)
}

#[cfg(not(unix))]
fn is_owned_by_root(_: &Path) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_root_goes_without_the_sandbox() {
        let no_sandbox = OsString::from("--no-sandbox");
        assert!(arguments(Path::new("p"), true).contains(&no_sandbox));
        assert!(!arguments(Path::new("p"), false).contains(&no_sandbox));
    }
}
