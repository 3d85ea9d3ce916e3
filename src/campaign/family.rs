//! Whether a goal suits a family: all the cases of one description or manifest.
//!
//! A pointcut may well match nothing in one case, so each case is woven leniently. It is a mistake
//! only if it matches in none of them, and that is looked for here before any search.

use super::matrix::Combination;
use super::run::Campaign;
use super::subject::unwoven_run;
use crate::results::Run;
use crate::source::{Diagnostic, Severity};

/// Gives a run in error if the goal cannot be read with any case, or if one of its items matches in
/// none. An alternative of a pattern that matches in none gets only a warning.
pub(super) fn check_goal(campaign: &Campaign<'_>, family: &[Combination]) -> Option<Run> {
    // The numbers of the items that have matched in no case so far, once a case could be read.
    let mut unmatched: Option<Vec<usize>> = None;
    let mut has_error = true;
    // The last cases tend to be the largest.
    for (index, combination) in family.iter().enumerate().rev() {
        let mut session = combination.session();
        let matched = session.read();
        campaign.disk.adopt(&session.disk);
        let mut complaints: Vec<(usize, Diagnostic)> = Vec::new();
        if let Some(matched) = matched {
            complaints = matched.selections.unmatched;
            if let Some(numbers) = &unmatched {
                complaints.retain(|(number, _)| numbers.contains(number));
            }
            if complaints.is_empty() {
                return None;
            }
            unmatched = Some(complaints.iter().map(|(number, _)| *number).collect());
            has_error = complaints.iter().any(|(_, found)| found.severity == Severity::Error);
        }
        if campaign.cancel.is_cancelled() {
            return None;
        }
        if index > 0 {
            continue;
        }

        if !has_error {
            // Each case reports its own messages when it is woven.
            session.take_messages();
        }
        for (_, complaint) in complaints {
            let note = format!("in none of the {} cases", family.len());
            session.diagnostics.push(complaint.note(note));
        }
        let messages = session.take_messages();
        let run = has_error.then(|| unwoven_run(&messages));
        campaign.events.messages(&session.store.sources, messages);
        return run;
    }
    None
}
