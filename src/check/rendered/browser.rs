//! What a check asks of a browser, and what the browser tells it.

#![cfg_attr(not(feature = "browser"), allow(dead_code))]

use url::Url;

use crate::model::place::Position;

pub(crate) trait Browser: Sync {
    /// Loads each page, and calls `done` with its number in `pages`, in any order. `answer` is the
    /// browser's only network. The error says why the remaining pages could not be loaded.
    fn load(
        &self,
        pages: &[Url],
        answer: &dyn Fn(&Url) -> Reply,
        done: &mut dyn FnMut(usize, Visit),
    ) -> Result<(), String>;
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Reply {
    File {
        content_type: Option<String>,
        body: Vec<u8>,
    },
    Redirect(String),
    NotFound,
    /// The request fails, as it would without a network.
    Refused,
}

/// What one page did.
pub(crate) struct Visit {
    /// Each address once, without those that only a redirect led to.
    pub requests: Vec<Request>,
    /// The error says why the page did not finish.
    pub document: Result<PageSnapshot, String>,
}

#[derive(Debug, Clone)]
pub(crate) struct Request {
    /// Without its fragment.
    pub url: Url,
    pub purpose: RequestPurpose,
    pub maker: RequestMaker,
    /// The script that made it, and where. The column counts UTF-16 units.
    pub script: Option<(Url, Position)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum RequestPurpose {
    /// The page tried to leave for this address.
    Navigation,
    Frame,
    Script,
    Style,
    Font,
    /// An image or a recording.
    Media,
    /// Data, a prefetch or a worker's script, which the browser does not tell apart.
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum RequestMaker {
    /// The page itself, or one of its workers.
    Page,
    Frame,
    /// It outlives the page, so a later page that registers it may not start it again.
    ServiceWorker,
}

/// A page once its scripts have run.
#[derive(Debug, Default, serde::Deserialize)]
pub(crate) struct PageSnapshot {
    /// What its relative links start from. A script can change that.
    pub base: String,
    pub markup: String,
    /// The markup of each open shadow tree.
    pub shadows: Vec<String>,
}
