//! The language server's front end: the protocol, and no logic about the languages.

mod advice;
mod diagnostics;
mod documents;
mod features;
mod includers;
mod positions;
mod settings;
mod target;
mod transport;
mod workspace;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::editor::{Language, TOKEN_TYPES};
use crate::temporary::Temporary;
use advice::{SHOW_MATCHES, SHOW_WOVEN};
use documents::path_of;
use target::Target;
use transport::send;
use workspace::Workspace;

/// How often files are looked at for changes, as not every editor reports them.
const POLL: Duration = Duration::from_secs(1);

type Reply = Result<Value, (ErrorCode, String)>;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Starting,
    Running,
    ShutDown,
}

#[derive(Default)]
struct Server {
    phase: Phase,
    capabilities: Value,
    workspace: Workspace,
    published: diagnostics::Published,
    requests_sent: i32,
    /// Holds the woven models that were shown.
    scratch: Option<Temporary>,
    /// The place last jumped to, so that the next jump goes on from there.
    last_jump: Value,
}

/// Serves until the editor says `exit` or goes away, and tells whether it had asked to shut down.
pub fn serve() -> bool {
    let (incoming, mut server) = (transport::listen(), Server::default());
    loop {
        // Edits that arrive during an analysis are all taken before the next.
        let next = incoming.try_recv().or_else(|_| {
            server.refresh();
            incoming.recv_timeout(POLL)
        });
        match next {
            Err(RecvTimeoutError::Disconnected) => break,
            Ok(Ok(Message::Notification(Notification { method, .. }))) if method == "exit" => break,
            Ok(Ok(Message::Notification(notification))) => drop(server.take(&notification)),
            Ok(Ok(Message::Request(Request { id, method, params }))) => {
                let reply = catch_unwind(AssertUnwindSafe(|| server.answer(&method, &params)));
                send(
                    match reply
                        .unwrap_or_else(|_| Err((ErrorCode::InternalError, "see the log".into())))
                    {
                        Ok(result) => Response { id, response_result: Ok(result) },
                        Err((code, message)) => Response::new_err(id, code as i32, message),
                    },
                );
            }
            Ok(Err(refusal)) => transport::send_raw(&refusal),
            Ok(Ok(Message::Response(_))) | Err(RecvTimeoutError::Timeout) => {}
        }
    }
    server.phase == Phase::ShutDown
}

impl Server {
    fn refresh(&mut self) {
        if self.phase != Phase::Running {
            return;
        }
        let Self { workspace, published, .. } = self;
        let has_new_model = workspace.refresh(Language::Promela);
        // A model's diagnostics need not wait for its aspects, unless those have rules about it.
        if has_new_model
            && workspace.shown(Language::Aspect).iter().all(|entry| {
                entry.analysis.aspects.rules.is_empty() && entry.analysis.aspects.defines.is_empty()
            })
        {
            let is_model = |path: &Path| {
                workspace
                    .documents
                    .open
                    .get(path)
                    .is_some_and(|buffer| buffer.language == Language::Promela)
            };
            published.update(workspace, &[Language::Promela], is_model);
        }
        let has_new_description = workspace.refresh(Language::Description);
        let has_new_aspect = workspace.refresh(Language::Aspect);
        if has_new_model || has_new_description || has_new_aspect {
            let all = [Language::Promela, Language::Description, Language::Aspect];
            published.update(workspace, &all, |_| true);
        }
        for feature in ["codeLens", "inlayHint"].into_iter().filter(|_| has_new_aspect) {
            if self.capabilities["workspace"][feature]["refreshSupport"] == true {
                self.ask(&format!("workspace/{feature}/refresh"), Value::Null);
            }
        }
    }

    fn ask(&mut self, method: &str, params: Value) {
        self.requests_sent = self.requests_sent.wrapping_add(1);
        send(Request { id: self.requests_sent.into(), method: method.into(), params });
    }

    /// A notification has no reply, so one that is malformed is passed over.
    fn take(&mut self, Notification { method, params }: &Notification) -> Option<()> {
        let documents = &mut self.workspace.documents;
        match method.as_str() {
            _ if self.phase != Phase::Running => {}
            "textDocument/didOpen" => documents.add(&params["textDocument"])?,
            "textDocument/didChange" => documents.change(params)?,
            "textDocument/didClose" => {
                drop(documents.open.remove(&path_of(params["textDocument"]["uri"].as_str()?)))
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                self.workspace.forget_includers()
            }
            // Some editors send empty settings, which must not undo the options of `initialize`.
            "workspace/didChangeConfiguration" if !params["settings"].as_object()?.is_empty() => {
                self.configure(&params["settings"])
            }
            _ => {}
        }
        Some(())
    }

