//! The DevTools protocol, as blocking calls. Each message is JSON followed by a zero byte, and one
//! pair of pipes carries the messages of every tab.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};

use super::pipe::Pipes;
use crate::model::interrupt;

/// How long the browser itself may take to answer. No page can delay that answer.
pub(super) const TIME_TO_ANSWER: Duration = Duration::from_mins(1);
/// How often a wait for a message pauses, to check the timeouts and Ctrl-C.
const TICK: Duration = Duration::from_millis(15);

/// The number of a command, which its response repeats.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CallId(u64);

#[derive(Debug, PartialEq)]
pub(super) enum DevToolsMessage {
    Response(CallResponse),
    Event(RawEvent),
}

#[derive(Debug, PartialEq)]
pub(super) struct CallResponse {
    pub id: CallId,
    pub result: Result<Value, String>,
}

/// An event whose parameters are not interpreted yet.
#[derive(Debug, PartialEq)]
pub(super) struct RawEvent {
    pub method: String,
    /// Empty for an event of the browser itself.
    pub session: String,
    pub params: Value,
}

/// The fields of both kinds of message, as the browser sends them.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct MessageFields {
    id: Option<u64>,
    result: Value,
    error: Option<CallError>,
    method: String,
    session_id: String,
    params: Value,
}

#[derive(Deserialize)]
struct CallError {
    message: String,
}

impl DevToolsMessage {
    /// `None` for invalid JSON, which a page causes by putting half a surrogate pair into an event.
    fn parse(json: &[u8]) -> Option<Self> {
        let MessageFields { id, result, error, method, session_id, params } =
            serde_json::from_slice(json).ok()?;
        let Some(id) = id else {
            return Some(Self::Event(RawEvent { method, session: session_id, params }));
        };
        let result = match error {
            Some(error) => Err(error.message),
            None => Ok(result),
        };
        Some(Self::Response(CallResponse { id: CallId(id), result }))
    }
}

/// A thread serves each pipe, so that a browser that hangs cannot block linkproof.
pub(super) struct DevTools {
    outgoing: Sender<String>,
    incoming: Receiver<DevToolsMessage>,
    last_id: u64,
    /// The other messages that arrived while [`Self::call`] waited for its response.
    backlog: VecDeque<DevToolsMessage>,
}

impl DevTools {
    /// Returns once the browser has answered a first command.
    pub(super) fn connect(Pipes { to_browser, from_browser }: Pipes) -> Result<Self, String> {
        let (outgoing, commands) = mpsc::channel();
        let (messages, incoming) = mpsc::channel();
        thread::spawn(move || write_commands(commands, to_browser));
        thread::spawn(move || read_messages(from_browser, &messages));
        let mut devtools = Self { outgoing, incoming, last_id: 0, backlog: VecDeque::new() };
        devtools.call("Browser.getVersion", json!({}))?;
        Ok(devtools)
    }

    /// Queues a command for a session, or else for the browser itself. [`Self::receive`] gives
    /// the response later.
    pub(super) fn send(&mut self, session: Option<&str>, method: &str, params: Value) -> CallId {
        self.last_id += 1;
        let mut command = json!({ "id": self.last_id, "method": method });
        command["params"] = params;
        if let Some(session) = session {
            command["sessionId"] = session.into();
        }
        // This fails only if the browser has ended, which the next read reports.
        let _ = self.outgoing.send(format!("{command}\0"));
        CallId(self.last_id)
    }

    /// Sends a command to the browser itself, and waits for its result.
    pub(super) fn call(&mut self, method: &str, params: Value) -> Result<Value, String> {
        let id = self.send(None, method, params);
        let started = Instant::now();
        while started.elapsed() < TIME_TO_ANSWER {
            match self.read()? {
                Some(DevToolsMessage::Response(response)) if response.id == id => {
                    return response.result.map_err(|cause| format!("{method}: {cause}"));
                }
                other => self.backlog.extend(other),
            }
        }
        Err(format!("it did not answer {method}"))
    }

    /// The next message, or `None` if none came within a [`TICK`].
    pub(super) fn receive(&mut self) -> Result<Option<DevToolsMessage>, String> {
        match self.backlog.pop_front() {
            Some(message) => Ok(Some(message)),
            None => self.read(),
        }
    }

    pub(super) fn has_backlog(&self) -> bool {
        !self.backlog.is_empty()
    }

    fn read(&mut self) -> Result<Option<DevToolsMessage>, String> {
        if interrupt::is_requested() {
            return Err("interrupted".to_owned());
        }
        match self.incoming.recv_timeout(TICK) {
            Ok(message) => Ok(Some(message)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err("it closed its DevTools pipe".to_owned()),
        }
    }

    /// Asks the browser to end, which also makes it remove its temporary files.
    pub(super) fn close_browser(mut self) {
        self.send(None, "Browser.close", json!({}));
    }
}

fn write_commands(commands: Receiver<String>, mut pipe: impl Write) {
    for command in commands {
        if pipe.write_all(command.as_bytes()).is_err() {
            return;
        }
    }
}

/// Reads until the pipe closes, even after the receiver is gone, so that the browser never blocks.
fn read_messages(pipe: impl Read, messages: &Sender<DevToolsMessage>) {
    for json in BufReader::new(pipe).split(b'\0').map_while(Result::ok) {
        if let Some(message) = DevToolsMessage::parse(&json) {
            let _ = messages.send(message);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_are_split_at_zero_bytes_and_an_invalid_one_is_skipped() {
        let stream = [
            r#"{"id":1,"result":{"a":1}}"#,
            r#"{"method":"Half","params":{"text":"\ud800"}}"#,
            r#"{"id":2,"error":{"code":-32000,"message":"No target"},"sessionId":"s"}"#,
            r#"{"method":"Page.loadEventFired","params":{},"sessionId":"s"}"#,
        ];
        let (sender, receiver) = mpsc::channel();
        read_messages(stream.join("\0").as_bytes(), &sender);
        let success = CallResponse { id: CallId(1), result: Ok(json!({ "a": 1 })) };
        let failure = CallResponse { id: CallId(2), result: Err("No target".into()) };
        let event = RawEvent {
            method: "Page.loadEventFired".into(),
            session: "s".into(),
            params: json!({}),
        };
        assert_eq!(
            Vec::from_iter(receiver.try_iter()),
            [
                DevToolsMessage::Response(success),
                DevToolsMessage::Response(failure),
                DevToolsMessage::Event(event),
            ]
        );
    }
}
