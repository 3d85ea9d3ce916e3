//! Compares the verdicts of a case with what its goal expects.

use std::collections::{BTreeMap, BTreeSet};

use super::{Case, Run};
use crate::aspect::Expectation;
use crate::spin::{Outcome, Reason, Search, Verdict};
use crate::vacuity::Warning;

/// How a verdict compares with what is expected. They are ordered from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Judgement {
    AsExpected,
    Incomplete,
    Unexpected,
    Error,
}

/// What the searches of a variant have made of its change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Caught,
    Survived,
    /// It has survived, and its suite gives a reason for that.
    Accepted,
    /// No search has failed, and some have no verdict.
    Undecided,
}

fn is_the_failure(run: &Run, reason: Option<&String>, text: Option<&String>) -> bool {
    let bare = |text: &str| text.split_whitespace().collect::<String>();
    let messages = [&run.outcome.message]
        .into_iter()
        .chain(&run.spellings)
        .chain(run.place.as_ref().map(|place| &place.text));
    run.outcome.verdict == Verdict::Fail
        && reason.is_none_or(|reason| run.outcome.reason.is_some_and(|own| own.word() == reason))
        && text.is_none_or(|text| {
            messages.into_iter().any(|message| bare(message).contains(&bare(text)))
        })
}

/// An incomplete search counts only if it has looked for failures, and has lacked only time or room.
fn has_found_nothing(run: &Run) -> bool {
    let Outcome { verdict, reason, figures, method, .. } = &run.outcome;
    let has_searched = figures.is_some_and(|figures| figures.states > 0) || method.hunts.is_some();
    let is_partial = matches!(
        reason,
        Some(Reason::Timeout | Reason::Memory | Reason::Depth | Reason::Approximate)
    );
    let has_doubt = method.hunts.is_some_and(|hunts| hunts.unreplayed_seed.is_some());
    // The search of a `reachable` item that finds nothing has not found what it should.
    let is_for_reachable = run.search.as_ref().is_some_and(Search::is_for_reachable);
    *verdict == Verdict::Pass || (has_searched && is_partial && !has_doubt && !is_for_reachable)
}

/// How far an `expect fail` is met.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Met {
    No,
    /// An incomplete search may hide the failure.
    Perhaps,
    Yes,
}

fn met(case: &Case) -> Met {
    if case.expects_failure() && case.runs.iter().any(|run| case.wants(run)) {
        Met::Yes
    } else if case.has(Verdict::Incomplete) {
        Met::Perhaps
    } else {
        Met::No
    }
}

/// Lets one case of a family meet the `expect fail` of all, and disprove for all that something never happens.
pub fn join_families(cases: &mut [Case]) {
    for family in cases.chunk_by_mut(Case::is_of_family) {
        if family[0].family.is_none() {
            continue;
        }
        let best = family.iter().map(met).max().unwrap_or(Met::No);
        for case in &mut *family {
            case.elsewhere = best;
        }
        drop_disproved_warnings(family);
    }
}

/// A warning that something never happens stays only if each pass of that search has it.
fn drop_disproved_warnings(family: &mut [Case]) {
    let name = |run: &Run| run.search.as_ref().map(Search::to_string);
    let key = |warning: &Warning| (warning.kind, warning.place.file.clone(), warning.place.line);
    let mut shared = BTreeMap::<_, BTreeSet<_>>::new();
    let passes = |run: &&Run| run.outcome.verdict == Verdict::Pass && !run.findings.is_partial;
    for run in family.iter().flat_map(|case| &case.runs).filter(passes) {
        let own = BTreeSet::from_iter(run.findings.warnings.iter().map(key));
        shared.entry(name(run)).or_insert_with(|| own.clone()).retain(|key| own.contains(key));
    }
    for run in family.iter_mut().flat_map(|case| &mut case.runs) {
        if let Some(shared) = shared.get(&name(run)) {
            run.findings
                .warnings
                .retain(|own| !own.is_about_absence() || shared.contains(&key(own)));
        }
    }
}

/// In a shard, another may meet an `expect fail` that a family has not met here. Tells whether that is so.
pub fn leave_to_merge(cases: &mut [Case]) -> bool {
    let mut is_left = false;
    for case in cases {
        if case.expects_failure() && case.family.is_some() && case.elsewhere != Met::Yes {
            case.elsewhere = Met::Perhaps;
            is_left = true;
        }
    }
    is_left
}

