//! Gets the steps of a failure from Spin.

use std::fs;

use super::replay::ReplayReader;
use super::verifier::Verifier;
use super::{Action, Outcome, Reason, Replay, Trail, Verdict};

impl Verifier<'_> {
    /// A failure stands even if its trail cannot be had.
    pub(super) fn with_replay(&self, mut outcome: Outcome) -> Outcome {
        if outcome.verdict != Verdict::Fail {
            return outcome;
        }
        if outcome.trail.is_some() {
            outcome.replay = match outcome.reason {
                Some(Reason::Runtime) if self.is_in_claim(&outcome) => {
                    // pan's line is one of the never claim that Spin has made of a formula.
                    outcome.line = None;
                    outcome.message += ", in the claim";
                    self.replay_before_last_step(&outcome)
                }
                Some(Reason::Runtime) => self.replay_fault(&outcome),
                _ => self.replay(&outcome.message),
            };
        }
        outcome
            .notes
            .extend(outcome.replay.is_none().then(|| "Spin could not replay the trail".into()));
        if self.search.is_fair && outcome.reason.is_some_and(Reason::is_cycle) {
            outcome
                .notes
                .push("plain pan misses some fair cycles, but Spin replays this trail".into());
        }
        outcome
    }

    /// The claim is process 0 of a trail.
    fn is_in_claim(&self, outcome: &Outcome) -> bool {
        let last_step = outcome.trail.as_deref().and_then(|trail| trail.lines().last());
        self.search.claim.is_some()
            && last_step.is_some_and(|step| step.split(':').nth(1) == Some("0"))
    }

    fn replay_before_last_step(&self, outcome: &Outcome) -> Option<Replay> {
        let text = outcome.trail.as_deref()?;
        let earlier = &text[..text.trim_end().rfind('\n').map_or(0, |end| end + 1)];
        fs::write(self.trail(), earlier).ok()?;
        self.replay(&outcome.message)
    }

    fn replay(&self, error: &str) -> Option<Replay> {
        let mut reader = ReplayReader::default();
        let spin = self.spin(&["-t", "-T", "-p", "-g", "-l", "-w", "-s", "-r"]);
        self.run(spin, &mut |line| reader.read(line)).ok()??;
        reader.finish(error)
    }

    /// Spin's simulator does not stop where pan does. It goes on after some faults, and crashes at others.
    /// So if it cannot take the last step of the trail, that is added from pan's tables.
    fn replay_fault(&self, outcome: &Outcome) -> Option<Replay> {
        let text = outcome.trail.as_deref()?;
        let Some(&(pid, id)) = Trail::read(text, self.search).steps.last() else {
            return Some(Replay { failed_line: outcome.line, ..Replay::default() });
        };
        let tables = self.tables().ok()?;
        let own_line = tables.lines_by_id().get(&id).copied();
        let near_line = outcome
            .message
            .split_once("near line ")
            .and_then(|(_, line)| line.trim_end_matches(')').parse().ok());
        let failed_line = outcome.line.or(near_line).or(own_line);
        let has_failing_step = |replay: &Replay| {
            outcome.line.is_none()
                && replay
                    .actions
                    .iter()
                    .any(|action| action.pid == pid && Some(action.line) == own_line)
        };
        if let Some(replay) = self.replay(&outcome.message).filter(has_failing_step) {
            return Some(Replay { failed_line, ..replay });
        }
        let mut replay = self.replay_before_last_step(outcome)?;
        let process = tables.proctype_of(id).unwrap_or_default().to_owned();
        // What is merged in front of the failing statement has run.
        let mut lines = Vec::from_iter(own_line.into_iter().chain(outcome.line));
        lines.dedup();
        for line in lines {
            replay.actions.push_back(Action {
                pid,
                process: process.clone(),
                line,
                ..Action::default()
            });
        }
        Some(Replay { failed_line, ..replay })
    }
}
