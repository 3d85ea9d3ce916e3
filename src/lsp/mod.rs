//! The language server's front end: the protocol, and no logic about the languages.

mod advice;
mod capabilities;
mod commands;
mod diagnostics;
mod documents;
mod features;
mod includers;
mod locator;
mod open_document;
mod params;
mod settings;
mod suites;
mod transport;
mod workspace;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use gen_lsp_types::{LspNotificationMethod as NotificationMethod, LspRequestMethod as Method};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::Value;

use crate::editor::Language;
use advice::{SHOW_MATCHES, SHOW_WOVEN};
use commands::Commands;
use documents::path_of;
use open_document::OpenDocument;
use params::{ClientSupport, Query};
use transport::{send, to_json};
use workspace::Workspace;

/// How often files are looked at for changes, as not every editor reports them.
const POLL: Duration = Duration::from_secs(1);

type RequestError = (ErrorCode, String);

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
    client: ClientSupport,
    workspace: Workspace,
    published: diagnostics::Published,
    commands: Commands,
    requests_sent: i32,
}

/// Serves until the editor says `exit` or goes away, and tells whether it had asked to shut down.
pub fn serve() -> bool {
    let incoming = transport::listen();
    let mut server = Server::default();
    loop {
        // Edits that arrive during an analysis are all taken before the next.
        let next = incoming.try_recv().or_else(|_| {
            server.refresh();
            incoming.recv_timeout(POLL)
        });
        let message = match next {
            Ok(message) => message,
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => break,
        };
        match message {
            Ok(Message::Notification(Notification { method, params })) => {
                match method.as_str().into() {
                    NotificationMethod::Exit => break,
                    method => server.handle_notification(method, &params),
                }
            }
            Ok(Message::Request(request)) => send(server.respond(request)),
            Ok(Message::Response(_)) => {}
            Err(rejection) => rejection.send(),
        }
    }
    server.phase == Phase::ShutDown
}

impl Server {
    /// Analyses what has changed, and publishes the diagnostics.
    fn refresh(&mut self) {
        if self.phase != Phase::Running {
            return;
        }
        let has_new_model = self.workspace.refresh(Language::Promela);
        if has_new_model {
            self.publish_models_early();
        }
        let has_new_description = self.workspace.refresh(Language::Description);
        let has_new_aspect = self.workspace.refresh(Language::Aspect);
        if has_new_model || has_new_description || has_new_aspect {
            let all = [Language::Promela, Language::Description, Language::Aspect];
            self.published.update(&self.workspace, &all, |_| true);
        }
        if has_new_aspect && self.client.refreshes_code_lenses {
            self.ask(Method::WorkspaceCodeLensRefresh, Value::Null);
        }
        if has_new_aspect && self.client.refreshes_inlay_hints {
            self.ask(Method::WorkspaceInlayHintRefresh, Value::Null);
        }
    }

    /// A model's diagnostics need not wait for its aspects, unless those have rules about it or change its
    /// macros.
    fn publish_models_early(&mut self) {
        let depends_on_aspects = self.workspace.in_use(Language::Aspect).iter().any(|cached| {
            let aspects = &cached.analysis.aspects;
            !aspects.rules.is_empty() || !aspects.defines.is_empty()
        });
        if !depends_on_aspects {
            let documents = &self.workspace.documents;
            let is_model = |path: &Path| documents.language(path) == Some(Language::Promela);
            self.published.update(&self.workspace, &[Language::Promela], is_model);
        }
    }

    fn ask(&mut self, method: Method<'_>, params: Value) {
        self.requests_sent = self.requests_sent.wrapping_add(1);
        send(Request { id: self.requests_sent.into(), method: method.into(), params });
    }

