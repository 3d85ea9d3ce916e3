//! The language server's front end: the protocol, and no logic about the languages.

mod actions;
mod advice;
mod capabilities;
mod check_run;
mod check_suite;
mod checks;
mod commands;
mod diagnostics;
mod documents;
mod features;
mod includers;
mod locator;
mod open_document;
mod params;
mod progress;
mod rename;
mod requests;
mod settings;
mod suites;
mod symbols;
mod transport;
mod workspace;

use std::path::Path;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use gen_lsp_types::{LspNotificationMethod as NotificationMethod, LspRequestMethod as Method};
use lsp_server::{Message, Notification, Request};
use serde_json::Value;

use crate::editor::{Analysis, Language};
use checks::Checks;
use commands::Commands;
use params::ClientSupport;
use transport::{Incoming, send};
use workspace::Workspace;

/// How often files are looked at for changes, as not every editor reports them.
const POLL: Duration = Duration::from_secs(1);
/// The mistakes in advice cost a whole weave. In a model of more lexemes, they wait for a pause in typing.
const MOST_LEXEMES_AT_ONCE: u32 = 5000;
const PAUSE: Duration = Duration::from_millis(300);
const LANGUAGES: [Language; 4] =
    [Language::Promela, Language::Description, Language::Aspect, Language::Suite];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Starting,
    Running,
    ShutDown,
}

struct Server {
    phase: Phase,
    client: ClientSupport,
    workspace: Workspace,
    published: diagnostics::Published,
    commands: Commands,
    checks: Checks,
    /// A check tells of its end through this.
    inbox: Sender<Incoming>,
    requests_sent: i32,
}

/// Serves until the editor says `exit` or goes away, and tells whether it had asked to shut down.
pub fn serve() -> bool {
    let (inbox, incoming) = channel();
    transport::listen(inbox.clone());
    let mut server = Server::new(inbox);
    loop {
        // Edits that arrive during an analysis are all taken before the next.
        let next = incoming.try_recv().or_else(|_| {
            server.refresh();
            incoming.recv_timeout(if server.owes_mistakes() { PAUSE } else { POLL })
        });
        match next {
            Ok(Incoming::Message(Message::Notification(Notification { method, params }))) => {
                match method.as_str().into() {
                    NotificationMethod::Exit => break,
                    method => server.handle_notification(method, &params),
                }
            }
            Ok(Incoming::Message(Message::Request(request))) => server.respond(request),
            Ok(Incoming::Message(Message::Response(_))) => {}
            Ok(Incoming::Malformed(rejection)) => rejection.send(),
            Ok(Incoming::Checked(key, report)) => {
                let response = server.checks.finish(key, report, &server.workspace.documents);
                server.refresh();
                server.show_checks();
                response.into_iter().for_each(send);
            }
            Ok(Incoming::End) => break,
            Err(_) => server.publish_mistakes_of_aspects(),
        }
    }
    server.checks.end_all();
    server.phase == Phase::ShutDown
}

impl Server {
    fn new(inbox: Sender<Incoming>) -> Self {
        Self {
            phase: Phase::default(),
            client: ClientSupport::default(),
            workspace: Workspace::default(),
            published: diagnostics::Published::default(),
            commands: Commands::default(),
            checks: Checks::default(),
            inbox,
            requests_sent: 0,
        }
    }

    /// Analyses what has changed, and publishes the diagnostics.
    fn refresh(&mut self) {
        if self.phase != Phase::Running {
            return;
        }
        let has_stale_check = self.checks.refresh(&self.workspace.documents);
        let has_new_model = self.workspace.refresh(Language::Promela);
        if has_new_model {
            self.workspace.seek_mistakes(Language::Promela, |_| true);
            self.publish_models_early();
        }
        let has_new_description = self.workspace.refresh(Language::Description);
        let has_new_suite = self.workspace.refresh(Language::Suite);
        let has_new_aspect = self.workspace.refresh(Language::Aspect);
        let is_small = |analysis: &Analysis| {
            analysis
                .model
                .as_ref()
                .is_none_or(|model| model.code.lexeme_count() <= MOST_LEXEMES_AT_ONCE)
        };
        self.workspace.seek_mistakes(Language::Aspect, is_small);
        if has_stale_check
            || has_new_model
            || has_new_description
            || has_new_suite
            || has_new_aspect
        {
            self.publish();
        }
        if has_stale_check || has_new_aspect {
            self.refresh_lenses();
        }
        if has_new_aspect && self.client.refreshes_inlay_hints {
            self.ask(Method::WorkspaceInlayHintRefresh, Value::Null);
        }
    }

    fn publish(&mut self) {
        self.published.update(&self.workspace, &self.checks, &LANGUAGES, |_| true);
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
            self.published.update(&self.workspace, &self.checks, &[Language::Promela], is_model);
        }
    }

    fn owes_mistakes(&self) -> bool {
        self.workspace
            .in_use(Language::Aspect)
            .iter()
            .any(|cached| !cached.analysis.has_sought_mistakes())
    }

    fn publish_mistakes_of_aspects(&mut self) {
        if self.phase == Phase::Running && self.workspace.seek_mistakes(Language::Aspect, |_| true)
        {
            self.publish();
        }
    }

    /// Shows that a check has started or ended.
    fn show_checks(&mut self) {
        if self.phase == Phase::Running {
            self.publish();
            self.refresh_lenses();
        }
    }

    fn refresh_lenses(&mut self) {
        if self.client.refreshes_code_lenses {
            self.ask(Method::WorkspaceCodeLensRefresh, Value::Null);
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
        let documents = &mut self.workspace.documents;
        match method {
            NotificationMethod::TextDocumentDidOpen => documents.did_open(params),
            NotificationMethod::TextDocumentDidChange => documents.did_change(params),
            NotificationMethod::TextDocumentDidClose => documents.did_close(params),
            NotificationMethod::TextDocumentDidSave
            | NotificationMethod::WorkspaceDidChangeWatchedFiles => {
                self.workspace.forget_includers();
            }
            NotificationMethod::WorkspaceDidChangeConfiguration
                if settings::are_own(&params["settings"]) =>
            {
                self.configure(&params["settings"]);
            }
            NotificationMethod::CancelRequest => self.checks.withdraw(&params["id"]),
            NotificationMethod::WindowWorkDoneProgressCancel => {
                self.checks.cancel_progress(&params["token"])
            }
            _ => {}
        }
    }

    fn configure(&mut self, settings: &Value) {
        let root = self.workspace.roots.first().cloned().or_else(|| std::env::current_dir().ok());
        let settings = settings::read(settings, &root.unwrap_or_default());
        if settings != self.workspace.settings {
            self.checks.forget();
            self.workspace.configure(settings);
        }
    }
}
