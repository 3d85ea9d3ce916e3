//! A failing run as Spin's simulator replays it, and the [`Trace`] that is made of that.
//!
//! `probes` makes the statements report their values, `lines` parses what Spin then prints, and `reader`
//! puts the steps together. `wording` makes the trace. A replay speaks of the lines of the listing, so a cached one still fits when
//! only the layout of the model has changed.

mod arithmetic;
mod frames;
mod lines;
mod named_prints;
mod operands;
mod printing;
mod probes;
mod reader;
mod state;
#[cfg(test)]
mod tests;
mod wording;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

pub(super) use arithmetic::checked as with_checked_arithmetic;
pub(super) use lines::form_of;
pub use named_prints::NamedPrints;
pub(super) use probes::{Probed, line_of, statements_by_line};
pub(super) use reader::{Ending, Keeping, Reader};
pub use wording::Located;
pub(super) use wording::Numbers;

use super::cause::Facts;
use crate::trace::{Form, Transfer};

/// What one process does, or where it stands at the end.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Action {
    pid: u32,
    process: String,
    line: u32,
    form: Form,
    /// This is the number of its step in the trail.
    depth: u64,
    /// An assertion has Spin's spelling of it here.
    spelling: Option<String>,
    changes: Vec<(String, String)>,
    cuts: Vec<(String, i32)>,
    transfer: Option<Transfer>,
    output: String,
    starts_cycle: bool,
}

/// An operand of the assertion that fails.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Reading {
    name: String,
    value: String,
    is_variable: bool,
    /// This action has last written it, and so many come before that.
    write: Option<(usize, Action)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct BadIndex {
    pub name: String,
    pub index: i32,
    pub size: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Replay {
    /// The actions before the first that is kept have only their line and their depth. One that is never
    /// shown has no line.
    omitted: Vec<(Option<u32>, u64)>,
    actions: VecDeque<Action>,
    /// So many actions come before the cycle.
    cycle_start: Option<usize>,
    operands: Vec<Reading>,
    /// This is all that the run prints, if that was asked for.
    pub(super) prints: Option<String>,
    pub(super) facts: Facts,
    /// These processes end in no valid end state.
    waiting: Vec<Action>,
    /// These are the globals at the end.
    values: Vec<(String, String)>,
    /// It can also be a line of a never claim, whose steps are not shown.
    pub(super) failed_line: Option<u32>,
    pub(super) ends_in_failed_action: bool,
    pub(super) bad_index: Option<BadIndex>,
}

impl Action {
    fn at(pid: u32, process: &str, line: u32) -> Self {
        Self { pid, process: process.into(), line, ..Self::default() }
    }

    /// Such an action is never shown, and marks nothing.
    fn is_empty_join(&self) -> bool {
        self.form == Form::Join && self.output.is_empty() && !self.starts_cycle
    }
}

impl Replay {
    /// Adds the failing step, which pan has taken and Spin has not.
    pub(super) fn add_failed(&mut self, pid: u32, process: &str, line: u32) {
        let depth = self.actions.back().map_or(0, |last| last.depth + 1);
        self.actions.push_back(Action { depth, ..Action::at(pid, process, line) });
        self.failed_line = Some(line);
        self.ends_in_failed_action = true;
    }

    /// Spin's spelling of the assertion that has failed.
    pub(super) fn failed_spelling(&self) -> Option<&str> {
        self.actions.back().filter(|_| self.ends_in_failed_action)?.spelling.as_deref()
    }
}
