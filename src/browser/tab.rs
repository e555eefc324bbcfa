//! A tab, and the commands that it is sent.

use std::time::{Duration, Instant};

use foldhash::HashMap;
use serde_json::{Value, json};
use url::Url;

use super::events::TargetInfo;
use super::load::PageLoad;
use super::protocol::{CallId, DevTools};
use crate::check::rendered::RequestMaker;

/// Each page is seen as on a first visit, so that no result depends on the order of the pages.
const FORGET_LAST_PAGE: &str =
    "if (top === self) { name = ''; localStorage.clear(); sessionStorage.clear(); }";

/// Each tab has its own browser context, and so its own processes. A page that hangs therefore
/// stops no other page.
pub(super) struct Tab {
    pub context: String,
    /// The id of the tab, which is also that of its main frame.
    pub frame: String,
    pub session: String,
    /// The page's workers and its frames in other processes, each under both its session id and its
    /// target id.
    pub children: HashMap<String, RequestMaker>,
    pub load: Option<PageLoad>,
    pub navigation: Option<CallId>,
    pub snapshot: Option<CallId>,
    /// The session of each child that is starting, under the call that it answers once it runs.
    pub starting: HashMap<CallId, String>,
}

impl Tab {
    pub(super) fn open(devtools: &mut DevTools) -> Result<Self, String> {
        let context =
            call_for_id(devtools, "Target.createBrowserContext", json!({}), "browserContextId")?;
        // Drawing a toolbar, even unseen, would take a third of the time.
        let blank = json!({
            "url": "about:blank",
            "browserContextId": context,
            "newWindow": true,
            "windowState": "fullscreen",
        });
        let frame = call_for_id(devtools, "Target.createTarget", blank, "targetId")?;
        let session = call_for_id(
            devtools,
            "Target.attachToTarget",
            json!({ "targetId": frame, "flatten": true }),
            "sessionId",
        )?;
        let no_downloads = json!({ "behavior": "deny", "browserContextId": context });
        devtools.send(None, "Browser.setDownloadBehavior", no_downloads);
        watch(devtools, &session);
        devtools.send(Some(&session), "Page.enable", json!({}));
        // The browser requests an image a moment after a script sets `src`. Only with the debugger
        // on does the request name that script.
        for (method, params) in [
            ("Debugger.enable", json!({ "maxScriptsCacheSize": 0 })),
            ("Debugger.setSkipAllPauses", json!({ "skip": true })),
            ("Debugger.setAsyncCallStackDepth", json!({ "maxDepth": 1 })),
        ] {
            devtools.send(Some(&session), method, params);
        }
        let on_each_page = json!({ "source": FORGET_LAST_PAGE });
        devtools.send(Some(&session), "Page.addScriptToEvaluateOnNewDocument", on_each_page);
        Ok(Self {
            context,
            frame,
            session,
            children: HashMap::default(),
            load: None,
            navigation: None,
            snapshot: None,
            starting: HashMap::default(),
        })
    }

    pub(super) fn navigate(
        &mut self,
        devtools: &mut DevTools,
        (number, url): (usize, &Url),
        wait: Duration,
    ) {
        let session = Some(&*self.session);
        let origin = url.origin().ascii_serialization();
        let stored = json!({ "origin": origin, "storageTypes": "cookies,indexeddb" });
        devtools.send(session, "Storage.clearDataForOrigin", stored);
        self.navigation =
            Some(devtools.send(session, "Page.navigate", json!({ "url": url.as_str() })));
        self.load = Some(PageLoad::new(number, url.clone(), wait, Instant::now()));
        self.children.clear();
        self.starting.clear();
    }

    /// True if the tab waits for the response to this call.
    pub(super) fn awaits(&self, call: CallId) -> bool {
        [self.navigation, self.snapshot].contains(&Some(call)) || self.starting.contains_key(&call)
    }

    /// The current page, once its HTML has been sent to the browser.
    pub(super) fn served(&mut self) -> Option<&mut PageLoad> {
        self.load.as_mut().filter(|load| load.is_served)
    }

    /// The current page, once it has replaced the previous page in the tab.
    pub(super) fn shown(&mut self) -> Option<&mut PageLoad> {
        self.load.as_mut().filter(|load| load.is_committed)
    }

    /// Registers a new worker or frame as a part of the current page.
    pub(super) fn adopt(&mut self, devtools: &mut DevTools, session: &str, target: TargetInfo) {
        if target.r#type == "service_worker" {
            bypass_service_workers(devtools, &self.session);
        }
        let Some(load) = self.served() else { return };
        load.begin(session.to_owned(), Instant::now());
        let maker = match &*target.r#type {
            "iframe" => RequestMaker::Frame,
            "service_worker" => RequestMaker::ServiceWorker,
            _ => RequestMaker::Page,
        };
        self.children.extend([(session.to_owned(), maker), (target.target_id, maker)]);
        let call = devtools.send(Some(session), "Runtime.evaluate", json!({ "expression": "0" }));
        self.starting.insert(call, session.to_owned());
    }

    pub(super) fn ask_for_snapshot(&mut self, devtools: &mut DevTools) {
        let script = include_str!("snapshot.js");
        let params = json!({ "expression": script, "awaitPromise": true, "returnByValue": true });
        self.snapshot = Some(devtools.send(Some(&self.session), "Runtime.evaluate", params));
    }

    /// Ends the tab's processes, even if they hang.
    pub(super) fn close(self, devtools: &mut DevTools) {
        devtools.send(
            None,
            "Target.disposeBrowserContext",
            json!({ "browserContextId": self.context }),
        );
    }
}

/// Makes a call whose result has an id under `field`, and returns that id.
fn call_for_id(
    devtools: &mut DevTools,
    method: &str,
    params: Value,
    field: &str,
) -> Result<String, String> {
    let result = devtools.call(method, params)?;
    result[field].as_str().map(str::to_owned).ok_or_else(|| format!("{method} gave no {field}"))
}

/// Makes a tab, frame or worker report its requests, and the frames and workers that it starts.
pub(super) fn watch(devtools: &mut DevTools, session: &str) {
    let session = Some(session);
    let no_bodies =
        json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 1 });
    devtools.send(session, "Network.enable", no_bodies);

    devtools.send(session, "Target.setAutoAttach", attach_to(["iframe", "worker"]));
}

/// A service worker's cache would hide missing files. Bypassing it also turns off the tab's own
/// cache, which costs time, so a tab bypasses only once it has a service worker.
pub(super) fn bypass_service_workers(devtools: &mut DevTools, session: &str) {
    devtools.send(Some(session), "Network.setBypassServiceWorker", json!({ "bypass": true }));
}

/// Targets of these types wait at their start until they are told to run.
pub(super) fn attach_to(types: [&str; 2]) -> Value {
    let filter = types.map(|name| json!({ "type": name }));
    json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter })
}
