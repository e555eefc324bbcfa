//! The DevTools socket, as blocking calls. One socket carries the messages of every tab.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use chromiumoxide::Connection;
use chromiumoxide::error::CdpError;
use chromiumoxide::types::{CallId, EventMessage, Method, MethodId, Response};
use futures_util::StreamExt;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::runtime::Runtime;
use tokio::time::timeout;

use crate::model::interrupt;

/// How long the browser itself may take to answer. No page can hold it up.
pub(super) const TIME_TO_ANSWER: Duration = Duration::from_mins(1);
/// How often a wait looks at the clock and for Ctrl-C.
const TICK: Duration = Duration::from_millis(15);

pub(super) type Message = chromiumoxide::types::Message<Envelope>;

/// An event whose parameters are not read yet.
#[derive(Debug, Deserialize)]
pub(super) struct Envelope {
    pub method: MethodId,
    /// `None` for an event of the browser itself.
    #[serde(rename = "sessionId")]
    pub session: Option<String>,
    pub params: Value,
}

impl Method for Envelope {
    fn identifier(&self) -> MethodId {
        self.method.clone()
    }
}

impl EventMessage for Envelope {
    fn session_id(&self) -> Option<&str> {
        self.session.as_deref()
    }
}

pub(super) struct Protocol {
    connection: Connection<Envelope>,
    runtime: Runtime,
    /// What arrived during a [`Self::call`].
    backlog: VecDeque<Message>,
}

impl Protocol {
    pub(super) fn connect(address: &str) -> Result<Self, String> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| error.to_string())?;
        let connected =
            runtime.block_on(async { timeout(TIME_TO_ANSWER, Connection::connect(address)).await });
        let connection =
            connected.map_err(|error| error.to_string())?.map_err(|error| error.to_string())?;
        Ok(Self { connection, runtime, backlog: VecDeque::new() })
    }

    /// Queues a command. Its answer comes as a message.
    pub(super) fn send(
        &mut self,
        session: Option<&str>,
        method: &'static str,
        params: Value,
    ) -> Option<CallId> {
        let session = session.map(|session| session.to_owned().into());
        self.connection.submit_command(method.into(), session, params).ok()
    }

    /// Sends a command to the browser itself, and waits for its result.
    pub(super) fn call(&mut self, method: &'static str, params: Value) -> Result<Value, String> {
        let (call, started) = (self.send(None, method, params), Instant::now());
        while started.elapsed() < TIME_TO_ANSWER {
            match self.read()? {
                Some(Message::Response(response)) if Some(response.id) == call => {
                    return result(response).map_err(|cause| format!("{method}: {cause}"));
                }
                message => self.backlog.extend(message),
            }
        }
        Err(format!("it did not answer {method}"))
    }

    /// `None` if nothing came within a [`TICK`].
    pub(super) fn receive(&mut self) -> Result<Option<Message>, String> {
        self.backlog.pop_front().map_or_else(|| self.read(), |message| Ok(Some(message)))
    }

    pub(super) fn has_backlog(&self) -> bool {
        !self.backlog.is_empty()
    }

    fn read(&mut self) -> Result<Option<Message>, String> {
        if interrupt::is_requested() {
            return Err("interrupted".to_owned());
        }
        match self.runtime.block_on(async { timeout(TICK, self.connection.next()).await }) {
            Ok(Some(Ok(message))) => Ok(Some(message)),
            // A page can put half a surrogate pair into an event, which is then no JSON to us.
            Err(_) | Ok(Some(Err(CdpError::InvalidMessage(..)))) => Ok(None),
            Ok(Some(Err(error))) => Err(error.to_string()),
            Ok(None) => Err("it closed its DevTools socket".to_owned()),
        }
    }

    /// Asks the browser to end, which also has it remove its temporary files.
    pub(super) fn close_browser(mut self) {
        self.send(None, "Browser.close", json!({}));
        let drained = async { while let Some(Ok(_)) = self.connection.next().await {} };
        // If it does not end, it is killed.
        let _ = self.runtime.block_on(async { timeout(Duration::from_secs(2), drained).await });
    }
}

pub(super) fn result(response: Response) -> Result<Value, String> {
    match response.error {
        Some(error) => Err(error.message),
        None => Ok(response.result.unwrap_or_default()),
    }
}