/// For each run, the verdict expected of it and how it stands.
///
/// `expect fail` asks for one such failure among the searches of a case, or of its family. The others
/// may then pass, or fail in another way.
pub fn judge(case: &Case) -> Vec<(Verdict, Judgement)> {
    let met = if case.expects_failure() { met(case).max(case.elsewhere) } else { Met::No };
    let expected = if case.expects_failure() { Verdict::Fail } else { Verdict::Pass };
    let judgement = |run: &Run| match run.outcome.verdict {
        // Spin may refuse the change itself. Any other error says nothing of the variant.
        Verdict::Error if case.is_accepted && case.is_refused() => {
            (expected, Judgement::AsExpected)
        }
        Verdict::Error => (expected, Judgement::Error),
        Verdict::Pass if case.is_accepted => (Verdict::Pass, Judgement::AsExpected),
        Verdict::Pass if case.is_too_weak(run) => (Verdict::Pass, Judgement::Unexpected),
        Verdict::Pass if case.is_strict && run.findings.is_partial => {
            (Verdict::Pass, Judgement::Incomplete)
        }
        Verdict::Pass if run.meets_reachable() && !case.expects_unreachable() => {
            (Verdict::Pass, Judgement::AsExpected)
        }
        _ if case.wants(run) => (expected, Judgement::AsExpected),
        Verdict::Incomplete => (expected, Judgement::Incomplete),
        Verdict::Pass if met != Met::No => (Verdict::Pass, Judgement::AsExpected),
        Verdict::Fail if case.lacks_needed_run(run) => (Verdict::Pass, Judgement::Unexpected),
        Verdict::Fail if met == Met::Yes => (expected, Judgement::AsExpected),
        _ => (expected, Judgement::Unexpected),
    };
    case.runs.iter().map(judgement).collect()
}

impl Case {
    fn expects_failure(&self) -> bool {
        matches!(self.expectation, Expectation::Fail { .. })
    }

    /// An unreachable item is no failure of a run, so it is expected only where a goal names that reason. But
    /// it catches a variant as well as any other failure does.
    fn lacks_needed_run(&self, run: &Run) -> bool {
        run.outcome.reason == Some(Reason::Unreachable) && self.title.variant.is_none()
    }

    fn expects_unreachable(&self) -> bool {
        let word = Reason::Unreachable.word();
        matches!(&self.expectation, Expectation::Fail { reason: Some(reason), .. } if reason == word)
    }

    /// Whether `run` is a pass that is not as expected because of its warnings.
    pub fn is_too_weak(&self, run: &Run) -> bool {
        self.is_strict && run.outcome.verdict == Verdict::Pass && !run.findings.warnings.is_empty()
    }

    /// Whether this run by itself is what the goal expects.
    pub fn wants(&self, run: &Run) -> bool {
        match &self.expectation {
            Expectation::Pass => run.outcome.verdict == Verdict::Pass,
            Expectation::NoFailure => has_found_nothing(run),
            Expectation::Fail { reason, text } => {
                is_the_failure(run, reason.as_ref(), text.as_ref())
                    && (reason.is_some() || !self.lacks_needed_run(run))
            }
        }
    }

    pub fn judgement(&self) -> Judgement {
        judge(self).into_iter().map(|(_, judgement)| judgement).max().unwrap_or(Judgement::Error)
    }

    /// Only a variant that could be woven has one.
    pub fn fate(&self) -> Option<Fate> {
        self.diff.as_ref()?;
        Some(if self.has(Verdict::Fail) {
            Fate::Caught
        } else if self.is_accepted && (self.passes() || self.is_refused()) {
            Fate::Accepted
        } else if self.passes() {
            Fate::Survived
        } else {
            Fate::Undecided
        })
    }

    fn is_refused(&self) -> bool {
        let is_refusal = |run: &Run| matches!(run.outcome.reason, Some(Reason::Spin | Reason::Pan));
        self.runs.iter().all(is_refusal)
    }

    pub fn has(&self, verdict: Verdict) -> bool {
        self.runs.iter().any(|run| run.outcome.verdict == verdict)
    }

    pub fn passes(&self) -> bool {
        !self.runs.is_empty() && self.runs.iter().all(|run| run.outcome.verdict == Verdict::Pass)
    }
}

#[cfg(test)]
mod tests;
