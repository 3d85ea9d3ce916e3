//! Answers to the requests about one document. `None` is a null result.

use gen_lsp_types::{
    CompletionItem, CompletionItemKind, Location, LspRequestMethod as Method, Position,
    SemanticToken, SemanticTokens, SymbolKind, TextEdit,
};
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::locator::{rest_of_line, utf16_length};
use super::open_document::OpenDocument;
use super::params::Query;
use super::transport::to_json;
use super::{actions, advice, rename, symbols};
use crate::editor::{self, Completion, NameKind};
use crate::source::line_starts;

pub type Feature = fn(&OpenDocument<'_>, &Query) -> Value;

pub fn find(method: &Method<'_>) -> Option<Feature> {
    Some(match method {
        Method::TextDocumentCodeAction => {
            |document, query| to_json(actions::code_actions(document, query))
        }
        Method::TextDocumentCompletion => |document, query| to_json(completions(document, query)),
        Method::TextDocumentDefinition => |document, query| to_json(definitions(document, query)),
        Method::TextDocumentDocumentSymbol => symbols::symbols,
        Method::TextDocumentHover => |document, query| to_json(advice::hover(document, query)),
        Method::TextDocumentImplementation => |document, query| {
            to_json(query.position.map(|position| advice::counterparts(document, position)))
        },
        Method::TextDocumentInlayHint => {
            |document, query| to_json(query.range.map(|range| advice::inlay_hints(document, range)))
        }
        Method::TextDocumentPrepareRename => |document, query| {
            to_json(
                query
                    .position
                    .and_then(|position| rename::prepare(document, position))
                    .map(|(_, range)| range),
            )
        },
        Method::TextDocumentReferences => |document, query| to_json(references(document, query)),
        Method::TextDocumentSemanticTokensFull => |document, _| to_json(tokens(document)),
        _ => return None,
    })
}

pub fn protocol_kinds(kind: NameKind) -> (CompletionItemKind, SymbolKind) {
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
