//! Frames on standard input and output.
//!
//! lsp-server's own reader ends at the first malformed message, and this one goes on to the next.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::Sender;

use lsp_server::{ErrorCode, Message, ResponseError};
use serde::Serialize;
use serde_json::Value;

use super::check_run::Report;
use super::checks::Key;

/// This leaves room for the largest source, with every byte escaped.
const LARGEST_BODY: u64 = 512 << 20;

/// The reply to a body that is no message. Its id can be any JSON, which lsp-server cannot express.
#[derive(Serialize)]
pub struct Rejection {
    jsonrpc: &'static str,
    id: Value,
    error: ResponseError,
}

impl Rejection {
    fn new(id: Value, code: ErrorCode, message: &str) -> Box<Self> {
        let error = ResponseError { code: code as i32, message: message.into(), data: None };
        Box::new(Self { jsonrpc: "2.0", id, error })
    }

    pub fn send(&self) {
        let body = to_json(self).to_string();
        let mut out = io::stdout().lock();
        let _ = write!(out, "Content-Length: {}\r\n\r\n{body}", body.len());
        let _ = out.flush();
    }
}

/// All that the server waits for.
pub enum Incoming {
    Message(Message),
    Malformed(Box<Rejection>),
    /// A check has ended. It has no report if it was cancelled.
    Checked(Key, Option<Box<Report>>),
    /// The editor has gone away.
    End,
}

/// Reads on a thread of its own, so that the server can tell whether more is waiting.
pub fn listen(sender: Sender<Incoming>) {
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(body) = next_body(&mut input) {
            if sender
                .send(decode(&body).map_or_else(Incoming::Malformed, Incoming::Message))
                .is_err()
            {
                return;
            }
        }
        // A server that has ended needs no word of it.
        let _ = sender.send(Incoming::End);
    });
}

/// A failure is ignored: if the editor is gone, so is its end of standard input, and that ends the server.
pub fn send(message: impl Into<Message>) {
    let _ = message.into().write(&mut io::stdout().lock());
}

pub fn to_json(value: impl Serialize) -> Value {
    serde_json::to_value(value).expect("the protocol's types are all JSON")
}

fn next_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    let mut line = Vec::new();
    loop {
        line.clear();
        if input.take(LARGEST_BODY).read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
        let header = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // The rest of a broken message may stand in front of the header.
        if let Some((_, number)) = header.rsplit_once("content-length:") {
            length = number.trim().parse().ok().filter(|&length| length <= LARGEST_BODY);
        } else if header.trim().is_empty()
            && let Some(length) = length
        {
            let mut body = Vec::new();
            input.take(length).read_to_end(&mut body).ok()?;
            return Some(body);
        }
    }
}

fn decode(body: &[u8]) -> Result<Message, Box<Rejection>> {
    let value: Value = serde_json::from_str(&String::from_utf8_lossy(body))
        .map_err(|error| Rejection::new(Value::Null, ErrorCode::ParseError, &error.to_string()))?;
    let id = value["id"].clone();
    match serde_json::from_value(value) {
        Ok(Message::Notification(_)) if !id.is_null() => {
            Err(Rejection::new(id, ErrorCode::InvalidRequest, "unusable id"))
        }
        Ok(message) => Ok(message),
        Err(_) => Err(Rejection::new(id, ErrorCode::InvalidRequest, "not a request")),
    }
}
