//! An editor, as far as the language server can tell.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

/// A server that is silent for so long has stalled.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Editor {
    pub server: Child,
    root: PathBuf,
    incoming: Receiver<Value>,
    next_id: u64,
    pub texts: BTreeMap<String, String>,
    /// The latest for each URI.
    pub published: BTreeMap<String, Value>,
    /// What the server has asked of the editor.
    pub asked: Vec<Value>,
    pub capabilities: Value,
}

fn read_message(input: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        input.read_line(&mut header).ok().filter(|&read| read > 0)?;
    }
    let length = header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap();
    Some(serde_json::from_reader(input.take(length)).unwrap())
}

/// The position of a byte offset.
pub fn position(text: &str, offset: usize) -> Value {
    let before = &text[..offset];
    json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count() })
}

/// The bytes that a range covers.
fn bytes(text: &str, range: &Value) -> std::ops::Range<usize> {
    let offset = |end: &str| {
        let line = range[end]["line"].as_u64().unwrap() as usize;
        let line_start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        let character = range[end]["character"].as_u64().unwrap() as usize;
        let before = Vec::from_iter(text[line_start..].encode_utf16().take(character));
        let offset = line_start + String::from_utf16(&before).unwrap().len();
        assert_eq!(position(text, offset), range[end], "the text has no such position");
        offset
    };
    offset("start")..offset("end")
}

pub fn covered<'a>(text: &'a str, range: &Value) -> &'a str {
    &text[bytes(text, range)]
}

