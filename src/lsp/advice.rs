//! Shows where advice lands: lenses, hints, hovers, and the commands behind them.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::documents::Reading;
use super::positions::Places;
use super::target::Target;
use crate::editor::Mark;
use crate::source::Span;

pub const SHOW_MATCHES: &str = "weave.showMatches";
pub const SHOW_WOVEN: &str = "weave.showWoven";

/// Some advice that a line of the model has, or the matches that an item of an aspect has.
struct Note {
    range: Value,
    title: String,
    locations: Vec<Value>,
}

fn count(mark: &Mark<'_>) -> String {
    format!("{} match{}", mark.points.len(), if mark.points.len() == 1 { "" } else { "es" })
}

pub fn match_locations(places: &Places<'_>, mark: &Mark<'_>) -> Vec<Value> {
    // The calls of an inline are all matched in one place.
    let mut spans: Vec<Span> = mark.points.iter().map(|point| point.span()).collect();
    spans.sort_unstable();
    spans.dedup();
    spans.into_iter().filter_map(|span| places.location(span)).collect()
}

/// Only those that start on `lines`.
fn notes(target: &Target<'_>, lines: std::ops::RangeInclusive<u64>) -> Vec<Note> {
    let line_of = |places: &Places<'_>, span: Span| {
        u64::from(places.analysis.store.sources.file(span).line(span.start)) - 1
    };
    let own = target
        .analysis
        .marks(target.file)
        .into_iter()
        .filter(|mark| lines.contains(&line_of(&target.places, mark.head)));
    let mut notes: Vec<Note> = own
        .map(|mark| Note {
            range: target.places.range(target.places.first_line(mark.head)),
            title: count(&mark),
            locations: Vec::new(),
        })
        .collect();
    for (places, file) in target.aspects() {
        for mark in places.analysis.marks(file) {
            let source = places.analysis.store.sources.position(mark.head);
            let name = Path::new(&source.file).file_name().unwrap_or_default().display();
            let title = format!("{:.60} ({name}:{})", places.analysis.title(&mark), source.line);
            let spans = mark.points.iter().flat_map(|point| point.spans());
            let here = spans.filter(|&span| {
                lines.contains(&line_of(&places, span))
                    && places.path(span).as_ref() == Some(&target.path)
            });
            let by_line: BTreeMap<u64, Span> =
                here.map(|span| (line_of(&places, span), span)).collect();
            let locations = Vec::from_iter(places.location(mark.head));
            notes.extend(by_line.into_values().map(|span| Note {
                range: places.range(places.first_line(span)),
                title: title.clone(),
                locations: locations.clone(),
            }));
        }
    }
    notes
}

pub fn code_lenses(target: &Target<'_>, _: &Value) -> Option<Value> {
    let uri = &target.buffer.uri;
    let lens = |Note { range, title, .. }| json!({ "command": { "title": title, "command": SHOW_MATCHES, "arguments": [uri, range["start"]] }, "range": range });
    Some(notes(target, 0..=u64::MAX).into_iter().map(lens).collect())
}

/// For editors without lenses.
pub fn inlay_hints(target: &Target<'_>, parameters: &Value) -> Option<Value> {
    let line = |end: &str| parameters["range"][end]["line"].as_u64();
    let hint = |Note { range, title, .. }| json!({ "position": range["end"], "label": title, "paddingLeft": true });
    Some(notes(target, line("start")?..=line("end")?).into_iter().map(hint).collect())
}

/// The matches of the advice at `position`, or the advice on that line of a model.
pub fn counterparts(target: &Target<'_>, position: &Value) -> Option<Vec<Value>> {
    let line = position["line"].as_u64()?;
    Some(match target.mark_at(position) {
        Some(mark) => match_locations(&target.places, &mark),
        None => notes(target, line..=line).into_iter().flat_map(|note| note.locations).collect(),
    })
}

/// Text as a block of Markdown, which nothing in it can end.
fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

pub fn hover(target: &Target<'_>, parameters: &Value) -> Option<Value> {
    let (position, analysis) = (&parameters["position"], target.analysis);
    let (sources, cursor) = (&analysis.store.sources, target.cursor(position)?);
    let mut parts = Vec::new();
    if let Some(mark) = target.mark_at(position) {
        let woven = analysis.preview(
            &Reading::new(&target.workspace.documents),
            &target.workspace.settings,
            &mark,
        );
        parts.push(format!(
            "{}{}",
            count(&mark),
            if woven.is_some() { ", the first as woven:" } else { "" }
        ));
        parts.extend(woven.map(|diff| fenced("diff", &diff)));
    } else if let Some(&defined) =
        analysis.definitions(cursor).first().filter(|defined| !defined.range().is_empty())
    {
        let file = sources.file(defined);
        let line = file.bytes[file.line_starts()[file.line(defined.start) as usize - 1] as usize..]
            .split(|byte| matches!(byte, b'\n' | b'\r'))
            .next()?;
        parts.push(fenced("promela", &format!("{:.200}", String::from_utf8_lossy(line).trim())));
    }
    let line = position["line"].as_u64()?;
    parts.extend(
        notes(target, line..=line)
            .into_iter()
            .filter(|note| !note.locations.is_empty())
            .map(|note| fenced("", &note.title)),
    );
    (!parts.is_empty())
        .then(|| json!({ "contents": { "kind": "markdown", "value": parts.join("\n\n") } }))
}

/// The error says why there is no woven model.
pub fn woven(target: &Target<'_>, position: &Value) -> Result<Vec<u8>, String> {
    let (mark, aspects) = (target.mark_at(position), target.aspects());
    let analysis = aspects.first().map_or(target.analysis, |(places, _)| places.analysis);
    let woven = analysis.woven(
        &Reading::new(&target.workspace.documents),
        &target.workspace.settings,
        mark.as_ref(),
    );
    woven.map_err(|error| format!("cannot weave: {}", error.message))
}
