//! What the server tells the editor that it can do.

use gen_lsp_types::{
    CodeLensOptions, CompletionOptions, ExecuteCommandOptions, InitializeResult, RenameOptions,
    SemanticTokensLegend, SemanticTokensOptions, ServerCapabilities, ServerInfo,
    TextDocumentSyncKind, TextDocumentSyncOptions, WorkDoneProgressOptions,
};

use super::actions::APPLY_EDIT;
use super::advice::{SHOW_MATCHES, SHOW_WOVEN};
use super::checks::{CANCEL_CHECK, CHECK};
use crate::editor::TOKEN_TYPES;

pub fn initialize_result() -> InitializeResult {
    let version = Some(env!("CARGO_PKG_VERSION").into());
    InitializeResult {
        server_info: Some(ServerInfo { name: "weave".into(), version }),
        capabilities: capabilities(),
    }
}

fn capabilities() -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::Incremental),
        save: Some(true.into()),
        ..Default::default()
    };
    let lenses = CodeLensOptions { resolve_provider: Some(false), ..Default::default() };
    let completion = CompletionOptions {
        trigger_characters: Some(vec!["$".into(), "\"".into(), "@".into()]),
        ..Default::default()
    };
    let commands = ExecuteCommandOptions {
        commands: vec![
            SHOW_MATCHES.into(),
            SHOW_WOVEN.into(),
            CHECK.into(),
            CANCEL_CHECK.into(),
            APPLY_EDIT.into(),
        ],
        work_done_progress_options: WorkDoneProgressOptions { work_done_progress: Some(true) },
    };
    let legend = SemanticTokensLegend {
        token_types: TOKEN_TYPES.map(|(_, name)| name.into()).into(),
        token_modifiers: Vec::new(),
    };
    let tokens = SemanticTokensOptions { legend, full: Some(true.into()), ..Default::default() };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        code_action_provider: Some(true.into()),
        code_lens_provider: Some(lenses),
        completion_provider: Some(completion),
        definition_provider: Some(true.into()),
        document_symbol_provider: Some(true.into()),
        execute_command_provider: Some(commands),
        hover_provider: Some(true.into()),
        implementation_provider: Some(true.into()),
        inlay_hint_provider: Some(true.into()),
        references_provider: Some(true.into()),
        rename_provider: Some(
            RenameOptions { prepare_provider: Some(true), ..Default::default() }.into(),
        ),
        semantic_tokens_provider: Some(tokens.into()),
        ..Default::default()
    }
}
