//! Shows where advice lands: lenses, hints and hovers.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use gen_lsp_types::{
    CodeLens, Command, Hover, InlayHint, Location, MarkupContent, MarkupKind, Position, Range,
};

use super::documents::BufferLoader;
use super::locator::{Locator, rest_of_line};
use super::open_document::OpenDocument;
use super::params::Query;
use super::transport::to_json;
use crate::editor::Mark;
use crate::source::Span;

pub const SHOW_MATCHES: &str = "weave.showMatches";
pub const SHOW_WOVEN: &str = "weave.showWoven";

/// Some advice that a line of the model has, or the number of matches that an item of an aspect has.
struct Annotation {
    range: Range,
    title: String,
    /// Where the advice is written, for an annotation in the model.
    advice: Option<Location>,
}

pub fn command(name: &str, title: String, document: &OpenDocument<'_>, at: Position) -> Command {
    let arguments = vec![to_json(&document.buffer.uri), to_json(at)];
    Command { title, tooltip: None, command: name.into(), arguments: Some(arguments) }
}

pub fn match_locations(locator: &Locator<'_>, mark: &Mark<'_>) -> Vec<Location> {
    // The calls of an inline are all matched in one place.
    let mut spans: Vec<Span> = mark.points.iter().map(|point| point.span()).collect();
    spans.sort_unstable();
    spans.dedup();
    locator.locations(spans)
}

pub fn code_lenses(document: &OpenDocument<'_>) -> Vec<CodeLens> {
    let lens = |Annotation { range, title, .. }| CodeLens {
        range,
        command: Some(command(SHOW_MATCHES, title, document, range.start)),
        data: None,
    };
    annotations(document, 0..=u32::MAX).into_iter().map(lens).collect()
}

/// The hints say the same as the lenses, for editors that have none.
pub fn inlay_hints(document: &OpenDocument<'_>, shown: Range) -> Vec<InlayHint> {
    let hint = |Annotation { range, title, .. }| InlayHint {
        position: range.end,
        label: title.into(),
        padding_left: Some(true),
        padding_right: None,
        kind: None,
        text_edits: None,
        tooltip: None,
        data: None,
    };
    annotations(document, shown.start.line..=shown.end.line).into_iter().map(hint).collect()
}

/// The matches of the advice at `position`, or the advice on that line of a model.
pub fn counterparts(document: &OpenDocument<'_>, position: Position) -> Vec<Location> {
    if let Some(mark) = document.mark_at(position) {
        return match_locations(&document.locator, &mark);
    }
    let on_line = annotations(document, position.line..=position.line);
    on_line.into_iter().filter_map(|annotation| annotation.advice).collect()
}

pub fn hover(document: &OpenDocument<'_>, query: &Query) -> Option<Hover> {
    let position = query.position?;
    let mut paragraphs = Vec::new();
    if let Some(mark) = document.mark_at(position) {
        paragraphs.push(preview(document, &mark));
    } else if let Some(line) = line_of_definition(document, position) {
        paragraphs.push(fenced("promela", &format!("{:.200}", line.trim())));
    }
    for annotation in annotations(document, position.line..=position.line) {
        if annotation.advice.is_some() {
            paragraphs.push(fenced("", &annotation.title));
        }
    }
    if paragraphs.is_empty() {
        return None;
    }
    let contents = MarkupContent { kind: MarkupKind::Markdown, value: paragraphs.join("\n\n") };
    Some(Hover { contents: contents.into(), range: None })
}

/// The error says why there is no woven model.
pub fn woven(document: &OpenDocument<'_>, position: Option<Position>) -> Result<Vec<u8>, String> {
    let mark = position.and_then(|position| document.mark_at(position));
    let aspects = document.aspects();
    let OpenDocument { analysis, settings, .. } = aspects.first().unwrap_or(document);
    let loader = BufferLoader::new(&document.workspace.documents);
    let woven = analysis.woven(&loader, settings, mark.as_ref());
    woven.map_err(|error| format!("cannot weave: {}", error.message))
}

/// The annotations that start on `lines`.
fn annotations(document: &OpenDocument<'_>, lines: RangeInclusive<u32>) -> Vec<Annotation> {
    let mut annotations = Vec::new();
    for mark in document.analysis.marks(document.file) {
        if lines.contains(&document.locator.line(mark.head)) {
            let range = document.locator.first_line(mark.head);
            annotations.push(Annotation { range, title: count(&mark), advice: None });
        }
    }
    for OpenDocument { analysis, locator, file, .. } in document.aspects() {
        for mark in analysis.marks(file) {
            let mut by_line = BTreeMap::new();
            for span in mark.points.iter().flat_map(|point| point.spans()) {
                let line = locator.line(span);
                if lines.contains(&line) && locator.path(span).as_ref() == Some(&document.path) {
                    by_line.insert(line, span);
                }
            }
            let source = analysis.store.sources.position(mark.head);
            let name = Path::new(&source.file).file_name().unwrap_or_default().display();
            let title = format!("{:.60} ({name}:{})", analysis.title(&mark), source.line);
            let advice = locator.location(mark.head);
            for span in by_line.into_values() {
                let range = locator.first_line(span);
                annotations.push(Annotation {
                    range,
                    title: title.clone(),
                    advice: advice.clone(),
                });
            }
        }
    }
    annotations
}

fn count(mark: &Mark<'_>) -> String {
    match mark.points.len() {
        1 => "1 match".into(),
        count => format!("{count} matches"),
    }
}

fn preview(document: &OpenDocument<'_>, mark: &Mark<'_>) -> String {
    let loader = BufferLoader::new(&document.workspace.documents);
    match document.analysis.preview(&loader, document.settings, mark) {
        Some(diff) => format!("{}, the first as woven:\n\n{}", count(mark), fenced("diff", &diff)),
        None => count(mark),
    }
}

/// The text of the line that defines the name at `position`.
fn line_of_definition(document: &OpenDocument<'_>, position: Position) -> Option<String> {
    let defined = *document.analysis.definitions(document.cursor(position)).first()?;
    // The name of a file leads to its start, which defines nothing.
    if defined.range().is_empty() {
        return None;
    }
    let file = document.analysis.store.sources.file(defined);
    let start = file.line_starts()[document.locator.line(defined) as usize];
    Some(String::from_utf8_lossy(rest_of_line(&file.bytes[start as usize..])).into_owned())
}

/// Makes a block of Markdown, which nothing in `text` can end.
fn fenced(language: &str, text: &str) -> String {
    let most_backticks = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(most_backticks.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}
