//! Hands pages to tabs, answers their requests, and follows their events.

use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use url::Url;

use super::events::{BrowserEvent, PausedRequest, SentRequest, TargetInfo, purpose};
use super::heartbeat::Heartbeat;
use super::load::{LoadStep, PageLoad};
use super::protocol::{CallResponse, DevTools, DevToolsMessage};
use super::tab::{self, Tab};
use crate::check::rendered::{PageSnapshot, Reply, Request, RequestMaker, RequestPurpose, Visit};

/// The browser closes its pipe at a message of 100 MB, and base64 makes a body a third longer.
const LARGEST_BODY: usize = 64 << 20;

pub(super) struct TabPool<'a> {
    devtools: &'a mut DevTools,
    answer: &'a dyn Fn(&Url) -> Reply,
    wait: Duration,
    tabs: Vec<Tab>,
    finished: Vec<(usize, Visit)>,
}

impl<'a> TabPool<'a> {
    pub(super) fn new(
        devtools: &'a mut DevTools,
        answer: &'a dyn Fn(&Url) -> Reply,
        wait: Duration,
    ) -> Self {
        Self { devtools, answer, wait, tabs: Vec::new(), finished: Vec::new() }
    }

    pub(super) fn run(
        mut self,
        pages: &[Url],
        most_tabs: usize,
        done: &mut dyn FnMut(usize, Visit),
    ) -> Result<(), String> {
        // Asked of the browser and not of a tab, this covers every frame and worker from its start.
        self.devtools.call("Fetch.enable", json!({}))?;
        self.devtools
            .call("Target.setAutoAttach", tab::attach_to(["shared_worker", "service_worker"]))?;
        let mut waiting = pages.iter().enumerate();
        let mut left = pages.len();
        let mut heartbeat = Heartbeat::new();
        while left > 0 {
            heartbeat.poll(self.devtools)?;
            // A page that seems quiet may have events in the backlog, so those are read first.
            if !self.devtools.has_backlog() {
                self.advance_pages();
                let is_busy = self.tabs.iter().all(|tab| tab.load.is_some());
                if is_busy && waiting.len() > 0 && self.tabs.len() < most_tabs {
                    self.tabs.push(Tab::open(self.devtools)?);
                }
            }
            for (tab, page) in
                self.tabs.iter_mut().filter(|tab| tab.load.is_none()).zip(&mut waiting)
            {
                tab.navigate(self.devtools, page, self.wait);
            }
            for (number, visit) in self.finished.drain(..) {
                done(number, visit);
                left -= 1;
            }
            match self.devtools.receive()? {
                Some(DevToolsMessage::Response(response)) if heartbeat.on_response(response.id) => {
                    self.tabs
                        .iter_mut()
                        .flat_map(|tab| &mut tab.load)
                        .for_each(PageLoad::count_heartbeat);
                }
                Some(DevToolsMessage::Response(response)) => self.on_response(response),
                Some(DevToolsMessage::Event(raw)) => {
                    if let Some(event) = BrowserEvent::read(&raw.method, raw.params) {
                        self.on_event(&raw.session, event);
                    }
                }
                None => {}
            }
        }
        Ok(())
    }

    fn advance_pages(&mut self) {
        let now = Instant::now();
        for number in (0..self.tabs.len()).rev() {
            let tab = &mut self.tabs[number];
            match tab.load.as_mut().map(|load| load.step(now)) {
                Some(LoadStep::TakeSnapshot) => tab.ask_for_snapshot(self.devtools),
                Some(LoadStep::GiveUp) => {
                    self.fail(number, "the page hangs in the browser".to_owned())
                }
                Some(LoadStep::Wait) | None => {}
            }
        }
    }

    /// Gives up a tab's page, and the tab with it.
    fn fail(&mut self, number: usize, cause: String) {
        let mut tab = self.tabs.swap_remove(number);
        self.finished.extend(tab.load.take().map(|load| load.into_visit(Err(cause))));
        tab.close(self.devtools);
    }

