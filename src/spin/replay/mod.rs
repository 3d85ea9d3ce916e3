//! A failing run as Spin's simulator replays it, and the [`Trace`] that is made of that.
//!
//! `probes` makes the statements report their values, `lines` parses what Spin then prints, and `reader`
//! puts the steps together. A replay speaks of the lines of the listing, so a cached one still fits when
//! only the layout of the model has changed.

mod arithmetic;
mod frames;
mod lines;
mod named_prints;
mod printing;
mod probes;
mod reader;
mod state;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

pub(super) use arithmetic::checked as with_checked_arithmetic;
pub(super) use lines::form_of;
pub use named_prints::NamedPrints;
pub(super) use probes::Probed;
pub(super) use reader::{Ending, Reader};

use super::Reason;
use crate::trace::{Author, Failed, Form, Listing, Statement, Step, Trace, Transfer};

/// What one process does, or where it stands at the end.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Action {
    pid: u32,
    process: String,
    line: u32,
    form: Form,
    /// An assertion has Spin's spelling of it here.
    spelling: Option<String>,
    changes: Vec<(String, String)>,
    transfer: Option<Transfer>,
    output: String,
    starts_cycle: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct BadIndex {
    pub name: String,
    pub index: i32,
    pub size: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Replay {
    /// This counts for each line the actions that come before the first which is kept.
    omitted: BTreeMap<u32, usize>,
    actions: VecDeque<Action>,
    /// These processes end in no valid end state.
    waiting: Vec<Action>,
    /// These are the globals at the end.
    values: Vec<(String, String)>,
    /// It can also be a line of a never claim, whose steps are not shown.
    pub(super) failed_line: Option<u32>,
    pub(super) ends_in_failed_action: bool,
    pub(super) bad_index: Option<BadIndex>,
}

fn is_glue(listing: &Listing, line: u32) -> bool {
    listing.line(line).is_some_and(|line| line.author == Author::Weaver)
}

impl Action {
    fn at(pid: u32, process: &str, line: u32) -> Self {
        Self { pid, process: process.into(), line, ..Self::default() }
    }

    /// Spin's way out of a choice is no statement, and the weaver's glue is none of the user's.
    fn is_shown(&self, listing: &Listing) -> bool {
        !self.output.is_empty() || !(is_glue(listing, self.line) || self.form == Form::Join)
    }

    /// Such an action is never shown, and marks nothing.
    fn is_empty_join(&self) -> bool {
        self.form == Form::Join && self.output.is_empty() && !self.starts_cycle
    }

    fn step(&self, listing: &Listing) -> Step {
        let line = listing.line(self.line);
        let statement = line.map(|line| Statement {
            text: line.text(self.form).to_owned(),
            ..line.statement.clone()
        });
        Step {
            pid: self.pid,
            process: self.process.clone(),
            statement: statement.unwrap_or_default(),
            is_advice: line.is_some_and(|line| line.author == Author::Advice),
            changes: self.changes.clone(),
            transfer: self.transfer.clone(),
            output: self.output.trim_end_matches('\n').to_owned(),
        }
    }
}

impl Replay {
    /// Adds the failing step, which pan has taken and Spin has not.
    pub(super) fn add_failed(&mut self, pid: u32, process: &str, line: u32) {
        self.actions.push_back(Action::at(pid, process, line));
        self.failed_line = Some(line);
        self.ends_in_failed_action = true;
    }

    /// Spin's spelling of the assertion that has failed.
    pub(super) fn failed_spelling(&self) -> Option<&str> {
        self.actions.back().filter(|_| self.ends_in_failed_action)?.spelling.as_deref()
    }

    /// `reason` is why the search has failed.
    pub(super) fn trace(&self, listing: &Listing, reason: Reason) -> Trace {
        let mut steps = Vec::new();
        let mut cycle_start = None;
        let mut failed = Failed::NoStep;
        for (index, action) in self.actions.iter().enumerate() {
            if action.starts_cycle {
                cycle_start = Some(steps.len());
            }
            let has_failed = self.ends_in_failed_action && index + 1 == self.actions.len();
            if has_failed {
                failed = Failed::Step(steps.len());
            }
            if has_failed || action.is_shown(listing) {
                steps.push(action.step(listing));
            }
        }
        // The cycle has started in the steps that are left out, or it has no step at all.
        let unseen_start = if self.omitted.is_empty() { steps.len() } else { 0 };
        let omitted = self.omitted.iter().filter(|(line, _)| !is_glue(listing, **line));
        let blocked = if reason == Reason::InvalidEnd { &self.waiting[..] } else { &[] };
        Trace {
            omitted: omitted.map(|(_, count)| count).sum(),
            cycle_start: reason.is_cycle().then(|| cycle_start.unwrap_or(unseen_start)),
            steps,
            blocked: blocked.iter().map(|action| action.step(listing)).collect(),
            values: self.values.clone(),
            failed,
        }
    }
}
