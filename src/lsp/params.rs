//! Reads the parameters of requests and notifications.
//!
//! The protocol's own parameter types reject a whole message for one missing or odd field. Editors do
//! send such messages, and a dropped edit would leave the server with another text than the editor has.
//! So each field is read by itself, and only where it is needed.

use gen_lsp_types::{Position, Range};
use serde_json::Value;

/// What a request about one document may say, beside its URI.
pub struct Query {
    pub position: Option<Position>,
    pub range: Option<Range>,
    /// Whether the references to a name include its declaration.
    pub includes_declaration: bool,
    /// Whether only some kinds of code action are asked for.
    pub restricts_kinds: bool,
    pub client: ClientSupport,
}

impl Query {
    pub fn read(params: &Value, client: ClientSupport) -> Self {
        Self {
            client,
            position: position(&params["position"]),
            range: range(&params["range"]),
            includes_declaration: params["context"]["includeDeclaration"] != false,
            restricts_kinds: !params["context"]["only"].is_null(),
        }
    }
}

/// What the editor has said that it can do.
#[derive(Clone, Copy, Default)]
pub struct ClientSupport {
    pub refreshes_code_lenses: bool,
    pub refreshes_inlay_hints: bool,
    pub shows_documents: bool,
    pub shows_progress: bool,
    pub takes_action_literals: bool,
    pub takes_symbol_trees: bool,
}

impl ClientSupport {
    pub fn read(capabilities: &Value) -> Self {
        Self {
            refreshes_code_lenses: capabilities["workspace"]["codeLens"]["refreshSupport"] == true,
            refreshes_inlay_hints: capabilities["workspace"]["inlayHint"]["refreshSupport"] == true,
            shows_documents: capabilities["window"]["showDocument"]["support"] == true,
            shows_progress: capabilities["window"]["workDoneProgress"] == true,
            takes_action_literals:
                capabilities["textDocument"]["codeAction"]["codeActionLiteralSupport"].is_object(),
            takes_symbol_trees: capabilities["textDocument"]["documentSymbol"]["hierarchicalDocumentSymbolSupport"]
                == true,
        }
    }
}

pub fn document_uri(params: &Value) -> Option<&str> {
    params["textDocument"]["uri"].as_str()
}

pub fn document_version(params: &Value) -> Option<i32> {
    params["textDocument"]["version"].as_i64()?.try_into().ok()
}

/// The URIs of the folders that `initialize` names.
pub fn workspace_folders(params: &Value) -> impl Iterator<Item = &str> {
    let folders = params["workspaceFolders"].as_array().into_iter().flatten();
    folders.map(|folder| &folder["uri"]).chain([&params["rootUri"]]).filter_map(Value::as_str)
}

/// A number that is too large for the protocol means the end of the line or of the text.
pub fn position(value: &Value) -> Option<Position> {
    let number = |name: &str| Some(u32::try_from(value[name].as_u64()?).unwrap_or(u32::MAX));
    Some(Position { line: number("line")?, character: number("character")? })
}

pub fn range(value: &Value) -> Option<Range> {
    Some(Range { start: position(&value["start"])?, end: position(&value["end"])? })
}
