//! The progress of one check, in an editor that can show it.

use lsp_server::Notification;
use serde_json::{Value, json};

use super::transport::send;

/// It ends when it is dropped.
pub struct Progress {
    token: Option<Value>,
}

impl Progress {
    pub fn begin(token: Option<Value>, title: &str) -> Self {
        let progress = Self { token };
        progress.send(json!({ "kind": "begin", "title": title, "cancellable": true }));
        progress
    }

    pub fn report(&self, message: &str) {
        self.send(json!({ "kind": "report", "message": message, "cancellable": true }));
    }

    fn send(&self, value: Value) {
        if let Some(token) = &self.token {
            send(Notification::new("$/progress".into(), json!({ "token": token, "value": value })));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.send(json!({ "kind": "end" }));
    }
}
