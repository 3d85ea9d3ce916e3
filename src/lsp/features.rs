//! Answers to the requests about one document. `None` is a null result.

use gen_lsp_types::{
    CodeAction, CodeActionKind, CompletionItem, CompletionItemKind, DocumentSymbol, Location,
    LspRequestMethod as Method, Position, SemanticToken, SemanticTokens, SymbolKind, TextEdit,
    WorkspaceEdit,
};
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::advice::{self, SHOW_WOVEN};
use super::diagnostics;
use super::locator::{Locator, rest_of_line, utf16_length};
use super::open_document::OpenDocument;
use super::params::Query;
use super::transport::to_json;
use crate::editor::{self, Completion, Language, NameKind, OutlineItem};
use crate::source::{Diagnostic, line_starts};

const MOST_SPELLINGS: usize = 3;

pub type Feature = fn(&OpenDocument<'_>, &Query) -> Value;

pub fn find(method: &Method<'_>) -> Option<Feature> {
    Some(match method {
        Method::TextDocumentCodeAction => |document, query| to_json(code_actions(document, query)),
        Method::TextDocumentCodeLens => |document, _| to_json(advice::code_lenses(document)),
        Method::TextDocumentCompletion => |document, query| to_json(completions(document, query)),
        Method::TextDocumentDefinition => |document, query| to_json(definitions(document, query)),
        Method::TextDocumentDocumentSymbol => |document, _| to_json(symbols(document)),
        Method::TextDocumentHover => |document, query| to_json(advice::hover(document, query)),
        Method::TextDocumentImplementation => |document, query| {
            to_json(query.position.map(|position| advice::counterparts(document, position)))
        },
        Method::TextDocumentInlayHint => {
            |document, query| to_json(query.range.map(|range| advice::inlay_hints(document, range)))
        }
        Method::TextDocumentReferences => |document, query| to_json(references(document, query)),
        Method::TextDocumentSemanticTokensFull => |document, _| to_json(tokens(document)),
        _ => return None,
    })
}

fn protocol_kinds(kind: NameKind) -> (CompletionItemKind, SymbolKind) {
    match kind {
        NameKind::Variable => (CompletionItemKind::Variable, SymbolKind::Variable),
        NameKind::Field => (CompletionItemKind::Field, SymbolKind::Field),
        NameKind::Label => (CompletionItemKind::Reference, SymbolKind::Key),
        NameKind::Constant => (CompletionItemKind::Constant, SymbolKind::Constant),
        NameKind::Type => (CompletionItemKind::Struct, SymbolKind::Struct),
        NameKind::Process => (CompletionItemKind::Class, SymbolKind::Class),
        NameKind::Function => (CompletionItemKind::Function, SymbolKind::Function),
        NameKind::Module => (CompletionItemKind::Module, SymbolKind::Module),
        NameKind::Advice => (CompletionItemKind::Event, SymbolKind::Event),
        NameKind::Keyword => (CompletionItemKind::Keyword, SymbolKind::Property),
    }
}

fn completions(document: &OpenDocument<'_>, query: &Query) -> Option<Vec<CompletionItem>> {
    let cursor = document.cursor(query.position?);
    let (typed, found) = editor::complete(document.analysis, document.buffer.language, cursor);
    let range = document.locator.range(typed);
    let item = |Completion { label, kind, detail }| CompletionItem {
        text_edit: Some(TextEdit { range, new_text: label.clone() }.into()),
        label,
        kind: Some(protocol_kinds(kind).0),
        detail: Some(detail),
        ..Default::default()
    };
    Some(found.into_iter().map(item).collect())
}

/// On advice, anything that is not a defined name leads to the matches.
fn or_matches(
    document: &OpenDocument<'_>,
    position: Position,
    found: Vec<Location>,
) -> Option<Vec<Location>> {
    if found.is_empty() {
        Some(advice::match_locations(&document.locator, &document.mark_at(position)?))
    } else {
        Some(found)
    }
}

fn definitions(document: &OpenDocument<'_>, query: &Query) -> Option<Vec<Location>> {
    let position = query.position?;
    let spans = document.analysis.definitions(document.cursor(position));
    or_matches(document, position, document.locator.locations(spans))
}

fn references(document: &OpenDocument<'_>, query: &Query) -> Option<Vec<Location>> {
    let analysis = document.analysis;
    let position = query.position?;
    let cursor = document.cursor(position);
    let mut spans = analysis.references(cursor);
    let is_name = !spans.is_empty();
    if !query.includes_declaration {
        let defined = analysis.definitions(cursor);
        spans.retain(|span| !defined.contains(span));
    }
    let mut found = document.locator.locations(spans);
    if is_name && let Some(word) = analysis.word_at(cursor) {
        let word = analysis.store.sources.text(word);
        for aspect in document.aspects() {
            let spans = aspect.analysis.occurrences_of(aspect.file, word, true);
            found.extend(aspect.locator.locations(spans));
        }
    }
    // A file that is read twice has two texts, and so each location twice.
    let mut seen = FxHashSet::default();
    let mut distinct = Vec::new();
    for location in found {
        if seen.insert(location.clone()) {
            distinct.push(location);
        }
    }
    or_matches(document, position, distinct)
}

fn symbols(document: &OpenDocument<'_>) -> Vec<DocumentSymbol> {
    let outline = editor::outline(document.analysis, document.file);
    outline.into_iter().map(|item| symbol(&document.locator, item)).collect()
}

#[expect(deprecated, reason = "the type has no default, so its deprecated field must be named")]
fn symbol(locator: &Locator<'_>, item: OutlineItem) -> DocumentSymbol {
    DocumentSymbol {
        name: item.title,
        kind: protocol_kinds(item.kind).1,
        range: locator.range(item.whole),
        selection_range: locator.range(item.name),
        children: Some(item.children.into_iter().map(|child| symbol(locator, child)).collect()),
        detail: None,
        tags: None,
        deprecated: None,
    }
}

fn code_actions(document: &OpenDocument<'_>, query: &Query) -> Option<Vec<CodeAction>> {
    let range = query.range?;
    let asked = document.cursor(range.start).to(document.cursor(range.end));
    let sources = &document.analysis.store.sources;
    let mut actions = Vec::new();
    for diagnostic in &document.analysis.diagnostics {
        let mut spans = diagnostic.labels.iter().map(|(span, _)| sources.visible(*span));
        if spans.any(|span| span.start <= asked.end && asked.start <= span.end) {
            actions.extend(respellings(document, diagnostic));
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
    Some(actions)
}

/// A quick fix for each name that a misspelt one may have meant.
fn respellings(document: &OpenDocument<'_>, diagnostic: &Diagnostic) -> Vec<CodeAction> {
    let sources = &document.analysis.store.sources;
    let Some((wrong, spellings)) = diagnostic.misspelt_word(sources, document.file) else {
        return Vec::new();
    };
    let range = document.locator.range(wrong);
    let converted = diagnostics::convert(&document.locator, diagnostic);
    let fixed: Vec<_> = converted.into_iter().map(|(_, converted)| converted).collect();
    let action = |(rank, spelling): (usize, &String)| {
        let edits = vec![TextEdit { range, new_text: spelling.clone() }];
        let changes = [(document.buffer.uri.clone(), edits)].into();
        CodeAction {
            title: format!("Change to `{spelling}`"),
            kind: Some(CodeActionKind::QuickFix),
            is_preferred: Some(rank == 0),
            diagnostics: Some(fixed.clone()),
            edit: Some(WorkspaceEdit { changes: Some(changes), ..Default::default() }),
            ..Default::default()
        }
    };
    spellings.iter().take(MOST_SPELLINGS).enumerate().map(action).collect()
}

fn tokens(document: &OpenDocument<'_>) -> SemanticTokens {
    let text = document.buffer.text.as_bytes();
    let starts = line_starts(text);
    let mut data = Vec::new();
    let mut last_line = 0;
    let mut last_start = 0;
    for (range, token_type) in editor::highlight(document.buffer.language, text) {
        // Not every editor takes a token over several lines, so each line gets its own.
        let first_line = starts.partition_point(|&start| start as usize <= range.start) - 1;
        for (line, &line_start) in starts.iter().enumerate().skip(first_line) {
            let start = range.start.max(line_start as usize);
            if start >= range.end {
                break;
            }
            let length = utf16_length(rest_of_line(&text[start..range.end]));
            if length == 0 {
                continue;
            }
            let from = if line == last_line { last_start } else { line_start as usize };
            data.push(SemanticToken {
                delta_line: (line - last_line) as u32,
                delta_start: utf16_length(&text[from..start]),
                length,
                token_type: token_type as u32,
                token_modifiers_bitset: 0,
            });
            last_line = line;
            last_start = start;
        }
    }
    SemanticTokens { result_id: None, data }
}
