//! The errors and warnings that come with the verdicts of a case.

use crate::results::{Case, Places, Run};
use crate::source::Diagnostic;
use crate::spin::Verdict;
use crate::vacuity::Warning;

/// What Spin, the compiler and pan had to say.
pub(super) fn about(case: &Case, places: &Places<'_>) -> Vec<Diagnostic> {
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
            error = places.label(error, place, "");
        }
        diagnostics.push(error);
    }
    for warning in case.runs.iter().flat_map(|run| &run.findings.warnings) {
        diagnostics.push(of_warning(case, warning, places));
    }
    diagnostics
}

fn of_warning(case: &Case, warning: &Warning, places: &Places<'_>) -> Diagnostic {
    let mut diagnostic = Diagnostic::warning(&warning.message);
    diagnostic = places.label(diagnostic, &warning.place, "");
    if let Some(near) = &warning.near {
        diagnostic = places.label(diagnostic, near, "woven near here");
    }
    let kind = warning.kind.word();
    diagnostic.note(format!("in {}; if that is meant, a goal can say `accept {kind}`", case.title))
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