    /// A notification has no reply, so one that is malformed is passed over.
    fn handle_notification(&mut self, method: NotificationMethod<'_>, params: &Value) {
        if self.phase != Phase::Running {
            return;
        }
        match method {
            NotificationMethod::TextDocumentDidOpen => self.workspace.documents.did_open(params),
            NotificationMethod::TextDocumentDidChange => {
                self.workspace.documents.did_change(params)
            }
            NotificationMethod::TextDocumentDidClose => self.workspace.documents.did_close(params),
            NotificationMethod::TextDocumentDidSave
            | NotificationMethod::WorkspaceDidChangeWatchedFiles => {
                self.workspace.forget_includers();
            }
            NotificationMethod::WorkspaceDidChangeConfiguration => {
                // Some editors send empty settings, which must not undo the options of `initialize`.
                let settings = &params["settings"];
                if settings.as_object().is_some_and(|settings| !settings.is_empty()) {
                    self.configure(settings);
                }
            }
            _ => {}
        }
    }

    fn configure(&mut self, settings: &Value) {
        let root = self.workspace.roots.first().cloned().or_else(|| std::env::current_dir().ok());
        self.workspace.configure(settings::read(settings, &root.unwrap_or_default()));
    }

    /// A panic is on standard error, which editors keep as the server's log.
    fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        match catch_unwind(AssertUnwindSafe(|| self.answer(method.as_str().into(), &params))) {
            Ok(Ok(result)) => Response { id, response_result: Ok(result) },
            Ok(Err((code, message))) => Response::new_err(id, code as i32, message),
            Err(_) => Response::new_err(id, ErrorCode::InternalError as i32, "see the log".into()),
        }
    }

    fn answer(&mut self, method: Method<'_>, params: &Value) -> Result<Value, RequestError> {
        match (self.phase, &method) {
            (Phase::Starting, Method::Initialize) => return Ok(self.initialize(params)),
            (Phase::Starting, _) => {
                return Err((ErrorCode::ServerNotInitialized, "not initialized".into()));
            }
            (Phase::ShutDown, _) | (_, Method::Initialize) => {
                return Err((ErrorCode::InvalidRequest, format!("`{method}` comes late")));
            }
            (Phase::Running, _) => self.refresh(),
        }
        match method {
            Method::Shutdown => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            Method::WorkspaceExecuteCommand => self.execute(params),
            _ => {
                let Some(feature) = features::find(&method) else {
                    return Err((ErrorCode::MethodNotFound, format!("unknown method `{method}`")));
                };
                let uri = params::document_uri(params).ok_or_else(no_uri)?;
                Ok(match OpenDocument::new(&self.workspace, uri) {
                    Some(document) => feature(&document, &Query::read(params)),
                    None => Value::Null,
                })
            }
        }
    }

    fn initialize(&mut self, params: &Value) -> Value {
        self.workspace.roots = params::workspace_folders(params).map(path_of).collect();
        self.workspace.roots.dedup();
        self.configure(&params["initializationOptions"]);
        self.client = ClientSupport::read(&params["capabilities"]);
        self.phase = Phase::Running;
        to_json(capabilities::initialize_result())
    }

    fn execute(&mut self, params: &Value) -> Result<Value, RequestError> {
        let failure = |message: String| (ErrorCode::RequestFailed, message);
        let uri = params["arguments"][0].as_str().ok_or_else(no_uri)?;
        let position = params::position(&params["arguments"][1]);
        let Some(document) = OpenDocument::new(&self.workspace, uri) else {
            return Err(failure(format!("`{uri}` is not open")));
        };
        let outcome = match params["command"].as_str() {
            Some(SHOW_MATCHES) => self.commands.show_matches(&document, position),
            Some(SHOW_WOVEN) => self.commands.show_woven(&document, position).map_err(failure)?,
            _ => return Err((ErrorCode::InvalidParams, "unknown command".into())),
        };
        if self.client.shows_documents
            && let Some(shown) = outcome.shown
        {
            self.ask(Method::WindowShowDocument, to_json(shown));
        }
        Ok(outcome.result)
    }
}

fn no_uri() -> RequestError {
    (ErrorCode::InvalidParams, "expected a URI".into())
}
