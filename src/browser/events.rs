//! The events that matter here, with only the fields that are read, so that newer browsers fit too.

use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::check::rendered::RequestPurpose;
use crate::model::place::Position;

#[derive(Deserialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
pub(super) enum BrowserEvent {
    /// A request waits for linkproof to answer it. A request for a cached file gives no such event.
    #[serde(rename = "Fetch.requestPaused")]
    Paused(PausedRequest),
    /// A page or worker makes a request, even one that is cached or blocked.
    #[serde(rename = "Network.requestWillBeSent")]
    Requested(SentRequest),
    #[serde(rename = "Network.responseReceived")]
    Responded { request_id: String, r#type: String },
    #[serde(rename = "Network.loadingFinished", alias = "Network.loadingFailed")]
    Ended { request_id: String },
    #[serde(rename = "Page.frameNavigated")]
    Committed { frame: FrameInfo },
    #[serde(rename = "Page.loadEventFired")]
    Loaded {},
    #[serde(rename = "Page.javascriptDialogOpening")]
    Dialog { r#type: String },
    #[serde(rename = "Target.attachedToTarget")]
    Attached { session_id: String, target_info: TargetInfo },
    #[serde(rename = "Debugger.paused")]
    Breakpoint {},
    #[serde(rename = "Inspector.targetCrashed")]
    Crashed {},
}

impl BrowserEvent {
    pub(super) fn read(method: &str, params: Value) -> Option<Self> {
        let mut event = json!({ "method": method });
        event["params"] = params;
        serde_json::from_value(event).ok()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PausedRequest {
    pub request_id: String,
    pub request: RequestUrl,
    pub frame_id: String,
    pub resource_type: String,
    pub redirected_request_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SentRequest {
    pub request_id: String,
    pub request: RequestUrl,
    pub frame_id: Option<String>,
    #[serde(default)]
    pub r#type: String,
    pub initiator: Initiator,
    pub redirect_response: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct RequestUrl {
    url: String,
}

impl RequestUrl {
    /// `None` for `data:`, `blob:` and the like, which no server answers.
    pub(super) fn web_url(&self) -> Option<Url> {
        web_url(&self.url)
    }
}

fn web_url(text: &str) -> Option<Url> {
    if !text.starts_with("http") {
        return None;
    }
    let mut url = Url::parse(text).ok()?;
    url.set_fragment(None);
    Some(url)
}

#[derive(Deserialize)]
pub(super) struct FrameInfo {
    pub id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TargetInfo {
    pub target_id: String,
    pub r#type: String,
    pub browser_context_id: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Initiator {
    r#type: String,
    stack: Option<CallStack>,
    /// An import has this in place of a stack.
    #[serde(flatten)]
    place: Option<ScriptLocation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CallStack {
    call_frames: Vec<ScriptLocation>,
    /// The stack that scheduled this work, such as the caller of `setTimeout`.
    parent: Option<Box<CallStack>>,
}

/// Both numbers start at 0.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ScriptLocation {
    url: String,
    line_number: u32,
    column_number: u32,
}

impl Initiator {
    /// The script and position that made the request: the innermost call that is in a file, and not
    /// in text that was passed to `eval`.
    pub(super) fn script(&self) -> Option<(Url, Position)> {
        let stacks = std::iter::successors(self.stack.as_ref(), |stack| stack.parent.as_deref());
        let frames = stacks.flat_map(|stack| &stack.call_frames);
        let import = self.place.iter().filter(|_| self.r#type == "script");
        frames.chain(import).find_map(|place| {
            let line = place.line_number as usize + 1;
            let column = place.column_number as usize + 1;
            Some((web_url(&place.url)?, Position { line, column }))
        })
    }
}

pub(super) fn purpose(resource_type: &str, is_main_frame: bool) -> RequestPurpose {
    match resource_type {
        "Document" if is_main_frame => RequestPurpose::Navigation,
        "Document" => RequestPurpose::Frame,
        "Script" => RequestPurpose::Script,
        "Stylesheet" => RequestPurpose::Style,
        "Font" => RequestPurpose::Font,
        "Image" | "Media" | "TextTrack" => RequestPurpose::Media,
        _ => RequestPurpose::Other,
    }
}
