//! Code actions: quick fixes, and the way to the woven model.

use gen_lsp_types::{CodeAction, CodeActionKind, Command, Range, TextEdit, WorkspaceEdit};
use serde_json::Value;

use super::advice::{self, SHOW_WOVEN};
use super::diagnostics;
use super::locator::rest_of_line;
use super::open_document::OpenDocument;
use super::params::Query;
use super::transport::to_json;
use crate::editor::Language;
use crate::lint;
use crate::promela::code_length;
use crate::source::Diagnostic;

/// Its one argument is an edit, which the server then asks the editor to make.
pub const APPLY_EDIT: &str = "weave.applyEdit";
const MOST_SPELLINGS: usize = 3;

pub fn code_actions(document: &OpenDocument<'_>, query: &Query) -> Option<Value> {
    let range = query.range?;
    let asked = document.cursor(range.start).to(document.cursor(range.end));
    let sources = &document.analysis.store.sources;
    let mut actions = Vec::new();
    for diagnostic in document.analysis.all_diagnostics() {
        let mut spans = diagnostic.labels.iter().map(|(span, _)| sources.visible(*span));
        if spans.any(|span| span.start <= asked.end && asked.start <= span.end) {
            actions.extend(respellings(document, diagnostic));
            actions.extend(allowance(document, diagnostic));
        }
    }
    let can_weave =
        document.buffer.language == Language::Aspect && document.analysis.selections.is_some();
    if actions.is_empty() && can_weave && !query.restricts_kinds {
        let title = "Open the woven model";
        let command = advice::command(SHOW_WOVEN, title.into(), document, range.start);
        actions.push(CodeAction {
            title: title.into(),
            command: Some(command),
            ..Default::default()
        });
    }
    if query.client.takes_action_literals {
        return Some(to_json(actions));
    }
    Some(to_json(Vec::from_iter(actions.into_iter().map(as_command))))
}

fn as_command(CodeAction { title, command, edit, .. }: CodeAction) -> Command {
    command.unwrap_or_else(|| Command {
        title,
        tooltip: None,
        command: APPLY_EDIT.into(),
        arguments: Some(vec![to_json(edit)]),
    })
}

fn quick_fix(
    document: &OpenDocument<'_>,
    diagnostic: &Diagnostic,
    title: String,
    range: Range,
    new_text: String,
) -> CodeAction {
    let converted = diagnostics::convert(&document.locator, diagnostic);
    let changes = [(document.buffer.uri.clone(), vec![TextEdit { range, new_text }])].into();
    CodeAction {
        title,
        kind: Some(CodeActionKind::QuickFix),
        diagnostics: Some(converted.into_iter().map(|(_, converted)| converted).collect()),
        edit: Some(WorkspaceEdit { changes: Some(changes), ..Default::default() }),
        ..Default::default()
    }
}

/// A quick fix for each name that a misspelt one may have meant.
fn respellings(document: &OpenDocument<'_>, diagnostic: &Diagnostic) -> Vec<CodeAction> {
    let sources = &document.analysis.store.sources;
    let Some((wrong, spellings)) = diagnostic.misspelt_word(sources, document.file) else {
        return Vec::new();
    };
    let range = document.locator.range(wrong);
    let action = |(rank, spelling): (usize, &String)| CodeAction {
        is_preferred: Some(rank == 0),
        ..quick_fix(
            document,
            diagnostic,
            format!("Change to `{spelling}`"),
            range,
            spelling.clone(),
        )
    };
    spellings.iter().take(MOST_SPELLINGS).enumerate().map(action).collect()
}

/// The comment goes after the code of its line, and before the backslash that continues a macro.
fn allowance(document: &OpenDocument<'_>, diagnostic: &Diagnostic) -> Option<CodeAction> {
    let rule = diagnostic.rule?;
    let (place, _) = diagnostic.labels.first().filter(|(span, _)| document.file.contains(*span))?;
    let file = document.analysis.store.sources.file(*place);
    let line_start = file.line_starts()[file.line(place.start) as usize - 1] as usize;
    let line = rest_of_line(&file.bytes[line_start..]);
    let code = line.trim_ascii_end();
    let code = code.strip_suffix(b"\\").unwrap_or(code);
    // A comment that starts on this line may go on, or hide what follows it.
    let end = code_length(code);
    let at = file.span(line_start + end..line_start + end);
    let range = document.locator.range(at);
    Some(quick_fix(
        document,
        diagnostic,
        format!("Allow `{rule}` on this line"),
        range,
        format!(" {}", lint::comment(rule)),
    ))
}
