//! Makes the [`Trace`] of a replay, in the words and the lines of the user's files.

use rustc_hash::FxHashMap;

use super::{Action, Replay};
use crate::spin::Reason;
use crate::trace::cause::{Cycle, Operand, Process, Write};
use crate::trace::{Author, Cause, EVENT, Failed, Form, Line, Listing, Statement, Step, Trace};

/// A step with its place in the listing and in the trail.
pub struct Located {
    pub step: Step,
    pub line: u32,
    pub depth: u64,
    /// Whether no other action follows it in its step of the trail.
    pub ends_depth: bool,
}

fn is_line_shown(listing: &Listing, line: u32) -> bool {
    listing.line(line).is_none_or(Line::is_shown)
}

impl Action {
    /// Spin's way out of a choice is no statement.
    fn is_shown(&self, listing: &Listing) -> bool {
        !self.output.is_empty() || (self.form != Form::Join && is_line_shown(listing, self.line))
    }

    fn step(&self, listing: &Listing) -> Step {
        let line = listing.line(self.line);
        let statement = line.map(|line| Statement {
            text: line.text(self.form).to_owned(),
            ..line.statement.clone()
        });
        let mut step = Step {
            pid: self.pid,
            process: self.process.clone(),
            statement: statement.unwrap_or_default(),
            is_advice: line.is_some_and(|line| line.author == Author::Advice),
            changes: self.changes.clone(),
            transfer: self.transfer.clone(),
            output: self.output.trim_end_matches('\n').to_owned(),
            is_event: line.is_some_and(|line| line.is_event),
            cuts: self.cuts.clone(),
        };
        if let Some(event) = step.output.strip_prefix(EVENT).filter(|_| step.is_event) {
            let (text, rest) = event.split_once('\n').unwrap_or((event, ""));
            step.statement.text = text.to_owned();
            step.output = rest.to_owned();
        }
        step
    }

    /// Adds what an earlier action of the same event has done.
    fn absorb(&mut self, earlier: &Self) {
        let is_overwritten = |name: &String| self.changes.iter().any(|(own, _)| own == name);
        let lasting = earlier.changes.iter().filter(|(name, _)| !is_overwritten(name));
        self.changes.splice(0..0, Vec::from_iter(lasting.cloned()));
        self.cuts.extend_from_slice(&earlier.cuts);
        self.transfer = self.transfer.take().or_else(|| earlier.transfer.clone());
    }
}

/// Tells which step each action is shown as.
pub(in crate::spin) struct Numbers {
    /// Each action has its depth here, and the number of the steps up to it.
    actions: Vec<(u64, usize)>,
}

impl Numbers {
    /// The number of the steps that come before the action with this index.
    fn before(&self, index: usize) -> usize {
        let earlier = &self.actions[..index.min(self.actions.len())];
        earlier.last().map_or(0, |(_, number)| *number)
    }

    /// The number of the last step that belongs to the trail up to `depth`.
    pub fn at_depth(&self, depth: u64) -> usize {
        self.before(self.actions.partition_point(|(own, _)| *own <= depth))
    }
}

impl Replay {
    fn is_failed(&self, index: usize) -> bool {
        self.ends_in_failed_action && index + 1 == self.actions.len()
    }

    fn numbers(&self, listing: &Listing) -> Numbers {
        let omitted = self
            .omitted
            .iter()
            .map(|(line, depth)| (*depth, line.is_some_and(|line| is_line_shown(listing, line))));
        let kept = self.actions.iter().enumerate().map(|(index, action)| {
            (action.depth, self.is_failed(index) || action.is_shown(listing))
        });
        let mut number = 0;
        let mut actions = Vec::new();
        for (depth, is_shown) in omitted.chain(kept) {
            number += usize::from(is_shown);
            actions.push((depth, number));
        }
        Numbers { actions }
    }

    /// The steps that are kept. An event has the effects of the advice that is folded into it.
    pub(in crate::spin) fn located_steps(&self, listing: &Listing) -> Vec<Located> {
        let mut steps = Vec::new();
        let mut folded = FxHashMap::<u32, Vec<&Action>>::default();
        for (index, action) in self.actions.iter().enumerate() {
            if !self.is_failed(index) && !action.is_shown(listing) {
                if listing.line(action.line).is_some_and(|line| line.is_folded) {
                    folded.entry(action.pid).or_default().push(action);
                }
                continue;
            }
            let step = match folded.remove(&action.pid) {
                Some(parts) => {
                    let mut whole = action.clone();
                    parts.into_iter().rev().for_each(|part| whole.absorb(part));
                    whole.step(listing)
                }
                None => action.step(listing),
            };
            let ends_depth =
                self.actions.get(index + 1).is_none_or(|next| next.depth != action.depth);
            steps.push(Located { step, line: action.line, depth: action.depth, ends_depth });
        }
        steps
    }

    /// `reason` is why the search has failed.
    pub(in crate::spin) fn trace(&self, listing: &Listing, reason: Reason) -> Trace {
        let numbers = self.numbers(listing);
        let steps = Vec::from_iter(self.located_steps(listing).into_iter().map(|own| own.step));
        let omitted = numbers.before(self.omitted.len());
        let total = omitted + steps.len();
        // A cycle without a start has no step at all.
        let before_cycle = self.cycle_start.map_or(total, |start| numbers.before(start));
        let cycle = reason.is_cycle().then(|| Cycle {
            first_step: before_cycle + 1,
            steps: total - before_cycle,
            movers: self.facts.movers.clone(),
        });
        let blocked = if reason == Reason::InvalidEnd { &self.waiting[..] } else { &[] };
        let has_failed_step = self.ends_in_failed_action && !steps.is_empty();
        Trace {
            omitted,
            cycle_start: cycle.is_some().then_some(before_cycle.saturating_sub(omitted)),
            failed: if has_failed_step { Failed::Step(steps.len() - 1) } else { Failed::NoStep },
            steps,
            blocked: blocked.iter().map(|action| action.step(listing)).collect(),
            values: self.values.clone(),
            cause: Cause {
                operands: self.operands(listing, &numbers),
                cycle,
                idle: self.facts.idle(listing),
                formula: self.facts.findings(listing, &numbers),
            },
            provenance: None,
        }
    }

    fn operands(&self, listing: &Listing, numbers: &Numbers) -> Vec<Operand> {
        let write = |(index, action): &(usize, Action)| {
            let Step { pid, process, statement, .. } = action.step(listing);
            // An action that is folded belongs to the event that follows it.
            Write { step: numbers.before(*index) + 1, process: Process { pid, process }, statement }
        };
        let mut operands = Vec::new();
        for reading in &self.operands {
            operands.push(Operand {
                name: reading.name.clone(),
                value: reading.value.clone(),
                is_variable: reading.is_variable,
                last_write: reading.write.as_ref().map(write),
            });
        }
        operands
    }
}