    fn configure(&mut self, settings: &Value) {
        let root = self.workspace.roots.first().cloned().or_else(|| std::env::current_dir().ok());
        self.workspace.configure(settings::read(settings, &root.unwrap_or_default()));
    }

    fn answer(&mut self, method: &str, parameters: &Value) -> Reply {
        match (self.phase, method) {
            (Phase::Starting, "initialize") => return Ok(self.initialize(parameters)),
            (Phase::Starting, _) => {
                return Err((ErrorCode::ServerNotInitialized, "not initialized".into()));
            }
            (Phase::ShutDown, _) | (_, "initialize") => {
                return Err((ErrorCode::InvalidRequest, format!("`{method}` comes late")));
            }
            (_, "shutdown") => {
                self.refresh();
                self.phase = Phase::ShutDown;
                return Ok(Value::Null);
            }
            _ => self.refresh(),
        }
        if method == "workspace/executeCommand" {
            return self.execute(parameters);
        }
        let feature = features::find(method)
            .ok_or_else(|| (ErrorCode::MethodNotFound, format!("unknown method `{method}`")))?;
        let target = Target::new(&self.workspace, uri_in(&parameters["textDocument"]["uri"])?);
        Ok(target.and_then(|target| feature(&target, parameters)).unwrap_or_default())
    }

    fn initialize(&mut self, parameters: &Value) -> Value {
        let folders = parameters["workspaceFolders"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|folder| &folder["uri"]);
        self.workspace.roots = folders
            .chain([&parameters["rootUri"]])
            .filter_map(Value::as_str)
            .map(path_of)
            .collect();
        self.workspace.roots.dedup();
        self.configure(&parameters["initializationOptions"]);
        (self.phase, self.capabilities) = (Phase::Running, parameters["capabilities"].clone());
        json!({
            "serverInfo": { "name": "weave", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "textDocumentSync": { "openClose": true, "change": 2, "save": true },
                "codeActionProvider": true,
                "codeLensProvider": { "resolveProvider": false },
                "completionProvider": { "triggerCharacters": ["$", "\"", "@"] },
                "definitionProvider": true,
                "documentSymbolProvider": true,
                "executeCommandProvider": { "commands": [SHOW_MATCHES, SHOW_WOVEN] },
                "hoverProvider": true,
                "implementationProvider": true,
                "inlayHintProvider": true,
                "referencesProvider": true,
                "semanticTokensProvider": { "full": true, "legend": { "tokenTypes": TOKEN_TYPES.map(|(_, name)| name), "tokenModifiers": [] } },
            },
        })
    }

    /// Each command takes a URI and a position, and gives back what it shows.
    fn execute(&mut self, parameters: &Value) -> Reply {
        let failure = |message: String| (ErrorCode::RequestFailed, message);
        let (uri, position) = (uri_in(&parameters["arguments"][0])?, &parameters["arguments"][1]);
        let target = Target::new(&self.workspace, uri)
            .ok_or_else(|| failure(format!("`{uri}` is not open")))?;
        let (shown, result) = match parameters["command"].as_str() {
            Some(SHOW_MATCHES) => {
                let locations = advice::counterparts(&target, position).unwrap_or_default();
                let next =
                    locations.iter().skip_while(|location| **location != self.last_jump).nth(1);
                self.last_jump = next.or(locations.first()).cloned().unwrap_or_default();
                (
                    json!({ "uri": self.last_jump["uri"], "selection": self.last_jump["range"], "takeFocus": true }),
                    locations.into(),
                )
            }
            Some(SHOW_WOVEN) => {
                let text = advice::woven(&target, position).map_err(failure)?;
                let name = target.path.with_extension("woven.pml");
                let path = self
                    .keep(Path::new(name.file_name().unwrap_or_default()), &text)
                    .map_err(|error| failure(error.to_string()))?;
                let uri = self.workspace.documents.uri_of(&path);
                (
                    json!({ "uri": uri, "takeFocus": true }),
                    json!({ "uri": uri, "text": String::from_utf8_lossy(&text) }),
                )
            }
            _ => return Err((ErrorCode::InvalidParams, "unknown command".into())),
        };
        if shown["uri"].is_string()
            && self.capabilities["window"]["showDocument"]["support"] == true
        {
            self.ask("window/showDocument", shown);
        }
        Ok(result)
    }

    fn keep(&mut self, name: &Path, text: &[u8]) -> std::io::Result<std::path::PathBuf> {
        let scratch = self.scratch.take().map_or_else(Temporary::scratch, Ok)?;
        let path = self.scratch.insert(scratch).path().join(name);
        std::fs::write(&path, text).map(|()| path)
    }
}

fn uri_in(value: &Value) -> Result<&str, (ErrorCode, String)> {
    value.as_str().ok_or_else(|| (ErrorCode::InvalidParams, "expected a URI".into()))
}
