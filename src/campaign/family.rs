//! Whether a goal suits a family: all the cases of one description or manifest.
//!
//! A pointcut may well match nothing in one case, so each case is woven leniently. It is a mistake
//! only if it matches in none of them, and that is looked for here before any search.

use super::matrix::Combination;
use super::run::Campaign;
use super::subject::unwoven_run;
use crate::inputs::Session;
use crate::results::Run;
use crate::source::{Diagnostic, Severity};

/// The items of a goal that match nothing, each with its number and the message about that.
type Unmatched = Vec<(usize, Diagnostic)>;

/// Gives a run in error if the goal cannot be read with any case, or if one of its items matches in
/// none. An alternative of a pattern that matches in none gets only a warning.
pub(super) fn check_goal(campaign: &Campaign<'_>, family: &[Combination]) -> Option<Run> {
    // This is `None` until some case could be read.
    let mut so_far: Option<Unmatched> = None;
    // The messages have their positions in this session.
    let mut reporting = None;
    // The last cases tend to be the largest, and so the most likely to match.
    for combination in family.iter().rev() {
        let mut session = combination.session(campaign);
        let matched = session.read();
        campaign.disk.adopt(&session.disk);
        if let Some(matched) = matched {
            so_far = Some(still_unmatched(matched.selections.unmatched, so_far));
            reporting = Some(session);
        } else if so_far.is_none() {
            reporting = Some(session);
        }
        if so_far.as_ref().is_some_and(Vec::is_empty) || campaign.cancel.is_cancelled() {
            return None;
        }
    }
    report(campaign, reporting?, so_far, family.len())
}

/// Whether an `each` advice matches in any case, also in those of other shards.
pub(super) fn has_variants(campaign: &Campaign<'_>, family: &[Combination]) -> bool {
    family.iter().rev().any(|combination| {
        let matched = combination.session(campaign).read();
        matched.is_some_and(|matched| !matched.variants().is_empty())
    })
}

fn still_unmatched(mut here: Unmatched, earlier: Option<Unmatched>) -> Unmatched {
    if let Some(earlier) = earlier {
        here.retain(|(number, _)| earlier.iter().any(|(known, _)| known == number));
    }
    here
}

fn report(
    campaign: &Campaign<'_>,
    mut session: Session,
    unmatched: Option<Unmatched>,
    cases: usize,
) -> Option<Run> {
    let is_error = |(_, message): &(usize, Diagnostic)| message.severity == Severity::Error;
    let has_error = unmatched.as_ref().is_none_or(|items| items.iter().any(is_error));
    if !has_error {
        // Each case reports its own messages when it is woven.
        session.take_messages();
    }
    for (_, message) in unmatched.unwrap_or_default() {
        session.diagnostics.push(message.note(format!("in none of the {cases} cases")));
    }
    let messages = session.take_messages();
    let run = has_error.then(|| unwoven_run(&session.store.sources, &messages));
    campaign.events.messages(&session.store.sources, messages);
    run
}
