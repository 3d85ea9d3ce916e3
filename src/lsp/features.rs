//! Answers to the requests about one document. `None` is a null result.

use serde_json::{Value, json};

use super::advice::{self, SHOW_WOVEN};
use super::diagnostics::convert;
use super::positions::{Places, width};
use super::target::Target;
use crate::editor::{self, Completion, Heading, Language, Sort};
use crate::source::{Diagnostic, line_starts};

pub type Feature = fn(&Target<'_>, &Value) -> Option<Value>;

pub fn find(method: &str) -> Option<Feature> {
    Some(match method.strip_prefix("textDocument/")? {
        "codeAction" => code_actions,
        "codeLens" => advice::code_lenses,
        "completion" => completions,
        "definition" => definitions,
        "documentSymbol" => symbols,
        "hover" => advice::hover,
        "implementation" => |target, parameters| {
            advice::counterparts(target, &parameters["position"]).map(Value::from)
        },
        "inlayHint" => advice::inlay_hints,
        "references" => references,
        "semanticTokens/full" => tokens,
        _ => return None,
    })
}

/// The protocol's `CompletionItemKind` and `SymbolKind`.
fn kinds(sort: Sort) -> (u8, u8) {
    match sort {
        Sort::Variable => (6, 13),
        Sort::Field => (5, 8),
        Sort::Label => (18, 20),
        Sort::Constant => (21, 14),
        Sort::Type => (22, 23),
        Sort::Process => (7, 5),
        Sort::Function => (3, 12),
        Sort::Module => (9, 2),
        Sort::Advice => (23, 24),
        Sort::Keyword => (14, 7),
    }
}

fn completions(target: &Target<'_>, parameters: &Value) -> Option<Value> {
    let (typed, found) = editor::complete(
        target.analysis,
        target.buffer.language,
        target.cursor(&parameters["position"])?,
    );
    let range = target.places.range(typed);
    let item = |Completion { label, sort, detail }| json!({ "textEdit": { "range": range, "newText": label }, "label": label, "kind": kinds(sort).0, "detail": detail });
    Some(found.into_iter().map(item).collect())
}

/// On advice, anything that is not a defined name leads to the matches.
fn or_matches(target: &Target<'_>, position: &Value, found: Vec<Value>) -> Option<Value> {
    let matches = || Some(advice::match_locations(&target.places, &target.mark_at(position)?));
    Some(found).filter(|found| !found.is_empty()).or_else(matches).map(Value::from)
}

fn definitions(target: &Target<'_>, parameters: &Value) -> Option<Value> {
    let position = &parameters["position"];
    let spans = target.analysis.definitions(target.cursor(position)?);
    or_matches(
        target,
        position,
        spans.into_iter().filter_map(|span| target.places.location(span)).collect(),
    )
}

fn references(target: &Target<'_>, parameters: &Value) -> Option<Value> {
    let (position, analysis) = (&parameters["position"], target.analysis);
    let cursor = target.cursor(position)?;
    let mut spans = analysis.references(cursor);
    let word = analysis
        .word_at(cursor)
        .filter(|_| !spans.is_empty())
        .map(|word| analysis.store.sources.text(word));
    if parameters["context"]["includeDeclaration"] == false {
        let defined = analysis.definitions(cursor);
        spans.retain(|span| !defined.contains(span));
    }
    let mut found: Vec<Value> =
        spans.into_iter().filter_map(|span| target.places.location(span)).collect();
    for ((places, file), word) in
        target.aspects().iter().zip(std::iter::repeat(word).map_while(|word| word))
    {
        found.extend(
            places
                .analysis
                .occurrences_of(*file, word, true)
                .filter_map(|span| places.location(span)),
        );
    }
    // A file that is read twice has two texts.
    let mut seen = rustc_hash::FxHashSet::default();
    found.retain(|location| seen.insert(location.to_string()));
    or_matches(target, position, found)
}

fn symbols(target: &Target<'_>, _: &Value) -> Option<Value> {
    fn symbol(
        places: &Places<'_>,
        Heading { title, sort, whole, name, children }: Heading,
    ) -> Value {
        let (range, selection) = (places.range(whole), places.range(name));
        let children: Value = children.into_iter().map(|child| symbol(places, child)).collect();
        json!({ "name": title, "kind": kinds(sort).1, "range": range, "selectionRange": selection, "children": children })
    }
    Some(
        editor::outline(target.analysis, target.file)
            .into_iter()
            .map(|heading| symbol(&target.places, heading))
            .collect(),
    )
}

fn code_actions(target: &Target<'_>, parameters: &Value) -> Option<Value> {
    const MOST_SPELLINGS: usize = 3;
    let (sources, range) = (&target.analysis.store.sources, &parameters["range"]);
    let asked = target.cursor(&range["start"])?.to(target.cursor(&range["end"])?);
    let is_asked = |diagnostic: &&Diagnostic| {
        diagnostic
            .labels
            .iter()
            .map(|(span, _)| sources.visible(*span))
            .any(|span| span.start <= asked.end && asked.start <= span.end)
    };
    let mut actions = Vec::new();
    for diagnostic in target.analysis.diagnostics.iter().filter(is_asked) {
        let Some((wrong, spellings)) = diagnostic.misspelt_word(sources, target.file) else {
            continue;
        };
        for (index, spelling) in spellings.iter().take(MOST_SPELLINGS).enumerate() {
            actions.push(json!({
                "title": format!("Change to `{spelling}`"),
                "kind": "quickfix",
                "isPreferred": index == 0,
                "diagnostics": Vec::from_iter(convert(&target.places, diagnostic).map(|(_, converted)| converted)),
                "edit": { "changes": { &target.buffer.uri: [{ "range": target.places.range(wrong), "newText": spelling }] } },
            }));
        }
    }
    let wants_any = parameters["context"]["only"].is_null();
    if wants_any
        && target.buffer.language == Language::Aspect
        && target.analysis.selections.is_some()
        && actions.is_empty()
    {
        let title = "Open the woven model";
        actions.push(json!({ "title": title, "command": { "title": title, "command": SHOW_WOVEN, "arguments": [target.buffer.uri, range["start"]] } }));
    }
    Some(actions.into())
}

fn tokens(target: &Target<'_>, _: &Value) -> Option<Value> {
    let text = target.buffer.text.as_bytes();
    let (starts, mut data) = (line_starts(text), Vec::new());
    let (mut last_line, mut last_start) = (0, 0);
    for (range, kind) in editor::highlight(target.buffer.language, text) {
        // Not every editor takes a token over several lines.
        let first = starts.partition_point(|&start| start as usize <= range.start) - 1;
        let lines = (first..).zip(starts[first..].iter().map(|&start| start as usize));
        for (line, line_start) in lines.take_while(|(_, start)| *start < range.end) {
            let start = range.start.max(line_start);
            let length =
                width(text[start..range.end].split(|byte| matches!(byte, b'\n' | b'\r')).next()?);
            if length > 0 {
                let from = if line == last_line { last_start } else { line_start };
                data.extend([line - last_line, width(&text[from..start]), length, kind, 0]);
                (last_line, last_start) = (line, start);
            }
        }
    }
    Some(json!({ "data": data }))
}
