//! Frames on standard input and output.
//!
//! lsp-server's own reader ends at the first malformed message, and this one goes on to the next.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{Receiver, channel};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

/// Room for the largest source, with every byte escaped.
const LARGEST_BODY: u64 = 512 << 20;

/// A message, or the reply that says why it is none.
pub type Incoming = Result<Message, Value>;

/// Reads on a thread of its own, so that the server can tell whether more is waiting.
pub fn listen() -> Receiver<Incoming> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(body) = next_body(&mut input)
            && sender.send(decode(&body)).is_ok()
        {}
    });
    receiver
}

fn next_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let (mut length, mut line) = (None, Vec::new());
    loop {
        line.clear();
        input.take(LARGEST_BODY).read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let header = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // The rest of a broken message may stand in front of the header.
        match (header.rsplit_once("content-length:"), length) {
            (Some((_, number)), _) => {
                length = number.trim().parse().ok().filter(|&length| length <= LARGEST_BODY)
            }
            (None, Some(length)) if header.trim().is_empty() => {
                let mut body = Vec::new();
                return input.take(length).read_to_end(&mut body).ok().map(|_| body);
            }
            _ => {}
        }
    }
}

fn decode(body: &[u8]) -> Incoming {
    let refusal = |id: Value, code: ErrorCode, message: String| json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code as i32, "message": message } });
    let value: Value = serde_json::from_str(&String::from_utf8_lossy(body))
        .map_err(|error| refusal(Value::Null, ErrorCode::ParseError, error.to_string()))?;
    let id = value["id"].clone();
    match serde_json::from_value(value) {
        Ok(Message::Notification(_)) if !id.is_null() => {
            Err(refusal(id, ErrorCode::InvalidRequest, "unusable id".into()))
        }
        message => {
            message.map_err(|_| refusal(id, ErrorCode::InvalidRequest, "not a request".into()))
        }
    }
}

// If the editor is gone, so is its end of standard input, and that ends the server.
pub fn send(message: impl Into<Message>) {
    let _ = message.into().write(&mut io::stdout().lock());
}

/// For a reply without an id, which lsp-server cannot express.
pub fn send_raw(reply: &Value) {
    let (body, mut out) = (reply.to_string(), io::stdout().lock());
    let _ = write!(out, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| out.flush());
}
