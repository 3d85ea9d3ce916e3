//! The exhaustive search, with hunts beside it once it is long.
//!
//! Each stops the other. The hunts end with the search, and a failure that one of them finds ends the search.

use std::thread::Scope;
use std::time::Instant;

use super::attempt::{PATIENCE, Printed};
use super::hunt::{Hunting, Share};
use super::report::Finding;
use super::strategy::{Source, Strategy};
use super::verifier::{Attempt, Verifier};
use super::{Cores, Outcome, Reason, Verdict};

/// What the attempts of one search share.
struct Attempts<'a> {
    /// Its token is a child of the check's, so that a hunt can cancel it.
    verifier: &'a Verifier<'a>,
    hunting: &'a Hunting<'a>,
    cores: &'a Cores,
    start: Instant,
    /// All short attempts together have until this time.
    patience_ends: Option<Instant>,
    is_hunting: bool,
    /// If the time runs out, this tells how far the search has come.
    furthest: Option<Outcome>,
}

/// Spin has translated `text` in the folder of `parent`.
pub(super) fn search(
    parent: &Verifier<'_>,
    hunting: &Hunting<'_>,
    first: Strategy,
    cores: &Cores,
    text: &[u8],
) -> Outcome {
    let stop = parent.cancel.child();
    let verifier = parent.beside(parent.scratch, &stop);
    let mut attempts = Attempts {
        verifier: &verifier,
        hunting,
        cores,
        start: Instant::now(),
        patience_ends: None,
        is_hunting: false,
        furthest: None,
    };
    let last = std::thread::scope(|scope| {
        let last = verifier.retry(first, |strategy| attempts.run(scope, strategy));
        hunting.stop.cancel();
        last
    });
    parent.builds.lock().time = verifier.builds.lock().time;
    if let Some(failure) = hunting.failure() {
        return failure.clone();
    }
    let replayed = last.and_then(|last| verifier.with_replay(verifier.outcome(last), text));
    let mut outcome = match (replayed, attempts.furthest) {
        (Ok(outcome), _) => outcome,
        (Err(end), Some(furthest)) if end.reason == Some(Reason::Timeout) => {
            Outcome { reason: end.reason, message: end.message, ..furthest }
        }
        (Err(end), _) => *end,
    };
    if let Some(error) = hunting.error().filter(|_| outcome.verdict == Verdict::Incomplete) {
        outcome.notes.push(format!("no hunts could run: {}", error.message));
    }
    outcome
}

impl<'a> Attempts<'a> {
    fn run<'s>(
        &mut self,
        scope: &'s Scope<'s, '_>,
        strategy: Strategy,
    ) -> Attempt<(Finding, Printed)>
    where
        'a: 's,
    {
        let mut printed = Printed::default();
        let finding = if strategy.is_long {
            self.start_hunting(scope, strategy);
            self.verifier.race_optimiser(strategy, self.cores, self.start, &mut printed)
        } else {
            let limit = *self.patience_ends.get_or_insert(Instant::now() + PATIENCE);
            self.verifier.run_pan(strategy, limit, &mut printed)
        };
        self.note_extent(strategy, &printed);
        Ok((finding?, printed))
    }

    /// The hunts leave a search alone for as long as it is quick.
    fn start_hunting<'s>(&mut self, scope: &'s Scope<'s, '_>, strategy: Strategy)
    where
        'a: 's,
    {
        if strategy.source == Source::Spin || std::mem::replace(&mut self.is_hunting, true) {
            return;
        }
        let Self { verifier, hunting, start, .. } = *self;
        scope.spawn(move || {
            if hunting.stop.sleep_until(start + PATIENCE) {
                hunting.run(strategy, Share::Small);
            }
            if hunting.failure().is_some() {
                verifier.cancel.cancel();
            }
        });
    }

    fn note_extent(&mut self, strategy: Strategy, printed: &Printed) {
        let Some(figures) = printed.figures() else { return };
        let known = self.furthest.as_ref().and_then(|outcome| outcome.figures);
        if known.is_none_or(|known| known.states <= figures.states) {
            let mut outcome = Outcome { verdict: Verdict::Incomplete, ..Outcome::default() };
            self.verifier.describe(&mut outcome, strategy, printed);
            self.furthest = Some(outcome);
        }
    }
}
