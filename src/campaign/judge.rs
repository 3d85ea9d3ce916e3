//! Compares the verdicts of a case with what its goal expects.

use super::{Case, Run};
use crate::aspect::Expectation;
use crate::spin::Verdict;

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    AsExpected,
    Incomplete,
    Unexpected,
    Error,
}

fn is_the_failure(run: &Run, reason: Option<&String>, text: Option<&String>) -> bool {
    let bare = |text: &str| text.split_whitespace().collect::<String>();
    let messages =
        [&run.outcome.message].into_iter().chain(run.place.as_ref().map(|place| &place.text));
    run.outcome.verdict == Verdict::Fail
        && reason.is_none_or(|reason| run.outcome.reason.as_ref() == Some(reason))
        && text.is_none_or(|text| {
            messages.into_iter().any(|message| bare(message).contains(&bare(text)))
        })
}

/// For each run, the verdict expected of it and how it stands.
///
/// `expect fail` asks for one such failure among the searches of a case. The others may then pass.
pub fn judge(case: &Case) -> Vec<(Verdict, Standing)> {
    let is_wanted = |run: &Run| match &case.expectation {
        Expectation::Pass => run.outcome.verdict == Verdict::Pass,
        Expectation::Fail { reason, text } => is_the_failure(run, reason.as_ref(), text.as_ref()),
    };
    let expects_failure = matches!(case.expectation, Expectation::Fail { .. });
    let is_met = expects_failure && case.runs.iter().any(is_wanted);
    let is_open =
        expects_failure && case.runs.iter().any(|run| run.outcome.verdict == Verdict::Incomplete);
    let expected = if expects_failure { Verdict::Fail } else { Verdict::Pass };
    let standing = |run: &Run| match run.outcome.verdict {
        Verdict::Error => (expected, Standing::Error),
        Verdict::Incomplete => (expected, Standing::Incomplete),
        _ if is_wanted(run) => (expected, Standing::AsExpected),
        Verdict::Pass if is_met || is_open => (Verdict::Pass, Standing::AsExpected),
        Verdict::Fail if is_met => (expected, Standing::AsExpected),
        _ => (expected, Standing::Unexpected),
    };
    case.runs.iter().map(standing).collect()
}

impl Case {
    pub fn standing(&self) -> Standing {
        judge(self).into_iter().map(|(_, standing)| standing).max().unwrap_or(Standing::Error)
    }

    pub fn has(&self, verdict: Verdict) -> bool {
        self.runs.iter().any(|run| run.outcome.verdict == verdict)
    }

    pub fn passes(&self) -> bool {
        !self.runs.is_empty() && self.runs.iter().all(|run| run.outcome.verdict == Verdict::Pass)
    }
}