    fn on_response(&mut self, response: CallResponse) {
        let CallResponse { id: call, result } = response;
        let now = Instant::now();
        let Some(number) = self.tabs.iter().position(|tab| tab.awaits(call)) else { return };
        let tab = &mut self.tabs[number];
        let Some(load) = &mut tab.load else { return };
        if let Some(child) = tab.starting.remove(&call) {
            load.end(&child, now);
        } else if tab.navigation == Some(call) {
            let error =
                result.map_or_else(Some, |result| result["errorText"].as_str().map(str::to_owned));
            if let Some(cause) = error {
                self.fail(number, format!("the browser cannot load the page: {cause}"));
            }
        } else if load.accepts_snapshot(now) {
            let document = result
                .and_then(snapshot)
                .map_err(|cause| format!("the browser cannot read the page: {cause}"));
            self.finished.extend(tab.load.take().map(|load| load.into_visit(document)));
        }
    }

    fn on_event(&mut self, session: &str, event: BrowserEvent) {
        let now = Instant::now();
        let number = self
            .tabs
            .iter()
            .position(|tab| tab.session == session || tab.children.contains_key(session));
        match (event, number.map(|number| (number, &mut self.tabs[number]))) {
            (BrowserEvent::Paused(paused), _) => self.on_paused(paused),
            (BrowserEvent::Attached { session_id, target_info }, _) => {
                self.on_attached(&session_id, target_info)
            }
            (BrowserEvent::Dialog { r#type }, _) => {
                // "Leave this page?" is accepted, and every other dialog is dismissed.
                let choice = json!({ "accept": r#type == "beforeunload" });
                self.devtools.send(Some(session), "Page.handleJavaScriptDialog", choice);
            }
            // Pauses are skipped, but a page in a new process may not know that yet.
            (BrowserEvent::Breakpoint {}, _) => {
                self.devtools.send(Some(session), "Debugger.resume", json!({}));
            }
            (BrowserEvent::Crashed {}, Some((number, tab))) if tab.session == session => {
                self.fail(number, "the page crashed in the browser".to_owned());
            }
            (BrowserEvent::Committed { frame }, Some((_, tab))) if frame.id == tab.frame => {
                tab.served().into_iter().for_each(|load| load.commit(now));
            }
            (BrowserEvent::Loaded {}, Some((_, tab))) => {
                tab.shown().into_iter().for_each(|load| load.finish_loading(now));
            }
            (BrowserEvent::Requested(requested), Some((_, tab))) => {
                on_requested(tab, session, requested)
            }
            // These requests end only when a script reads the body, which may never happen.
            (BrowserEvent::Responded { request_id, r#type }, Some((_, tab)))
                if matches!(&*r#type, "Fetch" | "Media" | "EventSource" | "Prefetch" | "Other") =>
            {
                tab.served().into_iter().for_each(|load| load.end(&request_id, now));
            }
            (BrowserEvent::Ended { request_id }, Some((_, tab))) => {
                tab.served().into_iter().for_each(|load| load.end(&request_id, now));
            }
            _ => {}
        }
    }

    fn on_attached(&mut self, session: &str, target: TargetInfo) {
        if target.r#type == "page" {
            return;
        }
        tab::watch(self.devtools, session);
        tab::bypass_service_workers(self.devtools, session);
        self.devtools.send(Some(session), "Runtime.runIfWaitingForDebugger", json!({}));
        let context = target.browser_context_id.as_ref();
        if let Some(tab) = self.tabs.iter_mut().find(|tab| context == Some(&tab.context)) {
            tab.adopt(self.devtools, session, target);
        }
    }

    fn on_paused(&mut self, paused: PausedRequest) {
        let url = paused.request.web_url();
        let frame = &paused.frame_id;
        let tab = self
            .tabs
            .iter_mut()
            .find(|tab| tab.frame == *frame || tab.children.contains_key(frame));
        let is_leaving = match (tab, &url) {
            (Some(tab), Some(url)) => record_paused(tab, &paused, url),
            _ => false,
        };
        // A navigation away is aborted, because the snapshot must show the page that is checked.
        let (method, mut params) = match url {
            Some(url) if !is_leaving => command((self.answer)(&url)),
            _ => ("Fetch.failRequest", json!({ "errorReason": "Aborted" })),
        };
        params["requestId"] = paused.request_id.into();
        self.devtools.send(None, method, params);
    }
}

/// Records a paused request in the tab's page. Returns true if the request would leave that page.
fn record_paused(tab: &mut Tab, paused: &PausedRequest, url: &Url) -> bool {
    let purpose = purpose(&paused.resource_type, tab.frame == paused.frame_id);
    let is_navigation = purpose == RequestPurpose::Navigation;
    let Some(load) = &mut tab.load else { return is_navigation };
    if is_navigation && !load.is_served && load.url == *url {
        load.serve(Instant::now());
        return false;
    }
    // Most requests are recorded by `on_requested`. That event never comes for a worker's script,
    // and comes too late for a page that leaves at once.
    let lacks_event = paused.resource_type == "Other" || is_navigation;
    if load.is_served && lacks_event && paused.redirected_request_id.is_none() {
        let maker = tab.children.get(&paused.frame_id).copied().unwrap_or(RequestMaker::Page);
        let request = Request { url: url.clone(), purpose, maker, script: None };
        load.record(request, None, Instant::now());
    }
    is_navigation
}

fn on_requested(tab: &mut Tab, session: &str, requested: SentRequest) {
    let SentRequest { request_id, request, frame_id, r#type, initiator, redirect_response } =
        requested;
    if redirect_response.is_some() {
        return;
    }
    let Some(url) = request.web_url() else { return };
    let is_main_frame = frame_id.is_none_or(|frame| frame == tab.frame);
    let purpose = purpose(&r#type, is_main_frame);
    let in_page = if is_main_frame || purpose == RequestPurpose::Frame {
        RequestMaker::Page
    } else {
        RequestMaker::Frame
    };
    let maker = tab.children.get(session).copied().unwrap_or(in_page);
    let load = if tab.session == session { tab.shown() } else { tab.served() };
    if let Some(load) = load {
        let request = Request { url, purpose, maker, script: initiator.script() };
        load.record(request, Some(request_id), Instant::now());
    }
}

fn snapshot(mut result: Value) -> Result<PageSnapshot, String> {
    match result["exceptionDetails"]["text"].as_str() {
        Some(exception) => Err(exception.to_owned()),
        None => serde_json::from_value(result["result"]["value"].take())
            .map_err(|error| error.to_string()),
    }
}

/// The method and parameters that answer a paused request. The caller adds `requestId`.
fn command(reply: Reply) -> (&'static str, Value) {
    let (status, headers, body) = match reply {
        Reply::File { content_type, body } if body.len() <= LARGEST_BODY => {
            // A tab keeps the files that pages share, with their compiled code.
            let cached = ("Cache-Control", "max-age=86400".to_owned());
            (
                200,
                content_type
                    .map(|name| ("Content-Type", name))
                    .into_iter()
                    .chain([cached])
                    .collect(),
                body,
            )
        }
        Reply::Redirect(to) => (302, vec![("Location", to)], Vec::new()),
        Reply::NotFound => {
            (404, vec![("Content-Type", "text/plain".to_owned())], b"Not found".to_vec())
        }
        Reply::File { .. } | Reply::Refused => {
            return ("Fetch.failRequest", json!({ "errorReason": "InternetDisconnected" }));
        }
    };
    // A mount on another origin stands for a server that lets this site use it.
    let headers = headers.into_iter().chain([("Access-Control-Allow-Origin", "*".to_owned())]);
    let headers: Vec<_> =
        headers.map(|(name, value)| json!({ "name": name, "value": value })).collect();
    let mut params = json!({ "responseCode": status, "responseHeaders": headers });
    params["body"] = BASE64_STANDARD.encode(body).into();
    ("Fetch.fulfillRequest", params)
}
