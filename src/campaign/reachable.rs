//! The search of a `reachable` item. Its probes fail where the item is met, so a failure of the search is
//! a pass of the item, and its counterexample is the run that meets it.

use crate::aspect::Reachable;
use crate::promela::Kind;
use crate::results::Run;
use crate::semantics::Model;
use crate::source::Diagnostic;
use crate::spin::{self, Purpose, Reason, Search, Verdict};
use crate::trace::{Failed, Listing};

/// The lines of the probes of `item`.
pub(super) fn probes(model: &Model, listing: &Listing, item: &Reachable) -> Vec<u32> {
    let sources = &model.code.store.sources;
    let mut lines = Vec::new();
    for (number, line) in listing.numbered() {
        let node = model.code.node(line.node);
        if node.is(Kind::Assert) && item.item.contains(sources.visible(node.span())) {
            lines.push(number);
        }
    }
    lines
}

/// Makes the probes fail where their condition holds, if `search` has any. A run does not show them.
pub(super) fn turn_probes(listing: &mut Listing, search: &Search) -> Result<(), Diagnostic> {
    let Some(Purpose::Reachable { probes, .. }) = &search.purpose else { return Ok(()) };
    let unreadable = || Diagnostic::error("the condition of this item cannot be turned round");
    *listing = listing.with_only_probes(probes).ok_or_else(unreadable)?;
    listing.mark_glue(probes);
    Ok(())
}

/// Turns the verdict of the search into that of the item. `error` is pan's message.
pub(super) fn conclude(run: &mut Run, error: &str) {
    let Some(Purpose::Reachable { item, .. }) =
        run.search.as_ref().and_then(|own| own.purpose.clone())
    else {
        return;
    };
    let outcome = &mut run.outcome;
    let is_met = outcome.reason == Some(Reason::Assertion) && !spin::is_bad_index(error);
    match outcome.verdict {
        Verdict::Pass => {
            outcome.verdict = Verdict::Fail;
            outcome.reason = Some(Reason::Unreachable);
            outcome.message = format!("no run meets `{}`", item.text);
            // They would need the model with its probes, which is not kept.
            run.commands.clear();
        }
        Verdict::Fail if is_met => {
            outcome.verdict = Verdict::Pass;
            outcome.reason = None;
            outcome.message = format!("this run meets `{}`", item.text);
            run.spellings.clear();
            if let Some(trace) = &mut run.counterexample
                && let Failed::Step(probe) = std::mem::replace(&mut trace.failed, Failed::NoStep)
            {
                trace.steps.truncate(probe);
                trace.cause.operands.clear();
            }
        }
        Verdict::Fail => {
            let note =
                format!("this failure ends the search before it has decided `{}`", item.text);
            return outcome.notes.push(note);
        }
        Verdict::Incomplete | Verdict::Error => return,
    }
    run.place = Some(item);
}