impl Editor {
    pub fn start(root: &Path, settings: Value) -> Self {
        let capabilities = json!({
            "window": { "showDocument": { "support": true }, "workDoneProgress": true },
            "textDocument": {
                "codeAction": { "codeActionLiteralSupport": { "codeActionKind": { "valueSet": ["quickfix"] } } },
                "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            },
        });
        Self::with_capabilities(root, settings, capabilities)
    }

    pub fn with_capabilities(root: &Path, settings: Value, own_capabilities: Value) -> Self {
        let mut server = Command::new(env!("CARGO_BIN_EXE_weave"))
            .arg("lsp")
            .env("WEAVE_CACHE", root.join("cache"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let ((sender, incoming), mut output) =
            (channel(), BufReader::new(server.stdout.take().unwrap()));
        let (mut log, log_sender) = (BufReader::new(server.stderr.take().unwrap()), sender.clone());
        std::thread::spawn(move || {
            while read_message(&mut output).is_some_and(|message| sender.send(message).is_ok()) {}
        });
        // The server survives its own panics, but a test must not.
        std::thread::spawn(move || {
            let lines: Vec<_> = log.by_ref().lines().take(3).flatten().collect();
            lines.first().map(|_| log_sender.send(json!({ "panic": lines })))
        });
        let (texts, published, asked, capabilities) = Default::default();
        let mut editor = Self {
            server,
            root: root.canonicalize().unwrap(),
            incoming,
            next_id: 0,
            texts,
            published,
            asked,
            capabilities,
        };
        let parameters = json!({ "rootUri": editor.uri(""), "initializationOptions": settings, "capabilities": own_capabilities });
        editor.capabilities = editor.request("initialize", parameters)["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        let escape = |byte: &u8| match byte.is_ascii_alphanumeric() || b"/.-_".contains(byte) {
            true => char::from(*byte).to_string(),
            false => format!("%{byte:02X}"),
        };
        format!(
            "file://{}",
            self.root
                .join(name)
                .as_os_str()
                .as_encoded_bytes()
                .iter()
                .map(escape)
                .collect::<String>()
        )
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, body: &str) {
        self.write(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": parameters }).to_string());
    }

    pub fn receive(&mut self) -> Value {
        let message = self.incoming.recv_timeout(PATIENCE).expect("the server stalled or ended");
        assert!(message["panic"].is_null(), "{message}");
        if message["method"] == "textDocument/publishDiagnostics" {
            self.published.insert(
                message["params"]["uri"].as_str().unwrap().into(),
                message["params"].clone(),
            );
        } else if message["method"].is_string() {
            self.asked.push(message.clone());
        }
        message
    }

    pub fn next_reply(&mut self) -> Value {
        std::iter::repeat_with(|| self.receive())
            .find(|message| message["method"].is_null())
            .unwrap()
    }

    pub fn exchange(&mut self, method: &str, parameters: Value) -> Value {
        self.next_id += 1;
        self.send(&json!({ "jsonrpc": "2.0", "id": self.next_id, "method": method, "params": parameters }).to_string());
        let reply = self.next_reply();
        assert_eq!(reply["id"], self.next_id);
        reply
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, parameters: Value) -> Value {
        let mut reply = self.exchange(method, parameters);
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    pub fn open(&mut self, name: &str, text: &str) {
        self.texts.insert(name.into(), text.into());
        self.notify(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": self.uri(name), "version": 0, "text": text } }),
        );
    }

    pub fn close(&mut self, name: &str) {
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// Gives the version that it makes.
    pub fn edit(&mut self, name: &str, range: std::ops::Range<usize>, new: &str) -> u64 {
        let text = self.texts.get_mut(name).unwrap();
        let change = json!({ "range": { "start": position(text, range.start), "end": position(text, range.end) }, "text": new });
        text.replace_range(range, new);
        self.next_id += 1;
        self.notify("textDocument/didChange", json!({ "textDocument": { "uri": self.uri(name), "version": self.next_id }, "contentChanges": [change] }));
        self.next_id
    }

    /// Makes the server's edits of one file, which are in the order of the text.
    pub fn apply(&mut self, name: &str, edits: &Value) {
        for edit in edits.as_array().into_iter().flatten().rev() {
            self.edit(
                name,
                bytes(&self.texts[name], &edit["range"]),
                edit["newText"].as_str().unwrap(),
            );
        }
    }

    pub fn replace(&mut self, name: &str, old: &str, new: &str) -> u64 {
        let start = self.texts[name].find(old).unwrap();
        self.edit(name, start..start + old.len(), new)
    }

    /// A request about the place in `name` where `around` has its `|`.
    #[track_caller]
    pub fn ask(&mut self, method: &str, name: &str, around: &str) -> Value {
        let offset = self.texts[name].find(&around.replacen('|', "", 1)).unwrap()
            + around.find('|').unwrap();
        self.ask_at(method, name, offset)
    }

    #[track_caller]
    pub fn ask_at(&mut self, method: &str, name: &str, offset: usize) -> Value {
        let at = position(&self.texts[name], offset);
        let parameters = json!({ "textDocument": { "uri": self.uri(name) }, "position": at, "range": { "start": at, "end": at }, "context": { "includeDeclaration": true } });
        self.request(&format!("textDocument/{method}"), parameters)
    }

    /// The server publishes before it answers a request, so these are current.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.request("textDocument/hover", json!({ "textDocument": { "uri": "none:" } }));
        self.published
            .get(&self.uri(name))
            .map_or(Vec::new(), |last| last["diagnostics"].as_array().unwrap().clone())
    }

    /// Each as the text that it covers, and its first line.
    pub fn problems(&mut self, name: &str) -> Vec<String> {
        let brief = |text: &str, one: &Value| {
            format!(
                "{}: {}",
                covered(text, &one["range"]),
                one["message"].as_str().unwrap().lines().next().unwrap()
            )
        };
        self.diagnostics(name).iter().map(|one| brief(&self.texts[name], one)).collect()
    }

    /// Types `text` in pieces of `stride` bytes, and asks one thing or another after each.
    pub fn type_in(&mut self, name: &str, text: &str, stride: usize) {
        const METHODS: [&str; 9] = [
            "completion",
            "hover",
            "definition",
            "references",
            "documentSymbol",
            "semanticTokens/full",
            "codeLens",
            "codeAction",
            "inlayHint",
        ];
        let ends = (1..text.len())
            .step_by(stride)
            .chain([text.len()])
            .filter(|&end| text.is_char_boundary(end) && !text[..end].ends_with('\r'));
        self.open(name, "");
        for (end, method) in ends.zip(METHODS.iter().cycle()) {
            let typed = self.texts[name].len();
            self.edit(name, typed..typed, &text[typed..end]);
            self.ask_at(method, name, end);
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let _ = if std::thread::panicking() { self.server.kill() } else { Ok(()) };
        let _ = self.server.wait();
    }
}
