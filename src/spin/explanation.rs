//! Puts what pan and Spin say of a search into the user's terms.

use indexmap::IndexSet;

use super::replay::{BadIndex, Replay};
use super::{Outcome, Purpose, Reason, Search, Trail, Verdict};
use crate::trace::{Failed, Line, Listing, Role, Statement, Trace};

const BLOCKED_NAMED: usize = 4;

#[derive(Default)]
pub struct Explanation {
    pub message: String,
    /// This is where it fails, or where Spin refuses the model.
    pub place: Option<Statement>,
    pub trace: Option<Trace>,
    /// These are pan's and Spin's own words for the failure, which an `expect` item may quote.
    pub spellings: Vec<String>,
    /// This is all that the run prints, if that was asked for.
    pub prints: Option<String>,
}

/// pan reports a bad index as a violated assertion.
pub fn is_bad_index(message: &str) -> bool {
    message.ends_with("- invalid array index")
}

/// pan's message without the line of the listing that it names, and that line.
pub(super) fn near_line(message: &str) -> (String, Option<u32>) {
    for mark in [", near line ", " line "] {
        let Some((start, rest)) = message.split_once(mark) else { continue };
        let end = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        if let Ok(line) = rest[..rest.len() - end.len()].parse() {
            return (format!("{start}{end}"), Some(line));
        }
    }
    (message.to_owned(), None)
}

/// Takes the replay out of `outcome`, as the trace stands for it from here on.
pub fn explain(outcome: &mut Outcome, search: &Search, listing: &Listing) -> Explanation {
    if search.purpose == Some(Purpose::Progress) && outcome.reason == Some(Reason::AcceptanceCycle)
    {
        outcome.reason = Some(Reason::NonProgressCycle);
    }
    let place_of = |line: u32| listing.line(line).map(|line| line.statement.clone());
    let Some(reason) = outcome.reason.filter(|_| outcome.verdict == Verdict::Fail) else {
        let line = outcome.line.and_then(|line| listing.line(line));
        let place = line.map(|line| match line.line_of_c {
            Some(own) if outcome.reason == Some(Reason::Build) => {
                Statement { line: own, ..line.statement.clone() }
            }
            _ => line.statement.clone(),
        });
        return Explanation { message: outcome.message.clone(), place, ..Explanation::default() };
    };
    let replay = outcome.replay.take();
    let trail = Trail::read(outcome.trail.as_deref().unwrap_or_default(), search);
    let is_of_claim = match reason {
        Reason::AcceptanceCycle | Reason::Claim => true,
        Reason::Assertion | Reason::Runtime => trail.ends_in_claim,
        _ => false,
    };
    let claim = search.claim.as_deref().and_then(|name| listing.claim(name));
    let trace = replay.as_ref().map(|replay| replay.trace(listing, reason));
    let failure = Failure {
        error: &outcome.message,
        listing,
        line: replay.as_ref().and_then(|replay| listing.line(replay.failed_line?)),
        claim: claim.filter(|_| is_of_claim),
        bad_index: replay.as_ref().and_then(|replay| replay.bad_index.as_ref()),
    };
    let message = match reason {
        Reason::Assertion => failure.assertion(),
        Reason::InvalidEnd => failure.deadlock(trace.as_ref()),
        Reason::AcceptanceCycle => failure.acceptance_cycle(),
        Reason::NonProgressCycle => {
            "non-progress cycle: the run goes on for ever without a `progress` label".into()
        }
        Reason::Claim => failure.with_claim(),
        _ => failure.in_claim(near_line(&outcome.message).0),
    };
    let failed_step = trace.as_ref().and_then(|trace| match trace.failed {
        Failed::Step(index) => Some(trace.steps[index].statement.clone()),
        _ => None,
    });
    // pan's line in a claim can be one of the text that Spin has made of a formula.
    let blamed = failure.line.or(failure.claim).map(|line| line.statement.clone());
    let place = failed_step.or(blamed).or(outcome.line.and_then(place_of));
    let mut spellings = vec![outcome.message.clone()];
    spellings.extend(replay.as_ref().and_then(Replay::failed_spelling).map(str::to_owned));
    spellings.retain(|spelling| *spelling != message);
    Explanation { message, place, trace, spellings, prints: replay.and_then(|own| own.prints) }
}

struct Failure<'a> {
    /// This is pan's message.
    error: &'a str,
    listing: &'a Listing,
    /// The statement on this line has failed.
    line: Option<&'a Line>,
    /// This claim has found the failure.
    claim: Option<&'a Line>,
    bad_index: Option<&'a BadIndex>,
}

impl Failure<'_> {
    /// What it means that the claim accepts a run.
    fn broken_claim(&self) -> Option<String> {
        match &self.claim?.role {
            Role::Formula { name, formula } => {
                Some(format!("formula `{name}` is violated: {formula}"))
            }
            Role::NeverClaim { name } => Some(format!("never claim `{name}` matches this run")),
            _ => None,
        }
    }

    fn with_claim(&self) -> String {
        match self.broken_claim() {
            Some(meaning) => format!("{}: {meaning}", self.error),
            None => self.error.to_owned(),
        }
    }

    fn in_claim(&self, message: String) -> String {
        if self.claim.is_some() { message + ", in the claim" } else { message }
    }

    fn assertion(&self) -> String {
        if is_bad_index(self.error) {
            let detail = self.bad_index.map(|BadIndex { name, index, size }| {
                format!(": {index} is outside `{name}[{size}]`")
            });
            return self.in_claim(format!("{}{}", self.error, detail.unwrap_or_default()));
        }
        match self.line.map(|line| &line.role) {
            Some(Role::Assertion { condition }) => format!("assertion violated {condition}"),
            // The user has written no assertion. Spin has made one of the formula.
            _ => self.broken_claim().unwrap_or_else(|| self.error.to_owned()),
        }
    }

    fn acceptance_cycle(&self) -> String {
        const LABEL: &str = "the run passes an `accept` label for ever";
        match self.broken_claim() {
            None => format!("acceptance cycle: {LABEL}"),
            // pan does not say whose label it is.
            Some(meaning) if self.listing.has_accept_label => {
                format!("acceptance cycle: {LABEL}, or {meaning}")
            }
            Some(meaning) => format!("acceptance cycle: {meaning}"),
        }
    }

    /// It names no pids, so that a report can group the deadlocks of many cases by their message.
    fn deadlock(&self, trace: Option<&Trace>) -> String {
        let blocked = trace.into_iter().flat_map(|trace| &trace.blocked);
        let mut names = IndexSet::<&str>::from_iter(blocked.map(|step| step.process.as_str()));
        if names.is_empty() {
            return self.error.to_owned();
        }
        names.sort();
        if names.len() > BLOCKED_NAMED {
            names.truncate(BLOCKED_NAMED);
            names.insert("…");
        }
        format!("{}: deadlock of {}", self.error, Vec::from_iter(names).join(", "))
    }
}
