//! The errors and warnings that come with the verdicts of a case.

use std::path::Path;

use crate::results::{Case, Run};
use crate::source::{Diagnostic, Sources, Span};
use crate::spin::Verdict;
use crate::trace::Statement;
use crate::vacuity::Warning;

/// What Spin, the compiler and pan had to say. The files that it names are read into `sources`.
pub(super) fn about(case: &Case, sources: &Sources) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for Run { outcome, place, .. } in case.runs.iter().filter(|run| run.search.is_some()) {
        if outcome.verdict != Verdict::Error {
            for note in &outcome.notes {
                diagnostics.push(note_warning(case, note));
            }
            continue;
        }
        let mut error = Diagnostic::error(outcome.message.clone());
        error.notes = outcome.notes.clone();
        error = error.note(format!("in {}", case.title));
        if let Some(place) = place {
            error = at_statement(sources, error, place, "");
        }
        diagnostics.push(error);
    }
    for warning in case.runs.iter().flat_map(|run| &run.findings.warnings) {
        diagnostics.push(of_warning(case, warning, sources));
    }
    diagnostics
}

fn of_warning(case: &Case, warning: &Warning, sources: &Sources) -> Diagnostic {
    let mut diagnostic = Diagnostic::warning(&warning.message);
    diagnostic = at_statement(sources, diagnostic, &warning.place, "");
    if let Some(near) = &warning.near {
        diagnostic = at_statement(sources, diagnostic, near, "woven near here");
    }
    let kind = warning.kind.word();
    diagnostic.note(format!("in {}; if that is meant, a goal can say `accept {kind}`", case.title))
}

/// A file that cannot be read again, such as an aspect of the library, is named in a note.
fn at_statement(
    sources: &Sources,
    diagnostic: Diagnostic,
    statement: &Statement,
    label: &str,
) -> Diagnostic {
    match span_of(sources, statement) {
        Some(span) => diagnostic.label(span, label),
        None => {
            let note = format!("at {}:{} {label}", statement.file, statement.line);
            diagnostic.note(note.trim_end())
        }
    }
}

/// The text of the statement on its line, or else the whole line.
fn span_of(sources: &Sources, statement: &Statement) -> Option<Span> {
    let path = Path::new(&statement.file);
    if !path.is_file() {
        return None;
    }
    let file = sources.add(path, std::fs::read(path).ok()?);
    let index = (statement.line as usize).checked_sub(1)?;
    let start = *file.line_starts().get(index)? as usize;
    let line = file.bytes[start..].split(|byte| matches!(byte, b'\n' | b'\r')).next()?;
    let text = statement.text.as_bytes();
    let part = match memchr::memmem::find(line, text) {
        Some(found) if !text.is_empty() => found..found + text.len(),
        _ => line.len() - line.trim_ascii_start().len()..line.len(),
    };
    Some(file.span(start + part.start..start + part.end))
}

/// A note that starts with a place in the model does not need the model's name again.
fn note_warning(case: &Case, note: &str) -> Diagnostic {
    let title = case.title.to_string();
    if !note.starts_with(&format!("{}:", case.title.model)) {
        Diagnostic::warning(format!("{title}: {note}"))
    } else if title == case.title.model {
        Diagnostic::warning(note)
    } else {
        Diagnostic::warning(note).note(format!("in {title}"))
    }
}
