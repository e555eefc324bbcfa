//! A tab, and the commands that it is sent.

use std::time::{Duration, Instant};

use foldhash::HashMap;
use serde_json::{Value, json};
use url::Url;

use super::events::Target;
use super::load::Load;
use super::protocol::{CallId, DevTools};
use crate::check::rendered::Maker;

/// Each page is seen as on a first visit, so that no result depends on the order of the pages.
const FORGET_LAST_PAGE: &str =
    "if (top === self) { name = ''; localStorage.clear(); sessionStorage.clear(); }";

/// Each has a browser context of its own, and so its own processes: a page that hangs stops no other.
pub(super) struct Tab {
    pub context: String,
    /// The id of the tab, which is also that of its main frame.
    pub frame: String,
    pub session: String,
    /// Who is behind the sessions and the ids of its page's workers and of frames in other processes.
    pub helpers: HashMap<String, Maker>,
    pub load: Option<Load>,
    pub navigation: Option<CallId>,
    pub snapshot: Option<CallId>,
    /// For each helper that is starting, the call that it answers once it runs.
    pub starting: HashMap<CallId, String>,
}

impl Tab {
    pub(super) fn open(devtools: &mut DevTools) -> Result<Self, String> {
        let mut call = |method, params, field: &str| {
            let result = devtools.call(method, params)?;
            result[field].as_str().map(str::to_owned).ok_or(format!("{method} gave no {field}"))
        };
        let context = call("Target.createBrowserContext", json!({}), "browserContextId")?;
        // Drawing a toolbar, even unseen, would take a third of the time.
        let blank = json!({
            "url": "about:blank",
            "browserContextId": context,
            "newWindow": true,
            "windowState": "fullscreen",
        });
        let frame = call("Target.createTarget", blank, "targetId")?;
        let session = call(
            "Target.attachToTarget",
            json!({ "targetId": frame, "flatten": true }),
            "sessionId",
        )?;
        let no_downloads = json!({ "behavior": "deny", "browserContextId": context });
        devtools.send(None, "Browser.setDownloadBehavior", no_downloads);
        watch(devtools, &session);
        devtools.send(Some(&session), "Page.enable", json!({}));
        // An image is requested a moment after a script sets it, and only the debugger knows which did.
        for (method, params) in [
            ("Debugger.enable", json!({ "maxScriptsCacheSize": 0 })),
            ("Debugger.setSkipAllPauses", json!({ "skip": true })),
            ("Debugger.setAsyncCallStackDepth", json!({ "maxDepth": 1 })),
        ] {
            devtools.send(Some(&session), method, params);
        }
        let on_each_page = json!({ "source": FORGET_LAST_PAGE });
        devtools.send(Some(&session), "Page.addScriptToEvaluateOnNewDocument", on_each_page);
        let (helpers, starting) = Default::default();
        Ok(Self {
            context,
            frame,
            session,
            helpers,
            load: None,
            navigation: None,
            snapshot: None,
            starting,
        })
    }

    pub(super) fn navigate(
        &mut self,
        devtools: &mut DevTools,
        (number, url): (usize, &Url),
        wait: Duration,
    ) {
        let (session, origin) = (Some(&*self.session), url.origin().ascii_serialization());
        let stored = json!({ "origin": origin, "storageTypes": "cookies,indexeddb" });
        devtools.send(session, "Storage.clearDataForOrigin", stored);
        self.navigation =
            Some(devtools.send(session, "Page.navigate", json!({ "url": url.as_str() })));
        self.load = Some(Load::new(number, url.clone(), wait, Instant::now()));
        self.helpers.clear();
        self.starting.clear();
    }

    pub(super) fn served(&mut self) -> Option<&mut Load> {
        self.load.as_mut().filter(|load| load.is_served)
    }

    /// The page that the tab shows, unless that is one that is done.
    pub(super) fn shown(&mut self) -> Option<&mut Load> {
        self.load.as_mut().filter(|load| load.is_committed)
    }

    /// Takes a worker or a frame for a part of the page that is shown.
    pub(super) fn adopt(&mut self, devtools: &mut DevTools, session: &str, target: Target) {
        if target.r#type == "service_worker" {
            bypass_service_workers(devtools, &self.session);
        }
        let Some(load) = self.served() else { return };
        load.begin(session.to_owned(), Instant::now());
        let maker = match &*target.r#type {
            "iframe" => Maker::Frame,
            "service_worker" => Maker::ServiceWorker,
            _ => Maker::Page,
        };
        self.helpers.extend([(session.to_owned(), maker), (target.target_id, maker)]);
        let call = devtools.send(Some(session), "Runtime.evaluate", json!({ "expression": "0" }));
        self.starting.insert(call, session.to_owned());
    }

    pub(super) fn ask_for_snapshot(&mut self, devtools: &mut DevTools) {
        let script = include_str!("snapshot.js");
        let params = json!({ "expression": script, "awaitPromise": true, "returnByValue": true });
        self.snapshot = Some(devtools.send(Some(&self.session), "Runtime.evaluate", params));
    }

    /// Ends its processes, even if they hang.
    pub(super) fn close(self, devtools: &mut DevTools) {
        devtools.send(
            None,
            "Target.disposeBrowserContext",
            json!({ "browserContextId": self.context }),
        );
    }
}

/// Has a tab, frame or worker tell of its requests, and of the frames and workers that it starts.
pub(super) fn watch(devtools: &mut DevTools, session: &str) {
    let session = Some(session);
    let no_bodies =
        json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 1 });
    devtools.send(session, "Network.enable", no_bodies);

    devtools.send(session, "Target.setAutoAttach", attach_to(["iframe", "worker"]));
}

/// A service worker's cache would hide what the host lacks. This also stops a tab from keeping
/// files between pages, so a tab does it only once it has such a worker.
pub(super) fn bypass_service_workers(devtools: &mut DevTools, session: &str) {
    devtools.send(Some(session), "Network.setBypassServiceWorker", json!({ "bypass": true }));
}

/// Targets of these types wait at their start until they are told to run.
pub(super) fn attach_to(types: [&str; 2]) -> Value {
    let filter = types.map(|name| json!({ "type": name }));
    json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter })
}
