//! Answers the editor's requests, or hands them to what does.

use std::panic::{AssertUnwindSafe, catch_unwind};

use gen_lsp_types::LspRequestMethod as Method;
use lsp_server::{ErrorCode, Request, RequestId, Response};
use serde_json::{Value, json};

use super::actions::APPLY_EDIT;
use super::advice::{self, SHOW_MATCHES, SHOW_WOVEN};
use super::check_suite::Order;
use super::checks::{CANCEL_CHECK, CHECK};
use super::documents::{identity, spelt_path};
use super::open_document::OpenDocument;
use super::params::{self, ClientSupport, Query};
use super::transport::{send, to_json};
use super::{Phase, Server, capabilities, features, rename};
use crate::editor::Language;

type RequestError = (ErrorCode, String);

fn no_uri() -> RequestError {
    (ErrorCode::InvalidParams, "expected a URI".into())
}

fn failure(message: String) -> RequestError {
    (ErrorCode::RequestFailed, message)
}

impl Server {
    /// A panic is on standard error, which editors keep as the server's log.
    pub(super) fn respond(&mut self, Request { id, method, params }: Request) {
        let answer =
            catch_unwind(AssertUnwindSafe(|| self.answer(&id, method.as_str().into(), &params)));
        match answer {
            Ok(Ok(None)) => {}
            Ok(Ok(Some(result))) => send(Response { id, response_result: Ok(result) }),
            Ok(Err((code, message))) => send(Response::new_err(id, code as i32, message)),
            Err(_) => {
                send(Response::new_err(id, ErrorCode::InternalError as i32, "see the log".into()))
            }
        }
    }

    /// A request that starts a check gets its answer later.
    fn answer(
        &mut self,
        id: &RequestId,
        method: Method<'_>,
        params: &Value,
    ) -> Result<Option<Value>, RequestError> {
        match (self.phase, &method) {
            (Phase::Starting, Method::Initialize) => return Ok(Some(self.initialize(params))),
            (Phase::Starting, _) => {
                return Err((ErrorCode::ServerNotInitialized, "not initialized".into()));
            }
            (Phase::ShutDown, _) | (_, Method::Initialize) => {
                return Err((ErrorCode::InvalidRequest, format!("`{method}` comes late")));
            }
            (Phase::Running, _) => self.refresh(),
        }
        let result = match method {
            Method::Shutdown => {
                self.checks.end_all();
                self.phase = Phase::ShutDown;
                Value::Null
            }
            Method::WorkspaceExecuteCommand if params["command"] == CHECK => {
                return self.start_check(id, params).map(|()| None);
            }
            Method::WorkspaceExecuteCommand => self.execute(params)?,
            Method::TextDocumentRename => self.rename(params)?,
            Method::TextDocumentCodeLens => self.lenses(params)?,
            _ => self.feature(&method, params)?,
        };
        Ok(Some(result))
    }

    fn initialize(&mut self, params: &Value) -> Value {
        self.workspace.roots =
            params::workspace_folders(params).map(|uri| identity(&spelt_path(uri))).collect();
        self.workspace.roots.dedup();
        self.configure(&params["initializationOptions"]);
        self.client = ClientSupport::read(&params["capabilities"]);
        self.phase = Phase::Running;
        to_json(capabilities::initialize_result())
    }

    fn feature(&self, method: &Method<'_>, params: &Value) -> Result<Value, RequestError> {
        let Some(feature) = features::find(method) else {
            return Err((ErrorCode::MethodNotFound, format!("unknown method `{method}`")));
        };
        let uri = params::document_uri(params).ok_or_else(no_uri)?;
        // A server for TOML does the rest for a suite.
        let document = OpenDocument::new(&self.workspace, uri)
            .filter(|own| own.buffer.language != Language::Suite);
        Ok(document
            .map_or(Value::Null, |document| feature(&document, &Query::read(params, self.client))))
    }

    fn lenses(&self, params: &Value) -> Result<Value, RequestError> {
        let document =
            OpenDocument::new(&self.workspace, params::document_uri(params).ok_or_else(no_uri)?);
        Ok(to_json(
            document.map(|own| [advice::code_lenses(&own), self.checks.lenses(&own)].concat()),
        ))
    }

    fn rename(&mut self, params: &Value) -> Result<Value, RequestError> {
        let uri = params::document_uri(params).ok_or_else(no_uri)?;
        let Some((position, new_name)) =
            params::position(&params["position"]).zip(params["newName"].as_str())
        else {
            return Err((ErrorCode::InvalidParams, "expected a position and a new name".into()));
        };
        rename::rename(&mut self.workspace, uri, position, new_name).map(to_json).map_err(failure)
    }

    fn execute(&mut self, params: &Value) -> Result<Value, RequestError> {
        if params["command"] == APPLY_EDIT {
            self.ask(Method::WorkspaceApplyEdit, json!({ "edit": params["arguments"][0] }));
            return Ok(Value::Null);
        }
        let position = params::position(&params["arguments"][1]);
        let document = document_of(&self.workspace, params)?;
        let outcome = match params["command"].as_str() {
            Some(SHOW_MATCHES) => self.commands.show_matches(&document, position),
            Some(SHOW_WOVEN) => self.commands.show_woven(&document, position).map_err(failure)?,
            Some(CANCEL_CHECK) => {
                self.checks.cancel(&(document.path.clone(), document.checkable_at(position).0));
                return Ok(Value::Null);
            }
            _ => return Err((ErrorCode::InvalidParams, "unknown command".into())),
        };
        if self.client.shows_documents
            && let Some(shown) = outcome.shown
        {
            self.ask(Method::WindowShowDocument, to_json(shown));
        }
        Ok(outcome.result)
    }

    fn start_check(&mut self, id: &RequestId, params: &Value) -> Result<(), RequestError> {
        let document = document_of(&self.workspace, params)?;
        let order = Order::new(&document, params::position(&params["arguments"][1]));
        if self.checks.is_running(&(order.document.clone(), order.checkable.clone())) {
            return Err(failure("this check is running already".into()));
        }
        let mut token = params.get("workDoneToken").filter(|token| !token.is_null()).cloned();
        if token.is_none() && self.client.shows_progress {
            token = Some(format!("weave-check-{}", self.requests_sent).into());
            self.ask(Method::WindowWorkDoneProgressCreate, json!({ "token": token }));
        }
        self.checks.start(order, id.clone(), token, self.inbox.clone()).map_err(failure)?;
        self.show_checks();
        Ok(())
    }
}

/// The document that is the first argument of a command.
fn document_of<'a>(
    workspace: &'a super::Workspace,
    params: &Value,
) -> Result<OpenDocument<'a>, RequestError> {
    let uri = params["arguments"][0].as_str().ok_or_else(no_uri)?;
    OpenDocument::new(workspace, uri).ok_or_else(|| failure(format!("`{uri}` is not open")))
}
